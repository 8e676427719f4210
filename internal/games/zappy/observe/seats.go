package observe

import (
	"cmp"
	"slices"
	"sort"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// A Seat says who plays on a connection.
type Seat struct {
	// Player is Nobody if the traffic does not tell. In a capture with no GUI,
	// players are numbered from 0 in the order of their joining.
	Player game.Player
	Ending Ending

	since int64 // The step in which the GUI first mentioned the player.
	fresh bool  // It joined while the GUI was listening.
}

// An Ending is the first sign that a player's connection gave of its end.
type Ending uint8

// The endings.
const (
	StillOpen Ending = iota
	ToldDead
	ClosedByClient
	ClosedByServer
)

const (
	trailLength = 24  // The deeds of a connection that it is known by.
	rivalMemory = 64  // The deeds of a player that are kept to compare with them.
	mostRivals  = 256 // The players that one connection is compared with.
)

// A deed is something that both a connection and the GUI show.
type deed struct {
	what   uint8
	step   int64 // For a connection, that of its command, which the GUI's line must follow.
	micros game.Time
}

const died = 0xff

func deedOf(verb wire.Verb, object wire.Resource) uint8 {
	switch verb {
	case wire.Forward, wire.Left, wire.Right, wire.Broadcast, wire.Incantation:
		return uint8(verb) << 3
	case wire.Take, wire.Set:
		return uint8(verb)<<3 | uint8(object)
	default:
		return 0
	}
}

func deedIn(e *game.Event) uint8 {
	switch e.Kind {
	case view.Move:
		return deedOf(wire.Forward, 0)
	case view.Turn:
		if wire.Facing(e.Args[1]).Left() == wire.Facing(e.Args[0]) {
			return deedOf(wire.Left, 0)
		}
		return deedOf(wire.Right, 0)
	case view.Take:
		return deedOf(wire.Take, wire.Resource(e.Args[0]))
	case view.Set:
		return deedOf(wire.Set, wire.Resource(e.Args[0]))
	case view.Broadcast:
		return deedOf(wire.Broadcast, 0)
	case view.RitualMember:
		return deedOf(wire.Incantation, 0)
	case view.Starved, view.Death:
		return died
	}
	return 0
}

// A debut is a player as of the GUI's first line about it. Some servers use a number twice.
type debut struct {
	step   int64
	player game.Player
}

// A suitor is a connection whose player is not settled.
type suitor struct {
	conn          game.Conn
	team          string
	slots         int
	named, seated int64       // The steps of its handshake.
	micros        game.Time   // When it was seated.
	fresh         bool        // The GUI saw it join.
	ended         int64       // The step in which it did, or 0.
	number        game.Player // Its place in the order of joining.
	replied       game.Time   // When it was last answered, or ended.
	trail         []deed
	deeds         int
	scores        []pairing // Final, once its trail is complete.
}

// A rival is a player whose connection is not settled.
type rival struct {
	debut
	team    string
	micros  game.Time // When it died.
	joined  game.Time // When it was first mentioned.
	pnw     bool      // A pnw announced it.
	settled bool
	dead    int64 // The step in which it died, or 0.
	trail   []deed
}

// The matcher works out which connection is which player. A team's name and the
// order of joining leave it open when several join at once, so it compares what
// each connection was told ok to with what the GUI saw each player do.
type matcher struct {
	suitors []*suitor // In order of joining.
	rivals  []*rival
	byConn  map[game.Conn]*suitor
	living  map[game.Player]*rival
	seats   map[game.Conn]Seat
	conns   map[debut]game.Conn
	joined  game.Player
	stale   bool // There is evidence that the seats do not reflect.
	step    int64
	micros  game.Time
}

func newMatcher() matcher {
	return matcher{
		byConn: map[game.Conn]*suitor{}, living: map[game.Player]*rival{},
		seats: map[game.Conn]Seat{}, conns: map[debut]game.Conn{},
	}
}

func (m *matcher) seat(conn game.Conn) Seat {
	if seat, ok := m.seats[conn]; ok {
		return seat
	}
	return Seat{Player: game.Nobody}
}

func (m *matcher) addSuitor(t *talk, slots int, step int64, micros game.Time, watched bool) {
	s := &suitor{
		conn: t.conn, team: t.team, slots: slots, named: t.named, seated: step, micros: micros,
		fresh: watched && !t.midway, number: m.joined,
	}
	m.joined++
	// Of two whose handshakes overlap, the one told of more slots came first.
	i := len(m.suitors)
	for j := i - 1; j >= 0 && m.suitors[j].seated > s.named; j-- {
		if other := m.suitors[j]; other.team == s.team && other.slots < slots {
			i = j
		}
	}
	m.suitors, m.byConn[t.conn], m.stale = slices.Insert(m.suitors, i, s), s, true
}

func (m *matcher) addRival(d debut, team string, micros game.Time, pnw bool) {
	r := &rival{debut: d, team: team, joined: micros, pnw: pnw}
	m.rivals, m.living[d.player], m.stale = append(m.rivals, r), r, true
}

func (m *matcher) replied(conn game.Conn, micros game.Time) {
	if s := m.byConn[conn]; s != nil {
		s.replied = micros
	}
}

func (m *matcher) lastReply(conn game.Conn) game.Time {
	if s := m.byConn[conn]; s != nil {
		return s.replied
	}
	return endOfTime
}

func (m *matcher) suitorDid(conn game.Conn, d deed) {
	s := m.byConn[conn]
	if s == nil || s.scores != nil {
		return
	}
	if s.deeds++; len(s.trail) < trailLength {
		s.trail, m.stale = append(s.trail, d), true
	}
	// A few deeds later, the GUI has surely shown the whole trail.
	if s.deeds >= trailLength+wire.QueueLimit {
		s.scores = m.score(s)
	}
}

func (m *matcher) playerDid(e *game.Event, step int64, micros game.Time) {
	r := m.living[e.Player]
	if r == nil {
		return
	}
	what := deedIn(e)
	if what == died {
		r.dead, r.micros = step, micros
		delete(m.living, e.Player)
	}
	if what == 0 || len(m.suitors) == 0 && len(r.trail) > wire.QueueLimit {
		return
	}
	if len(r.trail) >= 2*rivalMemory {
		r.trail = slices.Delete(r.trail, 0, rivalMemory)
	}
	r.trail, m.stale = append(r.trail, deed{what, step, micros}), len(m.suitors) > 0
}

func (m *matcher) end(conn game.Conn, how Ending, step int64, micros game.Time) {
	seat := m.seat(conn)
	seat.Ending = how
	m.seats[conn] = seat
	if s := m.byConn[conn]; s != nil && s.ended == 0 {
		s.ended = step
		s.replied = micros
	}
}

// suits reports whether a player can be that of a connection at all.
func (s *suitor) suits(r *rival) bool {
	if s.team != "" && r.team != "" && s.team != r.team {
		return false
	}
	if s.fresh {
		return r.step > s.named && (!r.pnw || r.joined-s.micros < 2*lag)
	}
	return r.dead == 0 || r.dead > s.seated
}

// score compares a connection with the players that suit it, in their order of joining.
func (m *matcher) score(s *suitor) []pairing {
	rivals := m.rivals
	if s.fresh {
		rivals = rivals[sort.Search(len(rivals), func(i int) bool { return rivals[i].step > s.named }):]
	}
	scores := []pairing{}
	for _, r := range rivals {
		if s.suits(r) {
			scores = append(scores, pairing{s, r, likeness(s.trail, r.trail)})
		}
		if len(scores) == mostRivals || s.fresh && r.joined-s.micros > 2*lag && r.pnw {
			break
		}
	}
	return scores
}

// likeness walks two trails in step, and scores the deeds that they share.
func likeness(told, shown []deed) (score int) {
	const (
		reach = 4      // How many of the player's deeds one of the connection's may skip.
		near  = 60_000 // In microseconds.
	)
	for _, d := range told {
		for len(shown) > 0 && (shown[0].step < d.step || shown[0].micros < d.micros-lag) {
			shown = shown[1:]
		}
		for i, other := range shown[:min(reach, len(shown))] {
			if gap := max(other.micros-d.micros, d.micros-other.micros); other.what == d.what && gap < lag {
				if score += reach - i; gap < near {
					score++
				}
				shown = shown[i+1:]
				break
			}
		}
	}
	return score
}

// passed reports whether enough has been read since a line for all that goes with it to have come.
func (m *matcher) passed(step int64, micros game.Time) bool {
	const steps = 1 << 16 // Where there are no times.
	return m.micros-micros > 4*lag || m.micros == 0 && m.step-step > steps
}

func (m *matcher) ripe(s *suitor) bool {
	return s.scores != nil || s.ended > 0 && m.passed(s.ended, s.replied)
}

// tidy forgets the players that no connection can claim any more, and reports
// whether enough connections have shown all that they will to be worth settling.
func (m *matcher) tidy(step int64, micros game.Time) bool {
	m.step, m.micros = step, micros
	m.rivals = slices.DeleteFunc(m.rivals, func(r *rival) bool {
		return r.dead > 0 && m.passed(r.dead, r.micros) && !slices.ContainsFunc(m.suitors, func(s *suitor) bool { return s.suits(r) })
	})
	ripe := 0
	for _, s := range m.suitors {
		if m.ripe(s) {
			ripe++
		}
	}
	worth := ripe > 0 && 4*ripe >= len(m.suitors)
	m.stale = m.stale || worth
	return worth
}

type pairing struct {
	suitor *suitor
	rival  *rival
	score  int
}

// match seats every suitor, likeliest pairs first, and reports whether a seat
// changed. Those whose evidence is complete keep their seats for good.
func (m *matcher) match(gui bool) (changed bool) {
	if !m.stale {
		return false
	}
	m.stale = false
	chosen, taken := map[*suitor]*rival{}, map[*rival]bool{}
	for _, p := range m.pairings() {
		if chosen[p.suitor] == nil && !taken[p.rival] {
			chosen[p.suitor], taken[p.rival] = p.rival, true
		}
	}
	for _, s := range m.suitors {
		r := chosen[s]
		if changed = m.assign(s, r, gui) || changed; !m.ripe(s) {
			continue
		}
		if delete(m.byConn, s.conn); r != nil {
			if r.settled = true; m.living[r.player] == r {
				delete(m.living, r.player)
			}
		}
	}
	m.suitors = slices.DeleteFunc(m.suitors, m.ripe)
	m.rivals = slices.DeleteFunc(m.rivals, func(r *rival) bool { return r.settled })
	return changed
}

// pairings returns the pairs that the evidence allows, likeliest first.
func (m *matcher) pairings() (pairings []pairing) {
	const convincing = 10 // The score of two deeds in step.
	for _, s := range m.suitors {
		scores := s.scores
		if scores == nil {
			scores = m.score(s)
		}
		for _, p := range scores {
			if !p.rival.settled && (s.fresh && p.rival.pnw || p.score >= convincing || len(scores) == 1 && s.team != "") {
				pairings = append(pairings, p)
			}
		}
	}
	// The sort is stable, so the order of joining breaks ties.
	slices.SortStableFunc(pairings, func(a, b pairing) int { return cmp.Compare(b.score, a.score) })
	return pairings
}

func (m *matcher) assign(s *suitor, r *rival, gui bool) (changed bool) {
	old := m.seat(s.conn)
	seat := Seat{Player: game.Nobody, Ending: old.Ending, fresh: s.fresh}
	if was := (debut{old.since, old.Player}); m.conns[was] == s.conn {
		delete(m.conns, was)
	}
	switch {
	case r != nil:
		seat.Player, seat.since, m.conns[r.debut] = r.player, r.step, s.conn
	case !gui:
		seat.Player, seat.since = s.number, -1
	}
	m.seats[s.conn] = seat
	return seat != old
}
