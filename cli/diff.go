package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/replay"
)

func init() { register(groupLook, program.newDiffCommand) }

type diffCommand struct {
	program
	span   spanFlags
	at     *replay.Moment
	path   string
	asJSON *bool
}

func (p program) newDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff FILE [FILE2]",
		Short: "Show what changed between two moments, or where two games differ",
		Long: `With one file, diff prints a line for each path whose value differs between
--from and --to.

With two files, it finds the first step where the games differ, and shows the
difference. If you add --at, it compares their states at that moment instead.

The exit code is 1 if there is a difference.`,
		Example: `  rewind diff game.rwd --from 4312 --to 4612 --path tiles.7,2
  rewind diff game.rwd branch.rwd
  rewind diff game.rwd branch.rwd --at end --path teams`,
		Args: needsUpTo(2, "FILE"),
	}
	d := &diffCommand{program: p, span: addSpanFlags(cmd), asJSON: addJSONFlag(cmd)}
	d.at = addMomentFlag(cmd, "at", replay.End(), "compare two games' states at this moment")
	cmd.Flags().Lookup("at").DefValue = ""
	cmd.Flags().StringVar(&d.path, "path", "", "compare only the part of the state at this `PATH`")
	addRoomFlag(cmd)
	cmd.RunE = p.reading(d.run)
	return cmd
}

func (d *diffCommand) run(cmd *cobra.Command, rec *replay.Recording, args []string, out io.Writer) error {
	given := cmd.Flags().Changed
	if len(args) == 1 {
		if given("at") {
			return errors.New("--at needs two files; to compare two moments of one file, use --from and --to")
		}
		return d.states(out, rec, *d.span.from, rec, *d.span.to)
	}
	other, err := d.openRecording(cmd, args[1])
	if err != nil {
		return err
	}
	defer other.Close()
	switch {
	case given("from") || given("to"):
		return errors.New("--from and --to compare two moments of one file; to compare two files, use --at")
	case given("at") || given("path"):
		return d.states(out, rec, *d.at, other, *d.at)
	}
	comparison, err := report.Compare(cmd.Context(), rec, other)
	if err != nil {
		return err
	}
	comparison.Sides[0].File, comparison.Sides[1].File = args[0], args[1]
	if *d.asJSON {
		err = printJSON(out, comparison)
	} else {
		comparison.Print(out)
	}
	if err == nil && !comparison.Same {
		return errFound
	}
	return err
}

type diffEnd struct {
	Step int64 `json:"step"`
	Time int64 `json:"time"`
	tree inspect.Tree
}

func (d *diffCommand) end(rec *replay.Recording, m replay.Moment) (diffEnd, error) {
	c, err := cursorAt(rec, m)
	if err != nil {
		return diffEnd{}, err
	}
	node, err := inspect.Lookup(c.Machine(), d.path)
	return diffEnd{c.At(), c.Turn(), inspect.Copy(node)}, err
}

func (d *diffCommand) states(out io.Writer, a *replay.Recording, atA replay.Moment, b *replay.Recording, atB replay.Moment) error {
	from, err := d.end(a, atA)
	if err != nil {
		return err
	}
	to, err := d.end(b, atB)
	if err != nil {
		return err
	}
	changes := append([]inspect.Change{}, inspect.Diff(d.path, from.tree, to.tree)...)
	switch {
	case *d.asJSON:
		err = printJSON(out, struct {
			From    diffEnd          `json:"from"`
			To      diffEnd          `json:"to"`
			Changes []inspect.Change `json:"changes"`
		}{from, to, changes})
	case len(changes) == 0:
		fmt.Fprintln(out, "no difference")
	default:
		report.Changes(out, "", changes, 0)
	}
	if err == nil && len(changes) > 0 {
		return errFound
	}
	return err
}
