package rules

import (
	"fmt"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zerozeroseven/wire"
	"example.com/rewind/internal/spectate"
)

// A protocol is one of the two wire formats of the game: ours, or the original's.
type protocol interface {
	// name returns the name that a guest's message asks for, or "".
	name(text string) string
	order(w *World, from *player, msg []byte) order

	greet(w *World, conn game.Conn, out *game.Output)
	complain(conn game.Conn, words string, out *game.Output)
	seated(w *World, p *player, out *game.Output)
	// roster tells that a player has joined, become ready or left.
	roster(w *World, p *player, out *game.Output)
	confirm(p *player, out *game.Output)
	// brief sends a player the whole state of the game, and the time that is left in this phase.
	brief(w *World, to *player, left game.Time, out *game.Output)

	start(dst []byte, w *World, to *player) []byte
	options(dst []byte, w *World, to *player) []byte
	report(dst []byte, w *World, to *player) []byte
	end(dst []byte, w *World, to *player) []byte
}

// lineProtocol is our own wire.
type lineProtocol struct{}

func (lineProtocol) name(text string) string {
	if name, ok := strings.CutPrefix(text, wire.Join+" "); ok {
		return spectate.Name(name)
	}
	return ""
}

func (lineProtocol) order(_ *World, _ *player, msg []byte) order {
	words := wire.Words(msg)
	if len(words) == 0 {
		return order{}
	}
	last := words[len(words)-1]
	if len(words) == 1 && (last == wire.Ready || last == wire.Quit || last == spectate.Request) {
		return order{word: last}
	}
	if last == wire.Final {
		words = words[:len(words)-1]
	}
	if c, ok := wire.ParseChoice(words); ok {
		return order{choice: c, final: last == wire.Final}
	}
	return order{word: wire.Error}
}

func (lineProtocol) greet(_ *World, conn game.Conn, out *game.Output) {
	out.Send(conn, wire.Welcome+"\n")
}

func (lineProtocol) complain(conn game.Conn, words string, out *game.Output) {
	if conn != 0 {
		out.Send(conn, wire.Error+" "+words+"\n")
	}
}

func (lineProtocol) seated(w *World, p *player, out *game.Output) {
	b := fmt.Appendf(out.Begin(p.conn), "%s %d\n", wire.You, p.ID)
	for _, other := range w.players[:len(w.players)-1] {
		b = appendSeat(b, other)
	}
	out.End(b)
}

func appendSeat(dst []byte, p *player) []byte {
	state := "waiting"
	if p.Ready {
		state = wire.Ready
	}
	return fmt.Appendf(dst, "%s %d %s %s\n", wire.Seat, p.ID, state, p.Name)
}

func (lineProtocol) roster(w *World, p *player, out *game.Output) {
	line := appendSeat(nil, p)
	if p.conn == 0 {
		line = fmt.Appendf(nil, "%s %d\n", wire.Left, p.ID)
	}
	w.tell(out, func(dst []byte, _ *World, _ *player) []byte { return append(dst, line...) })
}

func (lineProtocol) confirm(p *player, out *game.Output) {
	switch {
	case p.conn == 0:
	case p.final:
		out.Send(p.conn, fmt.Sprintln(wire.Chosen, p.choice, wire.Final))
	default:
		out.Send(p.conn, fmt.Sprintln(wire.Chosen, p.choice))
	}
}

func (v lineProtocol) brief(w *World, to *player, left game.Time, out *game.Output) {
	b := fmt.Appendf(out.Begin(to.conn), "%s\n%s %d\n", wire.Welcome, wire.You, to.ID)
	for _, p := range w.players {
		b = fmt.Appendf(appendSeat(b, p), "%s %d %s %d\n", wire.Holds, p.ID, gun(p), p.Shields)
	}
	if w.phase == choosing {
		b = appendRound(b, w.round, left, to)
	} else if w.phase >= ending {
		b = v.end(b, w, to)
	}
	out.End(b)
}

func gun(p *player) string {
	switch {
	case !p.alive():
		return wire.Dead
	case p.Loaded:
		return wire.Loaded
	}
	return wire.Empty
}

func (lineProtocol) start(dst []byte, w *World, _ *player) []byte {
	return fmt.Appendf(dst, "%s %d\n", wire.Start, w.settings.Countdown)
}

func (lineProtocol) options(dst []byte, w *World, to *player) []byte {
	return appendRound(dst, w.round, w.settings.Window, to)
}

func appendRound(dst []byte, round int, left game.Time, to *player) []byte {
	return fmt.Appendf(dst, "%s %d %d %s %d\n", wire.Round, round, left, gun(to), to.Shields)
}

func (lineProtocol) report(dst []byte, w *World, _ *player) []byte {
	dst = fmt.Appendf(dst, "%s %d\n", wire.Seven, w.round)
	for _, p := range w.players {
		if p.Did.Action != wire.None {
			dst = fmt.Appendf(dst, "%s %d %s\n", wire.Did, p.ID, p.Did)
		}
	}
	for _, p := range w.players {
		if p.Died == w.round {
			dst = fmt.Appendf(dst, "%s %d\n", wire.Died, p.ID)
		}
	}
	return appendIDs(dst, wire.Alive, w.living())
}

func (lineProtocol) end(dst []byte, w *World, _ *player) []byte {
	living := w.living()
	return appendIDs(dst, wire.Over+" "+[...]string{"nobody", "winner", "draw"}[min(len(living), 2)], living)
}

func appendIDs(dst []byte, words string, ids []game.Player) []byte {
	dst = append(dst, words...)
	for _, id := range ids {
		dst = fmt.Appendf(dst, " %d", id)
	}
	return append(dst, '\n')
}
