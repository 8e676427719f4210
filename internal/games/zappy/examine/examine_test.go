package examine_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/course"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/games/zappy/examine"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/match"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/viewer"
)

// try examines a bash script, whose descriptor 3 is connected to the server.
func try(t *testing.T, part course.Part, script string) (report.Part, error) {
	t.Helper()
	if _, err := exec.LookPath("Xvfb"); err != nil && part.Name == "gui" || runtime.GOOS != "linux" {
		t.Skip("this needs Linux and Xvfb; scripts/deps.sh display installs it")
	}
	p := course.Program{
		Folder: t.TempDir(), Dir: t.TempDir(), Sandbox: &process.SandboxOptions{},
		Command: []string{"bash", "-c", strings.Replace(script, "CONNECT", "exec 3<>/dev/tcp/{host}/{port}", 1)},
		Tools:   course.Tools{Play: match.PlayOne, Picture: viewer.StepPNG},
		Playing: course.Playing{Games: 1, Limit: 700, Players: 1, World: "-x 10 -y 10 -c 2"},
	}
	result, err := part.Examine(t.Context(), p)
	if errors.Is(err, process.ErrNoSandbox) {
		t.Skip(err)
	}
	for _, pair := range result.Pictures {
		for _, name := range []string{pair.Theirs, pair.Ours} {
			if info, err := os.Stat(filepath.Join(p.Dir, name)); err != nil || info.IsDir() {
				t.Errorf("the picture %q is missing", name)
			}
		}
	}
	return result, err
}

func withVerdict(result report.Part, verdict inspect.Verdict) (ids []string) {
	for _, r := range result.Rules {
		if r.Verdict == verdict {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func TestPlantedFaultsOfAGUIAreCaught(t *testing.T) {
	const start = `CONNECT; read -r <&3; echo GRAPHIC >&3; `
	for name, c := range map[string]struct{ script, fails string }{
		"sound":            {start + `cat <&3 >/dev/null`, ""},
		"dies-on-a-ritual": {start + `grep -q ^pic <&3; exit 1`, "viewer-stays-up"},
		"three-faults": {
			start + `echo 'bct 1' >&3; while read -r line <&3; do case $line in hello|'msz 42 42') exit 1;; esac; done; kill -SEGV $$`,
			"viewer-requests viewer-exit viewer-unknown viewer-big-map",
		},
		"wrong-name": {`CONNECT; read -r <&3; echo GUI >&3; read -r <&3`, "viewer-handshake"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, err := try(t, examine.GUI(zappy.Game{}), c.script)
			if got := strings.Join(withVerdict(result, inspect.Fail), " "); err != nil || got != c.fails {
				t.Errorf("%q fail (%v), want %q", got, err, c.fails)
			}
			if c.fails == "" && (len(withVerdict(result, inspect.Pass)) != len(result.Rules) || len(result.Pictures) != 2) {
				t.Errorf("a sound GUI has %q untested, and %d pictures", withVerdict(result, inspect.Untested), len(result.Pictures))
			}
		})
	}
}

func TestAProgramThatLacksSomethingIsNotGraded(t *testing.T) {
	for _, part := range []course.Part{examine.AI(zappy.Game{}), examine.GUI(zappy.Game{})} {
		_, err := try(t, part, `echo no module named raylib; exit 1`)
		if why, ok := errors.AsType[grade.StartError](err); !ok || why.FirstError != "no module named raylib" {
			t.Errorf("the %s: got %#v", part.Title, err)
		}
	}
}

func TestAnAIIsMarkedOnItsLinesCrashesAndLevels(t *testing.T) {
	const start = `CONNECT; read -r <&3; echo red >&3; read -r <&3; read -r <&3; say() { echo "$1" >&3; read -r reply <&3 || exit 0; }; `
	const climber = `until say Incantation; [ "$reply" != ko ]; do say Forward; [ $((++n % 7)) = 0 ] && say Left; done; read -r <&3; `
	for name, c := range map[string]struct {
		script       string
		fail, passes []string
	}{
		"climbs":  {start + climber + `while :; do say Look; done`, []string{"ai-level-3", "ai-wins"}, []string{"ai-level-2", "ai-stays-up", "ai-chaos", "client-command"}},
		"crashes": {start + `say Jump; say Look; echo oops; exit 1`, []string{"ai-stays-up", "client-command", "ai-level-2"}, []string{"client-handshake"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, err := try(t, examine.AI(zappy.Game{}), c.script)
			for verdict, want := range map[inspect.Verdict][]string{inspect.Fail: c.fail, inspect.Pass: c.passes} {
				got := withVerdict(result, verdict)
				if err != nil || slices.ContainsFunc(want, func(id string) bool { return !slices.Contains(got, id) }) {
					t.Errorf("%q have the verdict %s (%v), want at least %q", got, verdict, err, want)
				}
			}
			if len(result.Sections) != 2 || !strings.HasPrefix(result.Sections[0].Text, "red did not win") {
				t.Errorf("the diagnoses are %q", result.Sections)
			}
		})
	}
}
