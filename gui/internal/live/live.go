// Package live records a connection to a server in a temporary file, which a
// cursor follows like any other growing recording.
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
	"example.com/rewind/internal/client"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

const (
	writeTimeout = 10 * time.Second
	// greetingWait is how long a server may take to speak first, before we do.
	greetingWait = 400 * time.Millisecond
	// syncEvery is the shortest time between two writes of the file. The picture is late by about that much.
	syncEvery    = 40 * time.Millisecond
	maxQueued    = 256     // Messages that wait to be sent.
	maxFileBytes = 4 << 30 // Bytes.
)

// ErrHungUp is why a link ended if the server closed it.
var ErrHungUp = errors.New("the server closed the connection")

// A Link is a connection to a server, which can be made again after it ends. All
// its connections go into one capture. It is safe for concurrent use.
type Link struct {
	address string
	wire    game.Wire
	file    *os.File
	capture *server.Capture
	dirty   chan struct{}
	grown   chan struct{}
	closed  chan struct{}
	running sync.WaitGroup

	mu        sync.Mutex
	discarded bool // Close has been called.
	current   *connection
}

type connection struct {
	*client.Conn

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
	file, err := os.CreateTemp("", "rewind-live-*.rwd")
	if err == nil {
		err = os.Remove(file.Name()) // The system then frees it when the program ends, even after a crash.
	}
	if err != nil {
		return nil, fmt.Errorf("cannot keep the game's history: %w", err)
	}
	l := &Link{
		address: address, wire: wire, file: file,
		dirty: make(chan struct{}, 1), grown: make(chan struct{}, 1), closed: make(chan struct{}),
		capture: server.NewCapture(record.NewWriter(file, record.Header{Game: g.Info().Name, Capture: true}), wire),
		current: &connection{err: net.ErrClosed},
	}
	l.running.Go(l.publish)
	if err := l.Redial(ctx, hello); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// Redial makes a new connection, if the last one has ended.
func (l *Link) Redial(ctx context.Context, hello []string) error {
	socket, err := client.Dial(ctx, l.address)
	if err != nil {
		return fmt.Errorf("cannot connect to %s: %w", l.address, cause(errors.Unwrap(err)))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current.err == nil || l.discarded {
		return socket.Close()
	}
	c := &connection{
		Conn:   client.NewConn(l.capture.Wrap(socket), l.wire),
		outbox: make(chan string, maxQueued), heard: make(chan struct{}), ended: make(chan struct{}),
	}
	c.WriteTimeout = writeTimeout
	for _, msg := range hello {
		c.outbox <- msg
	}
	l.current = c
	signal(l.dirty)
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
func (l *Link) Capture() io.ReaderAt { return l.file }

// Grown signals that the capture has grown, as it does when a connection begins or ends.
func (l *Link) Grown() <-chan struct{} { return l.grown }

// Err returns why the connection ended, or nil while it lasts.
func (l *Link) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.current.err
}

// Send queues messages, and drops them if the server is gone or has long stopped reading.
func (l *Link) Send(messages ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, msg := range messages {
		select {
		case l.current.outbox <- msg:
		default:
		}
	}
}

// Close ends the connection and discards the capture.
func (l *Link) Close() error {
	l.mu.Lock()
	c := l.current
	l.discarded = true
	l.mu.Unlock()
	l.end(c, net.ErrClosed)
	close(l.closed)
	l.running.Wait()
	_ = l.capture.Close("") // Nobody will read it again.
	return l.file.Close()
}

// end ends a connection, unless it has ended already.
func (l *Link) end(c *connection, why error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c.err == nil {
		c.err = why
		_ = c.Close() // It has failed, or is not wanted.
		close(c.ended)
		signal(l.dirty)
	}
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// read reads until the connection ends, and returns why it did. The capture
// cuts the bytes into messages, and goes on after a line that is too long.
func (l *Link) read(c *connection) error {
	greeted := sync.OnceFunc(func() { close(c.heard) })
	for chunk := make([]byte, 64<<10); ; {
		_, err := c.Read(chunk)
		if err == nil { // Otherwise end signals, once Err has the reason.
			signal(l.dirty)
		}
		if greeted(); errors.Is(err, io.EOF) {
			return ErrHungUp
		} else if err != nil {
			return cause(err)
		}
	}
}

func (l *Link) write(c *connection) {
	select {
	case <-c.heard:
	case <-time.After(greetingWait):
	}
	for {
		select {
		case <-c.ended:
			return
		case msg := <-c.outbox:
			err := c.Send([]byte(msg))
			if signal(l.dirty); err != nil {
				return // The server may still send more, and read finds out how the connection ends.
			}
		}
	}
}

// publish writes what was recorded to the file, and then waits for syncEvery before it does so again.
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

func (l *Link) sync() (*connection, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if info, err := l.file.Stat(); err == nil && info.Size() > maxFileBytes {
		return l.current, fmt.Errorf("it has reached the limit of %d GiB", maxFileBytes>>30)
	}
	return l.current, l.capture.Sync()
}
