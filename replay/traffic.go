package replay

import (
	"bytes"
	"fmt"
	"iter"

	"example.com/rewind/game"
	"example.com/rewind/internal/rwd"
	"example.com/rewind/record"
)

// NoteLost is the kind of note that marks where steps are missing from the traffic
// because the file is damaged.
const NoteLost = record.NoteLost

// Traffic yields all the network traffic and the notes, in order, until an error
// occurs. For a journal, it runs the rules again. The times are then ideal: the server
// is never late, and pauses take no time. A client that the server disconnected
// appears as a Hangup whose data is the reason. A line's data is valid only until the
// next line is yielded.
func (r *Recording) Traffic() iter.Seq2[record.Line, error] {
	return func(yield func(record.Line, error) bool) {
		each := r.regenerate
		if r.survey != nil {
			each = r.captured
		}
		if err := each(func(l record.Line) bool { return yield(l, nil) }); err != nil {
			yield(record.Line{}, err)
		}
	}
}

func lostLine(from, to, micros int64) record.Line {
	return record.Line{Step: to, Micros: micros, Note: &record.Note{
		Step: to, Kind: NoteLost, Text: fmt.Sprintf("steps %d to %d, as the recording is damaged", from, to),
	}}
}

func (r *Recording) captured(yield func(record.Line) bool) error {
	l := r.layout.Load()
	var next, micros int64
	var block rwd.Block
	for _, at := range l.Blocks {
		if err := r.read(at, &block); err != nil {
			return err
		}
		if block.First > next && !yield(lostLine(next, block.First-1, micros)) {
			return nil
		}
		next = block.First
		for notes, entries := block.Notes, block.Entries; len(notes)+len(entries) > 0; {
			var line record.Line
			if len(notes) > 0 && notes[0].Step < next {
				line, notes = record.Line{Step: max(next-1, 0), Micros: micros, Note: &notes[0]}, notes[1:]
			} else {
				micros = int64(entries[0].Time)
				line = record.Line{Input: block.Input(&entries[0]), Step: next, Micros: micros, Number: int(entries[0].Line)}
				next, entries = next+1, entries[1:]
			}
			if !yield(line) {
				return nil
			}
		}
	}
	return nil
}

func (r *Recording) regenerate(yield func(record.Line) bool) error {
	c := r.Cursor()
	c.Mute(true)
	clock := wallClock{rate: c.machine.Status().Rate}
	for before := c.At(); c.Next(); before = c.At() {
		micros := clock.read(c.step.Time, c.machine.Status().Rate)
		if c.step.Lost && !yield(lostLine(before+1, c.At(), micros)) {
			return nil
		}
		for line := range c.Lines() {
			if line.Micros = micros; !yield(line) {
				return nil
			}
		}
	}
	return c.Err()
}

// Lines yields the network traffic of the current step, and then the notes that follow
// the step. The lines have no times.
func (c *Cursor) Lines() iter.Seq[record.Line] {
	return func(yield func(record.Line) bool) {
		s := &c.step
		line := record.Line{Input: s.Input, Step: s.Number, Number: s.Line}
		if line.Kind == game.Disconnect && len(line.Data) > 0 {
			line.Kind = game.Hangup
		}
		if line.Kind != game.Timer && !yield(line) {
			return
		}
		for send := range s.Output.Sends() {
			// Do not report a close for a client that has already disconnected. In a capture, the
			// reply was already yielded as the step's input.
			gone := send.Close && s.Input.Kind == game.Disconnect && s.Input.Conn == send.To
			if send.To != game.Terminal && !gone && c.rec.survey == nil && !c.sendLines(send, yield) {
				return
			}
		}
		for i := range s.Notes {
			if !yield(record.Line{Step: s.Number, Note: &s.Notes[i]}) {
				return
			}
		}
	}
}

func (c *Cursor) sendLines(send game.Send, yield func(record.Line) bool) bool {
	line := record.Line{Input: game.Input{Kind: game.Hangup, Conn: send.To}, Step: c.step.Number}
	if send.Close {
		return yield(line)
	}
	for rest, wire := send.Wire, c.rec.wire; len(rest) > 0; {
		var size int
		if wire.Binary() {
			line.Data, size, _ = wire.Split(game.FromServer, rest) // Bytes that cannot be split into messages are shown unchanged.
		} else if size = bytes.IndexByte(rest, '\n') + 1; size > 0 {
			line.Data = rest[:size-1]
		}
		if line.Kind = game.Reply; size == 0 {
			line.Kind, line.Data, size = game.ReplyPartial, rest, len(rest)
		}
		if !yield(line) {
			return false
		}
		rest = rest[size:]
	}
	return true
}

// A wallClock turns machine time into microseconds.
type wallClock struct {
	rate   int64
	since  game.Time // When the rate last changed.
	micros int64     // The time in microseconds at that change.
}

// read returns the time of a step. The rate is the one that applies after the step.
func (w *wallClock) read(now game.Time, rate int64) int64 {
	micros := w.micros
	if passed := int64(now - w.since); w.rate > 0 {
		micros += passed/w.rate*1e6 + passed%w.rate*1e6/w.rate
	}
	if rate != w.rate {
		*w = wallClock{rate, now, micros}
	}
	return micros
}
