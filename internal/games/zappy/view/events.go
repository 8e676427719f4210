package view

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// The kinds of event. Unless a kind says otherwise, Player is who acted, Team is
// that player's team, Place is its tile after the event, Other is Nobody and the
// mark is Routine. A list in brackets gives Args. An observer puts [Unknown] for
// a number that it cannot tell, and leaves out events that it cannot see.
//
// Every change to a tile's stock is one of Take, Set, Refill, Consume and
// TileSet, whose Args begin alike: resource, the tile's count afterwards, change.
// Every change to who is on a tile is one of Join, Move, Pushed, Teleport,
// Starved and Death.
const (
	// Events about a command have [verb, object, time units that it costs,
	// reason], and its line in Text: tidied, or as sent if it is flawed.
	CommandReceived = "command"         // It joins the queue.
	CommandStarted  = "command-started" // It reaches the head of the queue.
	CommandDropped  = "command-dropped" // It gets no answer: QueueFull or TakenOver. Setback.
	CommandRefused  = "command-refused" // It is answered ko; an Incantation gives RitualRefused instead.

	Look      = "look"        // [facing, level]
	Inventory = "inventory"   // [food]
	Slots     = "connect-nbr" // [the answer]
	Take      = "take"        // [resource, on the tile, -1, in the inventory]
	Set       = "set"         // [resource, on the tile, +1, in the inventory]
	Move      = "move"        // [x before, y before, facing]
	Turn      = "turn"        // [facing, facing before]
	Broadcast = "broadcast"   // [listeners]; Text is the message. Player is Nobody for the console.
	Fork      = "fork"        // A Fork starts.

	// Eject has [players pushed, eggs destroyed, facing]. A Pushed for each
	// victim and an EggDestroyed for each egg follow it.
	Eject = "eject"
	// Pushed has the ejector in Player, the victim in Other and the victim's new
	// tile in Place: [x before, y before, the K that it is told, ejector's facing].
	Pushed       = "pushed"
	EggLaid      = "egg"           // [egg]; Player is Nobody for the server's own; Team is the egg's.
	EggDestroyed = "egg-destroyed" // [egg]; Player is the ejector.

	Refill = "refill" // One item lands: [resource, on the tile, +1]. An observer may report more at once.

	Join        = "join"         // [connection, egg, facing, level]
	JoinRefused = "join-refused" // [connection, _, _, reason]; Player is Nobody; Text is the line.
	Spectator   = "spectator"    // [connection] became a GUI.
	Meal        = "meal"         // [food left]
	Starved     = "starved"      // [level, ritual that it was in or Unknown, commands lost, Hunger]. Setback.
	Death       = "death"        // Any other end, with the same Args; Text says why it was cut off. Notable.

	// RitualRefused has [_, level, free players of that level on the tile,
	// reason]; the reason is the first of TopLevel, FewPlayers and FewStones
	// that holds. Setback.
	RitualRefused = "ritual-refused"
	// RitualStart has [ritual, level before, members], and the caller in Player.
	// A RitualMember follows for each member, the caller too. Notable.
	RitualStart  = "ritual-start"
	RitualMember = "ritual-member" // [ritual, level before]; Other is the caller.
	// RitualEnd is a success: [ritual, level before, members who rise]. Player is
	// the caller, alive or not, and Place the ritual's tile. Consume, Level and
	// RitualMissed follow it. Notable.
	RitualEnd = "ritual-end"
	// RitualFailed is like RitualEnd, with [ritual, level before, members present,
	// FewPlayers or else FewStones]. RitualMissed follows it. Setback.
	RitualFailed = "ritual-failed"
	RitualMissed = "ritual-missed" // A living member is told ko: [ritual, level before]; Other is the caller.
	Consume      = "consume"       // [resource, on the tile, -amount, ritual]; Player and Place as in RitualEnd.
	Level        = "level"         // [level, level before, ritual or Unknown for the console]. Milestone.

	// The console's changes. The player is the one changed.
	Console      = "console"       // Any line typed, in Text; what it does follows. Notable.
	TileSet      = "tile-set"      // [resource, on the tile, change]
	InventorySet = "inventory-set" // [resource, in the inventory, change]
	Teleport     = "teleport"      // [x before, y before, facing]

	Speed   = "speed"   // [f, f before, the GUI's connection or 0]. Notable.
	Message = "message" // The server said Text to GUIs.
	Win     = "win"     // The game ends: [_, _, _, SixAtTop or TimeUp]; Team won, if any. Notable.
)

