package branch

import (
	"errors"
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
)

// An Expectation is a comparison that must become true in the live game.
type Expectation struct {
	inspect.Watch
	// Met is set once it was true, first in the turn At. Value is the latest that was seen.
	Met   bool
	At    int64
	Value game.Value

	node game.Node
}

// ParseExpectation reads a comparison such as "teams.red.levels.3 >= 2".
func ParseExpectation(text string) (*Expectation, error) {
	watch, err := inspect.ParseWatch(text)
	if err == nil && watch.Op == "" {
		err = errors.New("it needs a comparison, such as 'teams.red.levels.3 >= 2'")
	}
	return &Expectation{Watch: watch}, err
}

// String says how it came out.
func (e *Expectation) String() string {
	if e.Met {
		return fmt.Sprintf("expected %s: true at time %d", safetext.Line(e.Watch.String()), e.At)
	}
	return fmt.Sprintf("expected %s: never true; at the end it is %v", safetext.Line(e.Watch.String()), e.Value)
}

// checkExpectations looks at the live game, and reports whether all have been met.
func (b *Branch) checkExpectations(m game.Machine) bool {
	all := len(b.opts.Expect) > 0
	for _, e := range b.opts.Expect {
		if e.node == nil {
			e.node = game.Resolve(m.State(), e.Path)
		}
		if !e.Met && e.node != nil {
			e.Value = e.node.Value()
			e.Met, e.At = e.Holds(e.Value), m.Status().Turn
		}
		all = all && e.Met
	}
	return all
}
