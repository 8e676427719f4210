package rules

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// finish carries out a player's first command and answers it. A command reads
// and changes the world at the end of its cost.
func (w *World) finish(p *player) {
	o := p.pop()
	refusal := view.Reason(o.Flaw)
	if refusal == view.NoReason {
		refusal = w.perform(p, o)
	}
	if refusal != view.NoReason {
		w.out.End(append(w.out.Begin(p.conn), "ko\n"...))
		if !w.out.Mute {
			w.reportOrder(view.CommandRefused, p, o, refusal)
		}
	}
}

// perform answers a well-formed command, or returns why it is refused.
func (w *World) perform(p *player, o *order) view.Reason {
	switch o.Verb {
	case wire.Forward:
		w.forward(p)
	case wire.Right:
		w.turn(p, p.facing.Right())
	case wire.Left:
		w.turn(p, p.facing.Left())
	case wire.Look:
		w.out.End(w.look(w.out.Begin(p.conn), p))
		w.report(view.Look, p, int(p.facing), p.level, 0, 0)
	case wire.Inventory:
		w.out.End(inventory(w.out.Begin(p.conn), &p.inventory))
		w.report(view.Inventory, p, int(p.inventory[wire.Food]), 0, 0, 0)
	case wire.ConnectNbr:
		w.out.End(append(wire.AppendInt(w.out.Begin(p.conn), len(w.nests[p.team])), '\n'))
		w.report(view.Slots, p, len(w.nests[p.team]), 0, 0, 0)
	case wire.Broadcast:
		w.broadcast(p, o.text)
	case wire.Take:
		return w.take(p, o.Object)
	case wire.Set:
		return w.set(p, o.Object)
	case wire.Eject:
		return w.eject(p)
	case wire.Fork:
		if !w.lay(p.team, p.id, p.at) {
			return view.NoRoom
		}
		w.ok(p)
	default:
		return view.UnknownWord
	}
	return view.NoReason
}

func (w *World) ok(p *player) { w.out.End(append(w.out.Begin(p.conn), "ok\n"...)) }

func (w *World) forward(p *player) {
	from := p.at
	w.move(p, w.size.Forward(from, p.facing))
	w.report(view.Move, p, from.X, from.Y, int(p.facing), 0)
	if w.watched() {
		w.announced(ppo(w.announce(), p))
	}
	w.ok(p)
}

func (w *World) turn(p *player, to wire.Facing) {
	from := p.facing
	p.facing = to
	w.report(view.Turn, p, int(to), int(from), 0, 0)
	if w.watched() {
		w.announced(ppo(w.announce(), p))
	}
	w.ok(p)
}

func (w *World) take(p *player, r wire.Resource) view.Reason {
	switch {
	case w.tileAt(p.at).stock[r] == 0:
		return view.NotOnTile
	case p.inventory[r] == maxCarried:
		return view.NoRoom
	}
	p.inventory[r]++
	w.report(view.Take, p, int(r), w.change(p.at, r, -1), -1, int(p.inventory[r]))
	w.handled(p, wire.Pgt, r)
	return view.NoReason
}

func (w *World) set(p *player, r wire.Resource) view.Reason {
	switch {
	case p.inventory[r] == 0:
		return view.NotCarried
	case w.tileAt(p.at).stock[r] == maxPile:
		return view.NoRoom
	}
	p.inventory[r]--
	w.report(view.Set, p, int(r), w.change(p.at, r, 1), 1, int(p.inventory[r]))
	w.handled(p, wire.Pdr, r)
	return view.NoReason
}

// handled answers a Take or a Set, and tells the GUIs.
func (w *World) handled(p *player, tag wire.Tag, r wire.Resource) {
	if w.watched() {
		b := wire.AppendItemLine(w.announce(), tag, p.id, int(r))
		w.announced(w.bct(pin(b, p), p.at))
	}
	w.ok(p)
}

func (w *World) beginFork(p *player) {
	w.report(view.Fork, p, 0, 0, 0, 0)
	if w.watched() {
		w.announced(wire.AppendIDLine(w.announce(), wire.Pfk, int(p.id)))
	}
}

func (w *World) broadcast(p *player, text []byte) {
	if !w.out.Mute {
		e := w.event(view.Broadcast, p, args(len(w.players)-1, 0, 0, 0))
		e.Text = string(text)
		w.emit(e)
	}
	if w.watched() {
		w.announced(wire.AppendPbc(w.announce(), p.id, text))
	}
	w.sound(p, text)
	w.ok(p)
}

// sound carries a text to every player but its sender.
func (w *World) sound(sender *player, text []byte) {
	for _, p := range w.players {
		if p != sender {
			k := w.size.Sound(p.at, p.facing, sender.at)
			b := append(append(w.out.Begin(p.conn), "message "...), '0'+byte(k), ',', ' ')
			w.out.End(append(append(b, text...), '\n'))
		}
	}
}

// eject pushes everybody else off the tile and destroys its eggs, each newest first.
func (w *World) eject(p *player) view.Reason {
	if t := w.tileAt(p.at); t.players == 1 && t.eggs == 0 {
		return view.NothingToEject
	}
	w.group = slices.DeleteFunc(w.appendCrowd(w.group[:0], p.at), func(q *player) bool { return q == p })
	eggs, to := w.destroyEggs(p.at), w.size.Forward(p.at, p.facing)
	w.report(view.Eject, p, len(w.group), len(eggs), int(p.facing), 0)
	for _, victim := range slices.Backward(w.group) {
		k := wire.EjectDirection(p.facing, victim.facing)
		w.move(victim, to)
		w.out.End(notice(w.out.Begin(victim.conn), "eject: ", k))
		e := w.event(view.Pushed, p, args(p.at.X, p.at.Y, k, int(p.facing)))
		e.Other, e.Place = victim.id, game.At(to.X, to.Y)
		w.emit(e)
	}
	for _, id := range slices.Backward(eggs) {
		w.report(view.EggDestroyed, p, int(id), 0, 0, 0)
	}
	if w.watched() {
		b := w.announce()
		for _, victim := range slices.Backward(w.group) {
			b = ppo(b, victim)
		}
		for _, id := range slices.Backward(eggs) {
			b = wire.AppendIDLine(b, wire.Edi, int(id))
		}
		w.announced(wire.AppendIDLine(b, wire.Pex, int(p.id)))
	}
	w.ok(p)
	return view.NoReason
}
