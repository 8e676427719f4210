package process

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"

	"example.com/rewind/internal/version"
)

// findCommandLine returns the program that has the commands, such as branch and feed.
func findCommandLine() (string, error) {
	path, err := findSibling(version.Program())
	if err != nil {
		return "", fmt.Errorf("%s is neither beside this program nor on the PATH", version.Program())
	}
	return path, nil
}

// RunCommand runs one of our own commands for the window. If it fails, the error is the last
// lines that it printed.
func RunCommand(ctx context.Context, args []string) error {
	path, err := findCommandLine()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	_, err = cmd.Output() // It keeps only the start and the end of what is printed as errors.
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		lines := bytes.Split(bytes.TrimSpace(exit.Stderr), []byte("\n"))
		return errors.New(string(bytes.Join(lines[max(len(lines)-3, 0):], []byte("\n"))))
	}
	return err
}

// StartInTerminal runs one of our own commands in a new terminal window, which stays open afterwards.
func StartInTerminal(args []string) error {
	path, err := findCommandLine()
	if err != nil {
		return err
	}
	for _, name := range []string{cmp.Or(os.Getenv("TERMINAL"), "x-terminal-emulator"), "konsole", "xterm"} {
		if terminal, err := exec.LookPath(name); err == nil {
			const keepOpen = `"$@"; printf '\nPress Enter to close this window.'; read -r line`
			cmd := exec.CommandContext(context.Background(), terminal, append([]string{"-e", "sh", "-c", keepOpen, "sh", path}, args...)...)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
			if err := cmd.Start(); err != nil {
				return err
			}
			return cmd.Process.Release()
		}
	}
	return errors.New("no terminal program was found. Copy the command into your own terminal, or name one in the variable TERMINAL")
}
