package rules

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/snap"
)

// flags lists the state's flags in the order of a snapshot.
func (s *state) flags() []*bool {
	return []*bool{&s.drawn, &s.held, &s.paused, &s.noHunger, &s.noRefill, &s.over, &s.quit}
}

// Snapshot implements [game.Machine]. Times are written relative to now, and
// numbers in a rising list as the gap from the one before, which keeps them short.
func (w *World) Snapshot(dst []byte) []byte {
	dst = snap.Int(snap.Int(dst, w.now), w.frequency)
	for _, flag := range w.flags() {
		dst = snap.Bool(dst, *flag)
	}
	dst = snap.Text(dst, w.winner)
	dst = snap.Int(snap.Int(snap.Int(dst, w.nextPlayer), w.nextEgg), w.nextRitual)
	dst = snap.Int(dst, w.refill.due-w.now)
	for i := range w.tiles {
		dst = saveStock(dst, &w.tiles[i].stock)
	}
	return w.saveTimers(w.saveClients(w.saveRituals(w.savePlayers(w.saveEggs(dst)))))
}

// saveStock writes which counts are not zero, as one byte, and then those counts.
func saveStock(dst []byte, s *wire.Stock) []byte {
	mask := len(dst)
	dst = append(dst, 0)
	for r, n := range s {
		if n != 0 {
			dst[mask] |= 1 << r
			dst = snap.Int(dst, n)
		}
	}
	return dst
}

func (w *World) saveEggs(dst []byte) []byte {
	dst = snap.Len(dst, len(w.eggs))
	last := int32(-1)
	for _, e := range w.eggs {
		dst = snap.Int(snap.Int(snap.Int(snap.Int(dst, e.id-last), e.parent), e.tile), e.team)
		last = e.id
	}
	return dst
}

func (w *World) savePlayers(dst []byte) []byte {
	dst = snap.Len(dst, len(w.players))
	last := game.Nobody
	for _, p := range w.players {
		dst = snap.Int(snap.Int(dst, p.id-last), p.conn)
		dst = snap.Int(snap.Int(dst, p.team), p.level)
		dst = snap.Int(snap.Int(dst, w.size.Index(p.at)), p.facing)
		dst = saveStock(dst, &p.inventory)
		dst = snap.Int(snap.Int(dst, p.born), p.meal.due-w.now)
		dst = snap.Bool(snap.Int(dst, p.queued), p.started)
		for i := range p.queued {
			o := p.order(i)
			dst = snap.Int(snap.Int(snap.Int(dst, o.Verb), o.Object), o.Flaw)
			dst = snap.Text(snap.Int(dst, o.left), o.text)
		}
		last = p.id
	}
	return dst
}

func (w *World) saveRituals(dst []byte) []byte {
	dst = snap.Len(dst, len(w.pending))
	last := int32(-1)
	for _, r := range w.pending {
		dst = snap.Int(snap.Int(snap.Int(dst, r.id-last), w.size.Index(r.at)), r.level)
		dst = snap.Int(snap.Int(snap.Int(dst, r.caller), r.team), r.start)
		dst = snap.Len(dst, len(r.members))
		for _, id := range r.members {
			dst = snap.Int(dst, id)
		}
		last = r.id
	}
	return dst
}

// saveClients writes the connections that are not players.
func (w *World) saveClients(dst []byte) []byte {
	var last game.Conn
	for _, conn := range w.conns() {
		if c := w.clients[conn]; c.player == nil {
			dst = snap.Len(snap.Bool(snap.Int(dst, conn-last), c.role == game.Spectating), len(c.early))
			for _, line := range c.early {
				dst = snap.Text(dst, line)
			}
			last = conn
		}
	}
	return snap.Int(dst, 0)
}

// saveTimers writes the armed timers in the order of their firing.
func (w *World) saveTimers(dst []byte) []byte {
	timers := w.timers.sorted()
	dst = snap.Len(dst, len(timers))
	last := w.now
	for _, t := range timers {
		dst = snap.Int(snap.Int(dst, t.kind), t.due-last)
		switch {
		case t.player != nil:
			dst = snap.Int(dst, t.player.id)
		case t.ritual != nil:
			dst = snap.Int(dst, t.ritual.id)
		}
		last = t.due
	}
	return dst
}
