package server

import (
	"time"

	"example.com/rewind/game"
)

// A Program is what runs behind some sockets, with all its processes and threads.
// The lockstep clock looks at it to learn whether a late move is still coming.
// Sockets of one program must have equal values, so it is usually a pointer.
//
// A program in another network namespace should also have the method SocketDiag() *os.File, which
// returns a sock_diag socket of that namespace. The clock asks it what the program has read.
type Program interface {
	// Activity says what the program is doing now, and how much processor time it has used.
	Activity() (activity Activity, cpu time.Duration)
}

// An Activity is what a program is doing.
type Activity uint8

// The activities.
const (
	Unseen    Activity = iota // The system does not tell.
	Computing                 // A thread is running, or is waiting for a processor.
	Sleeping                  // It waits for a timer, and does not listen for input.
	Polling                   // It waits for input, and for a timer too.
	Spinning                  // It waits for input in a busy loop.
	Blocked                   // Only input can wake it.
)

// A Timing says how one player used its time on the lockstep clock.
type Timing struct {
	Player game.Player
	Conn   game.Conn
	Team   string
	// Slowest is the longest real time that the player took for a move, and SlowestAt the turn of that move.
	Slowest   time.Duration
	SlowestAt int64
	// Lost counts the turns that passed while the player was preparing a move.
	Lost int64
	// Left says that the player hung up in a game that was not over, and Silent that it never
	// made its last move. Neither is set for a player that had resigned.
	Left, Silent bool
	// LastAt is the turn in which the player left, or from which it was silent.
	LastAt int64
}
