package cli

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"example.com/rewind/game"
	"example.com/rewind/internal/client"
)

// maxBotCount bounds --count.
const maxBotCount = 1000

func init() { register(groupPlay, program.newBotCommand) }

type botFlags struct {
	options game.BotOptions
	host    string
	port    uint16
	solo    bool
	count   int
}

func (p program) newBotCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bot GAME",
		Short: "Join a server as a built-in bot",
		Long: `Bot connects the game's built-in bot to a server, ours or anybody's, and returns
when the game is over for it. The styles are, with the default first:

` + p.styleList(),
		Example: `  rewind bot zappy -p 4242 -n red
  rewind bot zappy -p 4242 -n blue --solo --count 6 --key s3cret
  rewind bot gamma --style random`,
		Args:      needs("GAME"),
		ValidArgs: p.catalog.Names(),
	}
	var f botFlags
	flags := cmd.Flags()
	flags.Bool("help", false, "help for bot") // Frees -h for the host, as in zappy_ai.
	flags.StringVarP(&f.host, "host", "h", "localhost", "the server's `HOST`")
	flags.Uint16VarP(&f.port, "port", "p", 0, "the server's `PORT` (default: the game's)")
	flags.StringVarP(&f.options.Name, "name", "n", "", "the `NAME` of the team, or of the player in a game without teams")
	flags.StringVar(&f.options.Style, "style", "", "the `STYLE` of play")
	flags.BoolVar(&f.solo, "solo", false, "short for --style solo")
	flags.IntVar(&f.count, "count", 1, "start `N` bots")
	flags.StringVar(&f.options.Key, "key", "", "the `SECRET` that a team signs its messages with, or the password")
	flags.Uint64Var(&f.options.Seed, "seed", 0, "use seed `N` for the bot's random choices (default: random)")
	flags.StringVar(&f.options.Room, "room", "", "join the room of this `NAME`, in a game that has rooms")
	flags.IntVar(&f.options.Players, "players", 0, "make a new room wait for `N` players")
	flags.IntVar(&f.options.Turns, "turns", 0, "leave after `N` turns, in a game that has no end")
	flags.StringVar(&f.options.Dialect, "dialect", "", "use the protocol dialect of this `NAME`, in a game that has several")
	cmd.MarkFlagsMutuallyExclusive("solo", "style")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return p.runBots(cmd, args[0], f) }
	return cmd
}

func (p program) styleList() string {
	var lines []string
	for _, g := range p.catalog {
		lines = append(lines, fmt.Sprintf("  %-15s %s", g.Info().Name, strings.Join(game.BotStyles(g), ", ")))
	}
	return strings.Join(lines, "\n")
}

func (p program) runBots(cmd *cobra.Command, name string, f botFlags) error {
	g, err := p.catalog.Find(name)
	if err != nil {
		return err
	}
	wire, err := g.Wire(nil)
	if err != nil {
		return err
	}
	teams := client.HasTeams(g)
	switch {
	case f.count < 1 || f.count > maxBotCount:
		return fmt.Errorf("--count must be from 1 to %d, not %d", maxBotCount, f.count)
	case teams && f.options.Name == "":
		return usageError(cmd, errors.New("bot needs the name of a team: -n NAME"))
	}
	if f.solo {
		f.options.Style = "solo"
	}
	if !cmd.Flags().Changed("seed") {
		f.options.Seed = rand.Uint64()
	}
	port := g.Info().Port
	if cmd.Flags().Changed("port") {
		port = int(f.port)
	}
	var bots errgroup.Group
	for i := range f.count {
		visit := client.Visit{Game: g, Wire: wire, Address: net.JoinHostPort(f.host, strconv.Itoa(port)), Options: f.options}
		visit.Options.Seed += uint64(i)
		switch {
		case f.options.Name == "":
			visit.Options.Name = fmt.Sprintf("bot%04d", visit.Options.Seed%10000)
		case !teams && f.count > 1:
			visit.Options.Name += strconv.Itoa(i + 1)
		}
		visit.Refused = func(err error) { warnf(cmd, "%v; trying again for %v", err, client.RetryFor) }
		if i == 0 {
			visit.Silent = func(err error) { warnf(cmd, "%v", err) }
		}
		bots.Go(func() error { return visit.Play(cmd.Context()) })
	}
	return bots.Wait()
}
