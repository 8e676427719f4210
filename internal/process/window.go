package process

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"example.com/rewind/internal/safetext"
)

const program = "rewind-gui"

// CheckDisplay returns why no window can be opened, or nil.
func CheckDisplay() error {
	if runtime.GOOS == "darwin" {
		return nil
	}
	display := os.Getenv("DISPLAY")
	if display == "" {
		return errors.New("there is no display (DISPLAY is not set); `rewind export FILE -o x.png` draws the board without one")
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

// Display reports whether a window can be opened.
func Display() bool { return CheckDisplay() == nil }

// FindWindow returns the window program: the one beside this program, or else that on the PATH.
func FindWindow() (string, error) {
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), program)); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(program)
	if err != nil {
		return "", errors.New(program + " is neither beside this program nor on the PATH; `make` builds it, given a C compiler and the X11 and GL development packages")
	}
	return path, nil
}

func command(ctx context.Context, args []string) (*exec.Cmd, error) {
	if err := CheckDisplay(); err != nil {
		return nil, err
	}
	path, err := FindWindow()
	if err != nil {
		return nil, err
	}
	return exec.CommandContext(ctx, path, args...), nil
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
		return fmt.Errorf("%s: %w", program, err)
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
