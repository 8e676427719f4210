package zappy

import "example.com/rewind/internal/games/zappy/wire"

const (
	fetcherFood = 9  // What a fetcher gathers up to.
	lowLarder   = 12 // With less food than this on the nest, fetchers bring some.
	maxLoad     = 5  // Stones that are worth a walk home.

	urgentTrip units = 90  // Out this long, it brings what the next rituals lack.
	longTrip   units = 250 // Out this long, it brings whatever is of use.
)

// spareStones are fetched beyond the need, for the keeper to replace stolen ones.
var spareStones = wire.Stock{0, 2, 2, 2, 2, 2, 1}

type fetcherState struct {
	leftAt    units
	returning bool
}

// fetch brings the nest what the keeper's last call shows it to lack.
func (b *Bot) fetch() {
	f, call := &b.fetcher, &b.member.call
	if b.atNest() && !f.returning && b.now-f.leftAt < step {
		// Leave at once, or be caught in the first ritual.
		b.do(wire.Forward)
		b.look()
		return
	}
	if b.report() {
		return
	}
	soon := minus(stonesFor(call.aim, call.aim+1), call.stock)
	lack := minus(plus(stonesLeft(call.aim), spareStones), call.stock)
	load := least(b.pocket, lack)
	if call.stock[wire.Food] < lowLarder && call.aim > 1 {
		load[wire.Food] = max(b.food()-ritualFood-1, 0)
	}
	f.returning = b.food() >= 2 && total(load) > 0 && (f.returning || b.worthReturning(load, soon))
	switch {
	case !f.returning:
		w := wish{count: minus(lack, b.pocket), urgent: minus(soon, b.pocket), steal: true, leash: true}
		b.forage(b.withFood(w, fetcherFood))
	case !b.atNest():
		b.goHome()
	default:
		b.deliver(load)
	}
}

func (b *Bot) worthReturning(load, soon wire.Stock) bool {
	out := b.now - b.fetcher.leftAt
	pressing := total(least(load, soon))
	return b.atNest() || total(load) >= maxLoad || out > longTrip ||
		pressing > 0 && (out > urgentTrip || pressing == total(soon))
}

func (b *Bot) deliver(load wire.Stock) {
	b.fetcher.leftAt = b.now - step
	switch {
	case !b.fresh():
		b.look()
	case b.here().players <= 1 && b.member.call.has(beacon): // Nobody is here: the nest is elsewhere.
		b.nest.forget()
	default:
		b.move(wire.Set, load)
		// Until the keeper has counted them, do not fetch these again.
		b.member.call.stock = plus(b.member.call.stock, load)
	}
}

// donate drops the player's food where it stands, and hangs up.
func (b *Bot) donate() {
	if !b.move(wire.Set, b.pocket) {
		b.quit(nil)
	}
}
