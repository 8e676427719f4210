package viewer

import (
	"cmp"
	"slices"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
)

// An outline has a limited size for any recording: when a list is full, some of its items are
// dropped.
const (
	maxBuckets  = 16384
	maxMarkers  = 8192
	maxSamples  = 512
	maxFailures = 4096
	maxBadLines = 100
	maxRows     = 64 // Of one sample of the standings.
	// maxHintSteps is the most steps in a bucket whose start is still a useful hint.
	maxHintSteps = 4096
)

// An Outline is what one pass over a recording has found so far. A published
// one never changes.
type Outline struct {
	Last int64   // The last step seen.
	End  float64 // Its moment.
	// CaughtUp is set once the pass has read all that was written so far. Done is set once nothing
	// more will be written.
	CaughtUp, Done bool
	Err            error // Why the pass stopped early.
	Over           bool  // The game is decided.

	Width   float64 // The turns in a bucket.
	before  []tally // For each bucket, what came before it.
	acts    int64
	Markers []Marker
	Samples []Sample

	Failures     []Failure       // In order of step.
	Tally        map[Cause]int64 // Of all failures, listed or not.
	Remarks      []string        // On what the recording cannot show.
	BadLineCount int64           // Lines that were unknown or malformed,
	BadLines     []Entry         // and the first of them.
	Rooms        []string
	Bookmarks    []Bookmark // Those stored in the recording.
}

// A Marker is an event on the timeline.
type Marker struct {
	Step   int64
	Moment float64
	Pin    board.Pin
	Event  game.Event
}

// A Sample is the scores at one moment.
type Sample struct {
	Moment float64
	Scores map[string]int64
}

// A Failure is a failure together with its explanation.
type Failure struct {
	inspect.Failure
	inspect.Story
}

// A Cause is a kind of failure and why it happened.
type Cause struct{ Kind, Cause string }

// A tally counts from the start of a recording.
type tally struct {
	steps int64
	acts  int64 // Events of players. Steps would also count a spectator's polling.
}

// Activity returns the players' events between two moments; within a bucket they count as evenly spread.
func (o *Outline) Activity(from, to float64) float64 { return o.actsBefore(to) - o.actsBefore(from) }

func (o *Outline) actsBefore(moment float64) float64 {
	at := board.Clamp(moment/o.Width, 0, float64(len(o.before)))
	i := int(at)
	start := o.tallyBefore(i).acts
	return float64(start) + (at-float64(i))*float64(o.tallyBefore(i+1).acts-start)
}

func (o *Outline) tallyBefore(bucket int) tally {
	if bucket < len(o.before) {
		return o.before[bucket]
	}
	return tally{o.Last + 1, o.acts}
}

// hint returns a step shortly before a moment, for the playhead.
func (o *Outline) hint(moment float64) (int64, bool) {
	if moment < 0 || moment/o.Width >= float64(len(o.before)) {
		return 0, false
	}
	i := int(moment / o.Width)
	return o.before[i].steps - 1, o.Width == 1 || o.tallyBefore(i+1).steps-o.before[i].steps <= maxHintSteps
}

// count takes in a step.
func (o *Outline) count(step int64, moment float64) {
	for moment/o.Width >= maxBuckets {
		o.before, o.Width = everyOther(o.before), 2*o.Width
	}
	for float64(len(o.before))*o.Width <= moment {
		o.before = append(o.before, tally{o.Last + 1, o.acts})
	}
	o.Last, o.End = step, moment
}

// everyOther returns a new slice, since the old one may have been published.
func everyOther[T any](all []T) []T {
	kept := make([]T, 0, len(all))
	for i := 0; i < len(all); i += 2 {
		kept = append(kept, all[i])
	}
	return kept
}

// thinMarkers keeps one marker of each kind in each section of the timeline.
func (o *Outline) thinMarkers() {
	const stretches = maxMarkers / 2 / int(board.Failure)
	var last [board.Failure + 1]int
	o.Markers = slices.DeleteFunc(slices.Clone(o.Markers), func(m Marker) bool {
		stretch := 1 + int(m.Moment/(o.End+1)*float64(stretches))
		same := last[m.Pin] == stretch
		last[m.Pin] = stretch
		return same
	})
}

// thinFailures keeps the half with the most weight, and returns the weight that a new failure must
// exceed.
func (o *Outline) thinFailures() int {
	kept := slices.Clone(o.Failures)
	slices.SortStableFunc(kept, func(a, b Failure) int { return b.Weight - a.Weight })
	kept = kept[:maxFailures/2]
	floor := kept[len(kept)-1].Weight
	slices.SortStableFunc(kept, func(a, b Failure) int { return cmp.Compare(a.Step, b.Step) })
	o.Failures = kept
	return floor
}

// pinOf returns the marker that b gives to an event.
func pinOf(b board.Board, e game.Event) board.Pin {
	if marker, ok := b.(board.EventMarker); ok {
		return marker.Marker(e)
	}
	switch e.Mark {
	case game.Notable:
		return board.Note
	case game.Milestone:
		return board.Success
	case game.Setback:
		return board.Failure
	default:
		return board.NoPin
	}
}
