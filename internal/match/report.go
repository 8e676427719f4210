package match

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"example.com/rewind/server"
)

// A Report sums up a match. Every time in it is in turns.
type Report struct {
	Game    string             `json:"game"`
	Args    []string           `json:"args"` // The game's flags.
	Seconds float64            `json:"seconds"`
	Ends    map[server.End]int `json:"ends"`
	Teams   []TeamReport       `json:"teams"`
	Games   []*Outcome         `json:"games"` // In order of seed.

	turn  string     // What the game calls one.
	worst []*Outcome // Those kept, the very worst first.
}

// A TeamReport sums up one team's games.
type TeamReport struct {
	Name    string  `json:"name"`
	Who     string  `json:"who"`
	Wins    int     `json:"wins"`
	WinRate float64 `json:"win_rate"`
	// Interval holds the true rate with 95% confidence, by Wilson's method.
	Interval   [2]float64     `json:"win_rate_interval"`
	WinTime    Times          `json:"win_time"`
	Milestones []Milestone    `json:"milestones"`
	Failures   []FailureCount `json:"failures"` // The commonest first.
	Crashes    int            `json:"crashes"`
}

// A Milestone says how soon a team first got that far.
type Milestone struct {
	Name string `json:"name"`
	Times
}

// Times sums up the games in which something happened.
type Times struct {
	Games  int   `json:"games"`
	Best   int64 `json:"best"`
	Median int64 `json:"median"`
	Worst  int64 `json:"worst"`
}

func newTimes(turns []int64) Times {
	n := len(turns)
	if n == 0 {
		return Times{}
	}
	slices.Sort(turns)
	return Times{n, turns[0], (turns[(n-1)/2] + turns[n/2]) / 2, turns[n-1]}
}

func wilson(wins, games int) [2]float64 {
	if games == 0 {
		return [2]float64{0, 1}
	}
	const z = 1.959964
	k, n := float64(wins), float64(games)
	centre, spread := (k+z*z/2)/(n+z*z), z/(n+z*z)*math.Sqrt(k*(n-k)/n+z*z/4)
	return [2]float64{round(max(centre-spread, 0)), round(min(centre+spread, 1))}
}

func round(x float64) float64 { return math.Round(x*1e4) / 1e4 }

func summarize(o *Options, outcomes, worst []*Outcome, took time.Duration) *Report {
	info := o.Game.Info()
	r := &Report{
		Game: info.Name, Args: o.Args, Seconds: round(took.Seconds()), Ends: map[server.End]int{},
		Games: []*Outcome{}, turn: info.Turn, worst: worst,
	}
	for _, outcome := range outcomes {
		if outcome != nil {
			r.Games = append(r.Games, outcome)
			r.Ends[outcome.End]++
		}
	}
	for i, team := range o.Teams {
		r.Teams = append(r.Teams, summarizeTeam(team, i, r.Games))
	}
	return r
}

// Sluggish reports whether some long lockstep game ran hardly faster than real time.
func (r *Report) Sluggish() bool {
	return slices.ContainsFunc(r.Games, func(g *Outcome) bool { return g.Sluggish })
}

func summarizeTeam(team Team, index int, games []*Outcome) TeamReport {
	r := TeamReport{Name: team.Name, Who: team.Who(), Milestones: []Milestone{}, Failures: []FailureCount{}}
	var wins []int64
	reached := map[string][]int64{}
	for _, g := range games {
		if g.Winner != nil && *g.Winner == team.Name {
			wins = append(wins, g.Duration)
		}
		for name, turn := range g.Teams[index].Milestones {
			reached[name] = append(reached[name], turn)
		}
		for _, count := range g.Teams[index].Failures {
			r.Failures = addFailures(r.Failures, count)
		}
		r.Crashes += g.crashesOf(team.Name)
	}
	r.Wins, r.WinTime, r.Interval = len(wins), newTimes(wins), wilson(len(wins), len(games))
	r.WinRate = round(float64(len(wins)) / float64(max(len(games), 1)))
	for name, turns := range reached {
		r.Milestones = append(r.Milestones, Milestone{name, newTimes(turns)})
	}
	slices.SortFunc(r.Milestones, func(a, b Milestone) int { return compareMilestones(a.Name, b.Name) })
	slices.SortFunc(r.Failures, func(a, b FailureCount) int {
		return cmp.Or(b.Count-a.Count, strings.Compare(a.Kind, b.Kind), strings.Compare(a.Cause, b.Cause))
	})
	return r
}

func (o *Outcome) crashesOf(team string) (n int) {
	for _, crash := range o.Crashes {
		if crash.Team == team {
			n++
		}
	}
	return n
}

// compareMilestones orders by kind, and then "level 9" before "level 10".
func compareMilestones(a, b string) int {
	kindA, _, _ := strings.Cut(a, " ")
	kindB, _, _ := strings.Cut(b, " ")
	return cmp.Or(strings.Compare(kindA, kindB), len(a)-len(b), strings.Compare(a, b))
}

// milestoneNames lists every milestone that any team reached, in order.
func (r *Report) milestoneNames() (names []string) {
	for _, team := range r.Teams {
		for _, m := range team.Milestones {
			names = append(names, m.Name)
		}
	}
	slices.SortFunc(names, compareMilestones)
	return slices.Compact(names)
}

// Failed reports whether any game could not be played to an end.
func (r *Report) Failed() bool {
	return slices.ContainsFunc(r.Games, func(o *Outcome) bool { return o.Error != "" })
}
