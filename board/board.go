// Package board draws games into an [image.RGBA], with no window toolkit, and
// says what a game supplies to be shown: a [Board], and whichever of the small
// optional interfaces beside it suit the game.
//
// A picture is a function of its [Scene] and [Camera] alone. A board keeps no
// memory of earlier frames, so seeking and playing draw the same picture.
//
// Things on a board are named by their state paths, such as "players.7". That
// is how selection, following, changed values and culprits work for every game.
package board

import "example.com/rewind/game"

// Drawable is a game that has a board.
type Drawable interface {
	// Board returns a new board, which one goroutine uses at a time.
	Board() Board
}

// A Board draws one game. Its machine may be the game's own or its observer,
// and may be before its first step.
type Board interface {
	// Traits are constant.
	Traits() Traits
	// Bounds is the whole board, in units of the game's choice. While it is
	// empty, nothing is drawn.
	Bounds(s *Scene) Rect
	// Draw draws what lies in c.Visible(), over the theme's background.
	// [Renderer.Render] then outlines what is selected, changed and accused.
	Draw(c *Canvas, s *Scene)
	// Pick returns the state path of the thing at a point within the bounds, or "".
	Pick(s *Scene, at Point) string
	// Locate returns where the thing with exactly that state path is drawn.
	// Longer paths are tried again without their last key, so it is enough to
	// know "players.7" for "players.7.level" to light up.
	Locate(s *Scene, path string) (Rect, bool)
}

// Traits are the constants of a board.
type Traits struct {
	// Pace is the turns shown in a second at normal speed. A game that was
	// played more slowly by the clock is shown at its own speed.
	Pace float64
	// Memory is the turns for which an event stays in [Scene.Events].
	Memory float64
	// Wrap says that the board is a torus. Its canvas then shows at most one
	// period, at any offset: see [Scene.Copies].
	Wrap bool
	// CloseUp, if not 0, is the least points to a unit at which a failure is shown.
	CloseUp float64
	// Players is the branch that holds players by number; "" means "players".
	Players string
	// Footer is the height, in points, of a strip at the bottom of the picture
	// that the board keeps for itself, for example for a legend.
	Footer float64
}

// A Summarizer is a board that can say how the game stands. The window lists
// the standings, charts each score over time, and shows the caption.
type Summarizer interface {
	// Standings is called for a few hundred moments of a recording.
	Standings(m game.Machine) Standings
	// Caption sums up the moment in one line, such as "Round 3: choosing".
	Caption(s *Scene) string
}

// Standings say who is ahead.
type Standings struct {
	Title string // What the score measures: "Fields held".
	Goal  int64  // The score that wins, or 0.
	Bars  string // What a row's bars count, if rows have any: "Players by level".
	Rows  []Standing
}

// A Standing is one team's or player's row.
type Standing struct {
	Name  string // Tells rows apart from moment to moment.
	Color int    // For [Theme.Team].
	Score int64
	Text  string // A few words beside the name: "3 planets, 12 ships".
	Bars  []int  // A small histogram, labelled from 1.
	Path  string // What a click on the row selects, or "".
}

// A SelectionDescriber is a board that describes a selection better than its state paths do.
type SelectionDescriber interface {
	// Details returns nil to leave that path to the state tree.
	Details(s *Scene, path string) []Section
}

// A Section is a titled group of facts.
type Section struct {
	Title string
	Facts []Fact
}

// A Fact is one line about a selection.
type Fact struct {
	Label, Value string
	Path         string  // A state path: a click selects a branch, or finds a value's last change.
	Gauge        float64 // If above 0, a bar filled to that share.
	Alarm        bool    // Shown in the colour of trouble.
}

// A PlaceSelector is a board for a game whose players have no position. To show
// a failure, the window selects the place where it happened instead of a player.
type PlaceSelector interface {
	// PlacePath returns the state path of the place of an event.
	PlacePath(p game.Place) string
}

// An EventMarker is a board that chooses the timeline's markers. Without it, they
// follow each event's own [game.Mark].
type EventMarker interface {
	Marker(e game.Event) Pin
}

// A Pin is the kind of a marker on the timeline. Greater pins cover lesser ones.
type Pin uint8

// The pins.
const (
	NoPin   Pin = iota
	Note        // Worth seeing.
	Success     // Progress.
	Loss        // A death.
	Failure     // Stands out.
)

// PinOf returns the marker that b gives to an event.
func PinOf(b Board, e game.Event) Pin {
	if marker, ok := b.(EventMarker); ok {
		return marker.Marker(e)
	}
	switch e.Mark {
	case game.Notable:
		return Note
	case game.Milestone:
		return Success
	case game.Setback:
		return Failure
	default:
		return NoPin
	}
}

// A ViewerLister is a board that can show what one player knows: see [Scene.Viewer].
type ViewerLister interface {
	// Viewers lists the players whose view can be chosen.
	Viewers(m game.Machine) []Viewer
}

// A Viewer is a player whose view can be shown.
type Viewer struct {
	Player game.Player
	Name   string
}

// A ServerController is a board whose spectators can send requests to the server:
// they ask for what the server does not send by itself, and they set its speed.
type ServerController interface {
	// Poll returns the requests to send now. It is called a few times a second,
	// with the number of earlier calls.
	Poll(m game.Machine, round int) []string
	// Speed returns the turns a second that the server last told, or 0.
	Speed(m game.Machine) int
	// SetSpeed returns the request for that many turns a second.
	SetSpeed(turns int) string
}

// Controllable is a board on which a person can play. The window connects as a
// player, and its scenes hold the game's observer of that one connection.
type Controllable interface {
	// Controls returns the bindings for one connection, which may keep state,
	// such as a half-given order.
	Controls(name string) Controls
}

// Controls turn keys and clicks into messages for the server.
type Controls interface {
	// Hello returns the messages to send on connecting. It is asked again for
	// each reconnection, so it can give a key that was learnt meanwhile.
	Hello() []string
	// Prompt says what the player can do now, in a line, and offers it as buttons.
	Prompt(s *Scene) (string, []Action)
	// Press handles a key: a character as typed, or one of the named keys. It
	// returns false to leave the key to the window.
	Press(s *Scene, key Key) (Order, bool)
	// Click handles a click on what Pick found, which is already selected.
	// Secondary is the right mouse button.
	Click(s *Scene, path string, secondary bool) Order
}

// A Key is a typed character, such as "g", or a named key.
type Key string

// The named keys.
const (
	Space     Key = "Space"
	Enter     Key = "Enter"
	Escape    Key = "Escape"
	Backspace Key = "Backspace"
	Up        Key = "Up"
	Down      Key = "Down"
	Left      Key = "Left"
	Right     Key = "Right"
)

// An Action is a button that presses a key.
type Action struct {
	Key   Key
	Label string
}

// An Order is what comes of a key or a click.
type Order struct {
	Send   []string // Messages, without their newlines.
	Select string   // If not "", the new selection, which serves as a cursor.
}
