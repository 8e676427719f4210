package panels

import (
	"errors"
	"fmt"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/gui/internal/live"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/viewer"
)

// State returns the text and the colour of the badge that shows the state of the source.
func State(s *viewer.Session) (string, board.Color) {
	t := s.Theme
	switch {
	case s.Link != nil && s.Link.Err() != nil:
		return "DISCONNECTED", t.Bad
	case s.Live() && s.Outline().Over:
		return "GAME OVER", t.Muted
	case s.Live() && s.ServerPaused():
		return "SERVER PAUSED", t.Changed
	case s.Live() && s.Outline().Quiet:
		return "SERVER PAUSED OR IDLE", t.Changed
	case s.Live() && s.Link != nil:
		return "LIVE", t.Good
	case s.Live():
		return "FOLLOWING", t.Good
	case s.Growing() && s.Link != nil:
		return "CONNECTED · REWOUND", t.Changed
	case s.Growing():
		return "UNFINISHED", t.Changed
	case len(s.Rec.Damage()) > 0:
		return "DAMAGED", t.Bad
	case s.Rec.Header().Capture:
		return "CAPTURE", t.Muted
	}
	return "REPLAY", t.Muted
}

// Headline returns the most important message, to show above the board.
func Headline(s *viewer.Session) (string, board.Color) {
	t := s.Theme
	switch f := s.Failure(); {
	case s.Notice() != "":
		return s.Notice(), t.Changed
	case f != nil:
		for _, clue := range f.Clues {
			if clue.Step == s.Step() && clue.Step != f.Step {
				return clue.Text + "  →  " + f.Text, t.Bad
			}
		}
		return f.Text, t.Bad
	case s.Finding() != "":
		return s.Finding(), t.Accent
	case s.Spectating() && s.Link.Err() != nil:
		return upperFirst(s.Link.Err().Error()) + ". The window will join the next game there by itself.", t.Changed
	case s.Link != nil && errors.Is(s.Link.Err(), live.ErrHungUp) && s.Outline().Over:
	case s.Link != nil && s.Link.Err() != nil:
		return "The connection is lost: " + s.Link.Err().Error() + ". What was seen is still here.", t.Bad
	}
	if captioner, ok := s.Board().(board.Summarizer); ok {
		return captioner.Caption(s.Scene()), t.Muted
	}
	return report.Outcome(s.Cursor().Machine().Status()), t.Muted
}

// upperFirst begins one of our own texts with a capital letter.
func upperFirst(text string) string {
	first := min(len(text), 1)
	return strings.ToUpper(text[:first]) + text[first:]
}

// DrawTitle draws the source's name and state.
func DrawTitle(c *board.Canvas, s *viewer.Session) {
	whole, t := c.Visible(), s.Theme
	c.Fill(whole, t.Panel)
	y := whole.Center().Y
	Logo(c, board.Pt(20, y), 10, t)
	state, color := State(s)
	name, badge := board.Font{Size: 15, Bold: true, Color: t.Text, Align: board.Start}, board.Font{Size: 11, Bold: true, Color: color, Align: board.Start}
	text := c.Shorten(safetext.Line(s.Name), whole.Max.X-c.Measure(state, badge)-80, name)
	c.Text(board.Pt(40, y), text, name)
	plate := c.Label(board.Pt(52+c.Measure(text, name), y), state, badge, color.Alpha(0.17))
	about := s.Rec.Header().Game
	if o := s.Outline(); !o.CaughtUp && s.Rec.Last() > 0 {
		about += fmt.Sprintf(" · reading, %d%%", 100*(o.Last+1)/(s.Rec.Last()+1))
	}
	small := board.Font{Size: 13, Color: t.Muted, Align: board.Start}
	c.Text(board.Pt(plate.Max.X+12, y), c.Shorten(about, whole.Max.X-plate.Max.X-14, small), small)
}

// Logo draws the program's mark.
func Logo(c *board.Canvas, at board.Point, radius float64, t *board.Theme) {
	c.Regular(at.Add(board.Pt(radius*0.62, 0)), radius*0.8, 3, 0.75, t.Good)
	c.Regular(at.Sub(board.Pt(radius*0.3, 0)), radius*0.8, 3, 0.75, t.Accent)
}

// DrawHeadline draws the line above the board.
func DrawHeadline(c *board.Canvas, s *viewer.Session) {
	whole, t := c.Visible(), s.Theme
	c.Fill(whole, t.Background)
	text, color := Headline(s)
	font := board.Font{Size: 14, Color: color, Align: board.Start}
	if color != t.Muted {
		plate := board.Rect{Min: board.Pt(8, 4), Max: whole.Max.Sub(board.Pt(4, 3))}
		c.Round(plate, 6, color.Alpha(0.17))
		c.Round(board.Box(8, 4, 4, plate.Size().Y), 2, color)
		font.Color = t.Text
	}
	if text = safetext.Clip(text, 400); c.Measure(text, font) > whole.Max.X-32 {
		font.Size = 12.5
	}
	c.Text(board.Pt(20, whole.Center().Y), c.Shorten(text, whole.Max.X-32, font), font)
}

// DrawClock draws the moment shown, and a hint beside it if there is one.
func DrawClock(c *board.Canvas, s *viewer.Session, hint string) {
	whole, t := c.Visible(), s.Theme
	c.Fill(whole, t.Panel)
	small := board.Font{Size: 13, Color: t.Muted, Align: board.Start}
	large := board.Font{Size: 20, Color: t.Text, Bold: true, Align: board.Start}
	x, y := 14.0, whole.Center().Y
	rest := "of " + moment(s.End())
	if s.Unit() != "step" {
		rest += "   ·   step " + report.Number(max(s.Step(), 0))
	}
	c.Text(board.Pt(x, y+2), s.Unit(), small)
	x += c.Measure(s.Unit(), small) + 8
	c.Text(board.Pt(x, y), moment(s.Now()), large)
	x += c.Measure(moment(s.Now()), large) + 8
	if hint != "" {
		rest, small.Color = "   "+hint, t.Accent
	}
	c.Text(board.Pt(x, y+2), c.Shorten(rest, whole.Max.X-x, small), small)
}
