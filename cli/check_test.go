package cli_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"example.com/rewind/cli"
	"example.com/rewind/games"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/testkit"
)

// writeLog writes a transcript in which a player repeats a round of four commands. Each round has
// a refused ritual, and a ppo that lacks its "#".
func writeLog(tb testing.TB, path string, rounds int) string {
	tb.Helper()
	file, err := os.Create(path)
	must(tb, err)
	w, now := bufio.NewWriter(file), 0
	say := func(conn int, kind string, texts ...string) {
		for _, text := range texts {
			fmt.Fprintf(w, "%d\t%d\t%s\t%s\n", now, conn, kind, text)
		}
	}
	for conn, name := range []string{"GRAPHIC", "red"} {
		say(conn+1, "open", "")
		say(conn+1, "server", "WELCOME")
		say(conn+1, "client", name)
	}
	say(1, "server", "msz 10 10", "sgt 100", "tna red", "pnw #0 1 1 1 1 red")
	say(2, "server", "0", "10 10")
	for round := range rounds {
		for _, step := range [][3]string{
			{"Right", "ok", fmt.Sprint("ppo 0 1 1 ", (round+1)%4+1)}, {"Take food", "ok", "pgt #0 0"}, {"Incantation", "ko"}, {"Take sibur", "ko"},
		} {
			say(2, "client", step[0])
			now += 70_000
			if say(2, "server", step[1]); step[2] != "" {
				say(1, "server", step[2])
			}
		}
	}
	must(tb, w.Flush())
	must(tb, file.Close())
	return path
}

func TestTheJSONOfACheckHasEveryFinding(t *testing.T) {
	const rounds = 3 * report.HeldFindings
	dir := t.TempDir()
	logs := []string{writeLog(t, filepath.Join(dir, "a.tsv"), rounds), writeLog(t, filepath.Join(dir, "b.tsv"), rounds/2)}
	outputs := []string{filepath.Join(dir, "out.json"), filepath.Join(dir, "out.xml"), filepath.Join(dir, "out.html")}
	if code := cli.Main(games.Catalog(), slices.Concat([]string{"check", "-o", outputs[0], "-o", outputs[1], "-o", outputs[2]}, logs)); code != 1 {
		t.Fatalf("the exit code is %d", code)
	}
	read := func(path string) []byte {
		text, err := os.ReadFile(path)
		must(t, err)
		return text
	}
	var document struct {
		inspect.Judgement
		Files []inspect.Judgement
	}
	must(t, json.Unmarshal(read(outputs[0]), &document))
	for i, j := range append(document.Files, document.Judgement) {
		found := j.Rules[slices.IndexFunc(j.Rules, func(r inspect.Rule) bool { return r.ID == "gui-hash" })].Findings
		places := map[string]bool{}
		for _, f := range found {
			places[fmt.Sprint(f.Recording, f.Line)] = true
		}
		if want := []int{rounds, rounds / 2, rounds * 3 / 2}[i]; len(found) != want || len(places) != want {
			t.Errorf("part %d has %d findings in %d places, want %d", i, len(found), len(places), want)
		}
	}
	for path, want := range map[string]string{outputs[1]: fmt.Sprint(rounds-1, " more"), outputs[2]: fmt.Sprint("Findings: ", rounds)} {
		if !strings.Contains(string(read(path)), want) {
			t.Errorf("%s does not say %q", path, want)
		}
	}
}

// BenchmarkCheckLongLog checks one and ten million commands in a process of its own. Run it with -benchtime 1x.
func BenchmarkCheckLongLog(b *testing.B) {
	dir := b.TempDir()
	build := exec.CommandContext(b.Context(), "go", "build", "-o", dir, "./cmd/rewind")
	build.Dir = testkit.Root(b)
	must(b, build.Run())
	for b.Loop() {
		var seconds []float64
		for _, millions := range []int{1, 10} {
			check := exec.CommandContext(b.Context(), filepath.Join(dir, "rewind"), "check", writeLog(b, filepath.Join(dir, "log.tsv"), millions*250_000))
			if err := check.Run(); check.ProcessState.ExitCode() != 1 {
				b.Fatal("the check did not find the fault:", err)
			}
			seconds = append(seconds, (check.ProcessState.UserTime() + check.ProcessState.SystemTime()).Seconds())
			if used, ok := check.ProcessState.SysUsage().(*syscall.Rusage); ok {
				b.ReportMetric(float64(used.Maxrss)/1000, fmt.Sprint("MB-", millions, "M"))
			}
		}
		b.ReportMetric(seconds[0], "cpu-s-1M")
		b.ReportMetric(seconds[1]/seconds[0], "10M/1M")
	}
}
