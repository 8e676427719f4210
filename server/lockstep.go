//go:build unix

package server

import (
	"time"

	"example.com/rewind/game"
)

// DefaultPatience is how long the lockstep clock waits for a player, unless told otherwise.
const DefaultPatience = 250 * time.Millisecond

// seatGrace is how long the game keeps to its real speed for a player to take
// a new seat, after the patience has run out: a process can be slow to start.
const seatGrace = 2 * time.Second

// stuckTime is how long a game that nothing can move on lasts before it counts as stalled.
const stuckTime = 2 * time.Second

// A pace is what the lockstep clock does now. The clock uses the slowest pace that any client needs.
type pace uint8

const (
	skipAhead  pace = iota // To the next timer.
	realSpeed              // At the game's real speed, since a player is idle.
	afterLook              // It depends on what a program is doing.
	standStill             // A player is thinking, or is about to connect.
)

type lockstep struct {
	running  bool          // The wall clock moves the game; always so on the real clock.
	stuckAt  time.Duration // Since when no timer is due and no move is expected, or never.
	looking  bool          // The pace may be found by looking at programs.
	quorate  bool
	adaptive bool // No patience was given, so each wait depends on what the program does.
	programs map[Program]*program

	vacancies       int
	fresh           int           // Vacancies that somebody may be about to take.
	seatsAt         time.Duration // When one last came or went.
	seatsBegun      bool          // We no longer wait for the seats that the game began with.
	lastSeatUntaken bool          // We waited for the last new seat, and nobody took it.
}

// jump goes from timer to timer for as long as everybody is waiting.
func (l *loop) jump() {
	for stop := l.work + roundWork; l.end == ""; {
		l.recordLastBytes()
		settled := !l.tick(l.now)
		if settled {
			pace := standStill
			if l.writesDone() {
				pace = l.pace()
			}
			l.lockstep.running = pace == realSpeed
			if pace != skipAhead || l.status.Rate == 0 || !l.tick(l.next()) {
				if pace != skipAhead {
					l.lockstep.stuckAt = never
				} else {
					l.lockstep.stuckAt = min(l.lockstep.stuckAt, l.wall)
				}
				l.keepRate()
				return
			}
		}
		l.keepRate()
		if l.checkEnd(); l.work >= stop {
			l.wakeAt(0)
			return
		}
	}
}

// pace looks at programs only if the clock has no other reason to stand still, since that takes time.
func (l *loop) pace() pace {
	if pace := l.paceOfAll(false); pace != afterLook {
		return pace
	}
	return l.paceOfAll(true)
}

func (l *loop) paceOfAll(looking bool) pace {
	l.lockstep.looking = looking
	if l.status.Over {
		return realSpeed
	}
	pace, players, remote, unseen := skipAhead, 0, false, false
	for _, c := range l.clients.live {
		client := l.machine.Client(c.conn)
		if client.Role == game.Playing {
			players++
		}
		if s, ok := c.socket.(*socket); ok {
			pace = max(pace, l.paceFor(s, client))
			remote = remote || client.Role == game.Playing
			unseen = unseen || client.Role == game.Playing && (s.program == nil || s.program.activity == Unseen)
		}
	}
	l.lockstep.quorate = l.lockstep.quorate || players >= l.opts.Quorum
	if seats := l.paceForSeats(remote && !unseen && l.lockstep.adaptive); remote {
		pace = max(pace, seats)
	}
	nobody := players == 0 && l.script.time == game.Never && (l.chaos == nil || len(l.chaos.held) == 0)
	if nobody || l.holds > 0 || !l.lockstep.quorate || l.lanes.head() != nil {
		return standStill
	}
	return pace
}

// boundedPatience is the patience, but never unlimited. It is for players that may never connect.
func (l *loop) boundedPatience() time.Duration {
	if l.opts.Patience < 0 {
		return DefaultPatience
	}
	return l.opts.Patience
}

// paceForSeats returns the fastest pace that is fair to whoever may be starting
// up to take a seat. If nobody took the last new seat, we do not wait for new seats until one is taken.
// If all programs can be seen, we wait only until they are at rest.
func (l *loop) paceForSeats(seen bool) pace {
	nursery, ok := l.machine.(game.Nursery)
	if !ok {
		return skipAhead
	}
	k := &l.lockstep
	if change := nursery.Vacancies("") - k.vacancies; change != 0 {
		k.vacancies += change
		k.lastSeatUntaken = k.lastSeatUntaken && change > 0
		k.fresh, k.seatsAt = max(k.fresh+change, 0), l.wall
	}
	switch patient := k.seatsAt + l.boundedPatience(); {
	case k.fresh == 0:
	case seen && !k.looking:
		return afterLook
	case seen:
		if !l.passed(k.seatsAt+longestMove) && !l.allAtRest(k.lastSeatUntaken) {
			return standStill
		}
		k.fresh, k.lastSeatUntaken = 0, true
	case k.lastSeatUntaken:
	case !l.passed(patient):
		return standStill
	case k.seatsBegun && !l.passed(patient+seatGrace):
		return realSpeed
	}
	if l.now > 0 {
		k.lastSeatUntaken = k.lastSeatUntaken || k.fresh > 0 && k.seatsBegun
		k.seatsBegun = true
	}
	if k.seatsBegun {
		k.fresh = 0
	}
	return skipAhead
}

// allAtRest reports whether nothing more is expected from any program that has a socket.
func (l *loop) allAtRest(goesIdle bool) bool {
	for _, c := range l.clients.live {
		if s, ok := c.socket.(*socket); ok && s.program != nil && !l.atRest(s.program, goesIdle) {
			return false
		}
	}
	return true
}
