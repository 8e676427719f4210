package match

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/bits"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/server"
)

// maxStandings bounds the teams times the games, since tournament.json holds the standings after each game.
const maxStandings = 1_500_000

// A Format says how a tournament pairs its teams.
type Format struct {
	Swiss  bool
	Rounds int // For Swiss; 0 is enough to leave one team unbeaten.
}

// A Tournament plays teams against each other, two in each game.
type Tournament struct {
	report.Tournament
	Interrupted []*Outcome `json:"-"`

	opts     Options // Its Args are only the user's own, and Games is the number of seeds.
	format   Format
	entrants []entrant
	met      map[pairing]bool
	saveAt   time.Time
}

// A fixture is one game that is due.
type fixture struct {
	round int
	pair  pairing
	seed  uint64
}

// NewTournament plans a tournament between the teams of o. It needs the game in o.Game and the
// user's flags for it in o.Args, and configures each game itself.
func NewTournament(o Options, format Format) (*Tournament, error) {
	n := len(o.Teams)
	if n < 2 {
		return nil, errors.New("a tournament needs at least two teams: add each with --team NAME=WHO")
	}
	rounds := roundRobinRounds(n)
	if format.Rounds < 0 || format.Rounds > rounds {
		return nil, fmt.Errorf("--rounds must be from 1 to %d for %d teams, not %d", rounds, n, format.Rounds)
	}
	if format.Swiss {
		rounds = cmp.Or(format.Rounds, bits.Len(uint(n-1)))
	}
	if o.Games < 1 || o.Games > maxSeeds {
		return nil, fmt.Errorf("--seeds must be from 1 to %d, not %d", maxSeeds, o.Games)
	}
	seeds, err := o.Seeds()
	if err = cmp.Or(err, checkTeams(o.Teams)); err != nil {
		return nil, err
	}
	t := &Tournament{opts: o, format: format, met: map[pairing]bool{}}
	t.Tournament = report.Tournament{
		Version: report.TournamentVersion, Game: o.Game.Info().Name, Args: append([]string{}, o.Args...), Rounds: rounds, Seeds: seeds,
		System: map[bool]string{false: "round-robin", true: "swiss"}[format.Swiss], Planned: rounds * (n / 2) * 2 * len(seeds), Games: []report.TournamentGame{},
	}
	if t.Planned*n > maxStandings {
		return nil, fmt.Errorf("%s games between %d teams are too many: use --swiss, or fewer --seeds", report.Number(t.Planned), n)
	}
	for i, team := range o.Teams {
		t.entrants = append(t.entrants, entrant{Team: team, bySeed: map[sample][]float64{}})
		game, err := t.options(pairing{i, (i + 1) % n})
		if err != nil {
			return nil, err
		}
		t.ScoreUnit = game.scoreboard().Unit
	}
	return t, nil
}

// options describes a game between two teams.
func (t *Tournament) options(pair pairing) (_ *Options, err error) {
	o := t.opts
	o.Teams, o.Forfeits = []Team{t.opts.Teams[pair[0]], t.opts.Teams[pair[1]]}, true
	if o.Setup, err = Configure(o.Game, t.opts.Args, o.Teams); err != nil {
		return nil, err
	}
	return &o, o.settle()
}

// Play plays the tournament, and saves its folder as it goes. After an error, it holds the games so far.
// The sheet and progress are as in [Options].
func (t *Tournament) Play(ctx context.Context, sheet *Sheet, progress func(Outcome)) (err error) {
	t.opts.Sheet, t.opts.Progress = sheet, progress
	if _, err := os.Lstat(filepath.Join(t.opts.Folder, report.TournamentFile)); err == nil {
		return fmt.Errorf("%s already holds a tournament: choose another folder with -o", t.opts.Folder)
	}
	if err := cmp.Or(t.opts.Sheet.check(), os.MkdirAll(t.opts.Folder, 0o777)); err != nil {
		return err
	}
	if err := t.save(false); err != nil {
		return err
	}
	for round := 0; round < t.Rounds && err == nil; round++ {
		err = t.playRound(ctx, t.fixtures(round))
	}
	return errors.Join(err, t.save(true))
}

func (t *Tournament) fixtures(round int) (due []fixture) {
	pairs := roundRobin(len(t.entrants), round)
	if t.format.Swiss {
		pairs = swiss(ranking(t.entrants), func(team int) int { return t.entrants[team].games }, t.met)
	}
	for _, pair := range pairs {
		t.met[pair.sorted()] = true
		for _, seed := range t.Seeds {
			due = append(due, fixture{round + 1, pair, seed}, fixture{round + 1, pairing{pair[1], pair[0]}, seed})
		}
	}
	return due
}

