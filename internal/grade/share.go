package grade

import (
	"context"
	"slices"
	"sync"
	"time"
)

// A Share is how much of the machine a test needs.
type Share int

// The shares.
const (
	Light Share = iota // The program sleeps while it waits.
	Heavy              // The program keeps a processor busy. See also [Program.Yield].
	Alone              // No other test of the batch may run.
)

// A machine hands out shares to the tests of a batch. A test that must run alone does not hold
// up the others. It waits until they are all over or wait too, so that such tests run one after another.
type machine struct {
	jobs, mostHeavy int

	mu        sync.Mutex
	running   [Alone + 1]int
	waiting   []*claim // The oldest is first.
	stopTurns func()
}

// A claim is a test that waits for its share.
type claim struct {
	share   Share
	granted chan struct{}
}

func newMachine(jobs int) *machine {
	// Each program that never sleeps must still get a processor about once in a time unit.
	perCore := 3
	if hasShortTurns() {
		perCore = 8
	}
	return &machine{jobs: jobs, mostHeavy: perCore * cores()}
}

// Reserve waits until the machine has room for a test. The caller must call release
// when the test is over, and may hold only one share at a time.
func (j *Job) Reserve(ctx context.Context, share Share) (release func(), err error) {
	m, c := j.batch.machine, &claim{share, make(chan struct{})}
	m.update(ctx, func() { m.waiting = append(m.waiting, c) })
	release = func() {
		m.update(ctx, func() {
			if at := slices.Index(m.waiting, c); at >= 0 {
				m.waiting = slices.Delete(m.waiting, at, at+1)
			} else {
				m.running[share]--
			}
		})
	}
	select {
	case <-c.granted:
		return release, nil
	case <-ctx.Done():
		release()
		return nil, ctx.Err()
	}
}

// update makes a change, and then starts the tests for which there is room.
func (m *machine) update(ctx context.Context, change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	for _, alone := range []bool{true, false} {
		m.waiting = slices.DeleteFunc(m.waiting, func(c *claim) bool {
			starts := (c.share == Alone) == alone && m.hasRoom(c.share)
			if starts {
				m.running[c.share]++
				close(c.granted)
			}
			return starts
		})
	}
	// Turns are kept short while more programs want a processor than there are processors.
	if heavy := m.running[Heavy]; heavy > cores() && m.stopTurns == nil {
		m.stopTurns = background(context.WithoutCancel(ctx), endTurns)
	} else if heavy <= 1 && m.stopTurns != nil {
		m.stopTurns()
		m.stopTurns = nil
	}
}

func (m *machine) hasRoom(share Share) bool {
	others := m.running[Light] + m.running[Heavy]
	switch {
	case m.running[Alone] > 0:
		return false
	case share == Alone:
		return others == 0
	}
	return others < m.jobs && (share == Light || m.running[Heavy] < m.mostHeavy)
}

// Yield gives a program a low priority and short turns on the processor,
// so that it delays neither us nor the other programs.
//
// A program that never sleeps always seems to wait for a processor, though it hardly needs one. So from now on
// a [Deadline] waits only until the program has run for one part in so many of its length.
// For a program that sleeps, parts is 0.
func (p *Program) Yield(parts int) {
	p.Gauge.Threads()
	p.Gauge.mu.Lock()
	defer p.Gauge.mu.Unlock()
	p.Gauge.parts = time.Duration(parts)
	for id := range p.Gauge.threads {
		shortenTurns(id)
	}
}
