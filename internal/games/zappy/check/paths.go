package check

import (
	"slices"
	"sort"

	"example.com/rewind/internal/games/zappy/wire"
)

// A leg is a stay on one tile, or a time for which a player's place is unknown.
type leg struct {
	wire.Point
	placed        bool
	maybe, surely span
}

// A crowd counts the players or eggs on each tile.
type crowd struct {
	maybe, surely map[wire.Point]*tally
	anywhere      tally
}

func newCrowd() *crowd {
	return &crowd{maybe: map[wire.Point]*tally{}, surely: map[wire.Point]*tally{}}
}

func (w *crowd) add(l leg) {
	if !l.placed {
		w.anywhere.add(l.maybe)
		return
	}
	if w.maybe[l.Point] == nil {
		w.maybe[l.Point], w.surely[l.Point] = new(tally), new(tally)
	}
	w.maybe[l.Point].add(l.maybe)
	w.surely[l.Point].add(l.surely)
}

func (w *crowd) seal() {
	w.anywhere.seal()
	for at, t := range w.maybe {
		t.seal()
		w.surely[at].seal()
	}
}

func (w *crowd) least(at wire.Point, s span) int32 {
	if t := w.surely[at]; t != nil {
		return int32(t.covering(s))
	}
	return 0
}

func (w *crowd) most(at wire.Point, s span) int32 {
	n := w.anywhere.touching(s)
	if t := w.maybe[at]; t != nil {
		n += t.touching(s)
	}
	return int32(n)
}

func (t *track) legsDuring(s span) []leg {
	first := sort.Search(len(t.legs), func(i int) bool { return t.legs[i].maybe.hi >= s.lo })
	limit := first
	for limit < len(t.legs) && t.legs[limit].maybe.lo <= s.hi {
		limit++
	}
	return t.legs[first:limit]
}

// tileDuring returns the tile on which a player surely stood for a whole span.
func (t *track) tileDuring(s span) (wire.Point, bool) {
	for _, l := range t.legsDuring(s) {
		if l.placed && l.surely.lo <= s.lo && l.surely.hi >= s.hi {
			return l.Point, true
		}
	}
	return wire.Point{}, false
}

func (t *track) surelyOn(at wire.Point, s span) bool {
	tile, ok := t.tileDuring(s)
	return ok && tile == at
}

func (t *track) maybeOn(at wire.Point, s span) bool {
	return slices.ContainsFunc(t.legsDuring(s), func(l leg) bool { return !l.placed || l.Point == at })
}

// single reports whether one move or turn leads from one pose to the other.
func (c *checker) single(from, to pose) bool {
	if from.Point == to.Point {
		return to.facing != from.facing.Back()
	}
	return from.facing == to.facing && c.size.Distance(from.Point, to.Point) == 1
}

// surveyMoves infers which way is north and whether every move is announced,
// and reports whether the moves leave no doubt about the first.
func (c *checker) surveyMoves() bool {
	var down, up, singles, changes, turns, announced, made int
	c.northUp = false
	for _, p := range c.cast {
		var last pose
		for _, i := range p.signs {
			g := &c.signs[i]
			now := pose{c.point(g), g.facing, true}
			if g.tag != wire.Ppo && g.tag != wire.Pnw || !c.size.Contains(now.Point) {
				continue
			}
			if last.placed && now != last {
				changes++
				singles += b2i(c.single(last, now))
				turns += b2i(now.Point == last.Point)
				announced += b2i(p.conn != nil && !g.asked)
				if now.facing == last.facing && now.X == last.X && c.size.Height > 2 && !c.pushedHere(i) {
					down += b2i(now.Point == c.size.Forward(last.Point, now.facing))
					up += b2i(now.Point == c.size.Forward(last.Point, now.facing.Back()))
				}
			} else if last.placed {
				announced += b2i(p.conn != nil && !g.asked && c.justMoved(p.conn, g.ref))
			}
			last = now
		}
		if p.conn != nil {
			made += count(p.conn.orders, func(o order) bool {
				return o.acted() && o.Verb >= wire.Forward && o.Verb <= wire.Left && c.told(c.at(o.reply))
			})
		}
	}
	c.everyMove = made > 0 && 10*announced >= 9*made || made == 0 && announced > 0 ||
		len(c.players()) == 0 && changes >= 8 && turns > 0 && turns < changes && 20*singles >= 19*changes
	if made >= 5 && !c.everyMove {
		c.infer(anyGUIExtras, "not every move is announced")
	}
	c.northUp = up > down
	return max(up, down) >= 2 && max(up, down) >= 4*min(up, down)
}

// justMoved reports whether one of a connection's last orders before a line is a move or a turn.
func (c *checker) justMoved(k *conn, r ref) bool {
	n := k.sentBefore(r)
	return slices.ContainsFunc(k.orders[max(0, n-2):n], func(o order) bool {
		return o.Verb >= wire.Forward && o.Verb <= wire.Left && c.at(o.reply)+c.slack >= c.at(r)
	})
}

