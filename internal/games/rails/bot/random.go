package bot

import (
	"math/rand/v2"

	"example.com/rewind/internal/games/rails/wire"
)

// A randomStyle gives random orders. Its trains wander, crash and are refused, so its
// games exercise every rule.
type randomStyle struct {
	*track
	id     string
	random *rand.Rand
}

func (d *randomStyle) decide(now *wire.Situation) (upgrade wire.Upgrade, moves []wire.Move, _ error) {
	for _, p := range now.Posts {
		if p.Owner == d.id && d.random.IntN(30) == 0 {
			upgrade.Posts = append(upgrade.Posts, p.ID)
		}
	}
	for i := range now.Trains {
		t := &now.Trains[i]
		course := d.course(nil, t)
		if t.Owner != d.id || len(course) == 0 {
			continue
		}
		ahead := d.hops[course[len(course)-1]]
		switch roll := d.random.IntN(40); {
		case roll == 0:
			upgrade.Trains = append(upgrade.Trains, t.ID)
		case roll == 1:
			moves = append(moves, wire.Move{Train: t.ID, Line: d.Lines[d.random.IntN(len(d.Lines))].ID, Speed: d.random.IntN(3) - 1})
		case roll < 4:
			moves = append(moves, wire.Move{Train: t.ID, Line: t.Line, Speed: d.random.IntN(3) - 1})
		case roll < 20 && (t.Cooldown == 0 || roll < 6):
			h := ahead[d.random.IntN(len(ahead))]
			moves = append(moves, wire.Move{Train: t.ID, Line: h.line, Speed: h.speed})
		}
	}
	return upgrade, moves, nil
}
