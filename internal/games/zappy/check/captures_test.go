package check_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/record"
)

// capture reads a transcript of somebody else's server, and returns the bugs that its notes name.
func capture(t *testing.T, path string) (l log, deviations []string) {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	transcript, err := record.ReadTranscript(file)
	if err != nil {
		t.Fatal(err)
	}
	l.args = transcript.Header.Args
	for line, err := range transcript.Lines() {
		if err != nil {
			t.Fatal(err)
		}
		if line.Note != nil && line.Note.Kind == "deviates" {
			deviations = append(deviations, line.Note.Text)
		}
		line.Data = bytes.Clone(line.Data)
		l.lines = append(l.lines, line)
	}
	return l, deviations
}

// faults returns the reference's bugs that were found, and "" if anything else fails.
func faults(j inspect.Judgement) []string {
	var marks []string
	for _, id := range broken(j, inspect.Fail) {
		for _, f := range ruleOf(j, id).Findings {
			marks = append(marks, f.Shared)
		}
	}
	slices.Sort(marks)
	return slices.Compact(marks)
}

func referenceCaptures(t *testing.T) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(testkit.Path(t, "zappy/reference"), "*.tsv*"))
	return slices.DeleteFunc(paths, func(path string) bool { return filepath.Base(path) == "broadcast-directions.tsv" })
}

func TestTheReferenceFailsOnlyByItsBugs(t *testing.T) {
	for _, path := range referenceCaptures(t) {
		l, deviations := capture(t, path)
		j, name := l.judge(inspect.CheckOptions{}), filepath.Base(path)
		if got := faults(j); !slices.Equal(got, deviations) {
			t.Errorf("%s: want the bugs %q, got %q:%s", name, deviations, got, describe(j, inspect.Fail))
		}
		if text := describe(j, inspect.Differs); text != "" {
			t.Errorf("%s: the reference differs from itself:%s", name, text)
		}
		if !strings.HasPrefix(name, "full-game") && !strings.HasPrefix(name, "random-play") {
			continue
		}
		for id, prefix := range map[string]string{"look-content": "[ player", "sound-direction": "message "} {
			all := 0
			for _, line := range l.lines {
				if line.Kind == game.Reply && bytes.HasPrefix(line.Data, []byte(prefix)) {
					all++
				}
			}
			judged := ruleOf(j, id).Checked
			if t.Logf("%s: %s judged %d of %d", name, id, judged, all); 10*judged < 9*int64(all) {
				t.Errorf("%s: that is under 90%%", name)
			}
		}
	}
}

func TestTheReferenceIsNotAccusedHoweverItIsSeenSoak(t *testing.T) {
	field, _ := filepath.Glob(filepath.Join(testkit.Path(t, "zappy/field"), "reference-*"))
	for _, path := range slices.Concat(referenceCaptures(t), field[:seeds(2, len(field))]) {
		l, _ := capture(t, path)
		if slices.ContainsFunc(l.lines, func(line record.Line) bool {
			return line.Note != nil && line.Note.Kind == "staged" || bytes.HasPrefix(line.Data, []byte("sst 200"))
		}) {
			continue // What changed the world or the speed is not in every view.
		}
		l.lines = slices.DeleteFunc(l.lines, func(line record.Line) bool { return line.Note != nil })
		for seed := range uint64(seeds(1, 8)) {
			for view, seen := range views(l, seed) {
				if j := seen.judge(inspect.CheckOptions{}); slices.Contains(faults(j), "") {
					t.Errorf("%s %s, seed %d:%s", filepath.Base(path), view, seed, describe(j, inspect.Fail))
					seen.save(t, strings.Split(filepath.Base(path), ".")[0]+" "+view+fmt.Sprint(seed))
				}
			}
		}
	}
}

// The lines are those at which each student server was read to be wrong.
func TestKnownFaultsInTheField(t *testing.T) {
	for name, known := range map[string]map[string][]int{
		"reference-commands": {"broadcast-delivery": {436}, "gui-answers": {1154, 1469}},
		"dfmy-commands": {
			"join-reply": {45, 56, 67}, "look-order": {92}, "gui-format": {1091, 2238, 2417, 2482}, "sound-direction": {915},
			"eject-direction": {1471}, "eject-eggs": {1470}, "gui-hash": {38}, "gui-answers": {222},
			"move-axes": nil, "ritual-notice-all": {1091}, "ritual-result": {1696}, "eject-result": {194},
		},
		"sigmapitech-commands": {
			"gui-answers": {108, 109, 110}, "gui-events": {292, 318, 1085}, "sound-direction": {448, 516, 688, 765},
			"eject-direction": {971}, "line-framing": {1112}, "queue-limit": nil, "food-life": nil,
			"gui-hash": {978, 979, 980, 1817}, "ritual-result": {1820},
		},
		"neo-jgrec-commands": {
			"gui-events": {245, 253, 262}, "ritual-end": {1738}, "reply-format": {1739}, "set": {461}, "broadcast-delivery": {471}, "gui-join": {303},
			"sound-direction": {817, 880, 935}, "eject-direction": {1119}, "gui-hash": {245}, "gui-answers": {324, 1232},
			"bad-arguments": {523}, "command-clock": {398},
		},
		"neo-jgrec-crash": {"stays-up": {410}},
	} {
		l, _ := capture(t, testkit.Path(t, "zappy/field/"+name+".tsv.zst"))
		j := l.judge(inspect.CheckOptions{})
		for id, lines := range known {
			var found []int
			for _, f := range ruleOf(j, id).Findings {
				found = append(found, f.Line)
			}
			missed := slices.DeleteFunc(lines, func(n int) bool { return slices.Contains(found, n) })
			if len(found) == 0 || len(missed) > 0 {
				t.Errorf("%s: %s has %d findings, and none at lines %v", name, id, len(found), missed)
			}
		}
	}
}

// These are the rules that each student server was read to break. The labels are a model's.
func TestNoOtherRuleFailsInTheField(t *testing.T) {
	for name, want := range map[string]string{
		"dfmy-commands":        "join-reply look-order sound-direction eject-direction eject-eggs gui-format gui-hash gui-answers",
		"neo-jgrec-commands":   "queue-order reply-format unknown-command set resource-density look-order broadcast-delivery sound-direction eject-direction ritual-end gui-hash gui-answers gui-events",
		"neo-jgrec-crash":      "stays-up resource-density look-order gui-hash gui-events",
		"sigmapitech-commands": "queue-limit line-framing food-life broadcast-delivery sound-direction eject-direction gui-hash gui-answers gui-events",
	} {
		l, _ := capture(t, testkit.Path(t, "zappy/field/"+name+".tsv.zst"))
		if got := strings.Join(broken(l.judge(inspect.CheckOptions{}), inspect.Fail), " "); got != want {
			t.Errorf("%s fails %s, want %s", name, got, want)
		}
	}
}
