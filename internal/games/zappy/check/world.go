package check

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"example.com/rewind/internal/games/zappy/wire"
)

// A moment is a place in the main GUI's story: line i is at 2i+1, and the even
// numbers are the gaps between lines.
type moment int32

const (
	dawn moment = -1
	dusk moment = math.MaxInt32 - 1
)

func momentOf[T int | int32](sign T) moment { return moment(2*sign + 1) }

// A span is the moments at which something may have happened, both ends included.
type span struct{ lo, hi moment }

func instant(m moment) span { return span{m, m} }

// A player is somebody that the main GUI knows. Without a connection it is a
// ghost, of which only the GUI's lines tell.
type player struct {
	id, index  int32
	team       string
	conn       *conn
	born, died int32 // Its pnw and pdi, or -1.
	fresh      bool  // It joined while the GUI was watching.
	signs      []int32
	life       span // The moments at which it may be alive.
	surely     span // Those at which it is.

	track
	levels []rank
	busy   []*ritual
}

// A story is the world as the main GUI orders it.
type story struct {
	signs     []sign
	seen      []micros // When each line arrived.
	soonest   []micros // When it was written, at the earliest.
	from, to  micros   // While the GUI listened.
	cast      []*player
	closed    bool // Every player has a connection in the log.
	untouched bool // Nobody had played before the GUI came.
	northUp   bool

	everyMove bool     // Each move and turn gets its ppo.
	pexes     []micros // When ejections were announced.
}

// readStory finds the players that the main GUI tells of.
func (c *checker) readStory() {
	c.signs, c.untouched = c.gui.signs, c.unplayed(c.gui)
	c.seen = make([]micros, len(c.signs))
	living := map[int32]*player{}
	for i := range c.signs {
		g := &c.signs[i]
		c.seen[i] = c.at(g.ref)
		if g.doubted || !numbered[g.tag] || g.tag == wire.Pic || g.tag == wire.Ebo || g.tag == wire.Edi || g.id < 0 {
			continue
		}
		p := living[g.id]
		switch {
		case g.tag == wire.Enw && (p == nil || i < c.gui.greeting):
			continue
		case g.tag == wire.Pnw && p != nil && c.repeatsArrival(p, i):
			continue
		case g.tag == wire.Pnw || p == nil:
			p = c.introduce(g, int32(i), p)
			living[g.id] = p
		case p.died >= 0:
			c.expect(ruleGUIEvents, statement(g.tag) || g.tag == wire.Enw, g.ref, "a player that has died is announced again", "nothing after its pdi")
			g.doubted = g.tag != wire.Enw
			continue
		}
		if g.who, p.signs = p.index, append(p.signs, int32(i)); g.tag == wire.Pdi {
			p.died = int32(i)
		}
	}
	c.from, c.to = c.seen[0], min(c.horizon, c.at(c.gui.closed))
	if c.gui.deaf || c.cutOff(c.gui.conn) && c.shutdown == none {
		c.to = c.seen[len(c.seen)-1]
	}
}

// repeatsArrival reports whether a pnw is about a player who is already there.
func (c *checker) repeatsArrival(p *player, i int) bool {
	g := &c.signs[i]
	if p.died >= 0 {
		return false
	}
	if p.born < 0 { // Its pin or ppo came first.
		if i-int(p.signs[0]) > 4 && i >= c.gui.greeting {
			return false
		}
		p.born, p.team, p.fresh = int32(i), string(c.slice(g.text)), i >= c.gui.greeting
		g.who, p.signs = p.index, append(p.signs, int32(i))
		return true
	}
	if first := &c.signs[p.born]; first.x != g.x || first.y != g.y || first.facing != g.facing || c.seen[i] > c.seen[p.born]+second {
		return false
	}
	if g.doubted = true; p.fresh {
		c.fault(ruleGUIEvents, g.ref, "a join is announced twice", "one pnw", "", c.signs[p.born].ref)
	}
	return true
}

func (c *checker) introduce(g *sign, i int32, former *player) *player {
	p := &player{id: g.id, index: int32(len(c.cast)), born: -1, died: -1}
	if g.tag == wire.Pnw {
		p.born, p.team, p.fresh = i, string(c.slice(g.text)), int(i) >= c.gui.greeting
		if c.untouched && !c.staged(cueSound) {
			next := int32(0)
			if len(c.cast) > 0 {
				next = c.cast[len(c.cast)-1].id + 1
			}
			c.expect(ruleIDs, g.id == next && former == nil, g.ref, "players are not numbered from 0 as they join", "the next number")
		}
	}
	c.cast = append(c.cast, p)
	return p
}

