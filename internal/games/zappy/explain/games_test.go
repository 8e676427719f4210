package explain_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/internal/testkit"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// games returns how many seeds to try.
func games(few uint64) uint64 {
	if os.Getenv("REWIND_SOAK") != "" {
		return 200
	}
	return few
}

func TestHostileGamesSoak(t *testing.T) {
	causes := map[string]int{}
	var refusals, misjudged int
	for seed := range games(8) {
		journal := zappytest.Hostile(t, seed, 3000)
		failures := why(t, journal)
		for _, f := range failures {
			if causes[f.Kind+" "+f.Cause]++; f.Cause == "unknown" {
				t.Errorf("seed %d: step %d has no cause: %s", seed, f.Step, f.Text)
			}
		}
		lines := zappytest.Lines(t, journal)
		delayed := zappytest.Capture(t, zappytest.Jitter(lines, seed, 45_000))
		same := func(name string, rec *replay.Recording, kinds ...string) {
			if diff := cmp.Diff(verdicts(t, journal, kinds...), verdicts(t, rec, kinds...)); diff != "" {
				t.Errorf("seed %d: (-journal +%s):\n%s", seed, name, diff)
			}
		}
		same("capture", zappytest.Capture(t, lines))
		same("delayed capture", delayed, "ritual-failed")

		// A log with no times cannot tell hunger from hanging up with no food left.
		logged := verdicts(t, zappytest.Text(t, zappytest.GUILog(lines, 1)), "ritual-failed")
		for i, verdict := range verdicts(t, journal, "ritual-failed") {
			blur := strings.NewReplacer("member-left", "member-died")
			if i >= len(logged) || blur.Replace(logged[i]) != blur.Replace(verdict) {
				t.Errorf("seed %d: failed ritual %d is %q, and the GUI log gives %q", seed, i, verdict, logged)
			}
		}

		// When a ko was written is uncertain by the delay, and so now and then is its cause.
		want, got := refusalsByPlayer(t, journal), refusalsByPlayer(t, delayed)
		for key, cause := range want {
			if refusals++; got[key] != cause {
				misjudged++
			}
		}
	}
	t.Logf("causes: %v", causes)
	if t.Logf("with delays, %d of %d refused rituals got another cause", misjudged, refusals); misjudged*50 > refusals {
		t.Error("that is more than 2%")
	}
	for _, cause := range []string{"stone-taken", "stone-consumed", "member-ejected", "member-died", "member-left"} {
		if causes["ritual-failed "+cause] == 0 {
			t.Errorf("no ritual failed by %s, so the games prove too little", cause)
		}
	}
}

// refusalsByPlayer files the cause of each refused ritual by its player and their count so far.
func refusalsByPlayer(t *testing.T, rec *replay.Recording) map[string]string {
	causes, seen := map[string]string{}, map[int]int{}
	failures := why(t, rec, "ritual-refused")
	for _, f := range failures {
		seen[int(f.Player)]++
		causes[fmt.Sprint(f.Player, "/", seen[int(f.Player)])] = f.Cause
	}
	return causes
}

// TestSilentRefillsSoak hides the refills from the GUI, as the reference server does.
func TestSilentRefillsSoak(t *testing.T) {
	var rituals, differ int
	for seed := range games(8) {
		journal := zappytest.Hostile(t, seed, 3000)
		var lines []record.Line
		var previous record.Line
		for _, l := range zappytest.Lines(t, journal) {
			refill := strings.HasPrefix(string(l.Data), "bct") && l.Step != previous.Step
			if !refill {
				lines, previous = append(lines, l), l
			}
		}
		want := why(t, journal, "ritual-failed")
		got := why(t, zappytest.Capture(t, lines), "ritual-failed")
		if len(got) != len(want) {
			t.Fatalf("seed %d: %d rituals fail in the capture, and %d in the journal", seed, len(got), len(want))
		}
		for i, f := range got {
			// A stone that came back unseen may be listed in vain.
			if rituals++; f.Cause != want[i].Cause && !slices.Contains(want[i].Causes, f.Cause) ||
				len(f.Culprits) > 0 && !slices.Contains(want[i].Culprits, f.Culprits[0]) {
				differ++
				t.Logf("seed %d, time %d: %s, but the journal has %s", seed, f.Time, f.verdict(), want[i].verdict())
			}
		}
	}
	if t.Logf("%d of %d verdicts are wrong", differ, rituals); differ*100 > rituals {
		t.Error("that is more than 1%")
	}
}

func TestEveryRitualOfTheReferenceServerHasACause(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testkit.Path(t, "zappy/reference"), "*.tsv*"))
	field, _ := filepath.Glob(filepath.Join(testkit.Path(t, "zappy/field"), "reference-*"))
	var failed, refused int
	for _, path := range append(paths, field...) {
		if strings.Contains(path, "broadcast-directions") { // A table, not a transcript.
			continue
		}
		rec := zappytest.File(t, path)
		failures := why(t, rec)
		pies := 0
		for _, l := range zappytest.Lines(t, rec) {
			if line := string(l.Data); l.Conn == 1 && strings.HasPrefix(line, "pie ") && strings.HasSuffix(line, " 0") {
				pies++
			}
		}
		for _, f := range failures {
			switch f.Kind {
			case "ritual-failed":
				failed, pies = failed+1, pies-1
			case "ritual-refused":
				refused++
			}
			if f.Cause == "unknown" {
				t.Errorf("%s, step %d: %s", filepath.Base(path), f.Step, f.Text)
			}
		}
		if pies != 0 {
			t.Errorf("%s: %d failed rituals are not explained", filepath.Base(path), pies)
		}
	}
	if t.Logf("%d rituals failed and %d were refused", failed, refused); failed == 0 || refused == 0 {
		t.Error("the data holds both")
	}
}

