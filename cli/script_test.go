package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/rewind/cli"
	"example.com/rewind/games"
	"example.com/rewind/internal/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"rewind": func() { os.Exit(cli.Main(games.Catalog(), os.Args[1:])) },
	})
}

// TestScripts runs testdata/script. $FIXTURES is the folder of sample
// recordings, $AIS that of small AIs in Python, and "exits N PROGRAM ARG..." is exec with an exact exit code.
func TestScripts(t *testing.T) {
	fixtures := filepath.Join(testkit.Root(t), "fixtures")
	testscript.Run(t, testscript.Params{
		Dir:           filepath.Join("testdata", "script"),
		UpdateScripts: *cli.Rewrite,
		Setup: func(env *testscript.Env) error {
			env.Setenv("FIXTURES", fixtures)
			env.Setenv("AIS", filepath.Join(testkit.Root(t), "cli", "testdata", "ais"))
			env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, ".cache"))
			return nil
		},
		Condition: func(cond string) (bool, error) {
			if cond != "debugpy" {
				return false, fmt.Errorf("unknown condition %q", cond)
			}
			return exec.Command("/usr/bin/python3", "-c", "import debugpy").Run() == nil, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := err.(interface{ ExitCode() int })
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}
