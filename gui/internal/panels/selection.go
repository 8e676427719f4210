package panels

import (
	"cmp"
	"slices"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/viewer"
)

const (
	maxKeys      = 200 // Of one branch of the state.
	maxOpenKeys  = 12  // A branch with no more is shown open.
	talkedBefore = 96
	talkedAfter  = 2
	maxCallers   = 4
)

// Selection describes what is selected, or else the root of the state.
func Selection(s *viewer.Session, actions Actions) sheet.Page {
	path := s.Selected()
	page := sheet.Page{Topic: path}
	if path == "" {
		page.Rows = slices.Concat(hearers(s), []sheet.Row{hint(s, "Click something on the board, or a branch of the state below.")}, stateRows(s, ""))
		return page
	}
	player, talking := s.SelectedPlayer(), s.ShowConversation && s.SelectedPlayer() != game.Nobody
	if player != game.Nobody {
		page.Rows = append(page.Rows, sheet.Row{Chips: []sheet.Chip{
			{Label: "State", On: !talking, Click: func() { s.ShowConversation = false }},
			{Label: "Conversation", On: talking, Click: func() { s.ShowConversation = true }},
			{Label: "Follow", On: s.Following(), Click: s.ToggleFollow},
		}})
		page.Rows = append(page.Rows, commandRows(s, player, actions, !talking)...)
	}
	page.Rows = append(page.Rows, hearers(s)...)
	if talking {
		page.Topic, page.Rows = "talk "+path, append(page.Rows, conversation(s, player)...)
		return page
	}
	var sections []board.Section
	if detailer, ok := s.Board().(board.SelectionDescriber); ok {
		sections = detailer.Details(s.Scene(), path)
	}
	if sections == nil {
		page.Rows = append(page.Rows, stateRows(s, path)...)
	}
	for _, section := range sections {
		page.Rows = append(page.Rows, heading(section.Title))
		for _, fact := range section.Facts {
			page.Rows = append(page.Rows, factRow(s, fact))
		}
	}
	return page
}

// commandRows offer to step through a player's commands and to run its AI again. With stack, they
// also show its last command, and the calls that sent it.
func commandRows(s *viewer.Session, player game.Player, actions Actions, stack bool) []sheet.Row {
	if s.Link != nil {
		return nil
	}
	rows := []sheet.Row{{Chips: []sheet.Chip{
		{Label: "◄ Command", Click: func() { s.StepCommand(false) }},
		{Label: "Command ►", Click: func() { s.StepCommand(true) }},
		{Label: "Debug my AI here", Click: actions.Debug},
		{Label: "Branch from here", Click: actions.Branch},
	}}}
	last, found := s.LastCommand(player)
	if !stack || !found || s.Moving() {
		return rows
	}
	rows = append(rows, heading("Last command"), sheet.Row{Lead: moment(last.Moment), Text: last.Text, Strong: true, Click: func() { s.Show(last) }})
	callers := last.Source.Callers()
	for _, frame := range callers[:min(len(callers), maxCallers)] {
		rows = append(rows, sheet.Row{Text: frame.String(), Indent: 1, Color: s.Theme.Muted})
	}
	return rows
}

// conversation lists the latest lines first, so that they stay in one place while the game plays.
func conversation(s *viewer.Session, player game.Player) []sheet.Row {
	entries, ready := s.Conversation(player)
	title := sheet.Row{Heading: true, Text: "What #" + report.Number(int(player)) + " sent, heard and printed", Value: "newest first"}
	switch {
	case len(entries) == 0 && !ready:
		return []sheet.Row{title, hint(s, "Searching…")}
	case len(entries) == 0:
		return []sheet.Row{title, hint(s, "This player has no messages near this moment. A spectator never sees them; use the tap command to record them.")}
	}
	all, past := entryRows(s, entries), viewer.Split(entries, s.Step())
	rows := []sheet.Row{title}
	for i := min(past+talkedAfter, len(all)) - 1; i >= max(0, past-talkedBefore); i-- {
		all[i].Anchor = false
		rows = append(rows, all[i])
	}
	return rows
}

func factRow(s *viewer.Session, fact board.Fact) sheet.Row {
	row := sheet.Row{Text: fact.Label, Value: fact.Value, Gauge: fact.Gauge, Wrap: fact.Value == ""}
	if fact.Alarm {
		row.Color = s.Theme.Bad
	} else if fact.Value == "0" {
		row.Color = s.Theme.Muted
	}
	if fact.Path != "" {
		row.Click = func() { open(s, fact.Path) }
	}
	return row
}

// open selects a branch, or jumps to the last change of a value.
func open(s *viewer.Session, path string) {
	if node := game.Resolve(s.Cursor().Machine().State(), path); node != nil && node.Value().Kind == game.Branch {
		s.Select(path)
	} else {
		s.Blame(path, s.Step())
	}
}

// stateRows lists a branch of the state, with its small branches open. It is
// what every game has.
func stateRows(s *viewer.Session, path string) []sheet.Row {
	rows := []sheet.Row{heading(cmp.Or(path, "State"))}
	node := game.Resolve(s.Cursor().Machine().State(), path)
	switch {
	case node == nil || node.Value().Kind == game.Absent:
		rows = append(rows, hint(s, "It does not exist at this moment."),
			sheet.Row{Chips: []sheet.Chip{{Label: "Go to its last change", Click: func() { s.Blame(path, s.Step()) }}}})
	case node.Value().Kind != game.Branch:
		rows = append(rows, factRow(s, board.Fact{Label: "value", Value: node.Value().String(), Path: path}))
	default:
		rows = branchRows(s, rows, node, path, 0)
	}
	if path != "" {
		parent := path[:max(strings.LastIndexByte(path, '.'), 0)]
		rows = append(rows, sheet.Row{Chips: []sheet.Chip{{Label: "↑ " + cmp.Or(parent, "State"), Click: func() { s.Select(parent) }}}})
	}
	return rows
}

func branchRows(s *viewer.Session, rows []sheet.Row, node game.Node, path string, depth int) []sheet.Row {
	keys := node.Keys()
	for _, key := range keys[:min(len(keys), maxKeys)] {
		child, below := node.Child(key), strings.TrimPrefix(path+"."+key, ".")
		if child == nil {
			continue
		}
		row := factRow(s, board.Fact{Label: key, Value: child.Value().String(), Path: below})
		row.Indent = depth
		if child.Value().Kind != game.Branch {
			rows = append(rows, row)
			continue
		}
		row.Value, row.Strong, row.Color = "›", true, s.Theme.Muted
		// The root's branches stay shut, since listing one may be a million keys.
		if rows = append(rows, row); path != "" && depth == 0 && len(keys) <= 2*maxOpenKeys && len(child.Keys()) <= maxOpenKeys {
			rows = branchRows(s, rows, child, below, 1)
		}
	}
	if more := len(keys) - maxKeys; more > 0 {
		rows = append(rows, hint(s, "and "+report.Number(more)+" more"))
	}
	return rows
}
