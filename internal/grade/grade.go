// Package grade runs a game's scenarios on other people's programs, many at once,
// and collects the verdicts. It knows no game: a [Gradable] game gives it a [Suite].
//
// It also has what the scenarios of any game need: [Launch] starts a program,
// [FreePort] finds a port for it, and a [Gauge] measures delays caused by machine load.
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

// defaultJobs is more than the number of cores, because scenarios spend nearly all their time waiting.
func defaultJobs() int { return max(10, 3*runtime.NumCPU()) }

// Run grades the targets in parallel, and returns their results in the same order.
// A fault of a target is a result, not an error.
func Run(ctx context.Context, suite Suite, targets []Target, options Options) ([]report.Server, error) {
	selected, err := suite.indexes(options.Only)
	if err != nil {
		return nil, err
	}
	b := &batch{Options: options, scenarios: suite.Scenarios, selected: selected, targets: targets, results: make([]report.Server, len(targets))}
	b.Jobs = cmp.Or(b.Jobs, defaultJobs())
	for _, target := range targets {
		job := Job{Target: target, Dir: filepath.Join(b.Dir, cmp.Or(target.Folder, target.Name)), Flags: b.Flags}
		if err := os.MkdirAll(job.Dir, 0o750); err != nil {
			return nil, err
		}
		b.graders = append(b.graders, suite.NewGrader(job))
	}
	if err := b.run(ctx); err != nil {
		return nil, err
	}
	return b.results, nil
}

// A batch is one call of Run.
type batch struct {
	Options
	scenarios []Scenario
	selected  []int // The indexes of the scenarios to run.

	// These three have one element for each target.
	targets []Target
	graders []Grader
	results []report.Server

	mu   sync.Mutex
	done int
}

func (b *batch) run(ctx context.Context) error {
	b.advance(0)
	group, running := errgroup.WithContext(ctx)
	var programs []int // The targets that we start ourselves.
	for t, target := range b.targets {
		if target.Address == "" {
			programs = append(programs, t)
		} else {
			group.Go(func() error { return b.runInOrder(running, t) })
		}
	}
	// Each scenario starts on all programs before the next one does. So a program
	// that busy-waits, or never listens, is known before most of its runs begin.
	longestFirst := func(i, j int) int { return cmp.Compare(b.scenarios[j].Duration, b.scenarios[i].Duration) }
	slots := semaphore.NewWeighted(int64(b.Jobs))
	for _, scenario := range slices.SortedStableFunc(slices.Values(b.selected), longestFirst) {
		for _, t := range programs {
			needed := b.slotsFor(t)
			if slots.Acquire(running, needed) != nil {
				continue
			}
			group.Go(func() error {
				defer slots.Release(needed)
				return b.runScenario(running, t, scenario)
			})
		}
	}
	err := group.Wait()
	for _, t := range programs {
		b.results[t] = b.graders[t].Finish(ctx)
	}
	return cmp.Or(ctx.Err(), err)
}

// slotsFor returns how many jobs one run of a target counts as: several, if it keeps a processor busy.
func (b *batch) slotsFor(t int) int64 {
	if b.graders[t].BusyWaits() {
		return int64(max(1, min(3, b.Jobs/runtime.NumCPU())))
	}
	return 1
}

// runInOrder runs the scenarios one after another on a server that is already running.
func (b *batch) runInOrder(ctx context.Context, t int) error {
	defer func() { b.results[t] = b.graders[t].Finish(ctx) }()
	for _, scenario := range b.selected {
		if err := b.runScenario(ctx, t, scenario); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) runScenario(ctx context.Context, t, scenario int) error {
	err := b.graders[t].Run(ctx, scenario)
	if err != nil && !errors.Is(err, context.Canceled) {
		err = fmt.Errorf("%s, scenario %s: %w", b.targets[t].Name, b.scenarios[scenario].Name, err)
	}
	b.advance(1)
	return err
}

func (b *batch) advance(scenarios int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.done += scenarios; b.Progress != nil {
		b.Progress(b.done, len(b.targets)*len(b.selected))
	}
}
