// Package process runs other people's programs: without a shell, in a process
// group of their own, with their output captured, and so that nothing of them
// is left afterwards.
package process

import (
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
}

// A Process is a started program. Its owner must call Stop.
type Process struct {
	cmd     *exec.Cmd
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
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = opts.Dir, theirs, theirs, attributes()
	cmd.Env = append(append(os.Environ(), "PYTHONUNBUFFERED=1", "TERM=dumb", "NO_COLOR=1"), opts.Env...)
	if opts.KeepStdin {
		_, err = cmd.StdinPipe() // Wait closes it.
	}
	if err == nil {
		err = startFamily(cmd)
	}
	if err != nil {
		ours.Close()
		return nil, fmt.Errorf("cannot start %s: %w", argv[0], startCause(err))
	}
	p := &Process{cmd: cmd, output: capture(ours, opts.OnLine), done: make(chan struct{})}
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
	_ = p.cmd.Wait() // ProcessState tells all that the error does.
	p.exit = Exit{Code: -1, Stopped: p.stopped.Load()}
	if state := p.cmd.ProcessState; state != nil {
		p.exit.Code, p.exit.CPU = state.ExitCode(), state.UserTime()+state.SystemTime()
		if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			p.exit.Signal = status.Signal()
		}
	}
	p.output.drain(true)
	close(p.done)
}

// Pid returns the process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Done is closed once the program itself has ended and its output has been
// read. Programs that it started may still be running.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits until the program has ended, and says how.
func (p *Process) Wait() Exit {
	<-p.done
	return p.exit
}

// Signal sends a signal to the program alone.
func (p *Process) Signal(sig syscall.Signal) error { return p.cmd.Process.Signal(sig) }

// Drain returns once every whole line printed so far has been given to OnLine.
func (p *Process) Drain() { p.output.drain(false) }

// LastWords returns the last lines that the program printed.
func (p *Process) LastWords() []string { return p.output.last() }

// Stop ends the program and all that it started: first by SIGTERM if grace is
// more than 0, and after that long by SIGKILL. It may be called again.
func (p *Process) Stop(grace time.Duration) Exit {
	p.stop.Do(func() {
		p.stopped.Store(true)
		var below []int
		select {
		case <-p.done:
		default:
			below = descendants(p.Pid()) // Some may have left the group.
		}
		// Signals fail only for what has ended already.
		if grace > 0 && syscall.Kill(-p.Pid(), syscall.SIGTERM) == nil {
			timer := time.NewTimer(grace)
			defer timer.Stop()
			select {
			case <-p.done:
			case <-timer.C:
			}
		}
		_ = syscall.Kill(-p.Pid(), syscall.SIGKILL)
		_ = p.cmd.Process.Kill()
		killAll(below)
		<-p.done
		endFamily(p.Pid())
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
}

// Crashed reports whether the program failed by itself.
func (e Exit) Crashed() bool { return !e.Stopped && e.Code != 0 }

// String gives "exit status 84" or "signal 11 (segmentation fault)".
func (e Exit) String() string {
	if e.Signal != 0 {
		return fmt.Sprintf("signal %d (%v)", int(e.Signal), e.Signal)
	}
	return fmt.Sprintf("exit status %d", e.Code)
}
