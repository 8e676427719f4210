package check

import (
	"fmt"
	"slices"
	"sort"

	"example.com/rewind/internal/games/zappy/wire"
)

// No delay can make a reply early, so one early reply is a finding. Load makes
// any reply late, so lateness is one only where a command is always late, and
// others in the same log are not.

// A sample is how late one command's reply was.
type sample struct {
	late        micros
	unit        float64
	from, reply ref
}

func (c *checker) judgeTiming() {
	if !c.timed {
		return
	}
	var samples [wire.Verbs][]sample
	var overlaps []*finding
	for _, k := range c.players() {
		overlaps = append(overlaps, c.judgeHaste(k)...)
		c.sampleLateness(k, &samples)
		c.judgeStraddlers(k)
	}
	if !c.failed[ruleCommandCost] {
		for _, f := range overlaps {
			c.file(f)
		}
	}
	if c.judgeInterference() {
		return
	}
	floor := c.latency(&samples)
	for verb, lates := range samples {
		c.judgeLateness(wire.Verb(verb), lates, floor)
	}
}

func unitsText(d micros, unit float64) string {
	return fmt.Sprintf("%.1f time units (%s)", float64(d)/unit, d)
}

func costText(units int, unit float64) string {
	return fmt.Sprintf("%d time units (%s)", units, micros(float64(units)*unit))
}

// shortest returns the least time in which a fair server does so many units: a global tick may save one.
func (c *checker) shortest(units int, unit float64) micros {
	return micros(0.99*float64(units-1)*unit) - c.haste
}

// judgeHaste finds replies that came too soon after their orders. It returns
// those that came too soon only for having waited their turn.
func (c *checker) judgeHaste(k *conn) (overlaps []*finding) {
	var due micros // The soonest that the order before can have ended.
	for i := range k.orders {
		o := &k.orders[i]
		if o.reply == none || o.unsure || o.jumped {
			continue
		}
		sent, replied := c.at(o.sent), c.at(o.reply)
		unit, _ := c.clock.units(sent, replied)
		if o.fate == refused || o.Verb == wire.Incantation {
			c.judgeRefusalCost(o, unit)
			due = min(max(due, sent), replied)
			continue
		}
		least := c.shortest(o.Cost(), unit)
		due = max(due, sent) + max(least+c.haste, 0)
		switch {
		case replied-sent < least && o.indented:
			c.fault(ruleCommandCost, o.reply, "a command that starts with a blank takes no time", costText(o.Cost(), unit), unitsText(replied-sent, unit), o.sent).bug = bugFreeAction
		case replied-sent < least:
			c.fault(ruleCommandCost, o.reply, o.Verb.String()+" is answered too soon", costText(o.Cost(), unit), unitsText(replied-sent, unit), o.sent)
		case replied < due-c.haste:
			overlaps = append(overlaps, &finding{
				rule: ruleQueueOrder, at: o.reply, gist: "a command runs while the one before it is still running",
				expected: "its " + costText(o.Cost(), unit) + " to start after the earlier answer",
				found:    unitsText(replied-c.at(o.began()), unit) + " between the two", context: []ref{o.sent, o.after},
			})
		case least > c.haste:
			c.pass(ruleCommandCost)
		}
		due = min(due, replied)
	}
	for _, s := range k.seats {
		if s.order >= 0 && s.level != 0 && !s.unsure {
			sent := k.orders[s.order].sent
			unit, _ := c.clock.units(c.at(sent), c.at(s.end))
			// A player that asked may have been drawn into an earlier ritual instead.
			if took := c.at(s.end) - c.at(sent); took < c.shortest(wire.RitualUnits, unit)-c.stall-c.lag-c.quarter() {
				c.fault(ruleCommandCost, s.end, "a ritual ends too soon", costText(wire.RitualUnits, unit), unitsText(took, unit), sent)
			}
		}
	}
	return overlaps
}

// quarter is a margin for a delay that nothing in a quiet log would show.
func (c *checker) quarter() micros {
	return min(c.patience/4, c.clock.longest(20, 0, forever)+2*c.slack)
}

