package rules

import (
	"fmt"
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/wire"
)

// Answer runs an m, g, b, f or q command of batch mode, and returns what it prints.
func Answer(b *engine.Board, c *wire.Command) int64 {
	switch p := engine.Player(c.Args[0]); c.Letter {
	case 'm':
		return bit(b.Move(p, c.Args[1], c.Args[2]) == engine.Legal)
	case 'g':
		return bit(b.Golden(p, c.Args[1], c.Args[2]) == engine.Legal)
	case 'b':
		return b.Busy(p)
	case 'f':
		return b.Free(p)
	default:
		return bit(b.GoldenPossible(p))
	}
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// runLine answers one line of a script, as the course's program would. What
// that prints on standard error comes as a line that starts with ERROR.
func (w *World) runLine(conn game.Conn, text []byte, out *game.Output) {
	w.lines++
	reply := func(n int64) { out.End(append(strconv.AppendInt(out.Begin(conn), n, 10), '\n')) }
	switch c := wire.ParseCommand(text); {
	case c.Letter == wire.Ignored:
	case c.Letter == 'B' && w.board == nil && c.Spec().Check(w.settings.MaxFields) == nil:
		w.board, _ = engine.New(c.Spec(), w.settings.MaxFields) // Checked above.
		w.phase = playing
		out.End(fmt.Appendf(out.Begin(conn), "OK %d\n", w.lines))
		w.hub.Announce(out, game.Event{Kind: EventStart, Player: game.Nobody, Other: game.Nobody, Text: "a batch game starts"})
	case w.board == nil || c.Letter == wire.Invalid || c.Letter == 'B' || c.Letter == 'I':
		out.End(fmt.Appendf(out.Begin(conn), "ERROR %d\n", w.lines))
		w.hub.Announce(out, w.badLine(c, text))
	case c.Letter == 'p':
		b := out.Begin(conn)
		for piece := range w.board.Text() {
			b = append(b, piece...)
		}
		out.End(b)
	case c.Letter == 'm' || c.Letter == 'g':
		a := attempt{player: engine.Player(c.Args[0]), x: c.Args[1], y: c.Args[2], golden: c.Letter == 'g'}
		verdict := w.try(a, out)
		if verdict != engine.Legal && (!out.Mute || w.hub.Watched()) {
			w.hub.Announce(out, w.refusal(a, verdict))
		}
		reply(bit(verdict == engine.Legal))
	default:
		reply(Answer(w.board, &c))
	}
}

func (w *World) badLine(c wire.Command, text []byte) game.Event {
	var fault string
	switch start := c.Letter == 'B' || c.Letter == 'I'; {
	case c.Letter == wire.Invalid && wire.Arity(text[0]) < 0:
		fault = "its first byte is not one of B, I, m, g, b, f, q, p and #"
	case c.Letter == wire.Invalid:
		fault = fmt.Sprintf("%c takes %s from 0 to 4294967295, each after white space", text[0], count(int64(wire.Arity(text[0])), "number"))
	case start && w.board != nil:
		fault = "a game has already started"
	case !start:
		fault = "no game has started yet"
	default:
		fault = "the board does not fit the terminal"
		if err := c.Spec().Check(w.settings.MaxFields); err != nil {
			fault = err.Error()
		}
	}
	return game.Event{
		Kind: EventBadLine, Player: game.Nobody, Other: game.Nobody, Mark: game.Setback,
		Text: fmt.Sprintf("line %d, %+.40q, is an error: %s", w.lines, text, fault),
	}
}
