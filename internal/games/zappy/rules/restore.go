package rules

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/snap"
)

// A loader reads a snapshot into an empty world. After a fault it reads the least
// value allowed, so nothing that it builds is out of range.
type loader struct {
	*snap.Reader
	w *World
}

// Restore implements [game.Machine]. It checks all that the rules rely on, and
// leaves the world as it was if the snapshot is bad.
func (w *World) Restore(snapshot []byte) error {
	before := w.state
	w.clear()
	l := loader{snap.NewReader(snapshot), w}
	l.header()
	for i := range w.tiles {
		w.tiles[i].kinds = l.stock(&w.tiles[i].stock, maxPile)
		for r, n := range &w.tiles[i].stock {
			w.ground[r] += int64(n)
		}
	}
	l.eggs()
	l.players()
	l.rituals()
	l.clients()
	l.timers()
	l.require(w.drawn || len(w.eggs)+len(w.players)+len(w.clients) == 0 && w.timers.first == nil && !w.over,
		"a game has things in it before its first step")
	if err := l.Done(); err != nil {
		w.state = before
		return fmt.Errorf("reading a Zappy snapshot: %w", err)
	}
	return nil
}

func (l loader) require(holds bool, fault string) {
	if !holds {
		l.Fail(errors.New(fault))
	}
}

// time reads a time that was written relative to base.
func (l loader) time(base, low, high game.Time) game.Time {
	delta := game.Time(l.Int64())
	if delta < low-base || delta > high-base {
		l.Fail(errors.New("a time is out of range"))
		return low
	}
	return base + delta
}

func (l loader) due(base, low game.Time) game.Time { return l.time(base, low, l.w.now+maxDelay) }

// number reads the next of a rising list of numbers, all below limit.
func (l loader) number(last, limit int32) int32 {
	return last + int32(l.Range(1, int(limit)-1-int(last)))
}

func (l loader) tile() int { return l.Range(0, len(l.w.tiles)-1) }
func (l loader) team() int { return l.Range(0, len(l.w.nests)-1) }

func (l loader) playerID(low game.Player) game.Player {
	return game.Player(l.Range(int(low), int(l.w.nextPlayer)-1))
}

func (l loader) header() {
	w := l.w
	w.now, w.frequency = l.time(0, 0, endOfTime), l.Range(1, wire.MaxFrequency)
	for _, flag := range w.flags() {
		*flag = l.Bool()
	}
	w.winner = l.Text()
	l.require(w.winner == "" || w.over && slices.Contains(w.settings.Teams, w.winner), "the winner is no team")
	for _, next := range []*int32{&w.nextPlayer, &w.nextEgg, &w.nextRitual} {
		*next = int32(l.Range(0, maxNumber))
	}
	w.refill.due = l.due(w.now, 0)
}

// stock reads a stock, and returns a bit for each resource that it has.
func (l loader) stock(s *wire.Stock, limit int) uint8 {
	kinds := l.Uint()
	if kinds >= 1<<wire.Resources {
		l.require(false, "there are only seven resources")
		return 0
	}
	for rest := kinds; rest != 0; rest &= rest - 1 {
		s[bits.TrailingZeros64(rest)] = int32(l.Range(1, limit))
	}
	return uint8(kinds)
}

func (l loader) eggs() {
	n, last := l.Len(), int32(-1)
	l.require(n <= maxEggs, "there are too many eggs")
	for ; n > 0 && l.Err() == nil; n-- {
		last = l.number(last, l.w.nextEgg)
		l.w.addEgg(egg{id: last, parent: l.playerID(game.Nobody), tile: int32(l.tile()), team: int32(l.team())})
	}
}

