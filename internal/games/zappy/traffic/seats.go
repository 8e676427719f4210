package traffic

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"math"
	"slices"
	"sort"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// A Seat says who plays on a connection.
type Seat struct {
	// Player is Nobody if the traffic does not tell. In a log with no GUI, players are
	// numbered from 0 in the order of their joining.
	Player game.Player
	Since  int64 // The index of the GUI's first line about the player, or 0.
	Sure   bool  // No other player fits nearly as well.
	Ending Ending
}

const (
	trailLength = 32  // The deeds of a connection that it is known by.
	trailMemory = 128 // The deeds of a player that are kept to compare with them.
	mostRivals  = 256 // The players that one connection is compared with.
	// lag is how far apart a reply and the GUI's line about the same thing may be read.
	lag = 500 * Millisecond
)

// A deed is something that both a connection and the GUI show.
type deed struct {
	verb   wire.Verb // NoVerb stands for dying.
	object wire.Resource
	index  int64 // For a connection, that of its command, which the GUI's line must follow.
	at     Micros
}

// textMark stands for a broadcast's text in a deed. It goes by the first word, which a server is least likely to change.
func textMark(text []byte) wire.Resource {
	word, _ := wire.Word(bytes.Trim(text, ` "`))
	return wire.Resource(crc32.ChecksumIEEE(word) & math.MaxUint8)
}

// shownVerbs are the commands that a GUI may be told of.
var shownVerbs = [wire.Verbs]bool{
	wire.NoVerb: true, wire.Forward: true, wire.Left: true, wire.Right: true, wire.Take: true, wire.Set: true,
	wire.Broadcast: true, wire.Incantation: true,
}

// A claimant is a connection whose player is not settled.
type claimant struct {
	conn            game.Conn
	team            string
	slots           int
	named, admitted int64 // The indexes of its handshake.
	at              Micros
	fresh           bool // The GUI was listening when it joined.
	number          game.Player
	trail           []deed
	complete        Micros // When its trail stopped growing, or Forever.
}

// A candidate is a player whose connection is not settled.
type candidate struct {
	id           int
	since        int64
	team         string
	joined, died Micros
	pnw, taken   bool
	trail        []deed
}

// The matcher works out which connection is which player. A team's name and the order of
// joining leave it open when several join at once, so it compares what each connection
// was told ok to with what the GUI saw each player do.
type matcher struct {
	claimants  []*claimant // In order of joining.
	candidates []*candidate
	byConn     map[game.Conn]*claimant
	living     map[int]*candidate // A nil entry is a player that is settled.
	seats      map[game.Conn]Seat
	conns      map[int][]game.Conn // By player. Some may be out of date.
	shown      [wire.Verbs]bool
	joined     game.Player
	now        Micros
	revised    int64 // The first line about a seat that has changed, or 0.
}

func newMatcher() matcher {
	return matcher{byConn: map[game.Conn]*claimant{}, living: map[int]*candidate{}, seats: map[game.Conn]Seat{}, conns: map[int][]game.Conn{}}
}

func (m *matcher) seat(conn game.Conn) Seat {
	if seat, ok := m.seats[conn]; ok {
		return seat
	}
	return Seat{Player: game.Nobody}
}

func (m *matcher) connOf(player int, index int64) (found game.Conn) {
	var since int64
	for _, conn := range m.conns[player] {
		if seat := m.seats[conn]; int(seat.Player) == player && seat.Since <= index && seat.Since > since {
			found, since = conn, seat.Since
		}
	}
	return found
}

func (m *matcher) admitted(e *Event, watched bool) {
	c := &claimant{
		conn: e.Conn.ID, team: e.Conn.Team, slots: e.Reply.N, named: e.Line.Index, admitted: e.Line.Index, at: e.Line.At,
		fresh: watched && !e.Conn.Midway, number: m.joined, complete: Forever,
	}
	if m.joined++; e.Conn.Hello != nil {
		c.named = e.Conn.Hello.Index
	}
	// Of two whose handshakes overlap, the one told of more slots came first.
	i := len(m.claimants)
	for j := i - 1; j >= 0 && m.claimants[j].admitted > c.named; j-- {
		if other := m.claimants[j]; other.team == c.team && other.slots < c.slots {
			i = j
		}
	}
	m.claimants, m.byConn[c.conn] = slices.Insert(m.claimants, i, c), c
}

