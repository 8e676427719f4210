package rules

import "example.com/rewind/game"

// Scores counts each player's planets.
func (w *World) Scores() game.Scoreboard {
	board := game.Scoreboard{Unit: "planets"}
	if w.phase == over {
		board.Played = int64(w.turn - 1) // The last turn's end has already counted the next one.
	}
	for i := range w.players {
		if p := &w.players[i]; p.name != "" {
			board.Teams = append(board.Teams, game.Score{Team: p.name, Value: int64(len(w.planetsOf(p.id)))})
		}
	}
	return board
}
