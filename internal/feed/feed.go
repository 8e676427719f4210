// Package feed plays the server's side of recorded connections to live programs.
//
// Messages go out in the recorded order, each only after all the commands that
// preceded it have come in again, and there is no timeout: a program may sit at
// a breakpoint for as long as it likes.
package feed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

const (
	// quiet is how long we wait for a program before we tell the user what we are waiting for.
	quiet = 2 * time.Second
	// linger is how long a closing connection is read, so that unread commands
	// do not make the system discard our last replies.
	linger = 500 * time.Millisecond
)

// A Client is the live program on one recorded connection.
type Client struct {
	report.Seat
	Conn    net.Conn // Nil until it has connected, and once it is closed.
	Matched int      // Commands that came as recorded.
	// Departure is where it first did something else, or nil.
	Departure *Departure
	// Unread holds what it sent that was not matched, starting with the message that differed.
	Unread []byte
	// Unanswered holds the commands that were matched and have had no reply.
	Unanswered [][]byte

	talk  *report.Conversation
	asked []int64 // The steps of Unanswered.
}

// A Departure is the first command that differs from the recording.
type Departure struct {
	Player   game.Player `json:"player"`
	Step     int64       `json:"step"`
	Time     int64       `json:"time"`
	Recorded string      `json:"recorded"`
	Live     string      `json:"live"`
	HungUp   bool        `json:"hung_up"` // It sent nothing, but closed the connection.
	Before   []string    `json:"before"`  // The last lines of the conversation.
}

// A Session feeds some connections of one recording.
type Session struct {
	Clients []*Client
	// Handshakes limits each connection to what came up to its joining.
	Handshakes bool
	// KeepOn continues after a client differs from the recording: with the other
	// clients, and with that client's handshake.
	KeepOn bool

	rec      *replay.Recording
	listener net.Listener
	progress io.Writer
	recent   map[game.Conn][]string
}

// New prepares to feed these seats to the programs that connect to listener, in
// the order in which the recorded ones did. It says on progress what it waits for.
func New(rec *replay.Recording, seats []report.Seat, listener net.Listener, progress io.Writer) *Session {
	s := &Session{rec: rec, listener: listener, progress: progress, recent: map[game.Conn][]string{}}
	for _, seat := range seats {
		s.Clients = append(s.Clients, &Client{Seat: seat, talk: report.NewConversation(rec.Game(), seat)})
	}
	return s
}

// Run feeds the recording up to a step, or until a client differs from it. It leaves the connections open.
func (s *Session) Run(ctx context.Context, last int64) error {
	c := s.rec.Cursor()
	for c.At() < last && c.Next() {
		if c.Step().Lost {
			return fmt.Errorf("the recording is damaged before step %d, so it cannot be fed further", c.At())
		}
		for line := range c.Lines() {
			i := slices.IndexFunc(s.Clients, func(cl *Client) bool { return cl.Seat.Conn == line.Conn })
			if i < 0 || line.Note != nil {
				continue
			}
			client := s.Clients[i]
			if c.At() > client.Greeted && (s.Handshakes || client.Departure != nil) {
				continue
			}
			if err := s.play(ctx, c, client, line); err != nil || client.Departure != nil && !s.KeepOn {
				return err
			}
		}
	}
	return c.Err()
}

// Close closes the connections that are still open.
func (s *Session) Close() {
	for _, client := range s.Clients {
		client.hangUp()
	}
}

func (s *Session) play(ctx context.Context, c *replay.Cursor, client *Client, line record.Line) error {
	if line.Kind == game.Connect {
		return s.accept(ctx, client)
	}
	if client.Conn == nil {
		return nil
	}
	conn := client.Conn
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	answered := client.talk.AddLine(c, line)
	switch line.Kind {
	case game.Message:
		s.expect(c, client, line.Data)
	case game.Reply:
		if (s.Handshakes || client.Departure != nil) && !client.InHandshake(c.At(), line, answered) {
			break
		}
		if answered != nil {
			client.answer(answered.Step)
		}
		s.remember(client, "← ", game.FromServer, line.Data)
		// If the program has gone, that shows when its next command is due.
		_, _ = conn.Write(game.Frame(s.rec.Wire(), nil, line.Data))
	case game.ReplyPartial:
		_, _ = conn.Write(line.Data)
	case game.Hangup, game.Disconnect:
		client.hangUp()
	default:
	}
	return ctx.Err()
}

