package check

import (
	"bytes"
	"fmt"
	"slices"
	"sort"

	"example.com/rewind/internal/games/zappy/wire"
)

// announcement returns the kind of line that tells GUIs of a command's success.
func announcement(verb wire.Verb) wire.Tag {
	switch verb {
	case wire.Take:
		return wire.Pgt
	case wire.Set:
		return wire.Pdr
	case wire.Broadcast:
		return wire.Pbc
	case wire.Eject:
		return wire.Pex
	case wire.Fork:
		return wire.Pfk
	default:
		return wire.NoTag
	}
}

var deedTags = []struct {
	tag  wire.Tag
	verb wire.Verb
	noun string
}{
	{wire.Pgt, wire.Take, "a Take"}, {wire.Pdr, wire.Set, "a Set"}, {wire.Pbc, wire.Broadcast, "a broadcast"},
	{wire.Pfk, wire.Fork, "a Fork"}, {wire.Enw, wire.Fork, "an egg"},
	{wire.Pex, wire.Eject, "an Eject"}, // Last, as it relies on the lag that the others show.
}

// A claim is an order that may account for an event.
type claim struct {
	k        *conn
	o        *order
	required bool
	sign     int32
}

// matchEvents pairs each player's orders with the events that announce them, and returns what is left of both.
func (c *checker) matchEvents() (loose [wire.Tags][]claim) {
	var early, late int
	for _, kind := range deedTags {
		for _, p := range c.cast {
			if p.conn == nil {
				continue
			}
			claims := c.claims(p.conn, kind.verb)
			signs := slices.DeleteFunc(slices.Clone(p.signs), func(i int32) bool { return c.signs[i].tag != kind.tag })
			c.align(claims, signs)
			for _, m := range claims {
				if m.sign < 0 {
					loose[kind.tag] = append(loose[kind.tag], m)
					continue
				}
				c.signs[m.sign].claimed = true
				if kind.tag != wire.Pfk {
					m.o.sign = m.sign
				}
				if m.o.acted() {
					c.pass(ruleGUIEvents)
					c.lag = max(c.lag, c.seen[m.sign]-c.at(m.o.reply))
					c.voteEffect(m.o, m.sign, &early, &late)
				}
			}
		}
	}
	c.patience += 2 * c.lag
	if early+late >= 3 && early > 2*late {
		c.infer(anyEffectTime, "commands act when they start")
		c.fault(ruleCommandClock, c.signs[0].ref, "commands act when they start", "them to act when they reply", fmt.Sprintf("%d of %d announced early", early, early+late))
	} else if late > 0 {
		c.pass(ruleCommandClock)
	}
	return loose
}

// voteEffect notes whether an order was announced nearer to its start or to its end.
func (c *checker) voteEffect(o *order, sign int32, early, late *int) {
	from, to := c.at(o.began()), c.at(o.reply)
	switch {
	case o.Verb == wire.Fork || !c.timed || c.clock.longest(7, from, to) < 4*c.slack:
	case c.seen[sign] < from+(to-from)/2 && c.seen[sign] < from+c.clock.longest(3, from, to):
		*early++
	default:
		*late++
	}
}

func (c *checker) claims(k *conn, verb wire.Verb) []claim {
	var claims []claim
	for i := range k.orders {
		o := &k.orders[i]
		if o.Verb != verb || c.at(o.reply) < c.from-c.patience && !k.player.fresh {
			continue
		}
		// An Eject that pushes nobody may be announced or not, whatever it answers.
		if o.fate == done || o.mayHaveActed() || verb == wire.Eject {
			claims = append(claims, claim{k, o, o.acted() && verb != wire.Eject && (c.at(o.sent) > c.from || k.player.fresh) && !o.indented, -1})
		}
	}
	return claims
}

func (c *checker) announces(g *sign, o *order) bool {
	switch g.tag {
	case wire.Pgt, wire.Pdr:
		return g.n == int32(o.Object) || !o.runnable()
	case wire.Pbc:
		_, text := wire.ParseCommand(c.text(o.sent))
		return bytes.Equal(text, c.slice(g.text)) || !o.runnable()
	default:
		return true
	}
}

