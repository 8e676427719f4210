package rules

import (
	"cmp"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

type tile struct {
	stock   wire.Stock
	players int32
	eggs    int32
	kinds   uint8 // Bit r is set if the stock has any of resource r.
	touched bool  // By the refill that is going on.
}

// add changes the count of one resource.
func (t *tile) add(r wire.Resource, by int32) {
	t.stock[r] += by
	t.kinds = t.kinds&^(1<<r) | uint8(min(t.stock[r], 1))<<r
}

type egg struct {
	id     int32
	parent game.Player
	tile   int32
	team   int32
}

func (w *World) tileAt(at wire.Point) *tile { return &w.tiles[w.size.Index(at)] }

// change adds to a tile's stock, or takes from it, and returns the new count.
func (w *World) change(at wire.Point, r wire.Resource, by int32) int {
	t := w.tileAt(at)
	t.add(r, by)
	if w.ground[r] += int64(by); !w.refill.armed() && w.ground[r] < int64(w.share[r]) {
		w.armRefill()
	}
	return int(t.stock[r])
}

func (w *World) armRefill() {
	if !w.refill.armed() && !w.noRefill && !w.over {
		w.timers.set(w.refill, w.nextRefill(), noLane)
	}
}

// nextRefill returns the first refill time after now. The period counts from the
// start of the game, whether or not a refill has had anything to do.
func (w *World) nextRefill() game.Time {
	if w.refill.due > w.now {
		return w.refill.due
	}
	return w.now + refillTime - (w.now-w.refill.due)%refillTime
}

// replenish adds the items that the map needs to reach its densities, each item on a random tile.
func (w *World) replenish() {
	w.touched = w.touched[:0]
	for r := range wire.Resources {
		for ; w.ground[r] < int64(w.share[r]); w.ground[r]++ {
			index := w.dice.Draw("refill-tile", len(w.tiles))
			t := &w.tiles[index]
			if t.add(r, 1); !t.touched {
				t.touched, w.touched = true, append(w.touched, int32(index))
			}
			if !w.out.Mute {
				w.emit(nobodys(view.Refill, w.size.Point(index), args(int(r), int(t.stock[r]), 1, 0)))
			}
		}
	}
	for _, index := range w.touched {
		w.tiles[index].touched = false
	}
	if w.watched() && len(w.touched) > 0 {
		b := w.announce()
		for _, index := range w.touched {
			b = w.bct(b, w.size.Point(int(index)))
		}
		w.announced(b)
	}
}

// place puts a player on the tile that it is at.
func (w *World) place(p *player) {
	index := w.size.Index(p.at)
	w.tiles[index].players++
	if p.above, p.below = nil, w.crowds[index]; p.below != nil {
		p.below.above = p
	}
	w.crowds[index] = p
}

// removeFromTile takes a player off its tile.
func (w *World) removeFromTile(p *player) {
	index := w.size.Index(p.at)
	w.tiles[index].players--
	if p.below != nil {
		p.below.above = p.above
	}
	if p.above != nil {
		p.above.below = p.below
	} else {
		w.crowds[index] = p.below
	}
}

func (w *World) move(p *player, to wire.Point) {
	w.removeFromTile(p)
	p.at = to
	w.place(p)
}

// appendCrowd appends the players on a tile to an empty slice, in rising number.
func (w *World) appendCrowd(crowd []*player, at wire.Point) []*player {
	for p := w.crowds[w.size.Index(at)]; p != nil; p = p.below {
		crowd = append(crowd, p)
	}
	slices.SortFunc(crowd, byNumber)
	return crowd
}

func byNumber(p, q *player) int { return cmp.Compare(p.id, q.id) }

// lay adds an egg and tells the GUIs, unless the map holds all that it may.
func (w *World) lay(team int, parent game.Player, at wire.Point) bool {
	if len(w.eggs) >= maxEggs || w.nextEgg == maxNumber {
		return false
	}
	e := egg{id: w.nextEgg, parent: parent, tile: int32(w.size.Index(at)), team: int32(team)}
	w.nextEgg++
	w.addEgg(e)
	event := nobodys(view.EggLaid, at, args(int(e.id), 0, 0, 0))
	event.Player, event.Team = parent, w.settings.Teams[team]
	w.emit(event)
	if w.watched() {
		w.announced(w.enw(w.announce(), e))
	}
	return true
}

func (w *World) addEgg(e egg) {
	w.eggs = append(w.eggs, e)
	w.nests[e.team] = append(w.nests[e.team], e.id)
	w.tiles[e.tile].eggs++
}

func (w *World) findEgg(id int) (index int, found bool) {
	return slices.BinarySearchFunc(w.eggs, id, func(e egg, id int) int { return cmp.Compare(int(e.id), id) })
}

// removeEgg takes away the egg at that index of the list, and with it a slot.
func (w *World) removeEgg(index int) egg {
	e := w.eggs[index]
	w.eggs = slices.Delete(w.eggs, index, index+1)
	inNest, _ := slices.BinarySearch(w.nests[e.team], e.id)
	w.nests[e.team] = slices.Delete(w.nests[e.team], inNest, inNest+1)
	w.tiles[e.tile].eggs--
	return e
}

// destroyEggs takes away every egg on a tile, and returns their numbers, rising.
func (w *World) destroyEggs(at wire.Point) (ids []int32) {
	index := int32(w.size.Index(at))
	if w.tiles[index].eggs == 0 {
		return nil
	}
	w.tiles[index].eggs = 0
	for team := range w.nests {
		w.nests[team] = w.nests[team][:0]
	}
	kept := w.eggs[:0]
	for _, e := range w.eggs {
		if e.tile == index {
			ids = append(ids, e.id)
		} else {
			kept, w.nests[e.team] = append(kept, e), append(w.nests[e.team], e.id)
		}
	}
	w.eggs = kept
	return ids
}
