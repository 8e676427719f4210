// Package match plays batches of whole games between built-in bots and other
// people's programs, as fast as they can think, and sums them up.
package match

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
	"example.com/rewind/server"
)

const maxGames = 1_000_000

// Options describe a match.
type Options struct {
	host.Setup
	host.Clock
	Teams []Team
	Seed  uint64 // That of the first game; the others follow.
	Games int
	Shard Shard
	Limit int64 // The turn at which a game is given up; 0 leaves it to the game.
	// Stall is how long one turn may last before a game is given up; 0 is for ever.
	Stall time.Duration
	Chaos bool
	// NoProbe leaves the probe out of Python programs.
	NoProbe bool
	// Server, if not nil, is the command of somebody else's server to play on, with placeholders.
	Server []string
	// Sandbox, if not nil, gives the programs of each team a sandbox of their own in each game, with these limits.
	Sandbox *process.SandboxOptions
	// Forfeits makes a program that cannot be started lose its game, with a crash. Without it, that is an error.
	Forfeits bool
	Jobs     int // Games at once; 0 is as many as keep the cores busy.

	Keep   Keep
	Folder string // Where recordings are kept; it is made when the first one is.
	Sheet  *Sheet // Or nil.
	// Progress, if not nil, is called after each game, one call at a time.
	Progress func(Outcome)
}

// Configure sets a game up for these teams. Args are the user's own flags for the game.
func Configure(g game.Game, args []string, teams []Team) (host.Setup, error) {
	contest, ok := g.(game.Contest)
	if !ok {
		return host.Setup{}, fmt.Errorf("%s cannot be set up for teams of bots", g.Info().Name)
	}
	return host.Configure(g, host.Override(g, contest.TeamFlags(Names(teams)), args))
}

// Seeds lists the seeds that this shard plays.
func (o Options) Seeds() ([]uint64, error) {
	if o.Games < 1 || o.Games > maxGames {
		return nil, fmt.Errorf("--games must be from 1 to %d, not %d", maxGames, o.Games)
	}
	if o.Seed > math.MaxUint64-uint64(o.Games-1) {
		return nil, errors.New("--seed is too large for that many games")
	}
	var seeds []uint64
	for i := max(o.Shard.Index-1, 0); i < o.Games; i += max(o.Shard.Of, 1) {
		seeds = append(seeds, o.Seed+uint64(i))
	}
	return seeds, nil
}

// settle checks the options and fills in what they leave to the game.
func (o *Options) settle() error {
	seating, err := o.Seating()
	if err != nil {
		return err
	}
	if o.Limit < 0 || o.Jobs < 0 || o.Stall < 0 {
		return errors.New("--limit, --jobs and --stall cannot be negative")
	}
	if o.Limit == 0 {
		o.Limit = seating.Limit
	}
	o.Teams = slices.Clone(o.Teams)
	seated, players, onlyBots := o.Setup.Teams(), 0, true
	for i := range o.Teams {
		team := &o.Teams[i]
		if seated != nil && !slices.Contains(seated, team.Name) {
			return fmt.Errorf("the game's flags name the teams %s, and --team names %s", strings.Join(seated, ", "), team.Name)
		}
		if team.Players == 0 {
			team.Players = seating.PerTeam
		}
		players, onlyBots = players+team.Players, onlyBots && team.Command == nil
		if team.Command == nil {
			if _, err := o.Bot(team.Name, team.Style, o.Seed, 0); err != nil {
				return fmt.Errorf("team %s: %w", team.Name, err)
			}
		}
	}
	if seating.Seats > 0 && len(o.Teams) > seating.Seats {
		return fmt.Errorf("the game has room for %s, and there are %d teams", report.Count(seating.Seats, "player"), len(o.Teams))
	}
	if onlyBots { // A program may open more connections than one.
		err = o.checkSeats(players)
	}
	if o.Server == nil {
		err = errors.Join(err, o.Check(o.Setup))
	}
	return errors.Join(checkTeams(o.Teams), err)
}

// checkSeats refuses a game that waits for more players than those.
func (o *Options) checkSeats(players int) error {
	seating, err := o.Seating()
	if lacking := seating.Seats - players; err == nil && lacking > 0 {
		return fmt.Errorf("the game lacks %s: it waits for %s, and the teams bring only %d (add a --team, or lower --players)",
			report.Count(lacking, "team"), report.Count(seating.Seats, "player"), players)
	}
	return err
}

// Run plays the match. If ctx ends or a program cannot be started, it returns the games
// so far together with the error. No process outlives it. The caller must close the report.
func Run(ctx context.Context, o Options) (*Report, error) {
	seeds, err := o.Seeds()
	if err == nil {
		err = o.settle()
	}
	if err != nil {
		return nil, err
	}
	r, began := newReport(&o), time.Now()
	if err := errors.Join(checkFolder(&o), o.Sheet.check()); err != nil {
		return nil, err
	}
	fixture := func(i int) (*Options, uint64) { return &o, seeds[i] }
	err = playAll(ctx, o.Jobs, len(seeds), fixture, func(_ int, outcome *Outcome, recording []byte) error {
		if outcome.End == server.Interrupted {
			return r.keepInterrupted(outcome, recording)
		}
		dropped, err := r.kept.offer(outcome, recording)
		if err = errors.Join(err, r.games.add(outcome)); err == nil {
			err = o.Sheet.add(r, outcome, dropped)
		}
		if o.Progress != nil {
			o.Progress(*outcome)
		}
		return err
	})
	r.Seconds = round(time.Since(began).Seconds())
	if r.summarize(); r.Count() > 0 || err == nil {
		err = errors.Join(err, o.Sheet.save(r.WriteCSV, true))
	}
	return r, errors.Join(err, r.games.err)
}
