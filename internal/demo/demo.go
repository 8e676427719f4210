// Package demo has the built-in bots play a game worth looking at.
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
	maxTakes = 20 // Games played in search of one that has the wanted failure.
	maxClues = 7
)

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
	var best Take
	bestMerit := -1
	for n := range uint64(maxTakes) {
		journal, result, err := s.perform(ctx, g, seed, seed<<16^n<<8)
		if err != nil {
			return Take{}, err
		}
		failure, merit, err := s.pick(ctx, g, journal)
		if err != nil {
			return Take{}, err
		}
		if result.Winner != "" {
			merit += won
		}
		if merit > bestMerit {
			best, bestMerit = Take{Journal: journal, Failure: failure}, merit
		}
		if len(s.wanted.Kinds) == 0 || merit == won+explained+foul+brief {
			break
		}
	}
	return best, nil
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
			bot, err := game.NewBot(g, game.BotOptions{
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

// The merits of a take, which add up.
const (
	brief     = 1 << iota // Its failure has a story of at most maxClues lines.
	foul                  // That has one culprit, of another team.
	explained             // It has a wanted failure at all.
	won
)

// pick returns the wanted failure with the most merit, and of those the weightiest.
func (s script) pick(ctx context.Context, g game.Game, journal []byte) (best *report.Case, bestMerit int, err error) {
	if _, ok := g.(inspect.Explainer); !ok {
		return nil, 0, nil
	}
	rec, err := replay.New(bytes.NewReader(journal), game.Catalog{g})
	if err != nil {
		return nil, 0, err
	}
	defer rec.Close()
	found, err := report.FindFailures(ctx, rec, s.wanted)
	cursor := rec.Cursor()
	for _, c := range found.Cases {
		merit := explained
		if len(c.Culprits) == 1 && teamOf(cursor, c.CauseStep, c.Culprits[0]) != teamOf(cursor, c.Step, c.Player) {
			merit += foul
		}
		if len(c.Clues) <= maxClues {
			merit += brief
		}
		if merit > bestMerit || merit == bestMerit && c.Weight > best.Weight {
			best, bestMerit = &c, merit
		}
	}
	return best, bestMerit, err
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
