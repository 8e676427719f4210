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
	// Causes lists every condition that broke, if there were several.
	Causes []string
	// Player is whom it befell, or game.Nobody; Others shared it, as a ritual's members do.
	Player game.Player
	Others []game.Player
	// Culprits are those whose act brought it about.
	Culprits []game.Player
	// CauseStep is the step to look at: the culprit's act, or else Step.
	CauseStep int64
	Place     game.Place
	// Weight says how much it matters, from 0 (noise) to 100 (may have lost the game).
	Weight int
}

// A Story tells a failure in words. It may quote what clients sent, unescaped.
type Story struct {
	Text  string // One line: "ritual 3→4 at (7,2) failed: needed 2 phiras, found 1".
	Clues []Clue // What led to it, in order of time.
}

// A Clue is one line of a story, with a moment to jump to.
type Clue struct {
	Time, Step int64
	Text       string
}

// A Report receives a failure. Words cost more than most failures are worth,
// so the receiver calls tell if it wants them, before it returns.
type Report func(f Failure, tell func() Story)

// An Explainer is a game that can give the causes of its failures.
type Explainer interface {
	// FailureKinds lists the kinds of failure that the game has.
	FailureKinds() []string
	// Explain begins an inquiry, which reports failures in order of step.
	Explain(rec *replay.Recording, report Report) Inquiry
}

// An Inquiry follows a recording from its start, in bounded memory.
type Inquiry interface {
	// See is shown the cursor on each step in turn, and does not move it.
	See(c *replay.Cursor)
	// Finish reports what was held back, and returns remarks on what this
	// recording cannot show.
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

// interrupted looks at ctx once in a few thousand steps.
func interrupted(ctx context.Context, c *replay.Cursor) bool {
	return c.At()&0xfff == 0 && ctx.Err() != nil
}
