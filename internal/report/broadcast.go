package report

import (
	"context"
	"fmt"
	"io"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// decodeBatch is how many log entries are collected before their texts are decoded.
const decodeBatch = 4096

// A Hearer is a player who heard a broadcast; see [inspect.Hearer].
type Hearer struct {
	Player    game.Player `json:"player"`
	Team      string      `json:"team,omitempty"`
	Tile      *[2]int32   `json:"tile,omitempty"`
	Direction *int        `json:"direction,omitempty"`
	Side      string      `json:"side,omitempty"`
	Computed  bool        `json:"computed,omitempty"`
}

// String returns "#4 (red) at (3,2) heard it from 2 (ahead-left)".
func (h Hearer) String() string {
	text := fmt.Sprint("#", h.Player)
	if h.Team != "" {
		text += " (" + safetext.Clip(h.Team, 32) + ")"
	}
	if h.Tile != nil {
		text += fmt.Sprintf(" at (%d,%d)", h.Tile[0], h.Tile[1])
	}
	if h.Computed {
		text += " should have"
	}
	if text += " heard it"; h.Direction != nil {
		text += fmt.Sprint(" from ", *h.Direction)
	}
	if h.Side != "" {
		text += " (" + h.Side + ")"
	}
	return text
}

// PrintEntry writes an entry's line, and under it one line for each of its hearers.
func PrintEntry(out io.Writer, rec *replay.Recording, e Entry) error {
	stamp := Stamp(rec, e.Time, e.Step)
	text := stamp + e.Line() + "\n"
	for _, h := range e.Heard {
		text += fmt.Sprintf("%*s  %v\n", len(stamp), "", h)
	}
	if e.Heard != nil && len(e.Heard) == 0 {
		text += fmt.Sprintf("%*s  the recording shows nobody who heard it\n", len(stamp), "")
	}
	_, err := io.WriteString(out, text)
	return err
}

// broadcaster returns the recording's game, if it has broadcasts.
func broadcaster(rec *replay.Recording) (inspect.Broadcaster, error) {
	b, ok := rec.Game().(inspect.Broadcaster)
	if !ok {
		return nil, fmt.Errorf("%s has no broadcasts", rec.Header().Game)
	}
	return b, nil
}

// logBroadcasts yields the broadcasts that the query's players sent or heard. Of
// another player's broadcast, it lists only the hearers that the query asks for.
func logBroadcasts(ctx context.Context, rec *replay.Recording, q Query, yield func(Entry) bool) error {
	g, err := broadcaster(rec)
	if err == nil && len(q.Players) > 0 {
		_, err = Seats(ctx, rec, q.Players, "")
	}
	if err != nil {
		return err
	}
	return g.Broadcasts(ctx, rec, q.From, q.To, func(b inspect.Broadcast) bool {
		e := EventEntry(rec.Game(), b.Event)
		if b.Event.Player == game.Nobody && rec.Header().Capture {
			e.Text = fmt.Sprintf("somebody broadcast %q", safetext.Clip(b.Event.Text, 80))
		}
		e.Step, e.Time, e.Heard = b.Step, b.Time, []Hearer{}
		sent := q.Match(&b.Event)
		for _, h := range b.Hearers {
			if sent || q.Match(&game.Event{Kind: b.Event.Kind, Player: h.Player, Other: game.Nobody, Team: h.Team, Place: h.Place}) {
				e.Heard = append(e.Heard, newHearer(h))
			}
		}
		return !sent && len(e.Heard) == 0 || yield(e)
	})
}

func newHearer(h inspect.Hearer) Hearer {
	hearer := Hearer{Player: h.Player, Team: h.Team, Side: h.Side, Computed: h.Computed}
	if h.Place.Known {
		hearer.Tile = &[2]int32{h.Place.X, h.Place.Y}
	}
	if h.Direction >= 0 {
		hearer.Direction = &h.Direction
	}
	return hearer
}

// A Decoder makes broadcast texts readable. It returns one text for each text that it
// is given, which is "" if it cannot read that one.
type Decoder func(ctx context.Context, texts []string) ([]string, error)

// Apply fills in the Decoded field of the entries that carry a broadcast text.
func (decode Decoder) Apply(ctx context.Context, entries []Entry) error {
	var texts []string
	for _, e := range entries {
		if e.Broadcast != "" {
			texts = append(texts, e.Broadcast)
		}
	}
	if decode == nil || len(texts) == 0 {
		return nil
	}
	decoded, err := decode(ctx, texts)
	if err != nil {
		return err
	}
	for i := range entries {
		if e := &entries[i]; e.Broadcast != "" {
			if decoded[0] != e.Broadcast {
				e.Decoded = safetext.Line(decoded[0])
			}
			decoded = decoded[1:]
		}
	}
	return nil
}

// logDecoded is [Log] with the query's decoder, which it calls for many entries at a time.
func logDecoded(ctx context.Context, rec *replay.Recording, q Query, yield func(Entry) bool) error {
	if _, err := broadcaster(rec); err != nil {
		return err
	}
	decode := q.Decode
	q.Decode = nil
	var batch []Entry
	var decodeErr error
	more := true
	flush := func() bool {
		decodeErr = decode.Apply(ctx, batch)
		more = decodeErr == nil && !slices.ContainsFunc(batch, func(e Entry) bool { return !yield(e) })
		batch = batch[:0]
		return more
	}
	err := Log(ctx, rec, q, func(e Entry) bool {
		batch = append(batch, e)
		return len(batch) < decodeBatch || flush()
	})
	if more && ctx.Err() == nil {
		flush()
	}
	if decodeErr != nil {
		return decodeErr
	}
	return err
}
