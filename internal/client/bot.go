package client

import (
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"example.com/rewind/game"
)

const (
	maxConnections  = 1024 // Open at once for one RunBot; a Spawn beyond that is ignored.
	botWriteTimeout = time.Minute
)

// RunBot connects bot to the server at address, and returns once its connection
// and all those that it spawned have closed. The doc of ai.Run gives its errors.
func RunBot(ctx context.Context, address string, wire game.Wire, bot game.Bot) error {
	socket, err := Dial(ctx, address)
	if err != nil {
		return err
	}
	r := &runner{address: address, wire: wire, slots: make(chan struct{}, maxConnections)}
	r.slots <- struct{}{}
	r.play(ctx, socket, bot)
	<-r.slots
	r.spawned.Wait()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return r.err
}

// A runner owns the connections of one RunBot.
type runner struct {
	address string
	wire    game.Wire
	slots   chan struct{} // Holds one token for each open connection.
	spawned sync.WaitGroup

	failed sync.Once
	err    error // The first failure; read after spawned.Wait.
}

func (r *runner) spawn(ctx context.Context, bot game.Bot) {
	select {
	case r.slots <- struct{}{}:
	default:
		return
	}
	r.spawned.Go(func() {
		defer func() { <-r.slots }()
		// A server that has just ended its game refuses new connections, which is not a failure.
		if socket, err := Dial(ctx, r.address); err == nil {
			r.play(ctx, socket, bot)
		}
	})
}

func (r *runner) play(ctx context.Context, socket net.Conn, bot game.Bot) {
	defer socket.Close()
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	heard, dialect := Detect(ctx, socket, r.wire)
	l := &botLink{conn: NewConn(heard, dialect.Wire), spawn: func(child game.Bot) { r.spawn(ctx, child) }}
	err := l.run(ctx, dialect.Adapt(bot))
	if !IsClosed(err) {
		err = fmt.Errorf("server at %s: %w", socket.RemoteAddr(), err)
	} else if quitter, ok := bot.(game.Quitter); ok {
		err = quitter.Err()
	} else {
		err = nil
	}
	if err != nil {
		r.failed.Do(func() { r.err = err })
	}
}

// A botLink is the [game.Link] of one socket. All that a bot sends in answer to
// one read goes out in one write.
type botLink struct {
	conn   *Conn
	spawn  func(game.Bot)
	out    []byte
	pause  time.Duration
	closed bool
}

func (l *botLink) Send(msg []byte) {
	if !l.closed {
		l.out = game.Frame(l.conn.wire, l.out, msg)
	}
}

func (l *botLink) Close()               { l.closed = true }
func (l *botLink) Spawn(bot game.Bot)   { l.spawn(bot) }
func (l *botLink) Rest(d time.Duration) { l.pause = max(l.pause, d) }

// run gives the bot the server's messages, and returns the error that ended the connection.
func (l *botLink) run(ctx context.Context, bot game.Bot) error {
	l.conn.WriteTimeout = botWriteTimeout
	l.conn.BeforeRead = func() error { return l.flush(ctx) }
	for bot.Start(l); !l.closed; {
		msg, err := l.conn.Next()
		if err != nil {
			return err
		}
		bot.Hear(msg, l)
	}
	if err := l.flush(ctx); err != nil {
		return err
	}
	return net.ErrClosed
}

// flush waits for as long as the bot asked, and then writes what it has sent.
func (l *botLink) flush(ctx context.Context) error {
	if l.pause > 0 && !Sleep(ctx, l.pause) {
		return ctx.Err()
	}
	l.pause = 0
	if len(l.out) == 0 {
		Acknowledge(l.conn.Conn)
		return nil
	}
	_, err := l.conn.Write(l.out)
	l.out = l.out[:0]
	return err
}
