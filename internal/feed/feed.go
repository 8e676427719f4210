// Package feed plays the server's side of recorded connections to live programs.
//
// Messages go out in the recorded order, each only after all the commands that
// preceded it have come in again. Unless we started the program, there is no
// timeout: it may sit at a breakpoint for as long as it likes.
//
// If a probe recorded the program, each of its processes is fed independently of
// the others, and gets before each command only the bytes that it had read then.
package feed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// quiet is how long we wait for a program before we tell the user what we are waiting for.
const quiet = 2 * time.Second

// A Session feeds some connections of one recording.
type Session struct {
	Clients []*Client
	// Handshakes limits each connection to what came up to its joining.
	Handshakes bool
	// KeepOn continues after a client differs from the recording: with the other
	// clients, and with that client's handshake.
	KeepOn bool
	// IgnoreBroadcastText makes any two broadcasts count as the same command.
	IgnoreBroadcastText bool

	rec      *replay.Recording
	listener net.Listener
	progress io.Writer
	programs *Programs // Nil if the user starts the programs.
	stop     *Stop

	lingering  sync.WaitGroup
	progressAt atomic.Int64 // When a command last came, in Unix nanoseconds.
	departed   atomic.Bool
}

// New prepares to feed these seats to the programs that connect to listener, in
// the order in which the recorded ones did. It says on progress what it waits for.
func New(rec *replay.Recording, seats []report.Seat, listener net.Listener, progress io.Writer) *Session {
	s := &Session{rec: rec, listener: listener, progress: &lockedWriter{out: progress}}
	for _, seat := range seats {
		s.Clients = append(s.Clients, &Client{Seat: seat, talk: report.NewConversation(rec.Game(), seat)})
	}
	return s
}

// Run feeds the recording up to a step, or until the clients differ from it. It leaves the
// connections open. It returns [ErrQuit] if the user quits the debugger.
func (s *Session) Run(ctx context.Context, last int64) error {
	ctx, cancel := context.WithCancelCause(ctx)
	var asked, extra sync.WaitGroup
	defer extra.Wait()
	defer cancel(nil)
	s.progressAt.Store(time.Now().UnixNano())
	if s.stop != nil {
		s.stop.end = cancel
	}
	for _, clients := range s.groups() {
		group := &extra
		if s.KeepOn || slices.ContainsFunc(clients, func(c *Client) bool { return !c.Extra }) {
			group = &asked
		}
		group.Go(func() {
			if err := s.feed(ctx, clients, last); err != nil {
				cancel(err)
			}
		})
	}
	asked.Wait()
	return context.Cause(ctx)
}

// groups returns the clients of each recorded process, or all together if that is not known.
func (s *Session) groups() (groups [][]*Client) {
	index := map[int]int{}
	for _, client := range s.Clients {
		process := 0
		if client.past != nil && !s.Handshakes && !s.programs.NoProbe {
			process = client.past.Process
		}
		if _, known := index[process]; !known {
			index[process], groups = len(groups), append(groups, nil)
		}
		groups[index[process]] = append(groups[index[process]], client)
	}
	return groups
}

// feed plays the lines of some clients in their recorded order.
func (s *Session) feed(ctx context.Context, clients []*Client, last int64) error {
	byConn := map[game.Conn]*Client{}
	for _, client := range clients {
		byConn[client.Seat.Conn] = client
	}
	c := s.rec.Cursor()
	for c.At() < last && c.Next() {
		if c.Step().Lost {
			return fmt.Errorf("the recording is damaged before step %d, so it cannot be fed further", c.At())
		}
		for line := range c.Lines() {
			client := byConn[line.Conn]
			if client == nil || line.Note != nil || c.At() > client.Greeted && (s.Handshakes || client.Departure != nil) {
				continue
			}
			if err := s.play(ctx, c, client, line); err != nil {
				return err
			}
			if d := client.Departure; d != nil && (d.Silent || !s.KeepOn && !client.Extra) {
				abandon(clients, d, c.At())
				return nil
			}
		}
	}
	return c.Err()
}

// abandon marks the clients that cannot be fed further, because one of their process has departed.
func abandon(clients []*Client, cause *Departure, step int64) {
	for _, client := range clients {
		if client.Departure == nil && (client.Conn != nil || client.Joined >= step) {
			client.Abandoned = cause
		}
	}
}

