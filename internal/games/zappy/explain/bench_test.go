package explain_test

import (
	"fmt"
	"io"
	"runtime"
	"testing"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

// longGame records a hundred hostile players on 30x30, each replaced when it dies,
// until they have sent so many commands.
func longGame(tb testing.TB, commands int) *replay.Recording {
	const players = 100
	sent := 0
	cfg := server.Config{Seed: 1, Watch: func(_ game.Time, in game.Input, _ *game.Output) {
		if in.Kind == game.Message {
			sent++
		}
	}}
	flags := []string{"-x", "30", "-y", "30", "-n", "red", "blue", "-c", "1"}
	return zappytest.Journal(tb, cfg, flags, func(e *server.Engine) {
		apply := func(units game.Time, in game.Input) {
			if err := e.Apply(e.Now()+units*wire.Unit, in); err != nil {
				tb.Fatal(err)
			}
		}
		e.Join(zappytest.Watcher(1))
		for seed, round := uint64(0), 0; sent < commands; round++ {
			if round > commands/players {
				tb.Fatal("the players have fallen silent")
			}
			for alive := len(game.Resolve(e.Machine().State(), "players").Keys()); alive < players; alive++ {
				team := [...]string{"red", "blue"}[seed%2]
				apply(0, game.Input{Kind: game.Console, Data: fmt.Appendf(nil, "/fork %s %d %d", team, seed%30, seed/30%30)})
				e.Join(zappytest.Player(seed, team))
				seed++
			}
			apply(100, game.Input{})
		}
	})
}

func plainReplay(rec *replay.Recording) error {
	c := rec.Cursor()
	for c.Mute(true); c.Next(); {
	}
	return c.Err()
}

// BenchmarkWhy sets why against a plain replay with no events, on a million commands.
func BenchmarkWhy(b *testing.B) {
	journal := longGame(b, 1_000_000)
	for _, kind := range []string{"journal", "capture"} {
		b.Run(kind, func(b *testing.B) {
			rec := journal
			if kind == "capture" {
				rec = zappytest.Capture(b, zappytest.Lines(b, journal))
			}
			var replaying, explaining time.Duration
			for b.Loop() {
				start := testkit.CPUTime()
				if err := plainReplay(rec); err != nil {
					b.Fatal(err)
				}
				middle := testkit.CPUTime()
				if err := report.Why(b.Context(), io.Discard, rec, report.WhyQuery{}, ""); err != nil {
					b.Fatal(err)
				}
				replaying, explaining = replaying+middle-start, explaining+testkit.CPUTime()-middle
			}
			b.ReportMetric(float64(explaining)/float64(replaying), "why/replay")
			b.ReportMetric(explaining.Seconds()/float64(b.N), "s/why")
		})
	}
}

// BenchmarkWhyMemory gives the live heap at each tenth of a million commands: the
// greatest in the first half and in the second.
func BenchmarkWhyMemory(b *testing.B) {
	rec := longGame(b, 1_000_000)
	live := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // The second empties what the first left in pools.
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	for b.Loop() {
		var halves [2]float64
		before, next := live(), int64(0)
		_, err := inspect.Why(b.Context(), rec, func(f inspect.Failure, _ func() inspect.Story) {
			if f.Step >= next {
				half := &halves[2*f.Step/(rec.Last()+1)]
				*half, next = max(*half, live()-before), next+rec.Last()/10
			}
		})
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(halves[0], "MiB-first-half")
		b.ReportMetric(halves[1], "MiB-second-half")
	}
}
