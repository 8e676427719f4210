package gui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"example.com/rewind/board"
	"example.com/rewind/gui/internal/panels"
	"example.com/rewind/internal/viewer"
	"example.com/rewind/replay"
)

const (
	keyZoom  = 1.5
	pageLeap = 20 // A page is one of that many parts of the timeline.
)

// A binding is one line of the help sheet, and what its keys do. Do is given
// the index of the key that was pressed.
type binding struct {
	keys []board.Key
	help string
	do   func(sv *sessionView, s *viewer.Session, i int)
}

type keyGroup struct {
	title    string
	bindings []binding
}

func keys(names ...board.Key) []board.Key { return names }

// sign turns the index of a pair of keys into a direction.
func sign(i int) int { return 2*i - 1 }

func timeBindings() []binding {
	return []binding{
		{keys(board.Space), "play or pause", func(_ *sessionView, s *viewer.Session, _ int) { s.Toggle() }},
		{keys("r"), "play backwards", func(_ *sessionView, s *viewer.Session, _ int) { s.Reverse() }},
		{keys(board.Down, board.Up), "slower, faster: 0.25× to 64×", func(_ *sessionView, s *viewer.Session, i int) { s.Faster(sign(i)) }},
		{keys(board.Left, board.Right), "one step back, forward", func(_ *sessionView, s *viewer.Session, i int) { s.StepBy(i == 1) }},
		{keys("Shift+Left", "Shift+Right"), "one turn or time unit", func(_ *sessionView, s *viewer.Session, i int) { s.TurnBy(sign(i)) }},
		{keys("PageUp", "PageDown"), "a twentieth of the timeline", func(sv *sessionView, s *viewer.Session, i int) {
			from, to := sv.timeline.Range(s)
			s.TurnBy(sign(i) * max(1, int((to-from)/pageLeap)))
		}},
		{keys("Home"), "to the start", func(_ *sessionView, s *viewer.Session, _ int) { s.Go(replay.Start()) }},
		{keys("End", "l"), "to the end, or back to live", func(_ *sessionView, s *viewer.Session, _ int) { s.GoLive() }},
		{keys("g"), "go to a moment", func(sv *sessionView, _ *viewer.Session, _ int) { sv.w.askMoment() }},
		{keys("[", "]"), "zoom the timeline out, in", func(sv *sessionView, s *viewer.Session, i int) {
			sv.timeline.Zoom(s, []float64{0.5, 2}[i], sv.timeline.X(s, s.Now()))
		}},
		{keys("e"), "open or close the players' lanes", func(_ *sessionView, s *viewer.Session, _ int) { panels.ToggleLanes(s) }},
		{keys("s"), "set a live server's speed", func(sv *sessionView, _ *viewer.Session, _ int) { sv.w.askServerSpeed() }},
	}
}

func debugBindings() []binding {
	return []binding{
		{keys("p", "n"), "previous, next failure", func(_ *sessionView, s *viewer.Session, i int) { s.NextFailure(i == 1) }},
		{keys("c"), "from a failure to its cause", func(_ *sessionView, s *viewer.Session, _ int) {
			if f := s.Failure(); f != nil {
				s.Inspect(f)
			}
		}},
		{keys("a"), "pin this moment, to compare", func(sv *sessionView, s *viewer.Session, _ int) {
			s.Pin()
			sv.side.show(changesTab, true)
		}},
		{keys("b"), "bookmark this step", func(_ *sessionView, s *viewer.Session, _ int) { s.ToggleBookmark() }},
		{keys("m"), "to the next bookmark", func(_ *sessionView, s *viewer.Session, _ int) { s.NextBookmark() }},
		{keys("1", "2", "3", "4", "5", "6", "7"), "the panels", func(sv *sessionView, _ *viewer.Session, i int) { sv.side.show(i, true) }},
		{keys("/"), "type in the filter", func(sv *sessionView, _ *viewer.Session, _ int) { sv.side.focusFilter() }},
		{keys(",", "."), "the selected player's previous, next command", func(_ *sessionView, s *viewer.Session, i int) { s.StepCommand(i == 1) }},
		{keys(board.Backspace), "back from a jump", func(_ *sessionView, s *viewer.Session, _ int) { s.Back() }},
		{keys(board.Escape), "clear the marks, then the selection", func(_ *sessionView, s *viewer.Session, _ int) { s.Dismiss() }},
	}
}

