package match

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/server"
)

// In a game whose turns are short lengths of time, scores are read at each milestone and
// every scoreEvery turns, and a player has gone quiet after quietTurns.
const (
	scoreEvery = 100
	quietTurns = 500
)

// A tally makes the outcome of one game from its steps.
type tally struct {
	opts    *Options
	outcome *Outcome
	// teams finds a team by the name that the rules know it by, which a program
	// may have chosen itself.
	teams   map[string]int
	players map[game.Player]int
	joined  map[game.Conn]bool // Who has played, up to the end of turn 0.
	timings []timing

	scorer    game.Scorer // Or nil.
	shortTurn bool
	board     game.Scoreboard
	scoredAt  int64
	reached   map[teamMilestone]int // How many players have.
}

type teamMilestone struct {
	team int
	name string
}

type timing struct {
	server.Timing
	endedAt int64
}

func newTally(o *Options, seed uint64) *tally {
	t := &tally{
		opts: o, outcome: &Outcome{Seed: seed, Crashes: []Crash{}}, shortTurn: o.Game.Info().Resolution > 0,
		teams: map[string]int{}, players: map[game.Player]int{}, joined: map[game.Conn]bool{}, reached: map[teamMilestone]int{},
	}
	t.scorer, _ = o.Game.(game.Scorer)
	for i, team := range o.Teams {
		t.teams[team.Name] = i
		t.outcome.Teams = append(t.outcome.Teams, TeamOutcome{Name: team.Name, Milestones: map[string]int64{}, Failures: []FailureCount{}})
	}
	return t
}

// scoreboard returns the scoreboard of a game that has not begun, which says what the scores mean.
func (o *Options) scoreboard() game.Scoreboard {
	scorer, ok := o.Game.(game.Scorer)
	m, err := o.Game.New(o.Settings, o.Game.Info().Revision)
	if !ok || err != nil {
		return game.Scoreboard{}
	}
	return scorer.Scores(m)
}

// see is called after each step.
func (t *tally) see(m game.Machine, in game.Input, out *game.Output) {
	turn := m.Status().Turn
	if turn == 0 && in.Kind == game.Message && m.Client(in.Conn).Role == game.Playing {
		t.joined[in.Conn] = true
	}
	if turn > t.scoredAt && (!t.shortTurn || turn >= t.scoredAt+scoreEvery) {
		t.score(m, turn)
	}
	for i := range out.Events {
		e := &out.Events[i]
		team, known := t.teams[e.Team]
		if !known {
			continue
		}
		t.players[e.Player] = team
		if e.Mark == game.Milestone {
			t.score(m, turn)
			t.reach(teamMilestone{team, fmt.Sprint(e.Kind, " ", e.Args[0])}, turn)
		}
	}
}

func (t *tally) reach(m teamMilestone, turn int64) {
	team := &t.outcome.Teams[m.team]
	switch t.reached[m]++; t.reached[m] {
	case 1:
		team.Milestones[m.name] = turn
	case t.board.Needed:
		if team.GroupMilestones == nil {
			team.GroupMilestones = map[string]int64{}
		}
		team.GroupMilestones[m.name] = turn
	}
}

// score reads the scores. A change counts towards the mean for all the turns that are left.
func (t *tally) score(m game.Machine, turn int64) {
	if t.scoredAt = turn; t.scorer == nil {
		return
	}
	t.board = t.scorer.Scores(m)
	left := 1.0
	if t.opts.Limit > 0 {
		left = float64(max(t.opts.Limit-turn, 0)) / float64(t.opts.Limit)
	}
	for _, score := range t.board.Teams {
		i, known := t.teams[score.Team]
		if !known {
			continue
		}
		team := &t.outcome.Teams[i]
		if team.Score == nil {
			team.Score = new(int64)
		}
		if change := score.Value - *team.Score; change > 0 || !t.board.KeepsBest {
			*team.Score, team.MeanScore = score.Value, team.MeanScore+float64(change)*left
		}
	}
}

func (t *runningGame) noteTiming(of server.Timing) {
	t.timings = append(t.timings, timing{of, t.turn()})
}

// finish is called once the game has stopped.
func (t *tally) finish(m game.Machine, result server.Result) {
	o := t.outcome
	t.score(m, result.Turn)
	o.Duration, o.Commands, o.End = cmp.Or(t.board.Played, result.Turn), result.Commands, result.End
	if team, won := t.teams[result.Winner]; won && result.Over {
		o.Winner = &t.opts.Teams[team].Name
	}
	slices.SortStableFunc(t.timings, func(a, b timing) int { return cmp.Compare(a.Player, b.Player) })
	for _, p := range t.timings {
		i, known := t.teams[p.Team]
		if !known {
			continue
		}
		team := &o.Teams[i]
		if p.Slowest > 0 {
			team.Players = append(team.Players, PlayerClock{p.Player, round(p.Slowest.Seconds()), p.SlowestAt, p.Lost})
		}
		switch {
		case p.Left:
			team.Absences = append(team.Absences, Absence{p.Player, Left, p.LastAt})
		case p.Silent && (!t.shortTurn || p.endedAt-p.LastAt >= quietTurns):
			team.Absences = append(team.Absences, Absence{p.Player, Quiet, p.LastAt})
		}
	}
	for i := range o.Teams {
		o.Teams[i].MeanScore = round(o.Teams[i].MeanScore)
		slices.SortStableFunc(o.Teams[i].Absences, func(a, b Absence) int { return cmp.Compare(a.Time, b.Time) })
	}
}
