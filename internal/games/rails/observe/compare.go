package observe

import (
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
)

// A mask marks the values in which a reply may differ from a simulation.
type mask struct {
	// These raced with the reply.
	ordered           map[int]bool // Trains.
	upgraded, reading map[int]bool // Seats.
	// These depend on orders that were not seen.
	blind map[int]bool // Trains.
	posts map[int]bool // Markets and storages, and the cargo of the trains there.
	towns map[int]bool // Seats.
}

func set(m *map[int]bool, key int) {
	if *m == nil {
		*m = map[int]bool{}
	}
	(*m)[key] = true
}

func (v *review) mask(h *simulation) (m mask) {
	for _, x := range v.races {
		switch x.action {
		case wire.ActMove:
			set(&m.ordered, x.train)
		case wire.ActUpgrade:
			set(&m.upgraded, x.seat)
		default:
			set(&m.reading, x.seat)
		}
	}
	for _, seat := range v.unknownSeats {
		set(&m.towns, seat)
	}
	if !v.unsure(h) {
		return m
	}
	r := h.room
	visits := func(t *wire.Train) {
		if l := r.Map.Line(t.Line); l != nil && h.ticks > 0 && r.PostAt(l.PointAt(t.Position)) != nil {
			set(&m.posts, r.PostAt(l.PointAt(t.Position)).ID)
		}
	}
	for i := range v.seen.Trains {
		t := &v.seen.Trains[i]
		model := r.Train(t.ID)
		if model == nil {
			continue
		}
		rammed := slices.ContainsFunc(t.Events, func(e wire.Event) bool {
			return e.Topic == wire.Crash && e.Tick > v.newest && r.Train(e.Value) != nil && r.Train(e.Value).Unsure
		})
		if model.Unsure || rammed || m.reading[model.Seat] && h.ticks > 0 {
			set(&m.blind, t.ID)
			set(&m.towns, model.Seat)
			visits(t)
			visits(&model.Train)
		}
	}
	return m
}

func mismatch[T comparable](rule, what string, expected, found T) *Verdict {
	if expected == found {
		return nil
	}
	v := &Verdict{Rule: rule, Expected: fmt.Sprint(expected), Found: fmt.Sprint(found)}
	v.Text = fmt.Sprintf("%s is %s, not %s", what, v.Found, v.Expected)
	return v
}

// A measure is one number that both the model and the server give.
type measure struct {
	rule, name      string
	expected, found int
}

func firstMismatch(item string, id int, measures ...measure) *Verdict {
	for _, m := range measures {
		if m.expected != m.found {
			return mismatch(m.rule, fmt.Sprintf("the %s of %s %d", m.name, item, id), m.expected, m.found)
		}
	}
	return nil
}

// differ returns the first cause of the difference between a simulation and the reply, or
// nil. It looks in the order of a tick, so causes come before effects.
func (v *review) differ(h *simulation) *Verdict {
	for i := range h.results {
		if h.results[i].Text != "" {
			return &h.results[i]
		}
	}
	m, r := v.mask(h), h.room
	if fault := v.differInventory(r); fault != nil {
		return fault
	}
	for _, look := range []func(*simulation, *mask, *rules.Train, *wire.Train) *Verdict{v.differPlace, v.differCargo} {
		for i := range r.Trains {
			if fault := look(h, &m, &r.Trains[i], &v.seen.Trains[i]); fault != nil {
				return fault
			}
		}
	}
	for i := range r.Posts {
		if fault := v.differPost(h, &m, &r.Posts[i].Post, &v.seen.Posts[i]); fault != nil {
			return fault
		}
	}
	return v.differRecords(h, &m)
}

