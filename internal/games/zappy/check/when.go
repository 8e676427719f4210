package check

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
)

// A when says what is known about the moment at which something happened in the server.
// A log shows only when lines were read, so it is a period. The order of the lines on one
// connection often tells more than the times do.
type when struct {
	from, to micros

	// shown is the index of a line to the leading GUI that was written at that moment or later, or 0.
	shown int64
	// stated is set if the moment is that of a statement, such as bct or pin. A statement may
	// already show a change whose own line comes after it.
	stated bool

	// On its own connection, the moment lies between these places.
	conn        game.Conn
	first, last slot
}

// A slot is a place among the lines of one connection. There is room for several between two lines.
type slot int64

func slotAt(l *traffic.Line) slot { return slot(4 * l.Index) }

func slotAfter(l *traffic.Line) slot { return slotAt(l) + 2 }

// seen returns the moment at which the server wrote a line to a player.
func (r *reading) seen(l *traffic.Line) when {
	return when{from: l.At - r.lag, to: l.At, conn: l.Conn, first: slotAt(l), last: slotAt(l)}
}

// justBefore returns a moment that has the same period, and comes before a on its connection.
func (a *when) justBefore() when {
	return when{from: a.from, to: a.to, conn: a.conn, first: a.first - 1, last: a.first - 1}
}

// justAfter is the opposite of [when.justBefore].
func (a *when) justAfter() when {
	return when{from: a.from, to: a.to, conn: a.conn, first: a.last + 1, last: a.last + 1}
}

// never is the moment of something that has not happened.
var never = when{from: traffic.Forever, to: traffic.Forever}

// longAgo is the moment of something that happened before the log began.
var longAgo = when{from: -traffic.Forever, to: -traffic.Forever}

// before reports whether a surely came before b. If neither is before the other, their order is not known.
func (a *when) before(b *when) bool {
	return a.to < b.from ||
		a.conn != 0 && a.conn == b.conn && a.last < b.first ||
		a.shown != 0 && a.shown < b.shown && (!a.stated || b.stated)
}

// overlaps reports whether the order of two moments is not known.
func (a *when) overlaps(b *when) bool { return !a.before(b) && !b.before(a) }

// A timeline counts how often something happened in a period. It forgets its oldest times.
type timeline struct {
	times     []micros
	forgotten int
}

func (t *timeline) add(at micros) {
	const most = 1 << 15
	if len(t.times) == most {
		t.times, t.forgotten = slices.Delete(t.times, 0, most/2), t.forgotten+most/2
	}
	i := len(t.times)
	for i > 0 && t.times[i-1] > at {
		i--
	}
	t.times = slices.Insert(t.times, i, at)
}

// count may count too many, and never too few.
func (t *timeline) count(from, to micros) int32 {
	if len(t.times) == 0 {
		return 0
	}
	first, _ := slices.BinarySearch(t.times, from)
	limit, _ := slices.BinarySearch(t.times, to+1)
	if first == 0 {
		first = -t.forgotten
	}
	return int32(min(max(limit-first, 0), unlimited))
}
