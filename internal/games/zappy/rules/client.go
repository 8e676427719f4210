package rules

import (
	"maps"
	"math/bits"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// maxLinesBeforeStart is how many lines are kept of a client that speaks before /start: a
// team name and a full queue.
const maxLinesBeforeStart = 1 + wire.QueueLimit

// A client is an open connection.
type client struct {
	conn   game.Conn
	role   game.Role
	player *player  // While it plays.
	early  []string // What it said before its WELCOME.
}

func (w *World) seat(conn game.Conn) **player { return &w.seats[int(conn)&(len(w.seats)-1)] }

// seated returns the player on a connection, if it is in the cache.
func (w *World) seated(conn game.Conn) *player {
	if p := *w.seat(conn); p != nil && p.conn == conn {
		return p
	}
	return nil
}

// cache adds a player to the cache, which it keeps twice as large as the number of players.
func (w *World) cache(p *player) {
	if len(w.seats) < 2*len(w.players) {
		w.seats = make([]*player, 1<<bits.Len(uint(2*len(w.players))))
	}
	*w.seat(p.conn) = p
}

// forget drops a player's connection.
func (w *World) forget(p *player) {
	delete(w.clients, p.conn)
	*w.seat(p.conn) = nil
}

// Client implements [game.Machine].
func (w *World) Client(conn game.Conn) game.Client {
	p := w.seated(conn)
	if p == nil {
		switch c := w.clients[conn]; {
		case c == nil:
			return game.Client{Player: game.Nobody}
		case c.player == nil:
			return game.Client{Role: c.role, Player: game.Nobody, Waiting: w.held}
		default:
			p = c.player
		}
	}
	return game.Client{
		Role: game.Playing, Player: p.id, Team: w.settings.Teams[p.team], Waiting: p.queued > 0 || p.ritual != nil,
		// It is too young to have eaten all its food, so it has given it away.
		Resigned: p.inventory[wire.Food] == 0 && w.now-p.born < wire.StartingFood*mealTime && !w.noHunger,
	}
}

// Vacancies implements [game.Nursery].
func (w *World) Vacancies(team string) int {
	index := slices.Index(w.settings.Teams, team)
	switch {
	case w.over || team != "" && index < 0:
		return 0
	case !w.drawn && team == "":
		return w.settings.Slots * len(w.settings.Teams)
	case !w.drawn:
		return w.settings.Slots
	case team == "":
		return len(w.eggs)
	}
	return len(w.nests[index])
}

func (w *World) connect(conn game.Conn) {
	if conn <= game.Terminal || w.clients[conn] != nil {
		return
	}
	w.clients[conn] = &client{conn: conn, role: game.Joining}
	if w.settings.Verbose {
		w.printf("New connection %d", conn)
	}
	if !w.held {
		w.out.Send(conn, wire.Welcome+"\n")
	}
}

// conns returns the open connections in rising number.
func (w *World) conns() []game.Conn { return slices.Sorted(maps.Keys(w.clients)) }

// start begins a game that --auto-start off has held.
func (w *World) start() {
	w.held = false
	for _, conn := range w.conns() {
		c := w.clients[conn]
		w.out.Send(conn, wire.Welcome+"\n")
		for _, line := range c.early {
			w.hear(c, []byte(line))
		}
		c.early = nil
	}
}

func (w *World) hear(c *client, line []byte) {
	switch {
	case c.player != nil:
		w.cache(c.player)
		w.receive(c.player, line)
	case c.role == game.Spectating:
		w.answer(c.conn, line)
	case !w.held:
		w.handshake(c, wire.Trim(line))
	case len(c.early) < maxLinesBeforeStart:
		c.early = append(c.early, string(line))
	}
}

// handshake makes a connection a GUI or a player. A refusal leaves it open.
func (w *World) handshake(c *client, name []byte) {
	team := slices.IndexFunc(w.settings.Teams, func(team string) bool { return team == string(name) })
	var refusal view.Reason
	switch {
	case string(name) == wire.Graphic:
		w.spectate(c)
		return
	case team < 0:
		refusal = view.NoSuchTeam
	case w.over:
		refusal = view.GameOver
	case len(w.nests[team]) == 0 || w.nextPlayer == maxNumber:
		refusal = view.NoEgg
	default:
		w.hatch(c, team)
		return
	}
	w.out.Send(c.conn, "ko\n")
	if !w.out.Mute {
		e := nobodys(view.JoinRefused, view.Nowhere, args(int(c.conn), 0, 0, int(refusal)))
		e.Text = string(clip(name))
		w.emit(e)
	}
}

// disconnect forgets a connection. Its player dies; the reason is empty if it hung up itself.
func (w *World) disconnect(conn game.Conn, reason []byte) {
	c := w.clients[conn]
	switch {
	case c == nil:
	case c.player != nil && len(reason) > 0:
		w.die(c.player, view.CutOff, string(reason))
	case c.player != nil:
		w.die(c.player, view.HungUp, "")
	default:
		delete(w.clients, conn)
		if i, found := slices.BinarySearch(w.guis, conn); found {
			w.guis = slices.Delete(w.guis, i, i+1)
		}
	}
}
