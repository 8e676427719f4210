package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"github.com/spf13/cobra"

	"example.com/rewind/game"
	"example.com/rewind/internal/feed"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

func init() { register(groupDebug, program.newFeedCommand) }

// addListenFlags adds -p and --bind. The function returned opens the port, and says so on out.
// For a program that we start ourselves, the default is a free port, and it says nothing.
func addListenFlags(cmd *cobra.Command) func(rec *replay.Recording, out io.Writer, started bool) (net.Listener, error) {
	port := cmd.Flags().IntP("port", "p", 0, "listen on this `PORT`; 0 picks a free one (default: the game's usual port, or a free one with a COMMAND)")
	bind := cmd.Flags().String("bind", host.Loopback, "listen on this `ADDRESS`")
	return func(rec *replay.Recording, out io.Writer, started bool) (net.Listener, error) {
		if !cmd.Flags().Changed("port") && !started {
			*port = rec.Game().Info().Port
		}
		listener, address, err := host.Listen(*bind, *port)
		if err == nil && !started {
			fmt.Fprintln(out, "listening on", address)
		}
		return listener, err
	}
}

type feedFlags struct {
	players *[]game.Player
	team    string
	to, at  *replay.Moment
	pdb     bool
	debugpy int
	rerun   *rerunFlags
	listen  func(*replay.Recording, io.Writer, bool) (net.Listener, error)
	json    *bool
}

func (p program) newFeedCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "feed FILE --player N [-- COMMAND]",
		Short: "Run your program through a player's recorded past, and stop it in a debugger",
		Long: `Feed tells your AI exactly what the recorded server told that player, and compares
its commands with the recorded ones. It stops at the first that differs, shows
both, and exits 1.

After --, give the command that starts your program, with the placeholders of
match. A Python program that match recorded then gets the same random numbers and
clock readings again. --pdb or --debugpy stops it on the line that sends the
command of the moment --at. Without --player, feed reruns your whole team.

Without a command, feed waits for you to start the AI, and waits for each of its
commands for as long as it takes. Repeat --player for an AI that opens several
connections. They are matched in the order in which they were opened.`,
		Example: `  rewind feed game.rwd --player 4 --at 2626 --pdb -- python3 my_ai.py -p {port} -n {team}
  rewind feed game.rwd --player 4 -p 4242 --ignore broadcast-text`,
		Args: needsFileAndCommand,
	}
	var f feedFlags
	flags := cmd.Flags()
	f.players = addPlayersFlag(cmd, "the player whose connection to play (repeatable)")
	flags.StringVar(&f.team, "team", "", "play the connections of the team with this `NAME`")
	f.to = addMomentFlag(cmd, "to", replay.End(), "stop at this moment")
	f.at = addMomentFlag(cmd, "at", replay.End(), "stop at the command that the player sent at this moment, or last before it")
	flags.BoolVar(&f.pdb, "pdb", false, "start Python's debugger on the line that sends that command")
	flags.IntVar(&f.debugpy, "debugpy", 0, "wait on that line for VS Code to attach; --debugpy=`PORT` for another port")
	flags.Lookup("debugpy").NoOptDefVal = "5678"
	f.rerun, f.listen, f.json = addRerunFlags(cmd), addListenFlags(cmd), addJSONFlag(cmd)
	cmd.RunE = p.reading(f.run)
	return cmd
}

