package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/observe"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// The causes of a starvation, of which the first that holds is given.
const (
	inRitual    = "in-ritual"     // It was frozen.
	foodDropped = "food-dropped"  // It set food down.
	idle        = "idle"          // It sent nothing for most of the time.
	foodPassed  = "food-passed"   // It saw food, or stood on it.
	foodTaken   = "food-taken"    // Others were quicker.
	noFoodTaken = "no-food-taken" // It came across none, as far as is known.
)

// hungry is the food at which we begin to note what a player passes by.
const hungry = 2

// hunger is how a player has fared since it last took food.
type hunger struct {
	since moment // When it did, or else when it was first seen.
	fed   bool   // It did.
	born  bool   // It was first seen as it joined.
	food  int32
	meal  moment // When it last ate.

	spent    [wire.Verbs]int64 // In time units.
	refusals int64
	frozen   int64
	dropped  int // Food that it set down,
	drop     moment
	beaten   int // and Takes of food that another got first.

	delay

	// These count from when it became hungry.
	looks, sightings, passes int
	sighting, pass           find // The latest.
}

// A find is food within a player's reach.
type find struct {
	moment
	at       wire.Point
	count    int32
	distance int
}

func (h *hunger) isHungry() bool { return h.food != view.Unknown && h.food <= hungry }

func (h *hunger) missedFood(beaten bool) {
	if beaten {
		h.beaten++
	}
}

// handled takes the player's own Take or Set.
func (l *life) handled(a act, r wire.Resource, e *game.Event) {
	if seen := l.look.underfoot; seen != nil {
		seen.Stock[r] = max(0, seen.Stock[r]+a.change)
	}
	if r == wire.Food && a.way == taken {
		l.hunger = hunger{since: a.moment, fed: true, food: e.Args[3], meal: l.meal}
		return
	}
	l.resumed(a.moment)
	verb := wire.Take
	if a.way == put {
		verb = wire.Set
	}
	if l.spent[verb] += int64(verb.Cost()); r == wire.Food {
		l.food, l.dropped, l.drop = e.Args[3], l.dropped+1, a.moment
	}
}

func (q *Inquiry) acted(e *game.Event) {
	l := q.life(e.Player, e.Team)
	verb := wire.NoVerb
	switch e.Kind {
	case view.Meal:
		l.food, l.meal = e.Args[0], q.now
	case view.InventorySet:
		if wire.Resource(e.Args[0]) == wire.Food {
			l.food = e.Args[1]
		}
	case view.Turn:
		verb = wire.Forward
	case view.Inventory:
		if verb = wire.Inventory; l.food == view.Unknown {
			l.food = e.Args[0]
		}
	case view.Broadcast:
		verb = wire.Broadcast
	case view.Fork:
		verb = wire.Fork
	case view.Eject:
		verb = wire.Eject
	}
	if l.spent[verb] += int64(verb.Cost()); verb != wire.NoVerb {
		l.resumed(q.now)
	}
}

func (q *Inquiry) walks(l *life, from game.Place) {
	l.resumed(q.now)
	if l.spent[wire.Forward] += int64(wire.Forward.Cost()); !l.isHungry() || !from.Known {
		return
	}
	if food := q.world.Tile(view.PointOf(from)).Stock[wire.Food]; food > 0 {
		l.passes, l.pass = l.passes+1, find{q.now, view.PointOf(from), food, 0}
	}
}

func (q *Inquiry) looked(e *game.Event) {
	l := q.life(e.Player, e.Team)
	l.resumed(q.now)
	l.spent[wire.Look] += int64(wire.Look.Cost())
	l.look = look{moment: q.now, at: e.Place, facing: wire.Facing(e.Args[0]), level: int(e.Args[1])}
	for r := 0; e.Args[observe.Outrun]>>r != 0; r++ { // The Look is older than its event.
		if p := q.tile(e.Place).piles[r]; p != nil && e.Args[observe.Outrun]>>r&1 != 0 && p.lost.happened() {
			l.look.order, l.look.turn = min(l.look.order, p.lost.order-1), min(l.look.turn, p.lost.turn)
		}
	}
	var sights []wire.Sight
	if e.Text != "" { // An observer passes on the reply where it cannot place it.
		if sights, _ = wire.ParseLook(nil, []byte(e.Text)); len(sights) > 0 {
			l.look.underfoot = &sights[0]
		}
	}
	if !l.isHungry() {
		return
	}
	l.looks++
	nearest := find{distance: 1 << 30}
	consider := func(i int, at wire.Point, food int32) {
		if ahead, right := wire.ConeOffset(i); food > 0 && ahead+max(right, -right) < nearest.distance {
			nearest = find{q.now, at, food, ahead + max(right, -right)}
		}
	}
	for i, sight := range sights {
		consider(i, view.Nowhere, sight.Stock[wire.Food])
	}
	for i, at := range q.coneOf(&l.look) {
		consider(i, at, q.world.Tile(at).Stock[wire.Food])
	}
	if nearest.happened() {
		l.sightings, l.sighting = l.sightings+1, nearest
	}
}

// A use is something that time went on.
type use struct {
	what  string
	units int64
}

var activities = [wire.Verbs]string{
	wire.Forward: "moving", wire.Look: "Look", wire.Inventory: "Inventory", wire.Broadcast: "Broadcast",
	wire.Fork: "Fork", wire.Eject: "Eject", wire.Take: "taking stones", wire.Set: "Set",
}

