package gui

import (
	"context"
	"fmt"

	"example.com/rewind/gui/internal/launch"
	"example.com/rewind/internal/viewer"
)

// A nextGame waits for a server that has gone to come back. A nil one waits for nothing.
type nextGame struct {
	cancel context.CancelFunc
	done   chan struct{}

	// These may be read once done is closed.
	src     *viewer.Source
	kept    string // Where the old game was saved, or "".
	keepErr error
	held    bool // The old game could not be saved, so only the user may leave it.
}

// followServer joins the next game of a server that has gone. If the user is looking at the past
// of the old game, the new one is recorded meanwhile, and is shown when they return.
func (w *window) followServer() {
	sv := w.view
	if sv == nil || !sv.s.Spectating() || sv.s.Link.Err() == nil {
		return
	}
	if sv.next == nil {
		sv.next = w.awaitNextGame(sv.s)
	}
	next := sv.next
	if !next.found() || !sv.s.AtPresent() || w.win.Canvas().Overlays().Top() != nil {
		return
	}
	if next.keepErr != nil && !next.held {
		w.logError(next.keepErr)
		if next.held = true; !w.projecting { // Nobody is there to answer on a projector.
			sv.s.Pause()
			sv.s.Notify("The next game has begun, but " + next.keepErr.Error())
			return
		}
	}
	next.cancel()
	sv.next = nil
	if err := w.replaceView(next.src, launch.Request{}); err != nil {
		w.showError(err)
	} else if next.kept != "" {
		w.remember(func(p *viewer.Prefs) { p.Opened(next.kept) })
		w.view.s.Notify("This is a new game. The last one was saved as " + next.kept)
	}
}

func (w *window) awaitNextGame(old *viewer.Session) *nextGame {
	ctx, cancel := context.WithCancel(w.ctx)
	next, worthKeeping := &nextGame{cancel: cancel, done: make(chan struct{})}, old.HasPlayers()
	go func() {
		defer w.wake()
		defer close(next.done)
		next.src = launch.AwaitGame(ctx, launch.Seat{Address: old.Address, Game: old.Rec.Header().Game}, w.catalog)
		if next.src != nil && worthKeeping {
			if next.kept, next.keepErr = launch.KeepWatched(ctx, old.Source); next.keepErr != nil {
				next.keepErr = fmt.Errorf("the last game could not be saved: %w", next.keepErr)
			}
		}
	}()
	return next
}

func (n *nextGame) found() bool {
	if n == nil {
		return false
	}
	select {
	case <-n.done:
		return n.src != nil
	default:
		return false
	}
}

func (n *nextGame) close() error {
	if n == nil {
		return nil
	}
	n.cancel()
	if <-n.done; n.src == nil {
		return nil
	}
	return n.src.Close()
}
