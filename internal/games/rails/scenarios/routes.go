package scenarios

import (
	"slices"

	"example.com/rewind/internal/games/rails/wire"
)

// A leg is a line in one direction.
type leg struct {
	line, length, speed int
	from, to            int // Points.
}

func (l leg) reversed() leg { return leg{l.line, l.length, -l.speed, l.to, l.from} }

// legsFrom lists the legs that leave a point.
func (s *seat) legsFrom(point int) (legs []leg) {
	for _, l := range s.graph.Lines {
		switch forward := (leg{l.ID, l.Length, 1, l.From, l.To}); {
		case l.From == l.To:
		case l.From == point:
			legs = append(legs, forward)
		case l.To == point:
			legs = append(legs, forward.reversed())
		}
	}
	return legs
}

// route returns the way with the fewest legs from a point to a leg that is wanted, with that leg
// as its last. It uses no leg that is avoided. It is nil if there is none.
func (s *seat) route(from int, wanted, avoided func(leg) bool) []leg {
	ways := map[int][]leg{from: nil}
	for queue := []int{from}; len(queue) > 0; queue = queue[1:] {
		for _, l := range s.legsFrom(queue[0]) {
			if avoided != nil && avoided(l) {
				continue
			}
			if _, reached := ways[l.to]; !reached {
				ways[l.to], queue = append(slices.Clip(ways[l.from]), l), append(queue, l.to)
				if wanted(l) {
					return ways[l.to]
				}
			}
		}
	}
	return nil
}

// kindAt returns the kind of the post at a point, or wire.NoCargo.
func (s *seat) kindAt(point int) wire.Kind {
	if i := slices.IndexFunc(s.now.Posts, func(p wire.Post) bool { return p.Point == point }); i >= 0 {
		return s.now.Posts[i].Kind
	}
	return wire.NoCargo
}

// toLongLine returns the way from home over the nearest line that is at least that long, and
// does not end in a town.
func (s *seat) toLongLine(length int) []leg {
	return s.route(s.me.Town.Point, func(l leg) bool { return l.length >= length && s.kindAt(l.to) != wire.Town }, nil)
}

// drive takes trains along one way, each two ticks behind the one before. It gives each order at
// a point, so it relies on no other kind of MOVE.
func (s *seat) drive(way []leg, trains ...int) {
	const gap = 2
	starts, total := map[int]leg{}, 0
	for _, l := range way {
		starts[total], total = l, total+l.length
	}
	for t := 0; t < total+gap*(len(trains)-1) && total > 0 && s.stopped == ""; t++ {
		for i, id := range trains {
			if l, due := starts[t-gap*i]; due && s.pointOf(id) != l.from {
				s.stop("train %d did not reach point %d", id, l.from)
			} else if due {
				s.move(id, l.line, l.speed)
			}
		}
		s.tick(1)
	}
	for _, id := range trains {
		if total > 0 && s.pointOf(id) != way[len(way)-1].to {
			s.stop("train %d did not reach point %d", id, way[len(way)-1].to)
		}
	}
}
