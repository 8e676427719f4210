package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// A team's slots are a base, plus its forks, less its joins and its eggs
// destroyed. Each count that a client is sent narrows what the base can be.

type countKind uint8

const (
	countAsked   countKind = iota // By Connect_nbr.
	countJoined                   // In a handshake.
	countRefused                  // A refusal says 0.
)

// A headcount is a line that gives a team's free slots.
type headcount struct {
	kind      countKind
	n         int
	span      span
	at, asked ref
}

// A nursery is what happened to one team's slots.
type nursery struct {
	forks, joins, broken tally
	gains, losses        tally // Those that may or may not have happened.
	deaths               tally
	counts               []headcount
}

// bounds returns how far the slots may have moved from their base during a span.
func (n *nursery) bounds(s span) (low, high int) {
	over := func(t *tally) int { return below(t.his, s.lo) }
	begun := func(t *tally) int { return below(t.los, s.hi+1) }
	return over(&n.forks) - begun(&n.joins) - begun(&n.broken), begun(&n.forks) - over(&n.joins) - over(&n.broken)
}

func (c *checker) judgeSlots() {
	teams := map[string]*nursery{}
	for _, k := range c.players() {
		teams[c.teamOf(k)] = &nursery{}
	}
	for _, r := range c.refusals {
		if slices.Contains(c.flags.Teams, r.team) && teams[r.team] == nil {
			teams[r.team] = &nursery{}
		}
	}
	delete(teams, "")
	if c.gui.garbled[wire.Pnw] || c.gui.garbled[wire.Enw] || c.gui.garbled[wire.Edi] {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(teams)) {
		n := teams[name]
		c.addPlayers(n, name)
		c.addEggs(n, name)
		c.addCounts(n, name)
		for _, t := range []*tally{&n.forks, &n.joins, &n.broken, &n.gains, &n.losses, &n.deaths} {
			t.seal()
		}
		slices.SortStableFunc(n.counts, func(a, b headcount) int { return cmp.Compare(a.span.lo, b.span.lo) })
		c.judgeCounts(n)
	}
}

func (c *checker) teamOf(k *conn) string {
	if k.team == "" && k.player != nil {
		return k.player.team
	}
	return k.team
}

func (c *checker) addPlayers(n *nursery, team string) {
	for _, p := range c.cast {
		own := p.team == team
		if p.conn != nil && p.conn.team != "" {
			own = p.conn.team == team
		}
		switch {
		case own && p.fresh && p.conn != nil && p.conn.hello != none:
			n.joins.add(instant(momentOf(p.born)))
		case own && p.fresh:
			n.joins.add(span{p.life.lo, momentOf(p.born) + 8})
		case p.born < 0:
			n.losses.add(span{c.notBefore(c.soonest[p.signs[0]]), momentOf(p.signs[0])})
		}
		if (own || p.born < 0) && (p.died >= 0 || p.surely.hi < dusk) {
			n.deaths.add(span{p.surely.hi, dusk})
		}
	}
	for _, k := range c.players() {
		if c.teamOf(k) != team && c.teamOf(k) != "" {
			continue
		}
		if k.hello != none && (k.player == nil || !k.player.fresh) {
			n.losses.add(span{c.notBefore(c.at(k.hello)), c.notAfter(c.at(k.admit))})
		}
		if k.player == nil && c.left(k) < forever {
			n.deaths.add(span{c.notBefore(c.left(k) - c.patience), dusk})
		}
		for i := range k.orders {
			o := &k.orders[i]
			s := span{o.span.lo, c.notAfter(c.at(o.reply))}
			switch {
			case o.Verb != wire.Fork:
			case o.acted() && k.player != nil && c.at(o.sent) > c.from && c.teamOf(k) == team:
				if o.sign >= 0 {
					s = instant(momentOf(o.sign))
				}
				n.forks.add(s)
			case o.unsure:
				_, end := c.doubtBounds(k, i)
				n.gains.add(span{s.lo, c.notAfter(end)})
			case o.fate != refused:
				n.gains.add(s)
			}
		}
	}
	for _, r := range c.hopefuls {
		if r.team == team {
			n.losses.add(span{c.notBefore(c.at(r.hello)), dusk})
		}
	}
}

