package gui

import (
	"errors"
	"fmt"
	"math"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"example.com/rewind/board"
	"example.com/rewind/gui/internal/panels"
	"example.com/rewind/gui/internal/sheet"
	"example.com/rewind/internal/viewer"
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
	bars *bars

	board, scrubber, headline, clock, title *surface

	timeline panels.Timeline
	prompt   *list // Nil unless a person is playing.
	side     *sidePanel
	stage    *surface // The tournament view.
	root     *fyne.Container
	ordinary fyne.CanvasObject // All but the stage.
	next     *nextGame         // Nil unless the server has gone.

	hint        string       // What the button under the pointer does.
	pending     *board.Point // Where the scrubber was dragged since the last frame.
	written     time.Time    // When the text was last redrawn.
	moved       bool         // The last frame was moving.
	pictureKey  pictureKey
	failure     *viewer.Failure
	lanesHeight float32 // What the timeline needs to show every lane.
}

// pictureKey is what the board's picture depends on, besides what the user does.
type pictureKey struct {
	step     int64
	now      float64
	compared bool
	call     *viewer.Call
}

func newSessionView(w *window, s *viewer.Session) *sessionView {
	sv := &sessionView{w: w, s: s}
	sv.title = w.newDrawing(fyne.NewSize(200, 44), func(c *board.Canvas) { panels.DrawTitle(c, s) })
	sv.headline = w.newDrawing(fyne.NewSize(200, 36), func(c *board.Canvas) { panels.DrawHeadline(c, s) })
	sv.headline.tap = func(board.Point, bool) { sv.side.show(failuresTab, s.Failure() != nil) }
	sv.clock = w.newDrawing(fyne.NewSize(170, 36), func(c *board.Canvas) { panels.DrawClock(c, s, sv.hint) })
	sv.clock.tap = func(board.Point, bool) { w.askMoment() }
	sv.clock.hand = func() bool { return true }
	sv.makeBoard()
	sv.makeScrubber()
	sv.side = newSidePanel(sv)
	sv.makeStage()
	sv.bars = newBars(sv)
	var prompt fyne.CanvasObject
	if s.Controls != nil {
		sv.prompt = w.newList(fyne.NewSize(200, 74), func() sheet.Page { return panels.Prompt(s) })
		prompt = sv.prompt.surface
	}
	middle := container.New(split{}, stack(sv.headline, sv.board, prompt), sv.side.root)
	sv.ordinary = container.New(timelineBelow{&sv.lanesHeight}, stack(sv.bars.top, middle, sv.bars.transport), sv.scrubber)
	sv.root = container.NewStack(sv.ordinary)
	return sv
}

func (sv *sessionView) makeBoard() {
	s := sv.s
	sv.board = sv.w.newSurface(fyne.NewSize(240, 160), s.Draw)
	sv.board.drag = func(_, by board.Point) { s.Pan(by) }
	sv.board.scroll = func(at, by board.Point) { s.Zoom(math.Pow(wheelZoom, by.Y), at) }
	sv.board.tap = func(at board.Point, secondary bool) {
		s.Click(at, secondary)
		sv.side.show(selectionTab, s.Selected() != "" && s.Controls == nil && sv.side.tabs.Chosen != changesTab)
	}
}

func (sv *sessionView) makeScrubber() {
	s, t := sv.s, &sv.timeline
	sv.scrubber = sv.w.newDrawing(fyne.NewSize(240, 72), func(c *board.Canvas) { t.Draw(c, s) })
	sv.scrubber.tap = func(at board.Point, _ bool) { t.Click(s, at) }
	// A mouse reports far more moves than there are frames, so only the last is sought.
	sv.scrubber.drag = func(at, _ board.Point) { sv.pending = &at }
	sv.scrubber.drop = func() {
		sv.scrub()
		s.Drop()
	}
	sv.scrubber.scroll = func(at, by board.Point) { t.Wheel(s, at, by, math.Pow(wheelZoom, 1.5*by.Y)) }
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

func (sv *sessionView) togglePanels() {
	sv.side.root.Hidden = !sv.side.root.Hidden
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
		sv.side.show(failuresTab, f != nil)
	}
	s.Comparing = sv.side.tabs.Chosen == changesTab && sv.side.root.Visible() && !s.Projector && (!s.Moving() || len(s.Pins()) == 2)
	next := pictureKey{step: s.Step(), now: s.Now(), call: s.Call()}
	if s.Comparing {
		_, next.compared = s.Diff()
	}
	changed := acted || moving || sv.moved || next != sv.pictureKey
	if s.Projector {
		sv.moved = moving
		sv.stage.Refresh()
		return moving
	}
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
	for _, text := range []*surface{sv.title, sv.headline, sv.clock, sv.scrubber} {
		text.Refresh()
	}
	sv.side.refresh()
	if needed := float32(sv.timeline.Height(sv.s)); needed != sv.lanesHeight {
		sv.lanesHeight = needed
		sv.ordinary.Refresh()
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

func (sv *sessionView) close() error { return errors.Join(sv.next.close(), sv.s.Close()) }

func speedText(speed float64) string { return fmt.Sprintf("%g×", speed) }
