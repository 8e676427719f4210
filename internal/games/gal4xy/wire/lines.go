package wire

import (
	"errors"
	"strconv"
	"strings"
)

// MaxLine is the longest line that a client may send, in bytes.
const MaxLine = 1024

// What a client may send, and the words that follow. ROW COL is written AT.
const (
	Join    = "join"    // NAME
	Rejoin  = "rejoin"  // KEY
	Symbol  = "symbol"  // CHARACTER
	Dumb    = "dumb"    // Gives up learning from defeats, as the dumb AI does.
	Move    = "move"    // AT AT SHIPS [TYPE]
	Auto    = "auto"    // AT
	Build   = "build"   // AT SHIPS [TYPE]
	Produce = "produce" // AT TYPE
	End     = "end"     // [TURN]
	Look    = "look"
	Cheat   = "cheat"
	Quit    = "quit"
)

// What the server sends.
const (
	Welcome = "gal4xy"  // SEATS TURNS OPTION...
	You     = "seat"    // SEAT KEY
	Player  = "player"  // SEAT SYMBOL present|absent|out NAME
	Left    = "left"    // SEAT
	OK      = "ok"      // WORDS...
	Refused = "refused" // CAUSE WORDS...
	Error   = "error"   // WORDS...

	// Notices of the turn just resolved.

	Built  = "built"  // AT SHIPS TYPE
	Gained = "gained" // AT INCOME
	Lost   = "lost"   // AT
	Bonus  = "bonus"  // AT AMOUNT [AT]
	Battle = "battle" // AT WINNER (SEAT POWER)...
	Out    = "out"    // SEAT
	Over   = "over"   // TURN WINNER...

	// A position, which replaces the last.

	Position = "position"
	Map      = "map"      // ROW CELLS
	Home     = "home"     // AT
	Treasury = "treasury" // CREDITS
	Owned    = "planet"   // AT INCOME STOCK auto|manual TYPE [ORE TEMPERATURE GRAVITY]
	Queued   = "queued"   // AT SHIPS TYPE
	Stays    = "fleet"    // AT SHIPS TYPE
	Sent     = "sent"     // AT SHIPS TYPE
	Turn     = "turn"     // TURN MILLISECONDS

	// The cheat view.

	Truth = "truth" // home|planet|fleet|sent AT SEAT SHIPS
)

// The cells of a map line, besides the owner's seat as a digit.
const (
	Unexplored = '?'
	Tied       = 'x' // Unexplored, after a tie there.
	Void       = '.'
	Unowned    = 'o'
)

// A Line is the words of one line, from either side.
type Line []string

// ParseLine cuts a line at spaces, tabs and carriage returns.
func ParseLine(text string) Line {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == '\t' || r == '\r' })
}

// Word returns a word, or "" if the line is shorter.
func (l Line) Word(i int) string {
	if i < len(l) {
		return l[i]
	}
	return ""
}

// Rest returns the words from one on.
func (l Line) Rest(i int) string { return strings.Join(l[min(i, len(l)):], " ") }

// Int returns a word as a number, limited to 32 bits. It returns 0 if the word is not a number.
func (l Line) Int(i int) int {
	n, _ := strconv.ParseInt(l.Word(i), 10, 32)
	return int(n)
}

// Numbers reports whether the words from one up to another are all integers.
func (l Line) Numbers(from, to int) bool {
	for i := from; i < to; i++ {
		if _, err := strconv.ParseInt(l.Word(i), 10, 32); errors.Is(err, strconv.ErrSyntax) {
			return false
		}
	}
	return true
}

// At returns the sector of a word and the next, or Nowhere.
func (l Line) At(i int) Sector {
	if !l.Numbers(i, i+2) {
		return Nowhere
	}
	return At(l.Int(i), l.Int(i+1))
}

// Seat returns a word as a seat, or 0.
func (l Line) Seat(i int) int {
	if n := l.Int(i); n >= 1 && n <= MaxSeats {
		return n
	}
	return 0
}
