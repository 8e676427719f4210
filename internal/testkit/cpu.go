package testkit

import (
	"syscall"
	"time"
)

// CPUTime returns what this process has used so far, which other programs hardly disturb.
func CPUTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on a bad argument.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
