package replay

import (
	"errors"
	"fmt"
	"iter"

	"example.com/rewind/game"
	"example.com/rewind/internal/rwd"
	"example.com/rewind/internal/rwd/frame"
	"example.com/rewind/record"
)

// ErrDiverged means that replaying the rules gives a different result from the one in
// the journal.
var ErrDiverged = errors.New("the replay does not match the journal")

// A Step is what happened in one step. It is valid until its cursor moves.
type Step struct {
	Number int64
	Time   game.Time // Machine time; in a capture, microseconds.
	Input  game.Input
	// Output holds the step's sends and events. In a capture, an input of the kind Reply
	// or Hangup also appears here, as a send or a close.
	Output game.Output
	Draws  []record.Draw
	// DrawnAt gives, for each draw, how many events the step had emitted before it.
	DrawnAt []int
	Notes   []record.Note // The notes that follow this step.
	Line    int           // The line of the text file that it came from, or 0.
	// Lost is true on the step where the replay continues after a damaged part of the
	// file. Only the state after that step is known.
	Lost bool
	// Panic is the panic message, if the rules panicked in this step and that ended the
	// game.
	Panic string
}

// A Cursor is a position at one step of a recording. It holds the state after that
// step. It is not safe for concurrent use.
type Cursor struct {
	rec     *Recording
	layout  *layout
	room    string
	machine game.Machine
	origin  []byte // The machine's snapshot before the first step.
	step    Step
	err     error

	block   rwd.Block // The block that was read last. It holds the current step, if that step was run.
	loaded  int       // The block's position in the index, or -1.
	left    int64     // The number of the block's steps that have not been run yet.
	entry   int       // The index of the block's next entry.
	dice    journalDice
	notes   []record.Note // The notes of the block's remaining steps.
	mute    bool
	ran     bool // The current step was run, rather than restored from a saved state.
	stale   bool // The capture has grown, and the steps so far would now be read differently.
	unknown bool // An error left the machine in an unknown state.

	recent []checkpoint // Saved states that make going back fast.
	cost   int          // The work done since a capture's last keyframe.
}

// Cursor returns a new cursor at step -1, before anything has happened.
func (r *Recording) Cursor() *Cursor {
	r.mu.Lock()
	c := &Cursor{rec: r, room: r.room, layout: r.layout.Load(), step: Step{Number: -1}, loaded: -1}
	r.mu.Unlock()
	if c.err = c.newMachine(); c.err != nil {
		panic(c.err) // This cannot happen: the same settings worked when the recording was opened.
	}
	return c
}

func (c *Cursor) newMachine() error {
	m, err := c.rec.machine()
	if err != nil {
		return err
	}
	if house, ok := m.(game.House); ok && c.room != "" {
		house.Focus(c.room)
	}
	c.machine, c.origin = m, m.Snapshot(nil)
	return nil
}

// Recording returns the recording that the cursor is in.
func (c *Cursor) Recording() *Recording { return c.rec }

// At returns the number of the current step.
func (c *Cursor) At() int64 { return c.step.Number }

// Step returns the current step.
func (c *Cursor) Step() *Step { return &c.step }

// Machine returns the state after the current step. The caller may read it, but must
// not call Step on it. It is always the same machine, unless a capture has grown.
func (c *Cursor) Machine() game.Machine { return c.machine }

// Turn returns the turn of the current step.
func (c *Cursor) Turn() int64 { return c.machine.Status().Turn }

// Mute makes Next faster by leaving out events.
func (c *Cursor) Mute(mute bool) { c.mute = mute }

// Err returns the error of the last move. It is nil if the move only reached the start
// or the end of the recording.
func (c *Cursor) Err() error { return c.err }

// Steps moves forward to the end, and yields each step. Check Err afterwards.
func (c *Cursor) Steps() iter.Seq[*Step] {
	return func(yield func(*Step) bool) {
		for c.Next() && yield(&c.step) {
		}
	}
}

// Next moves one step forward. If the file is damaged there, it moves to the step
// where the replay can continue. It returns false at the end, or on an error.
func (c *Cursor) Next() bool {
	if c.unknown {
		return false
	}
	c.err = nil
	return c.next(c.mute)
}

