package main

import (
	"context"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestUsage(t *testing.T) {
	for _, c := range []struct {
		args string
		code int
		want string
	}{
		{"-help", 0, "USAGE: ./zappy_ai -p port -n name -h machine"},
		{"--help", 0, "USAGE"},
		{"--version", 0, "zappy_ai "},
		{"", exitError, "-p is missing"},
		{"-p 4242", exitError, "-n is missing"},
		{"-p 10x -n red", exitError, `not "10x"`},
		{"-p 65536 -n red", exitError, "from 1 to 65535"},
		{"-p 4242 -n red blue", exitError, `unexpected argument "blue"`},
		{"-p 4242 -n red -h", exitError, "the flag -h needs a value"},
	} {
		var out strings.Builder
		if code := run(t.Context(), strings.Fields(c.args), &out, &out); code != c.code || !strings.Contains(out.String(), c.want) {
			t.Errorf("%q: exit %d and %q; want %d and %q", c.args, code, out.String(), c.code, c.want)
		}
	}
}

// serve hosts a lockstep game, and returns the flags that join it and its result.
func serve(ctx context.Context, t *testing.T, quorum int) ([]string, <-chan server.Result) {
	t.Helper()
	settings, err := game.Configure(zappy.Game{}, "-x", "10", "-y", "10", "-n", "red", "-c", "6")
	if err != nil {
		t.Fatal(err)
	}
	engine, err := server.New(server.Config{Game: zappy.Game{}, Settings: settings, Seed: 1, Limit: 30_000})
	if err != nil {
		t.Fatal(err)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan server.Result, 1)
	go func() {
		result, err := engine.Serve(ctx, listener, server.ServeOptions{Lockstep: true, Quorum: quorum, Finish: true})
		if closeErr := engine.Close(); err != nil || closeErr != nil {
			t.Error(err, closeErr)
		}
		done <- result
	}()
	return []string{"-p", strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), "-h", "127.0.0.1"}, done
}

func TestWinsOverSockets(t *testing.T) {
	for flags, processes := range map[string]int{"-n red --key k": 1, "-n red": 6, "-n red --solo": 6} {
		t.Run(flags, func(t *testing.T) {
			address, done := serve(t.Context(), t, processes)
			var players sync.WaitGroup
			for range processes {
				players.Go(func() {
					var out strings.Builder
					if code := run(t.Context(), slices.Concat(address, strings.Fields(flags)), &out, &out); code != 0 {
						t.Errorf("exit %d: %s", code, out.String())
					}
				})
			}
			players.Wait()
			if result := <-done; result.Winner != "red" {
				t.Errorf("the game was %s at %d with no winner", result.End, result.Turn)
			}
		})
	}
}

// A tripwire cancels a context when it is written to.
type tripwire struct {
	strings.Builder
	cancel context.CancelFunc
}

func (w *tripwire) Write(p []byte) (int, error) {
	w.cancel()
	return w.Builder.Write(p)
}

func TestARefusedPlayerSaysSoAndWaits(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	address, done := serve(ctx, t, 1)
	out := &tripwire{cancel: cancel}
	run(ctx, append(address, "-n", "green"), out, out)
	cancel()
	<-done
	if got := out.String(); !strings.Contains(got, `refused team "green"`) || !strings.Contains(got, "trying again") {
		t.Errorf("it printed %q", got)
	}
}
