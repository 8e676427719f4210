package draw_test

import (
	"bytes"
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/draw"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/internal/viewer"
	"example.com/rewind/replay"
)

const greeting = "msz 10 10\nsgt 100\ntna red\ntna blue\n"

// watch returns the last moment of a GUI's log on a bare map.
func watch(t *testing.T, log string) *viewer.Playhead {
	t.Helper()
	var tiles strings.Builder
	for i := range 100 {
		fmt.Fprintf(&tiles, "bct %d %d 0 0 0 0 0 0 0\n", i/10, i%10)
	}
	return last(t, zappytest.Text(t, greeting+tiles.String()+log))
}

func last(tb testing.TB, rec *replay.Recording) *viewer.Playhead {
	tb.Helper()
	r, err := viewer.NewPlayhead(rec, "")
	if err == nil {
		err = r.Go(replay.End())
	}
	if err != nil {
		tb.Fatal(err)
	}
	return r
}

func render(b board.Board, s *board.Scene) *image.RGBA {
	img := image.NewRGBA(image.Rect(0, 0, 640, 600))
	new(board.Renderer).Render(img, 1, b, s, board.Camera{})
	return img
}

func crowd(n int) (log string) {
	for i := range n {
		log += fmt.Sprintf("pnw #%d 4 4 %d 2 red\n", i, 1+i%4)
	}
	return log
}

func TestSixOnATileCanEachBeReadAndPicked(t *testing.T) {
	r := watch(t, crowd(6))
	s := r.Scene(board.Dark)
	render(r.Board(), s)
	for i := range 6 {
		path := fmt.Sprint("players.", i)
		place, _ := r.Board().Locate(s, path)
		if got := r.Board().Pick(s, place.Center()); got != path || !board.Cell(4, 4).Inset(-0.2).Contains(place.Center()) || place.Size().X*s.Zoom < 14 {
			t.Errorf("%s is at %v, %.0f points wide, where a click picks %q", path, place, place.Size().X*s.Zoom, got)
		}
	}
	if got := r.Board().Pick(s, board.Pt(4.5, 4.5)); got != "tiles.4,4" {
		t.Errorf("the middle picks %q", got)
	}
}

func TestTheLeadersAreNeverTheSmallestFigures(t *testing.T) {
	r := watch(t, crowd(6)+"pnw #6 8 8 1 1 red\n")
	s := r.Scene(board.Dark)
	for _, s.Zoom = range []float64{10, 20, 45, 90, 112, 300} {
		leader, _ := r.Board().Locate(s, "players.0")
		if other, _ := r.Board().Locate(s, "players.6"); leader.Size().X < other.Size().X-1e-9 {
			t.Errorf("at %v points a tile, a leader is %.2f wide, and a beginner %.2f", s.Zoom, leader.Size().X, other.Size().X)
		}
	}
}

func TestATeamsColourDoesNotDependOnTheOrderOfTheTeams(t *testing.T) {
	colors := func(log string) map[string]int {
		byName := map[string]int{}
		for _, row := range new(draw.Board).Standings(last(t, zappytest.Text(t, "msz 5 5\n"+log)).Cursor().Machine()).Rows {
			byName[row.Name] = row.Color
		}
		return byName
	}
	if a, b := colors("tna ada\ntna bob\ntna cy\n"), colors("tna cy\ntna bob\ntna ada\n"); len(a) != 3 || !maps.Equal(a, b) {
		t.Errorf("the colours are %v, and in reverse order %v", a, b)
	}
}

func TestACrowdNeverHidesARivalOrACulprit(t *testing.T) {
	r := watch(t, crowd(20)+"pnw #20 4 4 1 1 blue\n")
	s := r.Scene(board.Dark)
	s.Accused = []string{"players.17"}
	render(r.Board(), s)
	for _, path := range []string{"players.20", "players.17"} {
		if place, _ := r.Board().Locate(s, path); r.Board().Pick(s, place.Center()) != path {
			t.Errorf("%s is hidden", path)
		}
	}
}

func TestEachResourceHasAShapeOfItsOwn(t *testing.T) {
	var outlines []string
	for resource := range 7 {
		stock := slices.Repeat([]string{"0"}, 7)
		stock[resource] = "1"
		r := watch(t, "bct 4 4 "+strings.Join(stock, " ")+"\n")
		bare := watch(t, "")
		with, without := render(r.Board(), r.Scene(board.Dark)), render(bare.Board(), bare.Scene(board.Dark))
		var inked []image.Point
		for i := 0; i < len(with.Pix); i += 4 {
			if !bytes.Equal(with.Pix[i:i+4], without.Pix[i:i+4]) {
				inked = append(inked, image.Pt(i/4%640, i/4/640))
			}
		}
		for i := len(inked) - 1; i >= 0; i-- {
			inked[i] = inked[i].Sub(inked[0])
		}
		if outline := fmt.Sprint(inked); len(inked) < 30 || slices.Contains(outlines, outline) {
			t.Errorf("resource %d covers %d pixels, or has another's outline", resource, len(inked))
		} else {
			outlines = append(outlines, outline)
		}
	}
}

