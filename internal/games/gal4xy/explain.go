package gal4xy

import (
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/gal4xy/explain"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/spectate"
	"example.com/rewind/replay"
)

// FailureKinds implements [inspect.Explainer].
func (Game) FailureKinds() []string {
	return []string{explain.BattleLost, explain.PlanetLost, explain.Eliminated, explain.OrderRefused, explain.TurnTimeout}
}

// Explain implements [inspect.Explainer].
func (Game) Explain(rec *replay.Recording, report inspect.Report) inspect.Inquiry {
	return explain.New(report, rec.Header().Capture)
}

// Pairing implements [inspect.ReplyPairer].
func (Game) Pairing() inspect.Pairing {
	return spectate.ImmediatePairing(wire.You, wire.OK, wire.Refused, wire.Error, spectate.Request)
}