// align pairs in order. It passes over an order that needs its event only if
// the events are too few to go round, so lag alone never leaves one out.
func (c *checker) align(claims []claim, signs []int32) {
	const reach = 64
	next := 0
	for j, at := range signs {
		g, best := &c.signs[at], -1
		var bestGap micros
		for i := next; i < min(len(claims), next+reach) && c.at(claims[i].o.sent) <= c.seen[at]+c.slack; i++ {
			m := &claims[i]
			if !c.announces(g, m.o) {
				if m.required && (best >= 0 || c.at(m.o.began()) > c.seen[at]+c.patience) {
					break
				}
				continue
			}
			gap := max(c.seen[at]-c.at(m.o.reply), c.at(m.o.began())-c.seen[at], 0)
			if g.tag == wire.Pex && !m.o.mayHaveActed() && gap > c.patience+2*c.lag {
				continue
			}
			if m.o.fate == skipped || m.o.fate == refused {
				gap += c.slack + c.stall
			}
			stale := m.o.Verb == wire.Fork && c.checked[ruleGUIEvents] >= 10 && bestGap > c.patience+2*c.lag
			if best >= 0 && claims[best].required && !stale && !c.shortOf(claims[best:], signs[j:]) {
				break
			}
			// An event that came late must not be credited to a later order, which would misdate all that follows it.
			if best >= 0 && claims[best].o.unsure && claims[best].o.fate == done && g.tag != wire.Pex && bestGap <= c.patience {
				break
			}
			if best < 0 || gap < bestGap || m.required && !claims[best].required && c.shortOf(claims[i:], signs[j+1:]) {
				best, bestGap = i, gap
			}
		}
		switch {
		case best >= 0:
			claims[best].sign, next = at, best+1
		case len(claims) > next+reach && c.at(claims[next].o.reply)+c.patience < c.seen[at]:
			next++
		}
	}
}

// shortOf reports whether the run of like orders that claims begin with has more members than signs has for it.
func (c *checker) shortOf(claims []claim, signs []int32) bool {
	const reach = 256
	first := claims[0].o
	orders, events := 0, 0
	for _, i := range signs[:min(len(signs), reach)] {
		if !c.announces(&c.signs[i], first) {
			break
		}
		events++
	}
	for _, m := range claims[:min(len(claims), reach)] {
		if !bytes.Equal(c.text(m.o.sent), c.text(first.sent)) || m.required && c.at(m.o.reply)+c.patience > c.to {
			break
		}
		if m.required {
			orders++
		}
	}
	return orders > events
}

// judgeEvents reports the orders that were never announced, and the events that no order explains.
func (c *checker) judgeEvents(loose *[wire.Tags][]claim) {
	for _, kind := range deedTags {
		claims := loose[kind.tag]
		slices.SortFunc(claims, func(a, b claim) int { return int(a.o.sent - b.o.sent) })
		for i := range c.signs {
			if g := &c.signs[i]; g.tag == kind.tag && !g.claimed && !g.doubted && i >= c.gui.greeting {
				c.judgeUnclaimed(i, claims, kind.noun)
			}
		}
		for _, m := range claims {
			switch {
			case m.sign >= 0 || !m.required || c.gui.garbled[kind.tag] || !c.told(c.at(m.o.reply)):
			case c.takenByAnother(m, kind.tag):
			default:
				c.fault(ruleGUIEvents, m.o.reply, kind.noun+" is not announced", quoted(layouts[kind.tag])+" on the GUI", "none", m.o.sent)
			}
		}
	}
}

// takenByAnother reports whether an order's event may have been credited to a doubtful order just before it.
func (c *checker) takenByAnother(m claim, tag wire.Tag) bool {
	n := m.k.sentBefore(m.o.sent)
	return slices.ContainsFunc(m.k.orders[max(0, n-4*wire.QueueLimit):n], func(o order) bool {
		return o.Verb == m.o.Verb && !o.acted() && (tag == wire.Pfk || o.sign >= 0 && c.seen[o.sign] >= c.at(m.o.sent)-c.slack)
	})
}

