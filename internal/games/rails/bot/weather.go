package bot

import (
	"math/rand/v2"

	"example.com/rewind/internal/games/rails/wire"
)

const (
	wave         = 3 // The greatest power of a random event, by default.
	restPerPower = 5 // Ticks without an event, after one, for each unit of its power.
	// trust is how many ticks of experience the dialect's default odds are worth.
	trust = 200
	// tapeTicks is how many ticks of random events are generated at one time.
	tapeTicks = 1 << 13
	// redrawEvery is the number of ticks after which they are generated again.
	redrawEvery = 50
)

// The random events.
const (
	refugees = iota
	hijackers
	parasites
	hazards
)

// A hazard is what the bot has seen of one random event.
type hazard struct {
	usual       int // Its default chance, in percent.
	times, open int // How often it struck, and in how many ticks it could have.
	power       int // The greatest so far.
	rest        int // Ticks until it can strike again.
}

// chance is a probability, in units of 1/10,000.
func (h *hazard) chance() int {
	return (100*h.usual*trust + 10000*h.times) / (trust + max(h.open, h.times))
}

// A day is the power of each event in one tick.
type day [hazards]int16

// weather estimates the odds of the random events, and generates sequences of them for the simulations.
type weather struct {
	hazards [hazards]hazard
	random  *rand.Rand
	tape    []day
	ticks   int
	// lives caches the results of life, plus one, by population and product.
	lives [41][512]int16
}

func newWeather(d wire.Dialect, random *rand.Rand) *weather {
	w := &weather{random: random, tape: make([]day, tapeTicks)}
	for h, usual := range [hazards]int{[...]int{wire.Classic: 5, wire.Contest: 1, wire.Final: 10}[d], 20, 20} {
		w.hazards[h] = hazard{usual: usual, power: wave}
	}
	return w
}

// observe takes in the town's events of one tick.
func (w *weather) observe(events []wire.Event) {
	for i, topic := range [hazards]wire.Topic{wire.Refugees, wire.Bandits, wire.Parasites} {
		h := &w.hazards[i]
		if h.rest = max(h.rest-1, 0); h.rest == 0 {
			h.open++
		}
		for _, e := range events {
			if power := min(max(e.Value, 1), 1000); e.Topic == topic {
				h.times, h.power, h.rest = h.times+1, max(h.power, power), restPerPower*power
			}
		}
	}
	if w.ticks%redrawEvery == 0 {
		w.draw()
	}
	w.ticks++
}

func (w *weather) draw() {
	clear(w.tape)
	clear(w.lives[:])
	for i := range w.hazards {
		h := &w.hazards[i]
		chance := h.chance()
		for tick := 0; tick < len(w.tape); tick++ {
			if w.random.IntN(10000) < chance {
				power := 1 + w.random.IntN(h.power)
				w.tape[tick][i] = int16(power)
				tick += restPerPower*power - 1
			}
		}
	}
}

// rate is the mean power of an event in a thousand ticks.
func (w *weather) rate(i int) int {
	h := &w.hazards[i]
	twice, chance := 1+h.power, h.chance()
	return int(1000 * int64(twice*chance) / int64(20000+(restPerPower*twice-2)*chance))
}

// life is how many ticks a town lasts with no delivery, if a refugee comes at
// once and then half as many again as usual.
func (w *weather) life(population, product int) int {
	population, product = min(max(population, 1), len(w.lives)-1), max(product, 0)
	if product >= len(w.lives[0]) {
		return w.estimate(population, product)
	}
	known := &w.lives[population][product]
	if *known == 0 {
		*known = int16(w.estimate(population, product) + 1)
	}
	return int(*known) - 1
}

// estimate counts in thousandths.
func (w *weather) estimate(population, product int) int {
	const longEnough = 400
	growth, waste := w.rate(refugees)*3/2, w.rate(parasites)
	people, stock := 1000*(population+1), 1000*min(product, 100_000)
	ticks := 0
	for ; stock >= people && ticks < longEnough; ticks++ {
		stock, people = stock-people-waste, people+growth
	}
	return min(ticks+people/1000, product/population+population) - 1
}
