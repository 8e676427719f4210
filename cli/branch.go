package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/rewind/internal/branch"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/version"
	"example.com/rewind/replay"
)

func init() { register(groupDebug, program.newBranchCommand) }

func (p program) newBranchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "branch FILE --at MOMENT",
		Short: "Play on from a moment, as a live game",
		Long: `Branch restores a moment of a journal as a live game, and records it to a new
file that names the original. 'rewind diff FILE NEW' then compares the two games.

Your programs take over the players named with --player, in the order in which
those players connected. Each program first receives the recorded messages of its
player, so that it knows the state of the game, and then plays live. If it sends
other commands than the recorded ones, it starts with an empty command queue. With
--fresh, every program gets only the handshake and an empty command queue.

The other players repeat their recorded commands, each in its turn. With
--others bot, the built-in bot plays them. The game stops when it is decided, when
no player is left, at --limit, or on Ctrl-C.`,
		Example: `  rewind branch game.rwd --at 4300 --player 4 -p 4242 -o fixed.rwd
  rewind branch game.rwd --at 4300 --others bot --clock lockstep -o bots.rwd`,
		Args: needs("FILE"),
	}
	var opts branch.Options
	var clock host.Clock
	flags := cmd.Flags()
	at := addMomentFlag(cmd, "at", replay.End(), "the moment to play on from")
	players := addPlayersFlag(cmd, "a player that your program takes over (repeatable)")
	flags.BoolVar(&opts.Fresh, "fresh", false, "give your programs only the handshake, not the other recorded messages")
	others := flags.String("others", "repeat", "what the other players do: `repeat|bot`")
	flags.StringVar(&opts.Key, "key", "", "the `SECRET` that the bots sign their messages with")
	flags.Int64Var(&opts.Limit, "limit", 0, "stop at this `TIME`")
	output := flags.StringP("output", "o", "", "record to this new `FILE` (default: a dated name)")
	clock.Declare(flags, host.Real)
	listen := addListenFlags(cmd)
	cmd.RunE = p.reading(func(cmd *cobra.Command, rec *replay.Recording, args []string, _ io.Writer) error {
		if *others != "repeat" && *others != "bot" {
			return usageError(cmd, fmt.Errorf("--others is repeat or bot, not %q", *others))
		}
		warn := func(err error) { warnf(cmd, "%v", err) }
		opts.Players, opts.Bots, opts.Progress, opts.Serve = *players, *others == "bot", cmd.ErrOrStderr(), clock.ServeOptions()
		opts.Serve.Finish, opts.Serve.Warn = true, warn
		b, err := branch.Plan(cmd.Context(), rec, *at, opts)
		if err := errors.Join(err, clock.Check(host.Setup{Game: rec.Game(), Settings: rec.Header().Settings})); err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		listener, err := listen(rec, out)
		if err != nil {
			return err
		}
		journal, path, err := host.Create(*output, b.Header(args[0]), warn)
		if err != nil {
			return errors.Join(err, listener.Close())
		}
		fmt.Fprintln(out, "recording to", safetext.Line(path))
		result, err := b.Run(cmd.Context(), listener, journal)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "stopped at %s %d (%s); winner: %s\n", rec.Game().Info().Turn, result.Turn, result.End, report.Outcome(result.Status))
		fmt.Fprintln(out, "compare the futures with:", version.Program(), "diff", safetext.Word(args[0]), safetext.Word(path))
		return nil
	})
	return cmd
}
