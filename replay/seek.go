package replay

import (
	"errors"
	"fmt"
	"slices"
	"sort"

	"example.com/rewind/game"
)

// ErrRange means that a step or moment is not in the recording.
var ErrRange = errors.New("not in the recording")

const (
	recentStates = 48 // The number of saved states that a cursor keeps for going back.
	recentBytes  = 32 << 20
	markCost     = 16 << 10 // A capture gets a keyframe after this much work.
	markBytes    = 48 << 20 // If a capture's keyframes use more bytes than this, half of them are dropped.
)

// A checkpoint holds everything that a cursor needs to continue after a step.
type checkpoint struct {
	step        int64
	time        game.Time
	entry, draw int // How many entries and draws of the next step's block have been used.
	snapshot    []byte
}

func (c *Cursor) checkpoint() checkpoint {
	var room []byte
	if n := len(c.recent); n > 0 { // The next state is about as large as the last.
		room = make([]byte, 0, len(c.recent[n-1].snapshot)*17/16)
	}
	p := checkpoint{step: c.step.Number, time: c.step.Time, snapshot: c.machine.Snapshot(room)}
	if c.left > 0 {
		p.entry, p.draw = c.entry, c.dice.next
	}
	return p
}

func (c *Cursor) restore(p checkpoint) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if c.unknown = err != nil; c.unknown {
			err = fmt.Errorf("restoring the state at step %d: %w", p.step, err)
		}
	}()
	c.step.Output.Reset()
	c.step = Step{Number: p.step, Time: p.time, Output: c.step.Output}
	c.left, c.cost, c.ran = 0, 0, false
	if err := c.machine.Restore(p.snapshot); err != nil {
		return err
	}
	if l := c.layout; p.step < l.spans[l.spanAt(p.step)].to && l.Blocks[l.blockAt(p.step+1)].First <= p.step {
		return c.enter(p.step+1, p.entry, p.draw)
	}
	return nil
}

// keyframes returns the number of keyframes, of a journal or a capture.
func (c *Cursor) keyframes() int {
	if c.rec.survey == nil {
		return len(c.layout.Keyframes)
	}
	return len(c.rec.marked())
}

// keyframeStep returns the step after which keyframe i was taken.
func (c *Cursor) keyframeStep(i int) int64 {
	if c.rec.survey == nil {
		return c.layout.Keyframes[i].First - 1
	}
	marks := c.rec.marked()
	return marks[min(i, len(marks)-1)].step // Another cursor may have dropped some keyframes.
}

// keyframe returns the last keyframe at or before step, or the initial state if there
// is none. It does not read a journal's keyframe whose step is at or before have.
func (c *Cursor) keyframe(step int64, have checkpoint) (checkpoint, error) {
	if c.rec.survey != nil {
		marks := c.rec.marked()
		if i := sort.Search(len(marks), func(i int) bool { return marks[i].step > step }) - 1; i >= 0 && marks[i].step > have.step {
			return marks[i], nil
		}
		return have, nil
	}
	i := c.layout.keyframeAt(step)
	if i < 0 || c.keyframeStep(i) <= have.step {
		return have, nil
	}
	k, err := c.rec.file.Keyframe(c.layout.Keyframes[i])
	return checkpoint{step: k.Next - 1, time: k.Time, snapshot: k.Snapshot}, err
}

// approach moves the cursor to the latest available state that is at or before step.
func (c *Cursor) approach(step int64) error {
	best := checkpoint{step: -1, snapshot: c.origin}
	for _, p := range c.recent {
		if p.step > best.step && p.step <= step {
			best = p
		}
	}
	if here := c.step.Number; !c.unknown && here >= best.step && here <= step {
		best = checkpoint{step: here}
	}
	best, err := c.keyframe(step, best)
	if err != nil || best.step == c.step.Number && !c.unknown {
		return err
	}
	return c.restore(best)
}

// resumeAt moves to the keyframe after a damaged part of the file.
func (c *Cursor) resumeAt(step int64) bool {
	if err := c.approach(step); err != nil {
		return c.fail(err)
	}
	c.step.Lost = true
	return true
}

// remember saves the current state. If too many are saved, it drops the one that is
// farthest from the cursor.
func (c *Cursor) remember() (size int) { return c.keep(c.checkpoint()) }

// Learn saves the state of another cursor in the same recording. A seek to a step shortly after
// that cursor's then replays only the steps between them.
func (c *Cursor) Learn(other *Cursor) {
	if c.rec == other.rec && c.room == other.room && c.layout == other.layout && !c.stale && !other.stale && !other.unknown && other.ran {
		c.keep(other.checkpoint())
	}
}

func (c *Cursor) keep(p checkpoint) (size int) {
	if c.recent = append(c.recent, p); len(c.recent) > min(recentStates, max(2, recentBytes/(len(p.snapshot)+1))) {
		// A later state is useful only after moving forward again, so it counts as farther
		// away.
		distance := func(q checkpoint) int64 { return max(p.step-q.step, 1024*(q.step-p.step)) }
		worst := 0
		for i, q := range c.recent {
			if distance(q) > distance(c.recent[worst]) {
				worst = i
			}
		}
		c.recent = slices.Delete(c.recent, worst, worst+1)
	}
	return len(p.snapshot)
}