// timeStory works out how early each line can have been written: not before
// the order that caused it or an earlier line, nor long before it arrived.
func (c *checker) timeStory() {
	c.soonest = make([]micros, len(c.signs))
	for i := range c.signs {
		c.soonest[i] = c.seen[i] - c.patience
	}
	if c.gui.hello != none {
		c.soonest[0] = max(c.soonest[0], c.at(c.gui.hello))
	}
	for _, p := range c.cast {
		if p.conn == nil {
			continue
		}
		if p.born >= 0 && p.conn.hello != none {
			c.soonest[p.born] = max(c.soonest[p.born], c.at(p.conn.hello))
		}
		for i := range p.conn.orders {
			if o := &p.conn.orders[i]; o.pinned() {
				c.soonest[o.sign] = max(c.soonest[o.sign], c.at(o.sent))
			}
		}
	}
	maps := count(c.gui.requests, func(q request) bool { return q.due == wire.Mct && q.answer >= 0 })
	unasked := count(c.gui.censuses, func(n census) bool { return n.first >= c.gui.greeting }) > maps
	for _, q := range c.gui.requests {
		if q.answer >= c.gui.greeting && q.due == wire.Mct && !unasked && c.size.Area() > 16 || q.answer >= 0 && c.onlyAnswer(q.answer) {
			c.soonest[q.answer] = max(c.soonest[q.answer], c.at(q.ref))
		}
	}
	for i := 1; i < len(c.soonest); i++ {
		c.soonest[i] = max(c.soonest[i], c.soonest[i-1])
	}
}

// onlyAnswer reports whether no line soon after the one at i could be the real answer to its request.
func (c *checker) onlyAnswer(i int) bool {
	const reach = 2000
	g := &c.signs[i]
	if g.tag == wire.Bct && i+1 < len(c.signs) && c.signs[i+1].asked {
		return false
	}
	for j := i + 1; j < len(c.signs) && c.seen[j] < c.seen[i]+c.patience; j++ {
		if h := &c.signs[j]; j > i+reach || h.tag == g.tag && !h.asked && h.id == g.id && (numbered[g.tag] || h.x == g.x && h.y == g.y) {
			return false
		}
	}
	return i >= c.gui.greeting && c.seen[i]+c.slack+c.lag < c.end() || !statement(g.tag) && i >= c.gui.greeting
}

// notBefore returns the earliest moment of something that happened at or after a time.
func (c *checker) notBefore(t micros) moment {
	i, _ := slices.BinarySearch(c.seen, t-c.haste)
	return moment(2 * i)
}

// notAfter returns the latest moment of something that happened at or before a time.
func (c *checker) notAfter(t micros) moment {
	if t >= forever {
		return dusk
	}
	i, _ := slices.BinarySearch(c.soonest, t+c.haste+1)
	return moment(2 * i)
}

// earliest returns a time before which that moment cannot lie.
func (c *checker) earliest(m moment) micros {
	if m < 1 {
		return c.soonest[0]
	}
	return c.soonest[min(int(m-1)/2, len(c.soonest)-1)]
}

// latest returns a time after which that moment cannot lie.
func (c *checker) latest(m moment) micros {
	if int(m)/2 >= len(c.seen) {
		return c.end()
	}
	return c.seen[max(m, 0)/2]
}

// told reports whether the main GUI must have been told of anything that happened at that time.
func (c *checker) told(t micros) bool {
	return c.gui != nil && t > c.from+c.slack && (t+c.patience < c.to || t+c.slack < c.soonest[len(c.soonest)-1]) && t < c.over
}

// watched reports whether the model knows all that can have happened while an order ran.
func (c *checker) watched(o *order) bool {
	if c.gui == nil || c.at(o.sent) < c.from || o.reply == none {
		return false
	}
	return c.told(c.at(o.reply)) || c.closed && !c.gui.deaf && c.at(o.reply) <= c.to && c.at(o.reply) < c.over-c.slack
}

