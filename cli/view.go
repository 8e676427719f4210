package cli

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
	"example.com/rewind/replay"
)

func init() { register(groupLook, program.newViewCommand) }

func (p program) newViewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "view [FILE | FOLDER | HOST:PORT]",
		Short: "Open the window on a recording or a live server",
		Long: `View opens the window, and waits until it is closed. A file that is
still being written is followed. The folder of a tournament is played game by
game. With no argument the window offers to open a file, to connect, to play,
or to run the demo.`,
		Example: `  rewind view game.rwd --at 4612
  rewind view localhost:4242
  rewind view localhost:5001 --game gamma --play ada`,
		Args: cobra.MaximumNArgs(1),
	}
	at := addMomentFlag(cmd, "at", replay.Start(), "open a file at this moment")
	addRoomFlag(cmd)
	cmd.Flags().String("game", "", "the `GAME` that the server hosts (default: by its port, else "+p.catalog.Default()+")")
	cmd.Flags().String("play", "", "join the server as a player of this `NAME`, instead of watching")
	cmd.Flags().String("theme", "", "`dark|light` (default: as last time)")
	cmd.Flags().Float64("scale", 0, "enlarge everything so many `TIMES`, as for a projector")
	cmd.Flags().String("size", "1280x800", "the window's `WIDTHxHEIGHT`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// Report a problem with the file in the terminal, not in a dialog.
		if len(args) == 1 && !process.IsAddress(args[0]) {
			if err := p.checkViewable(cmd, args[0], *at); err != nil {
				return err
			}
		}
		var words []string
		cmd.Flags().Visit(func(f *pflag.Flag) { words = append(words, "--"+f.Name+"="+f.Value.String()) })
		return process.RunWindow(cmd.Context(), append(append(words, "--"), args...)...)
	}
	return cmd
}

func (p program) checkViewable(cmd *cobra.Command, path string, at replay.Moment) error {
	if folder, ok := report.TournamentFolder(path); ok {
		_, err := report.ReadTournament(folder)
		return err
	}
	rec, err := p.openRecording(cmd, path)
	if err != nil {
		return err
	}
	return errors.Join(rec.Cursor().Go(at), rec.Close())
}
