package draw

import (
	"slices"
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/observe"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

const (
	// maxRequests is what one round asks, since some servers queue only ten.
	maxRequests = 8
	// tilesPerPoll paces mct, whose answer has a line for each tile.
	tilesPerPoll = 500
)

// Poll implements [board.ServerController]. It asks for whatever the greeting left out, for
// the map where refills may be silent, and for a few players in rotation until
// the server has shown that it announces their moves and meals.
func (*Board) Poll(m game.Machine, round int) []string {
	w := world(m)
	var requests []string
	if round%8 == 1 {
		for request, missing := range map[string]bool{"msz": w.Size().Area() == 0, "tna": len(w.Teams()) == 0, "sgt": w.Setup().Frequency <= 0} {
			if missing {
				requests = append(requests, request)
			}
		}
		slices.Sort(requests)
	}
	if w.Setup().Over {
		return requests
	}
	if round%max(4, w.Size().Area()/tilesPerPoll) == 2 && doubtful(w) {
		requests = append(requests, "mct")
	}
	var dialect observe.Dialect
	if observer, ok := m.(*observe.Observer); ok {
		dialect = observer.Dialect()
	}
	players := slices.Collect(w.Players())
	const aRound = 2
	for i := range min(aRound, len(players)) {
		p := players[(round*aRound+i)%len(players)]
		id := " #" + strconv.Itoa(int(p.ID))
		if dialect.Moves != observe.Yes || p.At == view.Nowhere {
			requests = append(requests, "ppo"+id)
		}
		if dialect.Meals != observe.Yes || p.Inventory[wire.Food] == view.Unknown {
			requests = append(requests, "pin"+id)
		}
		if p.Level == view.Unknown {
			requests = append(requests, "plv"+id)
		}
	}
	return requests[:min(len(requests), maxRequests)]
}

// doubtful reports whether any tile may hold more than the server has told.
func doubtful(w view.World) bool {
	for i := range w.Size().Area() {
		if tile := w.Tile(w.Size().Point(i)); tile.Stale || tile.Stock[wire.Food] == view.Unknown {
			return true
		}
	}
	return false
}

// Speed implements [board.ServerController].
func (*Board) Speed(m game.Machine) int { return max(0, world(m).Setup().Frequency) }

// SetSpeed implements [board.ServerController].
func (*Board) SetSpeed(turns int) string { return "sst " + strconv.Itoa(turns) }
