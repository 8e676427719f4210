package rules

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

func (w *World) watched() bool { return len(w.guis) > 0 }

// announce begins a send to every GUI, of which there must be one. Append lines
// to the slice, and give it to announced.
func (w *World) announce() []byte { return w.out.Begin(w.guis[0]) }

func (w *World) announced(b []byte) {
	w.out.End(b)
	for _, gui := range w.guis[1:] {
		w.out.Repeat(gui)
	}
}

// tellGUIs is for lines that are too rare to be worth formatting in place.
func (w *World) tellGUIs(lines string) {
	for _, gui := range w.guis {
		w.out.Send(gui, lines)
	}
}

func (w *World) addGUI(c *client) {
	c.role = game.Spectating
	i, _ := slices.BinarySearch(w.guis, c.conn)
	w.guis = slices.Insert(w.guis, i, c.conn)
}

// spectate makes a connection a GUI, and greets it with the whole world.
func (w *World) spectate(c *client) {
	w.addGUI(c)
	w.emit(nobodys(view.Spectator, view.Nowhere, args(int(c.conn), 0, 0, 0)))
	b := w.tna(w.mct(wire.AppendFrequencyLine(wire.AppendMsz(w.out.Begin(c.conn), w.size), wire.Sgt, w.frequency)))
	if !w.over { // After the game, no player is connected.
		for _, p := range slices.Backward(w.players) {
			b = plv(pin(pnw(b, p, w.settings.Teams[p.team]), p), p)
		}
	}
	for _, e := range w.eggs {
		b = w.enw(b, e)
	}
	w.out.End(b)
}

// answer replies at once to a GUI's request.
func (w *World) answer(conn game.Conn, line []byte) {
	var request wire.GUILine
	switch request.ParseRequest(line); {
	case request.Tag == wire.NoTag:
		w.out.Send(conn, "suc\n")
	case !request.Exact() || !w.validRequest(&request):
		w.out.Send(conn, "sbp\n")
	case request.Tag == wire.Sst:
		w.setFrequency(request.Number, conn)
		tag := wire.Sst
		if w.settings.Quirks {
			tag = wire.Sgt
		}
		w.announced(wire.AppendFrequencyLine(w.announce(), tag, w.frequency))
	default:
		w.out.End(w.describe(w.out.Begin(conn), &request))
	}
}

// validRequest reports whether a request's parameters are good.
func (w *World) validRequest(request *wire.GUILine) bool {
	switch request.Tag {
	case wire.Bct:
		return w.size.Contains(request.At)
	case wire.Ppo, wire.Plv, wire.Pin:
		return w.living(request.Player) != nil
	case wire.Sst:
		return !w.settings.LockSpeed && request.Number >= 1 && request.Number <= wire.MaxFrequency
	default:
		return true
	}
}

func (w *World) describe(b []byte, request *wire.GUILine) []byte {
	switch request.Tag {
	case wire.Msz:
		return wire.AppendMsz(b, w.size)
	case wire.Bct:
		return w.bct(b, request.At)
	case wire.Mct:
		return w.mct(b)
	case wire.Tna:
		return w.tna(b)
	case wire.Ppo:
		return ppo(b, w.living(request.Player))
	case wire.Plv:
		return plv(b, w.living(request.Player))
	case wire.Pin:
		return pin(b, w.living(request.Player))
	default:
		return wire.AppendFrequencyLine(b, wire.Sgt, w.frequency)
	}
}
