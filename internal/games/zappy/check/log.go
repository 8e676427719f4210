package check

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/record"
)

// Limits on the traffic that is judged. What follows them is left out.
const (
	maxLines = 10_000_000
	maxText  = 1 << 30 // Bytes.
)

// Kinds of note by which whoever made a capture tells what the lines cannot.
// In a transcript, the text of a note about a connection is its number.
const (
	// NoteJitter gives, in microseconds, a delay that the machine's load may have caused.
	NoteJitter = "jitter"
	// NoteSplit says that its connection's next line was written in pieces.
	NoteSplit = "split"
	// NoteMerged says that its connection's next line began a write of several.
	NoteMerged = "merged"
	// NoteDeaf says that its connection is not being read from here on.
	NoteDeaf = "deaf"
	// NoteSupervised says that nobody stopped the server while it was recorded.
	NoteSupervised = "supervised"
	// NoteFresh says that nobody had played on the server before it was recorded.
	NoteFresh = "fresh"

	noteStaged = "staged"
)

// micros is a time since the start of the traffic, or a duration.
type micros int64

const (
	millisecond micros = 1000
	second             = 1000 * millisecond
	forever     micros = math.MaxInt64 / 4
)

// A ref is the index of a line of the log.
type ref int32

const (
	none     ref = -1
	afterAll ref = math.MaxInt32
)

// An extent is a piece of the log's text.
type extent struct{ start, size int32 }

// A line is one thing that crossed a socket.
type line struct {
	at     micros
	step   int64
	text   extent
	number int32
	conn   int32 // An index of the log's connections.
	n      int32 // The number in a line to a player.
	kind   game.InputKind
	form   wire.ReplyKind // Of a line to a player.
	split  bool           // Written in pieces.
	merged bool           // The first of several in one write.
}

type role uint8

const (
	stranger role = iota // Never let in.
	playing
	watching
)

// A conn is one connection, and all that has been worked out about it.
type conn struct {
	id             game.Conn
	index          int32
	opened, closed ref
	said, heard    []ref // The lines of the client and of the server; the handshake is cut off once judged.
	scraps         []ref // Last bytes that made no line.
	deaf           bool
	split, merged  bool // Notes that wait for the next line.

	role         role
	hello, admit ref // The client's name and the slot count, or none if the log begins later.
	sized        ref // The line with the map's size.
	team         string

	orders  []order
	notices []ref // Sounds and pushes.
	seats   []seat
	dead    ref
	starves micros // The soonest that it can die of hunger.
	player  *player
}

// A traffic is everything that was recorded.
type traffic struct {
	lines      []line
	bytes      []byte
	conns      []*conn
	cues       []cue
	jitter     micros
	supervised bool
	fresh      bool
	truncated  bool
}

// load reads the traffic, up to the limits.
func (t *traffic) load(lines func(yield func(record.Line) bool)) {
	open := map[game.Conn]*conn{}
	var now micros
	for l := range lines {
		if len(t.lines) >= maxLines || len(t.bytes)+len(l.Data) > maxText {
			t.truncated = true
			return
		}
		now = max(now, min(micros(l.Micros), forever/2))
		switch {
		case l.Note != nil:
			about := l.Note.Conn
			if n, err := strconv.ParseInt(l.Note.Text, 10, 32); about == 0 && err == nil {
				about = game.Conn(n)
			}
			t.note(l.Note, open[about], now)
		case l.Kind == game.Console:
			t.stage(string(l.Data), now)
		case l.Cut && l.Kind != game.Connect:
			// The file ends within this line, which may be only its beginning.
		case l.Kind == game.Takeover:
			// What was waiting is dropped, as if the log began here.
			if c := open[l.Conn]; c != nil {
				t.cues = append(t.cues, cue{at: now, ref: ref(len(t.lines)), verb: cueTakeover, id: int(c.index)})
			}
		default:
			c := open[l.Conn]
			if c == nil || l.Kind == game.Connect {
				c = &conn{id: l.Conn, index: int32(len(t.conns))}
				c.opened, c.closed, c.hello, c.admit, c.sized, c.dead = none, none, none, none, none, none
				open[l.Conn], t.conns = c, append(t.conns, c)
			}
			t.add(c, l, now)
		}
	}
}

