package cast

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// lines gathers what is to be sent to a GUI. What a capture does not tell is
// left out, or shown as none.
type lines []byte

func (l *lines) add(line string) { *l = append(append(*l, line...), '\n') }

func (l *lines) greeting(w view.World, frequency int) {
	if w.Size().Area() == 0 {
		return // The recorded greeting is still to come.
	}
	for _, tag := range []wire.Tag{wire.Msz, wire.Sgt, wire.Mct, wire.Tna} {
		l.describe(w, &wire.GUILine{Tag: tag}, frequency)
	}
	for p := range w.Players() {
		l.pnw(w, p.ID)
		l.player(w, wire.Pin, p.ID)
		l.player(w, wire.Plv, p.ID)
	}
	for egg := range w.Eggs() {
		*l = wire.AppendEnw(*l, egg.ID, egg.Parent, egg.At)
	}
	for _, r := range w.Rituals() {
		l.pic(r)
	}
}

// describe answers a request, unless its parameters are bad.
func (l *lines) describe(w view.World, request *wire.GUILine, frequency int) bool {
	size := w.Size()
	switch request.Tag {
	case wire.Msz:
		*l = wire.AppendMsz(*l, size)
	case wire.Sgt:
		*l = wire.AppendFrequencyLine(*l, wire.Sgt, frequency)
	case wire.Tna:
		for _, team := range w.Teams() {
			*l = wire.AppendTextLine(*l, wire.Tna, team)
		}
	case wire.Mct:
		for i := range size.Area() {
			l.bct(w, wire.Point{X: i / size.Height, Y: i % size.Height})
		}
	case wire.Bct:
		return l.bct(w, request.At)
	case wire.Ppo, wire.Plv, wire.Pin:
		return l.player(w, request.Tag, game.Player(request.Player))
	default:
		return false
	}
	return true
}

// knownCounts replaces each unknown count with 0.
func knownCounts(stock wire.Stock) *wire.Stock {
	for r, n := range stock {
		stock[r] = max(n, 0)
	}
	return &stock
}

func (l *lines) bct(w view.World, at wire.Point) bool {
	if !w.Size().Contains(at) {
		return false
	}
	*l = wire.AppendBct(*l, at, knownCounts(w.Tile(at).Stock))
	return true
}

func (l *lines) player(w view.World, tag wire.Tag, id game.Player) bool {
	p, ok := w.Player(id)
	switch {
	case !ok || !w.Size().Contains(p.At):
		return false
	case tag == wire.Ppo:
		*l = wire.AppendPpo(*l, id, p.At, max(p.Facing, wire.North))
	case tag == wire.Plv:
		*l = wire.AppendPlv(*l, id, max(p.Level, 1))
	default:
		*l = wire.AppendPin(*l, id, p.At, knownCounts(p.Inventory))
	}
	return true
}

func (l *lines) pnw(w view.World, id game.Player) {
	if p, ok := w.Player(id); ok && p.Team >= 0 && w.Size().Contains(p.At) {
		*l = wire.AppendPnw(*l, id, p.At, max(p.Facing, wire.North), max(p.Level, 1), w.Teams()[p.Team])
	}
}

func (l *lines) pic(r view.Ritual) { *l = wire.AppendPic(*l, r.At, r.Level, r.Members) }

// events announces a step, given the world after it.
func (l *lines) events(w view.World, events []game.Event) {
	for _, e := range events {
		if !l.playerEvent(w, e) {
			l.worldEvent(w, e)
		}
	}
}

func (l *lines) playerEvent(w view.World, e game.Event) bool {
	switch e.Kind {
	case view.Join:
		l.pnw(w, e.Player)
		l.player(w, wire.Pin, e.Player)
		*l = wire.AppendIDLine(*l, wire.Ebo, int(e.Args[1]))
	case view.Move, view.Turn, view.Teleport:
		l.player(w, wire.Ppo, e.Player)
	case view.Pushed:
		l.player(w, wire.Ppo, e.Other)
	case view.Meal, view.InventorySet:
		l.player(w, wire.Pin, e.Player)
	case view.Level:
		l.player(w, wire.Plv, e.Player)
	case view.Take, view.Set:
		*l = wire.AppendItemLine(*l, map[string]wire.Tag{view.Take: wire.Pgt, view.Set: wire.Pdr}[e.Kind], e.Player, int(e.Args[0]))
		l.player(w, wire.Pin, e.Player)
		l.bct(w, view.PointOf(e.Place))
	case view.Broadcast:
		if e.Player != game.Nobody {
			*l = wire.AppendPbc(*l, e.Player, []byte(e.Text))
		}
	case view.Eject:
		*l = wire.AppendIDLine(*l, wire.Pex, int(e.Player))
	case view.Fork:
		*l = wire.AppendIDLine(*l, wire.Pfk, int(e.Player))
	case view.Starved, view.Death:
		*l = wire.AppendIDLine(*l, wire.Pdi, int(e.Player))
	default:
		return false
	}
	return true
}

func (l *lines) worldEvent(w view.World, e game.Event) {
	at := view.PointOf(e.Place)
	switch e.Kind {
	case view.Refill, view.Consume, view.TileSet:
		l.bct(w, at)
	case view.EggLaid:
		*l = wire.AppendEnw(*l, int(e.Args[0]), e.Player, at)
	case view.EggDestroyed:
		*l = wire.AppendIDLine(*l, wire.Edi, int(e.Args[0]))
	case view.RitualStart:
		for _, r := range w.Rituals() {
			if r.ID == int(e.Args[0]) {
				l.pic(r)
			}
		}
	case view.RitualEnd:
		*l = wire.AppendPie(*l, at, 1)
	case view.RitualFailed:
		*l = wire.AppendPie(*l, at, 0)
	case view.Message:
		*l = wire.AppendTextLine(*l, wire.Smg, e.Text)
	case view.Win:
		if e.Team != "" {
			*l = wire.AppendTextLine(*l, wire.Seg, e.Team)
		}
	}
}
