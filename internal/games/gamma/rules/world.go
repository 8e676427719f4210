package rules

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/wire"
	"example.com/rewind/internal/spectate"
)

type phase uint8

const (
	lobby phase = iota // Seats are free, or no B line has come.
	playing
	over
)

// A World is one game of Gamma.
type World struct {
	settings Settings
	board    *engine.Board // Nil in a batch game before its B line.
	phase    phase
	seats    []seat
	current  engine.Player
	moves    int64
	lines    int64 // Of the script, so far.
	winner   string
	hub      *spectate.Hub
}

// A seat is free while it has no name. Its connection is 0 once that has left.
type seat struct {
	conn game.Conn
	name string
}

// New returns a game before its first step.
func New(s Settings) (*World, error) {
	w := &World{settings: s, seats: make([]seat, s.seats())}
	w.hub = spectate.NewHub(w, fieldsKey)
	if s.Batch {
		return w, nil
	}
	var err error
	w.board, err = engine.New(s.Spec, s.MaxFields)
	return w, err
}

// Board returns the board, to be read; nil if there is none yet.
func (w *World) Board() *engine.Board { return w.board }

// Step implements [game.Machine].
func (w *World) Step(_ game.Time, in game.Input, _ game.Dice, out *game.Output) {
	w.hub.Begin()
	switch at := w.seatOf(in.Conn); {
	case in.Conn <= game.Terminal:
	case in.Kind == game.Connect:
		w.connect(in.Conn, out)
	case in.Kind == game.Disconnect:
		w.leave(in.Conn, out)
	case in.Kind == game.Takeover && at >= 0 && !w.settings.Batch:
		w.greet(in.Conn, out)
		w.brief(at, out)
	case in.Kind != game.Message:
	case at >= 0 && w.settings.Batch:
		w.runLine(in.Conn, in.Data, out)
	case at >= 0:
		w.obey(at, wire.ParseLine(in.Data), out)
	case w.hub.IsGuest(in.Conn):
		w.admit(in.Conn, wire.ParseLine(in.Data), out)
	}
	w.hub.Flush(out)
}

func (w *World) connect(conn game.Conn, out *game.Output) {
	switch {
	case w.Client(conn).Role != game.Gone:
	case w.settings.Batch && w.seats[0].name == "":
		w.seats[0] = seat{conn, "script"}
	default:
		w.hub.Arrive(conn)
		w.greet(conn, out)
	}
}

func (w *World) greet(conn game.Conn, out *game.Output) {
	if s := w.settings; !s.Batch {
		out.End(fmt.Appendf(out.Begin(conn), "%s %d %d %d %d\n", wire.Welcome, s.Width, s.Height, s.Players, s.Areas))
	}
}

// seatOf returns the seat of a connection, or -1.
func (w *World) seatOf(conn game.Conn) int {
	return slices.IndexFunc(w.seats, func(s seat) bool { return s.conn == conn && conn != 0 })
}

// seatFor returns the seat from which a player plays.
func (w *World) seatFor(p engine.Player) int {
	if w.settings.Batch || uint32(p) <= w.settings.shared() {
		return 0
	}
	return int(uint32(p) - w.settings.shared())
}

// playerAt returns the first player of a seat.
func (w *World) playerAt(at int) engine.Player {
	if at == 0 {
		return 1
	}
	return engine.Player(w.settings.shared() + uint32(at))
}

// name returns what a player is called; "" while their seat is free.
func (w *World) name(p engine.Player) string {
	at := w.seatFor(p)
	if w.settings.Batch || at == 0 && w.settings.Keyboard > 1 {
		return fmt.Sprint("player ", p)
	}
	return w.seats[at].name
}

// finish ends the game: most fields wins, and equal leaders share the win.
func (w *World) finish(out *game.Output) {
	w.phase, w.current = over, 0
	line, names := []byte(wire.Over), []string(nil)
	e := game.Event{Kind: EventEnd, Player: game.Nobody, Other: game.Nobody, Mark: game.Notable, Text: "nobody wins"}
	if w.board != nil {
		for _, p := range w.board.Leaders() {
			line, names = fmt.Appendf(line, " %d", p), append(names, w.name(p))
			e.Args[0] = int32(w.board.Busy(p))
		}
	}
	const mostNamed = 16
	if len(names) > mostNamed {
		names = append(names[:mostNamed], fmt.Sprintf("%d more", len(names)-mostNamed))
	}
	if w.winner = strings.Join(names, " and "); w.winner != "" {
		e.Text = fmt.Sprintf("%s won with %s", w.winner, count(int64(e.Args[0]), "field"))
	}
	if !w.settings.Batch {
		w.tell(out, "%s\n", line)
	}
	w.hub.Announce(out, e)
}

// Due implements [game.Machine].
func (*World) Due() game.Time { return game.Never }

// Status implements [game.Machine].
func (w *World) Status() game.Status {
	status := game.Status{Turn: w.moves, Over: w.phase == over, Winner: w.winner}
	status.Quit = status.Over && !slices.ContainsFunc(w.seats, func(s seat) bool { return s.conn != 0 })
	return status
}

// Client implements [game.Machine].
func (w *World) Client(conn game.Conn) game.Client {
	if at := w.seatOf(conn); at >= 0 {
		client := game.Client{Role: game.Playing, Player: game.Nobody, Team: w.seats[at].name}
		if !w.settings.Batch {
			client.Player = number(w.playerAt(at))
			client.Waiting = w.phase != playing || w.seatFor(w.current) != at
		}
		return client
	}
	return w.hub.Client(conn)
}