func b2i(b bool) int {
	if b {
		return 1
	}
	return 0
}

// tracePaths follows every player, and judges its moves and pushes.
func (c *checker) tracePaths() {
	linked := slices.DeleteFunc(slices.Clone(c.cast), func(p *player) bool { return p.conn == nil })
	for _, p := range linked {
		c.listSteps(p, false)
		c.follow(p)
	}
	if c.movesActEarly(linked) {
		for _, p := range linked {
			c.listSteps(p, true)
			c.follow(p)
		}
	}
	for _, p := range c.cast {
		if p.conn == nil {
			c.traceGhost(p)
		}
	}
	c.listEjections()
	for _, p := range linked {
		if c.explainPushes(p) {
			c.follow(p)
		}
	}
	for _, p := range linked {
		c.reportPath(p)
	}
	c.timeStory()
	for _, k := range c.players() {
		c.placeOrders(k)
	}
	c.crowd = newCrowd()
	for _, p := range c.cast {
		if p.conn != nil {
			c.traceLegs(p)
			c.judgePins(p)
		}
		for _, l := range p.legs {
			c.crowd.add(l)
		}
	}
	for _, k := range c.players() {
		if k.player == nil {
			c.crowd.add(leg{maybe: span{c.notBefore(c.joined(k)) - 1, dusk}})
		}
	}
	c.crowd.seal()
}

// movesActEarly reports whether moves may take effect before they reply.
func (c *checker) movesActEarly(linked []*player) bool {
	early, late := 0, 0
	for _, p := range linked {
		for _, s := range p.steps {
			if s.order != nil && s.sign >= 0 && !s.unanswered {
				c.voteEffect(s.order, s.sign, &early, &late)
			}
		}
	}
	c.actsLate = late >= 3 && 10*early <= late
	if early >= 3 && early > 2*late {
		c.infer(anyEffectTime, "commands act when they start")
	}
	return early > late/10 || !c.everyMove
}

func (c *checker) reportPath(p *player) {
	for _, f := range p.faults {
		c.file(f)
	}
	for kind, n := range p.checked {
		c.checked[stepRules[kind]] += n
	}
	for _, s := range p.steps {
		if s.order != nil && s.order.acted() {
			s.order.sign = s.sign
		}
	}
	c.judgeTurnTaking(p)
}

// judgeTurnTaking finds a move that the GUI saw long before the orders ahead of it can have ended.
func (c *checker) judgeTurnTaking(p *player) {
	if !c.timed || c.failed[ruleCommandCost] || c.failed[ruleQueueOrder] && c.repeats[gistOutOfTurn] == 0 {
		return
	}
	var due micros
	reported := false
	for i := range p.conn.orders {
		o := &p.conn.orders[i]
		if !o.acted() || o.Verb == wire.Incantation {
			continue
		}
		unit, _ := c.clock.units(c.at(o.sent), c.at(o.reply))
		reported = reported && o.ahead > 0
		if o.sign >= 0 && o.ahead > 1 && !reported && c.seen[o.sign] < due-2*c.slack-micros(7*unit) {
			c.fault(ruleQueueOrder, c.signs[o.sign].ref, gistOutOfTurn, "it to wait for the commands ahead of it", "", o.sent, o.reply)
			reported = true
		}
		due = min(max(due, c.at(o.sent))+max(c.shortest(o.Cost(), unit)+c.haste, 0), c.at(o.reply))
	}
}

const gistOutOfTurn = "a command acts before its turn"

// traceLegs turns a linked player's poses into stays.
func (c *checker) traceLegs(p *player) {
	spans := make([]span, len(p.steps))
	for k, s := range p.steps {
		spans[k] = span{c.notBefore(s.from), c.notAfter(s.to)}
		if s.order != nil {
			spans[k] = s.order.span
		}
		if s.sign >= 0 && s.kind != stepFog {
			spans[k].hi = min(spans[k].hi+1, momentOf(s.sign))
		}
		if k > 0 {
			spans[k].lo = max(spans[k].lo, spans[k-1].lo)
		}
	}
	for k := len(spans) - 1; k >= 0; k-- {
		if k+1 < len(spans) {
			spans[k].hi = min(spans[k].hi, spans[k+1].hi)
		}
		spans[k].lo = min(spans[k].lo, spans[k].hi)
	}
	p.legs = nil
	for k, at := range p.poses {
		l := leg{at.Point, at.placed, p.life, p.surely}
		if k > 0 {
			l.maybe.lo, l.surely.lo = max(l.maybe.lo, spans[k-1].lo), max(l.surely.lo, spans[k-1].hi+1)
			if p.steps[k-1].kind == stepFog {
				p.extend(leg{maybe: span{l.maybe.lo, min(l.maybe.hi, spans[k-1].hi)}})
			}
		}
		if k < len(spans) {
			l.maybe.hi, l.surely.hi = min(l.maybe.hi, spans[k].hi), min(l.surely.hi, spans[k].lo-1)
		}
		p.extend(l)
	}
}

