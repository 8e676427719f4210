package check

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"example.com/rewind/internal/games/zappy/wire"
)

// Some faults, such as taking from an empty tile, look exactly like a silent
// refill that fell just there. They are findings only when that excuse is ruled
// out, or would be needed too often to believe.

const (
	// incredible is the chance below which coincidence is not believed.
	incredible = 1e-5
	// bias allows for a server that favours some tiles, such as the emptiest.
	bias = 4
	// enoughExposure is how many items a server that refills regardless of what
	// the ground holds would have added, where none appeared.
	enoughExposure = 12
)

// A suspicion is something that only a refill could explain.
type suspicion struct {
	*finding
	chance float64
}

// A docket holds the cases of one kind.
type docket struct {
	trials     int
	suspicions []suspicion
}

// refills is the evidence on how a server refills.
type refills struct {
	exposure      float64
	unearned      int // Gains of a resource none of which had left the ground.
	gains         int
	firstUnearned ref
	dockets       map[string]*docket
}

// toppedUp reports whether refills have been seen to add only what was removed.
func (r *refills) toppedUp() bool { return r.exposure >= enoughExposure && r.unearned == 0 }

// supply counts the items that a top-up between a time and a moment may have had to replace.
func (c *checker) supply(r wire.Resource, from micros, until moment) int {
	start := from - c.clock.running(wire.RefillUnits+1, from) - c.slack - c.stall
	if !c.timed || start < c.from && !c.untouched {
		return c.size.Area()
	}
	return c.removals[r].touching(span{c.notBefore(start), until})
}

// observeGrowth compares a tile with its last bct, nothing having changed it since.
func (c *checker) observeGrowth(t *tile, e *entry, shown *wire.Stock, s span, now micros, at ref) {
	if !c.timed || t.drift != nil || e.wrong {
		return
	}
	from := c.soonest[e.sign]
	periods := float64(now-max(c.seen[e.sign], t.exposed)) / float64(c.clock.running(wire.RefillUnits, now)+1)
	if periods < 1 && *shown == e.stock || c.refillsStopped(from, now) {
		return
	}
	for r := range wire.Resources {
		gained := shown[r] > e.stock[r]
		if c.gains += b2i(gained); !gained && c.exposure >= enoughExposure {
			continue
		}
		if c.supply(r, from, s.hi) > 0 || c.strays && c.stray.set[r].touching(span{e.at, s.hi}) > 0 || gained && c.staged(cueTile) {
			continue
		}
		if gained && c.unearned == 0 {
			c.firstUnearned = at
		}
		c.unearned += b2i(gained)
		c.exposure += math.Floor(max(periods, 0)) * float64(r.Density()) / 100
	}
	if periods >= 1 {
		t.exposed = now
	}
}

// A sighting is what a tile would hold if nothing had been added since it was last seen.
type sighting struct {
	stock wire.Stock
	from  micros
	at    ref
}

// sight returns the latest sighting of a tile before an entry, and before a moment.
func (c *checker) sight(t *tile, before int, m moment) (sighting, bool) {
	j := before - 1
	for j > 0 && t.entries[j].kind != entryStated {
		j--
	}
	var s sighting
	since := dawn
	if e := &t.entries[j]; j > 0 {
		s, since = sighting{e.stock, c.soonest[e.sign], c.signs[e.sign].ref}, e.at
	}
	n := sort.Search(len(t.glimpses), func(n int) bool { return t.glimpses[n].span.hi >= m })
	if n > 0 && t.glimpses[n-1].span.lo > since {
		g := t.glimpses[n-1]
		if last := t.entryAt(g.span.lo); last < before && last == t.entryAt(g.span.hi+1) {
			s, since, j = sighting{g.stock, g.from, g.at}, g.span.lo, last
		}
	}
	for _, e := range t.entries[j+1 : before] {
		for r := range s.stock {
			s.stock[r] = max(s.stock[r]+e.stock[r], 0)
		}
	}
	for r := range wire.Resources {
		if t.drift != nil {
			s.stock[r] += int32(t.drift.set[r].touching(span{since, m}))
		}
		s.stock[r] += int32(c.stray.set[r].touching(span{since, m}))
	}
	return s, since > dawn && !c.typed(c.at(s.at), c.latest(m), cueTile)
}

