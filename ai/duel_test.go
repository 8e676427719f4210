package ai_test

import (
	"os"
	"testing"

	"example.com/rewind/ai"
	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/server"
)

// duel plays a game's default bot against its random one, which joins first for odd seeds.
func duel(t *testing.T, name string, seed uint64, flags ...string) (won bool) {
	t.Helper()
	g, err := games.Catalog().Find(name)
	if err != nil {
		t.Fatal(err)
	}
	settings, err := game.Configure(g, flags...)
	if err != nil {
		t.Fatal(err)
	}
	bots := make([]game.Bot, 2)
	for i, o := range []ai.Options{{Name: "best", Seed: 2 * seed}, {Name: "random", Style: "random", Seed: 2*seed + 1}} {
		if bots[(uint64(i)+seed)%2], err = ai.New(name, o); err != nil {
			t.Fatal(err)
		}
	}
	watch := func(_ game.Time, _ game.Input, out *game.Output) {
		for _, e := range out.Events {
			if e.Kind == "refused" || e.Kind == "became-load" {
				t.Errorf("seed %d: %s", seed, e.Text)
			}
		}
	}
	result, err := server.Play(t.Context(), server.Config{Game: g, Settings: settings, Seed: seed, Watch: watch}, bots...)
	if err != nil || result.End != server.Decided {
		t.Fatalf("seed %d: the game ended as %q: %v", seed, result.End, err)
	}
	return result.Winner == "best"
}

func TestThinkingBeatsChanceSoak(t *testing.T) {
	for _, c := range []struct {
		game         string
		flags        []string
		seeds, least uint64 // The least wins are in a hundred.
	}{
		{"zerozeroseven", []string{"--players", "2"}, 200, 70},
		{"gamma", nil, 40, 90},
		{"gamma", []string{"--width", "6", "--height", "6", "--areas", "1"}, 40, 90},
		{"gamma", []string{"--width", "30", "--height", "25", "--areas", "5"}, 2, 90},
	} {
		if os.Getenv("REWIND_SOAK") != "" {
			c.seeds *= 25
		}
		var wins uint64
		for seed := range c.seeds {
			if duel(t, c.game, seed, c.flags...) {
				wins++
			}
		}
		if t.Logf("%s %v: %d wins in %d", c.game, c.flags, wins, c.seeds); wins*100 < c.least*c.seeds {
			t.Errorf("that is less than %d%%", c.least)
		}
	}
}
