package traffic

import (
	"fmt"
	"iter"
	"math"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// Micros is a time since the start of the traffic, or a duration, in microseconds.
type Micros int64

// Some durations.
const (
	Millisecond Micros = 1000
	Second             = 1000 * Millisecond
	Forever     Micros = math.MaxInt64 / 8
)

// String writes a duration for a person.
func (m Micros) String() string {
	if m < Second && m > -Second {
		return fmt.Sprintf("%.1f ms", float64(m)/float64(Millisecond))
	}
	return fmt.Sprintf("%.2f s", float64(m)/float64(Second))
}

// untimedGap is the time that a log without times is given between two lines, so that
// "soon after" still means "a few thousand lines later".
const untimedGap Micros = 200

// A Line is one input of the traffic. It never changes, so it may be kept.
type Line struct {
	Index  int64 // Counts the inputs from 1. Notes are not counted.
	Step   int64
	Number int // Its line in a text file, or 0.
	At     Micros
	Conn   game.Conn
	Kind   game.InputKind
	Text   string // Its first bytes, exactly as they were sent.
}

// A Kind says what an [Event] means, and which of its fields are set.
type Kind uint8

// The kinds of event.
const (
	Opened    Kind = iota // A connection is first seen.
	Welcomed              // The server greets it with Text, which may be the wrong word.
	Named                 // The server will read Command as the name of a team.
	Refused               // Reply refuses that name. Command is the name.
	Admitted              // It is a player. Reply is the slot count, and Command the name, if the log has them.
	Sized                 // Reply stands where the size of the map is due.
	Watching              // It is a GUI.
	Sent                  // A player sends Command.
	Answered              // Reply answers Command. It may have the wrong form.
	Ignored               // Command will get no answer, because a later one was answered.
	Told                  // Reply is a broadcast, a push or "dead".
	Began                 // The player is told that a ritual begins. Command is its Incantation, or nil.
	Ended                 // Reply ends a ritual. The player may not have been told of its start.
	Stray                 // Reply answers nothing.
	Requested             // A GUI sends Request.
	Resolved              // It is now known how Request was answered. Line is the input that settled it.
	Announced             // A GUI is sent Sign. One input gives several if it lost a newline.
	Unknown               // A GUI is sent a line that is not of its protocol.
	Scrap                 // The last bytes in one direction made no line.
	Closed                // The connection ends. Conn.Waiting lists the commands that got no answer.
	Typed                 // Text was typed at the server's console. Conn is nil.
)

// An Event is one meaning of an input. Its Line and its Request may be kept. Everything
// else that it points to is valid only until the next input is read.
type Event struct {
	Kind    Kind
	Line    *Line
	Conn    *Conn
	Text    []byte // The line in English, without NUL bytes around it.
	Command *Command
	Reply   wire.Reply
	Request *Request
	Sign    *wire.GUILine

	Doubt     Doubt // How far the pairing of replies and commands can be trusted here.
	OutOfTurn bool  // Command is answered before an earlier one.
	Padded    bool  // The line had NUL bytes before or after it.
	Garbled   bool  // The line is misspelled, and Reply or Sign is what it seems to mean.
	Leading   bool  // Conn is the oldest open GUI, whose lines put the game in order.
	Listed    bool  // Sign is a bct in a list of the whole map.
}

// A Doubt says how far the pairing of a reply can be trusted.
type Doubt uint8

// The degrees of doubt.
const (
	Sure Doubt = iota
	// Ambiguous means that another pairing is as good. If this one shows a fault, then
	// so does every other, but perhaps at another command.
	Ambiguous
	// Adrift means that commands are missing from the log, or may have been dropped from
	// a full queue. Nothing can be concluded from the pairing.
	Adrift
)

// Unreadable stands for the number in a line that is too garbled to have one.
const Unreadable = -1 << 30

// A Command is one line from a player.
type Command struct {
	wire.Command
	Line     *Line
	Text     string // The whole line, in English.
	Serial   int    // Counts the connection's commands from 0.
	Ahead    int    // The earlier commands that were in the server's queue when it was sent.
	Heard    int    // The replies that the connection had got by then.
	Gap      Micros // Since the client's previous line.
	Split    bool   // It was written in pieces.
	Merged   bool   // It was written together with the previous line.
	AfterNUL bool   // The line before it has a NUL byte and no answer yet, so a server may read the two as one.
	Odd      bool   // It has a carriage return or unusual blanks, so a server may refuse it.
	// Foreign means that it was written in English, to a server of another language. It is then also Odd.
	Foreign bool
}

// Plain reports whether every server must understand the command.
func (c *Command) Plain() bool { return c.Flaw == wire.NoFlaw && !c.Odd }

// Runnable reports whether some server may run the command.
func (c *Command) Runnable() bool { return c.Flaw == wire.NoFlaw || c.Flaw == wire.ExtraWord }

// Fallible reports whether the rules can answer the verb with ko, however it is written.
func (c *Command) Fallible() bool {
	return c.Verb == wire.Take || c.Verb == wire.Set || c.Verb == wire.Eject || c.Verb == wire.Incantation
}

// MayFail reports whether ko is a proper answer to the command.
func (c *Command) MayFail() bool { return !c.Plain() || c.Fallible() }

// Fits reports whether a reply of that form says that the command ran.
func (c *Command) Fits(form wire.ReplyKind) bool {
	switch c.Verb {
	case wire.NoVerb:
		return false
	case wire.Look:
		return form == wire.ReplyLook
	case wire.Inventory:
		return form == wire.ReplyInventory
	case wire.ConnectNbr:
		return form == wire.ReplyNumber
	case wire.Incantation:
		return form == wire.ReplyUnderway
	default:
		return form == wire.ReplyOK
	}
}

// An Ending is the first sign that a connection gave of its end.
type Ending uint8

// The endings.
const (
	StillOpen Ending = iota
	ToldDead
	ClosedByClient
	ClosedByServer
)

// A Conn is what a reader knows about one connection. Only the reader changes it.
type Conn struct {
	ID       game.Conn
	Role     game.Role // Joining, Playing or Spectating.
	Midway   bool      // The log lacks its handshake, or the client's side of it.
	Deaf     bool      // A note says that the client does not read.
	Team     string    // As the client named it.
	Ending   Ending
	Hello    *Line // The line that named the team or GRAPHIC, if the log has it.
	Greeted  bool  // The server has sent it a line.
	WantSize bool  // The second line of the handshake is due.

	Said, Heard  int    // The commands, and the replies other than broadcasts, pushes and "dead".
	SpokeAt      Micros // When the client last sent a line, or -1.
	NextSplit    bool   // A note is waiting for the client's next line.
	NextMerged   int    // 2 if the next line begins a write of several, and 1 if it continues one.
	Names        []Command
	Commands     []Command // The latest commands, from the oldest that may still be answered.
	Turn         Turn
	Requests     []*Request
	Complaints   []Complaint
	PreviousTile wire.Point // Of the list of tiles that is being sent.
	Listing      bool

	search *search // Only in a survey.
}

// Waiting returns the commands that have no answer yet, oldest first.
func (c *Conn) Waiting() []Command {
	var waiting []Command
	for cmd := range c.Queue() {
		waiting = append(waiting, *cmd)
	}
	return waiting
}

// Queue yields the commands of [Conn.Waiting] without copying them.
func (c *Conn) Queue() iter.Seq[*Command] {
	return func(yield func(*Command) bool) {
		for serial := c.Turn.Next; serial < c.Said; serial++ {
			if c.Turn.open(serial) && !yield(c.command(serial)) {
				return
			}
		}
	}
}

func (c *Conn) command(serial int) *Command { return &c.Commands[serial-c.Said+len(c.Commands)] }

func (c *Conn) end(how Ending) {
	if c.Ending == StillOpen {
		c.Ending = how
	}
}
