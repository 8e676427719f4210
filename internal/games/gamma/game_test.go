package gamma_test

import (
	"regexp"
	"testing"

	"go.uber.org/goleak"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma"
	"example.com/rewind/internal/games/gamma/bot"
	"example.com/rewind/internal/testkit/story"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestStories(t *testing.T) { story.Run(t, gamma.Game{}) }

func FuzzTable(f *testing.F) {
	f.Add("3+\n3 GRAPHIC\n1+\n1 join a\n1 view\n1-\n1+\n1 join \x1b\xff\n2+\n2 join b\n2 view\n1 move 0 0\n2 golden 0 0\n" +
		"2 pass\n1 move 9 9\n1!\n1 move 2 1\n2 board\n2 move 1 0\n4+\n4 join c\n1 quit\n2 move 2 0\n2-")
	f.Fuzz(func(t *testing.T, script string) {
		story.Improvise(t, gamma.Game{}, script, "--width", "3", "--height", "2", "--areas", "1", "--max-fields", "100")
	})
}

func TestAnImportedMatchIsTheSameGame(t *testing.T) {
	for seed := range uint64(4) {
		var bots []game.Bot
		for i, name := range []string{"ada", "bob", "eve"} {
			mistakes := []string{"move 9 9", "golden 2 2", "move 0 0", "golden 3 1", "move 4 4"}
			bots = append(bots, &story.Clumsy{Bot: bot.New(name, bot.Random, seed*3+uint64(i)), Mistakes: mistakes})
		}
		paths := []string{"fields", "phase", "winner", "players.1.busy", "players.2.areas", "players.3.golden_used", "players.3.name"}
		story.SurvivesImport(t, gamma.Game{}, seed, "--width 6 --height 5 --players 3 --areas 2", paths, bots...)
	}
}

func FuzzCapture(f *testing.F) {
	f.Add("1<gamma 3 2 2 1\n1<player 1\n1<seat 1 a\n1<seat 2 b\n1<turn 1 0 6 0\n1<moved 1 0 0\n1<took 2 0 0\n1<field 1 2 1\n" +
		"1<refused off-board #1's move at (9,9) was refused: no\n1<passed 1\n1<left 2\n1<over 1\n1-")
	f.Add("1>B 2 2 2 1\n1>m 1 0 0\n1>p\n1-")
	f.Fuzz(func(t *testing.T, script string) {
		if regexp.MustCompile(`[0-9]{4}`).MatchString(script) {
			t.Skip("a large board is slow to make")
		}
		story.Overhear(t, gamma.Game{}, script)
	})
}
