package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/wire"
	"example.com/rewind/internal/snap"
	"example.com/rewind/internal/spectate"
)

// A Peer is what a follower remembers about one connection.
type Peer struct {
	Spec    engine.Spec // From the server's greeting.
	Greeted bool
	Me      engine.Player
	// Moves counts the moves that the connection was told of. Every player is told of
	// every move, so a move is new only if this passes the world's own count.
	Moves int64
	Lines int64 // That the client sent before any greeting.
}

// A follower rebuilds a world from the players' own lines. Gamma has no secrets, so
// one player's lines tell the whole game.
type follower struct{ *World }

// NewFollower returns a follower that has seen nothing.
func NewFollower() spectate.Follower[Peer] {
	f := follower{new(World)}
	f.reset(Settings{Batch: true})
	return f
}

// reset starts the game again. A follower with no game yet has the settings of batch mode.
func (f follower) reset(s Settings) {
	s.MaxFields = engine.CeilingFields
	if next, err := New(s); s.check() == nil && err == nil {
		*f.World = *next
		f.hub = spectate.NewHub(f.World, fieldsKey)
	}
}

// WorldOf returns the world of a journal's or a capture's machine, or nil.
func WorldOf(m game.Machine) *World {
	if f, ok := spectate.FollowerOf[Peer](m).(follower); ok {
		return f.World
	}
	w, _ := m.(*World)
	return w
}

// BoardAt returns the board on which a move was just refused, or nil if it is not known.
func BoardAt(m game.Machine, refusal game.Event) *engine.Board {
	if w, ok := m.(*World); ok {
		return w.board
	}
	f, ok := spectate.FollowerOf[Peer](m).(follower)
	if !ok || f.board == nil {
		return nil
	}
	p, x, y, verdict := engine.Player(refusal.Args[0]), uint32(refusal.Place.X), uint32(refusal.Place.Y), engine.Verdict(refusal.Args[2])
	if f.board.CheckGolden(p, x, y) != verdict && f.board.CheckMove(p, x, y) != verdict {
		return nil
	}
	return f.board
}

func (follower) Private(string) bool { return false }

func (f follower) Follow(peer *Peer, in game.Input, out *game.Output) {
	switch at := f.seatOf(in.Conn); {
	case in.Kind == game.Reply:
		f.hear(peer, in.Conn, wire.ParseLine(in.Data), out)
	case in.Kind == game.Message && f.settings.Batch && !peer.Greeted:
		f.script(peer, in, out)
	case in.Kind != game.Disconnect && in.Kind != game.Hangup || at < 0:
	case f.settings.Batch:
		f.leave(in.Conn, out)
	default:
		f.left(f.playerAt(at), out)
	}
}

// script runs a line of batch mode, which has no greeting and depends on nothing but its lines.
func (f follower) script(peer *Peer, in game.Input, out *game.Output) {
	word := wire.ParseLine(in.Data).Word
	if peer.Lines++; peer.Lines == 1 && f.seats[0].name == "" && word != wire.Join && word != spectate.Greeting {
		f.connect(in.Conn, out)
	}
	if f.seatOf(in.Conn) >= 0 {
		f.runLine(in.Conn, in.Data, out)
	}
}

func (f follower) hear(peer *Peer, conn game.Conn, line wire.Line, out *game.Output) {
	who := engine.Player(line.Args[0])
	switch {
	case line.Word == wire.Welcome:
		peer.Spec, peer.Greeted = wire.Command{Args: line.Args}.Spec(), true
	case line.Word == wire.You && peer.Greeted:
		if f.settings.Batch {
			s := Settings{Spec: peer.Spec}
			if s.Players > wire.MaxSeats { // Only players who share a keyboard can be so many.
				s.Keyboard = s.Players
			}
			f.reset(s)
		}
		if f.exists(who) {
			peer.Me, f.seats[f.seatFor(who)].conn = who, conn
		}
	case !f.exists(peer.Me) || f.phase == over:
	case line.Word == wire.Seat:
		f.seated(line.Rest, out)
	case line.Word == wire.Refused:
		f.refused(line.Rest, out)
	case line.Word == wire.Over:
		f.finish(out)
	case f.exists(who):
		f.about(who, peer, line, out)
	}
}

