// Package course marks a class: it builds each submission, has its programs tested, turns
// the verdicts into points, and writes the reports. It knows no game. A game's [grade.Suite]
// tests the main program, and a game that is a [Planner] may bring tests for more programs.
//
// The result of each program is saved in the student's folder as soon as it is known. Points
// are always worked out from those files, so a run can be stopped, split and marked again.
package course

import (
	"context"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/report"
)

// A Planner is a [grade.Gradable] game that says how a whole submission is marked.
// Without it, a course has one program, and one point for each required rule.
type Planner interface {
	CoursePlan() Plan
}

// A Plan lists the programs of a submission.
type Plan struct {
	// Subjects are the years that a course may name, the newest last.
	Subjects []int
	// Main is the program that the game's suite tests. Its Command and Rules come from the suite.
	Main Part
	// Others have their own Rules and Examine.
	Others []Part
}

// A Part is one program of a submission, with its tests.
type Part struct {
	Name  string // Its table in a course file: "server", "program", "ai" or "gui".
	Title string // Its name in a sentence, after "the".
	// Build is the usual command that builds it, for a new course file.
	Build string
	// Command starts it from the submission's folder. It may have placeholders, such as {port}.
	Command string
	// Groups divide its required rules, and give the points that a course starts from.
	Groups []Group
	// Rules returns every rule that Examine can name, each with no verdict.
	Rules func(subject int) ([]inspect.Rule, error)
	// Examine tests one program. A fault of the program is a result, not an error, and a
	// [grade.StartError] makes it "not graded". The files that the result names are relative
	// to [Program.Dir]. The caller fills in the result's names and its Run.
	Examine func(ctx context.Context, p Program) (report.Part, error)
	// Alone says that Examine measures time, so that only one call may run at once.
	Alone bool
	// Plays gives the defaults of a program that plays games. It is nil for any other.
	Plays *Playing
}

// Playing says how a player's program is tried.
type Playing struct {
	Games   int    `toml:"games" json:"games"`     // The number of seeds.
	Limit   int64  `toml:"limit" json:"limit"`     // The turn at which a game is given up.
	Players int    `toml:"players" json:"players"` // The processes to start; 0 means that Examine finds out.
	World   string `toml:"world" json:"world"`     // The game's own flags, such as the size of the map.
}

// A Group is some rules that share their points equally.
type Group struct {
	Name   string // It is not the id of any rule.
	Points float64
	Rules  []string
}

// A Game is a game that can be graded, with all that a course needs of it.
type Game struct {
	game.Game
	Suite    grade.Suite
	subjects []int
	parts    []Part // The first is the one that Suite tests.
}

// Games returns the games of a catalog that can be graded. The catalog's default game comes first.
func Games(catalog game.Catalog) (games []Game) {
	for _, g := range catalog {
		gradable, ok := g.(grade.Gradable)
		if !ok {
			continue
		}
		suite, plan := gradable.GradingSuite(), Plan{Main: Part{Name: "server", Title: "server", Build: "make"}}
		if planner, ok := g.(Planner); ok {
			plan = planner.CoursePlan()
		}
		plan.Main.Command, plan.Main.Rules = "./"+suite.ProgramName, suite.Rules
		at := len(games)
		if g.Info().Name == catalog.Default() {
			at = 0
		}
		games = slices.Insert(games, at, Game{g, suite, plan.Subjects, slices.Insert(slices.Clone(plan.Others), 0, plan.Main)})
	}
	return games
}
