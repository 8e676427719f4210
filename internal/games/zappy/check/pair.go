package check

import (
	"cmp"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// Replies do not name their commands. Orders may be dropped, notices look like
// answers, and a faulty server loses or invents lines. So a player's answers
// are read by a beam search for the reading that needs the least excuse.

type move uint8

const (
	moveAnswer move = iota // Answers an order in its turn. Those before it got nothing.
	moveJump               // Answers an order before its turn.
	moveBegin              // Draws the player into a ritual.
	moveClose              // Ends a ritual.
	moveStray              // Has no reason.
)

// What each reading of a line costs. From costFault up, it means that the server did wrong.
const (
	costHabit   = 1 // Of the reference server, but rare.
	costDialect = 4
	costLate    = 10
	costFault   = 20
	costHasty   = 24
	costRefusal = 30
	costJump    = 36
	costStrayKO = 40
	costLost    = 50
	costStray   = 55
	costMisfit  = 60

	beamWidth  = 12
	beamSpread = 130
	maxJumped  = 64
)

// A choice is how one line is read.
type choice struct {
	previous int32 // The choice for the line before, while the search runs.
	order    int32
	move     move
}

// A reading is one way to explain the lines so far.
type reading struct {
	cost     int
	next     int32   // The first order that is still open.
	jumped   []int32 // Later orders that are answered already, in order. Shared, so never changed.
	frozenAt micros  // When its ritual began, or -1.
	free     micros  // When the last order or ritual ended.
	choice
}

type pairing struct {
	*checker
	k       *conn
	answers []ref
	heard   []int32 // For each order, the answers that came before it was sent.
	limit   int     // The dearest step that is tried.
	trail   []choice
	fresh   []reading

	// Of the line being read.
	j        int
	form     wire.ReplyKind
	now      micros
	unit     float64
	sent     int32 // Orders sent by then.
	optional int32 // Those among them that may have been dropped.
}

// pair returns the best reading of a player's answers.
func (c *checker) pair(k *conn, answers []ref) []choice {
	p := pairing{checker: c, k: k, answers: answers, heard: make([]int32, len(k.orders))}
	j := 0
	for i, o := range k.orders {
		for j < len(answers) && answers[j] < o.sent {
			j++
		}
		p.heard[i] = int32(j)
	}
	best, ok := p.search(costFault - 1)
	if !ok {
		best, _ = p.search(beamSpread)
	}
	chosen := make([]choice, len(answers))
	for j, ch := len(answers)-1, best.choice; j >= 0; j-- {
		if chosen[j] = ch; j > 0 {
			ch = p.trail[ch.previous]
		}
	}
	return chosen
}

// search reports false if no reading with such cheap steps accounts for every order.
func (p *pairing) search(limit int) (reading, bool) {
	p.limit, p.trail, p.sent, p.optional = limit, slices.Grow(p.trail[:0], len(p.answers)), 0, 0
	beam := []reading{{frozenAt: -1}}
	for j := range p.answers {
		p.advance(j)
		p.fresh = p.fresh[:0]
		for _, r := range beam {
			p.trail = append(p.trail, r.choice)
			r.previous = int32(len(p.trail) - 1)
			p.expand(r)
		}
		if len(p.fresh) == 0 {
			return reading{}, false
		}
		beam, p.fresh = prune(p.fresh), beam
	}
	p.advance(len(p.answers))
	best, owed := beam[0], p.owed(beam[0])
	for _, r := range beam[1:] {
		if debt := p.owed(r); r.cost+debt < best.cost+owed {
			best, owed = r, debt
		}
	}
	return best, owed < costFault
}

func (p *pairing) advance(j int) {
	p.j = j
	for int(p.sent) < len(p.heard) && int(p.heard[p.sent]) <= j {
		p.sent++
	}
	for p.optional < p.sent && j-int(p.heard[p.optional]) >= wire.QueueLimit {
		p.optional++
	}
	if j < len(p.answers) {
		l := &p.lines[p.answers[j]]
		p.form, p.now = l.form, l.at
		p.unit, _ = p.clock.units(p.now, p.now)
	}
}

func prune(beam []reading) []reading {
	if len(beam) > 1 {
		slices.SortStableFunc(beam, func(a, b reading) int { return cmp.Compare(a.cost, b.cost) })
	}
	n := min(len(beam), beamWidth)
	for beam[n-1].cost > beam[0].cost+beamSpread {
		n--
	}
	return beam[:n]
}

// owed is the cost of the orders that a reading leaves unanswered for long.
func (p *pairing) owed(r reading) int {
	first := max(r.next, p.optional)
	if int(first) >= len(p.k.orders) {
		return 0
	}
	o := &p.k.orders[first]
	cost := o.Cost()
	if o.Verb == wire.Incantation && slices.ContainsFunc(p.answers[p.heard[first]:], func(a ref) bool { return p.lines[a].form == wire.ReplyUnderway }) {
		cost = 0 // Or this reading would excuse the orders that are owed after that ritual.
	}
	due := max(r.free, p.at(o.sent)) + micros(p.unit*float64(cost)) + second
	if due > min(p.left(p.k), p.end()) || r.frozenAt >= 0 {
		return costHabit
	}
	return costLost + len(p.k.orders) - int(first)
}

func (p *pairing) offer(r reading, cost int, m move, order int32) {
	if cost > p.limit {
		return
	}
	r.cost, r.move, r.order = r.cost+cost, m, order
	for len(r.jumped) > 0 && r.jumped[0] <= r.next {
		r.next, r.jumped = max(r.next, r.jumped[0]+1), r.jumped[1:]
	}
	for i := range p.fresh {
		if twin := &p.fresh[i]; twin.next == r.next && (twin.frozenAt < 0) == (r.frozenAt < 0) && len(twin.jumped) == len(r.jumped) {
			if r.cost < twin.cost {
				*twin = r
			}
			return
		}
	}
	p.fresh = append(p.fresh, r)
}

func (p *pairing) expand(r reading) {
	if p.form != wire.ReplyLevel || p.limit >= costFault {
		p.answer(r)
	}
	p.notice(r)
	if p.sent > r.next+1 && len(r.jumped) < maxJumped && (p.form == wire.ReplyKO || p.limit >= costJump) {
		p.jump(r)
	}
	switch {
	case p.k.hello == none && p.j < wire.QueueLimit+2 && r.next == 0:
		p.offer(r, costDialect*int(min(p.sent, 1)), moveStray, -1) // Its order came before the log began.
	case p.form == wire.ReplyKO:
		p.offer(r, costStrayKO, moveStray, -1)
	default:
		p.offer(r, costStray, moveStray, -1)
	}
}

// answer tries the line as the answer to the next order, or to a later one if those between got none.
func (p *pairing) answer(r reading) {
	const near = 3
	firm := max(r.next, p.optional) // The first order that cannot have been dropped.
	lost := 0
	for i := r.next; i < p.sent && i <= firm+maxJumped; i++ {
		if i > r.next+2*wire.QueueLimit && i < firm-near {
			i = firm - near
		}
		if i > firm {
			if lost += p.lossCost(i-1, i-1 == firm); lost > p.limit {
				return
			}
		}
		cost := lost
		if slices.Contains(r.jumped, i) {
			continue
		}
		next := r
		cost += p.formCost(i) + p.timeCost(&next, i)
		next.next, next.free = i+1, p.now
		if p.form == wire.ReplyUnderway {
			next.frozenAt = p.now
		}
		p.offer(next, cost, moveAnswer, i)
	}
}

// lossCost is the cost of an order getting no answer. Those of one burst are lost by one fault.
func (p *pairing) lossCost(i int32, first bool) int {
	o := &p.k.orders[i]
	switch {
	case !first && p.at(o.sent)-p.at(p.k.orders[i-1].sent) < 300*millisecond:
		return int(i) % 2
	case !o.runnable():
		return costRefusal
	}
	return costLost
}

func (p *pairing) formCost(i int32) int {
	o := &p.k.orders[i]
	ahead := p.j - int(p.heard[i])
	switch {
	case p.form == wire.ReplyKO && o.mayFail():
		return 0
	case p.form == wire.ReplyKO && ahead >= wire.QueueLimit:
		return costDialect
	case p.form == wire.ReplyKO:
		return costRefusal
	case o.fits(p.form) && !o.runnable():
		return costRefusal
	case o.fits(p.form) && ahead > wire.QueueLimit:
		return costDialect
	case o.fits(p.form) && ahead == wire.QueueLimit:
		return costHabit
	case o.fits(p.form):
		return 0
	case p.form == wire.ReplyLevel && o.Verb == wire.Incantation:
		return costFault
	case p.form == wire.ReplyOther:
		return costRefusal
	}
	return costMisfit
}

// timeCost weighs whether the line comes at a likely time for that order, and thaws a player whose ritual must be over.
func (p *pairing) timeCost(r *reading, i int32) int {
	o := &p.k.orders[i]
	if r.frozenAt >= 0 {
		if p.timed && !p.tooSoon(r.frozenAt, wire.RitualUnits) {
			r.frozenAt = -1
			return costLate
		}
		return costDialect
	}
	if !p.timed {
		return 0
	}
	sent := p.at(o.sent)
	length := micros(p.unit * float64(o.Cost()))
	switch {
	case o.Verb == wire.Incantation && p.form == wire.ReplyUnderway:
		length = 0
	case p.form != wire.ReplyKO && p.now-sent < length/2-2*millisecond && !o.indented:
		return min(costHasty, p.limit)
	}
	switch late := p.now - max(sent, r.free) - 2*length; {
	case late > second:
		return min(costRefusal, p.limit)
	case late > 300*millisecond:
		return costLate
	}
	return 0
}

func (p *pairing) tooSoon(since micros, units int) bool {
	return p.timed && float64(p.now-since) < 0.9*p.unit*float64(units)-float64(50*millisecond)
}

// notice tries the line as news of a ritual.
func (p *pairing) notice(r reading) {
	frozenAt := r.frozenAt
	switch p.form {
	case wire.ReplyUnderway:
		r.frozenAt = p.now
		p.offer(r, costHabit, moveBegin, -1)
	case wire.ReplyLevel:
		r.frozenAt, r.free = -1, p.now
		p.offer(r, 0, moveClose, -1)
	case wire.ReplyKO:
		r.frozenAt, r.free = -1, p.now
		switch {
		case frozenAt >= 0 && p.tooSoon(frozenAt, wire.RitualUnits):
			p.offer(r, costLate, moveClose, -1)
		case frozenAt >= 0:
			p.offer(r, 0, moveClose, -1)
		}
	default:
	}
}

// jump tries the line as an answer out of turn. That is a dialect for a bad
// or overflowing order's ko, and otherwise a fault.
func (p *pairing) jump(r reading) {
	cheapest, cost := int32(-1), beamSpread+1
	for i := r.next + 1; i < min(p.sent, r.next+maxJumped+wire.QueueLimit) && cost > costDialect; i++ {
		o := &p.k.orders[i]
		price := cost
		switch {
		case slices.Contains(r.jumped, i):
		case p.form == wire.ReplyKO && (!o.valid() || p.crowded(r, i)):
			price = costDialect
		case p.form == wire.ReplyKO && o.mayFail() && i == p.sent-1:
			price = costFault
		case o.fits(p.form) && p.form != wire.ReplyUnderway:
			price = costJump
			if len(r.jumped) > 0 {
				price = costFault
			}
		}
		if price < cost {
			cheapest, cost = i, price
		}
	}
	if cheapest >= 0 {
		// After a long silence it is likelier that the orders ahead were lost.
		head := &p.k.orders[r.next]
		if silence := p.now - max(r.free, p.at(head.sent)); cost >= costFault && p.timed && r.frozenAt < 0 &&
			float64(silence) > p.unit*float64(2*max(head.Cost(), p.k.orders[cheapest].Cost()))+float64(300*millisecond) {
			cost += costLost
		}
		if cost >= costFault {
			r.free = p.now
		}
		at, _ := slices.BinarySearch(r.jumped, cheapest)
		r.jumped = slices.Insert(slices.Clip(r.jumped), at, cheapest)
		p.offer(r, cost, moveJump, cheapest)
	}
}

// crowded reports whether ten orders may have been waiting when that one was sent.
func (p *pairing) crowded(r reading, i int32) bool {
	waiting := int(i-r.next) + max(p.j-int(p.heard[i])-len(r.jumped), 0)
	if r.frozenAt >= 0 {
		waiting++ // Some servers count the ritual.
	}
	return waiting >= wire.QueueLimit
}