func boardBindings() []binding {
	return []binding{
		{keys("-", "+"), "zoom; or use the wheel", func(_ *sessionView, s *viewer.Session, i int) { s.ZoomCentered([]float64{1 / keyZoom, keyZoom}[i]) }},
		{keys("0"), "fit the whole board", func(_ *sessionView, s *viewer.Session, _ int) { s.Fit() }},
		{keys("f"), "follow the selection, or the action", func(_ *sessionView, s *viewer.Session, _ int) { s.ToggleFollow() }},
		{keys("v"), "the next player's view", func(_ *sessionView, s *viewer.Session, _ int) { s.NextViewer() }},
		{keys("h"), "hide or show the panels", func(sv *sessionView, _ *viewer.Session, _ int) { sv.togglePanels() }},
		{keys("t"), "light or dark", func(sv *sessionView, _ *viewer.Session, _ int) { sv.w.toggleTheme() }},
		{keys("F5"), "the tournament view", func(sv *sessionView, _ *viewer.Session, _ int) { sv.w.toggleProjector() }},
		{keys("F11"), "full screen", func(sv *sessionView, _ *viewer.Session, _ int) { sv.w.win.SetFullScreen(!sv.w.win.FullScreen()) }},
		{keys("?", "F1"), "this sheet", func(sv *sessionView, _ *viewer.Session, _ int) { sv.w.showHelp() }},
	}
}

func keyGroups() []keyGroup {
	return []keyGroup{{"Time", timeBindings()}, {"Debugging", debugBindings()}, {"Board", boardBindings()}}
}

// A shortcut works on the start screen too, with Ctrl, or Command on a Mac.
type shortcut struct {
	key  fyne.KeyName
	help string
	do   func()
}

func (w *window) shortcuts() []shortcut {
	return []shortcut{
		{fyne.KeyO, "open a file", w.askFile},
		{fyne.KeyK, "connect to a server", w.askServer},
		{fyne.KeyN, "play against bots", w.askLocalGame},
		{fyne.KeyS, "save what was watched", func() { w.askSave(func() {}) }},
		{fyne.KeyE, "share this moment", w.askShare},
		{fyne.KeyB, "branch from here", w.askBranch},
		{fyne.KeyD, "debug my AI here", w.askDebug},
		{fyne.KeyW, "back to the start screen", w.askStart},
		{fyne.KeyQ, "quit", w.askQuit},
	}
}

var namedKeys = map[fyne.KeyName]board.Key{
	fyne.KeySpace: board.Space, fyne.KeyReturn: board.Enter, fyne.KeyEnter: board.Enter, fyne.KeyEscape: board.Escape,
	fyne.KeyBackspace: board.Backspace, fyne.KeyUp: board.Up, fyne.KeyDown: board.Down, fyne.KeyLeft: board.Left,
	fyne.KeyRight: board.Right, fyne.KeyHome: "Home", fyne.KeyEnd: "End", fyne.KeyPageUp: "PageUp",
	fyne.KeyPageDown: "PageDown", fyne.KeyF1: "F1", fyne.KeyF5: "F5", fyne.KeyF11: "F11",
}

func (w *window) bindKeys() {
	c := w.win.Canvas()
	c.SetOnTypedKey(func(e *fyne.KeyEvent) {
		key, ok := namedKeys[e.Name]
		if driver, desk := w.app.Driver().(desktop.Driver); desk && driver.CurrentKeyModifiers()&fyne.KeyModifierShift != 0 {
			key = "Shift+" + key
		}
		if ok {
			w.press(key)
		}
	})
	c.SetOnTypedRune(func(r rune) {
		if r != ' ' { // It has come as a key already.
			w.press(board.Key(r))
		}
	})
	for _, s := range w.shortcuts() {
		c.AddShortcut(&desktop.CustomShortcut{KeyName: s.key, Modifier: fyne.KeyModifierShortcutDefault}, func(fyne.Shortcut) {
			if c.Overlays().Top() == nil {
				w.act(s.do)()
			}
		})
	}
}

// whilePlaying are the window's keys that work during a game. The others are turned off, so that a
// move typed too early does not pause or rewind the game.
var whilePlaying = keys("Home", "PageUp", "Shift+Left", "+", "=", "-", "?", "F1", "F11", board.Escape)

// plainKey returns the key as the bindings name it.
func plainKey(key board.Key) board.Key {
	if key == "=" { // The key of + without Shift.
		return "+"
	}
	if len(key) == 1 {
		return board.Key(strings.ToLower(string(key)))
	}
	return key
}

// press gives a key to a dialog, or else to the game being played, or else to its binding.
func (w *window) press(key board.Key) {
	sv := w.view
	switch {
	case w.win.Canvas().Overlays().Top() != nil:
		if w.dialog != nil && (key == board.Escape || key == board.Enter) {
			w.dialog.Hide()
		}
		return
	case w.pressInTournament(key):
	case sv == nil:
		return
	case sv.s.Projector && sv.pressOnStage(key):
	case sv.s.Press(key):
	case sv.s.Playing() && !slices.Contains(whilePlaying, key):
	default:
		key = plainKey(key)
		for _, group := range keyGroups() {
			for _, b := range group.bindings {
				if i := slices.Index(b.keys, key); i >= 0 {
					b.do(sv, sv.s, i)
				}
			}
		}
	}
	w.frame(true)
}
