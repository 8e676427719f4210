package ai

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"example.com/rewind/game"
	"example.com/rewind/games"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var lines = game.Lines{MaxClient: 64, MaxServer: 64}

// listen serves each connection with talk, and hangs up when talk returns.
func listen(t *testing.T, talk func(net.Conn)) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var served sync.WaitGroup
	served.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			served.Go(func() {
				defer conn.Close()
				talk(conn)
			})
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		served.Wait()
	})
	return listener.Addr().String()
}

// An heir repeats the first line that it hears, and leaves a shorter line of heirs.
type heir struct {
	left int
	err  error
}

func (*heir) Start(game.Link) {}
func (h *heir) Err() error    { return h.err }

func (h *heir) Hear(msg []byte, link game.Link) {
	link.Send(msg)
	if h.left > 0 {
		link.Spawn(&heir{left: h.left - 1})
	}
	link.Close()
}

func TestRunWaitsForSpawnedBots(t *testing.T) {
	echoes := make(chan string, 4)
	address := listen(t, func(conn net.Conn) {
		_, _ = io.WriteString(conn, "hel")
		_, _ = io.WriteString(conn, "lo\nunheard\n")
		echo, _ := io.ReadAll(conn)
		echoes <- string(echo)
	})
	if err := Run(t.Context(), address, lines, &heir{left: 3}); err != nil {
		t.Fatal(err)
	}
	for range cap(echoes) {
		if got := <-echoes; got != "hello\n" {
			t.Errorf("a bot sent %q, want hello", got)
		}
	}
}

func TestRunReportsWhyABotGaveUp(t *testing.T) {
	address := listen(t, func(conn net.Conn) { _, _ = io.WriteString(conn, "ko\n") })
	want := errors.New("no such team")
	if err := Run(t.Context(), address, lines, &heir{err: want}); !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

func TestRunRefusesAnEndlessLine(t *testing.T) {
	address := listen(t, func(conn net.Conn) { _, _ = io.WriteString(conn, strings.Repeat("x", 100)) })
	err := Run(t.Context(), address, lines, &heir{})
	if err == nil || !strings.Contains(err.Error(), "limit of 64 bytes") {
		t.Errorf("got %v, want the line limit", err)
	}
}

func TestRunEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	address := listen(t, func(conn net.Conn) {
		cancel()
		_, _ = bufio.NewReader(conn).ReadByte()
	})
	if err := Run(ctx, address, lines, &heir{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}
}

func TestNewNamesWhatExists(t *testing.T) {
	if _, err := New("chess", Options{}); err == nil || !strings.Contains(err.Error(), `"chess"`) {
		t.Errorf("unknown game: got %v", err)
	}
	for _, name := range games.Catalog().Names() {
		_, err := New(name, Options{Name: "red", Style: "psychic"})
		if err == nil || !strings.Contains(err.Error(), Styles(name)[0]) {
			t.Errorf("unknown style of %s: got %v", name, err)
		}
	}
}
