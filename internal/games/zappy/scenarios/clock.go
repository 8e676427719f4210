package scenarios

import (
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/rewind/internal/games/zappy/wire"
)

// Load can make any line late, but none early. So a time is judged in this order:
//
//  1. Too short by the clock on the wall: a fault, on any machine.
//  2. Right by the clock on the wall, in the best of several tries: the case holds.
//  3. Too long by the server's own clock, which a ruler shows: a fault, on any machine.
//  4. Too long only by the clock on the wall: a fault if no other test was running and the
//     server hardly waited for a processor. Otherwise the case is not decided.

const busyMachine = "The server was late, but the machine was busy, so that proves nothing. Grade it again on an idle machine."

// A timing is the tries of one command.
type timing struct {
	tries []answer
	lost  []time.Duration // To load, during each try.
	ruler *ruler          // It is set for a server whose clock waits for a processor.
}

// time runs a command, and adds it to the tries.
func (m *timing) time(p *player, command string) answer {
	before := p.t.gauge.Lost()
	a := p.do("%s", command)
	if a.exists() {
		m.tries, m.lost = append(m.tries, a), append(m.lost, p.t.gauge.Lost()-before)
	}
	return a
}

// best returns the index of the shortest try.
func (m *timing) best() (best int) {
	for i, a := range m.tries {
		if a.took() < m.tries[best].took() {
			best = i
		}
	}
	return best
}

// median returns the try in the middle. A server that catches up after a stall can be early once.
func (m *timing) median() answer {
	sorted := slices.SortedFunc(slices.Values(m.tries), func(a, b answer) int { return int(a.took() - b.took()) })
	return sorted[len(sorted)/2]
}

// ownUnits returns how long the usual try took by the ruler.
func (m *timing) ownUnits() float64 {
	var units []float64
	for _, a := range m.tries {
		units = append(units, m.ruler.units(a.sent.at, a.at))
	}
	slices.Sort(units)
	return units[len(units)/2]
}

// shortest and longest return the bounds on a cost, in units. A server on a global tick may be off by one.
func shortest(cost int) float64 { return float64(cost) - 1.3 }
func longest(cost int) float64  { return float64(cost)*1.1 + 1.5 }

func (t *trial) showTime(units float64) string {
	return fmt.Sprintf("%.1f time units (%.0f ms at f = %d)", units, units*1000/float64(t.setup.speed), t.setup.speed)
}

// judgeCost judges the tries of a command. If steady, a Right was on time beside each of them.
func (t *trial) judgeCost(c ruleCase, name string, cost int, m *timing, steady bool) {
	if len(m.tries) == 0 {
		t.skip(c, blockedBy("reply-format", name+" gets no answer that could be timed"))
		return
	}
	best, usual := m.tries[m.best()], m.median()
	f := fault{what: name + " takes too long", expected: fmt.Sprintf("%d time units", cost), found: t.showTime(t.inUnits(best.took()))}
	switch took := t.inUnits(best.took()); {
	case t.inUnits(usual.took()) < shortest(cost):
		f.what, f.found = name+" takes too little time", t.showTime(t.inUnits(usual.took()))
		t.fail(c, f, usual.sent, usual.line)
	case took < shortest(cost):
		t.postpone(c, repeatSlower, name+" was early in some tries, and not in others.")
	case took <= longest(cost):
		t.hold(c)
	case !steady && m.ruler != nil && m.ownUnits() <= longest(cost) && m.ownUnits() > 0.6*float64(cost)-1:
		t.hold(c)
	case steady && took > longest(cost)+2:
		f.detail = "while another player's Right was on time"
		t.fail(c, f, best.sent, best.line)
	default:
		t.late(c, f, best.took()-t.units(cost), m.lost[m.best()], best.sent, best.line)
	}
}

// late judges something that took too long by the clock on the wall, by excess, while load took away lost.
func (t *trial) late(c ruleCase, f fault, excess, lost time.Duration, evidence ...line) {
	switch calm := lost < excess/4; {
	case t.shared() && calm:
		t.skip(c, excuse{reason: "The server was late, but grade did not start it, and cannot see whether it had a processor."})
	case calm && t.alone:
		t.fail(c, f, evidence...)
	case calm || t.repeated && !t.alone && t.hasSpareCore():
		t.postpone(c, repeatAlone, busyMachine)
	case !t.repeated:
		t.postpone(c, repeatSlower, busyMachine)
	default:
		t.skip(c, excuse{reason: busyMachine})
	}
}

