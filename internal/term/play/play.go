// Package play lets a person play any game in a terminal, against a server or
// in a local game, which needs no socket. The game supplies the program and its
// screen or console (see package screen); this package is their host.
package play

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"example.com/rewind/game"
	"example.com/rewind/internal/term/screen"
	"example.com/rewind/record"
)

// pulse is how often timers, the server's lines and the picture are looked at.
const pulse = 40 * time.Millisecond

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
	h := &host{ctx: ctx, options: o, output: newOutput(o.Out, o.Err)}
	h.setup = screen.Setup{
		Name: o.Name, Remote: o.Address != "", Recording: o.Record != nil,
		In: &input{ctx: ctx, from: o.In, output: h.output}, Out: stream{h.output, stdout}, Err: stream{h.output, stderr},
		Keyboard: terminal(o.In) >= 0, Color: terminal(o.Out) >= 0 && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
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

type host struct {
	ctx     context.Context // A host lasts for one Run.
	options Options
	setup   screen.Setup
	output  *output
}

func (h *host) Setup() screen.Setup { return h.setup }

func (h *host) Size() (width, height int) {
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

// A table is the person's connection to a game. It calls their client only from settle.
type table interface {
	game.Link
	// settle passes on what the client has sent, and has it hear what has come.
	// It reports whether the connection is still open.
	settle() (bool, error)
	// news signals that there may be something to settle before the next pulse.
	news() <-chan struct{}
	// leave hangs up, and finishes the recording.
	leave() error
}

func (h *host) sit(t screen.Table, client game.Bot) (table, error) {
	if h.options.Address != "" {
		return dial(h.ctx, h.options, client)
	}
	return hostLocally(h.options, t, client)
}
