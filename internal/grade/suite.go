package grade

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
)

// Gradable is a game that has scenarios for testing other people's programs.
type Gradable interface {
	GradingSuite() Suite
}

// A Suite is everything that [Run] needs to know about a game.
type Suite struct {
	// Title is the game's name as it is written in a sentence.
	Title string
	// ProgramName is the file to run when a target is a folder.
	ProgramName string
	// Rules returns every rule that a result can name.
	Rules func() []inspect.Rule
	// Scenarios are in the order in which they run on a server that is already running.
	Scenarios []Scenario
	// NewGrader is called once for each target.
	NewGrader func(Job) Grader
}

// A Scenario is one test of a program.
type Scenario struct {
	Name  string
	About string
	// Duration is an estimate. The longest scenarios start first.
	Duration time.Duration
}

// A Job is one target with the options that apply to it.
type Job struct {
	Target
	// Dir is an existing folder for the target's recordings.
	Dir string
	// Flags are given to the program after the standard ones.
	Flags []string
}

// A Grader runs scenarios on one target and keeps their results.
type Grader interface {
	// Run runs the scenario at this index of [Suite.Scenarios]. Several calls run
	// at once, unless the target is a server that is already running. A fault
	// of the target is a result, not an error.
	Run(ctx context.Context, scenario int) error
	// BusyWaits reports whether the program was seen to use a whole processor while
	// it had nothing to do. Fewer scenarios then run beside it. It is called during Run.
	BusyWaits() bool
	// Finish undoes changes to a server that was already running, and returns the
	// verdicts. It is called once, after the last Run, even if ctx has ended.
	Finish(ctx context.Context) report.Server
}

// indexes returns the indexes of the scenarios with these names, or of all if there are no names.
func (s Suite) indexes(names []string) (indexes []int, err error) {
	var known []string
	for i, sc := range s.Scenarios {
		known = append(known, sc.Name)
		if len(names) == 0 || slices.Contains(names, sc.Name) {
			indexes = append(indexes, i)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("unknown scenario %q: the scenarios are %s", name, strings.Join(known, ", "))
		}
	}
	return indexes, nil
}
