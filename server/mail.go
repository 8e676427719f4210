package server

import (
	"sync"
	"sync/atomic"

	"example.com/rewind/record"
)

// A mailbox carries work from other goroutines to the one that owns the engine.
type mailbox struct {
	alert atomic.Bool // There may be mail, or the context may have ended.

	mu    sync.Mutex
	jobs  []func()
	notes []record.Note
	wake  func() // Ends Serve's wait, while it runs.
}

func (m *mailbox) notify() {
	if m.alert.Swap(true) {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.wake != nil {
		m.wake()
	}
}

// Do has Run or Serve call f between two steps, where it may use every method
// of the engine but those two and Close. Do is safe for concurrent use, and
// does not wait: if the game ends first, f is never called.
func (e *Engine) Do(f func()) {
	e.mail.mu.Lock()
	e.mail.jobs = append(e.mail.jobs, f)
	e.mail.mu.Unlock()
	e.mail.notify()
}

// Note adds a note to the journal, after the latest step. It is safe for concurrent use.
func (e *Engine) Note(n record.Note) {
	if e.cfg.Journal == nil {
		return
	}
	e.mail.mu.Lock()
	e.mail.notes = append(e.mail.notes, n)
	e.mail.mu.Unlock()
	e.mail.notify()
}

// Hold stops the lockstep clock, and keeps the game from counting as deserted,
// until release is called. It is for a player that is about to connect.
// Call both only on the engine's own goroutine.
func (e *Engine) Hold() (release func()) {
	e.holds++
	return sync.OnceFunc(func() { e.holds-- })
}

func (e *Engine) readMail() {
	e.mail.alert.Store(false)
	e.takeNotes()
	e.mail.mu.Lock()
	jobs := e.mail.jobs
	e.mail.jobs = nil
	e.mail.mu.Unlock()
	for _, job := range jobs {
		job()
	}
}

func (e *Engine) takeNotes() {
	e.mail.mu.Lock()
	notes := e.mail.notes
	e.mail.notes = nil
	e.mail.mu.Unlock()
	for _, n := range notes {
		e.cfg.Journal.Note(n)
	}
}
