package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/rewind/game"
	"example.com/rewind/internal/term/play"
	"example.com/rewind/internal/term/screen"
	"example.com/rewind/record"
)

func init() { register(groupPlay, program.newPlayCommand) }

func (p program) newPlayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "play GAME",
		Short: "Play a game in the terminal, against bots or on a server",
		Long: `Play a game in the terminal. With --host or --port it joins a server. Without
them it starts a local game, which the game's own flags set up.`,
		Example:            "  rewind play zerozeroseven\n  rewind play gamma --bots 1 --record game.rwd\n  rewind play gamma -p 5001 -n ada",
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true}, // Report a wrong game name, not its flags.
	}
	var names []string
	for _, g := range p.catalog {
		if playable, ok := g.(screen.TerminalGame); ok {
			cmd.AddCommand(newPlayGameCommand(g, playable))
			names = append(names, g.Info().Name)
		}
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		problem := "play needs a GAME"
		if len(args) > 0 {
			problem = fmt.Sprintf("%q is not played in the terminal", args[0])
		}
		return usageError(cmd, fmt.Errorf("%s: the games are %s", problem, strings.Join(names, ", ")))
	}
	return cmd
}

func newPlayGameCommand(g game.Game, playable screen.TerminalGame) *cobra.Command {
	info, o := g.Info(), play.Options{Game: g}
	cmd := &cobra.Command{
		Use: info.Name, Short: strings.ToUpper(info.Summary[:1]) + info.Summary[1:], Args: needs(),
		Example: fmt.Sprintf("  rewind play %s --record game.rwd\n  rewind play %[1]s -p %d -n ada", info.Name, info.Port),
	}
	flags, own := cmd.Flags(), flag.NewFlagSet(info.Name, flag.ContinueOnError)
	flags.Bool("help", false, "help for "+info.Name) // Leaves -h for the host.
	host := flags.StringP("host", "h", "", "join the server on this `HOST` (default localhost, given a port)")
	port := flags.Uint16P("port", "p", 0, fmt.Sprintf("join the server on this `PORT` (default %d, given a host)", info.Port))
	path := flags.String("record", "", "record the game in this new `FILE`")
	flags.StringVarP(&o.Name, "name", "n", "", "your `NAME` (default: your login)")
	flags.Uint64Var(&o.Seed, "seed", 0, "fix a local game's chance and bots by this `NUMBER` (default: a random one)")
	program := playable.PlayFlags(own)
	own.VisitAll(func(f *flag.Flag) {
		if flags.Lookup(f.Name) == nil {
			converted := pflag.PFlagFromGoFlag(f)
			converted.Value = forwardedFlag{converted.Value, own, f.Name}
			flags.AddFlag(converted)
		}
	})
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		o.Name, o.In, o.Out, o.Err = cmp.Or(o.Name, os.Getenv("USER"), "human"), cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
		if !flags.Changed("seed") {
			o.Seed = rand.Uint64()
		}
		if *host != "" || flags.Changed("port") {
			o.Address = net.JoinHostPort(cmp.Or(*host, "localhost"), strconv.Itoa(cmp.Or(int(*port), info.Port)))
		}
		if *path != "" {
			o.Record = func(h record.Header) (*record.Writer, error) { return createRecording(*path, h) }
		}
		err := play.Run(cmd.Context(), o, program)
		if errors.Is(err, screen.ErrNoTerminal) { // The tests of Gamma's course expect exit code 1.
			fmt.Fprintln(o.Err, "rewind:", err)
			return errFound
		}
		return err
	}
	return cmd
}

// A forwardedFlag is set through its own flag set, so that the game can tell which flags were given.
type forwardedFlag struct {
	pflag.Value

	set  *flag.FlagSet
	name string
}

func (f forwardedFlag) Set(text string) error { return f.set.Set(f.name, text) }
