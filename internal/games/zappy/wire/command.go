package wire

import (
	"bytes"
	"math"
)

// A Verb is the first word of a player's command. The values are part of snapshots.
type Verb uint8

// The verbs.
const (
	NoVerb Verb = iota // An unknown word, or none.
	Forward
	Right
	Left
	Look
	Inventory
	Broadcast
	ConnectNbr
	Fork
	Eject
	Take
	Set
	Incantation
	// Verbs is their number.
	Verbs
)

var verbNames = [Verbs]string{
	"", "Forward", "Right", "Left", "Look", "Inventory", "Broadcast",
	"Connect_nbr", "Fork", "Eject", "Take", "Set", "Incantation",
}

var verbCosts = [Verbs]int{
	Forward: 7, Right: 7, Left: 7, Look: 7, Inventory: 1, Broadcast: 7,
	Fork: 42, Eject: 7, Take: 7, Set: 7, Incantation: RitualUnits,
}

// String returns the verb as it is sent, and "" for NoVerb.
func (v Verb) String() string {
	if v < Verbs {
		return verbNames[v]
	}
	return ""
}

// Cost returns the time units that a well-formed command takes.
func (v Verb) Cost() int { return verbCosts[v] }

// A Flaw is the reason that a line is not a valid command. The values are part of snapshots.
type Flaw uint8

// The flaws.
const (
	NoFlaw        Flaw = iota // None.
	EmptyLine                 // Nothing but blanks.
	UnknownWord               // Wrong case included.
	MissingWord               // Take, Set or Broadcast alone.
	ExtraWord                 // More words than the verb takes.
	UnknownObject             // Take or Set of something that is no resource.
	NulByte                   // In the text of a broadcast.
	// Flaws is their number.
	Flaws
)

// A Command is a parsed line from a player.
type Command struct {
	Verb   Verb
	Object Resource // Of Take and Set.
	Flaw   Flaw     // A flawed command is answered ko.
}

// ParseCommand reads a player's line, and returns a broadcast's text beside it.
// Blanks around the words and a final carriage return are ignored.
func ParseCommand(line []byte) (cmd Command, text []byte) {
	switch string(line) { // Most lines are one of a few, and need not be taken apart.
	case "Forward":
		return Command{Verb: Forward}, nil
	case "Look":
		return Command{Verb: Look}, nil
	case "Take food":
		return Command{Verb: Take}, nil
	}
	word, rest := Word(Trim(line))
	switch cmd.Verb = parseVerb(word); cmd.Verb {
	case NoVerb:
		if cmd.Flaw = UnknownWord; len(word) == 0 {
			cmd.Flaw = EmptyLine
		}
	case Broadcast:
		switch {
		case len(rest) == 0:
			cmd.Flaw = MissingWord
		case bytes.IndexByte(rest, 0) >= 0:
			cmd.Flaw = NulByte
		default:
			text = rest
		}
	case Take, Set:
		var known bool
		if cmd.Object, known = ParseResource(rest); !known {
			cmd.Object, cmd.Flaw = objectFlaw(rest)
		}
	default:
		if len(rest) > 0 {
			cmd.Flaw = ExtraWord
		}
	}
	return cmd, text
}

func objectFlaw(words []byte) (Resource, Flaw) {
	word, _ := Word(words)
	object, known := ParseResource(word)
	switch {
	case known:
		return object, ExtraWord
	case len(word) == 0:
		return 0, MissingWord
	}
	return 0, UnknownObject
}

func parseVerb(word []byte) Verb {
	switch string(word) {
	case "Forward":
		return Forward
	case "Right":
		return Right
	case "Left":
		return Left
	case "Look":
		return Look
	case "Inventory":
		return Inventory
	case "Broadcast":
		return Broadcast
	case "Connect_nbr":
		return ConnectNbr
	case "Fork":
		return Fork
	case "Eject":
		return Eject
	case "Take":
		return Take
	case "Set":
		return Set
	case "Incantation":
		return Incantation
	}
	return NoVerb
}

// Cost returns the time units that the command takes. A flawed one costs what
// its verb does, except that a flawed Fork or Incantation is free.
func (c Command) Cost() int {
	if c.Flaw != NoFlaw && (c.Verb == Fork || c.Verb == Incantation) {
		return 0
	}
	return verbCosts[c.Verb]
}

var objectLines = func() (lines [2][Resources]string) {
	for r := range Resources {
		lines[0][r], lines[1][r] = "Take "+r.String(), "Set "+r.String()
	}
	return lines
}()

// String returns the line of a well-formed command, less a broadcast's text. It does not allocate.
func (c Command) String() string {
	if (c.Verb == Take || c.Verb == Set) && c.Flaw == NoFlaw && c.Object < Resources {
		return objectLines[c.Verb-Take][c.Object]
	}
	return c.Verb.String()
}

func blank(b byte) bool { return b == ' ' || b == '\t' }

// Trim drops a final carriage return, and the blanks at both ends of a line.
func Trim(line []byte) []byte {
	if n := len(line); n > 0 && line[n-1] == '\r' {
		line = line[:n-1]
	}
	for len(line) > 0 && blank(line[len(line)-1]) {
		line = line[:len(line)-1]
	}
	return skipBlanks(line)
}

func skipBlanks(text []byte) []byte {
	for len(text) > 0 && blank(text[0]) {
		text = text[1:]
	}
	return text
}

// Word splits text, which must not start with a blank, into its first word and the rest without leading blanks.
func Word(text []byte) (word, rest []byte) {
	for i, b := range text {
		if blank(b) {
			return text[:i], skipBlanks(text[i+1:])
		}
	}
	return text, nil
}

// Number reads a word that is a decimal integer of 32 bits, perhaps negative.
func Number(word []byte) (int, bool) {
	sign := 1
	if len(word) > 0 && word[0] == '-' {
		sign, word = -1, word[1:]
	}
	var n int64
	for _, b := range word {
		if n = n*10 + int64(b-'0'); b-'0' > 9 || n > math.MaxInt32 {
			return 0, false
		}
	}
	return sign * int(n), len(word) > 0
}
