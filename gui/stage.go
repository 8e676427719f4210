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
	"example.com/rewind/gui/internal/session"
	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/gui/internal/timeline"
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
	// Text is redrawn at this pace while the game moves; faster could not be read.
	textEvery = 120 * time.Millisecond
	// wheelZoom is the zoom for one point of scrolling.
	wheelZoom = 1.009
)

// A stage is the widgets that show one session.
type stage struct {
	w    *window
	s    *session.Session
	root fyne.CanvasObject
	bars *bars

	board, scrubber, headline, clock, title *surface

	timeline timeline.Timeline
	prompt   *list // Nil unless a person is playing.
	tabs     *container.AppTabs
	lists    [eventsTab + 1]*list
	side     *fyne.Container
	filter   *escapingEntry
	notable  *widget.Check

	hint     string       // What the button under the pointer does.
	pending  *board.Point // Where the scrubber was dragged since the last frame.
	written  time.Time    // When the text was last redrawn.
	moved    bool         // The last frame was moving.
	pictured pictured
	failure  *session.Failure
}

// pictured is what the board's picture depends on, besides what the user does.
type pictured struct {
	step     int64
	now      float64
	compared bool
}

func newStage(w *window, s *session.Session) *stage {
	st := &stage{w: w, s: s}
	st.title = w.newDrawing(fyne.NewSize(200, 44), func(c *board.Canvas) { panels.DrawTitle(c, s) })
	st.headline = w.newDrawing(fyne.NewSize(200, 36), func(c *board.Canvas) { panels.DrawHeadline(c, s) })
	st.headline.tap = func(board.Point, bool) { st.showTab(failuresTab, s.Failure() != nil) }
	st.clock = w.newDrawing(fyne.NewSize(170, 36), func(c *board.Canvas) { panels.DrawClock(c, s, st.hint) })
	st.clock.tap = func(board.Point, bool) { w.askMoment() }
	st.clock.hand = func() bool { return true }
	st.makeBoard()
	st.makeScrubber()
	st.makePanels()
	st.bars = newBars(st)
	var prompt fyne.CanvasObject
	if s.Controls != nil {
		st.prompt = w.newList(fyne.NewSize(200, 74), func() sheet.Page { return panels.Prompt(s) })
		prompt = st.prompt.surface
	}
	middle := container.New(split{}, stack(st.headline, st.board, prompt), st.side)
	st.root = stack(st.bars.top, middle, stack(st.bars.transport, st.scrubber, nil))
	return st
}

func (st *stage) makeBoard() {
	s := st.s
	st.board = st.w.newSurface(fyne.NewSize(240, 160), s.Draw)
	st.board.drag = func(_, by board.Point) { s.Pan(by) }
	st.board.scroll = func(at, by board.Point) { s.Zoom(math.Pow(wheelZoom, by.Y), at) }
	st.board.tap = func(at board.Point, secondary bool) {
		s.Click(at, secondary)
		st.showTab(selectionTab, s.Selected() != "" && s.Controls == nil && st.tabs.SelectedIndex() != changesTab)
	}
}

func (st *stage) makeScrubber() {
	s, t := st.s, &st.timeline
	st.scrubber = st.w.newDrawing(fyne.NewSize(240, timeline.Height), func(c *board.Canvas) { t.Draw(c, s) })
	st.scrubber.tap = func(at board.Point, _ bool) { t.Click(s, at) }
	// A mouse reports far more moves than there are frames, so only the last is sought.
	st.scrubber.drag = func(at, _ board.Point) { st.pending = &at }
	st.scrubber.drop = func() {
		st.scrub()
		s.Drop()
	}
	st.scrubber.scroll = func(at, by board.Point) {
		t.Zoom(s, math.Pow(wheelZoom, 1.5*by.Y), at.X)
		t.Shift(s, 2*by.X)
	}
	st.scrubber.hover = func(at board.Point, over bool) bool {
		t.Hover(at, over)
		return true
	}
}

