package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/rewind/game"
	"example.com/rewind/internal/match"
)

func init() { register(groupPlay, program.newCompareCommand) }

// comparedTeam is the name under which both versions play.
const comparedTeam = "mine"

type compareFlags struct {
	playFlags
	older, newer string
	newTeam      match.Team
}

func (p program) newCompareCommand() *cobra.Command {
	f := compareFlags{playFlags: playFlags{Options: match.Options{Keep: 1}}}
	cmd := &cobra.Command{
		Use:   "compare GAME --old COMMAND --new COMMAND [game flags]",
		Short: "Tell whether a change made your program better",
		Long: `Play two versions of your program on the same seeds, in separate games. The answer
is better, worse or cannot tell. It counts wins first and then progress, so it
also works for a program that never wins. It stops as soon as the evidence is
enough. The exit code is 1 if the new version is worse.

Each version is builtin, builtin:STYLE or a command, as in 'rewind match', and
plays as the team "` + comparedTeam + `". With no --team, it plays alone in a game that has
teams, and against the built-in bot in any other. For --folder, the two versions
are named old and new.

'rewind compare GAME --help' lists that game's own flags.`,
		Example: `  rewind compare zappy --old './old/my_ai -p {port} -n {team}' --new './my_ai -p {port} -n {team}' --limit 5000
  rewind compare gamma --old builtin:random --new builtin`,
	}
	f.declare(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.older, "old", "", "the `COMMAND` of the version before your change")
	flags.StringVar(&f.newer, "new", "", "the `COMMAND` of the version after it")
	flags.StringArrayVar(&f.teams, "team", nil, "add an opponent, as `NAME=WHO`; repeat for each")
	flags.IntVar(&f.Games, "games", 200, "play at most `N` games with each version")
	flags.Var(&f.Shard, "shard", "play only every Nth seed, from the Kth")
	flags.Var(&f.Keep, "keep", "keep both recordings of this many of the seeds that differ most")
	flags.StringVarP(&f.Folder, "output", "o", "", "keep them in this `FOLDER` (default: compare-DATE-TIME)")
	flags.StringVar(&f.csv, "csv", "", "write one row for each seed to this `FILE`; - is standard output")
	p.withGameFlags(cmd, func(g game.Game, args []string) error {
		if err := f.parse(cmd, g, args); err != nil {
			return gameUsageError(cmd, g, err)
		}
		finish := f.prepare(cmd, 2*f.Games)
		result, err := match.Compare(cmd.Context(), f.Options, f.newTeam)
		if finish(); result == nil || err != nil && len(result.Seeds)+len(result.Interrupted) == 0 {
			return err
		}
		return f.print(cmd, result, err)
	})
	return cmd
}

func (f *compareFlags) parse(cmd *cobra.Command, g game.Game, args []string) error {
	args, err := f.parseFlags(cmd, g, args)
	if err != nil {
		return err
	}
	if f.older == "" || f.newer == "" {
		return errors.New("compare needs --old and --new")
	}
	older, err := parseTeam(cmd, comparedTeam+"="+f.older)
	if err != nil {
		return fmt.Errorf("--old: %w", err)
	}
	if f.newTeam, err = parseTeam(cmd, comparedTeam+"="+f.newer); err != nil {
		return fmt.Errorf("--new: %w", err)
	}
	if err := f.takeFolders(&older); err != nil {
		return fmt.Errorf("--folder: %w", err)
	}
	f.Teams = []match.Team{older}
	if len(f.teams) == 0 {
		if alone, err := match.Configure(g, nil, f.Teams); err != nil || alone.Teams() == nil {
			f.teams = []string{"rival=builtin"}
		}
	}
	if err := f.parseTeams(cmd); err != nil {
		return err
	}
	f.Setup, err = match.Configure(g, args, f.Teams)
	return err
}

// takeFolders handles the values of --folder that are for the two versions, and leaves those for opponents.
func (f *compareFlags) takeFolders(older *match.Team) (err error) {
	versions := []match.Team{{Name: "old"}, {Name: "new"}}
	f.folders = slices.DeleteFunc(f.folders, func(text string) bool {
		name, _, _ := strings.Cut(text, "=")
		ours := slices.Contains(match.Names(versions), name)
		if ours {
			err = errors.Join(err, match.SetFolder(versions, text))
		}
		return ours
	})
	older.Folder, f.newTeam.Folder = versions[0].Folder, versions[1].Folder
	return err
}
