//go:build unix

package server

import (
	"time"

	"example.com/rewind/game"
)

const (
	// longestMove is how long a player may take before the clock stops expecting its move.
	longestMove = 5 * time.Second
	// A player that has resigned gets the patience divided by resignedShare. AIs
	// often leave many such players connected and silent.
	resignedShare = 10
	// Looking at a program costs more than most moves take, so the first look comes after firstLook.
	firstLook = time.Millisecond
	// Later looks come after half of the time waited so far, within these bounds.
	minLookGap, maxLookGap = 100 * time.Microsecond, 10 * time.Millisecond
	// minPause is the least that a polling program gets to react to a message.
	minPause = 300 * time.Microsecond
)

// A move is the lockstep clock's wait for one socket's next command.
type move struct {
	role    game.Role
	begun   time.Duration // Since when the clock has waited for it, or never.
	since   moment        // When it got the move, or last spoke.
	spokeAt time.Duration

	idle     bool          // The clock has stopped waiting for it.
	idleAt   time.Duration // When that happened.
	woken    bool          // It was sent a message while it was idle, and may react.
	everIdle bool
	late     bool // The clock has gone on without this move.
	sawEnd   bool // The game was over before the socket closed.
	resigned bool
	played   bool // It is a player, or was one.
	standsBy bool // Its player has spoken on another socket since, and the move is that socket's.

	timing Timing
	lost   game.Time // In a game whose turns have a fixed length.
}

// A program is what the clock has learnt about one [Program].
type program struct {
	Program
	activity Activity
	lookAt   time.Duration // When the activity is too old to use.
	lookedIn int64         // The round of the last look.

	trafficAt time.Duration // When it last sent or was sent anything.
	heard     moment        // When it was last sent anything.

	// quiet is how long it has been seen waiting, with no traffic. A busy loop is measured
	// in processor time, so that a loaded machine does not make it seem longer.
	quiet, quietFrom time.Duration
	quietAs          Activity
	pause            time.Duration // The longest quiet that ended with a move.
	endless          bool          // It once computed or slept for longestMove, and made no move.
	surprising       bool          // It once moved by itself after the clock had stopped waiting.
}

func (l *loop) programOf(p Program) *program {
	if p == nil {
		return nil
	}
	if l.lockstep.programs == nil {
		l.lockstep.programs = map[Program]*program{}
	}
	if l.lockstep.programs[p] == nil {
		l.lockstep.programs[p] = &program{Program: p, activity: Computing}
	}
	return l.lockstep.programs[p]
}

// stir notes traffic, after which the program must be looked at again.
func (p *program) stir(wall time.Duration) {
	p.trafficAt, p.lookAt, p.quiet = wall, 0, 0
	if p.activity != Unseen {
		p.activity = Computing
	}
}

// look brings a program's activity up to date. It must come after the program's sockets were flushed.
func (l *loop) look(p *program) {
	if l.wall >= p.lookAt {
		activity, now := p.Activity()
		if p.endless && (activity == Computing || activity == Sleeping) {
			activity = Polling
		}
		if activity != Spinning {
			now = l.wall
		}
		// A polling thread runs for a moment whenever its timer fires, which ends no quiet.
		if activity != Computing && activity != p.quietAs || p.activity == Computing && p.quietAs != Polling || p.lookAt == 0 {
			p.quietFrom, p.quietAs = now, activity
		}
		if p.activity = activity; activity != Computing {
			p.quiet = now - p.quietFrom
		}
		p.lookAt = l.wall + min(max((l.wall-p.trafficAt)/2, minLookGap), maxLookGap)
		p.lookedIn = l.rounds
	}
}

