package rails

import (
	"slices"

	"example.com/rewind/internal/games/rails/wire"
)

const (
	wave = 3 // The most refugees or parasites at once, by default.
	// slack is the ticks by which a delivery should beat the town's death.
	slack = 3
	// farAhead is the longest that a delivery is put off at one time.
	farAhead = 50
)

// An outlook is the town in a forecast.
type outlook struct {
	population, product       int
	populationCap, productCap int
	period                    int // Ticks between full waves of refugees.
}

// outlook expects half as many refugees again as this game has had so far.
func (p *pilot) outlook() outlook {
	usual := [...]int{wire.Classic: 7, wire.Contest: 2, wire.Final: 11}[p.dialect] // In a hundred ticks.
	return outlook{
		population: p.town.Population, product: p.town.Product,
		populationCap: p.town.PopulationCap, productCap: p.town.ProductCap,
		period: min(max(2*(p.tick+100)/(p.refugees+usual), 5*wave), 7*wave),
	}
}

func (o *outlook) deliver(amount int) {
	o.product = min(o.product+amount, max(o.productCap, o.product))
}

// eat is one tick. It reports whether there was enough.
func (o *outlook) eat() bool {
	fed := o.product >= o.population
	if !fed {
		o.population--
	}
	o.product = max(o.product-o.population, 0)
	return fed
}

// suffer brings the hazards of a tick, counted from when the first wave comes.
func (o *outlook) suffer(tick int) {
	if tick%o.period == 0 {
		o.population = min(o.population+wave, max(o.populationCap, o.population))
	}
	if tick%(5*wave) == 0 {
		o.product = max(o.product-wave, 0)
	}
}

// hungerWithin reports whether the food that is on its way fails to last so many ticks.
func (o outlook) hungerWithin(ticks int, farmers []*crew) bool {
	for tick := 1; tick <= min(ticks, 1000); tick++ {
		for ; len(farmers) > 0 && farmers[0].arrival() <= tick; farmers = farmers[1:] {
			o.product += farmers[0].amount // It waits until there is room.
		}
		if !o.eat() {
			return true
		}
		o.suffer(tick - 1)
	}
	return false
}

// A load is food that can be in the town from some tick on.
type load struct{ ready, amount int }

// endurance is how many ticks the town lives, up to limit, if each later load
// is held back until the last moment. More refugees are not always worse, since
// a larger town takes longer to die, so it is the least of several futures.
func (o outlook) endurance(start, limit int, later []load) int {
	least := limit
	for _, first := range [...]int{0, 5, 10, never} {
		least = o.survive(start, least, first, later)
	}
	return least
}

// survive is endurance if the first wave comes after so many ticks.
func (o outlook) survive(start, limit, first int, later []load) int {
	for tick := range limit {
		if o.product < o.population && o.population <= slack && len(later) > 0 && later[0].ready+slack <= start+tick {
			o.deliver(later[0].amount)
			later = later[1:]
		}
		if o.eat(); o.population == 0 {
			return tick
		}
		if tick >= first {
			o.suffer(tick - first)
		}
	}
	return limit
}

// ration times the next delivery of food. Refugees can outgrow any supply, and
// a town that runs out dies at the rate of one a tick. Food that comes at once
// feeds them all for a moment; food that waits at the gate until few are left
// keeps those alive until the next train.
func (p *pilot) ration() {
	farmers, _ := p.deliveries(wire.Market)
	field := p.field(goal{cell: p.home})
	ready := func(c *crew) int {
		if c.due > 0 {
			return min(int(field[c.cell()]), c.arrival())
		}
		return c.arrival()
	}
	slices.SortStableFunc(farmers, func(a, b *crew) int { return ready(a) - ready(b) })
	loads := make([]load, len(farmers))
	for i, c := range farmers {
		loads[i] = load{ready(c), c.amount}
	}
	o, tick, trip := p.outlook(), 1, min(p.roundTrip(wire.Market)+2*slack, 300)
	for i, c := range farmers {
		if c.post != nil || loads[i].ready > 2*lookAhead || c.cell() == p.home {
			return
		}
		for ; tick < loads[i].ready; tick++ {
			o.eat()
		}
		// What does not fit is thrown away, but for classic, where the train waits in the town.
		for ; p.agile && tick < farAhead && o.product+min(c.amount*3/4, o.productCap/2) > o.productCap; tick++ {
			o.eat()
		}
		due := o.bestDelivery(tick, c.amount, loads[i+1:], trip)
		for ; tick < due; tick++ {
			o.eat()
		}
		o.deliver(c.amount)
		loads = append(loads, load{due + trip, c.GoodsCap})
		if due <= loads[i].ready {
			due = 0
		}
		if due != c.due && min(due, c.due) < farAhead/2 {
			c.due = due
			p.replan(c)
		}
	}
}

// bestDelivery returns the earliest tick, from the given one, at which a load
// does the most to carry the town through a round trip.
func (o outlook) bestDelivery(from, amount int, later []load, trip int) int {
	best, longest := from, -1
	for tick := from; tick < from+trip; tick++ {
		fed := o
		fed.deliver(amount)
		lasts := fed.endurance(tick, trip, later)
		if lasts == trip {
			return tick
		}
		if tick+lasts > longest {
			best, longest = tick, tick+lasts
		}
		if o.eat(); o.product < wave+o.population*slack && o.population < slack {
			break
		}
	}
	return best
}
