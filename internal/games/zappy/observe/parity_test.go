package observe_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
)

// histories words every event of a recording, filed by its kind and player.
func histories(t *testing.T, rec *replay.Recording, word func(turn int64, e game.Event) string) map[string][]string {
	t.Helper()
	filed := map[string][]string{}
	c := rec.Cursor()
	for step := range c.Steps() {
		for _, e := range step.Output.Events {
			if text := word(c.Turn(), e); text != "" {
				key := fmt.Sprint(e.Kind, " #", e.Player)
				filed[key] = append(filed[key], text)
			}
		}
	}
	if err := c.Err(); err != nil {
		t.Fatal(err)
	}
	return filed
}

// told words all of an event that its lines tell.
func told(_ int64, e game.Event) string {
	switch e.Kind {
	case view.Refill, view.CommandStarted:
		return "" // One bct may tell of several items; no line tells of a start.
	case view.Join:
		e.Args[1] = 0
	case view.EggLaid:
		if e.Player == game.Nobody {
			return ""
		}
	case view.Starved, view.Death:
		e.Args[2] = 0
	case view.RitualStart, view.RitualEnd, view.RitualFailed, view.Consume:
		e.Team = "" // The caller may be dead.
	}
	return fmt.Sprintf("%v", e)
}

func seeds(few, all uint64) uint64 {
	if os.Getenv("REWIND_SOAK") != "" {
		return all
	}
	return few
}

func TestCaptureHasTheJournalsEventsSoak(t *testing.T) {
	timed := func(turn int64, e game.Event) string {
		if text := told(turn, e); text != "" {
			return fmt.Sprint(turn, " ", text)
		}
		return ""
	}
	for seed := range seeds(4, 200) {
		journal := zappytest.Hostile(t, seed, 3000)
		capture := zappytest.Capture(t, zappytest.Lines(t, journal))
		if diff := departure(histories(t, journal, timed), histories(t, capture, timed)); diff != "" {
			t.Errorf("seed %d: %s", seed, diff)
		}
	}
}

func TestJitterLeavesTheWorldsEventsSoak(t *testing.T) {
	ordered := func(turn int64, e game.Event) string {
		switch e.Kind {
		case view.Look:
			return e.Kind
		case view.CommandReceived, view.CommandDropped, view.CommandRefused, view.RitualRefused,
			view.Inventory, view.Slots, view.JoinRefused:
			return fmt.Sprint(e.Text, e.Args[0]) // Where others stood by then is uncertain.
		}
		return told(turn, e)
	}
	// A few lines are ambiguous once they are delayed: one who faces the way of an
	// Eject may have walked, and a ko may be for either of two commands.
	const oneIn = 2000
	var events, wrong int
	for seed := range seeds(4, 200) {
		journal := zappytest.Hostile(t, seed, 3000)
		capture := zappytest.Capture(t, zappytest.Jitter(zappytest.Lines(t, journal), seed, 45_000))
		surplus := map[string]int{}
		for sign, rec := range map[int]*replay.Recording{+1: journal, -1: capture} {
			for key, history := range histories(t, rec, ordered) {
				for _, text := range history {
					surplus[key+" "+text] += sign
				}
				events += max(0, sign*len(history))
			}
		}
		for _, n := range surplus {
			wrong += max(n, -n)
		}
	}
	if t.Logf("%d of %d events differ", wrong, events); wrong*oneIn > events {
		t.Errorf("that is more than one in %d", oneIn)
	}
}

// departure words the first difference between two sets of histories, or gives "".
func departure(journal, capture map[string][]string) string {
	keys := slices.Concat(slices.Collect(maps.Keys(journal)), slices.Collect(maps.Keys(capture)))
	slices.Sort(keys)
	for _, key := range keys {
		a, b := append(slices.Clip(journal[key]), "no more"), append(slices.Clip(capture[key]), "no more")
		for i := range min(len(a), len(b)) {
			if a[i] != b[i] {
				return fmt.Sprintf("%s, event %d:\njournal %s\ncapture %s", key, i, a[i], b[i])
			}
		}
	}
	return ""
}
