package exam

import (
	"fmt"
	"regexp"
	"strings"

	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/rules"
	"example.com/rewind/internal/games/gamma/wire"
)

// A script is lines of input, each with its newline. Only the last one may lack it.
type script []string

func (s script) text() string { return strings.Join(s, "") }

// A model says what a right program prints. The course's staff accepted both values of its fields.
type model struct {
	refusesZeros    bool // A number with a leading zero is an error.
	refusesLastLine bool // A last line without a newline is an error.
}

func (m model) describe() (dialect []string) {
	if m.refusesZeros {
		dialect = append(dialect, "it refuses numbers with leading zeros, which the course allows")
	}
	if m.refusesLastLine {
		dialect = append(dialect, "it refuses a last line that has no newline, which the course allows")
	}
	return dialect
}

// An answer is what one line of a script must print, and why.
type answer struct {
	wire.Command
	output, errors string
	started        bool           // A game existed before this line.
	verdict        engine.Verdict // For a move.
}

var leadingZero = regexp.MustCompile(`[^0-9]0[0-9]`)

// answers runs a script on our engine. It also returns the board at the end, or nil.
func (m model) answers(s script) (all []answer, board *engine.Board) {
	all = make([]answer, len(s))
	for i, line := range s {
		text, whole := strings.CutSuffix(line, "\n")
		a := &all[i]
		a.Command, a.started = wire.ParseCommand([]byte(text)), board != nil
		refused := m.refusesLastLine && !whole || m.refusesZeros && leadingZero.MatchString(text)
		switch {
		case a.Letter == wire.Ignored:
		case a.Letter == 'B' && !refused && board == nil && a.Spec().Check(engine.DefaultMaxFields) == nil:
			board, _ = engine.New(a.Spec(), engine.DefaultMaxFields) // It was just checked.
			a.output = fmt.Sprintf("OK %d\n", i+1)
		case a.Letter == wire.Invalid || a.Letter == 'B' || a.Letter == 'I' || refused || board == nil:
			a.errors = fmt.Sprintf("ERROR %d\n", i+1)
		default:
			a.run(board)
		}
	}
	return all, board
}

func (a *answer) run(board *engine.Board) {
	switch player := engine.Player(a.Args[0]); a.Letter {
	case 'p':
		a.output = printBoard(board)
		return
	case 'm':
		a.verdict = board.CheckMove(player, a.Args[1], a.Args[2])
	case 'g':
		a.verdict = board.CheckGolden(player, a.Args[1], a.Args[2])
	default:
		if player == 0 || uint32(player) > board.Spec().Players {
			a.verdict = engine.NoSuchPlayer
		}
	}
	a.output = fmt.Sprintln(rules.Answer(board, &a.Command))
}

// printBoard returns the answer to p.
func printBoard(board *engine.Board) string {
	var text strings.Builder
	for piece := range board.Text() {
		text.Write(piece)
	}
	return text.String()
}

// A difference is the first thing that a program did wrong on a script.
type difference struct {
	script   script
	line     int // The index of the line whose answer is wrong. It is the last line if only the exit is.
	kind     differenceKind
	expected string
	found    string
}

type differenceKind int

const (
	wrongAnswer differenceKind = iota
	crash
	tooSlow
	wrongExitCode
)

// compare returns how a result differs from the right one, or nil. For a last line without a
// newline, both answers are right.
func (m model) compare(s script, r result) *difference {
	d := m.compareStrictly(s, r)
	if m.refusesLastLine = !m.refusesLastLine; d == nil || m.compareStrictly(s, r) == nil {
		return nil
	}
	return d
}

func (m model) compareStrictly(s script, r result) *difference {
	answers, _ := m.answers(s)
	d := &difference{script: s, line: len(s) - 1}
	output, errors, right := string(r.output), string(r.errors), true
	for i, a := range answers {
		unwanted := a.errors == "" && strings.HasPrefix(errors, fmt.Sprintf("ERROR %d\n", i+1))
		if unwanted || !strings.HasPrefix(output, a.output) || !strings.HasPrefix(errors, a.errors) {
			d.line, d.expected, right = i, printed(a.output, a.errors), false
			d.found = printed(firstLines(output, max(strings.Count(a.output, "\n"), 1)), firstLines(errors, 1))
			break
		}
		output, errors = output[len(a.output):], errors[len(a.errors):]
	}
	switch {
	case r.slow:
		d.kind, d.expected, d.found = tooSlow, "an answer", "none in time"
	case r.exit.Signal != 0: // What it printed last may have been lost in its buffer.
		d.kind, d.line, d.expected, d.found = crash, len(s)-1, "exit status 0", r.exit.String()
	case !right:
	case output+errors != "":
		d.expected, d.found = "nothing more", printed(firstLines(output, 3), firstLines(errors, 3))
	case r.exit.Code != 0:
		d.kind, d.expected, d.found = wrongExitCode, "exit status 0", r.exit.String()
	default:
		return nil
	}
	return d
}

func firstLines(text string, n int) string {
	lines := strings.SplitAfterN(text, "\n", n+1)
	return strings.Join(lines[:min(n, len(lines))], "")
}

// printed puts the text of the two streams into words.
func printed(output, errors string) string {
	const longest = 160
	var parts []string
	if output != "" {
		parts = append(parts, fmt.Sprintf("%.*q", longest, output))
	}
	if errors != "" {
		parts = append(parts, fmt.Sprintf("%.*q on standard error", longest, errors))
	}
	if parts == nil {
		return "nothing"
	}
	return strings.Join(parts, ", and ")
}