func (t *traffic) add(c *conn, l record.Line, now micros) {
	r := ref(len(t.lines))
	entry := line{
		at: now, step: l.Step, number: int32(l.Number), conn: c.index, kind: l.Kind,
		text: extent{int32(len(t.bytes)), int32(len(l.Data))},
	}
	switch l.Kind {
	case game.Connect:
		c.opened = r
	case game.Message:
		if c.closed != none {
			return // The server never read it.
		}
		entry.split, entry.merged, c.split, c.merged = c.split, c.merged, false, false
		c.said = append(c.said, r)
	case game.Reply:
		c.heard = append(c.heard, r)
	case game.Partial, game.ReplyPartial:
		c.scraps = append(c.scraps, r)
	case game.Disconnect, game.Hangup:
		if c.closed == none {
			c.closed = r
		}
	default:
		return
	}
	t.lines, t.bytes = append(doubled(t.lines, 1), entry), append(doubled(t.bytes, len(l.Data)), l.Data...)
}

// doubled makes room for n more elements. Plain append grows large slices by
// a quarter, and would spend most of a check on copying.
func doubled[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return slices.Grow(s, max(n, min(len(s), 1<<27)))
}

func (t *traffic) note(n *record.Note, c *conn, now micros) {
	switch {
	case n.Kind == noteStaged:
		t.stage(n.Text, now)
	case n.Kind == NoteSupervised:
		t.supervised = true
	case n.Kind == NoteFresh:
		t.fresh = true
	case n.Kind == NoteJitter:
		if jitter, err := strconv.ParseInt(n.Text, 10, 40); err == nil {
			t.jitter = max(t.jitter, micros(jitter))
		}
	case c == nil:
	case n.Kind == NoteSplit:
		c.split = true
	case n.Kind == NoteMerged:
		c.merged = true
	case n.Kind == NoteDeaf:
		c.deaf = true
	}
}

func (t *traffic) slice(e extent) []byte { return t.bytes[e.start : e.start+e.size] }

func (t *traffic) text(r ref) []byte { return t.slice(t.lines[r].text) }

// extentOf locates part, which is a slice of the log's text.
func (t *traffic) extentOf(part []byte) extent {
	if len(part) == 0 {
		return extent{}
	}
	return extent{int32(cap(t.bytes) - cap(part)), int32(len(part))}
}

// at returns a line's time. What the log lacks lies beyond its end.
func (t *traffic) at(r ref) micros {
	if r == none || r == afterAll {
		return forever
	}
	return t.lines[r].at
}

func (t *traffic) end() micros {
	if len(t.lines) == 0 {
		return 0
	}
	return t.lines[len(t.lines)-1].at
}

// cutOff reports whether it was the server that closed the connection.
func (t *traffic) cutOff(c *conn) bool {
	return c.closed != none && t.lines[c.closed].kind == game.Hangup
}

// left returns when a connection's player died or hung up.
func (t *traffic) left(c *conn) micros { return min(t.at(c.dead), t.at(c.closed)) }

// joined returns the earliest time at which a connection may have been let in.
func (t *traffic) joined(c *conn) micros {
	if c.hello == none {
		return -forever
	}
	return t.at(c.hello)
}

func (m micros) String() string {
	if m < second && m > -second {
		return fmt.Sprintf("%.1f ms", float64(m)/float64(millisecond))
	}
	return fmt.Sprintf("%.2f s", float64(m)/float64(second))
}

func abs[T ~int | ~int32 | ~int64 | ~float64](n T) T { return max(n, -n) }

// quantile returns the value below which that share of them lie. It sorts them.
func quantile(values []micros, share float64) micros {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)-1))]
}
