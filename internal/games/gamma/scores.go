package gamma

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/rules"
	"example.com/rewind/internal/spectate"
)

// Scores implements [game.Scorer].
func (Game) Scores(m game.Machine) game.Scoreboard { return spectate.Scores[rules.Peer](m) }

// Forecast implements [inspect.Forecaster].
func (Game) Forecast(m game.Machine) game.Scoreboard {
	if w := rules.WorldOf(m); w != nil {
		return w.Forecast()
	}
	return game.Scoreboard{}
}

// ChangesScore implements [inspect.ScoreFilter].
func (Game) ChangesScore(e game.Event) bool {
	return slices.Contains([]string{rules.EventMove, rules.EventGolden, rules.EventPass, rules.EventLeave}, e.Kind)
}
