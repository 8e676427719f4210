package check

import (
	"cmp"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// No line says which connection is which player. The order of the joins
// settles most; those that joined together are told apart by what they do. One
// that cannot be told is left alone, since a wrong guess would accuse.

const (
	maxDeeds      = 96  // That are compared.
	maxCandidates = 256 // Players tried for one connection.
	clearMargin   = 3
	linkWindow    = 2 * second
)

// A deed is something that a player does in sight of the GUI.
type deed struct {
	tag      wire.Tag
	what     int32 // A verb for ppo, a resource, or the length of a text.
	from, to micros
	sure     bool
}

type suitor struct {
	k          *conn
	deeds      []deed
	candidates []candidate
	certain    bool // One of the candidates is its player.
}

type candidate struct {
	p     *player
	score int
}

func (c *checker) link() {
	suitors := c.suitors()
	deeds := make([][]deed, len(c.cast))
	var announced [wire.Tags]bool
	for i := range c.signs {
		announced[c.signs[i].tag] = announced[c.signs[i].tag] || !c.signs[i].asked
	}
	for _, s := range suitors {
		if s.certain && len(s.candidates) == 1 {
			continue
		}
		s.deeds = c.deedsOf(s.k)
		for i := range s.candidates {
			p := s.candidates[i].p
			if deeds[p.index] == nil {
				deeds[p.index] = c.deedsSeen(p)
			}
			s.candidates[i].score = likeness(s.deeds, deeds[p.index], &announced)
		}
	}
	for c.linkClear(suitors) {
	}
	c.linkByCount(suitors)
	if slices.ContainsFunc(c.players(), func(k *conn) bool { return k.player == nil && c.left(k) > c.from && c.at(k.admit) < c.to-c.patience }) {
		c.remark("Some connection could not be matched with a player of the GUI. Its Looks and sounds were not judged.")
	}
}

// suitors lists the players that each connection could be.
func (c *checker) suitors() []*suitor {
	teams := map[string][]*suitor{}
	var all []*suitor
	for _, k := range c.players() {
		if c.left(k) >= c.from-c.slack && c.joined(k) <= c.seen[len(c.seen)-1]+c.slack {
			s := &suitor{k: k}
			all, teams[k.team] = append(all, s), append(teams[k.team], s)
		}
	}
	born := map[string][]*player{}
	for _, p := range c.cast {
		born[p.team] = append(born[p.team], p)
	}
	for team, suitors := range teams {
		slices.SortFunc(suitors, func(a, b *suitor) int { return cmp.Compare(a.k.hello, b.k.hello) })
		if !c.proposeInOrder(suitors, born[team]) {
			for _, s := range suitors {
				c.proposeByTime(s, len(born[team]) > 0)
			}
		}
	}
	return all
}

// proposeInOrder handles a team whose every join was seen on both sides.
func (c *checker) proposeInOrder(suitors []*suitor, players []*player) bool {
	// The last joins may not have reached the GUI yet.
	for len(suitors) > len(players) && c.at(suitors[len(suitors)-1].k.hello)+c.patience > c.to {
		suitors = suitors[:len(suitors)-1]
		if n := len(suitors); n > 0 && c.at(suitors[n-1].k.admit)+c.patience > c.to {
			return false
		}
	}
	if len(suitors) != len(players) || slices.ContainsFunc(players, func(p *player) bool { return !p.fresh }) {
		return false
	}
	for i, s := range suitors {
		if s.k.hello == none || c.at(s.k.hello) > c.seen[players[i].born]+c.slack {
			return false
		}
	}
	for first := 0; first < len(suitors); {
		limit, admitted := first+1, suitors[first].k.admit
		for ; limit < len(suitors) && suitors[limit].k.hello < admitted; limit++ {
			admitted = max(admitted, suitors[limit].k.admit)
		}
		for i, s := range suitors[first:limit] {
			s.certain = limit-first <= maxCandidates
			low := first + max(0, min(i-maxCandidates/2, limit-first-maxCandidates))
			for _, p := range players[low:min(limit, low+maxCandidates)] {
				if c.seen[p.born] >= c.at(s.k.hello)-c.slack {
					s.candidates = append(s.candidates, candidate{p: p})
				}
			}
		}
		first = limit
	}
	return true
}

func (c *checker) proposeByTime(s *suitor, teamKnown bool) {
	k := s.k
	early := c.joined(k) <= c.from+c.slack
	for _, p := range c.cast {
		first := c.seen[p.signs[0]]
		switch {
		case len(s.candidates) == maxCandidates:
			return
		case p.born >= 0 && teamKnown && k.hello != none && p.team != k.team, first < c.joined(k)-c.slack:
		case !p.fresh && (early || p.born < 0), p.fresh && k.hello != none && first < max(c.at(k.admit), c.from)+linkWindow:
			s.candidates = append(s.candidates, candidate{p: p})
		}
	}
	// A greeting that lists players lists them all.
	s.certain = c.gui.greeted && k.admit != none && k.admit < c.gui.hello && c.left(k) > c.from+c.patience &&
		slices.ContainsFunc(s.candidates, func(m candidate) bool { return m.p.born >= 0 && !m.p.fresh })
	if s.certain {
		s.candidates = slices.DeleteFunc(s.candidates, func(m candidate) bool { return m.p.fresh })
	}
}

func (c *checker) deedsOf(k *conn) []deed {
	var deeds []deed
	for i := 0; i < len(k.orders) && len(deeds) < maxDeeds; i++ {
		o := &k.orders[i]
		d := deed{tag: announcement(o.Verb), what: int32(o.Object), from: c.at(o.sent) - c.slack, to: c.at(o.reply) + c.patience, sure: o.acted()}
		switch {
		case !o.acted() && !o.mayHaveActed() || c.at(o.reply) < c.from-c.patience:
			continue
		case o.Verb == wire.Forward || o.Verb == wire.Left || o.Verb == wire.Right:
			d.tag, d.what = wire.Ppo, int32(o.Verb)
		case o.Verb == wire.Broadcast:
			_, text := wire.ParseCommand(c.text(o.sent))
			d.what = digest(text)
		case d.tag == wire.NoTag || d.tag == wire.Pex:
			continue
		}
		d.sure = d.sure && c.at(o.sent) > c.from && d.to < c.to
		deeds = append(deeds, d)
	}
	if gone := c.left(k); gone < forever && len(deeds) < maxDeeds {
		deeds = append(deeds, deed{tag: wire.Pdi, from: gone - c.patience/8, to: gone + c.patience/8, sure: gone+c.patience < c.to})
	}
	return deeds
}

// digest sums up the first word of a text, which is all that some servers pass on.
func digest(text []byte) int32 {
	word, _ := wire.Word(text)
	var sum int32
	for _, b := range word {
		sum = sum*31 + int32(b)
	}
	return sum
}

func (c *checker) deedsSeen(p *player) []deed {
	deeds := []deed{}
	var last *sign
	for _, i := range p.signs {
		g := &c.signs[i]
		d := deed{tag: g.tag, from: c.seen[i], sure: true}
		switch g.tag {
		case wire.Pnw, wire.Ppo:
			before := last
			switch last = g; {
			case before == nil || g.x == before.x && g.y == before.y && g.facing == before.facing:
				continue
			case g.facing == before.facing:
				d.what, d.sure = int32(wire.Forward), false // Or a push.
			case g.facing == before.facing.Left():
				d.what = int32(wire.Left)
			default:
				d.what = int32(wire.Right)
			}
		case wire.Pgt, wire.Pdr:
			d.what = g.n
		case wire.Pbc:
			d.what = digest(c.slice(g.text))
		case wire.Pfk, wire.Pdi:
		default:
			continue
		}
		if deeds = append(deeds, d); len(deeds) == maxDeeds {
			break
		}
	}
	return deeds
}

// likeness scores how well what the GUI saw follows what a connection did.
func likeness(did, seen []deed, announced *[wire.Tags]bool) int {
	score, next := 0, 0
	for _, s := range seen {
		if next == len(did) && len(did) == maxDeeds {
			return score
		}
		i := next
		for i < len(did) && did[i].from <= s.from && (did[i].tag != s.tag || did[i].what != s.what || did[i].to < s.from) {
			i++
		}
		switch {
		case i < len(did) && did[i].from <= s.from:
			score += 2 - 2*count(did[next:i], func(d deed) bool { return d.sure && announced[d.tag] })
			next = i + 1
		case s.sure:
			score -= 3
		default:
			score--
		}
	}
	if len(seen) < maxDeeds {
		score -= 2 * count(did[next:], func(d deed) bool { return d.sure && announced[d.tag] })
	}
	return score
}

// linkClear links every pair that fits each other clearly best, and reports whether there was one.
func (c *checker) linkClear(suitors []*suitor) bool {
	type bids struct{ best, second, n int }
	offers := make([]bids, len(c.cast))
	for _, s := range suitors {
		s.candidates = slices.DeleteFunc(s.candidates, func(m candidate) bool { return s.k.player != nil || m.p.conn != nil })
		slices.SortStableFunc(s.candidates, func(a, b candidate) int { return b.score - a.score })
		for _, m := range s.candidates {
			b := &offers[m.p.index]
			switch b.n++; {
			case b.n == 1:
				b.best, b.second = m.score, -1<<20
			case m.score > b.best:
				b.best, b.second = m.score, b.best
			default:
				b.second = max(b.second, m.score)
			}
		}
	}
	progress := false
	for _, s := range suitors {
		if len(s.candidates) == 0 || s.candidates[0].p.conn != nil {
			continue
		}
		m, alone := s.candidates[0], len(s.candidates) == 1
		b := offers[m.p.index]
		clearly := (alone || m.score >= s.candidates[1].score+clearMargin) && m.score >= b.second+clearMargin
		if s.certain && (alone || clearly) || clearly && (m.score >= 2*clearMargin || m.score >= 0 && c.joinedAs(s, m.p)) {
			s.k.player, m.p.conn, progress = m.p, s.k, true
		}
	}
	return progress
}

// joinedAs reports whether a player was announced just as a connection was let in, and no other was.
func (c *checker) joinedAs(s *suitor, p *player) bool {
	near := func(m candidate) bool { return m.p.fresh && c.seen[m.p.born] < c.at(s.k.admit)+c.patience }
	return s.k.admit != none && near(candidate{p: p}) && count(s.candidates, near) == 1 && c.at(s.k.admit)+c.patience < c.to
}

// linkByCount orders those that joined together and then did the same by the slot counts that they were sent.
func (c *checker) linkByCount(suitors []*suitor) {
	for _, s := range suitors {
		if !s.certain || s.k.player != nil || len(s.candidates) < 2 || !s.candidates[0].p.fresh {
			continue
		}
		var players []*player
		for _, m := range s.candidates {
			players = append(players, m.p)
		}
		slices.SortFunc(players, func(a, b *player) int { return int(a.born - b.born) })
		rivals := slices.DeleteFunc(slices.Clone(suitors), func(r *suitor) bool {
			return r.k.player != nil || !slices.ContainsFunc(r.candidates, func(m candidate) bool { return slices.Contains(players, m.p) })
		})
		slices.SortFunc(rivals, func(a, b *suitor) int { return cmp.Compare(c.lines[b.k.admit].n, c.lines[a.k.admit].n) })
		if !c.countsOrder(rivals, players) {
			continue
		}
		for i, r := range rivals {
			r.k.player, players[i].conn = players[i], r.k
		}
	}
}

func (c *checker) countsOrder(rivals []*suitor, players []*player) bool {
	if len(rivals) != len(players) {
		return false
	}
	for i, r := range rivals {
		if players[i].conn != nil || i > 0 && c.lines[r.k.admit].n == c.lines[rivals[i-1].k.admit].n ||
			!slices.ContainsFunc(r.candidates, func(m candidate) bool { return m.p == players[i] }) {
			return false
		}
	}
	return !slices.ContainsFunc(c.signs[players[0].born:players[len(players)-1].born], func(g sign) bool { return g.tag == wire.Enw || g.tag == wire.Pdi })
}