func (c *checker) judgeUnclaimed(i int, claims []claim, noun string) {
	g := &c.signs[i]
	var k *conn
	if g.who >= 0 {
		k = c.cast[g.who].conn
	}
	// The nearest order that lacks its event may be the one that it gets wrong.
	var nearest *claim
	limit := sort.Search(len(claims), func(n int) bool { return c.at(claims[n].o.sent) > c.seen[i]+c.slack })
	for n := limit - 1; n >= max(0, limit-256); n-- {
		m := &claims[n]
		switch {
		case m.sign >= 0 || c.at(m.o.reply)+c.patience < c.seen[i]:
		case m.k == k && (m.o.mayHaveActed() || g.tag == wire.Pex) && c.announces(g, m.o):
			m.sign = int32(i)
			return
		case m.o.acted() && (k != nil || m.required && g.who < 0) && (nearest == nil || abs(c.at(m.o.reply)-c.seen[i]) < abs(c.at(nearest.o.reply)-c.seen[i])):
			nearest = m
		}
	}
	switch {
	case k != nil && (k.hello == none && c.seen[i] < c.from+c.clock.longest(10*wire.RitualUnits, 0, 0) && len(k.orders) > 0 && c.doubtfulAt(k, g.ref) || c.ranUnsure(k, g)):
	case k != nil && c.deniedDeed(k, int32(i)):
	case nearest != nil:
		c.misannounced(g, int32(i), nearest, k)
	case k != nil:
		g.doubted = g.tag != wire.Enw
		c.fault(ruleGUIEvents, g.ref, noun+" is announced that did not happen, or twice", "one "+g.tag.String()+" for each", "")
	}
}

// deniedDeed reports a Take or a Set that was answered ko just as it was announced.
func (c *checker) deniedDeed(k *conn, i int32) bool {
	g := &c.signs[i]
	orders := recentOrders(k, g.ref)
	for n := len(orders) - 1; n >= 0 && (g.tag == wire.Pgt || g.tag == wire.Pdr); n-- {
		o := &orders[n]
		if o.fate != refused || !o.valid() || announcement(o.Verb) != g.tag || !c.announces(g, o) || abs(c.at(o.reply)-c.seen[i]) > c.slack+c.lag {
			continue
		}
		// If the item did not move, it is the announcement that is false.
		if next := c.signs[min(int(i)+1, len(c.signs)-1)]; next.tag == wire.Pin && c.changesPocket(next, int(i), o) {
			c.fault(map[wire.Verb]rule{wire.Take: ruleTake, wire.Set: ruleSet}[o.Verb], o.reply, o.Verb.String()+" says ko though the item has moved", `"ok"`, "", o.sent, g.ref)
			o.fate, o.sign, g.claimed = done, i, true
			return true
		}
	}
	return false
}

// changesPocket reports whether a pin differs, in an order's item, from the player's last before the line at i.
func (c *checker) changesPocket(pin sign, i int, o *order) bool {
	for _, g := range slices.Backward(c.signs[max(0, i-10_000):i]) {
		if g.tag == wire.Pin && g.id == pin.id {
			return g.stock[o.Object] != pin.stock[o.Object]
		}
	}
	return false
}

// ranUnsure reports whether one of the orders that could not be paired may explain an event.
func (c *checker) ranUnsure(k *conn, g *sign) bool {
	n := k.sentBefore(g.ref)
	return slices.ContainsFunc(k.orders[max(0, n-16*wire.QueueLimit):n], func(o order) bool {
		return o.unsure && (announcement(o.Verb) == g.tag || o.Verb == wire.Fork && g.tag == wire.Enw) && c.at(o.reply)+c.patience > c.at(g.ref)
	})
}

func (c *checker) misannounced(g *sign, i int32, m *claim, named *conn) {
	m.sign, g.claimed, g.who = i, true, m.k.player.index
	if g.tag != wire.Pfk {
		m.o.sign = i
	}
	switch {
	case m.k != named:
		c.fault(ruleGUIEvents, g.ref, g.tag.String()+gistWrongPlayer, fmt.Sprintf("#%d", m.k.player.id), "", m.o.sent, m.o.reply)
	case (g.tag == wire.Pgt || g.tag == wire.Pdr) && g.n != int32(m.o.Object):
		c.fault(ruleGUIEvents, g.ref, g.tag.String()+" names the wrong resource", fmt.Sprintf("%d, for %s", m.o.Object, m.o.Object), "", m.o.sent, m.o.reply)
		g.n = int32(m.o.Object)
	}
}

