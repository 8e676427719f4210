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
		Short: "Prove that a recording is whole and replays exactly",
		Long: `Verify replays a whole journal. It checks all that the game sent against the
journal's digests, each random draw against the seed, and the state against each
keyframe. On a mismatch it names the steps and the fields that differ. For a
capture, it checks that the file is whole.

It exits 1 if the replay differs, or the file is damaged or incomplete.`,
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