// atRest reports whether nothing more is expected from a program. One that polls gets
// the whole patience if it is not known to go idle, and else twice its longest pause.
func (l *loop) atRest(p *program, goesIdle bool) bool {
	l.look(p)
	wait := l.boundedPatience()
	if goesIdle && l.lockstep.adaptive {
		wait = min(wait, 2*p.pause+minPause)
	}
	switch {
	case p.activity != Blocked && (p.activity != Polling && p.activity != Spinning || p.quiet < wait):
		l.wakeAt(p.lookAt)
		return false
	case p.lookedIn == l.rounds:
		// What it sent just before the look has not been read yet.
		p.lookAt = max(p.lookAt, l.wall+maxLookGap)
		l.wakeAt(0)
		return false
	}
	return true
}

// paceFor returns the fastest pace that is fair to one socket. Its patience is
// renewed only by waiting on the server, so free commands cannot hang the game.
func (l *loop) paceFor(s *socket, client game.Client) pace {
	m := &s.move
	m.identify(client)
	if client.Waiting || m.standsBy || s.client.delays.count > 0 || client.Role != game.Playing && client.Role != game.Joining {
		m.begun, m.idle, m.woken = never, false, false
		return skipAhead
	}
	if m.role != client.Role || m.begun == never {
		m.role, m.begun, m.idle, m.woken = client.Role, l.wall, false, false
		m.since, m.late = l.moment(), false
	}
	pace := l.paceForMove(s, client)
	m.late = m.late || pace < afterLook
	return pace
}

func (m *move) identify(client game.Client) {
	if client.Role == game.Playing {
		m.timing.Player, m.timing.Team, m.resigned, m.played = client.Player, client.Team, client.Resigned, true
	}
}

func (l *loop) paceForMove(s *socket, client game.Client) pace {
	switch m := &s.move; {
	case l.opts.Patience < 0 && (client.Role == game.Playing || !s.spoke):
		return standStill
	case s.program != nil && s.program.activity != Unseen && client.Role == game.Playing:
		return l.paceForProgram(s)
	case client.Resigned && l.passed(m.begun+l.opts.Patience/resignedShare):
		return skipAhead
	case s.program != nil && s.program.activity != Unseen && l.lockstep.adaptive && l.stillStarting(s):
		return standStill
	case !l.passed(m.begun + l.boundedPatience()):
		return standStill
	case client.Role == game.Playing:
		return realSpeed
	}
	return skipAhead // It loses nothing if time jumps.
}

// stillStarting reports whether a client that has not joined yet is late only because its program is computing.
func (l *loop) stillStarting(s *socket) bool {
	if !l.passed(s.move.begun+l.opts.Patience) || l.passed(s.move.begun+longestMove) {
		return false
	}
	l.look(s.program)
	l.wakeAt(s.program.lookAt)
	return s.program.activity == Computing
}

// paceForProgram is paceForMove for a player whose program can be seen.
func (l *loop) paceForProgram(s *socket) pace {
	m, p := &s.move, s.program
	if m.idle && !m.woken {
		if p.surprising && !m.resigned && !l.passed(m.idleAt+longestMove) {
			return realSpeed
		}
		return skipAhead
	}
	if s.dirty && !s.full || !m.woken && !m.resigned && !l.passed(m.begun+min(firstLook, l.opts.Patience)) {
		return standStill
	}
	if !l.lockstep.looking {
		return afterLook
	}
	overdue := l.passed(max(m.begun, m.spokeAt) + max(longestMove, l.opts.Patience))
	p.endless = p.endless || overdue
	// Where a turn waits for the player's move, a program that seems to be at rest is most often
	// waiting for something else, such as its window. Only one that was overdue before is believed.
	owed := l.turnLength == 0 && l.lockstep.adaptive && !p.endless
	if overdue || !owed && l.atRest(p, m.everIdle || m.resigned) {
		m.idle, m.idleAt, m.woken, m.everIdle = true, l.wall, false, true
		return l.paceForProgram(s)
	}
	// Only a program that is silently at work gets more than the patience.
	if l.lockstep.adaptive && !s.spokeSince(m.begun) || !l.passed(m.begun+l.opts.Patience) {
		return standStill
	}
	return realSpeed
}

func (s *socket) spokeSince(wall time.Duration) bool { return s.spoke && s.move.spokeAt > wall }

