package panels

import (
	"image"
	"maps"
	"math"
	"slices"
	"testing"
	"time"

	"example.com/rewind/board"
	"example.com/rewind/games"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/internal/viewer"
	"example.com/rewind/replay"
)

func TestZoomKeepsItsPointAndThenThePlayhead(t *testing.T) {
	src, err := viewer.OpenFile(zappytest.Robbery(t), games.Catalog())
	zappytest.Must(t, err)
	s, err := viewer.NewSession(src, viewer.SessionOptions{Theme: board.Dark, Wake: func() {}})
	zappytest.Must(t, err)
	defer s.Close()
	zappytest.Await(t, "the outline", func() bool { return !s.Tick(time.Now()) && s.Outline().Done })
	var line Timeline
	img := image.NewRGBA(image.Rect(0, 0, 1000, 200))
	draw := func() { line.Draw(new(board.Renderer).Canvas(img, 1, board.Dark), s) }
	draw()
	x := line.X(s, zappytest.Failure)
	if got := board.Color(img.RGBAAt(int(x)-4, markerY)); got != board.Dark.Bad {
		t.Errorf("the failed ritual's marker is %v", got)
	}
	line.Zoom(s, 10, x)
	if draw(); math.Abs(line.X(s, zappytest.Failure)-x) > 1e-6 {
		t.Errorf("zooming moved its point from %v to %v", x, line.X(s, zappytest.Failure))
	}
	s.Go(replay.AtTurn(zappytest.Success))
	draw()
	if from, to := line.Range(s); from > zappytest.Success || to < zappytest.Success || math.Abs(to-from-s.End()/10) > 1e-6 {
		t.Errorf("it shows %v to %v, without the playhead", from, to)
	}
	s.ToggleBookmark()
	s.StepBy(false)
	if line.Click(s, board.Pt(line.X(s, zappytest.Success)+3, markerY)); s.Step() != s.Bookmarks()[0].Step {
		t.Errorf("a click on the bookmark led to step %d", s.Step())
	}
	line.Zoom(s, 1e-3, 0)
	if from, to := line.Range(s); from != 0 || to != s.End() {
		t.Errorf("zoomed out, it shows %v to %v", from, to)
	}
}

// drawn returns a timeline that has been drawn, and what its parts say.
func drawn(s *viewer.Session) (*Timeline, map[string]target) {
	line, said := new(Timeline), map[string]target{}
	img := image.NewRGBA(image.Rect(0, 0, 1000, int(line.Height(s))))
	line.Draw(new(board.Renderer).Canvas(img, 1, board.Dark), s)
	for _, hit := range line.targets {
		if hit.text != nil {
			said[hit.text()] = hit
		}
	}
	return line, said
}

func TestATeamsLaneOpensIntoThoseOfItsPlayers(t *testing.T) {
	src, err := viewer.OpenFile(zappytest.Robbery(t), games.Catalog())
	must(t, err)
	s := start(t, src)
	const failed = "#0: ritual 1→2, which failed, from 10 to 310"
	line, said := drawn(s)
	if _, shown := said[failed]; shown {
		t.Error("the lanes of the players start open")
	}
	line.Click(s, board.Pt(40, lanesTop+teamHeight/2))
	line, said = drawn(s)
	for _, want := range []string{failed, "#0: ritual 1→2, from 500 to 800", "blue reaches level 2", "#0: silent: it sent no command, from 310 to 500"} {
		if _, shown := said[want]; !shown {
			t.Errorf("%q is not among %q", want, slices.Collect(maps.Keys(said)))
		}
	}
	if line.Click(s, said[failed].area.Center()); int(s.Now()) != 10 || s.Selected() != "players.0" {
		t.Errorf("a click on the ritual led to %v, and selected %q", s.Now(), s.Selected())
	}
}

func TestMarkersDoNotOverlap(t *testing.T) {
	s := start(t, &viewer.Source{Rec: zappytest.Hostile(t, 2, 6000)})
	line, _ := drawn(s)
	var places []float64
	for _, hit := range line.targets {
		if hit.area.Max.Y <= lanesTop && !hit.area.Empty() {
			places = append(places, hit.area.Min.X)
		}
	}
	if slices.Sort(places); len(places) < 3 || len(places) >= len(s.Outline().Markers) {
		t.Fatalf("%d of %d markers are drawn, which tests nothing", len(places), len(s.Outline().Markers))
	}
	for i := range places[1:] {
		if places[i+1]-places[i] < markerWidth-1 {
			t.Errorf("there are markers at %v and %v", places[i], places[i+1])
		}
	}
}
