package rules

import (
	"iter"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

var _ view.Complete = (*World)(nil)

// Size implements [view.World].
func (w *World) Size() wire.Size { return w.size }

// Now implements [view.World].
func (w *World) Now() game.Time { return w.now }

// Setup implements [view.World].
func (w *World) Setup() view.Setup {
	return view.Setup{
		Frequency: w.frequency, Over: w.over, Winner: w.winner, Paused: w.stopped(),
		NoHunger: w.noHunger, NoRefill: w.noRefill, NoSibur: w.settings.Quirks,
	}
}

// Teams implements [view.World].
func (w *World) Teams() []string { return w.settings.Teams }

// Slots implements [view.World].
func (w *World) Slots(team int) int {
	if team < 0 || team >= len(w.nests) {
		return 0
	}
	return len(w.nests[team])
}

// Silent implements [view.Complete]. Without hunger, a meal time passes with no event.
func (w *World) Silent() bool { return w.noHunger }

// Heads implements [view.World].
func (w *World) Heads(team int) view.Heads {
	if team < 0 || team >= len(w.census) {
		return view.Heads{}
	}
	return w.census[team]
}

// Tile implements [view.World].
func (w *World) Tile(at wire.Point) view.Tile {
	if !w.size.Contains(at) {
		return view.Tile{}
	}
	t := w.tileAt(at)
	return view.Tile{Stock: t.stock, Players: int(t.players), Eggs: int(t.eggs)}
}

// Items implements [view.World].
func (w *World) Items(sums []int32) {
	for i := range w.tiles {
		sums[i] = w.tiles[i].stock.Sum()
	}
}

// Players implements [view.World].
func (w *World) Players() iter.Seq[view.Player] { return playerViews(w.players) }

// PlayersAt implements [view.World].
func (w *World) PlayersAt(at wire.Point) iter.Seq[view.Player] {
	if !w.size.Contains(at) {
		return playerViews(nil)
	}
	return playerViews(w.appendCrowd(nil, at))
}

func playerViews(players []*player) iter.Seq[view.Player] {
	return func(yield func(view.Player) bool) {
		for _, p := range players {
			if !yield(p.toView()) {
				return
			}
		}
	}
}

func (p *player) toView() view.Player {
	v := view.Player{
		ID: p.id, Conn: p.conn, Team: p.team, Level: p.level, At: p.at, Facing: p.facing,
		Inventory: p.inventory, Born: p.born, NextMeal: p.meal.due, Queued: p.queued,
	}
	if p.ritual != nil {
		v.Frozen, v.Ritual = true, int(p.ritual.id)
	}
	return v
}

// Player implements [view.World].
func (w *World) Player(id game.Player) (view.Player, bool) {
	if p := w.living(int(id)); p != nil {
		return p.toView(), true
	}
	return view.Player{}, false
}

// Queue implements [view.World].
func (w *World) Queue(id game.Player) iter.Seq[view.Order] {
	return func(yield func(view.Order) bool) {
		p := w.living(int(id))
		for i := 0; p != nil && i < p.queued; i++ {
			o := view.Order{Command: p.order(i).Command, Line: p.order(i).line(), Ends: view.Unknown}
			if i == 0 && p.command.armed() {
				o.Ends = p.command.due
			}
			if !yield(o) {
				return
			}
		}
	}
}

// Eggs implements [view.World].
func (w *World) Eggs() iter.Seq[view.Egg] {
	return func(yield func(view.Egg) bool) {
		for _, e := range w.eggs {
			if !yield(w.showEgg(e)) {
				return
			}
		}
	}
}

// Egg implements [view.World].
func (w *World) Egg(id int) (view.Egg, bool) {
	if i, found := w.findEgg(id); found {
		return w.showEgg(w.eggs[i]), true
	}
	return view.Egg{}, false
}

func (w *World) showEgg(e egg) view.Egg {
	return view.Egg{ID: int(e.id), Team: int(e.team), Parent: e.parent, At: w.size.Point(int(e.tile))}
}

// Rituals implements [view.World].
func (w *World) Rituals() []view.Ritual {
	w.rituals = w.rituals[:0]
	for _, r := range w.pending {
		w.rituals = append(w.rituals, view.Ritual{
			ID: int(r.id), At: r.at, Level: r.level, Caller: r.caller, Members: r.members, Start: r.start, End: r.end.due,
		})
	}
	return w.rituals
}
