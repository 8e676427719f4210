package panels

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/viewer"
	"example.com/rewind/replay"
)

const (
	failuresInResult = 3
	teamsOpenAtFirst = 2
)

// Result tells how the game ended, and the diagnosis of `rewind why`. A click on a clue goes there.
func Result(s *viewer.Session, actions Actions) sheet.Page {
	o := s.Outline()
	if !o.CaughtUp {
		return sheet.Page{Rows: []sheet.Row{hint(s, "Reading the game…")}}
	}
	rows := []sheet.Row{{Text: outcome(s), Height: 40, Click: s.GoLive, Paint: func(c *board.Canvas, r board.Rect) {
		font := board.Font{Size: 18, Bold: true, Color: s.Theme.Text, Align: board.Start}
		writeFitted(c, board.Pt(r.Min.X, r.Center().Y), outcome(s), r.Size().X, font)
	}}}
	rows = append(rows, forkRows(s, actions)...)
	for i, team := range o.Diagnosis.Teams[:min(len(o.Diagnosis.Teams), maxStandings)] {
		rows = append(rows, diagnosisRows(s, team, i < teamsOpenAtFirst)...)
	}
	if worst := s.WorstFailures(); len(worst) > 0 {
		rows = append(rows, sheet.Row{Heading: true, Text: "The worst failures", Value: "a click goes to the cause"})
		for _, f := range worst[:min(len(worst), failuresInResult)] {
			row := failureRow(s, f, worst[0].Weight)
			row.Anchor = false
			rows = append(rows, row)
		}
	}
	for _, remark := range o.Diagnosis.Remarks {
		rows = append(rows, hint(s, remark))
	}
	return sheet.Page{Rows: rows}
}

func outcome(s *viewer.Session) string {
	o := s.Outline()
	when := s.Unit() + " " + report.Number(int64(o.End))
	switch {
	case o.Winner != "":
		return o.Winner + " won at " + when
	case o.Over:
		return "The game ended at " + when + " with no winner"
	case s.Growing():
		return "Nobody has won yet"
	}
	return "Nobody had won by " + when
}

func forkRows(s *viewer.Session, actions Actions) []sheet.Row {
	parent, fork := s.Rec.Header().Parent, s.Outline().Fork
	if parent == nil {
		return nil
	}
	compare := func() {
		s.CompareWithParent(true)
		actions.ShowChanges()
	}
	open := func() {
		if path, err := s.ParentPath(); err != nil {
			s.Notify(upperFirst(err.Error()) + ".")
		} else {
			actions.Open(path, max(parent.FirstStep-1, 0))
		}
	}
	return []sheet.Row{
		hint(s, fmt.Sprintf("This is a branch of %s. It forks at %s %s.", filepath.Base(parent.File), s.Unit(), moment(fork.Moment))),
		{Chips: []sheet.Chip{
			{Label: "Go to the fork", Click: func() { s.Go(replay.AtStep(fork.Step)) }},
			{Label: "Compare with the parent", Click: compare},
			{Label: "Open the parent", Click: open},
		}},
	}
}

func diagnosisRows(s *viewer.Session, team inspect.Standing, openAtFirst bool) []sheet.Row {
	verdict := " won"
	if team.Blocker != nil {
		if verdict = " did not win"; s.Growing() && !s.Outline().Over {
			verdict = " has not won yet"
		}
	}
	title, open := fold(s, "result "+team.Name, team.Name+verdict, openAtFirst)
	title.Heading, title.Dot = true, s.TeamColor(team.Name)
	rows := []sheet.Row{title}
	if b := team.Blocker; b != nil {
		row := clueRow(s, inspect.Clue{Time: b.Since, Step: b.Step, Text: b.Text}, b.Players)
		if row.Strong, row.Dot = true, s.CauseColor(b.Cause); len(team.Stretches) == 0 { // It never played.
			row.Lead, row.Click = "", nil
		}
		rows = append(rows, row)
	}
	if !open {
		return rows
	}
	if b := team.Blocker; b != nil {
		for i, clue := range slices.Concat(b.Clues, b.Meanwhile) {
			if i == len(b.Clues) {
				rows = append(rows, hint(s, "Meanwhile:"))
			}
			rows = append(rows, clueRow(s, clue, b.Players))
		}
	}
	for _, h := range s.Outline().Diagnosis.Habits {
		if h.Team == team.Name {
			rows = append(rows, habitRows(s, h)...)
		}
	}
	return append(rows, budgetRows(s, team)...)
}

func clueRow(s *viewer.Session, clue inspect.Clue, players []game.Player) sheet.Row {
	return sheet.Row{
		Lead: stamp(s, clue.Time, clue.Step), Text: clue.Text, Wrap: true, Dot: s.Theme.Line, Lit: s.Finding() == clue.Text,
		Click: func() { s.ShowFinding(clue, players) },
	}
}

func habitRows(s *viewer.Session, h inspect.Habit) []sheet.Row {
	title := clueRow(s, inspect.Clue{Time: h.Time, Step: h.Step, Text: "Habit “" + strings.ReplaceAll(h.Kind, "-", " ") + "”: " + h.Text}, h.Players)
	title.Strong, title.Dot = true, s.Theme.Changed
	rows := []sheet.Row{title}
	for _, clue := range h.Clues {
		rows = append(rows, clueRow(s, clue, h.Players))
	}
	return append(rows, hint(s, h.Advice))
}

// budgetRows say where a team's time went. They are also the legend of its lane.
func budgetRows(s *viewer.Session, team inspect.Standing) (rows []sheet.Row) {
	for _, share := range team.Budget {
		row := sheet.Row{Text: share.Label, Value: report.Count(share.Time, s.Unit()), Dot: s.CauseColor(share.Cause)}
		if i := slices.IndexFunc(team.Stretches, func(t inspect.Stretch) bool { return t.Cause == share.Cause }); i >= 0 {
			row.Click = func() {
				s.ShowFinding(inspect.Clue{Step: team.Stretches[i].Step, Text: team.Name + ": " + share.Label}, nil)
			}
		}
		rows = append(rows, row)
	}
	return rows
}
