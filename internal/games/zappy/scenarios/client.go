package scenarios

import (
	"bytes"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"example.com/rewind/game"
	netclient "example.com/rewind/internal/client"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

const (
	backlog    = 1024 // Lines kept for a scenario that is not reading; the capture has them all.
	maxClients = 512  // Connections in one scenario.
)

// A client is one recorded connection. A goroutine of its own reads it, so that
// lines are timed as they come, whatever the scenario is doing.
type client struct {
	s      *session
	tcp    *net.TCPConn     // Nil if the server could not be reached.
	conn   *server.Captured // Likewise.
	framed *netclient.Conn  // Likewise. It reads and writes conn.
	lines  chan string      // Closed with the connection.
	deaf   atomic.Bool      // Stop reading after the next line.
	wrote  time.Time
}

// open connects. If see is not nil, it is shown each line on the reader's goroutine.
func (s *session) open(see func(line []byte)) *client {
	c := &client{s: s, tcp: s.dial(), lines: make(chan string, backlog)}
	s.mu.Lock()
	defer s.mu.Unlock()
	if c.tcp != nil && (s.closed || len(s.clients) == maxClients) {
		_ = c.tcp.Close() // Nothing was written to it.
		c.tcp = nil
	}
	if c.tcp == nil {
		close(c.lines)
		return c
	}
	c.conn = s.capture.Wrap(c.tcp)
	c.framed = netclient.NewConn(countedConn{c.conn, c}, game.Lines{MaxServer: wire.MaxServerLine})
	c.framed.WriteTimeout = patience
	s.clients = append(s.clients, c)
	s.tasks.Go(func() { c.listen(see) })
	return c
}

// A countedConn stops the scenario once the server has sent more than maxTraffic.
type countedConn struct {
	net.Conn
	client *client
}

func (c countedConn) Read(p []byte) (int, error) {
	netclient.Acknowledge(c.client.tcp)
	n, err := c.Conn.Read(p)
	if s := c.client.s; s.traffic.Add(int64(n)) > maxTraffic {
		s.stop()
		return n, net.ErrClosed
	}
	return n, err
}

func (c *client) listen(see func(line []byte)) {
	defer close(c.lines)
	for {
		line, err := c.framed.Next()
		if err != nil && len(line) == 0 {
			return
		}
		if line = bytes.TrimSuffix(line, []byte("\r")); see != nil {
			see(line)
		}
		if len(c.lines) < backlog {
			c.lines <- string(line)
		}
		if err != nil || c.deaf.Load() {
			return
		}
	}
}

// next returns the next line, or false if none comes in time.
func (c *client) next(within time.Duration) (string, bool) {
	return await(c.s.ctx, c.s.gauge, c.lines, within)
}

// welcomed waits for the server's first line, whatever it is.
func (c *client) welcomed() bool {
	_, ok := c.next(patience)
	return ok
}

// write sends bytes at once, but never so soon after the last that TCP would join them.
func (c *client) write(text string) {
	if c.conn == nil || !c.s.going() {
		return
	}
	time.Sleep(gap - time.Since(c.wrote))
	// The reader notices a closed connection, and the checker a server that does not read.
	_, _ = c.framed.Write([]byte(text))
	c.wrote = time.Now()
}

// send writes each line on its own.
func (c *client) send(lines ...string) {
	for _, line := range lines {
		c.write(line + "\n")
	}
}

// sendMerged writes lines as one piece.
func (c *client) sendMerged(lines ...string) {
	c.note("merged")
	c.write(strings.Join(lines, "\n") + "\n")
}

// sendSplit writes a line in pieces, so far apart that the server reads each alone.
func (c *client) sendSplit(pieces ...string) {
	c.note("split")
	for _, piece := range pieces {
		c.write(piece)
		c.s.sleep(10 * gap)
	}
}

// note tells the checker something about this connection that its lines cannot.
// The number is in the text too, as that is all that a transcript keeps of a note.
func (c *client) note(kind string) {
	if c.conn != nil {
		c.s.capture.Note(record.Note{Kind: kind, Conn: c.conn.Number, Text: strconv.Itoa(int(c.conn.Number))})
	}
}

func (c *client) close() {
	if c.conn != nil {
		_ = c.conn.Close() // It may be closed already.
	}
}

// reset hangs up as a killed program does, so that the server's next write fails.
func (c *client) reset() {
	if c.tcp != nil {
		_ = c.tcp.SetLinger(0) // At worst it is a plain close.
	}
	c.close()
}

// closeWrite hangs up the sending half alone.
func (c *client) closeWrite() {
	if c.conn != nil {
		_ = c.conn.CloseWrite() // The server may have closed first.
	}
}

// stopReading leaves all that the server sends, after one more line, in the kernel's buffers.
func (c *client) stopReading() {
	if c.tcp != nil {
		_ = c.tcp.SetReadBuffer(4096) // A larger one only takes longer to fill.
	}
	c.note("deaf")
	c.deaf.Store(true)
}
