package main

import (
	"bufio"
	"fmt"
	"image/gif"
	"image/png"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/rewind/board"
	"example.com/rewind/internal/process"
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

// A program is pig, in a folder of its own.
type program struct{ dir string }

// buildOutside builds the example as a module of its own, which sees only the
// exported API. Like this test, it has the window only if cgo is enabled.
func buildOutside(t *testing.T) program {
	root, dir := testkit.Root(t), t.TempDir()
	read := func(path string) string { return string(must(os.ReadFile(path))(t)) }
	files := map[string]string{
		"go.mod": strings.Replace(read(filepath.Join(root, "go.mod")), "module example.com/rewind", "module example.org/pig", 1) +
			fmt.Sprintf("\nrequire example.com/rewind v0.0.0\nreplace example.com/rewind => %q\n", root),
		"go.sum": read(filepath.Join(root, "go.sum")),
	}
	for _, name := range must(filepath.Glob("*.go"))(t) {
		files[name] = read(name)
	}
	for name, text := range files {
		must(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))(t)
	}
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", "pig", ".")
	build.Dir = dir
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return program{dir}
}

func (p program) command(t *testing.T, line string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), filepath.Join(p.dir, "pig"), strings.Fields(line)...)
	cmd.Dir = p.dir
	return cmd
}

// want runs a command, and checks its exit code and that its output matches a regular expression.
func want(t *testing.T, cmd *exec.Cmd, code int, pattern string) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code || !regexp.MustCompile("(?s)"+pattern).Match(out) {
		t.Errorf("%v ended with %v, and printed:\n%s\nwant exit code %d and %s", cmd.Args[1:], err, out, code, pattern)
	}
	return string(out)
}

func TestAGameFromAnotherModuleGetsEveryTool(t *testing.T) {
	p := buildOutside(t)
	want(t, p.command(t, "demo --seed 3 -o game.rwd --no-gui"), 0, `winner +red.*the replay matches.*pig why game.rwd.*blue rolled a 1 and lost 14 points`)
	t.Run("reading", p.testReading)
	t.Run("pictures", p.testPictures)
	t.Run("serve and bot", p.testServe)
	t.Run("match", func(t *testing.T) {
		want(t, p.command(t, "match pig --team ada=builtin --team bob=builtin:greedy --games 20 --keep 0"), 0, `20 games.*ada .*bob .*risked-too-much`)
	})
	t.Run("help", func(t *testing.T) {
		for _, command := range []string{"", "serve", "match", "bot", "why", "export", "view"} {
			help := want(t, p.command(t, command+" --help"), 0, `Usage:\s+pig `+command)
			if wrong := regexp.MustCompile(`rewind [a-z].*|pig \w+ zappy.*`).FindString(help); wrong != "" {
				t.Errorf("the help of %q says %q", command, wrong)
			}
		}
		want(t, p.command(t, "serve chess"), 2, `^pig: unknown game "chess": the games are pig`)
	})
	t.Run("view", func(t *testing.T) {
		// Only the window checks the theme, and it does so before it uses the display.
		view := p.command(t, "view game.rwd --theme pink")
		view.Env = append(os.Environ(), "DISPLAY=unused")
		if process.OwnWindow() == nil {
			want(t, view, 2, `pig-gui is neither .* imports example.com/rewind/gui`)
		} else {
			want(t, view, 2, `pig: unknown theme "pink".*else pig\)`)
		}
	})
}

func (p program) testReading(t *testing.T) {
	for line, pattern := range map[string]string{
		"info game.rwd":                  `game +pig.*duration +70 moves`,
		"verify game.rwd":                `the replay matches: 74 steps`,
		"log game.rwd":                   `step:15 +hold +blue banked 20 points`,
		"why game.rwd --player 1 --at 4": `blue rolled a 1 and lost 9 points.*blue rolled a 5.*blue rolled a 4`,
		"export game.rwd":                `your move: banked 0, risked 0, goal 100.*game over: red wins`,
	} {
		want(t, p.command(t, line), 0, pattern)
	}
	want(t, p.command(t, "diff game.rwd --from step:14 --to step:15"), 1, `players.1.banked: 0 → 20`)
	debug := p.command(t, "debug game.rwd")
	debug.Stdin = strings.NewReader("goto 10\nback\nprint players\n")
	want(t, debug, 0, `move 10, step:13.*move 9, step:12.*name: "blue", banked: 0, risked: 9`)
}

func (p program) testPictures(t *testing.T) {
	export := func(name, flags string) io.Reader {
		want(t, p.command(t, "export game.rwd --size 400x300 -o "+name+" "+flags), 0, "")
		file := must(os.Open(filepath.Join(p.dir, name)))(t)
		t.Cleanup(func() { file.Close() })
		return file
	}
	redPixels := func(at string) (count int) {
		img, red := must(png.Decode(export(at+".png", "--at "+at)))(t), board.Dark.Team(board.TeamColors([]string{"red"})[0])
		for i := range 400 * 300 {
			if r, g, b, _ := img.At(i%400, i/400).RGBA(); (board.Color{R: uint8(r), G: uint8(g), B: uint8(b), A: 255}) == red {
				count++
			}
		}
		return count
	}
	if early, late := redPixels("2"), redPixels("end"); late < early+3000 {
		t.Errorf("the winner's bar has %d pixels at move 2, and %d at the end", early, late)
	}
	if frames := len(must(gif.DecodeAll(export("game.gif", "--from 1 --to 6")))(t).Image); frames < 5 {
		t.Errorf("six moves made %d frames", frames)
	}
}

func (p program) testServe(t *testing.T) {
	serve := p.command(t, "serve pig -p 0 --goal 30 --bots 1 --seed 3 --record served.rwd")
	printed := bufio.NewScanner(must(serve.StderrPipe())(t))
	serve.Stdout = serve.Stderr
	must(0, serve.Start())(t)
	var address []string
	for address == nil && printed.Scan() {
		address = regexp.MustCompile(`127\.0\.0\.1:(\d+)`).FindStringSubmatch(printed.Text())
	}
	if address == nil {
		t.Fatal("the server did not print its address:", serve.Wait())
	}
	want(t, p.command(t, "bot pig -h 127.0.0.1 -n ada -p "+address[1]), 0, "")
	_ = serve.Process.Signal(os.Interrupt) // It may have stopped by itself.
	for printed.Scan() {
		t.Log(printed.Text())
	}
	must(0, serve.Wait())(t)
	want(t, p.command(t, "show served.rwd --at end"), 0, `name: "ada".*over: true`)
	want(t, p.command(t, "verify served.rwd"), 0, `the replay matches`)
}
