package cli

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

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

func TestManualPagesHaveASynopsisAndEveryFlag(t *testing.T) {
	p, folder := program{games.Catalog()}, t.TempDir()
	root := p.root()
	if err := writeManualPages(root, p.catalog, folder, nil); err != nil {
		t.Fatal(err)
	}
	for _, cmd := range slices.DeleteFunc(root.Commands(), func(cmd *cobra.Command) bool { return cmd.Hidden }) {
		page, _ := os.ReadFile(filepath.Join(folder, "rewind-"+cmd.Name()+".1"))
		if !strings.Contains(string(page), ".SH SYNOPSIS\n.B rewind\n"+cmd.Name()) {
			t.Errorf("the page of %s has no synopsis", cmd.Name())
		}
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if entry := regexp.MustCompile(`\.TP\n\\fB.*` + regexp.QuoteMeta(roff("--"+f.Name)) + `\b`); !f.Hidden && !entry.Match(page) {
				t.Errorf("the page of %s does not list --%s", cmd.Name(), f.Name)
			}
		})
	}
	page := programPage("ai", "player", "USAGE: ./ai -p port\n\t-p port   the port\n").roff.String()
	if !strings.Contains(page, ".B ai\n\\-p port\n") || !strings.Contains(page, ".TP\n\\fB\\-p port\\fR\nthe port\n") {
		t.Errorf("the page of another program is:\n%s", page)
	}
}