// next runs the machine for one step. Apart from the rules, all the time of a replay
// is spent here. For speed, it is one function, and it calls recover only after a
// panic.
func (c *Cursor) next(mute bool) (moved bool) {
	if c.left == 0 {
		if stepping, moved := c.nextBlock(); !stepping {
			return moved
		}
	}
	s := &c.step
	s.Number++
	s.Output.Reset()
	s.Output.Mute, s.Lost, s.Panic = mute, false, ""
	c.left, c.ran = c.left-1, true
	firstDraw, inRules := c.dice.next, true
	c.dice.drawnAt = c.dice.drawnAt[:0]
	defer func() {
		if inRules {
			moved = c.finish(firstDraw, c.panicked(fmt.Sprint(recover())))
		}
	}()
	entries := c.block.Entries[c.entry:]
	// A timer fires first if it is due at or before the time of the next input.
	if due := c.machine.Due(); int64(len(entries)) <= c.left && (len(entries) == 0 || due <= entries[0].Time) {
		if due == game.Never {
			inRules = false
			return c.fail(fmt.Errorf("step %d is a timer's, but none is due: %w", s.Number, ErrDiverged))
		}
		s.Time, s.Input, s.Line = max(s.Time, due), game.Input{}, 0
	} else {
		s.Time, s.Input, s.Line = entries[0].Time, c.block.Input(&entries[0]), int(entries[0].Line)
		c.entry++
	}
	c.machine.Step(s.Time, s.Input, &c.dice, &s.Output)
	inRules = false
	if c.dice.next == firstDraw && c.dice.err == nil && c.left > 0 && len(c.notes) == 0 && c.rec.survey == nil {
		s.Draws, s.DrawnAt, s.Notes = s.Draws[:0], s.DrawnAt[:0], s.Notes[:0]
		return true
	}
	return c.finish(firstDraw, c.misdrawn())
}

// finish does the extra work that some steps need after they have run. It does nothing
// if the step failed.
func (c *Cursor) finish(firstDraw int, failure error) bool {
	if failure != nil {
		return c.fail(failure)
	}
	s := &c.step
	s.Draws, s.DrawnAt, s.Notes = c.dice.draws[firstDraw:c.dice.next], c.dice.drawnAt, c.takeNotes(s.Number)
	if c.rec.survey != nil {
		c.observed()
	}
	return true
}

// misdrawn checks whether the rules asked for draws that differ from those in the
// journal.
func (c *Cursor) misdrawn() error {
	if c.dice.err != nil {
		return fmt.Errorf("step %d: %w", c.step.Number, c.dice.err)
	}
	if spare := len(c.dice.draws) - c.dice.next; c.left == 0 && spare > 0 {
		return fmt.Errorf("step %d: %d of the journal's draws were not asked for: %w", c.step.Number, spare, ErrDiverged)
	}
	return nil
}

// panicked handles a panic in the rules, so that a recording that ended in a panic can
// still show the step that caused it.
func (c *Cursor) panicked(cause string) error {
	if end := c.layout.End; end == nil || !end.Panic || c.step.Number != end.Steps-1 {
		return fmt.Errorf("step %d: the rules panicked (%s): %w", c.step.Number, cause, ErrDiverged)
	}
	c.step.Output.Reset()
	c.step.Panic = cause
	return nil
}

func (c *Cursor) fail(err error) bool {
	c.err, c.unknown = err, true
	return false
}

// nextBlock loads the block that holds the next step. If there is no such block, it
// reports whether it moved to a keyframe after a damaged part instead.
func (c *Cursor) nextBlock() (stepping, moved bool) {
	if err := c.catchUp(); err != nil {
		return false, c.fail(err)
	}
	l, next := c.layout, c.step.Number+1
	if next > l.last() {
		if c.stale { // At the end, the state is always that of a fresh run.
			c.err = c.seek(c.step.Number)
		}
		return false, false
	}
	if i := l.spanAt(c.step.Number); next > l.spans[i].to {
		next = l.spans[i+1].from
		if c.rec.survey == nil {
			return false, c.resumeAt(next)
		}
		c.step.Number = next - 1
	}
	if err := c.enter(next, 0, 0); err != nil {
		return false, c.fail(err)
	}
	return true, true
}

