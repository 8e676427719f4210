package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"example.com/rewind/game"
	"example.com/rewind/internal/host"
)

// newManualCommand makes the command reference and the manual pages from the
// programs' own help. It is for packagers, so the help does not list it.
func (p program) newManualCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "manual [FOLDER [PROGRAM=SUMMARY...]]",
		Short:  "Print the command reference, or write manual pages into a folder",
		Hidden: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return writeManualPages(p.root(), p.catalog, args[0], args[1:])
			}
			_, err := io.WriteString(cmd.OutOrStdout(), commandReference(p.root(), p.catalog))
			return err
		},
	}
}

// commandReference returns the text of docs/commands.md.
func commandReference(root *cobra.Command, catalog game.Catalog) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# Commands\n\n<!-- Made from the program's help by `make docs`. -->\n\n%s\n", root.Long)
	for _, group := range root.Groups() {
		fmt.Fprintf(&b, "\n## %s\n", strings.TrimSuffix(group.Title, ":"))
		for _, cmd := range root.Commands() {
			if cmd.GroupID != group.ID {
				continue
			}
			fmt.Fprintf(&b, "\n### rewind %s\n\n%s.\n\n```text\nrewind %s\n\n", cmd.Name(), cmd.Short, cmd.Use)
			if cmd.Long != "" {
				fmt.Fprintf(&b, "%s\n\n", cmd.Long)
			}
			if flags := cmd.Flags().FlagUsagesWrapped(100); flags != "" {
				fmt.Fprintf(&b, "%s\n", flags)
			}
			fmt.Fprintf(&b, "Examples:\n%s\n```\n", cmd.Example)
		}
	}
	b.WriteString("\n## The games' own flags\n\n`serve`, `match` and `play` take these after the game's name.\n")
	for _, g := range catalog {
		fmt.Fprintf(&b, "\n### %s\n\n```text\n%s```\n", g.Info().Name, host.GameUsage(g))
	}
	return b.String()
}
