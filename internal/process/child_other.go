//go:build !linux

package process

import (
	"errors"
	"os"
	"syscall"
)

func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// Guard does nothing here: only Linux can catch a program that leaves its process group.
func Guard() (sweep func()) { return func() {} }

func descendants(int) []int { return nil }

func openTerminal() (ours, theirs *os.File, err error) { return nil, nil, errors.ErrUnsupported }
