// Package branch restores a moment of a journal as a live game.
//
// The new journal begins with a copy of the steps that it shares with its
// parent, so it stands alone, and causes can be traced back across the fork.
package branch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/feed"
	"example.com/rewind/internal/launch"
	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

// Options say who plays on.
type Options struct {
	Players []game.Player // Those that live programs take over.
	Team    string        // If Players is empty, they take over this team.
	Fresh   bool          // They get only the handshake, not their past.
	// Command, if not nil, starts the live programs. It needs neither Players nor Team if the
	// recording shows which team is the user's.
	Command             *feed.Command
	IgnoreBroadcastText bool
	// Expect ends the game once all have been met. Run fills in how they came out.
	Expect []*Expectation
	// Bots hands the other players to the built-in bot. Otherwise they repeat
	// their recorded commands, at the recorded times and in the recorded turns.
	Bots     bool
	Key      string // The bots' key.
	Limit    int64  // The turn at which to stop, or 0.
	Serve    server.ServeOptions
	Progress io.Writer
}

// A Branch is a moment that is ready to be played on.
type Branch struct {
	// Departures lists where live programs left their recorded past. Run fills it in.
	Departures []*feed.Departure

	opts  Options
	rec   *replay.Recording
	step  int64
	seats []report.Seat // Every connection that plays at that moment.
	// answers holds what each connection was sent at the takeovers.
	answers map[game.Conn][]byte
	// readErr is why the parent's later inputs could not be read, or nil.
	readErr error
	// takeovers is how many live programs still have to be started afresh. The recorded inputs wait for that.
	takeovers int
	now       game.Time // That of the latest live step.

	// These are set only with a command.
	past           *probe.Past
	programs       *feed.Programs
	followed       launch.Players
	wholeTeam      string                // The team that the command plays, unless players were named.
	launches       map[probe.Launch]bool // The recorded programs that it replaces.
	laterTeammates map[game.Conn]bool
}

// Plan checks that the recording can be played on from that moment.
func Plan(ctx context.Context, rec *replay.Recording, at replay.Moment, opts Options) (*Branch, error) {
	if rec.Header().Capture {
		return nil, errors.New("a capture cannot be branched: it holds what somebody else's server sent, and not that server's state")
	}
	c := rec.Cursor()
	if err := c.Go(at); err != nil {
		return nil, err
	}
	if c.Machine().Status().Over || c.Step().Panic != "" {
		return nil, fmt.Errorf("the game is over at %s: give an earlier moment with --at", report.Where(c))
	}
	for _, e := range opts.Expect {
		if _, err := inspect.Lookup(c.Machine(), e.Path); err != nil {
			return nil, fmt.Errorf("--expect: %w", err)
		}
	}
	all, err := report.Seats(ctx, rec, nil, "")
	if err != nil {
		return nil, err
	}
	seats := slices.DeleteFunc(slices.Clone(all), func(s report.Seat) bool {
		return s.Joined > c.At() || c.Machine().Client(s.Conn).Role != game.Playing
	})
	for _, p := range opts.Players {
		if !slices.ContainsFunc(seats, func(s report.Seat) bool { return s.Player == p }) {
			var playing []game.Player
			for _, s := range seats[:min(len(seats), 30)] {
				playing = append(playing, s.Player)
			}
			return nil, fmt.Errorf("player %d is not connected at %s; these are: %v", p, report.Where(c), playing)
		}
	}
	b := &Branch{opts: opts, rec: rec, step: c.At(), seats: seats, answers: map[game.Conn][]byte{}}
	b.opts.Players = slices.Clone(opts.Players)
	if opts.Command != nil {
		err = b.planPrograms(ctx, all)
	} else if opts.Team != "" && len(opts.Players) == 0 {
		_, err = feed.ChooseTeam(all, nil, opts.Team)
		b.takeTeam(opts.Team)
	}
	if err == nil && len(b.opts.Players) == 0 && (opts.Command != nil || opts.Team != "") {
		err = fmt.Errorf("no player of the team is connected at %s: give another moment with --at", report.Where(c))
	}
	return b, err
}

