package zappy

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// Scores implements [game.Scorer]. A team scores the levels that its six highest
// players have gained, so 42 wins. It keeps them when those players die.
func (Game) Scores(m game.Machine) game.Scoreboard {
	board := game.Scoreboard{Unit: "levels gained", KeepsBest: true, Needed: wire.Winners}
	w, ok := m.(view.World)
	if !ok {
		return board
	}
	gains := make([][]int, len(w.Teams()))
	for p := range w.Players() {
		if p.Level > 1 && p.Team >= 0 && p.Team < len(gains) {
			gains[p.Team] = append(gains[p.Team], p.Level-1)
		}
	}
	for i, team := range w.Teams() {
		slices.Sort(gains[i])
		score := game.Score{Team: team}
		for _, gain := range gains[i][max(len(gains[i])-wire.Winners, 0):] {
			score.Value += int64(gain)
		}
		board.Teams = append(board.Teams, score)
	}
	return board
}
