package bot

import (
	"slices"

	"example.com/rewind/internal/games/rails/wire"
)

// The heuristics, which both the bot and its simulations follow.

// spare is how many ticks before the town would die food should arrive.
const spare = 8

// reserve is the armor that hijackers can take in so many ticks: their cooldown allows one
// unit in five ticks, plus one attack at full power.
func reserve(ticks int) int { return 4 + ticks/restPerPower }

// coming sums up the trains that fetch one cargo. First is the ticks until one is home.
func (f *future) coming(job wire.Kind) (trains, amount, first int) {
	first = never
	for i := range f.hauls {
		if h := &f.hauls[i]; h.job == job {
			trains, amount, first = trains+1, amount+h.amount, min(first, max(h.ready-f.tick, 0))
		}
	}
	return trains, amount, first
}

// owed is the price of every level that we lack.
func (f *future) owed() (price int) {
	for level := f.town.Level; level < wire.MaxLevel; level++ {
		price += wire.TownPrice(level)
	}
	for _, h := range f.hauls {
		for level := h.level; level < wire.MaxLevel; level++ {
			price += wire.TrainPrice(level)
		}
	}
	return price
}

// choose picks a job for a train that is at home.
func (f *future) choose() wire.Kind {
	t := &f.town
	foodTrip, armorTrip := f.runs[wire.Market][1].ticks, f.runs[wire.Storage][wire.MaxLevel].ticks
	miners, armor, _ := f.coming(wire.Storage)
	farmers, food, _ := f.coming(wire.Market)
	armor += t.Armor
	hungry := t.Product+food < (t.Population+2)*(foodTrip+armorTrip)
	exposed := armor < reserve(2*armorTrip+foodTrip) && miners == 0
	building := armor < f.owed()+reserve(2*armorTrip)
	switch {
	case armorTrip == 0:
		return wire.Market
	case foodTrip == 0:
		return wire.Storage
	case hungry && farmers <= miners || 3*miners >= 2*len(f.hauls)-1 && miners > 0:
		return wire.Market
	case exposed || building && (!hungry || 2*miners < len(f.hauls)):
		return wire.Storage
	case hungry || t.Product+food <= t.ProductCap+foodTrip*t.Population || armor >= t.ArmorCap:
		return wire.Market
	}
	return wire.Storage
}

// spend buys levels with the armor that hijackers cannot need before more
// comes. Trains come first, since they fetch the rest.
func (f *future) spend() {
	t, trip := &f.town, f.runs[wire.Storage][1].ticks
	if trip == 0 || t.Armor < wire.TrainPrice(1) {
		return // What is spent would never come back.
	}
	_, coming, first := f.coming(wire.Storage)
	keep := reserve(min(first, trip) + 8)
	lowest := wire.MaxLevel
	for _, h := range f.hauls {
		if lowest = min(lowest, h.level); h.inside && h.job == wire.Storage {
			keep = max(keep-h.amount, 0) // It unloads the rest before the next hijackers.
		}
	}
	pay := func(price int) bool {
		if price == 0 || t.Armor-price < keep {
			return false
		}
		t.Armor, f.spent = t.Armor-price, f.spent+price
		return true
	}
	// Bigger trains pay for themselves early in a game; later the town cannot wait for them.
	saving := t.Level < wire.MaxLevel && f.tick > f.savesFrom
	for level := 1; level < wire.MaxLevel && (level == 1 || !saving); level++ {
		for i := range f.hauls {
			if h := &f.hauls[i]; h.level == level && h.atHome() && pay(wire.TrainPrice(level)) {
				h.level++
			}
		}
		// Small loads of food are what kills a town, so set aside the price of those that are away.
		for _, h := range f.hauls {
			roomy := keep+wire.TrainPrice(1)+wire.TownPrice(1) <= t.ArmorCap
			if level == 1 && h.level == 1 && h.job == wire.Market && roomy {
				keep += wire.TrainPrice(1)
			}
		}
	}
	cramped := t.Armor+coming > t.ArmorCap+100 || t.Armor >= t.ArmorCap
	if (saving || cramped || lowest > t.Level) && pay(wire.TownPrice(t.Level)) {
		f.dialect.FitTown(t, t.Level+1)
	}
}

// grace returns how many ticks the town survives with that number of extra people, if
// parasites and hijackers strike now.
func (f *future) grace(more int) int {
	people, product := f.town.Population+more, max(f.town.Product-wave, 0)
	if people == 0 {
		return 0
	}
	return product/people + people - 1 - f.victims(wave)
}

// welcome reports whether a load of food should come in now. Refugees can
// outgrow any supply, and a town that runs out dies at the rate of one a tick.
// Food that comes at once feeds them all for a moment; food that waits at the
// gate until few are left keeps those alive until the next train.
func (f *future) welcome(h *haul) bool {
	t := &f.town
	if t.Population <= wave+1 && f.grace(0) < 1 {
		return true
	}
	// Food that does not fit is lost, except in classic, where the train waits in the town.
	if f.dialect != wire.Classic && t.Product+min(h.amount*3/4, t.ProductCap/2) > t.ProductCap {
		return false
	}
	var room [16]haul // More loads than these are plenty.
	later := room[:0]
	for i := range f.hauls {
		if other := &f.hauls[i]; other != h && other.job == wire.Market && len(later) < cap(later) {
			later = append(later, *other)
		}
	}
	slices.SortFunc(later, func(a, b haul) int { return a.ready - b.ready })
	now := f.margin(0, f.life(t.Population, t.Product+h.amount), later)
	// If neither is safe, take the better of now and the last moment.
	return now >= spare || now >= f.margin(f.life(t.Population, t.Product), f.life(1, h.amount), later)
}

// margin returns the smallest number of ticks between a delivery of food and the time when
// the town would die. It looks ahead until the given train has unloaded and come back, and
// assumes that each later load arrives as late as it can.
func (f *future) margin(in, lasts int, later []haul) int {
	back, covered, least := in+f.runs[wire.Market][1].ticks, in+lasts, never
	for _, h := range later {
		if h.ready-f.tick >= back || covered > 2*back {
			break
		}
		least = min(least, covered-(h.ready-f.tick))
		covered += f.life(1, h.amount)
	}
	return min(least, covered-back)
}
