package grade

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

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
	// Kind is what the program is called in a sentence; "" means "server".
	Kind string
	// StartRule is the rule that asks for a program that starts.
	StartRule string
	// Rules returns every rule that a result can name, as the subject of that year
	// states it. The year 0 means the newest. An unknown year is an error.
	Rules func(subject int) ([]inspect.Rule, error)
	// Scenarios are what [Options.Only] can choose from.
	Scenarios []Scenario
	// Grade tests one target. Several calls run at once, each with its own job. A fault
	// of the target is a result, not an error. [Run] sets the result's Name and Graded.
	Grade func(ctx context.Context, job *Job) (report.Server, error)
}

// NotGraded returns the result of a target that could not be built or started.
func (s Suite) NotGraded(subject int, why StartError) (report.Server, error) {
	kind := cmp.Or(s.Kind, "server")
	rules, err := s.Rules(subject)
	for i := range rules {
		rules[i].Reason, rules[i].BlockedBy = "The "+kind+" was not graded.", s.StartRule
		rules[i].Settle()
	}
	return report.Server{
		NotGraded: &report.NotGraded{Reason: "The " + kind + " cannot be started: " + why.Error() + ".", Error: why.FirstError, Rule: s.StartRule},
		Judgement: inspect.Judgement{Rules: rules}, CommandLine: why.CommandLine, Output: why.Output,
	}, err
}

// A Scenario is a named group of tests.
type Scenario struct {
	Name  string
	About string
	Rules []string // The ids of the rules that it tests.
}

// CheckNames returns an error if a name is not that of a scenario.
func (s Suite) CheckNames(names []string) error {
	var known []string
	for _, sc := range s.Scenarios {
		known = append(known, sc.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("unknown scenario %q: the scenarios are %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}
