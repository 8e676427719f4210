package gal4xy_test

import (
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy"
	"example.com/rewind/internal/games/gal4xy/bot"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/testkit/story"
)

func TestStories(t *testing.T) { story.Run(t, gal4xy.Game{}) }

func FuzzOrders(f *testing.F) {
	const lobby = "3+\n3 GRAPHIC\n1+\n1 join a\n1 view\n1 symbol +\n2+\n2 join b\n2 view\n2 dumb\n"
	orders := ""
	for home := range wire.Sector(wire.Sectors) { // One of them is.
		orders += "1 move " + home.Words() + " 4 4 1 scout\n"
	}
	f.Add(lobby + orders + "1 auto 0 0\n1 build 0 0 1 guard\n1 look\n1 cheat\n1 end\n2!\n2 end 1\n2-\n0.\n0.\n1 cheat")
	f.Add(lobby + "1 move -1 0 0 0 1\n1 produce 3 3 guard\n1 end\n2 end\n4+\n4 rejoin 1")
	f.Fuzz(func(t *testing.T, script string) {
		story.Improvise(t, gal4xy.Game{}, script, "--turns", "3", "--economy", "--ship-types", "--manual-build", "--bonus-nearest")
	})
}

func FuzzServerLines(f *testing.F) {
	f.Add("planet 1 2 500 0 auto raider 30 hot low", "queued 1 2 3 guards")
	f.Add("map 9 ??x.o12345678", "fleet 9 9 99999999999 ship")
	f.Fuzz(func(t *testing.T, first, second string) {
		var chart wire.Chart
		chart.Hear([]byte(first))
		chart.Hear([]byte(second))
		for at, planet := range chart.Planets {
			if chart.Fleets[at].Total() < 0 || planet != nil && planet.Price(planet.Builds) < 1 {
				t.Fatalf("sector %d makes no sense", at)
			}
		}
	})
}

func TestAnImportedMatchIsTheSameGame(t *testing.T) {
	for seed, flags := range []string{"", "--turns 12", "--economy --ship-types --turns 30"} {
		var bots []game.Bot
		for _, style := range []string{bot.Smart, bot.Average, bot.Dumb} {
			bots = append(bots, &story.Clumsy{Bot: bot.New(style, "", style, uint64(seed)), Mistakes: []string{"move 0 0 1 1 99", "fly", "look"}})
		}
		paths := []string{"phase", "turn", "seats", "options", "winner"}
		for _, key := range []string{"name", "out", "home", "planets", "ships", "treasury"} {
			paths = append(paths, "players.1."+key, "players.2."+key)
		}
		story.SurvivesImport(t, gal4xy.Game{}, uint64(seed), "--players 3 "+flags, paths, bots...)
	}
}

func FuzzCapture(f *testing.F) {
	f.Add("1<gal4xy 2 9 economy\n1>join a\n1<seat 1 5\n1<player 1 * present a\n1<player 2 @ present b\n1<position\n1<map 0 12ox.?\n" +
		"1<planet 0 0 5 0 auto ship\n1<fleet 0 0 2 ship\n1<turn 1 9\n1>move 0 0 1 1 1\n1<ok\n1>x\n1<refused a b\n1<battle 0 0 2 1 1 2 2\n" +
		"1<lost 0 1\n1<out 2\n1<position\n1<over 2 1\n1-")
	f.Fuzz(func(t *testing.T, script string) { story.Overhear(t, gal4xy.Game{}, script) })
}
