package check

import (
	"fmt"
	"sort"

	"example.com/rewind/internal/games/zappy/wire"
)

// slipped counts the items of a resource that may have left a tile during a span, in no known order.
func (c *checker) slipped(t *tile, r wire.Resource, s span) int32 {
	n := 0
	if t.drift != nil {
		n = t.drift.taken[r].touching(s)
	}
	if c.strays {
		n += c.stray.taken[r].touching(s)
	}
	return int32(n)
}

func (c *checker) raiseFloors(t *tile) {
	for i := 1; i < len(t.entries); i++ {
		e, before := &t.entries[i], &t.entries[i-1]
		if e.kind == entryStated {
			e.floor, e.since = e.stock, e.at
			c.judgeStatement(t, i)
			continue
		}
		if e.kind == entryRitual && e.ritual.prepaid {
			e.stock = wire.Stock{}
		}
		e.since = before.since
		for r := range e.floor {
			e.floor[r] = max(before.floor[r]+e.stock[r], 0)
		}
	}
}

func (t *tile) lowerCeilings() {
	for i := len(t.entries) - 2; i >= 0; i-- {
		e, next := &t.entries[i], &t.entries[i+1]
		if next.kind == entryStated {
			e.ceiling, e.capped, e.until = next.stock, !next.wrong, next.at
			continue
		}
		e.capped, e.until = next.capped, next.until
		for r := range e.ceiling {
			// A Set that never reached the tile must not make it seem emptier before.
			e.ceiling[r] = max(next.ceiling[r]-next.stock[r], 0)
		}
	}
}

// judgeStatement checks that a bct shows no less than must be there.
func (c *checker) judgeStatement(t *tile, i int) {
	e, before := &t.entries[i], &t.entries[i-1]
	g := &c.signs[e.sign]
	var lost, floor wire.Stock
	for r := range wire.Resources {
		if floor[r] = before.floor[r]; e.stock[r] < floor[r] {
			floor[r] = max(floor[r]-c.slipped(t, r, span{before.since, e.at}), 0)
			lost[r] = max(floor[r]-e.stock[r], 0)
		}
	}
	if lost == (wire.Stock{}) {
		c.passStatement(t, i)
		return
	}
	// Either statement may be the false one, so only what both allow is kept.
	e.wrong = true
	for r, n := range lost {
		e.floor[r] = max(min(e.floor[r], before.floor[r]), 0)
		for j := i - 1; n > 0 && j > 0 && t.entries[j].since == before.since; j-- {
			t.entries[j].floor[r] = 0
		}
	}
	if c.cuedBetween(c.earliest(before.since), c.seen[e.sign], cueTile) {
		e.floor = e.stock
		return
	}
	f := c.blameLoss(t, i-1, lost, instant(e.at), true)
	if f == nil {
		f = &finding{rule: g.falseRule(), gist: gistVanished}
	}
	f.at, f.expected = g.ref, fmt.Sprintf("at least %s on %s", listed(floor), c.tileText(t.at))
	if before.since > dawn {
		f.context = append(f.context, c.signs[before.since/2].ref)
	}
	c.file(f)
}

func (c *checker) passStatement(t *tile, i int) {
	before := &t.entries[i-1]
	switch {
	case before.kind == entrySet:
		c.pass(ruleSet)
	case before.kind == entryRitual && before.since > dawn:
		c.pass(ruleRitualStones)
	}
}

// blameLoss finds the change, since the tile's last statement, that explains why items are missing.
func (c *checker) blameLoss(t *tile, i int, lost wire.Stock, s span, stated bool) *finding {
	stones := lost[wire.Food] == 0
	for j := i; j > 0 && t.entries[j].kind != entryStated; j-- {
		e := &t.entries[j]
		f := &finding{context: []ref{c.signs[e.sign].ref}}
		own := false
		for r := range lost {
			own = own || lost[r] > 0 && e.stock[r] != 0
		}
		switch {
		case e.kind == entryRitual && stones && e.ritual.outcome == failure:
			f.rule, f.gist = ruleRitualStones, gistFailureSpends
		case e.kind == entryRitual:
			f.rule, f.gist = ruleRitualStones, gistOverspends
		case e.kind == entrySet && own:
			f.rule, f.gist = ruleSet, gistNotSet
		case e.kind == entryTake && stated && j == i && !c.signs[min(int(s.lo/2), len(c.signs)-1)].asked || e.kind == entryTake && own && stated:
			f.rule, f.gist = ruleTake, "Take removes more from the tile than its one item"
		default:
			continue
		}
		return f
	}
	for _, r := range t.rituals {
		if stones && r.pic >= 0 && momentOf(r.pic)-8 <= s.hi && r.end.hi+8 >= s.lo && r.recipe().Stones.Covers(lost) {
			r.prepaid = true
			return &finding{rule: ruleRitualStones, gist: "a ritual uses up its stones before it ends", context: []ref{c.signs[r.pic].ref}}
		}
	}
	return nil
}

// entryAt returns the index of the last entry before a moment.
func (t *tile) entryAt(m moment) int {
	return max(sort.Search(len(t.entries), func(i int) bool { return t.entries[i].at >= m })-1, 0)
}

// floorDuring returns what a tile held, at least, all through a span.
func (c *checker) floorDuring(t *tile, s span) wire.Stock {
	i := t.entryAt(s.lo)
	floor, since := t.entries[i].floor, t.entries[i].since
	for i++; i < len(t.entries) && t.entries[i].at <= s.hi; i++ {
		for r := range floor {
			floor[r] = min(floor[r], t.entries[i].floor[r])
		}
	}
	for r := range wire.Resources {
		if floor[r] > 0 && (t.drift != nil || c.strays) {
			floor[r] = max(floor[r]-c.slipped(t, r, span{since, s.hi}), 0)
		}
	}
	return floor
}

// ceilingDuring returns the most that a tile held at any time in a span, if a later bct tells.
func (c *checker) ceilingDuring(t *tile, s span) (ceiling wire.Stock, until moment, ok bool) {
	for i := t.entryAt(s.lo); i < len(t.entries) && t.entries[i].at <= s.hi; i++ {
		e := &t.entries[i]
		if !e.capped {
			return ceiling, 0, false
		}
		for r := range ceiling {
			ceiling[r] = max(ceiling[r], e.ceiling[r])
		}
		until = e.until
	}
	for r := range wire.Resources {
		ceiling[r] += c.slipped(t, r, span{s.lo, until})
	}
	return ceiling, until, until > 0
}

const gistVanished = "bct shows that items have vanished"

const gistNotSet = "an item that is set down does not reach the tile"
