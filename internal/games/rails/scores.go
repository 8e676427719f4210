package rails

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/rules"
)

// Scores implements [game.Scorer].
func (Game) Scores(m game.Machine) game.Scoreboard {
	board := game.Scoreboard{Unit: "rating"}
	if house, ok := m.(interface{ Room() *rules.Room }); ok && house.Room() != nil {
		for _, row := range house.Room().Ratings(nil) {
			board.Teams = append(board.Teams, game.Score{Team: row.Name, Value: int64(row.Value)})
		}
	}
	return board
}
