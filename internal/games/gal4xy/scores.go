package gal4xy

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/rules"
)

// Scores implements [game.Scorer].
func (Game) Scores(m game.Machine) game.Scoreboard {
	if w, ok := m.(*rules.World); ok {
		return w.Scores()
	}
	return game.Scoreboard{}
}
