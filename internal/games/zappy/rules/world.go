// Package rules plays Zappy: the machine behind our server, and behind every
// replay of its journals. docs/zappy.md is its rule book.
//
// Nothing here depends on the layout of a data structure. Timers due at the same
// instant fire in the order in which they were set, and lists of players or eggs
// are used in order of number.
package rules

import (
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// Revision is the number of today's rules. In revision 1, a change of speed
// always behaves as it does with --quirks reference.
const Revision = 2

const (
	mealTime   = wire.FoodUnits * wire.Unit
	refillTime = wire.RefillUnits * wire.Unit
	ritualTime = wire.RitualUnits * wire.Unit

	endOfTime game.Time = 1 << 62 // So that adding a delay cannot overflow.
	maxDelay  game.Time = 1 << 56
)

// Limits that keep counts within 32 bits, and a Look within memory.
const (
	maxEggs    = 250_000
	maxPile    = 20_000 // Of one resource on one tile; no refill can go beyond it.
	maxCarried = 1_000_000_000
	maxNumber  = 2_000_000_000 // Of a player, an egg or a ritual.
)

// A World is one game of Zappy. It is a [game.Machine], a [game.Nursery] and a [view.World].
type World struct {
	settings Settings
	revision int
	size     wire.Size
	share    wire.Stock
	state

	// These are set for the length of a step.
	out  *game.Output
	dice game.Dice

	// These are scratch space.
	group   []*player
	touched []int32
	rituals []view.Ritual
}

// state is all that a snapshot holds, and what follows from it.
type state struct {
	now       game.Time
	frequency int
	drawn     bool // The first step has filled the map.
	held      bool // Waiting for /start.
	paused    bool
	noHunger  bool
	noRefill  bool
	over      bool
	quit      bool
	winner    string

	tiles   []tile
	crowds  []*player             // The head of each tile's list of players.
	ground  [wire.Resources]int64 // The sum of all tiles.
	eggs    []egg                 // In rising number.
	nests   [][]int32             // The numbers of each team's eggs, rising.
	players []*player             // The living, in rising number.
	census  []view.Heads          // Counts them, for each team.
	pending []*ritual             // Under way, in rising number.
	clients map[game.Conn]*client
	seats   []*player   // A cache of clients, by the low bits of a player's connection.
	guis    []game.Conn // Rising.

	nextPlayer, nextEgg, nextRitual int32

	timers   schedule
	refill   *timer // Set only while the ground lacks something, so that an idle game sleeps.
	deadline *timer // Of --match_duration.
}

// New returns a world before its first step, which follows that revision of the rules.
func New(stored game.Settings, revision int) (*World, error) {
	if revision < 1 || revision > Revision {
		return nil, fmt.Errorf("revision %d of Zappy's rules is unknown to this release, which has 1 to %d", revision, Revision)
	}
	settings, err := Parse(stored)
	if err != nil {
		return nil, err
	}
	size := wire.Size{Width: settings.Width, Height: settings.Height}
	w := &World{settings: settings, revision: revision, size: size, share: size.Share()}
	w.clear()
	return w, nil
}

func (w *World) clear() {
	w.state = state{
		frequency: w.settings.Frequency,
		held:      w.settings.Held,
		tiles:     make([]tile, w.size.Area()),
		crowds:    make([]*player, w.size.Area()),
		nests:     make([][]int32, len(w.settings.Teams)),
		census:    make([]view.Heads, len(w.settings.Teams)),
		clients:   map[game.Conn]*client{},
		seats:     make([]*player, 1),
		refill:    &timer{kind: refillTimer},
		deadline:  &timer{kind: deadlineTimer},
	}
}

// Step implements [game.Machine].
func (w *World) Step(now game.Time, in game.Input, dice game.Dice, out *game.Output) {
	w.now, w.dice, w.out = min(max(now, w.now), endOfTime), dice, out
	if !w.drawn {
		w.create()
		if in.Kind == game.Timer {
			return
		}
	}
	switch in.Kind {
	case game.Timer:
		w.fire()
	case game.Message:
		if p := w.seated(in.Conn); p != nil {
			w.receive(p, in.Data)
		} else if c := w.clients[in.Conn]; c != nil {
			w.hear(c, in.Data)
		}
	case game.Connect:
		w.connect(in.Conn)
	case game.Disconnect:
		w.disconnect(in.Conn, in.Data)
	case game.Takeover:
		if c := w.clients[in.Conn]; c != nil && c.player != nil {
			w.dropQueue(c.player)
		}
	case game.Console:
		w.console(string(wire.Trim(in.Data)))
	default:
	}
}

// create lays the starting eggs, the last team's first, and fills the map.
func (w *World) create() {
	w.drawn = true
	for team := len(w.settings.Teams) - 1; team >= 0; team-- {
		for range w.settings.Slots {
			w.lay(team, game.Nobody, w.size.Point(w.dice.Draw("egg-tile", len(w.tiles))))
		}
	}
	w.refill.due = w.now
	w.replenish()
	if seconds := w.settings.Duration; seconds > 0 {
		w.timers.set(w.deadline, w.now+game.Time(seconds)*game.Time(w.frequency)*wire.Unit, noLane)
	}
}

func (w *World) fire() {
	t := w.timers.first
	if t == nil || w.stopped() {
		return
	}
	w.timers.cancel(t)
	switch t.kind {
	case commandTimer:
		w.finish(t.player)
		w.advance(t.player)
	case mealTimer:
		w.eat(t.player)
	case ritualTimer:
		w.endRitual(t.ritual)
	case refillTimer:
		w.replenish()
	case deadlineTimer:
		w.end(w.leader(), view.TimeUp)
	}
}

func (w *World) stopped() bool { return w.paused || w.held }

// Due implements [game.Machine].
func (w *World) Due() game.Time {
	switch {
	case !w.drawn:
		return 0
	case w.timers.first == nil || w.stopped():
		return game.Never
	}
	return w.timers.first.due
}

// Status implements [game.Machine].
func (w *World) Status() game.Status {
	status := game.Status{Turn: int64(w.now / wire.Unit), Over: w.over, Winner: w.winner, Quit: w.quit}
	if !w.stopped() {
		status.Rate = int64(w.frequency) * int64(wire.Unit)
	}
	return status
}

// State implements [game.Machine].
func (w *World) State() game.Node { return view.Tree(w) }

// setFrequency changes f. Delays that are under way keep their length in time
// units, so the change does not affect the game. Only --match_duration is in seconds.
func (w *World) setFrequency(f int, by game.Conn) {
	was := w.frequency
	if f == was {
		return
	}
	w.frequency = f
	w.emit(nobodys(view.Speed, view.Nowhere, args(f, was, int(by), 0)))
	switch {
	case w.settings.Quirks || w.revision == 1:
		w.keepDelaysInSeconds(was, f)
	case w.deadline.armed():
		w.timers.cancel(w.deadline)
		w.timers.set(w.deadline, w.now+rescale(w.deadline.due-w.now, was, f), noLane)
	}
}

// keepDelaysInSeconds does what the reference server does when the speed changes.
// Every delay that is already fixed, those of queued commands too, keeps its
// length in seconds. So it changes its length in time units.
func (w *World) keepDelaysInSeconds(was, f int) {
	if !w.refill.armed() {
		w.refill.due = w.now + rescale(w.nextRefill()-w.now, was, f)
	}
	for _, t := range w.timers.drain() {
		w.timers.set(t, w.now+rescale(t.due-w.now, was, f), anyLane)
	}
	for _, p := range w.players {
		for i := range p.queued {
			o := p.order(i)
			o.left = rescale(o.left, was, f)
		}
	}
}

// rescale returns a delay at the frequency was as one at f, rounded up.
func rescale(delay game.Time, was, f int) game.Time {
	from, to := game.Time(was), game.Time(f)
	if delay = max(delay, 0); delay/from >= maxDelay/to {
		return maxDelay
	}
	return delay/from*to + (delay%from*to+from-1)/from
}

// emit reports an event with the mark of its kind.
func (w *World) emit(e game.Event) {
	if !w.out.Mute {
		e.Mark = view.MarkOf(e.Kind)
		w.out.Emit(e)
	}
}

// event returns an event of the player's, on its tile.
func (w *World) event(kind string, p *player, args [4]int32) game.Event {
	return game.Event{
		Kind: kind, Player: p.id, Other: game.Nobody, Team: w.settings.Teams[p.team],
		Place: game.At(p.at.X, p.at.Y), Args: args,
	}
}

// report emits an event of the player's. It inlines to one test when the output is mute.
func (w *World) report(kind string, p *player, a, b, c, d int) {
	if !w.out.Mute {
		w.reportAloud(kind, p, a, b, c, d)
	}
}

func (w *World) reportAloud(kind string, p *player, a, b, c, d int) {
	w.emit(w.event(kind, p, args(a, b, c, d)))
}

// nobodys returns an event that no player caused.
func nobodys(kind string, at wire.Point, args [4]int32) game.Event {
	return game.Event{Kind: kind, Player: game.Nobody, Other: game.Nobody, Place: view.PlaceOf(at), Args: args}
}

func args(a, b, c, d int) [4]int32 { return [4]int32{int32(a), int32(b), int32(c), int32(d)} }
