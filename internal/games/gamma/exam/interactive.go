package exam

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/rewind/inspect"
)

// A verdict is the result of trying one rule once. The zero value is a pass.
type verdict struct {
	rule            string // Whose fault it is, if it is not that of the rule that was tried.
	text            string // The fault in words.
	expected, found string
	cannotTell      bool // Text says why, instead.
}

// A trial tries one rule in a game whose cursor has been found.
type trial struct {
	rule  string
	areas uint32
	needs []string // The rules that it relies on.
	run   func(*sitting) verdict
}

func trials() []trial {
	moves, passes := []string{keyMove, keyArrows}, []string{keyMove, keyArrows, keyPass}
	return []trial{
		{screenBoard, manyAreas, nil, nil},
		{keyMove, manyAreas, []string{screenBoard}, func(*sitting) verdict { return verdict{} }},
		{keyArrows, manyAreas, []string{keyMove}, (*sitting).tryArrows},
		{keyPass, manyAreas, moves, (*sitting).tryPassing},
		{keyGolden, manyAreas, moves, (*sitting).tryGolden},
		{keyOther, manyAreas, moves, (*sitting).tryOtherKeys},
		{screenStatus, manyAreas, moves, (*sitting).tryStatus},
		{keyQuit, manyAreas, []string{keyMove}, (*sitting).tryQuitting},
		{terminalRestored, manyAreas, []string{keyQuit}, (*sitting).tryRestoring},
		{screenEnd, manyAreas, append(passes, keyQuit), (*sitting).tryEndScreen},
		{turnOrder, 1, append(passes, keyGolden), (*sitting).trySkipping},
		{endNoMoves, 1, []string{turnOrder}, (*sitting).tryEnding},
	}
}

func (e *exam) testInteractive(ctx context.Context) {
	e.testWithoutTerminal(ctx)
	for _, t := range trials() {
		if !e.lacks(t) && !e.stopped(t.rule) {
			e.tryTwice(ctx, t.rule, fmt.Sprintf("I %d %d 2 %d", boardWidth, boardHeight, t.areas), func(screen *terminal) verdict {
				return newSitting(screen, t.areas).try(t)
			})
		}
	}
	if !e.stopped(tooSmall) {
		e.tryTwice(ctx, tooSmall, fmt.Sprintf("I %d %d 2 2", 3*columns, 3*rows), func(t *terminal) verdict {
			if t.await(func() bool { return strings.Contains(fmt.Sprint(t.evidence()), "ERROR 1") }) {
				return verdict{}
			}
			return verdict{text: "It does not answer ERROR 1 when the board is larger than the terminal."}
		})
	}
}

// lacks reports whether a trial relies on a rule that has not passed, and says so in its own rule.
func (e *exam) lacks(t trial) bool {
	for _, id := range t.needs {
		if r := e.rule(id); len(r.Findings) > 0 {
			e.block(id, t.rule)
			return true
		} else if r.Reason != "" {
			e.leaveUntested(r.Reason, r.BlockedBy, t.rule)
			return true
		}
	}
	return false
}

// tryTwice counts a fault only if it shows again when the keys are typed as slowly as by a person.
func (e *exam) tryTwice(ctx context.Context, id, line string, try func(*terminal) verdict) {
	var v verdict
	var screen []inspect.Exhibit
	for _, pause := range []time.Duration{4 * time.Millisecond, 80 * time.Millisecond} {
		t, err := e.openTerminal(ctx, line, pause)
		if errors.Is(err, errors.ErrUnsupported) {
			e.leaveUntested("Rewind can make a terminal only on Linux.", "", id)
			return
		} else if err != nil {
			e.err = err
			return
		}
		v, screen = try(t), t.evidence()
		if t.close(); v == (verdict{}) {
			e.rule(id).Checked++
			return
		}
	}
	switch {
	case v.cannotTell:
		e.leaveUntested(v.text, "", id)
	case v.rule != "" && v.rule != id:
		e.leaveUntested("The game went wrong before this could be tried. "+v.text, "", id)
	default:
		e.rule(id).Checked++
		e.fail(id, inspect.Finding{Text: fmt.Sprintf("The game began with %q. %s", line, v.text), Expected: v.expected, Found: v.found, Evidence: screen})
	}
}

func (e *exam) testWithoutTerminal(ctx context.Context) {
	if e.stopped(noTerminal) {
		return
	}
	r := e.run(ctx, script{"I 2 2 2 2\n"}, e.usualLimits())
	if e.rule(noTerminal).Checked++; r.exit.Code != 1 {
		found := r.exit.String()
		if r.slow {
			found = "it does not end"
		}
		e.fail(noTerminal, inspect.Finding{Text: "It does not refuse an I line that comes from a file.", Expected: "exit status 1", Found: found})
	}
}
