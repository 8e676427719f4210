package probe

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
)

const (
	maxOutputLine = 4096 // A longer line comes in pieces.
	lastLines     = 20
)

// A Crash is a thread, or a process other than the one that Rewind started, that failed by itself.
type Crash struct {
	Conn      game.Conn // Its connection, or 0 if that is not known.
	How       string
	LastWords []string
}

// Print records a line that came on the program's standard output or error, where nothing says
// which process printed it.
func (t *Tracker) Print(line string) {
	defer t.update()()
	t.print(t.owner(0, ""), line)
}

// LastWords returns the last lines that the program printed.
func (t *Tracker) LastWords() []string {
	defer t.update()()
	return append([]string{}, t.lastWords...)
}

func (t *Tracker) print(owner *link, line string) {
	t.lastWords = keepLast(t.lastWords, line)
	t.note(record.NoteOutput, owner.conn, line)
}

func keepLast(lines []string, line string) []string {
	return append(lines[max(0, len(lines)-lastLines+1):], line)
}

func (t *Tracker) hearOutput(m *message, p *process) {
	line := p.unfinished[m.Thread] + m.Text
	delete(p.unfinished, m.Thread)
	if m.More && len(line) < maxOutputLine && len(p.unfinished) < lastLines {
		if p.unfinished == nil {
			p.unfinished = map[string]string{}
		}
		p.unfinished[m.Thread] = line
		return
	}
	line = safetext.Plain(line)
	p.lastWords = keepLast(p.lastWords, line)
	t.print(t.owner(m.Process, m.Thread), line)
}

// owner finds the connection that a thread plays on. If the thread has none, it is that of its
// process. Process 0 stands for the whole program. If there are several, we cannot tell, and
// the link returned has no connection.
func (t *Tracker) owner(process int, thread string) *link {
	candidates := []func(*link) bool{
		func(l *link) bool { return l.process == process && l.thread == thread && process != 0 },
		func(l *link) bool { return l.process == process || process == 0 },
	}
	for _, belongs := range candidates {
		var open, last *link
		for _, l := range t.links {
			switch {
			case !belongs(l):
			case l.closed:
				last = l
			case open != nil:
				return &link{}
			default:
				open = l
			}
		}
		if open != nil {
			return open
		} else if last != nil {
			return last
		}
	}
	return &link{}
}

// hearCrash counts a crash once. Many AIs end with an error when their player dies, so it does
// not count once the server has closed the connection. A child that never played, such as a
// helper command, counts only if it says itself that it crashed.
func (t *Tracker) hearCrash(m *message, p *process) {
	pid := m.Process
	if m.Child != 0 {
		pid, p = m.Child, t.processes[m.Child]
		if p == nil || !slices.ContainsFunc(t.links, func(l *link) bool { return l.process == pid }) {
			return
		}
	}
	owner := t.owner(pid, m.Thread)
	if p.crashed || pid == t.root && !m.Survived {
		return
	}
	p.crashed = !m.Survived
	if !owner.byServer && t.opts.Crash != nil {
		t.opts.Crash(Crash{owner.conn, safetext.Line(m.Text), append([]string{}, p.lastWords...)})
	}
}