// extend adds a leg, or lengthens the last if it is on the same tile.
func (t *track) extend(l leg) {
	n := len(t.legs)
	switch {
	case l.maybe.lo > l.maybe.hi:
	case n > 0 && t.legs[n-1].placed == l.placed && (!l.placed || t.legs[n-1].Point == l.Point):
		t.legs[n-1].maybe.hi, t.legs[n-1].surely.hi = l.maybe.hi, l.surely.hi
	default:
		t.legs = append(t.legs, l)
	}
}

// traceGhost makes stays of what the GUI says. Between two lines a ghost is
// known to stand still only if this server announces every move.
func (c *checker) traceGhost(p *player) {
	p.legs = nil
	var last pose
	from := p.life.lo
	stay := func(until moment, next pose) {
		s := span{from, until}
		still := last.known() && c.everyMove && (!next.placed || next == last || c.single(last, next)) && !c.cuedBetween(c.earliest(from), c.latest(until), cueTeleport)
		if still && !c.pushesTold() && c.ejectedDuring(s) {
			still = false
		}
		if !still && last.placed {
			p.extend(leg{last.Point, true, instant(from), instant(from)})
		}
		p.extend(leg{last.Point, still, s, span{from, min(until-1, p.surely.hi)}})
	}
	for _, i := range p.signs {
		g := &c.signs[i]
		if g.tag != wire.Ppo && g.tag != wire.Pnw {
			continue
		}
		now := pose{c.point(g), g.facing, true}
		if !c.size.Contains(now.Point) {
			c.fault(ruleMoveForward, g.ref, "a player is off the map", "both axes to wrap", "")
			continue
		}
		if last.placed || !p.fresh {
			stay(momentOf(i), now)
		} else {
			p.extend(leg{now.Point, true, span{from, momentOf(i)}, span{momentOf(i) + 1, momentOf(i)}})
		}
		last, from = now, momentOf(i)
	}
	stay(p.life.hi, pose{})
}

// pushesTold reports whether this server follows an ejection with its victims' ppo.
func (c *checker) pushesTold() bool {
	if c.pushTold == 0 {
		c.pushTold = -1
		for i := range c.signs {
			if g := &c.signs[i]; g.tag == wire.Ppo && !g.asked && i > 0 && i+1 < len(c.signs) && c.signs[i-1].tag != wire.Pex && c.signs[i+1].tag == wire.Pex && c.seen[i+1] <= c.seen[i]+c.slack ||
				g.tag == wire.Ppo && !g.asked && i > 0 && c.signs[i-1].tag == wire.Pex && c.seen[i] <= c.seen[i-1]+c.slack {
				c.pushTold++
			}
		}
		c.pushTold = 2*b2i(c.pushTold >= 1 && 8*(c.pushTold+1) >= len(c.pexes)) - 1
	}
	return c.pushTold > 0
}

func (c *checker) ejectedDuring(s span) bool {
	i := sort.Search(len(c.pexes), func(i int) bool { return c.pexes[i] >= c.latest(s.lo) })
	return i < len(c.pexes) && c.pexes[i] <= c.latest(s.hi)
}

// ghostPose returns a ghost's pose at one of the GUI's lines.
func (c *checker) ghostPose(p *player, i int32) pose {
	at, ok := p.tileDuring(instant(momentOf(i)))
	n, _ := slices.BinarySearch(p.signs, i)
	for n--; n >= 0 && ok; n-- {
		if g := &c.signs[p.signs[n]]; g.tag == wire.Ppo || g.tag == wire.Pnw {
			return pose{at, g.facing, true}
		}
	}
	return pose{}
}

// judgePins checks the place in each pin, where the path rests on ppo alone.
func (c *checker) judgePins(p *player) {
	for _, i := range p.signs {
		g := &c.signs[i]
		if g.tag != wire.Pin || g.doubted || !c.everyMove || p.conn.hello == none && c.doubtfulAt(p.conn, g.ref) {
			continue
		}
		first, limit := c.cluster(int(i))
		if p.maybeOn(c.point(g), span{momentOf(first) - 2, momentOf(limit)}) || len(p.legsDuring(instant(momentOf(i)))) == 0 {
			continue
		}
		if g.doubted = true; c.seen[i]+c.patience < min(c.left(p.conn), c.horizon) || !c.nearby(c.pexes, c.seen[i]) {
			at := p.legsDuring(instant(momentOf(i)))[0].Point
			c.fault(g.falseRule(), g.ref, gistMisplacedPin, c.tileText(at), "")
		}
	}
}

// falseRule returns the rule that a false statement breaks.
func (g *sign) falseRule() rule {
	if g.asked {
		return ruleGUIAnswers
	}
	return ruleGUIEvents
}
