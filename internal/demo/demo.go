// Package demo has the built-in bots play a game that shows what the tools can do.
package demo

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

const (
	maxAttempts = 20 // Games played in search of one that has the wanted failure.
	maxClues    = 7
)

// A Planner is a game that chooses the teams and settings of its demo. In the demo
// of any other game, two teams of default bots play with the usual settings.
type Planner interface {
	DemoPlan() Plan
}

// A Plan says who plays a game's demo, and what it should show.
type Plan struct {
	// Flags are added to those that the game gives for these teams.
	Flags []string
	Teams []Team
	// Wanted, if it names kinds, selects the failures of which the game must have one.
	Wanted report.WhyQuery
}

// A Team is a name and the style of each of its bots. With no styles, it has
// the game's usual number of default bots.
type Team struct {
	Name   string
	Styles []string
}

// A Result is one recorded game.
type Result struct {
	Journal []byte
	// Failure is the best one to explain; nil if the game had none.
	Failure *report.Case
}

// Play plays a game in this process. The seed fixes the world and the bots. If
// the game lacks the failure that its demo is meant to show, the bots play the
// same world again with other bot seeds. The failure is never forced.
func Play(ctx context.Context, g game.Game, seed uint64) (Result, error) {
	p := Plan{Teams: []Team{{Name: "red"}, {Name: "blue"}}}
	if planner, ok := g.(Planner); ok {
		p = planner.DemoPlan()
	}
	var best Result
	bestScore := -1
	for n := range uint64(maxAttempts) {
		journal, result, err := p.record(ctx, g, seed, seed<<16^n<<8)
		if err != nil {
			return Result{}, err
		}
		failure, score, err := p.bestFailure(ctx, g, journal)
		if err != nil {
			return Result{}, err
		}
		if result.Winner != "" {
			score += hasWinner
		}
		if score > bestScore {
			best, bestScore = Result{Journal: journal, Failure: failure}, score
		}
		if len(p.Wanted.Kinds) == 0 || score == hasWinner+hasFailure+causedByRival+shortStory {
			break
		}
	}
	return best, nil
}

func (p Plan) record(ctx context.Context, g game.Game, seed, botSeed uint64) ([]byte, server.Result, error) {
	cfg, bots, err := p.setUp(g, botSeed)
	if err != nil {
		return nil, server.Result{}, err
	}
	cfg.Seed = seed
	var journal bytes.Buffer
	cfg.Journal = record.NewWriter(&journal, cfg.Header())
	result, err := server.Play(ctx, cfg, bots...)
	return journal.Bytes(), result, err
}

func (p Plan) setUp(g game.Game, seed uint64) (cfg server.Config, bots []game.Bot, err error) {
	contest, ok := g.(game.Contest)
	if !ok {
		return cfg, nil, fmt.Errorf("%s cannot be set up for bots", g.Info().Name)
	}
	var names []string
	for _, t := range p.Teams {
		names = append(names, t.Name)
	}
	settings, err := game.Configure(g, slices.Concat(contest.TeamFlags(names), p.Flags)...)
	if err != nil {
		return cfg, nil, err
	}
	seating, err := contest.Seating(settings)
	if err != nil {
		return cfg, nil, err
	}
	if hello := g.Info().Spectate; hello != "" {
		bots = append(bots, spectator{hello: hello})
	}
	for _, t := range p.Teams {
		if t.Styles == nil {
			t.Styles = make([]string, seating.PerTeam)
		}
		for _, style := range t.Styles {
			bot, err := game.NewBot(g, game.BotOptions{
				Name: t.Name, Style: style, Seed: seed + uint64(len(bots)), Players: len(names), Dialect: seating.Dialect,
			})
			if err != nil {
				return cfg, nil, err
			}
			bots = append(bots, bot)
		}
	}
	return server.Config{Game: g, Settings: settings, Limit: seating.Limit}, bots, nil
}

// The score of an attempt is the sum of these points.
const (
	shortStory    = 1 << iota // The failure's explanation has at most maxClues lines.
	causedByRival             // One player of another team caused the failure.
	hasFailure                // The game has a wanted failure.
	hasWinner
)

// bestFailure returns the wanted failure with the highest score. The greater weight breaks a tie.
func (p Plan) bestFailure(ctx context.Context, g game.Game, journal []byte) (best *report.Case, bestScore int, err error) {
	if _, ok := g.(inspect.Explainer); !ok {
		return nil, 0, nil
	}
	rec, err := replay.New(bytes.NewReader(journal), game.Catalog{g})
	if err != nil {
		return nil, 0, err
	}
	defer rec.Close()
	found, err := report.FindFailures(ctx, rec, p.Wanted)
	cursor := rec.Cursor()
	for _, c := range found.Cases {
		score := hasFailure
		if len(c.Culprits) == 1 && teamOf(cursor, c.CauseStep, c.Culprits[0]) != teamOf(cursor, c.Step, c.Player) {
			score += causedByRival
		}
		if len(c.Clues) <= maxClues {
			score += shortStory
		}
		if score > bestScore || score == bestScore && c.Weight > best.Weight {
			best, bestScore = &c, score
		}
	}
	return best, bestScore, err
}

// teamOf returns the team of a player who acts in that step, or "".
func teamOf(c *replay.Cursor, step int64, player game.Player) string {
	if c.SeekStep(step) != nil {
		return ""
	}
	for _, e := range c.Step().Output.Events {
		if e.Player == player {
			return e.Team
		}
	}
	return ""
}

// A spectator only watches, so that the game's transcript holds the public stream too.
type spectator struct{ hello string }

func (s spectator) Start(link game.Link) { link.Send([]byte(s.hello)) }
func (spectator) Hear([]byte, game.Link) {}
