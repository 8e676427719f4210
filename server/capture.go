package server

import (
	"errors"
	"net"
	"os"
	"sync"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/capture"
	"example.com/rewind/record"
)

// flushEvery is how long a step may wait to be flushed: with the write itself, 200 ms.
const flushEvery = 190 * time.Millisecond

// A Capture records connections to somebody else's server. It is safe for concurrent use.
type Capture struct {
	wire  game.Wire
	epoch time.Time

	mu       sync.Mutex
	writer   *record.Writer
	flusher  *time.Timer // Not nil while a flush is due.
	recorder *capture.Recorder
	closed   bool
}

// NewCapture records into w, whose header must be that of a capture. Secrets
// are redacted, if the wire has any. Closing the capture closes w.
func NewCapture(w *record.Writer, wire game.Wire) *Capture {
	return &Capture{wire: wire, epoch: time.Now(), writer: w, recorder: capture.New(w, wire)}
}

// Wrap begins to record a client's connection to the server. What is written to
// the result is timed as it is sent, and what is read as it is read.
func (c *Capture) Wrap(conn net.Conn) *Captured {
	wrapped := &Captured{Conn: conn, capture: c}
	c.record(func(now game.Time) {
		wrapped.recorded = c.recorder.Connect(now)
		wrapped.Number = wrapped.recorded.Number
	})
	return wrapped
}

// Note adds a note after the latest line.
func (c *Capture) Note(n record.Note) { c.record(func(game.Time) { c.writer.Note(n) }) }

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

// record calls write with the lock held, unless the capture is closed, and schedules a flush.
func (c *Capture) record(write func(now game.Time)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return
	}
	write(game.Time(time.Since(c.epoch).Microseconds()))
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

	capture  *Capture
	recorded *capture.Conn // Guarded by the capture's lock.
}

// Read implements [net.Conn].
func (c *Captured) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.recordData(game.FromServer, p[:n])
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		c.recordEnd(game.FromServer)
	}
	return n, err
}

// Write implements [net.Conn].
func (c *Captured) Write(p []byte) (int, error) {
	c.recordData(game.FromClient, p) // First, so that no reply is recorded before its command.
	return c.Conn.Write(p)
}

// CloseWrite closes only the sending direction. If the connection cannot do that, it closes both.
func (c *Captured) CloseWrite() error {
	c.recordEnd(game.FromClient)
	return closeWrite(c.Conn)
}

// Close implements [net.Conn].
func (c *Captured) Close() error {
	c.recordEnd(game.FromClient)
	return c.Conn.Close()
}

func closeWrite(conn net.Conn) error {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return conn.Close()
}

func (c *Captured) recordData(from game.Side, data []byte) {
	c.capture.record(func(now game.Time) { c.recorded.Data(now, from, data) })
}

func (c *Captured) recordEnd(from game.Side) {
	c.capture.record(func(now game.Time) { c.recorded.End(now, from) })
}
