// Package explain tells why trains crashed, orders were refused and towns lost
// people. It goes by events alone, so it reads journals and captures alike.
package explain

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/replay"
)

// The kinds of failure that are not named after their event.
const (
	kindFall    = "population-fell"
	kindRefused = "request-refused"
)

// Kinds lists the kinds of failure.
func Kinds() []string {
	return []string{rules.EventCrash, rules.EventMoveRefused, rules.EventUpgradeRefused, kindFall, kindRefused}
}

// A memory is an event and when it happened. The zero value is none.
type memory struct {
	game.Event
	turn, step int64
}

func (m memory) known() bool { return m.Kind != "" }

// keptOrders covers the orders that a capture shows between a crash and the read that reveals it.
const keptOrders = 4

// A train is what is remembered of one.
type train struct {
	orders  []memory // The newest accepted MOVEs, oldest first.
	refusal memory   // The last refused one.
	passage memory   // Its last halt, switch or crash.
	cargo   wire.Kind
}

// orderBefore returns the last accepted MOVE before a tick.
func (t *train) orderBefore(tick int64) memory {
	for _, order := range slices.Backward(t.orders) {
		if order.turn < tick {
			return order
		}
	}
	return memory{}
}

// A town is what is remembered of one player's.
type town struct {
	food, armor         memory // The last deliveries.
	spending, refugees  memory
	hijackers, vermin   memory
	spill, wreck, death memory // The last food thrown away, and lost in a crash; the last fall.
	wreckers            []game.Player
}

// An Inquiry follows the room in focus. It implements [inspect.Inquiry].
type Inquiry struct {
	report  inspect.Report
	capture bool
	tick    int64 // That of the tick whose events are being read.
	trains  map[int32]*train
	towns   map[game.Player]*town

	elsewhere int // Failures in other rooms.
	otherRoom string
	unknown   bool
}

// New begins an inquiry.
func New(capture bool, report inspect.Report) *Inquiry {
	return &Inquiry{report: report, capture: capture, trains: map[int32]*train{}, towns: map[game.Player]*town{}}
}

func remembered[K comparable, V any](all map[K]*V, key K) *V {
	if all[key] == nil {
		all[key] = new(V)
	}
	return all[key]
}

// See implements [inspect.Inquiry].
func (q *Inquiry) See(c *replay.Cursor) {
	step := c.Step()
	if len(step.Output.Events) == 0 {
		return
	}
	room := c.Machine().(rules.Viewer).Room()
	for _, e := range step.Output.Events {
		if e.Room == "" || room != nil && e.Room == room.Label {
			q.see(memory{e, c.Turn(), step.Number}, room)
		} else if e.Mark == game.Setback || e.Kind == rules.EventMoveRefused || e.Kind == rules.EventUpgradeRefused {
			q.elsewhere, q.otherRoom = q.elsewhere+1, e.Room
		}
	}
}

func (q *Inquiry) see(m memory, room *rules.Room) {
	switch m.Kind {
	case rules.EventTick:
		q.tick = int64(m.Args[0])
	case rules.EventMove:
		t := remembered(q.trains, m.Args[0])
		t.orders = append(t.orders[max(len(t.orders)-keptOrders+1, 0):], m)
	case rules.EventMoveRefused, rules.EventUpgradeRefused, rules.EventRefused:
		q.refusal(m, room)
	case rules.EventTownLevel, rules.EventTrainLevel:
		remembered(q.towns, m.Player).spending = m
	case rules.EventLogin, rules.EventLeave, rules.EventStart, rules.EventFinish, rules.EventLate:
	default:
		m.turn = q.tick // A capture tells of a tick only at the next read.
		q.seeTick(m, room)
	}
}

func (q *Inquiry) seeTick(m memory, room *rules.Room) {
	home, cargo := remembered(q.towns, m.Player), wire.Kind(m.Args[3])
	switch m.Kind {
	case rules.EventCrash:
		q.crash(m)
	case rules.EventFamine, rules.EventKilled, rules.EventDecline:
		q.fall(m, room)
	case rules.EventHalt, rules.EventSwitch:
		remembered(q.trains, m.Args[0]).passage = m
	case rules.EventLoad:
		remembered(q.trains, m.Args[0]).cargo = cargo
	case rules.EventUnload:
		if remembered(q.trains, m.Args[0]).cargo = wire.NoCargo; cargo == wire.Market {
			home.food = m
		} else {
			home.armor = m
		}
	case rules.EventSpill:
		if remembered(q.trains, m.Args[0]).cargo = wire.NoCargo; cargo == wire.Market {
			home.spill = m
		}
	case rules.EventRefugees:
		home.refugees = m
	case rules.EventHijackers:
		home.hijackers = m
	case rules.EventParasites:
		home.vermin = m
	}
}

