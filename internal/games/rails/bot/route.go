package bot

import (
	"container/heap"
	"slices"
)

// maxExpansions bounds one search, beyond the length of the trip itself.
const maxExpansions = 3000

// holdAt is how far from home a train that is early waits, so that it leaves the gates free.
const holdAt = 10

// A claim is where another train is expected at each tick from now.
type claim struct {
	path []cell
	// until is the last tick of the claim. After its path, the train stands.
	until int
	// For the next tick, solid also claims the train's own cell, and halo claims the cells beside it.
	solid, halo bool
}

func (c *claim) at(tick int) cell { return c.path[min(tick, len(c.path)-1)] }

// A trip asks for a way home, perhaps by a post.
type trip struct {
	// start is the train's cell, and those after it that it cannot avoid.
	start []cell
	via   *goal // The post to load at, or nil.
	dwell int   // Ticks to stand there after arriving.
	home  cell
	due   int // The earliest tick at which to get home.
}

// A router finds ways through space and time that cross no claim.
type router struct {
	*track
	// agile says that a train can stop and turn between points.
	agile  bool
	claims []claim

	stops []stop
	open  frontier
	seen  map[visit]struct{}
}

// A visit is a cell at a tick, before or after loading.
type visit struct {
	cell   cell
	tick   int32
	loaded bool
}

type stop struct {
	visit
	parent int32
}

type candidate struct{ arrival, left, stop int32 }

// A frontier is a priority queue of stops: the earliest estimated arrival comes first,
// then the nearest stop.
type frontier []candidate

func (f frontier) Len() int      { return len(f) }
func (f frontier) Swap(i, j int) { f[i], f[j] = f[j], f[i] }
func (f frontier) Less(i, j int) bool {
	a, b := f[i], f[j]
	if a.arrival != b.arrival {
		return a.arrival < b.arrival
	}
	return a.left < b.left || a.left == b.left && a.stop > b.stop
}

// Push and Pop only resize: their callers read and write the last item, which avoids an allocation.
func (f *frontier) Push(any) {}
func (f *frontier) Pop() any { *f = (*f)[:len(*f)-1]; return nil }

// clear reports whether a train can go from one cell to the next, or stay, and be there at that tick.
func (r *router) clear(from, to cell, tick int) bool {
	safe := r.isTown(to)
	for i := range r.claims {
		c := &r.claims[i]
		if tick > c.until {
			continue
		}
		if next := c.at(tick); next == to && !safe || from != to && next == from && c.at(tick-1) == to {
			return false
		}
		if tick == 1 && from != to && r.bars(c, to) {
			return false
		}
	}
	return true
}

// bars reports whether a rival forbids entering a cell at the next tick.
func (r *router) bars(c *claim, to cell) bool {
	if to == c.path[0] {
		return c.solid
	}
	_, near := r.hop(to, c.path[0])
	return c.halo && near && !r.isTown(to)
}

// passable reports whether the first ticks of a path cross no claim.
func (r *router) passable(path []cell, ticks int) bool {
	for tick := 1; tick < min(len(path), ticks+1); tick++ {
		if !r.clear(path[tick-1], path[tick], tick) {
			return false
		}
	}
	return true
}

// vacant returns the first tick, from the given one, at which a train can come to a cell and dwell there.
func (r *router) vacant(c cell, tick, dwell int) int {
	const patience = 200
	for start, t := tick, tick; t < tick+patience+dwell; t++ {
		if slices.ContainsFunc(r.claims, func(other claim) bool { return t > 0 && t <= other.until && other.at(t) == c }) {
			start = t + 1
		} else if t-start >= dwell {
			return start
		}
	}
	return never
}

