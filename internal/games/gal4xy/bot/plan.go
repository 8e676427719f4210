package bot

import (
	"fmt"
	"slices"

	"example.com/rewind/internal/games/gal4xy/wire"
)

// A plan is the orders of one turn, and the ships that have none yet.
type plan struct {
	*Bot

	spare  [wire.Sectors]wire.Fleet
	orders []string
}

// fighters are the kinds that garrison and attack.
var fighters = []wire.Kind{wire.Plain, wire.Raider, wire.Guard}

// sectors lists, in sector order, those that match.
func sectors(match func(wire.Sector) bool) []wire.Sector {
	var found []wire.Sector
	for at := range wire.Sector(wire.Sectors) {
		if match(at) {
			found = append(found, at)
		}
	}
	return found
}

func (p *plan) own() []wire.Sector {
	return sectors(func(at wire.Sector) bool { return p.Planets[at] != nil })
}

func (p *plan) unexplored() []wire.Sector {
	return sectors(func(at wire.Sector) bool { return !p.Explored(at) })
}

// enemies lists the enemy planets, shuffled so that planets of equal rank are chosen equally often.
func (p *plan) enemies() []wire.Sector {
	return p.shuffled(sectors(func(at wire.Sector) bool { return p.Owner(at) != 0 && p.Owner(at) != p.Me }))
}

func (p *plan) shuffled(list []wire.Sector) []wire.Sector {
	p.dice.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

// dispatch orders ships to a sector. Ships that are already there stay.
func (p *plan) dispatch(from, to wire.Sector, kind wire.Kind, n int) {
	if p.spare[from][kind] -= n; from != to && n > 0 {
		p.orders = append(p.orders, fmt.Sprintf("%s %s %s %d %v", wire.Move, from.Words(), to.Words(), n, kind))
	}
}

func (p *plan) count(kinds ...wire.Kind) int {
	n := 0
	for _, fleet := range &p.spare {
		for _, kind := range kinds {
			n += fleet[kind]
		}
	}
	return n
}

// hold keeps up to n spare ships where they are, and returns how many.
func (p *plan) hold(at wire.Sector, n int, kinds ...wire.Kind) int {
	held := 0
	for _, kind := range kinds {
		some := min(n-held, p.spare[at][kind])
		p.dispatch(at, at, kind, some)
		held += some
	}
	return held
}

// send gets up to n spare ships to a sector, and returns how many. Distance does
// not matter, so it takes first those that guard nothing.
func (p *plan) send(to wire.Sector, n int, kinds ...wire.Kind) int {
	sent := p.hold(to, n, kinds...)
	for _, guarding := range []bool{false, true} {
		for from := wire.Sector(0); from < wire.Sectors && sent < n; from++ {
			for _, kind := range kinds {
				if some := min(n-sent, p.spare[from][kind]); (p.Planets[from] != nil) == guarding {
					p.dispatch(from, to, kind, some)
					sent += some
				}
			}
		}
	}
	return sent
}

// explore sends up to n fighters to different unexplored sectors: one to each, or enough
// to win where an earlier battle was a tie, because a tie does not explore the sector.
func (p *plan) explore(n int, targets []wire.Sector) (rest []wire.Sector) {
	n = min(n, p.count(fighters...))
	for _, at := range targets {
		if needed := p.shipsToBeat(p.memory[at].met); needed <= n {
			n -= p.send(at, needed, fighters...)
		} else {
			rest = append(rest, at)
		}
	}
	return rest
}

// shipsToBeat returns how many fighters it takes to beat a power.
func (p *plan) shipsToBeat(power int) int { return power/wire.Specs[p.Standard()].Arriving + 1 }

// inPlace returns the power of that number of fighters that stay where they are.
func (p *plan) inPlace(ships int) int { return ships * wire.Specs[p.Standard()].InPlace }

// settle gives the orders that only a game with ship types has: scouts go where they see
// most, settlers to unowned planets, and the richest planets build settlers while any is
// wanted.
func (p *plan) settle() {
	if !p.ShipTypes {
		return
	}
	hidden := p.shuffled(p.unexplored())
	for len(hidden) > 0 && p.count(wire.Scout) > 0 {
		sees := func(at wire.Sector) (n int) {
			for near := range at.Around() {
				if slices.Contains(hidden, near) {
					n++
				}
			}
			return n
		}
		best := slices.MaxFunc(hidden, func(a, b wire.Sector) int { return sees(a) - sees(b) })
		p.send(best, 1, wire.Scout)
		hidden = slices.DeleteFunc(hidden, func(at wire.Sector) bool { return slices.Contains(slices.Collect(best.Around()), at) })
	}
	wanted := 0
	for _, at := range p.shuffled(sectors(func(at wire.Sector) bool { return p.Map[at] == wire.Unowned })) {
		wanted += 1 - p.send(at, 1, wire.Settler)
	}
	planets := slices.DeleteFunc(p.own(), func(at wire.Sector) bool { return p.Economy && p.Planets[at].Ore == 0 })
	if !p.Economy { // There, the first planets in sector order build first.
		slices.SortStableFunc(planets, func(a, b wire.Sector) int { return p.Planets[b].Income - p.Planets[a].Income })
	}
	for i, at := range planets {
		kind := wire.Raider
		if i < wanted {
			kind = wire.Settler
		}
		if p.Planets[at].Builds != kind {
			p.orders = append(p.orders, fmt.Sprintf("%s %s %v", wire.Produce, at.Words(), kind))
		}
	}
}
