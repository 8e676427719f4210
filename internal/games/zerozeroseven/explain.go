package zerozeroseven

import (
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zerozeroseven/explain"
	"example.com/rewind/internal/games/zerozeroseven/wire"
	"example.com/rewind/internal/spectate"
	"example.com/rewind/replay"
)

// FailureKinds implements [inspect.Explainer].
func (Game) FailureKinds() []string { return []string{explain.Death, explain.BecameLoad} }

// Explain implements [inspect.Explainer].
func (Game) Explain(rec *replay.Recording, report inspect.Report) inspect.Inquiry {
	return explain.New(report, rec.Header().Capture)
}

// Pairing implements [inspect.ReplyPairer].
func (Game) Pairing() inspect.Pairing {
	return spectate.ImmediatePairing(wire.You, wire.Seat, wire.Chosen, wire.Error, spectate.Request)
}