// SeekStep moves to a step, from -1 to Last.
func (c *Cursor) SeekStep(step int64) error {
	c.err = c.seek(step)
	return c.err
}

func (c *Cursor) seek(step int64) error {
	if err := c.renew(); err != nil {
		return err
	}
	l := c.layout
	if step < -1 || step > l.last() {
		return fmt.Errorf("step %d is %w, whose last step is %d", step, ErrRange, l.last())
	}
	i := l.spanAt(step)
	switch {
	case step > l.spans[i].to:
		return fmt.Errorf("step %d is %w: damage cost steps %d to %d", step, ErrRange, l.spans[i].to+1, l.spans[i+1].from-1)
	case step == c.step.Number && !c.unknown && (!c.step.Output.Mute || c.mute) && c.ran:
		return nil
	case step < 0:
		return c.restore(checkpoint{step: -1, snapshot: c.origin})
	case step == l.spans[i].from && c.rec.survey == nil:
		c.err = nil
		c.resumeAt(step)
		return c.err
	}
	backwards := step <= c.step.Number || c.unknown
	if err := c.approach(step - 1); err != nil {
		return err
	}
	// Save a state each time the remaining distance is halved, so that each of a series of
	// steps back takes logarithmic time. For a short distance, running the steps is
	// cheaper than restoring a state.
	for gap := int64(64); c.step.Number < step; {
		stop := step - (step-c.step.Number)/2
		for c.step.Number < stop {
			if !c.next(c.step.Number+1 < step && step != l.spans[i].from) {
				return c.err
			}
		}
		if backwards && step-c.step.Number >= gap {
			gap = max(gap, int64(c.remember()/64))
		}
	}
	return nil
}

// Retreat moves to a saved state at or before step, such as a keyframe, without
// replaying anything. After that, Step gives only the step's number and time. The
// cheap way to search backwards is to call Retreat, run forward, and repeat with an
// earlier step.
func (c *Cursor) Retreat(step int64) error {
	if c.err = c.renew(); c.err == nil {
		c.unknown = true // Force a restore, even if the cursor is already at or before step.
		c.err = c.approach(max(step, -1))
	}
	return c.err
}

// Back moves one step back. If the file is damaged there, it moves to the last step
// before the damage. It returns false at step 0 or earlier, or on an error.
func (c *Cursor) Back() bool {
	c.err = nil
	if c.step.Number <= 0 {
		return false
	}
	step := c.step.Number - 1
	step = min(step, c.layout.spans[c.layout.spanAt(step)].to)
	return step >= 0 && c.SeekStep(step) == nil
}

// seekTurn moves to the last step whose turn is not after turn.
func (c *Cursor) seekTurn(turn int64) error {
	if err := c.renew(); err != nil {
		return err
	}
	var err error
	before := sort.Search(c.keyframes(), func(i int) bool {
		at, failure := c.turnAt(c.keyframeStep(i))
		err = errors.Join(err, failure)
		return err != nil || at > turn
	})
	from := int64(-1)
	if before > 0 {
		from = c.keyframeStep(before - 1)
	}
	if err == nil && (c.unknown || c.step.Number < from || c.Turn() > turn) {
		err = c.approach(from)
	}
	if err != nil {
		return err
	}
	found, gap := c.step.Number, int64(2048)
	for kept := found; c.next(true) && c.Turn() <= turn; {
		if found = c.step.Number; found-kept >= gap {
			kept, gap = found, max(gap, int64(c.remember()/16))
		}
	}
	if c.unknown {
		return c.err
	}
	beyond := c.Turn() < turn
	if err := c.seek(max(found, min(0, c.layout.last()))); err != nil || !beyond {
		return err
	}
	return fmt.Errorf("time %d is %w, which ends at %d", turn, ErrRange, c.Turn())
}

// turnAt returns the turn of the keyframe taken after step. It may move the cursor.
func (c *Cursor) turnAt(step int64) (int64, error) {
	r := c.rec
	r.mu.Lock()
	turn, ok := r.turns[step]
	ok = ok && r.room == c.room
	r.mu.Unlock()
	if ok {
		return turn, nil
	}
	if err := c.approach(step); err != nil {
		return 0, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.room == c.room && c.step.Number == step {
		r.turns[step] = c.Turn()
	}
	return c.Turn(), nil
}

// marks are a capture's keyframes. They are not in the file: cursors create them in
// memory while they replay.
type marks struct {
	list  []checkpoint // In order of step. Its elements never change.
	bytes int
	gap   int64 // The minimum number of steps between two keyframes.
}

func (r *Recording) marked() []checkpoint {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.marks.list
}

func (r *Recording) mark(c *Cursor) {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := &r.marks
	if c.stale || c.layout != r.layout.Load() {
		return
	}
	if n := len(m.list); n > 0 && c.step.Number <= m.list[n-1].step+max(m.gap, int64(len(m.list[n-1].snapshot)/32)) {
		return
	}
	p := c.checkpoint()
	m.list, m.bytes = append(m.list, p), m.bytes+len(p.snapshot)
	if m.bytes <= markBytes {
		return
	}
	all := m.list
	m.list, m.bytes, m.gap = nil, 0, 2*p.step/int64(len(all))
	for i := (len(all) - 1) % 2; i < len(all); i += 2 {
		m.list, m.bytes = append(m.list, all[i]), m.bytes+len(all[i].snapshot)
	}
}
