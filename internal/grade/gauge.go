package grade

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	gaugePeriod = 5 * time.Millisecond
	// schedulerEvery is how many periods pass between two questions to the kernel.
	schedulerEvery = 8
)

// A gauge measures the delays that the machine's load puts on a run, so that they
// are not blamed on the server. It notes how late its own sleeps end and, where
// the kernel tells, how long the server was ready to run but had no processor.
type gauge struct {
	worst atomic.Int64 // The longest single delay, in nanoseconds.
	total atomic.Int64
}

// watch measures until ctx ends. The pid is 0 for a server that is not our child.
func (g *gauge) watch(ctx context.Context, pid int) {
	waits := map[string]time.Duration{}
	last := time.Now()
	for round := 1; ctx.Err() == nil; round++ {
		time.Sleep(gaugePeriod)
		now := time.Now()
		g.note(now.Sub(last) - gaugePeriod)
		last = now
		if pid != 0 && (round%schedulerEvery == 0 || ctx.Err() != nil) {
			g.note(starved(pid, waits))
		}
	}
}

func (g *gauge) note(delay time.Duration) {
	if delay > time.Millisecond { // Any sleep is that late.
		g.total.Add(int64(delay))
		g.worst.Store(max(g.worst.Load(), int64(delay)))
	}
}

func (g *gauge) lost() time.Duration { return time.Duration(g.total.Load()) }

// jitter returns the longest that either side was kept waiting.
func (g *gauge) jitter() time.Duration { return time.Duration(g.worst.Load()) }

// await receives from ch within d, not counting the time that is lost to load.
// It returns false if nothing came, ch was closed or ctx ended.
func await[T any](ctx context.Context, g *gauge, ch <-chan T, d time.Duration) (value T, ok bool) {
	const extensions = 6 // Then the load is not going to pass.
	lost := g.lost()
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
		if d, lost = g.lost()-lost, g.lost(); round == 0 {
			d += 2 * schedulerEvery * gaugePeriod
		} else if d < schedulerEvery*gaugePeriod {
			break
		}
	}
	return value, false
}

// closes reports whether ch is closed within d, counted as by [await].
func closes(ctx context.Context, g *gauge, ch <-chan struct{}, d time.Duration) bool {
	await(ctx, g, ch, d)
	select {
	case <-ch:
		return true
	default:
		return false
	}
}