func (m *matcher) connDid(e *Event, d deed) {
	if c := m.byConn[e.Conn.ID]; c != nil && shownVerbs[d.verb] && c.complete == Forever {
		d.at = e.Line.At
		if c.trail = append(c.trail, d); len(c.trail) == trailLength || d.verb == wire.NoVerb {
			c.complete = d.at
		}
	}
}

func (m *matcher) closed(e *Event) {
	if e.Conn.Role == game.Playing {
		m.connDid(e, deed{})
		seat := m.seat(e.Conn.ID)
		seat.Ending = e.Conn.Ending
		m.seats[e.Conn.ID] = seat
	}
}

// announced takes a line of the leading GUI. For a ppo, moved is the command that it shows.
func (m *matcher) announced(e *Event, moved wire.Verb) {
	sign := e.Sign
	d := deed{verb: moved, object: sign.Resource, index: e.Line.Index, at: e.Line.At}
	switch sign.Tag {
	case wire.Pnw:
		if c, known := m.living[sign.Player]; known && c != nil && !c.pnw {
			c.team, c.pnw = string(sign.Text), e.Line.At-c.joined < lag
		} else if !known {
			if c := m.mention(sign.Player, e.Line); c != nil {
				c.team, c.pnw = string(sign.Text), true
			}
		}
		return
	case wire.Pic:
		for _, id := range sign.Members {
			m.playerDid(id, e.Line, deed{verb: wire.Incantation, index: d.index, at: d.at})
		}
		return
	case wire.Pgt:
		d.verb = wire.Take
	case wire.Pdr:
		d.verb = wire.Set
	case wire.Pbc:
		d.verb, d.object = wire.Broadcast, textMark(sign.Text)
	case wire.Pdi:
		if c := m.living[sign.Player]; c != nil {
			c.died = d.at
			m.playerDid(sign.Player, e.Line, d)
		}
		delete(m.living, sign.Player)
		return
	default:
	}
	if d.verb != wire.NoVerb {
		m.playerDid(sign.Player, e.Line, d)
	}
}

func (m *matcher) mention(id int, line *Line) *candidate {
	c, known := m.living[id]
	if !known && len(m.living) < maxPlayers {
		c = &candidate{id: id, since: line.Index, joined: line.At, died: Forever}
		m.living[id], m.candidates = c, append(m.candidates, c)
	}
	return c
}

func (m *matcher) playerDid(id int, line *Line, d deed) {
	m.shown[d.verb] = true
	if c := m.mention(id, line); c != nil {
		// A waiting claimant needs the deeds from its own start on.
		if len(c.trail) >= trailMemory && (len(m.claimants) == 0 || c.trail[trailMemory/2].at < m.claimants[0].at-lag) {
			c.trail = slices.Delete(c.trail, 0, trailMemory/2)
		}
		if len(c.trail) < trailMemory {
			c.trail = append(c.trail, d)
		}
	}
}

// suits reports whether a player can be that of a connection at all.
func (c *claimant) suits(p *candidate) bool {
	if p.taken || c.team != "" && p.team != "" && c.team != p.team {
		return false
	}
	if c.fresh {
		return p.since > c.named && (!p.pnw || p.joined-c.at < 2*lag)
	}
	return p.died > c.at-lag
}

// likeness walks two trails in step, and scores the deeds that they share.
func (m *matcher) likeness(told, shown []deed) (score, most int) {
	const reach, near = 4, 60 * Millisecond
	for _, d := range told {
		if !m.shown[d.verb] {
			continue
		}
		for most += reach; len(shown) > 0 && (shown[0].index < d.index || shown[0].at < d.at-lag); {
			shown = shown[1:]
		}
		for i, other := range shown[:min(reach, len(shown))] {
			if gap := max(other.at-d.at, d.at-other.at); other.verb == d.verb && other.object == d.object && gap < lag {
				if score += reach - i; gap < near {
					score++
				}
				shown = shown[i+1:]
				break
			}
		}
	}
	return score, most
}

func (m *matcher) ripe(c *claimant) bool { return m.now-c.complete > 4*lag }

