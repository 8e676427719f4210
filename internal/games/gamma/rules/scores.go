package rules

import "example.com/rewind/game"

// Scores counts the fields of each seat's player.
func (w *World) Scores() game.Scoreboard {
	board := game.Scoreboard{Unit: "fields"}
	for at, seat := range w.seats {
		if seat.name != "" && w.board != nil {
			board.Teams = append(board.Teams, game.Score{Team: seat.name, Value: w.board.Busy(w.playerAt(at))})
		}
	}
	return board
}

// SeatsToFill returns how many clients must join before the game starts.
func SeatsToFill(s Settings) int { return s.seats() }
