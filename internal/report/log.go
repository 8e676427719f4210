package report

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/probe"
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
	// AfterHangUp marks a line that the server sent to a client that had already hung up.
	AfterHangUp bool `json:"after_hang_up,omitempty"`
	// Broadcast is the broadcast text that the entry carries, and Decoded is what the
	// user's decoder made of it.
	Broadcast string   `json:"-"`
	Decoded   string   `json:"decoded,omitempty"`
	Heard     []Hearer `json:"heard,omitzero"` // Only in a list of broadcasts.
	// Source says which line of the program sent the command, if a probe recorded that.
	Source *probe.Source `json:"source,omitempty"`
}

// A Command is a message from a client, with the step and time at which it was sent.
type Command struct {
	Step int64  `json:"step"`
	Time int64  `json:"time"`
	Text string `json:"text"`
}

// Line returns the entry as text, without its time and step.
func (e Entry) Line() string {
	line := e.plainLine()
	if e.Decoded != "" {
		line += "    decoded: " + e.Decoded
	}
	return e.Source.Beside(line)
}

func (e Entry) plainLine() string {
	who := fmt.Sprint("conn ", e.Conn)
	if e.Player != nil {
		who = fmt.Sprint("#", *e.Player)
	}
	switch {
	case e.Kind == kindClient:
		return fmt.Sprintf("%s → %s", who, e.Text)
	case e.AfterHangUp:
		return fmt.Sprintf("%s had hung up when the server sent: %s", who, e.Text)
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
	// Heard shows only the broadcasts, each with its hearers.
	Heard bool
	// Hide lists the kinds of entry that are left out.
	Hide   []string
	Decode Decoder // May be nil.
}

// Log calls yield for each entry that the query selects, until it returns false.
func Log(ctx context.Context, rec *replay.Recording, q Query, yield func(Entry) bool) error {
	switch {
	case q.Decode != nil:
		return logDecoded(ctx, rec, q, yield)
	case q.Heard:
		return logBroadcasts(ctx, rec, q, yield)
	}
	l := logger{Query: q, c: rec.Cursor(), conversations: map[game.Conn]*Conversation{}, hungUp: map[game.Conn]bool{}}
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

// CheckKinds fails if no row of the recording's log can have one of these kinds. It
// reads only until it has seen them all.
func CheckKinds(ctx context.Context, rec *replay.Recording, kinds []string) error {
	missing := slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool {
		return slices.Contains([]string{kindClient, kindServer, kindDraw, kindLost, kindPanic, game.Hangup.String()}, kind)
	})
	seen := map[string]bool{}
	see := func(kind string) {
		if !seen[kind] {
			seen[kind], missing = true, slices.DeleteFunc(missing, func(k string) bool { return k == kind })
		}
	}
	for c := rec.Cursor(); len(missing) > 0 && ctx.Err() == nil && c.Next(); {
		s := c.Step()
		if len(s.Output.Events) == 0 && s.Input.Kind != game.Timer || slices.Contains(missing, s.Input.Kind.String()) {
			see(s.Input.Kind.String())
		}
		for i := range s.Output.Events {
			see(s.Output.Events[i].Kind)
		}
		for _, n := range s.Notes {
			if !probe.IsData(n) {
				see(n.Kind)
			}
		}
	}
	if len(missing) == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("the recording has no row of the kind %q; its kinds are %s",
		safetext.Clip(missing[0], 40), safetext.Line(strings.Join(slices.Sorted(maps.Keys(seen)), " ")))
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
	hungUp         map[game.Conn]bool
	entries        []Entry // Of the current step.
}

func (l *logger) add(e Entry) {
	if slices.Contains(l.Hide, e.Kind) {
		return
	}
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
		if !probe.IsData(n) && l.wants(n.Kind, n.Conn, n.Team) {
			l.add(noteEntry(l.c, n))
		}
	}
	if !l.Wire && !l.inConversation && !l.skipInput {
		l.addSource()
	}
	if s.Panic != "" {
		l.add(Entry{Kind: kindPanic, Text: "the rules panicked: " + safetext.Line(s.Panic)})
	}
}

