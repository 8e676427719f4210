package rules

import (
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/spectate"
)

type phase uint8

const (
	unmade phase = iota // The galaxy is drawn by the timer at time 0.
	lobby
	playing
	over
)

// A World is one game of Gal4Xy.
type World struct {
	settings Settings
	hub      *spectate.Hub

	phase   phase
	turn    int
	due     game.Time
	sectors [wire.Sectors]sector
	players []player // By seat, from index 0.
}

// Only one player can have ships in place in a sector, since whoever arrives fights them.
type sector struct {
	wire.Planet // Its income is 0 where there is none.

	owner  game.Player // 0 for nobody.
	bonus  int
	holder game.Player // Whose the ships are, or 0 if there are none.
	ships  wire.Fleet
}

func (s *sector) hasPlanet() bool { return s.Income > 0 }

// knowledge is what a player's map notes of a sector.
type knowledge uint8

const (
	unexplored knowledge = iota
	tied
	explored
)

type player struct {
	id     game.Player
	name   string // "" while the seat is free.
	symbol byte
	key    int       // Lets them return.
	conn   game.Conn // 0 while absent.

	dumb, ended, out, won bool

	home     wire.Sector
	treasury int
	knows    [wire.Sectors]knowledge
	sent     [wire.Sectors]wire.Fleet // By target.
}

// New returns a game before its first step.
func New(s Settings) *World {
	w := &World{settings: s, players: make([]player, s.Seats)}
	w.hub = spectate.NewHub(w)
	for i := range w.players {
		w.players[i] = player{id: game.Player(i + 1), symbol: wire.Symbols[i], home: wire.Nowhere}
	}
	return w
}

// A step is the world with what one step needs.
type step struct {
	*World

	now  game.Time
	dice game.Dice
	out  *game.Output
}

// Step implements [game.Machine].
func (w *World) Step(now game.Time, in game.Input, dice game.Dice, out *game.Output) {
	w.hub.Begin()
	s := step{w, now, dice, out}
	switch p := w.playerOn(in.Conn); {
	case w.phase == unmade:
		s.generate()
		w.phase, w.due = lobby, game.Never
	case in.Kind == game.Timer:
		s.timeUp()
	case in.Conn <= game.Terminal:
	case in.Kind == game.Connect && w.Client(in.Conn).Role == game.Gone:
		w.hub.Arrive(in.Conn)
		s.greet(in.Conn)
	case in.Kind == game.Disconnect:
		s.leave(in.Conn)
	case in.Kind == game.Takeover && p != nil:
		p.ended = false
		s.greet(in.Conn)
		s.brief(p)
	case in.Kind != game.Message:
	case p != nil:
		s.obey(p, wire.ParseLine(string(in.Data)))
	case w.hub.IsGuest(in.Conn):
		s.admit(in.Conn, wire.ParseLine(string(in.Data)))
	}
	if w.phase == playing && w.allEnded() {
		s.resolve()
	}
	w.hub.Flush(out)
}

// allEnded reports whether every connected player has ended the turn. If nobody is
// connected, only the timeout ends it.
func (w *World) allEnded() bool {
	return w.find(func(p *player) bool { return p.awaited() }) == nil &&
		w.find(func(p *player) bool { return p.ended && p.conn != 0 }) != nil
}

func (p *player) awaited() bool { return p.conn != 0 && !p.out && !p.ended }

func (w *World) find(match func(*player) bool) *player {
	for i := range w.players {
		if match(&w.players[i]) {
			return &w.players[i]
		}
	}
	return nil
}

func (w *World) player(id game.Player) *player { return &w.players[id-1] }

func (w *World) playerOn(conn game.Conn) *player {
	return w.find(func(p *player) bool { return p.conn == conn && conn != 0 })
}

// planetsOf lists a player's planets in sector order; those of 0 are the unowned ones.
func (w *World) planetsOf(id game.Player) []wire.Sector {
	var planets []wire.Sector
	for at := range w.sectors {
		if s := &w.sectors[at]; s.owner == id && s.hasPlanet() {
			planets = append(planets, wire.Sector(at))
		}
	}
	return planets
}

// shipsOf counts a player's ships, in place and under way.
func (w *World) shipsOf(p *player) int {
	ships := 0
	for at := range w.sectors {
		if ships += p.sent[at].Total(); w.sectors[at].holder == p.id {
			ships += w.sectors[at].ships.Total()
		}
	}
	return ships
}

func (w *World) winners() string {
	var names []string
	for i := range w.players {
		if w.players[i].won {
			names = append(names, w.players[i].name)
		}
	}
	return strings.Join(names, " and ")
}

// Due implements [game.Machine].
func (w *World) Due() game.Time { return w.due }

// Status implements [game.Machine].
func (w *World) Status() game.Status {
	status := game.Status{Turn: int64(w.turn), Rate: int64(Second), Over: w.phase == over}
	if status.Over {
		status.Winner, status.Quit = w.winners(), w.find(func(p *player) bool { return p.conn != 0 }) == nil
	}
	return status
}

// Client implements [game.Machine].
func (w *World) Client(conn game.Conn) game.Client {
	if p := w.playerOn(conn); p != nil {
		return game.Client{Role: game.Playing, Player: p.id, Team: p.name, Waiting: w.phase != playing || !p.awaited()}
	}
	return w.hub.Client(conn)
}
