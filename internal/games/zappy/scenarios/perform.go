package scenarios

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/process"
)

// share returns how much of the machine the trial needs.
func (t *trial) share() grade.Share {
	switch {
	case t.alone:
		return grade.Alone
	case t.known.spins:
		return grade.Heavy
	}
	return grade.Light
}

// perform runs the trial from the start of the process to the saved recording.
func (t *trial) perform(ctx context.Context) error {
	t.ctx = ctx
	limit, cancel := context.WithTimeout(ctx, longestTrial)
	defer cancel()
	defer context.AfterFunc(limit, func() {
		t.read(func() {
			t.stopLocked(excuse{reason: fmt.Sprintf("The experiment took more than %v.", longestTrial)}, noRepeat)
		})
	})()

	t.tasks.Go(t.play)
	t.tasks.Wait()
	if t.address != "" && ctx.Err() == nil && !t.flooded {
		t.inquest()
	}
	t.close()
	if err := cmp.Or(ctx.Err(), t.hangUp(), t.err); err != nil || t.recording == "" || t.flooded || t.repeated && !t.finished {
		return err
	}
	return t.checkRecording(ctx, t.recording)
}

// play starts the server and runs the experiment.
func (t *trial) play() {
	switch {
	case t.shared():
		t.attach()
	case !t.experiment.manual:
		if why := t.launch(); why != "" {
			t.giveUp(repeatSame, "The server did not start with %q: %s.", t.program.CommandLine, why)
		}
	}
	if t.experiment.run(t); t.shared() {
		t.replaceEggs()
	}
	t.read(func() {
		t.finished = !t.over
		t.stopLocked(excuse{}, noRepeat)
	})
}

