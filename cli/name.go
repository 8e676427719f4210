package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"example.com/rewind/internal/version"
)

// renameProgram makes the help use the name of the running program, if that is not rewind.
func renameProgram(root *cobra.Command) {
	if version.Program() == version.Toolkit {
		return
	}
	root.Use = version.Program()
	var rename func(cmd *cobra.Command)
	rename = func(cmd *cobra.Command) {
		cmd.Long, cmd.Example = withProgramName(root, cmd.Long), withProgramName(root, cmd.Example)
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
