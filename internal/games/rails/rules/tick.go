package rules

import (
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails/wire"
)

// CooldownPerPower is how many ticks a hazard rests for each unit of its power.
const CooldownPerPower = 5

// A place is where a train has advanced to, in one tick.
type place struct {
	train          *Train
	line           *wire.Line
	before, point  int
	moved, exposed bool // Exposed: not in a town.
}

// A Collision is the way in which two trains met.
type Collision int32

// The collisions.
const (
	Unseen  Collision = iota // The traffic tells only that they did.
	AtPoint                  // crash-point
	OnLine                   // crash-line
	Swapped                  // crash-swap
)

// Advance begins a tick: steps 1 to 6 of tick-order. [Room.Strike] is step 7
// and [Room.Settle] step 8.
func (r *Room) Advance(out *game.Output) {
	r.Tick++
	r.emit(out, EventTick, -1, game.Routine, game.Place{}, r.Tick)
	for h := range r.Cooldowns {
		r.Cooldowns[h] = max(r.Cooldowns[h]-1, 0)
	}
	for i := range r.Posts {
		if p := &r.Posts[i]; p.Kind != wire.Town {
			stock, capacity := p.Stock(p.Kind)
			*stock = min(*stock+p.Refill, capacity)
		}
	}
	r.moveTrains()
	r.crashTrains(out)
	for _, at := range r.places {
		if point := r.PointOf(at.train); point != 0 {
			r.trade(at.train, point, out)
			r.arrive(at.train, point, out)
		}
	}
	for seat := range r.Seats {
		r.eat(seat, out)
	}
}

func (r *Room) moveTrains() {
	r.places = r.places[:0]
	for i := range r.Trains {
		t := &r.Trains[i]
		if t.Cooldown = max(t.Cooldown-1, 0); t.Unsure {
			continue
		}
		at := place{train: t, line: r.Map.Line(t.Line), before: t.Position}
		t.Position = min(max(t.Position+t.Speed, 0), at.line.Length)
		at.point, at.moved = at.line.PointAt(t.Position), t.Position != at.before
		post := r.PostAt(at.point)
		at.exposed = post == nil || post.Kind != wire.Town
		r.places = append(r.places, at)
	}
}

func collide(a, b *place) (Collision, bool) {
	switch {
	case a.point != 0 && a.point == b.point:
		return AtPoint, a.exposed
	case a.line != b.line:
		return 0, false
	case a.train.Position == b.train.Position:
		return OnLine, true
	}
	return Swapped, a.train.Position == b.before && b.train.Position == a.before
}

// crashTrains finds every pair before it sends any train home (crash-effect).
func (r *Room) crashTrains(out *game.Output) {
	var pairs [][2]*Train
	for i := range r.places {
		a := &r.places[i]
		if !a.exposed && !a.moved {
			continue
		}
		for j := i + 1; j < len(r.places); j++ {
			b := &r.places[j]
			if how, crashed := collide(a, b); crashed {
				pairs = append(pairs, [2]*Train{a.train, b.train})
				r.EmitCrash(out, a.train, b.train, how)
			}
		}
	}
	for _, pair := range pairs {
		for i, t := range pair {
			r.park(t)
			t.Goods, t.Cargo, t.Cooldown = 0, wire.NoCargo, r.Home(t.Seat).Penalty
			r.note(&t.Events, &t.Recent, wire.Crash, pair[1-i].ID)
		}
	}
}

// EmitCrash reports a crash while both trains are still where they met.
func (r *Room) EmitCrash(out *game.Output, a, b *Train, how Collision) {
	if out.Mute {
		return
	}
	text, place := fmt.Sprintf("trains %d and %d crashed", a.ID, b.ID), game.Place{}
	switch how {
	case Swapped:
		text += fmt.Sprintf(" head-on on line %d", a.Line)
	case AtPoint, OnLine:
		text += " " + r.Where(a)
	default:
	}
	if how != Unseen {
		place = r.TrainPlace(a)
	}
	for _, t := range [...]*Train{a, b} {
		if t.Goods > 0 {
			text += fmt.Sprintf("; train %d lost %d %s", t.ID, t.Goods, t.Cargo.Goods())
		}
	}
	r.emit(out, EventCrash, a.Seat, game.Setback, place, a.ID, b.ID, int(how), a.Goods+b.Goods)
	e := &out.Events[len(out.Events)-1]
	e.Other, e.Text = r.Seats[b.Seat].Player, text
}

// note adds an event of this tick to a town's or a train's lists.
func (r *Room) note(unread, recent *[]wire.Event, topic wire.Topic, value int) {
	e := wire.Event{Topic: topic, Tick: r.Tick, Value: value}
	if r.Dialect != wire.Final {
		*unread = newest(append(*unread, e), MaxEvents)
		return
	}
	*unread, *recent = newest(append(*unread, e), FinalEvents), newest(append(*recent, e), FinalEvents)
}

func (r *Room) noteTown(p *Post, topic wire.Topic, value int) {
	r.note(&p.Events, &p.Recent, topic, value)
}

func newest(events []wire.Event, n int) []wire.Event { return events[max(len(events)-n, 0):] }

