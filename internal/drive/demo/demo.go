// Package demo has the built-in bots play a game worth looking at.
package demo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/rewind/ai"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

// maxTakes bounds the games played in search of one that has the wanted failure.
const maxTakes = 25

// A script says who plays a game's demo, and what it should show.
type script struct {
	flags []string
	teams []team
	// wanted, if it names kinds, selects the failures of which the game must have one.
	wanted report.WhyQuery
}

// A team is a name and the style of each of its bots. With no styles, it has
// the game's usual number of default bots.
type team struct {
	name   string
	styles []string
}

var plainScript = script{teams: []team{{name: "red"}, {name: "blue"}}}

var scripts = map[string]script{
	"zappy": {
		flags: []string{"-x", "16", "-y", "12", "-c", "7"},
		teams: []team{
			{"red", slices.Repeat([]string{"colony"}, 7)},
			{"blue", append(slices.Repeat([]string{"solo"}, 6), "raider")},
		},
		wanted: report.WhyQuery{Kinds: []string{"ritual-failed"}, Causes: []string{"stone-taken"}},
	},
	"zerozeroseven": {teams: []team{{name: "red"}, {name: "blue"}, {name: "green"}, {name: "gold"}}},
}

// A Take is one recorded game.
type Take struct {
	Journal []byte
	// Failure is the one most worth explaining; nil if the game had none.
	Failure *report.Case
}

// Play plays a game in this process. The seed fixes the world and the bots. If
// the game lacks the failure that its demo is meant to show, the bots play the
// same world again with other seeds of their own: nothing is staged.
func Play(ctx context.Context, g game.Game, seed uint64) (Take, error) {
	s, ok := scripts[g.Info().Name]
	if !ok {
		s = plainScript
	}
	for n := uint64(1); ; n++ {
		journal, result, err := s.perform(ctx, g, seed, seed<<16^n<<8)
		if err != nil {
			return Take{}, err
		}
		failure, err := s.pick(ctx, g, journal)
		good := len(s.wanted.Kinds) == 0 || failure != nil && result.Winner != ""
		if err != nil || good || n == maxTakes {
			return Take{Journal: journal, Failure: failure}, err
		}
	}
}

func (s script) perform(ctx context.Context, g game.Game, seed, botSeed uint64) ([]byte, server.Result, error) {
	cfg, bots, err := s.cast(g, botSeed)
	if err != nil {
		return nil, server.Result{}, err
	}
	cfg.Seed = seed
	var journal bytes.Buffer
	cfg.Journal = record.NewWriter(&journal, cfg.Header())
	result, err := server.Play(ctx, cfg, bots...)
	return journal.Bytes(), result, err
}

func (s script) cast(g game.Game, seed uint64) (cfg server.Config, bots []game.Bot, err error) {
	contest, ok := g.(game.Contest)
	if !ok {
		return cfg, nil, fmt.Errorf("%s cannot be set up for bots", g.Info().Name)
	}
	var names []string
	for _, t := range s.teams {
		names = append(names, t.name)
	}
	settings, err := game.Configure(g, slices.Concat(contest.TeamFlags(names), s.flags)...)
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
	for _, t := range s.teams {
		if t.styles == nil {
			t.styles = make([]string, seating.PerTeam)
		}
		for _, style := range t.styles {
			bot, err := ai.New(g.Info().Name, ai.Options{
				Name: t.name, Style: style, Seed: seed + uint64(len(bots)), Players: len(names), Dialect: seating.Dialect,
			})
			if err != nil {
				return cfg, nil, err
			}
			bots = append(bots, bot)
		}
	}
	return server.Config{Game: g, Settings: settings, Limit: seating.Limit}, bots, nil
}

// pick returns the weightiest of the wanted failures, preferring one that has
// a culprit and a short story.
func (s script) pick(ctx context.Context, g game.Game, journal []byte) (*report.Case, error) {
	if _, ok := g.(inspect.Explainer); !ok {
		return nil, nil
	}
	rec, err := replay.New(bytes.NewReader(journal), game.Catalog{g})
	if err != nil {
		return nil, err
	}
	found, err := report.FindFailures(ctx, rec, s.wanted)
	if err = errors.Join(err, rec.Close()); err != nil || len(found.Cases) == 0 {
		return nil, err
	}
	best := slices.MaxFunc(found.Cases, func(a, b report.Case) int { return merit(a) - merit(b) })
	return &best, nil
}

func merit(c report.Case) int { return 100*min(len(c.Culprits), 1) + c.Weight - 3*len(c.Clues) }

// A spectator only watches, so that the game's transcript holds the public stream too.
type spectator struct{ hello string }

func (s spectator) Start(link game.Link) { link.Send([]byte(s.hello)) }
func (spectator) Hear([]byte, game.Link) {}
