package process

import (
	"os"
	"os/exec"
	"syscall"
	"time"
)

// A localProgram is a child of this process.
type localProgram struct{ cmd *exec.Cmd }

func startHere(argv []string, opts Options, attributes *syscall.SysProcAttr) (program, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = opts.Dir, append(os.Environ(), opts.Env...), attributes
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = opts.Stdin, opts.Stdout, opts.Stderr, opts.Files
	return localProgram{cmd}, startFamily(cmd)
}

func (l localProgram) pid() int { return l.cmd.Process.Pid }

func (l localProgram) signal(sig syscall.Signal) error { return l.cmd.Process.Signal(sig) }

func (l localProgram) wait() Exit {
	_ = l.cmd.Wait() // ProcessState tells all that the error does.
	state := l.cmd.ProcessState
	if state == nil {
		return Exit{Code: -1}
	}
	status, _ := state.Sys().(syscall.WaitStatus)
	return exitOf(status, state.UserTime()+state.SystemTime())
}

func exitOf(status syscall.WaitStatus, cpu time.Duration) Exit {
	exit := Exit{Code: status.ExitStatus(), CPU: cpu}
	if status.Signaled() {
		exit.Signal = status.Signal()
	}
	return exit
}

func (l localProgram) end(grace time.Duration, done <-chan struct{}) {
	endGroup(l.pid(), grace, done, l.cmd.Process.Kill)
	endFamily(l.pid())
}

// endGroup ends a program's process group and its descendants, and waits until done is closed.
// Kill ends the program itself, which may have left its group.
func endGroup(pid int, grace time.Duration, done <-chan struct{}, kill func() error) {
	var below []int
	select {
	case <-done:
	default:
		below = descendants(pid) // Some may have left the group.
	}
	// Signals fail only for what has ended already.
	if grace > 0 && syscall.Kill(-pid, syscall.SIGTERM) == nil {
		select {
		case <-done:
		case <-time.After(grace):
		}
	}
	_ = syscall.Kill(-pid, syscall.SIGKILL)
	_ = kill()
	killAll(below)
	<-done
}
