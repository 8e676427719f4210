package gamma_test

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/rewind/internal/testkit"
)

var peers = flag.String("peers", "", "other programs that speak Gamma's batch mode, separated by commas")

// A workload is a large script, and how the SHA-256 of it and of its output start.
type workload struct {
	name, inSum, outSum string
	write               func(*bytes.Buffer)
}

var workloads = []workload{
	{"fill", "fb3ab1d73a6dfee4", "bd5daf625b08fda9", func(w *bytes.Buffer) {
		fill(w, 2)
		w.WriteString("b 1\nf 2\np\n")
	}},
	{"golden", "ecdf425af81b74c7", "512c85a1ce445e03", func(w *bytes.Buffer) {
		fill(w, 101)
		for i := range 100 {
			fmt.Fprintf(w, "q %d\ng %[1]d %d %d\n", i+2, 50+100*(i%10), 50+100*(i/10))
		}
		w.WriteString("b 1\n")
	}},
	{"snake", "cbf4b75de0271a79", "e237e87501ee3730", func(w *bytes.Buffer) {
		w.WriteString("B 1000 1000 2 1\n")
		for y := 0; y < 1000; y += 2 {
			x := 0
			for i := range 1000 {
				if x = i; y%4 != 0 {
					x = 999 - i
				}
				fmt.Fprintf(w, "m 1 %d %d\n", x, y)
			}
			if y < 998 {
				fmt.Fprintf(w, "m 1 %d %d\n", x, y+1)
			}
		}
		w.WriteString("m 2 500 501\n" + strings.Repeat("g 2 500 500\n", 100) + strings.Repeat("q 2\n", 20) + "b 1\n")
	}},
}

func fill(w *bytes.Buffer, players int) {
	fmt.Fprintf(w, "B 1000 1000 %d 1\n", players)
	for i := range 1000 * 1000 {
		fmt.Fprintf(w, "m 1 %d %d\n", i%1000, i/1000)
	}
}

func (w workload) script(tb testing.TB) []byte {
	tb.Helper()
	var script bytes.Buffer
	w.write(&script)
	requireSum(tb, "the script", script.Bytes(), w.inSum)
	return script.Bytes()
}

func requireSum(tb testing.TB, what string, data []byte, want string) {
	tb.Helper()
	if got := fmt.Sprintf("%x", sha256.Sum256(data)); !strings.HasPrefix(got, want) {
		tb.Fatalf("the SHA-256 of %s is %s, want %s...", what, got, want)
	}
}

func TestLargeBoards(t *testing.T) {
	for _, w := range workloads {
		out, _ := play(t, w.script(t), nil)
		requireSum(t, "the output of "+w.name, []byte(out), w.outSum)
	}
}

// BenchmarkPrograms runs the rewind program and each of -peers on the large
// scripts. It reports the least CPU time of each, our peak memory if GNU time is
// installed, and how many times faster we are than the fastest peer.
func BenchmarkPrograms(b *testing.B) {
	dir := b.TempDir()
	rewind := filepath.Join(dir, "rewind")
	build := exec.CommandContext(b.Context(), "go", "build", "-o", rewind, "./cmd/rewind")
	build.Dir, build.Env = testkit.Root(b), append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			path := filepath.Join(dir, w.name)
			if err := os.WriteFile(path, w.script(b), 0o600); err != nil {
				b.Fatal(err)
			}
			ours, theirs := time.Hour, time.Hour
			for b.Loop() {
				cpu, _ := w.measure(b, path, rewind, "play", "gamma")
				ours = min(ours, cpu)
				for peer := range strings.FieldsFuncSeq(*peers, func(r rune) bool { return r == ',' }) {
					cpu, _ := w.measure(b, path, peer)
					theirs = min(theirs, cpu)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours.Seconds(), "cpu-s")
			if *peers != "" {
				b.ReportMetric(theirs.Seconds(), "peer-cpu-s")
				b.ReportMetric(theirs.Seconds()/ours.Seconds(), "x-peer")
			}
			// A child's own peak would count this process's memory from before the exec.
			if timer, err := exec.LookPath("time"); err == nil {
				_, text := w.measure(b, path, timer, "-f", "%M", rewind, "play", "gamma")
				if kilobytes, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
					b.ReportMetric(kilobytes/1024, "MB")
				}
			}
		})
	}
}

// measure runs a program with the largest stack allowed, which solutions that recurse need.
func (w workload) measure(b *testing.B, script string, argv ...string) (cpu time.Duration, stderr string) {
	b.Helper()
	const shell = `ulimit -s "$(ulimit -H -s)"; exec "$@" <"$0" >"$0.out"`
	cmd := exec.CommandContext(b.Context(), "sh", append([]string{"-c", shell, script}, argv...)...)
	text, err := cmd.CombinedOutput()
	if err != nil {
		b.Fatalf("%s: %v\n%s", argv[0], err, text)
	}
	out, err := os.ReadFile(script + ".out")
	if err != nil {
		b.Fatal(err)
	}
	requireSum(b, "the output of "+argv[0], out, w.outSum)
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), string(text)
}

// BenchmarkBatch runs the large scripts in this process, for profiling.
func BenchmarkBatch(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			script := w.script(b)
			b.SetBytes(int64(len(script)))
			for b.Loop() {
				play(b, script, nil)
			}
		})
	}
}
