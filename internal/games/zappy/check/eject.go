package check

import (
	"bytes"
	"fmt"
	"slices"
	"sort"

	"example.com/rewind/internal/games/zappy/wire"
)

// An ejection is an Eject that ran, or may have.
type ejection struct {
	by       *player // Nil for a connection that is no known player.
	o        *order  // Nil for a ghost's.
	sign     int32   // Its pex, or -1.
	from, to micros
	poses    []pose
	victims  []*player
	eggs     int
	disputed bool // One of its victims may be another's.
}

func (e *ejection) facing() wire.Facing {
	if len(e.poses) == 0 {
		return 0
	}
	return e.poses[0].facing
}

func (e *ejection) mayBeOn(at pose) bool {
	return !at.placed || len(e.poses) == 0 || slices.ContainsFunc(e.poses, func(p pose) bool { return !p.placed || p.Point == at.Point })
}

// tile returns where the ejector surely stood.
func (e *ejection) tile() (wire.Point, bool) {
	if len(e.poses) != 1 {
		return wire.Point{}, false
	}
	return e.poses[0].Point, e.poses[0].placed
}

func (e *ejection) span(c *checker) span {
	if e.o == nil {
		first, limit := c.cluster(int(e.sign))
		return span{min(momentOf(first)-1, c.notBefore(e.from)), momentOf(limit)}
	}
	return span{e.o.span.lo, c.notAfter(c.at(e.o.reply))}
}

func (c *checker) listEjections() {
	c.ejections = nil
	for _, k := range c.players() {
		for i := range k.orders {
			o := &k.orders[i]
			if o.Verb != wire.Eject || !o.runnable() || o.fate == refused && o.Flaw != wire.NoFlaw {
				continue
			}
			e := &ejection{by: k.player, o: o, sign: o.sign, from: c.at(o.sent), to: c.at(o.reply)}
			switch {
			case o.unsure || o.fate == skipped:
				_, e.to = c.doubtBounds(k, i)
			case k.player != nil && o.reply != none:
				e.poses = k.player.during(o)
			}
			e.to = min(e.to, c.left(k))
			c.ejections = append(c.ejections, e)
		}
	}
	for i := range c.signs {
		if g := &c.signs[i]; g.tag == wire.Pex && !g.claimed && (g.who < 0 || c.cast[g.who].conn == nil || c.cast[g.who].conn.hello == none) {
			e := &ejection{sign: int32(i), from: c.soonest[i] - c.clock.longest(7, c.seen[i], c.seen[i]), to: c.seen[i]}
			if g.who >= 0 && c.cast[g.who].conn == nil {
				e.by = c.cast[g.who]
				e.poses = []pose{c.ghostPose(e.by, int32(i))}
			}
			c.ejections = append(c.ejections, e)
		}
	}
	sort.SliceStable(c.ejections, func(i, j int) bool { return c.ejections[i].from < c.ejections[j].from })
	c.ejectionsEnd = make([]micros, len(c.ejections))
	var end micros
	for i, e := range c.ejections {
		end = max(end, e.to)
		c.ejectionsEnd[i] = end
	}
}

// ejectionsAt returns those that may have caused a line that arrived at that time.
func (c *checker) ejectionsAt(t micros) []*ejection {
	const reach = 512
	first, _ := slices.BinarySearch(c.ejectionsEnd, t-c.patience)
	limit := sort.Search(len(c.ejections), func(i int) bool { return c.ejections[i].from > t+c.slack })
	var found []*ejection
	for i, misses := limit-1, 0; i >= first && len(found) < reach && misses < 8*reach; i-- {
		if e := c.ejections[i]; e.to >= t-c.patience {
			found = append(found, e)
		} else {
			misses++
		}
	}
	return found
}

// explainPushes finds who pushed a player each time, and reports whether anybody did.
func (c *checker) explainPushes(p *player) bool {
	pushed := false
	for k := range p.steps {
		s := &p.steps[k]
		if s.kind != stepPush {
			continue
		}
		pushed = true
		before, after := p.poses[k], p.poses[k+1]
		if k+1 < len(p.steps) && p.steps[k+1].kind == stepFog && p.steps[k+1].to == s.to || k > 0 && p.steps[k-1].to > c.at(s.ref) {
			before, after = pose{}, pose{}
		} else if k+1 < len(p.steps) && !c.actsLate && p.steps[k+1].from < c.at(s.ref) {
			before.facing = 0 // A turn may have taken effect already.
		}
		for f := wire.North; f <= wire.West && before.placed && after.placed; f++ {
			if c.size.Forward(before.Point, f) == after.Point {
				s.displaced = f
			}
		}
		c.explainPush(p, s, before)
	}
	return pushed
}

