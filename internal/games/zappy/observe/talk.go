package observe

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// A talk is the conversation on one connection. It pairs replies with commands
// by their order and form, and knows nothing of the world.
type talk struct {
	conn     game.Conn
	role     game.Role
	midway   bool      // The capture began after its handshake.
	wantSize bool      // The second line of the handshake is due.
	polled   game.Time // When a GUI last asked for a tile or a position, in microseconds; or 0.
	team     string    // As the client named it.
	named    int64     // The step in which it did.
	queue    []order   // Lines that await an answer; while joining, the first is a team's name.
	since    game.Time // When the running command began.
	frozen   bool      // It was told "Elevation underway", and no result yet.
	grouped  bool      // Its latest ritual may have had other members.
	replies  int       // Commands answered, up to wire.QueueLimit.
	// leniency is the doubtful commands that the server answered, less those that
	// it ignored, lately. A server with no limit on its queue makes it positive.
	leniency int
	ending   Ending
	seat     Seat
}

// An order is one line of a client.
type order struct {
	cmd  wire.Command
	line string
	step int64
	sent game.Time // In microseconds.
	// A doubtful order may never be answered: it is a command beyond the tenth, or
	// an Incantation that another's ritual may have overtaken.
	doubtful bool
	called   bool // It is such an Incantation.
	cr       bool // Its line ended in a carriage return.
	kept     bool // The survey saw it answered after all.
}

func newOrder(line []byte, step int64, sent game.Time) order {
	line = line[:min(len(line), wire.MaxClientLine)]
	o := order{step: step, sent: sent, cr: len(line) > 0 && line[len(line)-1] == '\r'}
	var text []byte
	switch o.cmd, text = wire.ParseCommand(line); {
	case o.cmd.Flaw != wire.NoFlaw:
		o.line = string(line)
	case o.cmd.Verb == wire.Broadcast:
		o.line = "Broadcast " + string(text)
	default:
		o.line = o.cmd.String()
	}
	return o
}

// waits reports whether the order is, as far as we know, in the server's queue.
func (o *order) waits() bool { return !o.doubtful || o.kept }

func (o *order) incantation() bool {
	return o.cmd.Verb == wire.Incantation && o.cmd.Flaw == wire.NoFlaw
}

// fits reports whether a reply has a form that answers the order.
func (o *order) fits(reply wire.ReplyKind) bool {
	switch o.cmd.Verb {
	case wire.Look:
		return reply == wire.ReplyLook || reply == wire.ReplyKO
	case wire.Inventory:
		return reply == wire.ReplyInventory || reply == wire.ReplyKO
	case wire.ConnectNbr:
		return reply == wire.ReplyNumber || reply == wire.ReplyKO
	case wire.Incantation:
		return reply == wire.ReplyKO
	default:
		return reply == wire.ReplyOK || reply == wire.ReplyKO
	}
}

// fallible reports whether the rules can answer the order with ko.
func (o *order) fallible() bool {
	switch o.cmd.Verb {
	case wire.Take, wire.Set, wire.Eject, wire.Incantation:
		return true
	default:
		return o.cmd.Flaw != wire.NoFlaw
	}
}

// overtaken reports whether a ko is for this Incantation, which sat through a
// ritual, rather than for the next order.
func (o *order) overtaken(next *order, hasty bool) bool {
	return o.called && (o.kept || !next.incantation() && (hasty || !next.fallible()))
}

// head returns the index of the first order that is surely awaited, or the queue's length.
func (t *talk) head() int {
	for i := range t.queue {
		if !t.queue[i].doubtful {
			return i
		}
	}
	return len(t.queue)
}

func (t *talk) sure() (n int) {
	for i := range t.queue {
		if !t.queue[i].doubtful {
			n++
		}
	}
	return n
}

func (t *talk) waiting() (n int) {
	for i := range t.queue {
		if t.queue[i].waits() {
			n++
		}
	}
	return n
}

