package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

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
	// Repeats counts the later failures that were folded into this one.
	Repeats int64
}

func newCase(f inspect.Failure, tell func() inspect.Story) Case {
	f.Causes, f.Others, f.Culprits = slices.Clone(f.Causes), slices.Clone(f.Others), slices.Clone(f.Culprits)
	return Case{Failure: f, Story: tell()}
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
	inspect.Diagnosis // Of the query's team, or of all.
	Total             int64
	Counts            []*FailureCount // Sorted by weight, greatest first.
	// Cases are all the failures, in order of time. If there are more than the query's
	// limit, Cases are the most costly ones, with their repeats folded.
	Cases []Case
}

func (q *WhyQuery) check(rec *replay.Recording) error {
	explainer, ok := rec.Game().(inspect.Explainer)
	if !ok {
		return nil // inspect.Diagnose will return the error.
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
		found.Diagnosis, err = inspect.Diagnose(ctx, rec, func(f inspect.Failure, tell func() inspect.Story) {
			if q.selects(&f) {
				count(f, tell)
			}
		})
	} else {
		found.Diagnosis, err = q.walkNear(ctx, rec, count)
	}
	if q.Team != "" {
		found.Teams = slices.DeleteFunc(found.Teams, func(t inspect.Standing) bool { return t.Name != q.Team })
		found.Habits = slices.DeleteFunc(found.Habits, func(h inspect.Habit) bool { return h.Team != q.Team })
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
func (q *WhyQuery) walkNear(ctx context.Context, rec *replay.Recording, report inspect.Report) (d inspect.Diagnosis, err error) {
	c := rec.Cursor()
	if err := c.Go(*q.At); err != nil {
		return d, err
	}
	target, byTurn := q.At.Turn()
	position := func(f *inspect.Failure) int64 { return f.Time }
	if !byTurn {
		target, position = c.At(), func(f *inspect.Failure) int64 { return f.Step }
	}
	nearest := int64(-1)
	pass := func(target int64) (inspect.Diagnosis, error) {
		distance := func(at int64) int64 { return max(at-target, target-at) }
		return inspect.Diagnose(ctx, rec, func(f inspect.Failure, tell func() inspect.Story) {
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
	if d, err = pass(target); err != nil || nearest < 0 || nearest == target {
		return d, err
	}
	d, err = pass(nearest)
	d.Remarks = slices.Insert(d.Remarks, 0, fmt.Sprintf("No such failure came at %v, so this is the nearest.", q.At))
	return d, err
}

// narrow reports whether the query asks about certain failures, and not about the game.
func (q *WhyQuery) narrow() bool { return len(q.Players)+len(q.Kinds)+len(q.Causes) > 0 || q.At != nil }
