// Package live spools one connection to a server into a capture, which a cursor
// follows like any other growing recording.
package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/record"
)

const (
	dialTimeout  = 8 * time.Second
	writeTimeout = 10 * time.Second
	// greetingWait is how long a server may take to speak first, before we do.
	greetingWait = 400 * time.Millisecond
	// syncEvery paces the blocks of the capture, and so bounds the picture's delay.
	syncEvery = 40 * time.Millisecond
	maxQueued = 256     // Messages that wait to be sent.
	maxSpool  = 4 << 30 // Bytes.
	// maxOddBytes is what is kept of a line that has no end.
	maxOddBytes = 1024
)

// ErrHungUp is why a link ended if the server closed it.
var ErrHungUp = errors.New("the server closed the connection")

// A Link is a connection, those before it, and their one capture. It is safe for concurrent use.
type Link struct {
	address string
	wire    game.Wire
	spool   *os.File
	start   time.Time
	dirty   chan struct{}
	grown   chan struct{}
	closed  chan struct{}
	running sync.WaitGroup

	mu     sync.Mutex
	writer *record.Writer
	call   *call
}

// A call is one connection.
type call struct {
	net.Conn

	number game.Conn
	outbox chan string
	heard  chan struct{} // Closed at the server's first bytes, or at its end.
	ended  chan struct{}
	err    error // Guarded by the link's mutex.
}

// Dial connects to a server of that game, and sends hello once it has greeted us.
func Dial(ctx context.Context, g game.Game, address string, hello []string) (*Link, error) {
	wire, err := g.Wire(nil)
	if err != nil {
		return nil, err
	}
	spool, err := os.CreateTemp("", "rewind-live-*.rwd")
	if err == nil {
		err = os.Remove(spool.Name()) // So it goes with the program, however that ends.
	}
	if err != nil {
		return nil, fmt.Errorf("cannot keep the game's history: %w", err)
	}
	l := &Link{
		address: address, wire: wire, spool: spool, start: time.Now(),
		dirty: make(chan struct{}, 1), grown: make(chan struct{}, 1), closed: make(chan struct{}),
		writer: record.NewWriter(spool, record.Header{Game: g.Info().Name, Capture: true}),
		call:   &call{err: net.ErrClosed},
	}
	l.running.Go(l.publish)
	if err := l.Redial(ctx, hello); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Redial makes a new connection, if the last one has ended.
func (l *Link) Redial(ctx context.Context, hello []string) error {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", l.address)
	if err != nil {
		return fmt.Errorf("cannot connect to %s: %w", l.address, cause(err))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.call.err == nil || l.writer == nil {
		return conn.Close()
	}
	c := &call{Conn: conn, number: l.call.number + 1, outbox: make(chan string, maxQueued), heard: make(chan struct{}), ended: make(chan struct{})}
	for _, msg := range hello {
		c.outbox <- msg
	}
	l.call = c
	l.record(c, game.Connect, nil)
	l.running.Go(func() { l.write(c) })
	l.running.Go(func() { l.end(c, l.read(c)) })
	return nil
}

// cause strips an error of the addresses and system calls that repeat what the user knows.
func cause(err error) error {
	if call, ok := errors.AsType[*os.SyscallError](err); ok {
		return call.Err
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure.Err
	}
	return err
}

// Capture returns the growing recording, which stays readable until Close.
func (l *Link) Capture() io.ReaderAt { return l.spool }

// Grown signals that the capture has grown, as it does when a connection begins or ends.
func (l *Link) Grown() <-chan struct{} { return l.grown }

// Err returns why the connection ended, or nil while it lasts.
func (l *Link) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.call.err
}

// Send queues messages, and drops them if the server is gone or has long stopped reading.
func (l *Link) Send(messages ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, msg := range messages {
		select {
		case l.call.outbox <- msg:
		default:
		}
	}
}

// Close ends the connection and discards the capture.
func (l *Link) Close() error {
	l.mu.Lock()
	writer, c := l.writer, l.call
	l.writer = nil
	l.mu.Unlock()
	l.end(c, net.ErrClosed)
	close(l.closed)
	l.running.Wait()
	_ = writer.Close(nil, "") // Nobody will read it again.
	return l.spool.Close()
}

// end ends a connection, unless it has ended already.
func (l *Link) end(c *call, why error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c.err == nil {
		c.err = why
		_ = c.Close() // It has failed, or is not wanted.
		close(c.ended)
		l.record(c, game.Hangup, nil)
	}
}

// record adds a step to the capture. The caller holds the mutex.
func (l *Link) record(c *call, kind game.InputKind, data []byte) {
	if l.writer != nil {
		l.writer.Input(l.now(), game.Input{Kind: kind, Conn: c.number, Data: data})
		signal(l.dirty)
	}
}

func (l *Link) now() game.Time { return game.Time(time.Since(l.start).Microseconds()) }

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (l *Link) read(c *call) error {
	greeted := sync.OnceFunc(func() { close(c.heard) })
	var pending []byte
	for chunk := make([]byte, 64<<10); ; {
		n, err := c.Read(chunk)
		pending = append(pending, chunk[:n]...)
		if rest := l.split(c, pending, err != nil); len(rest) < len(pending) {
			pending = append(pending[:0], rest...)
		}
		if greeted(); errors.Is(err, io.EOF) {
			return ErrHungUp
		} else if err != nil {
			return cause(err)
		}
	}
}

// split records the whole messages in buf, and returns the rest.
func (l *Link) split(c *call, buf []byte, last bool) []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.writer == nil || c.err != nil {
		return nil
	}
	defer signal(l.dirty)
	for now := l.now(); len(buf) > 0; {
		kind := game.Reply
		msg, size, err := l.wire.Split(game.FromServer, buf)
		switch {
		case err != nil: // An endless line is one more odd line, and its start stands for it.
			msg, size = buf[:min(len(buf), maxOddBytes)], len(buf)
		case size == 0 && last:
			kind, msg, size = game.ReplyPartial, buf[:min(len(buf), maxOddBytes)], len(buf)
		case size == 0:
			return buf
		}
		l.writer.Input(now, game.Input{Kind: kind, Conn: c.number, Data: msg})
		buf = buf[size:]
	}
	return nil
}

func (l *Link) write(c *call) {
	select {
	case <-c.heard:
	case <-time.After(greetingWait):
	}
	for {
		select {
		case <-c.ended:
			return
		case msg := <-c.outbox:
			l.mu.Lock()
			if c.err == nil {
				l.record(c, game.Message, []byte(msg))
			}
			l.mu.Unlock()
			_ = c.SetWriteDeadline(time.Now().Add(writeTimeout)) // A closed socket fails the write too.
			if _, err := c.Write(game.Frame(l.wire, nil, []byte(msg))); err != nil {
				return // The server may still have more to say, and reading finds out how it ends.
			}
		}
	}
}

// publish makes what was recorded readable, at once after a quiet spell.
func (l *Link) publish() {
	for {
		select {
		case <-l.closed:
			return
		case <-l.dirty:
		}
		if c, err := l.sync(); err != nil {
			l.end(c, fmt.Errorf("cannot keep the game's history: %w", err))
		}
		signal(l.grown)
		time.Sleep(syncEvery)
	}
}

func (l *Link) sync() (*call, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.writer == nil {
		return l.call, nil
	}
	if info, err := l.spool.Stat(); err == nil && info.Size() > maxSpool {
		return l.call, fmt.Errorf("it has reached the limit of %d GiB", maxSpool>>30)
	}
	return l.call, l.writer.Sync()
}
