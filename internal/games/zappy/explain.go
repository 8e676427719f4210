package zappy

import (
	"context"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/ability"
	"example.com/rewind/internal/games/zappy/explain"
	"example.com/rewind/internal/games/zappy/observe"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/replay"
)

// FailureKinds implements [inspect.Explainer].
func (Game) FailureKinds() []string { return explain.Kinds() }

// Explain implements [inspect.Explainer].
func (Game) Explain(rec *replay.Recording, report inspect.Report) inspect.Inquiry {
	return explain.New(rec, report)
}

// TextMap implements [ability.Mapper].
func (Game) TextMap(m game.Machine, focus game.Place) string {
	return explain.TextMap(m.(view.World), focus)
}

// Portray implements [ability.Portrayer].
func (Game) Portray(ctx context.Context, rec *replay.Recording, step int64, player game.Player) (string, error) {
	return explain.Portray(ctx, rec, step, player)
}

// Pairing implements [ability.Pairer].
func (Game) Pairing() ability.Pairing { return observe.NewPairing() }
