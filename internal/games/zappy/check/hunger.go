package check

import (
	"fmt"
	"math"

	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

// A player eats once in 126 time units. It may eat on its own clock or on one that all
// players share, and it may die on reaching 0 or one meal later.

var (
	wrongAppetite = breaks(ruleFoodLife, "a player does not have the food that one meal in 126 time units leaves")
	starvesSoon   = breaks(ruleFoodLife, "a player starves too soon")
	outlivesFood  = breaks(ruleFoodLife, "a player outlives its food")
	livesOnDebt   = breaks(ruleDeath, "a player lives on with less than no food")
	showsTenFood  = differs(ruleFoodCount, anyFoodCount, "a new player shows 10 food")

	triedStarving = decides(ruleFoodLife, "a player that starves on time")
)

const (
	meal       = wire.FoodUnits
	firstMeals = wire.StartingFood + 1
)

// age returns the fewest and the most time units that can lie between two moments. After a change
// of speed a meal may still come at its old time, so it allows for every speed until then.
func (w *world) age(from, to *when) (least, most float64) {
	short, long := w.style.Units(-traffic.Forever, to.to)
	if short == 0 || w.everCued(cueNoFood, cuePause) {
		return 0, unlimited
	}
	slowest := long*1.15*w.style.Drift + float64(w.style.Jitter)
	return max(float64(to.from-from.to-w.lag)/slowest-2, 0), 1.01*float64(to.to-from.from+w.slack)/short + 2
}

// allowMeals widens a memory by what its player can have eaten since.
func (w *world) allowMeals(p *player, m *memory, at *when) {
	least, most := w.age(&m.claim.at, at)
	least = max(least-float64(p.rituals*wire.RitualUnits), 0)
	m.low[wire.Food] = max(m.low[wire.Food]-int32(most/meal)-1, -unlimited)
	m.high[wire.Food] = max(m.high[wire.Food]-int32(least/meal), 0)
	if least > meal/2 || m.claim.by == inBirth {
		m.via[wire.Food] |= byMeals
	}
	// A server whose player is dying may show it with one food less than none.
	if m.low[wire.Food] <= 0 {
		m.low[wire.Food] = -1
	}
}

// starvedAlready judges the food in a statement for itself, and reports whether there is less than none.
func (w *world) starvedAlready(p *player, now *claim) bool {
	food := now.low[wire.Food]
	if _, most := w.age(&p.born, &now.at); p.newborn && most < meal/2 && p.lastFed == 0 && p.fed.most == 0 && now.by == inInventory && (food == firstMeals || food == firstMeals-1) {
		w.expect(food < firstMeals, showsTenFood, now.line, "9")
	}
	if food < -1 || food < 0 && p.gone.from > now.at.to+w.patience {
		w.fail(livesOnDebt, now.line, `"dead"`, "")
		return true
	}
	return false
}

// lifeKnown reports whether the log has all that decides how long a player lives.
func (w *world) lifeKnown(p *player) bool {
	return p.hello != nil && !p.deaf && !w.everCued(cueInventory) && !w.hindered(ruleFoodLife, takeMissesPocket, setStaysInPocket) && !p.muddled
}

// mayStarve reports whether a player can have run out of food by a time.
func (w *world) mayStarve(p *player, at micros) bool {
	_, most := w.age(&p.born, &when{from: at, to: at})
	return !w.lifeKnown(p) || most >= float64(firstMeals+p.fed.least-1)*meal
}

func (w *world) judgeStarving(p *player) {
	at := p.dead.At
	unit, long := w.style.Units(p.born.from, at)
	if !w.lifeKnown(p) || unit == 0 || at > w.over-w.lag || w.cued(at, at, cueKill) || p.closed != nil && p.closed.Index < p.dead.Index {
		return
	}
	lived, due := float64(at-p.born.to)/unit, float64(firstMeals+p.fed.least)*meal
	switch {
	case !w.mayStarve(p, at):
		w.fail(starvesSoon, p.dead, fmt.Sprintf("%.0f time units of life", due), fmt.Sprintf("%.0f", lived), p.hello)
	case unit == long && p.fed.least == p.fed.most && math.Abs(lived/w.style.Drift-due) < meal+due/50:
		w.earn(triedStarving)
	case unit == long && w.style.Jitter > 0 && lived > due && p.lastFed == 0:
		w.doubt(ruleFoodLife, w.busy())
	}
}

// outlives reports a player that was alive at a time by which it must have starved.
func (w *world) outlives(p *player, at micros) {
	if at = min(at, p.gone.from, w.over); p.hello == nil {
		return
	}
	least, _ := w.age(&p.born, &when{from: at, to: at})
	due := float64(firstMeals+p.fed.most) * meal
	if since, _ := w.age(&when{to: p.lastFed}, &when{from: at, to: at}); least > due+meal+float64(p.rituals*wire.RitualUnits) && since > 2*meal && w.lifeKnown(p) &&
		!w.follows(outlivesFood, starvesUntold) {
		w.fail(outlivesFood, p.admission, fmt.Sprintf("%.0f time units of life", due), fmt.Sprintf("at least %.0f", least), p.hello, p.dead)
	}
}
