package sheet

import (
	"fmt"
	"image"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/rewind/board"
)

func canvas(width, height int) *board.Canvas {
	return new(board.Renderer).Canvas(image.NewRGBA(image.Rect(0, 0, width, height)), 1, board.Dark)
}

func TestScrollingAndClicking(t *testing.T) {
	var s Sheet
	clicked, c := -1, canvas(300, 200)
	page := func(topic string, anchor int) Page {
		rows := make([]Row, 100)
		for i := range rows {
			rows[i] = Row{Text: fmt.Sprintf("row %d.", i), Anchor: i == anchor, Click: func() { clicked = i }}
		}
		return Page{Rows: rows, Topic: topic, Place: int64(anchor)}
	}
	sees := func(row int) bool {
		at, ok := s.Find(fmt.Sprintf("row %d.", row))
		if ok {
			s.Click(at)
		}
		return ok && clicked == row
	}
	if s.Draw(c, board.Dark, page("a", 70)); !sees(70) || sees(0) {
		t.Error("the anchor was not brought into view")
	}
	s.Scroll(1e6)
	if s.Draw(c, board.Dark, page("a", 70)); !sees(99) || sees(70) {
		t.Error("the user's own scrolling was not kept")
	}
	if s.Draw(c, board.Dark, page("b", -1)); !sees(0) {
		t.Error("a new topic does not start at the top")
	}
}

func TestWrappingLosesNothingAndFits(t *testing.T) {
	c := canvas(10, 10)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[a-zé→]{1,40}( [a-zé→]{1,12}){0,8}`).Draw(t, "text")
		p := pen{Sheet: &Sheet{}, c: c, theme: board.Dark, width: rapid.Float64Range(220, 500).Draw(t, "width")}
		row := &Row{Text: text, Wrap: true}
		lines := p.lines(row)
		if got := strings.Join(lines, ""); strings.ReplaceAll(got, " ", "") != strings.ReplaceAll(text, " ", "") {
			t.Fatalf("it became %q", lines)
		}
		for _, line := range lines {
			if c.Measure(line, p.font(row)) > p.width-2*pad {
				t.Fatalf("%q is too wide", line)
			}
		}
	})
}

func FuzzDraw(f *testing.F) {
	f.Add("a\x1b[2J\xff …", "…", uint8(30))
	f.Add(strings.Repeat("… ", 900), "", uint8(200))
	f.Fuzz(func(t *testing.T, text, value string, width uint8) {
		var s Sheet
		s.Draw(canvas(int(width)+1, 80), board.Light, Page{Rows: []Row{{Text: text, Value: value, Wrap: true}, {Chips: []Chip{{Label: text}}}}})
		if s.Height() > 400 {
			t.Errorf("two rows take %v points", s.Height())
		}
	})
}
