package bot

import (
	"slices"

	"example.com/rewind/internal/games/rails/wire"
)

// farAhead is the longest that a delivery is put off at one time.
const farAhead = 50

// ration chooses when each load of food near the town arrives. It simulates the town
// without random events, until it is the best time for each load.
func (p *pilot) ration() {
	f := p.present()
	var near []int
	for i, c := range p.crews {
		if c.job == wire.Market && c.post == nil && c.cell() != p.home && p.ready(c) <= 2*lookAhead {
			near = append(near, i)
		}
	}
	slices.SortStableFunc(near, func(a, b int) int { return f.hauls[a].ready - f.hauls[b].ready })
	for _, i := range near {
		// Refugees may shorten the town's life, and the train must still be in time.
		h, limit := &f.hauls[i], farAhead
		for more := range wave + 1 {
			limit = min(limit, f.tick-p.tick+f.grace(more)+1)
		}
		for ; f.tick+1 < h.ready || f.tick+1-p.tick < limit && !f.welcome(h); f.tick++ {
			f.eat()
		}
		f.unload(h)
		f.send(h, wire.Market, f.runs[wire.Market][h.level])
		p.deliver(p.crews[i], f.tick+1-p.tick, limit)
	}
}

// deliver has a train come home in so many ticks. It keeps to its old plan if
// traffic would make the new one later than the limit.
func (p *pilot) deliver(c *crew, due, limit int) {
	if due <= p.ready(c) {
		due = 0
	}
	limit = max(limit, p.shortest(c))
	if c.arrival() <= limit && (due == c.due || min(due, c.due) >= farAhead/2) {
		return
	}
	try := func(level caution) {
		old := *c
		c.due, c.pinned = due, level == makeWay
		if p.setClaims(c, level); !p.plan(c) || c.arrival() > limit && c.arrival() >= old.arrival() {
			*c = old
		}
	}
	// Only trains that can stop and turn are sure to get out of its way.
	if try(respectAll); p.agile && c.arrival() > limit {
		try(makeWay)
	}
}

// ready is the ticks in which a train can be home.
func (p *pilot) ready(c *crew) int {
	if c.due > 0 {
		return min(p.shortest(c), c.arrival())
	}
	return c.arrival()
}

// shortest is the ticks in which a train can be home if the tracks are free.
func (p *pilot) shortest(c *crew) int {
	firm := p.firm(c)
	return len(firm) - 1 + int(p.field(goal{cell: p.home})[firm[len(firm)-1]])
}
