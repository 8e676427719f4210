package rails

import (
	"context"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/rails/explain"
	"example.com/rewind/replay"
)

// FailureKinds implements [inspect.Explainer].
func (Game) FailureKinds() []string { return explain.Kinds() }

// Explain implements [inspect.Explainer].
func (Game) Explain(rec *replay.Recording, report inspect.Report) inspect.Inquiry {
	return explain.New(rec.Header().Capture, report)
}

// TextMap implements [inspect.TextMapper].
func (Game) TextMap(m game.Machine, _ game.Place) string { return explain.TextMap(m) }

// DescribePlayer implements [inspect.PlayerDescriber].
func (Game) DescribePlayer(_ context.Context, rec *replay.Recording, step int64, player game.Player) (string, error) {
	c := rec.Cursor()
	if err := c.SeekStep(step); err != nil {
		return "", err
	}
	return explain.DescribePlayer(c.Machine(), player)
}