// Header returns the header for the branch of the recording at that path.
func (b *Branch) Header(parent string) record.Header {
	h := b.rec.Header()
	return record.Header{
		Game: h.Game, Revision: h.Revision, Settings: h.Settings, Seed: h.Seed, Resolution: h.Resolution, Args: h.Args,
		Parent: &record.Parent{File: parent, FirstStep: b.step + 1},
	}
}

// Run waits for the live programs on listener, and then serves the game until it is decided,
// every expectation is met, or ctx ends. It closes the journal and the listener. If the rest
// of the parent cannot be read, Run says so at once on Progress, lets the live
// programs play on, and returns that error at the end.
func (b *Branch) Run(ctx context.Context, listener net.Listener, journal *record.Writer) (result server.Result, err error) {
	defer listener.Close()
	start, err := b.copyPast(journal)
	if err != nil {
		return result, errors.Join(err, journal.Close(nil, "failed"))
	}
	session, err := b.feedPast(ctx, listener)
	if err != nil {
		session.Close()
		return result, errors.Join(err, journal.Close(start.Machine, "failed"))
	}
	defer session.Close()
	clients := b.playing(session)
	others := slices.DeleteFunc(slices.Clone(b.seats), func(s report.Seat) bool { return b.isLive(s.Player) })
	for _, client := range clients {
		if b.needsTakeover(client) || client.Conn == nil {
			b.takeovers++
		}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	b.now, start.Script = start.Time, b.recordedInputs(start.Machine)
	h := b.rec.Header()
	engine, err := server.New(server.Config{
		Game: b.rec.Game(), Settings: h.Settings, Seed: h.Seed, Journal: journal, Limit: b.opts.Limit, From: start,
		Watch: func(now game.Time, in game.Input, out *game.Output) {
			b.now = now
			b.watch(start.Machine, in, out)
			if b.checkExpectations(start.Machine) {
				stop()
			}
		},
	})
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, engine.Close(), b.readErr) }()
	for _, client := range clients {
		if err := b.takeOver(engine, client); err != nil {
			return result, err
		}
	}
	if b.opts.Bots {
		if err := b.handToBots(engine, others); err != nil {
			return result, err
		}
	}
	if b.programs != nil {
		defer b.goLive(engine)()
		listener = nil // The programs' connections come through goLive.
	}
	fmt.Fprintf(b.opts.Progress, "playing on from step:%d\n", b.step)
	if b.checkExpectations(start.Machine) {
		stop()
	}
	return engine.Serve(ctx, listener, b.opts.Serve)
}

// copyPast journals the parent's steps again, and returns the game at their end.
func (b *Branch) copyPast(journal *record.Writer) (*server.Start, error) {
	c := b.rec.Cursor()
	c.Mute(true)
	start := &server.Start{Machine: c.Machine(), NextConn: 1}
	for c.At() < b.step && c.Next() {
		s := c.Step()
		if s.Lost {
			return nil, fmt.Errorf("the recording is damaged before step %d: branch from an earlier moment", s.Number)
		}
		journal.Input(s.Time, s.Input)
		for _, d := range s.Draws {
			journal.Draw(d.Purpose, d.Bound, d.Value)
		}
		journal.Stepped(&s.Output, c.Machine())
		for _, note := range s.Notes {
			journal.Note(note)
		}
		start.Time, start.NextConn = s.Time, max(start.NextConn, s.Input.Conn+1)
		start.NextDraw += int64(len(s.Draws))
	}
	return start, errors.Join(c.Err(), journal.Sync())
}

