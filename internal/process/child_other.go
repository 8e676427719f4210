//go:build !linux

package process

import (
	"errors"
	"os"
	"syscall"
)

func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// Only Linux can follow a program that leaves its process group.

func adoptOrphans(bool)         {}
func isZombie(int) bool         { return false }
func birth(int) int64           { return 0 }
func markOf(int, string) string { return "" }
func allProcesses() []int       { return nil }
func children(int) []int        { return nil }

func openTerminal() (ours, theirs *os.File, err error) { return nil, nil, errors.ErrUnsupported }

// IsCooked is never called here, since only Linux has a [Terminal].
func (*Terminal) IsCooked() bool { return false }
