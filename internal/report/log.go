package report

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// These are the kinds of log entry that are not events of the game.
const (
	kindDraw   = "draw"
	kindClient = "client"
	kindServer = "server"
	kindLost   = "lost"
	kindPanic  = "panic"
)

// An Entry is one line of a log.
type Entry struct {
	Step   int64        `json:"step"`
	Time   int64        `json:"time"`
	Kind   string       `json:"kind"`
	Text   string       `json:"text"`
	Conn   game.Conn    `json:"conn,omitempty"`
	Player *game.Player `json:"player,omitempty"`
	Team   string       `json:"team,omitempty"`
	Tile   *[2]int32    `json:"tile,omitempty"`
	Room   string       `json:"room,omitempty"`
	// In a conversation, a line from the server either answers a command or was sent
	// without being asked for.
	Answers *Command `json:"answers,omitempty"`
	Unasked bool     `json:"unasked,omitempty"`
}

// A Command is a message from a client, with the step and time at which it was sent.
type Command struct {
	Step int64  `json:"step"`
	Time int64  `json:"time"`
	Text string `json:"text"`
}

// Line returns the entry as text, without its time and step.
func (e Entry) Line() string {
	who := fmt.Sprint("conn ", e.Conn)
	if e.Player != nil {
		who = fmt.Sprint("#", *e.Player)
	}
	switch {
	case e.Kind == kindClient:
		return fmt.Sprintf("%s → %s", who, e.Text)
	case e.Kind == kindServer && e.Answers != nil:
		return fmt.Sprintf("%s ← %s    (answers %s, step:%d)", who, e.Text, safetext.Clip(e.Answers.Text, 40), e.Answers.Step)
	case e.Kind == kindServer && e.Unasked:
		return fmt.Sprintf("%s ← %s    (unasked)", who, e.Text)
	case e.Kind == kindServer:
		return fmt.Sprintf("%s ← %s", who, e.Text)
	}
	return fmt.Sprintf("%-16s %s", e.Kind, e.Text)
}

// A Query says what a log shows.
type Query struct {
	inspect.Filter
	From, To int64 // Steps, both included.
	// Wire shows every network message instead of the events.
	Wire bool
	// Events shows only events. Without it, a query that filters only by player shows the
	// players' conversations and their notable events.
	Events bool
	Draws  bool
}

// Log calls yield for each entry that the query selects, until it returns false.
func Log(ctx context.Context, rec *replay.Recording, q Query, yield func(Entry) bool) error {
	l := logger{Query: q, c: rec.Cursor(), conversations: map[game.Conn]*Conversation{}}
	l.inConversation = len(q.Players) > 0 && !q.Events && len(q.Kinds) == 0 && !q.Place.Known
	l.Draws = q.Draws || slices.Contains(q.Kinds, kindDraw)
	if len(q.Players) > 0 || q.Team != "" {
		seats, err := Seats(ctx, rec, q.Players, q.Team)
		if err != nil {
			return err
		}
		for _, seat := range seats {
			l.conversations[seat.Conn] = NewConversation(rec.Game(), seat)
		}
	}
	if !l.inConversation { // Matching replies to commands needs every line from the start.
		if err := l.c.Retreat(q.From - 1); err != nil {
			return err
		}
	}
	for l.c.At() < q.To && l.c.Next() {
		if err := ctx.Err(); err != nil {
			return err
		}
		l.step()
		if l.c.At() >= q.From && slices.ContainsFunc(l.entries, func(e Entry) bool { return !yield(e) }) {
			return nil
		}
	}
	return l.c.Err()
}

// Kinds lists the kinds of event in a recording, in alphabetical order.
func Kinds(ctx context.Context, rec *replay.Recording) ([]string, error) {
	kinds := map[string]bool{}
	c := rec.Cursor()
	for step := range c.Steps() {
		if step.Number&0xfff == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for i := range step.Output.Events {
			kinds[step.Output.Events[i].Kind] = true
		}
	}
	return slices.Sorted(maps.Keys(kinds)), c.Err()
}

// StepEntries returns the entries for the cursor's step, except for its network
// messages.
func StepEntries(c *replay.Cursor) []Entry {
	l := logger{c: c, Query: Query{Draws: true}, skipInput: true}
	l.step()
	return l.entries
}

type logger struct {
	Query
	c              *replay.Cursor
	inConversation bool
	skipInput      bool
	conversations  map[game.Conn]*Conversation // The connections of the players or the team asked for.
	entries        []Entry                     // Of the current step.
}