func (r *Room) trade(t *Train, point int, out *game.Output) {
	switch post := r.PostAt(point); {
	case post == nil:
	case post.ID == r.Seats[t.Seat].Town:
		r.unload(t, post, out)
	case post.Kind != wire.Town && (t.Cargo == wire.NoCargo || t.Cargo == post.Kind):
		stock, _ := post.Stock(post.Kind)
		taken := max(min(t.GoodsCap-t.Goods, *stock), 0)
		*stock, t.Goods, t.Cargo = *stock-taken, t.Goods+taken, post.Kind
		if taken > 0 {
			r.emitTrain(out, EventLoad, t, post.ID, taken, int(t.Cargo))
		}
	}
}

func (r *Room) unload(t *Train, town *Post, out *game.Output) {
	if t.Fuel = t.FuelCap; t.Cargo == wire.NoCargo {
		return
	}
	stock, capacity := town.Stock(t.Cargo)
	given := max(min(t.Goods, capacity-*stock), 0)
	*stock, t.Goods = *stock+given, t.Goods-given
	if given > 0 {
		r.emitTrain(out, EventUnload, t, town.ID, given, int(t.Cargo))
	}
	if *stock >= capacity {
		full := wire.FullProduct
		if t.Cargo == wire.Storage {
			full = wire.FullArmor
		}
		r.noteTown(town, full, *stock)
	}
	if t.Goods > 0 && r.Dialect != wire.Classic {
		r.emitTrain(out, EventSpill, t, town.ID, t.Goods, int(t.Cargo))
		t.Goods = 0
	}
	if t.Goods == 0 {
		t.Cargo = wire.NoCargo
	}
}

// arrive implements the rule move-arrive.
func (r *Room) arrive(t *Train, point int, out *game.Output) {
	if t.NextLine == 0 {
		if t.Speed != 0 {
			t.Speed = 0
			r.emitTrain(out, EventHalt, t, point)
		}
		return
	}
	t.Line, t.Position, t.Speed = t.NextLine, 0, t.NextSpeed
	if t.NextLine, t.NextSpeed = 0, 0; t.Speed < 0 {
		t.Position = r.Map.Line(t.Line).Length
	}
	r.emitTrain(out, EventSwitch, t, t.Line, t.Speed, point)
}

// eat implements the rule town-eat.
func (r *Room) eat(seat int, out *game.Output) {
	town := r.Home(seat)
	if town.Product < town.Population {
		town.Population--
		r.emit(out, EventFamine, seat, game.Setback, r.PlaceOf(town.Point), town.ID, town.Population, town.Product)
	}
	town.Product = max(town.Product-town.Population, 0)
	if town.Population == 0 {
		r.noteTown(town, wire.GameOver, 0)
	}
	if town.Product == 0 {
		r.noteTown(town, wire.LackProduct, 0)
	}
	if town.Armor == 0 {
		r.noteTown(town, wire.LackArmor, 0)
	}
}

var hazardDraws = [Hazards]struct{ chance, power string }{
	{"refugees-chance", "refugees-power"}, {"hijackers-chance", "hijackers-power"}, {"parasites-chance", "parasites-power"},
}

// roll implements the rule event-roll.
func (r *Room) roll(odds *[Hazards]Odds, dice game.Dice, out *game.Output) {
	for h, o := range odds {
		if r.Cooldowns[h] == 0 && o.Chance > 0 && dice.Draw(hazardDraws[h].chance, 100) < o.Chance {
			r.Strike(Hazard(h), o.Min+dice.Draw(hazardDraws[h].power, o.Max-o.Min+1), out)
		}
	}
}

// Strike lets a hazard hit every town that has an owner.
func (r *Room) Strike(h Hazard, power int, out *game.Output) {
	r.Cooldowns[h] = CooldownPerPower * power
	for seat := range r.Seats {
		town := r.Home(seat)
		place := r.PlaceOf(town.Point)
		r.noteTown(town, h.Topic(), power)
		switch h {
		case Refugees:
			town.Population += max(min(power, town.PopulationCap-town.Population), 0)
			if town.Population >= town.PopulationCap {
				r.noteTown(town, wire.FullPopulation, town.Population)
			}
			r.emit(out, EventRefugees, seat, game.Routine, place, town.ID, town.Population, power)
		case Hijackers:
			armor, victims := town.Armor, min(max(power-town.Armor, 0), town.Population)
			if r.OneVictim {
				victims = min(victims, 1)
			}
			town.Armor, town.Population = max(armor-power, 0), town.Population-victims
			r.emit(out, EventHijackers, seat, game.Routine, place, town.ID, town.Armor, power)
			if victims > 0 {
				r.emit(out, EventKilled, seat, game.Setback, place, town.ID, town.Population, armor, victims)
			}
		default:
			town.Product = max(town.Product-power, 0)
			r.emit(out, EventParasites, seat, game.Routine, place, town.ID, town.Product, power)
		}
	}
}

// Settle ends a tick.
func (r *Room) Settle() {
	for seat := range r.Seats {
		if r.Seats[seat].Ready = false; r.Dialect == wire.Final {
			r.Seats[seat].Rating = r.Worth(seat)
		}
	}
	if r.Turns > 0 && r.Tick >= r.Turns || r.Tick >= MaxTicks {
		r.Phase = wire.Finished
	}
}
