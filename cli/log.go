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
		Long: `Log lists a game's events, each with its time, step and kind, and what the AIs printed.

With --player alone it shows that player's conversation: → is what it sent and
← what it was told, each reply with the command that it answers, or marked as unasked.`,
		Example: `  rewind log game.rwd --player 4 --from 4300 --to 4612
  rewind log game.rwd --tile 7,2 --kind take,set
  rewind log game.rwd --wire --from step:100 --to step:120`,
		Args: needs("FILE"),
	}
	var q report.Query
	flags := cmd.Flags()
	players := addPlayersFlag(cmd, "only this player (repeatable)")
	flags.StringVar(&q.Team, "team", "", "only the team of this `NAME`")
	tile := flags.String("tile", "", "only events on the tile `X,Y`")
	flags.StringSliceVar(&q.Kinds, "kind", nil, "only these `KINDS` of event, as in the third column")
	flags.BoolVar(&q.Events, "events", false, "with --player, list all its events in place of its conversation")
	flags.BoolVar(&q.Wire, "wire", false, "list the messages in place of the events")
	flags.BoolVar(&q.Draws, "draws", false, "list the random draws too")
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
		list := jsonList[report.Entry]{out: out, key: "events"}
		var printErr error
		err = report.Log(cmd.Context(), rec, q, func(e report.Entry) bool {
			if *asJSON {
				printErr = list.add(e)
			} else {
				list.count++
				_, printErr = fmt.Fprintln(out, report.Stamp(rec, e.Time, e.Step)+e.Line())
			}
			return printErr == nil
		})
		if *asJSON {
			list.close()
		} else if list.count == 0 && err == nil {
			warnf(cmd, "nothing in the recording matches%s", kindsHint(cmd.Context(), rec, q.Kinds))
		}
		return cmp.Or(err, printErr)
	})
	return cmd
}

// kindsHint names the recording's kinds of event, if it has none of those asked for.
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
