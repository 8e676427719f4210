package explain

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/observe"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

const (
	orderBits  = 16 // Number the events of one step.
	mostStones = 3  // Of one kind in any recipe.
	justNow    = 50 // The time units for which a departure is news.
)

// A moment places an event. The zero value is never.
type moment struct {
	order int64 // Its step, and below that its place in the step, from 1.
	turn  int64
}

func (m moment) step() int64             { return m.order >> orderBits }
func (m moment) happened() bool          { return m.order != 0 }
func (m moment) after(other moment) bool { return m.order > other.order }

// A way is how a tile came to lose or gain something.
type way uint8

const (
	taken way = iota
	put
	refilled
	consumed
	recounted // By the console, or by a server that gave no reason.
	walked
	pushed
	jumped
	releveled
	starvedThere
	hungUp
	cutOff
	perished
)

// An act is a change to a tile.
type act struct {
	moment
	by     game.Player
	count  int32 // Of the resource, afterwards.
	change int32
	team   uint16 // That of by, as an index into the inquiry's teams.
	way    way
}

// A pile is what we remember of one resource on one tile.
type pile struct {
	// fell[n-1] is the latest act to leave fewer than n where there had been n or
	// more. While there are still fewer, it broke that condition for good.
	fell [mostStones]act
	// lost is the latest removal, and lostBefore the latest by anybody else.
	lost, lostBefore act
	gained           moment
}

// A departure is a player's leaving a tile, alive or not.
type departure struct {
	act
	who   game.Player
	level int
}

type tile struct {
	piles   [wire.Resources]*pile
	left    []departure // The latest, oldest first.
	rituals []*ritual
}

func (q *Inquiry) tile(at game.Place) *tile {
	if !at.Known || at.X >= wire.MaxSide || at.Y >= wire.MaxSide {
		return new(tile) // Nothing is remembered of a place that is not known.
	}
	t := &q.tiles[at.Y*wire.MaxSide+at.X]
	if *t == nil {
		*t = new(tile)
	}
	return *t
}

func (t *tile) pile(r wire.Resource) *pile {
	if t.piles[r] == nil {
		t.piles[r] = new(pile)
	}
	return t.piles[r]
}

func (p *pile) note(a act) {
	if a.change > 0 {
		p.gained = a.moment
		return
	}
	if a.by != p.lost.by {
		p.lostBefore = p.lost
	}
	p.lost = a
	for n := max(a.count, 0) + 1; n <= min(a.count-a.change, mostStones); n++ {
		p.fell[n-1] = a
	}
}

// lostTo returns the latest removal that was not the player's own Take.
func (p *pile) lostTo(me game.Player) act {
	if p.lost.by == me && p.lost.way == taken {
		return p.lostBefore
	}
	return p.lost
}

// A life is what we remember of a living player.
type life struct {
	id      game.Player
	team    uint16
	level   int
	at      game.Place
	arrived act        // How it came to its tile.
	from    game.Place // Where it was before.
	ritual  *ritual
	risen   moment // When a ritual last raised it.
	rises   int    // How many did since it came to its tile.
	asked   moment // When it last sent Incantation.
	look    look
	hunger
}

// A look is a player's latest Look.
type look struct {
	moment
	at     game.Place
	facing wire.Facing
	level  int
	// underfoot is what it showed of the player's own tile, with what the player has
	// done to it since. It is kept only while the player stays on an unknown tile.
	underfoot *wire.Sight
}

// life returns the record of a player, which for Nobody or the dead is thrown away.
func (q *Inquiry) life(id game.Player, team string) *life {
	if l := q.lives[id]; l != nil {
		return l
	}
	l := &life{id: id, team: q.team(team), level: view.Unknown, hunger: hunger{since: q.now, food: view.Unknown}}
	if p, alive := q.world.Player(id); alive {
		l.level, l.at, l.food = p.Level, view.PlaceOf(p.At), p.Inventory[wire.Food]
		if teams := q.world.Teams(); p.Team != view.Unknown {
			l.team = q.team(teams[p.Team])
		}
		q.lives[id] = l
	}
	return l
}

func (q *Inquiry) team(name string) uint16 {
	const most = 1 << 12
	i := slices.Index(q.teams, name)
	if i < 0 && len(q.teams) < most {
		i, q.teams = len(q.teams), append(q.teams, name)
	}
	return uint16(max(i, 0))
}