// judgeRefusalCost notes how long a ko takes, which every server may choose.
func (c *checker) judgeRefusalCost(o *order, unit float64) {
	if o.fate != refused || o.cr || o.indented || o.ahead > 0 || c.shortest(7, unit) < 2*c.slack {
		return
	}
	took := c.at(o.reply) - c.at(o.sent)
	early := took < c.shortest(o.Cost(), unit)
	slow := took > micros(5*unit)+c.slack+c.stall
	switch {
	case c.ritualEndsWithin(c.at(o.sent), c.at(o.reply)+c.slack):
	case o.Verb == wire.NoVerb:
		c.prefer(ruleUnknownCost, !slow, o.reply, anyErrorCost, "an unknown command takes time to be refused", "ko at once")
	case o.Flaw != wire.NoFlaw:
		c.prefer(ruleBadArguments, !early, o.reply, anyErrorCost, "a command with bad arguments is refused at once", "ko after its usual time")
	case o.Verb == wire.Incantation:
		c.prefer(ruleRitualRefusal, !slow, o.reply, anyEffectTime, "an Incantation takes time to be refused", "ko at once")
	default:
		c.prefer(ruleCommandClock, !early, o.reply, anyErrorCost, "a command that fails is answered at once", "ko after 7 time units")
	}
}

// judgeStraddlers notes what a change of speed does to the commands that are running.
func (c *checker) judgeStraddlers(k *conn) {
	for i := 0; i < len(k.orders) && len(c.clock) > 1; i++ {
		o := &k.orders[i]
		if !o.acted() || !o.valid() || o.ahead > 0 || o.Verb == wire.Incantation {
			continue
		}
		sent, replied := c.at(o.sent), c.at(o.reply)
		n := sort.Search(len(c.clock), func(n int) bool { return c.clock[n].by >= sent-c.slack })
		if n == 0 || n == len(c.clock) || n+1 < len(c.clock) && c.clock[n+1].from <= replied || c.ritualEndsWithin(sent, replied+c.slack) {
			continue
		}
		before, change := c.clock[n-1], c.clock[n]
		kept := sent + micros(float64(o.Cost())*before.unit)
		scaled := change.from + micros(float64(kept-change.from)*change.unit/before.unit)
		margin := c.slack + c.stall + change.by - change.from + micros(max(before.unit, change.unit))
		switch {
		case change.from <= sent+c.slack || change.by >= kept || abs(scaled-kept) <= 2*margin:
		case abs(replied-kept) <= margin:
			c.pass(ruleGUISst)
		case abs(replied-scaled) <= margin:
			c.fault(ruleGUISst, o.reply, "a running command follows the new speed", (kept - sent).String(), (replied - sent).String(), o.sent)
		}
	}
}

func (c *checker) sampleLateness(k *conn, samples *[wire.Verbs][]sample) {
	for i := range k.orders {
		o := &k.orders[i]
		if late, ok := c.lateness(o); ok && !o.unsure {
			_, unit := c.clock.units(c.at(o.sent), c.at(o.reply))
			samples[o.Verb] = append(samples[o.Verb], sample{late, unit, o.began(), o.reply})
		}
	}
	for _, s := range k.seats {
		if s.begin == none || s.level == 0 || s.order < 0 {
			continue
		}
		if short, long := c.clock.units(c.at(k.orders[s.order].sent), c.at(s.end)); short == long {
			late := c.at(s.end) - c.at(s.begin) - micros(wire.RitualUnits*long)
			samples[wire.Incantation] = append(samples[wire.Incantation], sample{late, long, s.begin, s.end})
		}
	}
}

// latency returns the delay that any reply may have: what the promptest kinds of line usually show.
func (c *checker) latency(samples *[wire.Verbs][]sample) micros {
	var usual []micros
	for _, verb := range samples {
		if len(verb) >= 2 {
			usual = append(usual, latenessAt(verb, 0.5))
		}
	}
	others := max(quantile(usual, 0), 0)
	if len(c.echoes) >= 2 {
		// Were every command slow, the lines that cost nothing would tell.
		return min(others, 2*quantile(c.echoes, 0.75)+50*millisecond)
	}
	return others
}

func latenessAt(samples []sample, share float64) micros {
	lates := make([]micros, len(samples))
	for i, s := range samples {
		lates[i] = s.late
	}
	return quantile(lates, share)
}

