package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

func init() { register(groupDebug, program.newBlameCommand) }

func (p program) newBlameCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "blame FILE PATH",
		Short: "List who changed a value, newest first",
		Long: `Blame lists each step that changed the value at PATH, or any value under it. For
each step, it shows the command or the random draw that caused the change.
To see which paths exist, run 'rewind show FILE'.`,
		Example: "  rewind blame game.rwd tiles.7,2.phiras --at 4612\n  rewind blame game.rwd players.4.level",
		Args:    needs("FILE", "PATH"),
	}
	at := addMomentFlag(cmd, "at", replay.End(), "list the changes up to this moment")
	limit := cmd.Flags().UintP("limit", "n", 0, "stop after `N` changes")
	asJSON := addJSONFlag(cmd)
	addRoomFlag(cmd)
	cmd.RunE = p.reading(func(cmd *cobra.Command, rec *replay.Recording, args []string, out io.Writer) error {
		c, err := cursorAt(rec, *at)
		if err != nil {
			return err
		}
		list, where := jsonList[inspect.Edit]{out: out, key: "changes"}, report.Where(c)
		_, missing := report.Find(c, args[1])
		var printErr error
		err = inspect.Blame(cmd.Context(), c, args[1], c.At(), func(e inspect.Edit) bool {
			if *asJSON {
				printErr = list.add(e)
			} else {
				list.count++
				report.Edit(out, rec, e)
				_, printErr = out.Write(nil) // The buffer keeps its first error.
			}
			return printErr == nil && uint(list.count) != *limit
		})
		switch {
		case list.count == 0 && cmp.Or(err, missing) != nil:
			return cmp.Or(err, missing)
		case *asJSON:
			list.close()
		case list.count == 0:
			fmt.Fprintf(out, "%s has not changed up to %s\n", safetext.Line(args[1]), where)
		}
		return cmp.Or(err, printErr)
	})
	return cmd
}
