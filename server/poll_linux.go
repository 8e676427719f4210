package server

import (
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// briefWait is the longest wait of which the Go scheduler is not told. Telling
// it wakes its monitor thread, which costs more than the round that follows.
const briefWait = 5 * time.Millisecond

type epoller struct {
	fd       int
	mayBlock bool // Brief waits may keep the processor from other goroutines.
	coarse   bool // The kernel has no epoll_pwait2.
	ready    [1024]unix.EpollEvent
	events   []event
}

func init() { newPoller = newEpoller }

func newEpoller(alone bool) (poller, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	return &epoller{fd: fd, mayBlock: alone && runtime.GOMAXPROCS(0) > 1}, nil
}

func (p *epoller) watch(fd int, was, want interest) error {
	op := unix.EPOLL_CTL_MOD
	if was == 0 {
		op = unix.EPOLL_CTL_ADD
	} else if want == 0 {
		op = unix.EPOLL_CTL_DEL
	}
	return unix.EpollCtl(p.fd, op, fd, &unix.EpollEvent{Events: want.mask(unix.EPOLLIN, unix.EPOLLOUT), Fd: int32(fd)})
}

func (p *epoller) wait(timeout time.Duration) ([]event, error) {
	n, err := p.call(timeout)
	if wouldBlock(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	p.events = p.events[:0]
	for _, ev := range p.ready[:n] {
		p.events = append(p.events, event{int(ev.Fd), readiness(ev.Events, unix.EPOLLIN, unix.EPOLLOUT)})
	}
	return p.events, nil
}

func (p *epoller) call(timeout time.Duration) (int, error) {
	if p.coarse || timeout < 0 {
		return unix.EpollWait(p.fd, p.ready[:], milliseconds(timeout))
	}
	limit := [2]int64{int64(timeout / time.Second), int64(timeout % time.Second)} // 64 bits each on every platform.
	var n uintptr
	var errno syscall.Errno
	if timeout == 0 || p.mayBlock && timeout <= briefWait {
		n, _, errno = syscall.RawSyscall6(unix.SYS_EPOLL_PWAIT2, uintptr(p.fd),
			uintptr(unsafe.Pointer(&p.ready)), uintptr(len(p.ready)), uintptr(unsafe.Pointer(&limit)), 0, 0)
	} else {
		n, _, errno = syscall.Syscall6(unix.SYS_EPOLL_PWAIT2, uintptr(p.fd),
			uintptr(unsafe.Pointer(&p.ready)), uintptr(len(p.ready)), uintptr(unsafe.Pointer(&limit)), 0, 0)
	}
	if errno == unix.ENOSYS || errno == unix.EPERM {
		p.coarse = true
		return p.call(timeout)
	}
	return outcome(n, errno)
}

func (p *epoller) sleep(d time.Duration) {
	limit := unix.NsecToTimespec(int64(d))
	// Waking early does no harm.
	if p.mayBlock {
		_, _, _ = syscall.RawSyscall(unix.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&limit)), 0, 0)
	} else {
		_ = unix.Nanosleep(&limit, nil)
	}
}

func (p *epoller) close() { unix.Close(p.fd) }

func outcome(n uintptr, errno syscall.Errno) (int, error) {
	if errno != 0 {
		return -1, errno
	}
	return int(n), nil
}

// receive and send never block, so the scheduler need not know of them.
func (*epoller) receive(fd int, buf []byte) (int, error) {
	n, _, errno := syscall.RawSyscall6(unix.SYS_RECVFROM, uintptr(fd),
		uintptr(unsafe.Pointer(&buf[0])), uintptr(len(buf)), unix.MSG_DONTWAIT, 0, 0)
	return outcome(n, errno)
}

func (*epoller) send(fd int, data []byte) (int, error) {
	n, _, errno := syscall.RawSyscall6(unix.SYS_SENDTO, uintptr(fd),
		uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)), unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL, 0, 0)
	return outcome(n, errno)
}

func (*epoller) accept(listener int) (int, error) {
	fd, _, err := unix.Accept4(listener, unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK)
	if err != nil {
		return -1, err
	}
	tune(fd)
	// A peer that has vanished is noticed within a minute, and not two hours.
	_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_KEEPIDLE, 30)
	_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_KEEPINTVL, 10)
	_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_KEEPCNT, 3)
	return fd, nil
}
