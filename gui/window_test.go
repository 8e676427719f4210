package gui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/storage"
	"fyne.io/fyne/v2/test"
	"fyne.io/fyne/v2/widget"

	"example.com/rewind/board"
	"example.com/rewind/games"
	"example.com/rewind/gui/internal/launch"
	"example.com/rewind/gui/internal/panels"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/internal/viewer"
)

var must = zappytest.Must

// A user drives a window through Fyne's test driver, and makes its frames.
type user struct {
	*window

	t      *testing.T
	errors []string
}

func newUser(t *testing.T, request launch.Request) *user {
	request.Width, request.Height = 1280, 800
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	u := &user{window: newWindow(games.Catalog(), test.NewTempApp(t), viewer.Store(filepath.Join(t.TempDir(), "window.json")), request), t: t}
	u.animation.Tick = func(float32) {} // The test driver would run it within Start.
	u.logError = func(err error) { u.errors = append(u.errors, err.Error()) }
	t.Cleanup(func() { must(t, u.close()) })
	if u.open(request); request.File != "" || request.Seat.Address != "" {
		u.await("the session", func() bool { return u.view != nil && u.view.s.Outline().CaughtUp || len(u.errors) > 0 })
	}
	return u
}

func (u *user) await(what string, done func() bool) {
	u.t.Helper()
	zappytest.Await(u.t, what, func() bool {
		u.frame(false)
		return done()
	})
}

// paint paints a surface, as a real driver does at each frame.
func paint(s *surface) { s.picture(int(s.Size().Width), int(s.Size().Height)) }

func position(p board.Point) fyne.Position { return fyne.NewPos(float32(p.X), float32(p.Y)) }

func (u *user) clickRow(l *list, text string) {
	u.t.Helper()
	var at board.Point
	u.await("the row "+text, func() (found bool) {
		paint(l.surface)
		at, found = l.sheet.Find(text)
		return found
	})
	test.TapAt(l.surface, position(at))
}

// find returns the visible objects of a type, in the dialog if there is one.
func find[T fyne.CanvasObject](u *user) (found []T) {
	var walk func(o fyne.CanvasObject)
	walk = func(o fyne.CanvasObject) {
		if !o.Visible() {
			return
		}
		if match, ok := o.(T); ok {
			found = append(found, match)
		}
		var children []fyne.CanvasObject
		if c, ok := o.(*fyne.Container); ok {
			children = c.Objects
		} else if w, ok := o.(fyne.Widget); ok {
			children = test.WidgetRenderer(w).Objects()
		}
		for _, child := range children {
			walk(child)
		}
	}
	if top := u.win.Canvas().Overlays().Top(); top != nil {
		walk(top)
	} else {
		walk(u.win.Content())
	}
	return found
}

// tap presses the button that has those words as its label, or in its hint.
func (u *user) tap(words string) {
	u.t.Helper()
	for _, b := range find[*button](u) {
		if b.Text == words || strings.Contains(b.hint, words) {
			test.Tap(b)
			return
		}
	}
	for _, b := range find[*widget.Button](u) {
		if b.Text == words {
			test.Tap(b)
			return
		}
	}
	u.t.Fatalf("no button says %q", words)
}

func (u *user) key(names ...fyne.KeyName) {
	for _, name := range names {
		if c := u.win.Canvas(); c.Focused() != nil {
			c.Focused().TypedKey(&fyne.KeyEvent{Name: name})
		} else {
			c.OnTypedKey()(&fyne.KeyEvent{Name: name})
		}
	}
}

func (u *user) write(text string) {
	for _, r := range text {
		if c := u.win.Canvas(); c.Focused() != nil {
			c.Focused().TypedRune(r)
		} else {
			c.OnTypedRune()(r)
		}
	}
}

func (u *user) wantAt(turn int) {
	u.t.Helper()
	if got := int(u.view.s.Now()); got != turn {
		u.t.Fatalf("the moment is %d, want %d", got, turn)
	}
}

