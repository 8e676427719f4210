package grade_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/report"
)

func suiteOf(test func(context.Context, *grade.Job) (report.Server, error)) grade.Suite {
	return grade.Suite{Rules: func(int) ([]inspect.Rule, error) { return nil, nil }, Grade: test}
}

func TestEachResultIsHandedOverWhenItsServerEnds(t *testing.T) {
	dir, handed := t.TempDir(), make(chan struct{})
	want := report.Server{
		Name: "quick", NotGraded: &report.NotGraded{Reason: "It ended.", Error: "no config", Rule: "starts"}, CommandLine: "./server -p 1",
		Cases:     map[string][]report.RuleCase{"take": {{Name: "a pile", Verdict: inspect.Untested, Reason: "No.", BlockedBy: "starts"}}},
		Judgement: inspect.Judgement{Rules: []inspect.Rule{{ID: "take", Findings: []inspect.Finding{{Step: 3, Evidence: []inspect.Exhibit{{Text: "ko"}}}}}}},
	}
	suite := suiteOf(func(_ context.Context, job *grade.Job) (report.Server, error) {
		if job.Name == "slow" {
			<-handed
			return report.Server{}, nil
		}
		return want, nil
	})
	done := func(target grade.Target, got report.Server) error {
		if target.Name == "quick" {
			defer close(handed)
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}
		return nil
	}
	results, err := grade.Run(t.Context(), suite, []grade.Target{{Name: "slow", Address: "unused:1"}, {Name: "quick", Address: "unused:2"}}, grade.Options{Dir: dir, Done: done})
	if err != nil || !results[0].Graded || results[1].Graded {
		t.Errorf("got %+v, %v", results, err)
	}
}

func TestAProgramRunsInAThrowawayCopyOfItsFolder(t *testing.T) {
	folder := t.TempDir()
	script := "#!/bin/sh\ncat data/config link; ls -A; echo spoiled > link\n"
	err := errors.Join(
		os.Mkdir(filepath.Join(folder, "data"), 0o750), os.Mkdir(filepath.Join(folder, ".git"), 0o750),
		os.WriteFile(filepath.Join(folder, "data", "config"), []byte("found\n"), 0o600),
		os.Symlink(filepath.Join(folder, "data", "config"), filepath.Join(folder, "link")),
		os.WriteFile(filepath.Join(folder, "server"), []byte(script), 0o700),
	)
	if err != nil {
		t.Fatal(err)
	}
	suite := suiteOf(func(ctx context.Context, job *grade.Job) (report.Server, error) {
		p, err := job.Launch(ctx, nil)
		if err != nil {
			return report.Server{}, err
		}
		defer p.Kill()
		p.Wait()
		return report.Server{Output: p.FirstWords()}, nil
	})
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	target := grade.Target{Name: "ada", Program: filepath.Join(folder, "server")}
	results, err := grade.Run(t.Context(), suite, []grade.Target{target}, grade.Options{Dir: filepath.Join(folder, "marks")})
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Fields(strings.Join(results[0].Output, " ")); !slices.Equal(got, []string{"found", "found", "data", "link", "server"}) {
		t.Errorf("the program saw %q", got)
	}
	if config, _ := os.ReadFile(filepath.Join(folder, "data", "config")); string(config) != "found\n" {
		t.Errorf("the original now holds %q", config)
	}
	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Errorf("the copy %v is left: %v", left, err)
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
