package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.com/rewind/internal/branch"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/version"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

func init() { register(groupDebug, program.newBranchCommand) }

func (p program) newBranchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "branch FILE --at MOMENT [-- COMMAND]",
		Short: "Play on from a moment, as a live game",
		Long: `Branch restores a moment of a journal as a live game, and records it to a new
file that names the original. 'rewind diff FILE NEW' then compares the two games.

Your programs take over the players named with --player, in the order in which
those players connected. Each program first receives the recorded messages of its
player, so that it knows the state of the game, and then plays live. If it sends
other commands than the recorded ones, branch says so, and keeps them out of the
live game. With --fresh, every program gets only the handshake.

After --, give the command that starts your program, with the placeholders of
match. Branch then starts it, and needs no --player if the recording shows which
team is yours. With --expect, the game stops as soon as the comparison is true.
If it never is, the exit code is 1. With either, the default clock is lockstep.

The other players repeat their recorded commands, each in its turn. With
--others bot, the built-in bot plays them. The game stops when it is decided, when
no player is left, at --limit, or on Ctrl-C.`,
		Example: `  rewind branch game.rwd --at 4300 --player 4 -p 4242 -o fixed.rwd
  rewind branch game.rwd --at 4300 --others bot --clock lockstep -o bots.rwd
  rewind branch game.rwd --at 900 --expect 'teams.red.levels.3 >= 2' --limit 2000 -- python3 my_ai.py -p {port} -n {team}`,
		Args: needsFileAndCommand,
	}
	var opts branch.Options
	var clock host.Clock
	flags := cmd.Flags()
	at := addMomentFlag(cmd, "at", replay.End(), "the moment to play on from")
	players := addPlayersFlag(cmd, "a player that your program takes over (repeatable)")
	flags.StringVar(&opts.Team, "team", "", "take over every player of the team with this `NAME`")
	expect := flags.StringArray("expect", nil, "exit with 1 unless this `COMPARISON` becomes true, as in 'teams.red.levels.3 >= 2' (repeatable)")
	rerun := addRerunFlags(cmd)
	flags.BoolVar(&opts.Fresh, "fresh", false, "give your programs only the handshake, not the other recorded messages")
	others := flags.String("others", "repeat", "what the other players do: `repeat|bot`")
	flags.StringVar(&opts.Key, "key", "", "the `SECRET` that the bots sign their messages with")
	flags.Int64Var(&opts.Limit, "limit", 0, "stop at this `TIME`")
	output := flags.StringP("output", "o", "", "record to this new `FILE` (default: a dated name)")
	clock.Declare(flags, host.Real)
	listen := addListenFlags(cmd)
	cmd.RunE = p.reading(func(cmd *cobra.Command, rec *replay.Recording, args []string, _ io.Writer) (err error) {
		if *others != "repeat" && *others != "bot" {
			return usageError(cmd, fmt.Errorf("--others is repeat or bot, not %q", *others))
		}
		if opts.Command, opts.IgnoreBroadcastText, err = rerun.parse(cmd, rec, args); err != nil {
			return err
		}
		for _, text := range *expect {
			e, err := branch.ParseExpectation(text)
			if err != nil {
				return usageError(cmd, fmt.Errorf("--expect: %w", err))
			}
			opts.Expect = append(opts.Expect, e)
		}
		setup := host.Setup{Game: rec.Game(), Settings: rec.Header().Settings}
		if lockstep := (host.Clock{Kind: host.Lockstep}); !flags.Changed("clock") && (opts.Command != nil || opts.Expect != nil) && lockstep.Check(setup) == nil {
			clock.Kind = host.Lockstep
		}
		if opts.Command != nil {
			defer process.Guard()()
		}
		warn := func(err error) { warnf(cmd, "%v", err) }
		opts.Players, opts.Bots, opts.Progress, opts.Serve = *players, *others == "bot", cmd.ErrOrStderr(), clock.ServeOptions()
		opts.Serve.Finish, opts.Serve.Warn = true, warn
		if (opts.Command != nil || opts.Expect != nil) && clock.Patience >= 0 {
			opts.Serve.Stall = time.Minute // A test must end.
		}
		b, err := branch.Plan(cmd.Context(), rec, *at, opts)
		if err := errors.Join(err, clock.Check(setup)); err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		listener, err := listen(rec, out, opts.Command != nil)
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
		return reportBranch(cmd, rec, result, opts.Expect, args[0], path)
	})
	return cmd
}

func reportBranch(cmd *cobra.Command, rec *replay.Recording, result server.Result, expect []*branch.Expectation, parent, path string) error {
	out, end := cmd.OutOrStdout(), string(result.End)
	met := !slices.ContainsFunc(expect, func(e *branch.Expectation) bool { return !e.Met })
	if len(expect) > 0 && met {
		end = "as expected"
	}
	fmt.Fprintf(out, "stopped at %s %d (%s); winner: %s\n", rec.Game().Info().Turn, result.Turn, end, report.Outcome(result.Status))
	fmt.Fprintln(out, "compare the futures with:", version.Program(), "diff", safetext.Word(parent), safetext.Word(path))
	for _, e := range expect {
		fmt.Fprintln(out, e)
	}
	if !met {
		return cmp.Or(cmd.Context().Err(), errFound)
	}
	return nil
}
