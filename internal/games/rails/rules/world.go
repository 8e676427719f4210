// Package rules is the rails game as a pure state machine. A [World] is a whole
// server: its players' names, its connections and its rooms. A [Room] is one
// game. Machine time is in milliseconds. Names in brackets, such as
// (move-queue), are the ids of rules.
package rules

import (
	"bytes"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/wire"
)

// What a client may send ahead while it awaits a reply.
const (
	maxBacklog      = 4096
	maxBacklogBytes = 1 << 20
)

// turnTimeout is how long a TURN waits for its tick, where the dialect has TIMEOUT.
const turnTimeout = 13 * Second

// A World is a rails server. It implements [game.Machine] and [game.House].
type World struct {
	House
	settings *Settings
	revision int
	now      game.Time
	accounts []account
	sessions []*session // In rising order of connection.

	// These follow from the rest.
	byName             map[string]game.Player
	open               []*Room // The rooms that are not closed.
	due                game.Time
	graph, coordinates []byte
}

// An account is a name, which is global to the server (login-secret).
type account struct{ name, id, secret string }

// A session is one connection.
type session struct {
	conn game.Conn
	room *Room // Nil before a login.
	seat int
	// asked is the name of the game that it asked for, if it was put into the shared one.
	asked string
	held  wire.Action // The TURN or LOGIN whose reply is held back, or 0.
	// since is when the held request came.
	since game.Time
	// backlog holds the requests that came after the held one. Each gets a timer step of its own.
	backlog      [][]byte
	backlogBytes int
}

// New returns a server with no players. The settings must have passed [Settings.Check].
func New(s *Settings, revision int) *World {
	return &World{
		settings: s, revision: revision, byName: map[string]game.Player{}, due: game.Never,
		graph: s.Dialect.AppendGraph(nil, s.Map), coordinates: s.Dialect.AppendCoordinates(nil, s.Map),
	}
}

// Settings returns the server's settings, which must not be changed.
func (w *World) Settings() *Settings { return w.settings }

// Due implements [game.Machine].
func (w *World) Due() game.Time { return w.due }

// Status implements [game.Machine].
func (w *World) Status() game.Status {
	status := w.Room().Status()
	status.Rate = int64(Second)
	return status
}

// Client implements [game.Machine].
func (w *World) Client(conn game.Conn) game.Client {
	switch s := w.session(conn); {
	case s == nil:
		return game.Client{Player: game.Nobody}
	case s.room == nil:
		return game.Client{Role: game.Joining, Player: game.Nobody}
	default:
		seat := &s.room.Seats[s.seat]
		return game.Client{Role: game.Playing, Player: seat.Player, Team: seat.Name, Waiting: seat.Ready || s.held != 0 || len(s.backlog) > 0}
	}
}

func (w *World) find(conn game.Conn) (int, bool) {
	return slices.BinarySearchFunc(w.sessions, conn, func(s *session, conn game.Conn) int { return int(s.conn - conn) })
}

func (w *World) session(conn game.Conn) *session {
	if i, found := w.find(conn); found {
		return w.sessions[i]
	}
	return nil
}

// Step implements [game.Machine].
func (w *World) Step(now game.Time, in game.Input, dice game.Dice, out *game.Output) {
	w.now = now
	switch s := w.session(in.Conn); {
	case in.Kind == game.Timer:
		w.fire(dice, out)
	case in.Kind == game.Connect && s == nil && in.Conn > game.Terminal:
		i, _ := w.find(in.Conn)
		w.sessions = slices.Insert(w.sessions, i, &session{conn: in.Conn})
	case s == nil:
	case in.Kind == game.Message && s.held == 0 && len(s.backlog) == 0:
		w.handle(s, in.Data, dice, out)
	case in.Kind == game.Message:
		w.postpone(s, in.Data, out)
	case in.Kind == game.Disconnect:
		w.drop(s, out)
	case in.Kind == game.Takeover:
		if s.held == wire.ActTurn {
			s.room.Seats[s.seat].Ready = false
		}
		s.held, s.backlog, s.backlogBytes = 0, nil, 0
	}
	w.due, _, _ = w.nextTimer()
}

func (w *World) postpone(s *session, msg []byte, out *game.Output) {
	if len(s.backlog) < maxBacklog && s.backlogBytes+len(msg) <= maxBacklogBytes {
		s.backlog, s.backlogBytes = append(s.backlog, bytes.Clone(msg)), s.backlogBytes+len(msg)
		return
	}
	s.room.EmitRefusal(out, s.seat, s.held, refuse(wire.BadCommand, Malformed, 0,
		"cut off for sending more than %d requests or %d bytes ahead", maxBacklog, maxBacklogBytes))
	out.Close(s.conn)
	w.drop(s, out)
}

// nextTimer finds what is due first: a room's tick, or a session's backlog or timeout.
func (w *World) nextTimer() (due game.Time, room *Room, waiter *session) {
	due = game.Never
	tick := w.settings.Tick
	for _, r := range w.open {
		if tick > 0 && r.Phase == wire.Running && r.Ticked+tick < due {
			due, room = r.Ticked+tick, r
		}
	}
	timesOut := tick > turnTimeout && w.settings.Dialect != wire.Classic
	for _, s := range w.sessions {
		at := game.Never
		if s.held == 0 && len(s.backlog) > 0 {
			at = w.now
		} else if s.held == wire.ActTurn && timesOut {
			at = s.since + turnTimeout
		}
		if at < due {
			due, room, waiter = at, nil, s
		}
	}
	return due, room, waiter
}

