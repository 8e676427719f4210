package scenarios_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/testkit"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAProgramThatNeverServesIsAResult(t *testing.T) {
	dir := t.TempDir()
	targets := []grade.Target{
		{Name: "quits", Program: write(t, filepath.Join(dir, "quits"), "#!/bin/sh\necho no can do >&2\nexit 3\n")},
		{Name: "text", Program: write(t, filepath.Join(dir, "text"), "not a program")},
		{Name: "windows", Program: write(t, filepath.Join(dir, "windows"), "#!/bin/sh\r\n")},
		{Name: "loud", Program: write(t, filepath.Join(dir, "loud"), "#!/bin/sh\nfor i in 1 2 3; do printf '\\033[1;31mred\\033[0m\\n'; done\n")},
	}
	results, err := grade.Run(t.Context(), suite, targets, grade.Options{Dir: t.TempDir(), Only: []string{"walk"}})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"exit status 3. no can do", "no program for this machine", "CRLF", "[red (3 times)]"} {
		if got := fmt.Sprint(results[i].NotGraded, results[i].Output); !strings.Contains(got, want) || results[i].Graded {
			t.Errorf("%s: graded is %v, and the report says %s", targets[i].Name, results[i].Graded, got)
		}
		if slices.ContainsFunc(results[i].Rules, func(r inspect.Rule) bool { return r.Verdict != inspect.Untested }) {
			t.Errorf("%s has a verdict on a rule", targets[i].Name)
		}
	}
}

func TestAnInterruptedBatchLeavesNoProcess(t *testing.T) {
	dir := t.TempDir()
	pipe := filepath.Join(dir, "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	// The pipe opens once the program runs, and ends once it and its child are gone.
	script := write(t, filepath.Join(dir, "lingers"), fmt.Sprintf("#!/bin/sh\nexec 3>'%s'\ntrap '' TERM\nsleep 600 &\nwait\n", pipe))
	ctx, interrupt := context.WithCancel(t.Context())
	gone := make(chan error)
	go func() {
		f, err := os.Open(pipe)
		if interrupt(); err == nil {
			_, err = io.ReadAll(f)
			err = errors.Join(err, f.Close())
		}
		gone <- err
	}()
	_, err := grade.Run(ctx, suite, []grade.Target{{Name: "lingers", Program: script}}, grade.Options{Dir: t.TempDir(), Only: []string{"walk"}})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("Run returned %v", err)
	}
	if err := <-gone; err != nil {
		t.Error(err)
	}
}

func TestAnUnknownScenarioIsAnError(t *testing.T) {
	_, err := grade.Run(t.Context(), suite, nil, grade.Options{Only: []string{"dance"}})
	if err == nil || !strings.Contains(err.Error(), "handshake") {
		t.Errorf("got %v, want a list of the scenarios", err)
	}
}

func TestTheGuideListsEveryScenario(t *testing.T) {
	guide, err := os.ReadFile(filepath.Join(testkit.Root(t), "docs", "grading.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, sc := range suite.Scenarios {
		if row := fmt.Sprintf("| `%s` | %s |", sc.Name, sc.About); !strings.Contains(string(guide), row) {
			t.Errorf("the guide lacks the row %s", row)
		}
	}
}
