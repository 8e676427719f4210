//go:build unix

package server

import (
	"errors"
	"fmt"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"example.com/rewind/game"
)

const (
	readChunk  = 16 << 10
	keptBuffer = 32 << 10 // A larger buffer is freed once it is empty.
	// With maxUnread bytes of answers waiting for it, a client's input is not read.
	maxUnread = 1 << 20
	// With maxUnsent it is cut off, as is the worst one when all together have maxBacklog.
	maxUnsent  = 32 << 20
	maxBacklog = 128 << 20
	// linger is how long a closed connection gets to take its last bytes.
	linger = 5 * time.Second
	// It is closed at once if it sends maxIgnored more bytes.
	maxIgnored = 256 << 10
	// splitPause keeps the halves of a write that chaos has split apart.
	splitPause = 300 * time.Microsecond
	// thinkingTime is how long a player that has the move is read without any batching delay.
	thinkingTime = 10 * time.Millisecond
)

// A socket is one open file descriptor, and the bytes on their way through it.
type socket struct {
	loop     *loop
	fd       int // -1 once closed.
	client   *client
	before   func(game.Conn)
	opened   time.Duration
	watching interest

	in           []byte
	fed          int // How much of in the game has seen.
	arrived      time.Duration
	behind       *socket
	queued       bool // It is in a lane.
	blocked      bool // It has input, which waits until it has read its answers.
	spoke        bool
	eof          bool
	cutOff       string // Why the server is about to drop it.
	reportedGone bool   // The game has been told that it has gone.

	slowUntil time.Duration
	slowTurn  bool // It came to the main lane from the slow one.

	out        []byte
	sent       int
	dirty      bool // It is listed for the next flush.
	full       bool // The kernel takes no more for now.
	writeEnded bool // Writing has failed or is over.
	resumeAt   time.Duration
	closing    bool // The game is done with it.
	closeBy    time.Duration
	ignored    int // Bytes read since then.

	program *program // Or nil.
	move    move
	reads   reads
}

func (s *socket) unsent() int { return len(s.out) - s.sent }

// congested reports whether enough is on its way that no more input should be taken.
func (s *socket) congested() bool {
	return s.unsent() > maxUnread || s.client.delays.count >= maxDelayed
}

// write implements outlet.
func (s *socket) write(wire []byte) {
	if s.writeEnded {
		return
	}
	if s.sent > len(s.out)/2 {
		s.out, s.sent = s.out[:copy(s.out, s.out[s.sent:])], 0
	}
	s.out = append(s.out, wire...)
	s.loop.backlog += len(wire)
	s.list()
}

// hangUp implements outlet.
func (s *socket) hangUp() {
	if s.closing {
		return
	}
	s.closing, s.closeBy = true, s.loop.wall+linger
	s.loop.reportTiming(s)
	s.loop.noteLastBytes(s)
	s.loop.lingering = append(s.loop.lingering, s)
	s.list()
}

func (s *socket) list() {
	if !s.dirty {
		s.dirty = true
		s.loop.dirty = append(s.loop.dirty, s)
	}
}

func (s *socket) compact() {
	s.in, s.fed = s.in[:copy(s.in, s.in[s.fed:])], 0
	if len(s.in) == 0 && cap(s.in) > keptBuffer {
		s.in = nil
	}
}

// dropOutput drops all that is and will be addressed to a socket.
func (s *socket) dropOutput() {
	s.loop.backlog -= s.unsent()
	s.out, s.sent, s.writeEnded, s.full = nil, 0, true, false
}

// busy reports whether the socket's input has to wait in the kernel.
func (s *socket) busy() bool { return !s.closing && (s.queued || s.blocked || s.reportedGone) }

// watch tells the poller what a socket is waiting for.
func (l *loop) watch(s *socket) {
	var want interest
	if !s.eof && !s.busy() {
		want |= readable
	}
	if s.full {
		want |= writable
	}
	if s.fd < 0 || want == s.watching {
		return
	}
	if err := l.poller.watch(s.fd, s.watching, want); err != nil {
		s.eof = true
		l.cut(s, "the server cannot watch its socket: "+err.Error())
		return
	}
	s.watching = want
}

func (l *loop) read(s *socket) {
	if s.busy() || s.eof {
		l.watch(s)
		return
	}
	n, err := l.poller.receive(s.fd, l.chunk[:])
	if wouldBlock(err) {
		return
	}
	s.eof = n <= 0
	switch {
	case !s.closing:
		s.in = append(s.in, l.chunk[:max(n, 0)]...)
		l.enqueue(s)
	case s.eof:
		s.list()
	default:
		if s.ignored += n; s.ignored > maxIgnored {
			l.release(s)
		}
	}
}

