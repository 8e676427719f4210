package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/rewind/internal/testkit"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// buildOutside builds the example as a module of its own, which sees only the exported API.
func buildOutside(t *testing.T) string {
	root, dir := testkit.Root(t), t.TempDir()
	read := func(path string) string { return string(must(os.ReadFile(filepath.Join(root, path)))(t)) }
	for name, text := range map[string]string{
		"go.mod": strings.Replace(read("go.mod"), "module example.com/rewind", "module example.org/pig", 1) +
			fmt.Sprintf("\nrequire example.com/rewind v0.0.0\nreplace example.com/rewind => %q\n", root),
		"go.sum":  read("go.sum"),
		"pig.go":  read("examples/pig/pig.go"),
		"main.go": read("examples/pig/main.go"),
	} {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))(t)
	}
	build := exec.Command("go", "build", "-o", "pig-host", ".")
	build.Dir = dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(dir, "pig-host")
}

func TestAGameFromAnotherModuleIsServedRecordedReplayedAndDiffed(t *testing.T) {
	host := exec.CommandContext(t.Context(), buildOutside(t), filepath.Join(t.TempDir(), "pig.rwd"), "-goal", "20")
	host.Stderr = os.Stderr
	printed := bufio.NewReader(must(host.StdoutPipe())(t))
	must(0, host.Start())(t)
	address := strings.Fields(must(printed.ReadString('\n'))(t))[2]
	conn := must(net.Dial("tcp", address))(t)
	defer conn.Close()

	replies := bufio.NewScanner(conn)
	for banked, risked := 0, 0; replies.Scan(); {
		_, _ = fmt.Sscanf(replies.Text(), "banked %d risked %d", &banked, &risked) // The greeting has neither.
		switch {
		case banked >= 20:
		case risked >= 8:
			fmt.Fprintln(conn, "hold")
		default:
			fmt.Fprintln(conn, "roll")
		}
	}

	report := must(io.ReadAll(printed))(t)
	must(0, host.Wait())(t)
	want := `^the replay matches: true\nplayers\.1\.banked: \d+ → \d+\nplayers\.1\.risked: \d+ → 0\nwinner: "" → "player 1"\n$`
	if !regexp.MustCompile(want).Match(report) {
		t.Errorf("the host printed:\n%s", report)
	}
}
