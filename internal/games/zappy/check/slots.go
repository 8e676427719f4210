package check

import (
	"slices"

	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

// A team's slots are those of -c, plus its forks, less its joins and its eggs destroyed.

var (
	wrongSlotsAsked    = breaks(ruleCLIFlags, "a team does not start with the slots that -c asks for")
	wrongSlotCount     = breaks(ruleJoinReply, "the slot count in a handshake is wrong, or the team had no slot")
	joinsWithoutEgg    = breaks(ruleJoinReply, "more players join a team than it has had eggs")
	refusedWithSlot    = breaks(ruleJoinReply, "a client is refused though its team has a slot")
	joinKeepsSlot      = breaks(ruleJoinReply, "a join does not use up exactly one slot")
	connectNbrFalse    = breaks(ruleConnectNbr, "Connect_nbr is not the team's free slots")
	forkGivesNoSlot    = breaks(ruleForkEgg, "Fork does not give its team exactly one slot")
	brokenEggKeepsSlot = breaks(ruleEjectEggs, "a destroyed egg does not cost its team exactly one slot")
	countsOwnEgg       = differs(ruleJoinCount, anyJoinCount, "the slot count includes the newcomer's egg")
	slotReturns        = differs(ruleSlotNotReturned, anySlotReturn, "a death gives a slot back")

	triedSlots     = decides(ruleCLIFlags, "the slots of a team")
	triedCount     = decides(ruleConnectNbr, "a Connect_nbr after a join")
	triedForkSlots = decides(ruleForkEgg, "a count of the slots after a Fork")

	confirmsSlots = newTrait() // Some count agrees with -c.
)

type team struct {
	slots  counter
	deaths int32 // Whose slots have not come back.
	// room is the most players that it can still let in, whatever the counts say.
	room int
}

// team returns nil for a name that is not known, and if there are too many.
func (w *world) team(name string) *team {
	if w.teams[name] == nil && name != "" && len(w.teams) < maxTeams {
		w.teams[name] = &team{room: unlimited}
	}
	return w.teams[name]
}

func (w *world) startSlots() {
	for _, name := range w.style.Flags.Teams {
		if t, n := w.team(name), w.style.Flags.Slots; t != nil && n > 0 {
			t.room = n
			start := &claim{amount: single(n, n), at: when{from: w.from, to: w.from - w.lag}, by: inFlags, fault: wrongSlotsAsked}
			t.slots.memories = append(t.slots.memories, memory{claim: start, amount: start.amount})
		}
	}
}

// changeSlots changes the slots of a team. If the team is not known, it may change those of any.
func (w *world) changeSlots(name string, c change) {
	c.about = 1
	if t := w.team(name); t != nil {
		w.add(&t.slots, c)
		return
	}
	c.sure, c.by = false, 0
	for _, t := range w.teams {
		w.add(&t.slots, c)
	}
}

func (w *world) slotMayReturn(name string) {
	for other, t := range w.teams {
		if name == "" || other == name {
			t.deaths, t.room = t.deaths+1, t.room+1
		}
	}
}

// mayLay allows a team one more player. If the team is not known, it may be any.
func (w *world) mayLay(name string) {
	for other, t := range w.teams {
		t.room += count(name == "" || other == name)
	}
}

func (w *world) forked(a *act) {
	if a.fate == done {
		// The egg may come a little after the reply.
		at := a.at
		at.to += w.slack
		w.changeSlots(a.by.team, change{at: &at, delta: wire.Stock{1}, sure: true, by: byFork, line: a.reply})
	}
}

// joinSlots takes a handshake, whose count may or may not include the newcomer's own egg.
func (w *world) joinSlots(p *player, e *traffic.Event) {
	at, n := p.born, e.Reply.N
	w.changeSlots(p.team, change{at: &at, delta: wire.Stock{-1}, sure: true, by: byJoin, line: e.Line})
	w.judgeRoom(p)
	if e.Reply.Kind != wire.ReplyNumber {
		return
	}
	before := &claim{amount: single(max(n, 1), n+1), at: at.justBefore(), by: inHandshake, fault: wrongSlotCount, line: e.Line, cause: p.hello}
	w.later(judging, func() {
		w.judgeSlots(p.team, before, func(m *memory) {
			w.expect(int(m.low[0]) == n+1, countsOwnEgg, p.admission, between(m.low[0]-1, m.low[0]-1), p.hello)
		})
	})
}

// judgeRoom finds a player too many, where every player that can fork or die is in the log.
func (w *world) judgeRoom(p *player) {
	t := w.team(p.team)
	if t == nil || w.everCued(cueFork) || w.ghosts > 0 && !w.style.Supervised {
		return
	}
	if t.room--; t.room < 0 && !w.follows(joinsWithoutEgg, wrongSlotsAsked) {
		t.room = 0
		w.fail(joinsWithoutEgg, p.admission, `"ko" or a hang-up`, "", p.hello)
		w.convicted |= inHandshake * witness(count(w.known(confirmsSlots)))
	}
}

// mayJoin allows for a client whose name has no answer in the log.
func (w *world) mayJoin(c *traffic.Conn) {
	if len(c.Names) > 0 {
		w.changeSlots(c.Names[0].Name(), change{at: &when{from: c.Names[0].Line.At - w.haste(), to: w.now + w.lag}, delta: wire.Stock{-1}})
	}
}

func (w *world) refused(e *traffic.Event) {
	name := e.Command
	if slices.Contains(w.style.Flags.Teams, name.Text) && !name.Split && !name.Merged {
		none := &claim{amount: single(0, 0), at: when{from: name.Line.At - w.haste(), to: w.now}, by: inHandshake, fault: refusedWithSlot, line: e.Line, cause: name.Line, passing: true}
		team := name.Text
		w.later(judging, func() { w.judgeSlots(team, none, func(*memory) { w.pass(ruleJoinReply) }) })
	}
}

func (w *world) askedSlots(a *act, e *traffic.Event) {
	if e.Reply.Kind != wire.ReplyNumber {
		return
	}
	now := &claim{amount: single(e.Reply.N, e.Reply.N), at: a.at, by: inConnectNbr, fault: connectNbrFalse, line: a.reply, cause: a.sent}
	w.later(judging, func() {
		w.judgeSlots(a.by.team, now, func(m *memory) {
			if w.pass(ruleConnectNbr); m.via[0]&byJoin != 0 {
				w.earn(triedCount)
			}
		})
	})
}

// judgeSlots compares a count, and calls exact for each earlier claim that gives just one number and agrees.
func (w *world) judgeSlots(name string, now *claim, exact func(m *memory)) {
	t := w.team(name)
	if t == nil || !w.watched(&now.at) || now.at.to+w.patience > w.over || w.garbled[wire.Pnw] || w.garbled[wire.Enw] || w.garbled[wire.Edi] {
		return
	}
	for m := range t.slots.earlier(&now.at) {
		if excess := now.low[0] - m.high[0]; excess > 0 && excess <= t.deaths && !w.blamed(m.claim.by|now.by) {
			w.fail(slotReturns, now.line, between(m.low[0], m.high[0]), "", now.cause)
			t.deaths, t.slots.memories = t.deaths-excess, nil
		}
		break
	}
	w.compare(&t.slots, now, gauge{
		name: func(wire.Resource) string { return " free slots" },
		widen: func(m *memory, at *when) {
			if m.high[0] += t.deaths * int32(count(w.known(slotReturns) || m.high[0] < now.low[0])); w.cued(m.claim.at.from, at.to, cueFork) {
				m.high[0] = unlimited
			}
		},
		agreed: func(m *memory, r wire.Resource) {
			if r != 0 || m.low[0] != m.high[0] {
				return
			}
			if exact(m); m.claim.by == inFlags {
				w.earn(triedSlots)
				w.learn(confirmsSlots)
			}
			if m.via[0]&byFork != 0 && now.low == now.high {
				w.earn(triedForkSlots)
			}
			if t.deaths > 0 && now.by == inConnectNbr {
				w.pass(ruleSlotNotReturned)
			}
		},
	})
}
