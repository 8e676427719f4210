package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/rewind/game"
	"example.com/rewind/internal/version"
)

// renameProgram makes the help use the name of the running program, if that is not rewind.
// It also removes the examples that name a game which is not in the catalog.
func renameProgram(root *cobra.Command, catalog game.Catalog) {
	if version.Program() == version.Toolkit {
		return
	}
	root.Use = version.Program()
	var rename func(cmd *cobra.Command)
	rename = func(cmd *cobra.Command) {
		cmd.Long, cmd.Example = withProgramName(root, cmd.Long), withProgramName(root, cmd.Example)
		if use := strings.Fields(cmd.Use); len(use) > 1 && strings.Trim(use[1], "[]") == "GAME" {
			cmd.Example = strings.Join(slices.DeleteFunc(strings.Split(cmd.Example, "\n"), func(line string) bool {
				words := strings.Fields(line)
				return len(words) > 2 && !slices.Contains(catalog.Names(), words[2])
			}), "\n")
		}
		for _, sub := range cmd.Commands() {
			rename(sub)
		}
	}
	rename(root)
}

// withProgramName rewrites each "rewind COMMAND" in a text to begin with the name of the running program.
func withProgramName(root *cobra.Command, text string) string {
	for _, cmd := range root.Commands() {
		text = strings.ReplaceAll(text, version.Toolkit+" "+cmd.Name(), root.Name()+" "+cmd.Name())
	}
	return text
}
