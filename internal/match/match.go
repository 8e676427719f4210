// Package match plays batches of whole games between built-in bots and other
// people's programs, as fast as they can think, and sums them up.
package match

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/rewind/internal/host"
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
	Jobs  int // Games at once; 0 is one for each core.

	Keep   Keep
	Folder string // Where recordings are kept; it is made when the first one is.
	// Progress, if not nil, is called after each game, one call at a time.
	Progress func(Outcome)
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
	if o.Jobs == 0 {
		o.Jobs = runtime.GOMAXPROCS(0)
	}
	o.Teams = slices.Clone(o.Teams)
	seated := o.Setup.Teams()
	for i := range o.Teams {
		team := &o.Teams[i]
		if seated != nil && !slices.Contains(seated, team.Name) {
			return fmt.Errorf("the game's flags name the teams %s, and --team names %s", strings.Join(seated, ", "), team.Name)
		}
		if team.Players == 0 {
			team.Players = seating.PerTeam
		}
		if team.Command == nil {
			if _, err := o.Bot(team.Name, team.Style, o.Seed, 0); err != nil {
				return fmt.Errorf("team %s: %w", team.Name, err)
			}
		}
	}
	return errors.Join(checkTeams(o.Teams), o.Check(o.Setup))
}

// Run plays the match. If ctx ends or a program cannot be started, it returns
// the games finished so far together with the error. No process outlives it.
func Run(ctx context.Context, o Options) (*Report, error) {
	seeds, err := o.Seeds()
	if err == nil {
		err = o.settle()
	}
	if err != nil {
		return nil, err
	}
	saved := keptGames{opts: &o}
	if err := saved.check(); err != nil {
		return nil, err
	}
	began, outcomes := time.Now(), make([]*Outcome, len(seeds))
	var finishing sync.Mutex
	games, stopped := errgroup.WithContext(ctx)
	games.SetLimit(o.Jobs)
	for i, seed := range seeds {
		if stopped.Err() != nil {
			break
		}
		games.Go(func() error {
			outcome, recording, err := play(stopped, &o, seed)
			if err != nil {
				return err
			}
			finishing.Lock()
			defer finishing.Unlock()
			outcomes[i] = outcome
			if o.Progress != nil {
				o.Progress(*outcome)
			}
			return saved.offer(outcome, recording)
		})
	}
	if err = games.Wait(); err == nil {
		err = ctx.Err()
	}
	err = errors.Join(err, saved.save())
	return summarize(&o, outcomes, saved.worst(), time.Since(began)), err
}
