//go:build unix

package server

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// An interest is what a descriptor is watched for, or is ready for.
type interest uint8

const (
	readable interest = 1 << iota
	writable
)

type event struct {
	fd    int
	ready interest // Both, if the descriptor has failed.
}

// A poller is the operating system's side of the loop. It reports descriptors
// for as long as they are ready.
type poller interface {
	// watch changes what a descriptor is watched for; 0 is not at all.
	watch(fd int, was, want interest) error
	// wait returns what is ready, valid until the next call. A negative timeout is none.
	wait(timeout time.Duration) ([]event, error)
	// sleep sleeps briefly, whatever is ready.
	sleep(d time.Duration)
	close()

	// These never block.
	accept(listener int) (fd int, err error)
	receive(fd int, buf []byte) (int, error)
	send(fd int, data []byte) (int, error)
}

// portablePoller uses poll, which every Unix has. Each wait costs time in
// proportion to the descriptors, and is rounded up to a millisecond.
type portablePoller struct {
	fds    []unix.PollFd
	places map[int]int
	events []event
}

// newPoller returns the best poller of this system. One that is alone in its
// process may block a processor while it waits.
var newPoller = newPortablePoller

func newPortablePoller(bool) (poller, error) { return &portablePoller{places: map[int]int{}}, nil }

func (p *portablePoller) watch(fd int, was, want interest) error {
	if was == 0 {
		p.places[fd] = len(p.fds)
		p.fds = append(p.fds, unix.PollFd{Fd: int32(fd)})
	}
	i := p.places[fd]
	p.fds[i].Events = int16(want.mask(unix.POLLIN, unix.POLLOUT))
	if want == 0 {
		last := len(p.fds) - 1
		p.fds[i] = p.fds[last]
		p.places[int(p.fds[i].Fd)] = i
		p.fds = p.fds[:last]
		delete(p.places, fd)
	}
	return nil
}

func (p *portablePoller) wait(timeout time.Duration) ([]event, error) {
	p.events = p.events[:0]
	if _, err := unix.Poll(p.fds, milliseconds(timeout)); wouldBlock(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, fd := range p.fds {
		if fd.Revents != 0 {
			p.events = append(p.events, event{int(fd.Fd), readiness(uint32(fd.Revents), unix.POLLIN, unix.POLLOUT)})
		}
	}
	return p.events, nil
}

func (*portablePoller) sleep(d time.Duration) { time.Sleep(d) }

func (*portablePoller) close() {}

func (*portablePoller) receive(fd int, buf []byte) (int, error) { return unix.Read(fd, buf) }

func (*portablePoller) send(fd int, data []byte) (int, error) { return unix.Write(fd, data) }

func (*portablePoller) accept(listener int) (int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, _, err := unix.Accept(listener)
	if err != nil {
		return -1, err
	}
	unix.CloseOnExec(fd)
	if err := unix.SetNonblock(fd, true); err != nil {
		unix.Close(fd)
		return -1, err
	}
	tune(fd)
	return fd, nil
}

// tune makes a socket send at once, and notice a peer that has vanished. Both
// are only improvements, and mean nothing to a socket that is not TCP.
func tune(fd int) {
	_ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)
	_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_KEEPALIVE, 1)
}

// mask translates an interest, given the system's bits for its two parts.
func (i interest) mask(in, out uint32) (mask uint32) {
	if i&readable != 0 {
		mask |= in
	}
	if i&writable != 0 {
		mask |= out
	}
	return mask
}

// readiness is the reverse of mask. Any other bit is an error or a hang-up.
func readiness(mask, in, out uint32) (ready interest) {
	if mask&^out != 0 {
		ready |= readable
	}
	if mask&^in != 0 {
		ready |= writable
	}
	return ready
}

func milliseconds(timeout time.Duration) int {
	if timeout < 0 {
		return -1
	}
	return int((min(timeout, time.Hour) + time.Millisecond - 1) / time.Millisecond)
}
