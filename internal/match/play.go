package match

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/host"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

// A runningGame is one game being played. It belongs to the engine's goroutine.
type runningGame struct {
	*tally
	places    places
	engine    *server.Engine
	processes *processSet // Nil if only built-in bots play.
}

// play runs one game. An error is one that the whole match must stop for. If it is
// the context's, the game so far comes with it.
func play(ctx context.Context, o *Options, seed uint64) (*Outcome, []byte, error) {
	places, err := openPlaces(ctx, o)
	if err != nil {
		return nil, nil, cmp.Or(ctx.Err(), err)
	}
	defer places.close()
	if o.Server != nil {
		return playThroughTap(ctx, o, seed, places)
	}
	t := &runningGame{tally: newTally(o, seed), places: places}
	var recording bytes.Buffer
	cfg := o.Config(seed)
	cfg.Limit, cfg.Chaos, cfg.Watch = o.Limit, o.Chaos, t.watch
	cfg.Journal = record.NewWriter(&recording, o.Header(seed))
	if t.engine, err = server.New(cfg); err != nil {
		return nil, nil, err
	}
	result, failure, err := t.run(ctx)
	if failure = errors.Join(failure, t.engine.Close()); err != nil && ctx.Err() == nil {
		return nil, nil, err
	}
	if result.End == server.Interrupted {
		failure = nil
	}
	if result.End != server.Failed {
		t.finish(t.engine.Machine(), result)
	} else {
		t.outcome.Duration, t.outcome.Commands, t.outcome.End = result.Turn, result.Commands, result.End
	}
	if failure == nil && result.End != server.Interrupted {
		failure = t.explain(context.WithoutCancel(ctx), recording.Bytes())
	}
	if failure != nil {
		t.outcome.Error = failure.Error()
	}
	if result.End == server.Stalled && len(t.outcome.Crashes) == 0 && result.Turn == 0 && !o.Forfeits {
		if err := o.checkSeats(len(t.joined)); err != nil {
			return nil, nil, err
		}
	}
	return t.outcome, recording.Bytes(), ctx.Err()
}

// run returns a failure of this game apart from an error that ends the match.
func (t *runningGame) run(ctx context.Context) (result server.Result, failure, err error) {
	o := t.opts
	order := joinOrder(len(o.Teams), t.outcome.Seed)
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
	opts.OnTiming = t.noteTiming
	if opts.Finish = true; opts.Patience >= 0 {
		opts.Stall = o.Stall
	}
	result, failure = t.engine.Serve(ctx, nil, opts)
	return result, failure, context.Cause(ctx)
}

// joinOrder lets the teams take turns to join first, which in some games is to move first.
func joinOrder(teams int, seed uint64) []int {
	order := make([]int, teams)
	for i := range order {
		order[i] = int((seed - 1 + uint64(i)) % uint64(teams))
	}
	return order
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
	t.see(t.engine.Machine(), in, out)
}

// explain counts each team's failures by cause, if the game can tell them.
func (t *tally) explain(ctx context.Context, recording []byte) error {
	if _, ok := t.opts.Game.(inspect.Explainer); !ok {
		return nil
	}
	rec, err := replay.New(bytes.NewReader(recording), game.Catalog{t.opts.Game})
	if err != nil {
		return err
	}
	defer rec.Close()
	d, err := inspect.Diagnose(ctx, rec, func(f inspect.Failure, _ func() inspect.Story) {
		if team, known := t.players[f.Player]; known && f.Player != game.Nobody {
			counts := &t.outcome.Teams[team].Failures
			*counts = addFailures(*counts, FailureCount{f.Kind, f.Cause, 1})
		}
	})
	t.diagnosed(d)
	return err
}
