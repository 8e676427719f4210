// Package board is what a game uses to draw itself. It draws into an [image.RGBA], and needs no
// window toolkit. A game implements [Drawable] and [Board]. The other interfaces are optional.
// Games do not need [Renderer], [Camera] or [Lens]: the window and the export command use those to
// call a board.
//
// A picture depends only on its [Scene] and [Camera]. A board must not remember earlier frames, so
// that jumping to a moment and playing up to it draw the same picture.
//
// Each thing on a board is named by its state path, such as "players.7". The toolkit uses these
// paths to select and follow things, and to mark changed values and culprits.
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
	// Traits must always return the same values.
	Traits() Traits
	// Bounds returns the area of the whole board, in units that the game chooses. If the area is
	// empty, nothing is drawn.
	Bounds(s *Scene) Rect
	// Draw draws what lies in c.Visible(), over the theme's background.
	// [Renderer.Render] then outlines what is selected, changed and accused.
	Draw(c *Canvas, s *Scene)
	// Pick returns the state path of the thing at a point within the bounds, or "".
	Pick(s *Scene, at Point) string
	// Locate returns where the thing with exactly that state path is drawn. If it returns false,
	// the toolkit removes the last key of the path and asks again. So a board that knows
	// "players.7" also highlights "players.7.level".
	Locate(s *Scene, path string) (Rect, bool)
}

// Traits are the constants of a board.
type Traits struct {
	// Pace is the number of turns shown in one second at normal speed. A game that was played more
	// slowly than that is shown at its real speed.
	Pace float64
	// Memory is the number of turns for which an event stays in [Scene.Events].
	Memory float64
	// Wrap says that the board's opposite edges are joined. The canvas then shows at most one copy
	// of the board, which may start anywhere: see [Scene.Copies].
	Wrap bool
	// CloseUp, if not 0, makes the window zoom in to show a failure, until one unit is at least
	// this many points wide.
	CloseUp float64
	// Players is the branch of the state tree that holds the players by number. "" means
	// "players".
	Players string
	// Footer is the height, in points, of a strip at the bottom of the picture
	// that the board keeps for itself, for example for a legend.
	Footer float64
}

// A Summarizer is a board that can give the scores. The window lists them, draws a chart of them
// over time, and shows the caption above the board.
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
	// Places is the number of players that decide the game for a team, if rows have [Standing.Best].
	Places int
}

// A Standing is one team's or player's row.
type Standing struct {
	Name  string // Identifies the row, so it must be unique and must not change.
	Color int    // For [Theme.Team].
	Score int64
	Text  string // A few words beside the name: "3 planets, 12 ships".
	Bars  []int  // A small histogram, labelled from 1.
	Path  string // What a click on the row selects, or "".
	Best  []int  // The levels of its best players, highest first.
	Task  Task
}

// A Task is the most important thing that a team is in the middle of. The zero value is none.
type Task struct {
	Text     string  // "7→8, 40 units left".
	Progress float64 // From 0 to 1.
	Failing  bool    // It would fail if it ended now.
	Path     string  // The state path of the place where it happens.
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
	Alarm        bool    // Shown in the error colour.
}

// A PlaceSelector is a board for a game whose players have no position. To show a failure, the
// window selects the place where it happened instead of a player.
type PlaceSelector interface {
	// PlacePath returns the state path of the place of an event.
	PlacePath(p game.Place) string
}

// An EventMarker is a board that chooses the timeline's markers. Without it, they
// follow each event's own [game.Mark].
type EventMarker interface {
	Marker(e game.Event) Pin
}

// A Pin is the kind of a marker on the timeline. Where markers overlap, the one with the greater
// value is drawn on top.
type Pin uint8

// The pins.
const (
	NoPin   Pin = iota
	Note        // Worth seeing.
	Success     // Progress.
	Loss        // A death.
	Failure     // The most visible marker.
)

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

// A ServerController is a board whose spectators can send requests to the server. They can ask for
// data that the server does not send by itself, and set its speed.
type ServerController interface {
	// Poll returns the requests to send now. It is called a few times a second,
	// with the number of earlier calls.
	Poll(m game.Machine, round int) []string
	// Speed returns the speed that the server last reported, in turns per second, or 0.
	Speed(m game.Machine) int
	// SetSpeed returns the request for that many turns a second.
	SetSpeed(turns int) string
}

// Controllable is a board on which a person can play. The window connects as a player.
// [Scene.Machine] is then the game's observer, which sees only that connection.
type Controllable interface {
	// Controls returns the controls for one connection. They may keep state, such as an order that
	// is not complete yet.
	Controls(name string) Controls
}

// Controls turn keys and clicks into messages for the server.
type Controls interface {
	// Hello returns the messages to send after connecting. It is called again for each
	// reconnection, so it can include a key that the server has sent since.
	Hello() []string
	// Prompt returns one line that says what the player can do now, and buttons for those actions.
	Prompt(s *Scene) (string, []Action)
	// Press handles a key: a character as typed, or one of the named keys. It
	// returns false to leave the key to the window.
	Press(s *Scene, key Key) (Order, bool)
	// Click handles a click on the thing that Pick returned, which is already selected. Secondary
	// is true for the right mouse button.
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

// An Order is the result of a key press or a click.
type Order struct {
	Send   []string // Messages, without their newlines.
	Select string   // If not "", the new selection, which serves as a cursor.
}
