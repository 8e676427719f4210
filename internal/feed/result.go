package feed

import (
	"fmt"
	"io"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/report"
)

// A Result says how the clients that the user asked for did.
type Result struct {
	Same     bool `json:"same"`
	Commands int  `json:"commands"` // Those that came as recorded.
	// Departure is the earliest. It may be that of a parent, if the player was never started because of it.
	Departure *Departure `json:"departure,omitempty"`
	// Repeated lists the players that did all as recorded, and Departed those that did not.
	// A player is in neither if its feeding ended because another one departed.
	Repeated []game.Player `json:"repeated"`
	Departed []game.Player `json:"departed"`

	players int
}

// Result sums up the session, after [Session.Run].
func (s *Session) Result() Result {
	r := Result{Repeated: []game.Player{}, Departed: []game.Player{}}
	earliest := func(d *Departure) {
		if d != nil && (r.Departure == nil || d.Step < r.Departure.Step) {
			r.Departure = d
		}
	}
	for _, client := range s.Clients {
		if client.Extra {
			continue
		}
		r.players, r.Commands = r.players+1, r.Commands+client.Matched
		if client.Departure != nil {
			r.Departed = append(r.Departed, client.Player)
		} else if client.Abandoned == nil {
			r.Repeated = append(r.Repeated, client.Player)
		}
		earliest(client.Departure)
		earliest(client.Abandoned)
	}
	if r.Departure != nil && r.Departure.Silent {
		for _, client := range s.Clients {
			earliest(client.Departure)
		}
	}
	slices.Sort(r.Repeated)
	slices.Sort(r.Departed)
	r.Same = r.Departure == nil
	return r
}

// Print describes the result for the user.
func (r Result) Print(out io.Writer) {
	if r.Same {
		players := ""
		if r.players > 1 {
			players = " of " + report.Count(r.players, "player")
		}
		fmt.Fprintf(out, "the program did just as recorded: %s%s\n", report.Count(r.Commands, "command"), players)
		return
	}
	r.Departure.Print(out)
	if r.players > 1 {
		fmt.Fprintf(out, "%d of %d players did just as recorded; these departed: %v\n", len(r.Repeated), r.players, r.Departed)
	}
}

// LastSource returns the source of the latest command of the first player that was asked for, or nil.
func (s *Session) LastSource() *probe.Source {
	if i := slices.IndexFunc(s.Clients, func(c *Client) bool { return !c.Extra }); i >= 0 {
		return s.Clients[i].Source
	}
	return nil
}
