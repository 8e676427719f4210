package gui

import (
	"context"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/dialog"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/gui/internal/launch"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/viewer"
)

// wakeEvery is the shortest time between frames that background work asks for.
const wakeEvery = 30 * time.Millisecond

// A window shows the start screen or one session. Only wake, postFrames, waitWhileIdle and the work
// given to background run off Fyne's goroutine.
type window struct {
	catalog  game.Catalog
	app      fyne.App
	win      fyne.Window
	store    viewer.Store
	theme    *board.Theme
	logError func(error) // Receives each error that a dialog shows.

	ctx    context.Context
	cancel context.CancelFunc
	woken  chan struct{}
	done   chan func() // What background work has left to do on Fyne's goroutine.

	view       *sessionView    // Nil on the start screen.
	recent     *list           // The start screen's files.
	tournament *tournamentView // Nil unless a tournament's folder is being played.
	projecting bool            // Each game is shown in the tournament view,
	directing  bool            // and its camera follows the action.
	dialog     dialog.Dialog
	animation  *fyne.Animation
	animating  bool
	idleWaiter idleWaiter
}

func newWindow(catalog game.Catalog, app fyne.App, store viewer.Store, request launch.Request) *window {
	w := &window{catalog: catalog, app: app, store: store, logError: func(error) {}, woken: make(chan struct{}, 1), done: make(chan func(), 16)}
	w.ctx, w.cancel = context.WithCancel(context.Background())
	w.setTheme(request.Theme == "light" || request.Theme == "" && store.Load().Light)
	app.SetIcon(icon())
	w.win = app.NewWindow("Rewind")
	w.win.SetPadded(false)
	w.win.SetOnClosed(w.cancel)
	w.win.SetCloseIntercept(w.askQuit)
	w.win.SetOnDropped(func(_ fyne.Position, files []fyne.URI) { w.dropped(files) })
	// An animation ticks just before each frame is painted, so we compute no frame that is not
	// shown.
	w.animation = &fyne.Animation{Duration: time.Hour, RepeatCount: fyne.AnimationRepeatForever, Tick: func(float32) { w.frame(false) }}
	w.bindKeys()
	w.showStart()
	w.win.Resize(fyne.NewSize(float32(request.Width), float32(request.Height)))
	return w
}

func (w *window) setTheme(light bool) {
	if w.theme = board.Dark; light {
		w.theme = board.Light
	}
	if w.view != nil {
		w.view.s.Theme = w.theme
	}
	w.app.Settings().SetTheme(fyneTheme{w.theme})
}

func (w *window) toggleTheme() {
	w.setTheme(w.theme.Dark)
	w.remember(func(p *viewer.Prefs) { p.Light = !w.theme.Dark })
	if w.view == nil && w.tournament == nil {
		w.showStart()
	}
}

// remember saves a preference. An error is only logged, because it is not worth a dialog.
func (w *window) remember(change func(p *viewer.Prefs)) {
	if err := w.store.Update(change); err != nil {
		w.logError(err)
	}
}

// wake asks for a frame, from any goroutine.
func (w *window) wake() {
	w.idleWaiter.interrupt()
	select {
	case w.woken <- struct{}{}:
	default:
	}
}

// postFrames draws a frame after each wake. It posts one at a time, because Fyne's queue has no
// limit.
func (w *window) postFrames() {
	for made := make(chan struct{}, 1); ; time.Sleep(wakeEvery) {
		select {
		case <-w.ctx.Done():
			return
		case <-w.woken:
		}
		fyne.Do(func() {
			if !w.animating && w.ctx.Err() == nil {
				w.frame(false)
			}
			made <- struct{}{}
		})
		select {
		case <-w.ctx.Done():
		case <-made:
		}
	}
}

// frame moves time on and redraws what has changed: everything, if the user has acted.
func (w *window) frame(acted bool) {
	w.idleWaiter.interrupt()
	for len(w.done) > 0 {
		(<-w.done)()
	}
	w.tickTournament()
	w.followServer()
	moving := w.view != nil && w.view.frame(time.Now(), acted)
	if moving != w.animating {
		if w.animating = moving; moving {
			w.animation.Start()
		} else {
			w.animation.Stop()
		}
	}
}

// act returns a handler that does something and shows the result.
func (w *window) act(do func()) func() {
	return func() {
		do()
		w.frame(true)
	}
}

// load makes a source in the background, under a dialog that can cancel it, and shows it.
func (w *window) load(title string, request launch.Request, open func(ctx context.Context) (*viewer.Source, error)) {
	var src *viewer.Source
	w.background(title, func(ctx context.Context) (err error) {
		if src, err = open(ctx); err == nil && ctx.Err() != nil {
			return src.Close()
		}
		return err
	}, func() {
		w.tournament = nil
		w.show(src, request)
	})
}

// background does slow work under a dialog, and then goes on unless it failed or was cancelled.
func (w *window) background(title string, work func(ctx context.Context) error, then func()) {
	ctx, cancel := context.WithCancel(w.ctx)
	waiting := w.showWaiting(title, cancel)
	go func() {
		err := work(ctx)
		finish := func() {
			cancelled := ctx.Err() != nil
			switch waiting.Hide(); {
			case cancelled:
			case err != nil:
				w.showError(err)
			default:
				then()
			}
		}
		select {
		case w.done <- finish:
			w.wake()
		case <-w.ctx.Done():
		}
	}()
}

// open opens what a request names, if anything.
func (w *window) open(r launch.Request) {
	switch folder, isTournament := report.TournamentFolder(r.File); {
	case isTournament:
		w.openTournament(folder)
	case r.File != "":
		w.load("Opening "+r.File, r, func(context.Context) (*viewer.Source, error) { return viewer.OpenFile(r.File, w.catalog) })
	case r.Seat.Address != "":
		w.load("Connecting to "+r.Seat.Address, r, func(ctx context.Context) (*viewer.Source, error) {
			return launch.Connect(ctx, r.Seat, w.catalog)
		})
	}
}

func (w *window) dropped(files []fyne.URI) {
	if len(files) > 0 {
		w.askOpen(launch.Request{File: files[0].Path()})
	}
}

// show replaces what the window shows. If the source cannot be shown, the old one stays.
func (w *window) show(src *viewer.Source, r launch.Request) {
	if err := w.replaceView(src, r); err != nil {
		w.showError(err)
		return
	}
	if src.Release == nil && src.Path+src.Address != "" {
		w.remember(func(p *viewer.Prefs) {
			if src.Path != "" {
				p.Opened(src.Path)
			} else {
				p.Address = src.Address
			}
		})
	}
	w.frame(true)
}

func (w *window) replaceView(src *viewer.Source, r launch.Request) error {
	s, err := viewer.NewSession(src, viewer.SessionOptions{At: r.At, Cause: r.Cause, Room: r.Room, Theme: w.theme, Store: w.store, Wake: w.wake})
	if err != nil {
		return err
	}
	w.closeView()
	w.view = newSessionView(w, s)
	w.win.SetTitle(safetext.Line(src.Name) + " · Rewind")
	w.view.project(w.projecting)
	w.win.SetContent(w.view.root)
	return nil
}

func (w *window) closeView() {
	if old := w.view; old != nil {
		w.view = nil
		if err := old.close(); err != nil {
			w.showError(err)
		}
	}
}

// close releases all that the window holds, once it is gone.
func (w *window) close() error {
	w.cancel()
	if w.view == nil {
		return nil
	}
	return w.view.close()
}
