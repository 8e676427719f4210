package check

import (
	"fmt"

	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

var (
	overruns      = breaks(ruleQueueLimit, "more than ten waiting commands are run")
	burstOverruns = shares(bugQueueBurst, ruleQueueLimit, "more than ten commands of one write are run")
	eleventhRuns  = differs(ruleQueueDrop, anyOverflow, "the running command is not counted among the ten")
	excessRefused = differs(ruleQueueDrop, anyOverflow, "a command beyond ten is answered ko")

	triedTen    = decides(ruleQueueLimit, "ten commands that wait together and all run")
	triedTwelve = decides(ruleQueueLimit, "twelve commands that wait together")
)

// An overflow is a period in which a client has more than ten commands waiting. It is judged
// by counting, since nobody can tell which of the commands the replies answer.
type overflow struct {
	waiting  int             // The commands that were waiting at its start.
	sent     []*traffic.Line // The commands since then.
	answers  []*traffic.Line
	refusals []bool
	merged   bool // The commands came in one write.
	plain    bool // None of them may be answered ko.
}

func (qs *queues) watchOverflow(q *queue, e *traffic.Event) {
	const longest = 256
	o := q.overflow
	switch {
	case e.Kind == traffic.Answered && e.Command.Ahead == wire.QueueLimit-1 && ran(e):
		qs.earn(triedTen)
	case e.Kind == traffic.Answered && e.Command.Ahead >= wire.QueueLimit && e.Reply.Kind == wire.ReplyKO && !e.Command.MayFail():
		qs.fail(excessRefused, e.Line, "no answer", "", e.Command.Line)
	case e.Kind == traffic.Closed:
		qs.endOverflow(q)
	case e.Kind == traffic.Sent && o != nil && (len(o.sent) >= longest || qs.quiet(o)):
		qs.endOverflow(q)
		o = nil
	}
	switch {
	case e.Kind == traffic.Sent && o == nil && e.Command.Ahead >= wire.QueueLimit && !e.Conn.Midway:
		waiting := e.Conn.Waiting()
		o = &overflow{waiting: len(waiting) - 1, sent: []*traffic.Line{e.Line}, merged: e.Command.Merged, plain: len(waiting) == wire.QueueLimit+1}
		for i := range waiting {
			o.plain = o.plain && !waiting[i].MayFail()
		}
		q.overflow = o
	case o == nil:
	case e.Kind == traffic.Sent:
		o.sent, o.plain = append(o.sent, e.Line), o.plain && !e.Command.MayFail()
	case (e.Kind == traffic.Answered || e.Kind == traffic.Stray) && len(o.answers) < 2*longest:
		o.answers, o.refusals = append(o.answers, e.Line), append(o.refusals, !ran(e))
	}
}

// quiet reports whether the server has stopped answering the commands of an overflow.
func (qs *queues) quiet(o *overflow) bool {
	n := len(o.answers)
	return n >= wire.QueueLimit && qs.now-o.answers[n-1].At > qs.usual(wire.Fork.Cost(), qs.now, qs.now)+qs.patience
}

// endOverflow follows a queue that takes every command that it may have room for. No fair
// server can have run more commands than that queue took.
func (qs *queues) endOverflow(q *queue) {
	o := q.overflow
	if q.overflow = nil; o == nil || len(o.answers) == 0 {
		return
	}
	taken, freed, next, done := o.waiting, 0, 0, 0
	margin := qs.slack + max(qs.style.Jitter, 2*qs.style.Stall) // The server may read a command this much later.
	var excess *traffic.Line
	for i, answer := range o.answers {
		for ; next < len(o.sent) && o.sent[next].Index < answer.Index; next++ {
			for freed < len(o.answers) && o.answers[freed].At <= o.sent[next].At+margin {
				freed++
			}
			taken += count(taken-freed <= wire.QueueLimit)
		}
		if done += count(!o.refusals[i]); done > taken && excess == nil {
			excess = answer
		}
	}
	const referenceRuns = 20 // The reference server runs about sixteen of a long burst.
	switch sent := o.waiting + len(o.sent); {
	case excess != nil:
		f := overruns
		if o.merged && done <= referenceRuns+sent/4 {
			f = burstOverruns
		}
		qs.fail(f, excess, "at most 10, and the one that is running", fmt.Sprintf("%d answers to %d commands", done, sent), o.sent[0])
	case len(o.answers) < wire.QueueLimit:
	case len(o.answers) < sent && !qs.quiet(o) && len(o.answers) < taken-1: // More answers may be on their way.
	case done < sent && sent >= wire.QueueLimit+2:
		qs.earn(triedTwelve)
		if o.plain && o.sent[len(o.sent)-1].At+margin < o.answers[0].At && done >= wire.QueueLimit {
			qs.expect(done == wire.QueueLimit, eleventhRuns, o.sent[0], "the eleventh to be dropped")
		}
		if done == len(o.answers) {
			qs.pass(ruleQueueDrop)
		}
	}
}
