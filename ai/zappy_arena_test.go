package ai

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/server"
)

// An arena is one in-process Zappy game of red against blue, which a test can meddle in.
type arena struct {
	t      testing.TB
	seed   uint64
	engine *server.Engine
	hired  uint64
	counts map[string]int // Red's events, by kind.
	hooks  []func(game.Event)
}

const arenaLimit = 15_000

func newArena(t testing.TB, seed uint64, side int, flags ...string) *arena {
	t.Helper()
	size := strconv.Itoa(side)
	settings, err := game.Configure(zappy.Game{},
		slices.Concat([]string{"-x", size, "-y", size, "-n", "red", "blue", "-c", "6"}, flags)...)
	if err != nil {
		t.Fatal(err)
	}
	a := &arena{t: t, seed: seed, counts: map[string]int{}}
	a.engine, err = server.New(server.Config{
		Game: zappy.Game{}, Settings: settings, Seed: seed, Limit: arenaLimit, Watch: a.watch,
	})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func (a *arena) watch(_ game.Time, _ game.Input, out *game.Output) {
	for _, e := range out.Events {
		if e.Team == "red" {
			a.counts[e.Kind]++
		}
		for _, hook := range a.hooks {
			hook(e)
		}
	}
}

func (a *arena) world() view.World { return a.engine.Machine().(view.World) }

func (a *arena) bot(team, style string) game.Bot {
	a.hired++
	bot, err := New("zappy", Options{Name: team, Style: style, Key: "k", Seed: a.seed<<16 + a.hired})
	if err != nil {
		a.t.Fatal(err)
	}
	return bot
}

func (a *arena) hire(n int, team, style string) {
	for range n {
		a.engine.Join(a.bot(team, style))
	}
}

// once calls f between two steps, after the first event that matches.
func (a *arena) once(match func(game.Event) bool, f func(game.Event)) {
	done := false
	a.hooks = append(a.hooks, func(e game.Event) {
		if !done && match(e) {
			done = true
			a.engine.Do(func() { f(e) })
		}
	})
}

// at calls f once the game has reached that time unit.
func (a *arena) at(turn int, f func()) {
	a.once(func(game.Event) bool { return a.engine.Now() >= game.Time(turn)*wire.Unit }, func(game.Event) { f() })
}

// inRitual calls f just after red's first ritual from that level has begun.
func (a *arena) inRitual(level int, f func(view.Ritual)) {
	a.once(
		func(e game.Event) bool {
			return e.Kind == view.RitualStart && e.Team == "red" && int(e.Args[1]) == level
		},
		func(game.Event) { f(a.world().Rituals()[len(a.world().Rituals())-1]) },
	)
}

func (a *arena) apply(in game.Input) {
	if err := a.engine.Apply(0, in); err != nil {
		a.t.Error(err)
	}
}

func (a *arena) console(format string, args ...any) {
	a.apply(game.Input{Kind: game.Console, Data: fmt.Appendf(nil, format, args...)})
}

func (a *arena) play() server.Result {
	a.t.Helper()
	result, err := a.engine.Run(a.t.Context())
	if closeErr := a.engine.Close(); err != nil || closeErr != nil {
		a.t.Fatalf("seed %d: %v, %v", a.seed, err, closeErr)
	}
	return result
}

func (a *arena) mustWinBy(turn int64) {
	a.t.Helper()
	if result := a.play(); result.Winner != "red" || result.Turn > turn {
		a.t.Errorf("seed %d: the game was %s at %d with winner %q; want red by %d",
			a.seed, result.End, result.Turn, result.Winner, turn)
	}
}

// zappySeeds returns how many seeds a test plays.
func zappySeeds(quick, soak uint64) uint64 {
	if os.Getenv("REWIND_SOAK") != "" {
		return soak
	}
	return quick
}

// A puppet joins a team, and then sends what react returns for each line.
type puppet struct {
	team  string
	lines int
	react func(reply wire.Reply) []string
}

func (*puppet) Start(game.Link) {}

func (p *puppet) Hear(msg []byte, link game.Link) {
	if p.lines++; p.lines == 1 {
		link.Send([]byte(p.team))
	}
	if p.lines >= 3 {
		for _, line := range p.react(wire.ParseReply(msg)) {
			link.Send([]byte(line))
		}
	}
}