func wouldBlock(err error) bool {
	return err != nil && (errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EINTR))
}

// cut drops a client, and has the journal say why.
func (l *loop) cut(s *socket, reason string) {
	s.dropOutput()
	if s.closing {
		s.list()
	} else if s.cutOff == "" && !s.reportedGone {
		s.cutOff, s.blocked = reason, false
		l.enqueue(s)
	}
}

// flushSockets writes once to each socket that has unsent bytes.
func (l *loop) flushSockets() {
	later := 0
	for i := 0; i < len(l.dirty); i++ { // The list may grow meanwhile.
		s := l.dirty[i]
		l.dirty[i] = nil
		if s.fd >= 0 && l.flush(s) {
			l.dirty[later] = s
			later++
		} else {
			s.dirty = false
		}
	}
	l.dirty = l.dirty[:later]
	for l.backlog > maxBacklog {
		worst := l.worst(func(s *socket) int64 { return int64(s.unsent()) })
		l.cut(worst, fmt.Sprintf("it has the most unread, of over %d MiB that all clients have left unread", maxBacklog>>20))
	}
}

// flush reports whether the socket must be flushed again even if nothing new happens.
func (l *loop) flush(s *socket) (again bool) {
	if s.unsent() > 0 && !s.full {
		if !l.passed(s.resumeAt) || l.holdWrite(s) || l.push(s) {
			return true
		}
		if !s.closing && l.wall+thinkingTime/2 > l.eagerUntil {
			if client := l.machine.Client(s.client.conn); client.Role == game.Playing && !client.Waiting {
				l.eagerUntil = l.wall + thinkingTime
			}
		}
	}
	if s.unsent() > maxUnsent {
		l.cut(s, fmt.Sprintf("it left more than %d MiB unread", maxUnsent>>20))
	}
	if s.closing && s.unsent() == 0 {
		if s.eof || s.cutOff != "" {
			l.release(s)
			return false
		}
		// Closing with bytes unread would reset the connection, and lose our last bytes.
		s.dropOutput()
		_ = unix.Shutdown(s.fd, unix.SHUT_WR) // If it fails, the next read does too.
	}
	if s.full || s.closing || s.watching&writable != 0 {
		l.watch(s)
	}
	return false
}

// push makes one write, and reports whether chaos has kept the rest for later.
func (l *loop) push(s *socket) (split bool) {
	data := s.out[s.sent:]
	if l.chaos != nil && len(data) > 1 && l.splitter.Draw("", chaosOdds) == 0 {
		data, split = data[:1+l.splitter.Draw("", len(data)-1)], true
	}
	n, err := l.poller.send(s.fd, data)
	if err != nil && !wouldBlock(err) {
		s.dropOutput() // What it sent before it went is still to be read.
		return false
	}
	n = max(n, 0)
	if split && n == len(data) {
		l.noteSplit(s.client.conn, data, s.out[s.sent+n:])
	}
	l.wrote(s)
	l.noteWrite(s)
	s.sent, l.backlog, s.full = s.sent+n, l.backlog-n, n < len(data)
	if s.unsent() == 0 {
		if s.out, s.sent = s.out[:0], 0; cap(s.out) > keptBuffer && n < keptBuffer/4 {
			s.out = nil
		}
	}
	if split = split && !s.full; split {
		l.readWall()
		s.resumeAt = l.wall + splitPause
		l.wakeAt(s.resumeAt)
	}
	return split
}

// release closes a socket's descriptor.
func (l *loop) release(s *socket) {
	if s.fd < 0 {
		return
	}
	if s.watching != 0 {
		_ = l.poller.watch(s.fd, s.watching, 0) // Closing is not enough if a forked child has a copy of the descriptor.
	}
	unix.Close(s.fd)
	s.dropOutput()
	l.sockets[s.fd] = nil
	s.fd, s.closing, s.in, s.fed = -1, true, nil, 0
	l.count--
}

// worst returns the socket with the highest score above 0, or nil.
func (l *loop) worst(score func(*socket) int64) (worst *socket) {
	var highest int64
	for _, s := range l.sockets {
		if s != nil && score(s) > highest {
			worst, highest = s, score(s)
		}
	}
	return worst
}
