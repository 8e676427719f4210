package exam

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/wire"
)

// longLine is the length from which a line tests [lineLong].
const longLine = 200

var (
	wellShaped = regexp.MustCompile(`^[a-zA-Z]([ \t\v\f\r]+[^ \t\v\f\r]+)*[ \t\v\f\r]*$`)
	someLetter = regexp.MustCompile(`^[ \t\v\f\r]*([BImgbfqp]|$)`)
)

// blame names the rule that a shrunk script breaks, and explains the right answer. Every line of
// such a script is needed. So if one of them is unusual, the fault is in reading that line.
func (m model) blame(d *difference) (rule, why string) {
	answers, _ := m.answers(d.script)
	if d.kind == wrongExitCode {
		return batchExit, "The program must exit with code 0 at the end of its input."
	}
	for i, line := range slices.Backward(d.script) {
		if rule, what := unusual(line, answers[i]); rule != "" {
			return rule, fmt.Sprintf("Line %d %s.", i+1, what)
		}
	}
	last, earlier := answers[d.line], answers[:d.line]
	_, board := m.answers(d.script[:d.line])
	if board == nil {
		return startOK, fmt.Sprintf("Line %d starts a game.", d.line+1)
	}
	return engineRule(last, earlier, board), explain(last, board)
}

// unusual says which rule about lines is tested by a line that is not a plain command.
func unusual(line string, a answer) (rule, what string) {
	text, whole := strings.CutSuffix(line, "\n")
	switch words := len(spaces.Split(strings.TrimRight(text, " \t\v\f\r"), -1)); {
	case !whole:
		return noNewline, "has no newline"
	case len(text) > longLine:
		return lineLong, fmt.Sprintf("has %d bytes", len(text))
	case a.Letter == wire.Ignored:
		return lineIgnored, "must be ignored, but it counts as a line"
	case a.Letter != wire.Invalid && leadingZero.MatchString(text):
		return leadingZeros, "has a number with leading zeros, which must be treated like any other such number"
	case a.Letter != wire.Invalid && a.errors != "" && a.started:
		return startLine, "is an error, because a game exists already"
	case a.Letter != wire.Invalid && a.errors != "":
		return startLine, "is an error, because only B or I with four numbers above 0 can start a game"
	case a.Letter != wire.Invalid && line != format(a.Command):
		return lineShape, "is valid: any white space may come before each number and at the end"
	case a.Letter != wire.Invalid:
		return "", ""
	case !someLetter.MatchString(text):
		return lineError, "is an error, because no command begins in that way"
	case !wellShaped.MatchString(text):
		return lineShape, "is an error: the letter must be the first byte, and each number needs white space before it"
	case words-1 != wire.Arity(text[0]):
		return lineError, fmt.Sprintf("is an error, because %c takes %d numbers", text[0], wire.Arity(text[0]))
	}
	return lineNumber, "is an error: a number has only digits, and is at most 4294967295"
}

// engineRule names the rule for a script of plain commands. A refused command changes nothing, so
// if the script needs one, the fault is in that command.
func engineRule(last answer, earlier []answer, board *engine.Board) string {
	needs := func(test func(answer) bool) bool { return slices.ContainsFunc(earlier, test) }
	nowhere := func(a answer) bool { return a.verdict == engine.NoSuchPlayer || a.verdict == engine.OffBoard }
	switch {
	case nowhere(last) || needs(nowhere):
		return zeroNotError
	case needs(func(a answer) bool { return a.Letter == 'g' && a.verdict != engine.Legal }):
		return goldenKept
	case last.Letter == 'q' || needs(func(a answer) bool { return a.Letter == 'q' }):
		return goldenPossible
	case last.Letter == 'b':
		return apiBusy
	case last.Letter == 'f':
		return apiFree
	case last.Letter == 'p' && board.Spec().CellWidth() > 1:
		return printWide
	case last.Letter == 'p':
		return printSmall
	case last.Letter == 'g' || needs(func(a answer) bool { return a.Letter == 'g' }):
		return moveGolden
	case last.verdict != engine.Occupied && board.Areas(engine.Player(last.Args[0])) >= int64(board.Spec().Areas):
		return areaLimit
	}
	return moveNormal
}

// explain says why a plain command has its answer, on the board before it.
func explain(a answer, board *engine.Board) string {
	player, x, y := engine.Player(a.Args[0]), a.Args[1], a.Args[2]
	areas := fmt.Sprintf("Player %d has %d of at most %d areas", player, board.Areas(player), board.Spec().Areas)
	switch {
	case a.Letter == 'p' && board.Spec().CellWidth() > 1:
		return "The original program aligns the cells to the right, with a space between them."
	case a.Letter == 'p':
		return "The board is printed with its top row first."
	case a.verdict == engine.NoSuchPlayer:
		return fmt.Sprintf("There is no player %d, so the answer is 0.", player)
	case a.Letter == 'b':
		return fmt.Sprintf("Player %d holds %d fields.", player, board.Busy(player))
	case a.Letter == 'f' && board.Areas(player) < int64(board.Spec().Areas):
		return areas + ", so every empty field counts."
	case a.Letter == 'f':
		return areas + ", so only the empty fields beside its own count, each of them once."
	case a.Letter == 'q':
		return explainGoldenPossible(player, board)
	case a.verdict == engine.Legal && a.Letter == 'm':
		return fmt.Sprintf("%s, and the move on (%d,%d) keeps it within that limit.", areas, x, y)
	}
	return explainMove(a.verdict, player, x, y, board)
}

func explainMove(verdict engine.Verdict, player engine.Player, x, y uint32, board *engine.Board) string {
	field, owner := fmt.Sprintf("(%d,%d)", x, y), board.Owner(x, y)
	switch verdict {
	case engine.OffBoard:
		return field + " is not on the board, so the answer is 0."
	case engine.Occupied, engine.OwnField:
		return fmt.Sprintf("Player %d holds %s already.", owner, field)
	case engine.GoldenSpent:
		return fmt.Sprintf("Player %d has made its golden move already.", player)
	case engine.EmptyField:
		return field + " is empty, so a golden move cannot take it."
	case engine.MoverLimit:
		return fmt.Sprintf("Player %d has all its %d areas, and %s touches none of them.", player, board.Areas(player), field)
	default:
		return fmt.Sprintf("Without %s, player %d has %d areas, and the limit is %d.", field, owner, board.Areas(owner)-1+int64(board.Split(x, y)), board.Spec().Areas)
	}
}

func explainGoldenPossible(player engine.Player, board *engine.Board) string {
	why := "No other player holds a field."
	for f := range board.Held() {
		switch verdict := board.CheckGolden(player, f.X, f.Y); verdict {
		case engine.Legal:
			return fmt.Sprintf("Player %d can take (%d,%d) by a golden move.", player, f.X, f.Y)
		case engine.OwnField:
		default:
			why = "No golden move is legal. " + explainMove(verdict, player, f.X, f.Y, board)
		}
	}
	return why
}
