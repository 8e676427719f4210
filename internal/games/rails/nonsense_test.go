package rails_test

import (
	"context"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/record"
)

var scalar = regexp.MustCompile(`-?\d+[,}\]]|null,|"[-0-9a-f]{36}"`)

// garble changes a few values and results of a server's replies, and drops or repeats a few lines.
func garble(lines []record.Line, random *rand.Rand) []record.Line {
	lines = slices.Clone(lines)
	for range 1 + random.IntN(30) {
		i := random.IntN(len(lines))
		word, body, _ := wire.Cut(lines[i].Data)
		switch spots, roll := scalar.FindAllIndex(body, -1), random.IntN(20); {
		case roll == 0:
			lines = slices.Delete(lines, i, i+1)
		case roll == 1:
			lines = slices.Insert(lines, i, lines[random.IntN(len(lines))])
		case roll == 2 || len(spots) == 0:
			lines[i].Data = wire.Frame(nil, uint32(random.IntN(6)), string(body))
		default:
			spot := spots[random.IntN(len(spots))]
			value := []string{"-1", "0", "1", "2", "3", "4", "7", "null", "99999999999", "-99999999999", `"x"`}[random.IntN(11)]
			if body[spot[0]] != '"' {
				spot[1]--
			}
			lines[i].Data = wire.Frame(nil, word, string(body[:spot[0]])+value+string(body[spot[1]:]))
		}
	}
	for i := range lines {
		lines[i].Micros = 100 * int64(i)
	}
	return lines
}

func walk(n game.Node) {
	n.Value()
	for _, key := range n.Keys() {
		walk(n.Child(key))
	}
}

// Whatever a server says, every tool must get through its capture.
func TestToolsSurviveANonsensicalServerSoak(t *testing.T) {
	var games [][]record.Line
	for _, dialect := range dialects {
		games = append(games, traffic(play(t, 1, bots(1, "random", "random"),
			"--dialect", dialect, "--map", "yard", "--trains", "2", "--turns", "10", "--event", "hijackers=50,1-3,0")))
	}
	g, faulted, runs := rails.Game{}, uint64(0), seeds(24, 1500)
	for seed := range runs {
		random := rand.New(rand.NewPCG(seed, 2))
		rec := capture(garble(games[seed%3], random))
		for _, rule := range judge(rec).Rules {
			if len(rule.Findings) > 0 {
				faulted++
				break
			}
		}
		why(rec)
		b, c := g.Board(), rec.Cursor()
		for step := range c.Steps() {
			for _, e := range step.Output.Events {
				g.Describe(e)
			}
			if random.IntN(12) > 0 {
				continue
			}
			walk(c.Machine().State())
			g.TextMap(c.Machine(), game.Place{})
			board.Snapshot(b, c.Machine(), board.Dark, 64, 40)
			_, _ = g.DescribePlayer(context.Background(), rec, step.Number, 1) // The player may be missing.
		}
		if c.Err() != nil {
			t.Fatalf("seed %d: %v", seed, c.Err())
		}
	}
	if 10*faulted < 8*runs {
		t.Errorf("check found something in only %d of %d garbled games", faulted, runs)
	}
}
