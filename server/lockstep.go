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

// A player that has resigned gets the patience divided by resignedShare. AIs
// often leave many such players connected and silent.
const resignedShare = 10

// A pace is what the lockstep clock does now. The clock uses the slowest pace that any client needs.
type pace uint8

const (
	skipAhead  pace = iota // To the next timer.
	realSpeed              // At the game's real speed, since a player is idle.
	standStill             // A player is thinking, or is about to connect.
)

type lockstep struct {
	running bool // The wall clock moves the game; always so on the real clock.
	quorate bool

	vacancies       int
	fresh           int           // Vacancies that somebody may be about to take.
	seatsAt         time.Duration // When one last came or went.
	seatsBegun      bool          // We no longer wait for the seats that the game began with.
	lastSeatUntaken bool          // We waited for the last new seat, and nobody took it.
}

// jump goes from timer to timer for as long as everybody is waiting.
func (l *loop) jump() {
	for stop := l.work + roundWork; l.end == ""; {
		settled := !l.tick(l.now)
		if settled {
			pace := l.pace()
			l.lockstep.running = pace == realSpeed
			if pace != skipAhead || l.status.Rate == 0 || !l.tick(l.next()) {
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

func (l *loop) pace() pace {
	if l.status.Over {
		return realSpeed
	}
	pace, players, remote := skipAhead, 0, false
	for _, c := range l.clients.live {
		client := l.machine.Client(c.conn)
		if client.Role == game.Playing {
			players++
		}
		if s, ok := c.socket.(*socket); ok {
			pace = max(pace, l.paceFor(s, client))
			remote = remote || client.Role == game.Playing
		}
	}
	l.lockstep.quorate = l.lockstep.quorate || players >= l.opts.Quorum
	if seats := l.paceForSeats(); remote {
		pace = max(pace, seats)
	}
	nobody := players == 0 && l.script.time == game.Never && (l.chaos == nil || len(l.chaos.held) == 0)
	if nobody || l.holds > 0 || !l.lockstep.quorate || l.lanes.head() != nil {
		return standStill
	}
	return pace
}

// paceFor returns the fastest pace that is fair to one socket. Its patience is
// renewed only by waiting on the server, so free commands cannot hang the game.
func (l *loop) paceFor(s *socket, client game.Client) pace {
	if client.Waiting || s.client.delays.count > 0 || client.Role != game.Playing && client.Role != game.Joining {
		s.moveAt = never
		return skipAhead
	}
	if s.role != client.Role {
		s.role, s.moveAt = client.Role, never
	}
	s.moveAt = min(s.moveAt, l.wall)
	switch {
	case l.opts.Patience < 0 && (client.Role == game.Playing || !s.spoke):
		return standStill
	case client.Resigned && l.passed(s.moveAt+l.opts.Patience/resignedShare):
		return skipAhead
	case !l.passed(s.moveAt + l.boundedPatience()):
		return standStill
	case client.Role == game.Playing:
		return realSpeed
	}
	return skipAhead // It loses nothing if time jumps.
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
func (l *loop) paceForSeats() pace {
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
	case k.fresh == 0 || k.lastSeatUntaken:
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
