package zerozeroseven_test

import (
	"testing"

	"example.com/rewind/internal/games/zerozeroseven"
	"example.com/rewind/internal/games/zerozeroseven/wire"
	"example.com/rewind/internal/testkit/story"
)

func TestStories(t *testing.T) { story.Run(t, zerozeroseven.Game{}) }

func FuzzLines(f *testing.F) {
	f.Add("3+\n3 GRAPHIC\n1+\n1 join a\n1 view\n2+\n2 join b\n1-\n1+\n1 join \x1b\n1 view\n1 ready\n2 ready\n0.\n1 shield\n0.\n" +
		"2 fire 1 final\n2 load\n0.\n1!\n0.\n1 fire 3\n2-\n0.\n0.\n0.\n0.\n0.\n0.")
	f.Fuzz(func(t *testing.T, script string) {
		story.Improvise(t, zerozeroseven.Game{}, script, "--bots", "1", "--players", "2", "--rounds", "4")
	})
}

func FuzzLegacy(f *testing.F) {
	f.Add("3+\n1+\n1 adé\n3 GRAPHIC\n1 \x02\n0.\n0.\n1 \x02\n0.\n0.\n1 \x02\x01\n0.\n0.\n1 \xff\n0.\n0.\n0.")
	f.Fuzz(func(t *testing.T, script string) {
		story.Improvise(t, zerozeroseven.Game{}, script, "--bots", "1", "--legacy", "--rounds", "3")
	})
}

func FuzzServerLines(f *testing.F) {
	f.Add("player 1 ready a b", "did 1 fire 2")
	f.Add("player 1 waiting a", "holds 1 loaded 99")
	f.Fuzz(func(t *testing.T, first, second string) {
		var table wire.Table
		table.Hear([]byte(first))
		table.Hear([]byte(second))
		for _, r := range table.Players {
			if r.Shields < 0 || r.Shields > wire.MaxShields {
				t.Fatalf("a player has %d shields", r.Shields)
			}
		}
	})
}