// playRound counts the games in the order of the fixtures, so that the result does not depend on which ends first.
func (t *Tournament) playRound(ctx context.Context, due []fixture) error {
	options := map[pairing]*Options{}
	for _, f := range due {
		if options[f.pair] == nil {
			o, err := t.options(f.pair)
			if options[f.pair] = o; err != nil {
				return err
			}
		}
	}
	before, next, ended := len(t.Games), 0, map[int]*Outcome{}
	game := func(i int) (*Options, uint64) { return options[due[i].pair], due[i].seed }
	err := playAll(ctx, t.opts.Jobs, len(due), game, func(i int, outcome *Outcome, recording []byte) error {
		if recording != nil {
			if err := saveRecording(t.opts.Folder, fmt.Sprintf("game-%04d", before+i+1), outcome, recording); err != nil {
				return err
			}
		}
		if outcome.End == server.Interrupted {
			t.Interrupted = append(t.Interrupted, outcome)
			return nil
		}
		if ended[i] = outcome; t.opts.Progress != nil {
			t.opts.Progress(*outcome)
		}
		for ; ended[next] != nil; next++ {
			t.count(due[next], ended[next])
			delete(ended, next)
		}
		return t.save(false)
	})
	for _, i := range slices.Sorted(maps.Keys(ended)) { // These ended after one that was interrupted.
		t.count(due[i], ended[i])
	}
	return err
}

func (t *Tournament) count(f fixture, o *Outcome) {
	g := report.TournamentGame{Round: f.round, Seed: f.seed, End: string(o.End), Duration: o.Duration, Error: safetext.Clip(o.Error, 400)}
	if o.Recording != nil {
		g.Recording = filepath.Base(*o.Recording)
	}
	if o.Winner != nil {
		g.Winner = *o.Winner
	} else if first, second := o.gaveUp(0), o.gaveUp(1); (first == "") != (second == "") {
		g.Winner, g.Forfeit = o.Teams[0].Name, second
		if first != "" {
			g.Winner, g.Forfeit = o.Teams[1].Name, first
		}
	}
	for side, index := range f.pair {
		e, result := &t.entrants[index], &o.Teams[side]
		g.Teams[side], g.Scores[side] = e.Name, result.score()
		e.games, e.crashes = e.games+1, e.crashes+o.crashesOf(e.Name)
		if g.Forfeit == "" || g.Winner != e.Name { // It is not the winner's fault that it had no time to score.
			e.scored, e.progress = e.scored+1, e.progress+result.MeanScore
			e.bySeed[sample{f.round, f.seed}] = append(e.bySeed[sample{f.round, f.seed}], result.MeanScore)
		}
		if g.Winner == e.Name {
			e.wins++
		} else if g.Winner != "" {
			e.losses++
		}
	}
	g.Standings = standings(t.entrants)
	t.Games = append(t.Games, g)
}

// gaveUp says how a team brought a game to a halt, or returns "".
func (o *Outcome) gaveUp(side int) string {
	team := &o.Teams[side]
	if o.End != server.Stalled {
		return ""
	}
	if i := slices.IndexFunc(o.Crashes, func(c Crash) bool { return c.Team == team.Name }); i >= 0 {
		return o.Crashes[i].Exit
	}
	if len(team.Absences) > 0 {
		return map[AbsenceKind]string{Left: "it left the game", Quiet: "it went quiet"}[team.Absences[0].How]
	}
	return ""
}

// save writes the folder's files. Until the last call, it spends at most a twentieth of the time on that.
func (t *Tournament) save(last bool) error {
	began := time.Now()
	if !last && began.Before(t.saveAt) {
		return nil
	}
	t.Standings = finalStandings(t.entrants)
	err := cmp.Or(
		report.WriteFile(filepath.Join(t.opts.Folder, report.TournamentFile), func(w io.Writer) error { return json.NewEncoder(w).Encode(t) }),
		report.WriteFile(filepath.Join(t.opts.Folder, report.TournamentPage), t.WriteHTML),
		t.opts.Sheet.save(t.WriteCSV, last))
	if took := time.Since(began); took > 50*time.Millisecond {
		t.saveAt = began.Add(20 * took)
	}
	return err
}

// Print writes the standings for people to read.
func (t *Tournament) Print(out io.Writer) error {
	if err := t.Tournament.Print(out); err != nil {
		return err
	}
	printInterrupted(out, t.Interrupted)
	_, err := fmt.Fprintf(out, "\nThe page is %s, and the recordings are beside it.\n", safetext.Line(filepath.Join(t.opts.Folder, report.TournamentPage)))
	return err
}

// WriteJSON writes what tournament.json holds.
func (t *Tournament) WriteJSON(out io.Writer) error { return newEncoder(out).Encode(t) }

// Failed reports whether any game could not be played to an end.
func (t *Tournament) Failed() bool {
	return slices.ContainsFunc(t.Games, func(g report.TournamentGame) bool { return g.Error != "" })
}
