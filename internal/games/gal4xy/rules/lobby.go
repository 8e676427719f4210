package rules

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/spectate"
)

// say sends a line to a connection, unless that is 0.
func (s step) say(conn game.Conn, format string, args ...any) {
	if conn != 0 {
		s.out.End(append(fmt.Appendf(s.out.Begin(conn), format, args...), '\n'))
	}
}

// tell sends a line to every player.
func (s step) tell(format string, args ...any) {
	for i := range s.players {
		s.say(s.players[i].conn, format, args...)
	}
}

func (s step) greet(conn game.Conn) {
	line := fmt.Sprint(wire.Welcome, " ", s.settings.Seats, s.settings.Turns)
	for name, on := range s.settings.Each() {
		if *on {
			line += " " + name
		}
	}
	s.say(conn, "%s", line)
}

// admit handles the first line of a connection.
func (s step) admit(conn game.Conn, l wire.Line) {
	switch name := spectate.Name(l.Rest(1)); {
	case len(l) == 0:
	case l[0] == spectate.Greeting:
		s.hub.Join(conn, spectate.Public)
	case l[0] == wire.Join && name != "":
		s.join(conn, name)
	case l[0] == wire.Rejoin && len(l) == 2:
		s.rejoin(conn, l[1])
	default:
		s.say(conn, "%s say join NAME to play, rejoin KEY to return, or GRAPHIC to watch", wire.Error)
	}
}

func (s step) turnAway(conn game.Conn, reason string) {
	s.say(conn, "%s %s", wire.Error, reason)
	s.hub.TurnAway(conn, s.out)
}

func (s step) join(conn game.Conn, name string) {
	free := func(p *player) bool { return p.name == "" }
	p := s.find(free)
	if p == nil {
		s.turnAway(conn, "every seat is taken; a player who has left can return with the seat's key")
		return
	}
	const leastKey = 100_000_000
	// The last digit is the seat, so no two keys are equal.
	p.name, p.key = name, leastKey+10*s.dice.Draw("seat-key", 9*leastKey/10)+int(p.id)
	s.seat(p, conn, "joined")
	if s.find(free) == nil {
		s.start()
		s.turn = 1
		s.openTurn()
	}
}

func (s step) start() {
	s.phase = playing
	s.hub.Announce(s.out, game.Event{Kind: EventStart, Player: game.Nobody, Other: game.Nobody, Text: "every seat is taken, and the game starts"})
}

// rejoin gives a seat back to whoever has its key, even if its old connection is not known to be dead.
func (s step) rejoin(conn game.Conn, key string) {
	p := s.find(func(p *player) bool { return p.name != "" && strconv.Itoa(p.key) == key })
	if p == nil {
		s.turnAway(conn, "no seat has that key")
		return
	}
	if p.conn != 0 {
		s.hub.Leave(p.conn)
		s.out.Close(p.conn)
	}
	s.seat(p, conn, "returned")
}

func (s step) seat(p *player, conn game.Conn, verb string) {
	s.hub.Admit(conn)
	p.conn = conn
	for i := range s.players {
		if other := &s.players[i]; other != p {
			s.say(other.conn, "%s", p.line())
		}
	}
	s.brief(p)
	s.hub.Announce(s.out, p.event(EventJoin, wire.Nowhere, verb))
}

func (p *player) line() string {
	state := "present"
	if p.out {
		state = wire.Out
	} else if p.conn == 0 {
		state = "absent"
	}
	return fmt.Sprintf("%s %d %c %s %s", wire.Player, p.id, p.symbol, state, p.name)
}

// brief tells a player who they are, who else plays, and their position.
func (s step) brief(p *player) {
	s.say(p.conn, "%s %d %d", wire.You, p.id, p.key)
	for i := range s.players {
		if other := &s.players[i]; other.name != "" {
			s.say(p.conn, "%s", other.line())
		}
	}
	if s.phase >= playing {
		s.prompt(p)
	}
}

// leave frees a seat in the lobby. In a game, the player is absent until they return.
func (s step) leave(conn game.Conn) {
	s.hub.Leave(conn)
	p := s.playerOn(conn)
	if p == nil {
		return
	}
	if p.conn = 0; s.phase == over {
		return
	}
	s.hub.Announce(s.out, p.event(EventLeave, wire.Nowhere, "left"))
	if s.phase == lobby {
		p.name, p.key, p.dumb = "", 0, false
		s.tell("%s %d", wire.Left, p.id)
	} else {
		s.tell("%s", p.line())
	}
}

// pickSymbol changes a player's symbol, up to the end of the first turn.
func (s step) pickSymbol(p *player, symbol string) (string, *refusal) {
	switch {
	case len(symbol) != 1 || symbol[0] <= ' ' || symbol[0] > '~':
		return "", refuse("bad-symbol", "a symbol is one printable ASCII character")
	case strings.Contains(wire.Reserved, symbol):
		return "", refuse("symbol-reserved", "the map uses %s for something else", symbol)
	case s.find(func(other *player) bool { return other != p && other.symbol == symbol[0] }) != nil:
		return "", refuse("symbol-taken", "another seat has the symbol %s", symbol)
	case s.turn > 1:
		return "", refuse("symbol-late", "symbols are fixed after the first turn")
	}
	p.symbol = symbol[0]
	s.tell("%s", p.line())
	return "your symbol is " + symbol, nil
}
