//go:build unix

package server

import (
	"time"

	"example.com/rewind/game"
)

// blindGap keeps two writes apart where the system does not tell whether the first was read.
const blindGap = 2 * time.Millisecond

// reads is what the lockstep clock knows of a player's reading. On the real clock, time
// passes between two lines that are apart in game time, and many clients rely on one
// read for each. So when time jumps, the later line waits until the earlier one was read.
type reads struct {
	peer    peer
	writes  int           // Since the client last spoke.
	unread  bool          // The last write may not have been read yet.
	wroteAt time.Duration // When that was,
	time    game.Time     // in machine time.
	replied bool          // That write gave the client the move.

	heldAt time.Duration // Since when a later write has waited, if held is set.
	held   bool
	deaf   bool // It once read nothing for the whole patience, and has not caught up since.
}

// spoke notes a message. If it answers the only write since the one before, that write was read.
func (r *reads) spoke() {
	r.unread = r.unread && (r.writes != 1 || !r.replied)
	r.writes = 0
}

// keepsApart reports whether a socket's writes are kept apart.
func (l *loop) keepsApart(s *socket) bool {
	return l.opts.Lockstep && l.chaos == nil && s.move.played
}

func (l *loop) wrote(s *socket) {
	if r := &s.reads; l.keepsApart(s) {
		r.writes, r.unread, r.wroteAt, r.time = r.writes+1, true, l.wall, l.now
		r.replied = !s.closing && !l.machine.Client(s.client.conn).Waiting
	}
}

// holdWrite reports whether a socket's unsent bytes must wait for it to read earlier ones.
func (l *loop) holdWrite(s *socket) bool {
	r := &s.reads
	if !r.unread || r.time == l.now && !r.held {
		return false
	}
	if !r.held {
		r.heldAt = l.wall
	}
	switch unread, known := l.peers.unread(s.fd, &r.peer, s.program); {
	case !known:
		r.held = !l.passed(r.wroteAt + blindGap)
	case unread == 0:
		r.held, r.deaf = false, false
	case r.deaf || l.passed(r.heldAt+l.boundedPatience()):
		r.held, r.deaf = false, true
	default:
		r.held = true
		l.wakeAt(l.wall + min(max((l.wall-r.heldAt)/2, minLookGap), maxLookGap))
	}
	return r.held
}

// writesDone writes to the players before time jumps, and reports whether none has to wait.
func (l *loop) writesDone() bool {
	done := true
	later := l.dirty[:0:0]
	for len(l.dirty) > 0 { // A flush may list more sockets.
		s := l.dirty[len(l.dirty)-1]
		l.dirty = l.dirty[:len(l.dirty)-1]
		if s.fd >= 0 && (!l.keepsApart(s) || l.flush(s)) {
			later, done = append(later, s), done && !s.reads.held
		} else {
			s.dirty = false
		}
	}
	l.dirty = append(l.dirty, later...)
	return done
}