// tidy settles the connections that have shown all that they will, and forgets the players that none can claim.
func (m *matcher) tidy(now Micros, gui bool) {
	const batch = 4
	m.now = now
	ripe := 0
	for _, c := range m.claimants {
		if m.ripe(c) {
			ripe++
		}
	}
	if ripe > 0 && batch*ripe >= len(m.claimants) {
		m.match(gui, true)
	}
	m.candidates = slices.DeleteFunc(m.candidates, func(p *candidate) bool {
		return p.taken || now-p.died > 4*lag && !slices.ContainsFunc(m.claimants, func(c *claimant) bool { return c.suits(p) })
	})
}

type pair struct {
	c           *claimant
	p           *candidate
	score, most int
}

func (m *matcher) pairs() (pairs []pair) {
	for _, c := range m.claimants {
		candidates, n := m.candidates, 0
		if c.fresh {
			candidates = candidates[sort.Search(len(candidates), func(i int) bool { return candidates[i].since > c.named }):]
		}
		for _, p := range candidates {
			if c.suits(p) {
				score, most := m.likeness(c.trail, p.trail)
				pairs, n = append(pairs, pair{c, p, score, most}), n+1
			}
			if n == mostRivals || c.fresh && p.pnw && p.joined-c.at > 2*lag {
				break
			}
		}
	}
	// The sort is stable, so the order of joining breaks ties.
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.score, a.score) })
	return pairs
}

// match seats every claimant, likeliest pairs first. With settle, those that are ripe keep their
// seats for good. Without it, the call has no effect on later ones.
func (m *matcher) match(gui, settle bool) {
	const convincing = 10 // The score of two deeds in step.
	pairs := m.pairs()
	chosen, owner := map[*claimant]pair{}, map[*candidate]*claimant{}
	for _, p := range pairs {
		plausible := p.c.fresh && p.p.pnw || p.score >= convincing && 2*p.score >= p.most || p.c.team != "" && p.p.pnw
		if _, seated := chosen[p.c]; !seated && owner[p.p] == nil && plausible {
			chosen[p.c], owner[p.p] = p, p.c
		}
	}
	contested := contests(pairs, chosen, owner)
	for _, c := range m.claimants {
		seat := Seat{Player: game.Nobody, Ending: m.seats[c.conn].Ending}
		if p, seated := chosen[c]; seated {
			seat.Player, seat.Since = game.Player(p.p.id), p.p.since
			seat.Sure = !contested[c] && (c.fresh && p.p.pnw && (p.most < 4*convincing || 3*p.score >= p.most) || p.score >= 2*convincing && 4*p.score >= 3*p.most)
			if !slices.Contains(m.conns[p.p.id], c.conn) {
				m.conns[p.p.id] = append(m.conns[p.p.id], c.conn)
			}
			if p.p.taken = settle && m.ripe(c); p.p.taken && m.living[p.p.id] == p.p {
				m.living[p.p.id] = nil
			}
		} else if !gui {
			seat.Player = c.number
		}
		if old := m.seat(c.conn); old.Player != seat.Player || old.Since != seat.Since {
			for _, index := range [...]int64{c.named, old.Since, seat.Since} {
				revise(&m.revised, index)
			}
		}
		if m.seats[c.conn] = seat; settle && m.ripe(c) && m.byConn[c.conn] == c {
			delete(m.byConn, c.conn)
		}
	}
	if settle {
		m.claimants = slices.DeleteFunc(m.claimants, m.ripe)
	}
}

// contests finds the claimants for which another player fits nearly as well as the chosen one.
func contests(pairs []pair, chosen map[*claimant]pair, owner map[*candidate]*claimant) map[*claimant]bool {
	const margin = 4
	contested := map[*claimant]bool{}
	for _, other := range pairs {
		mine, seated := chosen[other.c]
		rival := owner[other.p]
		switch theirs := chosen[rival]; {
		case rival == other.c:
		case !seated:
			if rival != nil && other.score+margin > theirs.score {
				contested[rival] = true
			}
		case other.score+margin <= mine.score:
		case rival == nil:
			contested[other.c] = true
		case other.c.fresh && rival.fresh && (other.c.admitted < rival.named && mine.p.since < other.p.since || rival.admitted < other.c.named && other.p.since < mine.p.since):
			// One had joined before the other asked, and the GUI saw them in that order.
		case other.score+margin > theirs.score || mine.most <= theirs.most:
			contested[other.c] = true
		}
	}
	return contested
}
