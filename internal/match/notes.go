package match

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/process"
	"example.com/rewind/record"
)

const (
	// maxOutput is how much of what programs print goes into one recording.
	maxOutput  = 64 << 20
	maxCrashes = 1 << 14
)

// programNotes takes what the programs of one game print, and their crashes. It is safe for concurrent use.
type programNotes struct {
	record  func(record.Note)
	printed atomic.Int64

	mu      sync.Mutex
	crashes []Crash
}

func (p *programNotes) note(n record.Note) {
	if n.Kind == record.NoteOutput {
		size := int64(len(n.Text)) + 64 // An empty line costs memory too.
		total := p.printed.Add(size)
		if total-size > maxOutput {
			return
		} else if total > maxOutput {
			n.Text = fmt.Sprintf("(the programs have printed %d MiB; no more is recorded)", maxOutput>>20)
		}
	}
	p.record(n)
}

func (p *programNotes) addCrash(team string, turn int64, crash probe.Crash) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.crashes) < maxCrashes {
		p.record(record.Note{Kind: record.NoteOutput, Conn: crash.Conn, Team: team, Text: "(the program failed: " + crash.How + ")"})
		p.crashes = append(p.crashes, Crash{Team: team, Time: turn, Exit: crash.How, LastWords: crash.LastWords})
	}
}

func (p *programNotes) allCrashes() []Crash {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.crashes)
}

// isCrash judges how a program ended. Many AIs exit with an error when their player
// dies, so once the server has closed the connection only a signal is a crash.
func isCrash(exit process.Exit, closedByServer bool) bool {
	return exit.Crashed() && (!closedByServer || exit.Signal != 0 && exit.Signal != syscall.SIGPIPE)
}