// Close closes the connections that are still open, and ends the programs that the session started.
func (s *Session) Close() {
	for _, client := range s.Clients {
		s.hangUp(client)
	}
	if s.programs != nil {
		s.programs.close()
	}
	if s.stop != nil {
		s.stop.relays.Wait()
	}
	s.lingering.Wait()
}

func (s *Session) play(ctx context.Context, c *replay.Cursor, client *Client, line record.Line) error {
	if line.Kind == game.Connect {
		return s.accept(ctx, c, client)
	}
	if client.Conn == nil {
		return nil
	}
	conn := client.Conn
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	answered := client.talk.AddLine(c, line)
	switch line.Kind {
	case game.Message:
		s.expect(ctx, c, client, line.Data)
	case game.Reply:
		if (s.Handshakes || client.Departure != nil) && !client.InHandshake(c.At(), line, answered) {
			break
		}
		if answered != nil {
			client.answer(answered.Step)
		}
		client.remember("← " + inspect.Quote(s.rec.Game(), game.FromServer, line.Data))
		client.held = game.Frame(s.rec.Wire(), client.held, line.Data)
	case game.ReplyPartial:
		client.held = append(client.held, line.Data...)
	case game.Hangup, game.Disconnect:
		s.hangUp(client)
	default:
	}
	client.release(s.Handshakes || client.Departure != nil)
	return ctx.Err()
}

func (s *Session) accept(ctx context.Context, c *replay.Cursor, client *Client) (err error) {
	if s.programs != nil {
		return s.acceptStarted(ctx, c, client)
	}
	fmt.Fprintf(s.progress, "waiting on %s for a program to play #%d\n", s.listener.Addr(), client.Player)
	defer context.AfterFunc(ctx, func() { s.listener.Close() })()
	if client.Conn, err = s.listener.Accept(); ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// expect waits for the client's next message, and compares it with the recorded one.
func (s *Session) expect(ctx context.Context, c *replay.Cursor, client *Client, recorded []byte) {
	g := s.rec.Game()
	live, size, err := client.read(s.rec.Wire(), quiet)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		client.release(true) // A changed program may need more than the recorded one had read.
		if !s.debugging() && !client.Extra {
			fmt.Fprintf(s.progress, "waiting at %s for #%d to send: %s\n", report.Where(c), client.Player, inspect.Quote(g, game.FromClient, recorded))
		}
		for began := time.Now(); errors.Is(err, os.ErrDeadlineExceeded) && !s.waitedEnough(began.Add(-quiet)); {
			live, size, err = client.read(s.rec.Wire(), quiet/4)
		}
	}
	if ctx.Err() != nil {
		return
	}
	s.progressAt.Store(time.Now().UnixNano())
	if client.commands++; client.Program != nil && err == nil {
		client.Source = client.Program.Next(client.Seat.Conn)
	}
	same := err == nil && s.same(recorded, live)
	if !same && client.Departure == nil {
		s.depart(c, client, recorded, live, err)
	}
	if same {
		client.Matched++
		client.Unanswered, client.asked = append(client.Unanswered, bytes.Clone(live)), append(client.asked, c.At())
		client.remember("→ " + inspect.Quote(g, game.FromClient, recorded))
	}
	if same || c.At() <= client.Joined { // Whatever it says in its handshake, it gets the recorded answer.
		client.Unread, client.taken = client.Unread[size:], client.taken+int64(size)
	}
	s.armStop(client)
}

// waitedEnough reports whether to give up on a program that has done nothing since that time.
func (s *Session) waitedEnough(since time.Time) bool {
	if s.programs == nil || s.programs.Wait == 0 || s.debugging() {
		return false
	}
	if s.departed.Load() { // It probably waits for a teammate that has departed.
		return time.Since(since) >= min(s.programs.Wait, 2*quiet)
	}
	return time.Since(since) >= s.programs.Wait
}

func (s *Session) same(recorded, live []byte) bool {
	comparer, lenient := s.rec.Game().(inspect.CommandComparer)
	return bytes.Equal(live, recorded) || lenient && comparer.SameCommand(recorded, live) ||
		s.IgnoreBroadcastText && s.bothBroadcasts(recorded, live)
}

func (s *Session) bothBroadcasts(a, b []byte) bool {
	g, ok := s.rec.Game().(inspect.Broadcaster)
	return ok && g.TextInMessage(game.FromClient, a) != "" && g.TextInMessage(game.FromClient, b) != ""
}

// A lockedWriter lets several goroutines write whole lines.
type lockedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(p)
}
