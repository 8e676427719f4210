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

// playFlags are the flags that match, compare and tournament share.
type playFlags struct {
	match.Options
	teams, processes, hatch []string
	folders, shown          []string
	sandbox, noSandbox      bool
	server, csv             string
	french                  bool
	json                    *bool
}

type matchFlags struct{ playFlags }

const everyTeam = "*"

func (p program) newMatchCommand() *cobra.Command {
	f := matchFlags{playFlags{Options: match.Options{Keep: 3}}}
	cmd := &cobra.Command{
		Use:   "match GAME [game flags]",
		Short: "Play many games between bots and your own programs, as fast as they can think",
		Long: `Play whole games on the lockstep clock, on all cores, and report win rates,
scores, the time to each level, failures by cause and crashes. The recordings of
the worst games are kept, with all that the programs printed.

A team is played by builtin, builtin:STYLE, or a command, which is split into
words and run without a shell. In it, {host}, {port}, {team}, {seed} and {index}
are filled in. With no --team, red and blue are both builtin.

'rewind match GAME --help' lists that game's own flags.`,
		Example: `  rewind match zappy --team red=builtin --team 'blue=./my_ai -p {port} -n {team} -h {host}' --games 100 --seed 1
  rewind match zappy -x 10 -y 10 --team solo=builtin:solo --games 200 --csv solo.csv`,
	}
	f.declare(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.teams, "team", nil, "add a team, as `NAME=WHO`; repeat for each")
	flags.IntVar(&f.Games, "games", 10, "play `N` games")
	flags.Var(&f.Shard, "shard", "play only every Nth seed, from the Kth")
	flags.Var(&f.Keep, "keep", "keep the recordings of this many of the worst games")
	flags.StringVarP(&f.Folder, "output", "o", "", "keep them in this `FOLDER` (default: match-DATE-TIME)")
	flags.StringVar(&f.csv, "csv", "", "write one row for each game to this `FILE`; - is standard output")
	p.withGameFlags(cmd, func(g game.Game, args []string) error {
		if err := f.parse(cmd, g, args); err != nil {
			return gameUsageError(cmd, g, err)
		}
		return f.run(cmd)
	})
	return cmd
}

// declare adds the flags that mean the same to all three commands.
func (f *playFlags) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Uint64Var(&f.Seed, "seed", 1, "the first game's seed, a `NUMBER`; the others count up from it")
	flags.StringArrayVar(&f.processes, "processes", nil, "start `[TEAM=]N` processes or bots for each team, or for one (default: the game's usual number)")
	flags.StringArrayVar(&f.hatch, "hatch", nil, "start one more process for each egg that a team lays; --hatch=`TEAM` for one team")
	flags.Lookup("hatch").NoOptDefVal = everyTeam
	flags.Int64Var(&f.Limit, "limit", 0, "give a game up after this many `TURNS` (default: the game's own limit)")
	flags.DurationVar(&f.Stall, "stall", time.Minute, "give a game up when one turn lasts this `DURATION`; 0 is never")
	f.Declare(flags, host.Lockstep)
	flags.BoolVar(&f.Chaos, "chaos", false, "delay, split and merge messages, in ways that the seed fixes")
	flags.StringVar(&f.server, "server", "", "play on the server that this `COMMAND` starts, through the tap")
	addNoProbeFlag(cmd, &f.NoProbe)
	flags.StringArrayVar(&f.folders, "folder", nil, "run a team's command in a folder, as `TEAM=FOLDER`; a sandbox gets a copy of it")
	flags.BoolVar(&f.sandbox, "sandbox", false, "run each team's programs in a sandbox, where they cannot see your files or the network")
	flags.BoolVar(&f.noSandbox, "no-sandbox", false, "run them with your own permissions, even if --sandbox is given")
	flags.StringArrayVar(&f.shown, "sandbox-show", nil, "let programs in the sandbox also read this `PATH`; repeat for each")
	flags.IntVarP(&f.Jobs, "jobs", "j", 0, "play `N` games at once (default: one for each core, and more if your programs leave the cores idle)")
	flags.BoolVar(&f.french, "french-csv", false, "write CSV for a French Excel: semicolons, a byte order mark and CRLF")
	f.json = addJSONFlag(cmd)
}

func (f *matchFlags) parse(cmd *cobra.Command, g game.Game, args []string) error {
	args, err := f.parseFlags(cmd, g, args)
	if err != nil {
		return err
	}
	if len(f.teams) == 0 {
		f.teams = []string{"red=builtin", "blue=builtin"}
	}
	if err := f.parseTeams(cmd); err != nil {
		return err
	}
	f.Setup, err = match.Configure(g, args, f.Teams)
	return err
}

