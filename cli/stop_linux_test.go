package cli_test

import (
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"example.com/rewind/internal/testkit/zappytest"
)

func TestASignalLeavesTheTerminalAsItWas(t *testing.T) {
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		for prompt, args := range map[string][]string{"(rewind) ": {"debug", sampleGame(t)}, "Enter": {"play", "zerozeroseven"}} {
			t.Run(args[0]+"/"+sig.String(), func(t *testing.T) {
				t.Parallel()
				terminal, screen := openTerminal(t)
				before, err := unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS)
				must(t, err)
				cmd := exec.CommandContext(t.Context(), "rewind", args...)
				cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
				cmd.Env = append(os.Environ(), "TERM=xterm", "XDG_CACHE_HOME="+t.TempDir())
				must(t, cmd.Start())
				zappytest.Await(t, "the prompt", func() bool { return strings.Contains(screen.String(), prompt) })
				must(t, cmd.Process.Signal(sig))
				if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 2 {
					t.Errorf("it ended with %v, want exit status 2", err)
				}
				if after, err := unix.IoctlGetTermios(int(terminal.Fd()), unix.TCGETS); err != nil || *after != *before {
					t.Errorf("the terminal's mode was %+v, and is %+v (%v)", before, after, err)
				}
			})
		}
	}
}

// openTerminal returns a pseudo-terminal, and all that is written to it.
func openTerminal(t *testing.T) (*os.File, *lockedBuffer) {
	t.Helper()
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		t.Skip("this system has no pseudo-terminals: ", err)
	}
	outside, screen := os.NewFile(uintptr(fd), "/dev/ptmx"), new(lockedBuffer)
	t.Cleanup(func() { outside.Close() })
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	must(t, err)
	must(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	must(t, unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 40, Col: 120}))
	terminal, err := os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { terminal.Close() })
	go func() { _, _ = io.Copy(screen, outside) }() // It ends when the terminal is closed.
	return terminal, screen
}
