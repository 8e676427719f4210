package main

import (
	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/replay"
)

var _ inspect.Explainer = pig{}

func (pig) FailureKinds() []string { return []string{"bust"} }

func (pig) Explain(_ *replay.Recording, report inspect.Report) inspect.Inquiry {
	return &inquiry{report: report}
}

// An inquiry reads a recording from its start, and reports each turn that ended with a 1.
type inquiry struct {
	report inspect.Report
	rolls  []inspect.Clue // The rolls of the current turn.
}

func (q *inquiry) See(c *replay.Cursor) {
	for _, e := range c.Step().Output.Events {
		switch e.Kind {
		case "roll":
			q.rolls = append(q.rolls, inspect.Clue{Time: c.Turn(), Step: c.At(), Text: e.Text})
		case "bust":
			q.reportBust(c, e)
			q.rolls = nil
		case "hold":
			q.rolls = nil
		}
	}
}

func (q *inquiry) reportBust(c *replay.Cursor, e game.Event) {
	// A roll wins 20/6 points on average, and loses a sixth of the points at risk.
	// So with more than 20 points at risk, a roll loses more than it wins.
	lost, cause := int(e.Args[0]), "bad-luck"
	if lost > 20 {
		cause = "risked-too-much"
	}
	failure := inspect.Failure{
		Kind: "bust", Cause: cause, Player: e.Player,
		Time: c.Turn(), Step: c.At(), CauseStep: c.At(), Weight: min(2*lost, 100),
	}
	q.report(failure, func() inspect.Story { return inspect.Story{Text: e.Text, Clues: q.rolls} })
}

func (*inquiry) Finish() []string { return nil }
