package play

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/client"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

const (
	writeTimeout = 10 * time.Second
	backlog      = 4096 // Messages that are read before the program has taken them.
)

// A remoteLink is a connection to a server.
type remoteLink struct {
	conn    *client.Conn
	program game.Bot
	capture *server.Capture // Or nil.

	received chan []byte // Closed when the connection ends, after readErr is set.
	readErr  error
	arrived  chan<- struct{}
	left     chan struct{}
	reader   sync.WaitGroup
}

// dial connects the program to the server. The link signals on arrived when there is work for Update.
func dial(ctx context.Context, o Options, program game.Bot, arrived chan<- struct{}) (gameLink, error) {
	wire, err := o.Game.Wire(nil)
	if err != nil {
		return nil, err
	}
	socket, err := client.Dial(ctx, o.Address)
	if err != nil {
		return nil, err
	}
	socket, dialect := client.Detect(ctx, socket, wire)
	wire, program = dialect.Wire, dialect.Adapt(program)
	r := &remoteLink{program: program, received: make(chan []byte, backlog), arrived: arrived, left: make(chan struct{})}
	if o.Record != nil {
		writer, err := o.Record(record.Header{Game: o.Game.Info().Name, Capture: true, Settings: dialect.Settings})
		if err != nil {
			return nil, errors.Join(err, socket.Close())
		}
		r.capture = server.NewCapture(writer, wire)
		socket = r.capture.Wrap(socket)
	}
	r.conn = client.NewConn(socket, wire)
	r.conn.WriteTimeout = writeTimeout
	r.reader.Go(r.read)
	program.Start(rawLink{r})
	return r, nil
}

func (r *remoteLink) read() {
	defer r.signal()
	defer close(r.received)
	for {
		msg, err := r.conn.Next()
		if err != nil {
			if !client.IsClosed(err) {
				r.readErr = fmt.Errorf("reading from the server: %w", err)
			}
			return
		}
		select {
		case r.received <- bytes.Clone(msg):
			r.signal()
		case <-r.left:
			return
		}
	}
}

func (r *remoteLink) signal() {
	select {
	case r.arrived <- struct{}{}:
	default:
	}
}

// Send closes the connection if it fails, and Update then reports that it is closed.
func (r *remoteLink) Send(msg []byte) {
	if translator, ok := r.program.(client.Translator); ok {
		translator.Say(msg, rawLink{r})
	} else {
		rawLink{r}.Send(msg)
	}
}

// A rawLink sends messages as they are, without the dialect's translation.
type rawLink struct{ *remoteLink }

func (r rawLink) Send(msg []byte) {
	if r.conn.Send(msg) != nil {
		r.Close()
	}
}

func (r *remoteLink) Close()         { _ = r.conn.Close() }
func (r *remoteLink) Spawn(game.Bot) {}

func (r *remoteLink) Update() (bool, error) {
	for range 16 * backlog { // A server that sends without end must not block the keyboard.
		select {
		case msg, open := <-r.received:
			if !open {
				return false, r.readErr
			}
			r.program.Hear(msg, rawLink{r})
		default:
			return true, nil
		}
	}
	return true, nil
}

func (r *remoteLink) Leave() error {
	close(r.left)
	r.Close()
	r.reader.Wait()
	if r.capture == nil {
		return nil
	}
	return r.capture.Close("the player left")
}
