package rules

import (
	"bytes"
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/wire"
	"example.com/rewind/internal/spectate"
)

// maxPrinted is the largest board, in fields, that a player can have printed.
const maxPrinted = 10_000

// tell sends a line to every seat.
func (w *World) tell(out *game.Output, format string, args ...any) {
	first := true
	for _, s := range w.seats {
		switch {
		case s.conn == 0:
		case first:
			out.End(fmt.Appendf(out.Begin(s.conn), format, args...))
			first = false
		default:
			out.Repeat(s.conn)
		}
	}
}

func complain(conn game.Conn, words string, out *game.Output) {
	out.Send(conn, wire.Error+" "+words+"\n")
}

// admit handles the first line of a connection.
func (w *World) admit(conn game.Conn, line wire.Line, out *game.Output) {
	free := slices.IndexFunc(w.seats, func(s seat) bool { return s.name == "" })
	switch name := spectate.Name(line.Rest); {
	case line.Word == "":
	case line.Word == spectate.Greeting:
		w.hub.Join(conn, spectate.Public)
	case line.Word != wire.Join || name == "":
		complain(conn, "say join NAME to play, or GRAPHIC to watch", out)
	case free < 0 || w.phase != lobby:
		complain(conn, "every seat is taken", out)
		w.hub.TurnAway(conn, out)
	default:
		w.hub.Admit(conn)
		w.sit(free, seat{conn, name}, out)
	}
}

func (w *World) sit(at int, s seat, out *game.Output) {
	p := w.playerAt(at)
	w.tell(out, "%s %d %s\n", wire.Seat, p, s.name)
	w.seats[at] = s
	w.brief(at, out)
	w.hub.Announce(out, w.event(EventJoin, p))
	if !slices.ContainsFunc(w.seats, func(s seat) bool { return s.name == "" }) {
		w.start(out)
		w.nextTurn(out)
	}
}

func (w *World) start(out *game.Output) {
	w.phase = playing
	w.hub.Announce(out, game.Event{Kind: EventStart, Player: game.Nobody, Other: game.Nobody, Text: "every seat is taken, and the game starts"})
}

// brief tells a seat who it is, and the whole position.
func (w *World) brief(at int, out *game.Output) {
	b := fmt.Appendf(out.Begin(w.seats[at].conn), "%s %d\n", wire.You, w.playerAt(at))
	for i, s := range w.seats {
		if s.name != "" {
			b = fmt.Appendf(b, "%s %d %s\n", wire.Seat, w.playerAt(i), s.name)
		}
	}
	for f := range w.board.Held() {
		b = fmt.Appendf(b, "%s %d %d %d\n", wire.Field, f.Owner, f.X, f.Y)
	}
	if w.phase == playing {
		b = append(b, w.turnLine()...)
	}
	out.End(b)
}

func (w *World) turnLine() string {
	p := w.current
	return fmt.Sprintf("%s %d %d %d %d\n", wire.Turn, p, w.board.Busy(p), w.board.Free(p), bit(w.board.GoldenPossible(p)))
}

// nextTurn asks the next player who is present and can move, or ends the game.
// Whoever has not moved yet can move, so the search is short however many play.
func (w *World) nextTurn(out *game.Output) {
	p := w.current
	for range w.settings.Players {
		p = p%engine.Player(w.settings.Players) + 1
		if w.seats[w.seatFor(p)].conn != 0 && w.board.CanMove(p) {
			w.current = p
			w.tell(out, "%s", w.turnLine())
			return
		}
	}
	w.finish(out)
}

// obey handles a line from a seat.
func (w *World) obey(at int, line wire.Line, out *game.Output) {
	conn := w.seats[at].conn
	switch word, bare := line.Word, line.Count == 0; {
	case word == "":
	case (word == wire.Move || word == wire.Golden) && line.Count == 2, word == wire.Pass && bare:
		w.act(at, line, out)
	case word == wire.Board && bare:
		w.print(conn, out)
	case word == spectate.Request && bare:
		if _, streamed := w.hub.Viewer(conn); !streamed {
			w.hub.Join(conn, number(w.playerAt(at)))
		}
	case word == wire.Quit && bare:
		w.leave(conn, out)
		out.Close(conn)
	default:
		complain(conn, "the commands are move X Y, golden X Y, pass, board, view and quit", out)
	}
}

func (w *World) print(conn game.Conn, out *game.Output) {
	if w.settings.Fields() > maxPrinted {
		complain(conn, fmt.Sprintf("a board of more than %d fields is not printed", maxPrinted), out)
		return
	}
	var text []byte
	for piece := range w.board.Text() {
		text = append(text, piece...)
	}
	b := out.Begin(conn)
	for row := range bytes.Lines(text) {
		b = append(append(b, wire.Row+" "...), row...)
	}
	out.End(b)
}

// act makes a move or passes, if it is the seat's turn.
func (w *World) act(at int, line wire.Line, out *game.Output) {
	a := attempt{player: w.current, x: line.Args[0], y: line.Args[1], golden: line.Word == wire.Golden, pass: line.Word == wire.Pass}
	verdict := engine.Legal
	switch {
	case w.phase != playing || w.seatFor(w.current) != at:
		a.player, verdict = w.playerAt(at), outOfTurn
	case a.pass:
		w.moves++
		w.hub.Announce(out, w.event(EventPass, a.player))
		w.tell(out, "%s %d\n", wire.Passed, a.player)
	default:
		if verdict = w.try(a, out); verdict == engine.Legal && a.golden {
			w.tell(out, "%s %d %d %d\n", wire.Took, a.player, a.x, a.y)
		} else if verdict == engine.Legal {
			w.tell(out, "%s %d %d %d\n", wire.Moved, a.player, a.x, a.y)
		}
	}
	if verdict == engine.Legal {
		w.nextTurn(out)
		return
	}
	e := w.refusal(a, verdict)
	w.hub.Announce(out, e)
	out.End(fmt.Appendf(out.Begin(w.seats[at].conn), "%s %s %s\n", wire.Refused, causes[verdict], e.Text))
}

// leave frees a seat in the lobby. In a game, the player is skipped from now on.
func (w *World) leave(conn game.Conn, out *game.Output) {
	at := w.seatOf(conn)
	w.hub.Leave(conn)
	if at < 0 {
		return
	}
	if w.phase == playing && at == 0 && w.settings.Keyboard > 0 || w.settings.Batch {
		w.finish(out)
	}
	w.seats[at].conn = 0
	if w.phase == over {
		return
	}
	w.hub.Announce(out, w.event(EventLeave, w.playerAt(at)))
	w.tell(out, "%s %d\n", wire.Left, w.playerAt(at))
	if w.phase == lobby {
		w.seats[at] = seat{}
	} else if w.seatFor(w.current) == at {
		w.nextTurn(out)
	}
}
