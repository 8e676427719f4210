//go:build unix

package server

import (
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"example.com/rewind/game"
)

const (
	acceptsPerRound = 64
	// acceptPause is how long new clients wait when descriptors have run out. Then
	// one that has not joined for joinTime is cut off, to make room.
	acceptPause   = 100 * time.Millisecond
	joinTime      = 2 * time.Second
	warnEvery     = time.Minute
	lastWriteTime = 500 * time.Millisecond // For writing the last bytes, when the server stops.
)

// network is a loop's file descriptors.
type network struct {
	poller    poller
	wakePipe  [2]int // A pipe, by which other goroutines end a wait.
	listeners []int
	acceptAt  time.Duration
	warnAt    time.Duration

	sockets   []*socket // By descriptor.
	count     int
	arrivals  []*socket // Read, and not yet timed.
	blocked   []*socket
	dirty     []*socket
	lingering []*socket    // Closing, in order of closeBy.
	backlog   int          // All unsent bytes.
	lastBytes []game.Input // Of sockets that the game has closed; see noteLastBytes.
	peers     peers
	splitter  game.SeededDice
	chunk     [readChunk]byte
}

func (l *loop) openNetwork(listener net.Listener) (err error) {
	l.wakePipe, l.acceptAt = [2]int{-1, -1}, never
	l.splitter.Seed = l.cfg.Seed
	if l.poller, err = newPoller(!l.opts.Lockstep); err != nil {
		return err
	}
	if l.wakePipe, err = pipe(); err == nil {
		err = l.poller.watch(l.wakePipe[0], 0, readable)
	}
	if err == nil && listener != nil {
		err = l.listen(listener)
	}
	if err != nil {
		l.closeNetwork()
		return err
	}
	l.mail.mu.Lock()
	defer l.mail.mu.Unlock()
	l.mail.wake = func() { _, _ = unix.Write(l.wakePipe[1], []byte{0}) } // If the pipe is full, the wait ends anyway.
	return nil
}

// listen watches a listener or, if it stands for several, each of them.
func (l *loop) listen(listener net.Listener) error {
	all := []net.Listener{listener}
	if group, ok := listener.(interface{ Listeners() []net.Listener }); ok {
		all = group.Listeners()
	}
	for _, listener := range all {
		fd, err := duplicate(listener)
		if err != nil {
			return err
		}
		l.listeners = append(l.listeners, fd)
	}
	return l.watchListeners(0, readable)
}

func (l *loop) watchListeners(was, want interest) (err error) {
	for _, fd := range l.listeners {
		err = errors.Join(err, l.poller.watch(fd, was, want))
	}
	return err
}

func (l *loop) closeNetwork() {
	l.mail.mu.Lock()
	l.mail.wake = nil
	l.mail.mu.Unlock()
	for _, fd := range slices.Concat(l.wakePipe[:], l.listeners) {
		if fd >= 0 {
			unix.Close(fd)
		}
	}
	l.poller.close()
	l.peers.close()
}

// duplicate returns a descriptor of our own for a listener or a connection.
func duplicate(socket io.Closer) (fd int, err error) {
	conn, ok := socket.(syscall.Conn)
	if !ok {
		return -1, fmt.Errorf("a %T has no file descriptor", socket)
	}
	raw, err := conn.SyscallConn()
	if err != nil {
		return -1, err
	}
	fd = -1
	closed := raw.Control(func(theirs uintptr) { fd, err = duplicateDescriptor(theirs) })
	return fd, errors.Join(closed, err)
}

func duplicateDescriptor(fd uintptr) (int, error) { return unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) }

func (l *loop) handle(events []event) {
	accept := false
	for _, ev := range events {
		switch {
		case slices.Contains(l.listeners, ev.fd):
			accept = true // Last, so that no descriptor is reused within these events.
		case ev.fd == l.wakePipe[0]:
			_, _ = unix.Read(ev.fd, l.chunk[:]) // The bytes mean nothing: they only end the wait.
		case l.sockets[ev.fd] != nil:
			s := l.sockets[ev.fd]
			if ev.ready&writable != 0 && s.full {
				s.full = false
				s.list()
			}
			if ev.ready&readable != 0 {
				l.read(s)
			}
		}
	}
	for i := 0; accept && i < len(l.listeners) && l.acceptAt == never; i++ {
		l.accept(l.listeners[i])
	}
}