// hasSpareCore reports whether it is worth stopping the other tests: once for each server.
func (t *trial) hasSpareCore() bool { return !t.triedAlone.Swap(true) }

// outlast is [trial.pass] for a long time. If the server's clock may stand still, a new player counts
// the time by its turns, because a safe guess would let the other players starve.
func (t *trial) outlast(units int) {
	if t.known.keepsClock || t.shared() || t.known.guiLast && t.gui != nil || t.faulty(replyCase(wire.Right)) {
		t.pass(units)
		return
	}
	start := t.now()
	counter, in := t.knock(t.team(1))
	if !in {
		t.pass(units)
		return
	}
	for range units/wire.Right.Cost() + 1 {
		counter.do("Right")
	}
	t.sleep(t.units(units) - (t.now() - start))
}

// A ruler is a player who turns without pause. Its turns count the server's own time.
type ruler struct {
	t *trial
	// The trial's lock guards the rest.
	player *player
	turns  []answer
}

// newRuler sets a player turning until the trial is over.
func (t *trial) newRuler(p *player) *ruler {
	r := &ruler{t: t, player: p}
	t.tasks.Go(func() {
		for {
			a := p.move("Right")
			t.read(func() {
				p = r.player
				if a.exists() {
					r.turns = append(r.turns, a)
				}
				t.announce()
			})
		}
	})
	r.catchUp()
	return r
}

// handOver has another player go on with the turns.
func (r *ruler) handOver(p *player) { r.t.read(func() { r.player = p }) }

// catchUp waits until the ruler has passed the present moment.
func (r *ruler) catchUp() {
	now := r.t.now()
	r.t.until(r.t.allow(2*wire.Right.Cost()), func() bool { return len(r.turns) > 0 && r.turns[len(r.turns)-1].at > now })
}

// units returns how much of the server's time passed between two moments. Load can only make
// it too little, since time also passes between two turns. It is 0 if a turn's length is not known.
func (r *ruler) units(from, to time.Duration) (units float64) {
	r.t.read(func() {
		for i := 1; i < len(r.turns); i++ {
			start, end := r.turns[i-1].at, r.turns[i].at
			if overlap := min(end, to) - max(start, from); overlap > 0 {
				units += r.t.known.turnUnits * float64(overlap) / float64(end-start)
			}
		}
	})
	return units
}

// steady reports whether nearly every turn between two moments was on time.
func (r *ruler) steady(from, to time.Duration) bool {
	return r.units(from, to) > 0.9*r.t.inUnits(to-from)
}

// A span is a long time that was measured on both clocks, in units.
type span struct {
	wall float64 // The true time is not longer.
	own  float64 // The true time is not much shorter.
	blur float64 // By so much the wall time may be too long, because we did not look all the time.
}

func (r *ruler) span(from, to time.Duration) span {
	return span{wall: r.t.inUnits(to - from), own: r.units(from, to)}
}

// judgeSpan judges a long time. It may be too short by slack units, and too long by a seventh.
func (t *trial) judgeSpan(c ruleCase, name string, want int, slack float64, s span, evidence ...line) {
	low, high := float64(want)-slack, float64(want)*8/7+slack
	f := fault{expected: fmt.Sprintf("%d time units", want)}
	switch {
	case s.wall < low:
		f.what, f.found = name+" is too short", t.showTime(s.wall)
		t.fail(c, f, evidence...)
	case s.own > high:
		f.what, f.found = name+" is too long", fmt.Sprintf("%.0f time units, counted by another player's turns", s.own)
		t.fail(c, f, evidence...)
	case s.own >= low && (s.wall <= high || s.own >= 0.75*s.wall || math.Abs(s.own-float64(want)) <= slack):
		t.hold(c)
	case s.wall-s.blur >= low && s.wall <= high && (t.known.keepsClock || t.repeated && s.own > 0.75*s.wall):
		t.hold(c)
	case t.known.turnUnits == 0:
		if t.relies(c, turnCost) {
			t.skip(c, excuse{reason: busyMachine})
		}
	case t.known.spins && !t.known.keepsClock && !t.alone:
		t.postpone(c, repeatAlone, "The machine was too busy to measure "+name+".")
	case t.alone:
		t.skip(c, excuse{reason: "The machine was too busy to measure " + name + "."})
	case t.setup.speed > 50 || !t.repeated:
		t.postpone(c, repeatSlower, "The machine was too busy to measure "+name+".")
	default:
		t.skip(c, excuse{reason: "The machine was too busy to measure " + name + "."})
	}
}
