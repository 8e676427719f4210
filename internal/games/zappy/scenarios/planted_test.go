package scenarios_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/games/zappy/check"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/testkit"
)

// private keeps our server off other interfaces, and from writing recordings of its own.
var private = []string{"--bind", "127.0.0.1", "--no-record"}

var suite = zappy.Game{}.GradingSuite()

func soak() bool { return os.Getenv("REWIND_SOAK") != "" }

// plant builds zappy_server with an overlay that holds every fault, and returns its
// path. A fault is active only in a program whose name lists it.
func plant(t *testing.T) string {
	t.Helper()
	root, dir := testkit.Root(t), t.TempDir()
	source := filepath.Join(root, "internal", "games", "zappy")
	texts := maps.Clone(toolboxes)
	for _, f := range slices.Concat(faults, accomplices, []fault{allInTheMiddle}) {
		original, err := os.ReadFile(filepath.Join(source, f.file))
		if err != nil {
			t.Fatal(err)
		}
		if n := strings.Count(string(original), f.anchor); n != 1 {
			t.Fatalf("%s: %s holds its anchor %d times", f.name, f.file, n)
		}
		if texts[f.file] == "" {
			texts[f.file] = string(original)
		}
		texts[f.file] = strings.Replace(texts[f.file], f.anchor, fmt.Sprintf("if planted[%q] { %s }\n%s", f.name, f.code, f.anchor), 1)
	}
	replace := map[string]string{}
	for name, text := range texts {
		replace[filepath.Join(source, name)] = write(t, filepath.Join(dir, strings.ReplaceAll(name, "/", "-")), text)
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": replace})
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(dir, "sound")
	build := exec.CommandContext(t.Context(), "go", "build", "-overlay", write(t, filepath.Join(dir, "overlay.json"), string(overlay)),
		"-ldflags", "-s -w", "-o", program, "./cmd/zappy_server")
	build.Dir = root
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return program
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil { //nolint:gosec // Some are scripts.
		t.Fatal(err)
	}
	return path
}

func run(t *testing.T, target grade.Target, only ...string) report.Server {
	t.Helper()
	results, err := grade.Run(t.Context(), suite, []grade.Target{target}, grade.Options{Dir: t.ArtifactDir(), Only: only, Flags: private})
	if err != nil {
		t.Fatal(err)
	}
	return results[0]
}

// broken lists the rules with that verdict, each with its first finding.
func broken(result report.Server, verdict inspect.Verdict) map[string]string {
	found := map[string]string{}
	for _, rule := range result.Rules {
		if rule.Verdict == verdict {
			found[rule.ID] = rule.Findings[0].Text
		}
	}
	return found
}

func TestEveryMustHasAFault(t *testing.T) {
	for _, rule := range check.Rules() {
		if rule.Authority == inspect.Must && !slices.ContainsFunc(faults, func(f fault) bool { return f.rule == rule.ID }) {
			t.Errorf("no fault breaks %s", rule.ID)
		}
	}
}

// quick are faults that show whatever the machine's load, and soon.
var quick = []string{"crash-when-a-client-leaves", "says-hello", "ppo-with-hash-is-refused", "sound-ignores-facing", "pfk-lacks-the-hash"}

func TestPlantedFaultsSoak(t *testing.T) {
	program := plant(t)
	t.Run("none", func(t *testing.T) {
		t.Parallel()
		result := trySound(t, grade.Target{Name: "sound", Program: program}, "usage", "flags", "handshake", "framing", "eject", "robbed")
		for _, rule := range result.Rules {
			if soak() && rule.Authority == inspect.Must && rule.Verdict == inspect.Untested {
				t.Errorf("no scenario exercises %s", rule.ID)
			}
		}
	})
	t.Run("none-already-running", func(t *testing.T) {
		t.Parallel()
		trySound(t, grade.Target{Name: "running", Address: serve(t, program)}, "flags", "handshake", "pushed")
	})
	t.Run(allInTheMiddle.name, func(t *testing.T) {
		t.Parallel()
		unlucky := filepath.Join(t.TempDir(), allInTheMiddle.name)
		if err := os.Link(program, unlucky); err != nil {
			t.Fatal(err)
		}
		if failed := broken(run(t, grade.Target{Name: "unlucky", Program: unlucky}, "rituals"), inspect.Fail); len(failed) > 0 {
			t.Errorf("a sound server is accused of %q", failed)
		}
	})
	for _, f := range faults {
		if soak() || slices.Contains(quick, f.name) {
			t.Run(f.name, func(t *testing.T) {
				t.Parallel()
				tryFaults(t, program, f)
			})
		}
	}
}

// trySound grades a server with no fault, by those scenarios or, in a soak, by all.
func trySound(t *testing.T, target grade.Target, only ...string) report.Server {
	t.Helper()
	if soak() {
		only = nil
	}
	result := run(t, target, only...)
	if failed := broken(result, inspect.Fail); len(failed) > 0 {
		t.Errorf("a sound server is accused of %q, with remarks %q", failed, result.Remarks)
	}
	for id, text := range broken(result, inspect.Differs) {
		if !slices.Contains(documentedDifferences, id) {
			t.Errorf("our server differs in %s: %s", id, text)
		}
	}
	if !slices.ContainsFunc(result.Rules, func(r inspect.Rule) bool { return r.ID == "move-turn" && r.Verdict == inspect.Pass }) {
		t.Errorf("no turn was seen to work: %q", result.Remarks)
	}
	return result
}

// serve starts a slow game with too few slots, and returns its address.
func serve(t *testing.T, program string) string {
	t.Helper()
	address := make(chan string, 1)
	flags := strings.Fields("-p 0 -x 14 -y 10 -n ants bees -c 2 -f 5")
	server, err := process.Start(slices.Concat([]string{program}, flags, private), process.Options{OnLine: func(line string) {
		if _, rest, found := strings.Cut(line, "listening on "); found {
			address <- strings.TrimRight(strings.Fields(rest)[0], ",;")
		}
	}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Stop(0) })
	select {
	case <-server.Done():
		t.Fatalf("the server ended: %q", server.LastWords())
		return ""
	case found := <-address:
		return found
	}
}

// documentedDifferences are those that docs/grading.md lists for our own server.
var documentedDifferences = []string{"cli-errors", "refill-silent"}

// TestPlantedSetsSoak plants two to five faults of different rules at once.
func TestPlantedSetsSoak(t *testing.T) {
	program, sets := plant(t), uint64(1)
	if soak() {
		sets = 24
	}
	for seed := range sets {
		dice := rand.New(rand.NewPCG(seed, 14))
		var set []fault
		for size := 2 + int(seed%4); len(set) < size; {
			f := faults[dice.IntN(len(faults))]
			if !slices.Contains(ruinous, f.name) && (soak() || slices.Contains(quick, f.name)) &&
				!slices.ContainsFunc(set, func(other fault) bool { return other.rule == f.rule }) {
				set = append(set, f)
			}
		}
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			tryFaults(t, program, set...)
		})
	}
}

