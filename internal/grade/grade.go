// Package grade drives Zappy servers through scenarios, records the traffic, and
// has the checker judge it.
//
// Scenarios use the public protocol alone, and pass no verdicts: they only bring
// about what the checker needs to see. The grader judges just what traffic cannot
// show, which is how a program starts and ends. Every scenario has a process of
// its own, so one crash costs one scenario.
package grade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"example.com/rewind/internal/report"
)

// Options say how servers are graded.
type Options struct {
	// Dir is the folder under which each server gets one for its recordings.
	Dir string
	// Only names the scenarios to run; none means all.
	Only []string
	// Flags are given to each program after the standard ones.
	Flags []string
	// Jobs is how many scenarios may run at once; 0 means three for each core, and at least ten.
	Jobs int
	// Progress, if not nil, is called at the start and after each scenario, one call at a time.
	Progress func(done, total int)
}

// defaultJobs suits this machine. Scenarios spend nearly all their time waiting.
func defaultJobs() int { return max(10, 3*runtime.NumCPU()) }

// A candidate is a server while it is being graded.
type candidate struct {
	Target
	dir      string
	flags    []string
	ownSpeed int         // The f of a server that was running, once it is known.
	outcomes [][]outcome // By scenario.

	spoke  atomic.Bool  // In some scenario.
	silent atomic.Int32 // Scenarios in which it did not.
	spins  atomic.Bool

	mu     sync.Mutex
	broken []string // The rules that it is known to break.
	reruns int
}

// Run grades the targets side by side. Nothing that a server does is an error.
func Run(ctx context.Context, targets []Target, options Options) ([]report.Server, error) {
	scenarios, err := pick(options.Only)
	if err != nil {
		return nil, err
	}
	b := &batch{Options: options, scenarios: scenarios, total: len(targets) * len(scenarios)}
	b.Jobs = cmp.Or(b.Jobs, defaultJobs())
	b.room = semaphore.NewWeighted(int64(b.Jobs))
	candidates := make([]*candidate, len(targets))
	for i, target := range targets {
		c := &candidate{Target: target, dir: filepath.Join(b.Dir, cmp.Or(target.Folder, target.Name)), flags: b.Flags, outcomes: make([][]outcome, len(scenarios))}
		if err := os.MkdirAll(c.dir, 0o750); err != nil {
			return nil, err
		}
		candidates[i] = c
	}
	if err := b.run(ctx, candidates); err != nil {
		return nil, err
	}
	servers := make([]report.Server, len(targets))
	for i, c := range candidates {
		servers[i] = c.result()
	}
	return servers, nil
}

type batch struct {
	Options
	scenarios []Scenario
	room      *semaphore.Weighted

	mu          sync.Mutex
	done, total int
}

// run takes all servers through one scenario after another, the longest first. So
// a server that spins, or never listens, is known before most of its runs begin.
func (b *batch) run(ctx context.Context, candidates []*candidate) error {
	order := make([]int, len(b.scenarios))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(b.scenarios[j].length(), b.scenarios[i].length()) })
	b.advance(0)
	group, running := errgroup.WithContext(ctx)
	for _, c := range candidates {
		if c.Address != "" {
			group.Go(func() error { return b.visit(running, c) })
		}
	}
	for _, i := range order {
		for _, c := range candidates {
			weight := c.weight(b.Jobs)
			if c.Address != "" || b.room.Acquire(running, weight) != nil {
				continue
			}
			group.Go(func() error {
				defer b.room.Release(weight)
				return b.try(running, c, i)
			})
		}
	}
	err := group.Wait()
	return cmp.Or(ctx.Err(), err)
}

// weight makes a server that keeps a processor busy take the place of several that sleep.
func (c *candidate) weight(jobs int) int64 {
	if c.spins.Load() {
		return int64(max(1, min(3, jobs/runtime.NumCPU())))
	}
	return 1
}

// visit takes a server that is already running through the scenarios in turn.
func (b *batch) visit(ctx context.Context, c *candidate) error {
	defer c.restoreSpeed(ctx)
	for i := range b.scenarios {
		if err := b.try(ctx, c, i); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) try(ctx context.Context, c *candidate, i int) (err error) {
	sc := b.scenarios[i]
	if c.outcomes[i], err = c.examine(ctx, sc); err != nil && !errors.Is(err, context.Canceled) {
		err = fmt.Errorf("%s, scenario %s: %w", c.Name, sc.Name, err)
	}
	b.advance(1)
	return err
}

func (b *batch) advance(scenarios int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.done += scenarios; b.Progress != nil {
		b.Progress(b.done, b.total)
	}
}
