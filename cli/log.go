package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/rewind/internal/report"
	"example.com/rewind/replay"
)

func init() { register(groupLook, program.newLogCommand) }

func (p program) newLogCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "log FILE",
		Short: "List what happened",
		Long: `Log lists the events of a game, each with its time, step and kind. It also lists
the lines that the AIs printed.

If --player is the only filter, log shows that player's conversation with the
server. → marks a line that the player sent, and ← a line that it received. Each
reply is shown with the command that it answers. A line that answers no command
is marked "unasked".

--heard lists the broadcasts, each with the players who heard it and from which
side. --decode runs a program of yours that makes encoded broadcasts readable. It
gets one text on each line of its standard input, and prints one line for each.`,
		Example: `  rewind log game.rwd --player 4 --from 4300 --to 4612
  rewind log game.rwd --tile 7,2 --kind take,set
  rewind log game.rwd --wire --from step:100 --to step:120
  rewind log game.rwd --player 4 --hide look,inventory,broadcast
  rewind log game.rwd --heard --decode 'python3 decode.py'`,
		Args: needs("FILE"),
	}
	var q report.Query
	flags := cmd.Flags()
	players := addPlayersFlag(cmd, "only this player; you can repeat the flag")
	flags.StringVar(&q.Team, "team", "", "only the team with this `NAME`")
	tile := flags.String("tile", "", "only events on the tile `X,Y`")
	flags.StringSliceVar(&q.Kinds, "kind", nil, "only these `KINDS` of event; the kind is the third column of the output")
	flags.StringSliceVar(&q.Hide, "hide", nil, "leave out these `KINDS` of row, and the commands and replies that belong to them")
	flags.BoolVar(&q.Heard, "heard", false, "list the broadcasts, each with who heard it and from which side")
	flags.BoolVar(&q.Events, "events", false, "with --player, list all the player's events instead of its conversation")
	flags.BoolVar(&q.Wire, "wire", false, "list the network messages instead of the events")
	flags.BoolVar(&q.Draws, "draws", false, "also list the random draws")
	grep := flags.String("grep", "", "only the rows that have this `TEXT`, in upper or lower case")
	cmd.MarkFlagsMutuallyExclusive("heard", "wire")
	decode := addDecodeFlag(cmd)
	span := addSpanFlags(cmd)
	asJSON := addJSONFlag(cmd)
	addRoomFlag(cmd)
	cmd.RunE = p.reading(func(cmd *cobra.Command, rec *replay.Recording, _ []string, out io.Writer) (err error) {
		q.Players = *players
		q.Room, _ = flags.GetString("room")
		if *tile != "" {
			if q.Place, err = report.ParsePlace(*tile); err != nil {
				return fmt.Errorf("--tile: %w", err)
			}
		}
		if q.From, q.To, err = span.steps(rec); err != nil {
			return err
		}
		if q.Decode, err = decode.decoder(); err != nil {
			return err
		}
		defer decode.warn(cmd)
		list := jsonList[report.Entry]{out: out, key: "events"}
		var printErr error
		err = report.Log(cmd.Context(), rec, q, func(e report.Entry) bool {
			if *grep != "" && !report.Contains(e.Line(), *grep) {
				return true
			}
			if *asJSON {
				printErr = list.add(e)
			} else {
				list.count++
				printErr = report.PrintEntry(out, rec, e)
			}
			return printErr == nil
		})
		if *asJSON {
			list.close()
		} else if list.count == 0 && err == nil {
			warnf(cmd, "nothing in the recording matches%s", kindsHint(cmd.Context(), rec, q.Kinds))
		}
		if err == nil && printErr == nil {
			warnOfUnknownKinds(cmd, rec, q.Hide)
		}
		return cmp.Or(err, printErr)
	})
	return cmd
}

// warnOfUnknownKinds warns if a kind to hide is not in the recording, since it may be mistyped.
func warnOfUnknownKinds(cmd *cobra.Command, rec *replay.Recording, hide []string) {
	if err := report.CheckKinds(cmd.Context(), rec, hide); err != nil {
		warnf(cmd, "--hide: %v", err)
	}
}

// kindsHint lists the kinds of event in the recording, if it has none of the kinds
// that the user asked for. Otherwise it returns "".
func kindsHint(ctx context.Context, rec *replay.Recording, asked []string) string {
	if len(asked) == 0 {
		return ""
	}
	kinds, err := report.Kinds(ctx, rec)
	if err != nil || len(kinds) == 0 || slices.ContainsFunc(asked, func(kind string) bool { return slices.Contains(kinds, kind) }) {
		return ""
	}
	return "; its kinds of event are " + strings.Join(kinds, " ")
}
