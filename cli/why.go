package cli

import (
	"errors"
	"io"
	"math"

	"github.com/spf13/cobra"

	"example.com/rewind/internal/report"
	"example.com/rewind/replay"
)

func init() { register(groupDebug, program.newWhyCommand) }

func (p program) newWhyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why FILE",
		Short: "Explain why each team lost, and the cause of each failure",
		Long: `Why says what kept each team from winning, what its players did meanwhile, where
its time went, and which of their habits look like bugs. Each line ends with a
step that you can open. In a game with scores, it says since when each team was
behind, and which moves cost it most.

Single failures follow, each with its cause and the player who caused it. If
there are many, it counts them by cause and shows the most costly ones. With
--all, --player, --kind, --cause or --at, it prints only failures. With --json,
it prints the diagnosis and all the failures, in order of time.`,
		Example: `  rewind why game.rwd
  rewind why game.rwd --player 4 --at 4612
  rewind why game.rwd --kind ritual-failed --all`,
		Args: needs("FILE"),
	}
	var q report.WhyQuery
	flags := cmd.Flags()
	players := addPlayersFlag(cmd, "only the failures of this player; you can repeat the flag")
	flags.StringVar(&q.Team, "team", "", "only the team with this `NAME`")
	at := addMomentFlag(cmd, "at", replay.Start(), "only the failures at this moment or, if there are none, the nearest ones")
	flags.Lookup("at").DefValue = ""
	flags.StringSliceVar(&q.Kinds, "kind", nil, "only these `KINDS` of failure, such as ritual-failed")
	flags.StringSliceVar(&q.Causes, "cause", nil, "only these `CAUSES`, such as stone-taken")
	limit := flags.UintP("limit", "n", report.DefaultFailures, "show at most `N` failures")
	all := flags.Bool("all", false, "show every failure, in order of time")
	asJSON := addJSONFlag(cmd)
	addRoomFlag(cmd)
	cmd.RunE = p.reading(func(cmd *cobra.Command, rec *replay.Recording, _ []string, out io.Writer) error {
		if q.Players, q.Limit = *players, int(min(*limit, math.MaxInt32)); q.Limit == 0 {
			return usageError(cmd, errors.New("--limit must be at least 1; --all shows every failure"))
		}
		if flags.Changed("at") {
			q.At = at
		}
		if *all {
			q.Limit = -1
		}
		if *asJSON {
			return report.WhyJSON(cmd.Context(), out, rec, q)
		}
		return report.Why(cmd.Context(), out, rec, q, "add --all, or narrow with --player, --kind, --cause or --at.")
	})
	return cmd
}
