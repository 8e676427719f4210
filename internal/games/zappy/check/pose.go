package check

import (
	"slices"
	"sort"

	"example.com/rewind/internal/games/zappy/wire"
)

// A player's own connection gives its moves and pushes in their exact order, so
// its path follows from where it was born. The GUI's lines are checked against
// that path. They may be missing or repeated, so each need only fit some point
// of the path that is not behind the last one's.

// A pose is where a player is and which way it faces, as far as that is known.
type pose struct {
	wire.Point
	facing wire.Facing
	placed bool
}

func (p pose) known() bool { return p.placed && p.facing.Valid() }

type stepKind uint8

const (
	stepForward stepKind = iota
	stepRight
	stepLeft
	stepPush
	stepJump // By the console.
	stepFog  // Any number of moves, or none.
)

// A step is one change of pose.
type step struct {
	kind       stepKind
	push       wire.Facing // If it is known.
	ref        ref         // The line on the player's connection that tells of it.
	from, to   micros
	order      *order
	sign       int32 // The first line that showed it, or -1.
	ejection   *ejection
	displaced  wire.Facing // The way that the GUI saw a push go.
	unanswered bool
}

// A track is a player's path.
type track struct {
	steps []step
	poses []pose // Before each step, and after the last.
	legs  []leg

	faults  []*finding
	checked [stepPush + 1]int64
}

// stepsBefore counts the steps told before a line of the player's connection.
func (t *track) stepsBefore(r ref) int {
	return sort.Search(len(t.steps), func(i int) bool { return t.steps[i].ref >= r })
}

// during returns the poses that a player may have had while an order ran.
func (t *track) during(o *order) []pose {
	last := t.stepsBefore(o.reply)
	if o.reply == none {
		last = len(t.steps)
	}
	first := min(t.stepsBefore(o.began()+1), last)
	return t.poses[first : last+1]
}

// listSteps reads a player's steps off its connection. Where moves act at
// their start, a push during one cannot be put in order with it.
func (c *checker) listSteps(p *player, actsEarly bool) {
	k := p.conn
	p.steps = nil
	for i := range k.orders {
		o := &k.orders[i]
		s := step{ref: o.reply, from: c.at(o.sent), to: c.at(o.reply), order: o, sign: -1}
		switch o.Verb {
		case wire.Forward:
		case wire.Right:
			s.kind = stepRight
		case wire.Left:
			s.kind = stepLeft
		default:
			continue
		}
		switch {
		case o.unsure || o.fate == skipped:
			if n := len(p.steps); n > 0 && p.steps[n-1].kind == stepFog && p.steps[n-1].to > s.from {
				continue
			}
			s.kind, s.order = stepFog, nil
			s.ref, s.to = c.doubtBounds(k, i)
			s.ref = max(s.ref, o.sent)
		case o.fate == pending:
			s.ref, s.unanswered = afterAll, true
		case !o.acted():
			continue
		}
		p.steps = append(p.steps, s)
	}
	if k.hello == none {
		first, end := c.doubtBounds(k, 0)
		p.steps = append(p.steps, step{kind: stepFog, ref: min(first, 0), from: -forever, to: end, sign: -1})
	}
	for _, r := range k.notices {
		if c.lines[r].form == wire.ReplyEject {
			p.steps = append(p.steps, step{kind: stepPush, ref: r, from: c.at(r) - c.patience, to: c.at(r), sign: -1})
		}
	}
	for _, q := range c.cues {
		if q.verb == cueTeleport && q.id == int(p.id) {
			p.steps = append(p.steps, step{kind: stepJump, ref: q.ref, from: q.at, to: c.cueLatest(q) + c.patience, sign: -1})
		}
	}
	slices.SortStableFunc(p.steps, func(a, b step) int { return int(a.ref) - int(b.ref) })
	for i := 1; i < len(p.steps); i++ {
		before, s := &p.steps[i-1], &p.steps[i]
		switch {
		case actsEarly && before.kind == stepPush && s.kind == stepForward && s.order.sent < before.ref:
			s.kind, s.order, s.from = stepFog, nil, min(before.from, s.from)
			before.to = s.to
		case before.kind != stepJump:
			s.to = max(s.to, before.to)
		}
	}
}

// doubtBounds returns the line at which the doubt about an order begins, and the time by which it has surely ended.
func (c *checker) doubtBounds(k *conn, i int) (ref, micros) {
	first, last := i, i
	for first > 0 && k.orders[first-1].unsure && i-first < 4*wire.QueueLimit {
		first--
	}
	for last < len(k.orders) && (k.orders[last].unsure || k.orders[last].reply == none) {
		last++
	}
	begin := afterAll
	if first < len(k.orders) {
		begin = k.orders[first].sent
		for j := first - 1; j >= 0 && j >= first-wire.QueueLimit-1; j-- {
			begin = max(begin, k.orders[j].reply+1)
		}
	}
	if last == len(k.orders) {
		return begin, forever
	}
	return begin, c.at(k.orders[last].reply)
}

func (c *checker) advance(p pose, s *step) pose {
	switch {
	case s.kind == stepRight && p.facing.Valid():
		p.facing = p.facing.Right()
	case s.kind == stepLeft && p.facing.Valid():
		p.facing = p.facing.Left()
	case s.kind == stepRight || s.kind == stepLeft:
	case s.kind == stepForward && p.known():
		p.Point = c.size.Forward(p.Point, p.facing)
	case s.kind == stepPush && p.placed && s.push.Valid():
		p.Point = c.size.Forward(p.Point, s.push)
	case s.kind == stepFog:
		return pose{}
	default:
		return pose{facing: p.facing}
	}
	return p
}
