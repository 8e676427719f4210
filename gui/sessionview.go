package gui

import (
	"fmt"
	"math"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"

	"example.com/rewind/board"
	"example.com/rewind/gui/internal/panels"
	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/internal/viewer"
)

// The panels, in the order of their tabs.
const (
	teamsTab = iota
	selectionTab
	changesTab
	failuresTab
	eventsTab
)

const (
	// Text is redrawn this often during playback. Nobody could read it if it changed faster.
	textEvery = 120 * time.Millisecond
	// wheelZoom is the zoom for one point of scrolling.
	wheelZoom = 1.009
)

// A sessionView is the widgets that show one session.
type sessionView struct {
	w    *window
	s    *viewer.Session
	root fyne.CanvasObject
	bars *bars

	board, scrubber, headline, clock, title *surface

	timeline panels.Timeline
	prompt   *list // Nil unless a person is playing.
	tabs     *container.AppTabs
	lists    [eventsTab + 1]*list
	side     *fyne.Container
	filter   *escapingEntry
	notable  *widget.Check

	hint       string       // What the button under the pointer does.
	pending    *board.Point // Where the scrubber was dragged since the last frame.
	written    time.Time    // When the text was last redrawn.
	moved      bool         // The last frame was moving.
	pictureKey pictureKey
	failure    *viewer.Failure
}

// pictureKey is what the board's picture depends on, besides what the user does.
type pictureKey struct {
	step     int64
	now      float64
	compared bool
}

func newSessionView(w *window, s *viewer.Session) *sessionView {
	sv := &sessionView{w: w, s: s}
	sv.title = w.newDrawing(fyne.NewSize(200, 44), func(c *board.Canvas) { panels.DrawTitle(c, s) })
	sv.headline = w.newDrawing(fyne.NewSize(200, 36), func(c *board.Canvas) { panels.DrawHeadline(c, s) })
	sv.headline.tap = func(board.Point, bool) { sv.showTab(failuresTab, s.Failure() != nil) }
	sv.clock = w.newDrawing(fyne.NewSize(170, 36), func(c *board.Canvas) { panels.DrawClock(c, s, sv.hint) })
	sv.clock.tap = func(board.Point, bool) { w.askMoment() }
	sv.clock.hand = func() bool { return true }
	sv.makeBoard()
	sv.makeScrubber()
	sv.makePanels()
	sv.bars = newBars(sv)
	var prompt fyne.CanvasObject
	if s.Controls != nil {
		sv.prompt = w.newList(fyne.NewSize(200, 74), func() sheet.Page { return panels.Prompt(s) })
		prompt = sv.prompt.surface
	}
	middle := container.New(split{}, stack(sv.headline, sv.board, prompt), sv.side)
	sv.root = stack(sv.bars.top, middle, stack(sv.bars.transport, sv.scrubber, nil))
	return sv
}

func (sv *sessionView) makeBoard() {
	s := sv.s
	sv.board = sv.w.newSurface(fyne.NewSize(240, 160), s.Draw)
	sv.board.drag = func(_, by board.Point) { s.Pan(by) }
	sv.board.scroll = func(at, by board.Point) { s.Zoom(math.Pow(wheelZoom, by.Y), at) }
	sv.board.tap = func(at board.Point, secondary bool) {
		s.Click(at, secondary)
		sv.showTab(selectionTab, s.Selected() != "" && s.Controls == nil && sv.tabs.SelectedIndex() != changesTab)
	}
}

func (sv *sessionView) makeScrubber() {
	s, t := sv.s, &sv.timeline
	sv.scrubber = sv.w.newDrawing(fyne.NewSize(240, panels.TimelineHeight), func(c *board.Canvas) { t.Draw(c, s) })
	sv.scrubber.tap = func(at board.Point, _ bool) { t.Click(s, at) }
	// A mouse reports far more moves than there are frames, so only the last is sought.
	sv.scrubber.drag = func(at, _ board.Point) { sv.pending = &at }
	sv.scrubber.drop = func() {
		sv.scrub()
		s.Drop()
	}
	sv.scrubber.scroll = func(at, by board.Point) {
		t.Zoom(s, math.Pow(wheelZoom, 1.5*by.Y), at.X)
		t.Shift(s, 2*by.X)
	}
	sv.scrubber.hover = func(at board.Point, over bool) bool {
		t.Hover(at, over)
		return true
	}
}

