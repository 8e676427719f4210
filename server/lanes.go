//go:build unix

package server

import (
	"bytes"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/capture"
)

const (
	// A socket that sends more than visitMessages at once, or whose messages cost
	// more than visitWork, uses the slow lane until it has stayed below both for slowLaneTime.
	visitMessages = 64
	visitWork     = 1024
	slowLaneTime  = time.Second
	// slowCost is how long one unit of work closes the slow lane. All who use it
	// share 500,000 messages, or 32 MB of answers, a second.
	slowCost = 2 * time.Microsecond
)

// lanes hold the sockets whose input the game has not seen yet. Those that send too much wait in
// the slow lane, from which one socket at a time joins the main one.
type lanes struct {
	main, slow queue
	slowAt     time.Duration // When the slow lane next opens; never while its socket is in main.
	notBefore  time.Duration // No input counts as having arrived earlier.

	messages, work int64 // What the head of main has used in this visit.
}

func (q *lanes) head() *socket { return q.main.head }

// A queue is a list of sockets, linked through themselves.
type queue struct{ head, tail *socket }

func (q *queue) push(s *socket) {
	if q.head == nil {
		q.head = s
	} else {
		q.tail.behind = s
	}
	q.tail = s
}

func (q *queue) pop() *socket {
	s := q.head
	q.head, s.behind = s.behind, nil
	return s
}

// enqueue queues a socket that has input for the game. admit gives that input its time.
func (l *loop) enqueue(s *socket) {
	if !s.queued {
		s.queued = true
		l.arrivals = append(l.arrivals, s)
	}
}

// admit gives a time to all that has been read. The clock is read after the sockets, so
// nothing seems to have come sooner than it did.
func (l *loop) admit() {
	q := &l.lanes
	if len(l.arrivals) > 0 {
		l.readWall()
	}
	for _, s := range l.arrivals {
		if s.arrived = l.wall; l.wall < s.slowUntil {
			q.slow.push(s)
		} else {
			q.main.push(s)
		}
	}
	clear(l.arrivals)
	l.arrivals = l.arrivals[:0]
	if q.slow.head != nil && l.wall >= q.slowAt {
		s := q.slow.pop()
		s.arrived, s.slowTurn, q.slowAt = l.wall, true, never
		q.main.push(s)
	}
}

// visit gives the game the next input of the socket at the head of the main lane.
func (l *loop) visit(s *socket) {
	q, before := &l.lanes, l.work
	more := l.feed(s)
	q.work += l.work - before
	q.messages++
	spent := q.work >= visitWork || q.messages > visitMessages && !s.slowTurn
	if more && !spent {
		return
	}
	q.main.pop()
	if s.slowTurn {
		s.slowTurn, q.slowAt = false, l.wall+time.Duration(q.work)*slowCost
	}
	if q.messages, q.work = 0, 0; spent {
		s.slowUntil = l.wall + slowLaneTime
	}
	if more {
		q.slow.push(s)
		return
	}
	s.queued = false
	s.compact()
	l.watch(s)
}

// feed applies one input from a socket, and reports whether another may follow.
func (l *loop) feed(s *socket) (more bool) {
	if s.closing {
		return false
	}
	if s.client == nil {
		l.connect(s)
		return true
	}
	if s.before != nil && l.lanes.messages == 0 {
		s.before(s.client.conn)
		l.takeNotes()
	}
	if s.cutOff != "" {
		l.reportGone(s, nil, s.cutOff)
		return false
	}
	if s.blocked = s.congested(); s.blocked {
		l.blocked = append(l.blocked, s)
		return false
	}
	rest := s.in[s.fed:]
	msg, size, err := l.split(rest)
	switch {
	case err != nil:
		l.reportGone(s, rest, err.Error())
	case size == 0 && s.eof:
		l.reportGone(s, rest, "")
	case size == 0 && len(rest) > 0:
		acknowledge(s.fd)
	case size > 0 && !l.divert(s, msg):
		s.fed, s.spoke = s.fed+size, true
		l.takeMove(s, msg)
		return s.fed < len(s.in) || s.eof
	}
	return false
}

func (l *loop) split(buf []byte) (msg []byte, size int, err error) {
	if len(buf) == 0 {
		return nil, 0, nil
	}
	return l.wire.Split(game.FromClient, buf)
}

func (l *loop) connect(s *socket) {
	s.client = l.open(0)
	s.client.socket = s
	if s.before != nil {
		s.before(s.client.conn)
		l.takeNotes()
	}
	l.input(s.client, game.Connect, nil)
}

// reportGone tells the game that a socket has gone, and stops listening to it.
func (l *loop) reportGone(s *socket, rest []byte, reason string) {
	s.reportedGone, s.move.sawEnd = true, l.status.Over
	l.leave(s.client, rest, reason)
}

// noteLastBytes keeps the bytes that made no whole message, when it is the server that
// hangs up. They may be the reason why the player starved.
func (l *loop) noteLastBytes(s *socket) {
	rest := s.in[min(s.fed, len(s.in)):]
	if s.client == nil || s.reportedGone || len(rest) == 0 {
		return
	}
	if _, size, err := l.split(rest); size == 0 && err == nil {
		data := bytes.Clone(rest[:min(len(rest), capture.MaxPartial)])
		l.lastBytes = append(l.lastBytes, game.Input{Kind: game.Partial, Conn: s.client.conn, Data: data})
	}
}

// recordLastBytes makes a step of each. That could not be done inside the step that closed the socket.
func (l *loop) recordLastBytes() {
	for i := 0; i < len(l.lastBytes); i++ {
		for l.due <= l.now {
			l.step(game.Input{})
		}
		l.step(l.redact(l.lastBytes[i]))
	}
	l.lastBytes = nil
}

// unblock queues again the sockets whose answers have been written.
func (l *loop) unblock() {
	still := l.blocked[:0]
	for _, s := range l.blocked {
		switch {
		case s.closing || !s.blocked:
		case s.congested():
			still = append(still, s)
		default:
			s.blocked = false
			l.enqueue(s)
		}
	}
	clear(l.blocked[len(still):])
	l.blocked = still
}
