package grade_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"testing"
	"time"

	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/report"
)

// A listingGrader reports the scenarios that it was asked to run.
type listingGrader struct{ result report.Server }

var scenarios = []grade.Scenario{{Name: "short", Duration: time.Second}, {Name: "skipped"}, {Name: "long", Duration: time.Minute}}

func (g *listingGrader) Run(_ context.Context, scenario int) error {
	g.result.Output = append(g.result.Output, scenarios[scenario].Name)
	return nil
}
func (*listingGrader) BusyWaits() bool                        { return false }
func (g *listingGrader) Finish(context.Context) report.Server { return g.result }

func TestProgramsRunTheLongestScenarioFirstAndRunningServersKeepTheOrder(t *testing.T) {
	suite := grade.Suite{Scenarios: scenarios, NewGrader: func(job grade.Job) grade.Grader {
		return &listingGrader{report.Server{Name: job.Name}}
	}}
	targets := []grade.Target{{Name: "program", Program: "unused"}, {Name: "running", Address: "unused"}}
	results, err := grade.Run(t.Context(), suite, targets, grade.Options{Dir: t.TempDir(), Only: []string{"long", "short"}, Jobs: 1})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range [][]string{{"long", "short"}, {"short", "long"}} {
		if got := results[i]; got.Name != targets[i].Name || !slices.Equal(got.Output, want) {
			t.Errorf("%s ran %q, want %s to run %q", got.Name, got.Output, targets[i].Name, want)
		}
	}
}

func TestTargetsAreNamedByWhatSetsThemApart(t *testing.T) {
	t.Chdir(t.TempDir())
	paths := []string{"class/ada/build/zappy_server", "class/bob/build", "class/<i> cy", "class/_i__CY", "class/ada/build"}
	for _, path := range paths[1:] {
		if err := os.MkdirAll(path, 0o750); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(paths[0], nil, 0o600); err != nil {
		t.Fatal(err)
	}
	targets, err := grade.Targets("zappy_server", paths, []string{"localhost:4242"})
	var names []string
	for _, target := range targets {
		names = append(names, target.Name+" in "+target.Folder)
	}
	if want := []string{"ada in ada", "bob in bob", "<i> cy in _i__cy", "_i__CY in _i__CY-2", "localhost:4242 in localhost_4242"}; err != nil || !slices.Equal(names, want) {
		t.Errorf("got %q (%v), want %q", names, err, want)
	}
	if _, err := grade.Targets("zappy_server", []string{"class/nobody"}, nil); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing path gives %v", err)
	}
}