// Finish implements [inspect.Inquiry].
func (q *Inquiry) Finish() (remarks []string) {
	if q.elsewhere > 0 {
		remarks = append(remarks, fmt.Sprintf("Other rooms have failures too (%d); choose one with --room, such as --room %q.", q.elsewhere, q.otherRoom))
	}
	if q.capture && q.unknown {
		remarks = append(remarks, "A cause is unknown where the capture lacks a player's orders, or layer 1 was not read in time.")
	}
	return remarks
}

func (q *Inquiry) tell(f inspect.Failure, m memory, story func() inspect.Story) {
	f.Time, f.Step, f.Player, f.Place, f.Causes = m.turn, m.step, m.Player, m.Place, []string{f.Cause}
	f.CauseStep = cmp.Or(f.CauseStep, m.step)
	q.unknown = q.unknown || f.Cause == "unknown"
	q.report(f, story)
}

// clues describes the remembered events, in order of time.
func clues(memories ...memory) []inspect.Clue {
	memories = slices.DeleteFunc(memories, func(m memory) bool { return !m.known() })
	slices.SortStableFunc(memories, func(a, b memory) int { return cmp.Or(cmp.Compare(a.turn, b.turn), cmp.Compare(a.step, b.step)) })
	var all []inspect.Clue
	for _, m := range slices.Compact(memories) {
		all = append(all, inspect.Clue{Time: m.turn, Step: m.step, Text: rules.Describe(m.Event)})
	}
	return all
}

// after keeps a memory only if it is newer than another.
func after(m, other memory) memory {
	if other.known() && (m.turn < other.turn || m.turn == other.turn && m.step < other.step) {
		return memory{}
	}
	return m
}

// crash blames the train that moved: of two, the one whose order came last.
func (q *Inquiry) crash(m memory) {
	owners := [2]game.Player{m.Player, m.Other}
	cause := [...]string{rules.Unseen: "unknown", rules.AtPoint: "same-point", rules.OnLine: "same-position", rules.Swapped: "head-on"}[m.Args[2]]
	f := inspect.Failure{Kind: rules.EventCrash, Cause: cause, Weight: min(40+int(m.Args[3])/4, 80)}
	if m.Other != m.Player {
		f.Others = []game.Player{m.Other}
	}
	var evidence []memory
	var unordered []int32
	latest := int64(-1)
	for i, id := range m.Args[:2] {
		t := remembered(q.trains, id)
		order := t.orderBefore(m.turn)
		// An order of the same turn follows the tick's own events.
		since := after(t.passage, memory{order.Event, order.turn + 1, 0})
		if since.Kind == rules.EventCrash && since.turn == m.turn {
			since = memory{} // The same pile-up.
		}
		if evidence = append(evidence, order, since); t.refusal.turn < m.turn {
			evidence = append(evidence, after(t.refusal, order))
		}
		standing := since.Kind == rules.EventHalt || rules.Effect(order.Args[3]) == rules.Stopped
		switch {
		case !order.known():
			unordered = append(unordered, id)
		case standing || cause == "unknown" || order.turn < latest:
		case order.turn > latest:
			f.Culprits, f.CauseStep, latest = []game.Player{owners[i]}, order.step, order.turn
		default:
			f.Culprits, f.CauseStep = slices.Compact(append(f.Culprits, owners[i])), max(f.CauseStep, order.step)
		}
	}
	q.tell(f, m, func() inspect.Story {
		story := inspect.Story{Text: m.Text, Clues: clues(evidence...)}
		for _, id := range unordered {
			story.Clues = append(story.Clues, inspect.Clue{Time: m.turn, Step: m.step, Text: fmt.Sprintf("no order for train %d was seen", id)})
		}
		return story
	})
	for i, id := range m.Args[:2] {
		t := q.trains[id]
		if home := remembered(q.towns, owners[i]); t.cargo == wire.Market {
			home.wreck, home.wreckers = m, f.Culprits
		}
		t.passage, t.cargo = m, wire.NoCargo
	}
}

