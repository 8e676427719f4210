package bot

import "example.com/rewind/internal/games/rails/wire"

// futures is how many simulations are run to judge one decision.
const futures = 48

// The score of a future.
const (
	deathCost = 2000 // If the town had never been empty before.
	emptyCost = 6    // For each tick without people.
	headWorth = 10   // For each head of the mean population.
	// armorWorth is for each unit, on average over the ticks, that has bought a level or is saved for one.
	armorWorth = 2
)

// A run is a round trip from the town.
type run struct{ ticks, amount int }

// A region is the data that is the same in every simulation.
type region struct {
	*weather
	dialect wire.Dialect
	// runs are the best trips for each cargo and each level of train.
	runs      [wire.Storage + 1][wire.MaxLevel + 1]run
	savesFrom int
}

// A haul is a train in a simulation.
type haul struct {
	level  int
	job    wire.Kind // NoCargo for a train that is idle at home.
	amount int
	ready  int  // The tick from which it can be home.
	inside bool // It is at home, and waits for room for the rest of its load.
}

func (h *haul) atHome() bool { return h.job == wire.NoCargo || h.inside }

// A future is a simulation of the town and its trains. It leaves out the tracks, so that
// the bot can run hundreds of them before a decision.
type future struct {
	*region
	tick  int
	town  wire.Post
	hauls []haul
	spent int
}

// judge returns the mean score over many sequences of random events, and whether the town
// survived all of them. wasEmpty says that the town has had no people before.
func (f *future) judge(wasEmpty bool) (score int, safe bool) {
	// The fewer the trains, the longer a wrong choice takes to show.
	horizon := min(max(1280/len(f.hauls), 120), 400)
	hauls, safe := make([]haul, len(f.hauls)), true
	for i := range futures {
		trial := *f
		trial.hauls = append(hauls[:0], f.hauls...)
		points, died := trial.play(f.tape[i*(len(f.tape)-horizon)/futures:][:horizon])
		if score += points; died && !wasEmpty {
			score -= deathCost
		}
		safe = safe && !died
	}
	return score / futures, safe
}

// play runs the simulation with one sequence of random events. The heuristics make the decisions.
func (f *future) play(days []day) (score int, died bool) {
	t, useful := &f.town, f.owed()+reserve(len(days)/2)
	people, armor, next := 0, 0, 0
	for _, d := range days {
		if f.tick++; f.tick >= next {
			next = f.work()
		}
		f.eat()
		starved := t.Population == 0
		if d != (day{}) {
			f.suffer(d)
			next = 0
		}
		if starved || t.Population == 0 {
			score, died = score-emptyCost, true
		}
		people, armor = people+t.Population, armor+min(f.spent+t.Armor, useful)
	}
	return score + (people*headWorth+armor*armorWorth)/len(days), died
}

func (f *future) eat() {
	t := &f.town
	if t.Product < t.Population {
		t.Population--
	}
	t.Product = max(t.Product-t.Population, 0)
}

// victims is how many people hijackers of that power would kill.
func (f *future) victims(power int) int {
	if f.dialect == wire.Classic {
		power = min(power, f.town.Armor+1)
	}
	return max(power-f.town.Armor, 0)
}

func (f *future) suffer(d day) {
	t := &f.town
	t.Population = min(t.Population+int(d[refugees]), max(t.PopulationCap, t.Population))
	t.Population = max(t.Population-f.victims(int(d[hijackers])), 0)
	t.Armor, t.Product = max(t.Armor-int(d[hijackers]), 0), max(t.Product-int(d[parasites]), 0)
}

// work unloads the trains that should come in now, and sends them out again. It returns
// the next tick at which there may be more to do.
func (f *future) work() (next int) {
	home, refused := false, false
	for i := range f.hauls {
		h := &f.hauls[i]
		switch {
		case h.job == wire.NoCargo || h.ready > f.tick:
		case h.inside || h.job == wire.Storage:
			f.unload(h)
		case !refused:
			if refused = !f.welcome(h); !refused {
				f.unload(h)
			}
		}
		home = home || h.atHome()
	}
	if home {
		f.spend()
		f.sendAll()
	}
	next = f.tick + 10
	for i := range f.hauls {
		if h := &f.hauls[i]; h.job != wire.NoCargo {
			next = min(next, h.ready)
		}
	}
	return next
}

func (f *future) sendAll() {
	for i := range f.hauls {
		if h := &f.hauls[i]; h.job == wire.NoCargo {
			job := f.choose()
			f.send(h, job, f.runs[job][h.level])
		}
	}
}

func (f *future) send(h *haul, job wire.Kind, r run) {
	if r.amount > 0 {
		h.job, h.amount, h.ready, h.inside = job, r.amount, f.tick+r.ticks, false
	}
}

func (f *future) unload(h *haul) {
	stock, capacity := f.town.Stock(h.job)
	given := min(h.amount, max(capacity-*stock, 0))
	*stock, h.amount = *stock+given, h.amount-given
	if h.inside = h.amount > 0 && f.dialect == wire.Classic; !h.inside {
		h.job, h.amount = wire.NoCargo, 0
	}
}
