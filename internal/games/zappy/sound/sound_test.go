package sound_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/sound"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
)

// heard lists each broadcast as its sender, its text, and each hearer's direction.
func heard(t *testing.T, rec *replay.Recording, from, to int64) (calls []string) {
	t.Helper()
	zappytest.Must(t, sound.Broadcasts(t.Context(), rec, from, to, func(b inspect.Broadcast) bool {
		text := fmt.Sprintf("%d %q", b.Event.Player, b.Event.Text)
		for _, h := range b.Hearers {
			text += fmt.Sprintf(" %d:%d", h.Player, h.Direction)
		}
		calls = append(calls, text)
		return true
	}))
	return calls
}

func TestCapturesGiveTheHearersOfTheirJournal(t *testing.T) {
	journal := zappytest.File(t, filepath.Join(testkit.Root(t), "fixtures", "zappy.rwd"))
	want := heard(t, journal, 0, math.MaxInt64)
	if len(want) < 20 || !strings.Contains(want[len(want)-1], ":") {
		t.Fatalf("the journal has too few broadcasts with hearers: %q", want)
	}
	slices.Sort(want)
	lines := zappytest.Lines(t, journal)
	for seed := range uint64(3) {
		got := heard(t, zappytest.Capture(t, zappytest.Jitter(lines, seed, 1+4*int(seed))), 0, math.MaxInt64)
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("seed %d: the capture has %d broadcasts, the journal %d, and they differ", seed, len(got), len(want))
		}
	}
}

func TestASpanGivesTheSameHearersAsTheWholeGame(t *testing.T) {
	rec := zappytest.Capture(t, zappytest.Lines(t, zappytest.File(t, filepath.Join(testkit.Root(t), "fixtures", "zappy.rwd"))))
	middle := rec.Last() / 2
	if !slices.Equal(heard(t, rec, 0, rec.Last()), append(heard(t, rec, 0, middle), heard(t, rec, middle+1, rec.Last())...)) {
		t.Error("the two halves differ from the whole")
	}
}
