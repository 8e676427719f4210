package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/rewind/internal/cast"
	"example.com/rewind/replay"
)

func init() { register(groupTake, program.newCastCommand) }

func (p program) newCastCommand() *cobra.Command {
	first, anyCastable := cast.Info{Title: "game", SpeedRequest: "a request"}, false
	for _, g := range p.catalog {
		if castable, ok := g.(cast.Castable); ok {
			first, anyCastable = castable.CastInfo(), true
			break
		}
	}
	cmd := &cobra.Command{
		Use:   "cast FILE",
		Short: "Serve a " + first.Title + " recording to anyone's own GUI",
		Long: `Cast acts as a ` + first.Title + ` server that replays a recording. Each GUI that connects
gets its own playback, may make the usual requests, and sets its speed with
` + first.SpeedRequest + `. Cast runs until Ctrl-C.`,
		Example: "  rewind cast game.rwd -p 4242 --from 4300 -f 20",
		Args:    needs("FILE"),
	}
	var opts cast.Options
	cmd.Flags().IntVarP(&opts.Frequency, "frequency", "f", 0, "show `N` time units a second (default: as recorded)")
	cmd.Flags().BoolVar(&opts.Split, "split", false, "send lines in pieces")
	cmd.Flags().BoolVar(&opts.Bunch, "bunch", false, "hold lines back, and send many at once")
	cmd.Flags().BoolVar(&opts.Unknown, "unknown-lines", false, "add lines of kinds that the protocol does not have")
	cmd.Flags().BoolVar(&opts.HangUp, "hang-up", false, "close the connection at the end, as a server that goes away does")
	cmd.Flags().IntVar(&opts.Side, "big-map", 0, "add empty tiles until the map is at least `N` tiles wide and high")
	span, listen := addSpanFlags(cmd), addListenFlags(cmd)
	cmd.RunE = p.reading(func(cmd *cobra.Command, rec *replay.Recording, _ []string, _ io.Writer) (err error) {
		castable, ok := rec.Game().(cast.Castable)
		switch {
		case !anyCastable:
			return errors.New("no game in this program has a GUI protocol that cast can speak: watch the recording with 'rewind view'")
		case !ok:
			return fmt.Errorf("cast speaks %s's GUI protocol, and this is a recording of %s: watch it with 'rewind view'", first.Title, rec.Header().Game)
		}
		if limit := castable.CastInfo().MaxFrequency; opts.Frequency < 0 || opts.Frequency > limit {
			return fmt.Errorf("-f must be from 1 to %d", limit)
		}
		if limit := castable.CastInfo().MaxSide; opts.Side < 0 || opts.Side > limit {
			return fmt.Errorf("--big-map must be from 1 to %d", limit)
		}
		if opts.From, opts.To, err = span.steps(rec); err != nil {
			return err
		}
		opts.From = min(opts.From, rec.Last())
		listener, err := listen(rec, cmd.OutOrStdout(), false)
		if err != nil {
			return err
		}
		return cast.Serve(cmd.Context(), castable, rec, listener, opts)
	})
	return cmd
}