func (q *Inquiry) refusal(m memory, room *rules.Room) {
	cause := rules.Cause(m.Args[3])
	f := inspect.Failure{Kind: m.Kind, Cause: cause.String(), Weight: 20}
	if m.Kind == rules.EventRefused {
		if cause == rules.NotRunning {
			return // That is how a client learns that its game waits, or is over.
		}
		f.Kind, f.Weight = kindRefused, 10
	}
	if m.Player != game.Nobody {
		f.Culprits = []game.Player{m.Player}
	}
	t, home := new(train), new(town)
	if m.Room != "" && cause != rules.NotYours && room.Train(int(m.Args[0])) != nil {
		t = remembered(q.trains, m.Args[0])
	}
	if m.Player != game.Nobody {
		home = remembered(q.towns, m.Player)
	}
	var evidence []memory
	switch order := t.orderBefore(m.turn + 1); cause {
	case rules.NotRunning:
		f.Weight = 5
	case rules.CoolingDown:
		evidence, f.Weight = []memory{t.passage}, 10
	case rules.MidLine, rules.NotConnected, rules.WrongWay, rules.NotAtHome, rules.Unexplained:
		evidence = []memory{order, after(t.passage, memory{order.Event, order.turn + 1, 0})}
	case rules.TooLittleArmor:
		evidence = []memory{home.armor, home.spending, after(home.hijackers, home.armor)}
	default:
	}
	for _, e := range evidence {
		f.CauseStep = max(f.CauseStep, e.step)
	}
	q.tell(f, m, func() inspect.Story { return inspect.Story{Text: rules.Describe(m.Event), Clues: clues(evidence...)} })
	if m.Kind == rules.EventMoveRefused {
		t.refusal = m
	}
}

func (q *Inquiry) fall(m memory, room *rules.Room) {
	home := q.towns[m.Player]
	f := inspect.Failure{Kind: kindFall, Cause: "unknown", Weight: 70}
	var evidence []memory
	switch wreck := after(home.wreck, home.food); m.Kind {
	case rules.EventKilled:
		f.Cause, evidence = "hijackers", []memory{home.armor, after(home.spending, home.armor), home.hijackers}
		if spent := after(home.spending, home.armor); spent.known() {
			f.Culprits, f.CauseStep = []game.Player{m.Player}, spent.step
		}
	case rules.EventFamine:
		f.Cause = "famine"
		evidence = []memory{home.food, after(home.spill, home.food), wreck, after(home.refugees, home.food), after(home.vermin, home.food)}
		if wreck.known() {
			f.Cause, f.Culprits, f.CauseStep = "food-lost", home.wreckers, wreck.step
		}
	}
	if m.Args[1] == 0 {
		f.Weight = 100
	} else if home.death.Kind == m.Kind && home.death.turn == m.turn-1 {
		f.Weight = 5 // The same famine goes on.
	}
	home.death = m
	q.tell(f, m, func() inspect.Story {
		story := inspect.Story{Text: rules.Describe(m.Event), Clues: clues(evidence...)}
		if m.Kind == rules.EventFamine {
			story.Clues = append(story.Clues, inspect.Clue{Time: m.turn, Step: m.step, Text: supplies(room, m.Player, home.food.known())})
		}
		return story
	})
}

// supplies tells where a starving town's food is.
func supplies(room *rules.Room, player game.Player, everFed bool) string {
	text := ""
	if !everFed {
		text = "no product has been delivered yet; "
	}
	carriers, goods := 0, 0
	var fullest *rules.Train
	for i := range room.Trains {
		if t := &room.Trains[i]; room.Seats[t.Seat].Player == player && t.Cargo == wire.Market && t.Goods > 0 {
			if carriers, goods = carriers+1, goods+t.Goods; fullest == nil || t.Goods > fullest.Goods {
				fullest = t
			}
		}
	}
	switch {
	case carriers == 0 || !room.Playable():
		return text + "no train is carrying product"
	case carriers == 1:
		return text + fmt.Sprintf("train %d is %s with %d product", fullest.ID, room.Where(fullest), goods)
	}
	return text + fmt.Sprintf("%d trains are carrying %d product; train %d is %s", carriers, goods, fullest.ID, room.Where(fullest))
}
