package report

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

type jsonFailure struct {
	Kind      string        `json:"kind"`
	Time      int64         `json:"time"`
	Step      int64         `json:"step"`
	Cause     string        `json:"cause"`
	Causes    []string      `json:"causes"`
	Culprits  []game.Player `json:"culprits"`
	Players   []game.Player `json:"players"`
	Tile      *[2]int32     `json:"tile,omitempty"`
	CauseStep int64         `json:"cause_step"`
	Weight    int           `json:"weight"`
	Text      string        `json:"text"`
	Clues     []jsonClue    `json:"clues"`
	Source    string        `json:"source,omitempty"` // The line that sent the command.
}

type jsonClue struct {
	Time int64  `json:"time"`
	Step int64  `json:"step"`
	Text string `json:"text"`
}

func newJSONFailure(f inspect.Failure, story inspect.Story) jsonFailure {
	j := jsonFailure{
		Kind: f.Kind, Time: f.Time, Step: f.Step, Cause: f.Cause, Causes: f.Causes,
		Culprits: append([]game.Player{}, f.Culprits...), Players: []game.Player{},
		CauseStep: f.CauseStep, Weight: f.Weight, Text: safetext.Line(story.Text), Clues: newJSONClues(story.Clues),
	}
	if len(j.Causes) == 0 {
		j.Causes = []string{f.Cause}
	}
	if f.Player != game.Nobody {
		j.Players = append(j.Players, f.Player)
	}
	if j.Players = append(j.Players, f.Others...); f.Place.Known {
		j.Tile = &[2]int32{f.Place.X, f.Place.Y}
	}
	return j
}

func newJSONClues(clues []inspect.Clue) []jsonClue {
	j := []jsonClue{}
	for _, clue := range clues {
		j = append(j, jsonClue{clue.Time, clue.Step, safetext.Line(clue.Text)})
	}
	return j
}

type jsonTeam struct {
	Name    string           `json:"name"`
	Won     bool             `json:"won"`
	Blocker *jsonBlocker     `json:"blocker"`
	Budget  map[string]int64 `json:"budget"`
	Floor   int64            `json:"floor"`
}

type jsonBlocker struct {
	Cause     string        `json:"cause"`
	Since     int64         `json:"since"`
	Step      int64         `json:"step"`
	Players   []game.Player `json:"players"`
	Text      string        `json:"text"`
	Clues     []jsonClue    `json:"clues"`
	Meanwhile []jsonClue    `json:"meanwhile"`
}

func newJSONTeams(teams []inspect.Standing) []jsonTeam {
	all := []jsonTeam{}
	for _, t := range teams {
		j := jsonTeam{Name: t.Name, Won: t.Won, Budget: map[string]int64{}, Floor: t.Floor}
		for _, share := range t.Budget {
			j.Budget[share.Cause] = share.Time
		}
		if b := t.Blocker; b != nil {
			j.Blocker = &jsonBlocker{
				Cause: b.Cause, Since: b.Since, Step: b.Step, Players: append([]game.Player{}, b.Players...),
				Text: safetext.Line(b.Text), Clues: newJSONClues(b.Clues), Meanwhile: newJSONClues(b.Meanwhile),
			}
		}
		all = append(all, j)
	}
	return all
}

type jsonHabit struct {
	Kind    string        `json:"kind"`
	Team    string        `json:"team"`
	Players []game.Player `json:"players"`
	Time    int64         `json:"time"`
	Step    int64         `json:"step"`
	Count   int64         `json:"count"`
	Text    string        `json:"text"`
	Clues   []jsonClue    `json:"clues"`
	Advice  string        `json:"advice"`
}

func newJSONHabits(habits []inspect.Habit) []jsonHabit {
	all := []jsonHabit{}
	for _, h := range habits {
		all = append(all, jsonHabit{
			Kind: h.Kind, Team: h.Team, Players: append([]game.Player{}, h.Players...), Time: h.Time, Step: h.Step,
			Count: h.Count, Text: safetext.Line(h.Text), Clues: newJSONClues(h.Clues), Advice: h.Advice,
		})
	}
	return all
}

// WhyJSON prints one JSON document with every failure that a query selects, in order
// of time, and then the diagnosis. It ignores the query's limit, and does not keep the failures in memory.
func WhyJSON(ctx context.Context, out io.Writer, rec *replay.Recording, q WhyQuery) error {
	const opening = `{"failures": [`
	lead := opening
	var printErr error
	found, err := q.walk(ctx, rec, func(_ *FailureCount, f inspect.Failure, tell func() inspect.Story) {
		if printErr != nil {
			return
		}
		failure := newJSONFailure(f, tell())
		failure.Source = SourceAt(rec, f.Step)
		text, _ := json.Marshal(failure) // It holds only numbers and strings.
		_, printErr = fmt.Fprintf(out, "%s\n  %s", lead, text)
		lead = ","
	})
	if lead == opening {
		if err != nil {
			return err
		}
		fmt.Fprint(out, opening)
	}
	counts, _ := json.Marshal(append([]*FailureCount{}, found.Counts...))
	notes, _ := json.Marshal(append([]string{}, found.Remarks...))
	teams, _ := json.Marshal(newJSONTeams(found.Teams))
	habits, _ := json.Marshal(newJSONHabits(found.Habits))
	fmt.Fprintf(out, "\n],\n\"counts\": %s,\n\"teams\": %s,\n\"habits\": %s,\n\"notes\": %s}\n", counts, teams, habits, notes)
	return cmp.Or(err, printErr)
}
