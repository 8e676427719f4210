package ai

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"example.com/rewind/game"
)

const (
	maxConnections = 1024 // Open at once for one Run; a Spawn beyond that is ignored.
	dialTimeout    = 10 * time.Second
	writeTimeout   = time.Minute
	readChunk      = 4096
)

// Run connects bot to the TCP server at address, and returns once its
// connection and all those that it spawned have closed. Each connection has a
// goroutine of its own, so bots that share data must guard it.
//
// A server that hangs up is no error: that is how games end. Run fails if the
// first connection cannot be made, if the server breaks the wire's framing, or
// if ctx ends, whose error it then returns. A bot that gives up can say why
// by implementing [game.Quitter]. The bot's link is a [game.RestingLink].
func Run(ctx context.Context, address string, wire game.Wire, bot game.Bot) error {
	r := &runner{
		address: address,
		wire:    wire,
		slots:   make(chan struct{}, maxConnections),
	}
	conn, err := r.dial(ctx)
	if err != nil {
		return fmt.Errorf("cannot connect to %s: %w", address, err)
	}
	r.slots <- struct{}{}
	r.play(ctx, conn, bot)
	<-r.slots
	r.spawned.Wait()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return r.err
}

// A runner owns the connections of one Run.
type runner struct {
	address string
	wire    game.Wire
	slots   chan struct{} // Holds one token for each open connection.
	spawned sync.WaitGroup

	failed sync.Once
	err    error // The first failure; read after spawned.Wait.
}

func (r *runner) dial(ctx context.Context) (net.Conn, error) {
	dialer := net.Dialer{Timeout: dialTimeout}
	conn, err := dialer.DialContext(ctx, "tcp", r.address)
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return nil, op.Err // The rest only repeats the address.
	}
	return conn, err
}

func (r *runner) spawn(ctx context.Context, bot game.Bot) {
	select {
	case r.slots <- struct{}{}:
	default:
		return
	}
	r.spawned.Go(func() {
		defer func() { <-r.slots }()
		// A server that has just ended its game refuses latecomers, which is no failure.
		if conn, err := r.dial(ctx); err == nil {
			r.play(ctx, conn, bot)
		}
	})
}

func (r *runner) play(ctx context.Context, conn net.Conn, bot game.Bot) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	l := &link{wire: r.wire, spawn: func(child game.Bot) { r.spawn(ctx, child) }}
	err := l.converse(ctx, conn, bot)
	if quitter, ok := bot.(game.Quitter); ok && err == nil {
		err = quitter.Err()
	}
	if err != nil {
		r.failed.Do(func() { r.err = err })
	}
}

// A link is the [game.Link] of one socket. What a bot sends in answer to one
// read leaves in one write.
type link struct {
	wire   game.Wire
	spawn  func(game.Bot)
	out    []byte
	pause  time.Duration
	closed bool
}

func (l *link) Send(msg []byte) {
	if !l.closed {
		l.out = game.Frame(l.wire, l.out, msg)
	}
}

func (l *link) Close()               { l.closed = true }
func (l *link) Spawn(bot game.Bot)   { l.spawn(bot) }
func (l *link) Rest(d time.Duration) { l.pause = max(l.pause, d) }

// rested waits out the pause that the bot asked for, unless ctx ends first.
func (l *link) rested(ctx context.Context) bool {
	if l.pause == 0 {
		return true
	}
	timer := time.NewTimer(l.pause)
	defer timer.Stop()
	l.pause = 0
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}

// converse feeds the bot until either side hangs up. The wire bounds the buffer.
func (l *link) converse(ctx context.Context, conn net.Conn, bot game.Bot) error {
	bot.Start(l)
	var in []byte
	for l.rested(ctx) && l.flush(conn) && !l.closed {
		in = slices.Grow(in, readChunk)
		n, readErr := conn.Read(in[len(in):cap(in)])
		rest, err := l.deliver(in[:len(in)+n], bot)
		if err != nil {
			return fmt.Errorf("server at %s: %w", conn.RemoteAddr(), err)
		}
		if readErr != nil {
			break
		}
		in = append(in[:0], rest...)
	}
	return nil
}

// deliver hands the bot each whole message in buf, and returns what is left.
func (l *link) deliver(buf []byte, bot game.Bot) ([]byte, error) {
	for !l.closed {
		msg, size, err := l.wire.Split(game.FromServer, buf)
		if err != nil || size == 0 {
			return buf, err
		}
		bot.Hear(msg, l)
		buf = buf[size:]
	}
	return buf, nil
}

// flush writes what the bot has sent, and reports whether the server took it.
func (l *link) flush(conn net.Conn) bool {
	if len(l.out) == 0 {
		acknowledge(conn)
		return true
	}
	_ = conn.SetWriteDeadline(time.Now().Add(writeTimeout)) // On a closed socket, Write fails too.
	_, err := conn.Write(l.out)
	l.out = l.out[:0]
	return err == nil
}