func TestVerdictsOnTheReferenceServer(t *testing.T) {
	for name, want := range map[string][]string{
		"reference/incantation-solo-robbed.tsv":        {"ritual-failed stone-taken #1"},
		"reference/incantation-ejected.tsv":            {"ritual-failed member-ejected #2"},
		"reference/incantation-participant-leaves.tsv": {"ritual-failed member-left #1"},
		"reference/incantation-two-levels.tsv":         {"ritual-failed stone-consumed #0"},
		"reference/incantation-both-ask.tsv":           {"ritual-refused too-few-players+stone-missing"},
		"reference/incantation-stone-returned.tsv":     nil,
		"field/reference-no-linemate.tsv.zst":          slices.Repeat([]string{"ritual-refused stone-missing"}, 7),
		"field/reference-failed-rituals.tsv.zst": {
			"ritual-failed stone-consumed #0", "ritual-failed stone-taken #1",
			"ritual-failed member-died #2", "ritual-failed member-died #3",
		},
	} {
		kinds := []string{"ritual-failed", "ritual-refused"}
		if len(want) == 4 {
			kinds = kinds[:1]
		}
		if got := verdicts(t, zappytest.File(t, testkit.Path(t, "zappy/"+name)), kinds...); !slices.Equal(got, want) {
			t.Errorf("%s gives %q, want %q", name, got, want)
		}
	}
}

func TestWhatOnlyACaptureShows(t *testing.T) {
	const gui = `0 1 open|<WELCOME|>GRAPHIC|<msz 5 5|<sgt 100|<bct 1 1 1 2 0 1 0 2 0|<enw #0 #-1 1 1
		500 2 open|<WELCOME|>red|<1|<5 5
		500 1 <pnw #0 1 1 1 3 red|<pin #0 1 1 9 0 0 0 0 0 0|<pnw #1 1 1 1 3 red|<pnw #2 1 1 1 1 blue|<pnw #3 1 1 1 1 blue
	`
	const alone = "0 1 open|<WELCOME|>red|<1|<5 5\n"
	for _, c := range []struct{ name, lines, want string }{
		{"a silent refill mends the first theft", gui + `600 1 <pic 1 1 3 #0 #1
			700 1 <pgt #2 5|<bct 1 1 1 2 0 1 0 1 0
			1700 1 <pgt #3 5|<bct 1 1 1 2 0 1 0 1 0
			3600 1 <pie 1 1 0`, "ritual-failed stone-taken #3"},
		{"the server fails a ritual for nothing", gui + `600 1 <pic 1 1 3 #0 #1
			3600 1 <pie 1 1 0`, "ritual-failed unknown"},
		{"the start was not seen", "0 1 <ppo #0 1 1 1|<pie 1 1 0", "ritual-failed unknown"},
		{"the GUI tells of a Take before the Look that it followed is read", gui + `600 2 >Look
			675 1 <pgt #2 0|<bct 1 1 0 2 0 1 0 2 0
			690 2 <[player player player player food linemate linemate sibur phiras phiras,,,]|>Take food
			760 2 <ko`, "command-refused item-taken #2"},
		{"a ko overtakes the GUI's line about a rival's Take", gui + `600 2 >Look
			670 2 <[player player player player food linemate linemate sibur phiras phiras,,,]|>Take food
			740 2 <ko
			741 1 <pgt #2 0|<bct 1 1 0 2 0 1 0 2 0`, "command-refused item-taken"},
		{"the server starts a ritual for one player too few", gui + `600 1 <ppo #1 2 2 1|<pic 1 1 3 #0
			3600 1 <pie 1 1 0`, "ritual-failed too-few-players"},
		{"a change of speed makes a ritual last until it is robbed", gui + `600 1 <pic 1 1 3 #0 #1
			700 1 >sst 1000|<sgt 1000
			1700 1 <pgt #2 5|<bct 1 1 1 2 0 1 0 1 0
			3600 1 <pie 1 1 0`, "ritual-failed speed-changed+stone-taken #2"},
		{"a ritual that keeps its length in time units is only robbed", gui + `600 1 <pic 1 1 3 #0 #1
			700 1 >sst 1000|<sgt 1000
			800 1 <pgt #2 5|<bct 1 1 1 2 0 1 0 1 0
			990 1 <pie 1 1 0`, "ritual-failed stone-taken #2"},
		{"a change of speed starves a ritual's member", gui + `600 1 <pic 1 1 3 #0 #1
			700 1 >sst 1000|<sgt 1000
			2000 1 <pin #0 1 1 0 0 0 0 0 0 0
			2200 2 <dead
			2200 1 <pdi #0`, "starved speed-changed"},
		{"the server keeps a carriage return", gui + `600 2 >Take food\x0d
			670 2 <ko`, "command-refused carriage-return"},
		{"the server wants one word", gui + `600 2 >Broadcast two words
			670 2 <ko`, "command-refused broadcast-text"},
		{"with no GUI, the last Look tells", alone + `10 1 <Current level: 2|>Look
			80 1 <[player linemate sibur deraumere,,,,,,,,]|>Incantation|<ko`, "ritual-refused too-few-players"},
		{"with no GUI, a push is still told", alone + `10 1 >Incantation|<Elevation underway
			500 1 <eject: 3
			3010 1 <ko`, "ritual-failed member-ejected"},
		{"with no GUI and no Look, level 2 has two possible causes", alone + "10 1 <Current level: 2|>Incantation|<ko", "ritual-refused unknown"},
		{"the team does not exist", gui + "600 3 open|<WELCOME|>green|<ko", "command-refused no-such-team"},
	} {
		if got := verdicts(t, zappytest.Text(t, zappytest.Transcript(c.lines))); !slices.Equal(got, []string{c.want}) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
