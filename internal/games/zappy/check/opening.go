package check

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

// A greeting is the first lines to a GUI, which tell of what was there before it came.
type greeting struct {
	begun, over bool
	whole       bool // The log has its start.
	last        micros
}

// lasts reports whether a line may still be a part of the greeting.
func (g *greeting) lasts(e *traffic.Event, gap micros) bool {
	if !g.begun {
		g.whole = e.Conn.Hello != nil || e.Sign.Tag == wire.Msz
		g.over = !g.whole
	}
	switch e.Sign.Tag {
	case wire.Msz, wire.Sgt, wire.Bct, wire.Tna, wire.Pnw, wire.Pin, wire.Plv, wire.Ppo, wire.Enw, wire.Smg, wire.Sst:
		g.over = g.over || g.begun && e.Line.At > g.last+gap
	default:
		g.over = true
	}
	g.begun, g.last = true, e.Line.At
	return !g.over
}

// An opening is how a log begins. A server whose earlier players have all gone has items
// beyond the map's share, and has used up slots and numbers. So the start of a game is judged
// only where something shows that it is the start.
type opening struct {
	gui         game.Conn
	first       int64 // The index of the GUI's first line.
	greeting    greeting
	midway      bool // The log begins after the GUI's greeting, or after a player had joined.
	joining     int  // The clients that have named a team since the GUI came, less the pnw since.
	players     int  // That were there before.
	unexplained bool // The latest pnw was counted among them.
	firstID     *int
	eggs        struct{ count, least, most, parent int }
	worn        bool // The greeting lists eggs of several parents.
}

func (o *opening) hear(e *traffic.Event) {
	const gap = 100 * millisecond
	switch {
	case e.Kind == traffic.Admitted && (o.gui == 0 || e.Conn.Midway):
		o.midway = true
	case e.Kind == traffic.Named && e.Command.Name() != wire.Graphic:
		o.joining++
	case e.Kind == traffic.Refused:
		o.joining--
	case e.Kind != traffic.Announced || !e.Leading:
	case o.gui == 0:
		o.gui, o.first = e.Conn.ID, e.Line.Index
		o.midway = o.midway || e.Conn.Hello == nil && e.Sign.Tag != wire.Msz
		fallthrough
	case o.gui == e.Conn.ID:
		was := !o.greeting.over
		o.announced(e.Sign, o.greeting.lasts(e, gap), was)
	}
}

func (o *opening) announced(sign *wire.GUILine, greets, greeted bool) {
	if sign.Tag == wire.Pnw && o.firstID == nil {
		o.firstID = new(sign.Player)
	}
	switch eggs := &o.eggs; {
	case sign.Tag == wire.Ebo && greeted:
		o.players -= count(o.unexplained)
	case !greets:
	case sign.Tag == wire.Pnw:
		o.unexplained = o.joining <= 0
		o.players, o.joining = o.players+count(o.unexplained), max(o.joining-1, 0)
	case sign.Tag == wire.Enw && eggs.count == 0:
		eggs.count, eggs.least, eggs.most, eggs.parent = 1, sign.Egg, sign.Egg, sign.Player
	case sign.Tag == wire.Enw:
		eggs.count, eggs.least, eggs.most = eggs.count+1, min(eggs.least, sign.Egg), max(eggs.most, sign.Egg)
		o.worn = o.worn || sign.Player != eggs.parent
	}
}

// untouched reports whether nobody had played before the first GUI came.
func (o *opening) untouched(style *traffic.Style) bool {
	switch eggs := o.eggs; {
	case o.midway || o.players > 0:
		return false
	case style.Fresh:
		return true
	case o.worn || eggs.count > 0 && (eggs.least > 1 || eggs.most-eggs.least >= eggs.count):
		return false
	case o.firstID != nil && *o.firstID == 0:
		return true
	default: // Some servers number their players otherwise, but then every starting egg must still lie there.
		return eggs.count > 0 && eggs.count == style.Flags.Slots*len(style.Flags.Teams) && eggs.least == 0
	}
}