// judgeArrivals checks that joins and deaths are announced.
func (c *checker) judgeArrivals() {
	missing := map[string]int{} // For each team, the joins less the pnw.
	for _, p := range c.cast {
		if p.born >= 0 && p.conn == nil {
			missing[p.team]--
		}
	}
	strangers := count(c.cast, func(p *player) bool { return p.fresh && p.conn == nil })
	for _, k := range c.players() {
		p := k.player
		if k.hello != none && c.at(k.hello) > c.from && c.told(c.at(k.admit)) && !c.gui.garbled[wire.Pnw] {
			if p == nil {
				missing[k.team]++
			}
			switch {
			case p != nil && p.born >= 0 && p.team != k.team:
				c.fault(ruleGUIEvents, c.signs[p.born].ref, "pnw names the wrong team", quoted(k.team), "", k.hello)
			case p != nil && p.born < 0 || p == nil && missing[k.team] > 0 && strangers == 0:
				c.fault(ruleGUIEvents, k.admit, "a join is not announced", `"pnw" on the GUI`, "none", k.hello)
			case p != nil:
				c.pass(ruleGUIEvents)
			}
		}
		if p != nil {
			c.judgeDeparture(k, p)
		}
	}
}

func (c *checker) judgeDeparture(k *conn, p *player) {
	gone := c.left(k)
	starved := k.dead != none && k.dead < k.closed || k.dead != none && k.closed == none
	switch {
	case p.died >= 0 && c.seen[p.died] >= c.over-c.slack-c.lag:
		if c.signs[p.died].ref > c.victory {
			c.fault(ruleEndAfter, c.signs[p.died].ref, "players die when the game ends", "no pdi", "")
		}
	case p.died >= 0 && gone <= c.seen[p.died]+c.patience:
		c.pass(ruleGUIEvents)
		if starved {
			c.pass(ruleDeath)
		} else if !c.cutOff(k) {
			c.expect(ruleDisconnect, c.seen[p.died] <= gone+c.patience, c.signs[p.died].ref, "a player that hangs up lives on", "pdi at once")
		}
	case p.died >= 0 && c.seen[p.died]+c.patience < c.horizon && !k.deaf:
		if slices.ContainsFunc(k.orders, func(o order) bool { return o.fate == done && c.at(o.sent) > c.seen[p.died]+c.slack }) {
			c.fault(ruleGUIEvents, c.signs[p.died].ref, "a death is announced that did not happen", "no pdi for a player who plays on", "")
			p.died = -1
		} else {
			c.fault(ruleDeath, c.signs[p.died].ref, "a player that starves is not told", `"dead"`, "nothing on its connection")
			k.dead = c.signs[p.died].ref
		}
	case p.died >= 0 || gone == forever || !c.told(gone) || gone+c.patience > c.over || c.gui.garbled[wire.Pdi]:
	case starved:
		c.fault(ruleDeath, k.dead, "a death is not announced", `"pdi" on the GUI`, "none")
	case !c.cutOff(k) && c.surelyGone(k):
		c.fault(ruleGUIEvents, k.closed, "the death of a player that hung up is never announced", `"pdi" on the GUI`, "none")
	case !c.cutOff(k):
		c.fault(ruleDisconnect, k.closed, "a player that hangs up is not announced dead", `"pdi" at once`, "none")
	}
}

// surelyGone reports whether a player that hung up cannot still be standing
// there: this server removes others that do, or its food is long gone.
func (c *checker) surelyGone(k *conn) bool {
	food := firstMeals + 2 + count(k.orders, func(o order) bool { return o.Verb == wire.Take && o.Object == wire.Food })
	if c.timed && k.hello != none && !c.staged(cueNoFood, cueInventory) && c.told(c.at(k.hello)+c.clock.longest(float64(food*meal)/c.slowest, 0, forever)) {
		return true
	}
	return k.player.fresh && slices.ContainsFunc(c.players(), func(other *conn) bool {
		p := other.player
		return p != nil && p.died >= 0 && other.dead == none && !c.cutOff(other) && abs(c.seen[p.died]-c.at(other.closed)) <= c.slack+c.lag
	})
}
