package bot

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/wire"
)

// A simple opponent rates each of its moves by the position after it, with a little chance.
type simple func(s *search, before position, c choice) int

// lead returns the fields and the ground of the player who has just moved, less the rival's.
func lead(s *search, p position) int {
	p.mover.areas, p.rival.areas, p.mover.golden, p.rival.golden = s.limit, s.limit, false, false
	return -s.rate(p) / fieldWorth
}

func usesGolden(before position, c choice) int {
	if before.mover.golden && !c.after.rival.golden {
		return 1
	}
	return 0
}

var simpleOpponents = map[string]simple{
	"ground": func(s *search, p position, c choice) int {
		return lead(s, c.after) - 6*c.after.rival.areas - 12*usesGolden(p, c)
	},
	"spender": func(s *search, _ position, c choice) int { return lead(s, c.after) },
	"saver": func(s *search, p position, c choice) int {
		return lead(s, c.after) - 15*c.after.rival.areas - 30*usesGolden(p, c)
	},
	"hugger": func(s *search, p position, c choice) int {
		return c.field.around(s.row).and(p.rival.fields).count() - 9*usesGolden(p, c)
	},
}

// duel plays one game on the engine's board, and reports whether the expert won alone.
func duel(t *testing.T, spec engine.Spec, rival string, seed uint64) bool {
	t.Helper()
	board, err := engine.New(spec, engine.DefaultMaxFields)
	if err != nil {
		t.Fatal(err)
	}
	expert, dice := engine.Player(1+seed%2), rand.New(rand.NewPCG(seed, 1))
	bots := map[engine.Player]*Bot{expert: New("", Expert, seed), 3 - expert: New("", rival, seed+1)}
	for p, b := range bots {
		b.Board, b.Me = board, p
	}
	for p := engine.Player(1); board.CanMove(1) || board.CanMove(2); p = 3 - p {
		if !board.CanMove(p) {
			continue
		}
		b := bots[p]
		b.Golden = board.GoldenPossible(p)
		var text string
		if rate := simpleOpponents[rival]; p == expert || rate == nil {
			text = b.choose()
		} else {
			s, now := b.smallBoard()
			choices := s.choices(now)
			dice.Shuffle(len(choices), func(i, j int) { choices[i], choices[j] = choices[j], choices[i] })
			text = s.line(now, slices.MaxFunc(choices, func(a, b choice) int { return rate(s, now, a) - rate(s, now, b) }))
		}
		line, move := wire.ParseLine([]byte(text)), board.Move
		if line.Word == wire.Golden {
			move = board.Golden
		}
		if line.Word == wire.Pass || move(p, line.Args[0], line.Args[1]) != engine.Legal {
			t.Fatalf("seed %d: player %d, who can move, says %q", seed, p, text)
		}
		for _, b := range bots {
			b.note(p, spot{line.Args[0], line.Args[1]})
		}
	}
	return board.Busy(expert) > board.Busy(3-expert)
}

func wins(t *testing.T, spec engine.Spec, rival string, games uint64) (won uint64) {
	t.Helper()
	for seed := range games {
		if duel(t, spec, rival, seed) {
			won++
		}
	}
	return won
}

func TestTheExpertBeatsManyKindsOfOpponentSoak(t *testing.T) {
	games := uint64(2)
	if os.Getenv("REWIND_SOAK") != "" {
		games = 40
	}
	for _, spec := range []engine.Spec{{Width: 10, Height: 10, Players: 2, Areas: 3}, {Width: 8, Height: 6, Players: 2, Areas: 2}} {
		var total uint64
		rivals := []string{"ground", "spender", "saver", "hugger", Greedy}
		for _, rival := range rivals {
			won := wins(t, spec, rival, games)
			t.Logf("on %dx%d it beats %s in %d of %d games", spec.Width, spec.Height, rival, won, games)
			total += won
		}
		if total*100 < 75*games*uint64(len(rivals)) {
			t.Error("that is less than 75% in all")
		}
	}
}