// catchUp updates the cursor after the recording has grown. The survey of a capture
// may now have more information, so the state is copied into a new observer.
func (c *Cursor) catchUp() error {
	old := c.layout
	if c.layout = c.rec.layout.Load(); c.layout == old || c.rec.survey == nil {
		return nil
	}
	c.noteRevisions(old)
	state := c.machine.Snapshot(nil)
	if err := c.newMachine(); err != nil || c.step.Number < 0 || c.unknown {
		return err
	}
	return c.machine.Restore(state)
}

// enter prepares to run the step with the number next. The other arguments say how
// many entries and draws of its block have already been used.
func (c *Cursor) enter(next int64, entry, draw int) error {
	l := c.layout
	i := l.blockAt(next)
	block := &c.block
	if c.loaded != i {
		c.loaded = -1
		if err := c.rec.read(l.Blocks[i], block); err != nil {
			return err
		}
		c.loaded = i
	}
	c.left, c.entry = block.First+block.Steps-next, entry
	c.dice = journalDice{draws: block.Draws, next: draw, first: block.FirstDraw, events: &c.step.Output.Events, drawnAt: c.dice.drawnAt}
	// A note that was written after a flush is in a later block than its step,
	// and one written before the first step is shown with that step.
	from, end := i, block.First+block.Steps
	if block.First == 0 {
		from = 0
	}
	c.notes = nil
	for j := from; j < len(l.Blocks) && l.Blocks[j].First <= end; j++ {
		if j == i {
			c.notes = append(c.notes, block.Notes...)
		} else if l.Blocks[j].Notes {
			notes, err := c.rec.file.Notes(l.Blocks[j])
			if err != nil {
				return err
			}
			c.notes = append(c.notes, notes...)
		}
	}
	if next > 0 {
		c.takeNotes(next - 1)
	}
	return nil
}

func (c *Cursor) takeNotes(upTo int64) []record.Note {
	n := 0
	for n < len(c.notes) && c.notes[n].Step <= upTo {
		n++
	}
	taken := c.notes[:n:n]
	c.notes = c.notes[n:]
	return taken
}

// observed completes a step of a capture.
func (c *Cursor) observed() {
	s := &c.step
	switch s.Input.Kind {
	case game.Reply:
		s.Output.End(game.Frame(c.rec.wire, s.Output.Begin(s.Input.Conn), s.Input.Data))
	case game.ReplyPartial:
		s.Output.End(append(s.Output.Begin(s.Input.Conn), s.Input.Data...))
	case game.Hangup:
		s.Output.Close(s.Input.Conn)
	default:
	}
	if c.cost += frame.Cost(len(s.Input.Data)); c.cost >= markCost {
		c.rec.mark(c)
		c.cost = 0
	}
}

// journalDice give the rules the draws that are stored in a block.
type journalDice struct {
	draws []record.Draw
	next  int
	first int64 // The number of draws[0].
	err   error

	events  *[]game.Event // The events of the step that is running.
	drawnAt []int
}

func (d *journalDice) Draw(purpose string, bound int) int {
	if d.next < len(d.draws) && d.draws[d.next].Bound == bound && d.draws[d.next].Purpose == purpose {
		d.next++
		d.drawnAt = append(d.drawnAt, len(*d.events))
		return d.draws[d.next-1].Value
	}
	if d.err == nil {
		found := "no more draws in this block"
		if d.next < len(d.draws) {
			found = fmt.Sprintf("%q below %d", d.draws[d.next].Purpose, d.draws[d.next].Bound)
		}
		d.err = fmt.Errorf("draw %d is for %q below %d, but the journal has %s: %w",
			d.first+int64(d.next), purpose, bound, found, ErrDiverged)
	}
	// The step must still finish, and rules may draw until they get a new value.
	d.first++
	return (&game.SeededDice{Next: d.first}).Draw(purpose, bound)
}
