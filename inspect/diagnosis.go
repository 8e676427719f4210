package inspect

import (
	"context"
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/replay"
)

// A Diagnoser is a game that can say why a team did not win.
type Diagnoser interface {
	// Diagnose returns a new Study of a recording.
	Diagnose(rec *replay.Recording) Study
}

// A Study works out a Diagnosis by reading a recording from its start. Its memory use
// does not grow with the length of the game.
type Study interface {
	// See is called with the cursor on each step, in order. It must not move the cursor.
	See(c *replay.Cursor)
	// Diagnosis judges the steps seen so far, as if the recording ended there. See may be
	// called again afterwards. The result shares no memory that the Study will change.
	Diagnosis() Diagnosis
}

// A Diagnosis says how each team fared. Its times are turns. Its texts may quote what
// clients sent without escaping it.
type Diagnosis struct {
	Teams   []Standing // Those that did not win come first.
	Habits  []Habit    // In order of time.
	Remarks []string   // Notes about what the recording cannot show.
	// Empty is set by [Diagnose] if no player did anything that the game understood.
	Empty bool
}

// A Standing is the diagnosis of one team.
type Standing struct {
	Name    string
	Won     bool
	Blocker *Blocker // What kept it from winning; nil if it won.
	// Budget divides the time from its first player's arrival to the end, largest share first.
	Budget []Share
	// Floor is the least time in which a team can win, or 0.
	Floor int64
	// Stretches cover the same time as Budget, in order. In a long game, the shortest
	// ones are joined to their neighbours. Budget is always exact.
	Stretches []Stretch
}

// A Blocker is the first thing that a team lacked on its way to the win.
type Blocker struct {
	Cause       string // Such as "too-few-players".
	Since, Step int64  // When it began.
	Players     []game.Player
	Text        string // Follows "red did not win: ".
	Clues       []Clue // What led to it and what followed, in order of time.
	Meanwhile   []Clue // What the players did while it lasted.
}

// A Share is the time that a team spent with one blocker, or on making progress.
type Share struct {
	Cause string
	Label string // The cause in a few words: "gathering stones".
	Time  int64
}

// A Stretch is a period in which a team's blocker did not change.
type Stretch struct {
	Cause    string // That of a Share.
	From, To int64
	Step     int64 // The step in which it began.
}

// A Habit is a client's bug that shows in its traffic. A team has each kind at most once.
type Habit struct {
	Kind       string // Such as "hung-up".
	Team       string
	Players    []game.Player
	Time, Step int64 // When it first showed.
	Count      int64 // How often it showed.
	Text       string
	Clues      []Clue // The evidence.
	Advice     string // What to look for in the client's code.
}

// NewStudy returns a study of a recording, or nil unless its game is a [Diagnoser] or a [game.Scorer].
func NewStudy(rec *replay.Recording) Study {
	if diagnoser, ok := rec.Game().(Diagnoser); ok {
		return diagnoser.Diagnose(rec)
	}
	return newLeadStudy(rec.Game())
}

// Diagnose reads a recording once. It returns the diagnosis, which has no teams unless
// the game is a [Diagnoser] or a [game.Scorer]. If report is not nil, it also reports every failure as [Why]
// does, and the remarks include those of the inquiry.
func Diagnose(ctx context.Context, rec *replay.Recording, report Report) (d Diagnosis, err error) {
	var inquiry Inquiry
	if explainer, ok := rec.Game().(Explainer); ok && report != nil {
		inquiry = explainer.Explain(rec, report)
	} else if report != nil {
		return d, fmt.Errorf("%s does not explain its failures", rec.Header().Game)
	}
	study := NewStudy(rec)
	c, empty := rec.Cursor(), true
	for c.Next() {
		if inquiry != nil {
			inquiry.See(c)
		}
		if study != nil {
			study.See(c)
		}
		empty = empty && !slices.ContainsFunc(c.Step().Output.Events, func(e game.Event) bool { return e.Player != game.Nobody })
		if interrupted(ctx, c) {
			return d, ctx.Err()
		}
	}
	if study != nil {
		d = study.Diagnosis()
	}
	if d.Empty = empty; inquiry != nil {
		d.Remarks = append(inquiry.Finish(), d.Remarks...)
	}
	return d, c.Err()
}
