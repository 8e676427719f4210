package match

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/rewind/internal/host"
)

// maxJobsPerCore bounds the games at once, for programs that sleep most of the time.
const maxJobsPerCore = 4

// A schedule decides how many games run at once. It begins with one for each core. If the user's
// programs leave the cores idle, because they sleep between their moves, it allows more.
type schedule struct {
	cores, jobs int
	adapts      bool
	tickets     chan struct{} // One for each game that may start.
	busy, took  float64       // In seconds, over the games so far.
}

func newSchedule(jobs int) *schedule {
	s := &schedule{cores: runtime.GOMAXPROCS(0), adapts: jobs == 0}
	s.tickets = make(chan struct{}, cmp.Or(jobs, maxJobsPerCore*s.cores))
	s.allow(cmp.Or(jobs, s.cores))
	return s
}

func (s *schedule) allow(jobs int) {
	for ; s.jobs < jobs; s.jobs++ {
		s.tickets <- struct{}{}
	}
}

// learn takes in a game whose programs used so much processor time.
func (s *schedule) learn(busy float64, took time.Duration) {
	if s.busy, s.took = s.busy+busy, s.took+took.Seconds(); s.adapts && s.busy > 0 {
		s.allow(int(float64(s.cores) * min(s.took/s.busy, maxJobsPerCore)))
	}
}

// playAll plays so many games, several at a time, and stops at the first error. It gives each to
// done as it ends, one call at a time. That includes the games that were interrupted.
func playAll(ctx context.Context, jobs, count int, fixture func(i int) (*Options, uint64), done func(i int, o *Outcome, recording []byte) error) error {
	var finishing sync.Mutex
	var lastErr error // From a game that ended after the first error.
	games, stopped := errgroup.WithContext(ctx)
	plan := newSchedule(jobs)
	for i := 0; i < count && stopped.Err() == nil; i++ {
		<-plan.tickets
		games.Go(func() error {
			defer func() { plan.tickets <- struct{}{} }()
			if stopped.Err() != nil {
				return nil
			}
			o, seed := fixture(i)
			began := time.Now()
			outcome, recording, err := play(stopped, o, seed)
			if cannot, ok := errors.AsType[*startError](err); ok && o.Forfeits {
				outcome, err = cannot.outcome(o, seed), nil
			}
			if outcome == nil {
				return err
			}
			finishing.Lock()
			defer finishing.Unlock()
			if o.Kind == host.Lockstep && outcome.CPUSeconds > 0 { // On the real clock, a busy machine costs game time.
				plan.learn(outcome.CPUSeconds, time.Since(began))
			}
			if err == nil {
				return done(i, outcome, recording)
			}
			lastErr = cmp.Or(lastErr, done(i, outcome, recording))
			return err
		})
	}
	return errors.Join(cmp.Or(games.Wait(), ctx.Err()), lastErr)
}
