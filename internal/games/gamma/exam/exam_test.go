package exam

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/report"
)

// faultVariable makes the test binary a student's program that has the fault of that name.
const faultVariable = "REWIND_TEST_GAMMA_FAULT"

func TestMain(m *testing.M) {
	if fault, ok := os.LookupEnv(faultVariable); ok {
		os.Exit(playBatch(fault))
	}
	os.Exit(m.Run())
}

func playBatch(fault string) int {
	input, _ := io.ReadAll(os.Stdin)
	if fault == "glued" {
		input = regexp.MustCompile(`(?m)^([a-z])([0-9])`).ReplaceAll(input, []byte("$1 $2"))
	}
	s := script(slices.Collect(strings.Lines(string(input))))
	answers, _ := model{refusesZeros: fault == "no zeros"}.answers(s)
	var output strings.Builder
	for _, a := range answers {
		switch {
		case fault == "splits" && a.verdict == engine.VictimLimit:
			a.output = "1\n"
		case fault == "counts twice" && a.Letter == 'f' && a.output == "2\n":
			a.output = "3\n"
		case fault == "crashes" && a.verdict == engine.OffBoard:
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		}
		output.WriteString(a.output)
		fmt.Fprint(os.Stderr, a.errors)
	}
	fmt.Print(output.String())
	return 0
}

// examine grades a shell script.
func examine(t *testing.T, program string, only ...string) (result report.Server, folder string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "gamma")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"+program+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	folder = t.TempDir()
	results, err := grade.Run(t.Context(), Suite(), []grade.Target{{Name: "ada", Program: path}}, grade.Options{Dir: folder, Only: only})
	if err != nil {
		t.Fatal(err)
	}
	return results[0], filepath.Join(folder, "ada")
}

func withVerdict(result report.Server, verdict inspect.Verdict) (ids []string) {
	for _, r := range result.Rules {
		if r.Verdict == verdict && r.Authority == inspect.Must {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func TestAFaultIsShrunkAndBlamedOnItsOwnRule(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		fault, scenario, rule string
		lines                 int
		says                  string
	}{
		{"no zeros", "lines", "", 0, ""},
		{"glued", "lines", lineShape, 2, "needs white space before it"},
		{"splits", "engine", moveGolden, 5, "has 2 areas, and the limit is 1"},
		{"counts twice", "engine", apiFree, 2, "every empty field counts"},
		{"crashes", "engine", zeroNotError, 2, "The program crashes"},
	} {
		t.Run(c.fault, func(t *testing.T) {
			t.Parallel()
			result, folder := examine(t, fmt.Sprintf("%s='%s' exec %s", faultVariable, c.fault, self), c.scenario)
			if failed := strings.Join(withVerdict(result, inspect.Fail), " "); failed != c.rule || len(withVerdict(result, inspect.Pass)) < 6 {
				t.Fatalf("%q failed and %q passed, want only %q to fail", failed, withVerdict(result, inspect.Pass), c.rule)
			}
			for _, r := range result.Rules {
				if r.ID != c.rule {
					continue
				}
				input, _ := os.ReadFile(filepath.Join(folder, c.rule+"-1.in"))
				if strings.Count(string(input), "\n") > c.lines || len(input) == 0 || !strings.Contains(r.Findings[0].Text, c.says) {
					t.Errorf("%s\n%s", r.Findings[0].Text, input)
				}
			}
		})
	}
}

func TestAProgramThatDoesNothingPassesNothing(t *testing.T) {
	result, _ := examine(t, "exit 0", "engine", "interactive")
	if passed := withVerdict(result, inspect.Pass); passed != nil || !slices.Contains(withVerdict(result, inspect.Fail), startOK) {
		t.Errorf("%q passed, and %q failed", passed, withVerdict(result, inspect.Fail))
	}
	if result, _ := examine(t, "exec ./missing", "lines"); result.NotGraded == nil {
		t.Error("a program that cannot start was graded")
	}
}

func TestFaultsOfInteractiveModeAreSeenOnTheScreen(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has terminals for grading")
	}
	program, err := filepath.Abs("testdata/sloppy.py")
	if err != nil {
		t.Fatal(err)
	}
	result, _ := examine(t, "exec python3 "+program, "interactive")
	if got, want := withVerdict(result, inspect.Fail), []string{keyGolden, terminalRestored}; !slices.Equal(got, want) {
		t.Errorf("%q failed, want %q", got, want)
	}
	if got, want := withVerdict(result, inspect.Pass), []string{screenBoard, keyMove, keyArrows, keyPass, keyOther, keyQuit, screenEnd}; !slices.Equal(got, want) {
		t.Errorf("%q passed, want %q", got, want)
	}
}

func FuzzBlame(f *testing.F) {
	f.Add("B 2 2 2 1\nm 1 0 0\nq 2\n", "OK 1\n1\n0\n")
	f.Add("\n# x\nf1\n B\np", "")
	f.Fuzz(func(t *testing.T, input, output string) {
		s := script(slices.Collect(strings.Lines(input)))
		if len(s) == 0 || regexp.MustCompile(`[1-9][0-9]{2}`).MatchString(input) { // A large board is only slow.
			return
		}
		if d := (model{}).compare(s, result{output: []byte(output)}); d != nil {
			if rule, why := (model{}).blame(d); rule == "" || why == "" {
				t.Errorf("the blame is %q: %q", rule, why)
			}
		}
	})
}
