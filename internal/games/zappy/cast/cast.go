// Package cast replays a Zappy recording to a GUI as if it were a live game.
// The playback begins when the GUI sends GRAPHIC.
package cast

import (
	"bufio"
	"bytes"
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/cast"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/replay"
)

const (
	maxRequestBytes  = 4096
	writeTimeout     = 30 * time.Second // A GUI that reads nothing for this long is dropped.
	defaultFrequency = 100              // For a capture that does not tell its own.
)

// Play replays the recording to one GUI, until the GUI disconnects or ctx ends. It closes conn.
func Play(ctx context.Context, rec *replay.Recording, conn net.Conn, opts cast.Options) {
	s := playback{Options: opts, conn: conn, cursor: rec.Cursor()}
	s.run(ctx)
}

// A playback is one GUI's position in the recording.
type playback struct {
	cast.Options
	conn     net.Conn
	cursor   *replay.Cursor
	requests chan []byte
	out      lines
	flushes  int
	source   game.Conn // In a capture, the GUI whose lines are passed on.
	shown    game.Time // The game time that the GUI has been brought to,
	shownAt  time.Time // and when that was due.
}

func (s *playback) run(ctx context.Context) {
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
	// A second cursor stays one step ahead, because the time of a step is known only after it is made.
	ahead := s.cursor.Recording().Cursor()
	ahead.Mute(true)
	for ok := ahead.SeekStep(s.From) == nil; ok && ahead.At() < s.To && ahead.Next(); {
		if !s.wait(s.timeOf(ahead)) || !s.cursor.Next() {
			return
		}
		if s.sendStep(); slices.Contains(s.Pauses, s.cursor.At()) && !s.pause() {
			return
		}
	}
	if s.pause() && s.flush() && !s.HangUp {
		s.wait(game.Never)
	}
}

// pause answers requests for as long as the caller wants the picture to stay. It returns false if the GUI has gone.
func (s *playback) pause() bool {
	if s.Pause == nil || !s.flush() {
		return s.Pause == nil
	}
	over := s.Pause(s.cursor.At())
	for s.flush() {
		select {
		case line, ok := <-s.requests:
			if !ok {
				return false
			}
			s.answer(line)
		case <-over:
			s.shownAt = time.Now()
			return true
		}
	}
	return false
}

func (s *playback) read(ctx context.Context) {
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

func (s *playback) world() view.World {
	w, _ := s.cursor.Machine().(view.World)
	if s.Side > 0 && w.Size().Area() > 0 {
		return widened{w, s.Side}
	}
	return w
}

// timeOf returns a cursor's game time. A log with no times is shown at a step a time unit.
func (s *playback) timeOf(c *replay.Cursor) game.Time {
	if c.Recording().Header().Untimed {
		return game.Time(c.At()) * wire.Unit
	}
	w, _ := c.Machine().(view.World)
	return w.Now()
}

func (s *playback) frequency() int {
	if s.Frequency > 0 {
		return s.Frequency
	}
	if f := s.world().Setup().Frequency; f > 0 {
		return f
	}
	return defaultFrequency
}

func (s *playback) flush() bool {
	if len(s.out) == 0 {
		return true
	}
	err := s.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
	if s.flushes++; s.Unknown && s.flushes > 1 {
		s.out.add(unknownLines[(s.flushes-2)%len(unknownLines)])
	}
	if err == nil && s.Split {
		err = writeInPieces(s.conn, s.out, s.flushes)
	} else if err == nil {
		_, err = s.conn.Write(s.out)
	}
	s.out = s.out[:0]
	return err == nil
}

func (s *playback) greet() bool {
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
func (s *playback) wait(until game.Time) bool {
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
		if s.Bunch {
			due = due.Add(bunchTime)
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

func (s *playback) answer(line []byte) {
	var request wire.GUILine
	switch request.ParseRequest(line); {
	case request.Tag == wire.NoTag:
		s.out.add("suc")
	case request.Tag == wire.Sst && request.Exact() && request.Number >= 1 && request.Number <= wire.MaxFrequency:
		s.Frequency, s.shownAt = request.Number, time.Now()
		s.out = wire.AppendFrequencyLine(s.out, wire.Sst, s.Frequency)
	case !request.Exact() || !s.out.describe(s.world(), &request, s.frequency()):
		s.out.add("sbp")
	}
}

// sendStep announces the cursor's step. A capture's own GUI lines are passed on as they are.
func (s *playback) sendStep() {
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
	case wire.Msz:
		s.out = wire.AppendMsz(s.out, s.world().Size())
	case wire.Sgt, wire.Sst:
		s.out = wire.AppendFrequencyLine(s.out, line.Tag, s.frequency())
	default:
		s.out.add(string(in.Data))
	}
}
