// Package wire is what Zerozeroseven's clients and server say: our protocol of
// lines, and the unframed bytes of the original game.
package wire

import (
	"strconv"
	"strings"

	"example.com/rewind/game"
)

const (
	// MaxLine is the longest message that a client may send, in bytes.
	MaxLine = 1024
	// MaxPlayers is how many can play. Ids run from 1 to it.
	MaxPlayers = 256
	// MaxShields is how many shields in a row a player may raise.
	MaxShields = 3
	// Keys fire at the opponents. See [Targets].
	Keys = "1234567890qwertyuiop"
)

// What a client may send, besides a [Choice].
const (
	Join  = "join" // NAME
	Ready = "ready"
	Quit  = "quit"
	Final = "final" // Ends a choice that will not be changed.
)

// What the server sends, and the words that follow.
const (
	Welcome = "zerozeroseven"
	You     = "id"     // ID
	Seat    = "player" // ID ready|waiting NAME
	Left    = "left"   // ID
	Start   = "start"  // MILLISECONDS
	Round   = "round"  // ROUND MILLISECONDS loaded|empty|dead SHIELDS
	Chosen  = "chosen" // CHOICE
	Seven   = "seven"  // ROUND
	Did     = "did"    // ID CHOICE
	Died    = "died"   // ID
	Alive   = "alive"  // ID...
	Holds   = "holds"  // ID loaded|empty|dead SHIELDS
	Over    = "over"   // winner ID | draw ID... | nobody
	Error   = "error"  // WORDS...
)

// The states of a gun, and its owner.
const (
	Loaded = "loaded"
	Empty  = "empty"
	Dead   = "dead"
)

// An Action is what a player does in a round.
type Action uint8

// The actions. None is that of a player who has not chosen.
const (
	None Action = iota
	Load
	Shield
	Fire
)

var actionNames = [...]string{"none", "load", "shield", "fire"}

// String returns the action's word.
func (a Action) String() string { return actionNames[a] }

// A Choice is an action, and for Fire its target.
type Choice struct {
	Action Action
	Target game.Player
}

// String returns the choice as it goes on the wire.
func (c Choice) String() string {
	if c.Action == Fire {
		return "fire " + strconv.Itoa(int(c.Target))
	}
	return c.Action.String()
}

// ParseChoice reads "load", "shield" or "fire ID". The id need not be anybody's.
func ParseChoice(words []string) (Choice, bool) {
	switch {
	case len(words) == 1 && words[0] == Load.String():
		return Choice{Action: Load}, true
	case len(words) == 1 && words[0] == Shield.String():
		return Choice{Action: Shield}, true
	case len(words) == 2 && words[0] == Fire.String():
		id, err := strconv.ParseUint(words[1], 10, 31)
		return Choice{Fire, game.Player(id)}, err == nil
	}
	return Choice{}, false
}

// Words cuts a line at spaces, tabs and carriage returns.
func Words(line []byte) []string {
	return strings.FieldsFunc(string(line), func(r rune) bool { return r == ' ' || r == '\t' || r == '\r' })
}

// A Hand is what a player has to act with.
type Hand struct {
	Loaded  bool
	Shields int
}

// Fresh is the hand that a player starts with.
var Fresh = Hand{Shields: MaxShields}

// Allows reports whether the hand can take an action.
func (h Hand) Allows(a Action) bool {
	return a == Load || a == Shield && h.Shields > 0 || a == Fire && h.Loaded
}

// After returns the hand after an action that it allows.
func (h Hand) After(a Action) Hand {
	if a == Shield {
		return Hand{h.Loaded, max(h.Shields-1, 0)}
	}
	return Hand{a != Fire, MaxShields}
}

// Random picks evenly among the actions that the hand allows, and then among
// the targets, of which there is at least one.
func (h Hand) Random(targets []game.Player, dice game.Dice) Choice {
	var allowed []Action
	for _, a := range [...]Action{Load, Shield, Fire} {
		if h.Allows(a) {
			allowed = append(allowed, a)
		}
	}
	c := Choice{Action: allowed[dice.Draw("bot-action", len(allowed))]}
	if c.Action == Fire {
		c.Target = targets[dice.Draw("bot-target", len(targets))]
	}
	return c
}
