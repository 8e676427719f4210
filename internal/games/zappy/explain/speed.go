package explain

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// speedChanged is the cause of a failure that follows from a rise of f. On some servers,
// such as the reference, a delay that has begun keeps its length in seconds. It then lasts
// more time units, while hunger goes on at the new speed.
const speedChanged = "speed-changed"

// A speedChange is a rise of f.
type speedChange struct {
	moment
	from, to int32
}

func (c speedChange) tell(s *story, what string) {
	s.add(c.moment, "f went from %d to %d (sst), and this server kept the length in seconds of %s", c.from, c.to, what)
}

// A delay is what a change of speed did to one player.
type delay struct {
	sped    speedChange
	due     int64 // The latest time at which what was under way should have ended, or 0.
	overdue int64 // How much later it did end, if that cost a meal or more.
}

func (q *Inquiry) speedChanged(e *game.Event) {
	change := speedChange{q.now, e.Args[1], e.Args[0]}
	if !q.capture || !q.timed || change.to <= change.from {
		return
	}
	for _, r := range q.rituals {
		if !r.sped.happened() {
			r.sped = change
		}
	}
	for p := range q.world.Players() {
		switch l := q.life(p.ID, ""); {
		case l.due > 0 || l.overdue > 0:
		case l.ritual != nil:
			l.sped, l.due = change, l.ritual.began.turn+wire.RitualUnits
		case p.Queued > 0:
			l.sped, l.due = change, q.now.turn+int64(wire.Fork.Cost())+q.slack()
		}
	}
}

// resumed notes that the player's wait has ended.
func (d *delay) resumed(now moment) {
	if d.due > 0 && now.turn-d.due >= wire.FoodUnits {
		d.overdue = now.turn - d.due
	}
	d.due = 0
}
