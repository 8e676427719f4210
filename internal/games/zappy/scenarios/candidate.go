package scenarios

import (
	"context"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/report"
)

// How often one experiment may run on one server.
const (
	mostTrials     = 4
	mostLongTrials = 3
)

// A candidate is a server while it is being graded.
type candidate struct {
	*grade.Job
	game        game.Game
	experiments []*experiment
	triedAlone  atomic.Bool

	mu          sync.Mutex
	profile     profile
	ledger      ledger
	trials      int
	finished    int                      // Experiments.
	checked     map[string]*inspect.Rule // What package check says of the reference rules.
	dialect     []string
	remarks     []string
	output      []string // The program's last lines before its first crash.
	commandLine string
	notGraded   *report.NotGraded
	idle        *report.IdleUse
	ownSpeed    int // The f of a server that was already running, once we have changed it.
}

func newCandidate(zappy game.Game, job *grade.Job) *candidate {
	return &candidate{
		Job: job, game: zappy, experiments: allExperiments(), profile: profile{fastest: topSpeed, stretch: 1},
		ledger:  ledger{held: map[ruleCase]bool{}, excuses: map[ruleCase]excuse{}, showings: 2},
		checked: map[string]*inspect.Rule{},
	}
}

// shared reports whether the server was already running, and outlives the experiments.
func (c *candidate) shared() bool { return c.Address != "" }

// grade runs each chosen experiment once those that it waits for are over.
func (c *candidate) grade(ctx context.Context) (report.Server, error) {
	plan, over := c.plan(), map[*experiment]chan struct{}{}
	for _, e := range plan {
		over[e] = make(chan struct{})
	}
	group, running := errgroup.WithContext(ctx)
	if c.shared() {
		group.SetLimit(1)
		defer c.restoreSpeed(ctx)
	}
	for _, e := range plan {
		group.Go(func() error {
			defer close(over[e])
			for _, earlier := range c.before(e) {
				<-over[earlier]
			}
			err := c.conduct(running, e)
			c.mu.Lock()
			defer c.mu.Unlock()
			c.finished++
			c.Progress(c.finished, len(plan)+1)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return report.Server{}, err
	}
	return c.result()
}

// before returns the experiments that e waits for.
func (c *candidate) before(e *experiment) (earlier []*experiment) {
	awaited := slices.Concat(of(starts), e.after, e.needs)
	if e.likesOblong() {
		awaited = append(awaited, oblongMap)
	}
	for _, other := range c.experiments {
		if other != e && slices.ContainsFunc(other.cases, func(rc ruleCase) bool { return slices.Contains(awaited, rc) }) {
			earlier = append(earlier, other)
		}
	}
	return earlier
}

// plan lists the chosen experiments, each after those that it waits for.
func (c *candidate) plan() (plan []*experiment) {
	var add func(e *experiment)
	add = func(e *experiment) {
		if !slices.Contains(plan, e) {
			for _, earlier := range c.before(e) {
				add(earlier)
			}
			plan = append(plan, e)
		}
	}
	for _, e := range c.experiments {
		if c.Selected(e.scenario) {
			add(e)
		}
	}
	for _, e := range c.experiments {
		if !slices.Contains(plan, e) {
			c.excuse(e, excuse{reason: "Its scenario, " + e.scenario + ", was not chosen."})
		}
	}
	return plan
}

// excuse says why an experiment did not run.
func (c *candidate) excuse(e *experiment, why excuse) {
	for _, rc := range e.cases {
		if _, said := c.ledger.excuses[rc]; !said {
			c.ledger.excuses[rc] = why
		}
	}
}

// runnable reports whether an experiment can run. If not, it excuses its cases.
func (c *candidate) runnable(e *experiment) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.notGraded != nil {
		return false
	}
	if c.shared() && e.owned {
		c.excuse(e, excuse{reason: "It needs a server that grade starts itself."})
		return false
	}
	if speed := c.profile.fixedSpeed; (e.long || e.slow) && speed != 0 && speed < standardSpeed/2 {
		why := blockedBy(speedFlag.rule, "the server is too slow for a long experiment")
		if c.profile.wholeSeconds {
			why = blockedBy(turnCost.rule, "the server is too slow for a long experiment")
		}
		c.excuse(e, why)
		return false
	}
	for _, needed := range e.needs {
		if why, blocked := c.ledger.obstacle(needed); blocked {
			c.excuse(e, why)
			return false
		}
	}
	return true
}

// conduct runs an experiment, and runs it again while that can confirm a fault or decide a case.
func (c *candidate) conduct(ctx context.Context, e *experiment) error {
	if !c.runnable(e) {
		return ctx.Err()
	}
	most := mostTrials
	if e.long {
		most = mostLongTrials
	}
	var last *trial
	release := func() {}
	defer func() { release() }()
	for n := range most {
		t := c.newTrial(e, last)
		// It is a long wait until the machine is free, so a second trial alone follows the first at once.
		if last == nil || !last.alone || !t.alone {
			release()
			var err error
			if release, err = c.Reserve(ctx, t.share()); err != nil {
				release = func() {}
				return err
			}
		}
		if err := t.perform(ctx); err != nil {
			return err
		}
		if last = t; !c.enter(t, n) {
			break
		}
	}
	return nil
}

// enter adds the outcome of an experiment's trial number n, from 0, and reports whether another is worth running.
func (c *candidate) enter(t *trial, n int) (again bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.profile.grows {
		c.ledger.showings = 3
	}
	c.ledger.add(t)
	unconfirmed := slices.ContainsFunc(c.ledger.sightings, func(s sighting) bool {
		// A fault that two more trials did not show is given up.
		fresh := s.trial == t.number || n < 2
		return c.judges(s.rule) && s.experiment == t.experiment && fresh && !c.ledger.confirmed(s) && (!t.experiment.long || !c.ledger.fails(s.rule))
	})
	// A repeat is not worth the wait if it can only add to rules that have failed already.
	if t.experiment.long && t.again == repeatSlower && t.setup.speed <= standardSpeed {
		return unconfirmed && n == 0
	}
	settled := !slices.ContainsFunc(t.experiment.cases, func(rc ruleCase) bool { return !c.ledger.fails(rc.rule) })
	if settled && (t.again == repeatAlone || t.experiment.long) {
		return unconfirmed && t.again != repeatAlone
	}
	return c.notGraded == nil && (unconfirmed || t.again != noRepeat)
}

// judges reports whether the report has a rule. Only a named year has those about the process.
func (c *candidate) judges(rule string) bool {
	return c.Subject != 0 || rule != ruleSleeps && rule != ruleOneThread
}

// noteIdle keeps what the program uses while it has nothing to do.
func (c *candidate) noteIdle(processor float64, threads int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.idle = &report.IdleUse{Processor: math.Round(100*processor) / 100, Threads: threads}
}

// remark adds a note to the report, once.
func (c *candidate) remark(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.remarks, text) {
		c.remarks = append(c.remarks, text)
	}
}
