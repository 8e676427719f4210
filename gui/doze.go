package gui

import (
	"sync"
	"time"

	"fyne.io/fyne/v2"
	"github.com/go-gl/glfw/v3.3/glfw"
)

const (
	// dozeAfter is the quiet that must pass first, in which Fyne's own animations end.
	dozeAfter = time.Second
	// napLength bounds how long Fyne's own work, such as quitting on a signal, is put off.
	napLength = time.Second / 2
)

// A dozer spares an idle window the sixty times a second that Fyne looks for
// input. It holds Fyne's goroutine in GLFW's wait for an event instead.
type dozer struct {
	mu      sync.Mutex
	napping bool
	stirred time.Time
}

// stir ends a nap, from any goroutine, and puts off the next.
func (d *dozer) stir() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stirred = time.Now(); d.napping {
		glfw.PostEmptyEvent()
	}
}

// set begins or ends a nap, and reports whether there is one. None begins soon after a stir.
func (d *dozer) set(napping bool) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.napping = napping && time.Since(d.stirred) >= dozeAfter
	return d.napping
}

// nap runs on Fyne's goroutine, and reports whether nothing disturbed it.
func (d *dozer) nap() bool {
	if !d.set(true) {
		return false
	}
	defer d.set(false)
	began := time.Now()
	glfw.WaitEventsTimeout(napLength.Seconds())
	return time.Since(began) >= napLength
}

// doze naps whenever nothing on the screen can move, until the window closes.
func (w *window) doze() {
	w.dozer.stir()
	for slept := make(chan bool, 1); ; {
		fyne.Do(func() {
			canvas := w.win.Canvas()
			slept <- w.ctx.Err() == nil && !w.animating && canvas.Overlays().Top() == nil && canvas.Focused() == nil && w.dozer.nap()
		})
		select {
		case <-w.ctx.Done():
			return
		case soundly := <-slept:
			if !soundly {
				time.Sleep(dozeAfter)
			}
		}
	}
}
