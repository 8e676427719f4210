package zappy_test

import (
	"bytes"
	"fmt"
	"runtime"
	"testing"

	"example.com/rewind/internal/rwd"
)

// BenchmarkScale plays forage with ten times the players, or ten times the
// area, at each size. Beside the time for a command it reports the memory of
// the game, and the bytes of its journal for each command.
func BenchmarkScale(b *testing.B) {
	for _, size := range []struct{ players, side int }{
		{100, 20}, {100, 63}, {100, 200}, {1000, 200}, {10_000, 200},
	} {
		b.Run(fmt.Sprintf("%d-players-%dx%[2]d", size.players, size.side), func(b *testing.B) {
			before := liveBytes()
			f := newForage(b, size.players, size.side, nil)
			f.play(10_000)
			held := liveBytes() - before
			measure(b, func() int {
				f.play(b.N)
				return b.N
			})
			b.StopTimer()
			b.ReportMetric(float64(held)/1e3, "game-kB")
			b.ReportMetric(journalBytes(b, size.players, size.side, 500_000), "file-B/command")
		})
	}
}

func liveBytes() int64 {
	var memory runtime.MemStats
	runtime.GC()
	runtime.GC() // The second empties what the first left in pools.
	runtime.ReadMemStats(&memory)
	return int64(memory.HeapAlloc)
}

// journalBytes returns the size of a journal of forage, for each of its commands.
func journalBytes(tb testing.TB, players, side, commands int) float64 {
	var file bytes.Buffer
	f := newForage(tb, players, side, &file)
	f.play(commands)
	f.close(tb)
	return float64(file.Len()) / float64(commands)
}

// One player plays for ten minutes at f = 100, with a flush every 200 ms. A
// small map would get sixty keyframes in that time.
func TestALargeQuietMapDoesNotFillTheFileWithKeyframes(t *testing.T) {
	var file bytes.Buffer
	f := newForage(t, 1, 200, &file)
	for range 3000 {
		f.play(3)
		f.journal.Flush()
	}
	f.close(t)
	recording, err := rwd.Open(bytes.NewReader(file.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("the file has %d bytes", file.Len())
	if n := len(recording.Index().Keyframes); n > 6 {
		t.Errorf("it has %d keyframes, of a state that hardly changes", n)
	}
}