func (c *checker) explainPush(p *player, s *step, before pose) {
	heard, at := int(c.lines[s.ref].n), c.at(s.ref)
	all := slices.DeleteFunc(c.ejectionsAt(at), func(e *ejection) bool { return e.by == p })
	here := slices.DeleteFunc(slices.Clone(all), func(e *ejection) bool { return !e.mayBeOn(before) })
	says := func(f wire.Facing) bool {
		return f.Valid() && before.facing.Valid() && wire.EjectDirection(f, before.facing) == heard
	}
	if len(here) == 0 {
		if c.told(at) && !c.doubtfulStart(at) && !c.gui.garbled[wire.Pex] && !c.cued(at, cueTell, cueTeleport) && (len(all) > 0 || c.closed || len(c.pexes) > 0) {
			c.fault(ruleEjectPush, s.ref, "a player is pushed though no other player on its tile ejects", "nothing", "")
		}
		return
	}
	// The best suspect agrees with what was heard and seen, and has not been used for this player.
	rank := func(e *ejection) micros {
		return abs(min(e.to, at+c.patience)-at) + 8*c.patience*micros(b2i(!says(e.facing()))+b2i(e.facing() != s.displaced)+b2i(slices.Contains(e.victims, p))+b2i(e.o != nil && e.o.fate == refused))
	}
	e := slices.MinFunc(here, func(a, b *ejection) int { return int(min(max(rank(a)-rank(b), -1), 1)) })
	e.victims, s.ejection = append(e.victims, p), e
	unanimous := true
	for _, other := range here {
		other.disputed = other.disputed || len(here) > 1
		unanimous = unanimous && other.facing() == e.facing()
		s.from = min(s.from, other.from)
	}
	if len(here) == 1 {
		s.from = e.from
	}
	if unanimous || says(e.facing()) && e.facing() == s.displaced {
		s.push = e.facing()
	}
	// In a scuffle, an ejector may itself have been pushed onto the tile just before.
	unknown := slices.ContainsFunc(here, func(e *ejection) bool { return !e.facing().Valid() }) ||
		slices.ContainsFunc(all, func(other *ejection) bool { return other.by != e.by && says(other.facing()) })
	switch {
	case heard == unreadable || heard%2 != 1 || heard < 1 || heard > 7:
	case says(e.facing()):
		c.pass(ruleEjectDirection)
	case !unknown && before.facing.Valid() && !says(s.displaced):
		f := c.fault(ruleEjectDirection, s.ref, "eject: K is not the side that the player came from",
			fmt.Sprintf(`"eject: %d" for a player facing %s, pushed to the %s`, wire.EjectDirection(e.facing(), before.facing), before.facing, e.facing()), "")
		if e.o != nil {
			f.context = []ref{e.o.sent, e.o.reply}
		}
	}
}

// judgeNoticeNumbers finds the directions that no position could explain.
func (c *checker) judgeNoticeNumbers(k *conn) {
	for _, r := range k.notices {
		switch l := &c.lines[r]; {
		case l.n == unreadable:
		case l.form == wire.ReplyEject && (l.n%2 != 1 || l.n < 1 || l.n > 7):
			c.fault(ruleEjectDirection, r, "eject: K is not one of the four sides", "1, 3, 5 or 7", "")
		case l.form == wire.ReplyMessage && (l.n < 0 || l.n > 8):
			c.fault(ruleSoundDirection, r, "K is no direction", "0 to 8", "")
			l.n = unreadable
		}
	}
}

// judgeEjections checks that each Eject cleared its tile, and how it was answered.
func (c *checker) judgeEjections() {
	for _, e := range c.ejections {
		if e.o == nil || e.o.mayHaveActed() || !e.o.valid() || !c.watched(e.o) || e.by == nil {
			continue
		}
		at, placed := e.tile()
		s := e.span(c)
		stayed := placed && c.crowd.least(at, s) > 1 && c.judgeStayers(e, at, s)
		pushed := len(e.victims) > 0 && !e.disputed
		switch {
		case stayed:
		case pushed && e.o.fate == refused:
			c.fault(ruleEjectResult, e.o.reply, "an Eject that pushes a player says ko", `"ok"`, "", e.o.sent)
		case pushed:
			c.pass(ruleEjectResult)
		case placed && c.crowd.most(at, s) <= 1 && c.eggsKnown && c.eggCrowd.most(at, s) == 0 && (e.o.fate == refused || !c.eggshell(at)):
			c.prefer(ruleEjectResult, e.o.fate == refused, e.o.reply, anyEjectResult, "an Eject that meets nothing says ok", `"ko"`)
		}
		if pushed && e.o.sign < 0 && c.told(e.to) && !c.gui.garbled[wire.Pex] && !c.pexLost(e) {
			c.fault(ruleGUIEvents, e.o.reply, "an ejection is not announced", `"pex #n" on the GUI`, "none", e.o.sent)
		}
	}
}

// eggshell reports whether an egg has hatched on a tile of a server that hides eggs from Looks.
// The reference server's Eject then still meets it.
func (c *checker) eggshell(at wire.Point) bool {
	return slices.ContainsFunc(c.eggs, func(e *egg) bool { return e.at == at && e.gone >= 0 && !e.destroyed }) &&
		!slices.ContainsFunc(c.players(), func(k *conn) bool {
			return slices.ContainsFunc(k.heard, func(r ref) bool { return c.lines[r].form == wire.ReplyLook && bytes.Contains(c.text(r), []byte("egg")) })
		})
}

// pexLost reports whether an ejector's pex may have been credited to one of its other Ejects.
func (c *checker) pexLost(e *ejection) bool {
	signs := e.by.signs
	first := sort.Search(len(signs), func(n int) bool { return c.seen[signs[n]] >= e.from-c.slack })
	limit := sort.Search(len(signs), func(n int) bool { return c.seen[signs[n]] > e.to+c.patience })
	return slices.ContainsFunc(signs[first:max(first, limit)], func(i int32) bool { return c.signs[i].tag == wire.Pex })
}

// judgeStayers reports whether somebody stood on the tile all through an Eject.
func (c *checker) judgeStayers(e *ejection, at wire.Point, s span) bool {
	for _, p := range c.cast {
		if p == e.by || p.conn == nil || p.conn.deaf || !p.surelyOn(at, s) || slices.Contains(e.victims, p) {
			continue
		}
		if e.to+c.patience < min(c.left(p.conn), c.horizon) {
			c.fault(ruleEjectPush, e.o.reply, "a player on the tile is not pushed", fmt.Sprintf(`#%d to leave %s, with "eject: K"`, p.id, c.tileText(at)), "that it stayed, and heard nothing", e.o.sent)
			return true
		}
	}
	return false
}
