// Package narrate is what a game's board supplies so that the window can tell the story of a game:
// the lanes and charts of the timeline, the captions of the tournament view, and changes in the
// game's own words. Every interface is optional.
package narrate

import (
	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
)

// A Narrator is a board that follows its players through a game.
type Narrator interface {
	// Follow returns a Follower that writes to h. Timed is false for a log that has no times.
	Follow(h *History, timed bool) Follower
	// Charts measures what the timeline charts. It always returns the same titles in the same order.
	Charts(m game.Machine) []Reading
	// CauseColor returns the colour of a cause of an [inspect.Stretch].
	CauseColor(cause string, theme *board.Theme) board.Color
	// TrackNames says what the spans of each track are, for the legend.
	TrackNames() [Tracks]string
}

// A Follower reads a recording from its start.
type Follower interface {
	// See is called after each step, until the game is decided.
	See(m game.Machine, events []game.Event)
}

// A Reading is one chart's values at one moment.
type Reading struct {
	Title string
	Teams map[string]int64
	// Unowned is the amount that belongs to no team, or -1 if that is not known. Where says where it is.
	Unowned int64
	Where   string
}

// A ChangeDescriber is a board that puts changes of the state into words.
type ChangeDescriber interface {
	// DescribeChanges describes the changes under a path of two keys, such as "players.7".
	// Before and after are that path's two states. It returns false to have the paths listed as they are.
	DescribeChanges(path string, before, after inspect.Tree, changes []inspect.Change) (title string, lines []Line, ok bool)
}

// A Line is one or more changes, in words.
type Line struct {
	Label, Value string // "level" and "2 → 3".
	Path         string // The value whose last change a click looks for.
}

// Plain describes a change by its two values.
func Plain(label string, c inspect.Change) Line {
	switch {
	case c.Old.Kind == game.Absent:
		return Line{label, "new: " + c.New.String(), c.Path}
	case c.New.Kind == game.Absent:
		return Line{label, "gone: " + c.Old.String(), c.Path}
	}
	return Line{label, c.Old.String() + " → " + c.New.String(), c.Path}
}

// Child returns the part of a tree under a key. It is empty if there is none.
func Child(t inspect.Tree, key string) inspect.Tree {
	for _, child := range t.Children {
		if child.Key == key {
			return child
		}
	}
	return inspect.Tree{}
}

// A Searchable board knows the words that its users search for.
type Searchable interface {
	// SearchWords returns more words that find a kind of event or of failure, such as the reply
	// that the player got.
	SearchWords(kind string) string
}

// A RosterChooser is a board whose table of players is too wide for the window.
type RosterChooser interface {
	// RosterColumns names a few columns of [inspect.Players]. The first ranks the players, and the
	// last gets the most room.
	RosterColumns() []string
}

// A SpeedWarner is a board for a game in which a change of the server's speed can do harm.
type SpeedWarner interface {
	SpeedWarning() string
}
