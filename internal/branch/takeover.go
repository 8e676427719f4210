package branch

import (
	"context"
	"fmt"
	"net"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/feed"
	"example.com/rewind/internal/launch"
	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/server"
)

// A StaleAnswerer is a game whose clients wait for a reply to each command. A program that
// departs from its recorded past has sent commands for a moment that is long gone. They must not
// reach the live game, but the program needs replies to go on.
type StaleAnswerer interface {
	// AnswerStale returns the bytes that say that the command was not done. Harmless is true
	// for a command that changes nothing, such as a question, which the live game may answer.
	AnswerStale(settings game.Settings, msg []byte) (reply []byte, harmless bool)
}

// feedPast tells each live program its past. The caller must close the session.
func (b *Branch) feedPast(ctx context.Context, listener net.Listener) (session *feed.Session, err error) {
	named := slices.DeleteFunc(slices.Clone(b.seats), func(s report.Seat) bool { return !b.isLive(s.Player) })
	session = feed.New(b.rec, named, listener, b.opts.Progress)
	session.Handshakes, session.KeepOn, session.IgnoreBroadcastText = b.opts.Fresh, true, b.opts.IgnoreBroadcastText
	if b.opts.Command != nil {
		if b.programs, err = session.Start(ctx, *b.opts.Command, b.past, b.step); err != nil {
			return session, err
		}
		defer b.programs.Drain()
	}
	if err := session.Run(ctx, b.step); err != nil {
		return session, err
	}
	if len(named) > 0 && !slices.ContainsFunc(session.Clients, func(c *feed.Client) bool { return c.Conn != nil }) {
		for _, client := range session.Clients {
			if d := client.Departure; d != nil {
				return session, fmt.Errorf("the program did not join the game %s", d.Live)
			}
		}
	}
	return session, nil
}

func (b *Branch) isLive(p game.Player) bool { return slices.Contains(b.opts.Players, p) }

// needsTakeover reports whether the rules must start the client afresh.
func (b *Branch) needsTakeover(c *feed.Client) bool {
	return b.opts.Fresh || c.Departure != nil || c.Abandoned != nil
}

// playing returns the clients that are players at the moment of the branch. Those that can go
// on as they are come first, so that they miss nothing while the others are taken over.
func (b *Branch) playing(session *feed.Session) (clients []*feed.Client) {
	for _, takeover := range []bool{false, true} {
		for _, c := range session.Clients {
			if b.needsTakeover(c) == takeover && slices.ContainsFunc(b.seats, func(s report.Seat) bool { return s.Conn == c.Seat.Conn }) {
				clients = append(clients, c)
			}
		}
	}
	return clients
}

// takeOver gives a live program's connection to the engine.
func (b *Branch) takeOver(engine *server.Engine, client *feed.Client) error {
	conn := client.Seat.Conn
	if client.Departure != nil {
		client.Departure.Print(b.opts.Progress)
		b.Departures = append(b.Departures, client.Departure)
	}
	if client.Conn == nil {
		fmt.Fprintf(b.opts.Progress, "#%d has no program, and leaves the game\n", client.Player)
		return engine.Apply(engine.Now(), game.Input{Kind: game.Disconnect, Conn: conn})
	}
	var replies, read []byte
	if b.needsTakeover(client) {
		if err := engine.Apply(engine.Now(), game.Input{Kind: game.Takeover, Conn: conn}); err != nil {
			return err
		}
	}
	if client.Departure != nil || client.Abandoned != nil {
		replies, read = b.dropStale(client)
	}
	socket := server.Socket{Conn: client.HandOver(), As: conn, Read: append(read, client.Unread...)}
	_, _ = socket.Conn.Write(append(replies, b.answers[conn]...)) // If it has gone, the engine will find out.
	if program := client.Program; program != nil {
		b.followed.Adopt(conn, program)
		socket.Program, socket.Before = program.Watcher, func(game.Conn) { program.Drain() }
	}
	engine.Attach(socket)
	return nil
}

