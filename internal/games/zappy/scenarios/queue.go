package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rewind/internal/games/zappy/wire"
)

// crawl is the f at which a Right lasts long enough for many commands to be sent one by one.
const crawl = 10

func queueExperiments() []experiment {
	slow, lists := setup{speed: crawl}, and(canPlay, replyCase(wire.Right), replyCase(wire.Inventory))
	return []experiment{
		{cases: of(queuesOne), needs: lists, setup: slow, run: tryQueueOfTwo},
		{name: "five", cases: of(queuesFive), needs: and(lists, queuesOne), after: knowsPlayers, setup: slow, run: tryQueueOfFive},
		{name: "turns", cases: of(oneAtATime), needs: and(lists, queuesOne), setup: setup{speed: 2 * crawl}, run: tryOneAtATime},
		{name: "other", cases: of(othersGoOn), needs: canPlay, after: knowsPlayers, setup: setup{speed: 50}, run: tryOthersGoOn},
		{name: "limit", cases: of(limitOfTen), needs: and(lists, queuesOne), after: of(mergedLines, queuesFive, oneAtATime), setup: slow, run: tryLimit},
		{name: "burst", cases: of(limitInBurst), needs: and(lists, queuesOne), after: of(mergedLines, limitOfTen), setup: setup{speed: 50}, run: tryBurst},
	}
}

func framingExperiments() []experiment {
	calm := setup{speed: calmSpeed}
	return []experiment{
		{cases: of(mergedLines), needs: and(canPlay, replyCase(wire.Right), replyCase(wire.Inventory)), after: of(queuesOne), setup: calm, run: tryMerged},
		{name: "split", cases: of(splitLine), needs: and(canPlay, replyCase(wire.Inventory)), setup: calm, run: trySplit},
		{name: "name", cases: of(splitName), needs: of(admits), setup: calm, run: trySplitName},
	}
}

// sendApart writes lines so far apart that the server reads each alone. They must all be sent
// before the first is answered.
func (p *player) sendApart(gap time.Duration, texts ...string) (sent []line) {
	for i, text := range texts {
		if i > 0 {
			p.t.sleep(gap)
		}
		sent = append(sent, p.send(text))
	}
	if last := sent[len(sent)-1]; p.t.inUnits(last.at-sent[0].at) > float64(wire.Right.Cost())-1.5 {
		p.t.giveUp(repeatSlower, "The machine was too busy, or the server too fast, to send several commands during one.")
	}
	return sent
}

// needApart ends the trial if lines that were sent so far apart may have been lost because they arrived together.
func (t *trial) needApart(gap time.Duration) {
	if !t.sound(mergedLines) && t.gauge.Jitter() > gap*3/4 {
		t.giveUp(repeatSlower, "The machine was so busy that lines may have arrived together, which this server may lose.")
	}
}

// answers reads up to n lines, and gives up on each after the time of the longest short command.
func (p *player) answers(n int) (lines []line) {
	for len(lines) < n {
		l := p.take(p.t.allow(wire.Right.Cost()))
		if l.kind != "server" {
			break
		}
		lines = append(lines, l)
	}
	return lines
}

// inOrder reports whether there is an answer of the right form to each verb, in order.
func inOrder(verbs []wire.Verb, lines []line) bool {
	return slices.EqualFunc(verbs, lines, func(verb wire.Verb, l line) bool {
		return parse(l).Kind == form(verb) || parse(l).Kind == wire.ReplyOther && form(verb) != wire.ReplyOK
	})
}

func quoteAll(lines []line) string {
	var texts []string
	for _, l := range lines {
		texts = append(texts, fmt.Sprintf("%.24q", l.text))
	}
	if len(texts) == 0 {
		return "no answer"
	}
	return strings.Join(texts, ", ")
}

