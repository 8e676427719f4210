package rails_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"

	"example.com/rewind/ai"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

func TestBadInputTroublesOnlyItsSender(t *testing.T) {
	host := serve(t, "--dialect", "final", "--tick", "0")
	bystander := host.dial(t)
	bystander.ask(wire.ActLogin, `{"name":"ada"}`, 0)
	deep := `{"layer":1,"x":` + strings.Repeat("[", 30000) + strings.Repeat("]", 30000) + "}"
	for _, body := range []string{`{"layer":`, deep, strings.Repeat("{", wire.MaxRequest), "\xff\x00", "null"} {
		c := host.dial(t)
		c.ask(wire.ActLogin, `{"name":"bob"}`, 0)
		c.ask(wire.ActMap, body, 1)
		c.ask(wire.ActMap, `{"layer":1}`, 0)
		bystander.ask(wire.ActTurn, "", 0)
	}
	for _, header := range []string{"\x01\x00\x00\x00\xff\xff\xff\xff", "\x0a\x00\x00\x00\x01\x00\x01\x00", "GET / HTTP/1.1\r\n\r\n"} {
		c := host.dial(t)
		must(io.WriteString(c, header))
		if n, err := c.Read(make([]byte, 1)); n > 0 || os.IsTimeout(err) {
			t.Errorf("%q: the connection stays open", header)
		}
		bystander.ask(wire.ActTurn, "", 0)
	}

	// One byte at a time, and then a hundred requests in one write.
	c := host.dial(t)
	for _, b := range wire.AppendLogin(nil, "cy", "", "", 1, 0) {
		must(c.Write([]byte{b}))
		bystander.ask(wire.ActGames, "", 0)
	}
	must(c.Write(bytes.Repeat(wire.Frame(nil, uint32(wire.ActTurn), "{}"), 100)))
	for range 101 {
		if code, body := c.read(); code != 0 {
			t.Fatalf("got %d %s", code, body)
		}
	}

	// A flood behind a TURN that is held.
	flooder := host.dial(t)
	flooder.ask(wire.ActLogin, `{"name":"dee","game":"g","num_players":2}`, 0)
	host.dial(t).ask(wire.ActLogin, `{"name":"eve","game":"g"}`, 0)
	_, _ = flooder.Write(bytes.Repeat(wire.Frame(nil, uint32(wire.ActTurn), ""), 5000)) // It may be cut off part way.
	if n, err := flooder.Read(make([]byte, 1)); n > 0 || os.IsTimeout(err) {
		t.Error("the flooder stays connected")
	}
	bystander.ask(wire.ActTurn, "", 0)
	if verdict := must(host.recording(t).Verify(context.Background())); verdict.Divergence != nil {
		t.Error(verdict.Divergence.Reason)
	}
}

func TestSharedGameHasTheNameThatEachClientAskedFor(t *testing.T) {
	host := serve(t, "--dialect", "final", "--tick", "0", "--players", "2")
	ada, bob := host.dial(t), host.dial(t)
	ada.send(wire.ActLogin, `{"name":"ada","game":"Grand Final","num_players":4}`)
	bob.ask(wire.ActLogin, `{"name":"bob"}`, 0)
	ada.read()
	for want, c := range map[string]client{"Grand Final": ada, "Game of bob": bob, "match": host.dial(t)} {
		games := c.ask(wire.ActGames, "", 0)["games"].([]any)
		if len(games) != 1 || games[0].(map[string]any)["name"] != want {
			t.Errorf("GAMES lists %v, want %q", games, want)
		}
	}
	if verdict := must(host.recording(t).Verify(t.Context())); verdict.Divergence != nil {
		t.Error(verdict.Divergence.Reason)
	}
}

// unpacked is every byte of a recording, decompressed, and of its transcript.
func unpacked(t *testing.T, rec *replay.Recording, file []byte) []byte {
	decoder := must(zstd.NewReader(nil))
	defer decoder.Close()
	all := append(must(decoder.DecodeAll(file, nil)), file...)
	for _, line := range traffic(rec) {
		all = append(all, line.Data...)
	}
	if !bytes.Contains(all, []byte(`"secret-1"`)) {
		t.Error("the search would not find a password: it does not find its token")
	}
	return all
}

