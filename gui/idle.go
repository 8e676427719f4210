package gui

import (
	"sync"
	"time"

	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.3/glfw"
)

const (
	// idleAfter is how long nothing must happen before we wait, so that Fyne's own animations can
	// end.
	idleAfter = time.Second
	// maxWait is the longest that Fyne's own work, such as quitting on a signal, is delayed.
	maxWait = time.Second / 2
)

// An idleWaiter saves CPU time while the window is idle. Fyne checks for input sixty times a
// second. The waiter blocks Fyne's goroutine until GLFW has an event instead.
type idleWaiter struct {
	mu         sync.Mutex
	waiting    bool
	lastActive time.Time
}

// interrupt ends the current wait and delays the next one. Any goroutine may call it.
func (d *idleWaiter) interrupt() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lastActive = time.Now(); d.waiting {
		glfw.PostEmptyEvent()
	}
}

// set begins or ends a wait, and reports whether there is one. No wait begins soon after an
// interrupt.
func (d *idleWaiter) set(waiting bool) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.waiting = waiting && time.Since(d.lastActive) >= idleAfter
	return d.waiting
}

// wait runs on Fyne's goroutine, and reports whether it waited for the full time.
func (d *idleWaiter) wait() bool {
	if !d.set(true) {
		return false
	}
	defer d.set(false)
	began := time.Now()
	glfw.WaitEventsTimeout(maxWait.Seconds())
	return time.Since(began) >= maxWait
}

// waitWhileIdle waits for events whenever nothing on the screen can move, until the window closes.
func (w *window) waitWhileIdle() {
	w.idleWaiter.interrupt()
	for waited := make(chan bool, 1); ; {
		fyne.Do(func() {
			canvas := w.win.Canvas()
			waited <- w.ctx.Err() == nil && !w.animating && canvas.Overlays().Top() == nil && canvas.Focused() == nil && w.idleWaiter.wait()
		})
		select {
		case <-w.ctx.Done():
			return
		case undisturbed := <-waited:
			if !undisturbed {
				time.Sleep(idleAfter)
			}
		}
	}
}
