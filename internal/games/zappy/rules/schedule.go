package rules

import (
	"container/heap"
	"slices"

	"example.com/rewind/game"
)

// A timerKind says what happens when a timer fires. The values are part of snapshots.
type timerKind uint8

const (
	commandTimer timerKind = iota
	mealTimer
	ritualTimer
	refillTimer
	deadlineTimer
)

// A timer is a part of what it times, and is in the schedule while it is armed.
type timer struct {
	due        game.Time
	serial     uint64 // Breaks ties: the timer set first fires first. Zero unless armed.
	prev, next *timer // In a lane.
	player     *player
	ritual     *ritual
	index      int // In the heap.
	lane       lane
	kind       timerKind
}

func (t *timer) armed() bool { return t.serial != 0 }

func (t *timer) before(u *timer) bool { return t.due < u.due || t.due == u.due && t.serial < u.serial }

// A lane is a queue of timers in the order of their firing. Timers of one length
// come due in the order in which they were set, so with a lane for each common
// length, setting and firing cost the same for ten players and for ten thousand.
type lane uint8

const (
	usualLane lane = iota // Commands of 7 units.
	shortLane             // Inventory.
	forkLane
	mealLane
	anyLane // Timers set again in their order: after a restore, or a change of speed.
	noLane  // The heap, which also takes whatever would put a lane out of order.
)

// A schedule holds the armed timers. Which lane holds one never affects when it fires.
type schedule struct {
	first        *timer // The next to fire, or nil.
	unusual      *timer // The next to fire outside the usual lane, which most steps do not change.
	heads, tails [noLane]*timer
	others       timerHeap
	serial       uint64
}

// set arms a timer that is not armed.
func (s *schedule) set(t *timer, due game.Time, in lane) {
	s.serial++
	t.due, t.serial, t.lane = due, s.serial, in
	if in == noLane || s.tails[in] != nil && s.tails[in].due > due {
		t.lane = noLane
		heap.Push(&s.others, t)
	} else {
		if t.prev, t.next = s.tails[in], nil; t.prev != nil {
			t.prev.next = t
		} else {
			s.heads[in] = t
		}
		s.tails[in] = t
	}
	if s.first == nil || due < s.first.due {
		s.first = t
	}
	if t.lane != usualLane && (s.unusual == nil || due < s.unusual.due) {
		s.unusual = t
	}
}

// cancel disarms a timer, if it is armed.
func (s *schedule) cancel(t *timer) {
	if !t.armed() {
		return
	}
	if t.lane == noLane {
		heap.Remove(&s.others, t.index)
	} else {
		if t.prev != nil {
			t.prev.next = t.next
		} else {
			s.heads[t.lane] = t.next
		}
		if t.next != nil {
			t.next.prev = t.prev
		} else {
			s.tails[t.lane] = t.prev
		}
	}
	if t == s.unusual {
		s.findUnusual()
	}
	s.first, t.serial = earlier(s.heads[usualLane], s.unusual), 0
}

func (s *schedule) findUnusual() {
	var first *timer
	if len(s.others) > 0 {
		first = s.others[0]
	}
	for _, t := range s.heads[usualLane+1:] {
		first = earlier(first, t)
	}
	s.unusual = first
}

// earlier returns the timer that fires first, of those that are not nil.
func earlier(t, u *timer) *timer {
	if t == nil || u != nil && u.before(t) {
		return u
	}
	return t
}

// sorted returns the armed timers in the order of their firing.
func (s *schedule) sorted() []*timer {
	all := slices.Clone([]*timer(s.others))
	for _, t := range s.heads {
		for ; t != nil; t = t.next {
			all = append(all, t)
		}
	}
	slices.SortFunc(all, func(t, u *timer) int {
		if t.before(u) {
			return -1
		}
		return 1
	})
	return all
}

// drain disarms every timer, and returns them in the order of their firing.
func (s *schedule) drain() []*timer {
	all := s.sorted()
	for _, t := range all {
		t.serial = 0
	}
	*s = schedule{}
	return all
}

// timerHeap implements [heap.Interface].
type timerHeap []*timer

func (h *timerHeap) Len() int           { return len(*h) }
func (h *timerHeap) Less(i, j int) bool { return (*h)[i].before((*h)[j]) }

func (h *timerHeap) Swap(i, j int) {
	s := *h
	s[i], s[j] = s[j], s[i]
	s[i].index, s[j].index = i, j
}

func (h *timerHeap) Push(item any) {
	t, _ := item.(*timer)
	t.index = len(*h)
	*h = append(*h, t)
}

func (h *timerHeap) Pop() any {
	last := len(*h) - 1
	t := (*h)[last]
	(*h)[last], *h = nil, (*h)[:last]
	return t
}
