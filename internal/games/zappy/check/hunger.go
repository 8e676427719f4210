package check

import (
	"fmt"
	"math"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// A player has had ten meals' worth, plus the food that it took. The count that
// it shows is that less the meals eaten, and a meal is eaten each time its
// hunger, which runs at one a time unit, passes a multiple of 126. Hunger
// starts at 0 where a new player shows 10 and at 126 where it shows 9, and a
// clock shared by all players adds less than another 126.

const (
	meal       = wire.FoodUnits
	firstMeals = wire.StartingFood + 1
	fastest    = 1.01 // The pace of a fair server's clock.
)

// An appetite bounds a player's hunger: at time unit u it is at least
// low+slowest*u, and less than high+fastest*u.
type appetite struct {
	fed       bool // Whether the bounds are known.
	unit      float64
	low, high float64
	born      micros // Since when the bounds hold.
	newest    micros // Of the statements on which the bounds rest.
	whole     bool   // Every meal since birth is accounted for.
	blamed    bool
	last      *tallying
	lastEaten int32
	lastAfter int // Handlings before it.
}

// A lifespan is how long a player that starved outlived its food, in time units.
type lifespan struct {
	born, excess, margin float64
	dead                 ref
}

// steady returns the length of a unit if it was the same for a whole period.
func (c *checker) steady(from, to micros) (float64, bool) {
	short, long := c.clock.units(from, to)
	return short, c.timed && short == long && !c.staged(cueNoFood)
}

func (b *pocket) wake() {
	var from, to micros
	switch {
	case b.k != nil && b.k.hello != none:
		from, to = b.at(b.k.hello), b.at(b.k.admit)
	case b.p != nil && b.p.fresh:
		from, to = b.soonest[b.p.born], b.seen[b.p.born]
	default:
		return
	}
	if b.unit, b.fed = b.steady(from, to); b.fed {
		b.low, b.high, b.whole = -b.slowest*float64(to)/b.unit, 2*meal-fastest*float64(from)/b.unit, true
		b.born = from
	}
}

// meals returns how many meals a player can have eaten at some time in a period.
func (b *pocket) meals(from, to micros) (low, high int32) {
	early := b.low + b.slowest*float64(from-b.slack-b.patience/2)/b.unit - 2
	late := b.high + fastest*float64(to+b.slack+b.stall)/b.unit + 2
	// Looking back from a later statement, it is the other pace that bounds.
	back := (fastest - b.slowest) * float64(max(b.newest-from, 0)) / b.unit
	early, late = early-back, late+back
	return int32(math.Floor(max(early/meal, -1e6))), int32(math.Floor(min(late/meal, 1e6)))
}

func (b *pocket) foodBefore(i int) (low, high int32, ok bool) {
	h := &b.handlings[i]
	if h.o == nil || !b.fed || b.blamed {
		return 0, 0, false
	}
	if _, ok := b.steady(b.born, b.at(h.at)); !ok {
		return 0, 0, false
	}
	few, many := b.meals(b.at(h.o.sent), b.at(h.at))
	had := firstMeals + b.totalAfter(i)[wire.Food]
	// Where a player dies on reaching 0, its last food may not be its to set down.
	return had - many - 1, had - few, true
}

// judgeFood checks the food in a statement, which may follow any of a range of handlings.
func (b *pocket) judgeFood(i, least, most int) {
	t := &b.tallies[i]
	few, many := int32(math.MaxInt32), int32(math.MinInt32)
	for n := least; n <= most; n++ {
		eaten := firstMeals + b.totalAfter(n)[wire.Food] - t.stock[wire.Food]
		few, many = min(few, eaten), max(many, eaten)
	}
	if unit, ok := b.steady(b.born, t.to); b.fed && (!ok || unit != b.unit) {
		b.fed = false
	}
	if t.stock[wire.Food] < 0 {
		if !b.blamed {
			b.fault(ruleDeath, t.at, "a player lives on with less than no food", `"dead"`, "")
		}
		b.blamed = true
		return
	}
	if b.fed && !b.judgeMeals(t, few, many, least) {
		return // The next statement starts afresh.
	}
	if b.fed {
		b.low = max(b.low, meal*float64(few)-b.slowest*float64(t.to)/b.unit)
		if t.from > b.born+b.slack+micros(2*b.unit) { // A server may show 10 and then 9 at once.
			b.high = min(b.high, meal*float64(many+1)-fastest*float64(t.from)/b.unit)
		}
		b.judgeFirstCount(t, few, many)
	} else {
		// After a change of speed the next meal is still due at its old time, so wait for it.
		calm := b.clock.longest(meal, t.from-second-b.clock.longest(meal, 0, t.from), t.from)
		b.unit, b.fed = b.steady(t.from-calm, t.to)
		b.born, b.whole = t.from, false
		b.low, b.high = meal*float64(few)-b.slowest*float64(t.to)/b.unit, meal*float64(many+1)-fastest*float64(t.from)/b.unit
	}
	if b.newest = max(b.newest, t.to); few == many {
		b.last, b.lastEaten, b.lastAfter = t, few, least
	}
}

// judgeMeals reports whether a statement's food is possible.
func (b *pocket) judgeMeals(t *tallying, few, many int32, after int) bool {
	low, high := b.meals(t.from, t.to)
	last := b.last
	if last != nil && last.to+b.slack < t.from {
		low = max(low, b.lastEaten)
	}
	if many >= low && few <= high {
		if few >= 3 && low == high || t.to-b.born > micros(5*meal*b.unit) && high-low <= 2 {
			b.pass(ruleFoodLife)
		}
		return true
	}
	had := firstMeals + b.totalAfter(after)[wire.Food]
	f := &finding{rule: ruleFoodLife, at: t.at, gist: "food is eaten too slowly", expected: foodText(had-high, had-low) + " by then"}
	if few > high {
		f.gist = gistEatenFast
	}
	sudden := last != nil && (few > b.lastEaten || many < b.lastEaten) && (many < b.lastEaten || t.to-last.from < micros(meal/2*b.unit)+b.patience/2 || few > b.lastEaten+1 && t.to-last.from < micros(meal*b.unit))
	culprit := -1
	if sudden && b.lastAfter < after {
		culprit = slices.IndexFunc(b.handlings[b.lastAfter:after], func(h handling) bool { return h.r == wire.Food && h.n != 0 })
	}
	switch {
	case last == nil && b.whole && t.to-b.born < micros(meal*b.unit) && after == 0:
		f.gist, f.expected = "a new player has the wrong amount of food", "9 or 10"
	case culprit >= 0:
		h := &b.handlings[b.lastAfter+culprit]
		f.rule, f.gist = h.blame()
		f.context = []ref{last.at, h.at}
	case sudden && (many < b.lastEaten || last.source() != t.source() || few > b.lastEaten+1):
		f.rule, f.gist, f.context = t.falseRule(), gistFoodShown, []ref{last.at}
		b.file(f)
		b.fed, b.last, b.blamed = false, nil, t.sign == nil && last.sign == nil || b.blamed
		return false
	}
	if f.rule != ruleFoodLife || !b.blamed {
		b.file(f)
	}
	b.blamed, b.fed, b.last = true, false, nil
	return false
}

func (b *pocket) judgeFirstCount(t *tallying, few, many int32) {
	if b.whole && few == many && t.to-b.born < micros(meal/2*b.unit) && (t.sign == nil || b.last == nil) && few < 2 {
		b.prefer(ruleFoodCount, few == 1, t.at, anyFoodCount, "a new player shows 10 food", "9")
	}
}

// judgeLife checks that a player dies when its food is gone, and no sooner.
func (b *pocket) judgeLife() {
	k := b.k
	if k == nil {
		return
	}
	k.starves = -forever // Unless it is known better, any death may be from hunger.
	if k.dead != none && b.left(k)+b.patience < min(b.horizon, b.over) && (k.closed == none || k.closed > k.dead) {
		b.expect(ruleDeathClose, b.at(k.closed) < b.at(k.dead)+b.patience, k.dead, "a dead player stays connected", "a hang-up")
	}
	end := min(b.left(k), b.horizon)
	unit, ok := b.steady(b.joined(k), end)
	if !ok || k.hello == none || b.blamed || b.staged(cueInventory) || slices.ContainsFunc(b.handlings, func(h handling) bool {
		return h.lost && h.r == wire.Food && h.o.fate != pending
	}) || b.failed[ruleTake] || b.failed[ruleSet] {
		return
	}
	food := float64(firstMeals + b.totalAfter(len(b.handlings))[wire.Food])
	unsure := float64(count(b.handlings, func(h handling) bool { return h.lost && h.r == wire.Food }))
	age := func(from, to micros) float64 { return float64(to-from) / unit }
	longest := (food + unsure) * meal
	for _, h := range b.handlings {
		if h.r == wire.Food && h.n < 0 {
			longest = max(longest, age(b.at(k.hello), b.at(h.at)))
		}
	}
	k.starves = b.at(k.hello) + micros(((food-unsure-1)*meal/fastest-2)*unit) - b.slack
	overdue := b.at(k.admit) + micros((longest+meal+2)/b.slowest*unit) + b.patience
	starved := k.dead != none && b.at(k.dead) < b.over-b.patience/4 && (k.closed == none || k.dead < k.closed) && !b.cued(b.at(k.dead), cueKill) && b.conns[b.lines[k.dead].conn] == k
	lives := fmt.Sprintf("%.0f time units", food*meal)
	switch {
	case starved && b.at(k.dead) < k.starves:
		b.fault(ruleFoodLife, k.dead, gistStarvesSoon, lives, fmt.Sprintf("%.0f", age(b.at(k.hello), b.at(k.dead))), k.hello)
	case end > overdue && !k.deaf && !starved && b.last != nil && b.last.stock[wire.Food] == 0:
		b.fault(ruleDeath, b.last.at, "a player with no food does not die", `"dead" after `+lives, fmt.Sprintf("none after %.0f", age(b.at(k.admit), end)), k.hello)
	case end > overdue && !k.deaf:
		b.fault(ruleFoodLife, max(k.admit, k.dead), "a player outlives its food", lives, fmt.Sprintf("at least %.0f", age(b.at(k.admit), end)), k.hello)
	case starved:
		b.pass(ruleFoodLife)
		if b.gui == nil {
			b.pass(ruleDeath)
		}
		if unsure == 0 && longest == food*meal {
			margin := age(0, b.slack+b.at(k.admit)-b.at(k.hello)) + 2 + food*meal/200
			b.lifespans = append(b.lifespans, lifespan{age(0, b.at(k.hello)), age(b.at(k.hello), b.at(k.dead)) - food*meal, margin, k.dead})
		}
	}
}

func (c *checker) starvedBy(k *conn, t micros) bool { return t >= k.starves }

// judgeLifespans finds lives that are all one whole meal off. A shared clock
// can shift one that far, but not those of players born at different times.
func (c *checker) judgeLifespans() {
	for _, off := range []float64{meal, -meal} {
		all := len(c.lifespans) >= 2 && !slices.ContainsFunc(c.lifespans, func(l lifespan) bool { return abs(l.excess-off) > l.margin })
		apart := all && slices.ContainsFunc(c.lifespans, func(l lifespan) bool {
			first := c.lifespans[0]
			phase := math.Mod(abs(l.born-first.born), meal)
			return min(phase, meal-phase) > l.margin+first.margin
		})
		for _, l := range c.lifespans {
			if apart {
				c.fault(ruleFoodLife, l.dead, "every life is one meal off", "1260 time units, and 126 for each food", fmt.Sprintf("%+.0f", l.excess))
			}
		}
	}
	if slices.ContainsFunc(c.lifespans, func(l lifespan) bool { return l.excess < -l.margin-2 }) && !c.failed[ruleFoodLife] {
		c.infer(anyFoodCount, "players eat on a shared clock")
	}
}

// measureDrift sets the slowest pace that this server's clock may have: one
// that sleeps through each tick loses on meals what it loses on commands.
func (c *checker) measureDrift() {
	var late, cost float64
	for _, k := range c.players() {
		for i := range k.orders {
			o := &k.orders[i]
			if d, ok := c.lateness(o); ok && !o.unsure && o.Cost() >= 7 {
				late, cost = late+float64(d), cost+float64(c.clock.longest(float64(o.Cost()), c.at(o.sent), c.at(o.sent)))
			}
		}
	}
	c.slowest = 0.97
	if cost > 0 && late > 0 {
		c.slowest *= cost / (cost + late)
	}
}
