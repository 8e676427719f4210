package ai_test

import (
	"os"
	"strings"
	"testing"

	"example.com/rewind/ai"
	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/server"
)

// duel plays two styles against each other. Each seed is played twice, with the seats swapped.
func duel(t *testing.T, name, better, worse string, number uint64, flags ...string) (won bool) {
	t.Helper()
	g, err := games.Catalog().Find(name)
	if err != nil {
		t.Fatal(err)
	}
	settings, err := game.Configure(g, flags...)
	if err != nil {
		t.Fatal(err)
	}
	seed, bots := number/2, make([]game.Bot, 2)
	for i, o := range []ai.Options{{Name: better, Style: better, Seed: 2 * number}, {Name: worse, Style: worse, Seed: 2*number + 1}} {
		if bots[(uint64(i)+number)%2], err = ai.New(name, o); err != nil {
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
	return result.Winner == better
}

func TestLaddersSoak(t *testing.T) {
	for _, c := range []struct {
		game, better, worse, flags string
		games, soak, least         uint64 // The least wins are in a hundred.
	}{
		{"zerozeroseven", "remembering", "random", "--players 2", 200, 5000, 70},
		{"gamma", "greedy", "random", "", 40, 1000, 90},
		{"gamma", "greedy", "random", "--width 6 --height 6 --areas 1", 40, 1000, 90},
		{"gamma", "greedy", "random", "--width 30 --height 25 --areas 5", 2, 50, 90},
		{"gal4xy", "average", "dumb", "", 200, 2000, 65},
		{"gal4xy", "smart", "average", "", 200, 2000, 60},
		{"gal4xy", "smart", "dumb", "--economy --ship-types --bonus-nearest --manual-build", 20, 100, 65},
	} {
		t.Run(c.game+" "+c.better+" "+c.flags, func(t *testing.T) {
			if os.Getenv("REWIND_SOAK") != "" {
				c.games = c.soak
			}
			var wins uint64
			for number := range c.games {
				if duel(t, c.game, c.better, c.worse, number, strings.Fields(c.flags)...) {
					wins++
				}
			}
			if t.Logf("it beats %s in %d of %d games", c.worse, wins, c.games); wins*100 < c.least*c.games {
				t.Errorf("that is less than %d%%", c.least)
			}
		})
	}
}
