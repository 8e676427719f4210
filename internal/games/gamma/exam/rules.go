package exam

import (
	"fmt"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/course"
)

// The rules.
const (
	startOK      = "start-ok"
	startLine    = "start-line"
	lineIgnored  = "line-ignored"
	lineShape    = "line-shape"
	lineNumber   = "line-number-format"
	lineError    = "line-error"
	lineLong     = "line-any-length"
	leadingZeros = "line-leading-zeros"
	noNewline    = "line-no-newline"
	batchExit    = "batch-exit"

	moveNormal     = "move-normal"
	areaLimit      = "area-limit"
	moveGolden     = "move-golden"
	goldenKept     = "golden-kept"
	zeroNotError   = "batch-zero-not-error"
	apiBusy        = "api-busy"
	apiFree        = "api-free"
	goldenPossible = "api-golden-possible"
	printSmall     = "print-small"
	printWide      = "print-wide"

	hugeGame    = "huge-game"
	largeBoard  = "large-board"
	largeArea   = "large-area"
	timeLimit   = "time-limit"
	memoryLimit = "memory-limit"

	screenBoard      = "screen-board"
	keyMove          = "key-move"
	keyArrows        = "key-arrows"
	keyGolden        = "key-golden"
	keyPass          = "key-pass"
	keyOther         = "key-other"
	keyQuit          = "key-quit"
	turnOrder        = "turn-order"
	endNoMoves       = "end-no-moves"
	screenStatus     = "screen-status"
	screenEnd        = "screen-end"
	terminalRestored = "terminal-restored"
	tooSmall         = "screen-too-small"
	noTerminal       = "screen-no-terminal"
)

const (
	groupLines       = "lines"
	groupEngine      = "engine"
	groupLarge       = "large"
	groupInteractive = "interactive"
)

