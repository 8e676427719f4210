package conform

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/shlex"
	"github.com/rogpeppe/go-internal/testscript"

	"example.com/rewind/cli"
	"example.com/rewind/games"
	"example.com/rewind/internal/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"rewind":      func() { os.Exit(cli.Main(games.Catalog(), os.Args[1:])) },
		"my_ai":       func() { myAI(false) },
		"my_fixed_ai": func() { myAI(true) },
	})
}

var (
	block     = regexp.MustCompile("(?s)```console\n(.*?)```")
	prompt    = regexp.MustCompile(`^\((rewind|Pdb)\) `)
	listening = regexp.MustCompile(`listening on 127\.0\.0\.1:(\d+)`)
	pagePort  = regexp.MustCompile(`\b42\d\d\b`)
)

// A shell runs the commands of the page in one folder. It knows "&" for a server,
// which gets a free port in place of the page's; "wait"; "kill -INT %N"; and the
// lines typed at a "(rewind)" or "(Pdb)" prompt.
type shell struct {
	t     *testing.T
	dir   string
	ports map[string]string // From the page's to the real ones.
	jobs  []*job
}

type job struct {
	cmd *exec.Cmd
	out *bufio.Reader
}

func (s *shell) command(line string) *exec.Cmd {
	words, err := shlex.Split(pagePort.ReplaceAllStringFunc(line, func(port string) string { return s.ports[port] }))
	if err != nil {
		s.t.Fatal(err)
	}
	cmd := exec.CommandContext(s.t.Context(), filepath.Base(words[0]), words[1:]...)
	cmd.Dir = s.dir
	return cmd
}

// start runs a server, and returns what it prints until it listens.
func (s *shell) start(line string) (text string) {
	port := regexp.MustCompile(`-p (\d+)`).FindStringSubmatch(line)[1]
	s.ports[port] = "0"
	cmd := s.command(line)
	pipe, err := cmd.StdoutPipe()
	if cmd.Stderr = cmd.Stdout; err != nil || cmd.Start() != nil {
		s.t.Fatalf("%s does not start", line)
	}
	j := &job{cmd, bufio.NewReader(pipe)}
	for s.jobs = append(s.jobs, j); !listening.MatchString(text); {
		more, err := j.out.ReadString('\n')
		if text += more; err != nil {
			s.t.Fatalf("%s ended: %s", line, text)
		}
	}
	s.ports[port] = listening.FindStringSubmatch(text)[1]
	return text
}

func (s *shell) run(line string, typed []string) (text string) {
	switch {
	case strings.HasSuffix(line, " &"):
		return s.start(strings.TrimSuffix(line, " &"))
	case strings.HasPrefix(line, "kill -INT %"):
		if err := s.jobs[line[len(line)-1]-'1'].cmd.Process.Signal(os.Interrupt); err != nil {
			s.t.Fatal(err)
		}
	case line == "wait":
		for _, j := range s.jobs {
			rest, _ := io.ReadAll(j.out)
			text += string(rest)
			s.exited(j.cmd, j.cmd.Wait(), text)
		}
		s.jobs = nil
	default:
		cmd := s.command(line)
		cmd.Stdin = strings.NewReader(strings.Join(typed, ""))
		out, err := cmd.CombinedOutput()
		text = string(out)
		s.exited(cmd, err, text)
	}
	return text
}

// exited accepts the codes 0 and 1, by which a command says that it found something.
func (s *shell) exited(cmd *exec.Cmd, err error, text string) {
	if err != nil && (cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != 1) {
		s.t.Fatalf("%v: %v\n%s", cmd.Args, err, text)
	}
}

// session runs one block of the page, and returns it with the real output. Where
// the page shows "…", the output depends on the wall clock and is left out.
func (s *shell) session(shown string) string {
	var got strings.Builder
	for _, part := range strings.Split("\n"+strings.TrimSuffix(shown, "\n"), "\n$ ")[1:] {
		line, output, _ := strings.Cut(part, "\n")
		var typed []string
		for l := range strings.Lines(output + "\n") {
			if prompt := prompt.FindString(l); prompt != "" {
				typed = append(typed, l[len(prompt):])
			}
		}
		text := s.run(line, typed)
		if parts := strings.Split(text, "(Pdb) "); len(parts) == len(typed)+1 { // Without a terminal, nothing echoes what is typed.
			text = parts[0]
			for i, input := range typed {
				text += "(Pdb) " + input + parts[i+1]
			}
		}
		text = strings.ReplaceAll(text, s.dir+"/", "")
		for page, real := range s.ports {
			text = strings.ReplaceAll(text, ":"+real, ":"+page)
		}
		if output == "…" {
			text = "…\n"
		}
		got.WriteString("$ " + line + "\n" + text)
	}
	return got.String()
}

func TestThePageShowsWhatItsCommandsPrint(t *testing.T) {
	if *remake {
		remakeFixture(t)
	}
	s := &shell{t: t, dir: t.TempDir(), ports: map[string]string{}}
	game, err := os.ReadFile(fixture(t))
	if err != nil || os.WriteFile(filepath.Join(s.dir, "game.rwd"), game, 0o644) != nil {
		t.Fatalf("copying the fixture: %v", err)
	}
	got := s.checkPage("debugging.md")
	for _, command := range []string{"why", "log", "blame", "diff", "debug", "feed", "branch", "tap", "import"} {
		if !bytes.Contains(got, []byte("\n$ rewind "+command+" ")) {
			t.Errorf("the page never runs %s", command)
		}
	}
}

func TestThePageShowsWhatTheTutorialPrints(t *testing.T) {
	// Older versions do not tell the class of a method.
	if exec.Command("python3", "-c", "import sys; sys.exit(sys.version_info < (3, 11))").Run() != nil {
		t.Skip("the tutorial needs Python 3.11 or later")
	}
	s := &shell{t: t, dir: t.TempDir()}
	source, err := os.ReadFile(filepath.Join(testkit.Root(t), "examples", "tutorial", "my_ai.py"))
	call := []byte(`        if self.send("Incantation")`)
	fixed := bytes.Replace(source, call, append([]byte(`        self.send("Set linemate")`+"\n"), call...), 1)
	if err := errors.Join(err, os.WriteFile(filepath.Join(s.dir, "my_ai.py"), source, 0o644), os.WriteFile(filepath.Join(s.dir, "fixed_ai.py"), fixed, 0o644)); err != nil {
		t.Fatal(err)
	}
	if got := s.checkPage("tutorial.md"); !regexp.MustCompile(`(?s)never true.*: true at time`).Match(got) {
		t.Error("the test on the page must fail before the fix, and pass after it")
	}
}

// checkPage runs the commands of a page of the manual, and returns the page with their real output.
func (s *shell) checkPage(name string) []byte {
	path := filepath.Join(testkit.Root(s.t), "docs", name)
	page, err := os.ReadFile(path)
	if err != nil {
		s.t.Fatal(err)
	}
	got := block.ReplaceAllFunc(page, func(b []byte) []byte {
		return []byte("```console\n" + s.session(string(block.FindSubmatch(b)[1])) + "```")
	})
	if *rewrite {
		if err := os.WriteFile(path, got, 0o644); err != nil {
			s.t.Fatal(err)
		}
	} else if !bytes.Equal(page, got) {
		s.t.Errorf("run this test with -rewrite, and read the change (-page +now):\n%s", cmp.Diff(string(page), string(got)))
	}
	return got
}