// chance bounds the probability that refills put so much on one tile between a time and a moment.
func (c *checker) chance(gain wire.Stock, from micros, until moment) float64 {
	to := c.latest(until)
	if c.refillsStopped(from, to) {
		return 0
	}
	if !c.timed {
		return 1
	}
	short, _ := c.clock.units(from, to)
	periods := math.Floor(float64(to-from+c.stall)/(wire.RefillUnits*short)) + 1
	chance := 1.0
	for r := range wire.Resources {
		if gain[r] <= 0 {
			continue
		}
		mean := periods * float64(r.Density()) / 100
		if c.toppedUp() {
			mean = min(bias*mean, bias*float64(c.supply(r, from, until))/float64(c.size.Area()))
		} else {
			mean *= bias / 2
		}
		p := 1.0
		for n := range gain[r] {
			p *= mean / float64(n+1)
		}
		chance *= min(p, 1)
	}
	return chance
}

// chanceFor is chance, for something that a player chose to do. One that has
// looked around since the sighting may have acted just because of the refill.
func (c *checker) chanceFor(by owner, gain wire.Stock, s sighting, until moment) float64 {
	chance := c.chance(gain, s.from, until)
	if chance == 0 || by.o == nil {
		return math.Ceil(chance)
	}
	for _, o := range slices.Backward(by.p.conn.orders[:by.p.conn.sentBefore(by.o.sent)]) {
		if o.reply != none && o.reply <= s.at {
			break
		}
		if o.Verb == wire.Look && o.reply < by.o.sent {
			return 1
		}
	}
	return chance
}

// try records one case in which a fault could have shown, and the finding if it did.
func (c *checker) try(kind string, f *finding, chance float64) {
	d := c.dockets[kind]
	if d == nil {
		d = new(docket)
		c.dockets[kind] = d
	}
	if d.trials++; f != nil {
		d.suspicions = append(d.suspicions, suspicion{f, chance})
	}
}

// weighSuspicions files those that chance cannot explain.
func (c *checker) weighSuspicions() {
	filed := map[*finding]bool{}
	for _, kind := range slices.Sorted(maps.Keys(c.dockets)) {
		d := c.dockets[kind]
		slices.SortStableFunc(d.suspicions, func(a, b suspicion) int { return cmp.Compare(a.chance, b.chance) })
		chance, guilty := 1.0, 0
		for k, s := range d.suspicions {
			// Any of the trials might have been the lucky one.
			factor := s.chance * float64(d.trials-k) / float64(k+1)
			if chance *= factor; chance < incredible && factor < 1 {
				guilty = k + 1
			}
		}
		if guilty > 0 && 2*len(d.suspicions) > d.trials {
			guilty = len(d.suspicions)
		}
		for _, s := range d.suspicions[:guilty] {
			if !filed[s.finding] {
				filed[s.finding] = true
				c.file(s.finding)
			}
		}
	}
}

// judgeTakes checks each Take against its tile.
func (c *checker) judgeTakes() {
	for _, t := range c.tiles {
		if t == nil {
			continue
		}
		slices.SortFunc(t.glimpses, func(a, b glimpse) int { return cmp.Compare(a.span.hi, b.span.hi) })
		for i := range t.entries {
			if t.entries[i].kind == entryTake {
				c.judgeTaken(t, i)
			}
		}
	}
	for _, p := range c.cast {
		if p.conn == nil {
			continue
		}
		for i := range p.conn.orders {
			if o := &p.conn.orders[i]; o.Verb == wire.Take && o.fate == refused && o.valid() && !o.unsure && c.watched(o) {
				c.judgeNotTaken(p, o)
			}
		}
	}
}