// recordedInputs yields the inputs that followed in the parent. Where bots play on,
// nobody joins from the recording.
func (b *Branch) recordedInputs(live game.Machine) iter.Seq2[game.Time, game.Input] {
	return func(yield func(game.Time, game.Input) bool) {
		c := b.rec.Cursor()
		c.Mute(true)
		if b.opts.Bots {
			return
		}
		// In a game with no clock, all inputs have the same time. They would all run before the first takeover.
		for b.takeovers > 0 {
			if !yield(game.Never, game.Input{}) {
				return
			}
		}
		replaced := map[game.Conn]bool{}
		for _, seat := range b.seats {
			replaced[seat.Conn] = b.isLive(seat.Player)
		}
		if err := c.SeekStep(b.step); err != nil {
			b.failRead(b.step, err)
			return
		}
		for turn := c.Turn(); c.Next() && !c.Step().Lost && !c.Machine().Status().Quit; turn = c.Turn() {
			for b.waitsForLiveMove(live, turn) {
				if !yield(game.Never, game.Input{}) {
					return
				}
			}
			s := c.Step()
			if s.Input.Kind == game.Connect {
				replaced[s.Input.Conn] = b.ownedByProgram(s.Input.Conn)
			}
			if s.Input.Kind != game.Timer && !replaced[s.Input.Conn] && !yield(s.Time, s.Input) {
				return
			}
		}
		if err := c.Err(); err != nil {
			b.failRead(c.At(), err)
		} else if c.Step().Lost {
			fmt.Fprintf(b.opts.Progress, "the recording is damaged before step %d, so the recorded players send nothing from there on\n", c.At())
		}
		if yield(c.Step().Time, game.Input{}) { // The last commands still need time to finish.
			b.leaveWhenNeeded(live, yield)
		}
	}
}

// leaveWhenNeeded disconnects a recorded player that has no command left, once the game would
// wait for its move for ever.
func (b *Branch) leaveWhenNeeded(live game.Machine, yield func(game.Time, game.Input) bool) {
	for more := len(b.opts.Players) > 0 && b.rec.Header().Resolution == 0; more; {
		i := slices.IndexFunc(b.seats, func(s report.Seat) bool {
			client := live.Client(s.Conn)
			return !b.isLive(s.Player) && client.Role == game.Playing && !client.Waiting
		})
		if i < 0 || live.Due() != game.Never || live.Status().Over {
			more = yield(game.Never, game.Input{})
			continue
		}
		fmt.Fprintf(b.opts.Progress, "#%d has no recorded command left, and leaves; with --others bot, a bot would play for it\n", b.seats[i].Player)
		more = yield(b.now, game.Input{Kind: game.Disconnect, Conn: b.seats[i].Conn})
	}
}

func (b *Branch) failRead(step int64, cause error) {
	b.readErr = fmt.Errorf("the recorded players stop after step %d, because the recording cannot be read further: %w", step, cause)
	fmt.Fprintln(b.opts.Progress, safetext.Line(b.readErr.Error()))
}

// waitsForLiveMove reports whether the live game has not reached a turn because a
// live program has not moved yet. That never happens in a game whose turns follow the clock.
func (b *Branch) waitsForLiveMove(live game.Machine, turn int64) bool {
	return b.rec.Header().Resolution == 0 && live.Status().Turn < turn && slices.ContainsFunc(b.seats, func(s report.Seat) bool {
		client := live.Client(s.Conn)
		return b.isLive(s.Player) && client.Role == game.Playing && !client.Waiting
	})
}

// watch sees each live step. It keeps what the rules answer to a takeover, for the program that
// gets that connection next. If it were attached first, the takeover would drop its first commands.
func (b *Branch) watch(m game.Machine, in game.Input, out *game.Output) {
	if in.Kind == game.Takeover || in.Kind == game.Disconnect {
		b.takeovers = max(b.takeovers-1, 0)
	}
	b.followed.Watch(m, in, out)
	for send := range out.Sends() {
		if in.Kind == game.Takeover {
			b.answers[send.To] = append(b.answers[send.To], send.Wire...)
		}
	}
}
