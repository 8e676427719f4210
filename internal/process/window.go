package process

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/version"
)

// WindowCommand is the first argument that makes a program open the window that it contains.
const WindowCommand = "window"

// A WindowFunc opens the window, and returns an exit code once it is closed.
type WindowFunc func(catalog game.Catalog, args []string) int

var ownWindow WindowFunc

// RegisterWindow says that this program contains the window. Package gui calls it from init.
func RegisterWindow(run WindowFunc) { ownWindow = run }

// OwnWindow returns the window that this program contains, or nil.
func OwnWindow() WindowFunc { return ownWindow }

// CheckDisplay returns why no window can be opened, or nil.
func CheckDisplay() error {
	if runtime.GOOS == "darwin" {
		return nil
	}
	display := os.Getenv("DISPLAY")
	if display == "" {
		return fmt.Errorf("there is no display (DISPLAY is not set); `%s export FILE -o x.png` draws the board without one", version.Program())
	}
	number, local := strings.CutPrefix(display, ":")
	if !local || runtime.GOOS != "linux" {
		return nil
	}
	number, _, _ = strings.Cut(number, ".")
	dialer, socket := net.Dialer{Timeout: 5 * time.Second}, "/tmp/.X11-unix/X"+number
	for _, name := range []string{"@" + socket, socket} {
		if conn, err := dialer.DialContext(context.Background(), "unix", name); err == nil {
			return conn.Close()
		}
	}
	return fmt.Errorf("there is no display: no X server answers at DISPLAY=%s", safetext.Clip(display, 40))
}

// findWindow returns the command that opens the window. That is this program if it
// contains the window. Otherwise it is NAME-gui, beside this program or on the PATH.
func findWindow() (path string, args []string, err error) {
	self, err := os.Executable()
	if ownWindow != nil {
		return self, []string{WindowCommand}, err
	}
	program := version.Program() + "-gui"
	if path, err = findSibling(program); err == nil {
		return path, nil, nil
	}
	advice := "`make` builds it"
	if version.Program() != version.Toolkit {
		advice = "a program that imports example.com/rewind/gui has its own window"
	}
	return "", nil, fmt.Errorf("%s is neither beside this program nor on the PATH; %s, given a C compiler and the X11 and GL development packages", program, advice)
}

// findSibling looks for a program beside this one, and then on the PATH.
func findSibling(program string) (string, error) {
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), program)); err == nil {
			return path, nil
		}
	}
	return exec.LookPath(program)
}

func command(ctx context.Context, args []string) (*exec.Cmd, error) {
	if err := CheckDisplay(); err != nil {
		return nil, err
	}
	path, first, err := findWindow()
	if err != nil {
		return nil, err
	}
	return exec.CommandContext(ctx, path, append(first, args...)...), nil
}

// RunWindow shows the window until it is closed, or until ctx ends.
func RunWindow(ctx context.Context, args ...string) error {
	cmd, err := command(ctx, args)
	if err != nil {
		return err
	}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = os.Stdout, os.Stderr, 5*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if err := cmd.Run(); err != nil && ctx.Err() == nil {
		return fmt.Errorf("%s: %w", filepath.Base(cmd.Path), err)
	}
	return nil
}

// StartWindow opens a window that outlives this program and its terminal.
func StartWindow(args ...string) error {
	cmd, err := command(context.Background(), args)
	if err != nil {
		return err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}

// IsAddress reports whether what the user typed is HOST:PORT rather than a file.
func IsAddress(target string) bool {
	if _, err := os.Stat(target); err == nil || strings.ContainsRune(target, filepath.Separator) {
		return false
	}
	_, port, err := net.SplitHostPort(target)
	return err == nil && port != "" && strings.Trim(port, "0123456789") == ""
}
