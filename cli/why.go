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
		Short: "Give each failure its cause",
		Long: `Why lists what went wrong for the players, each time with the cause, whoever
brought it about, and the moments to jump to.

Where there are many failures it counts them by cause, and shows those that matter
most. The JSON form always has all of them, in order of time.`,
		Example: `  rewind why game.rwd
  rewind why game.rwd --player 4 --at 4612
  rewind why game.rwd --kind ritual-failed --all`,
		Args: needs("FILE"),
	}
	var q report.WhyQuery
	flags := cmd.Flags()
	players := addPlayersFlag(cmd, "only what befell this player (repeatable)")
	flags.StringVar(&q.Team, "team", "", "only what befell the players of the team of this `NAME`")
	at := addMomentFlag(cmd, "at", replay.Start(), "only the failures at this moment, or else the nearest")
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
