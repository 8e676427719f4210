package match

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
)

// maxHeld is how many bytes of outcomes stay in memory.
const maxHeld = 128 << 10

// A gameLog holds the outcomes of a match. Those of a long one go to a temporary
// file, so that its memory does not grow with the number of games.
type gameLog struct {
	index   []logEntry
	file    *os.File
	written int64
	held    []byte // What follows the file.
	err     error  // The first failure to read.
}

type logEntry struct {
	seed   uint64
	offset int64
	size   int
}

func (l *gameLog) add(o *Outcome) error {
	data, err := json.Marshal(o)
	if err != nil {
		return err
	}
	l.index = append(l.index, logEntry{o.Seed, l.written + int64(len(l.held)), len(data)})
	if l.held = append(l.held, data...); len(l.held) > maxHeld {
		if err := l.spill(); err != nil {
			return fmt.Errorf("cannot hold the results of so many games (set TMPDIR to another folder): %w", err)
		}
	}
	return nil
}

func (l *gameLog) spill() (err error) {
	if l.file == nil {
		if l.file, err = os.CreateTemp("", "rewind-match-"); err != nil {
			return err
		}
		if err := os.Remove(l.file.Name()); err != nil { // It lasts for as long as it is open.
			return err
		}
	}
	if _, err := l.file.WriteAt(l.held, l.written); err != nil {
		return err
	}
	l.written, l.held = l.written+int64(len(l.held)), l.held[:0]
	return nil
}

// all yields the outcomes in order of seed.
func (l *gameLog) all() iter.Seq[*Outcome] {
	return func(yield func(*Outcome) bool) {
		slices.SortFunc(l.index, func(a, b logEntry) int { return cmp.Compare(a.seed, b.seed) })
		var data []byte
		for _, entry := range l.index {
			var err error
			if data = slices.Grow(data[:0], entry.size)[:entry.size]; entry.offset >= l.written {
				copy(data, l.held[entry.offset-l.written:])
			} else {
				_, err = l.file.ReadAt(data, entry.offset)
			}
			outcome := new(Outcome)
			if err = errors.Join(err, json.Unmarshal(data, outcome)); err != nil {
				l.err = cmp.Or(l.err, fmt.Errorf("cannot read the result of seed %d back: %w", entry.seed, err))
			} else if !yield(outcome) {
				return
			}
		}
	}
}

func (l *gameLog) close() error {
	if l.file == nil {
		return nil
	}
	return l.file.Close()
}