// first returns the order that the server is running or will run next, if any.
func (t *talk) first() *order {
	for i := range t.queue {
		if t.queue[i].waits() {
			return &t.queue[i]
		}
	}
	return nil
}

// nextCall returns the Incantation that has just begun a ritual or is next to, if
// any, and how many commands are ahead of it.
func (t *talk) nextCall() (call *order, ahead int) {
	for i := range t.queue {
		switch o := &t.queue[i]; {
		case o.incantation() && (o.waits() || o.called && t.frozen):
			return o, ahead
		case o.waits():
			ahead++
		}
	}
	return nil, 0
}

// push queues an order. A reply reaches us after it has left the server, so a
// queue that looks short is short, and one that looks full is only probably so.
func (t *talk) push(o order, now game.Time) *order {
	sure := t.sure()
	if sure == 0 && !t.frozen {
		t.since = now
	}
	if o.doubtful = sure >= wire.QueueLimit; len(t.queue) >= maxPending {
		i := slices.IndexFunc(t.queue, func(o order) bool { return o.doubtful })
		t.queue = slices.Delete(t.queue, i, i+1)
	}
	t.queue = append(t.queue, o)
	return &t.queue[len(t.queue)-1]
}

// match returns the index of the order that a reply answers, or -1. The orders
// before it will get no answer, unless ahead says that the reply jumped the queue.
func (t *talk) match(reply wire.ReplyKind, c *clock) (index int, ahead bool) {
	head := t.head()
	doubtful := slices.IndexFunc(t.queue[:head], func(o order) bool { return o.fits(reply) })
	if head == len(t.queue) {
		return doubtful, false
	}
	next := &t.queue[head]
	// An overtaken Incantation is refused as the ritual ends; a command takes its time.
	hasty := t.grouped && c.timed && next.cmd.Cost() > 1 && c.now-t.since < 2*wire.Unit
	if doubtful >= 0 && (t.leniency > 1 || !next.fits(reply) || t.queue[doubtful].overtaken(next, hasty)) {
		return doubtful, false
	}
	// Some servers answer ko at once to a command beyond the tenth.
	if reply == wire.ReplyKO && !next.fallible() && next.cmd.Verb != wire.Broadcast {
		if i := slices.IndexFunc(t.queue[head:], func(o order) bool { return o.doubtful }); i >= 0 {
			return head + i, true
		}
	}
	if next.fits(reply) {
		return head, false
	}
	if t.midway && t.replies < wire.QueueLimit {
		return -1, false // It answers a command from before the capture.
	}
	if i := slices.IndexFunc(t.queue[head:], func(o order) bool { return o.fits(reply) }); i >= 0 {
		return head + i, false
	}
	return -1, false
}

// endsRitual reports whether a ko closes the player's ritual. Some servers let a
// member finish the command that it was running, which may fail too.
func (t *talk) endsRitual(c *clock) bool {
	if !t.frozen {
		return false
	}
	if !c.timed || t.head() != 0 || len(t.queue) == 0 || !t.queue[0].fallible() || t.queue[0].incantation() {
		return true
	}
	return c.now-t.since > 2*game.Time(t.queue[0].cmd.Cost())*wire.Unit
}

// freeze takes "Elevation underway", which every member may be sent, and returns
// the index of the Incantation that it may answer, or -1.
func (t *talk) freeze(c *clock) int {
	immediate := !c.timed || c.now-t.since < 3*wire.Unit
	t.frozen, t.since = true, c.now
	head := t.head()
	switch {
	case head > 0 && t.queue[0].called && t.queue[0].kept:
		return 0
	case head < len(t.queue) && t.queue[head].incantation():
		return head
	case head > 0 && t.queue[0].called && immediate:
		return 0
	}
	return -1
}

func (t *talk) lean(by int) {
	const memory = 8
	t.leniency = min(max(t.leniency+by, -memory), memory)
}
