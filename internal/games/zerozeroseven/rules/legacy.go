package rules

import (
	"bytes"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zerozeroseven/wire"
	"example.com/rewind/internal/spectate"
)

// legacyProtocol is the original's wire. Its client treats any unexpected message as the
// start of the next phase, so we send only the messages that the original has.
type legacyProtocol struct{}

func (legacyProtocol) complain(game.Conn, string, *game.Output)       {}
func (legacyProtocol) confirm(*player, *game.Output)                  {}
func (legacyProtocol) brief(*World, *player, game.Time, *game.Output) {}

// greet sends the roster, as the original does. Our own clients know the wire by it.
func (legacyProtocol) greet(w *World, conn game.Conn, out *game.Output) {
	if !w.settings.SilentWelcome {
		out.End(wire.AppendRoster(out.Begin(conn), w.rivals()))
	}
}

func (legacyProtocol) name(text string) string { return wire.LegacyName(spectate.Name(text)) }

func (legacyProtocol) order(w *World, from *player, msg []byte) order {
	switch {
	case w.phase == lobby && bytes.IndexByte(msg, byte(from.ID)) >= 0:
		return order{word: wire.Ready}
	case w.phase == lobby || len(msg) == 0:
		return order{}
	}
	return order{choice: wire.LegacyChoice(msg, from.ID)}
}

func (legacyProtocol) seated(_ *World, p *player, out *game.Output) {
	out.End(wire.AppendID(out.Begin(p.conn), p.ID, 2))
}

func (w *World) rivals() []wire.Rival {
	rivals := make([]wire.Rival, len(w.players))
	for i, p := range w.players {
		rivals[i] = p.Rival
	}
	return rivals
}

func (legacyProtocol) roster(w *World, _ *player, out *game.Output) {
	roster := wire.AppendRoster(nil, w.rivals())
	w.tell(out, func(dst []byte, _ *World, _ *player) []byte { return append(dst, roster...) })
	for _, conn := range w.hub.Guests() {
		out.End(append(out.Begin(conn), roster...))
	}
}

func (legacyProtocol) start(dst []byte, _ *World, to *player) []byte {
	return wire.AppendID(dst, to.ID, 10)
}

func (legacyProtocol) options(dst []byte, _ *World, to *player) []byte {
	return wire.AppendOptions(dst, to.Rival)
}

func (legacyProtocol) report(dst []byte, w *World, to *player) []byte {
	return wire.AppendReport(dst, w.round, w.rivals(), to.ID)
}

func (legacyProtocol) end(dst []byte, w *World, to *player) []byte {
	var winner game.Player // The client takes 0 for nobody.
	if p := w.winner(); p != nil {
		winner = p.ID
	}
	return wire.AppendID(wire.AppendID(dst, to.ID, 10), winner, 1)
}
