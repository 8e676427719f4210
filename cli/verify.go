package cli

import (
	"bytes"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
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
complete and not damaged. For a log, it checks that no traffic is known to be
missing, in each of its sessions.

The exit code is 1 if the replay differs, or if the file is damaged or incomplete.`,
		Example: "  rewind verify game.rwd",
		Args:    needs("FILE"),
	}
	asJSON := addJSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		whole, out := true, cmd.OutOrStdout()
		var results []report.Verification
		var text bytes.Buffer
		err := p.eachSession(cmd, args[0], func(rec *replay.Recording, name string) error {
			result, err := report.Verify(cmd.Context(), rec)
			if name != args[0] {
				fmt.Fprintf(&text, "%s: ", safetext.Line(name))
			}
			result.Print(&text)
			results, whole = append(results, result), whole && result.OK
			return err
		})
		switch {
		case err != nil:
			return err
		case *asJSON:
			err = printJSON(out, mergeVerifications(results))
		default:
			_, err = text.WriteTo(out)
		}
		if err == nil && !whole {
			return errFound
		}
		return err
	}
	return cmd
}

// mergeVerifications adds up the results for the sessions of one log.
func mergeVerifications(results []report.Verification) report.Verification {
	all := results[0]
	for _, r := range results[1:] {
		all.OK, all.Complete = all.OK && r.OK, all.Complete && r.Complete
		all.Steps, all.Damage = all.Steps+r.Steps, append(all.Damage, r.Damage...)
	}
	return all
}
