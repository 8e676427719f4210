//go:build unix

package server

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"

	"example.com/rewind/game"
)

// A Diverter is a game that answers some connections from its recording instead of from its rules.
type Diverter interface {
	// Divert returns the value for [ServeOptions.Divert], given the path of the
	// recording. It returns nil if these settings divert no connection.
	Divert(settings game.Settings, recording string) func(game.Client, []byte) func(net.Conn)
}

const maxDiverted = 64

// diverted holds the connections that [ServeOptions.Divert] has taken out of the game.
type diverted struct {
	count   atomic.Int32
	running sync.WaitGroup
	stops   context.CancelFunc
	stopped context.Context //nolint:containedctx // It is made and ended here, to close many connections at once.
}

func (g *diverted) close() {
	if g.stops != nil {
		g.stops()
	}
	g.running.Wait()
}

// divert reports whether msg has taken its socket out of the game.
func (l *loop) divert(s *socket, msg []byte) bool {
	if l.opts.Divert == nil {
		return false
	}
	host := l.opts.Divert(l.machine.Client(s.client.conn), msg)
	if host == nil {
		return false
	}
	if l.diverted.count.Load() >= maxDiverted {
		l.reportGone(s, nil, fmt.Sprintf("%d connections are being answered outside the game already", maxDiverted))
		return true
	}
	conn, err := asConn(s.fd)
	if err != nil {
		l.reportGone(s, nil, "it could not be handed over: "+err.Error())
		return true
	}
	unsent, unread := s.out[s.sent:], s.in[s.fed:]
	l.release(s)
	l.reportGone(s, nil, "it is answered outside the game")
	l.host(host, divertedConn{conn, io.MultiReader(bytes.NewReader(unread), conn), l}, unsent)
	return true
}

func (l *loop) host(host func(net.Conn), conn net.Conn, unsent []byte) {
	g := &l.diverted
	if g.stops == nil {
		g.stopped, g.stops = context.WithCancel(context.Background())
	}
	g.count.Add(1)
	g.running.Go(func() {
		defer g.count.Add(-1)
		defer conn.Close()
		defer context.AfterFunc(g.stopped, func() { conn.Close() })()
		defer func() {
			if cause := recover(); cause != nil {
				l.Do(func() { l.warn(fmt.Errorf("answering a connection outside the game panicked: %v", cause)) })
			}
		}()
		if _, err := conn.Write(unsent); err == nil {
			host(conn)
		}
	})
}

func asConn(fd int) (net.Conn, error) {
	fd, err := duplicateDescriptor(uintptr(fd))
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(fd), "socket")
	defer file.Close()
	return net.FileConn(file)
}

// A divertedConn reads again what the server had read and not used.
type divertedConn struct {
	net.Conn
	reader io.Reader
	loop   *loop
}

func (c divertedConn) Read(p []byte) (int, error) {
	n, err := c.reader.Read(p)
	if l := c.loop; n > 0 && l.cfg.Journal != nil {
		synced := make(chan struct{})
		l.Do(func() {
			_ = l.cfg.Journal.Sync() // flushJournal reports the error.
			close(synced)
		})
		select {
		case <-synced:
		case <-l.diverted.stopped.Done():
		}
	}
	return n, err
}