func (t *trial) tryQueue(c ruleCase, verbs ...wire.Verb) {
	p := t.join(0)
	var texts []string
	for i, verb := range verbs {
		if t.faulty(replyCase(verb)) {
			verbs[i] = wire.Right
		}
		texts = append(texts, sample(verbs[i]))
	}
	gap := t.units(4) / time.Duration(max(2, len(verbs)-1))
	sent := p.sendApart(gap, texts...)
	got := p.answers(len(verbs))
	if !inOrder(verbs, got) {
		t.needApart(gap)
	}
	f := fault{what: "commands that wait are lost, or answered out of order", expected: "the answers to " + strings.Join(texts, ", "), found: quoteAll(got)}
	if n := len(got); n >= 2 && n < len(verbs) && inOrder(verbs[:n], got) {
		// A queue that is merely too short answers the first commands in order.
		f.what = "fewer than ten commands may wait"
		t.fail(limitOfTen, f, slices.Concat(sent, got)...)
		t.hold(c)
		return
	}
	t.judge(c, inOrder(verbs, got), f, slices.Concat(sent, got)...)
}

func tryQueueOfTwo(t *trial) { t.tryQueue(queuesOne, wire.Right, wire.Inventory) }

func tryQueueOfFive(t *trial) {
	t.tryQueue(queuesFive, wire.Right, wire.Inventory, wire.ConnectNbr, wire.Look, wire.Inventory)
}

// warmedUp returns a new player that has just had an answer, since some servers answer at once after a pause.
func (t *trial) warmedUp() *player {
	p := t.join(0)
	p.do("Right")
	return p
}

func tryOneAtATime(t *trial) {
	p := t.warmedUp()
	sent := p.sendApart(t.units(1)*3/2, "Right", "Right", "Right")
	got := p.answers(len(sent))
	if len(got) < len(sent) {
		t.need(queuesFive)
		t.giveUp(repeatSame, "Some commands that waited got no answer.")
	}
	// Three turns that overlap end within ten units. The first may be early only if costs are wrong.
	first, all := t.inUnits(got[0].at-sent[0].at), t.inUnits(got[2].at-sent[0].at)
	if first < shortest(wire.Right.Cost()) {
		t.stop(blockedBy(turnCost.rule, "Right takes too little time"), noRepeat)
	}
	f := fault{what: "waiting commands run at the same time", expected: "21 time units for three turns", found: t.showTime(all)}
	t.judge(oneAtATime, all > 2*float64(wire.Right.Cost()), f, slices.Concat(sent, got)...)
}

func tryOthersGoOn(t *trial) {
	t.avoid(replyCase(wire.Right))
	quick, slow := t.join(1), t.warmedUp()
	forked := slow.send("Fork")
	t.pass(2)
	turn := answer{sent: quick.send("Right")}
	turn.line = quick.take(t.allow(2 * wire.Fork.Cost()))
	fork := slow.await(forked)
	switch {
	case turn.kind != "server":
		t.giveUp(repeatSame, "The second player's Right got no answer.")
	case !fork.exists() || t.inUnits(fork.took()) < shortest(wire.Fork.Cost())/2:
		t.avoid(replyCase(wire.Fork))
		t.stop(blockedBy(forkCost.rule, "Fork takes too little time"), noRepeat)
	case turn.at < fork.at-t.units(wire.Right.Cost()):
		t.hold(othersGoOn)
	case t.gauge.Jitter() > t.units(wire.Right.Cost()) || t.inUnits(turn.sent.at-forked.at) > 14:
		t.postpone(othersGoOn, repeatSlower, busyMachine)
	default:
		f := fault{what: "a player waits for another player's command", expected: "the answer to Right after 7 time units", found: t.showTime(t.inUnits(turn.took()))}
		t.fail(othersGoOn, f, forked, turn.sent, turn.line, fork.line)
	}
}

const manyCommands = 15

func flood() []string {
	return append([]string{"Right"}, slices.Repeat([]string{"Inventory"}, manyCommands-1)...)
}

