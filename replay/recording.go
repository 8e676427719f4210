// Package replay moves through a recording, forwards and backwards.
//
// A journal is replayed by the rules that made it, and a capture by the game's
// observer. Both use the same [Cursor]. To go back, a cursor restores the nearest
// earlier saved state and runs forward from there. So the state at a step is the same
// however the cursor got there. Memory use does not grow with the length of a
// recording.
package replay

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"example.com/rewind/game"
	"example.com/rewind/internal/rwd"
	"example.com/rewind/record"
)

// A Recording is an open journal or capture, which may still be growing. It is
// safe for concurrent use, and has any number of cursors.
type Recording struct {
	file     *rwd.File
	closer   io.Closer
	game     game.Game
	wire     game.Wire
	imported bool
	warnings []string
	sessions []*os.File // One capture for each session of the log that this was read from.
	catalog  game.Catalog
	layout   atomic.Pointer[layout]

	surveying sync.Mutex
	survey    game.Survey // Nil for a journal.
	surveyed  int         // The number of blocks that the survey has read.

	mu    sync.Mutex
	room  string
	marks marks           // A capture's keyframes.
	turns map[int64]int64 // The turn of each keyframe that has been read so far, by step.
}

// Open opens a recording, or a log in any format of docs/logs.md. It detects the type of
// the file from its content. If a log holds several sessions, Open returns the first, with a
// warning. The path "game.log#2" names the second.
func Open(path string, catalog game.Catalog) (*Recording, error) {
	r, err := Opener{Catalog: catalog}.Open(path)
	if err == nil && r.Sessions() > 1 {
		r.warnings = append(r.warnings, fmt.Sprintf("the file holds %d sessions, and this is the first", r.Sessions()))
	}
	return r, err
}

// New opens the recording in src. Unlike [Open], it does not accept text files.
func New(src io.ReaderAt, catalog game.Catalog) (*Recording, error) {
	file, err := rwd.Open(src)
	if err != nil {
		return nil, err
	}
	h := file.Header
	r := &Recording{file: file, turns: map[int64]int64{}}
	if r.game, err = catalog.Find(h.Game); err != nil {
		return nil, err
	}
	if known := r.game.Info().Revision; h.Revision > known {
		return nil, fmt.Errorf("the file has revision %d of the %s rules and this program knows %d: it was %w",
			h.Revision, h.Game, known, record.ErrNewer)
	}
	if r.wire, err = r.game.Wire(h.Settings); err != nil {
		return nil, fmt.Errorf("the recording's settings: %w", err)
	}
	if h.Capture {
		observable, ok := r.game.(game.Observable)
		if !ok {
			return nil, fmt.Errorf("%s cannot be followed from captured traffic", h.Game)
		}
		r.survey = observable.Survey(h.Args, !h.Untimed)
	} else if _, err := r.machine(); err != nil {
		return nil, fmt.Errorf("the recording's settings: %w", err)
	}
	return r, r.takeIn()
}

// Refresh reads what has been added to the file since it was last read, and reports
// whether anything was added.
func (r *Recording) Refresh() (bool, error) {
	grew, err := r.file.Refresh()
	if err == nil && grew {
		err = r.takeIn()
	}
	return grew, err
}

// takeIn passes a capture's new blocks to the survey, and then makes them visible to
// the cursors.
func (r *Recording) takeIn() error {
	r.surveying.Lock()
	defer r.surveying.Unlock()
	index := r.file.Index()
	var block rwd.Block
	for ; r.survey != nil && r.surveyed < len(index.Blocks); r.surveyed++ {
		if err := r.read(index.Blocks[r.surveyed], &block); err != nil {
			return err
		}
		for _, e := range block.Entries {
			r.survey.See(e.Time, block.Input(&e))
		}
	}
	r.publish(newLayout(index, r.file.Header.Capture))
	return nil
}

// Close releases the file. The cursors must not be used afterwards.
func (r *Recording) Close() error {
	if r.closer == nil {
		return nil
	}
	return r.closer.Close()
}

// Header returns the recording's header.
func (r *Recording) Header() record.Header { return r.file.Header }

// Game returns the game that was recorded.
func (r *Recording) Game() game.Game { return r.game }

// Wire returns the framing of its messages.
func (r *Recording) Wire() game.Wire { return r.wire }

// Last returns the number of the last step that can be reached, or -1. The first is 0.
func (r *Recording) Last() int64 { return r.layout.Load().last() }

// End returns the end record, or nil if the recording was not finished.
func (r *Recording) End() *record.End { return r.layout.Load().End }

// Complete reports whether the recording was finished and is undamaged.
func (r *Recording) Complete() bool {
	l := r.layout.Load()
	return l.End != nil && len(l.Damage) == 0 && l.End.Lost == ""
}

// Damage describes the damaged parts of the file, and the steps that are lost because
// of them. It also names traffic that was missing in the log that a capture was made from.
func (r *Recording) Damage() []string {
	l := r.layout.Load()
	if l.End != nil && l.End.Lost != "" {
		return append(l.damage(), "it lacks "+l.End.Lost)
	}
	return l.damage()
}

// Imported reports whether the recording was opened from a log or a transcript.
func (r *Recording) Imported() bool { return r.imported }

// Warnings lists what was left out when a log or a transcript was read.
func (r *Recording) Warnings() []string { return r.warnings }

// Focus chooses a room, in a game that has rooms. Cursors that are created afterwards
// show that room.
func (r *Recording) Focus(room string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.room, r.turns = room, map[int64]int64{}
}

// Totals counts the steps, commands and draws that the file holds.
func (r *Recording) Totals() (record.End, error) {
	l := r.layout.Load()
	if r.Complete() {
		return *l.End, nil
	}
	var totals record.End
	var block rwd.Block
	for _, at := range l.Blocks {
		if err := r.read(at, &block); err != nil {
			return totals, err
		}
		totals.Steps += block.Steps
		totals.Draws += int64(len(block.Draws))
		for _, e := range block.Entries {
			if block.Input(&e).Kind == game.Message {
				totals.Commands++
			}
		}
	}
	return totals, nil
}

// machine returns a machine before its first step.
func (r *Recording) machine() (game.Machine, error) {
	if r.survey == nil {
		return r.game.New(r.file.Header.Settings, r.file.Header.Revision)
	}
	r.surveying.Lock()
	defer r.surveying.Unlock()
	return r.survey.Observer(), nil
}

// read reads a block into b.
func (r *Recording) read(at rwd.Frame, b *rwd.Block) error {
	if err := r.file.Block(at, b); err != nil {
		return err
	}
	if r.survey != nil && int64(len(b.Entries)) != b.Steps {
		return fmt.Errorf("the block at step %d has %d inputs for %d steps", b.First, len(b.Entries), b.Steps)
	}
	return nil
}
