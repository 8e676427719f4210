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
	"example.com/rewind/internal/feed"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

// Options say who plays on.
type Options struct {
	Players []game.Player // Those that live programs take over.
	Fresh   bool          // They get only the handshake, not their past.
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
	opts  Options
	rec   *replay.Recording
	step  int64
	seats []report.Seat // Every connection that plays at that moment.
	// answers holds what each connection was sent at the takeovers.
	answers map[game.Conn][]byte
	// readErr is why the parent's later inputs could not be read, or nil.
	readErr error
}

// Plan checks that the recording can be played on from that moment.
func Plan(ctx context.Context, rec *replay.Recording, at replay.Moment, opts Options) (*Branch, error) {
	if rec.Header().Capture {
		return nil, errors.New("a capture cannot be branched: it holds what somebody else's server lastSent, and not that server's state")
	}
	c := rec.Cursor()
	if err := c.Go(at); err != nil {
		return nil, err
	}
	if c.Machine().Status().Over || c.Step().Panic != "" {
		return nil, fmt.Errorf("the game is over at %s: give an earlier moment with --at", report.Where(c))
	}
	seats, err := report.Seats(ctx, rec, nil, "")
	if err != nil {
		return nil, err
	}
	seats = slices.DeleteFunc(seats, func(s report.Seat) bool {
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
	return &Branch{opts: opts, rec: rec, step: c.At(), seats: seats, answers: map[game.Conn][]byte{}}, nil
}

// Header returns the header for the branch of the recording at that path.
func (b *Branch) Header(parent string) record.Header {
	h := b.rec.Header()
	return record.Header{
		Game: h.Game, Revision: h.Revision, Settings: h.Settings, Seed: h.Seed, Resolution: h.Resolution, Args: h.Args,
		Parent: &record.Parent{File: parent, FirstStep: b.step + 1},
	}
}

// Run waits for the live programs on listener, and then serves the game until
// it is decided or ctx ends. It closes the journal and the listener. If the rest
// of the parent cannot be read, Run says so at once on Progress, lets the live
// programs play on, and returns that error at the end.
func (b *Branch) Run(ctx context.Context, listener net.Listener, journal *record.Writer) (result server.Result, err error) {
	defer listener.Close()
	start, err := b.copyPast(journal)
	if err != nil {
		return result, errors.Join(err, journal.Close(nil, "failed"))
	}
	start.Script = b.recordedInputs(start.Machine)
	h := b.rec.Header()
	engine, err := server.New(server.Config{
		Game: b.rec.Game(), Settings: h.Settings, Seed: h.Seed, Journal: journal, Limit: b.opts.Limit, From: start,
		Watch: b.keepAnswers,
	})
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, engine.Close(), b.readErr) }()
	var named, others []report.Seat
	for _, seat := range b.seats {
		if slices.Contains(b.opts.Players, seat.Player) {
			named = append(named, seat)
		} else {
			others = append(others, seat)
		}
	}
	if err := b.takeOver(ctx, engine, listener, named); err != nil {
		return result, err
	}
	if b.opts.Bots {
		if err := b.handToBots(engine, others); err != nil {
			return result, err
		}
	}
	fmt.Fprintf(b.opts.Progress, "playing on from step:%d\n", b.step)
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
			if s := c.Step(); s.Input.Kind != game.Timer && !yield(s.Time, s.Input) {
				return
			}
		}
		if err := c.Err(); err != nil {
			b.failRead(c.At(), err)
		} else if c.Step().Lost {
			fmt.Fprintf(b.opts.Progress, "the recording is damaged before step %d, so the recorded players send nothing from there on\n", c.At())
		}
		yield(c.Step().Time, game.Input{}) // The last commands still need time to finish.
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
		return slices.Contains(b.opts.Players, s.Player) && client.Role == game.Playing && !client.Waiting
	})
}

