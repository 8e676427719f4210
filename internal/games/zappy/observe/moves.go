package observe

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// A shove gathers one Eject from its lines. A victim's ppo looks like any other,
// and may come before the pex or after it.
type shove struct {
	before []upset     // What the lines just read may have owed to an Eject.
	by     game.Player // The player of the pex just read, or Nobody.
}

// An upset is a player's change of tile, or an egg's end.
type upset struct {
	step     int64
	micros   game.Time
	player   game.Player // Nobody for an egg.
	from, to wire.Point
	walked   bool // A Forward would explain it too.
	reported bool // The survey knew its ejector, so it has its event.
}

// follow forgets the upsets at the first line that cannot belong to their Eject.
func (s *shove) follow(tag wire.Tag) {
	switch tag {
	case wire.Ppo, wire.Edi, wire.Pin, wire.Bct:
	case wire.Pex:
		s.before = s.before[:0]
	default:
		s.before, s.by = s.before[:0], game.Nobody
	}
}

func (s *shove) note(u upset) {
	const most = 1024
	if len(s.before) >= most {
		s.before = slices.Delete(s.before, 0, most/2)
	}
	s.before = append(s.before, u)
}

// ahead returns the tile in front of another, by the server's own axes.
func (o *Observer) ahead(at wire.Point, facing wire.Facing) wire.Point {
	if at == view.Nowhere || !facing.Valid() {
		return view.Nowhere
	}
	if o.dialect.NorthUp == Yes {
		return o.size.Mirror(o.size.Forward(o.size.Mirror(at), facing))
	}
	return o.size.Forward(at, facing)
}

// leads reports whether one step that way may lead from one tile to the other.
func (o *Observer) leads(from, to wire.Point, facing wire.Facing) bool {
	if to == o.ahead(from, facing) {
		return true
	}
	vertical := facing == wire.North || facing == wire.South
	return vertical && o.dialect.NorthUp == Untold && to == o.ahead(from, facing.Back())
}

// position reads a ppo, which may tell a move, a turn, a push or nothing new.
func (o *Observer) position(t *talk, p *player, to wire.Point, facing wire.Facing) bool {
	if !o.admits(to) {
		return false
	}
	if p.At == view.Nowhere {
		o.place(p, to)
		p.Facing = facing
		o.sighted(p)
		return true
	}
	if !p.Facing.Valid() {
		p.Facing = facing
	}
	// On a map one tile wide, a move ends where it began.
	if to != p.At || facing == p.Facing && t.polled == 0 && o.sizeTold && to == o.ahead(to, facing) {
		o.changeTile(p, to, facing)
	} else if facing != p.Facing {
		o.shown(p, aboutPose)
		o.turn(p, facing)
	}
	return true
}

func (o *Observer) turn(p *player, facing wire.Facing) {
	before := p.Facing
	p.Facing = facing
	o.emit(view.Turn, p, int(facing), int(before))
}

func (o *Observer) changeTile(p *player, to wire.Point, facing wire.Facing) {
	u := upset{step: o.step, micros: o.micros, player: p.ID, from: p.At, to: to}
	u.walked = facing == p.Facing && o.leads(p.At, to, facing)
	ejector, innocent := o.ejector(u.from)
	if u.reported = ejector != nil && ejector != p && o.leads(u.from, to, ejector.Facing); u.walked || u.reported {
		o.shown(p, aboutPose)
	} else {
		o.settle(p.ID, aboutPose) // A player is told nothing of a jump.
	}
	o.place(p, to)
	switch p.Facing = facing; {
	case u.reported:
		o.pushed(ejector, p, u.from)
	case u.walked:
		o.emit(view.Move, p, u.from.X, u.from.Y, int(facing))
	default:
		o.emit(view.Teleport, p, u.from.X, u.from.Y, int(facing))
	}
	if u.walked = u.walked && !p.Frozen; innocent && u.walked {
		o.shove.before = o.shove.before[:0]
	} else {
		o.shove.note(u)
	}
}

// ejector returns the player on that tile whose Eject the present line is part of,
// if any. Innocent means that an Eject follows which the line is no part of.
func (o *Observer) ejector(at wire.Point) (by *player, innocent bool) {
	if t := o.tile(at); t == nil || t.players == 0 {
		return nil, false
	}
	if by := o.player(o.shove.by); by != nil && by.At == at {
		return by, false
	}
	id, hinted := o.survey.hint(o.step)
	if !hinted {
		return nil, false
	}
	return o.player(id), id == game.Nobody
}

func (o *Observer) pushed(ejector, victim *player, from wire.Point) {
	k := view.Unknown
	if ejector.Facing.Valid() && victim.Facing.Valid() {
		k = wire.EjectDirection(ejector.Facing, victim.Facing)
	}
	e := o.emit(view.Pushed, ejector, from.X, from.Y, k, int(ejector.Facing))
	e.Other, e.Place = victim.ID, view.PlaceOf(victim.At)
}

func (o *Observer) eggDestroyed(id int) {
	egg, found := o.removeEgg(id)
	if !found {
		return
	}
	ejector, _ := o.ejector(egg.At)
	o.emit(view.EggDestroyed, ejector, id).Place = view.PlaceOf(egg.At)
	o.shove.note(upset{step: o.step, micros: o.micros, player: game.Nobody, from: egg.At, reported: ejector != nil})
}

// victims returns the upsets that the Eject of a player explains, and how many
// of them are players.
func (o *Observer) victims(p *player) (upsets []upset, players int) {
	const burst = 2000 // The microseconds over which the lines of one event are read.
	for _, u := range slices.Backward(o.shove.before) {
		isEgg := u.player == game.Nobody
		if u.from != p.At || !isEgg && (u.player == p.ID || !o.leads(u.from, u.to, p.Facing)) {
			break
		}
		// One who faced that way may have walked off just before.
		if u.walked && !u.reported && len(upsets) > 0 && upsets[len(upsets)-1].micros-u.micros > burst {
			break
		}
		if upsets = append(upsets, u); !isEgg {
			players++
		}
	}
	return upsets, players
}

// ejects reads a pex. Whoever is still on the tile has yet to be moved.
func (o *Observer) ejects(p *player) {
	o.catchUp(p)
	upsets, moved := o.victims(p)
	var left []*player
	if t := o.tile(p.At); t != nil && t.players > 1 && moved == 0 {
		left = slices.DeleteFunc(slices.Clone(o.players), func(other *player) bool { return other == p || other.At != p.At })
	}
	o.emit(view.Eject, p, moved+len(left), len(upsets)-moved, int(p.Facing))
	for _, u := range upsets {
		if victim := o.player(u.player); victim != nil && !u.reported {
			o.pushed(p, victim, u.from)
		}
	}
	if o.shove.by = game.Nobody; len(left) == 0 {
		return
	}
	if o.dialect.Pushes != No {
		o.shove.by = p.ID
		return
	}
	for _, victim := range left {
		o.shown(victim, aboutPose)
		o.place(victim, o.ahead(p.At, p.Facing))
		o.pushed(p, victim, p.At)
	}
}
