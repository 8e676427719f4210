package grade

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// GaugePeriod is the time between two measurements of a [Gauge].
	GaugePeriod = 5 * time.Millisecond
	// schedulerEvery is how many periods pass between two questions to the kernel.
	schedulerEvery = 8
)

// A Gauge measures the delays that the machine's load puts on a run, so that they
// are not blamed on the server. It notes how late its own sleeps end and, where
// the kernel tells, how long the server was ready to run but had no processor.
type Gauge struct {
	worst atomic.Int64 // The longest single delay, in nanoseconds.
	total atomic.Int64
}

// Watch measures until ctx ends. The pid is 0 for a server that is not our child.
func (g *Gauge) Watch(ctx context.Context, pid int) {
	waits := map[string]time.Duration{}
	last := time.Now()
	for round := 1; ctx.Err() == nil; round++ {
		time.Sleep(GaugePeriod)
		now := time.Now()
		g.note(now.Sub(last) - GaugePeriod)
		last = now
		if pid != 0 && (round%schedulerEvery == 0 || ctx.Err() != nil) {
			g.note(longestCPUWait(pid, waits))
		}
	}
}

func (g *Gauge) note(delay time.Duration) {
	if delay > time.Millisecond { // Every sleep ends up to a millisecond late.
		g.total.Add(int64(delay))
		g.worst.Store(max(g.worst.Load(), int64(delay)))
	}
}

// Lost returns the sum of all delays so far.
func (g *Gauge) Lost() time.Duration { return time.Duration(g.total.Load()) }

// Jitter returns the longest single delay, of this process or of the server.
func (g *Gauge) Jitter() time.Duration { return time.Duration(g.worst.Load()) }

// Await receives from ch within d, not counting the time that is lost to load.
// It returns false if nothing came, ch was closed or ctx ended.
func Await[T any](ctx context.Context, g *Gauge, ch <-chan T, d time.Duration) (value T, ok bool) {
	const extensions = 6 // After this many, the load is not likely to end.
	lost := g.Lost()
	for round := range extensions {
		timer := time.NewTimer(d)
		select {
		case value, ok = <-ch:
			timer.Stop()
			return value, ok
		case <-ctx.Done():
			timer.Stop()
			return value, false
		case <-timer.C:
		}
		// The first extension lets the gauge catch up with a stall that has only just ended.
		if d, lost = g.Lost()-lost, g.Lost(); round == 0 {
			d += 2 * schedulerEvery * GaugePeriod
		} else if d < schedulerEvery*GaugePeriod {
			break
		}
	}
	return value, false
}

// Closes reports whether ch is closed within d, counted as by [Await].
func Closes(ctx context.Context, g *Gauge, ch <-chan struct{}, d time.Duration) bool {
	Await(ctx, g, ch, d)
	select {
	case <-ch:
		return true
	default:
		return false
	}
}
