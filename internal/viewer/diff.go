package viewer

import (
	"context"
	"fmt"
	"slices"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// What a comparison lists is bounded.
const (
	maxChanges    = 20_000
	maxStepEvents = 6
)

// A Pinned moment is one end of a comparison.
type Pinned struct {
	Step   int64
	Moment float64
}

// A Diff is what changed from one step to another.
type Diff struct {
	From, To int64
	Trigger  string   // What set the step off, if it is only one.
	Events   []string // What happened in it.
	Groups   []Group
	Paths    []string // Of the changes in the groups.
	More     int      // Changes left out.
	Err      error
	// WithParent means that it goes from the parent of a branch to the branch. From and To are then the turn.
	WithParent bool
	ParentEnd  game.Status
}

type diffKey struct {
	span       [2]int64
	withParent bool
}

type differ struct {
	query[diffKey, Diff]

	cursor *replay.Cursor
	board  board.Board
	// The last two states are kept, since a step either way needs one of them again.
	steps [2]int64
	trees [2]*inspect.Tree

	parent    *replay.Cursor // Nil until it is needed.
	parentEnd game.Status
	parentErr error
}

// Pins returns the pinned moments: none, one or two, in order.
func (s *Session) Pins() []Pinned { return s.pins }

// Pin chooses the step shown as one end of a comparison. A third pin removes the first two.
func (s *Session) Pin() {
	if s.withParent = false; len(s.pins) == 2 {
		s.pins = nil
	}
	s.pins = append(s.pins, Pinned{s.Step(), s.Now()})
	if s.pins[0].Step > s.Step() {
		slices.Reverse(s.pins)
	}
}

// Unpin goes back to comparing each step with the one before.
func (s *Session) Unpin() { s.pins = nil }

// Diff returns the latest comparison, and whether it is up to date. It compares the two pins, or
// the one pin and the step shown, or the step shown and the one before it.
func (s *Session) Diff() (Diff, bool) {
	d := &s.work.diff
	if turn, room := s.Cursor().Turn(), s.room; s.withParent {
		return d.ask(s, diffKey{[2]int64{turn, turn}, true}, func(context.Context) Diff { return d.compareWithParent(s.Source, room, turn) })
	}
	span := [2]int64{max(s.Step()-1, -1), s.Step()}
	switch len(s.pins) {
	case 1:
		span = [2]int64{min(s.pins[0].Step, s.Step()), max(s.pins[0].Step, s.Step())}
	case 2:
		span = [2]int64{s.pins[0].Step, s.pins[1].Step}
	}
	return d.ask(s, diffKey{span: span}, func(context.Context) Diff { return d.compare(span) })
}

func (d *differ) compare(span [2]int64) Diff {
	diff := Diff{From: span[0], To: span[1]}
	var trees [2]*inspect.Tree
	for i, step := range span {
		if diff.Err = d.cursor.SeekStep(step); diff.Err != nil {
			return diff
		}
		if kept := slices.Index(d.steps[:], step); kept >= 0 && d.trees[kept] != nil {
			trees[i] = d.trees[kept]
		} else {
			trees[i] = new(inspect.Copy(d.cursor.Machine().State()))
		}
	}
	d.steps, d.trees = span, trees
	if span[1] == span[0]+1 {
		diff.Trigger = inspect.Trigger(d.cursor)
		events := d.cursor.Step().Output.Events
		for _, e := range events[:min(len(events), maxStepEvents)] {
			diff.Events = append(diff.Events, inspect.Describe(d.cursor.Recording().Game(), e))
		}
	}
	d.fill(&diff, *trees[0], *trees[1])
	return diff
}

func (d *differ) fill(diff *Diff, before, after inspect.Tree) {
	all := inspect.Diff("", before, after)
	kept := all[:min(len(all), maxChanges)]
	diff.Groups, diff.More = group(d.board, before, after, kept), len(all)-len(kept)
	for _, change := range kept {
		diff.Paths = append(diff.Paths, change.Path)
	}
}

type blameKey struct {
	path string
	last int64
}

type blamed struct {
	edit  inspect.Edit
	found bool
	err   error
}

type blamer struct {
	query[blameKey, blamed]

	cursor *replay.Cursor
	wanted blameKey // Its path is "" while nothing is sought.
	from   int64    // The step shown when it was asked for.
}

// Blame jumps to the step that last changed a path, at or before the step last. If that step is
// already shown, it jumps to the change before. The jump happens in a later Tick.
func (s *Session) Blame(path string, last int64) {
	b := &s.work.blame
	if _, before, ok := b.latest(); ok && before.found && before.edit.Step == s.Step() && s.blamed == path {
		last = s.Step() - 1
	}
	s.Pause()
	b.wanted, b.from = blameKey{path, last}, s.Step()
	s.notice = "Looking for the last change of " + safetext.Clip(path, 80) + "…"
	s.collectBlame()
}

func (s *Session) collectBlame() {
	b := &s.work.blame
	key := b.wanted
	if key.path == "" || b.from != s.Step() || s.Moving() { // The user has moved on.
		b.wanted = blameKey{}
		return
	}
	result, fresh := b.ask(s, key, func(ctx context.Context) (r blamed) {
		r.err = inspect.Blame(ctx, b.cursor, key.path, key.last, func(e inspect.Edit) bool {
			r.edit, r.found = e, true
			return false
		})
		return r
	})
	if !fresh {
		return
	}
	b.wanted, s.blamed = blameKey{}, key.path
	switch path := safetext.Clip(key.path, 80); {
	case !s.check(result.err):
	case !result.found:
		s.notice = "Nothing changed " + path + " before this."
	default:
		s.Go(replay.AtStep(result.edit.Step))
		why := result.edit.Trigger
		if len(result.edit.Events) > 0 {
			why = result.edit.Events[0]
		}
		s.reveal, s.notice = key.path, fmt.Sprintf("%s changed here: %s", path, why)
	}
}
