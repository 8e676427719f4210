package rules

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/engine"
)

// maxForecast is the largest board, in fields, whose ground is measured after every move.
const maxForecast = 2500

// Forecast adds to each score the empty fields that the player can reach before any other.
// Players take one field in turn, so the scores alone stay level until somebody has no move.
// In the middle of a round it gives no teams, since whoever moved last would seem to lead.
func (w *World) Forecast() game.Scoreboard {
	board := w.Scores()
	if len(board.Teams) != len(w.seats) || w.settings.Batch || w.settings.Fields() > maxForecast {
		return board
	}
	board.Unit = "fields, together with the empty fields that a player can reach first"
	if w.phase != playing {
		return board
	}
	ground := w.ground()
	for at := range w.seats {
		p := w.playerAt(at)
		if p < w.current && w.seats[at].conn != 0 && w.board.CanMove(p) {
			return game.Scoreboard{}
		}
		board.Teams[at].Value += ground[p]
	}
	return board
}

// ground counts the empty fields that are nearer to one player than to any other.
func (w *World) ground() map[engine.Player]int64 {
	type claim struct {
		owner    engine.Player // 0 if several are equally near.
		distance int           // From 1; 0 if nobody has reached the field.
	}
	width := w.settings.Width
	claims, ground := make([]claim, w.settings.Fields()), map[engine.Player]int64{}
	var queue []uint32
	for f := range w.board.Held() {
		claims[f.Y*width+f.X], queue = claim{f.Owner, 1}, append(queue, f.Y*width+f.X)
	}
	for i := 0; i < len(queue); i++ {
		x, y, from := queue[i]%width, queue[i]/width, claims[queue[i]]
		if from.distance > 1 {
			ground[from.owner]++
		}
		for _, side := range [...][2]uint32{{x + 1, y}, {x - 1, y}, {x, y + 1}, {x, y - 1}} {
			if !w.board.Inside(side[0], side[1]) {
				continue
			}
			if at := side[1]*width + side[0]; claims[at].distance == 0 {
				claims[at], queue = claim{from.owner, from.distance + 1}, append(queue, at)
			} else if claims[at].distance == from.distance+1 && claims[at].owner != from.owner {
				claims[at].owner = 0
			}
		}
	}
	return ground
}
