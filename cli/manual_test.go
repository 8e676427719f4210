package cli

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/games"
	"example.com/rewind/internal/testkit"
)

// Rewrite is shared with the tests of the scripts.
var Rewrite = flag.Bool("rewrite", false, "rewrite docs/commands.md, and the expected output in the scripts")

func TestCommandReference(t *testing.T) {
	p := program{games.Catalog()}
	path, want := filepath.Join(testkit.Root(t), "docs", "commands.md"), commandReference(p.root(), p.catalog)
	if *Rewrite {
		if err := os.WriteFile(path, []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Split(string(got), "\n"), strings.Split(want, "\n")); diff != "" {
		t.Errorf("docs/commands.md is out of date; if the change is meant, run 'make docs' (-file +code):\n%s", diff)
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, cmd := range (program{games.Catalog()}).root().Commands() {
		if !cmd.Hidden && !strings.Contains(cmd.Example, "rewind "+cmd.Name()) {
			t.Errorf("the help of %s has no example of it", cmd.Name())
		}
	}
}
