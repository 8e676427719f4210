// Package spectate streams a view of a game's state as lines of text, and
// rebuilds the view from those lines.
//
// A machine holds a [Hub]. A spectator who sends [Greeting] is streamed the
// public view, and a player who asks is streamed their own. The hub sends only
// what the machine's View method shows, so that method alone decides who knows
// what. A client reads the lines with a [Mirror]; [Survey] reads a capture, from
// its streams and from its players' own lines.
//
// The lines may be mixed with a game's own, which must not start with these words:
//
//	view public       a new view begins, empty; "view 3" is that of player 3
//	set PATH VALUE    a JSON number, string or boolean; {} for a branch; or unknown
//	del PATH          the path is gone, with all that was under it
//	event {...}       an event, as a JSON object
//	sync TURN         the lines since the last sync take effect together;
//	                  "sync TURN over WINNER" once the game is decided
package spectate

import (
	"encoding/json"
	"fmt"
	"strconv"

	"example.com/rewind/game"
)

const (
	// Greeting is the line that makes a connection a spectator.
	Greeting = "GRAPHIC"
	// Request is the line by which a player asks for their own view.
	Request = "view"
	// Public is the viewer whose view holds what everybody may know.
	Public = game.Nobody
)

// wireEvent is a [game.Event] as the stream spells it.
type wireEvent struct {
	Kind   string      `json:"kind"`
	Player game.Player `json:"player"`
	Other  game.Player `json:"other"`
	Team   string      `json:"team,omitempty"`
	At     *[2]int32   `json:"at,omitempty"`
	Mark   game.Mark   `json:"mark,omitempty"`
	Args   [4]int32    `json:"args,omitzero"`
	Text   string      `json:"text,omitempty"`
}

func appendEvent(dst []byte, e game.Event) []byte {
	w := wireEvent{Kind: e.Kind, Player: e.Player, Other: e.Other, Team: e.Team, Mark: e.Mark, Args: e.Args, Text: e.Text}
	if e.Place.Known {
		w.At = &[2]int32{e.Place.X, e.Place.Y}
	}
	return append(appendJSON(append(dst, "event "...), w), '\n')
}

func parseEvent(text string) (game.Event, error) {
	w := wireEvent{Player: game.Nobody, Other: game.Nobody}
	if err := json.Unmarshal([]byte(text), &w); err != nil {
		return game.Event{}, fmt.Errorf("the event is not a JSON object of the right shape: %w", err)
	}
	e := game.Event{Kind: w.Kind, Player: w.Player, Other: w.Other, Team: w.Team, Mark: min(w.Mark, game.Milestone), Args: w.Args, Text: w.Text}
	if w.At != nil {
		e.Place = game.Place{X: w.At[0], Y: w.At[1], Known: true}
	}
	return e, nil
}

func appendJSON[T string | wireEvent](dst []byte, v T) []byte {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err) // Strings and integers always encode.
	}
	return append(dst, text...)
}

// appendChange appends the line that gives a path, already escaped, its value.
func appendChange(dst, path []byte, v game.Value) []byte {
	if v.Kind == game.Absent {
		return append(append(append(dst, "del "...), path...), '\n')
	}
	dst = append(append(append(dst, "set "...), path...), ' ')
	switch v.Kind {
	case game.Branch:
		dst = append(dst, "{}"...)
	case game.Text:
		dst = appendJSON(dst, v.Text)
	case game.Number:
		dst = strconv.AppendInt(dst, v.Int, 10)
	default:
		dst = append(dst, v.String()...)
	}
	return append(dst, '\n')
}

func parseValue(text string) (game.Value, error) {
	switch text {
	case "{}":
		return game.Value{Kind: game.Branch}, nil
	case "unknown":
		return game.Value{Kind: game.Unknown}, nil
	case "true", "false":
		return game.Bool(text == "true"), nil
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return game.Int(n), nil
	}
	s, err := parseText(text)
	return game.String(s), err
}

func parseText(text string) (string, error) {
	var s string
	if text == "" || text[0] != '"' || json.Unmarshal([]byte(text), &s) != nil {
		return "", fmt.Errorf("%.40q is not a value", text)
	}
	return s, nil
}

// appendKey extends a path. Bytes that would break the line are written %XX.
func appendKey(path []byte, key string) []byte {
	if len(path) > 0 {
		path = append(path, '.')
	}
	for _, b := range []byte(key) {
		if b <= ' ' || b == '%' || b > '~' {
			path = fmt.Appendf(path, "%%%02X", b)
		} else {
			path = append(path, b)
		}
	}
	return path
}

func appendOpening(dst []byte, viewer game.Player) []byte {
	if viewer == Public {
		return append(dst, "view public\n"...)
	}
	return fmt.Appendf(dst, "view %d\n", viewer)
}

func appendSync(dst []byte, status game.Status) []byte {
	dst = strconv.AppendInt(append(dst, "sync "...), status.Turn, 10)
	if status.Over {
		dst = appendJSON(append(dst, " over "...), status.Winner)
	}
	return append(dst, '\n')
}
