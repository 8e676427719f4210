package wire

import "bytes"

// MaxLine is the longest line that a client may send, in bytes.
const MaxLine = 4096

// What a client may send. Move and Golden take X and Y; Join takes a name.
const (
	Join   = "join"
	Move   = "move"
	Golden = "golden"
	Pass   = "pass"
	Board  = "board"
	Quit   = "quit"
)

// What the server sends, and the numbers or words that follow.
const (
	Welcome = "gamma"   // WIDTH HEIGHT PLAYERS AREAS
	You     = "player"  // PLAYER
	Seat    = "seat"    // PLAYER NAME
	Left    = "left"    // PLAYER
	Turn    = "turn"    // PLAYER BUSY FREE GOLDEN-POSSIBLE
	Moved   = "moved"   // PLAYER X Y
	Took    = "took"    // PLAYER X Y
	Passed  = "passed"  // PLAYER
	Field   = "field"   // PLAYER X Y
	Row     = "row"     // TEXT
	Refused = "refused" // CAUSE WORDS...
	Error   = "error"   // WORDS...
	Over    = "over"    // WINNER...
)

// A Line is one line of the network protocol, from either side.
type Line struct {
	Word  string
	Rest  string // What follows the word, without white space at either end.
	Args  [4]uint32
	Count int // How many numbers the rest consists of, or -1 if it is anything else.
}

// ParseLine reads a line of the network protocol.
func ParseLine(text []byte) Line {
	const spaces = " \t\v\f\r"
	text = bytes.Trim(text, spaces)
	end := 0
	for end < len(text) && !isSpace(text[end]) {
		end++
	}
	line := Line{Word: string(text[:end]), Rest: string(bytes.Trim(text[end:], spaces))}
	var ok bool
	if line.Count, ok = numbers(text[end:], &line.Args); !ok {
		line.Count = -1
	}
	return line
}
