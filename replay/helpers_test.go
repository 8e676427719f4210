package replay_test

import (
	"bytes"
	"testing"

	"go.uber.org/goleak"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var catalog = game.Catalog{zappy.Game{}}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// A sample is a journal, and the truth about each of its steps.
type sample struct {
	file   []byte
	states [][]byte
	turns  []int64
	sent   map[game.Conn][]byte
}

// play records hostile bots for so many turns, with a block every so many steps.
func play(tb testing.TB, g game.Game, players int, turns int64, blockSteps int) *sample {
	tb.Helper()
	s := &sample{sent: map[game.Conn][]byte{}}
	settings, err := game.Configure(g, zappytest.Flags...)
	check(tb, err)
	var file bytes.Buffer
	var engine *server.Engine
	cfg := server.Config{Game: g, Settings: settings, Seed: 7, Limit: turns}
	cfg.Journal = record.NewWriter(&file, cfg.Header())
	cfg.Watch = func(_ game.Time, _ game.Input, out *game.Output) {
		s.states = append(s.states, engine.Machine().Snapshot(nil))
		s.turns = append(s.turns, engine.Machine().Status().Turn)
		for send := range out.Sends() {
			s.sent[send.To] = append(s.sent[send.To], send.Wire...)
		}
		if len(s.states)%blockSteps == 0 {
			cfg.Journal.Flush()
		}
	}
	engine, err = server.New(cfg)
	check(tb, err)
	for _, bot := range zappytest.Crowd(7, players, "red", "blue") {
		engine.Join(bot)
	}
	_, _ = engine.Run(tb.Context()) // One test makes the rules panic.
	check(tb, engine.Close())
	s.file = file.Bytes()
	return s
}

func open(tb testing.TB, file []byte) *replay.Recording {
	tb.Helper()
	rec, err := replay.New(bytes.NewReader(file), catalog)
	check(tb, err)
	return rec
}

func (s *sample) expect(tb testing.TB, c *replay.Cursor) {
	tb.Helper()
	if !bytes.Equal(c.Machine().Snapshot(nil), s.states[c.At()]) {
		tb.Fatalf("the state at step %d is not the one that was played", c.At())
	}
}

// An altered game is Zappy with a change to the rules.
type altered struct {
	zappy.Game
	step func(m game.Machine, now game.Time, in game.Input, dice game.Dice, out *game.Output)
}

func (a altered) New(settings game.Settings, revision int) (game.Machine, error) {
	m, err := a.Game.New(settings, revision)
	return alteredMachine{m, a}, err
}

type alteredMachine struct {
	game.Machine
	rules altered
}

func (m alteredMachine) Step(now game.Time, in game.Input, dice game.Dice, out *game.Output) {
	m.rules.step(m.Machine, now, in, dice, out)
}
