package cli

import (
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.com/rewind/internal/term/debug"
	"example.com/rewind/replay"
)

func init() { register(groupDebug, program.newDebugCommand) }

func (p program) newDebugCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "debug FILE",
		Short: "Step through a recording, forwards and backwards",
		Long: `Debug opens a prompt like gdb's, with history and Tab completion. If standard
input is not a terminal, debug reads its commands from there as a script. The
exit code is then 2 if a command failed.

` + debug.Help(),
		Example: `  rewind debug game.rwd --at 4612
  printf 'goto end\nwatch tiles.7,2.phiras\nreverse\n' | rewind debug game.rwd`,
		Args: needs("FILE"),
	}
	at := addMomentFlag(cmd, "at", replay.Start(), "start at this moment")
	decode := addDecodeFlag(cmd)
	addRoomFlag(cmd)
	cmd.RunE = p.reading(func(cmd *cobra.Command, rec *replay.Recording, _ []string, _ io.Writer) error {
		c, err := cursorAt(rec, *at)
		if err != nil {
			return err
		}
		ctx, d := cmd.Context(), debug.New(c, cmd.OutOrStdout())
		if d.Decode, err = decode.decoder(); err != nil {
			return err
		}
		defer decode.warn(cmd)
		if term.IsTerminal(int(os.Stdin.Fd())) {
			return d.Prompt(ctx)
		}
		return d.Script(ctx, cmd.InOrStdin(), cmd.ErrOrStderr())
	})
	return cmd
}
