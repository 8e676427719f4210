// Package client is the client's side of a connection to a server. It dials,
// reads and writes the messages of a game's wire, and runs bots on connections.
// It knows no game.
package client

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"syscall"
	"time"

	"example.com/rewind/game"
)

const dialTimeout = 10 * time.Second

// Dial opens a TCP connection to a server, at HOST:PORT.
func Dial(ctx context.Context, address string) (net.Conn, error) {
	socket, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err // The rest only repeats the address.
	}
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", address, err)
	}
	return socket, nil
}

// A Conn reads and writes messages on a socket. One goroutine may read while another writes.
type Conn struct {
	net.Conn

	// WriteTimeout limits each write. If it is 0, a write may wait for ever.
	WriteTimeout time.Duration
	// BeforeRead, if not nil, is called each time that Next has used up the
	// messages received so far, and must read the socket. Its error ends the reading.
	BeforeRead func() error

	wire       game.Wire
	messages   *bufio.Scanner
	unfinished []byte // The last bytes, if they made no whole message.
}

// NewConn uses a socket for the messages of a wire. To record the connection,
// pass the socket through server.Capture.Wrap first.
func NewConn(socket net.Conn, wire game.Wire) *Conn {
	c := &Conn{Conn: socket, wire: wire}
	c.messages = bufio.NewScanner(c)
	c.messages.Buffer(make([]byte, 16<<10), math.MaxInt32) // The wire sets the limit.
	c.messages.Split(func(buf []byte, atEnd bool) (int, []byte, error) {
		msg, size, err := wire.Split(game.FromServer, buf)
		if size == 0 {
			if atEnd && err == nil {
				c.unfinished = buf
			}
			return 0, nil, err
		}
		return size, msg, err
	})
	return c
}

// Next waits for the server's next whole message, which is valid until the next
// call. It returns [io.EOF] when the server has closed the connection. With an
// error, it returns the last bytes if they made no whole message.
func (c *Conn) Next() ([]byte, error) {
	if c.messages.Scan() {
		return c.messages.Bytes(), nil
	}
	return c.unfinished, cmp.Or(c.messages.Err(), io.EOF)
}

// Read reads raw bytes. It does not return those that Next has already read.
func (c *Conn) Read(p []byte) (int, error) {
	if c.BeforeRead != nil {
		if err := c.BeforeRead(); err != nil {
			return 0, err
		}
	}
	return c.Conn.Read(p)
}

// Send writes one message.
func (c *Conn) Send(msg []byte) error {
	_, err := c.Write(game.Frame(c.wire, nil, msg))
	return err
}

// Write writes raw bytes, which need not be whole messages.
func (c *Conn) Write(p []byte) (int, error) {
	if c.WriteTimeout > 0 {
		_ = c.SetWriteDeadline(time.Now().Add(c.WriteTimeout)) // It fails only on a closed socket, and then so does the write.
	}
	return c.Conn.Write(p)
}

// IsClosed reports whether err only says that one side has closed the
// connection. That is how games end, so it is not a failure.
func IsClosed(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, net.ErrClosed) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

// Sleep waits for d, and returns false if ctx ends first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