func (f follower) exists(p engine.Player) bool {
	return !f.settings.Batch && p >= 1 && uint32(p) <= f.settings.Players
}

// about applies a line whose first number is a player.
func (f follower) about(who engine.Player, peer *Peer, line wire.Line, out *game.Output) {
	switch line.Word {
	case wire.Left:
		f.left(who, out)
	case wire.Field:
		f.board.Put(engine.Field{X: line.Args[1], Y: line.Args[2], Owner: who})
	case wire.Turn:
		if f.phase == lobby {
			f.fillSeats()
			f.start(out)
		}
		if peer.Moves == f.moves || f.current == 0 {
			f.current = who
		}
	case wire.Moved, wire.Took, wire.Passed:
		if peer.Moves++; peer.Moves > f.moves {
			f.moved(attempt{player: who, x: line.Args[1], y: line.Args[2], golden: line.Word == wire.Took, pass: line.Word == wire.Passed}, out)
		}
	}
}

// fillSeats names the players who share the first player's keyboard. They have no seat lines.
func (f follower) fillSeats() {
	for at := range f.seats {
		if f.seats[at].name == "" {
			f.seats[at] = seat{spectate.Elsewhere, fmt.Sprint("player ", f.playerAt(at))}
		}
	}
}

func (f follower) seated(rest string, out *game.Output) {
	number, name, _ := strings.Cut(rest, " ")
	n, _ := strconv.ParseUint(number, 10, 32) // Anything else gives no player.
	if p := engine.Player(n); f.exists(p) && f.seats[f.seatFor(p)].name == "" {
		s := &f.seats[f.seatFor(p)]
		if s.name = spectate.Name(name); s.conn == 0 {
			s.conn = spectate.Elsewhere
		}
		out.Emit(f.event(EventJoin, p))
	}
}

func (f follower) left(p engine.Player, out *game.Output) {
	s := &f.seats[f.seatFor(p)]
	if s.conn != 0 && f.phase != over {
		out.Emit(f.event(EventLeave, p))
	}
	if s.conn = 0; f.phase == lobby {
		s.name = ""
	} else if f.settings.Keyboard > 0 && f.phase == playing {
		f.finish(out)
	}
}

func (f follower) moved(a attempt, out *game.Output) {
	if a.pass {
		f.moves++
		out.Emit(f.event(EventPass, a.player))
	} else if verdict := f.try(a, out); verdict != engine.Legal {
		f.moves++
		text := fmt.Sprintf("the server allowed #%d's move at (%d,%d), but %s", a.player, a.x, a.y, f.reason(a, verdict))
		out.Emit(game.Event{Kind: "malformed", Player: game.Nobody, Other: game.Nobody, Text: text})
	}
}

// refused reads a refusal, whose words name the player and the field.
func (f follower) refused(rest string, out *game.Output) {
	cause, text, _ := strings.Cut(rest, " ")
	var a attempt
	_, _ = fmt.Sscanf(text, "#%d", &a.player) // What cannot be read stays 0.
	attempted, _, _ := strings.Cut(text, " was refused")
	_, field, _ := strings.Cut(attempted, "(")
	_, err := fmt.Sscanf(field, "%d,%d", &a.x, &a.y)
	if a.pass = err != nil; !f.exists(a.player) {
		return
	}
	e := f.refusal(a, outOfTurn)
	e.Args[2], e.Text = int32(max(slices.Index(causes[:], cause), 0)), text
	out.Emit(e)
}

func (f follower) Snapshot(dst []byte) []byte {
	s := f.settings
	for _, n := range [...]uint32{s.Width, s.Height, s.Players, s.Areas, s.Keyboard} {
		dst = snap.Int(dst, int64(n))
	}
	return snap.Text(dst, f.World.Snapshot(nil))
}

func (f follower) Restore(snapshot []byte) error {
	r, s := snap.NewReader(snapshot), Settings{MaxFields: engine.CeilingFields}
	for _, n := range [...]*uint32{&s.Width, &s.Height, &s.Players, &s.Areas, &s.Keyboard} {
		*n = uint32(r.Int64())
	}
	world := r.Bytes()
	if err := r.Done(); err != nil {
		return fmt.Errorf("restoring a captured game of Gamma: %w", err)
	}
	if s.Batch = s.Players == 0; s != f.settings {
		f.reset(s)
	}
	return f.World.Restore(world)
}
