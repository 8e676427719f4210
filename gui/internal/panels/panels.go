// Package panels makes the contents of the window's panels and its timeline, and says what a click
// on them does to the session. It uses no widgets.
package panels

import (
	"fmt"
	"slices"
	"strconv"

	"example.com/rewind/board"
	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/viewer"
)

// Actions are what a panel can ask the window to do.
type Actions struct {
	Debug, Branch func()
	Open          func(path string, step int64)
	ShowChanges   func()
}

func hint(s *viewer.Session, text string) sheet.Row {
	return sheet.Row{Text: text, Wrap: true, Color: s.Theme.Muted}
}

func heading(text string) sheet.Row { return sheet.Row{Text: text, Heading: true} }

// fold returns a row that opens and closes a part of a list, and whether that part is open.
func fold(s *viewer.Session, key, text string, byDefault bool) (sheet.Row, bool) {
	open := s.IsOpen(key, byDefault)
	return sheet.Row{Text: foldMark(open) + " " + text, Strong: true, Click: func() { s.SetOpen(key, !open) }}, open
}

func foldMark(open bool) string {
	if open {
		return "▼"
	}
	return "►"
}

// filtered reports whether the user's filter may hide something.
func filtered(s *viewer.Session) bool { return s.Filter.Words+s.Filter.Team != "" }

func moment(at float64) string { return strconv.FormatInt(int64(at), 10) }

// Events lists the events around the step shown.
func Events(s *viewer.Session) sheet.Page {
	entries, ready := s.Events()
	page := sheet.Page{Topic: fmt.Sprint(s.Filter), Place: s.Step(), Rows: entryRows(s, entries)}
	if past := viewer.Split(entries, s.Step()); past > 0 && entries[past-1].Step == s.Step() {
		page.Rows = slices.Insert(page.Rows, past, hearers(s)...)
	}
	switch {
	case len(entries) > 0:
	case !ready:
		page.Rows = append(page.Rows, hint(s, "Searching…"))
	case s.Filter.Notable:
		page.Rows = append(page.Rows, hint(s, "No notable event matches. Untick “Notable” to search the routine ones too."))
	default:
		page.Rows = append(page.Rows, hint(s, "No event matches."))
	}
	return page
}

// entryRows highlights the entries of the step shown, or else the last entry before it, and dims
// the later ones.
func entryRows(s *viewer.Session, entries []viewer.Entry) []sheet.Row {
	t, past := s.Theme, viewer.Split(entries, s.Step())
	colors := map[viewer.Tone]board.Color{viewer.Notable: t.Accent, viewer.Progress: t.Good, viewer.Trouble: t.Bad, viewer.Output: t.Changed}
	rows := make([]sheet.Row, len(entries))
	for i, e := range entries {
		row := sheet.Row{
			Lead: moment(e.Moment), Text: e.Text, Wrap: true, Dot: t.Line, Anchor: i == max(past-1, 0),
			Lit: past > 0 && e.Step == entries[past-1].Step, Click: func() { s.Show(e) },
		}
		row.Tag, row.TagColor = e.Team, s.TeamColor(e.Team)
		if source := e.Source.String(); source != "" {
			e.Text += "  ·  " + source
		}
		switch e.Tone {
		case viewer.Sent:
			row.Text, row.Dot, row.Strong = "→ "+e.Text, board.Color{}, true
		case viewer.Heard:
			row.Text, row.Dot = "← "+e.Text, board.Color{}
		case viewer.Output:
			row.Dot, row.Color = t.Changed, t.Changed
		case viewer.Plain:
		default:
			row.Dot = colors[e.Tone]
		}
		if i >= past {
			row.Color = t.Muted.Alpha(0.75)
		}
		rows[i] = row
	}
	return rows
}

// BadLines lists what the server sent that could not be understood.
func BadLines(s *viewer.Session) sheet.Page {
	o := s.Outline()
	rows := entryRows(s, o.BadLines)
	for i := range rows {
		rows[i].Color, rows[i].Lit, rows[i].Anchor = board.Color{}, false, false
	}
	if more := o.BadLineCount - int64(len(rows)); more > 0 {
		rows = append(rows, hint(s, "and "+report.Number(more)+" more"))
	}
	return sheet.Page{Rows: rows}
}

// Prompt says what the person playing can do, and offers it as buttons.
func Prompt(s *viewer.Session) sheet.Page {
	if !s.Playing() {
		if !s.Growing() {
			return sheet.Page{Rows: []sheet.Row{hint(s, "The connection has ended. The timeline replays the game as you saw it.")}}
		}
		return sheet.Page{Rows: []sheet.Row{
			hint(s, "You are looking at an earlier moment. The game is still running."),
			{Chips: []sheet.Chip{{Label: "Back to the game (End)", On: true, Click: s.GoLive}}},
		}}
	}
	text, actions := s.Controls.Prompt(s.Scene())
	rows := []sheet.Row{{Text: text, Strong: true, Wrap: true}}
	var chips []sheet.Chip
	for _, action := range actions {
		chips = append(chips, sheet.Chip{Label: fmt.Sprintf("%s (%s)", action.Label, action.Key), Click: func() { s.Press(action.Key) }})
	}
	if len(chips) > 0 {
		rows = append(rows, sheet.Row{Chips: chips})
	}
	return sheet.Page{Rows: rows}
}
