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
		CauseStep: f.CauseStep, Weight: f.Weight, Text: safetext.Line(story.Text), Clues: []jsonClue{},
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
	for _, clue := range story.Clues {
		j.Clues = append(j.Clues, jsonClue{clue.Time, clue.Step, safetext.Line(clue.Text)})
	}
	return j
}

// WhyJSON prints one JSON document with every failure that a query selects, in order
// of time. It ignores the query's limit, and does not keep the failures in memory.
func WhyJSON(ctx context.Context, out io.Writer, rec *replay.Recording, q WhyQuery) error {
	const opening = `{"failures": [`
	lead := opening
	var printErr error
	found, err := q.walk(ctx, rec, func(_ *FailureCount, f inspect.Failure, tell func() inspect.Story) {
		if printErr != nil {
			return
		}
		text, _ := json.Marshal(newJSONFailure(f, tell())) // It holds only numbers and strings.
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
	fmt.Fprintf(out, "\n],\n\"counts\": %s,\n\"notes\": %s}\n", counts, notes)
	return cmp.Or(err, printErr)
}
