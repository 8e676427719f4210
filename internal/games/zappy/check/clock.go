package check

import (
	"fmt"
	"slices"
	"sort"

	"example.com/rewind/internal/games/zappy/wire"
)

// A tempo is the length of a time unit from some moment on.
type tempo struct {
	from, by micros  // The change came between these.
	unit     float64 // Microseconds.
}

// A clock is the server's speed over time.
type clock []tempo

func unitOf(frequency int) float64 { return float64(second) / float64(frequency) }

// units returns the shortest and the longest time unit that may have been in force in a period.
func (k clock) units(from, to micros) (short, long float64) {
	if len(k) == 1 {
		return k[0].unit, k[0].unit
	}
	i := max(sort.Search(len(k), func(i int) bool { return k[i].by >= from })-1, 0)
	short, long = k[i].unit, k[i].unit
	for i++; i < len(k) && k[i].from <= to; i++ {
		short, long = min(short, k[i].unit), max(long, k[i].unit)
	}
	return short, long
}

// longest returns the most that so many units can have lasted in a period.
func (k clock) longest(units float64, from, to micros) micros {
	_, long := k.units(from, to)
	return micros(units * long)
}

// running returns the most that a delay of so many units can last if it ends
// at about that time. It keeps the speed at which it began.
func (k clock) running(units float64, end micros) micros {
	return k.longest(units, end-k.longest(units, -forever, end)-second, end)
}

// settleClock takes the speed from the flags or from sgt, and its changes from the GUIs and the console.
func (c *checker) settleClock() {
	frequency := c.flags.Frequency
	if told := c.firstRate(); frequency == 0 && told != nil {
		frequency = int(told.n)
	}
	c.timed = !c.header.Untimed && frequency > 0 && (!c.header.Capture || !c.staged(cuePause))
	if frequency <= 0 {
		frequency = defaultFrequency
	}
	c.clock = clock{{-forever, -forever, unitOf(frequency)}}
	c.frequency = frequency
	for _, q := range c.cues {
		if q.verb == cueRate && q.id > 0 {
			c.clock = append(c.clock, tempo{q.at, c.cueLatest(q), unitOf(q.id)})
		}
	}
	for _, s := range c.screens {
		c.clock = append(c.clock, c.rateChanges(s)...)
	}
	slices.SortStableFunc(c.clock, func(a, b tempo) int { return int(min(max(a.from-b.from, -1), 1)) })
	for i := 1; i < len(c.clock); i++ {
		c.clock[i].by = max(c.clock[i].by, c.clock[i-1].by)
	}
}

// firstRate returns the first sgt, unless the speed may have been changed before it.
func (c *checker) firstRate() *sign {
	changed := afterAll
	var first *sign
	for _, s := range c.screens {
		for _, q := range s.requests {
			if q.tag == wire.Sst {
				changed = min(changed, q.ref)
			}
		}
		if i := slices.IndexFunc(s.signs, func(g sign) bool { return g.tag == wire.Sgt }); i >= 0 && (first == nil || s.signs[i].ref < first.ref) {
			first = &s.signs[i]
		}
	}
	for _, q := range c.cues {
		if q.verb == cueRate {
			changed = min(changed, q.ref)
		}
	}
	if first == nil || first.ref > changed {
		return nil
	}
	return first
}

// rateChanges lists the changes of speed that a GUI asked for, or was told of.
func (c *checker) rateChanges(s *screen) []tempo {
	var changes []tempo
	for _, q := range s.requests {
		// With no answer it is taken to have worked, which the times will bear out or not.
		if q.tag == wire.Sst && q.wellFormed && q.n > 0 && (q.answer < 0 || s.signs[q.answer].tag != wire.Sbp && s.signs[q.answer].tag != wire.Suc) {
			by := c.at(q.ref) + second
			if q.answer >= 0 {
				by = c.at(s.signs[q.answer].ref)
			}
			changes = append(changes, tempo{c.at(q.ref), by, unitOf(int(q.n))})
		}
	}
	for i := range s.signs {
		g := &s.signs[i]
		if s == c.gui && (g.tag == wire.Sst || g.tag == wire.Sgt) && !g.asked && i >= s.greeting && g.n > 0 && !c.rateAsked(g.ref) {
			changes = append(changes, tempo{c.at(g.ref) - second, c.at(g.ref), unitOf(int(g.n))})
		}
	}
	return changes
}

// rateAsked reports whether some GUI in the log had sent sst by then.
func (c *checker) rateAsked(by ref) bool {
	return slices.ContainsFunc(c.screens, func(s *screen) bool { return s.firstSst != none && s.firstSst < by })
}

