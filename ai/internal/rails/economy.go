package rails

import (
	"slices"

	"example.com/rewind/internal/games/rails/wire"
)

// reserve is the armor that hijackers can take in so many ticks: their
// cooldown allows one unit in five ticks, and one full blow.
func reserve(ticks int) int { return 4 + ticks/5 }

// loading returns how long a train that gets to a post in so many ticks should
// stand there, and what it will then hold.
func (p *pilot) loading(c *crew, post *wire.Post, ticks int) (dwell, amount int) {
	now, capacity := post.Stock(post.Kind)
	stock, last := *now, 0
	for _, other := range p.crews {
		if other != c && other.post == post && other.leaves > 0 {
			stock, last = stock-(other.amount-other.Goods), max(last, other.leaves)
		}
	}
	ticks = min(ticks, 1000)
	stock = max(min(stock+post.Refill*max(ticks, last), capacity), 0)
	if last > 0 && capacity < c.GoodsCap {
		stock = min(stock, post.Refill*max(ticks-last, 2))
	}
	lack := c.GoodsCap - c.Goods - stock
	if lack <= 0 {
		return 0, c.GoodsCap
	}
	if post.Refill > 0 && capacity > 0 {
		refill := min(post.Refill, capacity)
		dwell = min((lack+refill-1)/refill, 2*int(p.field(goal{cell: p.home})[p.points[post.Point]]), 40)
		stock += dwell * refill
	}
	return dwell, min(c.Goods+stock, c.GoodsCap)
}

// rate is what a train would fetch from a post, and in how many ticks it would be home.
func (p *pilot) rate(c *crew, post *wire.Post) (amount, ticks int) {
	via := p.goalFor(c, post)
	out, back := int(p.field(via)[c.cell()]), int(p.field(goal{cell: p.home})[via.cell])
	if out >= never || back >= never {
		return 0, never
	}
	dwell, amount := p.loading(c, post, out)
	return amount, p.vacant(via.cell, out, dwell) + dwell + back
}

// bestPost returns the post of that kind that yields the most for each tick, or nil.
func (p *pilot) bestPost(c *crew, kind wire.Kind) *wire.Post {
	var best *wire.Post
	bestAmount, bestTicks := 0, 1
	for i := range p.posts {
		post := &p.posts[i]
		if _, placed := p.points[post.Point]; post.Kind != kind || !placed {
			continue
		}
		if amount, ticks := p.rate(c, post); ticks < never && int64(amount)*int64(bestTicks) > int64(bestAmount)*int64(ticks) {
			best, bestAmount, bestTicks = post, amount, ticks
		}
	}
	return best
}

// roundTrip is the ticks to the nearest post of that kind and back, or 0 if there is none.
func (p *pilot) roundTrip(kind wire.Kind) int {
	field, nearest := p.field(goal{cell: p.home}), never
	for _, post := range p.posts {
		if c, placed := p.points[post.Point]; placed && post.Kind == kind {
			nearest = min(nearest, int(field[c]))
		}
	}
	return 2 * nearest % (2 * never)
}

// deliveries lists what is on its way home, in order of arrival.
func (p *pilot) deliveries(kind wire.Kind) (crews []*crew, total int) {
	for _, c := range p.crews {
		if c.job == kind && c.amount > 0 {
			crews, total = append(crews, c), total+c.amount
		}
	}
	slices.SortStableFunc(crews, func(a, b *crew) int { return a.arrival() - b.arrival() })
	return crews, total
}

// owed is the price of every level that we lack.
func (p *pilot) owed() (price int) {
	for level := p.town.Level; level < wire.MaxLevel; level++ {
		price += wire.TownPrice(level)
	}
	for _, c := range p.crews {
		for level := c.Level; level < wire.MaxLevel; level++ {
			price += wire.TrainPrice(level)
		}
	}
	return price
}

// dispatch gives a job to a train that is at home.
func (p *pilot) dispatch(c *crew) {
	foodTrip, armorTrip := p.roundTrip(wire.Market), p.roundTrip(wire.Storage)
	miners, armor := p.deliveries(wire.Storage)
	farmers, food := p.deliveries(wire.Market)
	armor += p.town.Armor
	hungry := p.outlook().hungerWithin(armorTrip+foodTrip, farmers)
	exposed := armor < reserve(2*armorTrip+foodTrip) && len(miners) == 0
	building := armor < p.owed()+reserve(2*armorTrip)

	var jobs []wire.Kind
	switch {
	case hungry && len(farmers) <= len(miners):
		jobs = []wire.Kind{wire.Market, wire.Storage}
	case exposed || building && (!hungry || len(miners) < len(p.crews)/2):
		jobs = []wire.Kind{wire.Storage, wire.Market}
	case hungry || p.town.Product+food+c.GoodsCap <= p.town.ProductCap+foodTrip*p.town.Population:
		jobs = []wire.Kind{wire.Market}
	case armor+c.GoodsCap <= p.town.ArmorCap:
		jobs = []wire.Kind{wire.Storage}
	}
	for _, job := range jobs {
		p.stake(c, respectAll)
		if c.post = p.bestPost(c, job); c.post != nil {
			if c.job = job; !p.plan(c) {
				c.post, c.job, c.amount = nil, wire.NoCargo, 0
			}
			return
		}
	}
}

// upgrades spends the armor that hijackers cannot need before more comes.
// Trains come first, since they fetch the rest.
func (p *pilot) upgrades() (u wire.Upgrade) {
	wait := p.roundTrip(wire.Storage) + 30
	if p.roundTrip(wire.Storage) == 0 {
		return u // What is spent would never come back.
	}
	keep := reserve(wait)
	if miners, _ := p.deliveries(wire.Storage); len(miners) > 0 {
		keep = reserve(miners[0].arrival() + 15)
	}
	for _, c := range p.crews {
		if c.cell() == p.home && c.Cargo == wire.Storage {
			keep = max(keep-c.Goods, 0) // It unloads the rest before the next hijackers.
		}
	}
	pay := func(price int) bool {
		if price == 0 || p.town.Armor-price < keep {
			return false
		}
		p.town.Armor -= price
		return true
	}
	lowest := slices.MinFunc(p.crews, func(a, b *crew) int { return a.Level - b.Level }).Level
	for level := 1; level < wire.MaxLevel; level++ {
		for _, c := range p.crews {
			if c.Level == level && c.cell() == p.home && len(c.path) == 1 && pay(wire.TrainPrice(level)) {
				p.dialect.FitTrain(c.Train, level+1)
				u.Trains = append(u.Trains, c.ID)
			}
		}
		if len(u.Trains) > 0 && level == 1 && p.town.Armor < 200 {
			break
		}
	}
	_, coming := p.deliveries(wire.Storage)
	if (lowest > p.town.Level || p.town.Armor+coming > p.town.ArmorCap+100 || p.town.Armor >= p.town.ArmorCap) && pay(wire.TownPrice(p.town.Level)) {
		p.dialect.FitTown(p.town, p.town.Level+1)
		u.Posts = append(u.Posts, p.town.ID)
	}
	return u
}
