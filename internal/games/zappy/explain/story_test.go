package explain_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the stories in the scripts")

const storyMark = "-- story --\n"

type told struct {
	inspect.Failure
	inspect.Story
}

// verdict is "KIND CAUSE[+CAUSE] [CULPRIT...]".
func (t told) verdict() string {
	text := t.Kind + " " + t.Cause
	if len(t.Causes) > 0 {
		text = t.Kind + " " + strings.Join(t.Causes, "+")
	}
	for _, culprit := range t.Culprits {
		text += fmt.Sprint(" #", culprit)
	}
	return text
}

func why(tb testing.TB, rec *replay.Recording, kinds ...string) (failures []told) {
	tb.Helper()
	_, err := inspect.Why(tb.Context(), rec, func(f inspect.Failure, tell func() inspect.Story) {
		if len(kinds) == 0 || slices.Contains(kinds, f.Kind) {
			failures = append(failures, told{f, tell()})
		}
	})
	if err != nil {
		tb.Fatal(err)
	}
	return failures
}

func verdicts(tb testing.TB, rec *replay.Recording, kinds ...string) (lines []string) {
	tb.Helper()
	failures := why(tb, rec, kinds...)
	for _, f := range failures {
		lines = append(lines, f.verdict())
	}
	return lines
}

// TestStories plays each script of testdata. The journal must give the verdicts
// that it expects, and so must a capture, with and without delays. A plain GUI log
// must give those of the rituals that failed.
func TestStories(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("there are no scripts")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { testStory(t, path) })
	}
}

func testStory(t *testing.T, path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	script, story, _ := strings.Cut(string(text), storyMark)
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
		"delayed capture": zappytest.Capture(t, zappytest.Jitter(lines, 1, 45_000)),
	} {
		if diff := cmp.Diff(want, verdicts(t, rec)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	want = slices.DeleteFunc(want, func(v string) bool { return !strings.HasPrefix(v, "ritual-failed") })
	if got := verdicts(t, zappytest.Text(t, zappytest.GUILog(lines, 1)), "ritual-failed"); !slices.Equal(want, got) {
		t.Errorf("the GUI log gives %q, want %q", got, want)
	}

	var got strings.Builder
	failures := why(t, journal)
	for _, f := range failures {
		fmt.Fprintf(&got, "%d  %s\n", f.Time, f.Text)
		for _, clue := range f.Clues {
			fmt.Fprintf(&got, "     %d  %s\n", clue.Time, clue.Text)
		}
	}
	if *rewrite {
		if err := os.WriteFile(path, []byte(script+storyMark+got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(story, got.String()); diff != "" {
		t.Errorf("the story (-want +got):\n%s", diff)
	}
}
