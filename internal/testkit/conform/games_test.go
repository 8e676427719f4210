package conform

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"

	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/host"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

// maxSteps keeps each game short; a step costs a snapshot here.
const maxSteps = 2500

// TestEveryGameSoak plays seeded games with bots that now and then talk nonsense.
// With REWIND_SOAK=1 it plays 10,000 in all. A subtest's name gives its seed.
func TestEveryGameSoak(t *testing.T) {
	catalog, seeds := games.Catalog(), 6
	if os.Getenv("REWIND_SOAK") != "" {
		seeds = (10_000 + len(catalog) - 1) / len(catalog)
	}
	for _, g := range catalog {
		t.Run(g.Info().Name, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(seeds) {
				t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
					p := play(t, g, seed)
					p.replayEqualsPlay(t)
					p.anyWayGivesTheSameState(t)
					p.restoredGamesContinueAlike(t)
					p.junkNeverPanics(t)
				})
			}
		})
	}
}

// A played game is a recording, and what was noted as it was made.
type played struct {
	setup host.Setup
	rec   *replay.Recording
	rng   *rand.Rand
	steps []noted
	said  [][]byte // What clients sent.
}

type noted struct {
	time        game.Time
	sent, state uint64
	events      int
}

func note(now game.Time, out *game.Output, m game.Machine) noted {
	return noted{now, xxhash.Sum64(out.Encoded()), xxhash.Sum64(m.Snapshot(nil)), len(out.Events)}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func play(t *testing.T, g game.Game, seed uint64) *played {
	teams := []string{"red", "blue"}
	contest, ok := g.(game.Contest)
	if !ok {
		t.Fatal("the game cannot be set up for bots")
	}
	setup, err := host.Configure(g, contest.TeamFlags(teams))
	check(t, err)
	seating, err := setup.Seating()
	check(t, err)

	var file bytes.Buffer
	var engine *server.Engine
	p := &played{setup: setup, rng: rand.New(rand.NewPCG(seed, 1))}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	cfg := setup.Config(seed)
	cfg.Journal, cfg.Chaos, cfg.Limit = record.NewWriter(&file, setup.Header(seed)), seed%3 == 1, 400
	cfg.Watch = func(now game.Time, in game.Input, out *game.Output) {
		if p.steps = append(p.steps, note(now, out, engine.Machine())); len(p.steps) >= maxSteps {
			stop()
		}
		if in.Kind == game.Message {
			p.said = append(p.said, bytes.Clone(in.Data))
		}
		if p.rng.IntN(12) == 0 { // Many small blocks, which also bring keyframes.
			cfg.Journal.Flush()
		}
	}
	engine, err = server.New(cfg)
	check(t, err)
	if hello := g.Info().Spectate; hello != "" {
		engine.Join(&spectator{hello: hello})
	}
	for n := range len(teams) * seating.PerTeam {
		bot, err := setup.Bot(teams[n%len(teams)], "", seed, n)
		check(t, err)
		engine.Join(&heckler{Bot: bot, rng: p.rng, odds: []int{1 << 30, 40, 8}[seed%3]})
	}
	if _, err := engine.Run(ctx); err != nil && ctx.Err() == nil {
		t.Fatal(err)
	}
	check(t, engine.Close())
	p.rec, err = replay.New(bytes.NewReader(file.Bytes()), games.Catalog())
	check(t, err)
	if len(p.said) < 2 && !engine.Machine().Status().Over { // Nonsense can get the first player cut off, and so end a game.
		t.Fatalf("the bots sent only %d messages", len(p.said))
	}
	return p
}

func (p *played) expect(t *testing.T, c *replay.Cursor, how string) {
	t.Helper()
	if got := note(c.Step().Time, &c.Step().Output, c.Machine()); got != p.steps[c.At()] {
		t.Fatalf("step %d, reached by %s, is %+v; it was played as %+v", c.At(), how, got, p.steps[c.At()])
	}
}

func (p *played) replayEqualsPlay(t *testing.T) {
	verdict, err := p.rec.Verify(t.Context())
	check(t, err)
	if verdict.Divergence != nil || verdict.Steps != int64(len(p.steps)) {
		t.Fatalf("of %d steps, verify gives %+v, %+v", len(p.steps), verdict, verdict.Divergence)
	}
	c := p.rec.Cursor()
	for turn := int64(0); c.Next(); turn = c.Turn() {
		if p.expect(t, c, "playing forward"); c.Turn() < turn {
			t.Fatalf("the turn falls from %d to %d in step %d", turn, c.Turn(), c.At())
		}
	}
	check(t, c.Err())
	inspect.Copy(c.Machine().State()).Leaves("", func(path string, v game.Value) {
		if node := game.Resolve(c.Machine().State(), path); node == nil || node.Value() != v {
			t.Errorf("the state lists %s as %v, but that path does not lead there", path, v)
		}
	})
}

func (p *played) anyWayGivesTheSameState(t *testing.T) {
	c := p.rec.Cursor()
	root := c.Machine().State() // A node must outlive restores.
	for range 4 {
		check(t, c.SeekStep(p.rng.Int64N(int64(len(p.steps)))))
		p.expect(t, c, "seeking")
		for i := 0; i < 8 && c.Back(); i++ {
			p.expect(t, c, "stepping back")
		}
		check(t, c.Err())
	}
	fresh := p.rec.Cursor()
	for fresh.At() < c.At() && fresh.Next() {
	}
	if changes := inspect.Diff("", inspect.Copy(fresh.Machine().State()), inspect.Copy(root)); len(changes) > 0 {
		t.Fatalf("at step %d, the state tree depends on the way there: %v", c.At(), changes)
	}
}

func (p *played) restored(t *testing.T, c *replay.Cursor) game.Machine {
	m, err := p.setup.Game.New(p.setup.Settings, p.setup.Game.Info().Revision)
	check(t, err)
	check(t, m.Restore(c.Machine().Snapshot(nil)))
	return m
}

// recordedDice hand out one step's draws.
type recordedDice []record.Draw

func (d *recordedDice) Draw(string, int) int {
	value := (*d)[0].Value
	*d = (*d)[1:]
	return value
}

func (p *played) restoredGamesContinueAlike(t *testing.T) {
	c := p.rec.Cursor()
	var out game.Output
	for c.At() < p.rec.Last() {
		m, from := p.restored(t, c), c.At()
		for n := 1 + p.rng.IntN(60); n > 0 && c.Next(); n-- {
			s := c.Step()
			dice := recordedDice(s.Draws)
			out.Reset()
			m.Step(s.Time, s.Input, &dice, &out)
			if !bytes.Equal(out.Encoded(), s.Output.Encoded()) || !slices.Equal(out.Events, s.Output.Events) || m.Due() != c.Machine().Due() {
				t.Fatalf("restored after step %d, the game goes another way in step %d", from, s.Number)
			}
		}
		if check(t, c.Err()); xxhash.Sum64(m.Snapshot(nil)) != p.steps[c.At()].state {
			t.Fatalf("restored after step %d, the game has another state by step %d", from, c.At())
		}
	}
}

func (p *played) junkNeverPanics(t *testing.T) {
	c := p.rec.Cursor()
	check(t, c.SeekStep(p.rng.Int64N(int64(len(p.steps)))))
	m, now, dice := p.restored(t, c), c.Step().Time, &game.SeededDice{}
	conns := []game.Conn{1, 2, 3}
	var out game.Output
	for i := range game.Conn(300) {
		in := game.Input{Kind: game.Message, Conn: conns[p.rng.IntN(len(conns))], Data: garble(p.rng, p.said[p.rng.IntN(len(p.said))])}
		if p.rng.IntN(8) == 0 {
			in.Kind = game.InputKind(1 + p.rng.IntN(12))
		}
		switch in.Kind {
		case game.Connect:
			in.Conn = 1<<20 + i
			conns = append(conns, in.Conn)
		case game.Console:
			in.Conn = game.Terminal
		}
		for now += game.Time(p.rng.IntN(100)); m.Due() <= now; out.Reset() {
			m.Step(m.Due(), game.Input{}, dice, &out)
		}
		m.Step(now, in, dice, &out)
		out.Reset()
	}
	snapshot := m.Snapshot(nil)
	check(t, m.Restore(snapshot))
	for range 20 {
		if m.Restore(garble(p.rng, snapshot)) == nil { // Whatever it accepts, it must be able to show.
			inspect.Copy(m.State())
		}
	}
}

// garble returns a message that is a little, or very, wrong.
func garble(rng *rand.Rand, msg []byte) []byte {
	msg = bytes.Clone(msg)
	at := rng.IntN(len(msg) + 1)
	switch rng.IntN(6) {
	case 0:
		return msg[:at]
	case 1:
		words := strings.Fields(`-1 0 99999999999999999999 2147483648 " { [ # . / %s ` + "\x00 \x1b[2J \xff")
		return slices.Insert(msg, at, []byte(words[rng.IntN(len(words))])...)
	case 2:
		return append(append(msg, ' '), msg...)
	case 3, 4:
		if at < len(msg) {
			msg[at] = byte(rng.IntN(256))
		}
	}
	return msg
}

// A heckler is a bot that, one time in odds, follows a message with a garbled copy.
type heckler struct {
	game.Bot
	rng  *rand.Rand
	odds int
}

func (h *heckler) Start(link game.Link)            { h.Bot.Start(noisyLink{link, h}) }
func (h *heckler) Hear(msg []byte, link game.Link) { h.Bot.Hear(msg, noisyLink{link, h}) }

type noisyLink struct {
	game.Link
	*heckler
}

func (l noisyLink) Send(msg []byte) {
	l.Link.Send(msg)
	if l.rng.IntN(l.odds) == 0 {
		l.Link.Send(garble(l.rng, msg))
	}
}

type spectator struct{ hello string }

func (s *spectator) Start(link game.Link) { link.Send([]byte(s.hello)) }
func (*spectator) Hear([]byte, game.Link) {}
