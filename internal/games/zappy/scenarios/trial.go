package scenarios

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/grade"
)

// Time limits. The time that is lost to load is added to the first two.
const (
	// grace is how long we wait for a line that should come at once, before we test whether it is missing.
	grace = 400 * time.Millisecond
	// patience is how long a server may be silent before it counts as not answering.
	patience = 2 * time.Second
	// longestTrial ends a trial on a server that is slow, but never slow enough to be given up.
	longestTrial = 75 * time.Second
)

// A repeat says whether and how a trial that left a case open should be repeated.
type repeat int

const (
	noRepeat     repeat = iota
	repeatSame          // With a new map.
	repeatSlower        // At a lower f.
	repeatAlone         // With no other test running.
)

// A trial is one run of an experiment on one process.
//
// A step that cannot go on ends the whole trial, as t.Fatal ends a test. So experiments
// need no error handling. The faults that a trial has found stand in any case, but a
// case holds only if the trial gets to its end, or to a call of [trial.conclude].
type trial struct {
	*candidate
	experiment *experiment
	number     int
	known      profile
	setup      setup
	size       wire.Size
	alone      bool // No other test of the batch is running.
	repeated   bool

	wiring
	gauge    *grade.Gauge
	program  *grade.Program // Nil for a server that was already running.
	tasks    sync.WaitGroup // The goroutines of the experiment.
	gui      *gui           // The first GUI, or nil.
	players  []*player
	stock    stockpile
	ejected  atomic.Bool  // Some player has sent Eject.
	reserved []wire.Point // Tiles from which nothing may be gathered.

	// All that follows is guarded by lock, as are the lines of the connections.
	lock      sync.Mutex
	changed   chan struct{} // Closed and replaced whenever there is news.
	over      bool
	finished  bool // The experiment got to its end.
	stopped   excuse
	again     repeat
	err       error // Our own failure, which stops the batch.
	holding   map[ruleCase]bool
	decided   map[ruleCase]bool
	excuses   map[ruleCase]excuse
	sightings []sighting
	names     []string // See [trial.numberFor].
	// stress is the case that a crash or a hang counts against.
	stress ruleCase
	// ended is whether the program has ended. If mayEnd is set, the trial goes on after that.
	ended, mayEnd bool
	mayStall      bool // The experiment has left the server at a speed that is not known.
	crowded       bool // Other people's players are in the game.
}

// newTrial prepares the next trial of an experiment; last is the one before it, or nil.
func (c *candidate) newTrial(e *experiment, last *trial) *trial {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.trials++
	t := &trial{
		candidate: c, experiment: e, number: c.trials, known: c.profile, setup: e.setup.filled(c.profile), stress: survivesPlay,
		changed: make(chan struct{}), holding: map[ruleCase]bool{}, decided: map[ruleCase]bool{}, excuses: map[ruleCase]excuse{},
	}
	if _, blocked := c.ledger.obstacle(oblongMap); blocked && e.likesOblong() && !c.shared() {
		t.setup.width = t.setup.height
	}
	t.padded = c.ledger.suspects(cleanLines)
	if last != nil {
		t.repeated, t.alone = true, last.alone && len(last.sightings) > 0 || last.again == repeatAlone
		// A fault is confirmed at a lower speed, so that the speed is not its cause.
		calmer := !e.long && last.setup.speed == topSpeed
		if t.setup.speed = min(t.setup.speed, last.setup.speed); (calmer || last.again == repeatSlower) && t.known.fixedSpeed == 0 && !t.setup.implied {
			t.setup.speed = min(t.setup.speed, slower(last.setup.speed))
		}
	}
	t.size = wire.Size{Width: t.setup.width, Height: t.setup.height}
	return t
}

// learn changes what this trial and all later ones know of the server.
func (t *trial) learn(change func(*profile)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(&t.profile)
	t.lock.Lock()
	defer t.lock.Unlock()
	change(&t.known)
}

