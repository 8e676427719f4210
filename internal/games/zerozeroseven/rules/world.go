package rules

import (
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zerozeroseven/wire"
	"example.com/rewind/internal/spectate"
)

type phase uint8

const (
	lobby phase = iota
	pausing
	counting
	choosing
	showing
	ending
	closed
)

var phaseNames = [...]string{"lobby", "pause", "countdown", "choosing", "result", "over", "closed"}

// A World is one game of Zerozeroseven.
type World struct {
	settings Settings
	protocol protocol
	hub      *spectate.Hub

	phase   phase
	due     game.Time
	round   int
	players []*player // In order of joining.
}

type player struct {
	wire.Rival

	conn   game.Conn // 0 for a bot, and for a player who has hung up.
	bot    bool
	choice wire.Choice
	final  bool
}

func (p *player) alive() bool { return p.Died == 0 }

// New returns a game before its first step.
func New(s Settings) *World {
	w := &World{settings: s, protocol: lineProtocol{}, due: game.Never}
	w.hub = spectate.NewHub(w)
	if s.Legacy {
		w.protocol = legacyProtocol{}
	}
	for range s.Bots {
		p := w.seat()
		p.Name, p.bot, p.Ready = fmt.Sprint("bot", p.ID), true, true
	}
	if w.complete() {
		w.due = 0
	}
	return w
}

// Step implements [game.Machine].
func (w *World) Step(now game.Time, in game.Input, dice game.Dice, out *game.Output) {
	w.hub.Begin()
	switch p := w.playerOn(in.Conn); {
	case in.Kind == game.Timer:
		w.advance(now, dice, out)
	case in.Conn <= game.Terminal:
	case in.Kind == game.Connect && w.Client(in.Conn).Role == game.Gone:
		w.hub.Arrive(in.Conn)
		w.protocol.greet(w, in.Conn, out)
	case in.Kind == game.Disconnect:
		w.leave(in.Conn, out)
	case in.Kind == game.Takeover && p != nil:
		w.handOver(p, now, out)
	case in.Kind != game.Message:
	case p != nil:
		w.obey(p, w.protocol.order(w, p, in.Data), out)
	case w.hub.IsGuest(in.Conn):
		w.admit(in.Conn, in.Data, out)
	}
	if w.phase == lobby && w.complete() {
		w.enter(pausing, now)
	}
	w.hub.Flush(out)
}

func (w *World) enter(p phase, now game.Time) {
	w.phase, w.due = p, game.Never
	if p != closed {
		w.due = now + w.settings.length(p)
	}
}

// advance ends the phase whose time is up.
func (w *World) advance(now game.Time, dice game.Dice, out *game.Output) {
	switch {
	case w.phase == lobby || w.phase == closed:
		w.due = game.Never
	case w.phase == pausing:
		w.enter(counting, now)
		w.tell(out, w.protocol.start)
		w.hub.Announce(out, notice(EventStart, game.Routine, "the countdown begins, with %d players", len(w.players)))
	case w.phase == choosing:
		w.enter(showing, now)
		w.resolve(out)
	case w.phase == ending:
		w.enter(closed, now)
	case len(w.living()) < 2 || w.round >= w.settings.Rounds:
		w.enter(ending, now)
		w.finish(out)
	default:
		w.enter(choosing, now)
		w.openWindow(dice, out)
	}
}

// tell sends each connected player what say appends for them.
func (w *World) tell(out *game.Output, say func(dst []byte, w *World, to *player) []byte) {
	for _, p := range w.players {
		if p.conn != 0 {
			out.End(say(out.Begin(p.conn), w, p))
		}
	}
}

func (w *World) find(match func(*player) bool) *player {
	if i := slices.IndexFunc(w.players, match); i >= 0 {
		return w.players[i]
	}
	return nil
}

func (w *World) player(id game.Player) *player {
	return w.find(func(p *player) bool { return p.ID == id })
}

func (w *World) playerOn(conn game.Conn) *player {
	return w.find(func(p *player) bool { return p.conn == conn && conn != 0 })
}

func (w *World) living() []game.Player {
	var ids []game.Player
	for _, p := range w.players {
		if p.alive() {
			ids = append(ids, p.ID)
		}
	}
	return ids
}

// winner returns the one survivor of a game that is over, or nil.
func (w *World) winner() *player {
	if w.phase < ending || len(w.living()) != 1 {
		return nil
	}
	return w.find((*player).alive)
}

// Due implements [game.Machine].
func (w *World) Due() game.Time { return w.due }

// Status implements [game.Machine].
func (w *World) Status() game.Status {
	status := game.Status{Turn: int64(w.round), Rate: int64(Second), Over: w.phase >= ending, Quit: w.phase == closed}
	if p := w.winner(); p != nil {
		status.Winner = p.Name
	}
	return status
}

// Client implements [game.Machine]. The original's client never waits, since it cannot be hurried.
func (w *World) Client(conn game.Conn) game.Client {
	if p := w.playerOn(conn); p != nil {
		waiting := p.Ready && (w.phase != choosing || p.final || !p.alive()) && !w.settings.Legacy
		return game.Client{Role: game.Playing, Player: p.ID, Team: p.Name, Waiting: waiting}
	}
	return w.hub.Client(conn)
}
