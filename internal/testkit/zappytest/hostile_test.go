package zappytest_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/cespare/xxhash/v2"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

// TestReplayEqualsPlaySoak also shows that the crowd causes what it is meant to.
func TestReplayEqualsPlaySoak(t *testing.T) {
	seeds := uint64(8)
	if os.Getenv("REWIND_SOAK") != "" {
		seeds = 500
	}
	settings, err := game.Configure(zappy.Game{}, zappytest.Flags...)
	if err != nil {
		t.Fatal(err)
	}
	kinds := map[string]int{}
	for seed := range seeds {
		var file bytes.Buffer
		played := xxhash.New()
		cfg := server.Config{Game: zappy.Game{}, Settings: settings, Seed: seed, Limit: 5000, Chaos: seed%2 == 1}
		cfg.Journal = record.NewWriter(&file, cfg.Header())
		cfg.Watch = func(_ game.Time, _ game.Input, out *game.Output) {
			_, _ = played.Write(out.Encoded())
			for _, e := range out.Events {
				kinds[e.Kind]++
			}
		}
		if _, err := server.Play(t.Context(), cfg, zappytest.Crowd(seed, 12, "red", "blue")...); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		recording, err := replay.New(bytes.NewReader(file.Bytes()), game.Catalog{zappy.Game{}})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		replayed, cursor := xxhash.New(), recording.Cursor()
		for step := range cursor.Steps() {
			_, _ = replayed.Write(step.Output.Encoded())
		}
		if cursor.Err() != nil || replayed.Sum64() != played.Sum64() {
			t.Errorf("seed %d: the replay said something else (%v)", seed, cursor.Err())
		}
	}
	for _, kind := range []string{
		view.RitualEnd, view.RitualFailed, view.RitualRefused, view.Starved, view.Death,
		view.Pushed, view.EggDestroyed, view.CommandDropped, view.CommandRefused, view.JoinRefused,
	} {
		if kinds[kind] == 0 {
			t.Errorf("no game had a %s: %v", kind, kinds)
		}
	}
	t.Log(kinds)
}
