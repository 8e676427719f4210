package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// DefaultFailures is how many failures [Why] shows, unless it is told otherwise.
const DefaultFailures = 12

// A WhyQuery selects failures. The zero value selects all.
type WhyQuery struct {
	Players []game.Player // Only the failures of these players.
	Team    string        // Only the failures of this team's players.
	Kinds   []string
	Causes  []string // Only the failures that have one of these causes.
	// At, if not nil, selects the failures in that turn or step. If there are none, it
	// selects the nearest ones.
	At *replay.Moment
	// Limit is the number of failures to show as text. 0 means DefaultFailures, and a
	// negative number means all.
	Limit int

	members map[game.Player]bool // The players of Team.
}

// A Case is a failure together with its explanation.
type Case struct {
	inspect.Failure
	inspect.Story
}

func newCase(f inspect.Failure, tell func() inspect.Story) Case {
	f.Causes, f.Others, f.Culprits = slices.Clone(f.Causes), slices.Clone(f.Others), slices.Clone(f.Culprits)
	return Case{f, tell()}
}

// A FailureCount says how many failures of a kind had one cause.
type FailureCount struct {
	Kind  string `json:"kind"`
	Cause string `json:"cause"`
	Count int64  `json:"count"`

	weight int    // The greatest weight of these failures.
	worst  []Case // The failures with the greatest weight. Earlier ones win a tie.
}

// Findings summarize the failures that a query selects.
type Findings struct {
	Total   int64
	Counts  []*FailureCount // Sorted by weight, greatest first.
	Remarks []string        // Notes about what the recording cannot show.
	// Cases are all the failures, in order of time. If there are more than the query's
	// limit, Cases are the most important ones, sorted by weight.
	Cases []Case
}

func (q *WhyQuery) check(rec *replay.Recording) error {
	explainer, ok := rec.Game().(inspect.Explainer)
	if !ok {
		return nil // inspect.Why will return the error.
	}
	kinds := explainer.FailureKinds()
	for _, kind := range q.Kinds {
		if !slices.Contains(kinds, kind) {
			return fmt.Errorf("%q is not a kind of failure: %s has %s", safetext.Clip(kind, 40), rec.Header().Game, strings.Join(kinds, ", "))
		}
	}
	return nil
}

// findMembers finds the players of the query's team by reading the events.
func (q *WhyQuery) findMembers(ctx context.Context, rec *replay.Recording) error {
	if q.Team == "" {
		return nil
	}
	q.members = map[game.Player]bool{}
	c := rec.Cursor()
	for step := range c.Steps() {
		if step.Number&0xfff == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		for i := range step.Output.Events {
			if e := &step.Output.Events[i]; e.Team == q.Team && e.Player != game.Nobody {
				q.members[e.Player] = true
			}
		}
	}
	if len(q.members) == 0 && c.Err() == nil {
		return fmt.Errorf("no player of team %q is in this recording", safetext.Clip(q.Team, 40))
	}
	return c.Err()
}

func (q *WhyQuery) selects(f *inspect.Failure) bool {
	befell := func(p game.Player) bool { return p == f.Player || slices.Contains(f.Others, p) }
	caused := func(cause string) bool { return cause == f.Cause || slices.Contains(f.Causes, cause) }
	member := func(p game.Player) bool { return q.members[p] }
	return (q.Team == "" || member(f.Player) || slices.ContainsFunc(f.Others, member)) &&
		(len(q.Players) == 0 || slices.ContainsFunc(q.Players, befell)) &&
		(len(q.Kinds) == 0 || slices.Contains(q.Kinds, f.Kind)) &&
		(len(q.Causes) == 0 || slices.ContainsFunc(q.Causes, caused))
}

// walk counts the failures that the query selects, and calls visit for each of them.
func (q *WhyQuery) walk(ctx context.Context, rec *replay.Recording, visit func(*FailureCount, inspect.Failure, func() inspect.Story)) (Findings, error) {
	var found Findings
	if err := q.check(rec); err != nil {
		return found, err
	}
	if err := q.findMembers(ctx, rec); err != nil {
		return found, err
	}
	count := func(f inspect.Failure, tell func() inspect.Story) {
		i := slices.IndexFunc(found.Counts, func(c *FailureCount) bool { return c.Cause == f.Cause && c.Kind == f.Kind })
		if i < 0 {
			i, found.Counts = len(found.Counts), append(found.Counts, &FailureCount{Kind: f.Kind, Cause: f.Cause})
		}
		c := found.Counts[i]
		found.Total, c.Count, c.weight = found.Total+1, c.Count+1, max(c.weight, f.Weight)
		visit(c, f, tell)
	}
	var err error
	if q.At == nil {
		found.Remarks, err = inspect.Why(ctx, rec, func(f inspect.Failure, tell func() inspect.Story) {
			if q.selects(&f) {
				count(f, tell)
			}
		})
	} else {
		found.Remarks, err = q.walkNear(ctx, rec, count)
	}
	if err == nil && found.Total == 0 && len(q.Players) > 0 {
		_, err = Seats(ctx, rec, q.Players, "") // A wrong player number must give an error, not "no failures".
	}
	slices.SortStableFunc(found.Counts, func(a, b *FailureCount) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(b.Count, a.Count))
	})
	return found, err
}