func (w *World) fire(dice game.Dice, out *game.Output) {
	switch _, room, s := w.nextTimer(); {
	case room != nil:
		for i, seat := range room.Seats {
			if !seat.Ready {
				room.Emit(out, EventLate, i, game.Routine, 1-min(seat.Present, 1))
			}
		}
		w.tick(room, dice, out)
	case s == nil:
	case s.held != 0:
		s.held = 0 // The player stays ready.
		w.refuse(s, wire.ActTurn, refuse(wire.Timeout, TimedOut, 0, "no tick came within 13 seconds"), out)
	default:
		msg := s.backlog[0]
		s.backlog, s.backlogBytes = s.backlog[1:], s.backlogBytes-len(msg)
		w.handle(s, msg, dice, out)
	}
}

func (w *World) refuse(s *session, action wire.Action, r *Refusal, out *game.Output) {
	s.room.EmitRefusal(out, s.seat, action, r)
	out.End(w.settings.Dialect.AppendRefusal(out.Begin(s.conn), r.Result, r.Text))
}

// Screen applies the checks that come before any rule of the game, to a
// request as [wire.Dialect.ParseRequest] returned it. The phase is 0 before a login.
func Screen(d wire.Dialect, action wire.Action, flaw wire.Flaw, err error, phase wire.Phase) *Refusal {
	order := action == wire.ActMove || action == wire.ActUpgrade
	switch {
	case flaw == wire.UnknownAction || flaw == wire.BadBody:
	case action == wire.ActLogin && phase != 0 && d == wire.Final:
		return refuse(wire.BadCommand, LoginRefused, 0, "this connection is logged in already")
	case action == wire.ActObserver || action == wire.ActGame:
		return refuse(wire.BadCommand, Malformed, 0, "%s is for observers, who send OBSERVER in place of LOGIN", action)
	case phase == 0 && action != wire.ActLogin && action != wire.ActGames:
		return refuse(wire.Denied, NotLoggedIn, 0, "%s needs a login first", action)
	case flaw == wire.Sound && phase != wire.Running && (action == wire.ActTurn || order && d == wire.Final):
		return refuse(wire.WrongState, NotRunning, 0, "the game is %s", phase)
	}
	if flaw != wire.Sound {
		return refuse(wire.BadCommand, Malformed, 0, "%v", err)
	}
	return nil
}

func (w *World) handle(s *session, msg []byte, dice game.Dice, out *game.Output) {
	request, flaw, err := w.settings.Dialect.ParseRequest(msg)
	var phase wire.Phase
	if s.room != nil {
		phase = s.room.Phase
	}
	refusal := Screen(w.settings.Dialect, request.Action, flaw, err, phase)
	if refusal == nil {
		refusal = w.serve(s, &request, dice, out)
	}
	if refusal != nil {
		w.refuse(s, request.Action, refusal, out)
	}
}

func (w *World) serve(s *session, request *wire.Request, dice game.Dice, out *game.Output) (refusal *Refusal) {
	switch request.Action {
	case wire.ActLogin:
		return w.login(s, request.Login, dice, out)
	case wire.ActLogout:
		out.End(wire.AppendOK(out.Begin(s.conn)))
		out.Close(s.conn)
		w.drop(s, out)
		return nil
	case wire.ActTurn:
		w.turn(s, dice, out)
		return nil
	case wire.ActPlayer:
		out.End(s.room.appendPlayer(out.Begin(s.conn), s.seat))
		return nil
	case wire.ActGames:
		out.End(wire.AppendGames(out.Begin(s.conn), w.listings(s)))
		return nil
	case wire.ActMap:
		return w.layer(s, request.Layer, out)
	case wire.ActMove:
		refusal = s.room.Move(s.seat, request.Move, out)
	default:
		refusal = s.room.Upgrade(s.seat, request.Upgrade, out)
	}
	if refusal == nil {
		out.End(wire.AppendOK(out.Begin(s.conn)))
	}
	return refusal
}

// CheckLayer implements the rule map-bad-layer.
func CheckLayer(layer int) *Refusal {
	if layer == 0 || layer == 1 || layer == 10 {
		return nil
	}
	return refuse(wire.NotFound, UnknownLayer, 0, "there is no layer %d; the layers are 0, 1 and 10", layer)
}

func (w *World) layer(s *session, layer int, out *game.Output) *Refusal {
	switch layer {
	case 0:
		out.End(append(out.Begin(s.conn), w.graph...))
	case 10:
		out.End(append(out.Begin(s.conn), w.coordinates...))
	case 1:
		out.End(s.room.AppendSituation(out.Begin(s.conn)))
		s.room.ClearEvents(s.seat)
	}
	return CheckLayer(layer)
}

// turn implements the rule turn-barrier.
func (w *World) turn(s *session, dice game.Dice, out *game.Output) {
	s.held, s.since, s.room.Seats[s.seat].Ready = wire.ActTurn, w.now, true
	for i := range s.room.Seats {
		if !s.room.Seats[i].Ready {
			return
		}
	}
	w.tick(s.room, dice, out)
}

func (w *World) tick(r *Room, dice game.Dice, out *game.Output) {
	r.Advance(out)
	r.roll(&w.settings.Odds, dice, out)
	r.Settle()
	if r.Ticked = w.now; r.Phase == wire.Finished {
		r.EmitFinish(out)
	}
	w.release(r, out)
}

// release sends the replies that a room has held back.
func (w *World) release(r *Room, out *game.Output) {
	for _, s := range w.sessions {
		switch {
		case s.room != r || s.held == 0:
			continue
		case s.held == wire.ActLogin:
			out.End(r.appendPlayer(out.Begin(s.conn), s.seat))
		default:
			out.End(wire.AppendOK(out.Begin(s.conn)))
		}
		s.held = 0
	}
}
