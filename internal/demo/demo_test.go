package demo_test

import (
	"bytes"
	"os"
	"testing"

	"example.com/rewind/games"
	"example.com/rewind/internal/demo"
	"example.com/rewind/replay"
)

func replayed(t *testing.T, result demo.Result) *replay.Cursor {
	t.Helper()
	rec, err := replay.New(bytes.NewReader(result.Journal), games.Catalog())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = rec.Close() })
	c := rec.Cursor()
	if err := c.Go(replay.End()); err != nil {
		t.Fatal(err)
	}
	return c
}

func TestEveryGameIsPlayedToItsEnd(t *testing.T) {
	for _, g := range games.Catalog() {
		t.Run(g.Info().Name, func(t *testing.T) {
			result, err := demo.Play(t.Context(), g, 1)
			if err != nil {
				t.Fatal(err)
			}
			if status := replayed(t, result).Machine().Status(); !status.Over {
				t.Errorf("the game stops undecided at turn %d", status.Turn)
			}
		})
	}
}

func TestZappyIsWonAndHasARobbedRitualSoak(t *testing.T) {
	g, err := games.Catalog().Find("zappy")
	if err != nil {
		t.Fatal(err)
	}
	seeds := uint64(3)
	if os.Getenv("REWIND_SOAK") != "" {
		seeds = 300
	}
	for seed := range seeds {
		result, err := demo.Play(t.Context(), g, seed)
		if err != nil {
			t.Fatal(err)
		}
		if f := result.Failure; f == nil || f.Kind != "ritual-failed" || len(f.Culprits) == 0 {
			t.Errorf("seed %d: the failure is %+v", seed, f)
		}
		if replayed(t, result).Machine().Status().Winner == "" {
			t.Errorf("seed %d: nobody won", seed)
		}
	}
}
