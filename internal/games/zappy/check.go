package zappy

import (
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/check"
	"example.com/rewind/internal/games/zappy/scenarios"
	"example.com/rewind/internal/grade"
	"example.com/rewind/record"
)

// Check implements [inspect.Checker].
func (Game) Check(h record.Header, traffic func(yield func(record.Line) bool), options inspect.CheckOptions) (inspect.Judgement, error) {
	if _, err := check.RulesOf(options.Subject); err != nil {
		return inspect.Judgement{}, err
	}
	return check.Check(h, traffic, options), nil
}

// ReferenceBugs implements [report.BugLister].
func (Game) ReferenceBugs() []string { return check.Bugs() }

// GradingSuite implements [grade.Gradable].
func (g Game) GradingSuite() grade.Suite { return scenarios.Suite(g) }