// parseFlags sets the command's own flags, and returns those of the game.
func (f *playFlags) parseFlags(cmd *cobra.Command, g game.Game, args []string) ([]string, error) {
	args, err := host.ParseFlags(g, cmd.Flags(), args)
	if err != nil {
		return nil, err
	}
	if *f.json && f.csv == "-" {
		return nil, errors.New("--json and --csv - both write to standard output; choose one")
	}
	f.Folder = cmp.Or(f.Folder, cmd.Name()+time.Now().Format("-20060102-150405"))
	if f.sandbox && !f.noSandbox {
		f.Sandbox = &process.SandboxOptions{Show: f.shown}
	} else if len(f.shown) > 0 && !f.noSandbox {
		return nil, errors.New("--sandbox-show needs --sandbox")
	}
	if !cmd.Flags().Changed("server") {
		return args, nil
	}
	for _, name := range []string{"clock", "patience", "chaos", "hatch"} {
		if cmd.Flags().Changed(name) {
			return nil, fmt.Errorf("--%s needs our own server, so it cannot go with --server", name)
		}
	}
	if f.Server, err = process.Split(f.server); err != nil {
		return nil, fmt.Errorf("--server: %w", err)
	}
	return args, nil
}

func parseTeam(cmd *cobra.Command, text string) (match.Team, error) {
	team, err := match.ParseTeam(text)
	if team.Command != nil && !strings.Contains(team.Who(), "{port}") {
		warnf(cmd, "the command of team %s has no {port}, so it must read $REWIND_PORT", team.Name)
	}
	return team, err
}

func (f *playFlags) parseTeams(cmd *cobra.Command) error {
	for _, text := range f.teams {
		team, err := parseTeam(cmd, text)
		if err != nil {
			return fmt.Errorf("--team: %w", err)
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
	for _, text := range f.folders {
		if err := match.SetFolder(f.Teams, text); err != nil {
			return fmt.Errorf("--folder: %w", err)
		}
	}
	for _, name := range f.hatch {
		if err := match.SetHatch(f.Teams, strings.TrimPrefix(name, everyTeam)); err != nil {
			return fmt.Errorf("--hatch: %w", err)
		}
	}
	return nil
}

func (f *playFlags) csvStyle() report.CSVStyle {
	if f.french {
		return report.FrenchCSV
	}
	return report.PlainCSV
}

// prepare sets up the CSV file and the progress bar. Call finish once the games are over.
func (f *playFlags) prepare(cmd *cobra.Command, games int) (finish func()) {
	if f.csv != "" && f.csv != "-" {
		f.Sheet = &match.Sheet{Path: f.csv, Style: f.csvStyle()}
	}
	sweep := process.Guard()
	bar := progressbar.NewOptions(max(games, 1),
		progressbar.OptionSetWriter(cmd.ErrOrStderr()), progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetDescription("games"), progressbar.OptionShowCount(), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionThrottle(50*time.Millisecond), progressbar.OptionClearOnFinish())
	f.Progress = func(match.Outcome) { _ = bar.Add(1) } // The match goes on if the bar cannot be drawn.
	return func() {
		_ = bar.Finish()
		sweep()
	}
}

// A playResult is what match, compare or tournament found. Its files are already saved.
type playResult interface {
	Print(out io.Writer) error
	WriteJSON(out io.Writer) error
	WriteCSV(out io.Writer, style report.CSVStyle) error
	Failed() bool
}

// print shows a result, and returns the command's error. The games may have stopped early, with err.
func (f *playFlags) print(cmd *cobra.Command, result playResult, err error) error {
	switch out := cmd.OutOrStdout(); {
	case f.csv == "-":
		err = errors.Join(err, result.WriteCSV(out, f.csvStyle()))
	case *f.json:
		err = errors.Join(err, result.WriteJSON(out))
	default:
		err = errors.Join(err, result.Print(out))
	}
	if err == nil && result.Failed() {
		return errFound
	}
	return err
}

func (f *matchFlags) run(cmd *cobra.Command) error {
	seeds, err := f.Seeds()
	if err != nil {
		return err
	}
	finish := f.prepare(cmd, len(seeds))
	result, err := match.Run(cmd.Context(), f.Options)
	if finish(); result == nil {
		return err
	}
	defer result.Close()
	if err != nil && result.Count()+len(result.Interrupted) == 0 {
		return err
	}
	return f.print(cmd, result, err)
}
