package check

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

const unlimited = 1 << 28

// An amount is a range of counts for each resource. A level, or a number of slots, uses only the first.
type amount struct{ low, high wire.Stock }

func exactly(s wire.Stock) amount { return amount{s, s} }

func anyAmount() (a amount) {
	for r := range a.high {
		a.high[r] = unlimited
	}
	return a
}

func single(low, high int) amount {
	clamp := func(n int) wire.Stock { return wire.Stock{int32(min(max(n, -unlimited), unlimited))} }
	return amount{clamp(low), clamp(high)}
}

// A counter follows the items of a tile or of an inventory, the slots of a team, or the level
// of a player. It compares each claim with the latest claim of every kind, allowing for the
// changes between them.
type counter struct {
	changes  []change // The recent ones. Older ones are folded into the memories.
	memories []memory
	folded   micros // When the latest folded change had ended, or 0.
}

// reaches reports whether a moment comes after all the folded changes.
func (c *counter) reaches(at *when) bool { return c.folded == 0 || at.from > c.folded }

// A change is what one action adds. Its moment is shared with the action, which may narrow it.
type change struct {
	at    *when
	delta wire.Stock
	sure  bool
	by    witness
	about uint8 // One bit for each resource that would be wrong if the action were.
	line  *traffic.Line
}

const everything = 1<<wire.Resources - 1

// itemChange returns the change by which an action adds n of one resource.
func itemChange(at *when, r wire.Resource, n int32, sure bool, by witness, line *traffic.Line) change {
	c := change{at: at, sure: sure, by: by, about: 1 << r, line: line}
	c.delta[r] = n
	return c
}

// A claim is what one line says about a counter.
type claim struct {
	amount
	at          when
	by          witness
	fault       fault // If the claim is false.
	line, cause *traffic.Line
	contested   witness // The kinds of line that have contradicted it.
	passing     bool    // It says too little to be remembered.
}

// A memory is an earlier claim, and what follows from it since.
type memory struct {
	claim *claim
	amount
	via    [wire.Resources]witness // The actions that each count depends on.
	action *traffic.Line           // The latest of them.
}

func (m *memory) apply(c *change, done bool) {
	if c.at.before(&m.claim.at) {
		return
	}
	sure := c.sure && done && m.claim.at.before(c.at)
	for r, n := range c.delta {
		if c.about&(1<<r) == 0 {
			continue
		}
		if sure || n < 0 {
			m.low[r] = max(m.low[r]+n, -unlimited)
		}
		if sure || n > 0 {
			m.high[r] = min(m.high[r]+n, unlimited)
		}
		if m.via[r] |= c.by; c.by != 0 {
			m.action = c.line
		}
	}
}

// project returns what a memory says about a later moment.
func (c *counter) project(m memory, at *when) memory {
	for i := range c.changes {
		if change := &c.changes[i]; !at.before(change.at) {
			m.apply(change, change.at.before(at))
		}
	}
	return m
}

// earlier yields what each claim that surely came before a moment says about it.
func (c *counter) earlier(at *when) func(yield func(*memory) bool) {
	return func(yield func(*memory) bool) {
		for i := len(c.memories) - 1; i >= 0 && c.reaches(at); i-- {
			if c.memories[i].claim.at.before(at) {
				if m := c.project(c.memories[i], at); !yield(&m) {
					return
				}
			}
		}
	}
}

func (w *world) add(c *counter, added change) {
	const batch = 8
	if c.changes = append(c.changes, added); len(c.changes)%batch == 0 {
		w.fold(c)
	}
}

func (w *world) fold(c *counter) {
	c.changes = slices.DeleteFunc(c.changes, func(old change) bool {
		if old.at.to >= w.judged-w.delay {
			return false
		}
		for i := range c.memories {
			c.memories[i].apply(&old, true)
		}
		c.folded = max(c.folded, old.at.to)
		return true
	})
}

func (c *counter) remember(now *claim) {
	c.memories = slices.DeleteFunc(c.memories, func(m memory) bool { return m.claim.by == now.by })
	if c.reaches(&now.at) {
		c.memories = append(c.memories, memory{claim: now, amount: now.amount})
	}
}

// A gauge tells [world.compare] about one kind of counter.
type gauge struct {
	// widen allows for what happens to the counter with no action, such as refills and meals.
	widen func(m *memory, at *when)
	// name words a count of one resource.
	name func(r wire.Resource) string
	// agreed is called for each resource on which a claim and a memory agree. It may be nil.
	agreed func(m *memory, r wire.Resource)
}

