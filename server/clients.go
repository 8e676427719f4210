package server

import (
	"io"
	"net"

	"example.com/rewind/game"
	"example.com/rewind/internal/capture"
)

// A client is one connection with a bot or a socket behind it.
type client struct {
	engine *Engine
	conn   game.Conn
	slot   int  // Its place among the live clients.
	gone   bool // The machine has closed it, or has been told that it closed.

	bot    game.Bot
	hungUp bool   // The bot has called Close.
	rest   []byte // What the bot has sent that is no whole message yet.

	socket outlet
	delays delays
}

// An outlet is the sending half of a socket.
type outlet interface {
	write(wire []byte)
	hangUp()
}

const pageSize = 256

// clients finds a client by its number. Numbers are never reused, so they are
// kept in pages, and a page is freed when its last client leaves.
type clients struct {
	pages    []*page
	live     []*client
	last     game.Conn // The highest number given out.
	changed  bool      // One has come or gone since players were last counted.
	terminal io.Writer
}

type page struct {
	clients [pageSize]*client
	count   int
}

func (t *clients) find(conn game.Conn) *client {
	if i := uint32(conn) / pageSize; i < uint32(len(t.pages)) && t.pages[i] != nil {
		return t.pages[i].clients[uint32(conn)%pageSize]
	}
	return nil
}

// open makes a client for a connection, or for a new one if conn is 0. It
// replaces the client that had this connection before.
func (e *Engine) open(conn game.Conn) *client {
	t := &e.clients
	if conn <= 0 {
		conn = t.last + 1
	} else if old := t.find(conn); old != nil {
		e.drop(old)
	}
	t.last = max(t.last, conn)
	i := int(conn / pageSize)
	if i >= len(t.pages) {
		t.pages = append(t.pages, make([]*page, i+1-len(t.pages))...)
	}
	if t.pages[i] == nil {
		t.pages[i] = new(page)
	}
	c := &client{engine: e, conn: conn, slot: len(t.live)}
	t.pages[i].clients[conn%pageSize] = c
	t.pages[i].count++
	t.live, t.changed = append(t.live, c), true
	e.script.silence(conn)
	return c
}

// drop forgets a client, and hangs up on its socket.
func (e *Engine) drop(c *client) {
	if c.gone {
		return
	}
	t := &e.clients
	c.gone, t.changed = true, true
	p := t.pages[c.conn/pageSize]
	p.clients[c.conn%pageSize] = nil
	if p.count--; p.count == 0 {
		t.pages[c.conn/pageSize] = nil
	}
	last := len(t.live) - 1
	t.live[c.slot] = t.live[last]
	t.live[c.slot].slot = c.slot
	t.live[last] = nil
	t.live = t.live[:last]
	if c.socket != nil {
		c.socket.hangUp()
	}
}

// send passes on what the machine addressed to a client.
func (e *Engine) send(c *client, send game.Send) {
	if e.chaos == nil || !e.delayOutput(c, send) {
		e.deliver(c, send)
	}
}

func (e *Engine) deliver(c *client, send game.Send) {
	switch {
	case send.Close:
		e.drop(c)
	case c.socket != nil:
		c.socket.write(send.Wire)
	default:
		c.hear(send.Wire)
	}
}

// receive passes on what a client did.
func (e *Engine) receive(c *client, kind game.InputKind, data []byte) {
	if !c.gone && (e.chaos == nil || !e.delayInput(c, kind, data)) {
		e.input(c, kind, data)
	}
}

func (e *Engine) input(c *client, kind game.InputKind, data []byte) {
	for e.due <= e.now {
		e.step(game.Input{})
	}
	if c.gone {
		return
	}
	e.step(e.redact(game.Input{Kind: kind, Conn: c.conn, Data: data}))
	if kind == game.Disconnect {
		e.drop(c)
	}
}

// leave reports a client's last bytes, and that it has left; reason is "" if it hung up itself.
func (e *Engine) leave(c *client, rest []byte, reason string) {
	if len(rest) > 0 {
		e.receive(c, game.Partial, rest[:min(len(rest), capture.MaxPartial)])
	}
	e.receive(c, game.Disconnect, []byte(reason))
}

// hasPlayers reports whether anybody plays, or is about to.
func (e *Engine) hasPlayers() bool {
	for _, c := range e.clients.live {
		client := e.machine.Client(c.conn)
		if client.Role == game.Playing || client.Role == game.Joining && client.Waiting {
			return true
		}
	}
	return e.script.time != game.Never
}

// A Socket is an open connection that the caller accepted itself.
type Socket struct {
	// Conn must have a file descriptor, as a *net.TCPConn has. The engine closes it.
	Conn net.Conn
	// As is the open connection of the game that it takes over, or 0 for a new one.
	As game.Conn
	// Read holds bytes already read from it, which the game has not seen yet.
	Read []byte
	// Before, if not nil, is called before the game sees input from it. Notes
	// made during the call precede that input.
	Before func(conn game.Conn)
	// Program, if not nil, lets the lockstep clock see whether a late move is still coming.
	Program Program
}

// Attach gives a socket to [Engine.Serve], which may be running or may start
// later. To tell the rules of a takeover, apply a [game.Takeover] input too.
func (e *Engine) Attach(s Socket) {
	if e.closed {
		s.Conn.Close()
		return
	}
	a := &attachment{Socket: s}
	if s.As > 0 {
		a.client = e.open(s.As)
		a.client.socket = a
	}
	e.attached = append(e.attached, a)
}

// An attachment keeps what is sent to an attached socket until Serve takes it.
type attachment struct {
	Socket
	client *client // Nil for a new connection.
	unsent []byte
}

func (a *attachment) write(wire []byte) { a.unsent = append(a.unsent, wire...) }

func (*attachment) hangUp() {} // Serve finds the client gone.
