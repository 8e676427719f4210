// Package screen says what a game supplies to be played in a terminal.
//
// A [TerminalGame] supplies a program, which is run with a [Host]. The
// program decides how the game is set up, and hands the host a client: a
// full-screen [Screen], or a line-by-line [Console]. Either is a [game.Bot] with
// a person behind it. It knows only what the wire tells it, so it plays alike
// against a server and in a local game, and all its methods are called from one
// goroutine. If its connection closes before it is done, it can say why by
// implementing [game.Quitter].
package screen

import (
	"errors"
	"flag"
	"io"
	"time"

	"example.com/rewind/game"
)

// A TerminalGame is a game that a person can play in a terminal.
type TerminalGame interface {
	// PlayFlags declares the game's flags for "rewind play" on fs: usually its
	// server's, which set up a local game, and some of its own. The function
	// returned is the program, and is called once fs has been parsed.
	PlayFlags(fs *flag.FlagSet) func(Host) error
}

// A Host has the terminal, and the means to reach a game.
type Host interface {
	// Setup says what the person asked for, and where they sit.
	Setup() Setup
	// Size returns the terminal's columns and rows, or zeros if there is none.
	Size() (width, height int)
	// Show plays one game on the whole terminal, until the screen is done, the
	// connection closes or Ctrl-C is pressed. It then restores the terminal and
	// has the screen write its farewell. It needs Setup.Keyboard.
	Show(t Table, s Screen) error
	// Converse plays one game with the lines of in, until the console is done,
	// the connection closes or the program is interrupted.
	Converse(t Table, in io.Reader, c Console) error
}

// Setup is what is the same for every game.
type Setup struct {
	Name      string // The person's.
	Remote    bool   // A server was given, so a Table is ignored.
	Recording bool

	In       io.Reader
	Out, Err io.Writer
	Keyboard bool // In is a terminal.
	Display  bool // Out is a terminal.
	Color    bool // Out is a terminal, and NO_COLOR is not set.
}

// ErrNoTerminal is the error of a game that needs a terminal and has none.
var ErrNoTerminal = errors.New("this game is played in a terminal, and standard input is not one")

// A Table is a local game.
type Table struct {
	Settings game.Settings
	// Opponents are built-in bots, which connect in this order after the person.
	Opponents []Opponent
}

// An Opponent is a built-in bot.
type Opponent struct {
	Name  string
	Style string // "" is the game's default.
}

// A Screen is a client that takes keys and draws the whole terminal.
type Screen interface {
	game.Bot
	// Key handles a key: a character as typed, or a name such as "space",
	// "enter", "up" or "ctrl+d".
	Key(key string, link game.Link)
	// View returns the picture, which may hold colours. It is called many times
	// a second. If it does not fit the frame, the person is told so instead.
	View(f Frame) string
	// Done reports whether the person has finished.
	Done() bool
	// Farewell writes what stays on the terminal afterwards.
	Farewell(w io.Writer)
}

// A Frame is the occasion of one picture.
type Frame struct {
	Width, Height int
	Now           time.Time
}

// A Console is a client that takes lines, and prints as it likes.
type Console interface {
	game.Bot
	// Ready reports whether the console can take a line. While it awaits the
	// server it is given none, so piped input means what typed input would.
	Ready() bool
	// Line handles a line, without its newline but with any carriage return.
	Line(text string, link game.Link)
	// End is called, when the console is ready, if the input has ended. The game
	// is left as soon as the console is ready again.
	End(link game.Link)
	// Done reports whether the person has finished.
	Done() bool
}