// differInventory checks that the reply has the simulation's posts and trains, in
// the same places of its lists. Trains that have joined since may follow.
func (v *review) differInventory(r *rules.Room) *Verdict {
	if len(v.seen.Posts) != len(r.Posts) || len(v.seen.Trains) < len(r.Trains) {
		return mismatch("json-layer-1", "the number of posts and trains",
			fmt.Sprint(len(r.Posts), " and ", len(r.Trains)), fmt.Sprint(len(v.seen.Posts), " and ", len(v.seen.Trains)))
	}
	for i, p := range r.Posts {
		if found := &v.seen.Posts[i]; found.ID != p.ID || found.Point != p.Point || found.Kind != p.Kind || p.Owner != "" && found.Owner != p.Owner {
			return &Verdict{Rule: "json-layer-1", Text: fmt.Sprintf("post %d has changed its id, point, type or owner", p.ID)}
		}
	}
	for i, t := range r.Trains {
		if found := &v.seen.Trains[i]; found.ID != t.ID || found.Owner != t.Owner {
			return &Verdict{Rule: "json-layer-1", Text: fmt.Sprintf("train %d has changed its id or owner", t.ID)}
		}
	}
	return nil
}

// last returns the latest event of these kinds that is about one train or post.
func last(events []game.Event, arg, id int, kinds ...string) *game.Event {
	for i := len(events) - 1; i >= 0; i-- {
		if e := &events[i]; int(e.Args[arg]) == id && slices.Contains(kinds, e.Kind) {
			return e
		}
	}
	return nil
}

var (
	crashRules = [...]string{rules.AtPoint: "crash-point", rules.OnLine: "crash-line", rules.Swapped: "crash-swap"}
	moveRules  = [...]string{
		rules.Stopped: "move-stop", rules.RollsOn: "move-stop", rules.Started: "move-resume", rules.Reversed: "move-reverse",
		rules.KeepsOn: "move-reverse", rules.Entered: "move-at-point", rules.Queued: "move-queue",
	}
)

func course(t *wire.Train) string {
	return fmt.Sprintf("on line %d at position %d with speed %d", t.Line, t.Position, t.Speed)
}

// samePlace reports whether two trains differ by no more than a MOVE can change.
func samePlace(m *wire.Map, a, b *wire.Train) bool {
	if a.Line == b.Line || m.Line(b.Line) == nil {
		return a.Line == b.Line && a.Position == b.Position
	}
	point := m.Line(a.Line).PointAt(a.Position)
	return point != 0 && point == m.Line(b.Line).PointAt(b.Position)
}

func (v *review) differPlace(h *simulation, m *mask, t *rules.Train, found *wire.Train) *Verdict {
	switch {
	case t.Unsure && !v.near(h, t, found):
		return mismatch("move-advance", fmt.Sprint("train ", t.ID), "within a step of where it was, "+course(&t.Train), course(found))
	case m.blind[t.ID] || m.ordered[t.ID] && samePlace(h.room.Map, &t.Train, found):
		return nil
	case t.Line == found.Line && t.Position == found.Position && t.Speed == found.Speed && t.Cooldown == found.Cooldown:
		return nil
	}
	crash := last(h.out.Events, 0, t.ID, rules.EventCrash)
	if crash == nil {
		crash = last(h.out.Events, 1, t.ID, rules.EventCrash)
	}
	crashed := slices.ContainsFunc(found.Events, func(e wire.Event) bool { return e.Topic == wire.Crash && e.Tick > v.newest })
	order, rule := last(h.orders, 0, t.ID, rules.EventMove), "move-advance"
	switch {
	case crash != nil && !crashed && found.Cooldown == 0:
		return &Verdict{Rule: crashRules[crash.Args[2]], Text: fmt.Sprintf("train %d is %s, but by the rules %s", t.ID, course(found), crash.Text)}
	case crash != nil:
		rule = "crash-effect"
	case crashed:
		if rule = "crash-line"; h.room.PointOf(t) != 0 {
			rule = "crash-point"
		}
		return &Verdict{Rule: rule, Text: fmt.Sprintf("train %d crashed, but it should be %s and unharmed", t.ID, course(&t.Train))}
	case t.Cooldown != found.Cooldown:
		rule = "crash-cooldown"
	case last(h.out.Events, 0, t.ID, rules.EventSwitch, rules.EventHalt) != nil:
		rule = "move-arrive"
	case order != nil && (h.ticks == 0 || t.Line != found.Line || t.Speed != found.Speed):
		rule = moveRules[order.Args[3]]
	}
	if fault := mismatch(rule, fmt.Sprint("train ", t.ID), course(&t.Train), course(found)); fault != nil {
		return fault
	}
	return firstMismatch("train", t.ID, measure{rule, "cooldown", t.Cooldown, found.Cooldown})
}

