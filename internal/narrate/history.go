package narrate

import (
	"cmp"
	"slices"

	"example.com/rewind/game"
)

// A history has a limited size for any game. When a list is full, its less important half is dropped.
const (
	maxLanes = 2048
	maxSpans = 128 // Of one player.
	maxNews  = 2048
)

// A Track is one kind of span. A player has at most one open span on each track.
type Track uint8

// The tracks, in the order in which they are drawn.
const (
	Stage   Track = iota // How far the player has come. These spans cover its whole life.
	Silence              // It sends nothing.
	Task                 // It takes part in something that succeeds or fails.
	Danger               // It is about to leave the game.
	Tracks
)

// A Span is a period in a player's life. Its times are moments of the timeline.
type Span struct {
	Track    Track
	From, To float64
	Step     int64   // The step in which it began.
	Label    string  // A few characters to write on it: "3→4".
	Text     string  // What it is, in words. It is never "".
	Rank     float64 // For a Stage, from 0 to 1.
	Failed   bool
}

// A Lane is the life of one player.
type Lane struct {
	Player   game.Player
	Team     string
	From, To float64
	Ending   string // How it left the game, or "" while it plays.
	LastStep int64  // The step in which it left.

	closed []Span
	open   [Tracks]Span
}

// Spans calls yield for each span of a track, in order. A span that is still open ends at end.
func (l *Lane) Spans(track Track, end float64, yield func(Span)) {
	for _, span := range l.closed {
		if span.Track == track {
			yield(span)
		}
	}
	if span := l.open[track]; span.Text != "" {
		span.To = max(end, span.From)
		yield(span)
	}
}

// News is a big event, which gets a caption.
type News struct {
	Step   int64
	Moment float64
	Team   string
	Text   string
	Badge  string // If not "", one or two characters that mark it on the team's lane.
	Place  game.Place
	Weight int // From 0 to 100, which is the win.
	Bad    bool
}

// A History collects the lanes of the players and the news. The zero value is empty.
type History struct {
	// Step and Now are those of the step that the [Follower] sees.
	Step int64
	Now  float64
	// Dropped counts the players whose lanes were not kept.
	Dropped int

	lanes []Lane
	index map[game.Player]int
	news  []News
}

// Join opens a lane for a player.
func (h *History) Join(player game.Player, team string) {
	if len(h.lanes) == maxLanes && !h.thinLanes() {
		h.Dropped++
		return
	}
	if h.index == nil {
		h.index = map[game.Player]int{}
	}
	h.index[player] = len(h.lanes)
	h.lanes = append(h.lanes, Lane{Player: player, Team: team, From: h.Now})
}

// thinLanes drops the shorter half of the lives that have ended, and reports whether that made room.
func (h *History) thinLanes() bool {
	var lengths []float64
	for i := range h.lanes {
		if l := &h.lanes[i]; l.Ending != "" {
			lengths = append(lengths, l.To-l.From)
		}
	}
	if len(lengths) == 0 {
		return false
	}
	slices.Sort(lengths)
	h.lanes = slices.DeleteFunc(h.lanes, func(l Lane) bool { return l.Ending != "" && l.To-l.From <= lengths[len(lengths)/2] })
	h.Dropped += maxLanes - len(h.lanes)
	clear(h.index)
	for i := range h.lanes {
		if h.lanes[i].Ending == "" {
			h.index[h.lanes[i].Player] = i
		}
	}
	return true
}

func (h *History) lane(player game.Player) *Lane {
	if i, ok := h.index[player]; ok {
		return &h.lanes[i]
	}
	return nil
}

// Leave closes a player's lane. A task that it had is failed.
func (h *History) Leave(player game.Player, ending string) {
	if l := h.lane(player); l != nil {
		for track := range Tracks {
			h.End(player, track, track == Task)
		}
		l.To, l.LastStep, l.Ending = h.Now, h.Step, ending
		delete(h.index, player)
	}
}

// Begin opens a span at this step, and ends the one that was open on its track.
func (h *History) Begin(player game.Player, span Span) {
	span.From, span.Step = h.Now, h.Step
	h.BeginEarlier(player, span)
}

// BeginEarlier is [History.Begin] for a span that brings its own start and step.
func (h *History) BeginEarlier(player game.Player, span Span) {
	if l := h.lane(player); l != nil {
		h.End(player, span.Track, false)
		l.open[span.Track] = span
	}
}

// End closes the span that is open on a track, if there is one.
func (h *History) End(player game.Player, track Track, failed bool) {
	l := h.lane(player)
	if l == nil || l.open[track].Text == "" {
		return
	}
	if len(l.closed) == maxSpans {
		l.closed = keepHalf(l.closed, func(s Span) float64 {
			if s.Track == Stage {
				return h.Now + 1
			}
			return s.To - s.From
		}, func(s Span) int64 { return s.Step })
	}
	span := l.open[track]
	span.To, span.Failed = h.Now, failed
	l.closed, l.open[track] = append(l.closed, span), Span{}
}

// Announce adds news at this step.
func (h *History) Announce(n News) {
	if len(h.news) == maxNews {
		h.news = keepHalf(h.news, func(n News) float64 { return float64(n.Weight + 100*len(n.Badge)) }, func(n News) int64 { return n.Step })
	}
	n.Step, n.Moment = h.Step, h.Now
	h.news = append(h.news, n)
}

// keepHalf returns the half with the most worth, in order of step, as a new slice.
func keepHalf[T any](all []T, worth func(T) float64, step func(T) int64) []T {
	kept := slices.SortedStableFunc(slices.Values(all), func(a, b T) int { return cmp.Compare(worth(b), worth(a)) })[:len(all)/2]
	slices.SortStableFunc(kept, func(a, b T) int { return cmp.Compare(step(a), step(b)) })
	return kept
}

// Lanes returns the lanes in order of joining. Later calls to the history do not change them.
func (h *History) Lanes() []Lane { return slices.Clone(h.lanes) }

// News returns the news in order of step. Later calls to the history do not change it.
func (h *History) News() []News { return h.news }
