// Package sound finds out who heard each broadcast of a Zappy game.
//
// In a journal, a broadcast and all its "message" lines are in one step. In a capture
// they are in separate steps, in any order, and some may be missing. So a broadcast
// stays open for some steps, and collects the lines that have its text.
package sound

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/replay"
)

// reach is the most steps between a broadcast and a line that delivers it, in a capture.
const reach = 2048

var sides = [...]string{"its own tile", "ahead", "ahead-left", "left", "behind-left", "behind", "behind-right", "right", "ahead-right"}

// Broadcasts implements [inspect.Broadcaster].
func Broadcasts(ctx context.Context, rec *replay.Recording, from, to int64, yield func(inspect.Broadcast) bool) error {
	l := listener{c: rec.Cursor()}
	l.world, _ = l.c.Machine().(view.World)
	if rec.Header().Capture {
		l.reach = reach
	}
	if err := l.c.Retreat(max(from-2*l.reach, 0) - 1); err != nil {
		return err
	}
	for more := true; more; {
		if err := ctx.Err(); err != nil {
			return err
		}
		if more = l.c.At() < min(to, rec.Last())+l.reach && l.c.Next(); more {
			l.step()
		}
		for len(l.open) > 0 && (!more || l.open[0].opened+l.reach <= l.c.At()) {
			b := l.open[0].result()
			l.open = l.open[1:]
			if b.Step >= from && b.Step <= to && !yield(b) {
				return nil
			}
		}
	}
	return l.c.Err()
}

type listener struct {
	c     *replay.Cursor
	world view.World
	reach int64
	open  []*call // In the order of their steps.
}

// A call is a broadcast that is still collecting its hearers.
type call struct {
	inspect.Broadcast
	opened int64
	text   string // Without the blanks around it, which servers treat in different ways.
	// announced means that the broadcast's own event has been seen, and not only lines
	// that deliver it. Then present lists the other players who were alive.
	announced bool
	present   []view.Player
	computed  []inspect.Hearer // The players whose connections are not in the recording.
}

func (b *call) heardBy(p game.Player) bool {
	return slices.ContainsFunc(b.Hearers, func(h inspect.Hearer) bool { return h.Player == p })
}

func (b *call) result() inspect.Broadcast {
	for _, h := range b.computed {
		if !b.heardBy(h.Player) {
			b.Hearers = append(b.Hearers, h)
		}
	}
	slices.SortFunc(b.Hearers, func(a, b inspect.Hearer) int { return cmp.Compare(a.Player, b.Player) })
	return b.Broadcast
}

func (l *listener) step() {
	s := l.c.Step()
	for _, e := range s.Output.Events {
		if e.Kind == view.Broadcast {
			l.announce(e)
		}
	}
	if len(l.open) == 0 && l.reach == 0 {
		return
	}
	for line := range l.c.Lines() {
		if line.Note != nil || line.Kind != game.Reply {
			continue
		}
		if reply := wire.ParseReply(line.Data); reply.Kind == wire.ReplyMessage {
			l.deliver(line.Conn, reply)
		}
	}
}

func (l *listener) begin(e game.Event) *call {
	b := &call{opened: l.c.At(), text: strings.TrimSpace(e.Text)}
	b.Step, b.Time, b.Event = l.c.At(), l.c.Turn(), e
	l.open = append(l.open, b)
	return b
}

// announce handles a broadcast's event. Its first hearers may have been told already.
func (l *listener) announce(e game.Event) {
	b := l.begin(e)
	if i := slices.IndexFunc(l.open, func(early *call) bool {
		return early != b && !early.announced && early.text == b.text && !early.heardBy(e.Player)
	}); i >= 0 {
		b.Hearers = l.open[i].Hearers
		l.open = slices.Delete(l.open, i, i+1)
	}
	b.announced = true
	for p := range l.world.Players() {
		if p.ID == e.Player {
			continue
		}
		if b.present = append(b.present, p); p.Conn == 0 {
			h := l.hearer(p, l.direction(p, e.Place))
			h.Computed = true
			b.computed = append(b.computed, h)
		}
	}
}

// geometry returns a listener's pose and the sender's tile as [wire.Size.Sound] takes
// them, or false if one of them is unknown.
func (l *listener) geometry(p view.Player, sender game.Place) (at, from wire.Point, ok bool) {
	size, at, from := l.world.Size(), p.At, view.PointOf(sender)
	if !size.Contains(at) || !size.Contains(from) || !p.Facing.Valid() {
		return at, from, false
	}
	if l.world.Setup().NorthUp {
		at, from = size.Mirror(at), size.Mirror(from)
	}
	return at, from, true
}

func (l *listener) direction(p view.Player, sender game.Place) int {
	if at, from, ok := l.geometry(p, sender); ok {
		return l.world.Size().Sound(at, p.Facing, from)
	}
	return view.Unknown
}

// deliver gives a "message" line to the oldest broadcast with that text which the
// player has not heard yet. If there are several, it prefers one whose sender is in
// the direction that the line gives.
func (l *listener) deliver(conn game.Conn, reply wire.Reply) {
	client := l.c.Machine().Client(conn)
	p, alive := l.world.Player(client.Player)
	if client.Role != game.Playing || !alive {
		return
	}
	var best *call
	text := bytes.TrimSpace(reply.Text)
	for _, b := range l.open {
		if b.text != string(text) || b.heardBy(p.ID) {
			continue
		}
		i := slices.IndexFunc(b.present, func(q view.Player) bool { return q.ID == p.ID })
		if b.announced && i < 0 {
			continue
		}
		if best = cmp.Or(best, b); i >= 0 && l.fits(b.present[i], b.Event.Place, reply.N) {
			best = b
			break
		}
	}
	if best == nil {
		best = l.begin(game.Event{Kind: view.Broadcast, Player: game.Nobody, Other: game.Nobody, Text: string(reply.Text)})
	}
	best.Hearers = append(best.Hearers, l.hearer(p, reply.N))
}

func (l *listener) fits(p view.Player, sender game.Place, k int) bool {
	at, from, ok := l.geometry(p, sender)
	return !ok || l.world.Size().FairSounds(at, p.Facing, from).Has(k)
}

func (l *listener) hearer(p view.Player, k int) inspect.Hearer {
	h := inspect.Hearer{Player: p.ID, Place: view.PlaceOf(p.At), Direction: k}
	if teams := l.world.Teams(); p.Team >= 0 && p.Team < len(teams) {
		h.Team = teams[p.Team]
	}
	if k >= 0 && k < len(sides) {
		h.Side = sides[k]
	}
	return h
}
