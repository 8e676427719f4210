package observe

import (
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// Heads implements [view.World].
func (o *Observer) Heads(team int) (heads view.Heads) {
	for _, p := range o.players {
		if p.Team == team {
			if heads[0]++; p.Level >= 1 && p.Level <= wire.MaxLevel {
				heads[p.Level]++
			}
		}
	}
	return heads
}
