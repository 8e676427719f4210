package exam

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"example.com/rewind/internal/process"
)

const (
	// shortSeconds is the processor time after which a short script is stopped.
	shortSeconds = 1
	// mostTimeouts is how often a program may hang before the remaining scripts are left out.
	mostTimeouts = 30
	// usualMegabytes keeps a program that goes wrong from filling the grader's memory.
	usualMegabytes = 1024
	maxOutput      = 16 << 20
)

// limits are those of one run. A limit of 0 megabytes is none.
type limits struct{ seconds, megabytes int }

func (e *exam) usualLimits() limits { return e.limitsFor(shortSeconds, usualMegabytes) }

func (e *exam) limitsFor(seconds, megabytes int) limits {
	if !e.limitsMemory {
		megabytes = 0
	}
	return limits{seconds, megabytes}
}

// wrapper returns the words that start a program under the limits. The shell counts a file's size in blocks.
func (l limits) wrapper() []string {
	const block = 512
	settings := fmt.Sprintf("ulimit -c 0; ulimit -t %d; ulimit -S -t %d; ulimit -f %d; ulimit -S -s 8192; ", l.seconds+1, l.seconds, maxOutput/block)
	if l.megabytes > 0 {
		settings += fmt.Sprintf("ulimit -d %d; ", l.megabytes<<10)
	}
	return []string{"/bin/sh", "-c", "{ " + settings + `} 2>/dev/null; exec "$@"`, "sh"}
}

// A result is what a program did with a script.
type result struct {
	output, errors []byte
	exit           process.Exit
	slow           bool // It was stopped for taking too long.
}

// run gives a script to a new process. If our own machine fails, it sets the exam's error.
func (e *exam) run(ctx context.Context, s script, l limits) result {
	r, err := e.tryRun(ctx, s, l)
	e.err = cmp.Or(e.err, err, ctx.Err())
	if r.slow {
		e.timeouts++
	}
	return r
}

func (e *exam) tryRun(ctx context.Context, s script, l limits) (r result, err error) {
	var files [3]*os.File // Standard input, output and error.
	for i := range files {
		if files[i], err = os.CreateTemp("", "rewind-gamma-"); err != nil {
			return r, err
		}
		defer files[i].Close()
		if err := os.Remove(files[i].Name()); err != nil {
			return r, err
		}
	}
	if _, err := files[0].WriteAt([]byte(s.text()), 0); err != nil {
		return r, err
	}
	p, err := e.job.Start(ctx, l.wrapper(), process.Options{Stdin: files[0], Stdout: files[1], Stderr: files[2]})
	if err != nil {
		return r, err
	}
	ended := p.Await(ctx, time.Duration(l.seconds+1)*time.Second)
	r.exit = p.Stop()
	r.slow = !ended || r.exit.Signal == syscall.SIGXCPU
	if r.output, err = io.ReadAll(io.NewSectionReader(files[1], 0, maxOutput)); err == nil {
		r.errors, err = io.ReadAll(io.NewSectionReader(files[2], 0, maxOutput))
	}
	return r, err
}

// stopped reports whether no more scripts should run, and says so in these rules.
func (e *exam) stopped(ids ...string) bool {
	if e.timeouts >= mostTimeouts {
		e.leaveUntested(fmt.Sprintf("The program had to be stopped %d times, so the remaining scripts were left out.", mostTimeouts), "", ids...)
	}
	return e.err != nil || e.timeouts >= mostTimeouts
}
