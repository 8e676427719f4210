package server

import (
	"bytes"
	"errors"
	"net"
	"os"
	"sync"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/record"
)

// flushEvery is how long a step may wait to be flushed: with the write itself, 200 ms.
const flushEvery = 190 * time.Millisecond

// A Capture records connections to somebody else's server. It is safe for concurrent use.
type Capture struct {
	wire  game.Wire
	epoch time.Time

	mu      sync.Mutex
	writer  *record.Writer
	flusher *time.Timer // Not nil while a flush is due.
	last    game.Conn
	closed  bool
}

// NewCapture records into w, whose header must be that of a capture. Secrets
// are redacted, if the wire has any. Closing the capture closes w.
func NewCapture(w *record.Writer, wire game.Wire) *Capture {
	return &Capture{wire: wire, epoch: time.Now(), writer: w}
}

// Wrap begins to record a client's connection to the server. What is written to
// the result is timed as it is sent, and what is read as it is read.
func (c *Capture) Wrap(conn net.Conn) *Captured {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last++
	wrapped := &Captured{Conn: conn, Number: c.last, capture: c}
	wrapped.record(game.Connect, nil)
	return wrapped
}

// Note adds a note after the latest line.
func (c *Capture) Note(n record.Note) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.closed {
		c.writer.Note(n)
		c.flushSoon()
	}
}

// Sync waits until readers of the file can see all that has been recorded. That
// happens by itself within 200 ms.
func (c *Capture) Sync() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.writer.Sync()
}

// Err returns the error that stopped the recording, or nil.
func (c *Capture) Err() error { return c.writer.Err() }

// Close finishes the recording. Connections stay open, and are no longer recorded.
func (c *Capture) Close(reason string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	if c.flusher != nil {
		c.flusher.Stop()
	}
	return c.writer.Close(nil, reason)
}

func (c *Capture) flushSoon() {
	if c.flusher == nil {
		c.flusher = time.AfterFunc(flushEvery, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.writer.Flush()
			c.flusher = nil
		})
	}
}

// A Captured is a connection that is being recorded. Every byte passes unchanged.
type Captured struct {
	net.Conn
	Number game.Conn // Its number in the recording.

	capture *Capture
	streams [2]stream // By game.Side; guarded by the capture's lock.
	hungUp  bool      // One side has, and the recording says which.
}

// A stream is the bytes of one side, on their way to becoming messages.
type stream struct {
	rest     []byte
	skipping bool // Up to the end of a line that was too long.
	over     bool
}

var streamKinds = [2]struct{ whole, partial, end game.InputKind }{
	game.FromClient: {game.Message, game.Partial, game.Disconnect},
	game.FromServer: {game.Reply, game.ReplyPartial, game.Hangup},
}

// Read implements [net.Conn].
func (c *Captured) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.see(game.FromServer, p[:n])
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		c.finish(game.FromServer)
	}
	return n, err
}

// Write implements [net.Conn].
func (c *Captured) Write(p []byte) (int, error) {
	c.see(game.FromClient, p) // First, so that no reply is recorded before its command.
	return c.Conn.Write(p)
}

// CloseWrite hangs up the sending half alone, if the connection has halves.
func (c *Captured) CloseWrite() error {
	c.finish(game.FromClient)
	return closeWrite(c.Conn)
}

// Close implements [net.Conn].
func (c *Captured) Close() error {
	c.finish(game.FromClient)
	return c.Conn.Close()
}

func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}

func (c *Captured) see(from game.Side, data []byte) {
	c.capture.mu.Lock()
	defer c.capture.mu.Unlock()
	s, wire := &c.streams[from], c.capture.wire
	if len(s.rest) > 0 {
		s.rest = append(s.rest, data...)
		data = s.rest
	}
	for len(data) > 0 && !s.over {
		if s.skipping {
			var found bool
			_, data, found = bytes.Cut(data, []byte("\n"))
			s.skipping = !found
			continue
		}
		msg, size, err := wire.Split(from, data)
		if err == nil && size == 0 {
			s.rest = append(s.rest[:0], data...)
			return
		}
		if err != nil {
			c.lose(from, data, err)
			continue
		}
		c.record(streamKinds[from].whole, msg)
		data = data[size:]
	}
	s.rest = nil
}

// lose keeps the start of what the wire refuses. Lines go on after the next
// newline; in a binary stream there is no telling where messages begin again.
func (c *Captured) lose(from game.Side, data []byte, cause error) {
	s, text := &c.streams[from], "the rest of this side's bytes is not recorded: "
	if s.over = c.capture.wire.Binary(); !s.over {
		data, _, _ = bytes.Cut(data, []byte("\n"))
		s.skipping, text = true, "the rest of this line is not recorded: "
	}
	c.record(streamKinds[from].partial, data[:min(len(data), maxPartial)])
	if !c.capture.closed {
		c.capture.writer.Note(record.Note{Kind: "unframed", Conn: c.Number, Text: text + cause.Error()})
	}
}

func (c *Captured) finish(from game.Side) {
	c.capture.mu.Lock()
	defer c.capture.mu.Unlock()
	s := &c.streams[from]
	if len(s.rest) > 0 {
		c.record(streamKinds[from].partial, s.rest[:min(len(s.rest), maxPartial)])
	}
	*s = stream{over: true}
	if !c.hungUp {
		c.hungUp = true
		c.record(streamKinds[from].end, nil)
	}
}

// record is called with the capture's lock held.
func (c *Captured) record(kind game.InputKind, data []byte) {
	capture := c.capture
	if capture.closed {
		return
	}
	if redactor, ok := capture.wire.(game.Redactor); ok && (kind == game.Message || kind == game.Partial) {
		data = redactor.Redact(data)
	}
	micros := game.Time(time.Since(capture.epoch).Microseconds())
	capture.writer.Input(micros, game.Input{Kind: kind, Conn: c.Number, Data: data})
	capture.flushSoon()
}
