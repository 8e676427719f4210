package bot

import "example.com/rewind/internal/games/zappy/wire"

const (
	crowd = 4 // Players on one tile that make it a nest.

	firstRaid units = 500
	raidTime  units = wire.RitualUnits + 60 // Long enough to see a ritual end.
	restTime  units = 2000
	raidFood        = 8
)

type raiderState struct {
	raiding   bool
	until     units // The end of this raid, or of the rest after it.
	friendsAt wire.Point
	friends   bool // Its own team has a nest there.
}

// followRivals follows what other teams broadcast, most of which comes from their nest.
func (b *Bot) followRivals(k int, own bool) {
	switch r := &b.raider; {
	case own && k == 0:
		r.friends, r.friendsAt, r.raiding = true, b.at, false
	case !own && k != 0 && !r.raiding:
		b.nest.hear(k, b.pose, b.running())
	}
}

// raid is a raider's turn: it finds a nest, takes its stones for the length of
// a ritual, and then leaves it in peace for a while.
func (b *Bot) raid() {
	r := &b.raider
	if r.raiding && (b.now >= r.until || b.food() < 2) {
		r.raiding, r.until = false, b.now+restTime
	}
	if r.raiding && b.here().players >= crowd {
		b.move(wire.Take, stones(b.here().stock))
		b.look()
		return
	}
	if !r.raiding && b.now < max(r.until, firstRaid) || b.food() < raidFood/2 {
		b.forage(b.withFood(wish{}, 2*raidFood))
		return
	}
	r.raiding, r.until = false, 0
	nest := b.foreignNest()
	heard, known := b.nest.guess()
	switch {
	case nest != nil && nest.at == b.at:
		r.raiding, r.until = true, b.now+raidTime
	case nest != nil:
		b.walk(nest.at, maxBatch)
	case known && heard != b.at:
		b.walk(heard, 2)
	default:
		b.nest.forget()
		b.forage(b.withFood(wish{}, raidFood))
		return
	}
	b.look()
}

// foreignNest returns a crowded tile in sight that is not the team's own, if there is one.
func (b *Bot) foreignNest() *tile {
	own, known := b.nest.at, b.nest.sure
	if b.Style == Raider {
		own, known = b.raider.friendsAt, b.raider.friends
	}
	var found *tile
	b.memory.around(b.at, b.reach(), b.now, func(t *tile) {
		if t.players >= crowd && (!known || !b.sameTile(t.at, own)) {
			found = t
		}
	})
	return found
}
