package observe

import (
	"errors"
	"math"

	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
)

// Snapshot implements [game.Machine]. It leaves out what only a judge needs.
func (o *Observer) Snapshot(dst []byte) []byte { return rules.Write(dst, o.code) }

// Restore implements [game.Machine].
func (o *Observer) Restore(snapshot []byte) error {
	fresh := New(o.hints, o.judge)
	fresh.House, fresh.parsed = o.Fresh(), o.parsed
	if err := rules.Read(snapshot, fresh.code); err != nil {
		return err
	}
	if len(fresh.tracks) != len(fresh.All()) {
		return errors.New("rails snapshot: its rooms are inconsistent")
	}
	for i, r := range fresh.All() {
		if base := fresh.tracks[i].base; base != nil {
			base.Number, base.Label = r.Number, r.Label
		}
		fresh.applyLaws(r)
	}
	*o = *fresh
	return nil
}

func (o *Observer) code(c *rules.Codec) {
	rules.Long(c, &o.now)
	rules.Long(c, &o.timer)
	c.Flags(&o.quirks.otherHalt, &o.quirks.killsShortfall)
	rules.List(c, &o.people, func(p *person) {
		rules.Text(c, &p.id, &p.name, &p.secret)
		c.Flags(&p.met)
	})
	rules.List(c, &o.charts, func(ch *chart) { rules.Text(c, &ch.graph, &ch.coordinates) })
	o.Code(c, rules.Laws{})
	rules.List(c, &o.tracks, func(t **track) {
		if c.Reading() {
			*t = new(track)
		}
		(*t).code(c, len(o.charts))
	})
	rules.List(c, &o.links, func(l **link) {
		if c.Reading() {
			*l = new(link)
		}
		(*l).code(c, o.All())
	})
}

func (t *track) code(c *rules.Codec, charts int) {
	rules.Ranged(c, &t.chart, 0, charts)
	rules.Long(c, &t.ticked)
	rules.Long(c, &t.began)
	based := t.base != nil
	c.Flags(&based, &t.doubt, &t.earlierDoubt, &t.synced, &t.sized)
	c.Ints(&t.uneasy, &t.newest, &t.rested[0], &t.rested[1], &t.rested[2])
	rules.List(c, &t.shaken, func(id *int) { c.Ints(id) })
	rules.List(c, &t.unknownSeats, func(seat *int) { c.Ints(seat) })
	if based && c.Reading() {
		t.base = new(rules.Room)
	}
	if based {
		t.base.Code(c)
	}
	rules.List(c, &t.log, func(e *entry) {
		rules.Ranged(c, &e.Action, 0, int(wire.ActMap))
		rules.Ranged(c, &e.seat, 0, math.MaxInt32)
		c.Ints(&e.Move.Train, &e.Move.Line, &e.Move.Speed)
		rules.List(c, &e.Upgrade.Posts, func(id *int) { c.Ints(id) })
		rules.List(c, &e.Upgrade.Trains, func(id *int) { c.Ints(id) })
		rules.Long(c, &e.code)
	})
}

func (l *link) code(c *rules.Codec, rooms []*rules.Room) {
	rules.Ranged(c, &l.conn, 1, math.MaxInt32)
	if rules.Ranged(c, &l.room, 0, len(rooms)); l.room > 0 {
		rules.Ranged(c, &l.seat, 0, len(rooms[l.room-1].Seats)-1)
	}
	c.Flags(&l.observer, &l.picked, &l.loggedOut, &l.lost)
	c.Ints(&l.bytes, &l.listed, &l.cutShort)
	rules.List(c, &l.pending, func(r *request) {
		rules.Text(c, &r.msg)
		rules.Long(c, &r.sent)
		c.Flags(&r.taken, &r.guessed)
		rules.List(c, &r.races, func(x *race) {
			rules.Ranged(c, &x.action, 0, int(wire.ActMap))
			c.Ints(&x.seat, &x.train)
		})
	})
}
