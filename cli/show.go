package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

func init() { register(groupLook, program.newShowCommand) }

func (p program) newShowCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show FILE [PATH]",
		Short: "Show the state at a moment",
		Long: `Show prints the board and the game's state at a moment. With PATH, it prints only
that part of the state. With --players, it prints one line for each player.

A path is a list of the keys that show prints, joined by dots, such as
players.4.inventory. diff, blame and debug take the same paths.`,
		Example: "  rewind show game.rwd --at 4312\n  rewind show game.rwd --players --at 4312\n  rewind show game.rwd players.4.inventory --at step:90210",
		Args:    needsUpTo(2, "FILE"),
	}
	at := addMomentFlag(cmd, "at", replay.End(), "the moment to show")
	players := cmd.Flags().Bool("players", false, "print a table with one line for each player")
	asJSON := addJSONFlag(cmd)
	addRoomFlag(cmd)
	cmd.RunE = p.reading(func(cmd *cobra.Command, rec *replay.Recording, args []string, out io.Writer) error {
		c, err := cursorAt(rec, *at)
		if err != nil {
			return err
		}
		path := append(args, "")[1]
		if *players && path != "" {
			return usageError(cmd, errors.New("--players takes no PATH"))
		} else if *players {
			return showPlayers(out, c, *asJSON)
		}
		tree, err := report.Find(c, path)
		if err != nil {
			return err
		}
		if *asJSON {
			return printJSON(out, struct {
				Step  int64           `json:"step"`
				Time  int64           `json:"time"`
				Path  string          `json:"path,omitempty"`
				State report.Document `json:"state"`
			}{c.At(), c.Turn(), path, report.Document(tree)})
		}
		if path == "" {
			fmt.Fprintf(out, "%s at %s\n\n", rec.Header().Game, report.Where(c))
			if mapper, ok := rec.Game().(inspect.TextMapper); ok {
				fmt.Fprintln(out, safetext.Lines(mapper.TextMap(c.Machine(), game.Place{})))
			}
		}
		report.State(out, path, tree)
		return nil
	})
	return cmd
}

func showPlayers(out io.Writer, c *replay.Cursor, asJSON bool) error {
	table, err := report.Players(c)
	if err != nil {
		return err
	}
	if asJSON {
		return printJSON(out, struct {
			Step    int64              `json:"step"`
			Time    int64              `json:"time"`
			Players report.PlayerTable `json:"players"`
		}{c.At(), c.Turn(), table})
	}
	fmt.Fprintf(out, "%s at %s\n\n", c.Recording().Header().Game, report.Where(c))
	table.Print(out)
	return nil
}
