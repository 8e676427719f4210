package rails_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"io"
	"net"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"example.com/rewind/ai"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/rails"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	catalog  = game.Catalog{rails.Game{}}
	dialects = []string{"classic", "contest", "final"}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func configure(tb testing.TB, args ...string) game.Settings {
	tb.Helper()
	settings, err := game.Configure(rails.Game{}, args...)
	if err != nil {
		tb.Fatal(err)
	}
	return settings
}

// A service is a server or a tap on a loopback socket, and its recording.
type service struct {
	address, path string
	stop          func()
}

func start(tb testing.TB, run func(context.Context, net.Listener, string) error) *service {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	s := &service{address: listener.Addr().String(), path: filepath.Join(tb.TempDir(), "game.rwd")}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- run(ctx, listener, s.path) }()
	s.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			tb.Error(err)
		}
	})
	tb.Cleanup(s.stop)
	return s
}

func serve(tb testing.TB, args ...string) *service {
	cfg := server.Config{Game: rails.Game{}, Settings: configure(tb, args...), Seed: 1}
	return start(tb, func(ctx context.Context, listener net.Listener, path string) error {
		cfg.Journal = must(record.Create(path, cfg.Header()))
		engine := must(server.New(cfg))
		defer engine.Close()
		_, err := engine.Serve(ctx, listener, server.ServeOptions{Divert: rails.Game{}.Divert(cfg.Settings, path)})
		return err
	})
}

// tap records a server of which it is told nothing.
func tap(tb testing.TB, address string) *service {
	return start(tb, func(ctx context.Context, listener net.Listener, path string) error {
		writer := must(record.Create(path, record.Header{Game: "rails", Capture: true}))
		return server.Tap{Server: address, Capture: server.NewCapture(writer, must(rails.Game{}.Wire(nil)))}.Serve(ctx, listener)
	})
}

// recording stops the service and opens what it recorded.
func (s *service) recording(tb testing.TB) *replay.Recording {
	s.stop()
	rec := must(replay.Open(s.path, catalog))
	tb.Cleanup(func() { rec.Close() })
	return rec
}

type client struct {
	net.Conn
	tb testing.TB
}

func (s *service) dial(tb testing.TB) client {
	conn := must(net.Dial("tcp", s.address))
	_ = conn.SetDeadline(time.Now().Add(2 * time.Minute))
	tb.Cleanup(func() { conn.Close() })
	return client{conn, tb}
}

func (c client) send(action wire.Action, body string) {
	must(c.Write(wire.Frame(nil, uint32(action), body)))
}

func (c client) read() (code uint32, body []byte) {
	c.tb.Helper()
	var header [wire.HeaderSize]byte
	if _, err := io.ReadFull(c, header[:]); err != nil {
		c.tb.Fatal("no reply:", err)
	}
	body = make([]byte, binary.LittleEndian.Uint32(header[4:]))
	must(io.ReadFull(c, body))
	return binary.LittleEndian.Uint32(header[:]), body
}

// ask sends a request, demands that result, and returns the reply's JSON.
func (c client) ask(action wire.Action, body string, want uint32) map[string]any {
	c.tb.Helper()
	c.send(action, body)
	code, reply := c.read()
	if code != want {
		c.tb.Fatalf("%s %.80s: got result %d %s, want %d", action, body, code, reply, want)
	}
	var value map[string]any
	if len(reply) > 0 {
		if err := json.Unmarshal(reply, &value); err != nil {
			c.tb.Fatal(err)
		}
	}
	return value
}

func bots(seed uint64, styles ...string) []game.Bot {
	var all []game.Bot
	for i, style := range styles {
		name := []string{"ada", "bob", "cy", "dee"}[i]
		all = append(all, must(ai.New("rails", ai.Options{Name: name, Style: style, Seed: seed*8 + uint64(i), Room: "yard", Players: len(styles)})))
	}
	return all
}

// play returns the journal of a game between bots.
func play(tb testing.TB, seed uint64, players []game.Bot, args ...string) *replay.Recording {
	var file bytes.Buffer
	cfg := server.Config{Game: rails.Game{}, Settings: configure(tb, args...), Seed: seed}
	cfg.Journal = record.NewWriter(&file, cfg.Header())
	must(server.Play(context.Background(), cfg, players...))
	return must(replay.New(bytes.NewReader(file.Bytes()), catalog))
}

// traffic lists a recording's lines.
func traffic(rec *replay.Recording) (lines []record.Line) {
	for line, err := range rec.Traffic() {
		line.Data = bytes.Clone(line.Data)
		lines = append(lines, must(line, err))
	}
	return lines
}

// capture records lines as a tap would have.
func capture(lines []record.Line, args ...string) *replay.Recording {
	var file bytes.Buffer
	w := record.NewWriter(&file, record.Header{Game: "rails", Capture: true, Args: args})
	for _, line := range lines {
		w.Input(game.Time(line.Micros), line.Input)
	}
	must(0, w.Close(nil, ""))
	return must(replay.New(bytes.NewReader(file.Bytes()), catalog))
}

func judge(rec *replay.Recording) inspect.Judgement {
	return must(inspect.Check(context.Background(), rec, inspect.CheckOptions{}))
}

// expectClean fails for each finding, and returns how many cases each rule judged.
func expectClean(tb testing.TB, rec *replay.Recording) map[string]int64 {
	tb.Helper()
	checked := map[string]int64{}
	for _, rule := range judge(rec).Rules {
		if checked[rule.ID] = rule.Checked; len(rule.Findings) > 0 {
			tb.Errorf("%s has %d findings; the first is at step %d: %s", rule.ID, len(rule.Findings), rule.Findings[0].Step, rule.Findings[0].Text)
		}
	}
	return checked
}
