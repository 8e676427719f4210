package viewer

import "time"

const (
	standingsTime = 8 * time.Second // Between two games.
	resultTime    = 4 * time.Second // On the last picture of a game.
	// longestGame is the most time that a game takes, unless even the highest speed is too slow for that.
	longestGame = time.Minute
	// rereadEvery is how often a tournament that is still being played is read again.
	rereadEvery = 3 * time.Second
)

// Results are what a tournament's folder holds. Their names and texts are other people's.
type Results struct {
	Title   string
	Planned int // The number of games once it is complete.
	Games   []Result
}

// A Result is one game of a tournament.
type Result struct {
	Teams    [2]string
	Outcome  string // In words.
	Path     string // Of its recording, or "" if it never began.
	Duration int64
	Table    []Rank // The standings after it, the best first.
}

// A Rank is one team's place in the standings.
type Rank struct {
	Place       int
	Team        string
	Games, Wins int
	Progress    float64
}

// A Tournament shows the games of a folder one after another, with the standings between them.
// Only one goroutine may use it.
type Tournament struct {
	Results

	// Read reads the results again. Show opens a recording in the window, and returns its session.
	Read func() (Results, error)
	Show func(path string) (*Session, error)

	// Next is the index of the game that is playing, or else of the one that comes next.
	Next int
	// Problem says why the last game could not be shown, or is "".
	Problem string

	playing *Session  // Nil while the standings are shown.
	due     time.Time // When the standings or the result have been shown long enough; zero if not counting.
	held    bool
}

// Between reports whether the standings are shown.
func (t *Tournament) Between() bool { return t.playing == nil }

// Held reports whether the user has stopped the tournament on the standings.
func (t *Tournament) Held() bool { return t.held }

// Finished reports whether every game has been shown.
func (t *Tournament) Finished() bool { return t.Next >= max(len(t.Games), t.Planned) }

// Toggle pauses or resumes the game, or the standings.
func (t *Tournament) Toggle() {
	if t.due = (time.Time{}); t.Between() {
		t.held = !t.held
	} else {
		t.playing.Toggle()
	}
}

// Skip goes from a game to the standings after or before it, and from the standings to the next
// game or to the standings before the last one.
func (t *Tournament) Skip(forward bool) {
	switch {
	case forward && t.Between():
		t.begin()
	case forward:
		t.showStandings(t.Next + 1)
	case t.Between():
		t.showStandings(max(t.Next-1, 0))
	default:
		t.showStandings(t.Next)
	}
}

func (t *Tournament) showStandings(next int) {
	if t.playing != nil {
		t.playing.Pause()
	}
	t.playing, t.Next, t.due = nil, next, time.Time{}
}

// begin plays the next game, if there is one yet.
func (t *Tournament) begin() {
	if t.due, t.held, t.Problem = (time.Time{}), false, ""; t.Next >= len(t.Games) {
		return
	}
	next := t.Games[t.Next]
	if next.Path == "" {
		t.Next++
		return
	}
	s, err := t.Show(next.Path)
	if err != nil {
		t.Next, t.Problem = t.Next+1, err.Error()
		return
	}
	for s.Speed() < speeds[len(speeds)-1] && float64(next.Duration)/s.Pace() > longestGame.Seconds() {
		s.Faster(1)
	}
	t.playing = s
	s.Toggle()
}

// Tick moves on when it is time. It returns how long until it needs another tick, or 0 if only
// the user or the game can change anything.
func (t *Tournament) Tick(now time.Time) time.Duration {
	wait := standingsTime
	switch s := t.playing; {
	case s != nil && (s.Moving() || !s.outline.CaughtUp || !s.atEnd()), s == nil && (t.held || t.Finished()):
		t.due = time.Time{}
		return 0
	case s != nil:
		wait = resultTime
	case t.Next >= len(t.Games):
		wait = rereadEvery
	}
	if t.due.IsZero() {
		t.due = now.Add(wait)
	}
	if now.Before(t.due) {
		return t.due.Sub(now)
	}
	if t.Between() && t.Next >= len(t.Games) {
		if results, err := t.Read(); err != nil {
			t.Problem = err.Error()
		} else {
			t.Results, t.Problem = results, ""
		}
		t.due = time.Time{}
	} else {
		t.Skip(true)
	}
	return t.Tick(now)
}
