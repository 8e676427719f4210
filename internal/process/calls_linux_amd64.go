package process

import "golang.org/x/sys/unix"

// Older system calls, which newer processors do not have.
const (
	sysPause     = unix.SYS_PAUSE
	sysPoll      = unix.SYS_POLL
	sysSelect    = unix.SYS_SELECT
	sysEpollWait = unix.SYS_EPOLL_WAIT
)
