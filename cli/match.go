package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.com/rewind/game"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/match"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
)

func init() { register(groupPlay, program.newMatchCommand) }

type matchFlags struct {
	match.Options
	teams, processes, hatch []string
	csv                     string
	json                    *bool
}

const everyTeam = "*"

func (p program) newMatchCommand() *cobra.Command {
	f := matchFlags{Options: match.Options{Keep: 3}}
	cmd := &cobra.Command{
		Use:   "match GAME [game flags]",
		Short: "Play many games between bots and your own programs, as fast as they can think",
		Long: `Play whole games on the lockstep clock, on all cores, and report win rates, the
time to each level, failures by cause and crashes. The recordings of the worst
games are kept, with all that the programs printed.

A team is played by builtin, builtin:STYLE, or a command, which is split into
words and run without a shell. In it, {host}, {port}, {team}, {seed} and {index}
are filled in. With no --team, red and blue are both builtin.

'rewind match GAME --help' lists that game's own flags.`,
		Example: `  rewind match zappy --team red=builtin --team 'blue=./my_ai -p {port} -n {team} -h {host}' --games 100 --seed 1
  rewind match zappy -x 10 -y 10 --team solo=builtin:solo --games 200 --csv solo.csv`,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.teams, "team", nil, "add a team, as `NAME=WHO`; repeat for each")
	flags.IntVar(&f.Games, "games", 10, "play `N` games")
	flags.Uint64Var(&f.Seed, "seed", 1, "the first game's seed, a `NUMBER`; the others count up from it")
	flags.StringArrayVar(&f.processes, "processes", nil, "start `[TEAM=]N` processes or bots for each team, or for one (default: the game's usual number)")
	flags.StringArrayVar(&f.hatch, "hatch", nil, "start one more process for each egg that a team lays; --hatch=`TEAM` for one team")
	flags.Lookup("hatch").NoOptDefVal = everyTeam
	flags.Int64Var(&f.Limit, "limit", 0, "give a game up after this many `TURNS` (default: the game's own limit)")
	flags.DurationVar(&f.Stall, "stall", time.Minute, "give a game up when one turn lasts this `DURATION`; 0 is never")
	f.Declare(flags, host.Lockstep)
	flags.BoolVar(&f.Chaos, "chaos", false, "delay, split and merge messages, in ways that the seed fixes")
	flags.IntVarP(&f.Jobs, "jobs", "j", 0, "play `N` games at once (default: one for each core)")
	flags.Var(&f.Shard, "shard", "play only every Nth seed, from the Kth")
	flags.Var(&f.Keep, "keep", "keep the recordings of this many of the worst games")
	flags.StringVarP(&f.Folder, "output", "o", "", "keep them in this `FOLDER` (default: match-DATE-TIME)")
	flags.StringVar(&f.csv, "csv", "", "write one row for each game to this `FILE`; - is standard output")
	f.json = addJSONFlag(cmd)
	p.withGameFlags(cmd, func(g game.Game, args []string) error {
		if err := f.parse(cmd, g, args); err != nil {
			return gameUsageError(cmd, g, err)
		}
		return f.run(cmd)
	})
	return cmd
}

func (f *matchFlags) parse(cmd *cobra.Command, g game.Game, args []string) error {
	contest, ok := g.(game.Contest)
	if !ok {
		return fmt.Errorf("%s cannot be set up for teams of bots", g.Info().Name)
	}
	args, err := host.ParseFlags(g, cmd.Flags(), args)
	if err != nil {
		return err
	}
	if *f.json && f.csv == "-" {
		return errors.New("--json and --csv - both write to standard output; choose one")
	}
	if err := f.parseTeams(cmd); err != nil {
		return err
	}
	f.Folder = cmp.Or(f.Folder, time.Now().Format("match-20060102-150405"))
	f.Setup, err = host.Configure(g, host.Override(g, contest.TeamFlags(match.Names(f.Teams)), args))
	return err
}

func (f *matchFlags) parseTeams(cmd *cobra.Command) error {
	if len(f.teams) == 0 {
		f.teams = []string{"red=builtin", "blue=builtin"}
	}
	for _, text := range f.teams {
		team, err := match.ParseTeam(text)
		if err != nil {
			return fmt.Errorf("--team: %w", err)
		}
		if team.Command != nil && !strings.Contains(team.Who(), "{port}") {
			warnf(cmd, "the command of team %s has no {port}, so it must read $REWIND_PORT", team.Name)
		}
		f.Teams = append(f.Teams, team)
	}
	// A number for one team overrides a number for all teams, in any order.
	slices.SortStableFunc(f.processes, func(a, b string) int { return strings.Count(a, "=") - strings.Count(b, "=") })
	for _, text := range f.processes {
		if err := match.SetPlayers(f.Teams, text); err != nil {
			return fmt.Errorf("--processes: %w", err)
		}
	}
	for _, name := range f.hatch {
		if err := match.SetHatch(f.Teams, strings.TrimPrefix(name, everyTeam)); err != nil {
			return fmt.Errorf("--hatch: %w", err)
		}
	}
	return nil
}

func (f *matchFlags) run(cmd *cobra.Command) error {
	seeds, err := f.Seeds()
	if err != nil {
		return err
	}
	if err := report.CheckOutput(f.csv); err != nil {
		return err
	}
	defer process.Guard()()
	bar := progressbar.NewOptions(max(len(seeds), 1),
		progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetDescription("games"), progressbar.OptionShowCount(), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionThrottle(50*time.Millisecond), progressbar.OptionClearOnFinish())
	f.Progress = func(match.Outcome) { _ = bar.Add(1) } // The match goes on if the bar cannot be drawn.
	report, err := match.Run(cmd.Context(), f.Options)
	_ = bar.Finish()
	if report == nil || err != nil && len(report.Games) == 0 {
		return err
	}
	if report.Sluggish() && !cmd.Flags().Changed("patience") {
		warnf(cmd, "lockstep gained little on real time; if a program leaves players idle, try --patience 10ms, and in Zappy -f 10000")
	}
	if err = errors.Join(err, f.print(cmd.OutOrStdout(), report)); err == nil && report.Failed() {
		return errFound
	}
	return err
}

func (f *matchFlags) print(out io.Writer, report *match.Report) (err error) {
	switch {
	case f.csv == "-":
		return report.WriteCSV(out)
	case *f.json:
		err = printJSON(out, report)
	default:
		err = report.Print(out)
	}
	if f.csv != "" {
		err = errors.Join(err, replaceFile(f.csv, report.WriteCSV))
	}
	return err
}