// countRun returns the answers that say that a command of the flood ran.
func (p *player) countRun() (ran []line) {
	for units := wire.Right.Cost(); ; units = 1 {
		l := p.take(p.t.allow(units))
		if l.kind != "server" {
			return ran
		}
		if parse(l).Kind != wire.ReplyKO {
			ran = append(ran, l)
		}
	}
}

func (t *trial) judgeLimit(c ruleCase, sent, ran []line, shared string) {
	n := len(ran)
	f := fault{what: "more than ten waiting commands are run", expected: "10, or 11 with the one that is running", found: fmt.Sprintf("%d of %d", n, len(sent)), shared: shared}
	if n < wire.QueueLimit {
		if t.faulty(queuesFive) {
			t.need(queuesFive)
		}
		f.what, f.shared = "fewer than ten commands may wait", ""
	}
	t.judge(c, n == wire.QueueLimit || n == wire.QueueLimit+1, f, slices.Concat(sent[:1], sent[len(sent)-1:], ran[max(n-1, 0):])...)
}

func tryLimit(t *trial) {
	p, gap := t.warmedUp(), t.units(1)/8
	if !t.sound(mergedLines) {
		gap *= 2
	}
	sent := p.sendApart(gap, flood()...)
	ran := p.countRun()
	if len(ran) < wire.QueueLimit {
		t.needApart(gap)
	} else if len(ran) > wire.QueueLimit+1 && ran[0].step < sent[len(sent)-1].step {
		t.need(oneAtATime)
		t.stop(blockedBy(turnCost.rule, "Right ends before the other commands are sent"), noRepeat)
	}
	t.judgeLimit(limitOfTen, sent, ran, "")
}

func tryBurst(t *trial) {
	if t.faulty(mergedLines) {
		t.hold(limitInBurst) // The server runs one command for each read, so no write can overfill its queue.
		return
	}
	p, shared := t.warmedUp(), ""
	if t.sound(limitOfTen) {
		shared = "bug-queue-burst"
	}
	sent := p.sendMerged(flood()...)
	t.judgeLimit(limitInBurst, sent, p.countRun(), shared)
}

func tryMerged(t *trial) {
	p := t.join(0)
	sent := p.sendMerged("Right", "Inventory")
	got := p.answers(2)
	ok := inOrder([]wire.Verb{wire.Right, wire.Inventory}, got) || inOrder([]wire.Verb{wire.Inventory, wire.Right}, got)
	if !ok && t.faulty(queuesOne) && len(got) == 1 && parse(got[0]).Kind != wire.ReplyKO {
		t.need(queuesOne) // It loses a second command however that is sent.
	}
	t.judge(mergedLines, ok, fault{what: "commands that arrive together are lost or refused", expected: `"ok" and a list`, found: quoteAll(got)}, slices.Concat(sent, got)...)
}

func trySplit(t *trial) {
	p := t.join(0)
	sent := p.sendSplit("Inven", "tory", "\n")
	got := p.answers(1)
	f := fault{what: "a command that arrives in pieces is lost or refused", expected: "one list", found: quoteAll(got)}
	t.judge(splitLine, inOrder([]wire.Verb{wire.Inventory}, got) && got[0].step > sent.step, f, append(got, sent)...)
}

func trySplitName(t *trial) {
	p := &player{conn: t.connect(), team: t.team(0), id: -1}
	p.welcome()
	p.named = p.sendSplit(p.team[:1], p.team[1:]+"\n")
	in := p.admitted()
	if in && !t.sound(shorterName) && p.slots.step < p.named.step {
		t.stop(blockedBy(shorterName.rule, "a name that is no team's lets a player in"), noRepeat)
	}
	t.judge(splitName, in, fault{what: "a team's name that arrives in pieces is refused", expected: "a slot count", found: p.slots.quoted()}, p.named, p.slots)
	t.keepSpareSlots(p)
}
