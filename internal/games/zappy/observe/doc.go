// Package observe follows a Zappy game from the traffic of somebody else's server.
//
// Package traffic says what each line means: who is who, which reply answers which
// command, and the server's language, axes and speed. This package keeps the world.
// A [Survey] reads the capture first, and settles what only later lines give away. An
// [Observer] then rebuilds the world step by step, and emits the events that our own
// rules would have. While a capture grows, [Survey.Revised] says from which step an
// observer must run again.
//
// One GUI connection orders the world. Order between connections is uncertain,
// so what only a player's connection shows (a ko, a Look) waits until the GUI has
// announced everything that players had been told before it. Where no GUI is
// attached, or the server never announces a kind of event, replies stand in.
//
// Nothing is guessed: what the lines do not tell is [view.Unknown]. No input
// makes either pass panic, and both have bounded memory, apart from a few bytes
// for each connection.
package observe

// Bounds on what a capture can make us keep.
const (
	maxPlayers  = 1 << 14
	maxEggs     = 1 << 17
	maxRituals  = 1 << 12
	maxTeams    = 1 << 10
	maxBacklog  = 1 << 12 // Replies that wait for the GUI.
	maxHeldLine = 1 << 14 // The bytes of such a reply that is worth keeping.
	maxHints    = 1 << 18
	maxCount    = 1 << 24 // Of one resource in one place.
)

// lag is how far apart, in microseconds, a reply and the GUI's line about the
// same thing may be read. TCP's delayed acknowledgement alone makes 40 ms.
const lag = 500_000
