package viewer

import (
	"cmp"
	"slices"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/narrate"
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
	Last int64 // The last step seen.
	// End is the moment of EndStep. That is the last step seen or, once the game is decided, the
	// last one of that turn: a server may be left running long after the win.
	End     float64
	EndStep int64
	// CaughtUp is set once the pass has read all that was written so far. Done is set once nothing
	// more will be written.
	CaughtUp, Done bool
	Err            error // Why the pass stopped early.
	Over           bool  // The game is decided.
	Winner         string
	// Quiet is set while a live game with a clock has players, and none has done anything for a long time.
	Quiet bool

	Width   float64 // The turns in a bucket.
	before  []int64 // For each bucket, the number of steps before it.
	Markers []Marker
	Samples []Sample

	Failures     []Failure       // In order of step.
	Tally        map[Cause]int64 // Of all failures, listed or not.
	Remarks      []string        // On what the recording cannot show.
	BadLineCount int64           // Lines that were unknown or malformed,
	BadLines     []Entry         // and the first of them.
	Rooms        []string
	Bookmarks    []Bookmark // Those stored in the recording.
	Fork         Bookmark   // In a branch, its first own step; else the zero value.

	// While the game is being read, these may be a little behind the rest.
	Diagnosis    inspect.Diagnosis
	Lanes        map[string][]narrate.Lane // By team.
	DroppedLanes int
	News         []narrate.News
	colors       map[string]int
	playerTeams  playerTeams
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
	Charts []narrate.Reading
}

// A Failure is a failure together with its explanation.
type Failure struct {
	inspect.Failure
	inspect.Story

	Team string // That of the player who failed.
}

// A Cause is a kind of failure and why it happened.
type Cause struct{ Kind, Cause string }

// stepsBefore returns the number of steps before a bucket.
func (o *Outline) stepsBefore(bucket int) int64 {
	if bucket < len(o.before) {
		return o.before[bucket]
	}
	return o.EndStep + 1
}

// stepAt returns a step near a moment.
func (o *Outline) stepAt(moment float64) int64 {
	return min(o.stepsBefore(int(board.Clamp(moment/o.Width, 0, maxBuckets))), o.EndStep)
}

// hint returns a step shortly before a moment, for the playhead.
func (o *Outline) hint(moment float64) (int64, bool) {
	if moment < 0 || moment/o.Width >= float64(len(o.before)) {
		return 0, false
	}
	i := int(moment / o.Width)
	return o.before[i] - 1, o.Width == 1 || o.stepsBefore(i+1)-o.before[i] <= maxHintSteps
}

// count takes in a step.
func (o *Outline) count(step int64, moment float64) {
	for moment/o.Width >= maxBuckets {
		o.before, o.Width = everyOther(o.before), 2*o.Width
	}
	for float64(len(o.before))*o.Width <= moment {
		o.before = append(o.before, o.Last+1)
	}
	o.Last, o.EndStep, o.End = step, step, moment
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
