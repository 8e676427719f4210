package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/replay"
)

// A Forecaster is a [game.Scorer] whose scores say little about who is going to win.
type Forecaster interface {
	// Forecast estimates the final scores. Once the game is over, it gives the real ones.
	// It gives no teams at a moment when they cannot be compared, such as in the middle of a round.
	Forecast(m game.Machine) game.Scoreboard
}

// A ScoreFilter is a [game.Scorer] that knows which of its events change a score.
type ScoreFilter interface {
	ChangesScore(e game.Event) bool
}

// Limits on what a study of the lead keeps.
const (
	mostSwings    = 3   // Turns that are told for each team.
	mostCauses    = 3   // Events that are told for each turn.
	mostStretches = 200 // For each team.
	mostContested = 256 // Teams.
)

// The causes of a [Stretch] and a [Share] in a game that has scores.
const (
	ahead  = "ahead"
	level  = "level"
	behind = "behind"
)

// A leadStudy diagnoses any game that has scores. It compares each team with its best
// rival after every turn.
type leadStudy struct {
	game   game.Game
	scorer game.Scorer
	read   func(game.Machine) game.Scoreboard

	turn   turnScores // The present one, which is not in the races yet.
	races  []race
	status game.Status
	actual game.Scoreboard
}

// turnScores are the scores after a turn, with the events of the steps that changed them.
type turnScores struct {
	game.Scoreboard

	time, step int64
	causes     []game.Event // The most important first.
	read       bool         // The scores were read in this turn. If not, its events count for the next.
}

// A race is the history of one team against whoever is its best rival.
type race struct {
	name, rival string
	own, other  int64
	stretches   []Stretch
	spent       map[string]int64
	changes     int     // How often it went from ahead to behind, or back.
	lastSide    string  // The last of ahead and behind.
	best        Clue    // Its largest lead.
	bestGap     int64   // The size of that lead.
	fell        swing   // The turn since which it has been behind.
	swings      []swing // The turns since then that cost it most.
}

// A swing is a turn in which a team lost ground.
type swing struct {
	Clue

	rival  string
	loss   int64
	causes []game.Event
}

// newLeadStudy returns nil for a game that has no scores.
func newLeadStudy(g game.Game) Study {
	scorer, ok := g.(game.Scorer)
	if !ok {
		return nil
	}
	s := &leadStudy{game: g, scorer: scorer, read: scorer.Scores}
	if forecaster, ok := g.(Forecaster); ok {
		s.read = forecaster.Forecast
	}
	return s
}

func (s *leadStudy) See(c *replay.Cursor) {
	events := c.Step().Output.Events
	if c.Turn() != s.turn.time {
		if s.turn.read {
			s.races, s.turn.causes = s.turn.addTo(s.races), nil
		}
		s.turn.time, s.turn.step, s.turn.read = c.Turn(), c.At(), false
	} else if len(events) == 0 {
		return
	}
	board := s.read(c.Machine())
	// A team that has left the scoreboard keeps its last score.
	usable := len(board.Teams) <= mostContested && (len(board.Teams) >= max(len(s.turn.Teams), 2) || s.turn.time == 0)
	if !s.turn.read || usable && !slices.Equal(board.Teams, s.turn.Teams) {
		s.note(events)
	}
	if s.status = c.Machine().Status(); usable {
		s.turn.Scoreboard, s.turn.read, s.actual = board, true, s.scorer.Scores(c.Machine())
	}
}

// note keeps the events that matter most.
func (s *leadStudy) note(events []game.Event) {
	const kept = 16 * mostCauses
	t := &s.turn
	filter, filtered := s.game.(ScoreFilter)
	for _, e := range events {
		if e.Player != game.Nobody && (!filtered || filter.ChangesScore(e)) {
			t.causes = append(t.causes, e)
		}
	}
	slices.SortStableFunc(t.causes, func(a, b game.Event) int { return cmp.Compare(b.Mark, a.Mark) })
	t.causes = t.causes[:min(len(t.causes), kept)]
}

// addTo moves each team's race on by this turn.
func (t *turnScores) addTo(races []race) []race {
	ranked := slices.SortedStableFunc(slices.Values(t.Teams), func(a, b game.Score) int { return cmp.Compare(b.Value, a.Value) })
	for i := 0; i < len(t.Teams) && len(ranked) > 1; i++ {
		own, rival := t.Teams[i], ranked[0]
		if rival == own {
			rival = ranked[1]
		}
		if i == len(races) {
			races = append(races, race{})
		}
		if races[i].name != own.Team || races[i].spent == nil {
			races[i] = race{name: own.Team, spent: map[string]int64{}}
		}
		races[i].add(t, own.Value, rival)
	}
	return races
}

func (r *race) side() string { return [...]string{behind, level, ahead}[1+cmp.Compare(r.own, r.other)] }