func TestTheCauseOfAFailedRitualIsTwoClicksAway(t *testing.T) {
	u := newUser(t, launch.Request{File: zappytest.Robbery(t)})
	u.wantAt(zappytest.End)
	u.view.side.show(failuresTab, true)
	u.clickRow(u.view.side.lists[failuresTab], "ritual 1→2 at (3,3) failed")
	u.wantAt(zappytest.Theft)
	if text, _ := panels.Headline(u.view.s); !slices.Equal(u.view.s.Scene().Accused, []string{"players.1"}) || !strings.Contains(text, "#1 (team red) took") {
		t.Errorf("the headline is %q, and %q is accused", text, u.view.s.Scene().Accused)
	}
	u.clickRow(u.view.side.lists[failuresTab], "the failure itself")
	u.wantAt(zappytest.Failure)
	u.key(fyne.KeyBackspace)
	u.wantAt(zappytest.Theft)
	u.tap("Back from the last jump")
	u.wantAt(zappytest.End)
}

func TestAFinishedGameOpensOnItsDiagnosis(t *testing.T) {
	u := newUser(t, launch.Request{File: zappytest.Robbery(t)})
	u.wantAt(zappytest.End)
	blocker := u.view.s.Outline().Standing("blue").Blocker
	u.clickRow(u.view.side.lists[u.view.side.tabs.Chosen], blocker.Text)
	if text, _ := panels.Headline(u.view.s); u.view.s.Step() != blocker.Step || text != blocker.Text {
		t.Errorf("the click led to step %d, and the headline is %q; the blocker is %+v", u.view.s.Step(), text, blocker)
	}
}

func TestKeysAndButtonsMoveTime(t *testing.T) {
	u := newUser(t, launch.Request{File: zappytest.Robbery(t)})
	s := u.view.s
	u.key(fyne.KeyHome, fyne.KeyEnd)
	u.wantAt(zappytest.End)
	if u.key(fyne.KeyLeft, fyne.KeyLeft, fyne.KeyRight); s.Step() != s.Rec.Last()-1 {
		t.Fatalf("the arrows led to step %d of %d", s.Step(), s.Rec.Last())
	}
	u.key(fyne.KeyHome, fyne.KeyUp, fyne.KeySpace)
	u.write(" ")
	u.await("time to pass", func() bool { return s.Now() > 5 })
	if u.tap("Play or pause"); s.Moving() || u.animating || u.view.bars.speed.Text != "2×" {
		t.Fatalf("paused: %v, at speed %q", !s.Moving(), u.view.bars.speed.Text)
	}
	u.key(fyne.KeyHome)
	u.write("N")
	u.wantAt(zappytest.Failure)
	u.tap("One time unit back")
	u.wantAt(zappytest.Failure - 1)

	u.write("gsoon")
	if u.key(fyne.KeyReturn); len(u.errors) != 1 || !strings.Contains(u.errors[0], `"soon" is not a moment`) {
		t.Fatalf("the errors are %q", u.errors)
	}
	u.tap("OK")
	u.write("800")
	u.key(fyne.KeyReturn)
	u.wantAt(zappytest.Success)
}

func TestTheTimelineScrubsZoomsAndHasMarkers(t *testing.T) {
	u := newUser(t, launch.Request{File: zappytest.Robbery(t)})
	s, scrubber, line := u.view.s, u.view.scrubber, &u.view.timeline
	paint(scrubber)
	at := func(moment, y float64) fyne.PointEvent {
		return fyne.PointEvent{Position: position(board.Pt(line.X(s, moment), y))}
	}
	scrubber.Dragged(&fyne.DragEvent{PointEvent: at(600.5, 50)})
	u.frame(false)
	u.wantAt(600)
	scrubber.Dragged(&fyne.DragEvent{PointEvent: at(200.5, 50)})
	scrubber.DragEnd()
	u.wantAt(200)

	scrubber.Scrolled(&fyne.ScrollEvent{PointEvent: at(300, 50), Scrolled: fyne.Delta{DY: 150}})
	if from, to := line.Range(s); from < 200 || to > 450 {
		t.Fatalf("zoomed in on 300, it shows %v to %v", from, to)
	}
	near := at(zappytest.Failure+0.4, 12)
	scrubber.MouseMoved(&desktop.MouseEvent{PointEvent: near})
	paint(scrubber)
	scrubber.Tapped(&near)
	if u.wantAt(zappytest.Failure); s.Failure() == nil || u.view.side.tabs.Chosen != failuresTab {
		t.Error("the marker did not open its failure")
	}
}

