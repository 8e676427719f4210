package host

import (
	"bytes"
	"fmt"
	"net"

	"example.com/rewind/game"
)

// A DialectNamer is a game of lines that some programs play with other words than our server does.
type DialectNamer interface {
	// NameDialect returns the name of the other dialect that a line surely belongs to, or "".
	NameDialect(from game.Side, line []byte) string
}

// A divertFunc is [server.ServeOptions.Divert].
type divertFunc = func(game.Client, []byte) func(net.Conn)

// warnOfDialects adds to divert, which may be nil, one warning for each other dialect that a player speaks.
func warnOfDialects(g game.Game, divert divertFunc, warn func(error)) divertFunc {
	namer, ok := g.(DialectNamer)
	if !ok {
		return divert
	}
	told := map[string]bool{"": true}
	return func(client game.Client, msg []byte) func(net.Conn) {
		if name := namer.NameDialect(game.FromClient, msg); client.Role == game.Playing && !told[name] {
			told[name] = true
			warn(fmt.Errorf("player #%d sent %.40q, which is the %s dialect; this server does not speak it, and refuses such commands", client.Player, msg, name))
		}
		if divert == nil {
			return nil
		}
		return divert(client, msg)
	}
}

// WatchDialect returns a connection to a server that calls found if the server speaks another dialect.
func WatchDialect(g game.Game, conn *net.TCPConn, found func(name string)) net.Conn {
	if namer, ok := g.(DialectNamer); ok {
		return &dialectWatcher{TCPConn: conn, namer: namer, found: found}
	}
	return conn
}

// maxWatchedReads is how many reads of a connection are looked at. A dialect shows in the first few.
const maxWatchedReads = 100

type dialectWatcher struct {
	*net.TCPConn
	namer DialectNamer
	found func(name string)
	reads int
}

func (w *dialectWatcher) Read(p []byte) (int, error) {
	n, err := w.TCPConn.Read(p)
	if w.reads < maxWatchedReads {
		w.reads++
		for line := range bytes.Lines(p[:n]) {
			if name := w.namer.NameDialect(game.FromServer, bytes.TrimSpace(line)); name != "" {
				w.found(name)
				w.reads = maxWatchedReads
				break
			}
		}
	}
	return n, err
}