func (r *race) add(t *turnScores, own int64, rival game.Score) {
	before := *r
	r.own, r.other, r.rival = own, rival.Value, rival.Team
	side, last := r.side(), len(r.stretches)-1
	if last >= 0 {
		r.spent[before.side()] += t.time - r.stretches[last].To
		r.stretches[last].To = t.time
	}
	if last < 0 || side != r.stretches[last].Cause {
		if len(r.stretches) == mostStretches { // The shortest joins the one before it.
			shortest := 1 + slices.Index(r.stretches[1:], slices.MinFunc(r.stretches[1:], func(a, b Stretch) int { return cmp.Compare(a.To-a.From, b.To-b.From) }))
			r.stretches[shortest-1].To = r.stretches[shortest].To
			r.stretches = slices.Delete(r.stretches, shortest, shortest+1)
		}
		r.stretches = append(r.stretches, Stretch{Cause: side, From: t.time, To: t.time, Step: t.step})
	}
	if side != level && side != r.lastSide {
		if r.lastSide != "" {
			r.changes++
		}
		r.lastSide = side
	}
	if gap := r.own - r.other; gap > r.bestGap {
		r.bestGap, r.best = gap, Clue{t.time, t.step, fmt.Sprintf("%s had its largest lead, %d to %d", r.name, r.own, r.other)}
	}
	loss := before.own - before.other - (r.own - r.other)
	if side != behind || loss <= 0 {
		return
	}
	text := fmt.Sprintf("the score of %s against %s went from %d:%d to %d:%d", r.name, r.rival, before.own, before.other, r.own, r.other)
	if now := (swing{Clue{t.time, t.step, text}, r.rival, loss, t.causes}); before.side() != behind {
		r.fell, r.swings = now, nil
	} else {
		r.swings = append(r.swings, now)
		slices.SortStableFunc(r.swings, func(a, b swing) int { return cmp.Compare(b.loss, a.loss) })
		r.swings = r.swings[:min(len(r.swings), mostSwings)]
	}
}

func (s *leadStudy) Diagnosis() (d Diagnosis) {
	races := slices.Clone(s.races)
	for i, r := range races {
		races[i].stretches, races[i].swings, races[i].spent = slices.Clone(r.stretches), slices.Clone(r.swings), maps.Clone(r.spent)
	}
	races = s.turn.addTo(races)
	if s.turn.time == 0 || len(races) != len(s.actual.Teams) {
		return d
	}
	var winners []Standing
	for i := range races {
		if standing := s.standing(&races[i], s.actual.Teams[i].Value); standing.Won {
			winners = append(winners, standing)
		} else {
			d.Teams = append(d.Teams, standing)
		}
	}
	if len(d.Teams) > 0 && s.turn.Unit != s.actual.Unit {
		d.Remarks = []string{"the lead is counted in " + s.turn.Unit}
	}
	d.Teams = append(d.Teams, winners...)
	return d
}

func (s *leadStudy) standing(r *race, score int64) Standing {
	t := Standing{Name: r.name, Stretches: r.stretches}
	for _, side := range []string{ahead, level, behind} {
		if r.spent[side] > 0 {
			t.Budget = append(t.Budget, Share{Cause: side, Label: side, Time: r.spent[side]})
		}
	}
	slices.SortStableFunc(t.Budget, func(a, b Share) int { return cmp.Compare(b.Time, a.Time) })
	if t.Won = s.status.Over && strings.Contains(" and "+s.status.Winner+" and ", " and "+r.name+" and "); !t.Won {
		t.Blocker = s.blocker(r, score)
	}
	return t
}

func (s *leadStudy) blocker(r *race, score int64) *Blocker {
	rival := s.actual.Teams[max(slices.IndexFunc(s.actual.Teams, func(t game.Score) bool { return t.Team == r.rival }), 0)]
	ending := "the game ended"
	if !s.status.Over {
		ending = "the recording ends before the game does,"
	}
	ending += fmt.Sprintf(" at %d to %d (%s) against %s", score, rival.Value, s.actual.Unit, r.rival)
	last := r.stretches[len(r.stretches)-1]
	if r.side() != behind {
		return &Blocker{Cause: "not-behind", Since: last.From, Step: last.Step, Text: "it was not behind, and " + ending}
	}
	b := &Blocker{Cause: behind, Since: r.fell.Time, Step: r.fell.Step}
	b.Text = fmt.Sprintf("it was behind from %s %d on, and %s", s.game.Info().Turn, r.fell.Time, ending)
	if r.changes > 1 {
		b.Text += fmt.Sprintf("; the lead changed %d times", r.changes)
	}
	if r.bestGap > 0 {
		b.Clues = []Clue{r.best}
	}
	swings := append([]swing{r.fell}, r.swings...)
	slices.SortStableFunc(swings, func(a, b swing) int { return cmp.Compare(a.Step, b.Step) })
	for _, sw := range swings {
		b.Clues = append(b.Clues, s.tell(sw, r)...)
	}
	return b
}

// tell returns a swing and the events behind it. The rival's setbacks explain nothing,
// and routine events are told only if nothing else happened.
func (s *leadStudy) tell(sw swing, r *race) []Clue {
	causes := slices.DeleteFunc(slices.Clone(sw.causes), func(e game.Event) bool {
		return e.Team != r.name && (e.Team != sw.rival || e.Mark == game.Setback)
	})
	if len(causes) > 0 && causes[0].Mark != game.Routine {
		causes = slices.DeleteFunc(causes, func(e game.Event) bool { return e.Mark == game.Routine })
	}
	clues := []Clue{sw.Clue}
	for _, e := range causes[:min(len(causes), mostCauses)] {
		text := e.Text
		if describer, ok := s.game.(game.Describer); ok {
			text = describer.Describe(e)
		}
		clues = append(clues, Clue{sw.Time, sw.Step, "  " + text})
	}
	return clues
}
