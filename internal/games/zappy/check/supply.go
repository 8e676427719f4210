package check

import (
	"fmt"
	"slices"

	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

var (
	wrongDensity   = breaks(ruleResourceDensity, "the map does not hold each resource's share")
	unevenMap      = breaks(ruleResourceDensity, "resources are not spread evenly")
	bareAtStart    = breaks(ruleRefillPeriod, "the map is bare at the start")
	refillOverdue  = breaks(ruleRefillPeriod, "what left the ground is not back 20 time units later")
	refillsTooFast = breaks(ruleRefillPeriod, "resources appear more often than every 20 time units")
	refillsPileUp  = breaks(ruleRefillTopUp, "refills add items though the ground has its share")
	countsCarried  = breaks(ruleRefillTopUp, "refills count what players carry")
	roundsUp       = differs(ruleResourceRounding, anyResources, "shares are rounded up")
	refillsTold    = differs(ruleRefillSilent, anyResources, "refills are announced")

	triedRefill = decides(ruleRefillPeriod, "a list of the whole map some time after items were taken")

	topsUp      = newTrait() // Refills add only what the ground lacks.
	refillsSome = newTrait() // Some refill was seen.
)

// A census is a list of every tile.
type census struct {
	first    *sign
	at       when
	listed   int
	totals   wire.Stock
	heaps    wire.Stock // The most of each resource on one tile.
	occupied int
	halves   [4]int32 // The items in the west, the east, the north and the south.
}

type supply struct {
	listing          *census
	before           *census // The latest to be judged.
	sharesHold       bool
	growth           when // The period in which the totals last grew.
	closeGrowths     int
	gained, gainable float64 // See [world.weighGrowth].
}

// list adds a line to the census that it is a part of. All its lines were written together.
func (w *world) list(g *sign, listed bool) {
	if listed && g.At == (wire.Point{}) {
		w.listing = &census{first: g, at: g.at}
	}
	c := w.listing
	if !listed || c == nil || g.Broken {
		w.listing = nil
		return
	}
	g.at.from, c.at.to = c.at.from, g.at.to
	g.asked, c.first.asked = g != c.first, g != c.first
	items := int32(0)
	for r, n := range g.Stock {
		n = min(max(n, 0), 1<<10)
		items, c.totals[r], c.heaps[r] = items+n, c.totals[r]+n, max(c.heaps[r], n)
	}
	c.occupied += count(items > 0)
	c.halves[count(2*g.At.X >= w.geometry.Width)] += items
	c.halves[2+count(2*g.At.Y >= w.geometry.Height)] += items
	if c.listed++; c.listed == w.geometry.Area() {
		w.listing = nil
		w.later(judging, func() { w.judgeCensus(c) })
	}
}

// share returns a resource's share of the map, rounded down and up.
func (w *world) share(r wire.Resource) (low, high int32) {
	return w.geometry.Share()[r], max(int32((w.geometry.Area()*r.Density()+99)/100), 1)
}

func (w *world) judgeCensus(c *census) {
	if w.everCued(cueTile, cueNoRefill) || c.at.to >= w.over || w.unseenTakes() {
		return
	}
	if w.before == nil {
		w.sharesHold = w.judgeDensity(c)
	} else if w.watched(&c.at) {
		w.judgeRefills(w.before, c)
	}
	w.before = c
}

// judgeDensity judges the first census, and reports whether the shares can be relied on.
func (w *world) judgeDensity(c *census) bool {
	var shares wire.Stock
	short, over, rounded, pristine := false, false, false, true
	for r := range wire.Resources {
		low, high := w.share(r)
		removed, added := w.around(&w.removed[r], &longAgo, &c.at), w.around(&w.added[r], &longAgo, &c.at)
		shares[r], pristine = low, pristine && removed+added == 0
		short, over = short || c.totals[r]+removed < low, over || c.totals[r]-added > high
		rounded = rounded || c.totals[r] == high && high != low
	}
	switch {
	case (short || over) && !w.untouched: // Earlier players may have taken, or set down.
		return !over
	case over && (w.known(refillsPileUp) || w.wholeRefills(c) && !w.known(topsUp)):
		w.doubt(ruleResourceDensity, "Each refill adds a whole share, and the first list of the map came after several of them.")
		return false
	case c.totals == wire.Stock{}:
		w.fail(bareAtStart, c.first.line, listed(shares), "nothing")
		w.hindered(ruleResourceDensity, bareAtStart)
		return false
	case short || over:
		w.fail(wrongDensity, c.first.line, listed(shares), listed(c.totals))
		return false
	default:
		if w.untouched && pristine {
			w.expect(!rounded, roundsUp, c.first.line, listed(shares))
		}
		w.judgeSpread(c)
	}
	return true
}

// wholeRefills reports whether a census is what several whole refills would leave.
func (w *world) wholeRefills(c *census) bool {
	food, _ := w.share(wire.Food)
	times := c.totals[wire.Food] / food
	for r := range wire.Resources {
		if low, high := w.share(r); c.totals[r] < times*low || c.totals[r] > times*high {
			return false
		}
	}
	return true
}

// judgeSpread checks that the items are not heaped on a few tiles, or on one part of the map.
func (w *world) judgeSpread(c *census) {
	const leastArea = 64
	size, total, heaped := w.geometry.Size, c.totals.Sum(), false
	for r := range wire.Resources {
		heaped = heaped || c.heaps[r] >= 10 && 2*c.heaps[r] > c.totals[r]
	}
	// Random placing fills seven tiles in ten.
	lopsided := min(size.Width, size.Height) >= 8 && 8*slices.Min(c.halves[:]) < total
	if uneven := size.Area() >= leastArea && (4*c.occupied < size.Area() || heaped || lopsided); !uneven {
		w.pass(ruleResourceDensity)
	} else if w.untouched { // Otherwise players may have made the heaps.
		w.fail(unevenMap, c.first.line, "items all over the map", fmt.Sprintf("%d items on %d of %d tiles", total, c.occupied, size.Area()))
	}
}

// judgeRefills checks that what left the ground is back a period later, and that refills are not too close.
func (w *world) judgeRefills(before, c *census) {
	period := w.most(wire.RefillUnits+2, -traffic.Forever, c.at.to)
	recently := when{from: c.at.from - period}
	var lacking wire.Stock
	grew, piles, tested, food := false, false, false, false
	for r := range wire.Resources {
		low, high := w.share(r)
		added, recent := w.around(&w.added[r], &before.at, &c.at), w.around(&w.removed[r], &recently, &c.at)
		lacking[r] = max(low-recent-c.totals[r], 0)
		grew = grew || c.totals[r] > before.totals[r]+added
		piles = piles || c.totals[r] > max(high, before.totals[r])+added
		tested = tested || w.removed[r].count(w.from, recently.from-w.lag) > w.around(&w.added[r], &longAgo, &c.at)
		food = food || r == wire.Food && lacking[r] > 0
	}
	if grew {
		w.learn(refillsSome)
		w.judgeGrowth(c, when{from: before.at.from, to: c.at.to})
	}
	if piles {
		w.learned.shown[topsUp] = false
		w.fail(refillsPileUp, c.first.line, "only what the ground lacks", listed(c.totals), before.first.line)
	} else if c.at.from-before.at.to > period && !w.known(refillsPileUp) {
		w.learned.shown[topsUp] = w.found[refillsPileUp].count == 0
		w.pass(ruleRefillTopUp)
	}
	switch {
	case !w.sharesHold || period >= traffic.Forever:
		w.hindered(ruleRefillPeriod, wrongDensity)
	case lacking == wire.Stock{} && tested:
		w.earn(triedRefill)
	case lacking == wire.Stock{} || !w.untouched && recently.from < w.from:
	case w.known(refillsSome) && w.carriedFits(c):
		w.fail(countsCarried, c.first.line, "each resource at its share", "a map short of "+listed(lacking))
	case !w.follows(refillOverdue, takeSpoilsTile, wrongStonesSpent, stonesSpentEarly):
		w.fail(refillOverdue, c.first.line, "each resource at its share", "a map short of "+listed(lacking))
	}
}

// carriedFits reports whether the stones on the ground and those that were taken make no more than their shares.
func (w *world) carriedFits(c *census) bool {
	for r := wire.Linemate; r < wire.Resources; r++ {
		var carried int32
		for _, p := range w.living {
			for m := range p.items.earlier(&c.at) {
				carried += max(m.low[r], 0)
				break
			}
		}
		if _, high := w.share(r); c.totals[r]+carried > high {
			return false
		}
	}
	return true
}

// judgeGrowth finds refills that come much closer than their period, again and again.
func (w *world) judgeGrowth(c *census, now when) {
	const enough = 3
	if w.growth.to != 0 && now.to-w.growth.from < w.least(wire.RefillUnits, w.growth.from, now.to) {
		if w.closeGrowths++; w.closeGrowths == enough {
			w.fail(refillsTooFast, c.first.line, "20 time units between refills", fmt.Sprintf("less, %d times", enough))
		}
	}
	w.growth = now
}

// weighGrowth compares what a tile has gained with what whole refills would have added.
func (w *world) weighGrowth(m *memory, now *claim) {
	const enough = 40
	_, unit := w.style.Units(m.claim.at.from, now.at.to)
	if unit == 0 || m.low != m.high || w.everCued(cueNoRefill, cuePause) {
		return
	}
	refills := float64(max(now.at.from-m.claim.at.to, 0)) / unit / w.style.Drift / wire.RefillUnits
	for r := range wire.Resources {
		w.gained += float64(max(now.low[r]-m.high[r], 0))
		w.gainable += refills * float64(r.Density()) / 100
	}
	if w.gainable > enough && w.found[refillsPileUp].count == 0 {
		w.learned.shown[topsUp] = w.gained < w.gainable/4
	}
}

// refillTold notes an unasked bct that shows more than the tile had.
func (w *world) refillTold(t *tile, g *sign) {
	m, ok := w.lastSight(t, &g.at)
	switch {
	case !ok || m.high.Covers(g.Stock):
	case m.via == [wire.Resources]witness{} && len(t.changes) == 0 && len(t.stays) == 0 && len(w.astray) == 0:
		w.fail(refillsTold, g.line, "no bct", "")
	default:
		w.learn(refillsSome)
		w.pass(ruleRefillSilent)
	}
}

// refillsStopped reports whether the console kept refills off for a whole period.
func (r *reading) refillsStopped(from, to micros) (stopped bool) {
	for _, q := range r.cues[cueNoRefill] {
		if q.to <= from {
			stopped = q.on
		} else if q.from <= to && !q.on {
			return false
		}
	}
	return stopped
}