// sound reports whether a case has passed.
func (t *trial) sound(c ruleCase) bool {
	_, blocked := t.obstacle(c)
	return !blocked
}

// faulty reports whether any earlier trial found a fault in a case.
func (t *trial) faulty(c ruleCase) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ledger.suspects(c)
}

func (t *trial) obstacle(cases ...ruleCase) (excuse, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range cases {
		if why, blocked := t.ledger.obstacle(c); blocked {
			return why, true
		}
	}
	return excuse{}, false
}

// need ends the trial unless all these cases have passed.
func (t *trial) need(cases ...ruleCase) {
	if why, blocked := t.obstacle(cases...); blocked {
		t.stop(why, noRepeat)
	}
}

// avoid ends the trial if a fault was found in one of these cases.
func (t *trial) avoid(cases ...ruleCase) {
	for _, c := range cases {
		if t.faulty(c) {
			t.need(c)
		}
	}
}

// relies reports whether case c can rely on the others. If not, it leaves c undecided.
func (t *trial) relies(c ruleCase, others ...ruleCase) bool {
	why, blocked := t.obstacle(others...)
	if blocked {
		t.skip(c, why)
	}
	return !blocked
}

// hold notes that cases were tried, and that nothing was wrong this time.
func (t *trial) hold(cases ...ruleCase) {
	t.lock.Lock()
	defer t.lock.Unlock()
	for _, c := range cases {
		t.holding[c] = true
	}
}

// conclude says that the trial has done all that it does for these cases.
func (t *trial) conclude(cases ...ruleCase) {
	t.lock.Lock()
	defer t.lock.Unlock()
	for _, c := range cases {
		_, skipped := t.excuses[c]
		if t.holding[c] && !skipped && !slices.ContainsFunc(t.sightings, func(s sighting) bool { return s.ruleCase == c }) {
			t.decided[c] = true
		}
	}
}

// skip leaves a case undecided by this trial.
func (t *trial) skip(c ruleCase, why excuse) {
	t.lock.Lock()
	defer t.lock.Unlock()
	t.excuses[c] = why
}

// postpone leaves a case undecided by this trial, and asks for another.
func (t *trial) postpone(c ruleCase, how repeat, reason string) {
	t.lock.Lock()
	defer t.lock.Unlock()
	t.excuses[c], t.again = excuse{reason: reason}, max(t.again, how)
}

// judge holds a case, or else finds the fault in it. It returns ok.
func (t *trial) judge(c ruleCase, ok bool, f fault, evidence ...line) bool {
	if ok {
		t.hold(c)
	} else {
		t.fail(c, f, evidence...)
	}
	return ok
}

// fail notes a fault, with the lines that show it.
func (t *trial) fail(c ruleCase, f fault, evidence ...line) {
	t.lock.Lock()
	defer t.lock.Unlock()
	t.failLocked(c, f, evidence...)
}

func (t *trial) failLocked(c ruleCase, f fault, evidence ...line) {
	if t.crowded && slices.Contains(disturbable, c.rule) {
		t.excuses[c] = excuse{reason: "Other players were in the game, and may have disturbed the experiment."}
		return
	}
	if slices.ContainsFunc(t.sightings, func(s sighting) bool { return s.ruleCase == c && s.what == f.what }) {
		return
	}
	finding := inspect.Finding{Text: f.what, Group: f.what, Expected: f.expected, Found: f.found, Shared: f.shared, Recording: t.recording}
	if f.detail != "" {
		finding.Text += " (" + f.detail + ")"
	}
	if f.expected != "" {
		finding.Text += ": expected " + f.expected + ", found " + f.found
	}
	evidence = slices.DeleteFunc(slices.Clone(evidence), func(l line) bool { return !l.exists() })
	slices.SortFunc(evidence, func(a, b line) int { return cmp.Compare(a.step, b.step) })
	for _, l := range slices.Compact(evidence) {
		finding.Step, finding.Evidence = l.step, append(finding.Evidence, l.exhibit())
	}
	t.sightings = append(t.sightings, sighting{f, c, finding, t.experiment, t.number, t.heard})
}