var ruleBook = []struct {
	group, id string
	authority inspect.Authority
	text      string
}{
	{groupLines, startOK, inspect.Must, "A valid B line prints OK and its line number."},
	{groupLines, startLine, inspect.Must, "Before a game, only B and I with four numbers above 0 are valid. Afterwards, B and I are errors."},
	{groupLines, lineIgnored, inspect.Must, "An empty line and a line that begins with # print nothing, but they count as lines."},
	{groupLines, lineShape, inspect.Must, "The letter is the first byte, and each number has white space before it. Any white space may also end the line."},
	{groupLines, lineNumber, inspect.Must, "A number has only decimal digits, and is at most 4294967295."},
	{groupLines, lineError, inspect.Must, "An unknown letter, or too few or too many numbers, print ERROR and the line number on standard error, and change nothing."},
	{groupLines, lineLong, inspect.Must, "A line may have any length."},
	{groupLines, leadingZeros, inspect.Must, "Numbers with leading zeros are always read as decimal, or they are always errors."},
	{groupLines, noNewline, inspect.Must, "A last line without a newline is read like any other, or it is an error."},
	{groupLines, batchExit, inspect.Must, "At the end of its input, the program exits with code 0."},

	{groupEngine, moveNormal, inspect.Must, "m takes an empty field and prints 1. On a field that is taken, it prints 0."},
	{groupEngine, areaLimit, inspect.Must, "m is refused exactly when it would give the player more areas than the limit. Areas that touch become one."},
	{groupEngine, moveGolden, inspect.Must, "g takes another player's field, once in a game, if both players are within the limit afterwards."},
	{groupEngine, goldenKept, inspect.Must, "A golden move that is refused changes nothing, and is not used up."},
	{groupEngine, zeroNotError, inspect.Must, "A valid line about a player or a field that does not exist prints 0."},
	{groupEngine, apiBusy, inspect.Must, "b prints the number of fields that the player holds."},
	{groupEngine, apiFree, inspect.Must, "f prints the number of fields on which the player can make a normal move now."},
	{groupEngine, goldenPossible, inspect.Must, "q prints 1 exactly when the player has a legal golden move now."},
	{groupEngine, printSmall, inspect.Must, "With up to 9 players, p prints one character for each field, with the top row first."},
	{groupEngine, printWide, inspect.Reference, "With 10 or more players, p aligns the cells to the right, with a space between them. The course leaves this open."},

	{groupLarge, hugeGame, inspect.Must, "A game that does not fit in memory is an error, or it works. It is never a crash."},
	{groupLarge, largeBoard, inspect.Must, "The answers are also right on a large board."},
	{groupLarge, largeArea, inspect.Must, fmt.Sprintf("A golden move on an area of %d fields works with the usual stack of 8 MiB.", snakeFields)},
	{groupLarge, timeLimit, inspect.Must, fmt.Sprintf("Each large script takes at most %d s of processor time.", allowedSeconds)},
	{groupLarge, memoryLimit, inspect.Must, fmt.Sprintf("A board of a million fields needs at most %d MiB of memory.", allowedMegabytes)},

	{groupInteractive, screenBoard, inspect.Must, "A valid I line shows the board."},
	{groupInteractive, keyMove, inspect.Must, "Space makes a normal move at the cursor."},
	{groupInteractive, keyArrows, inspect.Must, "Each arrow moves the cursor by one field."},
	{groupInteractive, keyGolden, inspect.Must, "g and G make a golden move at the cursor."},
	{groupInteractive, keyPass, inspect.Must, "c and C pass the turn."},
	{groupInteractive, keyOther, inspect.Must, "After any other key, or an illegal move, it is still the same player's turn."},
	{groupInteractive, keyQuit, inspect.Must, "Ctrl-D ends the game, and the exit code is 0."},
	{groupInteractive, turnOrder, inspect.Must, "The players move in turn. A player with no legal move is skipped."},
	{groupInteractive, endNoMoves, inspect.Must, "The game ends when nobody has a legal move."},
	{groupInteractive, screenStatus, inspect.Reference, "The screen says on how many fields the current player can move. The course leaves the status line open."},
	{groupInteractive, screenEnd, inspect.Must, "At the end, the screen shows the board and each player's number of fields."},
	{groupInteractive, terminalRestored, inspect.Must, "At the end, the terminal has its echo, its line mode and its cursor again."},
	{groupInteractive, tooSmall, inspect.Reference, "An I line whose board does not fit in the terminal prints ERROR."},
	{groupInteractive, noTerminal, inspect.Reference, "If standard input is not a terminal, a valid I line ends the program with exit code 1."},
}

func allRules(subject int) (rules []inspect.Rule, err error) {
	if subject != 0 && subject != subjectYear {
		return nil, fmt.Errorf("the only subject of Gamma is that of %d, not %d", subjectYear, subject)
	}
	for _, r := range ruleBook {
		rules = append(rules, inspect.Rule{ID: r.id, Authority: r.authority, Text: r.text})
	}
	return rules, nil
}

func rulesOf(group string) (ids []string) {
	for _, r := range ruleBook {
		if r.group == group {
			ids = append(ids, r.id)
		}
	}
	return ids
}

const subjectYear = 2020

// Plan says how a course builds and marks a submission. Its points add up to 20.
func Plan() course.Plan {
	part := course.Part{Name: "program", Title: "program", Build: "cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && make -C build gamma && cp build/gamma ."}
	for _, g := range []course.Group{{Name: groupLines, Points: 4}, {Name: groupEngine, Points: 8}, {Name: groupLarge, Points: 3}, {Name: groupInteractive, Points: 5}} {
		for _, r := range ruleBook {
			if r.group == g.Name && r.authority == inspect.Must {
				g.Rules = append(g.Rules, r.id)
			}
		}
		part.Groups = append(part.Groups, g)
	}
	return course.Plan{Subjects: []int{subjectYear}, Main: part}
}
