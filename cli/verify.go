package cli

import (
	"io"

	"github.com/spf13/cobra"

	"example.com/rewind/internal/report"
	"example.com/rewind/replay"
)

func init() { register(groupJudge, program.newVerifyCommand) }

func (p program) newVerifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify FILE",
		Short: "Check that a recording is complete and replays exactly",
		Long: `Verify replays a journal (a recording made by our server) from start to end. It
compares the messages that the game sends with the checksums in the file, each
random draw with the seed, and the state with each saved state (keyframe). If
something differs, it names the steps and the fields.

For a capture (a recording of another server), it checks only that the file is
complete and not damaged.

The exit code is 1 if the replay differs, or if the file is damaged or incomplete.`,
		Example: "  rewind verify game.rwd",
		Args:    needs("FILE"),
	}
	asJSON := addJSONFlag(cmd)
	cmd.RunE = p.reading(func(cmd *cobra.Command, rec *replay.Recording, _ []string, out io.Writer) error {
		result, err := report.Verify(cmd.Context(), rec)
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(out, result)
		} else {
			result.Print(out)
		}
		if err == nil && !result.OK {
			return errFound
		}
		return err
	})
	return cmd
}
