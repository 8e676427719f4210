package scenarios

import (
	"slices"
	"strconv"

	"example.com/rewind/internal/games/rails/wire"
)

// absent is an id that no map has.
const absent = wire.MaxID - 1

// atLongLine starts a game, and takes its first train to the start of a line on which it can stop.
func (r *run) atLongLine(name string) (s *seat, train int, l leg) {
	if s = r.solo(name); s == nil {
		return nil, 0, leg{}
	}
	way := s.toLongLine(3)
	if way == nil {
		way = s.toLongLine(2)
	}
	if way == nil {
		r.stop("every line of the map is too short for a train to stop on it")
		return nil, 0, leg{}
	}
	train = s.trains()[0]
	s.drive(way[:len(way)-1], train)
	return s, train, way[len(way)-1]
}

// lineAwayFrom returns a line that does not touch a leg, or absent.
func (s *seat) lineAwayFrom(l leg) int {
	for _, other := range s.graph.Lines {
		if !slices.Contains([]int{l.from, l.to}, other.From) && !slices.Contains([]int{l.from, l.to}, other.To) {
			return other.ID
		}
	}
	return absent
}

// moves gives each part a game of its own, so that a fault in one does not spoil the next.
func (r *run) moves() {
	for i, part := range []func(*seat, int, leg){(*seat).startAndRefuse, (*seat).stopAndResume, (*seat).reverse, (*seat).queue} {
		if s, train, l := r.atLongLine(strconv.Itoa(i)); s != nil {
			part(s, train, l)
			s.close()
		}
	}
}

func (s *seat) startAndRefuse(train int, l leg) {
	s.move(absent, l.line, 1)
	s.move(train, absent, 1)
	s.move(train, s.lineAwayFrom(l), 1)
	s.drive([]leg{l}, train)
	s.tick(1)
	for _, next := range s.legsFrom(l.to) {
		s.drive([]leg{next, next.reversed()}, train)
	}
	s.move(train, s.train(train).Line, 5)
}

func (s *seat) stopAndResume(train int, l leg) {
	s.move(train, l.line, l.speed)
	s.tick(1)
	s.move(train, l.line, 0)
	if s.tick(1); s.pointOf(train) != 0 || s.train(train).Speed != 0 {
		s.cannotTry("Speed 0 lets a train roll on to the next point, so no train can stand between two.", "move-mid-line")
		s.tick(l.length)
		s.move(train, l.line, -l.speed)
		s.tick(l.length)
		return
	}
	for _, other := range append(s.legsFrom(l.to), s.legsFrom(l.from)...) {
		if other.line != l.line {
			s.move(train, other.line, other.speed)
		}
	}
	s.move(train, l.line, l.speed)
	s.tick(l.length)
}

func (s *seat) reverse(train int, l leg) {
	s.move(train, l.line, l.speed)
	s.tick(1)
	s.move(train, l.line, -l.speed)
	s.tick(l.length)
}

func (s *seat) queue(train int, l leg) {
	onward := slices.DeleteFunc(s.legsFrom(l.to), func(next leg) bool { return next.line == l.line })
	if len(onward) == 0 {
		s.cannotTry("The nearest long line of the map is a dead end.", "move-queue", "move-arrive")
		return
	}
	next := onward[0]
	s.move(train, l.line, l.speed)
	s.tick(1)
	s.move(train, s.lineAwayFrom(l), 1)
	s.move(train, next.line, -next.speed)
	s.move(train, next.line, next.speed)
	s.tick(l.length + next.length)
	// The switch is used up, so the train must halt when it comes back.
	s.move(train, next.line, -next.speed)
	s.tick(next.length + 1)
	if s.pointOf(train) != l.to || s.train(train).Speed != 0 {
		return
	}
	// A refused MOVE must leave a queued switch alone.
	s.drive([]leg{l.reversed()}, train)
	s.move(train, l.line, l.speed)
	s.move(train, next.line, next.speed)
	s.move(train, s.lineAwayFrom(l), 1)
	s.tick(l.length + 1)
}

func (r *run) crashes() {
	for _, rule := range []string{"crash-point", "crash-line", "crash-swap", "crash-effect"} {
		s := r.solo(rule)
		if s == nil {
			return
		}
		way := s.toLongLine(map[string]int{"crash-line": 2}[rule])
		if len(s.trains()) < 2 || way == nil {
			r.cannotTry("The player has only one train, or the map has no line for it.", rule)
			continue
		}
		s.crash(rule, way)
		s.close()
	}
}

// crash puts a train at each end of the last leg of a way, and lets them meet.
func (s *seat) crash(rule string, way []leg) {
	far, near, l := s.trains()[0], s.trains()[1], way[len(way)-1]
	s.drive(way, far)
	s.drive(way[:len(way)-1], near)
	s.move(near, l.line, l.speed)
	switch rule {
	case "crash-effect": // The crash must cancel a queued switch.
		for _, next := range s.legsFrom(l.to) {
			if next.line != l.line {
				s.move(near, next.line, next.speed)
			}
		}
		s.tick(l.length + 2)
		return
	case "crash-line", "crash-swap":
		// Trains at an even distance meet at one position, and those at an odd one pass each other.
		if odd := l.length%2 == 1; odd != (rule == "crash-swap") {
			s.tick(1)
		}
		s.move(far, l.line, -l.speed)
	}
	for range l.length {
		if s.tick(1); s.train(near).Cooldown > 0 {
			break
		}
	}
	for range 4 {
		s.move(near, way[0].line, 0)
		s.tick(1)
	}
}
