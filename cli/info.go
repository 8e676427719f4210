package cli

import (
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"example.com/rewind/internal/report"
	"example.com/rewind/replay"
)

func init() { register(groupLook, program.newInfoCommand) }

func (p program) newInfoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "info FILE",
		Short:   "Show a summary of a recording",
		Example: "  rewind info game.rwd\n  rewind info --json traffic.tsv",
		Args:    needs("FILE"),
	}
	asJSON := addJSONFlag(cmd)
	addRoomFlag(cmd)
	cmd.RunE = p.reading(func(_ *cobra.Command, rec *replay.Recording, args []string, out io.Writer) error {
		info, err := report.Summarize(rec, args[0])
		if err != nil {
			return err
		}
		if i := strings.LastIndexByte(args[0], '#'); i > 0 && info.Bytes == 0 { // The name ends in a session's number.
			if stat, err := os.Stat(args[0][:i]); err == nil {
				info.Bytes = stat.Size()
			}
		}
		if *asJSON {
			return printJSON(out, info)
		}
		info.Print(out)
		return nil
	})
	return cmd
}
