package check

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// A census is a run of bct that lists every tile once.
type census struct {
	s      *screen
	first  int
	totals wire.Stock
	from   micros
	span   span
}

func (n *census) signs(c *checker) []sign { return n.s.signs[n.first : n.first+c.size.Area()] }

func (c *checker) findCensuses(s *screen) {
	if !modelled(c.size) || len(s.signs) < c.size.Area() {
		return
	}
	last := make([]int, c.size.Area()) // One more than where each tile was last listed.
	first := 0
	for i := range s.signs {
		g := &s.signs[i]
		at := wire.Point{X: int(g.x), Y: int(g.y)}
		if g.tag != wire.Bct || g.doubted || !c.size.Contains(at) {
			first = i + 1
			continue
		}
		first = max(first, last[c.size.Index(at)])
		if last[c.size.Index(at)] = i + 1; i+1-first < c.size.Area() {
			continue
		}
		// A bct of the last tile, just before the list, must not be taken for part of it.
		if i+1 < len(s.signs) && s.signs[i+1].tag == wire.Bct && s.signs[i+1].x == s.signs[first].x && s.signs[i+1].y == s.signs[first].y && (s.signs[first].x != 0 || s.signs[first].y != 0) {
			continue
		}
		n := census{s: s, first: first}
		for _, g := range n.signs(c) {
			for r := range n.totals {
				n.totals[r] += min(max(g.stock[r], 0), 1<<10)
			}
		}
		s.censuses, first = append(s.censuses, n), i+1
	}
}

