package game

import "math"

// Time is machine time: an integer, from 0, that the machine is told and never reads.
type Time int64

// Never is when no timer is due.
const Never Time = math.MaxInt64

// A Conn numbers a connection, from 1 in order of arrival. It is not a player.
type Conn int32

// Terminal stands for the server's console. What is sent to it is printed.
const Terminal Conn = 0

// A Player is a player's number as the game's users know it.
type Player int32

// Nobody is the absence of a player.
const Nobody Player = -1

// A Machine is one running game. It is used by one goroutine at a time.
type Machine interface {
	// Step applies one input, or fires the one timer that is due, at now. Time
	// never falls. Every timer due at or before an input's time fires first.
	// Equal machines given equal inputs and draws write equal output. Step
	// ignores kinds of input that it has no use for and connections that it has
	// closed, and no input makes it panic.
	Step(now Time, in Input, dice Dice, out *Output)
	// Due returns the time of the next timer, or Never. It is called at every step.
	Due() Time
	// Status sums up the game. It is called at every step.
	Status() Status
	// Client says what a connection is to the game.
	Client(conn Conn) Client
	// Snapshot appends the whole state to dst. The encoding is canonical: equal
	// states give equal bytes, on every platform and in every release that has
	// this revision of the rules.
	Snapshot(dst []byte) []byte
	// Restore replaces the whole state. It keeps no reference to the snapshot,
	// which may come from a file and so be anything.
	Restore(snapshot []byte) error
	// State returns the root of the state tree.
	State() Node
}

// Status sums up a game.
type Status struct {
	// Turn is the counter that people use, as of the last step. It never falls.
	Turn int64
	// Rate is the machine time that passes in one second: 0 while the game is
	// paused, and in a game with no clock.
	Rate int64
	// Over is set once the game is decided, and Winner unless nobody won.
	Over   bool
	Winner string
	// Quit asks the server to stop.
	Quit bool
}

// A Role is what a connection does in a game.
type Role uint8

// The roles.
const (
	Gone       Role = iota // Closed, or never opened.
	Joining                // Has not said what it is yet.
	Playing                // Plays.
	Spectating             // Watches.
)

// Client is what a connection is to the game.
type Client struct {
	Role   Role
	Player Player // Meaningful when Role is Playing; Nobody if an observer cannot tell.
	Team   string // The team, or the player's name in a game without teams.
	// Waiting means that the next move is the server's: the client awaits a
	// reply or another player. The lockstep clock runs while all are waiting.
	Waiting bool
	// Resigned means that the player has thrown away what keeps it in the game.
	// The lockstep clock waits for it only briefly.
	Resigned bool
}

// An InputKind says what happened. The values are part of the file format.
type InputKind uint8

// The kinds of input.
const (
	Timer      InputKind = 0 // The timer that was due fires.
	Connect    InputKind = 1 // A connection opens.
	Message    InputKind = 2 // A client sent one message; a line comes without its newline.
	Disconnect InputKind = 3 // A client hung up or, if Data gives a reason, was cut off.
	Console    InputKind = 4 // A line was typed at the server.
	Partial    InputKind = 5 // A client's last bytes, which made no whole message.
	// Takeover says that another program now speaks on this connection, and has
	// seen only its handshake: drop the commands that still await a reply.
	Takeover InputKind = 6

	// Only observers see these.

	Reply        InputKind = 7 // The server sent one message.
	ReplyPartial InputKind = 8 // The server's last bytes, which made no whole message.
	Hangup       InputKind = 9 // The server closed the connection.
)

var inputNames = [...]string{
	"timer", "connect", "message", "disconnect", "console", "partial", "takeover",
	"reply", "reply-partial", "hangup",
}

// String returns the kind's name in lower case.
func (k InputKind) String() string {
	if int(k) < len(inputNames) {
		return inputNames[k]
	}
	return "unknown"
}

// An Input is the cause of one step. Data is read-only, and valid only during the call.
type Input struct {
	Kind InputKind
	Conn Conn
	Data []byte
}

// A Nursery is a machine in which seats appear during the game, as Zappy's eggs do.
type Nursery interface {
	// Vacancies returns how many more connections the team could seat now; for
	// the team "", all teams together.
	Vacancies(team string) int
}

// A House is a machine that holds several rooms, each with a game of its own.
type House interface {
	// Rooms lists the rooms' names in order of creation.
	Rooms() []string
	// Focus makes State and Status speak of that room, whenever it exists. It is
	// no part of the state: it survives Restore, and changes no step.
	Focus(room string)
}
