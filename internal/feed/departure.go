package feed

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/profile"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// A Departure is the first command that differs from the recording.
type Departure struct {
	Player   game.Player `json:"player"`
	Step     int64       `json:"step"`
	Time     int64       `json:"time"`
	Recorded string      `json:"recorded"`
	Live     string      `json:"live"`
	HungUp   bool        `json:"hung_up"` // It sent nothing, but closed the connection.
	// Silent is set if a program that we started did nothing in time. Live then says so in words.
	Silent bool     `json:"silent,omitempty"`
	Before []string `json:"before"` // The last lines of the conversation.
	// RecordedSource and LiveSource say which lines of the program sent the two commands.
	RecordedSource *probe.Source `json:"recorded_source,omitempty"`
	LiveSource     *probe.Source `json:"live_source,omitempty"`
	// Chance is set if the difference looks like one that an unchanged program makes.
	// Advice says what may have caused it, and what to do.
	Chance bool     `json:"chance,omitempty"`
	Advice []string `json:"advice,omitempty"`
}

// Print describes the difference for the user.
func (d *Departure) Print(out io.Writer) {
	var text strings.Builder
	who := fmt.Sprint("#", d.Player)
	if d.Player == game.Nobody {
		who = "a connection that got no seat"
	}
	fmt.Fprintf(&text, "%s departs from the recording at time %d, step:%d\n", who, d.Time, d.Step)
	for _, line := range d.Before {
		fmt.Fprintf(&text, "    %s\n", line)
	}
	live := d.LiveSource.Beside(d.Live)
	if d.HungUp {
		live = "(it closed the connection)"
	}
	fmt.Fprintf(&text, "recorded: %s\nlive:     %s\n", d.RecordedSource.Beside(d.Recorded), live)
	for _, line := range d.Advice {
		fmt.Fprintln(&text, line)
	}
	fmt.Fprint(out, text.String())
}

// depart notes that the client did not send the recorded message. Err says why it sent none.
func (s *Session) depart(c *replay.Cursor, client *Client, recorded, live []byte, err error) {
	d := s.newDeparture(c, client, inspect.Quote(s.rec.Game(), game.FromClient, recorded))
	d.RecordedSource = probe.Of(c.Step())
	switch gone := new(net.OpError); {
	case err == nil:
		d.Live, d.LiveSource = s.quoteLive(live), client.Source
		d.Chance = s.alike(recorded, live) || d.LiveSource != nil && d.LiveSource.String() == d.RecordedSource.String()
		s.advise(d, client, s.bothBroadcasts(recorded, live))
	case errors.Is(err, os.ErrDeadlineExceeded):
		d.Silent, d.Live = true, "(it sends nothing)"
		if where := client.Program.Waiting(client.Seat.Conn); where != "" {
			d.Live = "(it sends nothing, and is at " + where + ")"
		}
		s.advise(d, client, false)
	case errors.Is(err, io.EOF) || errors.As(err, &gone):
		d.HungUp = true
	default:
		d.Live = "(" + err.Error() + ")"
	}
}

func (s *Session) newDeparture(c *replay.Cursor, client *Client, recorded string) *Departure {
	s.departed.Store(true)
	client.Departure = &Departure{Player: client.Player, Step: c.At(), Time: c.Turn(), Before: append([]string{}, client.recent...), Recorded: recorded}
	return client.Departure
}

// quoteLive shows a live message without its secrets.
func (s *Session) quoteLive(msg []byte) string {
	if r, ok := s.rec.Wire().(game.Redactor); ok && len(msg) > 0 {
		msg = r.Redact(msg)
	}
	return inspect.Quote(s.rec.Game(), game.FromClient, msg)
}

// alike reports whether two commands are the kind that a program picks between at random: the
// same command with other arguments, or two ways to move.
func (s *Session) alike(a, b []byte) bool {
	g := s.rec.Game()
	if namer, ok := g.(profile.CommandNamer); ok {
		_, first := namer.NameCommand(a)
		_, second := namer.NameCommand(b)
		if first && second {
			return true
		}
	}
	verb := func(msg []byte) []byte {
		word, _, _ := bytes.Cut([]byte(inspect.Quote(g, game.FromClient, msg)), []byte(" "))
		return word
	}
	return bytes.Equal(verb(a), verb(b))
}

// advise says why a program that has not been changed could depart here.
func (s *Session) advise(d *Departure, client *Client, broadcasts bool) {
	add := func(format string, args ...any) { d.Advice = append(d.Advice, fmt.Sprintf(format, args...)) }
	probed := client.Program != nil && client.Program.Active()
	recordedWithProbe := d.RecordedSource != nil
	if d.Chance {
		add("If you have not changed the program, this looks like chance: a random number, an id, a key or the time.")
	}
	if broadcasts {
		add("Only the text of a broadcast differs. To pass over that, add --ignore broadcast-text.")
	}
	switch {
	case probed && recordedWithProbe:
		causes := client.Program.Unrepeatable()
		if a, b := d.RecordedSource, d.LiveSource; b != nil && a.Read != nil && b.Read != nil && *a.Read != *b.Read {
			causes = slices.Insert(causes, 0, fmt.Sprintf("how much it reads before it decides: %d bytes now, and %d in the recording", *b.Read, *a.Read))
		}
		if len(causes) > 0 {
			add("The probe repeats random numbers and clocks. It cannot repeat these things, which the program uses:")
		} else if d.Chance {
			add("The probe repeats random numbers and clocks, but not files, id(), or the order of a set of objects.")
		}
		for _, cause := range causes {
			add("    %s", safetext.Clip(cause, 300))
		}
	case !d.Chance:
	case recordedWithProbe:
		add("The probe made this recording. To get the same random numbers, let Rewind start the program with the probe: add -- COMMAND.")
	default:
		add("A Python program repeats if you record it with 'rewind match', and rerun it with -- COMMAND.")
		add("In another language, seed every random generator from $REWIND_SEED and $REWIND_INDEX.")
	}
}