func TestNoPasswordReachesARecording(t *testing.T) {
	const secret = "hunter2"
	login := wire.Frame(nil, uint32(wire.ActLogin), `{"name":"ada","password":"hunter2","security_key":"hunter2"}`)
	short := bytes.Clone(login)
	short[4] = 20 // The rest of the body is then taken for the next request.
	sendings := [][]byte{
		login,
		wire.Frame(nil, uint32(wire.ActLogin), `{"name":"ada","password":"hunter2 is wrong"}`),
		wire.Frame(nil, uint32(wire.ActLogin), `{'name': 'ada', 'password': 'hunter2'}`),
		wire.Frame(nil, uint32(wire.ActMap), `{"layer":1,"password":"hunter2"}`),
		wire.Frame(nil, 256, `{"name":"ada","password":"hunter2"}`),
		login[:len(login)-1], short, login[8:],
	}
	for _, dialect := range dialects {
		host := serve(t, "--dialect", dialect)
		proxy := tap(t, host.address)
		transcript := "# game: rails\n"
		for i, sending := range sendings {
			c := proxy.dial(t)
			must(c.Write(sending))
			must(0, c.Conn.(interface{ CloseWrite() error }).CloseWrite())
			_, _ = io.Copy(io.Discard, c) // Until the server hangs up, which may be a reset.
			transcript += fmt.Sprintf("0\t%d\tclient-frame\t", i+1)
			for _, b := range sending {
				transcript += fmt.Sprintf(`\x%02x`, b)
			}
			transcript += "\n"
		}
		var imported bytes.Buffer
		must(replay.Import(strings.NewReader(transcript), catalog, "", func(h record.Header) (*record.Writer, error) {
			return record.NewWriter(&imported, h), nil
		}))
		for name, all := range map[string][]byte{
			"tap":    unpacked(t, proxy.recording(t), must(os.ReadFile(proxy.path))),
			"serve":  unpacked(t, host.recording(t), must(os.ReadFile(host.path))),
			"import": unpacked(t, must(replay.New(bytes.NewReader(imported.Bytes()), catalog)), imported.Bytes()),
		} {
			if at := bytes.Index(all, []byte(secret[:5])); at >= 0 {
				t.Errorf("%s, %s: the password is in %q", dialect, name, all[max(at-40, 0):at+10])
			}
		}
	}
}

func TestObserverSeeksThroughEachGame(t *testing.T) {
	host := serve(t, "--dialect", "final", "--map", "yard", "--tick", "0", "--event", "parasites=100,1,0", "--event", "refugees=0")
	observer := host.dial(t)
	if games := observer.ask(wire.ActObserver, "", 0)["games"].([]any); len(games) != 0 {
		t.Fatal("games before any login:", games)
	}
	ada, bob := host.dial(t), host.dial(t)
	ada.ask(wire.ActLogin, `{"name":"ada","num_turns":40}`, 0)
	bob.ask(wire.ActLogin, `{"name":"bob"}`, 0)
	town := func(layer map[string]any) map[string]any { return layer["posts"].([]any)[0].(map[string]any) }
	var product [41]any
	for tick := 1; tick <= 40; tick++ {
		ada.ask(wire.ActTurn, "", 0)
		product[tick] = town(ada.ask(wire.ActMap, `{"layer":1}`, 0))["product"]
		if tick%8 == 0 {
			bob.ask(wire.ActTurn, "", 0)
		}
	}
	games := observer.ask(wire.ActObserver, "", 0)["games"].([]any)
	over, running := games[0].(map[string]any), games[1].(map[string]any)
	if over["length"] != 40.0 || over["data"] == nil || running["length"] != 5.0 || running["data"] != nil {
		t.Errorf("got %v", games)
	}
	observer.ask(wire.ActTurn, `{"idx":1}`, 1)
	observer.ask(wire.ActGame, `{"idx":3}`, 2)
	observer.ask(wire.ActGame, `{"idx":1}`, 0)
	observer.ask(wire.ActLogin, `{"name":"cy"}`, 1)
	observer.ask(wire.ActMap, `{"layer":2}`, 2)
	for _, tick := range []int{33, 1, 40, 17, 999} {
		observer.ask(wire.ActTurn, fmt.Sprintf(`{"idx":%d}`, tick), 0)
		got := town(observer.ask(wire.ActMap, `{"layer":1}`, 0))
		if events := len(got["events"].([]any)); got["product"] != product[min(tick, 40)] || tick > 30 && events != 5 {
			t.Errorf("tick %d: got %v with %d events, want %v", tick, got["product"], events, product[min(tick, 40)])
		}
	}
	observer.ask(wire.ActTurn, `{"idx":-4}`, 0)
	if got := town(observer.ask(wire.ActMap, `{"layer":1}`, 0)); got["player_idx"] != nil {
		t.Error("a player has joined at tick 0")
	}
}

// runBots plays one game over sockets, and waits for its end.
func runBots(tb testing.TB, address string, players []game.Bot) {
	var all sync.WaitGroup
	for _, bot := range players {
		all.Go(func() {
			if err := ai.Run(context.Background(), address, must(rails.Game{}.Wire(nil)), bot); err != nil {
				tb.Error(err)
			}
		})
	}
	all.Wait()
}

func TestConcurrentBotsThroughATapPassCheck(t *testing.T) {
	host := serve(t, "--dialect", "final", "--turns", "100", "--trains", "4", "--tick", "0")
	proxy := tap(t, host.address)
	runBots(t, proxy.address, bots(1, "planner", "random", "random"))
	// On a loaded machine a pause can look like the timer's, which costs a few ticks their verdict.
	if ticks := expectClean(t, proxy.recording(t))["tick-order"]; ticks < 80 {
		t.Errorf("%d of 100 ticks were confirmed", ticks)
	}
}
