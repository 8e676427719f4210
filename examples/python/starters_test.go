// Package python_test plays a game with each starter bot.
package python_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/rewind/cli"
	"example.com/rewind/games"
	"example.com/rewind/replay"
)

func TestEachStarterPlaysAMatch(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("python3 is not installed")
	}
	for _, c := range []struct {
		game, flags string
		// The starter's team must have at least so many events of this kind, and none of the other.
		does  string
		least int
		never string
	}{
		{"gamma", "--team rival=builtin:random", "move", 5, "refused"},
		{"gal4xy", "--team rival=builtin:dumb --turns 30", "order", 5, "refused"},
		{"rails", "--team rival=builtin:random --turns 150", "unload", 2, "upgrade-refused"},
		{"rails", "--dialect final --turns 150", "unload", 2, "move-refused"},
		{"rails", "--dialect classic --turns 150", "unload", 2, "move-refused"},
		{"zerozeroseven", "--team rival=builtin:random", "choose", 2, "became-load"},
		{"zappy", "-x 10 -y 10 --processes 1 --limit 2000", "level", 1, "death"},
	} {
		t.Run(c.game, func(t *testing.T) {
			dir := t.TempDir()
			starter := "starter=python3 " + c.game + ".py -h {host} -p {port} -n {team}"
			args := []string{"match", c.game, "--team", starter, "--games", "1", "--patience", "forever", "--keep", "all", "-o", dir}
			if code := cli.Main(games.Catalog(), append(args, strings.Fields(c.flags)...)); code != 0 {
				t.Fatalf("the match exits with %d", code)
			}
			if seen := countEvents(t, dir); seen[c.does] < c.least || seen[c.never] > 0 {
				t.Errorf("want at least %d of %q and no %q, got %v", c.least, c.does, c.never, seen)
			}
		})
	}
}

// countEvents counts the starter's events, by kind, in the one recording of a folder.
func countEvents(t *testing.T, dir string) map[string]int {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.rwd"))
	if err != nil || len(paths) != 1 {
		t.Fatalf("the recordings are %v: %v", paths, err)
	}
	rec, err := replay.Open(paths[0], games.Catalog())
	if err != nil {
		t.Fatal(err)
	}
	defer rec.Close()
	seen := map[string]int{}
	for c := rec.Cursor(); c.Next(); {
		for _, e := range c.Step().Output.Events {
			if e.Team == "starter" {
				seen[e.Kind]++
			}
		}
	}
	return seen
}