func (c *checker) judgeTaken(t *tile, i int) {
	e := &t.entries[i]
	g := &c.signs[e.sign]
	r := wire.Resource(g.n)
	s, ok := c.sight(t, i, e.at)
	if !ok {
		return
	}
	var one wire.Stock
	one[r] = 1
	if s.stock[r] <= 0 {
		c.try("take nothing", &finding{
			rule: ruleTake, at: g.ref, gist: "Take succeeds on a tile that lacks the item", context: []ref{s.at},
			expected: `"ko", as ` + c.tileText(t.at) + " had no " + r.String(),
		}, c.chanceFor(c.owners[e.sign], one, s, e.at-1))
		return
	}
	after, at, seen := c.sightAfter(t, i)
	switch {
	case !seen:
	case after[r] == s.stock[r]:
		c.try("take leaves", &finding{
			rule: ruleTake, at: at.ref, gist: gistStays, context: []ref{s.at, g.ref},
			expected: "one " + r.String() + " fewer on " + c.tileText(t.at),
		}, c.chanceAround(one, s.from, e.at, at.moment))
	default:
		c.try("take leaves", nil, 0)
		c.pass(ruleTake)
	}
}

type witness struct {
	ref    ref
	moment moment
}

// sightAfter returns what a tile was next seen to hold, if nothing else changed it in between.
func (c *checker) sightAfter(t *tile, i int) (wire.Stock, witness, bool) {
	limit := dusk
	if i+1 < len(t.entries) {
		limit = t.entries[i+1].at
	}
	quiet := func(until moment) bool {
		for r := range wire.Resources {
			if s := (span{t.entries[i].at, until}); t.drift != nil && t.drift.set[r].touching(s) > 0 || c.stray.set[r].touching(s) > 0 {
				return false
			}
		}
		return !c.typed(c.latest(t.entries[i].at), c.latest(until), cueTile)
	}
	n := sort.Search(len(t.glimpses), func(n int) bool { return t.glimpses[n].span.hi > t.entries[i].at })
	for ; n < len(t.glimpses) && t.glimpses[n].span.hi < limit; n++ {
		if g := t.glimpses[n]; g.span.lo > t.entries[i].at {
			return g.stock, witness{g.at, g.span.hi}, quiet(g.span.hi)
		}
	}
	if limit == dusk || t.entries[i+1].kind != entryStated || t.entries[i+1].wrong {
		return wire.Stock{}, witness{}, false
	}
	return t.entries[i+1].stock, witness{c.signs[t.entries[i+1].sign].ref, limit}, quiet(limit)
}

// chanceAround is chance, for a tile that is seen again after a change. If that
// is at once, what the change itself removed cannot have come back.
func (c *checker) chanceAround(gain wire.Stock, from micros, change, seen moment) float64 {
	if _, limit := c.cluster(int(change / 2)); seen < momentOf(limit) && !c.signs[seen/2].asked && c.latest(seen) <= c.latest(change)+c.slack && !c.refillsTold() {
		return c.chance(gain, from, change-1)
	}
	return c.chance(gain, from, seen)
}

func (c *checker) judgeNotTaken(p *player, o *order) {
	poses := p.during(o)
	if len(poses) != 1 || !poses[0].placed {
		return
	}
	t := c.tile(poses[0].Point)
	if n := c.floorDuring(t, o.span)[o.Object]; n > 0 {
		var lost wire.Stock
		lost[o.Object] = 1
		i := t.entryAt(o.span.lo)
		f := c.blameLoss(t, i, lost, o.span, false)
		if f == nil {
			f = &finding{rule: ruleTake, gist: "Take fails though the tile has the item"}
		}
		f.at, f.expected, f.context = o.reply, `"ok", as `+c.tileText(t.at)+" had "+between(n, n)+" "+o.Object.String(), append(f.context, o.sent)
		if since := t.entries[i].since; since > dawn {
			f.context = append(f.context, c.signs[since/2].ref)
		}
		c.file(f)
		return
	}
	if s, ok := c.sight(t, t.entryAt(o.span.lo)+1, o.span.lo+1); ok && s.stock[o.Object] == 0 {
		c.try("take nothing", nil, 0)
		c.pass(ruleTake)
	}
}

const gistStays = "an item that is taken stays on the tile"
