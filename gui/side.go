package gui

import (
	"cmp"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"example.com/rewind/board"
	"example.com/rewind/gui/internal/launch"
	"example.com/rewind/gui/internal/panels"
	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/viewer"
)

// The panels, in the order of their tabs. Those from playersTab on share the filter.
const (
	resultTab = iota
	teamsTab
	selectionTab
	playersTab
	changesTab
	failuresTab
	eventsTab
)

// A sidePanel is the tabs beside the board.
type sidePanel struct {
	sv   *sessionView
	root *fyne.Container

	tabs    panels.Tabs
	strip   *surface
	lists   [eventsTab + 1]*list
	filters *fyne.Container
	filter  *escapingEntry
	team    *button
	notable *widget.Check
}

func newSidePanel(sv *sessionView) *sidePanel {
	p, w, s := &sidePanel{sv: sv}, sv.w, sv.s
	actions := panels.Actions{
		Debug: w.askDebug, Branch: w.askBranch, ShowChanges: func() { p.show(changesTab, true) },
		Open: func(path string, step int64) {
			w.open(launch.Request{File: path, At: "step:" + strconv.FormatInt(step, 10)})
		},
	}
	pages := container.NewStack()
	for i, panel := range []struct {
		name string
		page func(*viewer.Session) sheet.Page
	}{
		{"Result", func(s *viewer.Session) sheet.Page { return panels.Result(s, actions) }},
		{"Teams", panels.Teams},
		{"Selection", func(s *viewer.Session) sheet.Page { return panels.Selection(s, actions) }},
		{"Players", panels.Players},
		{"Changes", panels.Changes},
		{"Failures", panels.Failures},
		{"Events", panels.Events},
	} {
		p.lists[i] = w.newList(fyne.NewSize(280, 60), func() sheet.Page { return panel.page(s) })
		p.tabs.Names = append(p.tabs.Names, panel.name)
		pages.Add(p.lists[i].surface)
	}
	p.strip = w.newDrawing(fyne.NewSize(280, panels.TabsHeight), func(c *board.Canvas) { p.tabs.Draw(c, w.theme) })
	p.strip.tap = func(at board.Point, _ bool) { p.show(p.tabs.At(at), true) }
	p.strip.hand = func() bool { return true }
	p.makeFilters(w, s)
	p.root = stack(p.strip, stack(p.filters, pages, nil), nil)
	p.show(resultTab, true)
	p.show(teamsTab, s.AtPresent())
	return p
}

func (p *sidePanel) makeFilters(w *window, s *viewer.Session) {
	p.filter = newEscapingEntry(func() { w.win.Canvas().Unfocus() })
	p.filter.SetPlaceHolder("Filter: words, -word, #7")
	p.filter.OnSubmitted = func(string) { w.win.Canvas().Unfocus() }
	p.notable = widget.NewCheck("Notable", nil)
	p.notable.Checked = s.Filter.Notable
	p.notable.OnChanged = func(on bool) {
		s.Filter.Notable = on
		w.win.Canvas().Unfocus()
		w.frame(true)
	}
	p.filter.OnChanged = func(words string) {
		if s.Filter.Words == "" { // A new search looks through everything.
			s.Filter.Notable, p.notable.Checked = false, false
			p.notable.Refresh()
		}
		s.Filter.Words = words
		w.frame(true)
	}
	p.team = newButton(p.sv, "", nil, "Show only one team", p.chooseTeam)
	p.filters = container.New(layout.NewCustomPaddedLayout(4, 2, 10, 6), container.NewBorder(nil, nil, nil, container.NewHBox(p.team, p.notable), p.filter))
}

func (p *sidePanel) chooseTeam() {
	b, filter := p.sv.bars, &p.sv.s.Filter
	items := []*fyne.MenuItem{b.item("All teams", filter.Team == "", func() { filter.Team = "" })}
	for _, team := range p.sv.s.Outline().Teams() {
		items = append(items, b.item(safetext.Clip(team, 60), filter.Team == team, func() { filter.Team = team }))
	}
	b.popUp(p.team, items)
}

// show brings a panel forward, if wanted.
func (p *sidePanel) show(tab int, wanted bool) {
	if !wanted {
		return
	}
	p.tabs.Chosen = tab
	for i, l := range p.lists {
		l.Hidden = i != tab
	}
	p.filters.Hidden, p.notable.Hidden = tab < playersTab, tab != eventsTab
	p.root.Refresh()
}

// focusFilter lets the user type in the filter of the panel shown, or else in that of the events.
func (p *sidePanel) focusFilter() {
	p.show(eventsTab, p.tabs.Chosen < playersTab)
	p.sv.w.win.Canvas().Focus(p.filter)
}

func (p *sidePanel) refresh() {
	p.lists[p.tabs.Chosen].Refresh()
	team := p.sv.s.Filter.Team
	if p.team.set(true, cmp.Or(safetext.Clip(team, 12), "All teams"), theme.MenuDropDownIcon(), importance(team != "")) {
		p.filters.Refresh()
	}
}
