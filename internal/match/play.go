package match

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/host"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

// An Outcome is what came of one game.
type Outcome struct {
	Seed      uint64     `json:"seed"`
	Winner    *string    `json:"winner"`   // Null if no team won.
	Duration  int64      `json:"duration"` // In turns.
	Commands  int64      `json:"commands"`
	Recording *string    `json:"recording"` // Null unless it was kept.
	End       server.End `json:"end"`
	Error     string     `json:"error,omitempty"` // Why the game failed.
	// Teams are in the order of the match's own.
	Teams   []TeamOutcome `json:"teams"`
	Crashes []Crash       `json:"crashes"`
	// Sluggish says that its programs were so slow that lockstep was hardly faster than real time.
	Sluggish bool `json:"-"`
}

// A TeamOutcome is how one team fared in one game.
type TeamOutcome struct {
	Name string `json:"name"`
	// Milestones give the turn in which each, such as "level 3", was first reached.
	Milestones map[string]int64 `json:"milestones"`
	Failures   []FailureCount   `json:"failures"`
}

// A FailureCount is how often one kind of failure had one cause.
type FailureCount struct {
	Kind  string `json:"kind"`
	Cause string `json:"cause"`
	Count int    `json:"count"`
}

func indexFailure(counts []FailureCount, like FailureCount) int {
	return slices.IndexFunc(counts, func(c FailureCount) bool { return c.Kind == like.Kind && c.Cause == like.Cause })
}

func addFailures(counts []FailureCount, more FailureCount) []FailureCount {
	i := indexFailure(counts, more)
	if i < 0 {
		return append(counts, more)
	}
	counts[i].Count += more.Count
	return counts
}

// A Crash is a program that failed by itself.
type Crash struct {
	Team      string   `json:"team"`
	Time      int64    `json:"time"`
	Exit      string   `json:"exit"`
	LastWords []string `json:"last_words"`
}

// A runningGame is one game being played. It belongs to the engine's goroutine.
type runningGame struct {
	opts    *Options
	engine  *server.Engine
	outcome Outcome
	// teams finds a team by the name that the rules know it by, which a program
	// may have chosen itself.
	teams     map[string]int
	players   map[game.Player]int
	processes *processSet // Nil if only built-in bots play.
}

// play runs one game. An error is one that the whole match must stop for.
func play(ctx context.Context, o *Options, seed uint64) (*Outcome, []byte, error) {
	t := &runningGame{opts: o, teams: map[string]int{}, players: map[game.Player]int{}}
	t.outcome = Outcome{Seed: seed, Crashes: []Crash{}}
	for i, team := range o.Teams {
		t.teams[team.Name] = i
		t.outcome.Teams = append(t.outcome.Teams, TeamOutcome{team.Name, map[string]int64{}, []FailureCount{}})
	}
	var recording bytes.Buffer
	cfg := o.Config(seed)
	cfg.Limit, cfg.Chaos, cfg.Watch = o.Limit, o.Chaos, t.watch
	cfg.Journal = record.NewWriter(&recording, o.Header(seed))
	var err error
	if t.engine, err = server.New(cfg); err != nil {
		return nil, nil, err
	}
	began := time.Now()
	result, failure, err := t.run(ctx)
	t.outcome.Sluggish = t.processes != nil && o.Kind == host.Lockstep && sluggish(result, time.Since(began))
	if failure = errors.Join(failure, t.engine.Close()); err != nil {
		return nil, nil, err
	}
	t.outcome.Duration, t.outcome.Commands, t.outcome.End = result.Turn, result.Commands, result.End
	if team, won := t.teams[result.Winner]; won && result.Over {
		t.outcome.Winner = &o.Teams[team].Name
	}
	if failure == nil {
		failure = t.explain(ctx, recording.Bytes())
	}
	if failure != nil {
		t.outcome.Error = failure.Error()
	}
	return &t.outcome, recording.Bytes(), ctx.Err()
}

// sluggish reports whether a game took long, and ran hardly faster than real time.
func sluggish(result server.Result, took time.Duration) bool {
	const long, gain = 10 * time.Second, 3
	return result.Rate > 0 && took > long && gain*took.Seconds() > float64(result.Time)/float64(result.Rate)
}

// run returns a failure of this game apart from an error that ends the match.
func (t *runningGame) run(ctx context.Context) (result server.Result, failure, err error) {
	o := t.opts
	// The teams take turns to join first, which in some games is to move first.
	order := make([]int, len(o.Teams))
	for i := range order {
		order[i] = int((t.outcome.Seed - 1 + uint64(i)) % uint64(len(order)))
	}
	if o.Teams[subject(o.Teams)].Command == nil && o.Kind == host.Lockstep {
		for _, team := range order {
			err = errors.Join(err, t.joinBots(team))
		}
		result, failure = t.engine.Run(ctx)
		return result, failure, errors.Join(err, ctx.Err())
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	t.processes = newProcessSet(t, order, abort)
	defer t.processes.stopAll()
	opts := o.ServeOptions()
	if opts.Finish = true; opts.Patience >= 0 {
		opts.Stall = o.Stall
	}
	result, failure = t.engine.Serve(ctx, nil, opts)
	return result, failure, context.Cause(ctx)
}

func (t *runningGame) joinBots(index int) error {
	team := t.opts.Teams[index]
	for n := range team.Players {
		bot, err := t.opts.Bot(team.Name, team.Style, t.outcome.Seed, index*maxPrograms+n)
		if err != nil {
			return err
		}
		t.engine.Join(bot)
	}
	return nil
}

func (t *runningGame) turn() int64 { return t.engine.Machine().Status().Turn }

func (t *runningGame) watch(_ game.Time, in game.Input, out *game.Output) {
	if t.processes != nil {
		t.processes.watch(in, out)
	}
	for i := range out.Events {
		e := &out.Events[i]
		team, known := t.teams[e.Team]
		if !known {
			continue
		}
		t.players[e.Player] = team
		if e.Mark == game.Milestone {
			name, reached := fmt.Sprint(e.Kind, " ", e.Args[0]), t.outcome.Teams[team].Milestones
			if _, before := reached[name]; !before {
				reached[name] = t.turn()
			}
		}
	}
}

// explain counts each team's failures by cause, if the game can tell them.
func (t *runningGame) explain(ctx context.Context, recording []byte) error {
	if _, ok := t.opts.Game.(inspect.Explainer); !ok {
		return nil
	}
	rec, err := replay.New(bytes.NewReader(recording), game.Catalog{t.opts.Game})
	if err != nil {
		return err
	}
	defer rec.Close()
	_, err = inspect.Why(ctx, rec, func(f inspect.Failure, _ func() inspect.Story) {
		if team, known := t.players[f.Player]; known && f.Player != game.Nobody {
			counts := &t.outcome.Teams[team].Failures
			*counts = addFailures(*counts, FailureCount{f.Kind, f.Cause, 1})
		}
	})
	return err
}
