package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/rewind/game"
	"example.com/rewind/internal/host"
)

func init() { register(groupPlay, program.newServeCommand) }

func (p program) newServeCommand() *cobra.Command {
	var opts host.Options
	cmd := &cobra.Command{
		Use:   "serve GAME [game flags]",
		Short: "Host a game, and record it",
		Long: `Host a game on a TCP port, and record it to a new file. Without -p, the port
is the game's usual one. Lines typed on standard input go to the game's console.
Ctrl-C stops the server and finishes the file.

'rewind serve GAME --help' lists that game's own flags.`,
		Example: `  rewind serve zappy -p 4242 -x 20 -y 20 -n red blue -c 6 -f 100
  rewind serve zappy -x 10 -y 10 -n mine theirs -c 6 --bots 6 --clock lockstep --wait-for 12`,
	}
	opts.Declare(cmd.Flags(), host.Loopback)
	p.withGameFlags(cmd, func(g game.Game, args []string) error {
		if err := opts.Parse(g, args); err != nil {
			return gameUsageError(cmd, g, err)
		}
		streams := host.Streams{Name: "rewind", In: cmd.InOrStdin(), Out: cmd.OutOrStdout(), Err: cmd.ErrOrStderr()}
		return host.Serve(cmd.Context(), opts, streams)
	})
	return cmd
}

// withGameFlags sets up a command whose first argument is a game, and whose
// flags may be that game's too. They reach run unparsed; see [host.ParseFlags].
func (p program) withGameFlags(cmd *cobra.Command, run func(g game.Game, args []string) error) {
	catalog := p.catalog
	cmd.DisableFlagParsing, cmd.ValidArgs = true, catalog.Names()
	cmd.Args = cobra.ArbitraryArgs
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		help := slices.ContainsFunc(args, func(arg string) bool { return arg == "--help" || arg == "-help" || arg == "-h" })
		if len(args) == 0 || strings.HasPrefix(args[0], "-") {
			if help {
				return cmd.Help()
			}
			return usageError(cmd, errors.New(cmd.Name()+" needs GAME first, one of "+strings.Join(catalog.Names(), ", ")))
		}
		g, err := catalog.Find(args[0])
		if err != nil {
			return err
		}
		if !help {
			return run(g, args[1:])
		}
		err = cmd.Help()
		fmt.Fprintf(cmd.OutOrStdout(), "\nFlags of %s:\n%s", args[0], host.GameUsage(g))
		return err
	}
}

func gameUsageError(cmd *cobra.Command, g game.Game, err error) error {
	return fmt.Errorf("%w\nsee '%s %s --help'", err, cmd.CommandPath(), g.Info().Name)
}