func (l *logger) lines() {
	for line := range l.c.Lines() {
		talk := l.conversations[line.Conn]
		if line.Note != nil || talk == nil && len(l.Players)+len(l.Team) > 0 {
			continue
		}
		e := Entry{Kind: line.Kind.String(), Conn: line.Conn, Text: strings.TrimSpace(fmt.Sprintf("connection %d %s", line.Conn, safetext.Line(line.Data)))}
		hidden := false
		switch line.Kind {
		case game.Message:
			e.Kind, hidden = kindClient, l.quote(&e, game.FromClient, line.Data)
			e.Source = probe.Of(l.c.Step())
		case game.Reply:
			e.Kind, hidden = kindServer, l.quote(&e, game.FromServer, line.Data)
			e.AfterHangUp = l.hungUp[line.Conn]
		case game.Disconnect:
			l.hungUp[line.Conn] = true
		case game.Connect:
			delete(l.hungUp, line.Conn)
		}
		// In a journal, such a line is only what the rules computed. In a capture, it was seen.
		if e.AfterHangUp && (l.inConversation || !l.c.Recording().Header().Capture) {
			continue
		}
		if talk != nil {
			e.Player, e.Team = &talk.Player, talk.Team
		}
		if l.inConversation {
			e.Answers = talk.AddLine(l.c, line)
			e.Unasked = line.Kind == game.Reply && e.Answers == nil
		}
		if !hidden && !l.hiddenReply(e.Answers) && (len(l.Kinds) == 0 || slices.Contains(l.Kinds, e.Kind)) {
			l.add(e)
		}
	}
}

// quote puts a network message into an entry, and reports whether the query hides it.
func (l *logger) quote(e *Entry, from game.Side, msg []byte) (hidden bool) {
	g := l.c.Recording().Game()
	e.Text = inspect.Quote(g, from, msg)
	if b, ok := g.(inspect.Broadcaster); ok {
		e.Broadcast = b.TextInMessage(from, msg)
	}
	return l.hidesMessage(from, msg)
}

// EventEntry returns the entry for an event, without its moment.
func EventEntry(g game.Game, e game.Event) Entry {
	entry := Entry{Kind: e.Kind, Text: inspect.Describe(g, e), Team: e.Team, Room: e.Room}
	if b, ok := g.(inspect.Broadcaster); ok {
		entry.Broadcast = b.TextInEvent(e)
	}
	if e.Player != game.Nobody {
		entry.Player = &e.Player
	}
	if e.Place.Known {
		entry.Tile = &[2]int32{e.Place.X, e.Place.Y}
	}
	return entry
}

func noteEntry(c *replay.Cursor, n record.Note) Entry {
	e := Entry{Kind: safetext.Clip(n.Kind, 40), Conn: n.Conn, Team: n.Team, Text: safetext.Line(safetext.Plain(n.Text))}
	if player, ok := playerOf(c, n.Conn); ok && n.Team != "" {
		e.Player, e.Text = &player, fmt.Sprintf("#%d (%s): %s", player, safetext.Line(n.Team), e.Text)
	} else if n.Team != "" {
		e.Text = safetext.Line(n.Team) + ": " + e.Text
	} else if n.Kind == record.NoteSplit && ok {
		e.Player, e.Text = &player, fmt.Sprintf("#%d: %s", player, e.Text)
	} else if n.Kind == record.NoteSplit && n.Conn != 0 {
		e.Text = fmt.Sprintf("connection %d: %s", n.Conn, e.Text)
	}
	return e
}

// hiddenReply reports whether a reply that answers a hidden command is hidden with it.
func (l *logger) hiddenReply(answers *Command) bool {
	return answers != nil && l.hidesMessage(game.FromClient, []byte(answers.Text))
}

// hidesMessage reports whether a network message belongs to a kind that the query hides.
func (l *logger) hidesMessage(from game.Side, msg []byte) bool {
	sorter, ok := l.c.Recording().Game().(inspect.MessageSorter)
	return ok && len(l.Hide) > 0 && slices.Contains(l.Hide, sorter.MessageKind(from, msg))
}
