package observe

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// together is the microseconds within which the lines about one push are read.
const together = 100_000

// A shift is half of a player's change of tile: the GUI's ppo before a pex, or
// the player's own "eject:" or ok to a Forward.
type shift struct {
	micros  game.Time
	step    int64
	shown   bool        // It is the ppo,
	ejector game.Player // and this player's pex followed.
	walked  bool        // It is the ok, or a ppo that a Forward would explain.
}

// ejected hints at the lines that an Eject explains. A player who faced that way
// may have walked off by itself, which only its own connection can tell.
func (s *Survey) ejected(ejector *player) {
	upsets, _ := s.scout.victims(ejector)
	for _, u := range upsets {
		s.addHint(u.step, ejector.ID)
		victim := s.scout.player(u.player)
		if victim == nil || !s.evidence.players {
			continue
		}
		if conn := s.connOf(victim, u.walked); conn != 0 {
			s.shown(conn, shift{s.micros, u.step, true, ejector.ID, u.walked})
		}
	}
}

// connOf returns the connection of one of the scout's players, or 0. To bring the seats up
// to date is costly, so it is done only if the answer is missing, or matters and is in doubt.
func (s *Survey) connOf(p *player, matters bool) game.Conn {
	const pause = 16 // In steps.
	conn := s.traffic.ConnOf(int(p.ID), p.since+1)
	if s.step-s.seatedAt < pause || conn != 0 && (!matters || s.traffic.Seat(conn).Sure) {
		return conn
	}
	s.traffic.UpdateSeats()
	s.seatedAt = s.step
	return s.traffic.ConnOf(int(p.ID), p.since+1)
}

// recent returns the shifts of a connection that may still find their other half.
func (s *Survey) recent(conn game.Conn) []shift {
	shifts := slices.DeleteFunc(s.shifts[conn], func(old shift) bool { return s.micros-old.micros > together })
	return slices.Delete(shifts, 0, max(0, len(shifts)-wire.QueueLimit))
}

// shown takes the ppo of a likely victim.
func (s *Survey) shown(conn game.Conn, ppo shift) {
	shifts := s.recent(conn)
	told := slices.IndexFunc(shifts, func(old shift) bool { return !old.shown && !old.walked })
	switch {
	case told >= 0:
		shifts = slices.Delete(shifts, told, told+1)
	case ppo.walked && slices.ContainsFunc(shifts, func(old shift) bool { return !old.shown && old.step > ppo.step }):
		s.addHint(ppo.step, game.Nobody)
	default:
		shifts = append(shifts, ppo)
	}
	s.shifts[conn] = shifts
	if told < 0 && ppo.walked && slices.ContainsFunc(shifts, func(old shift) bool { return !old.shown }) {
		s.addHint(ppo.step, game.Nobody) // Unless an "eject:" is on its way.
	}
}

// shifted takes a player's "eject:", or its ok to a Forward.
func (s *Survey) shifted(conn game.Conn, walked bool) {
	shifts := s.recent(conn)
	i := slices.IndexFunc(shifts, func(old shift) bool { return old.shown && (old.walked || !walked) })
	switch {
	case i < 0:
		s.shifts[conn] = append(shifts, shift{micros: s.micros, step: s.step, walked: walked})
		return
	case !walked:
		s.addHint(shifts[i].step, shifts[i].ejector)
	case slices.ContainsFunc(shifts, func(old shift) bool { return !old.shown }):
		// It walked a moment ago too, so this ok may be for a later Forward.
	default:
		s.addHint(shifts[i].step, game.Nobody)
	}
	s.shifts[conn] = slices.Delete(shifts, i, i+1)
}
