package replay

import (
	"math"
	"slices"
	"sync/atomic"
)

// unrevised is later than every step.
const unrevised = math.MaxInt64

// A reviser is a survey for which new lines can change the meaning of earlier ones.
type reviser interface {
	// Revised returns the first step that reads differently since the previous call.
	Revised() int64
}

// A revision says from which step a growing capture reads differently. Each layout has one.
// They form a chain from old to new, so that a cursor finds all those that it has missed.
type revision struct {
	from int64
	next atomic.Pointer[revision]
}

// publish makes a new layout visible to the cursors, and drops the keyframes that it outdates.
func (r *Recording) publish(l *layout) {
	l.revision = &revision{from: unrevised}
	old := r.layout.Load()
	if survey, ok := r.survey.(reviser); ok {
		l.revision.from = survey.Revised()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if old != nil {
		old.revision.next.Store(l.revision)
	}
	m := &r.marks
	for n := len(m.list); n > 0 && m.list[n-1].step >= l.revision.from; n-- {
		delete(r.turns, m.list[n-1].step)
		m.list, m.bytes = slices.Clip(m.list[:n-1]), m.bytes-len(m.list[n-1].snapshot)
	}
	r.layout.Store(l)
}

// noteRevisions takes in the revisions after that of an older layout.
func (c *Cursor) noteRevisions(old *layout) {
	from := int64(unrevised)
	for r := old.revision; r != c.layout.revision; {
		r = r.next.Load()
		from = min(from, r.from)
	}
	c.recent = slices.DeleteFunc(c.recent, func(p checkpoint) bool { return p.step >= from })
	c.stale = c.stale || from <= c.step.Number
}

// renew is [Cursor.catchUp] before a jump. If the state is stale, the jump must not start from it.
func (c *Cursor) renew() error {
	err := c.catchUp()
	c.unknown, c.stale = c.unknown || c.stale || err != nil, false
	return err
}
