package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/rewind/internal/games/zappy/cast"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/replay"
)

func init() { register(groupTake, program.newCastCommand) }

func (p program) newCastCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cast FILE",
		Short: "Serve a Zappy recording to anyone's own GUI",
		Long: `Cast acts as a Zappy server that replays a recording. Each GUI that connects
gets a showing of its own, may make the usual requests, and sets its speed with
sst. Cast runs until Ctrl-C.`,
		Example: "  rewind cast game.rwd -p 4242 --from 4300 -f 20",
		Args:    needs("FILE"),
	}
	var opts cast.Options
	cmd.Flags().IntVarP(&opts.Frequency, "frequency", "f", 0, "show `N` time units a second (default: as recorded)")
	span, listen := addSpanFlags(cmd), addListenFlags(cmd)
	cmd.RunE = p.reading(func(cmd *cobra.Command, rec *replay.Recording, _ []string, _ io.Writer) (err error) {
		if opts.Frequency < 0 || opts.Frequency > wire.MaxFrequency {
			return fmt.Errorf("-f must be from 1 to %d", wire.MaxFrequency)
		}
		if err := cast.Check(rec); err != nil {
			return err
		}
		if opts.From, opts.To, err = span.steps(rec); err != nil {
			return err
		}
		opts.From = min(opts.From, rec.Last())
		listener, err := listen(rec, cmd.OutOrStdout())
		if err != nil {
			return err
		}
		return cast.Serve(cmd.Context(), rec, listener, opts)
	})
	return cmd
}