// uses returns what the time since the last food went on, and what is left over.
func (q *Inquiry) uses(l *life) (uses []use, rest int64) {
	frozen := l.frozen
	if l.ritual != nil {
		frozen += q.now.turn - max(l.ritual.began.turn, l.since.turn)
	}
	uses = []use{{"rituals", frozen}, {"refused commands", l.refusals}}
	for verb, units := range l.spent {
		uses = append(uses, use{activities[verb], units})
	}
	uses = slices.DeleteFunc(uses, func(u use) bool { return u.units <= 0 })
	rest = q.now.turn - l.since.turn
	for _, u := range uses {
		rest -= u.units
	}
	return uses, rest
}

func (q *Inquiry) starves(l *life, e *game.Event) {
	f := q.failure(starved, e, 45+5*max(int(e.Args[0]), 0))
	uses, rest := q.uses(l)
	heard := q.hearsPlayers()
	underfoot := q.world.Tile(view.PointOf(e.Place)).Stock[wire.Food]
	var why string
	l.resumed(q.now)
	switch {
	case l.overdue > 0:
		f.Cause, f.CauseStep = speedChanged, l.sped.step()
		why = fmt.Sprintf("a change of speed held it up for at least %d time units", l.overdue)
	case l.ritual != nil:
		f.Cause, f.CauseStep, why = inRitual, l.ritual.began.step(), "it was frozen in a ritual"
		if caller := l.ritual.caller; caller != l.id && caller != game.Nobody {
			f.Culprits = []game.Player{caller}
		}
	case l.dropped > 0:
		f.Cause, f.CauseStep, why = foodDropped, l.drop.step(), "it had set its food down"
		if l.level == 1 {
			f.Weight = 8 // Many teams hatch players only to give their food away.
		}
	case heard && q.timed && 2*rest > q.now.turn-l.since.turn:
		f.Cause, why = idle, "most of the time it had no command running"
	case l.sightings+l.passes > 0 && l.beaten < max(l.sightings, 1) || underfoot > 0:
		f.Cause, why = foodPassed, "it passed food by"
		if latest := max(l.sighting.step(), l.pass.step()); latest > 0 {
			f.CauseStep = latest
		}
	case l.beaten > 0:
		f.Cause, why = foodTaken, "others got to the food first"
	default:
		f.Cause, why = noFoodTaken, "it took no food in time"
	}
	q.report(f, func() inspect.Story {
		s := story{}
		s.Text = fmt.Sprintf("%s starved%s", q.who(l.id, l.team), at(e.Place))
		if e.Args[0] > 0 {
			s.Text += fmt.Sprint(", at level ", e.Args[0])
		}
		s.Text += ": " + why
		if q.tellMeals(&s, l); l.overdue > 0 {
			l.sped.tell(&s, "what was under way")
		}
		tellFinds(&s, l)
		if underfoot > 0 {
			s.add(q.now, "the tile that it died on had %d food", underfoot)
		}
		q.tellTime(&s, l, uses, rest, heard)
		return s.done()
	})
}

func (q *Inquiry) tellMeals(s *story, l *life) {
	switch {
	case l.fed:
		s.add(l.since, "it last took food")
	case l.born:
		s.add(l.since, "it joined, and never took any food")
	default:
		s.add(l.since, "it was first seen, and took no food from then on")
	}
	s.add(l.meal, "its last meal")
	s.add(l.drop, "it set food down (%d in all)", l.dropped)
	if r := l.ritual; r != nil && r.caller != l.id && r.caller != game.Nobody {
		s.add(r.began, "%s's ritual%s drew it in, for %d time units", name(r.caller), levels(r.level), wire.RitualUnits)
	} else if r != nil {
		s.add(r.began, "it entered ritual%s, which takes %d time units", levels(r.level), wire.RitualUnits)
	}
}

func tellFinds(s *story, l *life) {
	where := func(f find) string { return at(view.PlaceOf(f.at)) }
	away := count(l.sighting.distance, "tile") + " away"
	if l.sighting.distance == 0 {
		away = "underfoot"
	}
	s.add(l.sighting.moment, "it saw %d food%s, %s; while hungry it saw food in %d of %s",
		l.sighting.count, where(l.sighting), away, l.sightings, count(l.looks, "Look"))
	s.add(l.pass.moment, "it walked off %d food%s; while hungry it left %s with food",
		l.pass.count, where(l.pass), count(l.passes, "tile"))
}

func (q *Inquiry) tellTime(s *story, l *life, uses []use, rest int64, heard bool) {
	if l.beaten > 0 {
		s.add(q.now, "%s of food came after another player's", count(l.beaten, "Take"))
	}
	total := q.now.turn - l.since.turn
	switch {
	case !q.timed: // Only the cost of what a GUI sees is known.
		total = 0
	case rest > 0 && heard:
		uses = append(uses, use{"idle", rest})
	case rest > 0:
		uses = append(uses, use{"what a GUI cannot see", rest})
	}
	slices.SortStableFunc(uses, func(a, b use) int { return cmp.Compare(b.units, a.units) })
	parts := make([]string, len(uses))
	for i, u := range uses {
		parts[i] = fmt.Sprint(u.what, " ", u.units)
	}
	switch {
	case len(parts) == 0:
	case total > 0:
		s.add(q.now, "its last %d time units: %s", total, strings.Join(parts, ", "))
	default:
		s.add(q.now, "time units that the log accounts for: %s", strings.Join(parts, ", "))
	}
}
