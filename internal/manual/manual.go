// Package manual makes the command reference and the manual pages from the programs' own help.
package manual

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"example.com/rewind/game"
	"example.com/rewind/internal/drive/host"
)

// Markdown returns docs/commands.md.
func Markdown(root *cobra.Command, catalog game.Catalog) string {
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

// Page returns a manual page that shows a program's help as it is.
func Page(name, summary, help string) string {
	escape := strings.NewReplacer(`\`, `\e`, "-", `\-`, "\n.", "\n\\&.", "\n'", "\n\\&'")
	return fmt.Sprintf(".TH %s 1 \"\" Rewind \"Rewind Manual\"\n.SH NAME\n%s \\- %s\n.SH DESCRIPTION\n.nf%s\n.fi\n.SH SEE ALSO\n.BR rewind (1)\n",
		strings.ToUpper(name), escape.Replace(name), summary, escape.Replace("\n"+strings.TrimSpace(help)))
}
