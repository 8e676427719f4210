// Package scenarios plays scenarios on Zappy servers, records the traffic, and
// has the checker judge it. Package grade runs them.
//
// Scenarios use only the public protocol, and give no verdicts: they cause the
// situations that the checker needs to see. This package judges only what traffic
// cannot show, which is how a program starts and ends. Every scenario starts its
// own process, so a crash affects only one scenario.
package scenarios

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/check"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/report"
)

// Suite returns Zappy's scenarios. The argument is Zappy's game, whose package imports this one.
func Suite(zappy game.Game) grade.Suite {
	scenarios := all()
	suite := grade.Suite{Title: "Zappy", ProgramName: "zappy_server", StartRule: "cli-flags", Rules: check.RulesOf}
	for _, sc := range scenarios {
		suite.Scenarios = append(suite.Scenarios, grade.Scenario{Name: sc.Name, About: sc.About})
	}
	suite.Grade = func(ctx context.Context, job *grade.Job) (report.Server, error) {
		c := &candidate{Job: job, game: zappy, scenarios: scenarios, outcomes: make([][]outcome, len(scenarios))}
		return c.run(ctx)
	}
	return suite
}

// A candidate is a server while it is being graded.
type candidate struct {
	*grade.Job
	game      game.Game
	scenarios []scenario
	ownSpeed  int         // The f of a server that was running, once it is known.
	outcomes  [][]outcome // By scenario.

	spoke  atomic.Bool  // It sent something in some scenario.
	silent atomic.Int32 // The number of scenarios in which it sent nothing.
	spins  atomic.Bool

	mu     sync.Mutex
	broken []string // The rules that it is known to break.
	reruns int
}

func (c *candidate) run(ctx context.Context) (report.Server, error) {
	var group errgroup.Group
	if c.Address != "" {
		group.SetLimit(1)
	}
	for i, sc := range c.scenarios {
		if !c.Selected(sc.Name) {
			continue
		}
		group.Go(func() error {
			release, err := c.Reserve(ctx, grade.Heavy)
			if err != nil {
				return err
			}
			defer release()
			c.outcomes[i], err = c.examine(ctx, sc)
			return err
		})
	}
	err := group.Wait()
	c.restoreSpeed(ctx)
	return c.result(), err
}
