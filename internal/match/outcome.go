package match

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/server"
)

// An Outcome is what came of one game.
type Outcome struct {
	Seed      uint64     `json:"seed"`
	Winner    *string    `json:"winner"`   // Null if no team won.
	Duration  int64      `json:"duration"` // In turns.
	Commands  int64      `json:"commands"`
	Recording *string    `json:"recording"` // Null unless it was kept.
	End       server.End `json:"end"`
	Error     string     `json:"error,omitempty"` // Why the game failed.
	// Teams are in the order of the match's own.
	Teams   []TeamOutcome `json:"teams"`
	Crashes []Crash       `json:"crashes"`
	// CPUSeconds is the processor time of the teams' programs. Only Linux tells it.
	CPUSeconds float64 `json:"cpu_seconds,omitempty"`
}

// A TeamOutcome is how one team fared in one game.
type TeamOutcome struct {
	Name string `json:"name"`
	// Milestones give the turn in which each, such as "level 3", was first reached.
	Milestones map[string]int64 `json:"milestones"`
	// GroupMilestones give the turn in which as many players as a win needs had reached each.
	GroupMilestones map[string]int64 `json:"group_milestones,omitempty"`
	Failures        []FailureCount   `json:"failures"`
	// Blocker is what kept the team from winning, in a game that can tell.
	Blocker *Finding  `json:"blocker,omitempty"`
	Habits  []Finding `json:"habits,omitempty"`
	// Score is null if the game gives none. MeanScore is its mean over the turns up to the
	// limit, so it is higher if the score rose sooner. After the game's end the score stays as it was.
	Score     *int64        `json:"score"`
	MeanScore float64       `json:"mean_score"`
	Players   []PlayerClock `json:"players,omitempty"`
	Absences  []Absence     `json:"absences,omitempty"`
}

// A FailureCount is how often one kind of failure had one cause.
type FailureCount struct {
	Kind  string `json:"kind"`
	Cause string `json:"cause"`
	Count int    `json:"count"`
}

func indexFailure(counts []FailureCount, like FailureCount) int {
	return slices.IndexFunc(counts, func(c FailureCount) bool { return c.Kind == like.Kind && c.Cause == like.Cause })
}

func addFailures(counts []FailureCount, more FailureCount) []FailureCount {
	i := indexFailure(counts, more)
	if i < 0 {
		return append(counts, more)
	}
	counts[i].Count += more.Count
	return counts
}

// A Crash is a program that failed by itself.
type Crash struct {
	Team      string   `json:"team"`
	Time      int64    `json:"time"`
	Exit      string   `json:"exit"`
	LastWords []string `json:"last_words"`
}

// A PlayerClock says how one of a program's players used its time on the lockstep clock.
type PlayerClock struct {
	Player game.Player `json:"player"`
	// Slowest is the real time of its slowest move, in seconds, and SlowestAt the turn of that move.
	Slowest   float64 `json:"slowest_move"`
	SlowestAt int64   `json:"slowest_move_time"`
	// Lost counts the turns that passed while it was preparing a move.
	Lost int64 `json:"time_lost"`
}

// An Absence is a player that stopped playing before the game was over.
type Absence struct {
	Player game.Player `json:"player"`
	How    AbsenceKind `json:"how"`
	Time   int64       `json:"time"`
}

// An AbsenceKind says how a player stopped.
type AbsenceKind string

// The kinds of absence.
const (
	Left  AbsenceKind = "left"
	Quiet AbsenceKind = "went-quiet"
)

// score returns the team's score, or 0 if it has none.
func (t *TeamOutcome) score() int64 {
	if t.Score == nil {
		return 0
	}
	return *t.Score
}
