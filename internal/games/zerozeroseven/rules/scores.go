package rules

import "example.com/rewind/game"

// Scores counts, for each player, the rivals that died in an earlier round.
func (w *World) Scores() game.Scoreboard {
	board := game.Scoreboard{Unit: "rivals outlived"}
	for _, p := range w.players {
		score := game.Score{Team: p.Name}
		for _, rival := range w.players {
			if !rival.alive() && (p.alive() || rival.Died < p.Died) {
				score.Value++
			}
		}
		board.Teams = append(board.Teams, score)
	}
	return board
}