func TestEachEffectShowsAndThenGoes(t *testing.T) {
	const cast = "pnw #0 4 4 2 1 red\npnw #1 7 7 1 1 blue\n"
	for name, log := range map[string]string{
		"broadcast": "pbc #0 hello\n", "ejection": "pex #0\n", "death": "pdi #1\n",
		"success": "bct 4 4 0 1 0 0 0 0 0\npic 4 4 1 #0\nplv #0 2\npie 4 4 1\n", "failure": "pic 4 4 1 #0\npie 4 4 0\n",
	} {
		r := watch(t, cast+log+"sgt 100\n")
		s := r.Scene(board.Light)
		fresh := render(r.Board(), s)
		s.Now += r.Board().Traits().Memory
		old := render(r.Board(), s)
		s.Events = nil
		if none := render(r.Board(), s); bytes.Equal(fresh.Pix, none.Pix) || !bytes.Equal(old.Pix, none.Pix) {
			t.Errorf("a %s is not drawn, or outlasts the board's memory", name)
		}
	}
}

func TestAMoveGlidesAcrossTheEdge(t *testing.T) {
	r := watch(t, "pnw #0 9 4 2 1 red\nppo #0 0 4 2\n")
	s := r.Scene(board.Dark)
	render(r.Board(), s)
	x := func() float64 {
		place, _ := r.Board().Locate(s, "players.0")
		return place.Center().X
	}
	if got := x(); got != 0.5 {
		t.Errorf("paused, the player is at %v, not on its tile", got)
	}
	s.Still, s.Now = false, s.Now+3.5
	if got := x(); got < -0.1 || got > 0.1 {
		t.Errorf("half way, the player is at %v, not on the edge", got)
	}
}

func TestOddWorldsAreDrawnAndDescribed(t *testing.T) {
	for _, log := range []string{
		"sgt 100\ntna red\npnw #0 3 3 1 1 red\n",
		"msz 1 1\ntna red\npnw #0 0 0 1 8 red\npbc #0 hi\npic 0 0 8 #0\n",
		"msz 200 1\ntna a\nppo #4 150 0 1\npic 150 0 99 #4 #77\npgt #4 6\nenw #1 #-1 900 900\nseg nobody\n",
		"msz 3 3\ntna a\nbct 1 1 2000000000 2000000000 -5 0 0 0 0\npnw #2000000000 1 1 1 2000000000 b\npex #9\npdi #8\n",
	} {
		r := last(t, zappytest.Text(t, log))
		for _, path := range []string{"players.0", "players.4", "players.2000000000", "tiles.1,1", "tiles.150,0", "eggs.1", "rituals.0"} {
			s := r.Scene(board.Dark)
			s.Selected, s.Changed, s.Accused = path, []string{path + ".x"}, []string{path}
			if img := render(r.Board(), s); img.RGBAAt(639, 599).A != 255 {
				t.Errorf("%q leaves a hole in the picture", log)
			}
			new(draw.Board).Details(s, path)
			new(draw.Board).Standings(s.Machine)
		}
	}
}

func TestTheRaceCountsTheBestSix(t *testing.T) {
	r := watch(t, crowd(7)+"plv #3 8\npnw #9 1 1 1 3 blue\n")
	rows := new(draw.Board).Standings(r.Cursor().Machine()).Rows
	if rows[0].Score != 8+5*2 || rows[1].Score != 3 || !slices.Equal(rows[0].Bars, []int{0, 6, 0, 0, 0, 0, 0, 1}) {
		t.Errorf("got %+v", rows)
	}
}

func TestPollAsksForWhatWasNeverTold(t *testing.T) {
	asked := func(m game.Machine) (all []string) {
		for round := range 8 {
			all = append(all, new(draw.Board).Poll(m, round)...)
		}
		return all
	}
	all := asked(last(t, zappytest.Text(t, "msz 10 10\npnw #3 1 1 1 1 red\n")).Cursor().Machine())
	for _, want := range []string{"sgt", "mct", "ppo #3", "pin #3"} {
		if !slices.Contains(all, want) {
			t.Errorf("%q is not among %q", want, all)
		}
	}
	if slices.Contains(all, "msz") {
		t.Errorf("the size is known, yet %q asks for it", all)
	}
}

func TestTheDensityMapsSumsAreThoseOfTheTiles(t *testing.T) {
	for name, r := range map[string]*viewer.Playhead{
		"journal": last(t, zappytest.Hostile(t, 1, 300)),
		"capture": watch(t, "msz 3 2\nbct 2 0 1 2 3 4 5 6 7\nbct 0 1 0 0 0 0 0 0 2\n"),
	} {
		w := r.Scene(board.Dark).Machine.(view.World)
		sums := make([]int32, w.Size().Area())
		w.Items(sums)
		for i, got := range sums {
			want := int32(0)
			for _, n := range w.Tile(wire.Point{X: i % w.Size().Width, Y: i / w.Size().Width}).Stock {
				want += n
			}
			if got != want {
				t.Errorf("%s: tile %d has %d items, want %d", name, i, got, want)
			}
		}
	}
}

func TestCaptionNamesAnotherDialect(t *testing.T) {
	for session, want := range map[string]string{
		"BIENVENUE\nred\n1\n10 10\navance\nok\n": "10×10 · 1 player · French dialect",
		"WELCOME\nred\n1\n10 10\nForward\nok\n":  "10×10 · 1 player",
	} {
		r := last(t, zappytest.Text(t, session))
		if got := new(draw.Board).Caption(r.Scene(board.Dark)); got != want {
			t.Errorf("the caption is %q, want %q", got, want)
		}
	}
}
