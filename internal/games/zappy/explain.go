package zappy

import (
	"context"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/diagnose"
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

// TextMap implements [inspect.TextMapper].
func (Game) TextMap(m game.Machine, focus game.Place) string {
	return explain.TextMap(m.(view.World), focus)
}

// DescribePlayer implements [inspect.PlayerDescriber].
func (Game) DescribePlayer(ctx context.Context, rec *replay.Recording, step int64, player game.Player) (string, error) {
	return explain.DescribePlayer(ctx, rec, step, player)
}

// Pairing implements [inspect.ReplyPairer].
func (Game) Pairing() inspect.Pairing { return observe.NewPairing() }

// Diagnose implements [inspect.Diagnoser].
func (Game) Diagnose(rec *replay.Recording) inspect.Study { return diagnose.New(rec) }
