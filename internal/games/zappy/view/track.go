package view

import (
	"slices"

	"example.com/rewind/game"
)

// A Complete world is one whose events tell every change to its tiles, players, eggs
// and rituals. Our rules are complete. An observer is not: it also learns things that
// are no event.
type Complete interface {
	World
	// Silent reports whether a step with no event can change a player just now.
	Silent() bool
}

// A tracker reports whether a step may have changed a node; see [game.Tracker].
type tracker = func(events []game.Event) bool

// A tracked node is a [game.Tracker].
type tracked struct {
	game.Node

	track func() tracker
}

func (t tracked) Track() tracker { return t.track() }

// byEvents tracks a node of a complete world by the events that can change it. In any
// other world, it returns the node as it is.
func byEvents(w World, node game.Node, changes func(e *game.Event) bool) game.Node {
	if _, ok := w.(Complete); !ok {
		return node
	}
	return tracked{node, func() tracker {
		return func(events []game.Event) bool {
			for i := range events {
				if changes(&events[i]) {
					return true
				}
			}
			return false
		}
	}}
}

// byPlayerEvents is like [byEvents], for the events that concern a player, or any player if id is Nobody.
func byPlayerEvents(w World, id game.Player, node game.Node) game.Node {
	complete, ok := w.(Complete)
	if !ok {
		return node
	}
	return tracked{node, func() tracker {
		return func(events []game.Event) bool {
			for i := range events {
				e := &events[i]
				if e.Kind == Win || e.Kind == Speed || e.Player != game.Nobody && (id == game.Nobody || e.Player == id || e.Other == id) {
					return true
				}
			}
			return len(events) == 0 && complete.Silent()
		}
	}}
}

// An optional value may not exist.
type optional[T comparable] struct {
	value  T
	exists bool
}

// byValue tracks a node by a small value that changes whenever the node does.
func byValue[T comparable](node game.Node, read func() T) game.Node {
	return tracked{node, func() tracker { return compareValue(read) }}
}

func compareValue[T comparable](read func() T) tracker {
	var last T
	return func([]game.Event) bool {
		was := last
		last = read()
		return last != was
	}
}

// byList is like [byValue], for a list that read appends to dst.
func byList[T comparable](node game.Node, read func(dst []T) []T) game.Node {
	return tracked{node, func() tracker {
		var last, spare []T
		return func([]game.Event) bool {
			last, spare = read(spare[:0]), last
			return !slices.Equal(last, spare)
		}
	}}
}

// A playerFact is a player, or one command in its queue.
type playerFact struct {
	player Player
	line   string
}

func trackPlayer(w World, id game.Player, node game.Node) game.Node {
	return byPlayerEvents(w, id, byList(node, func(facts []playerFact) []playerFact {
		p, alive := w.Player(id)
		if !alive {
			return facts
		}
		if facts = append(facts, playerFact{player: p}); p.Queued == 0 {
			return facts
		}
		return appendQueue(facts, w, id)
	}))
}

func appendQueue(facts []playerFact, w World, id game.Player) []playerFact {
	for order := range w.Queue(id) {
		facts = append(facts, playerFact{line: order.Line})
	}
	return facts
}

func changesTiles(e *game.Event) bool {
	switch e.Kind {
	case Take, Set, Refill, Consume, TileSet, Move, Pushed, Teleport, Starved, Death:
		return true
	}
	return changesEggs(e)
}

func changesEggs(e *game.Event) bool {
	return e.Kind == EggLaid || e.Kind == EggDestroyed || e.Kind == Join
}

func changesTeams(e *game.Event) bool {
	return e.Kind == Level || e.Kind == Starved || e.Kind == Death || changesEggs(e)
}

func changesRituals(e *game.Event) bool {
	return e.Kind == RitualStart || e.Kind == RitualEnd || e.Kind == RitualFailed || e.Kind == Win || e.Kind == Speed
}
