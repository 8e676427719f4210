package play

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"sync"
	"syscall"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

const (
	networkTimeout = 10 * time.Second // For connecting, and for each write.
	backlog        = 4096             // Messages read ahead of the client.
)

// A remote table is a connection to a server.
type remote struct {
	conn    net.Conn
	wire    game.Wire
	client  game.Bot
	capture *server.Capture // Or nil.

	heard   chan []byte // Closed when the connection ends, after readErr is set.
	readErr error
	signal  chan struct{}
	left    chan struct{}
	reader  sync.WaitGroup
}

func dial(ctx context.Context, o Options, client game.Bot) (table, error) {
	wire, err := o.Game.Wire(nil)
	if err != nil {
		return nil, err
	}
	conn, err := (&net.Dialer{Timeout: networkTimeout}).DialContext(ctx, "tcp", o.Address)
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err // The rest only repeats the address.
	}
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", o.Address, err)
	}
	r := &remote{
		conn: conn, wire: wire, client: client,
		heard: make(chan []byte, backlog), signal: make(chan struct{}, 1), left: make(chan struct{}),
	}
	if o.Record != nil {
		writer, err := o.Record(record.Header{Game: o.Game.Info().Name, Capture: true})
		if err != nil {
			return nil, errors.Join(err, conn.Close())
		}
		r.capture = server.NewCapture(writer, wire)
		r.conn = r.capture.Wrap(conn)
	}
	r.reader.Go(r.read)
	client.Start(r)
	return r, nil
}

func (r *remote) read() {
	defer r.ring()
	defer close(r.heard)
	messages := bufio.NewScanner(r.conn)
	messages.Buffer(nil, math.MaxInt32) // The wire sets the limit.
	messages.Split(func(buf []byte, _ bool) (int, []byte, error) {
		msg, size, err := r.wire.Split(game.FromServer, buf)
		if size == 0 {
			return 0, nil, err
		}
		return size, msg, err
	})
	for messages.Scan() {
		select {
		case r.heard <- bytes.Clone(messages.Bytes()):
			r.ring()
		case <-r.left:
			return
		}
	}
	// A server that hangs up is no error: that is how games end.
	if err := messages.Err(); err != nil && !errors.Is(err, net.ErrClosed) && !errors.Is(err, syscall.ECONNRESET) && !errors.Is(err, io.EOF) {
		r.readErr = fmt.Errorf("reading from the server: %w", err)
	}
}

func (r *remote) ring() {
	select {
	case r.signal <- struct{}{}:
	default:
	}
}

// Send hangs up if it fails, which the reader then notices.
func (r *remote) Send(msg []byte) {
	_ = r.conn.SetWriteDeadline(time.Now().Add(networkTimeout)) // If that fails, so does the write.
	if _, err := r.conn.Write(game.Frame(r.wire, nil, msg)); err != nil {
		r.Close()
	}
}

func (r *remote) Close()                { _ = r.conn.Close() }
func (r *remote) Spawn(game.Bot)        {}
func (r *remote) news() <-chan struct{} { return r.signal }

func (r *remote) settle() (bool, error) {
	for range 16 * backlog { // A flood must not keep the keys from being read.
		select {
		case msg, open := <-r.heard:
			if !open {
				return false, r.readErr
			}
			r.client.Hear(msg, r)
		default:
			return true, nil
		}
	}
	return true, nil
}

func (r *remote) leave() error {
	close(r.left)
	r.Close()
	r.reader.Wait()
	if r.capture == nil {
		return nil
	}
	return r.capture.Close("the player left")
}
