package bot

import "example.com/rewind/internal/games/zappy/wire"

const (
	fetcherFood = 9  // What a fetcher gathers up to.
	lowNestFood = 12 // With less food than this on the nest, fetchers bring some.
	maxLoad     = 5  // Stones that are worth a walk home.

	urgentTrip units = 90  // Out this long, it brings what the next rituals lack.
	longTrip   units = 250 // Out this long, it brings whatever is of use.
)

// spareStones are fetched beyond the need, for the keeper to replace stolen ones.
var spareStones = wire.Stock{0, 2, 2, 2, 2, 2, 1}

type fetcherState struct {
	leftAt    units
	returning bool

	rivalAt    wire.Point // Another team's nest.
	knowsRival bool
	raidedAt   units
}

// fetch brings the nest what the keeper's last call shows it to lack.
func (b *Bot) fetch() {
	f, call := &b.fetcher, &b.member.call
	if b.atNest() && !f.returning && b.now-f.leftAt < step {
		b.do(wire.Forward) // At once, or it is caught in the first ritual.
		b.look()
		return
	}
	if b.report() {
		return
	}
	soon := minus(stonesFor(call.aim, call.aim+1), call.stock)
	load := b.load(call.stock)
	hungry := b.food() < 2 && b.nest.sure && b.canReachNestFood()
	f.returning = hungry || b.food() >= 2 && total(load) > 0 && (f.returning || b.worthReturning(load, soon))
	switch {
	case f.returning && b.atNest():
		b.deliver()
	case f.returning:
		b.goHome()
	case b.retaliate():
	default:
		b.forage(b.withFood(wish{
			count: minus(b.lack(call.stock), b.pocket), urgent: minus(soon, b.pocket),
			steal: true, leash: !call.has(war) || total(soon) > 0,
		}, fetcherFood))
	}
}

// lack returns the stones that a nest with this stock is short of.
func (b *Bot) lack(stock wire.Stock) wire.Stock {
	return minus(plus(stonesLeft(b.member.call.aim), spareStones), stock)
}

// load returns what the fetcher has that a nest with this stock needs.
func (b *Bot) load(stock wire.Stock) wire.Stock {
	load := least(b.pocket, b.lack(stock))
	if stock[wire.Food] < lowNestFood && b.member.call.aim > 1 {
		load[wire.Food] = max(b.food()-ritualFood-1, 0)
	}
	return load
}

func (b *Bot) worthReturning(load, soon wire.Stock) bool {
	out := b.now - b.fetcher.leftAt
	pressing := total(least(load, soon))
	return b.atNest() || total(load) >= maxLoad || out > longTrip ||
		pressing > 0 && (out > urgentTrip || pressing == total(soon))
}

// deliver is a fetcher's turn on the nest. It notes in its copy of the keeper's
// call what the keeper has not counted yet.
func (b *Bot) deliver() {
	b.fetcher.leftAt = b.now - step
	stock, ground := &b.member.call.stock, b.here().stock
	switch {
	case !b.fresh():
		b.look()
	case b.here().players <= 1 && b.member.call.has(beacon): // Nobody is here: the nest is elsewhere.
		b.nest.forget()
	case b.food() < 2:
		stock[wire.Food] = ground[wire.Food]
		b.move(wire.Take, least(ground, meals(ritualFood)))
	default:
		*stock = plus(*stock, minus(ground, *stock))
		load := b.load(*stock)
		b.move(wire.Set, load)
		*stock = plus(*stock, load)
	}
}

// donate drops the player's food where it stands, and hangs up.
func (b *Bot) donate() {
	if !b.move(wire.Set, b.pocket) {
		b.quit(nil)
	}
}