func (q *Inquiry) stockChanged(e *game.Event) {
	r := wire.Resource(e.Args[0])
	a := act{moment: q.now, by: e.Player, count: e.Args[1], change: e.Args[2]}
	switch e.Kind {
	case view.Take, view.Set:
		l := q.life(e.Player, e.Team)
		if a.team, a.way = l.team, taken; a.change > 0 {
			a.way = put
		}
		l.handled(a, r, e)
	case view.Consume:
		if a.way = consumed; q.success != nil {
			a.by, a.team = q.success.members[0].id, q.success.members[0].team
		}
	case view.TileSet:
		a.way = recounted
	case view.Refill:
		if a.way = refilled; e.Args[3] == observe.Belated {
			q.amend(e.Place, r, a)
			return
		}
	}
	if !e.Place.Known || a.change == 0 {
		return
	}
	t := q.tile(e.Place)
	t.pile(r).note(a)
	for _, ritual := range t.rituals {
		ritual.witness(r, a)
	}
}

// amend takes a refill that is only found out by the count after the latest
// change. If that was a removal, it may be the one that broke a condition.
func (q *Inquiry) amend(at game.Place, r wire.Resource, refill act) {
	t := q.tile(at)
	p := t.pile(r)
	if !p.lost.after(p.gained) || p.lost.count != refill.count-refill.change || q.now.turn-p.lost.turn > q.slack() {
		return
	}
	p.lost.count = refill.count
	p.note(p.lost)
	for _, ritual := range t.rituals {
		if last := len(ritual.log) - 1; last >= 0 && ritual.log[last].moment == p.lost.moment {
			ritual.log[last].count = refill.count
		}
	}
}

func (q *Inquiry) moved(e *game.Event) {
	l := q.life(e.Player, e.Team)
	a := act{moment: q.now, by: e.Player, team: l.team, way: walked}
	from := game.Place{X: e.Args[0], Y: e.Args[1], Known: e.Args[0] != view.Unknown}
	switch e.Kind {
	case view.Move:
		q.walks(l, from)
	case view.Teleport:
		a.by, a.way = game.Nobody, jumped
	case view.Pushed:
		l, a.way = q.life(e.Other, ""), pushed
	case view.Join:
		delete(q.lives, e.Player)
		l, from = q.life(e.Player, e.Team), game.Place{}
		l.born = true
	default:
		a, from = act{}, game.Place{}
		if p, alive := q.world.Player(l.id); alive {
			l.level = p.Level
		}
	}
	l.at, l.from, l.arrived, l.look.underfoot, l.rises = e.Place, from, a, nil, 0
	if from.Known && from != e.Place {
		q.departs(l, from, a)
	}
	if l.ritual != nil && a.happened() {
		l.ritual.review(l, a)
	}
}

func (q *Inquiry) departs(l *life, from game.Place, a act) {
	const remembered = 8
	t := q.tile(from)
	if len(t.left) == remembered {
		t.left = slices.Delete(t.left, 0, 1)
	}
	t.left = append(t.left, departure{a, l.id, l.level})
}

func (q *Inquiry) rose(e *game.Event) {
	l := q.life(e.Player, e.Team)
	if e.Args[2] != view.Unknown {
		l.risen, l.rises = q.now, l.rises+1
	}
	if l.level = int(e.Args[0]); l.ritual != nil {
		l.ritual.review(l, act{moment: q.now, by: game.Nobody, way: releveled})
	}
}

func (q *Inquiry) died(e *game.Event) {
	l := q.life(e.Player, e.Team)
	a := act{moment: q.now, by: l.id, team: l.team, way: perished}
	switch view.ReasonOf(*e) {
	case view.Hunger:
		a.way = starvedThere
		q.starves(l, e)
	case view.HungUp:
		a.way = hungUp
	case view.CutOff:
		a.way = cutOff
	case view.Killed:
		a.by = game.Nobody
	default:
	}
	q.departs(l, e.Place, a)
	if l.ritual != nil {
		l.ritual.review(l, a)
		if !l.ritual.at.Known { // Only this player's own connection knew of it.
			delete(q.rituals, l.ritual.id)
		}
	}
	delete(q.lives, l.id)
}

// stock returns what a tile held at the present event. The world is as of the
// end of the step, so the step's later changes are undone.
func (q *Inquiry) stock(at game.Place) (stock wire.Stock, stale bool) {
	t := q.world.Tile(view.PointOf(at))
	for _, e := range slices.Backward(q.later) {
		switch e.Kind {
		case view.Take, view.Set, view.Refill, view.Consume, view.TileSet:
			if e.Place == at && e.Args[1] != view.Unknown {
				t.Stock[e.Args[0]] = e.Args[1] - e.Args[2]
			}
		}
	}
	return t.Stock, t.Stale
}
