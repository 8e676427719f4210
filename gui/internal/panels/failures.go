package panels

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/version"
	"example.com/rewind/internal/viewer"
)

const maxListed = 300

// Failures lists what `rewind why` finds, those that matter most first. The one
// being looked at is open, with its clues.
func Failures(s *viewer.Session) sheet.Page {
	o := s.Outline()
	page := sheet.Page{Topic: fmt.Sprint(s.Cause)}
	if _, ok := s.Rec.Game().(inspect.Explainer); !ok {
		page.Rows = append(page.Rows, hint(s, s.Rec.Header().Game+" does not explain its failures."))
		return page
	}
	failures := s.Failures()
	slices.SortStableFunc(failures, func(a, b *viewer.Failure) int { return b.Weight - a.Weight })
	switch {
	case len(o.Tally) > 0 && len(failures) == 0:
		page.Rows = append(page.Rows, causes(s), hint(s, "No failure matches."))
	case len(o.Tally) > 0:
		page.Rows = append(page.Rows, causes(s), sheet.Row{Heading: true, Text: "Worst first", Value: "a click goes to the cause"})
	case o.CaughtUp:
		page.Rows = append(page.Rows, hint(s, "No failure was found."))
	default:
		page.Rows = append(page.Rows, hint(s, "Looking for failures…"))
	}
	unlisted := tally(o, s.Cause)
	if filtered(s) {
		unlisted = int64(len(failures))
	}
	for i, f := range failures {
		open := f.Same(s.Failure())
		if i >= maxListed && !open {
			continue
		}
		unlisted--
		page.Rows = append(page.Rows, failureRow(s, f, failures[0].Weight))
		if open {
			page.Place, page.Rows = f.Step, append(page.Rows, clues(s, f)...)
		}
	}
	if unlisted > 0 {
		page.Rows = append(page.Rows, hint(s, "and "+report.Number(unlisted)+" more, which `"+version.Program()+" why` lists"))
	}
	if s.Link != nil && s.Controls == nil {
		page.Rows = append(page.Rows, hint(s, "A spectator is not told what players send, so their refused commands are missing here."))
	}
	for _, remark := range o.Remarks {
		page.Rows = append(page.Rows, hint(s, remark))
	}
	return page
}

func failureRow(s *viewer.Session, f *viewer.Failure, worst int) sheet.Row {
	dot, open := s.Theme.Muted, f.Same(s.Failure())
	if 2*f.Weight >= worst {
		dot = s.Theme.Bad
	}
	return sheet.Row{
		Lead: stamp(s, f.Time, f.Step), Text: f.Text, Wrap: true, Dot: dot, Strong: open, Lit: open, Anchor: open,
		Tag: f.Team, TagColor: s.TeamColor(f.Team), Click: func() { s.Inspect(f) },
	}
}

func stamp(s *viewer.Session, turn, step int64) string {
	if s.Rec.Header().Untimed {
		turn = step
	}
	return moment(float64(turn))
}

func tally(o *viewer.Outline, chosen viewer.Cause) (n int64) {
	for cause, count := range o.Tally {
		if chosen == (viewer.Cause{}) || cause == chosen {
			n += count
		}
	}
	return n
}

// causes counts the failures by cause, as buttons that narrow the list.
func causes(s *viewer.Session) sheet.Row {
	const shown = 5
	o, weights := s.Outline(), map[viewer.Cause]int{}
	for _, f := range o.Failures {
		cause := viewer.Cause{Kind: f.Kind, Cause: f.Cause}
		weights[cause] = max(weights[cause], f.Weight)
	}
	all := slices.SortedFunc(maps.Keys(o.Tally), func(a, b viewer.Cause) int {
		return cmp.Or(weights[b]-weights[a], cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Cause, b.Cause))
	})
	chip := func(name string, cause viewer.Cause) sheet.Chip {
		label := strings.ReplaceAll(name, "-", " ") + " · " + report.Number(tally(o, cause))
		return sheet.Chip{Label: label, On: s.Cause == cause, Click: func() { s.Cause = cause }}
	}
	chips := []sheet.Chip{chip("all", viewer.Cause{})}
	for i, cause := range all {
		if i == shown && len(all) > shown+1 && !s.AllCauses {
			return sheet.Row{Chips: append(chips, sheet.Chip{Label: report.Number(len(all)-shown) + " more…", Click: func() { s.AllCauses = true }})}
		}
		name := cause.Kind
		if cause.Cause != "" && cause.Cause != cause.Kind {
			name += ": " + cause.Cause
		}
		chips = append(chips, chip(name, cause))
	}
	return sheet.Row{Chips: chips}
}

func clues(s *viewer.Session, f *viewer.Failure) (rows []sheet.Row) {
	all := append(slices.Clip(f.Clues), inspect.Clue{Time: f.Time, Step: f.Step, Text: "the failure itself"})
	for _, clue := range all {
		row := sheet.Row{
			Lead: stamp(s, clue.Time, clue.Step), Text: clue.Text, Wrap: true, Indent: 1, Dot: s.Theme.Line, Color: s.Theme.Muted,
			Click: func() { s.ShowClue(f, clue.Step) },
		}
		if clue.Step == s.Step() {
			row.Dot, row.Color = s.Theme.Accent, s.Theme.Text
		}
		rows = append(rows, row)
	}
	return rows
}
