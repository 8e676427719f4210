package launch

import (
	"context"
	"image"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/internal/viewer"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var must = zappytest.Must

// start shows a source, and waits until all that was written so far has been read.
func start(tb testing.TB, src *viewer.Source, o viewer.SessionOptions) *viewer.Session {
	tb.Helper()
	o.Theme, o.Wake = board.Dark, func() {}
	s, err := viewer.NewSession(src, o)
	must(tb, err)
	tb.Cleanup(func() { must(tb, s.Close()) })
	await(tb, s, "the outline", func() bool { return s.Outline().Done || s.Outline().CaughtUp && s.Rec.End() == nil })
	s.Draw(image.NewRGBA(image.Rect(0, 0, 600, 600)), 1)
	return s
}

func openFile(tb testing.TB, path string, o viewer.SessionOptions) *viewer.Session {
	tb.Helper()
	src, err := viewer.OpenFile(path, games.Catalog())
	must(tb, err)
	return start(tb, src, o)
}

func await(tb testing.TB, s *viewer.Session, what string, done func() bool) {
	tb.Helper()
	zappytest.Await(tb, what, func() bool {
		s.Tick(time.Now())
		return done()
	})
}

// A wanderer joins team red and walks.
type wanderer struct{}

func (wanderer) Start(game.Link) {}

func (wanderer) Hear(msg []byte, link game.Link) {
	if string(msg) == wire.Welcome {
		link.Send([]byte("red"))
	} else {
		link.Send([]byte("Forward"))
	}
}

func TestAServerThatCannotBeJoinedIsNamed(t *testing.T) {
	for want, seat := range map[string]Seat{
		"write HOST:PORT": {Address: "localhost"}, "unknown game": {Address: ":1", Game: "chess"}, "can only be watched": {Address: ":1", Player: "ada"},
	} {
		if _, err := Connect(context.Background(), seat, games.Catalog()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", seat, err, want)
		}
	}
}