// compare judges a claim, and reports whether it fits all that came before.
func (w *world) compare(c *counter, now *claim, g gauge) (fits bool) {
	w.fold(c)
	w.scratch = w.scratch[:0]
	for m := range c.earlier(&now.at) {
		if w.scratch = append(w.scratch, *m); g.widen != nil {
			g.widen(&w.scratch[len(w.scratch)-1], &now.at)
		}
	}
	var culprit witness
	var untrue *claim
	fits = true
	for i := range w.scratch {
		m := &w.scratch[i]
		r := w.weigh(m, now, g)
		if fits = fits && r == wire.Resources; r == wire.Resources || culprit != 0 {
			continue
		}
		all := m.claim.by | m.via[r]
		if m.via[r]&byMeals != 0 {
			all &^= inBirth // The food of a new player is a matter of food-life.
		}
		if !seconded(now, r, m.claim.by, w.scratch) || w.blamed(now.by) {
			all |= now.by
		}
		// An old claim that is contradicted again and again is one piece of evidence.
		if culprit = w.culpritAmong(all); culprit != 0 {
			w.court.charged |= culprit
			untrue = w.charge(culprit, m, now, r, g.name(r))
		} else if m.claim.contested&now.by == 0 {
			m.claim.contested |= now.by
			w.court.contradictions[all]++
			w.court.involved[now.fault]++
			w.court.involved[m.claim.fault]++
		}
	}
	switch {
	case untrue == now:
		return false
	case culprit&actions != 0:
		c.memories = c.memories[:0]
	case culprit != 0:
		c.memories = slices.DeleteFunc(c.memories, func(m memory) bool { return m.claim == untrue })
	}
	if !now.passing {
		c.remember(now)
	}
	return fits
}

// seconded reports whether a third kind of line gives just the count that a claim gives.
func seconded(now *claim, r wire.Resource, rival witness, others []memory) bool {
	return slices.ContainsFunc(others, func(m memory) bool {
		return m.claim.by != now.by && m.claim.by != rival && m.low[r] == m.high[r] && m.low[r] >= now.low[r] && m.low[r] <= now.high[r]
	})
}

// weigh returns a resource on which a claim contradicts a memory. If they agree, it returns [wire.Resources].
func (w *world) weigh(m *memory, now *claim, g gauge) wire.Resource {
	for r := range wire.Resources {
		if now.high[r] < m.low[r] || now.low[r] > m.high[r] {
			return r
		}
	}
	for r := range wire.Resources {
		// Where the bounds are wide, a wrong action could have fitted as well.
		if now.high[r] < unlimited && (now.low[r] == now.high[r] && now.low[r] == m.low[r] || m.low[r] == m.high[r]) {
			if w.agree(m.claim.by | now.by | m.via[r]); g.agreed != nil {
				g.agreed(m, r)
			}
		}
	}
	return wire.Resources
}

// charge records the finding for a contradiction, and returns the claim that is false, if one is.
func (w *world) charge(culprit witness, m *memory, now *claim, r wire.Resource, name string) *claim {
	due, found := rangeText(m.low[r], m.high[r])+name, rangeText(now.low[r], now.high[r])+name
	switch {
	case culprit&actions != 0:
		w.fail(actionFaults[culprit], now.line, due, found+", by "+quoted(now.line.Text), m.claim.line, m.action, now.cause)
		return nil
	// An answer and an unasked line of one kind break different rules.
	case culprit == now.by && (culprit != m.claim.by || w.given.involved[now.fault] >= w.given.involved[m.claim.fault]):
		w.fail(now.fault, now.line, due, found+", by "+quoted(now.line.Text), m.claim.line, m.action, now.cause)
		return now
	}
	expected := fmt.Sprintf("it to lead to %s at %s", found, place(now.line))
	w.fail(m.claim.fault, cmp.Or(m.claim.line, now.line), expected, "that it leads to "+due, m.action, now.cause, now.line)
	return m.claim
}

func rangeText(low, high int32) string {
	switch {
	case high >= unlimited/2:
		return fmt.Sprint("at least ", max(low, 0))
	case high < 0:
		return fmt.Sprint(high)
	}
	return between(low, high)
}

func itemName(r wire.Resource) string { return " " + r.String() }
