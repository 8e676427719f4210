package match

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/rewind/game"
)

// trial compares two imaginary bots as Compare would. Each takes a skewed random time to get
// as far as it can, now and then gets stuck, and wins at the given rate.
func trial(dice *rand.Rand, slowdown, oldRate, newRate float64) (e evidence, verdict Verdict) {
	play := func(factor, rate float64) (won, progress float64) {
		if dice.Float64() < rate {
			won = 1
		}
		if dice.IntN(20) == 0 {
			return won, -50_000
		}
		return won, -3000 * factor * math.Exp(0.12*dice.NormFloat64())
	}
	for verdict = CannotTell; verdict == CannotTell && len(e.wins) < 200; verdict, _ = e.verdict() {
		oldWon, oldProgress := play(1, oldRate)
		newWon, newProgress := play(1+slowdown, newRate)
		e.add(newWon-oldWon, newProgress-oldProgress)
	}
	return e, verdict
}

func TestVerdictsAreRarelyWrongThoughItStopsEarly(t *testing.T) {
	const trials = 1000
	for name, c := range map[string]struct {
		slowdown, oldRate, newRate float64
		want                       Verdict
	}{
		"the same, never winning": {0, 0, 0, CannotTell},
		"the same, winning half":  {0, 0.5, 0.5, CannotTell},
		"10% slower":              {0.1, 0, 0, Worse},
		"10% faster":              {-0.1, 1, 1, Better},
		"wins more":               {0, 0.3, 0.6, Better},
		"faster, and wins less":   {-0.05, 0.9, 0.4, Worse},
	} {
		dice, right, seeds := rand.New(rand.NewPCG(1, 2)), 0, 0
		for range trials {
			e, verdict := trial(dice, c.slowdown, c.oldRate, c.newRate)
			if seeds += len(e.wins); verdict == c.want {
				right++
			}
		}
		t.Logf("%s: right in %d of %d trials, after %d seeds on average", name, right, trials, seeds/trials)
		if right < trials*95/100 || c.want != CannotTell && seeds/trials > 120 {
			t.Errorf("%s: right in %d of %d trials, after %d seeds on average", name, right, trials, seeds/trials)
		}
	}
}

func TestIntervalsHoldTheTruthAndAgreeWithTheVerdict(t *testing.T) {
	dice, held := rand.New(rand.NewPCG(3, 4)), 0
	for i := range 40 {
		truth := []float64{5, 30}[i%2] // A large difference is decided after few seeds.
		var e evidence
		verdict := CannotTell
		for ; verdict == CannotTell; verdict, _ = e.verdict() {
			e.add(0, truth+10*dice.NormFloat64())
		}
		progress, wins := e.progressEstimate(), e.winEstimate()
		if progress.Interval == nil || progress.Interval[0] <= 0 || progress.Difference <= progress.Interval[0] || wins.Interval[0] >= 0 || wins.Interval[1] <= 0 {
			t.Fatalf("the verdict %s came with %+v, %v and %v", verdict, progress, progress.Interval, wins.Interval)
		}
		if progress.Interval[0] < truth && truth < progress.Interval[1] {
			held++
		}
	}
	if held < 38 {
		t.Errorf("%d of 40 intervals hold the truth", held)
	}
}

