//go:build unix

package server

import (
	"context"
	"fmt"
	"io"
	"math"
	"net"
	"time"

	"example.com/rewind/game"
)

const (
	// roundWork is how much the game may do before sockets get their turn again.
	roundWork = 8192
	// maxLag is how far the game may fall behind its clock and still catch up.
	// Beyond that the clock is set back, so that inputs are not kept waiting for ever.
	maxLag = time.Second
	// batchWindow is how long timers may be kept so that one wake-up serves many.
	batchWindow = time.Millisecond
	// unseenWindow is the same while no socket is open, since no client can notice the delay.
	unseenWindow = 100 * time.Millisecond

	never = time.Duration(math.MaxInt64)
)

// ServeOptions say how [Engine.Serve] keeps time and when it stops.
type ServeOptions struct {
	// Lockstep makes time jump to the next timer once every player is waiting on
	// the server. A player that has the move stops the clock for as long as
	// Patience; after that it is idle, and the game runs at its real speed.
	Lockstep bool
	// Patience is [DefaultPatience] if 0, and for ever if negative. If it is 0 and a socket
	// has a [Program], the clock waits up to five seconds while that program is at work.
	Patience time.Duration
	// Quorum keeps the lockstep clock from starting until so many play.
	Quorum int
	// Finish ends Serve once the game is decided or deserted.
	Finish bool
	// Stall, if more than 0, ends Serve when a turn has lasted that long. With the default
	// patience, the lockstep clock ends it sooner if no timer is due and no move is expected.
	Stall time.Duration

	// Terminal receives what the rules print. Like the functions below, it is
	// called on the game's goroutine and must not block.
	Terminal io.Writer
	// Warn is called with errors that do not stop the game, such as a full disk.
	Warn func(error)
	// OnTiming is called for each player on a socket, when it leaves or the game ends.
	// The real clock tells only who left.
	OnTiming func(Timing)
	// Divert is shown each message from a socket. If it returns a function, the
	// connection leaves the game and is handed to that function, on a goroutine
	// of its own, to be read from that message on. Whenever a read returns, the
	// journal's file is up to date. The function must return once a read fails.
	Divert func(client game.Client, msg []byte) func(net.Conn)
}

// Serve runs the game for the clients of listener, which may be nil, beside any
// bots and attached sockets. It returns when ctx ends, which is no error, when
// the rules quit, at the turn limit, or as the options say. By then it has
// closed the listener and every socket.
//
// No reply is ever early: an input is timed when it has been read, rounded up
// to machine time, and a timer fires only once the wall clock has reached it.
func (e *Engine) Serve(ctx context.Context, listener net.Listener, opts ServeOptions) (result Result, err error) {
	if listener != nil {
		defer listener.Close()
	}
	if e.closed {
		return e.result(), errClosed
	}
	e.running = true
	defer func() { e.running, result = false, e.result() }()
	l, err := newLoop(e, listener, opts)
	if err != nil {
		e.end = Failed
		return result, fmt.Errorf("cannot serve: %w", err)
	}
	defer l.close()
	defer e.recoverPanic(&err)
	defer context.AfterFunc(ctx, e.mail.notify)()
	e.mail.alert.Store(true)
	l.takeAttached()
	for e.end = ""; e.end == ""; {
		if err = l.round(ctx); err != nil {
			e.end = Failed
		}
	}
	for _, s := range l.sockets {
		if s != nil && !s.closing {
			l.noteLastBytes(s)
		}
	}
	l.recordLastBytes()
	return result, err
}

