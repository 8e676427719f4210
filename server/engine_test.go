package server_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"example.com/rewind/game"
	"example.com/rewind/internal/rwd"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A trace lists a game's inputs as "time conn kind data".
type trace []string

func (t *trace) watch(now game.Time, in game.Input, _ *game.Output) {
	*t = append(*t, strings.TrimSpace(fmt.Sprintf("%d %d %v %s", now, in.Conn, in.Kind, in.Data)))
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestRunEnds(t *testing.T) {
	forever := func(lines ...string) *parrot { return &parrot{lines: lines, again: true} }
	for name, test := range map[string]struct {
		bots []game.Bot
		end  server.End
		turn int64
	}{
		"win":            {[]game.Bot{says("join", "wait 5", "win")}, server.Decided, 5},
		"spawned winner": {[]game.Bot{says("join", "wait 1", "(spawn)")}, server.Decided, 4},
		"quit":           {[]game.Bot{says("quit")}, server.Quit, 0},
		"limit":          {[]game.Bot{forever("join", "wait 10")}, server.OutOfTurns, 100},
		"hang up":        {[]game.Bot{says("join", "wait 2", "(close)"), forever("watch", "wait 1")}, server.Deserted, 2},
		"shown out":      {[]game.Bot{says("join", "bye")}, server.Deserted, 0},
		"silence":        {[]game.Bot{says("join")}, server.Stalled, 0},
		"pause":          {[]game.Bot{says("join", "rate 0", "wait 1")}, server.Stalled, 0},
		"endless talk":   {[]game.Bot{forever("join", "")}, server.Stalled, 0},
		"talk beside play": {
			[]game.Bot{forever("join", ""), says("join", "wait 7", "wait 7", "win")}, server.Decided, 14,
		},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := server.Play(t.Context(), server.Config{Game: toy{1000}, Limit: 100}, test.bots...)
			if err != nil || result.End != test.end || result.Turn != test.turn {
				t.Errorf("got %+v, %v; want %s in turn %d", result, err, test.end, test.turn)
			}
		})
	}
}

func TestRunStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cfg := server.Config{Game: toy{1000}, Watch: func(now game.Time, _ game.Input, _ *game.Output) {
		if now > 1000 {
			cancel()
		}
	}}
	result, err := server.Play(ctx, cfg, &parrot{lines: []string{"join", "wait 1"}, again: true})
	if !errors.Is(err, context.Canceled) || result.End != server.Interrupted {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestBotsAreFramedAndRedactedLikeSockets(t *testing.T) {
	var got trace
	bot := says("join\nsecret 1234", "wait 1", strings.Repeat("x", 101))
	if _, err := server.Play(t.Context(), server.Config{Game: toy{1000}, Watch: got.watch}, bot); err != nil {
		t.Fatal(err)
	}
	equal(t, trace{
		"0 1 connect", "0 1 message join", "0 1 message secret *", "0 1 message wait 1",
		"0 1 partial " + strings.Repeat("x", 101), "0 1 disconnect a line is longer than the limit of 100 bytes",
	}, got)
}

// journaled returns the inputs, notes and end record in a recording.
func journaled(t *testing.T, data []byte) (inputs trace, notes []record.Note, end *record.End) {
	t.Helper()
	file, err := rwd.Open(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	for _, frame := range file.Index().Blocks {
		var block rwd.Block
		if err := file.Block(frame, &block); err != nil {
			t.Fatal(err)
		}
		for _, entry := range block.Entries {
			inputs.watch(entry.Time, block.Input(&entry), nil)
		}
		notes = append(notes, block.Notes...)
	}
	return inputs, notes, file.Index().End
}

func TestPanicInTheRulesIsJournaled(t *testing.T) {
	var file bytes.Buffer
	cfg := server.Config{Game: toy{1000}}
	cfg.Journal = record.NewWriter(&file, cfg.Header())
	result, err := server.Play(t.Context(), cfg, says("join", "roll", "wait 2", "boom"))
	if err == nil || !strings.Contains(err.Error(), "the rules panicked") || result.End != server.Failed {
		t.Fatalf("got %+v, %v", result, err)
	}
	inputs, _, end := journaled(t, file.Bytes())
	if end == nil || !end.Panic || end.Draws != 1 || inputs[len(inputs)-1] != "20 1 message boom" {
		t.Errorf("the journal holds %q and ends with %+v", inputs, end)
	}
}

func TestGoingOnFromAMachine(t *testing.T) {
	first, err := server.New(server.Config{Game: toy{1000}, Seed: 7})
	if err != nil {
		t.Fatal(err)
	}
	roller := says("join", "roll", "roll")
	first.Join(roller)
	first.Join(says("join"))
	if _, err := first.Run(t.Context()); err != nil {
		t.Fatal(err)
	}

	script := func(yield func(game.Time, game.Input) bool) {
		_ = yield(60, game.Input{Kind: game.Message, Conn: 1, Data: []byte("overruled")}) &&
			yield(60, game.Input{Kind: game.Message, Conn: 2, Data: []byte("as recorded")}) &&
			yield(70, game.Input{Kind: game.Connect, Conn: 3}) &&
			yield(80, game.Input{Kind: game.Message, Conn: 3, Data: []byte("win")})
	}
	var got trace
	e, err := server.New(server.Config{Game: toy{1000}, Seed: 7, Watch: got.watch, From: &server.Start{
		Machine: first.Machine(), Time: 50, NextDraw: 1, NextConn: 3, Script: script,
	}})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	heir := says()
	e.Adopt(1, heir)
	e.Join(says())
	if err := e.Apply(0, game.Input{Kind: game.Message, Conn: 1, Data: []byte("roll")}); err != nil {
		t.Fatal(err)
	}
	if _, err := e.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	equal(t, trace{"50 3 connect", "50 1 message roll", "60 2 message as recorded", "70 4 connect", "80 4 message win"}, got)
	equal(t, roller.heard[3:], heir.heard)
}

func TestChaosIsSeededAndKeepsOrder(t *testing.T) {
	lines := []string{"join"}
	for i := range 50 {
		lines = append(lines, fmt.Sprintf("a%d\nb%d", i, i))
	}
	play := func(seed uint64) (trace, []string) {
		var got trace
		bot := says(lines...)
		cfg := server.Config{Game: toy{1000}, Seed: seed, Chaos: true, Watch: got.watch}
		if result, err := server.Play(t.Context(), cfg, bot); err != nil || result.Time == 0 {
			t.Fatalf("got %+v, %v; want time to pass in delays", result, err)
		}
		return got, bot.heard
	}
	one, heard := play(1)
	again, _ := play(1)
	other, _ := play(2)
	equal(t, one, again)
	equal(t, strings.Split("hello\n"+strings.Join(lines, "\n"), "\n"), heard)
	if slices.Equal(one, other) {
		t.Error("two seeds gave the same delays")
	}
}
