// Package record writes recordings, and writes and reads transcripts. Package
// replay opens both.
//
// A recording is a sequence of zstd frames, each behind a checksummed label:
// the header, then blocks of steps and keyframes, then the end record. It is
// either a journal, which holds the inputs and draws of a game that we served,
// or a capture, which holds the messages seen on somebody else's server.
// docs/format.md specifies the bytes.
package record

import (
	"errors"
	"time"

	"example.com/rewind/game"
)

// Version is the version of the file format that this package writes.
const Version = 1

// Errors in opening a recording.
var (
	ErrNotRecording = errors.New("not a Rewind recording")
	ErrNewer        = errors.New("made by a newer release of Rewind; upgrade to read it")
)

// A Header says what a recording is of.
type Header struct {
	Format     int           `json:"format"` // Set by the writer.
	Game       string        `json:"game"`
	Revision   int           `json:"revision,omitempty"` // Of the rules, in a journal.
	Settings   game.Settings `json:"settings,omitempty"` // In a journal; in a capture, only if they select the wire.
	Seed       uint64        `json:"seed,string"`
	Resolution game.Time     `json:"resolution,omitempty"` // Machine time in one turn, if fixed.
	Capture    bool          `json:"capture,omitempty"`    // Times are then microseconds.
	Untimed    bool          `json:"untimed,omitempty"`    // A capture whose times are all 0.
	Args       []string      `json:"args,omitempty"`       // The server's game flags, if known.
	Created    time.Time     `json:"created,omitzero"`     // Set by the writer, if zero.
	Parent     *Parent       `json:"parent,omitempty"`
}

// A Parent is the recording that a branch grew from. The branch holds a copy
// of the steps that they share, so it stands alone.
type Parent struct {
	File      string `json:"file"`
	FirstStep int64  `json:"first_step"` // The first step that is the branch's own.
}

// End closes a complete recording.
type End struct {
	Steps    int64  `json:"steps"`
	Commands int64  `json:"commands"` // Messages from clients.
	Draws    int64  `json:"draws"`
	Reason   string `json:"reason,omitempty"` // Why the recording stopped, in words.
	Panic    bool   `json:"panic,omitempty"`  // The rules panicked in the last step.
	Lost     string `json:"lost,omitempty"`   // The text of the first note of the kind NoteLost.
}

// Kinds of note that the toolkit itself writes. A transcript's notes have their keys as kinds.
const (
	NoteOutput   = "output"   // A line that an AI printed.
	NoteBookmark = "bookmark" // A moment that somebody marked.
	NoteSplit    = "split"    // A write that --chaos cut in two.
	NoteLost     = "lost"     // Some traffic is missing here. The text says which.
	NoteGame     = "game"     // A transcript begins here. The text is its game, or "".
)

// A Note is a remark that follows a step, and is no step itself.
type Note struct {
	Step int64 // The step that it follows, or -1. Set by the writer.
	Kind string
	Conn game.Conn // The connection that it is about, or 0.
	Team string    // The team that it is about, or "".
	Text string
}

// A Draw is one random number.
type Draw struct {
	Purpose      string
	Bound, Value int
}

// A Line is one thing that crossed the sockets, or a note among them.
type Line struct {
	game.Input       // Never a Timer, unless this is a note.
	Step       int64 // The step of the recording in which it happened.
	Micros     int64 // Microseconds since the start.
	Number     int   // Its line in the text file that it came from, or 0.
	Note       *Note // If not nil, the line is this note and has no input.
	// Cut marks a text file's last line when no newline ends it.
	Cut bool
}
