package report

import (
	"context"
	"encoding/json"
	"io"

	"example.com/rewind/game"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// A row is one line of a JSON Lines export.
type row struct {
	Entry
	// Event is the kind of a row of kind "event", and Note that of a "note".
	Event   string `json:"event,omitempty"`
	Note    string `json:"note,omitempty"`
	Purpose string `json:"purpose,omitempty"`
	Bound   int    `json:"bound,omitempty"`
	Value   *int   `json:"value,omitempty"`
}

// JSONLines writes the header, and then a row for each message, draw, event and
// note in steps from to to. A message's text is escaped as in a transcript.
func JSONLines(ctx context.Context, out io.Writer, rec *replay.Recording, from, to int64) error {
	enc := json.NewEncoder(out)
	enc.SetEscapeHTML(false)
	err := enc.Encode(struct {
		Kind string `json:"kind"`
		record.Header
	}{"header", rec.Header()})
	c := rec.Cursor()
	if err == nil {
		err = c.Retreat(from - 1)
	}
	for err == nil && c.At() < to && c.Next() {
		if err = ctx.Err(); c.At() < from {
			continue
		}
		for _, r := range rows(c) {
			if r.Step, r.Time = c.At(), c.Turn(); err == nil {
				err = enc.Encode(r)
			}
		}
	}
	if err != nil {
		return err
	}
	return c.Err()
}

func rows(c *replay.Cursor) (all []row) {
	s, rec := c.Step(), c.Recording()
	if s.Lost {
		all = append(all, row{Entry: Entry{Kind: kindLost}})
	}
	for line := range c.Lines() {
		r := row{Entry: Entry{Kind: line.KindName(rec.Wire().Binary()), Conn: line.Conn, Text: string(safetext.AppendEscaped(nil, line.Data))}}
		if n := line.Note; n != nil {
			r = row{Entry: Entry{Kind: "note", Conn: n.Conn, Team: n.Team, Text: n.Text}, Note: n.Kind}
		} else if line.Kind == game.Takeover {
			r.Kind = line.Kind.String()
		}
		all = append(all, r)
	}
	for _, d := range s.Draws {
		all = append(all, row{Entry: Entry{Kind: kindDraw}, Purpose: d.Purpose, Bound: d.Bound, Value: &d.Value})
	}
	for _, e := range s.Output.Events {
		r := row{Entry: EventEntry(rec.Game(), e), Event: e.Kind}
		r.Kind = "event"
		all = append(all, r)
	}
	return all
}
