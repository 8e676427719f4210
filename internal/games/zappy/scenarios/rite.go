package scenarios

import (
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

func recipe(level int) wire.Recipe {
	r, _ := wire.RecipeFrom(level, false)
	return r
}

// A rite is one Incantation, as its caller saw it.
type rite struct {
	caller  *player
	sent    line
	first   line // The first answer. It is the result if the server does not say that the ritual begins.
	watched bool // Whether last is wanted.
	result  line // Once it has ended.
	last    tile // The tile as it was last seen before the end, on a server whose refills pile up.
}

func (r *rite) began() bool   { return parse(r.first).Kind == wire.ReplyUnderway }
func (r *rite) refused() bool { return parse(r.first).Kind == wire.ReplyKO }
func (r *rite) rose() bool    { return parse(r.result).Kind == wire.ReplyLevel }

// incant sends Incantation, and waits for the first answer. A refusal may take as long as a ritual.
func (t *trial) incant(p *player) *rite {
	p.forget()
	r := &rite{caller: p, sent: p.send("Incantation")}
	if r.first = p.take(t.allow(wire.RitualUnits)); !r.began() {
		r.result = r.first
	}
	return r
}

// finish waits for the end of a ritual that has begun.
func (r *rite) finish() {
	p, t := r.caller, r.caller.t
	for limit := t.now() + t.allow(wire.RitualUnits); r.watched && r.began() && t.now() < limit; {
		seen := t.survey(p.at)[p.at]
		if t.until(t.units(3), func() bool { return len(p.lines) > 0 }) {
			break
		}
		r.last = seen
	}
	for r.began() && !r.result.exists() {
		r.result = r.caller.take(r.caller.t.allow(wire.RitualUnits))
		if kind := parse(r.result).Kind; kind != wire.ReplyUnderway && (kind != wire.ReplyOK || !t.known.echoes[wire.Right]) {
			return
		}
		r.result = line{} // Some servers tell the caller twice, or answer a command twice.
	}
}

// outcome waits for the line that tells a member how the ritual ended.
func (p *player) outcome() line {
	for {
		if l := p.take(grace); parse(l).Kind != wire.ReplyUnderway {
			return l
		}
	}
}

// bystander adds a player of the second team. It need not be known to the GUI.
func (t *trial) bystander() *player {
	if t.gui != nil && t.known.guiLast {
		t.need(joinWithGUI)
	}
	return t.join(1)
}

// settle lets a server finish what it does after a refused Incantation, and reports whether the caller rose after all.
func (r *rite) settle() bool {
	p, t := r.caller, r.caller.t
	if t.known.slowRefusal {
		t.outlast(wire.RitualUnits + 10)
	}
	return slices.ContainsFunc(p.forget(), func(l line) bool { return parse(l).Kind == wire.ReplyLevel })
}

// raise takes each player from level 1 to level 2, on a tile of its own.
func (t *trial) raise(spots []wire.Point, players ...*player) {
	t.need(startsAlone, risesAlone)
	t.reserved = append(t.reserved, spots...)
	for _, other := range t.players {
		for !slices.Contains(players, other) && slices.Contains(spots, other.at) {
			other.walk(t.size.Move(other.at, 0, 1)) // It would rise too.
		}
	}
	t.together(players, func(i int, p *player) {
		p.fetch(recipe(1).Stones)
		p.fetch(only(wire.Food, 3))
		p.walk(spots[i])
	})
	t.together(players, func(_ int, p *player) {
		p.do("Set linemate")
		r := t.incant(p)
		if r.finish(); !r.rose() {
			t.giveUp(repeatSame, "A player did not reach level 2.")
		}
		p.fence(wire.Incantation)
	})
}

// nourish has each player gather food for so many meals, if it has fewer.
func (t *trial) nourish(players []*player, meals int32) {
	t.together(players, func(_ int, p *player) {
		if t.sound(inventoryForm) && !t.faulty(inventoryCounts) {
			p.feed(meals, meals+2)
		} else {
			p.fetch(only(wire.Food, meals))
		}
	})
}

// prepare brings players to a tile that has the stones.
func (t *trial) prepare(at wire.Point, stones wire.Stock, players ...*player) tile {
	t.reserve(at)
	t.fetchTogether(players, stones)
	t.meet(at, players...)
	return t.furnish(players, stones)
}