func (f *feedFlags) run(cmd *cobra.Command, rec *replay.Recording, args []string, out io.Writer) error {
	command, ignore, err := f.rerun.parse(cmd, rec, args)
	if err = cmp.Or(err, f.check(cmd, command)); err != nil {
		return err
	}
	var past *probe.Past
	if command != nil {
		defer process.Guard()()
		if past, err = probe.ReadPast(cmd.Context(), rec, rec.Last()); err != nil {
			return err
		}
	}
	seats, err := f.seats(cmd.Context(), rec, past)
	if err != nil {
		return err
	}
	last, stop, err := f.findStop(cmd, rec, seats)
	if err != nil {
		return err
	}
	announce := cmd.OutOrStdout()
	if *f.json {
		announce = cmd.ErrOrStderr()
	}
	listener, err := f.listen(rec, announce, command != nil)
	if err != nil {
		return err
	}
	defer listener.Close()
	session := feed.New(rec, seats, listener, cmd.ErrOrStderr())
	defer session.Close()
	session.IgnoreBroadcastText = ignore
	session.StopAt(stop)
	if command != nil {
		programs, err := session.Start(cmd.Context(), *command, past, last)
		if err != nil {
			return err
		}
		defer programs.Drain()
	}
	if err := session.Run(cmd.Context(), last); errors.Is(err, feed.ErrQuit) {
		return nil
	} else if err != nil {
		return err
	}
	return f.report(cmd, out, session)
}

func (f *feedFlags) check(cmd *cobra.Command, command *feed.Command) error {
	debugpy, problem := cmd.Flags().Changed("debugpy"), ""
	switch debug := f.pdb || debugpy; {
	case len(*f.players) == 0 && f.team == "" && command == nil:
		problem = "feed needs --player N"
	case (debug || cmd.Flags().Changed("at")) && len(*f.players) == 0:
		problem = "--at, --pdb and --debugpy need --player N, to know at whose command to stop"
	case debug && (command == nil || command.NoProbe):
		problem = "--pdb and --debugpy need the probe: give the command that starts your program after --, without --no-probe"
	case f.pdb && (debugpy || *f.json):
		problem = "--pdb cannot be used with --debugpy or --json"
	case f.debugpy < 0 || f.debugpy > 65535:
		problem = "the port of --debugpy must be from 0 to 65535"
	default:
		return nil
	}
	return usageError(cmd, errors.New(problem))
}

func (f *feedFlags) seats(ctx context.Context, rec *replay.Recording, past *probe.Past) ([]report.Seat, error) {
	seats, err := report.Connections(ctx, rec, *f.players)
	if err != nil || len(*f.players) > 0 {
		return seats, err
	}
	team, err := feed.ChooseTeam(seats, past, f.team)
	return slices.DeleteFunc(seats, func(s report.Seat) bool { return s.Team != team }), err
}

// findStop returns the last step to feed, and where to start a debugger, or nil.
func (f *feedFlags) findStop(cmd *cobra.Command, rec *replay.Recording, seats []report.Seat) (int64, *feed.Stop, error) {
	to, err := cursorAt(rec, *f.to)
	if err != nil {
		return 0, nil, err
	}
	debug := f.pdb || cmd.Flags().Changed("debugpy")
	if !debug && !cmd.Flags().Changed("at") {
		return to.At(), nil, nil
	}
	stop, err := feed.FindCommand(rec, seats, *f.at)
	if err != nil {
		return 0, nil, err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "running to the command of time %d, step:%d: %s\n", stop.Time, stop.Step, safetext.Clip(stop.Text, 80))
	for _, other := range stop.Others[:min(len(stop.Others), 10)] {
		fmt.Fprintf(cmd.ErrOrStderr(), "    at the same time, it also sent %s; for that, use --at step:%d\n", safetext.Clip(other.Text, 40), other.Step)
	}
	if !debug {
		return min(to.At(), stop.Step), nil, nil
	}
	stop.Debugger, stop.In, stop.Out = fmt.Sprint("debugpy:", f.debugpy), cmd.InOrStdin(), cmd.ErrOrStderr()
	if f.pdb {
		stop.Debugger, stop.Out = "pdb", cmd.OutOrStdout()
	}
	return max(to.At(), stop.Step), stop, nil
}

func (f *feedFlags) report(cmd *cobra.Command, out io.Writer, session *feed.Session) (err error) {
	result := session.Result()
	if *f.json {
		err = printJSON(out, result)
	} else {
		result.Print(out)
		if source := session.LastSource(); source != nil && result.Same && cmd.Flags().Changed("at") && !f.pdb {
			fmt.Fprintln(out, "its last command came from", probe.Trace(source.Callers()))
		}
	}
	if err == nil && !result.Same {
		return errFound
	}
	return err
}