// dropStale keeps the commands of a departed client out of the live game. It returns the
// replies to them, and the harmless ones at their end, which the game can answer in order.
func (b *Branch) dropStale(client *feed.Client) (replies, harmless []byte) {
	g, wire := b.rec.Game(), b.rec.Wire()
	stale := client.TakeStale(wire)
	dropped := len(stale)
	if answerer, ok := g.(StaleAnswerer); ok {
		for ; dropped > 0; dropped-- {
			if _, passes := answerer.AnswerStale(b.rec.Header().Settings, stale[dropped-1]); !passes {
				break
			}
		}
		for _, msg := range stale[:dropped] {
			reply, _ := answerer.AnswerStale(b.rec.Header().Settings, msg)
			replies = append(replies, reply...)
		}
	}
	for _, msg := range stale[dropped:] {
		harmless = game.Frame(wire, harmless, msg)
	}
	client.ForgetSources(len(stale) - dropped)
	fmt.Fprintf(b.opts.Progress, "#%d left its recorded past before the branch, so it does not know all that happened; it goes live with an empty queue\n", client.Player)
	if dropped > 0 {
		last := stale[dropped-1]
		if r, ok := wire.(game.Redactor); ok {
			last = r.Redact(last)
		}
		fmt.Fprintf(b.opts.Progress, "the live game does not get its %s, such as: %s\n",
			report.Count(dropped, "stale command"), safetext.Clip(inspect.Quote(g, game.FromClient, last), 60))
	}
	if d := client.Departure; d != nil && d.Step > client.Greeted {
		fmt.Fprintf(b.opts.Progress, "to let it play from where it departs, use --at step:%d\n", d.Step-1)
	}
	return replies, harmless
}

// goLive gives the engine the connections that the started programs open from now on, and
// records what they print. The function returned must be called once the game has ended.
func (b *Branch) goLive(engine *server.Engine) (finish func()) {
	b.programs.GoLive(feed.Live{Note: engine.Note, Arrive: func(a feed.Arrival) {
		port := launch.Port(a.Conn.RemoteAddr())
		engine.Do(func() {
			engine.Attach(server.Socket{Conn: a.Conn, Program: a.Program.Watcher, Before: func(conn game.Conn) {
				b.followed.Add(conn, a.Program, port)
				a.Program.Drain()
			}})
		})
	}})
	stop := launch.CheckOften(func() { engine.Do(func() { b.followed.Check(engine.Machine()) }) })
	return func() {
		stop()
		b.followed.Finish()
		b.programs.Drain()
	}
}

// ownedByProgram reports whether a connection that opens after the branch was opened by the
// user's program, which now opens its own. If Rewind started a new program for it, it does so again.
func (b *Branch) ownedByProgram(conn game.Conn) bool {
	if b.programs == nil {
		return false
	}
	old := b.past.Conns[conn]
	switch {
	case old == nil:
		return b.laterTeammates[conn]
	case b.launches[old.Launch]:
		return true
	case b.wholeTeam != old.Team:
		return false
	}
	b.launches[old.Launch] = true
	if err := b.programs.Launch(old.Launch); err != nil {
		fmt.Fprintln(b.opts.Progress, safetext.Line(err.Error()))
	}
	return true
}

// planPrograms finds the players that the user's command takes over: those that were asked for
// or a whole team, and all others that the same recorded programs played.
func (b *Branch) planPrograms(ctx context.Context, all []report.Seat) (err error) {
	if b.past, err = probe.ReadPast(ctx, b.rec, b.step); err != nil {
		return err
	}
	if len(b.opts.Players) == 0 {
		if b.wholeTeam, err = feed.ChooseTeam(all, b.past, b.opts.Team); err != nil {
			return err
		}
		b.takeTeam(b.wholeTeam)
	}
	b.launches, b.laterTeammates = map[probe.Launch]bool{}, map[game.Conn]bool{}
	for _, seat := range b.seats {
		if old := b.past.Conns[seat.Conn]; old != nil && b.isLive(seat.Player) {
			b.launches[old.Launch] = true
		}
	}
	for _, seat := range all {
		old, playing := b.past.Conns[seat.Conn], slices.Contains(b.seats, seat)
		if playing && old != nil && b.launches[old.Launch] && !b.isLive(seat.Player) && !b.opts.Fresh {
			b.opts.Players = append(b.opts.Players, seat.Player)
			fmt.Fprintf(b.opts.Progress, "the same program played #%d, so it takes that player over too\n", seat.Player)
		}
		b.laterTeammates[seat.Conn] = b.wholeTeam != "" && seat.Team == b.wholeTeam
	}
	return nil
}

func (b *Branch) takeTeam(team string) {
	for _, seat := range b.seats {
		if seat.Team == team && !b.isLive(seat.Player) {
			b.opts.Players = append(b.opts.Players, seat.Player)
		}
	}
}
