package probe

import (
	"slices"
	"strings"
	"syscall"
	"time"

	"example.com/rewind/game"
)

// answerTime is how long a probe gets to say where its threads are.
const answerTime = 100 * time.Millisecond

type threadStack struct {
	ident uint64
	stack []Frame
}

func (p *process) hearWaiting(m *message) {
	if p.answered = m.Last; len(m.Stack) > 0 && len(p.stacks) < maxLinks {
		p.stacks = append(p.stacks, threadStack{m.Ident, m.Stack})
	}
}

// Waiting asks where the thread that last used a connection is now, and waits briefly for the
// answer. It returns "ai.py:12 read, called from ai.py:40 main", or "" if there is no answer.
func (t *Tracker) Waiting(conn game.Conn) (where string) {
	unlock := t.update()
	l := t.byConn[conn]
	var p *process
	// The signal does nothing to a process that has no handler for it.
	if l != nil && l.process > 0 && t.processes[l.process] != nil && t.processes[l.process].takesSignal && t.signal(l.process, syscall.SIGURG) == nil {
		p = t.processes[l.process]
		p.stacks, p.answered = nil, false
	}
	unlock()
	if p == nil {
		return ""
	}
	t.await(answerTime, func() bool {
		if !p.answered {
			return false
		}
		if i := slices.IndexFunc(p.stacks, func(s threadStack) bool { return s.ident == l.ident }); i >= 0 {
			where = Trace(p.stacks[i].stack)
		} else if len(p.stacks) > 0 {
			where = "no line: the thread that last sent a command has ended"
		}
		return true
	})
	return where
}

// NoteWaiting records where a player that has gone quiet is waiting, if its probe tells.
func (t *Tracker) NoteWaiting(conn game.Conn) {
	if where := t.Waiting(conn); where != "" {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.note(NoteWaiting, conn, "it sends nothing, and is at "+where)
	}
}

// Trace writes the innermost calls of a stack on one line that is safe to print.
func Trace(stack []Frame) string {
	const shown = 5
	var calls []string
	for _, frame := range stack[:min(len(stack), shown)] {
		calls = append(calls, frame.String())
	}
	return strings.Join(calls, ", called from ")
}
