package bot

import (
	"cmp"
	"slices"

	"example.com/rewind/internal/games/gal4xy/wire"
)

// dumb scatters every fleet that is not small enough to stay on its planet.
func (p *plan) dumb() {
	targets := p.unexplored()
	keep := min((wire.Sectors-len(targets))/25, 3) * 2
	if len(targets) == 0 {
		targets = sectors(func(at wire.Sector) bool { return p.Map[at] != wire.Void && p.Planets[at] == nil })
	}
	for from, fleet := range &p.Fleets {
		if len(targets) == 0 || p.Map[from] != wire.Void && fleet.Total() <= keep {
			continue
		}
		for kind, ships := range fleet.All() {
			var bound [wire.Sectors]int
			for range ships {
				bound[targets[p.dice.IntN(len(targets))]]++
			}
			for to, n := range bound {
				p.dispatch(wire.Sector(from), wire.Sector(to), kind, n)
			}
		}
	}
}

// margin is the ships added to an attack that should just win, since a tie loses all and gains nothing.
const margin = 1

// The average AI's numbers. Planets are found by whoever looks first, so it
// loses to the dumb AI if it keeps ships at home from the start.
const (
	garrisonFrom  = 85 // Sectors explored before it leaves a ship on each planet.
	alarmGarrison = 2  // Ships left on a planet that was attacked,
	alarmTurns    = 2  // for so many turns.
	attackFrom    = 30 // Sectors explored before it attacks.
	unknownShips  = 1  // Expected on a planet where it has not fought.
)

// average guards its planets and explores. It attacks the weakest enemy planet with all
// the ships that are left.
func (p *plan) average() {
	hidden := p.shuffled(p.unexplored())
	explored := wire.Sectors - len(hidden)
	for _, at := range p.own() {
		switch attacked := p.memory[at].attacked; {
		case attacked > 0 && p.Turn-attacked < alarmTurns:
			p.hold(at, alarmGarrison, fighters...)
		case explored >= garrisonFrom:
			p.hold(at, 1, fighters...)
		}
	}
	power := func(at wire.Sector) int {
		if p.memory[at].fought == 0 {
			return p.inPlace(unknownShips)
		}
		return p.memory[at].met
	}
	if enemies := p.enemies(); explored >= attackFrom && len(enemies) > 0 {
		weakest := slices.MinFunc(enemies, func(a, b wire.Sector) int { return cmp.Or(power(a)-power(b), p.income(b)-p.income(a)) })
		if needed, spare := p.shipsToBeat(power(weakest)), p.count(fighters...); spare >= needed {
			p.send(weakest, max(needed+margin, spare-len(hidden)), fighters...)
		}
	}
	p.explore(p.count(fighters...), hidden)
}

// The smart AI's numbers.
const (
	unknownIncome = 550
	mostBuilt     = 1 // Ships that an enemy planet is thought to have built and kept.
	exploreShare  = 3 // One ship in so many explores, whatever there is to attack.
	garrisonShare = 4 // At most one in so many guards.
)

func (p *plan) income(at wire.Sector) int {
	if known := p.memory[at].income; known > 0 {
		return known
	}
	return unknownIncome
}

// defence estimates an enemy planet's power: what was last left there, and what it has built since.
func (p *plan) defence(at wire.Sector) int {
	m := p.memory[at]
	return m.left + p.inPlace(min(p.income(at)*(p.Turn+1-m.fought)/1000, mostBuilt))
}

// smart explores with a share of its ships, and attacks as many planets as it can, first
// those with the highest income for their defence. The other ships explore or guard.
func (p *plan) smart() {
	ships := p.count(fighters...)
	hidden := p.explore(ships/exploreShare, p.shuffled(p.unexplored()))
	enemies := p.enemies()
	slices.SortStableFunc(enemies, func(a, b wire.Sector) int { return p.income(b)*(p.defence(a)+1) - p.income(a)*(p.defence(b)+1) })
	var attacked []wire.Sector
	for _, at := range enemies {
		if needed := p.shipsToBeat(p.defence(at)) + margin; needed <= p.count(fighters...) {
			p.send(at, needed, fighters...)
			attacked = append(attacked, at)
		}
	}
	p.explore(ships, hidden)
	p.guard(min(ships/garrisonShare, p.count(fighters...)))
	for i, at := range attacked { // What is left over makes the attacks surer.
		p.send(at, p.count(fighters...)/(len(attacked)-i), fighters...)
	}
}

// guard shares that number of ships among the bot's planets, in proportion to income.
func (p *plan) guard(ships int) {
	planets, total := p.own(), 0
	slices.SortStableFunc(planets, func(a, b wire.Sector) int { return p.income(a) - p.income(b) })
	for _, at := range planets {
		total += p.income(at)
	}
	for _, at := range planets {
		share := int(int64(ships) * int64(p.income(at)) / int64(max(total, 1)))
		ships, total = ships-p.send(at, share, fighters...), total-p.income(at)
	}
}