func (l loader) players() {
	w, last := l.w, int32(-1)
	for n := l.Len(); n > 0 && l.Err() == nil; n-- {
		last = l.number(last, w.nextPlayer)
		p := newPlayer(game.Player(last), game.Conn(l.Range(1, math.MaxInt32)))
		p.team, p.level = l.team(), l.Range(1, wire.MaxLevel)
		p.at, p.facing = w.size.Point(l.tile()), wire.Facing(l.Range(int(wire.North), int(wire.West)))
		l.stock(&p.inventory, maxCarried)
		p.born, p.meal.due = l.time(0, 0, w.now), l.due(w.now, 0)
		p.queued, p.started = l.Range(0, wire.QueueLimit), l.Bool()
		l.require(p.queued > 0 || !p.started, "a player runs a command that it does not have")
		for i := range p.queued {
			l.order(p.order(i))
		}
		w.players = append(w.players, p)
		w.count(p, +1)
		w.place(p)
		if !w.over {
			l.client(&client{conn: p.conn, role: game.Playing, player: p})
		}
	}
	l.require(!w.held || len(w.players) == 0, "a game that has not started has players")
}

func (l loader) order(o *order) {
	o.Verb = wire.Verb(l.Range(0, int(wire.Verbs)-1))
	o.Object = wire.Resource(l.Range(0, int(wire.Resources)-1))
	o.Flaw = wire.Flaw(l.Range(0, int(wire.Flaws)-1))
	o.left, o.text = l.time(0, 0, maxDelay), slices.Clone(l.Bytes())
}

func (l loader) rituals() {
	w, last := l.w, int32(-1)
	for n := l.Len(); n > 0 && l.Err() == nil; n-- {
		last = l.number(last, w.nextRitual)
		r := &ritual{id: last, at: w.size.Point(l.tile()), level: l.Range(1, wire.MaxLevel-1)}
		r.caller, r.team, r.start = l.playerID(game.Nobody), l.team(), l.time(0, 0, w.now)
		for members := l.Len(); members > 0 && l.Err() == nil; members-- {
			id := l.playerID(0)
			r.members = append(r.members, id)
			if p := w.living(int(id)); p != nil {
				l.require(p.ritual == nil, "a player is in two rituals")
				p.ritual = r
			}
		}
		w.addRitual(r)
	}
}

func (l loader) client(c *client) {
	l.require(l.w.clients[c.conn] == nil, "a connection is there twice")
	l.w.clients[c.conn] = c
}

func (l loader) clients() {
	conn := 0
	for {
		gap := l.Range(0, math.MaxInt32-conn)
		if gap == 0 {
			return
		}
		conn += gap
		c := &client{conn: game.Conn(conn), role: game.Joining}
		if l.client(c); l.Bool() {
			l.w.addGUI(c)
		}
		n := l.Len()
		l.require(n == 0 || n <= maxLinesBeforeStart && l.w.held, "a connection has too many early lines")
		for ; n > 0 && l.Err() == nil; n-- {
			c.early = append(c.early, l.Text())
		}
	}
}

func (l loader) timers() {
	w := l.w
	last, low := w.now, game.Time(0)
	for n := l.Len(); n > 0 && l.Err() == nil; n-- {
		kind := timerKind(l.Range(0, int(deadlineTimer)))
		last = l.due(last, low)
		t := l.timer(kind)
		if low = last; t == nil || t.armed() || w.over {
			l.require(false, "a timer has no owner, or is there twice")
			return
		}
		w.timers.set(t, last, anyLane)
	}
	for _, p := range w.players {
		l.require(p.meal.armed() != w.over && p.command.armed() == (p.started && p.ritual == nil),
			"a player's timers do not fit what it is doing")
	}
	for _, r := range w.pending {
		l.require(r.end.armed(), "a ritual has no end")
	}
}

// timer reads whose timer of that kind is meant, and returns nil if nobody's.
func (l loader) timer(kind timerKind) *timer {
	switch kind {
	case refillTimer:
		return l.w.refill
	case deadlineTimer:
		return l.w.deadline
	case ritualTimer:
		byID := func(r *ritual, id int) int { return cmp.Compare(int(r.id), id) }
		if i, found := slices.BinarySearchFunc(l.w.pending, l.Int(), byID); found {
			return &l.w.pending[i].end
		}
	case mealTimer:
		if p := l.w.living(l.Int()); p != nil {
			return &p.meal
		}
	case commandTimer:
		if p := l.w.living(l.Int()); p != nil {
			return &p.command
		}
	}
	return nil
}
