package inspect

import (
	"context"

	"example.com/rewind/game"
	"example.com/rewind/replay"
)

// A TextMapper is a game that can draw its board as text.
type TextMapper interface {
	// TextMap returns lines for a terminal 80 columns wide. A board too large
	// for that is shown around the focus, or around its origin if that is nowhere.
	TextMap(m game.Machine, focus game.Place) string
}

// A PlayerDescriber is a game that can tell what one player knows and is doing.
type PlayerDescriber interface {
	// DescribePlayer describes the player as of a step, using cursors of its own.
	DescribePlayer(ctx context.Context, rec *replay.Recording, step int64, player game.Player) (string, error)
}

// A ReplyPairer is a game in which not every message from the server answers the
// oldest unanswered command.
type ReplyPairer interface {
	// Pairing begins to follow one connection.
	Pairing() Pairing
}

// A Pairing matches one connection's replies with its commands.
type Pairing interface {
	// Asked is told of a client's message, and of the step that it made.
	Asked(msg []byte, step *replay.Step)
	// Told is told of a server's message. It returns the number of the step of the
	// command that this answers, or false for a message that came unasked.
	Told(msg []byte, step *replay.Step) (command int64, ok bool)
}

// A CommandComparer is a game in which different bytes can be the same command.
type CommandComparer interface {
	// SameCommand reports whether a live client's message does what a recorded one did.
	SameCommand(recorded, live []byte) bool
}