// close decides the cases of a trial that is over.
func (t *trial) close() {
	if t.finished {
		for c := range t.holding {
			t.conclude(c)
		}
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	for _, c := range t.experiment.cases {
		if _, excused := t.excuses[c]; !excused && !t.decided[c] && t.stopped.reason != "" {
			t.excuses[c] = t.stopped
		}
	}
	// Holding a case in passing does not decide it.
	for c := range t.decided {
		if !slices.Contains(t.experiment.cases, c) {
			delete(t.decided, c)
		}
	}
}

// must ends the trial and the whole batch if we have failed ourselves.
func (t *trial) must(err error) {
	if err != nil {
		t.read(func() { t.err = errors.Join(t.err, err) })
		t.stop(excuse{}, noRepeat)
	}
}

// launch starts the program with the trial's setup, and connects. It returns why that failed, or "".
func (t *trial) launch() string {
	port, err := t.FreePort(t.ctx)
	t.must(err)
	flags := slices.Concat(t.setup.flags(), t.Flags)
	t.start(slices.Concat([]string{"-p", port}, flags))
	first := t.program.Connect(t.ctx, grade.Loopback(port))
	if first == nil {
		if exit := t.program.Kill(); !exit.Stopped || exit.Signal != syscall.SIGKILL {
			return "it ended with " + exit.String()
		}
		return fmt.Sprintf("it was not listening on that port after %v", grade.StartupTime)
	}
	t.yield() // It may have started threads.
	t.record(grade.Loopback(port), first, flags)
	program := t.program
	t.readers.Go(func() {
		<-program.Done()
		t.drain()
		t.read(func() {
			if t.ended = true; t.mayEnd {
				t.announce()
			} else {
				t.stopLocked(excuse{reason: "The server ended."}, noRepeat)
			}
		})
	})
	return ""
}

// start starts the program, in place of any that the trial has started before.
func (t *trial) start(args []string) {
	if t.program != nil {
		t.program.Kill()
	}
	program, err := t.Launch(t.ctx, t.known.env, args...)
	if unfit, ok := errors.AsType[grade.StartError](err); ok {
		t.refuseToGrade(t.CommandLine(t.known.env, args), "The server cannot be started: "+unfit.Error()+".", nil, nil)
	}
	t.must(err)
	t.program, t.gauge = program, program.Gauge
	t.yield()
}

// stallStretch is the stretch of a server that never sleeps, and whose clock stands still while it has no
// processor. Its deadlines wait until it has run for one part in as many, so it gets the time that it needs.
const stallStretch = 4

// yield keeps the server from delaying the other tests.
func (t *trial) yield() {
	const parts = 32 // Even so little is thousands of turns of its loop.
	switch {
	case t.alone:
	case !t.known.spins: // It may still begin to, once it has a GUI or a closed connection.
		t.program.Yield(0)
	case t.known.keepsClock:
		t.program.Yield(parts)
	default:
		t.program.Yield(stallStretch)
	}
}

// inquest asks whether the server has come through the trial. If not, that is a fault
// of stays-up, and the faults that rest only on the server's silence are withdrawn.
func (t *trial) inquest() {
	if t.mayEnd {
		return
	}
	var heard int
	var last line
	t.read(func() { heard, last = t.heard, t.lastSent })
	if t.responds() {
		return
	}
	f := fault{what: "the server hangs, and does not welcome a new connection"}
	var output []string
	if t.program != nil {
		if t.program.EndsWithin(t.ctx, grace) {
			f.what = "the server ends with " + t.program.Wait().String()
		}
		output = readable(t.program.LastWords())
	}
	t.mu.Lock()
	if t.output == nil {
		t.output = output
	}
	t.mu.Unlock()

	t.lock.Lock()
	defer t.lock.Unlock()
	t.sightings = slices.DeleteFunc(t.sightings, func(s sighting) bool { return s.heard >= heard && !s.onSight() })
	if t.stress == survivesPlay {
		f.detail = "in the experiment " + t.experiment.fullName()
	} else {
		f.detail = "after " + t.stress.name
	}
	t.failLocked(t.stress, f, t.firstStress, last, t.lastClosed, t.firstHangup)
	finding := &t.sightings[len(t.sightings)-1].finding
	if finding.Group += ", " + f.detail; t.stress == survivesPlay {
		word, _, _ := strings.Cut(last.text, " ")
		finding.Group = fmt.Sprintf("%s, after %.20q", f.what, word)
	}
	t.finished, t.stopped, t.again = false, blockedBy("stays-up", f.what+" "+f.detail), noRepeat
	for c := range t.excuses {
		t.excuses[c] = t.stopped
	}
	if !t.repeated {
		t.again = repeatSame
	}
}

// onSight reports whether the fault is in a line that the server sent, and not in one that is missing.
func (s sighting) onSight() bool {
	return s.rule == "gui-format" || s.rule == "gui-hash" || s.ruleCase == cleanLines
}

// responds reports whether the server still speaks to a newcomer. The connection stays
// open to the end, since hanging up is enough to crash some servers.
func (t *trial) responds() bool {
	socket, err := t.dial()
	if err != nil {
		return false
	}
	spoke := make(chan struct{})
	answer := sync.OnceFunc(func() { close(spoke) })
	c := t.adopt(socket, func(line) { answer() })
	if t.known.silent {
		c.write(t.team(0) + "\n")
	}
	if t.program != nil {
		t.readers.Go(func() {
			<-t.program.Done()
			answer()
		})
	}
	grade.Closes(t.ctx, t.gauge, spoke, patience)
	welcomed := false
	t.read(func() { welcomed = c.received > 0 || t.known.silent && t.heard == 0 && !t.ended })
	return welcomed
}

// dial returns a new connection. The first one is that which proved the server to listen.
func (t *trial) dial() (socket net.Conn, err error) {
	t.read(func() { socket, t.first = t.first, nil })
	if socket == nil {
		return t.Dial(t.ctx, t.address)
	}
	return socket, nil
}

// drain waits a moment for the last lines of a program that has ended.
func (t *trial) drain() {
	for range 200 {
		open := false
		t.read(func() { open = slices.ContainsFunc(t.conns, func(c *conn) bool { return c.reading }) })
		if !open {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}

var colorCodes = regexp.MustCompile("\x1b\\[[0-9;]*m")

// readable takes the colours out of a program's output, and counts lines that repeat.
func readable(output []string) (lines []string) {
	for len(output) > 0 {
		n := 1
		for n < len(output) && output[n] == output[0] {
			n++
		}
		line := colorCodes.ReplaceAllString(output[0], "")
		if n > 1 && strings.TrimSpace(line) != "" {
			line += fmt.Sprintf(" (%d times)", n)
		}
		lines, output = append(lines, line), output[n:]
	}
	return lines
}

// exit waits for the program to end by itself, and returns false if it does not.
func (t *trial) exit(within time.Duration) (process.Exit, bool) {
	ended := t.program.EndsWithin(t.ctx, within)
	return t.program.Kill(), ended
}
