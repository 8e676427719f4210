//go:build unix

package server

import (
	"time"

	"example.com/rewind/game"
)

// DefaultPatience is how long the lockstep clock waits for a player, unless told otherwise.
const DefaultPatience = 250 * time.Millisecond

// seatGrace is how long the game keeps to its real speed for a new seat's
// taker, once its patience has run out: a process can be slow to start.
const seatGrace = 2 * time.Second

// A player that has resigned gets one part in resignedShare of the patience. AIs
// leave such players behind by the dozen, connected and silent.
const resignedShare = 10

// A pace is what the lockstep clock does now. The slowest that anybody needs wins.
type pace uint8

const (
	leap  pace = iota // To the next timer.
	walk              // At the game's real speed, since a player is idle.
	stand             // Somebody is thinking, or on the way.
)

type lockstep struct {
	running bool // The wall clock moves the game; always so on the real clock.
	quorate bool

	vacancies  int
	fresh      int           // Vacancies that somebody may be about to take.
	seatsAt    time.Duration // When one last came or went.
	seatsBegun bool          // The seats that the game began with are no longer awaited.
	unwanted   bool          // The last new seat was awaited in vain.
}

// jump leaps from timer to timer for as long as everybody is waiting.
func (l *loop) jump() {
	for stop := l.work + roundWork; l.end == ""; {
		settled := !l.tick(l.now)
		if settled {
			pace := l.pace()
			l.lockstep.running = pace == walk
			if pace != leap || l.status.Rate == 0 || !l.tick(l.next()) {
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
		return walk
	}
	pace, players, remote := leap, 0, false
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
		return stand
	}
	return pace
}

// paceFor returns the fastest pace that is fair to one socket. Its patience is
// renewed only by waiting on the server, so free commands cannot hang the game.
func (l *loop) paceFor(s *socket, client game.Client) pace {
	if client.Waiting || s.client.delays.count > 0 || client.Role != game.Playing && client.Role != game.Joining {
		s.moveAt = never
		return leap
	}
	if s.role != client.Role {
		s.role, s.moveAt = client.Role, never
	}
	s.moveAt = min(s.moveAt, l.wall)
	switch {
	case l.opts.Patience < 0 && (client.Role == game.Playing || !s.spoke):
		return stand
	case client.Resigned && l.passed(s.moveAt+l.opts.Patience/resignedShare):
		return leap
	case !l.passed(s.moveAt + l.boundedPatience()):
		return stand
	case client.Role == game.Playing:
		return walk
	}
	return leap // It has nothing at stake.
}

// boundedPatience is the patience for those who may never come.
func (l *loop) boundedPatience() time.Duration {
	if l.opts.Patience < 0 {
		return DefaultPatience
	}
	return l.opts.Patience
}

// paceForSeats returns the fastest pace that is fair to whoever may be starting
// up to take a seat. Once a new seat has gone untaken, none is awaited until one is taken.
func (l *loop) paceForSeats() pace {
	nursery, ok := l.machine.(game.Nursery)
	if !ok {
		return leap
	}
	k := &l.lockstep
	if change := nursery.Vacancies("") - k.vacancies; change != 0 {
		k.vacancies += change
		k.unwanted = k.unwanted && change > 0
		k.fresh, k.seatsAt = max(k.fresh+change, 0), l.wall
	}
	switch patient := k.seatsAt + l.boundedPatience(); {
	case k.fresh == 0 || k.unwanted:
	case !l.passed(patient):
		return stand
	case k.seatsBegun && !l.passed(patient+seatGrace):
		return walk
	}
	if l.now > 0 {
		k.unwanted = k.unwanted || k.fresh > 0 && k.seatsBegun
		k.seatsBegun = true
	}
	if k.seatsBegun {
		k.fresh = 0
	}
	return leap
}
