package inspect

import (
	"context"

	"example.com/rewind/game"
	"example.com/rewind/replay"
)

// A TextMapper is a game that can draw its board as text.
type TextMapper interface {
	// TextMap returns lines for a terminal that is 80 columns wide. If the board is too
	// large for that, it shows the part around focus or, if focus is not set, around the
	// board's origin.
	TextMap(m game.Machine, focus game.Place) string
}

// A PlayerDescriber is a game that can describe what one player knows and is doing.
type PlayerDescriber interface {
	// DescribePlayer describes the player at the given step. It creates its own cursors.
	DescribePlayer(ctx context.Context, rec *replay.Recording, step int64, player game.Player) (string, error)
}

// A ReplyPairer is a game that matches replies to commands itself. A game needs it if
// a message from the server does not always answer the oldest unanswered command.
type ReplyPairer interface {
	// Pairing returns a new Pairing for one connection.
	Pairing() Pairing
}

// A Pairing matches one connection's replies with its commands.
type Pairing interface {
	// Asked is called with each message from the client, and the step in which it arrived.
	Asked(msg []byte, step *replay.Step)
	// Told is called with each message from the server. It returns the step number of the
	// command that the message answers, or false if it answers none.
	Told(msg []byte, step *replay.Step) (command int64, ok bool)
}

// A CommandComparer is a game in which the same command can be written in different
// ways.
type CommandComparer interface {
	// SameCommand reports whether a live client's message has the same effect as a
	// recorded message.
	SameCommand(recorded, live []byte) bool
}
