package check

import (
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// A wait is an answer that was still owed when the log ended.
type wait struct {
	k       *conn
	since   ref
	cost    micros
	finding *finding // If the server was alive for long enough to give it.
}

// findEnd settles when the game was over, and until when the server showed life.
func (c *checker) findEnd() {
	c.over, c.victory = forever, afterAll
	last := none
	for r := ref(len(c.lines)) - 1; r >= 0 && last == none; r-- {
		if c.lines[r].kind == game.Reply {
			last = r
		}
	}
	if last != none {
		c.horizon = c.at(last)
	}
	for _, s := range c.screens {
		if i := slices.IndexFunc(s.signs, func(g sign) bool { return g.tag == wire.Seg }); i >= 0 {
			c.over = min(c.over, c.at(s.signs[i].ref))
			c.won, c.victory = true, min(c.victory, s.signs[i].ref)
		}
	}
	// With no GUI, six players at the last level are the only sign.
	var crowned []micros
	for _, k := range c.players() {
		if i := slices.IndexFunc(k.heard, func(r ref) bool { return c.lines[r].form == wire.ReplyLevel && c.lines[r].n == wire.MaxLevel }); i >= 0 {
			crowned = append(crowned, c.at(k.heard[i]))
		}
	}
	if len(crowned) > 0 && c.gui == nil {
		c.over, c.won = min(c.over, slices.Max(crowned)), true
	}
	c.findShutdown()
	c.horizon = min(c.horizon, c.over)
}

// findShutdown finds the moment at which the server hung up on all that were left, and said no more.
func (c *checker) findShutdown() {
	c.shutdown = none
	first, victims := afterAll, 0
	for _, k := range c.conns {
		switch {
		case k.role == stranger || k.dead != none:
		case c.cutOff(k) && c.at(k.closed) >= c.horizon-leastPatience:
			first = min(first, k.closed)
			victims++
		case c.at(k.closed) > c.horizon+leastPatience && !k.deaf && c.end() > c.horizon+leastPatience:
			return // It was left alone.
		}
	}
	if victims > 0 {
		c.shutdown = first
		c.over = min(c.over, c.at(first))
	}
}

// judgeSurvival judges crashes, hangs, hang-ups and the answers still owed.
func (c *checker) judgeSurvival() {
	crashed := c.shutdown != none && !c.won && c.judgeShutdown()
	hung := c.judgeWaits()
	for _, k := range c.conns {
		switch {
		case k.role != stranger && c.cutOff(k) && k.dead == none && c.at(k.closed) < c.over-c.patience:
			c.judgeHangup(k)
		case !crashed && !hung && k.closed != none && !c.cutOff(k) && c.at(k.closed)+c.slack < c.horizon:
			c.pass(ruleStaysUp)
		}
		for _, r := range k.scraps {
			if c.lines[r].kind == game.ReplyPartial && c.cutOff(k) && !crashed && k.dead != none {
				c.fault(ruleReplyFormat, r, "a line has no newline", "a newline", "")
			}
		}
	}
}

// judgeShutdown tells a crash from somebody stopping the server. The traffic
// looks the same, so it is a crash only if something just before provoked it.
func (c *checker) judgeShutdown() bool {
	if c.staged(cueQuit) || !c.header.Capture {
		return false
	}
	cause, words := c.provocation()
	if cause == none && !c.supervised {
		c.remark("The server closed every connection at %s. The traffic does not tell whether it crashed or was stopped.", c.place(c.shutdown))
		return false
	}
	c.fault(ruleStaysUp, c.shutdown, "the server goes down", "it to go on serving", "every connection closed"+words, cause)
	return true
}

// provocation returns the unusual line, if any, that the shutdown follows at once.
func (c *checker) provocation() (ref, string) {
	playing := slices.ContainsFunc(c.players(), func(k *conn) bool { return c.cutOff(k) && k.closed >= c.shutdown })
	var before [wire.Verbs]bool // Whether that command had been answered earlier.
	from := c.at(c.shutdown) - 25*millisecond - c.slack
	for _, k := range c.players() {
		for i := range k.orders {
			o := &k.orders[i]
			before[o.Verb] = before[o.Verb] || o.fate == done && c.at(o.reply) < from
		}
	}
	for _, k := range c.players() {
		for i := range k.orders {
			o := &k.orders[i]
			if c.at(o.reply) < from || o.sent > c.shutdown {
				continue
			}
			start := c.at(o.sent)
			if i > 0 {
				start = max(start, c.at(k.orders[i-1].reply))
			}
			due := min(start+c.clock.longest(float64(o.Cost()), start, start), c.at(o.reply))
			near := func(t micros) bool { return t >= from && t <= c.at(c.shutdown)+c.slack }
			rare := !before[o.Verb] && o.Cost() > 0 && o.Verb != wire.Look && o.Verb != wire.Inventory
			if (!o.valid() || rare) && (near(start) || near(due)) {
				return o.sent, " at " + c.quote(o.sent)
			}
		}
	}
	for r := c.shutdown - 1; r >= 0 && c.at(r) >= from; r-- {
		k := c.conns[c.lines[r].conn]
		switch kind := c.lines[r].kind; {
		case kind == game.Disconnect && playing && c.leftAlone(r):
			return r, " as a client hung up"
		case kind == game.Message && (k.role == stranger || r == k.hello || k.role == watching && c.unusualRequest(k, r)):
			return r, " at " + c.quote(r)
		}
	}
	return none, ""
}

// leftAlone reports whether no other client hung up near that one, as they would if all was being stopped.
func (c *checker) leftAlone(r ref) bool {
	return !slices.ContainsFunc(c.conns, func(k *conn) bool {
		return k.closed != r && k.closed != none && !c.cutOff(k) && abs(c.at(k.closed)-c.at(r)) < leastPatience
	})
}

// unusualRequest reports whether a GUI's line is malformed, or the first of its kind, and went unanswered.
func (c *checker) unusualRequest(k *conn, r ref) bool {
	s := c.screens[slices.IndexFunc(c.screens, func(s *screen) bool { return s.conn == k })]
	i := slices.IndexFunc(s.requests, func(q request) bool { return q.ref == r })
	if i < 0 || s.requests[i].answer >= 0 && s.requests[i].tag != wire.Sst {
		return false
	}
	q := s.requests[i]
	return !q.wellFormed || !slices.ContainsFunc(s.requests[:i], func(earlier request) bool { return earlier.tag == q.tag && earlier.id == q.id })
}

// judgeWaits reports whether the server hung.
func (c *checker) judgeWaits() bool {
	if c.header.Untimed || c.staged(cuePause) {
		return false
	}
	var stuck []wait
	halted := c.halted()
	for _, w := range c.waits {
		due := c.at(w.since) + w.cost + c.patience
		if w.k.role == playing {
			due = max(due, c.thawedBy(w.k, c.at(w.since))+w.cost+c.patience)
		}
		until := min(c.left(w.k), c.end(), c.over)
		if w.k.role == playing {
			until = min(until, halted)
		}
		switch {
		case due < min(until, c.horizon):
			c.file(w.finding)
		case due+second < until:
			stuck = append(stuck, w)
		}
	}
	if len(stuck) == 0 {
		return false
	}
	slices.SortFunc(stuck, func(a, b wait) int { return int(a.since - b.since) })
	first := stuck[0]
	several := slices.ContainsFunc(stuck, func(w wait) bool { return w.k != first.k })
	if !several && (first.k.role != stranger || c.checked[ruleWelcome] == 0 || first.finding.rule == ruleJoinRefused) {
		c.file(first.finding)
		return false
	}
	f := c.fault(ruleStaysUp, first.finding.at, "the server stops answering", "it to go on serving",
		fmt.Sprintf("nothing on any connection for the last %s", c.end()-c.horizon))
	for _, w := range stuck[1:min(len(stuck), 4)] {
		f.context = append(f.context, w.finding.at)
	}
	return true
}

// halted returns when a GUI was first told of a speed at which no command ends, or forever.
func (c *checker) halted() micros {
	first := forever
	for _, s := range c.screens {
		if i := slices.IndexFunc(s.signs, func(g sign) bool { return (g.tag == wire.Sst || g.tag == wire.Sgt) && g.n <= 0 }); i >= 0 && s.firstSst != none {
			first = min(first, c.at(s.signs[i].ref))
		}
	}
	return first
}

// judgeHangup judges the server closing one connection in the middle of the game.
func (c *checker) judgeHangup(k *conn) {
	if !c.header.Capture || k.deaf || c.cued(c.at(k.closed), cueKill) {
		return
	}
	i := slices.IndexFunc(k.orders, func(o order) bool { return o.fate == pending && (!o.valid() || o.unsure || len(c.text(o.sent)) > 1000) })
	switch {
	case k.role == watching || len(k.scraps) > 0:
		// A server may cut off a GUI that reads too slowly, or a client whose line never ends.
	case i >= 0 && k.orders[i].unsure:
		c.fault(ruleQueueDrop, k.closed, "a client with too many commands waiting is hung up on", "them to be dropped", "a hang-up")
	case i >= 0 && len(c.text(k.orders[i].sent)) <= 1000:
		c.fault(ruleUnknownCommand, k.closed, "a bad command gets a hang-up", `"ko"`, "a hang-up", k.orders[i].sent)
	case i >= 0 || c.flags.Duration > 0:
	case c.starvedBy(k, c.at(k.closed)):
		c.fault(ruleDeath, k.closed, "a player that starves is not told", `"dead"`, "a hang-up")
	case c.gui != nil:
		c.fault(ruleStaysUp, k.closed, "a player is hung up on for no reason", "it to be served", "a hang-up")
	}
}