func TestFromTheBoardToTheStepThatChangedAValue(t *testing.T) {
	u := newUser(t, launch.Request{File: zappytest.Robbery(t), At: "300"})
	sv, s := u.view, u.view.s
	paint(sv.board)
	at, _ := s.Where("players.1")
	if test.TapAt(sv.board, position(at)); s.Selected() != "players.1" || sv.side.tabs.Chosen != selectionTab {
		t.Fatalf("a click selected %q", s.Selected())
	}
	u.clickRow(sv.side.lists[selectionTab], "linemate 1")
	u.await("the jump", func() bool { return int(s.Now()) == zappytest.Theft })

	u.write("5")
	u.await("the tile to light up", func() bool {
		diff, fresh := s.Diff()
		return s.Comparing && fresh && slices.Contains(diff.Paths, "tiles.3,3.linemate")
	})
	u.clickRow(sv.side.lists[changesTab], "linemate 1 → 0")
	u.await("the change before", func() bool { return int(s.Now()) == 1 })

	u.write("7/succeeded")
	u.key(fyne.KeyEscape)
	u.await("the filter", func() bool {
		entries, ready := s.Events()
		return ready && len(entries) == 1
	})
	u.clickRow(sv.side.lists[eventsTab], "succeeded")
	u.wantAt(zappytest.Success)

	sv.board.Scrolled(&fyne.ScrollEvent{PointEvent: fyne.PointEvent{Position: position(at)}, Scrolled: fyne.Delta{DY: 100}})
	zoomed := s.Camera()
	sv.board.Dragged(&fyne.DragEvent{Dragged: fyne.Delta{DX: 90}})
	if panned := s.Camera(); zoomed.Zoom < 2 || panned.Pan == zoomed.Pan {
		t.Errorf("the camera went to %v and then %v", zoomed, panned)
	}
	if u.tap("Fit"); s.Camera() != (board.Camera{}) {
		t.Error("Fit did not fit")
	}
}

func TestTheStartScreen(t *testing.T) {
	u, path := newUser(t, launch.Request{}), zappytest.Robbery(t)
	junk := filepath.Join(t.TempDir(), "notes.txt")
	must(t, os.WriteFile(junk, []byte("milk\neggs\n"), 0o600))
	u.dropped([]fyne.URI{storage.NewFileURI(junk)})
	u.await("the error", func() bool { return len(u.errors) > 0 })
	if !strings.Contains(u.errors[0], "notes.txt: not a Rewind recording") {
		t.Errorf("the error is %q", u.errors[0])
	}
	u.key(fyne.KeyEscape)
	u.dropped([]fyne.URI{storage.NewFileURI(path)})
	u.await("the dropped file", func() bool { return u.view != nil })
	u.write("t?")
	u.tap("Close")
	if u.tap("Back to the start screen"); u.view != nil || !u.store.Load().Light {
		t.Fatal("the session is still open, or the theme was not remembered")
	}
	u.clickRow(u.recent, "robbery.rwd")
	u.await("the recent file", func() bool { return u.view != nil })
	u.showStart()
	u.tap("Run the demo")
	u.await("the demo", func() bool { return u.view != nil && u.view.s.Outline().Done })
	if o := u.view.s.Outline(); !o.Over || u.view.s.Failure().Kind != "ritual-failed" || u.view.s.Moving() {
		t.Error("the demo has no winner, or does not stop at a failed ritual")
	}
}

func TestPlayingFromTheDialog(t *testing.T) {
	u := newUser(t, launch.Request{})
	u.tap("Play")
	find[*widget.Select](u)[0].SetSelected("gamma")
	u.tap("Play")
	u.await("the table", func() bool { return u.view != nil && u.view.s.Playing() })
	u.clickRow(u.view.prompt, "Move")
	u.await("the bots' moves", func() bool { return u.view.s.Cursor().Turn() == 3 })
	paint(u.view.board)
	u.write("r")
	if u.key(fyne.KeyUp); !u.view.s.Live() || u.view.s.Speed() != 1 {
		t.Error("a key meant for the game went to the window")
	}
}

func TestTheWindowFitsASmallProjector(t *testing.T) {
	screen := fyne.NewSize(1280/1.5, 720/1.5)
	u := newUser(t, launch.Request{File: zappytest.Robbery(t)})
	u.win.Resize(screen)
	if least := u.win.Content().MinSize(); least.Min(screen) != least || u.view.clock.Size().Width < 170 {
		t.Errorf("a game needs %v, and its clock gets %v", least, u.view.clock.Size())
	}
	u.remember(func(p *viewer.Prefs) {
		for _, name := range "abcdefgh" {
			p.Opened(string(name))
		}
	})
	u.showStart()
	if least := u.win.Content().MinSize(); least.Min(screen) != least {
		t.Errorf("the start screen needs %v", least)
	}
}