// A moment is one instant by the three clocks.
type moment struct {
	wall time.Duration
	time game.Time
	turn int64
}

func (l *loop) moment() moment { return moment{l.wall, l.now, l.turnNow()} }

func (l *loop) turnNow() int64 {
	if l.turnLength > 0 {
		return max(l.status.Turn, int64(l.now/l.turnLength))
	}
	return l.status.Turn
}

// noteWrite is called when bytes have gone to a socket.
func (l *loop) noteWrite(s *socket) {
	if m := &s.move; m.idle {
		m.begun, m.woken = l.wall, true
	}
	if p := s.program; p != nil {
		p.stir(l.wall)
		p.heard = l.moment()
	}
}

// takeMove gives the game a socket's message.
func (l *loop) takeMove(s *socket, msg []byte) {
	if !l.opts.Lockstep && l.opts.OnTiming == nil {
		l.receive(s.client, game.Message, msg)
		return
	}
	turn := l.status.Turn
	s.reads.spoke()
	if s.move.standsBy {
		l.takeOver(s)
	}
	l.noteMove(s)
	l.receive(s.client, game.Message, msg)
	client := l.machine.Client(s.client.conn)
	joins := !s.move.played
	if s.move.identify(client); joins && s.move.played {
		l.takeOver(s)
	}
	if client.Waiting || l.turnLength == 0 && l.status.Turn != turn {
		s.move.begun = never // It may get its next move before the clock looks again.
	}
}

// sibling returns another open socket of the same player that stands by, or does not. It may return nil.
func (l *loop) sibling(s *socket, standsBy bool) *socket {
	for _, c := range l.clients.live {
		other, ok := c.socket.(*socket)
		if ok && other != s && !other.closing && other.move.played && other.move.standsBy == standsBy &&
			other.move.timing.Player == s.move.timing.Player {
			return other
		}
	}
	return nil
}

// takeOver makes a socket the one that has its player's move. In rails, a player can have several.
func (l *loop) takeOver(s *socket) {
	if l.turnLength > 0 {
		return
	}
	if other := l.sibling(s, false); other != nil {
		s.move, other.move.standsBy = other.move, true
	}
}

// noteMove is called before the game sees a socket's message.
func (l *loop) noteMove(s *socket) {
	m, p := &s.move, s.program
	m.spokeAt = l.wall
	if m.begun != never && m.role == game.Playing {
		from := m.since
		if m.idle && p.heard.wall >= m.idleAt {
			from = p.heard // It was waiting for that message.
		} else if m.idle {
			p.surprising = true
		}
		if took := l.wall - from.wall; took > m.timing.Slowest {
			m.timing.Slowest, m.timing.SlowestAt = took, from.turn
		}
		m.lost += l.now - from.time
		m.timing.Lost += l.turnNow() - from.turn
		m.since, m.late = l.moment(), false
		if m.idle {
			m.begun, m.idle, m.woken = l.wall, false, false
		}
	}
	if p != nil {
		p.pause = max(p.pause, p.quiet)
		p.stir(l.wall)
	}
}

// reportTiming is called once the game is done with a socket.
func (l *loop) reportTiming(s *socket) {
	m := &s.move
	if s.client == nil || !m.played || m.standsBy {
		return
	}
	if l.turnLength == 0 {
		if heir := l.sibling(s, true); heir != nil {
			heir.move = *m
			return
		}
	}
	if l.opts.OnTiming == nil {
		return
	}
	m.timing.Conn = s.client.conn
	if l.turnLength > 0 {
		m.timing.Lost = int64(m.lost / l.turnLength)
	}
	switch {
	case m.resigned:
	case m.begun != never && m.late && (!s.reportedGone && !l.status.Over || l.turnNow() > m.since.turn+1):
		m.timing.Silent, m.timing.LastAt = true, m.since.turn
	case s.reportedGone && s.cutOff == "" && !m.sawEnd:
		m.timing.Left, m.timing.LastAt = true, l.turnNow()
	}
	l.opts.OnTiming(m.timing)
}
