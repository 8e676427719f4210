package rules

import (
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/wire"
)

// prompt sends a player their position, and then the turn to play or the outcome.
func (s step) prompt(p *player) {
	if p.conn == 0 {
		return
	}
	b := s.position(s.out.Begin(p.conn), p)
	if s.phase == over {
		b = fmt.Appendf(b, "%s %d", wire.Over, s.turn)
		for i := range s.players {
			if s.players[i].won {
				b = fmt.Appendf(b, " %d", s.players[i].id)
			}
		}
	} else {
		left := game.Time(0)
		if s.due != game.Never {
			left = s.due - s.now
		}
		b = fmt.Appendf(b, "%s %d %d", wire.Turn, s.turn, left)
	}
	s.out.End(append(b, '\n'))
}

// look sends a player their position again, or the cheat view.
func (s step) look(p *player, cheat bool) (string, *refusal) {
	switch {
	case s.phase == lobby:
		return "", refuse("not-started", "the game has not started")
	case !cheat:
		s.out.End(s.position(s.out.Begin(p.conn), p))
		return "that is your position", nil
	case s.phase != over && (!s.settings.Solo || p.id != 1):
		return "", refuse("no-cheat", "the cheat view is only for solo games, and for games that are over")
	}
	s.out.End(s.truth(s.out.Begin(p.conn)))
	return "that is the whole galaxy", nil
}

// position appends all that a player sees: their own planets and ships, and the owners of
// the sectors that they have explored.
func (w *World) position(dst []byte, p *player) []byte {
	dst = append(dst, wire.Position...)
	for at := range wire.Sector(wire.Sectors) {
		if at.Column() == 0 {
			dst = fmt.Appendf(dst, "\n%s %d ", wire.Map, at.Row())
		}
		dst = append(dst, w.cell(p, at))
	}
	if dst = append(dst, '\n'); p.home != wire.Nowhere {
		dst = fmt.Appendf(dst, "%s %s\n", wire.Home, p.home.Words())
	}
	if w.settings.Economy {
		dst = fmt.Appendf(dst, "%s %d\n", wire.Treasury, p.treasury)
	}
	for at := range wire.Sector(wire.Sectors) {
		here := &w.sectors[at]
		if here.owner == p.id {
			dst = appendFleet(w.appendPlanet(dst, at), wire.Queued, at, here.Queued)
		}
		if here.holder == p.id {
			dst = appendFleet(dst, wire.Stays, at, here.ships)
		}
		dst = appendFleet(dst, wire.Sent, at, p.sent[at])
	}
	return dst
}

func (w *World) cell(p *player, at wire.Sector) byte {
	switch here := &w.sectors[at]; {
	case p.knows[at] == unexplored:
		return wire.Unexplored
	case p.knows[at] == tied:
		return wire.Tied
	case !here.hasPlanet():
		return wire.Void
	case here.owner == 0:
		return wire.Unowned
	default:
		return '0' + byte(here.owner)
	}
}

func (w *World) appendPlanet(dst []byte, at wire.Sector) []byte {
	planet, mode := &w.sectors[at], wire.Auto
	if planet.Manual {
		mode = "manual"
	}
	dst = fmt.Appendf(dst, "%s %s %d %d %s %v", wire.Owned, at.Words(), planet.Income, planet.Stock, mode, planet.Builds)
	if w.settings.Economy {
		temperature, gravity := planet.Climate()
		dst = fmt.Appendf(dst, " %d %s %s", planet.Ore, temperature, gravity)
	}
	return append(dst, '\n')
}

func appendFleet(dst []byte, word string, at wire.Sector, fleet wire.Fleet) []byte {
	for kind, n := range fleet.All() {
		dst = fmt.Appendf(dst, "%s %s %d %v\n", word, at.Words(), n, kind)
	}
	return dst
}

// truth appends the cheat view, which shows the whole galaxy.
func (w *World) truth(dst []byte) []byte {
	fact := func(what string, at wire.Sector, seat game.Player, ships int) {
		dst = fmt.Appendf(dst, "%s %s %s %d %d\n", wire.Truth, what, at.Words(), seat, ships)
	}
	for at := range wire.Sector(wire.Sectors) {
		here := &w.sectors[at]
		if here.hasPlanet() {
			fact(wire.Owned, at, here.owner, 0)
		}
		if here.holder != 0 {
			fact(wire.Stays, at, here.holder, here.ships.Total())
		}
		for i := range w.players {
			p := &w.players[i]
			if p.home == at {
				fact(wire.Home, at, p.id, 0)
			}
			if ships := p.sent[at].Total(); ships > 0 {
				fact(wire.Sent, at, p.id, ships)
			}
		}
	}
	return dst
}
