package zappytest

import (
	"context"
	"net"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

// The moments of [Robbery].
const (
	Theft   = 107 // #1, of team red, takes the linemate of #0's ritual at (3,3).
	Failure = 310 // The ritual fails.
	Success = 800 // A second ritual succeeds.
	End     = 907
)

// Must ends the test on an error.
func Must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Engine returns a Zappy server with those flags. It records to path unless that is "".
func Engine(tb testing.TB, path string, flags ...string) *server.Engine {
	tb.Helper()
	settings, err := game.Configure(zappy.Game{}, flags...)
	Must(tb, err)
	cfg := server.Config{Game: zappy.Game{}, Settings: settings, Seed: 1}
	if path != "" {
		cfg.Journal, err = record.Create(path, cfg.Header())
		Must(tb, err)
	}
	e, err := server.New(cfg)
	Must(tb, err)
	return e
}

// Robbery records a short Zappy game in which a ritual is robbed, and returns its file.
func Robbery(tb testing.TB) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "robbery.rwd")
	e := Engine(tb, path, "-x", "10", "-y", "10", "-n", "blue", "red", "-c", "2")
	say := func(unit game.Time, conn game.Conn, lines ...string) {
		kind := game.Message
		if conn == game.Terminal {
			kind = game.Console
		}
		for _, line := range lines {
			Must(tb, e.Apply(unit*wire.Unit, game.Input{Kind: kind, Conn: conn, Data: []byte(line)}))
		}
	}
	for conn, team := range []string{"blue", "red"} {
		Must(tb, e.Apply(0, game.Input{Kind: game.Connect, Conn: game.Conn(conn + 1)}))
		say(0, game.Conn(conn+1), team)
	}
	say(1, game.Terminal, "/noRefill true", "/tp 0 3 3", "/tp 1 3 3", "/setLevel 1 2", "/setTile linemate 1 3 3")
	say(Failure-wire.RitualUnits, 1, "Incantation")
	say(Theft-7, 2, "Take linemate", "Forward", "Forward", "Broadcast mine\x1b[2J")
	e.Note(record.Note{Kind: record.NoteOutput, Conn: 2, Team: "red", Text: "stealing it"})
	say(400, game.Terminal, "/setTile linemate 1 3 3")
	say(Success-wire.RitualUnits, 1, "Incantation")
	say(End-7, 1, "Forward")
	Must(tb, e.Apply(End*wire.Unit, game.Input{}))
	Must(tb, e.Close())
	return path
}

// Serve serves an engine on a loopback address, whose port may be 0, until stop
// is called or the test ends.
func Serve(tb testing.TB, e *server.Engine, address string) (listening string, stop func()) {
	tb.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	Must(tb, err)
	done := make(chan error, 1)
	go func() {
		_, err := e.Serve(ctx, listener, server.ServeOptions{})
		done <- err
	}()
	stop = sync.OnceFunc(func() {
		cancel()
		Must(tb, <-done)
		Must(tb, e.Close())
	})
	tb.Cleanup(stop)
	return listener.Addr().String(), stop
}

// Await calls done until it reports true.
func Await(tb testing.TB, what string, done func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(90 * time.Second); !done(); time.Sleep(15 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("gave up waiting for %s", what)
		}
	}
}
