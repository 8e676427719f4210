package zappy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

// staged records a game in which the console changes all that it can, and ends the game.
func staged(t *testing.T) *replay.Recording {
	t.Helper()
	return zappytest.Journal(t, server.Config{Seed: 1}, strings.Fields("-x 4 -y 4 -n red blue -c 7 --quirks reference"), func(e *server.Engine) {
		now := game.Time(0)
		apply := func(kind game.InputKind, conn game.Conn, text string) {
			now += 20 * wire.Unit
			zappytest.Must(t, e.Apply(now, game.Input{Kind: kind, Conn: conn, Data: []byte(text)}))
		}
		for conn := range game.Conn(7) {
			apply(game.Connect, conn+1, "")
			apply(game.Message, conn+1, "red")
		}
		for _, line := range strings.Split("/tp 0 1 1;/setTile linemate 3 1 1;/incantate 1 1 1;/setFreq 7;/setInventory 1 food 50;/fork blue 2 2;/kill 6;/noFood true", ";") {
			apply(game.Console, 0, line)
		}
		for _, line := range []string{"Fork", "Look", "Look", "Look"} {
			apply(game.Message, 2, line)
		}
		apply(game.Message, 1, "Look")
		apply(game.Takeover, 1, "")
		apply(game.Message, 1, "Forward")
		for id := range 6 {
			apply(game.Console, 0, fmt.Sprint("/setLevel ", id, " 8"))
		}
	})
}

// Blame skips most of the state at each step. It must still find what a full comparison finds.
func TestBlameFindsEveryChange(t *testing.T) {
	hostile := zappytest.Hostile(t, 1, 350)
	for name, rec := range map[string]*replay.Recording{
		"hostile": hostile, "staged": staged(t), "robbery": zappytest.File(t, zappytest.Robbery(t)),
		"capture": zappytest.Capture(t, zappytest.Jitter(zappytest.Lines(t, hostile), 1, 5)),
	} {
		c := rec.Cursor()
		var all []string
		for before := inspect.Copy(c.Machine().State()); c.Next(); {
			after := inspect.Copy(c.Machine().State())
			for _, change := range inspect.Diff("", before, after) {
				all = append(all, fmt.Sprint(change, " in step ", c.At()))
			}
			before = after
		}
		slices.Sort(all)
		for _, path := range []string{"", "players.0", "players.1.queue", "players.1.inventory", "teams.red.levels", "rituals.0", "eggs.3", "tiles.1,1"} {
			var got []string
			zappytest.Must(t, inspect.Blame(t.Context(), c, path, rec.Last(), func(e inspect.Edit) bool {
				for _, change := range e.Changes {
					got = append(got, fmt.Sprint(change, " in step ", e.Step))
				}
				return true
			}))
			slices.Sort(got)
			want := slices.DeleteFunc(slices.Clone(all), func(change string) bool { return path != "" && !strings.HasPrefix(change, path+".") })
			if !slices.Equal(got, want) {
				missed := slices.DeleteFunc(slices.Clone(want), func(change string) bool { return slices.Contains(got, change) })
				t.Errorf("%s, path %q: blame found %d changes of %d, and missed %q", name, path, len(got), len(want), missed[:min(len(missed), 3)])
			}
		}
	}
}
