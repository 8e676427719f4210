package check

import (
	"fmt"
	"math"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

var (
	joinUntold      = breaks(ruleGUIEvents, "a join is not announced")
	joinToldTwice   = breaks(ruleGUIEvents, "a join is announced twice")
	wrongTeamTold   = breaks(ruleGUIEvents, "pnw names the wrong team")
	toldAfterDeath  = breaks(ruleGUIEvents, "a player that has died is announced again")
	falseDeath      = breaks(ruleGUIEvents, "a death is announced that did not happen")
	starvesUnseen   = breaks(ruleDeath, "the death of a player that starves is not announced")
	starvesUntold   = breaks(ruleDeath, "a player that starves is not told")
	leavesUnseen    = breaks(ruleDisconnect, "a player that hangs up is not announced dead")
	diesAtTheEnd    = breaks(ruleEndAfter, "players die when the game ends")
	bornOffMap      = breaks(ruleJoinSpawn, "a player is born off the map")
	playersMisnamed = breaks(ruleIDs, "players are not numbered from 0 as they join")

	triedJoinTold  = decides(ruleGUIEvents, "a join")
	triedDeathTold = decides(ruleGUIEvents, "a death")
)

// A player is somebody whom a connection or the GUI tells of. One that has both is linked.
// One that only the GUI tells of is a ghost.
type player struct {
	conn game.Conn // Or 0.
	id   int       // Or -1.
	team string

	hello, admission *traffic.Line
	pnw, pdi         *sign
	dead, closed     *traffic.Line
	newborn          bool // The log shows its birth.
	deaf             bool
	crowned          bool // It is known to have the last level.
	muddled          bool // Some line to it was out of step with its commands.
	born, gone       when
	found            int // The latest call of [world.near] to yield it.

	track
	pocket
	level    counter
	acts     []*act // The commands that have no answer yet.
	answer   *traffic.Line
	unshown  []*act // Those that the GUI may yet be told of.
	inbox    []*notice
	seats    []*seat
	call     *act   // The Incantation that has just been accepted.
	lastMove micros // When it may last have come to another tile.
	lastDone micros // When it sent the latest command that ran.
}

func (p *player) linked() bool { return p.conn != 0 && p.id >= 0 }

// present reports whether a player's connection was being read for a whole period.
func (p *player) present(from, to micros) bool {
	return p.conn != 0 && !p.deaf && p.admission.At < from && p.gone.from > to
}

type roster struct {
	byConn  map[game.Conn]*player
	byID    map[int]*player
	living  []*player
	buried  map[int]bool // The numbers of the latest players to die.
	ghosts  int
	nextID  int
	joining []*sign // Each pnw of a ghost that no connection has claimed.
}

func newRoster() roster {
	return roster{byConn: map[game.Conn]*player{}, byID: map[int]*player{}, buried: map[int]bool{}}
}

func (w *world) newPlayer(conn game.Conn, id int) *player {
	p := &player{conn: conn, id: id, born: when{from: -traffic.Forever, to: w.now}, gone: never, admission: &traffic.Line{At: w.now + w.patience}}
	w.beginTrack(p)
	w.living = append(w.living, p)
	return p
}

// playerOn returns the player on a connection. It is made when the connection or the GUI first tells of it.
func (w *world) playerOn(conn game.Conn) *player {
	p := w.byConn[conn]
	if p == nil {
		id := -1
		if seat := w.survey.Seat(conn); seat.Sure && !w.given.strangers[conn] {
			id = int(seat.Player)
		}
		p = w.newPlayer(conn, id)
		w.byConn[conn] = p
	}
	return p
}

// mistaken is called when a player's connection and the GUI disagree. If the log lacks the player's
// join, it was recognised only by what it did, and the likelier cause is that it is another player.
func (w *world) mistaken(p *player) bool {
	if p.hello == nil && p.conn != 0 {
		w.learned.strangers[p.conn] = true
	}
	return p.hello == nil
}

// named returns the player that a line names, or nil if it is dead or there are too many.
func (w *world) named(id int, g *sign) *player {
	if p := w.byID[id]; p != nil || w.buried[id] || id < 0 {
		return p
	}
	if len(w.living) >= maxPlayers {
		w.garbled[wire.Pnw] = true
		return nil
	}
	conn := w.survey.ConnOf(id, g.line.Index)
	if later := w.survey.ConnOf(id, math.MaxInt64); conn == 0 && (w.byConn[later] != nil || g.Tag != wire.Pnw) {
		conn = later // The survey knows a player that has no pnw only from its first action on.
	}
	if conn != 0 && w.survey.Seat(conn).Sure && !w.given.strangers[conn] {
		w.byID[id] = w.playerOn(conn)
	} else {
		w.byID[id] = w.newPlayer(0, id)
		w.ghosts++
	}
	return w.byID[id]
}

// admit adds the player of a connection. The event is nil if it joined before this world began.
func (w *world) admit(c *traffic.Conn, e *traffic.Event) {
	p := w.playerOn(c.ID)
	if p.admission = (&traffic.Line{At: w.now + w.lag}); c.Team != "" {
		p.team = c.Team
	}
	if e == nil || e.Command == nil {
		w.fog(p, &when{from: -traffic.Forever, to: w.now})
		return
	}
	p.hello, p.admission, p.answer, p.newborn = c.Hello, e.Line, e.Line, true
	p.born.from, p.born.conn, p.born.first, p.born.last = c.Hello.At-millisecond, c.ID, slotAfter(c.Hello), slotAt(e.Line)
	w.joinSlots(p, e)
	w.later(placing, func() { w.beginPocket(p) })
	w.later(judging, func() { w.judgeJoin(p) })
}

func (w *world) playerAnnounced(g *sign) {
	if g.Tag == wire.Pnw {
		if p := w.byID[g.Player]; p != nil && p.pnw != nil && p.pnw.At == g.At && w.now < p.pnw.line.At+w.patience {
			w.expect(g.early || p.pnw.early, joinToldTwice, g.line, "one pnw", p.pnw.line)
			return
		} else if p != nil && p.pnw != nil { // The number is used again.
			delete(w.byID, g.Player)
		}
		delete(w.buried, g.Player)
	}
	p := w.named(g.Player, g)
	if g.of = p; p == nil {
		if !g.at.stated && w.buried[g.Player] && w.now < w.over {
			w.fail(toldAfterDeath, g.line, "nothing after its pdi", "")
		}
		return
	}
	switch g.Tag {
	case wire.Pnw:
		w.arrived(p, g)
	case wire.Pdi:
		w.died(p, g)
	case wire.Ppo:
		w.located(p, g)
	case wire.Pin:
		w.later(linking, func() { w.followPin(p, g) })
		w.later(judging, func() { w.judgePin(p, g) })
	case wire.Plv:
		w.later(judging, func() { w.judgeLevel(p, g.claim(inPlv, single(g.Level, g.Level))) })
	default:
		w.deedAnnounced(p, g)
	}
}

func (w *world) arrived(p *player, g *sign) {
	if p.pnw = g; p.team == "" {
		p.team = g.text
	}
	w.births = append(w.births, g)
	w.pairHatching(g)
	if p.conn == 0 {
		w.joining = append(w.joining, g)
		w.later(forgetting, func() { w.joining = slices.DeleteFunc(w.joining, func(other *sign) bool { return other == g }) })
	}
	w.located(p, g)
	w.later(linking, func() {
		// A pnw in the greeting is about a newcomer only if something else says so.
		fresh := !g.early && (w.greeting.whole || g.line.At > w.from+w.patience || g.partner != nil) || p.hello != nil && p.hello.At > w.from || p.conn == 0 && g.partner != nil
		if w.rosterTold = w.rosterTold || !fresh && w.greeting.whole && (p.hello == nil || p.admission.At+w.lag < w.from); fresh && p.conn == 0 && !w.everCued(cueSound) {
			p.newborn, p.born = true, g.at
		}
		g.early = !fresh || !p.newborn
	})
	w.later(placing, func() { w.placeArrival(p, g) })
	w.later(judging, func() { w.judgeArrival(p, g) })
}

func (w *world) placeArrival(p *player, g *sign) {
	if !g.early && p.conn == 0 {
		w.beginPocket(p)
	}
	if p.hello == nil {
		w.changeSlots(p.team, change{at: &g.at, delta: wire.Stock{-1}})
	}
}

func (w *world) judgeArrival(p *player, g *sign) {
	level := &claim{amount: single(g.Level, g.Level), at: g.at, by: inPlv, fault: statementFaults[wire.Plv][0], line: g.line}
	if g.early {
		w.judgeLevel(p, level)
	} else {
		w.expect(w.geometry.Contains(g.At), bornOffMap, g.line, "a tile of the map")
		w.expect(g.Level == 1, bornHigh, g.line, "level 1")
		if w.untouched && !w.everCued(cueSound) {
			w.expect(g.Player == w.nextID, playersMisnamed, g.line, fmt.Sprintf("#%d", w.nextID))
		}
		w.judgeHatching(p, g)
	}
	w.nextID = g.Player + 1
	w.births = slices.DeleteFunc(w.births, func(old *sign) bool { return old.line.At < g.line.At-w.delay })
}

// judgeJoin checks that the GUI was told of a player that a connection shows joining.
func (w *world) judgeJoin(p *player) {
	g := p.pnw
	if i := slices.IndexFunc(w.joining, func(g *sign) bool { return g.line.At >= p.born.from }); g == nil && i >= 0 {
		// The survey could not tell which of several it is.
		w.joining = slices.Delete(w.joining, i, i+1)
		return
	}
	switch {
	case p.hello.At <= w.from || !w.told(p.admission.At):
	case g != nil && g.text != p.team:
		w.fail(wrongTeamTold, g.line, quoted(p.team), "", p.hello)
	case g != nil:
		w.earn(triedJoinTold)
	case w.garbled[wire.Pnw]:
		w.hindered(ruleGUIEvents, wrongFields)
	case !p.linked() && w.survey.Seat(p.conn).Player != game.Nobody && w.ghosts > 0:
	default:
		w.fail(joinUntold, p.admission, `"pnw" on the GUI`, "none", p.hello)
	}
}

// leave notes a sign that a player is gone, which may have happened at any time from the given one.
func (w *world) leave(p *player, from micros) {
	first := p.gone.from == traffic.Forever
	if p.gone.from = min(p.gone.from, from); !first {
		return
	}
	w.slotMayReturn(p.team)
	w.later(judging, func() { w.judgeDeparture(p) })
	w.later(forgetting, func() {
		if p.conn != 0 && p.closed == nil {
			return
		}
		w.living = slices.DeleteFunc(w.living, func(other *player) bool { return other == p })
	})
}

func (w *world) died(p *player, g *sign) {
	w.leave(p, g.at.from)
	p.pdi, p.gone.to = g, g.at.to
	if delete(w.byID, p.id); len(w.buried) >= maxPlayers {
		clear(w.buried)
	}
	w.buried[p.id] = true
}

func (w *world) closed(p *player, e *traffic.Event) {
	p.closed = e.Line
	w.abandon(p)
	w.leave(p, w.now-w.lag)
	w.later(judging, func() { w.outlives(p, p.gone.from) })
	w.later(forgetting, func() {
		if w.byConn[p.conn] == p {
			delete(w.byConn, p.conn)
		}
		if !p.linked() { // Its ghost stands for it from here on.
			p.gone.to = min(p.gone.to, p.closed.At+w.patience)
		}
		w.living = slices.DeleteFunc(w.living, func(other *player) bool { return other == p })
	})
}

// judgeDeparture compares what a player and the GUI were told of its end.
func (w *world) judgeDeparture(p *player) {
	left := p.gone.from + w.lag
	switch {
	case p.pdi != nil && p.pdi.line.At > w.over:
		w.fail(diesAtTheEnd, p.pdi.line, "no pdi", "")
	case !p.linked() || !w.told(left) || left+w.patience > w.over || p.deaf:
	case p.pdi != nil && p.dead != nil:
		w.earn(triedDeathTold)
		w.pass(ruleDeath)
	case p.pdi != nil && p.closed != nil && p.closed.Kind == game.Disconnect:
		w.earn(triedDeathTold)
		w.pass(ruleDisconnect)
	case w.mistaken(p):
	case p.pdi != nil && p.lastDone > p.pdi.line.At:
		w.fail(falseDeath, p.pdi.line, "no pdi for a player that plays on", "")
	case p.pdi != nil:
		if w.mayStarve(p, p.pdi.line.At) && !w.cued(left, left, cueKill) {
			w.fail(starvesUntold, p.pdi.line, `"dead"`, "nothing on its connection")
		}
	case w.garbled[wire.Pdi]:
	case p.dead != nil:
		w.fail(starvesUnseen, p.dead, `"pdi" on the GUI`, "none")
	case p.closed.Kind == game.Disconnect:
		w.fail(leavesUnseen, p.closed, `"pdi" at once`, "none")
	}
}
