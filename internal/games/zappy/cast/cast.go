// Package cast serves a Zappy recording to GUIs as if it were a live game.
//
// Each GUI gets a showing of its own, which begins when it says GRAPHIC, so a
// slow one holds up nobody else.
package cast

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"net"
	"sync"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/replay"
)

const (
	maxViewers      = 64
	maxRequestBytes = 4096
	writeTimeout    = 30 * time.Second // A GUI that reads nothing for this long is dropped.
	usualFrequency  = 100              // For a capture that does not tell its own.
)

// Options choose what is shown.
type Options struct {
	From, To  int64 // Steps. The greeting shows the world after From.
	Frequency int   // Time units a second; 0 for the recording's own.
}

// Check reports whether a recording can be cast.
func Check(rec *replay.Recording) error {
	if _, ok := rec.Cursor().Machine().(view.World); !ok {
		return fmt.Errorf("cast speaks Zappy's GUI protocol, and this is a recording of %s: watch it with 'rewind view'", rec.Header().Game)
	}
	return nil
}

// Serve shows the recording to each GUI that connects, until ctx ends. It closes the listener.
func Serve(ctx context.Context, rec *replay.Recording, listener net.Listener, opts Options) error {
	var viewers sync.WaitGroup
	defer viewers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { listener.Close() })
	seats := make(chan struct{}, maxViewers)
	for {
		conn, err := listener.Accept()
		if err != nil {
			if ctx.Err() != nil {
				return nil
			}
			return err
		}
		select {
		case seats <- struct{}{}:
			viewers.Go(func() {
				s := showing{Options: opts, conn: conn, cursor: rec.Cursor()}
				s.run(ctx)
				<-seats
			})
		default:
			conn.Close()
		}
	}
}

// A showing is one GUI's run through the recording.
type showing struct {
	Options
	conn     net.Conn
	cursor   *replay.Cursor
	requests chan []byte
	out      lines
	source   game.Conn // In a capture, the GUI whose lines are passed on.
	shown    game.Time // The game time that the GUI has been brought to,
	shownAt  time.Time // and when that was due.
}

func (s *showing) run(ctx context.Context) {
	var reader sync.WaitGroup
	defer reader.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { s.conn.Close() })
	s.requests = make(chan []byte)
	reader.Go(func() { s.read(ctx) })
	if s.cursor.SeekStep(s.From) != nil || !s.greet() {
		return
	}
	// The scout is one step ahead, since only making a step tells when it is.
	scout := s.cursor.Recording().Cursor()
	scout.Mute(true)
	for ok := scout.SeekStep(s.From) == nil; ok && scout.At() < s.To && scout.Next(); {
		if !s.wait(s.timeOf(scout)) || !s.cursor.Next() {
			return
		}
		s.tell()
	}
	s.wait(game.Never)
}

func (s *showing) read(ctx context.Context) {
	defer close(s.requests)
	scanner := bufio.NewScanner(s.conn)
	scanner.Buffer(nil, maxRequestBytes)
	for scanner.Scan() {
		select {
		case s.requests <- bytes.Clone(scanner.Bytes()):
		case <-ctx.Done():
			return
		}
	}
}

func (s *showing) world() view.World {
	w, _ := s.cursor.Machine().(view.World)
	return w
}

// timeOf returns a cursor's game time. A log with no times is shown at a step a time unit.
func (s *showing) timeOf(c *replay.Cursor) game.Time {
	if c.Recording().Header().Untimed {
		return game.Time(c.At()) * wire.Unit
	}
	w, _ := c.Machine().(view.World)
	return w.Now()
}

func (s *showing) frequency() int {
	if s.Frequency > 0 {
		return s.Frequency
	}
	if f := s.world().Setup().Frequency; f > 0 {
		return f
	}
	return usualFrequency
}

func (s *showing) flush() bool {
	if len(s.out) == 0 {
		return true
	}
	err := s.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
	if err == nil {
		_, err = s.conn.Write(s.out)
	}
	s.out = s.out[:0]
	return err == nil
}

func (s *showing) greet() bool {
	s.out.add(wire.Welcome)
	for s.flush() {
		line, ok := <-s.requests
		if !ok {
			return false
		}
		if string(wire.Trim(line)) == "GRAPHIC" {
			s.out.greeting(s.world(), s.frequency())
			s.shown, s.shownAt = s.timeOf(s.cursor), time.Now()
			return true
		}
		s.out.add("ko") // Nobody can play in a recording.
	}
	return false
}

// wait answers requests until the game time has come. It returns false if the GUI has gone.
func (s *showing) wait(until game.Time) bool {
	for {
		due := s.shownAt.Add(time.Hour)
		if until != game.Never {
			due = s.shownAt.Add(time.Duration(float64(until-s.shown) / float64(wire.Unit) / float64(s.frequency()) * float64(time.Second)))
		}
		if time.Until(due) <= 0 && until != game.Never && len(s.out) < 32<<10 {
			s.shown, s.shownAt = until, due
			return true
		}
		if !s.flush() {
			return false
		}
		select {
		case line, ok := <-s.requests:
			if !ok {
				return false
			}
			s.answer(line)
		case <-time.After(time.Until(due)):
			if until == game.Never {
				s.shownAt = time.Now()
			}
		}
	}
}

func (s *showing) answer(line []byte) {
	var request wire.GUILine
	switch request.ParseRequest(line); {
	case request.Tag == wire.NoTag:
		s.out.add("suc")
	case request.Tag == wire.Sst && request.Exact() && request.Number >= 1 && request.Number <= wire.MaxFrequency:
		s.Frequency, s.shownAt = request.Number, time.Now()
		s.out.add("sst %d", s.Frequency)
	case !request.Exact() || !s.out.describe(s.world(), &request, s.frequency()):
		s.out.add("sbp")
	}
}

// tell announces the cursor's step. A capture's own GUI lines are passed on as they are.
func (s *showing) tell() {
	step := s.cursor.Step()
	in := step.Input
	if step.Lost {
		s.out.greeting(s.world(), s.frequency())
	}
	client := s.cursor.Machine().Client
	if in.Kind == game.Reply && client(in.Conn).Role == game.Spectating && (s.source == 0 || client(s.source).Role == game.Gone) {
		s.source = in.Conn
	}
	if s.source == 0 {
		s.out.events(s.world(), step.Output.Events)
	}
	if s.source == 0 || in.Kind != game.Reply || in.Conn != s.source {
		return
	}
	var line wire.GUILine
	switch line.Parse(in.Data); line.Tag {
	case wire.NoTag, wire.Suc, wire.Sbp:
	case wire.Sgt, wire.Sst:
		s.out.add("%v %d", line.Tag, s.frequency())
	default:
		s.out.add("%s", in.Data)
	}
}