func (sv *sessionView) scrub() {
	if at := sv.pending; at != nil {
		sv.pending = nil
		sv.timeline.Drag(sv.s, *at)
	}
}

func (sv *sessionView) makePanels() {
	w, s := sv.w, sv.s
	sv.tabs = container.NewAppTabs()
	sv.filter = newEscapingEntry(func() { w.win.Canvas().Unfocus() })
	sv.filter.SetPlaceHolder("Filter: words, -word, #7")
	sv.filter.OnSubmitted = func(string) { w.win.Canvas().Unfocus() }
	sv.notable = widget.NewCheck("Notable", nil)
	sv.notable.Checked = s.Filter.Notable
	sv.notable.OnChanged = func(on bool) {
		s.Filter.Notable = on
		w.win.Canvas().Unfocus()
		w.frame(true)
	}
	sv.filter.OnChanged = func(words string) {
		if s.Filter.Words == "" { // A new search looks through everything.
			s.Filter.Notable, sv.notable.Checked = false, false
			sv.notable.Refresh()
		}
		s.Filter.Words = words
		w.frame(true)
	}
	for i, panel := range []struct {
		name string
		page func(*viewer.Session) sheet.Page
	}{{"Teams", panels.Teams}, {"Selection", panels.Selection}, {"Changes", panels.Changes}, {"Failures", panels.Failures}, {"Events", panels.Events}} {
		sv.lists[i] = w.newList(fyne.NewSize(280, 100), func() sheet.Page { return panel.page(s) })
		content := fyne.CanvasObject(sv.lists[i].surface)
		if i == eventsTab {
			content = stack(container.New(layout.NewCustomPaddedLayout(4, 2, 10, 6), container.NewBorder(nil, nil, nil, sv.notable, sv.filter)), content, nil)
		}
		sv.tabs.Append(container.NewTabItem(panel.name, content))
	}
	sv.tabs.OnSelected = func(*container.TabItem) { w.frame(true) }
	sv.side = container.NewStack(sv.tabs)
}

// showTab brings a panel forward, if wanted.
func (sv *sessionView) showTab(tab int, wanted bool) {
	if wanted {
		sv.tabs.SelectIndex(tab)
	}
}

func (sv *sessionView) togglePanels() {
	sv.side.Hidden = !sv.side.Hidden
	sv.root.Refresh()
}

// frame moves the session on, redraws what has changed, and reports whether the picture is moving.
func (sv *sessionView) frame(now time.Time, acted bool) bool {
	s := sv.s
	if sv.pending != nil {
		if acted {
			return true // The next frame seeks.
		}
		sv.scrub()
		acted = true
	}
	moving := s.Tick(now)
	if f := s.Failure(); f != sv.failure {
		sv.failure = f
		sv.showTab(failuresTab, f != nil)
	}
	s.Comparing = sv.tabs.SelectedIndex() == changesTab && sv.side.Visible() && (!s.Moving() || len(s.Pins()) == 2)
	next := pictureKey{step: s.Step(), now: s.Now()}
	if s.Comparing {
		_, next.compared = s.Diff()
	}
	changed := acted || moving || sv.moved || next != sv.pictureKey
	if sv.pictureKey, sv.moved = next, moving; changed {
		sv.board.Refresh()
		sv.clock.Refresh()
		sv.scrubber.Refresh()
	}
	if wait := textEvery - now.Sub(sv.written); wait > 0 && !acted && (moving || !changed && s.Growing()) {
		if !moving {
			sv.w.wake()
		}
		return moving
	}
	sv.written = now
	sv.refreshText()
	return moving
}

func (sv *sessionView) refreshText() {
	for _, text := range []*surface{sv.title, sv.headline, sv.clock, sv.scrubber, sv.lists[sv.tabs.SelectedIndex()].surface} {
		text.Refresh()
	}
	if sv.prompt != nil {
		sv.prompt.Refresh()
		// It only grows, so that the board does not move when buttons appear and disappear.
		if needed := float32(min(sv.prompt.sheet.Height(), 170)); needed > sv.prompt.least.Height {
			sv.prompt.least.Height = needed
			sv.root.Refresh()
		}
	}
	sv.bars.refresh()
}

func speedText(speed float64) string { return fmt.Sprintf("%g×", speed) }
