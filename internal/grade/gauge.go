package grade

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"example.com/rewind/internal/client"
)

const (
	// lagPeriod is the time between two measurements of our own lateness.
	lagPeriod = 5 * time.Millisecond
	// gaugePeriod is the time between two questions to the kernel about a program.
	gaugePeriod = 40 * time.Millisecond
)

// A lagMeter adds up how late this process wakes from its sleeps.
type lagMeter struct{ total atomic.Int64 }

// start measures until stop is called.
func (m *lagMeter) start(ctx context.Context) (stop func()) {
	return background(ctx, func(ctx context.Context) {
		for last := time.Now(); ctx.Err() == nil; {
			time.Sleep(lagPeriod)
			now := time.Now()
			if late := now.Sub(last) - lagPeriod; late > 3*time.Millisecond/2 { // Every sleep ends about a millisecond late.
				m.total.Add(int64(late))
			}
			last = now
		}
	})
}

// background runs work until stop is called, which waits for it.
func background(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

// A Gauge measures the delays that the machine's load puts on a test, so that they
// are not blamed on the server. It counts how late our own sleeps end and, where
// the kernel tells, how long the server was ready to run but had no processor.
type Gauge struct {
	lag  *lagMeter
	pid  int // 0 for a server that is not our child.
	stop func()

	mu                        sync.Mutex
	lost, lastLag, lastWaited time.Duration
	threads                   map[string]threadTimes // By thread id. Threads that have ended stay.
	worst                     time.Duration
	started, listed           time.Time     // listed is when we last looked for new threads.
	ran                       time.Duration // At the last measurement.
	parts                     time.Duration // See [Program.Yield]. It is 0 for a program that sleeps.
}

// threadTimes say how long a thread has run, and how long it has waited for a processor.
type threadTimes struct {
	ran, waited time.Duration
	file        string // Where the kernel tells them.
	wrapper     bool   // It is of a program that only starts the server.
}

// NewGauge starts to measure for a server that is already running. The caller must call [Gauge.Stop].
func (j *Job) NewGauge(ctx context.Context) *Gauge { return j.newGauge(ctx, 0) }

func (j *Job) newGauge(ctx context.Context, pid int) *Gauge {
	g := &Gauge{lag: &j.batch.lag, pid: pid, lastLag: time.Duration(j.batch.lag.total.Load()), threads: map[string]threadTimes{}, started: time.Now()}
	g.stop = background(ctx, func(ctx context.Context) {
		for period := g.Deadline(0); client.Sleep(ctx, gaugePeriod); period = g.Deadline(0) {
			passed := time.Since(period.start)
			lost := passed - period.counted(passed)
			g.mu.Lock()
			g.worst = max(g.worst, lost)
			g.mu.Unlock()
		}
	})
	return g
}

// Stop ends the measuring.
func (g *Gauge) Stop() { g.stop() }

// Lost returns the time lost so far. Each time that it is asked, it adds what we or the
// server have lost since the last time, whichever is more: our delays and the server's overlap.
func (g *Gauge) Lost() time.Duration {
	_, waited := g.Processor()
	g.mu.Lock()
	defer g.mu.Unlock()
	lag := time.Duration(g.lag.total.Load())
	g.lost += max(0, waited-g.lastWaited, lag-g.lastLag)
	g.lastWaited, g.lastLag = max(waited, g.lastWaited), lag
	return g.lost
}

// Processor returns how long the server has run so far, and the longest that one of its
// threads has waited for a processor in all. Both are 0 where the kernel does not tell.
func (g *Gauge) Processor() (ran, waited time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	// Most programs start their threads early, so we look for new ones less and less often.
	if g.pid != 0 && time.Since(g.listed) > time.Since(g.started)/2 {
		g.listed = time.Now()
		listThreads(g.pid, g.threads)
	}
	readThreadTimes(g.threads)
	for _, thread := range g.threads {
		ran, waited = ran+thread.ran, max(waited, thread.waited)
	}
	g.ran = ran
	return ran, waited
}

// Threads returns how many threads the server has had in all its processes, or 0 where the kernel does not tell.
func (g *Gauge) Threads() (n int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.pid != 0 {
		listThreads(g.pid, g.threads)
	}
	for _, thread := range g.threads {
		if !thread.wrapper {
			n++
		}
	}
	return n
}

// Jitter returns the most time that was lost between two measurements, which are 40 ms apart.
func (g *Gauge) Jitter() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.worst
}

// A Deadline is a time limit that does not count the time that is lost to load.
type Deadline struct {
	gauge          *Gauge
	start          time.Time
	limit          time.Duration
	lost, lag, ran time.Duration // What the gauge showed at the start.
	expired        bool          // It was reached once, and the gauge was given time to catch up.
}

// mostStretch is how many times its own length a deadline may last, plus a few seconds.
const mostStretch = 10

// Deadline returns a limit of d from now. It is cheap: it starts from the last measurement.
func (g *Gauge) Deadline(d time.Duration) *Deadline {
	g.mu.Lock()
	defer g.mu.Unlock()
	return &Deadline{gauge: g, start: time.Now(), limit: d, lost: g.lost, lag: g.lastLag, ran: g.ran}
}

// Left returns how long to wait before asking again, or 0 once the limit is reached.
func (d *Deadline) Left() time.Duration {
	passed := time.Since(d.start)
	if passed < d.limit {
		return d.limit - passed
	}

	switch left := d.limit - d.counted(passed); {
	case passed > mostStretch*d.limit+5*time.Second:
		return 0
	case left > time.Millisecond:
		return left
	case !d.expired: // A stall that has only just ended is not measured yet.
		d.expired = true
		return 2 * lagPeriod
	}
	return 0
}

// counted returns how much of the time that has passed was not lost to load.
func (d *Deadline) counted(passed time.Duration) time.Duration {
	g := d.gauge
	counted := passed - (g.Lost() - d.lost)
	g.mu.Lock()
	defer g.mu.Unlock()
	return max(counted, min(passed-(g.lastLag-d.lag), (g.ran-d.ran)*g.parts))
}

// Closes reports whether ch is closed within d, not counting the time that is lost to load.
func Closes(ctx context.Context, g *Gauge, ch <-chan struct{}, d time.Duration) bool {
	deadline := g.Deadline(d)
	for {
		left := deadline.Left()
		select {
		case <-ch:
			return true
		default:
		}
		if left == 0 || ctx.Err() != nil {
			return false
		}
		select {
		case <-ch:
		case <-ctx.Done():
		case <-time.After(left):
		}
	}
}