func (c *checker) judgeLateness(verb wire.Verb, samples []sample, floor micros) {
	if len(samples) == 0 {
		return
	}
	// Each speed is judged alone, as sst may be what is broken.
	slices.SortStableFunc(samples, func(a, b sample) int { return int(min(max(a.unit-b.unit, -1), 1)) })
	for len(samples) > 0 {
		n := 1
		for n < len(samples) && samples[n].unit == samples[0].unit {
			n++
		}
		c.judgeSamples(verb, samples[:n], floor)
		samples = samples[n:]
	}
}

func (c *checker) judgeSamples(verb wire.Verb, samples []sample, floor micros) {
	unit := samples[0].unit
	cost := float64(verb.Cost()) * unit
	// A server that sleeps through each tick runs a little slow. A small write
	// may wait 40 ms for TCP's delayed acknowledgement, every time.
	allowed := micros(1.1*unit+0.1*cost) + floor + 2*c.slack + c.jitter/4
	switch n := len(samples); {
	case n == 1:
		allowed += c.patience + c.stall
	case n < 5:
		allowed += c.stall + 45*millisecond
	case abs(latenessAt(samples, 0.1)-42*millisecond) < 6*millisecond+floor:
		allowed += 45 * millisecond
	}
	least := latenessAt(samples, 0.1)
	if least > allowed {
		s := samples[0]
		c.fault(ruleCommandCost, s.reply, verb.String()+" always takes too long", costText(verb.Cost(), unit),
			fmt.Sprintf("%s or more, in %d tries", unitsText(least+micros(cost), unit), len(samples)), s.from)
	} else if verb == wire.Incantation && abs(least) < allowed {
		c.pass(ruleCommandCost)
	}
	if usual := latenessAt(samples, 0.5); len(samples) >= 20 && abs(float64(usual-floor)) > unit/3+float64(c.slack) && least <= allowed {
		c.infer(anyTiming, "replies are off by a part of a time unit, as on a global tick")
	}
}

// A stretch is the time for which one order ran.
type stretch struct {
	k         *conn
	o         *order
	from, due micros
}

// judgeInterference looks for players held up by another's Fork, which is long
// enough to tell waiting from jitter. It reports whether they always are.
func (c *checker) judgeInterference() bool {
	var forks, others []stretch
	for _, k := range c.players() {
		for i := range k.orders {
			o := &k.orders[i]
			late, ok := c.lateness(o)
			if !ok || o.unsure {
				continue
			}
			s := stretch{k, o, c.at(o.began()), c.at(o.reply) - late}
			if o.Verb == wire.Fork && late < c.slack+c.clock.longest(2, s.from, s.due) {
				forks = append(forks, s)
			} else if o.ahead == 0 {
				others = append(others, s)
			}
		}
	}
	sort.Slice(others, func(i, j int) bool { return others[i].from < others[j].from })
	var held []*finding
	free := 0
	for _, fork := range forks {
		// The slack would hide this very fault if most commands in the log were held up.
		margin := c.clock.longest(14, fork.from, fork.due)
		i := sort.Search(len(others), func(i int) bool { return others[i].from > fork.from+leastSlack })
		for ; i < len(others) && others[i].k == fork.k; i++ {
		}
		switch {
		case i == len(others) || others[i].due+margin > fork.due || margin < 20*millisecond:
		case c.at(others[i].o.reply) < c.at(fork.o.reply)-margin/2:
			free++
			c.pass(ruleQueueOrder)
		case c.at(others[i].o.reply)-others[i].due > max(c.jitter, 100*millisecond):
			o := others[i].o
			held = append(held, &finding{
				rule: ruleQueueOrder, at: o.reply, gist: "a player waits for another's command", expected: "an answer in its own time",
				found: "one only when another player's Fork had ended", context: []ref{o.sent, fork.o.sent, fork.o.reply},
			})
		}
	}
	// Unless the load was measured, a stall may end with a Fork by chance.
	if len(held) < 4-2*b2i(c.supervised) || free > len(held)/4 {
		return false
	}
	for _, f := range held {
		c.file(f)
	}
	return true
}
