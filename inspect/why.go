package inspect

import (
	"context"
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/replay"
)

// A Failure is something that went wrong for a player, with its cause.
type Failure struct {
	Kind  string // Such as "ritual-failed".
	Time  int64  // The turn.
	Step  int64
	Cause string // Such as "stone-taken"; the first of Causes.
	// Causes lists every condition that was not met, if there were several.
	Causes []string
	// Player is the player who failed, or game.Nobody. Others are the players who failed
	// with it, such as the other members of a ritual.
	Player game.Player
	Others []game.Player
	// Culprits are the players whose actions caused the failure.
	Culprits []game.Player
	// CauseStep is the step of the culprit's action. If there is none, it is Step.
	CauseStep int64
	Place     game.Place
	// Weight says how important the failure is, from 0 (harmless) to 100 (it may have lost
	// the game).
	Weight int
}

// A Story explains a failure in words. It may quote what clients sent without escaping
// it.
type Story struct {
	Text  string // One line: "ritual 3→4 at (7,2) failed: needed 2 phiras, found 1".
	Clues []Clue // The events that led to the failure, in order of time.
}

// A Clue is one line of a story, with a moment to jump to.
type Clue struct {
	Time, Step int64
	Text       string
}

// A Report is called for each failure. Building the Story is slow and is often not
// needed, so the Report calls tell only if it wants the Story. It must do so before it
// returns.
type Report func(f Failure, tell func() Story)

// An Explainer is a game that can give the causes of its failures.
type Explainer interface {
	// FailureKinds lists the kinds of failure that the game has.
	FailureKinds() []string
	// Explain returns a new Inquiry, which reports failures in the order of their steps.
	Explain(rec *replay.Recording, report Report) Inquiry
}

// An Inquiry finds failures by reading a recording from its start. Its memory use is
// bounded.
type Inquiry interface {
	// See is called with the cursor on each step, in order. It must not move the cursor.
	See(c *replay.Cursor)
	// Finish reports the failures that have not been reported yet. It returns remarks
	// about what this recording cannot show.
	Finish() (remarks []string)
}

// Why reports every failure of a recording, and returns the inquiry's remarks.
func Why(ctx context.Context, rec *replay.Recording, report Report) (remarks []string, err error) {
	explainer, ok := rec.Game().(Explainer)
	if !ok {
		return nil, fmt.Errorf("%s does not explain its failures", rec.Header().Game)
	}
	inquiry, c := explainer.Explain(rec, report), rec.Cursor()
	for c.Next() {
		if inquiry.See(c); interrupted(ctx, c) {
			return nil, ctx.Err()
		}
	}
	return inquiry.Finish(), c.Err()
}

// interrupted reports whether ctx is cancelled. To save time, it checks only once
// every few thousand steps.
func interrupted(ctx context.Context, c *replay.Cursor) bool {
	return c.At()&0xfff == 0 && ctx.Err() != nil
}
