package process

import (
	"os"

	"golang.org/x/sys/unix"
)

// A Terminal is our end of a pseudo-terminal. What we write is typed, and what we read was printed.
type Terminal struct{ *os.File }

// OpenTerminal makes a terminal of that size. It also returns the end that a program gets as its
// streams. The caller must close both. Where there are none, the error is [errors.ErrUnsupported].
func OpenTerminal(columns, rows uint16) (*Terminal, *os.File, error) {
	ours, theirs, err := openTerminal()
	if err != nil {
		return nil, nil, err
	}
	t := &Terminal{ours}
	t.control(func(fd int) { err = unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: columns, Row: rows}) })
	if err != nil {
		ours.Close()
		theirs.Close()
		return nil, nil, err
	}
	return t, theirs, nil
}

// control calls do with the descriptor, unless the terminal is closed. Fd would make it blocking.
func (t *Terminal) control(do func(fd int)) {
	if raw, err := t.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { do(int(fd)) })
	}
}
