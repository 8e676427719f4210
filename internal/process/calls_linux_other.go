//go:build linux && !amd64

package process

// No system call has these numbers.
const (
	sysPause = 1<<31 + iota
	sysPoll
	sysSelect
	sysEpollWait
)