// judgeSpeed compares the flags, sgt and the pace of the commands. It reports
// whether the clock had to be corrected.
func (c *checker) judgeSpeed() bool {
	told := c.firstRate()
	pace, samples := c.pace()
	fits := func(frequency int) bool {
		return frequency > 0 && samples >= 3 && abs(pace-unitOf(frequency)) <= unitOf(frequency)/4+float64(millisecond)/2
	}
	switch {
	case told == nil || c.flags.Frequency == 0:
	case int(told.n) == c.frequency:
		c.pass(ruleCLIFlags)
	case told.n > 0 && !fits(c.frequency) && (fits(int(told.n)) || samples < 3):
		if c.gui.hello != none && c.gui.early {
			c.fault(ruleCLIFlags, told.ref, "the speed is not the one that -f asks for", fmt.Sprintf(`"sgt %d"`, c.frequency), "")
		}
		c.frequency, c.clock[0].unit = int(told.n), unitOf(int(told.n))
		return true
	}
	if !c.timed && !c.header.Untimed && !c.staged(cuePause) && samples > 0 {
		c.remark("Neither the flags nor sgt give the server's speed, so times were not judged.")
		c.clock[0].unit = max(pace, 1)
	}
	return false
}

// pace returns the length of a unit as measured by the commands before any change of speed.
func (c *checker) pace() (unit float64, samples int) {
	const cost = 7
	var lengths []micros
	for _, k := range c.players() {
		for i := range k.orders {
			o := &k.orders[i]
			if o.acted() && o.Cost() == cost && (len(c.clock) == 1 || c.at(o.reply) < c.clock[1].from) {
				lengths = append(lengths, c.at(o.reply)-c.at(o.began()))
			}
		}
	}
	return float64(quantile(lengths, 0.3)) / cost, len(lengths)
}

// lateness returns how much longer than its cost an order took, and false if that says nothing.
func (c *checker) lateness(o *order) (micros, bool) {
	if o.fate != done || o.jumped || o.indented || o.Verb == wire.Incantation || !c.timed {
		return 0, false
	}
	from, to := c.at(o.began()), c.at(o.reply)
	short, long := c.clock.units(c.at(o.sent), to)
	late := to - from - micros(long*float64(o.Cost()))
	// A ritual holds up its members, who need not be told of it.
	if short != long || late > micros(10*long) && c.ritualEndsWithin(from, to+c.slack) || o.sent < o.after && c.closesRitual(o.after) {
		return 0, false
	}
	return late, true
}

func (c *checker) closesRitual(r ref) bool {
	if form := c.lines[r].form; form != wire.ReplyKO {
		return form == wire.ReplyLevel
	}
	_, found := slices.BinarySearch(c.ritualEnds, r)
	return found
}

// findRitualEnds lists every line that tells of a ritual's end.
func (c *checker) findRitualEnds() {
	c.ritualEnds = nil
	for _, k := range c.players() {
		for _, s := range k.seats {
			if s.end != none {
				c.ritualEnds = append(c.ritualEnds, s.end)
			}
		}
	}
	if c.gui != nil {
		for i := range c.gui.signs {
			if g := &c.gui.signs[i]; g.tag == wire.Pie {
				c.ritualEnds = append(c.ritualEnds, g.ref)
			}
		}
	}
	slices.Sort(c.ritualEnds)
}

func (c *checker) ritualEndsWithin(from, to micros) bool {
	i := sort.Search(len(c.ritualEnds), func(i int) bool { return c.at(c.ritualEnds[i]) >= from })
	return i < len(c.ritualEnds) && c.at(c.ritualEnds[i]) <= to
}

// Margins that hold however quiet the log is.
const (
	leastSlack    = 2 * millisecond
	leastPatience = 500 * millisecond
)

// measureJitter sets the margins from how unevenly the server answered.
func (c *checker) measureJitter() {
	type kind struct {
		verb wire.Verb
		unit float64
	}
	kinds := map[kind][]micros{{}: c.echoes}
	for _, k := range c.players() {
		for i := range k.orders {
			o := &k.orders[i]
			if late, ok := c.lateness(o); ok && !o.unsure {
				unit, _ := c.clock.units(c.at(o.sent), c.at(o.sent))
				kinds[kind{o.Verb, unit}] = append(kinds[kind{o.Verb, unit}], late)
			}
		}
	}
	// A command with the wrong cost is steadily late, which is no jitter.
	var spread []micros
	for _, lates := range kinds {
		usual := quantile(lates, 0.5)
		for _, late := range lates {
			spread = append(spread, abs(late-usual))
		}
	}
	c.slack = leastSlack + quantile(spread, 0.9)
	if !c.supervised { // Then it is not known that a command was timed before it was sent.
		c.haste = c.slack
	}
	c.stall = max(quantile(spread, 1), c.jitter)
	c.patience = leastPatience + 2*c.stall
}
