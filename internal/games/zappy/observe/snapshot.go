package observe

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/snap"
)

// A codec writes a snapshot or, if it has a reader, reads one. One walk over the
// state serves both ways, so they cannot disagree.
type codec struct {
	buf []byte
	r   *snap.Reader
}

func number[T snap.Integer](c *codec, n *T, low, high int64) {
	if c.r == nil {
		c.buf = snap.Int(c.buf, *n)
		return
	}
	read := c.r.Int64()
	if read < low || read > high {
		c.r.Fail(fmt.Errorf("found %d where %d to %d is expected", read, low, high))
		read = low
	}
	*n = T(read)
}

func list[T any](c *codec, items *[]T, each func(*T)) {
	if c.r == nil {
		c.buf = snap.Len(c.buf, len(*items))
		for i := range *items {
			each(&(*items)[i])
		}
		return
	}
	*items = nil
	for n := c.r.Len(); n > 0 && c.r.Err() == nil; n-- {
		var item T
		each(&item)
		*items = append(*items, item)
	}
}

func (c *codec) flags(flags ...*bool) {
	var bits uint16
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	if number(c, &bits, 0, 1<<len(flags)-1); c.r != nil {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
	}
}

func (c *codec) text(s *string) {
	if c.r == nil {
		c.buf = snap.Text(c.buf, *s)
	} else {
		*s = c.r.Text()
	}
}

func (c *codec) time(t *game.Time)    { number(c, t, view.Unknown, 2*int64(endOfTime)) }
func (c *codec) step(step *int64)     { number(c, step, -1, math.MaxInt64-1) }
func (c *codec) id(id *game.Player)   { number(c, id, math.MinInt32, math.MaxInt32) }
func (c *codec) conn(conn *game.Conn) { number(c, conn, 0, math.MaxInt32) }
func (c *codec) integer(n *int)       { number(c, n, math.MinInt32, math.MaxInt32) }
func (c *codec) natural(n *int)       { number(c, n, 0, math.MaxInt32) }
func (c *codec) level(level *int)     { number(c, level, view.Unknown, wire.MaxLevel) }

func (c *codec) point(at *wire.Point) {
	number(c, &at.X, view.Unknown, wire.MaxSide-1)
	number(c, &at.Y, view.Unknown, wire.MaxSide-1)
}

func (c *codec) stock(stock *wire.Stock) {
	for r := range stock {
		number(c, &stock[r], view.Unknown, maxCount)
	}
}

// Snapshot implements [game.Machine]. A capture's snapshots are only a cache, so
// their form is no promise.
func (o *Observer) Snapshot(dst []byte) []byte {
	c, conversation := codec{buf: dst}, string(o.reader.Snapshot(nil))
	c.text(&conversation)
	o.code(&c)
	return c.buf
}

// Restore implements [game.Machine].
func (o *Observer) Restore(snapshot []byte) error {
	o.survey.mu.Lock()
	defer o.survey.mu.Unlock()
	fresh := Observer{
		reader: traffic.NewReader(o.survey.header, o.survey.traffic), clock: clock{timed: o.timed},
		talks: map[game.Conn]*talk{}, survey: o.survey, dialect: o.dialect,
	}
	c := codec{r: snap.NewReader(snapshot)}
	conversation := c.r.Text()
	fresh.code(&c)
	err := c.r.Done()
	if err == nil {
		err = fresh.reader.Restore([]byte(conversation))
	}
	if err == nil {
		err = fresh.check()
	}
	if err != nil {
		return fmt.Errorf("snapshot of a Zappy observer: %w", err)
	}
	for conn, t := range fresh.talks {
		t.Conn, t.seat = fresh.reader.Conn(conn), o.survey.traffic.Seat(conn)
	}
	fresh.gui = fresh.reader.Leading()
	fresh.recount()
	*o = fresh
	return nil
}

func (o *Observer) check() error {
	for i, p := range o.players {
		if p.ID < 0 || i > 0 && o.players[i-1].ID >= p.ID {
			return errors.New("the players are out of order")
		}
	}
	switch {
	case len(o.tiles) != o.size.Area():
		return errors.New("the tiles do not fill the map")
	case slices.ContainsFunc(o.rituals, func(r view.Ritual) bool { return len(r.Members) == 0 }):
		return errors.New("a ritual has no member")
	case o.baseMicros > o.micros:
		return errors.New("the clock runs backwards")
	case !slices.EqualFunc(o.reader.Conns(), slices.Sorted(maps.Keys(o.talks)), func(c *traffic.Conn, id game.Conn) bool { return c.ID == id }):
		return errors.New("the connections are not the reader's")
	}
	return nil
}

