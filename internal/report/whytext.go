package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// FindFailures returns the diagnosis, and the failures that a query selects, up to its
// limit. Its memory use does not grow with the number of failures.
func FindFailures(ctx context.Context, rec *replay.Recording, q WhyQuery) (Findings, error) {
	limit := cmp.Or(max(q.Limit, 0), DefaultFailures)
	found, err := q.walk(ctx, rec, func(c *FailureCount, f inspect.Failure, tell func() inspect.Story) {
		c.keep(f, tell, limit, !q.narrow())
	})
	for _, c := range found.Counts {
		found.Cases = append(found.Cases, c.worst...)
	}
	if found.Total <= int64(limit) {
		slices.SortStableFunc(found.Cases, func(a, b Case) int { return cmp.Compare(a.Step, b.Step) })
	} else {
		found.Cases = found.costliest(limit, !q.narrow())
	}
	return found, err
}

// keep notes a failure if it is among the worst of its cause. With fold, a failure of the
// same player on the same tile as one that is kept only counts as its repeat.
func (c *FailureCount) keep(f inspect.Failure, tell func() inspect.Story, limit int, fold bool) {
	for i := range c.worst {
		if kept := &c.worst[i]; fold && kept.Player == f.Player && kept.Place == f.Place && kept.Weight == f.Weight && kept.Weight < seriousWeight {
			kept.Repeats++
			return
		}
	}
	i := len(c.worst)
	for i > 0 && c.worst[i-1].Weight < f.Weight {
		i--
	}
	if i < limit {
		c.worst = slices.Insert(c.worst[:min(len(c.worst), limit-1)], i, newCase(f, tell))
	}
}

// seriousWeight is that of a failure that cost a life or a ritual.
const seriousWeight = 45

// costliest ranks the failures that were kept. With fold, each cause gets one place, and
// only serious failures get a second.
func (found *Findings) costliest(limit int, fold bool) (cases []Case) {
	const (
		repetition = 12 // Each further failure with the same cause tells less.
		cited      = 50 // The diagnosis points at the failure.
	)
	steps := citedSteps(found.Diagnosis)
	type ranked struct {
		Case
		cost int
	}
	var all []ranked
	for _, c := range found.Counts {
		cost := func(c Case) int {
			cost := c.Weight + 2*bits.Len64(uint64(c.Repeats))
			if steps[c.Step] {
				cost += cited
			}
			return cost
		}
		slices.SortStableFunc(c.worst, func(a, b Case) int { return cmp.Compare(cost(b), cost(a)) })
		for i, worst := range c.worst {
			if !fold || i == 0 || i == 1 && worst.Weight >= seriousWeight {
				all = append(all, ranked{worst, cost(worst) - i*repetition})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(b.cost, a.cost) })
	for _, r := range all[:min(len(all), limit)] {
		cases = append(cases, r.Case)
	}
	return cases
}

// citedSteps returns the steps at which the teams' blockers and habits began.
func citedSteps(d inspect.Diagnosis) map[int64]bool {
	steps := map[int64]bool{}
	for _, t := range d.Teams {
		if t.Blocker != nil {
			steps[t.Blocker.Step] = true
		}
	}
	for _, h := range d.Habits {
		steps[h.Step] = true
	}
	return steps
}

// Why prints why each team did not win, and then the failures that a query selects. A
// query about certain players, kinds, causes or moments gets only the failures, and so
// does one with no limit. If there are more than the query's limit, it prints the counts by cause and then the most costly
// failures. It ends with the text more, which tells the user how to see the rest.
func Why(ctx context.Context, out io.Writer, rec *replay.Recording, q WhyQuery, more string) error {
	if q.Limit < 0 {
		return whyAll(ctx, out, rec, q)
	}
	found, err := FindFailures(ctx, rec, q)
	if !q.narrow() && PrintDiagnosis(out, rec, found.Diagnosis) && found.Total > 0 && found.Total <= int64(cmp.Or(q.Limit, DefaultFailures)) {
		fmt.Fprintln(out, "Single failures:")
	}
	shown := int64(len(found.Cases))
	for _, c := range found.Cases {
		shown += c.Repeats
	}
	partial := found.Total > int64(cmp.Or(q.Limit, DefaultFailures))
	if partial {
		printCounts(out, found)
		fmt.Fprintf(out, "\nThe %s most:\n", mostImportant(len(found.Cases)))
	}
	for _, c := range found.Cases {
		PrintCase(out, rec, c)
	}
	if found.Total > shown && more != "" {
		fmt.Fprintf(out, "\n%s not shown: %s\n", Count(found.Total-shown, "other"), more)
	}
	if err == nil {
		printEnding(out, rec, q, found)
	}
	return err
}

// whyAll prints every failure as it is found.
func whyAll(ctx context.Context, out io.Writer, rec *replay.Recording, q WhyQuery) error {
	found, err := q.walk(ctx, rec, func(_ *FailureCount, f inspect.Failure, tell func() inspect.Story) {
		PrintCase(out, rec, Case{Failure: f, Story: tell()})
	})
	if err == nil {
		printEnding(out, rec, q, found)
	}
	return err
}

func printEnding(out io.Writer, rec *replay.Recording, q WhyQuery, found Findings) {
	switch {
	case found.Total > 0:
	case found.Empty:
		fmt.Fprintf(out, "No player's action was understood in this recording of %s, so there is nothing to explain.\n", rec.Header().Game)
	case q.narrow() || q.Team != "":
		fmt.Fprintln(out, "No failure matches.")
	default:
		fmt.Fprintln(out, "The recording shows no single failure, such as a refused command.")
	}
	if len(found.Remarks) > 0 {
		fmt.Fprintf(out, "\n%s\n", safetext.Lines(strings.Join(found.Remarks, "\n")))
	}
}

func mostImportant(n int) string {
	if n == 1 {
		return "one that matters"
	}
	return fmt.Sprint(n, " that matter")
}

func printCounts(out io.Writer, found Findings) {
	fmt.Fprintf(out, "%s, by cause:\n", Count(found.Total, "failure"))
	width := 0
	for _, c := range found.Counts {
		width = max(width, len(c.Kind))
	}
	for _, c := range found.Counts {
		fmt.Fprintf(out, "%9s  %-*s  %s\n", Number(c.Count), width, safetext.Line(c.Kind), safetext.Line(c.Cause))
	}
}

// PrintCase prints one failure with its clues, each with the step to jump to.
func PrintCase(out io.Writer, rec *replay.Recording, c Case) {
	if c.Repeats > 0 {
		c.Text += fmt.Sprintf(" (and %s there)", Count(c.Repeats, "more time"))
	}
	printClue(out, rec, 0, sourced(rec, inspect.Clue{Time: c.Time, Step: c.Step, Text: c.Text}))
	for _, clue := range c.Clues {
		printClue(out, rec, 6, sourced(rec, clue))
	}
}

func printClue(out io.Writer, rec *replay.Recording, indent int, clue inspect.Clue) {
	if rec.Header().Untimed {
		fmt.Fprintf(out, "%*sstep:%d  %s\n", indent, "", clue.Step, safetext.Line(clue.Text))
		return
	}
	printWithStep(out, fmt.Sprintf("%*d  %s", indent+6, clue.Time, safetext.Line(clue.Text)), clue.Step)
}

func printWithStep(out io.Writer, text string, step int64) {
	const stepColumn = 78
	fmt.Fprintf(out, "%s%*sstep:%d\n", text, max(2, stepColumn-utf8.RuneCountInString(text)), "", step)
}
