package gui

import (
	"sync"
	"time"

	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.3/glfw"
)

const (
	// idleAfter is the quiet that must pass first, in which Fyne's own animations end.
	idleAfter = time.Second
	// maxWait bounds how long Fyne's own work, such as quitting on a signal, is put off.
	maxWait = time.Second / 2
)

// A idleWaiter spares an idle window the sixty times a second that Fyne looks for
// input. It holds Fyne's goroutine in GLFW's wait for an event instead.
type idleWaiter struct {
	mu         sync.Mutex
	waiting    bool
	lastActive time.Time
}

// stir ends a nap, from any goroutine, and puts off the next.
func (d *idleWaiter) interrupt() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.lastActive = time.Now(); d.waiting {
		glfw.PostEmptyEvent()
	}
}

// set begins or ends a nap, and reports whether there is one. None begins soon after a stir.
func (d *idleWaiter) set(waiting bool) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.waiting = waiting && time.Since(d.lastActive) >= idleAfter
	return d.waiting
}

// nap runs on Fyne's goroutine, and reports whether nothing disturbed it.
func (d *idleWaiter) wait() bool {
	if !d.set(true) {
		return false
	}
	defer d.set(false)
	began := time.Now()
	glfw.WaitEventsTimeout(maxWait.Seconds())
	return time.Since(began) >= maxWait
}

// doze naps whenever nothing on the screen can move, until the window closes.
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
