package probe

import (
	"errors"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// DebuggerNews is what a probe says about the debugger that it was asked to start.
type DebuggerNews struct {
	Text  string // For the user; it may be "".
	Ended bool   // The user has quit the debugger, or it could not start.
}

// DebuggerNews returns the channel on which the news arrive.
func (t *Tracker) DebuggerNews() <-chan DebuggerNews { return t.debugger }

// StopAt asks the probe to start its debugger just before the connection from that port sends
// its nth line, or its nth byte if the game's messages are not lines.
func (t *Tracker) StopAt(port int, n int64) error {
	unit := "lines"
	if t.opts.Wire.Binary() {
		unit = "bytes"
	}
	return os.WriteFile(t.channel.path("stop-"+strconv.Itoa(port)), fmt.Appendln(nil, unit, n), 0o600)
}

// OpenConsole makes the two pipes that pdb uses in place of a terminal. The caller must close them.
func (t *Tracker) OpenConsole() (typed, shown *os.File, err error) {
	open := func(name string) (*os.File, error) {
		if err := unix.Mkfifo(t.channel.path(name), 0o600); err != nil {
			return nil, fmt.Errorf("cannot make a pipe for the debugger: %w", err)
		}
		return os.OpenFile(t.channel.path(name), os.O_RDWR, 0)
	}
	if typed, err = open("debugger-in"); err != nil {
		return nil, nil, err
	}
	if shown, err = open("debugger-out"); err != nil {
		return nil, nil, errors.Join(err, typed.Close())
	}
	return typed, shown, nil
}
