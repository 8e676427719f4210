package panels

import (
	"fmt"

	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/version"
	"example.com/rewind/internal/viewer"
)

const (
	// With no more changed things than this, each starts open.
	fewThings = 4
	// With no more things than this, a section starts open.
	shortSection = 12
)

// Changes shows what the last step changed, or what changed between pinned moments.
func Changes(s *viewer.Session) sheet.Page {
	page := sheet.Page{Rows: []sheet.Row{comparisonChips(s)}}
	diff, fresh := s.Diff()
	if !fresh && diff.From == 0 && diff.To == 0 {
		page.Rows = append(page.Rows, hint(s, "Comparing…"))
		return page
	}
	title := sheet.Row{Heading: true, Text: diffTitle(s, diff), Value: report.Count(len(diff.Groups), "thing") + " changed"}
	if !fresh && !s.Moving() {
		title.Value = "comparing…"
	}
	page.Topic, page.Rows = title.Text+s.Selected(), append(page.Rows, title)
	switch {
	case diff.Err != nil:
		page.Rows = append(page.Rows, sheet.Row{Text: diff.Err.Error(), Wrap: true, Color: s.Theme.Bad})
		return page
	case diff.WithParent:
		page.Rows = append(page.Rows, hint(s, fmt.Sprintf("The parent ends at %s %s, and its winner is: %s. Each arrow goes from the parent to this branch.",
			s.Unit(), report.Number(diff.ParentEnd.Turn), report.Outcome(diff.ParentEnd))))
	case diff.Trigger != "":
		page.Rows = append(page.Rows, sheet.Row{Text: diff.Trigger, Wrap: true})
	}
	for _, text := range diff.Events {
		page.Rows = append(page.Rows, sheet.Row{Text: text, Wrap: true, Dot: s.Theme.Accent})
	}
	changes := changeRows(s, diff)
	page.Rows = append(page.Rows, changes...)
	switch {
	case diff.More > 0:
		page.Rows = append(page.Rows, hint(s, "and "+report.Number(diff.More)+" more, which `"+version.Program()+" diff` lists"))
	case len(changes) > 0:
		page.Rows = append(page.Rows, hint(s, "Click a value to jump to the step that last changed it, and again for the one before."))
	case len(diff.Groups) > 0:
		page.Rows = append(page.Rows, hint(s, "No change matches."))
	default:
		page.Rows = append(page.Rows, hint(s, "No value changed."))
	}
	return page
}

func comparisonChips(s *viewer.Session) sheet.Row {
	chips := []sheet.Chip{{Label: "Pin this moment", Click: s.Pin}}
	if pins := s.Pins(); len(pins) > 0 {
		chips[0].Label = [...]string{"Pin the other end", "Pin again"}[len(pins)-1]
		chips = append(chips, sheet.Chip{Label: "Unpin", Click: s.Unpin})
	}
	if on := s.ComparingWithParent(); s.Rec.Header().Parent != nil {
		chips = append(chips, sheet.Chip{Label: "Compare with the parent", On: on, Click: func() { s.CompareWithParent(!on) }})
	}
	return sheet.Row{Chips: chips}
}

func diffTitle(s *viewer.Session, diff viewer.Diff) string {
	switch pins := s.Pins(); {
	case diff.WithParent:
		return fmt.Sprintf("Parent and branch at %s", report.Number(diff.To))
	case diff.Trigger != "":
		return "Step " + report.Number(diff.To)
	case len(pins) == 2:
		return fmt.Sprintf("From %s %s to %s", s.Unit(), moment(pins[0].Moment), moment(pins[1].Moment))
	}
	return fmt.Sprintf("From step %s to step %s", report.Number(diff.From), report.Number(diff.To))
}

// changeRows lists the changes of the selection first, and then each section of the state.
func changeRows(s *viewer.Session, diff viewer.Diff) (rows []sheet.Row) {
	last := diff.To
	if diff.WithParent {
		last = s.Step()
	} else if diff.Trigger != "" && diff.To == s.Step() { // This step's own change is visible already.
		last--
	}
	selected, others := s.Groups(diff)
	if selected != nil {
		rows = groupRows(s, *selected, last, true)
		rows[0].Lit = true
	}
	few := len(others) <= fewThings
	for len(others) > 0 {
		n := 1
		for n < len(others) && others[n].Section == others[0].Section {
			n++
		}
		open := true
		if !few {
			var title sheet.Row
			title, open = fold(s, "section "+others[0].Section, upperFirst(others[0].Section), n <= shortSection || others[0].Player >= 0 || filtered(s))
			title.Heading, title.Value = true, report.Number(n)
			rows = append(rows, title)
		}
		for i := 0; open && i < min(n, maxListed); i++ {
			rows = append(rows, groupRows(s, others[i], last, few)...)
		}
		if open && n > maxListed {
			rows = append(rows, hint(s, "and "+report.Number(n-maxListed)+" more; use the filter to find one"))
		}
		others = others[n:]
	}
	return rows
}

// groupRows show the changes of one thing: a summary, or a row for each if it is open.
func groupRows(s *viewer.Session, g viewer.Group, last int64, openAtFirst bool) []sheet.Row {
	key := fmt.Sprint("change ", g.Path, openAtFirst)
	title, open := fold(s, key, g.Title, openAtFirst)
	title.Tag, title.TagColor = g.Team, s.TeamColor(g.Team)
	if !open {
		title.Text, title.Strong = title.Text+":  "+g.Summary(), false
		return []sheet.Row{title}
	}
	rows := []sheet.Row{title}
	for _, line := range g.Lines[:min(len(g.Lines), maxListed)] {
		rows = append(rows, sheet.Row{Text: line.Label, Value: line.Value, Color: s.Theme.Changed, Indent: 1, Click: func() { s.Blame(line.Path, last) }})
	}
	if _, drawn := s.Board().Locate(s.Scene(), g.Path); drawn && g.Path != s.Selected() {
		rows = append(rows, sheet.Row{Text: "select it on the board", Indent: 1, Color: s.Theme.Accent, Click: func() { s.Select(g.Path) }})
	}
	return rows
}
