package game

import (
	"encoding/binary"
	"iter"
	"math"
)

const (
	sendHeader = 8              // A connection and a length, 32 bits each.
	closeMark  = math.MaxUint32 // In place of a length: the connection closes.
)

// Output collects what one step sends and emits. Once its buffers have grown
// it allocates nothing. The zero value is ready for use.
type Output struct {
	// Events are those emitted since the last Reset.
	Events []Event
	// Mute discards events, for a caller that will not read them. Rules may test
	// it to skip preparing an event, and must not let it change anything else.
	Mute bool

	sends []byte
	last  int // Where the latest send begins.
}

// Reset empties the output for the next step.
func (o *Output) Reset() {
	o.Events, o.sends, o.last = o.Events[:0], o.sends[:0], 0
}

// Begin starts a send. Append whole messages, as they go on the wire (a line
// with its newline), to the slice returned, then give it to End before using
// the output again.
func (o *Output) Begin(to Conn) []byte {
	o.last = len(o.sends)
	return binary.LittleEndian.AppendUint64(o.sends, uint64(uint32(to)))
}

// End finishes the send that Begin started.
func (o *Output) End(b []byte) {
	binary.LittleEndian.PutUint32(b[o.last+4:], uint32(len(b)-o.last-sendHeader))
	o.sends = b
}

// Send sends whole messages, as they go on the wire.
func (o *Output) Send(to Conn, wire string) {
	o.End(append(o.Begin(to), wire...))
}

// Repeat sends the bytes of the latest send to one more connection.
func (o *Output) Repeat(to Conn) {
	wire := o.sends[o.last+sendHeader:][:binary.LittleEndian.Uint32(o.sends[o.last+4:])]
	o.End(append(o.Begin(to), wire...))
}

// Close hangs up once all that was sent has been written. No Disconnect follows.
func (o *Output) Close(conn Conn) {
	o.sends = binary.LittleEndian.AppendUint64(o.sends, uint64(uint32(conn))|closeMark<<32)
}

// Emit reports an event, unless the output is mute.
func (o *Output) Emit(e Event) {
	if !o.Mute {
		o.Events = append(o.Events, e)
	}
}

// A Send is bytes for one connection, or the order to close it.
type Send struct {
	To    Conn
	Wire  []byte // Valid until the output is reset.
	Close bool
}

// Sends yields the sends and closes in order.
func (o *Output) Sends() iter.Seq[Send] {
	return func(yield func(Send) bool) {
		for b := o.sends; len(b) >= sendHeader; {
			send := Send{To: Conn(binary.LittleEndian.Uint32(b))}
			size := binary.LittleEndian.Uint32(b[4:])
			b = b[sendHeader:]
			if send.Close = size == closeMark; !send.Close {
				send.Wire, b = b[:size:size], b[size:]
			}
			if !yield(send) {
				return
			}
		}
	}
}

// Encoded returns the sends and closes in the canonical form that a journal digests.
func (o *Output) Encoded() []byte { return o.sends }

// An Event is something that happened in a step, for people and tools to read.
// Events are computed again at each replay and are never stored.
type Event struct {
	Kind   string // A constant in lower case with hyphens: "take", "ritual-start".
	Player Player // Who acted, or Nobody.
	Other  Player // Who was acted on, or Nobody.
	Team   string // Player's team, or its name in a game without teams.
	Room   string // Set only by a [House].
	Place  Place
	Mark   Mark
	Args   [4]int32 // Numbers whose meaning the kind gives.
	// Text tells the event in a few words; in the events of a [Describer], it is
	// whatever text Describe needs.
	Text string
}

// A Place is where on the board something is. The zero value is nowhere.
type Place struct {
	X, Y  int32
	Known bool
}

// At returns the place (x, y).
func At(x, y int) Place { return Place{X: int32(x), Y: int32(y), Known: true} }

// A Mark says how much an event matters.
type Mark uint8

// The marks.
const (
	Routine Mark = iota // Happens all the time.
	Notable             // Deserves a marker on a timeline.
	Setback             // Notable, and bad for its player.
	// Milestone is progress whose first time a match reports for each team, under
	// the name made of its Kind and Args[0]: "level 3".
	Milestone
)
