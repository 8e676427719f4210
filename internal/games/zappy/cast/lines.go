package cast

import (
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// lines gathers what is to be sent to a GUI. What a capture does not tell is
// left out, or shown as none.
type lines []byte

func (l *lines) add(format string, args ...any) { *l = append(fmt.Appendf(*l, format, args...), '\n') }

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
		l.add("enw #%d #%d %d %d", egg.ID, egg.Parent, egg.At.X, egg.At.Y)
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
		l.add("msz %d %d", size.Width, size.Height)
	case wire.Sgt:
		l.add("sgt %d", frequency)
	case wire.Tna:
		for _, team := range w.Teams() {
			l.add("tna %s", team)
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

func counts(stock wire.Stock) (text []byte) {
	for _, n := range stock {
		text = fmt.Appendf(text, " %d", max(n, 0))
	}
	return text
}

func (l *lines) bct(w view.World, at wire.Point) bool {
	if !w.Size().Contains(at) {
		return false
	}
	l.add("bct %d %d%s", at.X, at.Y, counts(w.Tile(at).Stock))
	return true
}

func (l *lines) player(w view.World, tag wire.Tag, id game.Player) bool {
	p, ok := w.Player(id)
	switch {
	case !ok || !w.Size().Contains(p.At):
		return false
	case tag == wire.Ppo:
		l.add("ppo #%d %d %d %d", id, p.At.X, p.At.Y, max(p.Facing, wire.North))
	case tag == wire.Plv:
		l.add("plv #%d %d", id, max(p.Level, 1))
	default:
		l.add("pin #%d %d %d%s", id, p.At.X, p.At.Y, counts(p.Inventory))
	}
	return true
}

func (l *lines) pnw(w view.World, id game.Player) {
	if p, ok := w.Player(id); ok && p.Team >= 0 && w.Size().Contains(p.At) {
		l.add("pnw #%d %d %d %d %d %s", id, p.At.X, p.At.Y, max(p.Facing, wire.North), max(p.Level, 1), w.Teams()[p.Team])
	}
}

func (l *lines) pic(r view.Ritual) {
	var members []byte
	for _, id := range r.Members {
		members = fmt.Appendf(members, " #%d", id)
	}
	l.add("pic %d %d %d%s", r.At.X, r.At.Y, r.Level, members)
}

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
		l.add("ebo #%d", e.Args[1])
	case view.Move, view.Turn, view.Teleport:
		l.player(w, wire.Ppo, e.Player)
	case view.Pushed:
		l.player(w, wire.Ppo, e.Other)
	case view.Meal, view.InventorySet:
		l.player(w, wire.Pin, e.Player)
	case view.Level:
		l.player(w, wire.Plv, e.Player)
	case view.Take, view.Set:
		l.add("%v #%d %d", map[string]wire.Tag{view.Take: wire.Pgt, view.Set: wire.Pdr}[e.Kind], e.Player, e.Args[0])
		l.player(w, wire.Pin, e.Player)
		l.bct(w, view.PointOf(e.Place))
	case view.Broadcast:
		if e.Player != game.Nobody {
			l.add("pbc #%d %s", e.Player, e.Text)
		}
	case view.Eject:
		l.add("pex #%d", e.Player)
	case view.Fork:
		l.add("pfk #%d", e.Player)
	case view.Starved, view.Death:
		l.add("pdi #%d", e.Player)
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
		l.add("enw #%d #%d %d %d", e.Args[0], e.Player, at.X, at.Y)
	case view.EggDestroyed:
		l.add("edi #%d", e.Args[0])
	case view.RitualStart:
		for _, r := range w.Rituals() {
			if r.ID == int(e.Args[0]) {
				l.pic(r)
			}
		}
	case view.RitualEnd:
		l.add("pie %d %d 1", at.X, at.Y)
	case view.RitualFailed:
		l.add("pie %d %d 0", at.X, at.Y)
	case view.Message:
		l.add("smg %s", e.Text)
	case view.Win:
		if e.Team != "" {
			l.add("seg %s", e.Team)
		}
	}
}
