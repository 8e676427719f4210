package match

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/rewind/server"
)

// A Report sums up a match. Every time in it is in turns.
type Report struct {
	Game      string             `json:"game"`
	Args      []string           `json:"args"` // The game's flags.
	Seconds   float64            `json:"seconds"`
	Ends      map[server.End]int `json:"ends"`
	ScoreUnit string             `json:"score_unit,omitempty"` // What a score counts.
	Teams     []TeamReport       `json:"teams"`
	// Interrupted are the games that were under way when the match was stopped. No figure counts them.
	Interrupted []*Outcome `json:"interrupted,omitempty"`

	opts   *Options
	games  gameLog
	kept   keptGames
	failed bool
}

// A TeamReport sums up one team's games.
type TeamReport struct {
	Name    string  `json:"name"`
	Who     string  `json:"who"`
	Wins    int     `json:"wins"`
	WinRate float64 `json:"win_rate"`
	// Interval holds the true rate with 95% confidence, by Wilson's method.
	Interval        [2]float64     `json:"win_rate_interval"`
	WinTime         Times          `json:"win_time"`
	GroupMilestones []Milestone    `json:"group_milestones,omitempty"`
	Milestones      []Milestone    `json:"milestones"`
	Failures        []FailureCount `json:"failures"` // The commonest first.
	Blockers        []FindingCount `json:"blockers,omitempty"`
	Habits          []FindingCount `json:"habits,omitempty"`
	Crashes         int            `json:"crashes"`
	Score           *Times         `json:"score"` // Null if the game gives none. The best is the highest.
	Clock           *TeamClock     `json:"clock,omitempty"`
	Absences        []AbsenceCount `json:"absences"`
}

// A TeamClock sums up how a team's programs used their time.
type TeamClock struct {
	// Slowest is the player with the slowest move of the match, in the game of Seed.
	Slowest PlayerClock `json:"slowest"`
	Seed    uint64      `json:"seed"`
	// Lost is the time that all its players lost in all games, and MostLost the most that one lost in one game.
	Lost     int64 `json:"time_lost"`
	MostLost int64 `json:"most_time_lost"`
}

