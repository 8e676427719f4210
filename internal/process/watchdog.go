package process

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// watchdogVariable turns a copy of this program into a watchdog. Its value is the name
// of the variable that marks the programs to end.
const watchdogVariable = "REWIND_WATCHDOG"

// The check is in init so that it works in every program that uses this package.
func init() {
	if variable := os.Getenv(watchdogVariable); variable != "" {
		runWatchdog(os.Stdin, variable)
		os.Exit(0)
	}
}

// A watchdog is a second process that ends our programs if we are killed. It reads one
// number on each line: a process group that has begun or, negated, one that has ended.
// The end of that input means that we are gone. A nil watchdog does nothing.
type watchdog struct {
	cmd   *exec.Cmd
	input io.WriteCloser
}

// startWatchdog returns nil if it fails, since the programs can run without one.
func startWatchdog(variable string) *watchdog {
	self, err := os.Executable()
	if err != nil {
		return nil
	}
	cmd := exec.Command(self)
	cmd.Args, cmd.Dir, cmd.Env = []string{"watchdog"}, "/", []string{watchdogVariable + "=" + variable}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // A signal to our whole group must not reach it.
	input, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return nil
	}
	return &watchdog{cmd, input}
}

func (w *watchdog) pid() int {
	if w == nil {
		return 0
	}
	return w.cmd.Process.Pid
}

func (w *watchdog) tell(group int) {
	if w != nil {
		fmt.Fprintln(w.input, group)
	}
}

// close ends the watchdog before it can do anything.
func (w *watchdog) close() {
	if w != nil {
		_ = w.cmd.Process.Kill() // It fails only if somebody else has killed it.
		_ = w.cmd.Wait()
	}
}

func runWatchdog(input io.Reader, variable string) {
	groups := map[int]bool{}
	for lines := bufio.NewScanner(input); lines.Scan(); {
		if group, _ := strconv.Atoi(lines.Text()); group > 1 {
			groups[group] = true
		} else {
			delete(groups, -group)
		}
	}
	// A program may start another while we look, so look until there is no new one.
	killed := map[int]bool{}
	for again := true; again; {
		var doomed []int
		for _, pid := range allProcesses() {
			if group, _ := syscall.Getpgid(pid); !killed[pid] && (groups[group] || markOf(pid, variable) != "") {
				doomed = append(append(doomed, pid), descendants(pid)...)
			}
		}
		for group := range groups {
			_ = syscall.Kill(-group, syscall.SIGKILL) // It fails only if the group has ended.
		}
		killAll(doomed)
		for _, pid := range doomed {
			killed[pid] = true
		}
		again = len(doomed) > 0
	}
}
