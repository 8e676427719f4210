package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// PrintDiagnosis prints each team's blocker, time budget and habits, with an empty line
// after each team. It reports whether it printed anything.
func PrintDiagnosis(out io.Writer, rec *replay.Recording, d inspect.Diagnosis) (printed bool) {
	for _, t := range d.Teams {
		PrintStanding(out, rec, t, d.Habits)
		fmt.Fprintln(out)
	}
	return len(d.Teams) > 0
}

// PrintStanding prints one team's diagnosis, with those of the habits that are its own.
func PrintStanding(out io.Writer, rec *replay.Recording, t inspect.Standing, habits []inspect.Habit) {
	name := safetext.Line(t.Name)
	var told []inspect.Clue
	switch b := t.Blocker; {
	case b == nil:
		fmt.Fprintf(out, "%s won\n", name)
	case len(t.Stretches) == 0:
		fmt.Fprintf(out, "%s did not win: %s\n", name, safetext.Line(b.Text))
	default:
		printWithStep(out, fmt.Sprintf("%s did not win: %s", name, safetext.Line(b.Text)), b.Step)
	}
	if b := t.Blocker; b != nil {
		told = b.Clues
		for _, clue := range b.Clues {
			printClue(out, rec, 2, clue)
		}
		if len(b.Meanwhile) > 0 {
			fmt.Fprintln(out, "  meanwhile:")
		}
		for _, clue := range b.Meanwhile {
			printClue(out, rec, 2, clue)
		}
	}
	printBudget(out, rec, t)
	for _, h := range habits {
		if h.Team != t.Name {
			continue
		}
		printWithStep(out, fmt.Sprintf("  habit %s: %s", safetext.Line(h.Kind), safetext.Line(h.Text)), h.Step)
		// Evidence that begins with one of the blocker's clues has been told there.
		for _, clue := range h.Clues {
			if slices.Contains(told, clue) {
				break
			}
			printClue(out, rec, 2, sourced(rec, clue))
		}
		fmt.Fprintf(out, "    %s\n", safetext.Line(h.Advice))
	}
}

func printBudget(out io.Writer, rec *replay.Recording, t inspect.Standing) {
	var total int64
	parts := make([]string, len(t.Budget))
	for i, share := range t.Budget {
		total, parts[i] = total+share.Time, safetext.Line(share.Label)+" "+Number(share.Time)
	}
	if total == 0 {
		return
	}
	fmt.Fprintf(out, "  its %s: %s", Count(total, rec.Game().Info().Turn), strings.Join(parts, ", "))
	if t.Won && t.Floor > 0 {
		fmt.Fprintf(out, "; the fastest possible win takes %s", Number(t.Floor))
	}
	fmt.Fprintln(out)
}
