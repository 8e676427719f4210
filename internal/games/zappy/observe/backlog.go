package observe

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// A topic is a kind of thing that both a player and the GUI are told.
type topic uint8

const (
	aboutJoining topic = iota
	aboutPose          // A move, a turn or a push.
	aboutItems         // A Take or a Set.
	aboutNotice        // The start of a ritual.
	aboutResult        // Its end.
	aboutDeath
	topics
)

// An item of the backlog is a reply that was read before the GUI got that far.
// A debt is one that the GUI will tell too. Any other waits for the debts before
// it, and so is judged in the world that it was written in.
type item struct {
	player game.Player
	conn   game.Conn
	micros game.Time // When it was read.
	step   int64
	debt   bool
	topic  topic

	order order
	reply wire.ReplyKind
	n     int    // The number in the reply.
	line  string // The reply, if it is a list.
	team  string
}

// owe notes that a player was told something that the GUI will be, or has been.
func (o *Observer) owe(t *talk, about topic) {
	p := o.playerOf(t)
	switch {
	case p != nil && p.unheard[about] > 0:
		if p.unheard[about]--; about == aboutPose && len(p.poses) > 0 {
			p.poses = slices.Delete(p.poses, 0, 1)
		}
	case t.seat.Player != game.Nobody && (p != nil || t.seat.Since-1 > o.step):
		o.backlog = append(o.backlog, item{player: t.seat.Player, micros: o.micros, step: o.step, debt: true, topic: about})
	}
}

// shown notes that the GUI is told something about a player, before it takes effect.
func (o *Observer) shown(p *player, about topic) {
	if p.Conn == 0 || o.settle(p.ID, about) {
		return
	}
	o.catchUp(p)
	if p.unheard[about] < wire.QueueLimit {
		if p.unheard[about]++; about == aboutPose {
			p.poses = append(p.poses, p.At)
		}
	}
}

// settle strikes off a player's oldest debt on a topic, and reports whether there
// was one. The player's replies before it can wait no longer.
func (o *Observer) settle(id game.Player, about topic) bool {
	i := slices.IndexFunc(o.backlog, func(it item) bool { return it.debt && it.player == id && it.topic == about })
	if i < 0 {
		return false
	}
	o.backlog = slices.Delete(o.backlog, i, i+1)
	o.flush(id, i)
	return true
}

// catchUp applies the replies of a player that precede its first debt, because
// the GUI has got beyond them.
func (o *Observer) catchUp(p *player) {
	if len(o.backlog) == 0 {
		return
	}
	end := slices.IndexFunc(o.backlog, func(it item) bool { return it.debt && it.player == p.ID })
	if end < 0 {
		end = len(o.backlog)
	}
	o.flush(p.ID, end)
}

// flush applies a player's replies among the first items of the backlog.
func (o *Observer) flush(id game.Player, end int) {
	kept := 0
	for i := range o.backlog[:end] {
		if it := &o.backlog[i]; it.player == id && !it.debt {
			o.apply(it)
		} else {
			o.backlog[kept] = *it
			kept++
		}
	}
	o.backlog = slices.Delete(o.backlog, kept, end)
}

// drain applies the replies that wait for nothing, or all of them. A debt that
// the GUI is slow to pay is forgiven.
func (o *Observer) drain(all bool) {
	const patience = maxBacklog // In steps, where there are no times.
	n := 0
	for ; n < len(o.backlog); n++ {
		it := &o.backlog[n]
		if !it.debt {
			o.apply(it)
		} else if !all && o.gui != 0 && len(o.backlog)-n < maxBacklog && o.micros-it.micros < lag &&
			(o.timed || o.step-it.step < patience) {
			break
		}
	}
	o.backlog = slices.Delete(o.backlog, 0, n)
}