// takeOver feeds each live program its past, and then gives it to the engine.
func (b *Branch) takeOver(ctx context.Context, engine *server.Engine, listener net.Listener, seats []report.Seat) error {
	session := feed.New(b.rec, seats, listener, b.opts.Progress)
	session.Handshakes, session.KeepOn = b.opts.Fresh, true
	defer session.Close()
	if err := session.Run(ctx, b.step); err != nil {
		return err
	}
	for _, client := range session.Clients {
		var read []byte
		if client.Departure != nil || b.opts.Fresh {
			if err := engine.Apply(engine.Now(), game.Input{Kind: game.Takeover, Conn: client.Seat.Conn}); err != nil {
				return err
			}
		}
		if client.Departure != nil {
			client.Departure.Print(b.opts.Progress)
			fmt.Fprintf(b.opts.Progress, "#%d goes live with an empty queue\n", client.Player)
			for _, msg := range client.Unanswered { // It still waits for these replies.
				read = game.Frame(b.rec.Wire(), read, msg)
			}
		}
		_, _ = client.Conn.Write(b.answers[client.Seat.Conn]) // If it has gone, the engine will find out.
		engine.Attach(server.Socket{Conn: client.Conn, As: client.Seat.Conn, Read: append(read, client.Unread...)})
		client.Conn = nil
	}
	return nil
}

// handToBots gives each seat to a bot that has heard only that seat's handshake.
func (b *Branch) handToBots(engine *server.Engine, seats []report.Seat) error {
	h := b.rec.Header()
	var seating game.Seating
	if contest, ok := b.rec.Game().(game.Contest); ok {
		var err error
		if seating, err = contest.Seating(h.Settings); err != nil {
			return err
		}
	}
	bots, last := map[game.Conn]*replacementBot{}, int64(-1)
	for _, seat := range seats {
		bot, err := game.NewBot(b.rec.Game(), game.BotOptions{Name: seat.Team, Seed: h.Seed + uint64(seat.Conn), Key: b.opts.Key, Dialect: seating.Dialect})
		if err != nil {
			return err
		}
		bots[seat.Conn], last = &replacementBot{Bot: bot, talk: report.NewConversation(b.rec.Game(), seat)}, max(last, min(seat.Greeted, b.step))
	}
	c := b.rec.Cursor()
	for c.At() < last && c.Next() {
		for line := range c.Lines() {
			bot := bots[line.Conn]
			if bot != nil && line.Note == nil && bot.talk.InHandshake(c.At(), line, bot.talk.AddLine(c, line)) {
				bot.handshake = append(bot.handshake, game.Input{Kind: line.Kind, Data: slices.Clone(line.Data)})
			}
		}
	}
	for _, seat := range seats {
		if err := engine.Apply(engine.Now(), game.Input{Kind: game.Takeover, Conn: seat.Conn}); err != nil {
			return err
		}
	}
	for _, seat := range seats {
		bots[seat.Conn].addReplies(b.rec.Wire(), b.answers[seat.Conn])
		engine.Adopt(seat.Conn, bots[seat.Conn])
	}
	return c.Err()
}

// keepAnswers keeps what the rules answer to a takeover, for the program that gets that
// connection next. If it were attached first, the takeover would drop its first commands.
func (b *Branch) keepAnswers(_ game.Time, in game.Input, out *game.Output) {
	for send := range out.Sends() {
		if in.Kind == game.Takeover {
			b.answers[send.To] = append(b.answers[send.To], send.Wire...)
		}
	}
}

// A replacementBot is a bot that takes over a connection after its handshake.
type replacementBot struct {
	game.Bot
	talk      *report.Conversation
	handshake []game.Input
}

// addReplies adds what the server sent to the end of the handshake.
func (h *replacementBot) addReplies(wire game.Wire, sent []byte) {
	for len(sent) > 0 {
		msg, size, _ := wire.Split(game.FromServer, sent)
		if size == 0 {
			return
		}
		h.handshake, sent = append(h.handshake, game.Input{Kind: game.Reply, Data: msg}), sent[size:]
	}
}

// Start plays the handshake to the bot. What the bot sends before the server's
// last answer is dropped, because the game has already received a handshake.
func (h *replacementBot) Start(link game.Link) {
	lastSent := -1
	for i, in := range h.handshake {
		if in.Kind == game.Message {
			lastSent = i
		}
	}
	h.Bot.Start(muted{link})
	for i, in := range h.handshake {
		switch {
		case in.Kind == game.Reply && i < lastSent:
			h.Hear(in.Data, muted{link})
		case in.Kind == game.Reply:
			h.Hear(in.Data, link)
		}
	}
}

type muted struct{ game.Link }

func (muted) Send([]byte) {}
