// Package debug is the prompt of 'rewind debug'. Its commands move a cursor through a
// recording and show the state at the cursor. It does not depend on any particular
// game.
package debug

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// errQuit ends the session.
var errQuit = errors.New("quit")

// A Debugger holds the state of one session.
type Debugger struct {
	// Decode, if not nil, makes the broadcasts readable.
	Decode report.Decoder

	c   *replay.Cursor
	out io.Writer

	stops    []stop
	lastStop int      // The number of the newest breakpoint or watchpoint.
	previous int64    // The step where the cursor was before the last move.
	kinds    []string // The kinds of event in the recording. They are loaded on first use.
	hidden   []string // The kinds of row that log leaves out.
}

// New begins a session at the cursor.
func New(c *replay.Cursor, out io.Writer) *Debugger {
	return &Debugger{c: c, out: out, previous: max(c.At()-1, -1)}
}

// A command is one of the commands that the prompt accepts.
type command struct {
	name, alias string
	args, help  string
	repeats     bool // An empty line runs it again.
	run         func(d *Debugger, ctx context.Context, args string) error
	// complete, if not nil, returns the Tab completions for the last word of the
	// arguments.
	complete func(d *Debugger, word string) []string
}

func commands() []command {
	paths, moments := (*Debugger).completePath, func(*Debugger, string) []string { return []string{"start", "end", "step:"} }
	return []command{
		{"step", "s", "[N]", "go forward one step, or N", true, (*Debugger).step, nil},
		{"back", "bk", "[N]", "go back one step, or N", true, (*Debugger).back, nil},
		{"next", "n", "[N]", "finish the next turn that has steps, or go forward N turns", true, (*Debugger).next, nil},
		{"previous", "pv", "[N]", "go back one turn, or N", true, (*Debugger).previousTurn, nil},
		{"goto", "g", "MOMENT", "go to a moment, such as 4312, step:90210, start or end", false, (*Debugger).goTo, moments},
		{"continue", "c", "", "run forward to the next breakpoint or watchpoint", true, (*Debugger).forward, nil},
		{"reverse", "r", "", "run backward to the previous breakpoint or watchpoint", true, (*Debugger).backward, nil},
		{"break", "b", "[KIND...] [player N] [team T] [tile X,Y]", "set a breakpoint: stop at the events that match; 'break output [player N] [TEXT]' stops where a program printed", false, (*Debugger).addBreak, (*Debugger).completeKind},
		{"watch", "w", "PATH [OP VALUE]", "stop when the value changes, or the comparison becomes true", false, (*Debugger).addWatch, paths},
		{"search", "", "TEXT", "go to the next step that has this text in a command, an event or a printed line", true, (*Debugger).searchForward, nil},
		{"rsearch", "", "TEXT", "go to the previous step that has this text", true, (*Debugger).searchBackward, nil},
		{"breakpoints", "bp", "", "list the breakpoints and watchpoints", false, (*Debugger).listStops, nil},
		{"delete", "", "[N...]", "remove these breakpoints or watchpoints, or all of them", false, (*Debugger).deleteStops, nil},
		{"where", "", "", "show the current step", false, (*Debugger).where, nil},
		{"print", "p", "[PATH]", "show the state, or a part of it", false, (*Debugger).print, paths},
		{"diff", "d", "[MOMENT [MOMENT]]", "show what changed in the last move, since a moment, or between two moments", false, (*Debugger).diff, moments},
		{"blame", "", "PATH [N]", "list the last N changes of a value (default 10)", false, (*Debugger).blame, paths},
		{"why", "", "[PLAYER] [KIND]", "explain the latest failure so far, or the next if there is none", false, (*Debugger).why, (*Debugger).completeFailure},
		{"cause", "", "[PLAYER] [KIND]", "go to the step that caused the failure that why explains", false, (*Debugger).cause, (*Debugger).completeFailure},
		{"log", "l", "[N]", "list the last N events (default 15)", false, (*Debugger).log, nil},
		{"hide", "", "[KIND...]", "leave these kinds of row out of log; with no kind, show all again", false, (*Debugger).hide, (*Debugger).completeHidden},
		{"heard", "", "[N]", "show the last broadcast, or the last N, with who heard it and from which side", false, (*Debugger).heard, nil},
		{"map", "m", "[X,Y]", "draw the board; of a large board, draw the part around X,Y", false, (*Debugger).drawMap, nil},
		{"player", "", "N", "show what a player knows and is doing", false, (*Debugger).player, nil},
		{"players", "", "", "show a table with one line for each player", false, (*Debugger).players, nil},
		{"help", "h", "", "list the commands", false, (*Debugger).help, nil},
		{"quit", "q", "", "leave the debugger", false, func(*Debugger, context.Context, string) error { return errQuit }, nil},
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
	b.WriteString("\nAn empty line repeats the last move. Ctrl-C interrupts a command, and Tab completes a word.")
	return b.String()
}

func (d *Debugger) help(context.Context, string) error {
	_, err := fmt.Fprintln(d.out, Help())
	return err
}

// synonyms maps the command names of gdb and delve to ours.
var synonyms = map[string]string{
	"exit": "quit", "run": "continue", "clear": "delete", "clearall": "delete", "bt": "where", "he": "help",
	"rc": "reverse", "reverse-continue": "reverse", "rewind": "reverse",
	"rs": "back", "reverse-step": "back", "rn": "previous", "reverse-next": "previous",
}

// find returns the command with that name or alias, or the only command whose name
// starts with word. Of two names such as player and players, it takes the shorter.
func find(word string) (command, error) {
	all := commands()
	word = cmp.Or(synonyms[word], word)
	if i := slices.IndexFunc(all, func(c command) bool { return c.name == word || c.alias == word }); i >= 0 {
		return all[i], nil
	}
	all = slices.DeleteFunc(all, func(c command) bool { return !strings.HasPrefix(c.name, word) })
	if len(all) == 0 || slices.ContainsFunc(all, func(c command) bool { return !strings.HasPrefix(c.name, all[0].name) }) {
		return command{}, fmt.Errorf("there is no command %q: type help to list the commands", safetext.Clip(word, 40))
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
