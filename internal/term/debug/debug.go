// Package debug is the prompt of 'rewind debug': commands that move a cursor
// through a recording and ask about the state there. It knows no game.
package debug

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// errQuit ends the session.
var errQuit = errors.New("quit")

// A Debugger holds the state of one session.
type Debugger struct {
	c   *replay.Cursor
	out io.Writer

	stops    []stop
	lastStop int      // The number of the newest.
	previous int64    // The step before the last move.
	kinds    []string // The recording's kinds of event, once they have been needed.
}

// New begins a session at the cursor.
func New(c *replay.Cursor, out io.Writer) *Debugger {
	return &Debugger{c: c, out: out, previous: max(c.At()-1, -1)}
}

// A command is one word of the prompt.
type command struct {
	name, alias string
	args, help  string
	repeats     bool // An empty line runs it again.
	run         func(d *Debugger, ctx context.Context, args string) error
	// complete, if not nil, returns the words that could stand last in args.
	complete func(d *Debugger, word string) []string
}

func commands() []command {
	paths, moments := (*Debugger).completePath, func(*Debugger, string) []string { return []string{"start", "end", "step:"} }
	return []command{
		{"step", "s", "[N]", "go forward one step, or N", true, (*Debugger).step, nil},
		{"back", "bk", "[N]", "go back one step, or N", true, (*Debugger).back, nil},
		{"next", "n", "[N]", "go to the end of the next turn in which something happens, or N turns on", true, (*Debugger).next, nil},
		{"previous", "pv", "[N]", "go back one turn, or N", true, (*Debugger).previousTurn, nil},
		{"goto", "g", "MOMENT", "go to a time such as 4312, to step:90210, start or end", false, (*Debugger).goTo, moments},
		{"continue", "c", "", "run forward to the next breakpoint or watchpoint", true, (*Debugger).forward, nil},
		{"reverse", "r", "", "run backward to the last breakpoint or watchpoint", true, (*Debugger).backward, nil},
		{"break", "b", "[KIND...] [player N] [team T] [tile X,Y]", "stop at such events", false, (*Debugger).addBreak, (*Debugger).completeKind},
		{"watch", "w", "PATH [OP VALUE]", "stop where the value changes, or the comparison comes true", false, (*Debugger).addWatch, paths},
		{"breakpoints", "bp", "", "list the breakpoints and watchpoints", false, (*Debugger).listStops, nil},
		{"delete", "", "[N...]", "remove those, or all", false, (*Debugger).deleteStops, nil},
		{"where", "", "", "tell the current step", false, (*Debugger).where, nil},
		{"print", "p", "[PATH]", "show the state, or a part of it", false, (*Debugger).print, paths},
		{"diff", "d", "[MOMENT [MOMENT]]", "show what changed in the last move, since a moment, or between two", false, (*Debugger).diff, moments},
		{"blame", "", "PATH [N]", "list the last 10, or N, changes of a value", false, (*Debugger).blame, paths},
		{"why", "", "[PLAYER] [KIND]", "explain the latest failure up to here, or else the next", false, (*Debugger).why, (*Debugger).completeFailure},
		{"cause", "", "[PLAYER] [KIND]", "go to the step that caused that failure", false, (*Debugger).cause, (*Debugger).completeFailure},
		{"log", "l", "[N]", "list the last 15, or N, events", false, (*Debugger).log, nil},
		{"map", "m", "[X,Y]", "draw the board, around a tile if it is large", false, (*Debugger).drawMap, nil},
		{"player", "", "N", "show what a player knows and is doing", false, (*Debugger).player, nil},
		{"help", "h", "", "list the commands", false, (*Debugger).help, nil},
		{"quit", "q", "", "leave", false, func(*Debugger, context.Context, string) error { return errQuit }, nil},
	}
}

// Help lists the prompt's commands.
func Help() string {
	var b strings.Builder
	for _, c := range commands() {
		usage := strings.TrimSpace(c.name + " " + c.args)
		if c.alias != "" {
			usage += " (" + c.alias + ")"
		}
		if len(usage) > 26 {
			usage += "\n" + strings.Repeat(" ", 28)
		}
		fmt.Fprintf(&b, "  %-26s %s\n", usage, c.help)
	}
	b.WriteString("\nAn empty line repeats the last move. Ctrl-C interrupts a command, and Tab completes.")
	return b.String()
}

func (d *Debugger) help(context.Context, string) error {
	_, err := fmt.Fprintln(d.out, Help())
	return err
}

// synonyms are the words that users of gdb and delve type.
var synonyms = map[string]string{
	"exit": "quit", "run": "continue", "clear": "delete", "clearall": "delete", "bt": "where",
	"rc": "reverse", "reverse-continue": "reverse", "rewind": "reverse",
	"rs": "back", "reverse-step": "back", "rn": "previous", "reverse-next": "previous",
}

// find returns the command of that name or alias, or the only one that begins so.
func find(word string) (command, error) {
	all := commands()
	word = cmp.Or(synonyms[word], word)
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == word || c.alias == word }); i >= 0 {
		return all[i], nil
	}
	all = slices.DeleteFunc(all, func(c command) bool { return !strings.HasPrefix(c.name, word) })
	if len(all) != 1 {
		return command{}, fmt.Errorf("there is no command %q: try help", safetext.Clip(word, 40))
	}
	return all[0], nil
}

// cutWord splits off the first word of a line.
func cutWord(line string) (word, rest string) {
	line = strings.TrimSpace(line)
	if i := strings.IndexAny(line, " \t"); i >= 0 {
		return line[:i], strings.TrimSpace(line[i:])
	}
	return line, ""
}

// run runs one line, and reports whether an empty line should repeat it.
func (d *Debugger) run(ctx context.Context, line string) (repeats bool, err error) {
	word, args := cutWord(line)
	c, err := find(word)
	if err != nil {
		return false, err
	}
	if c.args == "" && args != "" && c.name != "help" || c.args != "" && c.args[0] != '[' && args == "" {
		return false, fmt.Errorf("usage: %s %s", c.name, c.args)
	}
	return c.repeats, c.run(d, ctx, args)
}