// near reports whether a train whose orders are not known can have got to where it is.
func (v *review) near(h *simulation, t *rules.Train, found *wire.Train) bool {
	r := h.room
	from, to := r.Map.Line(t.Line), r.Map.Line(found.Line)
	if to == nil || h.ticks > 1 || to.PointAt(found.Position) == r.Home(t.Seat).Point {
		return to != nil
	}
	// Any one step lies on one line, which each end is on or touches.
	position := func(on, own *wire.Line, at int) (int, bool) {
		if on == own {
			return at, true
		}
		return on.PositionOf(own.PointAt(at))
	}
	for i := range r.Map.Lines {
		l := &r.Map.Lines[i]
		a, starts := position(l, from, t.Position)
		if b, ends := position(l, to, found.Position); starts && ends && (max(a-b, b-a) <= h.ticks || l.From == l.To) {
			return true
		}
	}
	return false
}

func (v *review) differCargo(h *simulation, m *mask, t *rules.Train, found *wire.Train) *Verdict {
	if m.blind[t.ID] || m.upgraded[t.Seat] || slices.Contains(v.unknownSeats, t.Seat) && t.Level != found.Level {
		return nil
	}
	fault := firstMismatch("train", t.ID, measure{"upgrade-effect", "level", t.Level, found.Level},
		measure{"levels-train", "capacity", t.GoodsCap, found.GoodsCap}, measure{"levels-train", "next price", t.Price, found.Price},
		measure{"levels-train", "fuel capacity", t.FuelCap, found.FuelCap}, measure{"fuel-inert", "fuel", t.Fuel, found.Fuel})
	post, rule := h.room.PostAt(h.room.PointOf(t)), "load"
	switch {
	case fault != nil || post != nil && post.Kind != wire.Town && m.posts[post.ID]:
		return fault
	case t.Cooldown > 0:
		rule = "crash-effect"
	case last(h.out.Events, 0, t.ID, rules.EventSpill) != nil || post != nil && post.Kind == wire.Town && t.Goods > 0 && post.Owner == t.Owner:
		rule = "unload-rest"
	case post != nil && post.Kind == wire.Town:
		rule = "unload"
	}
	return firstMismatch("train", t.ID,
		measure{rule, "cargo", t.Goods, found.Goods}, measure{rule, "type of cargo", int(t.Cargo), int(found.Cargo)})
}

// tickRules gives the rule behind each kind of event of a tick or an upgrade.
var tickRules = map[string]string{
	rules.EventSwitch: "move-arrive", rules.EventHalt: "move-arrive", rules.EventLoad: "load", rules.EventUnload: "unload",
	rules.EventSpill: "unload-rest", rules.EventRefugees: "event-refugees", rules.EventHijackers: "event-bandits",
	rules.EventKilled: "event-bandits", rules.EventParasites: "event-parasites", rules.EventFamine: "town-eat",
	rules.EventTownLevel: "upgrade-effect", rules.EventTrainLevel: "upgrade-effect",
}

