package rules

import (
	"cmp"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

type player struct {
	id        game.Player
	conn      game.Conn
	team      int
	level     int
	at        wire.Point
	facing    wire.Facing
	inventory wire.Stock
	born      game.Time
	ritual    *ritual // The one that it is frozen in, or nil.

	above, below *player // Its neighbours in its tile's list.

	head, queued int  // Of orders, which is a ring.
	started      bool // The first order has begun: its timer is armed, unless the player is frozen.
	command      timer
	meal         timer
	orders       [wire.QueueLimit]order
}

func newPlayer(id game.Player, conn game.Conn) *player {
	p := &player{id: id, conn: conn}
	p.command, p.meal = timer{kind: commandTimer, player: p}, timer{kind: mealTimer, player: p}
	return p
}

func (w *World) findPlayer(id int) (index int, found bool) {
	return slices.BinarySearchFunc(w.players, id, func(p *player, id int) int { return cmp.Compare(int(p.id), id) })
}

// living returns the player with that number, or nil.
func (w *World) living(id int) *player {
	if i, found := w.findPlayer(id); found {
		return w.players[i]
	}
	return nil
}

// hatch makes a player of one of the team's eggs, picked at random.
func (w *World) hatch(c *client, team int) {
	nest := w.nests[team]
	index, _ := w.findEgg(int(nest[w.dice.Draw("hatch-egg", len(nest))]))
	e := w.removeEgg(index)

	p := newPlayer(game.Player(w.nextPlayer), c.conn)
	p.team, p.level, p.at, p.born = team, 1, w.size.Point(int(e.tile)), w.now
	p.facing = wire.North + wire.Facing(w.dice.Draw("hatch-facing", 4))
	p.inventory[wire.Food] = wire.StartingFood
	w.nextPlayer++
	w.players = append(w.players, p)
	w.count(p, +1)
	w.place(p)
	w.timers.set(&p.meal, w.now+mealTime, mealLane)
	c.role, c.player = game.Playing, p

	w.report(view.Join, p, int(p.conn), int(e.id), int(p.facing), p.level)
	b := append(wire.AppendInt(w.out.Begin(p.conn), len(w.nests[team])), '\n')
	w.out.End(append(wire.AppendField(wire.AppendInt(b, w.size.Width), w.size.Height), '\n'))
	if w.watched() {
		w.announced(wire.AppendIDLine(pin(pnw(w.announce(), p, w.settings.Teams[team]), p), wire.Ebo, int(e.id)))
	}
}

// eat is a player's meal, or its death if it has no food.
func (w *World) eat(p *player) {
	if p.inventory[wire.Food] == 0 && !w.noHunger {
		w.die(p, view.Hunger, "")
		return
	}
	w.timers.set(&p.meal, w.now+mealTime, mealLane)
	if w.noHunger {
		return
	}
	p.inventory[wire.Food]--
	w.report(view.Meal, p, int(p.inventory[wire.Food]), 0, 0, 0)
	if w.watched() {
		w.announced(pin(w.announce(), p))
	}
}

// die removes a player with all that it carries. Its commands are lost
// unanswered, its slot does not come back, and its ritual goes on.
func (w *World) die(p *player, reason view.Reason, detail string) {
	kind, ritual := view.Death, view.Unknown
	if reason == view.Hunger {
		kind = view.Starved
	}
	if p.ritual != nil {
		ritual = int(p.ritual.id)
	}
	e := w.event(kind, p, args(p.level, ritual, p.queued, int(reason)))
	e.Text = detail
	w.emit(e)

	w.timers.cancel(&p.command)
	w.timers.cancel(&p.meal)
	w.removeFromTile(p)
	index, _ := w.findPlayer(int(p.id))
	w.players = slices.Delete(w.players, index, index+1)
	w.count(p, -1)
	w.forget(p)

	if reason != view.CutOff { // A client that closed only its sending half can still read.
		w.out.Send(p.conn, "dead\n")
	}
	if reason == view.Hunger || reason == view.Killed {
		w.out.Close(p.conn)
	}
	if w.watched() {
		w.announced(wire.AppendIDLine(w.announce(), wire.Pdi, int(p.id)))
	}
}

// count adds a player to its team's census, or with -1 takes it out.
func (w *World) count(p *player, by int) {
	w.census[p.team][0] += by
	w.census[p.team][p.level] += by
}

func (w *World) changeLevel(p *player, level int) {
	w.count(p, -1)
	p.level = level
	w.count(p, +1)
}

// heads counts a team's players at each level, the highest level first.
func (w *World) heads(team int) (count [wire.MaxLevel]int) {
	copy(count[:], w.census[team][1:])
	slices.Reverse(count[:])
	return count
}

// checkWin ends the game if the rise of p has given its team six at the top level.
func (w *World) checkWin(p *player) {
	if !w.over && p.level == wire.MaxLevel && w.heads(p.team)[0] >= wire.Winners {
		w.end(w.settings.Teams[p.team], view.SixAtTop)
	}
}

// leader returns the team with the most players at the highest level. Lower
// levels break a tie, and then the order of -n. With nobody alive it returns "".
func (w *World) leader() (name string) {
	var best [wire.MaxLevel]int
	for team := range w.settings.Teams {
		if heads := w.heads(team); slices.Compare(heads[:], best[:]) > 0 {
			best, name = heads, w.settings.Teams[team]
		}
	}
	return name
}

// end finishes the game and closes every player's connection. The players stay
// on the map, as the last picture of the game.
func (w *World) end(winner string, reason view.Reason) {
	w.over, w.winner, w.pending = true, winner, nil
	w.timers.drain()
	e := nobodys(view.Win, view.Nowhere, args(0, 0, 0, int(reason)))
	e.Team = winner
	w.emit(e)
	if winner != "" {
		w.tellGUIs(string(wire.AppendTextLine(nil, wire.Seg, winner)))
	} else {
		w.tellGUIs(string(wire.AppendTextLine(nil, wire.Smg, "the game ended with no winner")))
	}
	for _, p := range w.players {
		p.queued, p.started, p.ritual = 0, false, nil
		w.forget(p)
		w.out.Close(p.conn)
	}
}
