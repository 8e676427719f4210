package panels

import (
	"image"
	"math"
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
	img := image.NewRGBA(image.Rect(0, 0, 1000, TimelineHeight))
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
