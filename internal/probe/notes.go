// Package probe is Rewind's side of the probe: a small module that is loaded into a Python
// program, makes it repeat, and tells which line sent each command.
//
// A [Tracker] reads the probe's channel while a program runs, and turns what it hears into
// notes of the recording. [Of] and [ReadPast] read these notes back. docs/probe.md specifies
// the channel and the notes.
package probe

import (
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// The kinds of note. The text of those that begin with dataPrefix is a JSON object.
const (
	dataPrefix = "probe-"

	noteLink = dataPrefix + "link" // A [Link].
	noteSend = dataPrefix + "send" // A [Source], after the step of its command.
	noteKeep = dataPrefix + "keep" // A kept text.

	// NoteWaiting says in words where a player that has gone quiet is waiting.
	NoteWaiting = "waiting"
)

// IsData reports whether a note is for programs to read, and should not be shown as a line.
func IsData(n record.Note) bool { return strings.HasPrefix(n.Kind, dataPrefix) }

// A Launch says how a program was started. It never holds the command.
type Launch struct {
	Team  string `json:"team"`
	Index int    `json:"index"`       // It was the team's nth program, from 1.
	Seed  uint64 `json:"seed,string"` // The game's.
	// ProbeSeed fixes the program's random numbers, together with Team and Index.
	ProbeSeed uint64 `json:"probe_seed,string"`
}

// A Link says who opened a connection.
type Link struct {
	Launch
	// Key is the same for this connection in every run. It is "" without a probe.
	Key     string `json:"key,omitempty"`
	Process int    `json:"process,omitempty"`
}

// A Frame is one call on a stack, written as "file:line function".
type Frame string

// Parts returns the parts of the frame. The line is 0 if it has none.
func (f Frame) Parts() (file string, line int, function string) {
	place := string(f)
	if i := strings.LastIndexByte(place, ' '); i >= 0 {
		place, function = place[:i], place[i+1:]
	}
	if i := strings.LastIndexByte(place, ':'); i >= 0 {
		if n, err := strconv.Atoi(place[i+1:]); err == nil {
			return place[:i], n, function
		}
	}
	return place, 0, function
}

// String returns the frame in a short form that is safe to print. A file that is outside the
// folder in which the program started is shown without its path.
func (f Frame) String() string {
	file, _, _ := f.Parts()
	text := string(f)
	if filepath.IsAbs(file) {
		text = text[strings.LastIndexByte(file, '/')+1:]
	}
	return safetext.Clip(text, 160)
}

// A Source says where a command came from.
type Source struct {
	Stack []Frame `json:"stack"` // The innermost call first.
	// Sender is the index of the frame that chose the command. The ones before it only passed it on.
	Sender  int    `json:"sender,omitempty"`
	Process int    `json:"process,omitempty"`
	Thread  string `json:"thread,omitempty"`
	// Read is how many bytes the program had read from the connection, or nil if that is not known.
	// Cuts are the counts at which its reads since the previous command ended.
	Read *int64  `json:"read,omitempty"`
	Cuts []int64 `json:"cuts,omitempty"`
	// ThinkMicros is the real time since the program last read or sent on this connection.
	// CPUMicros is the processor time of its process since that process's previous command.
	ThinkMicros int64 `json:"think_us,omitempty"`
	CPUMicros   int64 `json:"cpu_us,omitempty"`
}

// Callers returns the stack from the frame that chose the command outwards.
func (s *Source) Callers() []Frame {
	if s == nil || s.Sender < 0 || s.Sender >= len(s.Stack) {
		return nil
	}
	return s.Stack[s.Sender:]
}

// String returns "file:line function" for the line that chose the command, or "" if s is nil.
func (s *Source) String() string {
	if callers := s.Callers(); len(callers) > 0 {
		return callers[0].String()
	}
	return ""
}

// Beside puts the source after a line that tells of its command. If s is nil, it returns the line.
func (s *Source) Beside(line string) string {
	if where := s.String(); where != "" {
		return line + "    [" + where + "]"
	}
	return line
}

// Of returns the source of the command that a step received, or nil if none was recorded.
// Of(step).Beside(line) is the line to show for the command in either case.
func Of(step *replay.Step) *Source {
	if step.Input.Kind != game.Message {
		return nil
	}
	for _, n := range step.Notes {
		if n.Kind == noteSend && n.Conn == step.Input.Conn {
			return decode[Source](n)
		}
	}
	return nil
}

// A kept is a text that a probe wants back in a rerun.
type kept struct {
	Key  string `json:"key"`
	Text string `json:"text"`
}

type noteData interface{ Source | Link | kept }

// decode returns nil for a note that is not well formed.
func decode[T noteData](n record.Note) *T {
	value := new(T)
	if json.Unmarshal([]byte(n.Text), value) != nil {
		return nil
	}
	return value
}

func encode[T noteData](value T) string {
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value) // These types hold only texts and numbers.
	return strings.TrimSuffix(text.String(), "\n")
}