func (v *review) differPost(h *simulation, m *mask, p, found *wire.Post) *Verdict {
	seat := h.room.SeatOf(p.Owner)
	if m.towns[seat] || m.upgraded[seat] || p.Kind != wire.Town && m.posts[p.ID] || p.Owner != found.Owner {
		return nil
	}
	// Report the rule of the rarest event that changed the number.
	blame := func(fallback string, cargo wire.Kind, hazards ...string) string {
		if e := last(h.out.Events, 0, p.ID, hazards...); e != nil {
			return tickRules[e.Kind]
		}
		if e := last(h.out.Events, 1, p.ID, rules.EventLoad, rules.EventUnload); e != nil && wire.Kind(e.Args[3]) == cargo {
			return tickRules[e.Kind]
		}
		return fallback
	}
	if p.Product == found.Product && p.Armor == found.Armor && p.Population == found.Population {
		blame = func(string, wire.Kind, ...string) string { return "" }
	}
	product, armor, capacity := "post-refill", "post-refill", "post-refill"
	if p.Kind == wire.Town {
		product, armor, capacity = "town-eat", "tick-order", "levels-town"
		if slices.ContainsFunc(v.log, func(e entry) bool { return e.Action == wire.ActUpgrade && e.seat == seat }) {
			armor = "upgrade-effect"
		}
	}
	return firstMismatch(p.Kind.String(), p.ID, measure{"upgrade-effect", "level", p.Level, found.Level},
		measure{capacity, "population capacity", p.PopulationCap, found.PopulationCap},
		measure{capacity, "product capacity", p.ProductCap, found.ProductCap}, measure{capacity, "armor capacity", p.ArmorCap, found.ArmorCap},
		measure{capacity, "next price", p.Price, found.Price}, measure{capacity, "crash penalty", p.Penalty, found.Penalty},
		measure{capacity, "replenishment", p.Refill, found.Refill},
		measure{blame("town-eat", wire.NoCargo, rules.EventRefugees, rules.EventKilled), "population", p.Population, found.Population},
		measure{blame(product, wire.Market, rules.EventParasites), "product", p.Product, found.Product},
		measure{blame(armor, wire.Storage, rules.EventHijackers), "armor", p.Armor, found.Armor})
}

// differRecords compares event lists and ratings.
func (v *review) differRecords(h *simulation, m *mask) *Verdict {
	r := h.room
	for i := range r.Trains {
		if t := &r.Trains[i]; !m.blind[t.ID] && !m.reading[t.Seat] && !slices.Contains(v.unknownSeats, t.Seat) {
			if fault := v.differEvents("train", t.ID, t.Events, v.seen.Trains[i].Events); fault != nil {
				return fault
			}
		}
	}
	for seat := range r.Seats {
		if m.towns[seat] {
			continue
		}
		town := r.Home(seat)
		found := wire.Find(v.seen.Posts, town.ID, func(p *wire.Post) int { return p.ID })
		if fault := v.differEvents("town", town.ID, town.Events, found.Events); fault != nil && !m.reading[seat] {
			return fault
		}
		rating := r.Seats[seat].Rating
		if r.Dialect != wire.Final {
			rating = r.Worth(seat)
		}
		if row := v.ratingOf(&r.Seats[seat]); row != nil && row.Value != rating && !m.upgraded[seat] {
			return mismatch("rating-formula", "the rating of "+r.Seats[seat].Name, rating, row.Value)
		} else if row == nil && r.Dialect != wire.Classic {
			return &Verdict{Rule: "json-rating", Text: "the rating table lacks " + r.Seats[seat].Name}
		}
	}
	return nil
}

var topicRules = [wire.Topics]string{
	wire.Crash: "crash-effect", wire.Bandits: "event-roll", wire.Parasites: "event-roll", wire.Refugees: "event-roll",
	wire.FullProduct: "unload-overflow", wire.FullArmor: "unload-overflow", wire.FullPopulation: "event-refugees",
	wire.LackProduct: "town-eat", wire.LackArmor: "town-eat", wire.GameOver: "town-eat",
}

func (v *review) differEvents(item string, id int, expected, found []wire.Event) *Verdict {
	if len(expected) >= rules.MaxEvents { // Other servers keep more than we do.
		found = found[max(len(found)-len(expected), 0):]
	}
	if slices.Equal(expected, found) {
		return nil
	}
	rule := "event-clear"
	for _, e := range slices.Concat(expected, found) {
		if slices.Contains(expected, e) != slices.Contains(found, e) && e.Tick > v.base.Tick {
			rule = topicRules[e.Topic]
		}
	}
	return mismatch(rule, fmt.Sprintf("the event list of %s %d", item, id), fmt.Sprint(expected), fmt.Sprint(found))
}