func (o *Observer) code(c *codec) {
	c.clock(&o.clock)
	c.step(&o.step)
	c.natural(&o.paced)
	c.talks(o.talks)
	c.world(&o.world)
	g := &o.greeting
	c.flags(&o.paceTold, &o.eggsTold, &g.open, &g.eggs, &g.players)
	c.time(&g.last)
	for i := range o.oddLines.Lines {
		c.step(&o.oddLines.Lines[i])
	}
	c.text(&o.oddLines.Last)
	c.point(&o.lastPie)
	c.point(&o.handled)
	c.id(&o.doomed)
	c.id(&o.shove.by)
	list(c, &o.shove.before, func(u *upset) {
		c.step(&u.step)
		c.time(&u.micros)
		c.id(&u.player)
		c.point(&u.from)
		c.point(&u.to)
		c.flags(&u.walked, &u.reported)
	})
	list(c, &o.backlog, c.item)
}

func (c *codec) item(it *item) {
	c.id(&it.player)
	c.conn(&it.conn)
	c.time(&it.micros)
	c.step(&it.step)
	c.flags(&it.debt)
	number(c, &it.topic, 0, int64(topics-1))
	c.order(&it.order)
	number(c, &it.reply, 0, int64(wire.ReplyDead))
	c.integer(&it.n)
	c.text(&it.line)
	c.text(&it.team)
}

func (c *codec) clock(k *clock) {
	c.flags(&k.paused)
	number(c, &k.frequency, 1, wire.MaxFrequency)
	c.time(&k.micros)
	c.time(&k.now)
	c.time(&k.baseMicros)
	c.time(&k.base)
}

func (c *codec) talks(talks map[game.Conn]*talk) {
	conns := slices.Sorted(maps.Keys(talks))
	list(c, &conns, func(conn *game.Conn) {
		if c.conn(conn); c.r != nil {
			talks[*conn] = &talk{}
		}
		t := talks[*conn]
		c.time(&t.since)
		c.time(&t.polled)
		c.step(&t.call)
		list(c, &t.dropped, c.step)
	})
}

func (c *codec) order(o *order) {
	number(c, &o.cmd.Verb, 0, int64(wire.Verbs-1))
	number(c, &o.cmd.Object, 0, int64(wire.Resources-1))
	number(c, &o.cmd.Flaw, 0, int64(wire.Flaws-1))
	c.text(&o.line)
	c.step(&o.step)
	c.flags(&o.cr)
}

func (c *codec) world(w *world) {
	number(c, &w.size.Width, 0, wire.MaxSide)
	number(c, &w.size.Height, 0, wire.MaxSide)
	c.flags(&w.sizeTold, &w.over)
	c.text(&w.winner)
	c.natural(&w.begun)
	list(c, &w.teams, c.text)
	list(c, &w.departed, c.id)
	list(c, &w.tiles, func(t *tile) {
		c.stock(&t.stock)
		c.step(&t.changed)
		c.time(&t.seen)
	})
	lastTeam := int64(len(w.teams) - 1)
	list(c, &w.players, func(p **player) {
		if c.r != nil {
			*p = new(player)
		}
		number(c, &(*p).Team, view.Unknown, lastTeam)
		c.player(*p)
	})
	list(c, &w.eggs, func(egg *view.Egg) {
		c.natural(&egg.ID)
		number(c, &egg.Team, view.Unknown, lastTeam)
		c.id(&egg.Parent)
		c.point(&egg.At)
	})
	list(c, &w.rituals, func(r *view.Ritual) {
		c.natural(&r.ID)
		c.point(&r.At)
		c.level(&r.Level)
		c.id(&r.Caller)
		list(c, &r.Members, c.id)
		c.time(&r.Start)
		c.time(&r.End)
	})
}

func (c *codec) player(p *player) {
	c.id(&p.ID)
	c.conn(&p.Conn)
	c.level(&p.Level)
	c.point(&p.At)
	number(c, &p.Facing, 0, int64(wire.West))
	c.stock(&p.Inventory)
	c.time(&p.Born)
	c.time(&p.NextMeal)
	c.natural(&p.Queued)
	c.integer(&p.Ritual)
	c.flags(&p.Frozen, &p.missing, &p.risen)
	c.step(&p.since)
	for i := range p.unheard {
		c.integer(&p.unheard[i])
	}
	list(c, &p.poses, c.point)
}
