// Package grade runs a game's tests on other people's programs, many at once,
// and collects the verdicts. It knows no game: a [Gradable] game gives it a [Suite].
//
// The suite gets one [Job] for each program. The job starts the program in a
// throwaway copy of its folder, and shares the machine between all the tests that
// run. A [Gauge] measures the delays that the machine's load causes.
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
	// Subject is the year of the specification to judge by; 0 means the newest.
	Subject int
	// Jobs is how many programs may run at once; 0 means [DefaultJobs].
	Jobs int
	// Open makes the place of a target when its turn comes; nil means [OpenCopy]. After
	// a [StartError] the target is not graded. Any other error stops the run.
	Open func(context.Context, Target) (Place, error)
	// Progress, if not nil, is told how much of the work is done, one call at a time.
	Progress func(done, total int)
	// Done, if not nil, gets each result as soon as it is known, one call at a time.
	// Its error stops the run.
	Done func(Target, report.Server) error
}

// cores returns how many processors we may use. Unlike [runtime.NumCPU], it obeys a container's quota.
func cores() int { return runtime.GOMAXPROCS(0) }

// DefaultJobs is far more than the number of cores, because tests spend nearly all their time waiting.
func DefaultJobs() int { return 24 * max(2, cores()) }

// A batch is one call of Run.
type batch struct {
	Options
	suite   Suite
	machine *machine
	lag     lagMeter

	mu       sync.Mutex
	progress []int // For each target, from 0 to wholeJob.
}

// wholeJob is the progress of a target that is finished.
const wholeJob = 100

// Run grades the targets, a few at a time, and returns their results in the same order.
// A fault of a target is a result, not an error.
func Run(ctx context.Context, suite Suite, targets []Target, options Options) ([]report.Server, error) {
	if _, err := suite.Rules(options.Subject); err != nil {
		return nil, err
	}
	if err := suite.CheckNames(options.Only); err != nil {
		return nil, err
	}
	b := &batch{Options: options, suite: suite, progress: make([]int, len(targets))}
	b.Jobs = cmp.Or(b.Jobs, DefaultJobs())
	b.machine = newMachine(b.Jobs)
	if b.Open == nil {
		b.Open = func(_ context.Context, target Target) (Place, error) { return OpenCopy(target, b.Dir) }
	}
	defer b.lag.start(ctx)()

	results := make([]report.Server, len(targets))
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(max(1, b.Jobs/4))
	for i, target := range targets {
		group.Go(func() (err error) {
			results[i], err = b.grade(running, i, target)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return results, nil
}

// grade tests one target, and hands its result over.
func (b *batch) grade(ctx context.Context, index int, target Target) (report.Server, error) {
	if err := ctx.Err(); err != nil {
		return report.Server{}, err
	}
	job := &Job{
		Target: target, Dir: filepath.Join(b.Dir, cmp.Or(target.Folder, target.Name)),
		Flags: slices.Concat(target.Flags, b.Flags), Subject: b.Subject, batch: b, index: index,
	}
	if err := os.MkdirAll(job.Dir, 0o750); err != nil {
		return report.Server{}, err
	}
	result, err := b.test(ctx, job)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return result, fmt.Errorf("%s: %w", target.Name, err)
	}
	result.Name, result.Graded = target.Name, result.NotGraded == nil
	job.Progress(1, 1)
	if b.Done != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		err = b.Done(target, result)
	}
	return result, err
}

// test opens the job's place, and hands the job to the suite.
func (b *batch) test(ctx context.Context, job *Job) (result report.Server, err error) {
	job.place, err = b.Open(ctx, job.Target)
	if unfit, ok := errors.AsType[StartError](err); ok {
		return b.suite.NotGraded(b.Subject, unfit)
	} else if err != nil {
		return result, err
	}
	defer job.place.Close()
	result, err = b.suite.Grade(ctx, job)
	if c, ok := job.place.(*folderCopy); ok {
		result.Remarks = append(result.Remarks, c.remarks...)
	}
	return result, err
}
