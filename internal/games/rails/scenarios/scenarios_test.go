package scenarios_test

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spf13/pflag"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/client"
	"example.com/rewind/internal/games/rails"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/testkit/zappytest"
)

var must = zappytest.Must

// addressWriter passes on the address that a server prints.
type addressWriter chan string

func (w addressWriter) Write(text []byte) (int, error) {
	for word := range strings.FieldsSeq(string(text)) {
		if strings.HasPrefix(word, "127.0.0.1:") && len(w) == 0 {
			w <- strings.TrimRight(word, ",;")
		}
	}
	return len(text), nil
}

func serve(t *testing.T, flags string) string {
	var o host.Options
	o.Declare(pflag.NewFlagSet("", pflag.ContinueOnError), "127.0.0.1")
	must(t, o.Parse(rails.Game{}, strings.Fields(flags+" -p 0 --seed 1 --no-record --tick 0")))
	ctx, stop := context.WithCancel(context.Background())
	address := make(addressWriter, 1)
	var serving sync.WaitGroup
	serving.Go(func() {
		must(t, host.Serve(ctx, o, host.Streams{In: strings.NewReader(""), Out: address, Err: io.Discard}))
	})
	t.Cleanup(func() {
		stop()
		serving.Wait()
	})
	return <-address
}

// spoil puts a proxy before a server, which changes its replies. A nil reply hangs up.
func spoil(t *testing.T, address string, change func(request, reply []byte) []byte) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	relay := func(front net.Conn) {
		defer front.Close()
		socket, err := net.Dial("tcp", address)
		if err != nil {
			return
		}
		defer socket.Close()
		back, requests := client.NewConn(socket, new(wire.Wire)), bufio.NewScanner(front)
		requests.Split(func(data []byte, _ bool) (int, []byte, error) {
			msg, size, err := (&wire.Wire{Strict: true}).Split(game.FromClient, data)
			return size, msg, err
		})
		for requests.Scan() {
			_, _ = back.Write(requests.Bytes())
			reply, err := back.Next()
			if reply = change(requests.Bytes(), reply); err != nil || reply == nil {
				return
			}
			_, _ = front.Write(reply)
		}
	}
	go func() {
		for front, err := listener.Accept(); err == nil; front, err = listener.Accept() {
			go relay(front)
		}
	}()
	return listener.Addr().String()
}

func gradeAt(t *testing.T, address string, only ...string) report.Server {
	results, err := grade.Run(t.Context(), rails.Game{}.GradingSuite(), []grade.Target{{Name: "ada", Address: address}}, grade.Options{Dir: t.TempDir(), Only: only})
	must(t, err)
	return results[0]
}

func withVerdict(result report.Server, verdicts ...inspect.Verdict) (ids []string) {
	for _, r := range result.Rules {
		if slices.Contains(verdicts, r.Verdict) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func TestOurServerBreaksNoRuleOnAnyMap(t *testing.T) {
	for _, dialect := range []string{"classic", "contest", "final"} {
		for _, name := range []string{"grid", "yard", "wheel", "random:3:1"} {
			result := gradeAt(t, serve(t, "--dialect "+dialect+" --map "+name))
			if broken := withVerdict(result, inspect.Fail, inspect.Differs); broken != nil || len(withVerdict(result, inspect.Pass)) < 45 {
				t.Errorf("%s on %s: %q are broken, and %q are untested", dialect, name, broken, withVerdict(result, inspect.Untested))
			}
			if untested := withVerdict(result, inspect.Untested); dialect == "final" && name == "grid" && !slices.Equal(untested, []string{"wire-empty-body"}) {
				t.Errorf("%q are untested", untested)
			}
		}
	}
}

func TestAPlantedFaultFailsItsRule(t *testing.T) {
	replace := func(old, wrong string) func(_, reply []byte) []byte {
		return func(_, reply []byte) []byte { return bytes.ReplaceAll(reply, []byte(old), []byte(wrong)) }
	}
	for _, c := range []struct {
		scenario, rule string
		change         func(request, reply []byte) []byte
	}{
		{"protocol", "wire-logout", func(_, reply []byte) []byte { return reply }}, // The proxy stays open.
		{"crashes", "crash-effect", replace(`"cooldown":2`, `"cooldown":3`)},
		{"upgrades", "levels-train", replace(`"goods_capacity":80`, `"goods_capacity":60`)},
		{"history", "games-list", replace(`"num_turns":3`, `"num_turns":4`)},
		{"moves", "wire-reply", func(request, reply []byte) []byte {
			if action, _, _ := wire.Cut(request); wire.Action(action) == wire.ActMove {
				return nil
			}
			return reply
		}},
	} {
		t.Run(c.rule, func(t *testing.T) {
			t.Parallel()
			result := gradeAt(t, spoil(t, serve(t, "--dialect final"), c.change), c.scenario)
			if failed := withVerdict(result, inspect.Fail); !slices.Contains(failed, c.rule) {
				t.Errorf("%q failed", failed)
			}
			if passed := withVerdict(result, inspect.Pass); c.rule == "wire-reply" && passed != nil {
				t.Errorf("%q passed, though no train could move", passed)
			}
		})
	}
}
