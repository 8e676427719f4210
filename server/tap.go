package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"example.com/rewind/game"
	netclient "example.com/rewind/internal/client"
)

const (
	// greetingWait is how long the spectator lets the server speak first, and
	// then how long it waits for the world, before clients are let through.
	greetingWait = time.Second
	// retryPause follows a failure to accept, and the loss of the spectator.
	retryPause   = 200 * time.Millisecond
	maxSpectates = 4 // How many times the spectator joins a server that keeps dropping it.
)

// A Tap is a proxy that records all that passes between clients and somebody
// else's server, and changes none of it.
type Tap struct {
	Server  string // Its address, as HOST:PORT.
	Capture *Capture
	// Spectate, unless it is "", is sent on a connection of the tap's own, so that
	// the capture shows the world. It is the game's [game.Info.Spectate].
	Spectate string
	// Ready, if not nil, is called once clients are let through.
	Ready func()
	// Warn, if not nil, is called, on any goroutine, with errors that do not stop the tap.
	Warn func(error)
	// Dial, if not nil, is how the server is reached. Server is then not used.
	Dial func(ctx context.Context) (net.Conn, error)
	// Relayed, if not nil, is called on any goroutine with each client and its number in the recording.
	Relayed func(client net.Conn, as game.Conn)
}

// Serve passes on the clients of listener until ctx ends, which is no error, or
// until the spectator finds the server gone and the last client has left. It
// closes the listener, the capture and every connection.
func (t Tap) Serve(ctx context.Context, listener net.Listener) error {
	defer listener.Close()
	// The capture is closed first, so that it shows no hang-up that was only ours.
	open, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	var clients, background sync.WaitGroup
	defer background.Wait()
	defer hangUp()
	finish := func(reason string) error {
		defer hangUp()
		return t.Capture.Close(reason)
	}
	defer context.AfterFunc(ctx, func() {
		_ = finish("the tap was stopped") // The last call returns the error.
		listener.Close()
	})()

	if t.Spectate != "" {
		conn, err := t.spectate(open)
		if err != nil {
			return errors.Join(err, finish("the server could not be reached"))
		}
		background.Go(func() {
			if gone := t.follow(open, conn); gone {
				listener.Close()
			}
		})
	}
	background.Go(func() { t.watchDisk(open) })
	if t.Ready != nil {
		t.Ready()
	}
	for {
		incoming, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			break
		} else if err != nil {
			t.warn(open, fmt.Errorf("new clients must wait: %w", err))
			netclient.Sleep(open, greetingWait)
			continue
		}
		clients.Go(func() { t.relay(open, incoming) })
	}
	clients.Wait()
	return finish("the server went away")
}

func (t Tap) warn(ctx context.Context, err error) {
	if t.Warn != nil && ctx.Err() == nil {
		t.Warn(err)
	}
}

func (t Tap) watchDisk(ctx context.Context) {
	for netclient.Sleep(ctx, greetingWait) {
		if err := t.Capture.Err(); err != nil {
			t.warn(ctx, recordingStopped(err))
			return
		}
	}
}

func recordingStopped(cause error) error {
	return fmt.Errorf("RECORDING HAS STOPPED, and the game goes on without it: %w", cause)
}

func (t Tap) dial(ctx context.Context) (*Captured, error) {
	if t.Dial == nil {
		t.Dial = func(ctx context.Context) (net.Conn, error) { return netclient.Dial(ctx, t.Server) }
	}
	conn, err := t.Dial(ctx)
	if err != nil {
		return nil, err
	}
	return t.Capture.Wrap(conn), nil
}

// spectate opens the tap's own connection. Failures after the dial are left for
// the next read to find.
func (t Tap) spectate(ctx context.Context) (*Captured, error) {
	conn, err := t.dial(ctx)
	if err != nil {
		return nil, err
	}
	listen := func() {
		_ = conn.SetReadDeadline(time.Now().Add(greetingWait))
		_, _ = conn.Read(make([]byte, 4096))
		_ = conn.SetReadDeadline(time.Time{})
	}
	listen()
	_ = netclient.NewConn(conn, t.Capture.wire).Send([]byte(t.Spectate))
	listen()
	return conn, nil
}

// follow reads what the spectator is told, and reports whether the server is gone.
func (t Tap) follow(ctx context.Context, conn *Captured) (gone bool) {
	for range maxSpectates {
		stop := context.AfterFunc(ctx, func() { conn.Close() })
		_, _ = io.Copy(io.Discard, conn) // The capture records the bytes. After any error, we join again.
		stop()
		conn.Close()
		if !netclient.Sleep(ctx, retryPause) {
			return false
		}
		var err error
		if conn, err = t.spectate(ctx); err != nil {
			return true
		}
		t.warn(ctx, errors.New("the server dropped the tap's spectator, which has joined again"))
	}
	conn.Close()
	t.warn(ctx, errors.New("the server keeps dropping the tap's spectator: from now on only the clients are recorded"))
	return false
}

// relay copies both ways. When one side stops sending, the other is told so and may go on.
func (t Tap) relay(ctx context.Context, incoming net.Conn) {
	defer incoming.Close()
	server, err := t.dial(ctx)
	if err != nil {
		t.warn(ctx, fmt.Errorf("a client was turned away: %w", err))
		return
	}
	if t.Relayed != nil {
		t.Relayed(incoming, server.Number)
	}
	closeBoth := func() {
		incoming.Close()
		server.Close()
	}
	defer closeBoth()
	defer context.AfterFunc(ctx, closeBoth)()
	var up sync.WaitGroup
	up.Go(func() {
		// After a failed write, the server's last bytes may still be on their way
		// to the client, and the recording must not say that the client hung up first.
		if _, err := io.Copy(server, incoming); !isWriteError(err) {
			_ = server.CloseWrite()
		}
	})
	if _, err := io.Copy(incoming, server); err != nil {
		closeBoth()
	} else {
		_ = closeWrite(incoming) // If it fails, so does the read above.
	}
	up.Wait()
}

func isWriteError(err error) bool {
	for ; err != nil; err = errors.Unwrap(err) {
		if op, ok := err.(*net.OpError); ok && op.Op == "write" { //nolint:errorlint // The loop checks each error of the chain.
			return true
		}
	}
	return false
}
