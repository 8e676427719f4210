package bot

import "example.com/rewind/internal/games/gal4xy/wire"

// What the expert AI thinks that things are worth, in income for one turn.
const (
	planetWorth  = 100 // Any planet, besides its income.
	stockWorth   = 0.3 // Each credit in its stock, which a capture destroys.
	exploreWorth = 200 // One unexplored sector.
	tieWorth     = 0.8 // The chance that a tie in an unexplored sector was at an enemy planet.
	lastWorth    = 2   // How much more the only planet is worth. It falls fast with more planets.
)

// How the expert AI learns.
const (
	fading      = 0.85 // The weight that what was seen keeps from one turn to the next.
	priorWeight = 2    // What it assumes at the start counts as so many sightings.
)

// mostMet is the largest enemy fleet that the expert tells apart, in ships.
const mostMet = 24

// A situation is a class of planets at which an enemy is expected to behave alike.
type situation int

const (
	noSituation   situation = iota
	ownHidden               // No enemy is known to have seen it.
	ownExposed              // An enemy has owned it or fought there.
	ownJustTaken            // It was an enemy's a turn ago.
	enemyUnknown            // Its income is not known, so neither is when it builds.
	enemyKnown              // It was the bot's, so the ships that it builds can be counted.
	enemyJustLost           // It was the bot's a turn ago.
	situations
)

// habits counts, for each situation, how often the enemy brought each number of ships.
type habits [situations][mostMet + 1]float64

// expected is what the expert assumes before it has seen anything: the chance of no enemy ship.
var expected = [situations]float64{ownHidden: 0.97, ownExposed: 0.4, ownJustTaken: 0.4, enemyUnknown: 0.4, enemyKnown: 0.8, enemyJustLost: 0.7}

// chances returns the chance of each number of enemy ships.
func (h *habits) chances(s situation) (chance [mostMet + 1]float64) {
	total, assumed := 0.0, expected[s]
	for n, seen := range h[s] {
		chance[n] = seen + priorWeight*assumed
		if total += chance[n]; n == 0 {
			assumed = (1 - assumed) * 0.7
		} else {
			assumed *= 0.3
		}
	}
	for n := range chance {
		chance[n] /= total
	}
	return chance
}

// A watch is what the expert knows and expects of one sector.
type watch struct {
	exposed bool
	wasOwn  bool
	stock   int       // Of an enemy planet whose income is known.
	pending situation // That of the last turn, if its result tells what the enemy did.
	built   int       // The ships that an enemy planet was expected to build in it.
}

// ships returns a power as a number of fighters that arrive.
func (p *plan) ships(power int) int {
	each := wire.Specs[p.Standard()].Arriving
	return (max(power, 0) + each - 1) / each
}

// learn adds the last turn's battles to the enemy's habits.
func (p *plan) learn() {
	before := p.habits
	for s := range p.habits {
		for n := range p.habits[s] {
			p.habits[s][n] *= fading
		}
	}
	for at := range wire.Sector(wire.Sectors) {
		w, m := &p.watches[at], p.memory[at]
		fought := m.fought == p.Turn
		switch seen := &p.habits[w.pending]; {
		case !fought:
			seen[0]++
		case m.unopposed: // At least one ship came, and the bot was not told how many.
			chance := before.chances(w.pending)
			for n := 1; n <= mostMet; n++ {
				seen[n] += chance[n] / (1 - chance[0])
			}
		default:
			seen[min(max(p.ships(m.met)-w.built, 0), mostMet)]++
		}
		w.exposed = w.exposed || p.Owner(at) != 0 && p.Owner(at) != p.Me || fought && p.Planets[at] != nil && m.won
	}
}

// A target is a sector with what each number of ships is worth there.
type target struct {
	at        wire.Sector
	situation situation
	worth     [mostMet + 3]float64
	ships     int
}

// next returns how many more ships add the most worth for each of them, and that worth.
func (t *target) next(spare int) (ships int, each float64) {
	for n := 1; n <= spare && t.ships+n < len(t.worth); n++ {
		if gain := (t.worth[t.ships+n] - t.worth[t.ships]) / float64(n); gain > each {
			ships, each = n, gain
		}
	}
	return ships, each
}

// contest returns a target whose prize is won if the ships sent, plus lead, are at least
// the enemy's.
func (p *plan) contest(at wire.Sector, s situation, prize float64, lead int) target {
	t := target{at: at, situation: s}
	for enemy, chance := range p.habits.chances(s) {
		for n := range t.worth {
			if n+lead >= enemy {
				t.worth[n] += chance * prize
			}
		}
	}
	return t
}

// assess rates a sector, and moves its watch on by one turn. New ships appear before
// the battles, so a planet that builds in this turn defends itself.
func (p *plan) assess(at wire.Sector, planets int) target {
	w, m, price := &p.watches[at], p.memory[at], wire.Specs[p.Standard()].Price
	wasOwn := w.wasOwn
	w.wasOwn, w.built = p.Planets[at] != nil, 0
	worth := func(stock int) float64 { return planetWorth + float64(p.income(at)) + stockWorth*float64(stock%price) }
	switch planet := p.Planets[at]; {
	case planet != nil:
		s, stock := ownHidden, planet.Stock+planet.Income
		if w.stock = 0; w.exposed && !wasOwn {
			s = ownJustTaken
		} else if w.exposed {
			s = ownExposed
		}
		return p.contest(at, s, worth(stock)*(1+lastWorth/float64(planets*planets)), stock/price)
	case p.Owner(at) != 0 && m.income > 0:
		s, stock := enemyKnown, w.stock+m.income
		if w.stock, w.built = stock%price, stock/price; wasOwn {
			s = enemyJustLost
		}
		return p.contest(at, s, worth(stock), -1-w.built)
	case p.Owner(at) != 0:
		return p.contest(at, enemyUnknown, worth(price/2), -1)
	case p.Map[at] == wire.Tied:
		return p.contest(at, enemyUnknown, tieWorth*worth(price/2), -1)
	}
	t := target{at: at}
	for n := 1; n < len(t.worth); n++ {
		t.worth[n] = exploreWorth
	}
	return t
}

// expert sends each ship where it adds the most expected worth: to guard, attack or
// explore. The chances come from what the enemy has done so far in this game.
func (p *plan) expert() {
	p.learn()
	var targets []target
	planets := len(p.own())
	for _, at := range p.shuffled(sectors(func(at wire.Sector) bool { return p.Owner(at) != 0 || !p.Explored(at) })) {
		targets = append(targets, p.assess(at, planets))
	}
	share(targets, p.count(fighters...))
	for i, t := range targets {
		if p.watches[t.at].pending = noSituation; t.ships > 0 || p.Planets[t.at] != nil {
			p.watches[t.at].pending = t.situation
		}
		targets[i].ships -= p.hold(t.at, t.ships, fighters...)
	}
	for _, t := range targets {
		p.send(t.at, t.ships, fighters...)
	}
	if enemies := p.enemies(); len(enemies) > 0 { // Ships that nothing needs attack together.
		p.send(enemies[0], p.count(fighters...), fighters...)
	}
}

// share gives out ships, each time to the target where they add the most.
func share(targets []target, spare int) {
	const negligible = 1
	for spare > 0 {
		best, ships, most := -1, 0, float64(negligible)
		for i := range targets {
			if n, each := targets[i].next(spare); each > most {
				best, ships, most = i, n, each
			}
		}
		if best < 0 {
			return
		}
		targets[best].ships += ships
		spare -= ships
	}
}
