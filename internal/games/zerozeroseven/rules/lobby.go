package rules

import (
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zerozeroseven/wire"
	"example.com/rewind/internal/spectate"
)

// seat adds a player with the lowest free id.
func (w *World) seat() *player {
	p := &player{Rival: wire.Rival{ID: 1, Hand: wire.Fresh}}
	for w.player(p.ID) != nil {
		p.ID++
	}
	w.players = append(w.players, p)
	return p
}

// complete reports whether the game can start.
func (w *World) complete() bool {
	return len(w.players) >= max(2, w.settings.Bots+w.settings.Players) &&
		w.find(func(p *player) bool { return !p.Ready }) == nil
}

// admit handles the first message of a connection.
func (w *World) admit(conn game.Conn, msg []byte, out *game.Output) {
	text := strings.Trim(string(msg), " \t\r\n")
	switch name := w.protocol.name(text); {
	case text == "":
	case text == spectate.Greeting:
		if w.settings.Legacy {
			out.Send(conn, "\n") // It may have been sent rosters, which end no line.
		}
		w.hub.Join(conn, spectate.Public)
	case name == "":
		w.protocol.complain(conn, "say join NAME to play, or GRAPHIC to watch", out)
	case w.phase != lobby:
		w.turnAway(conn, "the game has started", out)
	case len(w.players) >= w.settings.room():
		w.turnAway(conn, "the game is full", out)
	default:
		w.hub.Admit(conn)
		p := w.seat()
		p.Name, p.conn = name, conn
		w.protocol.seated(w, p, out)
		w.protocol.roster(w, p, out)
		w.hub.Announce(out, p.event(EventJoin, "joined"))
	}
}

func (w *World) turnAway(conn game.Conn, reason string, out *game.Output) {
	w.protocol.complain(conn, reason, out)
	w.hub.TurnAway(conn, out)
}

// An order is what a player's message means, on either wire.
type order struct {
	word   string // wire.Ready, wire.Quit, spectate.Request, wire.Error, or "".
	choice wire.Choice
	final  bool
}

func (w *World) obey(p *player, o order, out *game.Output) {
	switch conn := p.conn; {
	case o.choice.Action != wire.None:
		w.choose(p, o, out)
	case o.word == wire.Ready && !p.Ready:
		p.Ready = true
		w.protocol.roster(w, p, out)
		w.hub.Announce(out, p.event(EventReady, "is ready"))
	case o.word == spectate.Request:
		if _, streamed := w.hub.Viewer(conn); !streamed {
			w.hub.Join(conn, p.ID)
		}
	case o.word == wire.Quit:
		w.leave(conn, out)
		out.Close(conn)
	case o.word == wire.Error:
		w.protocol.complain(conn, "the commands are ready, load, shield, fire ID, view and quit; a choice may end in final", out)
	}
}

// leave frees a seat in the lobby. In a running game the player stays, and loads in every round.
func (w *World) leave(conn game.Conn, out *game.Output) {
	w.hub.Leave(conn)
	p := w.playerOn(conn)
	if p == nil {
		return
	}
	if p.conn = 0; w.phase == lobby {
		w.players = slices.DeleteFunc(w.players, func(other *player) bool { return other == p })
		w.protocol.roster(w, p, out)
	}
	if w.phase < ending {
		w.hub.Announce(out, p.event(EventLeave, "hung up"))
	}
}

// handOver gives a seat to a new program. It clears the player's choice, and sends the
// whole state of the game.
func (w *World) handOver(p *player, now game.Time, out *game.Output) {
	p.choice, p.final = wire.Choice{}, false
	w.protocol.brief(w, p, w.due-now, out)
}
