package diagnose_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the diagnoses in the scripts")

const diagnosisMark = "-- diagnosis --\n"

func diagnose(tb testing.TB, rec *replay.Recording) inspect.Diagnosis {
	tb.Helper()
	d, err := inspect.Diagnose(tb.Context(), rec, nil)
	zappytest.Must(tb, err)
	return d
}

// verdicts returns "TEAM CAUSE HABIT..." for each team that played.
func verdicts(d inspect.Diagnosis) (lines []string) {
	for _, team := range d.Teams {
		var habits []string
		for _, h := range d.Habits {
			if h.Team == team.Name {
				habits = append(habits, h.Kind)
			}
		}
		slices.Sort(habits)
		cause := "won"
		if team.Blocker != nil {
			cause = team.Blocker.Cause
		}
		if len(team.Stretches) > 0 {
			lines = append(lines, strings.Join(append([]string{team.Name, cause}, habits...), " "))
		}
	}
	return lines
}

var stepColumn = regexp.MustCompile(` +step:\d+\n`)

// screen returns the diagnosis as it is printed, less the steps.
func screen(rec *replay.Recording, d inspect.Diagnosis) string {
	var text strings.Builder
	for _, team := range d.Teams {
		if len(team.Stretches) > 0 {
			report.PrintStanding(&text, rec, team, d.Habits)
		}
	}
	return stepColumn.ReplaceAllString(text.String(), "\n")
}

// TestScripts plays each script of testdata; see [zappytest.Script]. There is one for each
// blocker and habit. Its decoy is in a script of its own, or is played by team blue. The
// journal must give the verdicts that the script expects, and so must a capture, with and
// without delays.
func TestScripts(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("there are no scripts")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { testScript(t, path) })
	}
}

func testScript(t *testing.T, path string) {
	text, err := os.ReadFile(path)
	zappytest.Must(t, err)
	script, printed, _ := strings.Cut(string(text), diagnosisMark)
	var want []string
	for line := range strings.Lines(script) {
		if verdict, ok := strings.CutPrefix(line, "expect "); ok {
			want = append(want, strings.TrimSpace(verdict))
		}
	}
	journal := zappytest.Script(t, script)
	lines := zappytest.Lines(t, journal)
	for name, rec := range map[string]*replay.Recording{
		"journal": journal, "capture": zappytest.Capture(t, lines),
		"delayed capture": zappytest.Capture(t, zappytest.Jitter(lines, 1, 4_000)),
	} {
		if diff := cmp.Diff(want, verdicts(diagnose(t, rec))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	d := diagnose(t, journal)
	checkClaims(t, journal, d)
	if got := screen(journal, d); *rewrite {
		zappytest.Must(t, os.WriteFile(path, []byte(script+diagnosisMark+got), 0o644))
	} else if diff := cmp.Diff(printed, got); diff != "" {
		t.Errorf("the diagnosis (-want +got):\n%s", diff)
	}
}
