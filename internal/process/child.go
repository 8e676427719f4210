// Package process runs other people's programs: without a shell, in a process
// group of their own, with their output captured, and so that nothing of them
// is left afterwards.
package process

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/google/shlex"
)

// Split cuts a command into words as a shell would, honouring quotes and
// backslashes. Nothing is expanded.
func Split(command string) ([]string, error) {
	words, err := shlex.Split(command)
	if err != nil {
		return nil, fmt.Errorf("cannot split the command %q into words: %w", command, err)
	}
	if len(words) == 0 {
		return nil, errors.New("the command is empty")
	}
	return words, nil
}

// Options say how to run a program.
type Options struct {
	Dir string   // The working folder; "" is ours.
	Env []string // Added to our own environment.
	// KeepStdin gives the program a standard input that stays open and silent,
	// in place of an empty one.
	KeepStdin bool
	// OnLine is called for each line of stdout and stderr, one call at a time.
	// The line may hold any bytes but a newline.
	OnLine func(line string)
	// Stdin, if not nil, is the program's standard input. Files are its descriptors from 3 on.
	// The caller may close them once Start has returned.
	Stdin *os.File
	Files []*os.File
	// Stdout and Stderr, if not nil, get that stream as it is, and OnLine does not.
	Stdout, Stderr *os.File
	// Sandbox, if not nil, is where the program runs. Its path and Dir are then those inside the
	// sandbox, Dir is [SandboxFolder] by default, and none of our environment is passed on.
	Sandbox *Sandbox
}

// A program is a running program, in a sandbox or not.
type program interface {
	pid() int
	// wait returns when the program itself has ended.
	wait() Exit
	signal(sig syscall.Signal) error
	// end ends the program and all that it started, as [Process.Stop] says. Done is
	// closed after wait has returned.
	end(grace time.Duration, done <-chan struct{})
}

// A Process is a started program. Its owner must call Stop.
type Process struct {
	program program
	sandbox *Sandbox // Or nil.
	input   *os.File // The end of a standard input that we keep open, or nil.
	output  *output
	done    chan struct{}
	exit    Exit
	stopped atomic.Bool
	stop    sync.Once
}

// Start runs argv[0] with the other words as its arguments.
func Start(argv []string, opts Options) (*Process, error) {
	if len(argv) == 0 {
		return nil, errors.New("the command is empty")
	}
	ours, theirs, err := openOutput()
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", argv[0], err)
	}
	defer theirs.Close()
	p := &Process{sandbox: opts.Sandbox, done: make(chan struct{})}
	opts.Env = append([]string{"PYTHONUNBUFFERED=1", "TERM=dumb", "NO_COLOR=1"}, opts.Env...)
	opts.Stdout, opts.Stderr = cmp.Or(opts.Stdout, theirs), cmp.Or(opts.Stderr, theirs)
	switch {
	case opts.KeepStdin:
		opts.Stdin, p.input, err = os.Pipe()
		defer opts.Stdin.Close()
	case opts.Stdin == nil:
		opts.Stdin, err = os.Open(os.DevNull)
		defer opts.Stdin.Close()
	}
	if err == nil && opts.Sandbox != nil {
		p.program, err = opts.Sandbox.start(argv, opts)
	} else if err == nil {
		p.program, err = startHere(argv, opts, attributes())
	}
	if err != nil {
		ours.Close()
		p.input.Close()
		return nil, fmt.Errorf("cannot start %s: %w", argv[0], startCause(err))
	}
	p.output = capture(ours, opts.OnLine)
	go p.wait()
	return p, nil
}

// startCause drops the wrappers that only repeat the program's name.
func startCause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Op != "chdir" {
		return pathErr.Err
	}
	if execErr, ok := errors.AsType[*exec.Error](err); ok {
		return execErr.Err
	}
	return err
}

func (p *Process) wait() {
	p.exit = p.program.wait()
	p.exit.Stopped = p.stopped.Load()
	p.input.Close()
	p.output.drain(true)
	close(p.done)
}

// Pid returns the process id as we see it. It may be 0 for a program in a sandbox that ended at once.
func (p *Process) Pid() int { return p.program.pid() }

// OwnPid returns the process id as the program sees it, which differs in a sandbox.
func (p *Process) OwnPid() int {
	if inside, ok := p.program.(sandboxedProgram); ok {
		return inside.innerID
	}
	return p.Pid()
}

// Done is closed once the program itself has ended and its output has been
// read. Programs that it started may still be running.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits until the program has ended, and says how.
func (p *Process) Wait() Exit {
	<-p.done
	return p.exit
}

// Signal sends a signal to the program alone.
func (p *Process) Signal(sig syscall.Signal) error { return p.program.signal(sig) }

// Drain returns once every whole line printed so far has been given to OnLine.
func (p *Process) Drain() { p.output.drain(false) }

// LastWords returns the last lines that the program printed.
func (p *Process) LastWords() []string { return p.output.last() }

// Stop ends the program and all that it started: first by SIGTERM if grace is
// more than 0, and after that long by SIGKILL. It may be called again.
func (p *Process) Stop(grace time.Duration) Exit {
	p.stop.Do(func() {
		p.stopped.Store(true)
		p.program.end(grace, p.done)
		p.output.close()
	})
	return p.exit
}

// Exit says how a program ended.
type Exit struct {
	Code    int            // Its exit status, or -1 if a signal ended it.
	Signal  syscall.Signal // That signal, or 0.
	Stopped bool           // It was still running when Stop was called.
	CPU     time.Duration  // The processor time that it used.
	// Limit names the limit for which a sandbox ended it, such as "more than 256 processes and threads".
	Limit string
}

// Crashed reports whether the program failed by itself.
func (e Exit) Crashed() bool { return !e.Stopped && e.Code != 0 }

// String gives "exit status 84" or "signal 11 (segmentation fault)".
func (e Exit) String() string {
	if e.Limit != "" {
		return "a kill by the sandbox, for " + e.Limit
	}
	if e.Signal != 0 {
		return fmt.Sprintf("signal %d (%v)", int(e.Signal), e.Signal)
	}
	return fmt.Sprintf("exit status %d", e.Code)
}
