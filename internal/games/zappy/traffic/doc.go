// Package traffic reads the lines of somebody else's Zappy server and of its clients.
// It is the only package that works out what those lines mean as a conversation.
// It judges nothing, and it keeps no map.
//
// Both of its parts work as lines arrive, in bounded memory:
//
//   - A [Reader] turns each line into [Event] values: which connection is a player and
//     which is a GUI, which reply answers which command, and which line answers which
//     request. It removes the quirks of a server from the lines, such as a NUL byte after
//     each one. Its whole state can be saved and restored.
//   - A [Survey] reads the same lines earlier, and learns what only later lines show: the
//     [Style] of the server (language, axes, speed, delays and quirks), which connection
//     is which player (a [Seat]), and the few replies that do not answer the obvious command.
//
// A Reader that is given a Survey follows it. On a file, let the survey read everything
// and call [Survey.Finish]. On a live game, keep the survey ahead of the reader, and call
// [Survey.Update] before the reader goes on. The two must see the same inputs, because
// they name a line by its [Line.Index]. Notes may be left out of either. Neither is safe
// for concurrent use.
//
// Other languages are translated in one place, [Reader.translate], before anything is parsed.
package traffic

// Limits on what traffic can make a reader keep.
const (
	maxConns    = 1 << 16 // Connections that are open at once.
	maxOpen     = 1 << 10 // Commands of one connection that wait for an answer.
	maxRequests = 256     // Requests of one GUI that wait for an answer.
	maxQuoted   = 320     // Bytes of a line that a [Line] keeps.
	maxHints    = 1 << 20 // Replies that do not answer the obvious command, and doubtful periods.
	maxTempos   = 1 << 12 // Changes of speed.
	maxPlayers  = 1 << 16 // Living players.
)
