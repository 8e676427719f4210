package check

import (
	"bytes"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

type fate uint8

const (
	pending fate = iota // No answer yet when the log ends.
	done
	refused // Answered ko.
	skipped // Never answered, though later ones were.
)

// An order is one line from a player, and what became of it.
type order struct {
	wire.Command
	fate fate
	// unsure means that the pairing is a guess, so that nothing may be built on it.
	unsure bool
	// jumped means that it was answered before an order ahead of it.
	jumped               bool
	indented, cr, spaced bool // A leading blank, a final carriage return, or other unusual blanks.
	sent, reply          ref
	after                ref   // The answer that made way for it, or none.
	ahead                int32 // Orders that awaited their answers when it was sent.
	sign                 int32 // The line that announced it on the main GUI, or -1.
	span                 span  // Where in the GUI's story it ran.
}

// valid reports whether every server must understand the order.
func (o *order) valid() bool { return o.Flaw == wire.NoFlaw && !o.indented && !o.cr && !o.spaced }

// runnable reports whether some server may run the order.
func (o *order) runnable() bool { return o.Flaw == wire.NoFlaw || o.Flaw == wire.ExtraWord }

// acted reports whether the order is known to have had its effect.
func (o *order) acted() bool { return o.fate == done && !o.unsure && o.runnable() }

// pinned reports whether the order's line on the GUI is surely its own. An Eject need not have one.
func (o *order) pinned() bool { return o.sign >= 0 && o.acted() && o.Verb != wire.Eject }

// mayHaveActed reports whether the order could have had an effect that its reply does not vouch for.
func (o *order) mayHaveActed() bool { return o.unsure || o.fate == pending || o.fate == skipped }

// A seat is one player's own view of a ritual.
type seat struct {
	order      int32 // The Incantation that it answers, or -1.
	begin, end ref   // Either may be none.
	level      int32 // Reached, or 0.
	unsure     bool
	ritual     *ritual
}

// readOrders parses a player's lines, and returns the server's that answer something.
func (c *checker) readOrders(k *conn) []ref {
	k.orders = make([]order, len(k.said))
	for i, r := range k.said {
		raw := c.text(r)
		o := &k.orders[i]
		o.Command, _ = wire.ParseCommand(raw)
		o.sent = r
		raw, o.cr = bytes.CutSuffix(raw, []byte("\r"))
		o.indented = len(raw) > 0 && (raw[0] == ' ' || raw[0] == '\t')
		if o.Flaw == wire.NoFlaw && !o.indented {
			o.spaced = o.Verb != wire.Broadcast && len(raw) != len(o.String()) || len(raw) > len(o.Verb.String()) && raw[len(o.Verb.String())] != ' '
		}
	}
	answers := make([]ref, 0, len(k.orders))
	for _, r := range k.heard {
		if len(c.cues) > 0 && c.cued(c.at(r), cueTell) && wire.ParseReply(c.text(r)).Kind == wire.ReplyOther {
			continue
		}
		switch c.readReply(r) {
		case wire.ReplyDead:
			c.expect(ruleDeath, k.dead == none, r, "a player is told twice of its death", "nothing")
			if k.dead == none {
				k.dead = r
			}
		case wire.ReplyMessage, wire.ReplyEject:
			k.notices = append(k.notices, r)
		default:
			answers = append(answers, r)
		}
	}
	return answers
}

// unreadable stands for the number in a line too garbled to have one.
const unreadable = -1 << 30

// readReply settles the form of a line to a player. A garbled line is
// reported, and then counts as what it was meant to be.
func (c *checker) readReply(r ref) wire.ReplyKind {
	text := c.text(r)
	reply := wire.ParseReply(text)
	if reply.Kind == wire.ReplyOther {
		reply = c.mend(r, text)
	} else if text[len(text)-1] == '\r' && reply.Kind != wire.ReplyMessage {
		c.fault(ruleReplyFormat, r, "a line ends in a carriage return", "a newline alone", "")
	}
	c.lines[r].form, c.lines[r].n = reply.Kind, int32(reply.N)
	return reply.Kind
}

var garbledForms = []struct {
	prefix   string
	kind     wire.ReplyKind
	rule     rule
	expected string
}{
	{"ok", wire.ReplyOK, ruleReplyFormat, `"ok"`},
	{"ko", wire.ReplyKO, ruleReplyFormat, `"ko"`},
	{"dead", wire.ReplyDead, ruleDeath, `"dead"`},
	{"message", wire.ReplyMessage, ruleBroadcastDelivery, `"message K, text"`},
	{"eject", wire.ReplyEject, ruleEjectPush, `"eject: K"`},
	{"elevation", wire.ReplyUnderway, ruleRitualNotice, `"Elevation underway"`},
	{"current", wire.ReplyLevel, ruleRitualEnd, `"Current level: k"`},
}

func (c *checker) mend(r ref, text []byte) wire.Reply {
	lower := bytes.ToLower(bytes.Trim(text[:min(len(text), maxQuoted)], " \t\x00"))
	for _, form := range garbledForms {
		if bytes.HasPrefix(lower, []byte(form.prefix)) {
			c.fault(form.rule, r, "a line is not written as "+form.expected, form.expected, "")
			return wire.Reply{Kind: form.kind, N: unreadable}
		}
	}
	switch {
	case bytes.Contains(lower, []byte("player")):
		return wire.Reply{Kind: wire.ReplyLook}
	case bytes.Contains(lower, []byte("linemate")) && bytes.ContainsAny(lower, "0123456789"):
		return wire.Reply{Kind: wire.ReplyInventory}
	}
	return wire.Reply{}
}

// fits reports whether a line of that form says that the order ran.
func (o *order) fits(form wire.ReplyKind) bool {
	switch o.Verb {
	case wire.NoVerb:
		return false
	case wire.Look:
		return form == wire.ReplyLook
	case wire.Inventory:
		return form == wire.ReplyInventory
	case wire.ConnectNbr:
		return form == wire.ReplyNumber
	case wire.Incantation:
		return form == wire.ReplyUnderway
	default:
		return form == wire.ReplyOK
	}
}

// mayFail reports whether ko is a proper answer to the order.
func (o *order) mayFail() bool {
	return !o.valid() || o.Verb == wire.Take || o.Verb == wire.Set || o.Verb == wire.Eject || o.Verb == wire.Incantation
}

func (o *order) answerText() string {
	switch {
	case !o.runnable():
		return `"ko"`
	case o.Verb == wire.Look:
		return "a list of tiles"
	case o.Verb == wire.Inventory:
		return "a list of counts"
	case o.Verb == wire.ConnectNbr:
		return "a number"
	case o.Verb == wire.Incantation:
		return `"Elevation underway" or "ko"`
	case o.mayFail():
		return `"ok" or "ko"`
	}
	return `"ok"`
}

// apply writes a reading of the answers into the connection's orders and seats,
// and returns the lines that answer nothing.
func (c *checker) apply(k *conn, answers []ref, reading []choice) (strays []ref) {
	k.seats = nil
	for i := range k.orders {
		o := &k.orders[i]
		o.fate, o.unsure, o.jumped, o.reply, o.after, o.sign = pending, false, false, none, none, -1
	}
	previous, last := none, -1
	for j, ch := range reading {
		r := answers[j]
		switch ch.move {
		case moveStray:
			strays = append(strays, r)
			continue
		case moveBegin:
			k.seats = append(k.seats, seat{order: -1, begin: r, end: none})
			continue
		case moveClose:
			c.closeSeat(k, r)
			previous = r
			continue
		case moveAnswer, moveJump:
		}
		o := &k.orders[ch.order]
		o.fate, o.reply, o.after, o.jumped = done, r, previous, ch.move == moveJump
		if !o.jumped {
			previous, last = r, int(ch.order)
		}
		switch form := c.lines[r].form; {
		case form == wire.ReplyKO:
			o.fate = refused
		case form == wire.ReplyUnderway:
			k.seats = append(k.seats, seat{order: ch.order, begin: r, end: none})
		case form == wire.ReplyLevel && o.Verb == wire.Incantation:
			k.seats = append(k.seats, seat{order: ch.order, begin: none, end: r, level: c.lines[r].n})
		}
	}
	for i := range last {
		if k.orders[i].fate == pending {
			k.orders[i].fate = skipped
		}
	}
	c.markDoubts(k, answers)
	return strays
}

func (c *checker) closeSeat(k *conn, r ref) {
	s := seat{order: -1, begin: none}
	if n := len(k.seats); n > 0 && k.seats[n-1].end == none {
		s, k.seats = k.seats[n-1], k.seats[:n-1]
	}
	if s.end = r; c.lines[r].form == wire.ReplyLevel {
		s.level = c.lines[r].n
	}
	k.seats = append(k.seats, s)
}

// markDoubts counts what was ahead of each order. From one that may have been
// dropped until the queue is next empty, no pairing is sure. Nor is it at the
// start of a log that lacks the earlier orders.
func (c *checker) markDoubts(k *conn, answers []ref) {
	var waiting []ref // The answers that earlier orders still await.
	doubt, adrift := k.hello == none, k.hello == none
	steady := adrift && c.lockstep(k, answers)
	takeover := slices.IndexFunc(c.cues, func(q cue) bool { return q.verb == cueTakeover && q.id == int(k.index) })
	for i := range k.orders {
		o := &k.orders[i]
		for len(waiting) > 0 && waiting[0] < o.sent {
			waiting = waiting[1:]
		}
		o.ahead = int32(len(waiting))
		switch {
		case o.ahead >= wire.QueueLimit, o.fate == skipped && overtaken(k.orders[i:], answers):
			doubt = true
		case takeover >= 0 && o.sent < c.cues[takeover].ref && (o.reply == none || o.reply >= c.cues[takeover].ref):
			doubt = true
		case announcement(o.Verb) != wire.NoTag:
			// Its event could not be told from those of the doubtful orders before it.
		case doubt && o.ahead == 0 && (c.rested(o) || adrift && steady && i >= wire.QueueLimit || !adrift && c.distinct(k, i)):
			doubt, adrift = false, false
		}
		o.unsure = doubt
		switch {
		case o.fate == pending && o.ahead < wire.QueueLimit:
			waiting = append(waiting, afterAll)
		case o.reply != none && !o.jumped:
			waiting = append(waiting, o.reply)
		}
	}
	for i := range k.seats {
		s := &k.seats[i]
		s.unsure = s.order >= 0 && k.orders[s.order].unsure || s.begin == none && s.level == 0 && c.doubtfulAt(k, s.end)
	}
}

// overtaken reports whether so many lines came between the first order and the
// next answered one that the pairing was free to take it for dropped.
func overtaken(orders []order, answers []ref) bool {
	next := slices.IndexFunc(orders[:min(len(orders), maxJumped)], func(o order) bool { return o.reply != none })
	if next < 0 {
		return false
	}
	from, _ := slices.BinarySearch(answers, orders[0].sent)
	to, _ := slices.BinarySearch(answers, orders[next].reply)
	return to-from >= wire.QueueLimit
}

// rested reports whether an order was sent after a pause in which no answer to an earlier one came.
func (c *checker) rested(o *order) bool {
	if o.reply == none || o.after == none || !c.timed {
		return false
	}
	const margin = 150 * millisecond
	sent, reply := c.at(o.sent), c.at(o.reply)
	return sent-c.at(o.after) > c.clock.longest(float64(wire.Fork.Cost()), sent, reply)+margin && reply-sent < c.clock.longest(float64(o.Cost()), sent, reply)+margin
}

// distinct reports whether an order's answer has a form that none of the orders recently taken for dropped would get.
func (c *checker) distinct(k *conn, i int) bool {
	o := &k.orders[i]
	return o.fate == done && (o.Verb == wire.Look || o.Verb == wire.Inventory || o.Verb == wire.ConnectNbr) &&
		!slices.ContainsFunc(k.orders[max(0, i-4*wire.QueueLimit):i], func(other order) bool { return other.fate == skipped && other.Verb == o.Verb })
}

// lockstep reports whether a client waits for each answer before it sends again.
func (c *checker) lockstep(k *conn, answers []ref) bool {
	eager, looks := 0, 0
	for i := 1; i < len(k.orders); i++ {
		before, _ := slices.BinarySearch(answers, k.orders[i-1].sent)
		eager += b2i(before == len(answers) || answers[before] > k.orders[i].sent)
		looks += b2i(k.orders[i].Verb == wire.Look && i < 2*wire.QueueLimit)
	}
	// A full pipeline also sends one order for each answer, but then the forms show by how many it is ahead.
	return 50*eager < len(k.orders) && looks > 0 && looks < 2*wire.QueueLimit-2
}

// sentBefore counts a connection's orders that precede a line.
func (k *conn) sentBefore(r ref) int {
	n, _ := slices.BinarySearch(k.said, r)
	return n
}

// doubtfulAt reports whether the pairing was unsure when a line arrived.
func (c *checker) doubtfulAt(k *conn, r ref) bool {
	n := k.sentBefore(r)
	return n > 0 && k.orders[n-1].unsure || n < wire.QueueLimit && k.hello == none
}

// began returns the line after which an order could run.
func (o *order) began() ref { return max(o.sent, o.after) }