func (c *checker) addEggs(n *nursery, team string) {
	for _, e := range c.eggs {
		if e.team != team && e.team != "" {
			continue
		}
		if e.laid >= 0 && int(e.laid) >= c.gui.greeting && !c.signs[e.laid].claimed {
			s := span{c.eggLeg(e).maybe.lo, momentOf(e.laid)}
			if who := c.signs[e.laid].who; who >= 0 && e.team == team && c.cast[who].conn == nil {
				n.forks.add(s)
			} else {
				n.gains.add(s)
			}
		}
		if !e.destroyed {
			if e.gone < 0 && e.doubt < dusk {
				n.losses.add(span{e.doubt, e.doubt + 64})
			}
			continue
		}
		s := span{c.notBefore(c.soonest[e.gone] - c.clock.longest(7, c.seen[e.gone], c.seen[e.gone])), momentOf(e.gone)}
		if e.team == team && !e.wrongly {
			n.broken.add(s)
		} else {
			n.losses.add(s)
		}
	}
	// An Eject may destroy eggs that the GUI never knew of, or is not told of.
	for _, x := range c.ejections {
		if !c.eggsKnown || c.failed[ruleEjectEggs] || !c.told(x.to) {
			for range max(c.flags.Slots, wire.QueueLimit) {
				n.losses.add(x.span(c))
			}
		}
	}
}

func (c *checker) addCounts(n *nursery, team string) {
	during := func(from, to ref) span { return span{c.notBefore(c.at(from)), c.notAfter(c.at(to))} }
	watched := func(from, to ref) bool { return c.watched(&order{sent: from, reply: to}) }
	for _, k := range c.players() {
		if c.teamOf(k) != team {
			continue
		}
		if k.hello != none && c.lines[k.admit].form == wire.ReplyNumber && watched(k.hello, k.admit) {
			n.counts = append(n.counts, headcount{countJoined, int(c.lines[k.admit].n), during(k.hello, k.admit), k.admit, k.hello})
		}
		for i := range k.orders {
			if o := &k.orders[i]; o.Verb == wire.ConnectNbr && o.acted() && c.watched(o) {
				n.counts = append(n.counts, headcount{countAsked, int(c.lines[o.reply].n), o.span, o.reply, o.sent})
			}
		}
	}
	for _, r := range c.refusals {
		if r.team == team && watched(r.hello, r.answer) && c.at(r.answer)+c.patience < c.over {
			n.counts = append(n.counts, headcount{countRefused, 0, during(r.hello, r.answer), r.answer, r.hello})
		}
	}
}

// A base is what a team's slots can have been, as of the last count.
type base struct {
	low, high int
	last      span
	counted   bool
}

const unlimited = 1 << 28

// possible returns the base and the slots that are possible at a count.
func (n *nursery) possible(b base, h headcount, returns bool) (now base, low, high int) {
	since := span{min(b.last.lo, h.span.lo), max(b.last.hi, h.span.hi)}
	now = base{b.low - n.losses.touching(since), b.high + n.gains.touching(since), h.span, true}
	if b.last.hi >= h.span.lo { // The two counts may have been made in either order.
		now.low, now.high = now.low-n.gains.touching(since), now.high+n.losses.touching(since)
	}
	less, more := n.bounds(h.span)
	if returns {
		more += n.deaths.touching(since)
	}
	return now, now.low + less, now.high + more
}

