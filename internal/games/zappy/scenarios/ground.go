package scenarios

import (
	"fmt"
	"slices"
	"time"

	"example.com/rewind/internal/games/zappy/wire"
)

var atStart = ruleCase{"refill-period", "the map has resources at the start"}

func groundExperiments() []experiment {
	needs, asked := and(canPlay, survivesGUI), of(asksMsz, asksMct, asksBct)
	return []experiment{
		{name: "still", cases: of(keepsPut), needs: needs, after: asked, setup: setup{speed: calmSpeed}, run: tryStillGround},
		{name: "shares", cases: of(shares, spread, atStart), needs: needs, after: and(asked, keepsPut), setup: setup{width: 20, height: 20, speed: crawl}, owned: true, run: tryShares},
		{name: "refills", cases: of(refilling), needs: and(canPlay, turnCost), after: and(knowsItems, atStart), setup: setup{speed: 2 * slowSpeed}, run: tryRefills},
	}
}

// census returns the whole map as the server names its tiles, from any source that gives it.
func (t *trial) census() chart {
	sources := t.sources()
	if len(sources) == 0 {
		t.need(asksMct, asksBct)
		t.giveUp(noRepeat, "The server does not tell a GUI what lies on the map.")
	}
	t.gui.sync()
	found := t.query(sources[len(sources)-1])
	if found == nil {
		t.giveUp(repeatSlower, "The server did not send all the tiles.")
	}
	return found
}

// tryStillGround learns what refills do to a map on which nobody plays.
func tryStillGround(t *trial) {
	g := t.watch()
	greets := false
	t.read(func() { greets = len(g.tiles) == t.size.Area() })
	t.learn(func(p *profile) { p.greetsMap = greets })
	t.join(1) // The clock of some servers stands still until a player comes.
	t.pass(2 * wire.RefillUnits)
	before := t.census()
	t.pass(2 * wire.RefillUnits)
	after := t.census()
	totals := after.totals()
	if earlier := before.totals(); totals.Sum() > earlier.Sum() {
		t.learn(func(p *profile) { p.grows = true })
	}
	for i := range t.size.Area() {
		at := t.size.Point(i)
		f := fault{what: "items vanish from a tile though nobody takes them", expected: "at least " + describe(before[at].stock), found: after[at].quoted()}
		if !t.judge(keepsPut, after[at].stock.Covers(before[at].stock), f, before[at].line, after[at].line) {
			return
		}
	}
}

func tryShares(t *trial) {
	t.watch()
	found := t.census()
	first, totals, want := found[wire.Point{}].line, found.totals(), t.size.Share()
	if t.inUnits(first.at) > wire.RefillUnits/2 {
		t.postpone(atStart, repeatSlower, "The machine was so busy that a refill may have come before the first look at the map.")
	}
	if !t.judge(atStart, totals != wire.Stock{}, fault{what: "the map is bare at the start", expected: describe(want), found: "no item"}, first) {
		t.join(0)
		t.pass(wire.RefillUnits + 2)
		found = t.census()
		if totals = found.totals(); totals == (wire.Stock{}) {
			t.stop(blockedBy(atStart.rule, "the map is bare at the start"), noRepeat)
		}
	}
	// Where each refill adds a whole share, the first may come at once.
	times := int32(1)
	if t.known.grows {
		times = min(max(totals[wire.Food]/want[wire.Food], 1), 2+int32(t.inUnits(t.now()))/wire.RefillUnits)
	}
	fits := true
	for r, n := range totals {
		// Every share of this map is a whole number, which a product of floats may miss by one.
		fits = fits && n >= times*(want[r]-1) && n <= times*(want[r]+1)
	}
	t.judge(shares, fits, fault{what: "the map does not hold each resource's share", expected: describe(want), found: describe(totals)}, first)

	var quarters [4]int32
	occupied := 0
	for at, tile := range found {
		quarters[2*at.X/t.size.Width+2*(2*at.Y/t.size.Height)] += tile.stock.Sum()
		if tile.stock.Sum() > 0 {
			occupied++
		}
	}
	// Random placing gives each quarter 25% of the items, and fills seven tiles in ten.
	f := fault{what: "resources are not spread over the map", expected: "items all over it", found: fmt.Sprintf("items on %d of %d tiles, and %v in its quarters", occupied, t.size.Area(), quarters)}
	t.judge(spread, 10*slices.Min(quarters[:]) >= totals.Sum() && 3*int32(occupied) >= min(int32(t.size.Area()), totals.Sum()), f, first) //nolint:gosec // The map is small.
}

// A refill is when one was seen: after the start of one survey, and before the end of the next.
type refill struct {
	from, to time.Duration
	line     line
}

// nextRefill surveys the map until some tile has gained an item, for at most so many of the ruler's units.
func (t *trial) nextRefill(r *ruler, before chart, units float64) (refill, bool) {
	start := t.now()
	for from := before[wire.Point{}].at; r.units(start, t.now()) < units; {
		t.sleep(t.units(1))
		asked := t.now()
		after := t.census()
		for at, tile := range after {
			if !before[at].stock.Covers(tile.stock) {
				return refill{from, t.now(), tile.line}, true
			}
		}
		before, from = after, asked
	}
	return refill{}, false
}

// tryRefills has one food taken just after each refill, so that the next has something to add.
func tryRefills(t *trial) {
	const takers, slack = 3, 6
	t.avoid(takeRemoves)
	players := t.gather(0, 0, 0, 1)
	t.together(players[:takers], func(_ int, p *player) { p.seek(only(wire.Food, 1)) })
	r := t.newRuler(players[takers])
	var refills []refill
	for _, p := range players[:takers] {
		before := t.census()
		sent := p.send("Take food")
		next, came := t.nextRefill(r, before, 4*wire.RefillUnits)
		if take := p.await(sent); !came && !take.ok() {
			t.giveUp(repeatSame, "A player could not take the food that the experiment needs.")
		} else if !came && before.totals()[wire.Food] > t.size.Share()[wire.Food] {
			t.giveUp(noRepeat, "The map has more than its share of food, so no refill is due.")
		} else if !came && t.census().totals()[wire.Food] >= before.totals()[wire.Food] {
			t.giveUp(repeatSlower, "Food came back to the tile that it was taken from, too soon to be timed.")
		} else if !came {
			t.fatal(refilling, fault{what: "food that was taken does not come back", expected: "a refill within 20 time units", found: "none in 80"}, sent, take.line)
		}
		refills = append(refills, next)
	}
	// A Take that came late makes a gap of two periods, so the shorter gap counts.
	first, second := refills[0], refills[1]
	if refills[2].to-refills[1].from < second.to-first.from {
		first, second = refills[1], refills[2]
	}
	r.catchUp()
	t.judgeSpan(refilling, "the time between two refills", wire.RefillUnits, slack, span{wall: t.inUnits(second.to - first.from), own: r.units(first.to, second.from)}, first.line, second.line)
}
