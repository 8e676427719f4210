package feed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/launch"
	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// ErrQuit means that the user quit the debugger.
var ErrQuit = errors.New("the debugger was quit")

// A Stop is the command at which to start a debugger inside the program.
type Stop struct {
	report.Command
	// Others are the player's other commands of the same turn.
	Others []report.Command
	// Debugger is "pdb", or "debugpy:PORT". Pdb talks on In and Out.
	Debugger string
	In       io.Reader
	Out      io.Writer

	seat   report.Seat
	number int // The command is the connection's nth, from 1.
	active atomic.Bool
	end    func(error)
	relays sync.WaitGroup
}

// FindCommand finds the command of a player that a moment names. For a turn, it is the first
// that the player sent in that turn. For a step, it is the one that was sent or answered in that
// step. If there is none, it is the last one before the moment.
func FindCommand(rec *replay.Recording, seats []report.Seat, at replay.Moment) (*Stop, error) {
	end := rec.Cursor()
	if err := end.Go(at); err != nil {
		return nil, err
	}
	type sent struct {
		report.Command
		seat   report.Seat
		number int
	}
	var commands []sent
	talks, counts, answered := map[game.Conn]*report.Conversation{}, map[game.Conn]int{}, int64(-1)
	for _, seat := range seats {
		talks[seat.Conn] = report.NewConversation(rec.Game(), seat)
	}
	turn, byTurn := at.Turn()
	c := rec.Cursor()
	for c.At() < end.At() && c.Next() {
		for line := range c.Lines() {
			talk := talks[line.Conn]
			if talk == nil || line.Note != nil {
				continue
			}
			if command := talk.AddLine(c, line); command != nil && c.At() == end.At() && !byTurn {
				answered = command.Step
			} else if line.Kind == game.Message {
				counts[line.Conn]++
				text := inspect.Quote(rec.Game(), game.FromClient, line.Data)
				commands = append(commands, sent{report.Command{Step: c.At(), Time: c.Turn(), Text: text}, talk.Seat, counts[line.Conn]})
			}
		}
	}
	if len(commands) == 0 || c.Err() != nil {
		return nil, errors.Join(c.Err(), fmt.Errorf("the player has sent nothing by %s", report.Where(end)))
	}
	i := slices.IndexFunc(commands, func(s sent) bool { return byTurn && s.Time == turn || s.Step == answered })
	if i < 0 || !byTurn && commands[len(commands)-1].Step == end.At() {
		i = len(commands) - 1
	}
	stop := &Stop{Command: commands[i].Command, seat: commands[i].seat, number: commands[i].number}
	for _, other := range commands[i+1:] {
		if byTurn {
			stop.Others = append(stop.Others, other.Command)
		}
	}
	return stop, nil
}

// StopAt makes the session start a debugger at that command. Call it before [Session.Run].
func (s *Session) StopAt(stop *Stop) { s.stop = stop }

// Reached reports whether the debugger was started.
func (s *Stop) Reached() bool { return s.active.Load() }

func (s *Session) debugging() bool { return s.stop != nil && s.stop.Reached() }

// prepareStop tells the probe where to stop, once the client has connected.
func (s *Session) prepareStop(ctx context.Context, client *Client) error {
	stop := s.stop
	if stop == nil || stop.seat.Conn != client.Seat.Conn {
		return nil
	}
	if !client.Program.Active() {
		return errors.New("the debugger needs the probe, which did not load: the program must be Python 3.7 or later, started without -I, -E and -S")
	}
	typed, shown, err := client.Program.OpenConsole()
	if err != nil {
		return err
	}
	stop.relays.Go(func() { _, _ = io.Copy(stop.Out, shown) }) // It ends when the pipe is closed.
	stop.relays.Go(func() {
		defer typed.Close()
		defer shown.Close()
		s.followDebugger(ctx, client.Program, typed)
		time.Sleep(settle) // Lets the debugger's last words through.
	})
	s.armStop(client)
	return nil
}

// armStop asks the probe to stop. Lines can be counted in advance. The size of a binary message
// may differ from the recorded one, so there we ask only when the command is the next one.
func (s *Session) armStop(client *Client) {
	stop := s.stop
	if stop == nil || stop.seat.Conn != client.Seat.Conn {
		return
	}
	var err error
	if port := launch.Port(client.Conn.RemoteAddr()); !s.rec.Wire().Binary() && client.commands == 0 {
		err = client.Program.StopAt(port, int64(stop.number))
	} else if s.rec.Wire().Binary() && client.commands == stop.number-1 {
		err = client.Program.StopAt(port, client.taken+1)
	}
	if err != nil {
		stop.end(err)
	}
}

func (s *Session) followDebugger(ctx context.Context, program *launch.Program, typed io.Writer) {
	stop := s.stop
	for {
		var news probe.DebuggerNews
		select {
		case <-ctx.Done():
			return
		case news = <-program.DebuggerNews():
		}
		switch {
		case news.Ended && news.Text != "":
			stop.end(errors.New(safetext.Line(news.Text)))
		case news.Ended:
			stop.end(ErrQuit)
		case news.Text != "":
			stop.active.Store(true)
			fmt.Fprintln(stop.Out, safetext.Line(news.Text))
		case !stop.active.Swap(true):
			go func() { // A read from the terminal cannot be interrupted, so nobody waits for this.
				_, _ = io.Copy(typed, stop.In)
				_, _ = io.WriteString(typed, "quit\n")
			}()
		}
	}
}
