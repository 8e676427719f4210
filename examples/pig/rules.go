package main

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/rewind/game"
)

// prompt tells a player to move. The answer is "roll" or "hold".
const prompt = "your move: banked %d, risked %d, goal %d"

// Step is the only place where the state changes.
func (m *machine) Step(_ game.Time, in game.Input, dice game.Dice, out *game.Output) {
	text, who := strings.TrimSpace(string(in.Data)), m.playerOn(in.Conn)
	switch {
	case in.Kind == game.Connect:
		m.Joining = append(m.Joining, in.Conn)
		out.Send(in.Conn, "name?\n")
	case in.Kind == game.Disconnect:
		m.leave(in.Conn, who, out)
	case in.Kind != game.Message:
	case m.stopJoining(in.Conn):
		m.join(in.Conn, text, out)
	case who == game.Nobody:
	case !m.started() || who != m.Current:
		out.Send(in.Conn, "it is not your turn\n")
	case text == "roll":
		m.roll(dice, out)
	case text == "hold":
		m.hold(out)
	default:
		out.Send(in.Conn, "type roll or hold\n")
	}
}

func (m *machine) join(conn game.Conn, name string, out *game.Output) {
	if m.started() {
		out.Send(conn, "the game is full\n")
		out.Close(conn)
		return
	}
	m.Seats = append(m.Seats, player{Conn: conn, Name: cmp.Or(strings.ToValidUTF8(name, "?"), "anonymous")})
	out.Send(conn, "welcome\n")
	if m.started() {
		m.askForMove(out)
	}
}

// leave frees a seat before the game has started. After that, it ends the game without a winner.
func (m *machine) leave(conn game.Conn, who game.Player, out *game.Output) {
	switch m.stopJoining(conn); {
	case who == game.Nobody:
	case m.started():
		m.Seats[who].Conn = 0
		m.end("a player left", out)
	default:
		m.Seats = append(m.Seats[:who], m.Seats[who+1:]...)
	}
}

func (m *machine) roll(dice game.Dice, out *game.Output) {
	p := &m.Seats[m.Current]
	m.Moves++
	m.Die = 1 + dice.Draw("die", 6)
	out.Send(p.Conn, fmt.Sprintf("rolled %d\n", m.Die))
	if m.Die == 1 {
		m.emit(out, "bust", game.Setback, p.Risked, "rolled a 1 and lost %d points")
		m.nextPlayer(out)
		return
	}
	p.Risked += m.Die
	m.emit(out, "roll", game.Routine, m.Die, "rolled a %d")
	m.askForMove(out)
}

func (m *machine) hold(out *game.Output) {
	p := &m.Seats[m.Current]
	m.Moves++
	p.Banked += p.Risked
	out.Send(p.Conn, fmt.Sprintf("banked %d\n", p.Banked))
	m.emit(out, "hold", game.Notable, p.Risked, "banked %d points")
	if p.Banked < m.Goal {
		m.nextPlayer(out)
		return
	}
	p.Risked, m.Winner = 0, p.Name
	m.end(p.Name+" wins", out)
}

func (m *machine) nextPlayer(out *game.Output) {
	m.Seats[m.Current].Risked = 0
	m.Current = (m.Current + 1) % game.Player(len(m.Seats))
	m.askForMove(out)
}

func (m *machine) askForMove(out *game.Output) {
	p := m.Seats[m.Current]
	out.Send(p.Conn, fmt.Sprintf(prompt+"\n", p.Banked, p.Risked, m.Goal))
}

func (m *machine) end(why string, out *game.Output) {
	m.Over = true
	for i, p := range m.Seats {
		if p.Conn != 0 {
			out.Send(p.Conn, "game over: "+why+"\n")
			out.Close(p.Conn)
			m.Seats[i].Conn = 0
		}
	}
}

// emit reports what the current player did. Events appear in log, in the window, and to the explainer.
func (m *machine) emit(out *game.Output, kind string, mark game.Mark, points int, format string) {
	name := m.Seats[m.Current].Name
	out.Emit(game.Event{
		Kind: kind, Mark: mark, Player: m.Current, Other: game.Nobody, Team: name,
		Args: [4]int32{int32(points)}, Text: name + " " + fmt.Sprintf(format, points),
	})
}