func (s *Session) accept(ctx context.Context, client *Client) (err error) {
	fmt.Fprintf(s.progress, "waiting on %s for a program to play #%d\n", s.listener.Addr(), client.Player)
	defer context.AfterFunc(ctx, func() { s.listener.Close() })()
	if client.Conn, err = s.listener.Accept(); ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// expect waits for the client's next message, and compares it with the recorded one.
func (s *Session) expect(c *replay.Cursor, client *Client, recorded []byte) {
	g := s.rec.Game()
	live, size, err := s.read(client, func() {
		fmt.Fprintf(s.progress, "waiting at %s for #%d to send: %s\n", report.Where(c), client.Player, inspect.Quote(g, game.FromClient, recorded))
	})
	matcher, lenient := g.(inspect.CommandComparer)
	same := err == nil && (bytes.Equal(live, recorded) || lenient && matcher.SameCommand(recorded, live))
	if !same && client.Departure == nil {
		client.Departure = &Departure{
			Player: client.Player, Step: c.At(), Time: c.Turn(), Before: slices.Clone(s.recent[client.Seat.Conn]),
			Recorded: inspect.Quote(g, game.FromClient, recorded), Live: s.quoteLive(live),
		}
		if gone := new(net.OpError); errors.Is(err, io.EOF) || errors.As(err, &gone) {
			client.Departure.HungUp = true
		} else if err != nil {
			client.Departure.Live = "(" + err.Error() + ")"
		}
	}
	if same {
		client.Matched++
		client.Unanswered, client.asked = append(client.Unanswered, bytes.Clone(live)), append(client.asked, c.At())
		s.remember(client, "→ ", game.FromClient, recorded)
	}
	if same || c.At() <= client.Joined { // Whatever it says in its handshake, it gets the recorded answer.
		client.Unread = client.Unread[size:]
	}
}

// quoteLive shows a live message without its secrets.
func (s *Session) quoteLive(msg []byte) string {
	if r, ok := s.rec.Wire().(game.Redactor); ok && len(msg) > 0 {
		msg = r.Redact(msg)
	}
	return inspect.Quote(s.rec.Game(), game.FromClient, msg)
}

// read returns the client's next message without taking it from Unread. It calls slow if that takes a while.
func (s *Session) read(client *Client, slow func()) (msg []byte, size int, err error) {
	deadline := time.Now().Add(quiet)
	defer func() { _ = client.Conn.SetReadDeadline(time.Time{}) }() // It fails only on a closed connection.
	for buf := make([]byte, 4096); ; {
		if len(client.Unread) > 0 {
			if msg, size, err = s.rec.Wire().Split(game.FromClient, client.Unread); size > 0 || err != nil {
				return msg, size, err
			}
		}
		_ = client.Conn.SetReadDeadline(deadline)
		n, err := client.Conn.Read(buf)
		client.Unread = append(client.Unread, buf[:n]...)
		if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
			slow()
			deadline = time.Time{}
		} else if err != nil && n == 0 {
			return nil, 0, err
		}
	}
}

func (s *Session) remember(client *Client, arrow string, from game.Side, msg []byte) {
	const kept = 6
	lines := s.recent[client.Seat.Conn]
	s.recent[client.Seat.Conn] = append(lines[max(0, len(lines)-kept+1):], arrow+safetext.Clip(inspect.Quote(s.rec.Game(), from, msg), 150))
}

// answer forgets the command of that step, and those before it, which were dropped.
func (c *Client) answer(step int64) {
	n, found := slices.BinarySearch(c.asked, step)
	if found {
		c.Unanswered, c.asked = c.Unanswered[n+1:], c.asked[n+1:]
	}
}

func (c *Client) hangUp() {
	if c.Conn == nil {
		return
	}
	if tcp, ok := c.Conn.(*net.TCPConn); ok && tcp.CloseWrite() == nil && tcp.SetReadDeadline(time.Now().Add(linger)) == nil {
		_, _ = io.Copy(io.Discard, tcp) // Only to let the last replies arrive.
	}
	c.Conn.Close()
	c.Conn = nil
}

// Print describes the difference for the user.
func (d *Departure) Print(out io.Writer) {
	fmt.Fprintf(out, "#%d departs from the recording at time %d, step:%d\n", d.Player, d.Time, d.Step)
	for _, line := range d.Before {
		fmt.Fprintf(out, "    %s\n", line)
	}
	fmt.Fprintf(out, "recorded: %s\n", d.Recorded)
	if d.HungUp {
		fmt.Fprintln(out, "live:     (it closed the connection)")
	} else {
		fmt.Fprintf(out, "live:     %s\n", d.Live)
	}
}