func (l *logger) add(e Entry) {
	e.Step, e.Time = l.c.At(), l.c.Turn()
	l.entries = append(l.entries, e)
}

// wants reports whether the query selects an entry that is not an event.
func (l *logger) wants(kind string, conn game.Conn, team string) bool {
	ours := len(l.Players) == 0 && l.Team == "" || l.conversations[conn] != nil || conn == 0 && l.sameTeam(team)
	return ours && !l.Place.Known && (len(l.Kinds) == 0 || slices.Contains(l.Kinds, kind))
}

func (l *logger) sameTeam(team string) bool {
	for _, talk := range l.conversations {
		if talk.Team == team {
			return true
		}
	}
	return team != "" && team == l.Team
}

func (l *logger) step() {
	l.entries = l.entries[:0]
	s, g := l.c.Step(), l.c.Recording().Game()
	if s.Lost && !l.skipInput {
		l.add(Entry{Kind: kindLost, Text: inspect.Trigger(l.c)})
	}
	if l.Wire || l.inConversation {
		l.lines()
	} else if kind := s.Input.Kind; kind != game.Timer && kind != game.Reply && !l.skipInput &&
		len(s.Output.Events) == 0 && l.wants(kind.String(), s.Input.Conn, "") {
		l.add(Entry{Kind: kind.String(), Conn: s.Input.Conn, Text: inspect.Trigger(l.c)})
	}
	for _, d := range s.Draws {
		if l.Draws && len(l.Players) == 0 {
			l.add(Entry{Kind: kindDraw, Text: inspect.DescribeDraw(d)})
		}
	}
	for i := range s.Output.Events {
		e := &s.Output.Events[i]
		if !l.Wire && l.Match(e) && (!l.inConversation || e.Mark != game.Routine) {
			l.add(EventEntry(g, *e))
		}
	}
	for _, n := range s.Notes {
		if l.wants(n.Kind, n.Conn, n.Team) {
			l.add(noteEntry(l.c, n))
		}
	}
	if s.Panic != "" {
		l.add(Entry{Kind: kindPanic, Text: "the rules panicked: " + safetext.Line(s.Panic)})
	}
}

func (l *logger) lines() {
	g := l.c.Recording().Game()
	for line := range l.c.Lines() {
		talk := l.conversations[line.Conn]
		if line.Note != nil || talk == nil && len(l.Players)+len(l.Team) > 0 {
			continue
		}
		e := Entry{Kind: line.Kind.String(), Conn: line.Conn, Text: strings.TrimSpace(fmt.Sprintf("connection %d %s", line.Conn, safetext.Line(line.Data)))}
		switch line.Kind {
		case game.Message:
			e.Kind, e.Text = kindClient, inspect.Quote(g, game.FromClient, line.Data)
		case game.Reply:
			e.Kind, e.Text = kindServer, inspect.Quote(g, game.FromServer, line.Data)
		}
		if talk != nil {
			e.Player, e.Team = &talk.Player, talk.Team
		}
		if l.inConversation {
			e.Answers = talk.AddLine(l.c, line)
			e.Unasked = line.Kind == game.Reply && e.Answers == nil
		}
		if len(l.Kinds) == 0 || slices.Contains(l.Kinds, e.Kind) {
			l.add(e)
		}
	}
}

// EventEntry returns the entry for an event, without its moment.
func EventEntry(g game.Game, e game.Event) Entry {
	entry := Entry{Kind: e.Kind, Text: inspect.Describe(g, e), Team: e.Team, Room: e.Room}
	if e.Player != game.Nobody {
		entry.Player = &e.Player
	}
	if e.Place.Known {
		entry.Tile = &[2]int32{e.Place.X, e.Place.Y}
	}
	return entry
}

func noteEntry(c *replay.Cursor, n record.Note) Entry {
	e := Entry{Kind: safetext.Clip(n.Kind, 40), Conn: n.Conn, Team: n.Team, Text: safetext.Line(n.Text)}
	if player, ok := playerOf(c, n.Conn); ok && n.Team != "" {
		e.Player, e.Text = &player, fmt.Sprintf("#%d (%s): %s", player, safetext.Line(n.Team), e.Text)
	} else if n.Team != "" {
		e.Text = safetext.Line(n.Team) + ": " + e.Text
	}
	return e
}
