package gal4xy

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/rules"
	"example.com/rewind/internal/spectate"
)

// Scores implements [game.Scorer].
func (Game) Scores(m game.Machine) game.Scoreboard { return spectate.Scores[rules.Peer](m) }

// ChangesScore implements [inspect.ScoreFilter].
func (Game) ChangesScore(e game.Event) bool {
	return e.Kind == rules.EventGain || e.Kind == rules.EventLoss
}
