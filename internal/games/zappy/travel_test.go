package zappy_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/replay"
)

func noError(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// spent returns the CPU time that work takes.
func spent(work func()) time.Duration {
	start := testkit.CPUTime()
	work()
	return testkit.CPUTime() - start
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1e3 }

// BenchmarkTimeTravel moves about in journals of forage. Run it with -benchtime 1x -cpu 1.
func BenchmarkTimeTravel(b *testing.B) {
	for _, millions := range []int{1, 10} {
		b.Run(fmt.Sprintf("%dM-commands", millions), func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "forage.rwd")
			file, err := os.Create(path)
			noError(b, err)
			f := newForage(b, 100, 30, file)
			f.play(millions * 1_000_000)
			f.close(b)
			noError(b, file.Close())
			for b.Loop() {
				travel(b, path)
			}
		})
	}
}

func travel(b *testing.B, path string) {
	began := time.Now()
	rec, err := replay.Open(path, game.Catalog{zappy.Game{}})
	noError(b, err)
	defer rec.Close()
	b.ReportMetric(milliseconds(time.Since(began)), "open-ms")

	c, rng := rec.Cursor(), rand.New(rand.NewPCG(1, 1))
	seeks := make([]time.Duration, 500)
	for i := range seeks {
		seeks[i] = spent(func() { noError(b, c.SeekStep(rng.Int64N(rec.Last()+1))) })
	}
	slices.Sort(seeks)
	b.ReportMetric(milliseconds(seeks[len(seeks)*99/100]), "seek-p99-ms")

	const backs = 30_000 // Across a keyframe.
	noError(b, c.Go(replay.End()))
	b.ReportMetric(milliseconds(spent(func() {
		for range backs {
			c.Back()
		}
	}))/backs, "back-ms")

	plain := spent(func() {
		forward := rec.Cursor()
		for forward.Mute(true); forward.Next(); {
		}
	})
	b.ReportMetric(milliseconds(plain), "replay-ms")
	noError(b, c.Go(replay.End()))
	watched := spent(func() {
		if hit, err := inspect.Backward(b.Context(), c, inspect.Watch{Path: "players.7.inventory.food", Op: "<", Value: game.Int(0)}); hit >= 0 || err != nil {
			b.Fatalf("the watchpoint did not cross the whole game: %v", err)
		}
	})
	b.ReportMetric(watched.Seconds()/plain.Seconds(), "reverse-watch/replay")

	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "process-MB")
}
