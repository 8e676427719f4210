package zerozeroseven

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zerozeroseven/rules"
	"example.com/rewind/internal/spectate"
)

// Scores implements [game.Scorer].
func (Game) Scores(m game.Machine) game.Scoreboard { return spectate.Scores[rules.Peer](m) }