func TestHabitsCameOrWentOnlyBeyondChance(t *testing.T) {
	game := func(has map[string]bool) *Outcome {
		var team TeamOutcome
		for kind := range has {
			if has[kind] {
				team.Habits = append(team.Habits, Finding{Kind: kind})
			}
		}
		return &Outcome{Teams: []TeamOutcome{team}}
	}
	var seeds []SeedPair
	for i := range 10 {
		seeds = append(seeds, SeedPair{
			Old: game(map[string]bool{"always": true, "fixed": i < 6, "rarer": true}),
			New: game(map[string]bool{"always": true, "new": true, "rare": i < 5, "rarer": i < 2}),
		})
	}
	want := []HabitChange{{"always", 10, 10, ""}, {"fixed", 6, 0, "went"}, {"new", 0, 10, "came"}, {"rare", 0, 5, ""}, {"rarer", 10, 2, "less-often"}}
	if got := habitChanges(seeds); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCompareStopsEarlyAndKeepsTheSeedThatDiffersMost(t *testing.T) {
	o := options(t, "zappy", Team{Name: "mine"})
	o.Games, o.Keep, o.Limit = 100, 1, 1500
	c, err := Compare(t.Context(), o, Team{Style: "solo"})
	if err != nil || c.Verdict != Worse || c.DecidedBy != ByProgress || len(c.Seeds) > 30 {
		t.Fatalf("got %+v, %v", c, err)
	}
	if files, _ := os.ReadDir(o.Folder); len(files) != 2 {
		t.Errorf("the folder holds %v", files)
	}
	most := c.Seeds[*c.DiffersMost-1]
	open(t, most.Old)
	open(t, most.New)
	_, largest := most.differences()
	for _, p := range c.Seeds {
		if _, progress := p.differences(); math.Abs(progress) > math.Abs(largest) {
			t.Errorf("seed %d differs more than seed %d", p.Seed, most.Seed)
		}
	}
}

// varied is Zappy with a built-in bot whose choices differ in every game. The style "slow" wastes a tenth of its time.
type varied struct {
	contest
	seeds *atomic.Uint64
}

type contest interface {
	game.Game
	game.Contest
	game.Scorer
	game.BotMaker
}

func (varied) BotStyles() []string { return []string{"usual", "slow"} }

func (v varied) NewBot(o game.BotOptions) (game.Bot, error) {
	slow := o.Style == "slow"
	o.Style, o.Seed = "solo", v.seeds.Add(1)
	bot, err := game.NewBot(v.contest, o)
	if slow {
		bot = &slowBot{bot: bot}
	}
	return bot, err
}

// A slowBot adds one Inventory, which takes 1 time unit, for each 10 units of 7-unit commands.
type slowBot struct {
	bot   game.Bot
	link  game.Link
	spent int
	added []bool // For each Inventory under way, whether it was added.
}

func (b *slowBot) Start(link game.Link) { b.link = link; b.bot.Start(b) }
func (b *slowBot) Close()               { b.link.Close() }
func (b *slowBot) Spawn(bot game.Bot)   { b.link.Spawn(&slowBot{bot: bot}) }

func (b *slowBot) Hear(msg []byte, link game.Link) {
	if b.link = link; strings.Contains(string(msg), ", linemate ") && strings.Contains(string(msg), "thystame ") && strings.ContainsAny(string(msg), "0123456789") && msg[0] == '[' {
		added := b.added[0]
		if b.added = b.added[1:]; added {
			return
		}
	}
	b.bot.Hear(msg, b)
}

func (b *slowBot) Send(msg []byte) {
	switch verb, _, _ := strings.Cut(string(msg), " "); verb {
	case "Inventory":
		b.added = append(b.added, false)
	case "Forward", "Left", "Right", "Look", "Take", "Set", "Broadcast":
		if b.spent += 7; b.spent >= 10 {
			b.spent, b.added = b.spent-10, append(b.added, true)
			b.link.Send([]byte("Inventory"))
		}
	}
	b.link.Send(msg)
}

// BenchmarkVerdicts makes one comparison of real games in each iteration, and reports the share of each verdict.
func BenchmarkVerdicts(b *testing.B) {
	for _, style := range []string{"usual", "slow"} {
		b.Run(style, func(b *testing.B) {
			o := options(b, "zappy", Team{Name: "mine"})
			o.Game, o.Games, o.Keep, o.Limit = varied{o.Game.(contest), new(atomic.Uint64)}, 200, 0, 2000
			verdicts, seeds, ties := map[Verdict]float64{}, 0.0, 0.0
			for b.Loop() {
				c, err := Compare(b.Context(), o, Team{Style: style})
				if err != nil {
					b.Fatal(err)
				}
				verdicts[c.Verdict]++
				seeds, o.Seed = seeds+float64(len(c.Seeds)), o.Seed+uint64(o.Games)
				ties += float64(len(c.Seeds) - len(c.evidence.progressTest.sizes))
			}
			for _, verdict := range []Verdict{Better, Worse, CannotTell} {
				b.ReportMetric(verdicts[verdict]/float64(b.N), string(verdict))
			}
			b.ReportMetric(seeds/float64(b.N), "seeds")
			b.ReportMetric(ties/seeds, "ties")
		})
	}
}