// A Reason says why something happened. It is always in Args[3].
type Reason int32

// The reasons. Those of a flawed command equal its [wire.Flaw].
const (
	NoReason      = Reason(wire.NoFlaw)
	EmptyLine     = Reason(wire.EmptyLine)
	UnknownWord   = Reason(wire.UnknownWord)
	MissingWord   = Reason(wire.MissingWord)
	ExtraWord     = Reason(wire.ExtraWord)
	UnknownObject = Reason(wire.UnknownObject)
	NulByte       = Reason(wire.NulByte)
)

// The other reasons.
const (
	NotOnTile      Reason = Reason(wire.Flaws) + iota // Take.
	NotCarried                                        // Set.
	NothingToEject                                    // Eject.
	NoRoom                                            // Take, Set or Fork beyond a limit of our server.
	QueueFull                                         // A command beyond the tenth.
	TakenOver                                         // Another program took the connection.
	NoSuchTeam                                        // Joining.
	NoEgg                                             // Joining.
	GameOver                                          // Joining.
	Hunger                                            // Death.
	HungUp                                            // Death: the client closed its connection.
	CutOff                                            // Death: the server closed it.
	Killed                                            // Death, by the console.
	TopLevel                                          // Ritual.
	FewPlayers                                        // Ritual.
	FewStones                                         // Ritual.
	SixAtTop                                          // Win.
	TimeUp                                            // Win, under --match_duration.
	reasons
)

var reasonWords = [reasons]string{
	NoReason: "no reason is known", EmptyLine: "the line is empty", UnknownWord: "there is no such command",
	MissingWord: "a word is missing", ExtraWord: "it has too many words", UnknownObject: "there is no such object",
	NulByte: "it holds a NUL byte", NotOnTile: "the tile has none", NotCarried: "the player carries none",
	NothingToEject: "nobody else and no egg is on the tile", NoRoom: "there is no room for one more",
	QueueFull: "ten commands were already waiting", TakenOver: "another program took over",
	NoSuchTeam: "there is no such team", NoEgg: "the team has no egg", GameOver: "the game is over",
	Hunger: "starved", HungUp: "disconnected", CutOff: "was cut off", Killed: "was killed from the console",
	TopLevel: "level 8 is the highest", FewPlayers: "too few players", FewStones: "stones are missing",
	SixAtTop: "six players are at level 8", TimeUp: "time is up",
}

// String gives the reason in a few words.
func (r Reason) String() string {
	if r < 0 || r >= reasons {
		r = NoReason
	}
	return reasonWords[r]
}

// ReasonOf returns the reason in an event whose kind has one.
func ReasonOf(e game.Event) Reason { return Reason(e.Args[3]) }

// CommandOf returns the command in an event about one.
func CommandOf(e game.Event) wire.Command {
	cmd := wire.Command{Verb: wire.Verb(e.Args[0]), Object: wire.Resource(e.Args[1])}
	if reason := ReasonOf(e); reason > 0 && reason < Reason(wire.Flaws) {
		cmd.Flaw = wire.Flaw(reason)
	}
	return cmd
}

// CommandArgs returns the Args of an event about a command. With NoReason, they
// hold the command's flaw.
func CommandArgs(cmd wire.Command, reason Reason) [4]int32 {
	if reason == NoReason {
		reason = Reason(cmd.Flaw)
	}
	return [4]int32{int32(cmd.Verb), int32(cmd.Object), int32(cmd.Cost()), int32(reason)}
}

// PlaceOf returns a tile as an event's place, which for Nowhere is not known.
func PlaceOf(at wire.Point) game.Place {
	if at.X < 0 || at.Y < 0 {
		return game.Place{}
	}
	return game.At(at.X, at.Y)
}

// PointOf is the inverse of [PlaceOf].
func PointOf(place game.Place) wire.Point {
	if !place.Known {
		return Nowhere
	}
	return wire.Point{X: int(place.X), Y: int(place.Y)}
}

// MarkOf returns the mark that events of a kind carry.
func MarkOf(kind string) game.Mark {
	switch kind {
	case CommandDropped, Starved, RitualRefused, RitualFailed:
		return game.Setback
	case Death, RitualStart, RitualEnd, Console, Speed, Win:
		return game.Notable
	case Level:
		return game.Milestone
	}
	return game.Routine
}
