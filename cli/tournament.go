package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"example.com/rewind/game"
	"example.com/rewind/internal/match"
)

func init() { register(groupJudge, program.newTournamentCommand) }

type tournamentFlags struct {
	playFlags
	format match.Format
}

func (p program) newTournamentCommand() *cobra.Command {
	var f tournamentFlags
	cmd := &cobra.Command{
		Use:   "tournament GAME --team NAME=WHO... [game flags]",
		Short: "Play many programs against each other, and rank them",
		Long: `Play a tournament, with two teams in each game. Every pair plays the same seeds,
each of them twice with sides swapped. Teams are ranked by wins and then by
progress. The folder gets every recording, a web page and tournament.json.

A team is played by builtin, builtin:STYLE or a command, as in 'rewind match'.
A program that cannot start or that crashes loses only its own games.

'rewind tournament GAME --help' lists that game's own flags.`,
		Example: `  rewind tournament zappy --team 'ada=ada/zappy_ai -p {port} -n {team}' --team 'bob=bob/zappy_ai -p {port} -n {team}' --team house=builtin
  rewind tournament gamma --swiss --team a=builtin --team b=builtin:random --team 'c=python3 bot.py {port}' -o cup`,
	}
	f.declare(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.teams, "team", nil, "add a team, as `NAME=WHO`; repeat for each")
	flags.IntVar(&f.Games, "seeds", 3, "play `N` seeds for each pair, each of them twice")
	flags.BoolVar(&f.format.Swiss, "swiss", false, "pair teams of similar rank in each round (default: every team meets every other)")
	flags.IntVar(&f.format.Rounds, "rounds", 0, "with --swiss, play `N` rounds (default: 3 for up to 8 teams, 4 for up to 16, and so on)")
	flags.StringVarP(&f.Folder, "output", "o", "", "save everything in this `FOLDER` (default: tournament-DATE-TIME)")
	flags.StringVar(&f.csv, "csv", "", "write one row for each team to this `FILE`; - is standard output")
	p.withGameFlags(cmd, func(g game.Game, args []string) error {
		if err := f.parse(cmd, g, args); err != nil {
			return gameUsageError(cmd, g, err)
		}
		return f.run(cmd, g)
	})
	return cmd
}

func (f *tournamentFlags) parse(cmd *cobra.Command, g game.Game, args []string) (err error) {
	f.Game = g
	if f.Args, err = f.parseFlags(cmd, g, args); err != nil {
		return err
	}
	if cmd.Flags().Changed("rounds") && !f.format.Swiss {
		return errors.New("--rounds needs --swiss: in a round robin, every team meets every other")
	}
	return f.parseTeams(cmd)
}

func (f *tournamentFlags) run(cmd *cobra.Command, g game.Game) error {
	t, err := match.NewTournament(f.Options, f.format)
	if err != nil {
		return gameUsageError(cmd, g, err)
	}
	finish := f.prepare(cmd, t.Planned)
	err = t.Play(cmd.Context(), f.Sheet, f.Progress)
	if finish(); err != nil && len(t.Games)+len(t.Interrupted) == 0 {
		return err
	}
	return f.print(cmd, t, err)
}