// route returns the train's cell at each tick from now until it is home, and
// the tick at which it leaves the post. It is A* over cells and ticks.
func (r *router) route(t trip) (path []cell, loaded int, ok bool) {
	s := search{router: r, trip: t, back: r.field(goal{cell: t.home})}
	last, elapsed := t.start[len(t.start)-1], len(t.start)-1
	length := int(s.back[last])
	if t.via != nil {
		s.out = r.field(*t.via)
		if s.out[last] == never {
			return nil, 0, false
		}
		s.free = r.vacant(t.via.cell, elapsed+int(s.out[last]), t.dwell)
		length = s.free + t.dwell + int(s.back[t.via.cell])
	}
	if length >= never {
		return nil, 0, false
	}
	if r.seen == nil {
		r.seen = map[visit]struct{}{}
	}
	clear(r.seen)
	r.stops, r.open = r.stops[:0], r.open[:0]
	for i, c := range t.start[:elapsed] {
		r.stops = append(r.stops, stop{visit{c, int32(i), t.via == nil}, int32(i - 1)})
	}
	s.add(visit{last, int32(elapsed), t.via == nil}, int32(elapsed-1))
	for budget := maxExpansions + 2*max(length, t.due); budget > 0 && len(r.open) > 0; budget-- {
		i := r.open[0].stop
		heap.Pop(&r.open)
		if at := r.stops[i]; at.loaded && at.cell == t.home {
			return s.unwind(i)
		}
		s.expand(i)
	}
	return nil, 0, false
}

// A search is one call of route.
type search struct {
	*router
	trip
	out, back []int32
	free      int // When the post is first free for long enough.
}

func (s *search) add(v visit, parent int32) {
	left := s.back[v.cell]
	arrival := v.tick + left
	if slack := int32(s.due) - arrival; v.loaded && slack > 0 {
		left += slack + max(left-holdAt, holdAt-left)
	}
	if !v.loaded {
		rest := int32(s.dwell) + s.back[s.via.cell]
		left, arrival = s.out[v.cell]+rest+1, max(v.tick+s.out[v.cell], int32(s.free))+rest
	}
	early := v.loaded && v.cell == s.home && int(v.tick) < s.due && parent >= int32(len(s.start)-1)
	if _, seen := s.seen[v]; seen || early || left >= never {
		return
	}
	s.seen[v] = struct{}{}
	s.stops = append(s.stops, stop{v, parent})
	s.open = append(s.open, candidate{max(arrival, int32(s.due)), left, int32(len(s.stops) - 1)})
	heap.Push(&s.open, nil)
}

func (s *search) expand(i int32) {
	at := s.stops[i]
	next := int(at.tick) + 1
	if !at.loaded && at.cell == s.via.cell && s.vacant(at.cell, int(at.tick), s.dwell) == int(at.tick) &&
		(s.dwell == 0 || s.clear(at.cell, at.cell, next)) {
		s.add(visit{at.cell, at.tick + int32(s.dwell), true}, i)
	}
	// Even an agile train turns back only now or after a halt, or it would drive back and
	// forth in places where it may not wait.
	free := s.isPoint(at.cell) && !s.agile || at.parent < 0 || s.via != nil && at.cell == s.via.cell
	for _, h := range s.hops[at.cell] {
		if (free || h.to != s.stops[at.parent].cell) && s.clear(at.cell, h.to, next) {
			s.add(visit{h.to, int32(next), at.loaded}, i)
		}
	}
	// Trains that wait next to a post would block the train that is loading there.
	mayWait := s.isPoint(at.cell) || s.agile && (!s.doors[at.cell] || s.start[0] == at.cell && at.tick < 3)
	if mayWait && s.clear(at.cell, at.cell, next) {
		s.add(visit{at.cell, int32(next), at.loaded}, i)
	}
}

func (s *search) unwind(i int32) (path []cell, loaded int, ok bool) {
	path = make([]cell, s.stops[i].tick+1)
	for end := len(path); i >= 0; i = s.stops[i].parent {
		at := s.stops[i]
		for tick := int(at.tick); tick < end; tick++ {
			path[tick] = at.cell
		}
		if end = int(at.tick); at.loaded {
			loaded = end
		}
	}
	return path, loaded, true
}
