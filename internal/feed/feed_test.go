package feed_test

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"example.com/rewind/ai"
	"example.com/rewind/game"
	"example.com/rewind/internal/feed"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func bot(seed uint64) game.Bot { return zappytest.Player(seed, "red") }

func recorded(t *testing.T) *replay.Recording {
	return zappytest.Journal(t, server.Config{Seed: 5, Limit: 600}, zappytest.Flags, func(e *server.Engine) {
		e.Join(zappytest.Watcher(0))
		for seed := range uint64(4) {
			e.Join(bot(seed))
		}
		_, err := e.Run(t.Context())
		check(t, err)
	})
}

// chain opens the next bot's connection once its own is open, as one program would.
type chain struct {
	game.Bot
	next game.Bot
}

func (c chain) Start(link game.Link) {
	link.Spawn(c.next)
	c.Bot.Start(link)
}

func run(ctx context.Context, t *testing.T, rec *replay.Recording, program game.Bot, players ...game.Player) (*feed.Session, error) {
	seats, err := report.Connections(t.Context(), rec, players)
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	var client sync.WaitGroup
	defer client.Wait()
	client.Go(func() { _ = ai.Run(t.Context(), listener.Addr().String(), rec.Wire(), program) })
	session := feed.New(rec, seats, listener, io.Discard)
	defer session.Close()
	return session, session.Run(ctx, rec.Last())
}

func TestTheSameProgramDoesTheSameAgain(t *testing.T) {
	journal := recorded(t)
	for name, rec := range map[string]*replay.Recording{"journal": journal, "capture": zappytest.Capture(t, zappytest.Lines(t, journal))} {
		session, err := run(t.Context(), t, rec, chain{bot(1), bot(3)}, 3, 1)
		check(t, err)
		for _, client := range session.Clients {
			if client.Departure != nil || client.Matched < 10 {
				t.Errorf("%s: #%d matched %d commands, and departed at %+v", name, client.Player, client.Matched, client.Departure)
			}
		}
	}
}

// A changed bot does something else in place of its nth message.
type changed struct {
	game.Bot
	n       int
	instead func(game.Link)
}

func (c *changed) Hear(msg []byte, link game.Link) { c.Bot.Hear(msg, changedLink{link, c}) }

type changedLink struct {
	game.Link
	*changed
}

func (l changedLink) Send(msg []byte) {
	if l.n--; l.n > 0 {
		l.Link.Send(msg)
	} else if l.n == 0 {
		l.instead(l.Link)
	}
}

func TestFeedStopsAtTheFirstCommandThatDiffers(t *testing.T) {
	session, err := run(t.Context(), t, recorded(t), &changed{bot(1), 9, func(l game.Link) { l.Send([]byte("Dance\x1b[2J")) }}, 1)
	check(t, err)
	client := session.Clients[0]
	var told strings.Builder
	client.Departure.Print(&told)
	if client.Matched != 8 || client.Departure.Recorded == "" || !strings.Contains(told.String(), `live:     Dance\x1b[2J`) {
		t.Errorf("after %d commands:\n%s", client.Matched, &told)
	}
}

func TestHangingUpIsADeparture(t *testing.T) {
	session, err := run(t.Context(), t, recorded(t), &changed{bot(1), 9, game.Link.Close}, 1)
	if d := session.Clients[0].Departure; err != nil || d == nil || !d.HungUp {
		t.Errorf("the departure is %+v, %v", d, err)
	}
}

func TestAProgramAtABreakpointIsWaitedForUntilAnInterrupt(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	if _, err := run(ctx, t, recorded(t), &changed{bot(1), 9, func(game.Link) { interrupt() }}, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("feed ends with %v", err)
	}
}