// An AbsenceCount is how often a team's players stopped in one way, with the first of them.
type AbsenceCount struct {
	Absence
	Seed  uint64 `json:"seed"`
	Count int    `json:"count"`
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

func newReport(o *Options) *Report {
	return &Report{Game: o.Game.Info().Name, Args: o.Args, opts: o, kept: keptGames{opts: o, dropped: map[uint64]bool{}}}
}

// Count returns the number of games that were played to an end.
func (r *Report) Count() int { return len(r.games.index) }

// Games yields those games in order of seed.
func (r *Report) Games() iter.Seq[*Outcome] {
	return func(yield func(*Outcome) bool) {
		for g := range r.games.all() {
			if r.kept.dropped[g.Seed] {
				g.Recording = nil
			}
			if !yield(g) {
				return
			}
		}
	}
}

// Close frees the report's temporary file.
func (r *Report) Close() error { return r.games.close() }

func (r *Report) keepInterrupted(outcome *Outcome, recording []byte) error {
	r.Interrupted = append(r.Interrupted, outcome)
	slices.SortFunc(r.Interrupted, func(a, b *Outcome) int { return cmp.Compare(a.Seed, b.Seed) })
	if r.opts.Keep == 0 {
		return nil
	}
	return r.kept.save(outcome, recording)
}

// summarize works out the figures from the games so far.
func (r *Report) summarize() {
	r.Ends, r.Teams, r.ScoreUnit, r.failed = map[server.End]int{}, nil, r.opts.scoreboard().Unit, false
	sums := make([]teamSum, len(r.opts.Teams))
	for i, team := range r.opts.Teams {
		sums[i] = newTeamSum(team)
	}
	for g := range r.Games() {
		r.Ends[g.End]++
		r.failed = r.failed || g.Error != ""
		for i := range sums {
			sums[i].add(g, &g.Teams[i])
		}
	}
	for i := range sums {
		r.Teams = append(r.Teams, sums[i].report(r.Count()))
	}
}

// A teamSum collects one team's games.
type teamSum struct {
	TeamReport
	wins, scores          []int64
	reached, groupReached map[string][]int64
}

func newTeamSum(team Team) teamSum {
	return teamSum{
		TeamReport: TeamReport{Name: team.Name, Who: team.Who(), Milestones: []Milestone{}, Failures: []FailureCount{}, Absences: []AbsenceCount{}},
		reached:    map[string][]int64{}, groupReached: map[string][]int64{},
	}
}

func (s *teamSum) add(g *Outcome, t *TeamOutcome) {
	if g.wonBy(s.Name) {
		s.wins = append(s.wins, g.Duration)
	}
	if t.Score != nil {
		s.scores = append(s.scores, *t.Score)
	}
	for name, turn := range t.Milestones {
		s.reached[name] = append(s.reached[name], turn)
	}
	for name, turn := range t.GroupMilestones {
		s.groupReached[name] = append(s.groupReached[name], turn)
	}
	for _, count := range t.Failures {
		s.Failures = addFailures(s.Failures, count)
	}
	s.addDiagnosis(g.Seed, t)
	s.Crashes += g.crashesOf(s.Name)
	for _, p := range t.Players {
		if s.Clock == nil {
			s.Clock = &TeamClock{Slowest: p, Seed: g.Seed}
		} else if p.Slowest > s.Clock.Slowest.Slowest {
			s.Clock.Slowest, s.Clock.Seed = p, g.Seed
		}
		s.Clock.Lost, s.Clock.MostLost = s.Clock.Lost+p.Lost, max(s.Clock.MostLost, p.Lost)
	}
	for _, a := range t.Absences {
		if i := slices.IndexFunc(s.Absences, func(c AbsenceCount) bool { return c.How == a.How }); i >= 0 {
			s.Absences[i].Count++
		} else {
			s.Absences = append(s.Absences, AbsenceCount{a, g.Seed, 1})
		}
	}
}

func (s *teamSum) report(games int) TeamReport {
	r := s.TeamReport
	r.Wins, r.WinTime, r.Interval = len(s.wins), newTimes(s.wins), wilson(len(s.wins), games)
	r.WinRate = round(float64(len(s.wins)) / float64(max(games, 1)))
	if score := newTimes(s.scores); score.Games > 0 {
		score.Best, score.Worst = score.Worst, score.Best
		r.Score = &score
	}
	r.Milestones, r.GroupMilestones = sumMilestones(s.reached), sumMilestones(s.groupReached)
	slices.SortFunc(r.Failures, func(a, b FailureCount) int {
		return cmp.Or(b.Count-a.Count, strings.Compare(a.Kind, b.Kind), strings.Compare(a.Cause, b.Cause))
	})
	return r
}

func sumMilestones(reached map[string][]int64) []Milestone {
	milestones := []Milestone{}
	for _, name := range slices.SortedFunc(maps.Keys(reached), compareMilestones) {
		milestones = append(milestones, Milestone{name, newTimes(reached[name])})
	}
	return milestones
}

// result says who won, or why nobody did.
func (o *Outcome) result() string {
	if o.Winner != nil {
		return *o.Winner + " won"
	}
	return "no winner (" + string(o.End) + ")"
}

func (o *Outcome) wonBy(team string) bool { return o.Winner != nil && *o.Winner == team }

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
func (r *Report) milestoneNames() []string { return milestoneNames(r.Teams, firstMilestones) }

func firstMilestones(t TeamReport) []Milestone { return t.Milestones }

func milestoneNames(teams []TeamReport, of func(TeamReport) []Milestone) (names []string) {
	for _, team := range teams {
		for _, m := range of(team) {
			names = append(names, m.Name)
		}
	}
	slices.SortFunc(names, compareMilestones)
	return slices.Compact(names)
}

// Failed reports whether any game could not be played to an end.
func (r *Report) Failed() bool { return r.failed }

func newEncoder(out io.Writer) *json.Encoder {
	enc := json.NewEncoder(out)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc
}

// WriteJSON writes the report with its games, one at a time.
func (r *Report) WriteJSON(out io.Writer) error {
	var text bytes.Buffer
	enc := newEncoder(&text)
	if err := enc.Encode(r); err != nil {
		return err
	}
	text.Truncate(text.Len() - len("\n}\n"))
	text.WriteString(",\n  \"games\": [")
	enc.SetIndent("    ", "  ")
	comma := ""
	for g := range r.Games() {
		text.WriteString(comma + "\n    ")
		if err := enc.Encode(g); err != nil {
			return err
		}
		text.Truncate(text.Len() - len("\n"))
		if _, err := text.WriteTo(out); err != nil {
			return err
		}
		comma = ","
	}
	text.WriteString("\n  ]\n}\n")
	_, err := text.WriteTo(out)
	return errors.Join(err, r.games.err)
}