// censuses lists those of every GUI that the main one's story covers, in order.
func (c *checker) censuses() []census {
	var all []census
	for _, s := range c.screens {
		for _, n := range s.censuses {
			signs := n.signs(c)
			n.from = c.at(signs[0].ref) - c.patience
			if s == c.gui {
				n.from, n.span = c.soonest[n.first], span{momentOf(n.first), momentOf(n.first + len(signs))}
			}
			for _, q := range s.requests {
				if q.answer == n.first && len(s.censuses) <= len(s.requests)+1 {
					n.from = max(n.from, c.at(q.ref))
				}
			}
			if n.first < s.greeting && s.hello != none {
				n.from = max(n.from, c.at(s.hello))
			}
			if s != c.gui {
				n.span = span{c.notBefore(n.from), c.notAfter(c.at(signs[0].ref))}
			}
			if s == c.gui || c.told(n.from) && c.told(c.at(signs[0].ref)) {
				all = append(all, n)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b census) int { return cmp.Compare(a.span.lo, b.span.lo) })
	return all
}

// share returns a resource's share of the map, rounded down and up.
func (c *checker) share(r wire.Resource) (low, high int32) {
	return c.size.Share()[r], max(int32((c.size.Area()*r.Density()+99)/100), 1)
}

// surveyGrowth gathers the evidence on refills that the GUI's own lines give.
func (c *checker) surveyGrowth() {
	told, silent := none, none
	for _, t := range c.tiles {
		for i := 2; t != nil && i < len(t.entries); i++ {
			e, before := &t.entries[i], &t.entries[i-1]
			if e.kind != entryStated || before.kind != entryStated || e.wrong {
				continue
			}
			g := &c.signs[e.sign]
			c.observeGrowth(t, before, &e.stock, instant(e.at), c.soonest[e.sign], g.ref)
			if e.stock != before.stock && e.stock.Covers(before.stock) && t.drift == nil && !c.strays && !c.staged(cueTile) {
				if g.asked {
					silent = g.ref
				} else if (told == none || g.ref < told) && !c.signs[e.sign-1].asked && !c.signs[min(int(e.sign)+1, len(c.signs)-1)].asked {
					told = g.ref
				}
			}
		}
	}
	if told != none && !c.failed[ruleGUIEvents] || told != none && silent == none {
		c.prefer(ruleRefillSilent, false, told, anyResources, "refills are announced", "no bct")
	} else if silent != none {
		c.pass(ruleRefillSilent)
	}
}

// judgeSupply checks the totals of the whole map against the densities and the refills.
func (c *checker) judgeSupply() {
	all := c.censuses()
	if c.staged(cueTile, cueNoRefill) {
		all = slices.DeleteFunc(all, func(n census) bool { return c.at(n.signs(c)[0].ref) > c.cues[0].at })
	}
	if len(all) == 0 {
		return
	}
	grows := c.unearned > 2 || slices.ContainsFunc(all[1:], func(n census) bool { return c.outgrew(&all[0], &n) })
	if grows {
		c.fault(ruleRefillTopUp, cmp.Or(c.firstUnearned, all[len(all)-1].signs(c)[0].ref), "refills add items though the ground has its share", "only what it lacks", "")
	} else if c.toppedUp() {
		c.pass(ruleRefillTopUp)
	}
	if c.judgeDensity(&all[0], grows, len(all) > 1) {
		c.judgeRefills(all)
	}
}

// outgrew reports whether a later census has more of something than the share, the first census and all Sets explain.
func (c *checker) outgrew(first, n *census) bool {
	for r := range wire.Resources {
		_, high := c.share(r)
		if n.totals[r] > max(high, first.totals[r])+int32(c.sets[r].touching(span{dawn, n.span.hi})) {
			return true
		}
	}
	return false
}

// judgeDensity judges the first census, and reports whether the shares can be relied on.
func (c *checker) judgeDensity(n *census, grows, more bool) bool {
	at := n.signs(c)[0].ref
	pristine := n.s.early && c.gui.early
	var low wire.Stock
	short, over, rounded := false, false, false
	for r := range wire.Resources {
		least, most := c.share(r)
		before := span{dawn, n.span.hi}
		low[r] = least
		short = short || n.totals[r]+int32(c.removals[r].touching(before)) < least
		over = over || n.totals[r]-int32(c.sets[r].touching(before)) > most
		rounded = rounded || n.totals[r] == most && most != least
		pristine = pristine && c.removals[r].touching(before)+c.sets[r].touching(before) == 0
	}
	switch {
	case over && grows, (short || over) && !c.untouched: // Earlier players may have taken, or set down.
		return !over
	case short || over && (c.toppedUp() || more && c.timed || !c.multiple(n)):
		if n.totals == (wire.Stock{}) && (more || c.gains > 0) {
			c.fault(ruleRefillPeriod, at, "the map is bare at the start", listed(low), "nothing")
		} else {
			c.fault(ruleResourceDensity, at, "the map does not hold each resource's share", listed(low), listed(n.totals))
		}
		return false
	case over:
		return false
	case pristine:
		if c.untouched || !rounded {
			c.prefer(ruleResourceRounding, !rounded, at, anyResources, "shares are rounded up", listed(low))
		}
		c.judgeSpread(n)
	}
	return true
}

// multiple reports whether a census is what several whole refills would leave.
func (c *checker) multiple(n *census) bool {
	low, _ := c.share(wire.Food)
	times := n.totals[wire.Food] / low
	for r := range wire.Resources {
		if low, high := c.share(r); n.totals[r] < times*low || n.totals[r] > times*high {
			return false
		}
	}
	return true
}

// judgeSpread checks that the items are not heaped on a few tiles, or on one part of the map.
func (c *checker) judgeSpread(n *census) {
	const leastArea = 64
	occupied, total := 0, int32(0)
	var halves [4]int32
	var heaps wire.Stock
	for _, g := range n.signs(c) {
		items := int32(0)
		for r, count := range g.stock {
			items, heaps[r] = items+count, max(heaps[r], count)
		}
		occupied, total = occupied+b2i(items > 0), total+items
		halves[b2i(2*int(g.x) >= c.size.Width)] += items
		halves[2+b2i(2*int(g.y) >= c.size.Height)] += items
	}
	heaped := false
	for r := range wire.Resources {
		heaped = heaped || heaps[r] >= 10 && 2*heaps[r] > n.totals[r]
	}
	// Random placing fills seven tiles in ten.
	lopsided := min(c.size.Width, c.size.Height) >= 8 && 8*slices.Min(halves[:]) < total
	if c.size.Area() >= leastArea && (4*occupied < c.size.Area() || heaped || lopsided) {
		c.fault(ruleResourceDensity, n.signs(c)[0].ref, "resources are not spread evenly", "items all over the map", fmt.Sprintf("%d items on %d of %d tiles", total, occupied, c.size.Area()))
		return
	}
	c.pass(ruleResourceDensity)
}

// judgeRefills checks that what left the ground is back a period later, and that refills are not too close.
func (c *checker) judgeRefills(all []census) {
	if !c.timed {
		return
	}
	var overdue []*finding
	var spurts [][2]micros // The periods in which the totals grew.
	for i := 1; i < len(all); i++ {
		n, before := &all[i], &all[i-1]
		at := n.signs(c)[0].ref
		since := c.notBefore(n.from - c.clock.running(1.1*wire.RefillUnits+1, n.from) - c.slack - c.stall - c.quarter()/4)
		var lacking wire.Stock
		grew, tested := false, false
		for r := range wire.Resources {
			low, _ := c.share(r)
			recent := int32(c.removals[r].touching(span{since, n.span.hi}))
			lacking[r] = max(low-recent-n.totals[r], 0)
			tested = tested || int32(c.removals[r].touching(span{dawn, n.span.hi})-c.sets[r].touching(span{dawn, n.span.hi})) > recent
			between := span{before.span.lo, n.span.hi}
			grew = grew || n.totals[r] > before.totals[r]+int32(c.sets[r].touching(between))
		}
		if grew {
			spurts = append(spurts, [2]micros{before.from, c.at(at)})
		}
		switch {
		case lacking != wire.Stock{} && (c.untouched || c.earliest(since) > c.from):
			overdue = append(overdue, &finding{
				rule: ruleRefillPeriod, at: at, gist: gistOverdue, expected: "each resource at its share", found: "a map short of " + listed(lacking),
			})
		case tested:
			c.pass(ruleRefillPeriod)
		}
	}
	c.fileOverdue(overdue, all)
	c.judgeSpurts(spurts, all[0].signs(c)[0].ref)
}

func (c *checker) fileOverdue(overdue []*finding, all []census) {
	// A server may count what players carry towards the share. Then only food and rituals make room.
	counted := len(overdue) > 0 && c.checked[ruleRefillPeriod] == 0 && c.gains > 0 && c.conserved(&all[len(all)-1])
	for _, f := range overdue {
		if counted {
			f.rule, f.gist = ruleRefillTopUp, "refills count what players carry"
		}
		c.file(f)
	}
}

// conserved reports whether the stones on the ground and those that players took make just their shares.
func (c *checker) conserved(n *census) bool {
	for r := wire.Linemate; r < wire.Resources; r++ {
		_, high := c.share(r)
		taken := 0
		for _, g := range c.signs[:min(int(n.span.lo/2), len(c.signs))] {
			if g.n == int32(r) && g.who >= 0 && c.cast[g.who].died < 0 {
				taken += b2i(g.tag == wire.Pgt) - b2i(g.tag == wire.Pdr)
			}
		}
		if n.totals[r]+int32(taken) > high+int32(len(c.rituals)) {
			return false
		}
	}
	return true
}

// judgeSpurts finds refills that come much closer than their period, again and again.
func (c *checker) judgeSpurts(spurts [][2]micros, at ref) {
	const enough = 3
	close := 0
	for i := 1; i < len(spurts); i++ {
		unit, _ := c.clock.units(spurts[i-1][0], spurts[i][1])
		close += b2i(spurts[i][1]-spurts[i-1][0] < c.shortest(wire.RefillUnits, unit)-c.stall)
	}
	if close >= enough {
		c.fault(ruleRefillPeriod, at, "resources appear more often than every 20 time units", "20 time units between refills", fmt.Sprintf("less, %d times", close))
	}
}