// fatal notes a fault after which the trial cannot go on, and ends it.
func (t *trial) fatal(c ruleCase, f fault, evidence ...line) {
	t.fail(c, f, evidence...)
	t.stop(blockedBy(c.rule, f.what), noRepeat)
}

// giveUp ends the trial for a reason that is no fault of the server.
func (t *trial) giveUp(how repeat, format string, args ...any) {
	t.stop(excuse{reason: fmt.Sprintf(format, args...)}, how)
}

// stop ends the trial, and the goroutine that calls it.
func (t *trial) stop(why excuse, how repeat) {
	t.lock.Lock()
	t.stopLocked(why, how)
	t.lock.Unlock()
	runtime.Goexit()
}

func (t *trial) stopLocked(why excuse, how repeat) {
	if !t.over {
		t.over, t.stopped, t.again = true, why, max(t.again, how)
		t.announce()
	}
}

// announce wakes all that wait. The lock must be held.
func (t *trial) announce() {
	close(t.changed)
	t.changed = make(chan struct{})
}

// until waits for a condition, which is tested with the lock held, and returns false if it
// is still false after d. Time that is lost to load does not count. It does not return if the trial is over.
func (t *trial) until(d time.Duration, condition func() bool) bool {
	return t.wait(t.gauge.Deadline(d).Left, condition)
}

// sleep lets time pass by the clock on the wall.
func (t *trial) sleep(d time.Duration) {
	end := time.Now().Add(d)
	t.wait(func() time.Duration { return max(0, time.Until(end)) }, func() bool { return false })
}

// pass lets at least so many time units pass for the server, even on a busy machine.
func (t *trial) pass(units int) {
	d := time.Duration(float64(t.units(units)) * t.known.stretch)
	if t.known.keepsClock { // Such a clock is not much slower than ours, so the server only needs a moment to catch up.
		t.sleep(min(d, t.units(units)*5/4))
		d = grace / 40
	}
	t.until(d, func() bool { return false })
}

func (t *trial) wait(left func() time.Duration, condition func() bool) bool {
	for {
		d := left()
		t.lock.Lock()
		over, met, changed := t.over, condition(), t.changed
		gone := t.ended && t.mayEnd
		t.lock.Unlock()
		switch {
		case over:
			runtime.Goexit()
		case met || d == 0 || gone:
			return met
		}
		timer := time.NewTimer(d)
		select {
		case <-changed:
		case <-timer.C:
		}
		timer.Stop()
	}
}

// read runs a function that looks at the lines of the connections.
func (t *trial) read(look func()) {
	t.lock.Lock()
	defer t.lock.Unlock()
	look()
}

// together runs the same steps for each player at the same time, and waits for them all.
func (t *trial) together(players []*player, steps func(i int, p *player)) {
	var running sync.WaitGroup
	for i, p := range players {
		running.Go(func() { steps(i, p) })
	}
	running.Wait()
	t.sleep(0) // One of them may have ended the trial.
}

// units returns how long so many time units should last.
func (t *trial) units(n int) time.Duration {
	return time.Duration(n) * time.Second / time.Duration(t.setup.speed)
}

// inUnits is the inverse of [trial.units].
func (t *trial) inUnits(d time.Duration) float64 { return d.Seconds() * float64(t.setup.speed) }

// allow returns how long to wait for something that takes so many units, before we test whether it is missing.
func (t *trial) allow(units int) time.Duration {
	return time.Duration(1.5*t.known.stretch*float64(t.units(units+2))) + grace
}

// team returns the first team, the second, and so on, or the last if there are fewer.
func (t *trial) team(i int) string { return t.setup.teams[min(i, len(t.setup.teams)-1)] }
