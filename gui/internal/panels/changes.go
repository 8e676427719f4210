package panels

import (
	"fmt"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/version"
	"example.com/rewind/internal/viewer"
)

// Changes shows what the last step changed, or what changed between pinned moments.
func Changes(s *viewer.Session) sheet.Page {
	chips := []sheet.Chip{{Label: "Pin this moment", Click: s.Pin}}
	if pins := s.Pins(); len(pins) > 0 {
		chips[0].Label = [...]string{"Pin the other end", "Pin afresh"}[len(pins)-1]
		chips = append(chips, sheet.Chip{Label: "Unpin", Click: s.Unpin})
	}
	page := sheet.Page{Rows: []sheet.Row{{Chips: chips}}}
	diff, fresh := s.Diff()
	if !fresh && diff.From == 0 && diff.To == 0 {
		page.Rows = append(page.Rows, hint(s, "Comparing…"))
		return page
	}
	title := sheet.Row{Heading: true, Text: fmt.Sprintf("From step %s to step %s", report.Number(diff.From), report.Number(diff.To))}
	if diff.Trigger != "" {
		title.Text = "Step " + report.Number(diff.To)
	}
	if title.Value = report.Count(len(diff.Changes)+diff.More, "change"); !fresh && !s.Moving() {
		title.Value = "comparing…"
	}
	page.Topic, page.Rows = title.Text, append(page.Rows, title)
	switch {
	case diff.Err != nil:
		page.Rows = append(page.Rows, sheet.Row{Text: diff.Err.Error(), Wrap: true, Color: s.Theme.Bad})
	case diff.Trigger != "":
		page.Rows = append(page.Rows, sheet.Row{Text: diff.Trigger, Wrap: true})
	}
	for _, text := range diff.Events {
		page.Rows = append(page.Rows, sheet.Row{Text: text, Wrap: true, Dot: s.Theme.Accent})
	}
	page.Rows = append(page.Rows, tree(s, diff)...)
	switch {
	case diff.More > 0:
		page.Rows = append(page.Rows, hint(s, "and "+report.Number(diff.More)+" more, which `"+version.Program()+" diff` lists"))
	case len(diff.Changes) > 0:
		page.Rows = append(page.Rows, hint(s, "Click a value to jump to the step that last changed it, and again for the one before."))
	case diff.Err == nil:
		page.Rows = append(page.Rows, hint(s, "No value changed."))
	}
	return page
}

// tree lists changes, which are in order of path, under the branches that they share.
func tree(s *viewer.Session, diff viewer.Diff) (rows []sheet.Row) {
	var above []string
	last := diff.To
	if diff.Trigger != "" && diff.To == s.Step() { // This step's own change is visible already.
		last--
	}
	for _, change := range diff.Changes {
		keys := strings.Split(change.Path, ".")
		branches, shared := keys[:len(keys)-1], 0
		for shared < min(len(above), len(branches)) && above[shared] == branches[shared] {
			shared++
		}
		for depth := shared; depth < len(branches); depth++ {
			rows = append(rows, sheet.Row{
				Text: branches[depth], Strong: true, Indent: depth,
				Click: func() { s.Select(strings.Join(branches[:depth+1], ".")) },
			})
		}
		above = branches
		row := changeRow(s, change)
		row.Text, row.Indent, row.Click = keys[len(branches)], len(branches), func() { s.Blame(change.Path, last) }
		rows = append(rows, row)
	}
	return rows
}

func changeRow(s *viewer.Session, change inspect.Change) sheet.Row {
	switch {
	case change.Old.Kind == game.Absent:
		return sheet.Row{Value: "new: " + change.New.String(), Color: s.Theme.Good}
	case change.New.Kind == game.Absent:
		return sheet.Row{Value: "gone: " + change.Old.String(), Color: s.Theme.Bad}
	}
	return sheet.Row{Value: change.Old.String() + " → " + change.New.String(), Color: s.Theme.Changed}
}