func (st *stage) scrub() {
	if at := st.pending; at != nil {
		st.pending = nil
		st.timeline.Drag(st.s, *at)
	}
}

func (st *stage) makePanels() {
	w, s := st.w, st.s
	st.tabs = container.NewAppTabs()
	st.filter = newEscapingEntry(func() { w.win.Canvas().Unfocus() })
	st.filter.SetPlaceHolder("Filter: words, -word, #7")
	st.filter.OnSubmitted = func(string) { w.win.Canvas().Unfocus() }
	st.notable = widget.NewCheck("Notable", nil)
	st.notable.Checked = s.Filter.Notable
	st.notable.OnChanged = func(on bool) {
		s.Filter.Notable = on
		w.win.Canvas().Unfocus()
		w.frame(true)
	}
	st.filter.OnChanged = func(words string) {
		if s.Filter.Words == "" { // A new search looks through everything.
			s.Filter.Notable, st.notable.Checked = false, false
			st.notable.Refresh()
		}
		s.Filter.Words = words
		w.frame(true)
	}
	for i, panel := range []struct {
		name string
		page func(*session.Session) sheet.Page
	}{{"Teams", panels.Teams}, {"Selection", panels.Selection}, {"Changes", panels.Changes}, {"Failures", panels.Failures}, {"Events", panels.Events}} {
		st.lists[i] = w.newList(fyne.NewSize(280, 100), func() sheet.Page { return panel.page(s) })
		content := fyne.CanvasObject(st.lists[i].surface)
		if i == eventsTab {
			content = stack(container.New(layout.NewCustomPaddedLayout(4, 2, 10, 6), container.NewBorder(nil, nil, nil, st.notable, st.filter)), content, nil)
		}
		st.tabs.Append(container.NewTabItem(panel.name, content))
	}
	st.tabs.OnSelected = func(*container.TabItem) { w.frame(true) }
	st.side = container.NewStack(st.tabs)
}

// showTab brings a panel forward, if wanted.
func (st *stage) showTab(tab int, wanted bool) {
	if wanted {
		st.tabs.SelectIndex(tab)
	}
}

func (st *stage) togglePanels() {
	st.side.Hidden = !st.side.Hidden
	st.root.Refresh()
}

// frame moves the session on, redraws what has changed, and reports whether the picture is moving.
func (st *stage) frame(now time.Time, acted bool) bool {
	s := st.s
	if st.pending != nil {
		if acted {
			return true // The next frame seeks.
		}
		st.scrub()
		acted = true
	}
	moving := s.Tick(now)
	if f := s.Failure(); f != st.failure {
		st.failure = f
		st.showTab(failuresTab, f != nil)
	}
	s.Comparing = st.tabs.SelectedIndex() == changesTab && st.side.Visible() && (!s.Moving() || len(s.Pins()) == 2)
	next := pictured{step: s.Step(), now: s.Now()}
	if s.Comparing {
		_, next.compared = s.Diff()
	}
	changed := acted || moving || st.moved || next != st.pictured
	if st.pictured, st.moved = next, moving; changed {
		st.board.Refresh()
		st.clock.Refresh()
		st.scrubber.Refresh()
	}
	if wait := textEvery - now.Sub(st.written); wait > 0 && !acted && (moving || !changed && s.Growing()) {
		if !moving {
			st.w.wake()
		}
		return moving
	}
	st.written = now
	st.refreshText()
	return moving
}

func (st *stage) refreshText() {
	for _, text := range []*surface{st.title, st.headline, st.clock, st.scrubber, st.lists[st.tabs.SelectedIndex()].surface} {
		text.Refresh()
	}
	if st.prompt != nil {
		st.prompt.Refresh()
		// It only grows, lest the board jump about as the buttons come and go.
		if needed := float32(min(st.prompt.sheet.Height(), 170)); needed > st.prompt.least.Height {
			st.prompt.least.Height = needed
			st.root.Refresh()
		}
	}
	st.bars.refresh()
}

func speedText(speed float64) string { return fmt.Sprintf("%g×", speed) }
