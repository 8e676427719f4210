package bot

import "example.com/rewind/internal/games/zappy/wire"

const (
	memorySide       = 16  // A power of two.
	memorySpan units = 200 // After this, somebody has probably taken what was seen.
	leashTiles       = 6   // How far a fetcher strays from the nest before it turns.
)

// A tile is what a player last saw somewhere.
type tile struct {
	at      wire.Point
	stock   wire.Stock
	players int32
	seenAt  units
	valid   bool
}

// A memory holds the tiles around a player. A far tile takes the place of a near one.
type memory [memorySide * memorySide]tile

func (m *memory) slot(p wire.Point) *tile {
	return &m[(p.Y&(memorySide-1))*memorySide+p.X&(memorySide-1)]
}

// at returns the record of a tile, which is blank if it has not been seen.
func (m *memory) at(p wire.Point) *tile {
	t := m.slot(p)
	if !t.valid || t.at != p {
		*t = tile{at: p, seenAt: longAgo, valid: true}
	}
	return t
}

func (m *memory) note(p wire.Point, s wire.Sight, now units) {
	t := m.slot(p)
	*t = tile{at: p, stock: s.Stock, players: s.Players, seenAt: now, valid: true}
	for r, n := range t.stock {
		t.stock[r] = min(n, maxPile)
	}
}

// around visits the tiles within reach of p that were seen lately.
func (m *memory) around(p wire.Point, reach int, now units, visit func(*tile)) {
	for y := p.Y - reach; y <= p.Y+reach; y++ {
		for x := p.X - reach; x <= p.X+reach; x++ {
			at := wire.Point{X: x, Y: y}
			if t := m.slot(at); t.valid && t.at == at && now-t.seenAt <= memorySpan {
				visit(t)
			}
		}
	}
}

// A wish is the items that a player is looking for.
type wish struct {
	count    wire.Stock
	urgent   wire.Stock // The part of count that is worth twice the walk.
	steal    bool       // Also from tiles where others stand, the nest excepted.
	starving bool       // From anywhere at all.
	leash    bool       // Stay near the nest.
}

// worth is about the time that it takes to find one of each resource.
var worth = [wire.Resources]int{30, 30, 45, 60, 55, 60, 90}

// withFood adds to a wish the food that brings the player up to a level.
func (b *Bot) withFood(w wish, upTo int32) wish {
	w.count[wire.Food] = max(upTo-b.food(), 0)
	if b.food() < ritualFood {
		w.count, w.urgent, w.starving = meals(4), meals(4), b.food() < 2
	}
	return w
}

// forage fetches the best thing in memory, or walks on to see more.
func (b *Bot) forage(w wish) {
	if b.now-b.here().seenAt > 3*step {
		b.look()
		return
	}
	if t := b.bestTile(w); t == nil {
		b.explore(w)
	} else if b.walk(t.at, maxBatch) && b.now-t.seenAt < 4*step { // Later, it may be somebody's nest.
		b.move(wire.Take, least(t.stock, w.count))
	}
	b.look()
}

// bestTile returns the tile that yields most for the time spent, if any is worth it.
func (b *Bot) bestTile(w wish) *tile {
	var best *tile
	bestGain, bestTime := 0, 1
	others := b.othersInSight(make([]wire.Point, 0, 8))
	b.memory.around(b.at, b.reach(), b.now, func(t *tile) {
		items := least(t.stock, w.count)
		if items == (wire.Stock{}) || !b.mayTakeFrom(t, w) {
			return
		}
		gain := 0
		for r, n := range items {
			gain += int(n+min(n, w.urgent[r])) * worth[r]
		}
		time := (b.commandsTo(t.at) + int(total(items))) * int(step)
		if gain < time {
			return
		}
		if gain = b.contested(gain, t.at, others); gain*bestTime > bestGain*time {
			best, bestGain, bestTime = t, gain, time
		}
	})
	return best
}

// reach is how far around itself a player looks for things in its memory.
func (b *Bot) reach() int { return min(b.level+2, memorySide/2-1) }

// othersInSight appends, up to the capacity of dst, the tiles on which the last Look showed others.
func (b *Bot) othersInSight(dst []wire.Point) []wire.Point {
	b.memory.around(b.at, b.reach(), b.now, func(t *tile) {
		if len(dst) < cap(dst) && b.now-t.seenAt <= 2 && b.othersOn(t) > 0 {
			dst = append(dst, t.at)
		}
	})
	return dst
}

func (b *Bot) othersOn(t *tile) int32 {
	if t.at == b.at {
		return t.players - 1
	}
	return t.players
}

// contested discounts a gain that somebody else may reach first. It does so by
// chance, so that players who set out together do not all race for one tile.
func (b *Bot) contested(gain int, at wire.Point, others []wire.Point) int {
	for _, other := range others {
		if distance(other, at) <= distance(b.at, at) {
			return 1 + gain*b.rand.IntN(8)/12
		}
	}
	return gain
}

// mayTakeFrom stops a player from taking the items of its own team's rituals.
func (b *Bot) mayTakeFrom(t *tile, w wish) bool {
	if w.starving {
		return true
	}
	if b.nest.sure && b.sameTile(t.at, b.nest.at) {
		return !b.member.call.has(rally)
	}
	return b.othersOn(t) <= 0 || w.steal && b.nest.sure
}

// sameTile reports whether two points may be one tile. A player does not know
// which of its own axes is the map's width.
func (b *Bot) sameTile(p, q wire.Point) bool {
	dx, dy, w, h := p.X-q.X, p.Y-q.Y, b.size.Width, b.size.Height
	return dx%w == 0 && dy%h == 0 || dx%h == 0 && dy%w == 0
}

// explore walks just past what the last Look showed. It turns now and then,
// since a straight line comes round to where it began.
func (b *Bot) explore(w wish) {
	stride := min(b.level+1, 4)
	next := b.offset(stride, 0)
	home, known := b.nest.guess()
	switch away := distance(next, home); {
	case w.leash && !w.starving && known && away > leashTiles && away > distance(b.at, home):
		if _, right := b.relative(home); right < 0 {
			b.do(wire.Left)
		} else {
			b.do(wire.Right)
		}
	case b.rand.IntN(6) == 0:
		b.do([]wire.Verb{wire.Left, wire.Right}[b.rand.IntN(2)])
	}
	for range stride {
		b.do(wire.Forward)
	}
}