// A loop serves every socket from one goroutine. System calls and wake-ups are
// nearly its whole cost, so each round reads all that has come, runs the game,
// and then writes once to each socket.
type loop struct {
	*Engine
	opts ServeOptions
	network
	lanes    lanes
	clock    clock
	lockstep lockstep
	diverted diverted

	epoch   time.Time
	wall    time.Duration // Since epoch, as last read.
	woke    time.Duration // When this round began.
	alarm   time.Duration // When the next round must begin, for anything but the game's timers.
	flushAt time.Duration // When the journal must be flushed, if it is dirty.
	// eagerUntil is how long a player that has just been given the move is
	// expected to answer, which no batching may then delay.
	eagerUntil time.Duration
	turnLength game.Time // 0 if turns have no fixed length.

	rounds    int64
	turn      int64
	turnBegan time.Duration
	emptyAt   time.Duration // Since when no player has been seen.
	diskFull  bool
	botsBusy  bool // Bots used up the last advance, so they are skipped in the next one.
}

func newLoop(e *Engine, listener net.Listener, opts ServeOptions) (*loop, error) {
	adaptive := opts.Patience == 0
	if adaptive {
		opts.Patience = DefaultPatience
	}
	l := &loop{
		Engine: e, opts: opts, epoch: time.Now(), flushAt: never, emptyAt: never,
		turn: e.status.Turn, turnLength: e.cfg.Game.Info().Resolution,
	}
	if err := l.openNetwork(listener); err != nil {
		return nil, err
	}
	e.clients.terminal, e.clients.changed = opts.Terminal, true
	l.clock.time, l.lockstep.stuckAt = e.now, never
	l.lockstep.running, l.lockstep.adaptive = !opts.Lockstep, adaptive
	l.keepRate()
	return l, nil
}

func (l *loop) readWall() { l.wall = time.Since(l.epoch) }

// wakeAt asks for a round at that time, at the latest.
func (l *loop) wakeAt(wall time.Duration) { l.alarm = min(l.alarm, wall) }

func (l *loop) warn(err error) {
	if l.opts.Warn != nil {
		l.opts.Warn(err)
	}
}

func (l *loop) round(ctx context.Context) error {
	events, err := l.wait()
	if err != nil {
		return fmt.Errorf("cannot wait for sockets: %w", err)
	}
	l.readWall()
	l.woke, l.alarm, l.rounds = l.wall, never, l.rounds+1
	l.inbox.refillAllowance(len(l.clients.live))
	l.advance() // Empties the sockets that were waiting for the clock, so that they can be read.
	l.handle(events)
	l.admit()
	l.advance()
	if l.mail.alert.Load() && l.end == "" {
		l.readMail()
		l.keepRate()
		l.takeAttached()
		l.wakeAt(0) // A job may have left work.
		if ctx.Err() != nil {
			l.end = Interrupted
		}
	}
	l.recordLastBytes()
	if l.opts.Lockstep {
		l.jump()
	}
	l.flushSockets()
	l.flushJournal()
	l.runDeferred()
	l.checkStopOptions()
	return nil
}

// wait sleeps until there is something to do.
func (l *loop) wait() ([]event, error) {
	l.readWall()
	timer := l.clock.when(l.next())
	if l.now < l.limit {
		timer = min(timer, l.clock.when(l.limit))
	}
	if s := l.lanes.head(); s != nil && l.next() > l.stamp(s) {
		timer = 0
	}
	if !l.inbox.empty() {
		l.wakeAt(l.woke + batchWindow)
	}
	if l.count == 0 {
		timer = max(timer, l.woke+unseenWindow)
	}
	if batch := l.woke + l.window(); timer < batch && batch <= l.alarm && batch > l.wall {
		l.poller.sleep(batch - l.wall)
		return l.poller.wait(0)
	}
	until := min(timer, l.alarm)
	if until == never {
		return l.poller.wait(-1)
	}
	return l.poller.wait(max(until-l.wall, 0))
}

// window says how long the loop may wait between two rounds without reading the
// sockets, when many timers are due. This does not delay a player with commands
// in its queue, and delays any other player by at most an eighth of a turn.
func (l *loop) window() time.Duration {
	switch {
	case l.clock.rate == 0:
		return 0
	case l.wall < l.eagerUntil:
		return min(batchWindow, time.Duration(l.turnLength)*time.Second/time.Duration(8*l.clock.rate))
	}
	return batchWindow
}

