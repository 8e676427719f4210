// Package term is Gamma in a terminal: the course's program, with its batch and
// interactive modes, and the same screen for a game on a server.
package term

import (
	"errors"
	"fmt"
	"io"

	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/rules"
	"example.com/rewind/internal/games/gamma/wire"
	"example.com/rewind/internal/term/screen"
)

// Options are what the flags ask for.
type Options struct {
	Settings rules.Settings
	Plain    bool // Show only what the course asks for.
	Given    bool // The flags describe the board, so no start line is awaited.
	Bots     uint32
	Style    string
}

type program struct {
	Options
	screen.Setup

	host    screen.Host
	script  *wire.Script
	line    int64  // The number of the latest line.
	answers []byte // Those of batch mode that are not printed yet.
}

// Run is "rewind play gamma".
func Run(host screen.Host, o Options) error {
	p := &program{Options: o, Setup: host.Setup(), host: host}
	if _, err := (rules.Settings{MaxFields: o.Settings.MaxFields, Batch: true}).Encode(); err != nil {
		return err
	}
	switch {
	case p.Remote:
		return host.Show(screen.Table{}, &board{setup: p.Setup, plain: p.Plain})
	case o.Given:
		return p.interact(o.Settings.Spec)
	}
	p.script = wire.NewScript(p)
	return p.awaitStart()
}

const hint = `Type a line that starts a game, or press Ctrl-D to leave.
  I 10 10 2 3   a game at this keyboard: width, height, players, most areas
  B 10 10 2 3   batch mode, with commands such as "m 1 0 0" and "p"
To play against the computer, run: rewind play gamma --bots 1
`

// awaitStart reads lines until one starts a game, and plays that.
func (p *program) awaitStart() error {
	prompted := p.Bots > 0 && p.Keyboard
	if s := p.Settings; prompted {
		fmt.Fprintf(p.Err, "Type I WIDTH HEIGHT PLAYERS AREAS, or press Enter for I %d %d %d %d.\n", s.Width, s.Height, s.Players, s.Areas)
	} else if p.Keyboard && !p.Plain {
		fmt.Fprint(p.Err, hint)
	}
	var before preamble
	for {
		text, err := p.script.Next()
		if errors.Is(err, io.EOF) {
			return p.batch(nil, before)
		} else if err != nil {
			return err
		}
		p.line++
		c := wire.ParseCommand(text)
		if prompted && len(text) == 0 {
			c = wire.Command{Letter: 'I', Args: [4]uint32{p.Settings.Width, p.Settings.Height, p.Settings.Players, p.Settings.Areas}}
		}
		switch start := c.Spec().Check(p.Settings.MaxFields) == nil; {
		case c.Letter == 'B' && start:
			before.start = append(before.start, text...)
			return p.batch(&c, before)
		case c.Letter == 'I' && start && (!p.Keyboard || p.playable(c.Spec())):
			return p.interact(c.Spec())
		case c.Letter != wire.Ignored:
			fmt.Fprintf(p.Err, "ERROR %d\n", p.line)
		}
		if p.Recording {
			before.add(text)
		}
	}
}

// playable reports whether an I line can be played. With no flags given, the
// course's program says nothing but ERROR; with bots, it gives the reason.
func (p *program) playable(spec engine.Spec) bool {
	err := p.check(spec)
	if err != nil && p.Bots > 0 {
		fmt.Fprintln(p.Err, err)
	}
	return err == nil
}

func (p *program) check(spec engine.Spec) error {
	if err := spec.Check(p.Settings.MaxFields); err != nil {
		return err
	}
	if p.Bots >= min(spec.Players, wire.MaxSeats) {
		return fmt.Errorf("--bots %d must be less than the number of players, %d, and less than %d", p.Bots, spec.Players, wire.MaxSeats)
	}
	width, height := p.host.Size()
	if columns, rows := needed(spec); columns > int64(width) || rows > int64(height) {
		return fmt.Errorf("the terminal is too small: it is %dx%d, and this board needs %dx%d", width, height, columns, rows)
	}
	return nil
}

func (p *program) interact(spec engine.Spec) error {
	if !p.Keyboard {
		return screen.ErrNoTerminal
	}
	if err := p.check(spec); err != nil {
		return err
	}
	settings, err := rules.Settings{Spec: spec, MaxFields: p.Settings.MaxFields, Keyboard: spec.Players - p.Bots}.Encode()
	if err != nil {
		return err
	}
	table := screen.Table{Settings: settings}
	for i := range p.Bots {
		table.Opponents = append(table.Opponents, screen.Opponent{Name: fmt.Sprint("bot", i+1), Style: p.Style})
	}
	return p.host.Show(table, &board{setup: p.Setup, plain: p.Plain})
}
