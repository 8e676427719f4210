package check

import (
	"bytes"
	"fmt"
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

const (
	sameWrite = 60   // Microseconds within which adjacent lines were written together.
	longLine  = 4096 // Bytes, beyond which the reference server answers twice.
)

const (
	gistDropped    = "a command is dropped though fewer than ten are waiting"
	gistUnanswered = "a command is never answered"
)

// queueing is what the server has shown that its queue can do.
type queueing struct {
	deepest int32 // The most orders ahead of one that ran.
	batches bool  // An order ran that shared a write with the one before.
}

// judgeQueues judges what became of every order.
func (c *checker) judgeQueues(strays map[*conn][]ref) {
	var q queueing
	for _, k := range c.players() {
		for i := range k.orders {
			if o := &k.orders[i]; o.fate == done && !o.unsure {
				q.deepest = max(q.deepest, o.ahead)
				q.batches = q.batches || c.batched(k, i)
			}
		}
	}
	for _, k := range c.players() {
		c.judgeOrders(k, q, strays[k])
		c.judgeOverflows(k)
	}
	if c.failed[ruleQueueOrder] {
		for _, k := range c.players() {
			doubtRefusals(k)
		}
	}
}

// doubtRefusals gives up on each ko that could be for any of several orders, on
// a server that has been seen to answer out of turn.
func doubtRefusals(k *conn) {
	for i := range k.orders {
		if o := &k.orders[i]; o.fate == refused && !o.jumped {
			rivals := k.orders[i:max(i+1, min(k.sentBefore(o.reply), i+wire.QueueLimit))]
			if slices.ContainsFunc(rivals[1:], func(r order) bool { return r.mayFail() }) {
				for j := range rivals {
					rivals[j].unsure = true
				}
			}
		}
	}
}

// batched reports whether an order shared a write with the one before it.
func (c *checker) batched(k *conn, i int) bool {
	if i == 0 {
		return false
	}
	sent, before := k.orders[i].sent, k.orders[i-1].sent
	return c.lines[before].merged || sent == before+1 && c.at(sent)-c.at(before) <= sameWrite
}

func (c *checker) judgeOrders(k *conn, q queueing, strays []ref) {
	muted := false // By a NUL byte.
	for i := range k.orders {
		o := &k.orders[i]
		switch {
		case o.fate == pending:
			c.awaitOrder(k, i, q)
			for _, r := range strays {
				c.judgeStray(k, r)
			}
			return
		case o.unsure:
		case o.fate == skipped:
			if !muted {
				c.file(c.unanswered(k, i, q))
			}
			muted = bytes.IndexByte(c.text(o.sent), 0) >= 0 || muted
		case o.fate == refused:
			strays = c.judgeRefusal(k, i, q, strays)
		default:
			c.judgeAnswer(k, i)
		}
	}
	for _, r := range strays {
		c.judgeStray(k, r)
	}
}

// awaitOrder notes the first order that is still unanswered when the log ends.
func (c *checker) awaitOrder(k *conn, i int, q queueing) {
	o := &k.orders[i]
	if o.unsure || k.deaf {
		return
	}
	since, units := o.sent, o.Cost()
	if i > 0 {
		since = max(since, k.orders[i-1].reply)
	}
	if n := len(k.seats); n > 0 {
		since = max(since, k.seats[n-1].begin, k.seats[n-1].end)
	}
	if n := len(k.seats); n > 0 && k.seats[n-1].end == none {
		units += wire.RitualUnits
	}
	_, unit := c.clock.units(c.at(o.sent), c.end())
	c.waits = append(c.waits, wait{k, since, micros(unit * float64(units)), c.unanswered(k, i, q)})
}

// unanswered names the fault in an order that got no answer.
func (c *checker) unanswered(k *conn, i int, q queueing) *finding {
	o := &k.orders[i]
	f := &finding{rule: ruleReplyFormat, at: o.sent, gist: gistUnanswered, expected: o.answerText(), found: "no answer to " + c.quote(o.sent)}
	switch {
	case bytes.IndexByte(c.text(o.sent), 0) >= 0:
		f.rule, f.gist, f.bug = ruleUnknownCommand, "a line with a NUL byte is never answered", bugNul
	case o.Flaw == wire.EmptyLine:
		f.rule, f.gist = ruleUnknownCost, "an empty line is not answered"
	case c.lines[o.sent].split && o.valid():
		f.rule, f.gist = ruleLineFraming, "a command that arrives in pieces is lost"
	case c.batched(k, i) && !q.batches:
		f.rule, f.gist = ruleLineFraming, "only the first command of a write is run"
	case o.ahead > q.deepest && o.runnable():
		f.rule, f.gist = ruleQueueLimit, gistDropped
		f.found += fmt.Sprintf(", with %d ahead of it", o.ahead)
	case !o.runnable():
		f.rule, f.gist = ruleUnknownCommand, "a bad command is never answered"
	}
	return f
}

// judgeRefusal judges an order answered ko, and returns the strays that it does not explain.
func (c *checker) judgeRefusal(k *conn, i int, q queueing, strays []ref) []ref {
	o := &k.orders[i]
	// The first piece of a line may have earned a ko before the line was whole.
	piece := slices.IndexFunc(strays, func(r ref) bool { return r > o.after && c.lines[r].form == wire.ReplyKO })
	pieces := piece >= 0 && (strays[piece] < o.sent || c.lines[o.sent].split && c.at(strays[piece]) < c.at(o.reply)+c.patience)
	switch {
	case o.valid() && (pieces || c.lines[o.sent].split && !o.mayFail()):
		f := c.fault(ruleLineFraming, o.reply, "a command that arrives in pieces is refused", o.answerText(), "", o.sent)
		if o.unsure = true; pieces {
			f.context = append(f.context, strays[piece])
			return slices.Delete(strays, piece, piece+1)
		}
	case o.Flaw != wire.NoFlaw:
		c.pass(ruleUnknownCommand)
		if o.Verb == wire.NoVerb {
			c.prefer(ruleUnknownCost, !o.jumped, o.reply, anyErrorCost, "a bad command is refused before its turn", "the earlier answers first")
		}
	case o.cr:
		c.pass(ruleLineCR)
	case o.spaced && !o.mayFailAnyway():
		c.fault(ruleLineWords, o.reply, "extra blanks get a command refused", o.answerText(), "", o.sent)
	case o.jumped && o.Verb == wire.Incantation:
		c.prefer(ruleRitualRefusal, false, o.reply, anyEffectTime, "an Incantation is refused before its turn", "the earlier answers first")
	case o.jumped && o.mayFail():
		c.outOfTurn(k, i)
	case o.mayFail():
		c.pass(ruleReplyFormat)
	default:
		c.wronglyRefused(k, i, q)
	}
	return strays
}

// mayFailAnyway reports whether the verb can be refused however it is written.
func (o *order) mayFailAnyway() bool { return (&order{Command: o.Command}).mayFail() }

func (c *checker) wronglyRefused(k *conn, i int, q queueing) {
	o := &k.orders[i]
	f := &finding{rule: ruleReplyFormat, at: o.reply, gist: "a command that cannot fail is refused", expected: o.answerText(), context: []ref{o.sent}}
	_, text := wire.ParseCommand(c.text(o.sent))
	switch {
	case len(c.text(o.sent)) > 1000:
		return // A server may have a limit on the length of a line.
	case o.Verb == wire.Broadcast && bytes.ContainsAny(text, " \t\""):
		f.rule, f.gist, f.bug = ruleBroadcastDelivery, "a broadcast of several words is refused", bugBroadcastSpaces
	case !q.batches && (c.batched(k, i) || i+1 < len(k.orders) && c.batched(k, i+1)):
		f.rule, f.gist = ruleLineFraming, "commands that share a write are refused"
	case o.ahead > q.deepest:
		f.rule, f.gist = ruleQueueLimit, "a command is refused though fewer than ten are waiting"
	case o.Verb == wire.Broadcast:
		f.rule, f.gist = ruleBroadcastDelivery, "a broadcast is refused"
	case o.Verb == wire.Fork:
		f.rule, f.gist = ruleForkEgg, "Fork is refused"
	}
	c.file(f)
	o.unsure = true // It may have run all the same.
}

func (c *checker) judgeAnswer(k *conn, i int) {
	o := &k.orders[i]
	form := c.lines[o.reply].form
	switch {
	case !o.runnable():
		c.fault(ruleUnknownCommand, o.reply, "a bad command is not refused", `"ko"`, "", o.sent)
		o.unsure = true
	case o.jumped:
		c.outOfTurn(k, i)
	case form == wire.ReplyLevel && o.Verb == wire.Incantation:
		c.fault(ruleRitualNotice, o.reply, "the caller is not told that its ritual has begun", `"Elevation underway" first`, "", o.sent)
	case !o.fits(form):
		c.fault(misfitRule(o, form), o.reply, o.Verb.String()+" gets an answer of the wrong form", o.answerText(), "", o.sent)
		o.unsure = true
	case o.Flaw == wire.ExtraWord:
		c.prefer(ruleBadArguments, false, o.reply, anyErrorCost, "extra words after a command are ignored", `"ko"`)
	case o.cr && o.Verb != wire.Broadcast:
		c.prefer(ruleLineCR, false, o.reply, anyErrorCost, "a carriage return is ignored", `"ko"`)
	default:
		c.passAnswer(k, i)
	}
}

// outOfTurn reports an order that overtook others, and gives up on their order.
func (c *checker) outOfTurn(k *conn, i int) {
	o := &k.orders[i]
	c.fault(ruleQueueOrder, o.reply, "a command is answered before one that was sent earlier", "the answers in the order of the commands", "", o.sent)
	for j := i; j >= 0 && (j == i || k.orders[j].reply > o.sent); j-- {
		k.orders[j].unsure = true
	}
}

// misfitRule blames a list that cannot be read on the rule for that list.
func misfitRule(o *order, form wire.ReplyKind) rule {
	list := form == wire.ReplyLook || form == wire.ReplyInventory
	switch {
	case list && o.Verb == wire.Look:
		return ruleLookContent
	case list && o.Verb == wire.Inventory:
		return ruleInventoryContent
	}
	return ruleReplyFormat
}

func (c *checker) passAnswer(k *conn, i int) {
	o := &k.orders[i]
	c.pass(ruleReplyFormat)
	if o.spaced {
		c.pass(ruleLineWords)
	}
	if o.ahead > 0 {
		c.pass(ruleQueueOrder)
	}
	// In a journal every line of one instant has the same time, however it travelled.
	if c.lines[o.sent].split || c.header.Capture && c.batched(k, i) {
		c.pass(ruleLineFraming)
	}
}

func (c *checker) judgeStray(k *conn, r ref) {
	n := k.sentBefore(r)
	form := c.lines[r].form
	switch {
	case c.doubtfulAt(k, r), c.cued(c.at(r), cueTell), c.at(r) >= c.over-c.slack:
	case form == wire.ReplyKO && c.nearRitualEnd(c.at(r)):
		// A member that was never told of the start hears of the failure.
		k.seats = append(k.seats, seat{order: -1, begin: none, end: r})
		slices.SortStableFunc(k.seats, func(a, b seat) int { return int(max(a.begin, a.end) - max(b.begin, b.end)) })
	case form == wire.ReplyKO && len(k.scraps) > 0 && n == len(k.orders):
		c.fault(ruleLineFraming, r, "bytes with no newline yet are taken for a command", "nothing", "", k.scraps[0])
	case n < len(k.orders) && c.lines[k.orders[n].sent].split:
		c.fault(ruleLineFraming, r, "bytes with no newline yet are taken for a command", "nothing", "", k.orders[n].sent)
	case n > 0 && c.lines[k.orders[n-1].sent].split:
		c.fault(ruleLineFraming, r, "a command that arrives in pieces gets several answers", "one", "", k.orders[n-1].sent)
	case form == wire.ReplyKO && n > 0 && len(c.text(k.orders[n-1].sent)) > longLine:
		c.fault(ruleReplyFormat, r, "a long line gets two answers", "one", "", k.orders[n-1].sent).bug = bugLongLine
	default:
		f := c.fault(ruleReplyFormat, r, "a player is sent a line that answers nothing", "nothing", "")
		if n > 0 {
			f.context = []ref{k.orders[n-1].sent, k.orders[n-1].reply}
		}
	}
}

// judgeOverflows judges each stretch in which a client had more than ten orders waiting.
func (c *checker) judgeOverflows(k *conn) {
	for i := 0; i < len(k.orders); i++ {
		if k.orders[i].ahead < wire.QueueLimit || k.hello == none {
			continue
		}
		first, last := i, i
		for first > 0 && k.orders[first].ahead > 0 {
			first--
		}
		for last+1 < len(k.orders) && k.orders[last+1].unsure {
			last++
		}
		c.judgeOverflow(k.orders[first:last+1], k)
		i = last
	}
}

// judgeOverflow counts, which needs no pairing: even a queue that takes every
// order that it has room for cannot run more than so many.
func (c *checker) judgeOverflow(orders []order, k *conn) {
	var answers []ref
	slack := c.slack + c.jitter
	for i := range orders {
		if o := &orders[i]; o.reply != none {
			answers = append(answers, o.reply)
			late, _ := c.lateness(o)
			slack = max(slack, c.slack+2*min(late, c.patience))
		}
	}
	slices.Sort(answers)
	taken, freed, next, ran := 0, 0, 0, 0
	for _, r := range answers {
		for ; next < len(orders) && orders[next].sent < r; next++ {
			for freed < len(answers) && c.at(answers[freed]) <= c.at(orders[next].sent)+slack {
				freed++
			}
			if taken-freed <= wire.QueueLimit {
				taken++
			}
		}
		if c.lines[r].form != wire.ReplyKO {
			ran++
		}
		if ran > taken {
			c.overran(orders, k, r, ran)
			return
		}
	}
	c.judgeDrops(orders, taken < next)
}

func (c *checker) overran(orders []order, k *conn, at ref, ran int) {
	f := c.fault(ruleQueueLimit, at, "more than ten waiting commands are run", "at most 10, and the one that is running",
		fmt.Sprintf("%d or more answers to the %d commands from %s on", ran, len(orders), c.place(orders[0].sent)), orders[0].sent)
	first := k.sentBefore(orders[0].sent)
	if c.batched(k, first+wire.QueueLimit) {
		f.bug = bugQueueBurst
	}
}

// judgeDrops notes what the server does with orders beyond ten.
func (c *checker) judgeDrops(orders []order, forced bool) {
	i := slices.IndexFunc(orders, func(o order) bool { return o.ahead >= wire.QueueLimit })
	eleventh := &orders[i]
	settled := orders[i-1].reply != none && (eleventh.fate != pending || c.at(orders[i-1].reply)+c.patience < min(c.horizon, c.left(c.conns[c.lines[eleventh.sent].conn])))
	if !settled {
		return
	}
	if forced || eleventh.fate != done {
		c.pass(ruleQueueLimit)
	}
	// Only if no answer was near is it sure that ten were waiting.
	if i >= wire.QueueLimit && c.at(orders[i-wire.QueueLimit].reply) > c.at(eleventh.sent)+c.slack+c.stall && orders[len(orders)-1].sent < orders[i-wire.QueueLimit].reply {
		ran := count(orders[i:], func(o order) bool { return o.fate == done })
		kos := count(orders[i:], func(o order) bool { return o.fate == refused && !o.mayFail() })
		c.prefer(ruleQueueDrop, ran == 0, eleventh.sent, anyOverflow, "the running command is not counted among the ten", "the eleventh to be dropped")
		c.prefer(ruleQueueDrop, kos == 0, eleventh.sent, anyOverflow, "a command beyond ten is answered ko", "no answer")
	}
}

// place names a line for a reader.
func (c *checker) place(r ref) string {
	if n := c.lines[r].number; n > 0 {
		return fmt.Sprintf("line %d", n)
	}
	return fmt.Sprintf("step %d", c.lines[r].step)
}
