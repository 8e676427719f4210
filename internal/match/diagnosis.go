package match

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
)

// A Finding is a team's blocker, or one of its habits, in one game.
type Finding struct {
	Kind  string `json:"kind"` // The blocker's cause, or the habit's kind.
	Time  int64  `json:"time"`
	Step  int64  `json:"step"`
	Count int64  `json:"count"`
	Text  string `json:"text"`
}

// A FindingCount says in how many games a team had a blocker or a habit, with the first of them.
type FindingCount struct {
	Kind  string  `json:"kind"`
	Games int     `json:"games"`
	Seed  uint64  `json:"seed"`
	First Finding `json:"first"`
}

// diagnosed gives each team its blocker and its habits.
func (t *tally) diagnosed(d inspect.Diagnosis) {
	for _, standing := range d.Teams {
		if i, known := t.teams[standing.Name]; known && standing.Blocker != nil {
			b := standing.Blocker
			t.outcome.Teams[i].Blocker = &Finding{b.Cause, b.Since, b.Step, 1, safetext.Line(b.Text)}
		}
	}
	for _, h := range d.Habits {
		if i, known := t.teams[h.Team]; known {
			team := &t.outcome.Teams[i]
			team.Habits = append(team.Habits, Finding{h.Kind, h.Time, h.Step, h.Count, safetext.Line(h.Text)})
		}
	}
}

func (r *TeamReport) addDiagnosis(seed uint64, t *TeamOutcome) {
	if t.Blocker != nil {
		r.Blockers = addFinding(r.Blockers, seed, *t.Blocker)
	}
	for _, habit := range t.Habits {
		r.Habits = addFinding(r.Habits, seed, habit)
	}
}

// addFinding counts one more game, and keeps the commonest first.
func addFinding(counts []FindingCount, seed uint64, f Finding) []FindingCount {
	i := slices.IndexFunc(counts, func(c FindingCount) bool { return c.Kind == f.Kind })
	if i < 0 {
		i, counts = len(counts), append(counts, FindingCount{Kind: f.Kind, Seed: seed, First: f})
	}
	counts[i].Games++
	slices.SortStableFunc(counts, func(a, b FindingCount) int { return cmp.Compare(b.Games, a.Games) })
	return counts
}

func (r *Report) printDiagnoses(out io.Writer) {
	table := func(heading string, of func(t *TeamReport) []FindingCount) {
		heading = "\nteam\t" + heading + "\tgames\tfor example\n"
		for i := range r.Teams {
			for _, c := range of(&r.Teams[i]) {
				fmt.Fprintf(out, "%s%s\t%s\t%s\tseed %d: %s\n", heading, r.Teams[i].Name, c.Kind, report.Number(c.Games), c.Seed, c.First.Text)
				heading = ""
			}
		}
	}
	table("did not win", func(t *TeamReport) []FindingCount { return t.Blockers })
	table("habit", func(t *TeamReport) []FindingCount { return t.Habits })
}