// ruinous are the faults after which little else of a server can be seen.
var ruinous = []string{"hang-once-a-gui-has-joined", "clock-counts-processor-time"}

// tryFaults grades a server that has these faults. Each must be named, unless its rule
// says that another of them was in the way, and no other rule may fail.
func tryFaults(t *testing.T, program string, set ...fault) {
	t.Helper()
	var names, scenarios, rules []string
	for _, f := range set {
		names, scenarios, rules = append(names, f.name), append(scenarios, f.scenario), append(rules, f.rule)
	}
	faulty := filepath.Join(t.TempDir(), strings.Join(names, "+"))
	if err := os.Link(program, faulty); err != nil {
		t.Fatal(err)
	}
	for _, r := range run(t, grade.Target{Name: "faulty", Program: faulty}, scenarios...).Rules {
		switch planted := slices.Contains(rules, r.ID); {
		case !planted && r.Verdict == inspect.Fail:
			t.Errorf("with %q, %s fails too: %s", names, r.ID, r.Findings[0].Text)
		case !planted || len(r.Findings) > 0:
		case r.Verdict == inspect.Untested && r.BlockedBy != r.ID && slices.Contains(rules, r.BlockedBy):
			t.Logf("with %q, %s is hidden by %s", names, r.ID, r.BlockedBy)
		default:
			t.Errorf("with %q, %s is %s. %s", names, r.ID, r.Verdict, r.Reason)
		}
	}
}
