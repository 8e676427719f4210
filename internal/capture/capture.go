// Package capture cuts the bytes of connections into messages, and writes them
// to a recording. It has no socket and no clock: the caller gives the bytes and
// their times, so they can come from a live connection or from a file.
package capture

import (
	"bytes"

	"example.com/rewind/game"
	"example.com/rewind/record"
)

// MaxPartial is how much is kept of bytes that made no whole message.
const MaxPartial = 64 << 10

// A Recorder writes the connections of one capture. Times are in microseconds,
// and must not decrease. It is not safe for concurrent use.
type Recorder struct {
	writer *record.Writer
	wire   game.Wire
	last   game.Conn
}

// New records into w, whose header must be that of a capture. Secrets are
// redacted, if the wire has any. The caller flushes and closes w.
func New(w *record.Writer, wire game.Wire) *Recorder {
	return &Recorder{writer: w, wire: wire}
}

// A Conn is one connection of the capture.
type Conn struct {
	Number game.Conn // Its number in the recording.

	recorder *Recorder
	streams  [2]stream // By game.Side.
	ended    bool      // The recording already says which side closed first.
}

// A stream is the state of one direction of a connection.
type stream struct {
	pending  []byte // The start of a message whose end has not come yet.
	skipping bool   // Bytes are dropped up to the end of a line that was too long.
	stopped  bool   // Nothing more is recorded.
}

var inputKinds = [2]struct{ whole, partial, end game.InputKind }{
	game.FromClient: {game.Message, game.Partial, game.Disconnect},
	game.FromServer: {game.Reply, game.ReplyPartial, game.Hangup},
}

// Connect records a new connection.
func (r *Recorder) Connect(now game.Time) *Conn {
	c := r.Resume()
	c.record(now, game.Connect, nil)
	return c
}

// Resume adds a connection that was opened before the capture began.
func (r *Recorder) Resume() *Conn {
	r.last++
	return &Conn{Number: r.last, recorder: r}
}

// Data takes the next bytes that one side sent, and records each message that they complete.
func (c *Conn) Data(now game.Time, from game.Side, data []byte) {
	s := &c.streams[from]
	if len(s.pending) > 0 {
		s.pending = append(s.pending, data...)
		data = s.pending
	}
	for len(data) > 0 && !s.stopped {
		if s.skipping {
			var found bool
			_, data, found = bytes.Cut(data, []byte("\n"))
			s.skipping = !found
			continue
		}
		switch msg, size, err := c.recorder.wire.Split(from, data); {
		case err != nil:
			c.recordRefused(now, from, data, err)
		case size == 0:
			s.pending = append(s.pending[:0], data...)
			return
		default:
			c.record(now, inputKinds[from].whole, msg)
			data = data[size:]
		}
	}
	s.pending = nil
}

// End records that one side has stopped sending, with its unfinished message if it has one.
func (c *Conn) End(now game.Time, from game.Side) {
	if pending := c.streams[from].pending; len(pending) > 0 {
		c.record(now, inputKinds[from].partial, pending[:min(len(pending), MaxPartial)])
	}
	c.streams[from] = stream{stopped: true}
	if !c.ended {
		c.ended = true
		c.record(now, inputKinds[from].end, nil)
	}
}

// recordRefused records the start of bytes that the wire refuses, and a note that
// says why. Lines continue after the next newline. A binary stream stops, since
// we cannot tell where its next message begins.
func (c *Conn) recordRefused(now game.Time, from game.Side, data []byte, cause error) {
	s, text := &c.streams[from], "the rest of this side's bytes is not recorded: "
	if s.stopped = c.recorder.wire.Binary(); !s.stopped {
		data, _, _ = bytes.Cut(data, []byte("\n"))
		s.skipping, text = true, "the rest of this line is not recorded: "
	}
	c.record(now, inputKinds[from].partial, data[:min(len(data), MaxPartial)])
	c.recorder.writer.Note(record.Note{Kind: "unframed", Conn: c.Number, Text: text + cause.Error()})
}

func (c *Conn) record(now game.Time, kind game.InputKind, data []byte) {
	if redactor, ok := c.recorder.wire.(game.Redactor); ok && (kind == game.Message || kind == game.Partial) {
		data = redactor.Redact(data)
	}
	c.recorder.writer.Input(now, game.Input{Kind: kind, Conn: c.Number, Data: data})
}