func (l *loop) accept(listener int) {
	for range acceptsPerRound {
		fd, err := l.poller.accept(listener)
		switch {
		case err == nil:
			l.add(fd)
		case wouldBlock(err):
			return
		case !errors.Is(err, unix.ECONNABORTED):
			l.pauseAccepting(err)
			return
		}
	}
}

func (l *loop) pauseAccepting(cause error) {
	if l.wall >= l.warnAt {
		l.warnAt = l.wall + warnEvery
		l.warn(fmt.Errorf("new clients must wait, with %d connected (see ulimit -n): %w", l.count, cause))
	}
	if l.watchListeners(readable, 0) == nil {
		l.acceptAt = l.wall + acceptPause
	}
	for _, s := range l.sockets {
		if s == nil || s.client == nil || l.wall < s.opened+joinTime {
			continue
		}
		if s.closing {
			l.release(s)
		} else if client := l.machine.Client(s.client.conn); client.Role == game.Joining && !client.Waiting {
			l.cut(s, "it had not joined when the server ran out of file descriptors")
		}
	}
}

func (l *loop) add(fd int) *socket {
	s := &socket{loop: l, fd: fd, opened: l.wall, move: move{begun: never}}
	if fd >= len(l.sockets) {
		l.sockets = append(l.sockets, make([]*socket, fd+1-len(l.sockets))...)
	}
	l.sockets[fd] = s
	l.count++
	l.enqueue(s) // It is watched once the game has heard of it.
	return s
}

func (l *loop) takeAttached() {
	for _, given := range l.attached {
		fd, err := duplicate(given.Conn)
		given.Conn.Close()
		if err != nil {
			l.warn(fmt.Errorf("cannot attach a connection: %w", err))
			if given.client != nil {
				l.leave(given.client, nil, err.Error())
			}
			continue
		}
		s := l.add(fd)
		s.program = l.programOf(given.Program)
		s.before, s.in = given.Before, append(s.in, given.Read...)
		if s.client = given.client; s.client != nil {
			s.client.socket = s
			if s.write(given.unsent); s.client.gone {
				s.hangUp()
			}
		}
	}
	l.attached = nil
}

// runDeferred does what was put off until a time or a drained buffer.
func (l *loop) runDeferred() {
	for len(l.lingering) > 0 && (l.lingering[0].fd < 0 || l.passed(l.lingering[0].closeBy)) {
		l.release(l.lingering[0])
		l.lingering[0] = nil
		l.lingering = l.lingering[1:]
	}
	if l.acceptAt != never && l.passed(l.acceptAt) {
		if l.acceptAt = never; l.watchListeners(0, readable) != nil {
			l.acceptAt = l.wall + acceptPause
			l.wakeAt(l.acceptAt)
		}
	}
	l.unblock()
	if l.lanes.slow.head != nil {
		l.wakeAt(l.lanes.slowAt)
	}
	if len(l.arrivals) > 0 {
		l.wakeAt(0)
	}
}

// close writes the unsent bytes, for at most lastWriteTime, and closes everything.
func (l *loop) close() {
	for _, s := range l.sockets {
		if s != nil && s.client != nil {
			l.drop(s.client)
		}
	}
	if journal := l.cfg.Journal; journal != nil && !l.closed {
		journal.Flush()
	}
	l.readWall()
	for deadline := l.wall + lastWriteTime; ; l.readWall() {
		for _, s := range l.sockets {
			if s != nil {
				s.full, s.resumeAt, s.reads.unread = false, 0, false
				s.hangUp()
				s.list()
			}
		}
		if l.flushSockets(); l.backlog == 0 || l.wall > deadline {
			break
		}
		time.Sleep(time.Millisecond)
	}
	for _, s := range l.sockets {
		if s != nil {
			l.read(s) // Unread bytes would turn the close into a reset.
			l.release(s)
		}
	}
	l.closeNetwork()
	l.diverted.close()
	l.clients.terminal = nil
}

// pipe returns a pipe that neither blocks nor passes to child processes.
func pipe() (ends [2]int, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := unix.Pipe(ends[:]); err != nil {
		return [2]int{-1, -1}, err
	}
	for _, fd := range ends {
		unix.CloseOnExec(fd)
		err = errors.Join(err, unix.SetNonblock(fd, true))
	}
	return ends, err
}
