// Package play lets a person play any game in a terminal, against a server or
// in a local game, which needs no socket. The game supplies the program and its
// screen or console (see package screen); this package runs them.
package play

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"example.com/rewind/game"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/term/screen"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

// updateEvery is how often timers, the server's lines and the picture are updated.
const updateEvery = 40 * time.Millisecond

// Options say what to play, and where.
type Options struct {
	Game    game.Game
	Name    string
	Address string // A server's; "" for a local game.
	Seed    uint64 // Of a local game.
	// Record, if not nil, starts the recording: a local game's journal, or a
	// capture of the connection to a server.
	Record func(record.Header) (*record.Writer, error)

	In       io.Reader
	Out, Err io.Writer
}

// Run runs a game's program. If ctx ends while In is being read, that one read
// is left behind, since nothing can interrupt it.
func Run(ctx context.Context, o Options, program func(screen.Host) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	h := &runner{ctx: ctx, options: o, output: newOutput(o.Out, o.Err), arrived: make(chan struct{}, 1)}
	h.setup = screen.Setup{
		Name: o.Name, Remote: o.Address != "", Recording: o.Record != nil,
		In: &input{from: process.Input(ctx, o.In), output: h.output}, Out: stream{h.output, stdout}, Err: stream{h.output, stderr},
		Keyboard: terminal(o.In) >= 0, Display: terminal(o.Out) >= 0,
		Color: terminal(o.Out) >= 0 && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
	}
	err := program(h)
	if flushErr := h.output.flush(); !errors.Is(err, flushErr) {
		return errors.Join(err, flushErr)
	}
	return err
}

// terminal returns the descriptor of a stream that is a terminal, or -1.
func terminal[T any](stream T) int {
	if f, ok := any(stream).(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return int(f.Fd())
	}
	return -1
}

// A runner is the [screen.Host] of one Run.
type runner struct {
	ctx     context.Context
	options Options
	setup   screen.Setup
	output  *output
	arrived chan struct{} // Signals that a server has sent something, or has closed the connection.
}

func (h *runner) Setup() screen.Setup { return h.setup }

func (h *runner) Size() (width, height int) {
	for _, fd := range []int{terminal(h.options.Out), terminal(h.options.In)} {
		if width, height, err := term.GetSize(fd); err == nil && width > 0 && height > 0 {
			return width, height
		}
	}
	if h.setup.Keyboard { // Its size was never set, as happens on a serial line.
		return 80, 24
	}
	return 0, 0
}

// A gameLink is the person's connection to a game. Their client gets messages only during Update.
type gameLink interface {
	game.Link
	// Update passes on what the client has sent, and gives it the messages that
	// have arrived. It reports whether the connection is still open.
	Update() (bool, error)
	// Leave closes the connection, and finishes the recording.
	Leave() error
}

// join connects the person's program to the server, or to a new local game.
func (h *runner) join(t screen.Table, program game.Bot) (gameLink, error) {
	o := h.options
	if o.Address != "" {
		return dial(h.ctx, o, program, h.arrived)
	}
	local := host.LocalGame{Config: server.Config{Game: o.Game, Settings: t.Settings, Seed: o.Seed}, Record: o.Record}
	for _, opponent := range t.Opponents {
		local.Opponents = append(local.Opponents, game.BotOptions{Name: opponent.Name, Style: opponent.Style})
	}
	return local.Join(program)
}
