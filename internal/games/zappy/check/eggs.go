package check

import (
	"fmt"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// An egg is one that the GUI was told of.
type egg struct {
	id         int32
	at         wire.Point
	team       string // If its parent is known.
	laid, gone int32  // Its enw, and its ebo or edi or -1.
	destroyed  bool
	doubt      moment // From when it may be gone unannounced.
	wrongly    bool   // Destroyed by no Eject.
}

// judgeEggs follows every egg from its enw to its ebo or edi.
func (c *checker) judgeEggs() {
	c.eggs = nil
	lying := map[int32]*egg{}
	used := map[int32]bool{}
	c.eggsKnown = c.gui.greeted && slices.ContainsFunc(c.signs[:c.gui.greeting], func(g sign) bool { return g.tag == wire.Enw }) && !c.gui.garbled[wire.Enw]
	var hatchings []hatching
	for i := range c.signs {
		g := &c.signs[i]
		e := lying[g.n]
		switch {
		case g.doubted || g.tag != wire.Enw && g.tag != wire.Ebo && g.tag != wire.Edi:
		case g.tag == wire.Enw:
			lying[g.n] = c.lay(int32(i), e, used[g.n])
			used[g.n] = true
		case e == nil:
			c.expect(ruleGUIEvents, !c.eggsKnown && !used[g.n], g.ref, g.tag.String()+" names an egg that is not there", "an egg that was announced and still lies")
			if used[g.n] = true; g.tag == wire.Ebo {
				hatchings = append(hatchings, hatching{int32(i), nil})
			} else {
				c.eggs = append(c.eggs, &egg{laid: -1, gone: int32(i), destroyed: true, wrongly: true})
			}
		default:
			delete(lying, g.n)
			if e.gone, e.destroyed = int32(i), g.tag == wire.Edi; e.destroyed {
				c.judgeDestruction(e)
			} else {
				hatchings = append(hatchings, hatching{int32(i), e})
			}
		}
	}
	c.judgeHatchings(hatchings)
	c.judgeSurvivors()
	c.eggCrowd = newCrowd()
	for _, e := range c.eggs {
		if e.laid >= 0 {
			c.eggCrowd.add(c.eggLeg(e))
		}
	}
	for _, k := range c.players() {
		for i := range k.orders {
			if o := &k.orders[i]; o.Verb == wire.Fork && o.fate == done && o.sign < 0 && k.player != nil && c.at(o.reply) > c.from {
				c.eggCrowd.add(leg{maybe: span{o.span.lo, dusk}})
			}
		}
	}
	c.eggCrowd.seal()
}

func (c *checker) eggLeg(e *egg) leg {
	// An egg may be laid when its Fork starts, and announced when it ends.
	l := leg{e.at, true, span{c.notBefore(c.soonest[e.laid] - c.clock.running(43, c.seen[e.laid])), dusk}, span{momentOf(e.laid) + 1, e.doubt}}
	if int(e.laid) < c.gui.greeting {
		l.maybe.lo = dawn
	}
	if e.gone >= 0 {
		l.maybe.hi, l.surely.hi = momentOf(e.gone)+2, min(e.doubt, c.notBefore(c.soonest[e.gone]))
	}
	return l
}

func (c *checker) lay(i int32, twin *egg, reused bool) *egg {
	g := &c.signs[i]
	if twin != nil && twin.at == c.point(g) {
		return twin // Announced twice, which the orders show.
	}
	e := &egg{id: g.n, at: c.point(g), laid: i, gone: -1, doubt: dusk}
	if twin != nil {
		twin.doubt, c.eggsKnown = momentOf(i), false
	}
	if c.untouched {
		c.expect(ruleIDs, !reused && int(g.n) == c.laid, g.ref, "eggs are not numbered from 0 as they are laid", "the next number")
		c.laid = int(g.n) + 1
	}
	if len(c.flags.Teams) == 1 {
		e.team = c.flags.Teams[0]
	}
	if g.who >= 0 {
		parent := c.cast[g.who]
		e.team = parent.team
		c.judgeNest(e, parent)
	}
	c.eggs = append(c.eggs, e)
	return e
}

// judgeNest checks that an egg lies where its parent was at some time during the Fork.
func (c *checker) judgeNest(e *egg, parent *player) {
	g := &c.signs[e.laid]
	at := momentOf(e.laid)
	start := dawn
	if parent.conn != nil {
		if n := slices.IndexFunc(parent.conn.orders, func(o order) bool { return o.sign == e.laid }); n >= 0 {
			start = parent.conn.orders[n].span.lo
		}
	}
	switch {
	case len(parent.legsDuring(instant(at))) == 0:
	case !parent.maybeOn(e.at, span{start, at}):
		c.fault(ruleForkEgg, g.ref, gistStrayEgg, c.tileText(parent.legsDuring(instant(at))[0].Point), "")
	default:
		c.expect(ruleForkTiming, parent.maybeOn(e.at, instant(at)), g.ref, "an egg is laid where its parent was when Fork started", "the tile that it is on at the end")
	}
}

func (c *checker) judgeDestruction(e *egg) {
	g := &c.signs[e.gone]
	at := pose{Point: e.at, placed: true}
	all := c.ejectionsAt(c.seen[e.gone])
	for _, x := range all {
		if x.mayBeOn(at) {
			x.eggs++
			c.pass(ruleEjectEggs)
			return
		}
	}
	e.wrongly = true
	switch age := c.seen[e.gone] - c.seen[e.laid]; {
	case c.pexAround(e.gone) != nil:
		c.fault(ruleEjectEggs, g.ref, gistOtherEggs, "only those on the ejector's tile", "", c.signs[e.laid].ref)
	case c.seen[e.gone] >= c.over-c.patience || !c.closed && len(c.pexes) == 0 && !c.arrivesNear(e.gone):
	case c.timed && age > c.clock.longest(600, c.seen[e.gone], c.seen[e.gone]) && !c.arrivesNear(e.gone):
		c.fault(ruleForkTiming, g.ref, "an egg expires", "it to lie until it hatches", "", c.signs[e.laid].ref)
	case c.closed || c.arrivesNear(e.gone):
		c.fault(ruleGUIEvents, g.ref, "edi is sent though no Eject met that egg", "edi only for an egg that is destroyed", "", c.signs[e.laid].ref)
	}
}

func (c *checker) arrivesNear(i int32) bool {
	first, limit := c.cluster(int(i))
	return first > 0 && c.signs[first-1].tag == wire.Pnw || limit < len(c.signs) && c.signs[limit].tag == wire.Pnw
}

type hatching struct {
	sign int32
	egg  *egg // Nil if it was never announced.
}

// judgeHatchings pairs each join with the ebo that stands next to it.
func (c *checker) judgeHatchings(hatchings []hatching) {
	born := slices.DeleteFunc(slices.Clone(c.cast), func(p *player) bool {
		return !p.fresh || p.team == "server" && c.staged(cueSound)
	})
	slices.SortFunc(born, func(a, b *player) int { return int(a.born - b.born) })
	beside := func(h hatching, p *player) bool {
		return abs(h.sign-p.born) <= 8 && abs(c.seen[h.sign]-c.seen[p.born]) <= c.patience
	}
	for n, p := range born {
		for len(hatchings) > 0 && hatchings[0].sign < p.born && !beside(hatchings[0], p) {
			c.strayHatching(hatchings[0])
			hatchings = hatchings[1:]
		}
		// Where one ebo is missing, the next player's must not be taken for it.
		if len(hatchings) > 0 && beside(hatchings[0], p) && (len(hatchings) >= len(born)-n || n+1 == len(born) || hatchings[0].sign < born[n+1].born) {
			c.judgeHatching(p, hatchings[0])
			hatchings = hatchings[1:]
		} else {
			c.hatchedUnannounced(p)
		}
	}
	for _, h := range hatchings {
		c.strayHatching(h)
	}
}

func (c *checker) strayHatching(h hatching) {
	unannounced := slices.ContainsFunc(c.players(), func(k *conn) bool { return k.player == nil || k.player.born < 0 })
	if h.egg != nil && int(h.sign) > c.gui.greeting+2 && int(h.sign) < len(c.signs)-4 && !c.gui.garbled[wire.Pnw] && !unannounced {
		c.fault(ruleGUIEvents, c.signs[h.sign].ref, "an egg hatches though nobody joins", "one ebo for each pnw", "")
	}
}

func (c *checker) hatchedUnannounced(p *player) {
	g := &c.signs[p.born]
	if int(p.born)+4 >= len(c.signs) && !c.told(c.seen[p.born]) {
		c.eggsKnown = false
		return
	}
	if !c.gui.garbled[wire.Ebo] {
		c.fault(ruleGUIEvents, g.ref, "a hatching is not announced", `"ebo #e" beside it`, "none for "+c.quote(g.ref))
	}
	c.doubtEggs(p)
}

// doubtEggs gives up on the eggs from which a player may have hatched.
func (c *checker) doubtEggs(p *player) {
	for _, e := range c.eggs {
		if e.laid >= 0 && e.laid < p.born {
			e.doubt = min(e.doubt, p.life.lo)
		}
	}
}

func (c *checker) judgeHatching(p *player, h hatching) {
	g := &c.signs[p.born]
	if h.sign > p.born+1 && c.signs[p.born+1].tag == wire.Pin && h.sign == p.born+2 {
		c.pass(ruleGUIJoin)
	} else {
		c.prefer(ruleGUIJoin, false, g.ref, anyGUIExtras, "a join is announced in another way", "pnw, pin, ebo")
	}
	if h.egg == nil {
		c.doubtEggs(p)
		return
	}
	laid, hatched := c.signs[h.egg.laid].ref, c.signs[h.sign].ref
	switch {
	case h.egg.at != c.point(g) && slices.ContainsFunc(c.eggs, func(e *egg) bool {
		return e.laid >= 0 && e.laid < p.born && e.at == c.point(g) && c.repeats[gistNoSuchEgg] > 0
	}):
		c.fault(ruleGUIEvents, hatched, gistWrongEbo, "an egg on "+c.tileText(c.point(g)), "", g.ref, laid)
		c.doubtEggs(p)
	case h.egg.at != c.point(g):
		c.fault(ruleJoinSpawn, g.ref, gistOffEgg, c.tileText(h.egg.at), "", laid, hatched)
		c.doubtEggs(p)
	case h.egg.team != "" && h.egg.team != p.team && (p.conn == nil || p.conn.team == p.team):
		c.fault(ruleJoinSpawn, g.ref, "a player hatches from another team's egg", "an egg of "+quoted(p.team), "one of "+quoted(h.egg.team), laid, hatched)
	default:
		c.pass(ruleJoinSpawn)
	}
}

const gistNoSuchEgg = "ebo names an egg that is not there"

// judgeSurvivors finds eggs that lay through an Eject.
func (c *checker) judgeSurvivors() {
	nests := map[wire.Point][]*egg{}
	for _, e := range c.eggs {
		if e.laid >= 0 {
			nests[e.at] = append(nests[e.at], e)
		}
	}
	for _, x := range c.ejections {
		at, placed := x.tile()
		if !placed || x.o != nil && (x.o.mayHaveActed() || !x.o.valid() || !c.told(x.to)) || x.o == nil && !c.told(x.to) && int(x.sign)+8 > len(c.signs) {
			for _, e := range c.eggs {
				if e.laid >= 0 && e.gone < 0 && c.gui.garbled[wire.Edi] || e.laid >= 0 && e.gone < 0 && !c.told(x.to) && x.mayBeOn(pose{Point: e.at, placed: true}) {
					e.doubt = min(e.doubt, x.span(c).lo)
				}
			}
			continue
		}
		c.judgeSurvivorsOf(x, nests[at])
	}
}

func (c *checker) judgeSurvivorsOf(x *ejection, nest []*egg) {
	s := x.span(c)
	if x.sign >= 0 {
		s.hi = max(min(s.hi, momentOf(x.sign)+2*moment(len(nest)+16)), s.lo)
	}
	var survivors []*egg
	for _, e := range nest {
		if l := c.eggLeg(e); l.surely.lo <= s.lo && e.doubt >= s.hi && (e.gone < 0 || momentOf(e.gone) > s.hi && c.soonest[e.gone] > x.to) {
			survivors = append(survivors, e)
			e.doubt = s.lo
		}
	}
	if len(survivors) == 0 || c.gui.garbled[wire.Edi] {
		return
	}
	e := survivors[0]
	f := &finding{
		rule: ruleEjectEggs, gist: gistSurvives, bug: bugEggsSurvive, context: []ref{c.signs[e.laid].ref},
		expected: fmt.Sprintf(`"edi #%d" for the egg on %s`, e.id, c.tileText(e.at)), found: "none",
	}
	if x.o != nil {
		f.at, f.context = x.o.reply, append(f.context, x.o.sent)
	} else {
		f.at = c.signs[x.sign].ref
	}
	c.file(f)
}