func (c *checker) judgeCounts(n *nursery) {
	b := base{-unlimited, unlimited, instant(dawn), false}
	if c.untouched && c.flags.Slots > 0 {
		b.low, b.high = c.flags.Slots, c.flags.Slots
	}
	for i, h := range n.counts {
		now, low, high := n.possible(b, h, c.slotsReturn)
		if _, _, most := n.possible(b, h, true); !c.slotsReturn && (h.n > high || h.kind == countJoined && high < 1) && h.n <= most && most > high {
			c.slotsReturn, high = true, most
			c.prefer(ruleSlotNotReturned, false, h.at, anySlotReturn, "a death gives a slot back", "the count to stay")
		}
		fits := h.n >= low && h.n <= high && h.n >= 0 && (h.kind != countJoined || high >= 1)
		switch {
		case fits:
			c.passCount(n, b, h, low, high)
		case c.cuedBetween(c.earliest(b.last.lo), c.at(h.at), cueFork):
			now.low, now.high = -unlimited, unlimited
		case c.miscounted(n, b, i, low, high):
			continue
		default:
			now.low, now.high = -unlimited, unlimited
		}
		less, more := n.bounds(h.span)
		if c.slotsReturn {
			more += n.deaths.touching(h.span)
		}
		b = base{max(now.low, h.n-more), min(now.high, h.n-less), h.span, true}
	}
}

func (c *checker) passCount(n *nursery, b base, h headcount, low, high int) {
	since := span{b.last.lo, h.span.hi}
	switch {
	case h.kind == countRefused && high == 0:
		c.pass(ruleJoinReply)
	case h.kind == countJoined && high-low == 1:
		c.prefer(ruleJoinCount, h.n == low, h.at, anyJoinCount, "the slot count includes the newcomer's egg", fmt.Sprintf(`"%d"`, low))
	case h.kind != countAsked || low != high:
		return
	default:
		c.pass(ruleConnectNbr)
	}
	if !b.counted {
		c.pass(ruleCLIFlags)
	}
	if n.forks.touching(since) > 0 && h.kind == countAsked {
		c.pass(ruleForkEgg)
	}
	if n.deaths.touching(since) > 0 && !c.slotsReturn && h.kind == countAsked {
		c.pass(ruleSlotNotReturned)
	}
}

// miscounted reports a count that cannot be right, and whether only the line
// was wrong, as the next count of another kind shows.
func (c *checker) miscounted(n *nursery, b base, i, low, high int) bool {
	h := n.counts[i]
	lineOnly := false
	if j := slices.IndexFunc(n.counts[i+1:min(len(n.counts), i+200)], func(next headcount) bool { return next.kind != h.kind }); j >= 0 {
		next := n.counts[i+1+j]
		_, least, most := n.possible(b, next, c.slotsReturn)
		shift := h.n - min(max(h.n, low), high)
		lineOnly = next.n >= least && next.n <= most && (next.n-shift < least || next.n-shift > most)
	}
	since := span{b.last.lo, h.span.hi}
	expected := between(max(low, 0), high)
	f := &finding{rule: ruleConnectNbr, at: h.at, gist: "Connect_nbr is not the team's free slots", expected: expected, context: []ref{h.asked}}
	eggs := count(c.signs[:c.gui.greeting], func(g sign) bool { return g.tag == wire.Enw })
	switch {
	case !lineOnly && !b.counted && (eggs != c.flags.Slots*len(c.flags.Teams) || eggs == 0) && h.kind != countRefused:
		f.rule, f.gist = ruleCLIFlags, "a team does not start with the slots that -c asks for"
	case !lineOnly && h.n < low && n.forks.touching(since) > 0:
		f.rule, f.gist = ruleForkEgg, gistNoSlot
	case !lineOnly && h.n > high && n.broken.touching(since) > 0:
		f.rule, f.gist = ruleEjectEggs, "a destroyed egg's slot remains"
	case !lineOnly && h.n > high && n.forks.touching(since) > 0 && h.kind == countAsked && c.checked[ruleConnectNbr] > 0 && !c.failed[ruleConnectNbr]:
		f.rule, f.gist = ruleForkEgg, "Fork gives its team more than one slot"
	case h.kind == countRefused:
		f.rule, f.gist, f.expected = ruleJoinReply, "a client is refused though its team has an egg", "a slot count"
	case h.kind == countJoined && high < 1:
		f.rule, f.gist, f.expected = ruleJoinReply, "a client joins a team that has no egg", `"ko" or a hang-up`
	case h.kind == countJoined:
		f.rule, f.gist = ruleJoinReply, "the slot count in a handshake is wrong"
	}
	c.file(f)
	return lineOnly || h.kind == countRefused && f.rule == ruleJoinReply
}

const gistNoSlot = "Fork gives its team no slot"
