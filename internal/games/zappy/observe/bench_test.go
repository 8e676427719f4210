package observe_test

import (
	"bytes"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/observe"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

// crowd returns the traffic of a hundred hostile players on 30x30 at f = 10,000.
func crowd(tb testing.TB, units game.Time) []record.Line {
	flags := []string{"-x", "30", "-y", "30", "-n", "red", "blue", "-c", "50", "-f", "10000"}
	return zappytest.Lines(tb, zappytest.Journal(tb, server.Config{Seed: 1}, flags, func(e *server.Engine) {
		for _, bot := range zappytest.Crowd(1, 100, "red", "blue") {
			e.Join(bot)
		}
		if err := e.Apply(units*wire.Unit, game.Input{}); err != nil {
			tb.Fatal(err)
		}
	}))
}

func guiOnly(lines []record.Line) []record.Line {
	return slices.DeleteFunc(slices.Clone(lines), func(l record.Line) bool { return l.Conn != 1 })
}

// BenchmarkObserve runs both passes, and says how many times faster than the game they are.
func BenchmarkObserve(b *testing.B) {
	tap := crowd(b, 2000)
	for name, lines := range map[string][]record.Line{"tap": tap, "gui": guiOnly(tap)} {
		b.Run(name, func(b *testing.B) {
			var out game.Output
			start := testkit.CPUTime()
			for b.Loop() {
				survey := observe.NewSurvey(nil, true)
				for _, l := range lines {
					survey.See(game.Time(l.Micros), l.Input)
				}
				m := survey.Observer()
				for _, l := range lines {
					out.Reset()
					m.Step(game.Time(l.Micros), l.Input, nil, &out)
				}
			}
			each := (testkit.CPUTime() - start).Seconds() / float64(b.N)
			b.ReportMetric(float64(len(lines))/each, "lines/s")
			b.ReportMetric(float64(lines[len(lines)-1].Micros)/1e6/each, "x-real-time")
		})
	}
}

func TestWatchingForLongKeepsNoMore(t *testing.T) {
	survey := observe.NewSurvey(nil, true)
	m, out := survey.Observer(), &game.Output{}
	var now game.Time
	watch := func(players int) (heap uint64) {
		for range players {
			id := strconv.AppendInt(nil, int64(now), 10)
			for _, line := range []string{"pnw #? 1 1 1 1 red", "enw #? #? 1 1", "ppo #? 1 0 1", "pic 1 0 1 #?", "pie 1 0 0", "ebo #?", "pdi #?", "junk ?"} {
				in := game.Input{Kind: game.Reply, Conn: 1, Data: bytes.ReplaceAll([]byte(line), []byte("?"), id)}
				now += 1000
				survey.See(now, in)
				out.Reset()
				m.Step(now, in, nil, out)
			}
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	early, late := watch(2000), watch(30_000)
	if late > early+256<<10 {
		t.Errorf("the heap grew from %d to %d bytes", early, late)
	}
	runtime.KeepAlive(m)
}
