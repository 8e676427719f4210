package gamma

import (
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/gamma/explain"
	"example.com/rewind/replay"
)

// FailureKinds implements [inspect.Explainer].
func (Game) FailureKinds() []string { return []string{explain.MoveRefused, explain.LineError} }

// Explain implements [inspect.Explainer].
func (Game) Explain(_ *replay.Recording, report inspect.Report) inspect.Inquiry {
	return explain.New(report)
}