// advance runs timers and inputs in order of time, up to the present.
func (l *loop) advance() {
	stop := l.work + roundWork
	// Bots that move the game on by themselves may never stop sending.
	l.inbox.shut = l.botsBusy
	defer func() { l.botsBusy, l.inbox.shut = !l.inbox.shut && l.work >= stop && !l.inbox.empty(), false }()
	if l.wall-l.clock.when(l.next()) > maxLag {
		l.clock.set(l.wall, max(l.now, l.next()), l.clock.rate)
	}
	for l.end == "" {
		until, s := l.clock.floor(l.wall), l.lanes.head()
		if s != nil {
			until = min(until, l.stamp(s))
		}
		switch {
		case l.tick(until):
		case s == nil:
			l.now = max(l.now, min(until, l.next()))
			return
		case l.next() <= l.stamp(s):
			return // It comes after a timer that the wall clock has not reached yet.
		default:
			l.now = l.stamp(s)
			l.visit(s)
			if l.work >= stop {
				l.lanes.notBefore = l.wall // Costly inputs must not keep timers waiting.
			}
		}
		l.keepRate()
		l.checkEnd()
		if l.work >= stop {
			l.wakeAt(0)
			return
		}
	}
}

// stamp returns the machine time of a socket's input.
func (l *loop) stamp(s *socket) game.Time {
	return max(l.now, l.clock.ceil(max(s.arrived, l.lanes.notBefore)))
}

// keepRate makes the clock follow the rate that the rules ask for.
func (l *loop) keepRate() {
	rate := l.status.Rate
	if !l.lockstep.running {
		rate = 0
	}
	switch {
	case rate == l.clock.rate:
	case l.clock.rate == 0:
		l.clock.set(l.wall, l.now, rate)
	default:
		l.clock.set(l.clock.when(l.now), l.now, rate)
	}
}

func (l *loop) checkEnd() {
	if end := l.finished(); end != "" && (end != Decided || l.opts.Finish) {
		l.end = end
	} else if l.status.Quit {
		l.end = Quit
	}
}

// checkStopOptions ends the game if the options say that it is over.
func (l *loop) checkStopOptions() {
	if l.end != "" {
		return
	}
	if l.status.Turn != l.turn || l.holds > 0 {
		l.turn, l.turnBegan = l.status.Turn, l.wall
	}
	stuck := l.lockstep.adaptive && l.lockstep.stuckAt != never && l.passed(max(l.lockstep.stuckAt, l.turnBegan)+stuckTime)
	if l.opts.Stall > 0 && (stuck || l.passed(l.turnBegan+l.opts.Stall)) {
		l.end = Stalled
	}
	if l.opts.Finish {
		// The last player may have started another player, which needs a moment to connect.
		if l.holds > 0 || l.hasPlayers() {
			l.emptyAt = never
		} else if l.emptyAt = min(l.emptyAt, l.wall); l.passed(l.emptyAt + l.boundedPatience()) {
			l.end = Deserted
		}
	}
	l.checkEnd()
}

// passed reports whether a time has come, and else asks to be woken then.
func (l *loop) passed(wall time.Duration) bool {
	if l.wall < wall {
		l.wakeAt(wall)
	}
	return l.wall >= wall
}

func (l *loop) flushJournal() {
	journal := l.cfg.Journal
	if journal == nil {
		return
	}
	if journal.Dirty() {
		if l.flushAt = min(l.flushAt, l.woke+flushEvery); l.passed(l.flushAt) {
			journal.Flush()
			l.flushAt = never
			l.wakeAt(l.wall + flushEvery) // To learn how the write went.
		}
	}
	if err := journal.Err(); err != nil && !l.diskFull {
		l.diskFull = true
		l.warn(recordingStopped(err))
	}
}