// placeOrders gives each order its span: by its times, and between its player's own events.
func (c *checker) placeOrders(k *conn) {
	floor := moment(0)
	for i := range k.orders {
		o := &k.orders[i]
		o.span = span{max(c.notBefore(c.at(o.sent)), floor), c.notAfter(c.at(o.reply))}
		if o.pinned() && c.writtenWith(o) {
			floor = max(floor, momentOf(o.sign)+1)
		}
	}
	ceiling := dusk
	for i := len(k.orders) - 1; i >= 0; i-- {
		o := &k.orders[i]
		if o.pinned() {
			ceiling = min(ceiling, momentOf(o.sign)-1)
		}
		o.span.hi = min(o.span.hi, ceiling)
		o.span.lo = min(o.span.lo, o.span.hi)
	}
}

// writtenWith reports whether an order's line was written before the next
// order ran. A ppo may be a periodic one, which comes at any time.
func (c *checker) writtenWith(o *order) bool {
	return event(c.signs[o.sign].tag) || c.everyMove && c.seen[o.sign] <= c.at(o.reply)+c.slack
}

// settleLives works out when each player was in the world.
func (c *checker) settleLives() {
	c.closed = len(c.players()) > 0
	for _, p := range c.cast {
		first := momentOf(p.signs[0])
		p.life, p.surely = span{dawn, dusk}, span{first + 1, dusk}
		if p.fresh {
			p.life.lo = c.notBefore(c.soonest[p.born])
		}
		if p.died >= 0 {
			p.life.hi, p.surely.hi = momentOf(p.died), momentOf(p.died)-1
		}
		switch k := p.conn; {
		case k == nil:
			c.closed = c.closed && c.staged(cueSound) && p.died >= 0
			if p.died < 0 && (c.gui.garbled[wire.Pdi] || !c.announcesDeaths()) {
				p.surely.hi = momentOf(p.signs[len(p.signs)-1])
			}
		case c.left(k) < forever:
			gone := c.left(k)
			if p.died < 0 && k.dead != none {
				gone -= c.patience
			}
			p.surely.hi = min(p.surely.hi, c.notBefore(gone))
		}
	}
}

func (c *checker) announcesDeaths() bool { return !c.failed[ruleDisconnect] && !c.failed[ruleDeath] }

// point returns a line's tile in the model, where north is always y-1.
func (c *checker) point(g *sign) wire.Point { return c.flip(wire.Point{X: int(g.x), Y: int(g.y)}) }

func (c *checker) flip(p wire.Point) wire.Point {
	if c.northUp {
		return c.size.Mirror(p)
	}
	return p
}

// tileText names a tile of the model as the server would.
func (c *checker) tileText(p wire.Point) string {
	p = c.flip(p)
	return fmt.Sprintf("(%d,%d)", p.X, p.Y)
}

// A tally counts the spans that touch or cover another.
type tally struct{ los, his []moment }

func (t *tally) add(s span) {
	if s.lo <= s.hi {
		t.los, t.his = append(t.los, s.lo), append(t.his, s.hi)
	}
}

// seal must be called between the last add and the first question.
func (t *tally) seal() {
	slices.Sort(t.los)
	slices.Sort(t.his)
}

func below(sorted []moment, m moment) int {
	i, _ := slices.BinarySearch(sorted, m)
	return i
}

func (t *tally) touching(s span) int {
	if len(t.los) == 0 {
		return 0
	}
	return below(t.los, s.hi+1) - below(t.his, s.lo)
}

// covering may count too few, never too many.
func (t *tally) covering(s span) int {
	if len(t.los) == 0 {
		return 0
	}
	return max(below(t.los, s.lo+1)-below(t.his, s.hi), 0)
}

// cluster returns the lines around the one at i that may have been written with it: statements only.
func (c *checker) cluster(i int) (first, limit int) {
	const reach = 64
	first, limit = i, i+1
	for first > max(i-reach, c.gui.greeting) && statement(c.signs[first-1].tag) {
		first--
	}
	for limit < min(len(c.signs), i+reach) && statement(c.signs[limit].tag) {
		limit++
	}
	return first, limit
}

// nearby reports whether a line of that kind arrived within the patience of a time.
func (c *checker) nearby(times []micros, t micros) bool {
	i := sort.Search(len(times), func(i int) bool { return times[i] >= t-c.patience })
	return i < len(times) && times[i] <= t+c.patience
}

// arrivals lists when the lines of one kind arrived.
func (c *checker) arrivals(tag wire.Tag) []micros {
	var times []micros
	for i := range c.signs {
		if c.signs[i].tag == tag {
			times = append(times, c.seen[i])
		}
	}
	return times
}