// walkNear reports the failures at the query's moment. If there are none, it reads the
// recording a second time, and reports the nearest failures that the first pass found.
func (q *WhyQuery) walkNear(ctx context.Context, rec *replay.Recording, report inspect.Report) (remarks []string, err error) {
	c := rec.Cursor()
	if err := c.Go(*q.At); err != nil {
		return nil, err
	}
	target, byTurn := q.At.Turn()
	position := func(f *inspect.Failure) int64 { return f.Time }
	if !byTurn {
		target, position = c.At(), func(f *inspect.Failure) int64 { return f.Step }
	}
	nearest := int64(-1)
	pass := func(target int64) (remarks []string, err error) {
		distance := func(at int64) int64 { return max(at-target, target-at) }
		return inspect.Why(ctx, rec, func(f inspect.Failure, tell func() inspect.Story) {
			if !q.selects(&f) {
				return
			}
			if at := position(&f); nearest < 0 || distance(at) < distance(nearest) {
				nearest = at
			}
			if position(&f) == target {
				report(f, tell)
			}
		})
	}
	if remarks, err = pass(target); err != nil || nearest < 0 || nearest == target {
		return remarks, err
	}
	remarks, err = pass(nearest)
	return slices.Insert(remarks, 0, fmt.Sprintf("No such failure came at %v, so this is the nearest.", q.At)), err
}

// FindFailures returns the failures that a query selects, up to its limit. Its memory
// use does not grow with the number of failures.
func FindFailures(ctx context.Context, rec *replay.Recording, q WhyQuery) (Findings, error) {
	limit := cmp.Or(max(q.Limit, 0), DefaultFailures)
	found, err := q.walk(ctx, rec, func(c *FailureCount, f inspect.Failure, tell func() inspect.Story) {
		i := len(c.worst)
		for i > 0 && c.worst[i-1].Weight < f.Weight {
			i--
		}
		if i < limit {
			c.worst = slices.Insert(c.worst[:min(len(c.worst), limit-1)], i, newCase(f, tell))
		}
	})
	// Repeated failures with the same cause add little information, so each one gets a
	// lower rank.
	const repetition = 12
	type ranked struct {
		Case
		rank int
	}
	var all []ranked
	for _, c := range found.Counts {
		for i, worst := range c.worst {
			all = append(all, ranked{worst, worst.Weight - i*repetition})
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(b.rank, a.rank) })
	for _, r := range all[:min(len(all), limit)] {
		found.Cases = append(found.Cases, r.Case)
	}
	slices.SortStableFunc(found.Cases, func(a, b Case) int {
		if found.Total > int64(limit) && a.Weight != b.Weight {
			return cmp.Compare(b.Weight, a.Weight)
		}
		return cmp.Compare(a.Step, b.Step)
	})
	return found, err
}

// Why prints the failures that a query selects. If there are more than the query's
// limit, it prints the counts by cause and then the most important failures. It ends
// with the text more, which tells the user how to see the rest.
func Why(ctx context.Context, out io.Writer, rec *replay.Recording, q WhyQuery, more string) error {
	var found Findings
	var err error
	if q.Limit < 0 {
		found, err = q.walk(ctx, rec, func(_ *FailureCount, f inspect.Failure, tell func() inspect.Story) {
			PrintCase(out, rec, Case{f, tell()})
		})
	} else {
		found, err = FindFailures(ctx, rec, q)
	}
	partial := q.Limit >= 0 && found.Total > int64(len(found.Cases))
	if partial {
		printCounts(out, found)
		fmt.Fprintf(out, "\nThe %s most:\n", mostImportant(len(found.Cases)))
	}
	for _, c := range found.Cases {
		PrintCase(out, rec, c)
	}
	switch {
	case partial && more != "":
		fmt.Fprintf(out, "\n%s not shown: %s\n", Count(found.Total-int64(len(found.Cases)), "other"), more)
	case found.Total == 0 && err == nil && len(q.Players)+len(q.Team)+len(q.Kinds)+len(q.Causes) > 0:
		fmt.Fprintln(out, "No failure matches.")
	case found.Total == 0 && err == nil:
		fmt.Fprintln(out, "Nothing failed.")
	}
	if len(found.Remarks) > 0 {
		fmt.Fprintf(out, "\n%s\n", safetext.Lines(strings.Join(found.Remarks, "\n")))
	}
	return err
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
	const stepColumn = 78
	line := func(indent int, turn, step int64, text string) {
		if rec.Header().Untimed {
			fmt.Fprintf(out, "%*sstep:%d  %s\n", indent, "", step, safetext.Line(text))
			return
		}
		text = fmt.Sprintf("%*d  %s", indent+6, turn, safetext.Line(text))
		fmt.Fprintf(out, "%s%*sstep:%d\n", text, max(2, stepColumn-utf8.RuneCountInString(text)), "", step)
	}
	line(0, c.Time, c.Step, c.Text)
	for _, clue := range c.Clues {
		line(6, clue.Time, clue.Step, clue.Text)
	}
}