// approve counts the rules that a confirmed simulation exercised.
func (v *review) approve(h *simulation) {
	v.judgeHazards()
	if v.judge == nil {
		return
	}
	m := v.mask(h)
	for _, result := range h.results {
		v.tell(result)
	}
	for _, e := range slices.Concat(h.orders, h.out.Events) {
		if v.approveEvent(e, &m); e.Kind == rules.EventSwitch && slices.Contains(h.shaken, int(e.Args[0])) {
			v.pass("wire-refusal-pure")
		}
	}
	for _, t := range h.room.Trains {
		if t.Speed != 0 && h.ticks > 0 {
			v.pass("move-advance")
		}
		if h.ticks > 0 && t.FuelCap > 0 && !t.Unsure {
			v.pass("fuel-inert")
		}
	}
	if !m.towns[v.reader] {
		v.pass("rating-formula")
		if town := h.room.Home(v.reader); len(town.Events) > 0 {
			v.pass("event-clear")
			if slices.ContainsFunc(town.Events, func(e wire.Event) bool { return topicRules[e.Topic] == "unload-overflow" }) {
				v.pass("unload-overflow")
			}
		}
	}
	if v.sized && h.ticks > 0 && len(v.seen.Ratings) < v.room.Size {
		v.fault("game-state-guard", "a tick ran with %d of %d players", len(v.seen.Ratings), v.room.Size)
		v.room.Size = len(v.room.Seats)
	}
}

func (v *review) approveEvent(e game.Event, m *mask) {
	switch e.Kind {
	case rules.EventTick:
		for _, rule := range [...]string{"tick-order", "turn-reply", "post-refill", "town-eat"} {
			v.pass(rule)
		}
	case rules.EventMove:
		v.pass(moveRules[e.Args[3]])
	case rules.EventCrash:
		if !m.blind[int(e.Args[0])] {
			v.pass(crashRules[e.Args[2]])
			v.pass("crash-effect")
		}
	case rules.EventTownLevel:
		v.pass("levels-town")
		v.pass("upgrade-effect")
	case rules.EventTrainLevel:
		v.pass("levels-train")
		v.pass("upgrade-effect")
	default:
		if e.Player == v.room.Seats[v.reader].Player && !m.towns[v.reader] || len(m.blind) == 0 {
			v.pass(tickRules[e.Kind])
		}
	}
}

// judgeHazards checks the cooldown in the rule event-roll. Chances and powers are a server's own settings.
func (v *review) judgeHazards() {
	for _, e := range v.struck {
		for h := range rules.Hazards {
			if h.Topic() != e.Topic {
				continue
			}
			if again := v.rested[h]; e.Tick < again {
				v.fault("event-roll", "%s came at tick %d, but their cooldown lasts until tick %d", h, e.Tick, again)
			} else {
				v.pass("event-roll")
			}
			v.rested[h] = min(e.Tick, rules.MaxTicks) + rules.CooldownPerPower*min(e.Value, rules.MaxPower)
		}
	}
}

// judgeTables checks a room's first reply against the level tables. Later replies are
// checked against that first one.
func (v *review) judgeTables() {
	var town, train *Verdict
	for _, p := range v.seen.Posts {
		if want := p; p.Kind == wire.Town && town == nil {
			v.hints.Dialect.FitTown(&want, p.Level)
			town = mismatch("levels-town", fmt.Sprintf("town %d's row of capacities, crash penalty and price", p.ID),
				[...]int{want.PopulationCap, want.ProductCap, want.ArmorCap, want.Penalty, want.Price},
				[...]int{p.PopulationCap, p.ProductCap, p.ArmorCap, p.Penalty, p.Price})
		}
	}
	for _, t := range v.seen.Trains {
		if want := t; train == nil {
			v.hints.Dialect.FitTrain(&want, t.Level)
			train = mismatch("levels-train", fmt.Sprintf("train %d's row of capacities and price", t.ID),
				[...]int{want.GoodsCap, want.FuelCap, want.Price}, [...]int{t.GoodsCap, t.FuelCap, t.Price})
		}
	}
	for i, fault := range [...]*Verdict{town, train} {
		if fault == nil {
			v.pass([...]string{"levels-town", "levels-train"}[i])
			continue
		}
		fault.Source = v.At
		v.tell(*fault)
	}
}
