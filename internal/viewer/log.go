package viewer

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

const (
	logSide      = 150 // Entries loaded on each side of the step shown.
	maxStepLines = 50  // Entries of one step.
	maxEntryText = 600 // Characters.
	// conversationSteps is how far, in steps, a player's conversation is looked for.
	conversationSteps = 400_000
	nearSteps         = 20_000
)

// An Entry is one line of a list that follows the timeline.
type Entry struct {
	Step   int64
	Moment float64
	Text   string
	Tone   Tone
	Player game.Player
	Team   string
	Source *probe.Source // Where a command came from, if the recording says.
}

// A Tone says how an entry is styled.
type Tone uint8

// The tones.
const (
	Plain Tone = iota
	Notable
	Progress
	Trouble
	Output // What an AI printed.
	Sent   // A client's message.
	Heard  // The server's.
)

// A topic says what a log lists: events, or else one player's conversation.
type topic struct {
	Filter

	talker   game.Player
	onlySent bool // Only the talker's commands.
}

// A stretch holds the entries of a range of steps, including both ends.
type stretch struct {
	topic    topic
	entries  []Entry
	from, to int64
}

type logKey struct {
	topic      topic
	step, last int64
}

// A log loads only the entries near the step shown, so its cost does not depend on the length of
// the game.
type log struct {
	query[logKey, stretch]

	cursor *replay.Cursor
}

// Events returns the events around the step shown, with what AIs printed among
// them, and false while they are still being looked for.
func (s *Session) Events() ([]Entry, bool) {
	return s.work.events.around(s, topic{Filter: s.Filter, talker: game.Nobody}, math.MaxInt64)
}

// Conversation returns what a player sent, was sent and printed around the step shown.
func (s *Session) Conversation(player game.Player) ([]Entry, bool) {
	return s.work.talk.around(s, topic{talker: player}, conversationSteps)
}

func (l *log) around(s *Session, t topic, reach int64) ([]Entry, bool) {
	step, last, room := s.Step(), s.Rec.Last(), s.room
	_, have, ok := l.latest()
	if ok = ok && have.topic == t; ok && have.covers(step, last, reach) {
		return have.entries, true
	}
	// Going on from the old stretch is cheaper than a new search, unless the step is far beyond it.
	if !ok || step < have.from || step-have.to > max(nearSteps, have.to-have.from) {
		have = stretch{topic: t, from: step + 1, to: step}
	}
	got, fresh := l.ask(s, logKey{t, step, last}, func(ctx context.Context) stretch {
		return have.extend(ctx, l.cursor, step, reach, t.lister(BoardOf(l.cursor.Recording().Game()), room))
	})
	if got.topic != t {
		return nil, false
	}
	return got.entries, fresh
}

// Split returns how many entries are at or before a step.
func Split(entries []Entry, step int64) int {
	return sort.Search(len(entries), func(i int) bool { return entries[i].Step > step })
}

func (w stretch) covers(step, last, reach int64) bool {
	before := Split(w.entries, step)
	return step >= w.from-1 && step <= w.to &&
		(w.from <= 0 || before >= logSide/3 || step-w.from >= reach/2) &&
		(w.to >= last || len(w.entries)-before >= logSide/3 || w.to-step >= reach/2)
}

type lister func(c *replay.Cursor, entries []Entry) []Entry

// extend loads what the stretch lacks on each side of a step, and drops what is far from it.
func (w stretch) extend(ctx context.Context, c *replay.Cursor, step, reach int64, list lister) stretch {
	alive := func() bool { return c.At()&0x3ff != 0 || ctx.Err() == nil }
	w.entries = slices.Clone(w.entries)
	if c.SeekStep(w.to) == nil {
		for w.to-step < reach && (len(w.entries) < logSide || w.entries[len(w.entries)-logSide].Step <= step) && alive() && c.Next() {
			w.entries, w.to = list(c, w.entries), c.At()
		}
	}
	for chunk := int64(512); w.from > 0 && step-w.from < reach && Split(w.entries, step) < logSide && ctx.Err() == nil; chunk = min(2*chunk, 1<<17) {
		start := max(0, w.from-chunk)
		var earlier []Entry
		if c.SeekStep(start-1) == nil { // Steps lost to damage have no entries.
			for c.At() < w.from-1 && alive() && c.Next() && c.At() < w.from {
				earlier = list(c, earlier)
			}
		}
		w.entries, w.from = append(earlier, w.entries...), start
	}
	if first := Split(w.entries, step) - 2*logSide; first > 0 {
		w.from = w.entries[first].Step + 1
		w.entries = slices.Clone(w.entries[Split(w.entries, w.from-1):])
	}
	if end := Split(w.entries, step) + 2*logSide; end < len(w.entries) {
		w.to = w.entries[end].Step - 1
		w.entries = w.entries[:Split(w.entries, w.to)]
	}
	return w
}

func (t topic) lister(b board.Board, room string) lister {
	list := t.conversation
	if t.talker == game.Nobody {
		list = t.events(t.parse(b), room)
	}
	return func(c *replay.Cursor, entries []Entry) []Entry {
		first := len(entries)
		if entries = list(c, entries); len(entries) > first+maxStepLines {
			more := Entry{Text: fmt.Sprintf("and %d more in this step", len(entries)-first-maxStepLines), Player: game.Nobody}
			entries = append(entries[:first+maxStepLines], more)
		}
		for i := first; i < len(entries); i++ {
			entries[i].Step, entries[i].Moment, entries[i].Text = c.At(), Moment(c), safetext.Clip(entries[i].Text, maxEntryText)
		}
		return entries
	}
}

func playerOn(c *replay.Cursor, conn game.Conn) game.Player {
	if client := c.Machine().Client(conn); client.Role == game.Playing && conn != game.Terminal {
		return client.Player
	}
	return game.Nobody
}

func (t topic) conversation(c *replay.Cursor, entries []Entry) []Entry {
	step, rec := c.Step(), c.Recording()
	add := func(tone Tone, text string) {
		entries = append(entries, Entry{Text: text, Tone: tone, Player: t.talker})
	}
	if in := step.Input; in.Kind == game.Message && playerOn(c, in.Conn) == t.talker {
		entries = append(entries, Entry{Text: inspect.Quote(rec.Game(), game.FromClient, in.Data), Tone: Sent, Player: t.talker, Source: probe.Of(step)})
	}
	if t.onlySent {
		return entries
	}
	for send := range step.Output.Sends() {
		if playerOn(c, send.To) != t.talker {
			continue
		}
		for rest := send.Wire; len(rest) > 0; {
			msg, size, err := rec.Wire().Split(game.FromServer, rest)
			if err != nil || size == 0 {
				msg, size = rest, len(rest)
			}
			add(Heard, inspect.Quote(rec.Game(), game.FromServer, msg))
			rest = rest[size:]
		}
	}
	for _, note := range step.Notes {
		if note.Conn != 0 && !probe.IsData(note) && playerOn(c, note.Conn) == t.talker {
			add(Output, note.Text)
		}
	}
	return entries
}

var markTones = [...]Tone{game.Routine: Plain, game.Notable: Notable, game.Setback: Trouble, game.Milestone: Progress}

func (t topic) events(filter parsedFilter, room string) lister {
	return func(c *replay.Cursor, entries []Entry) []Entry {
		for _, e := range c.Step().Output.Events {
			if t.Notable && e.Mark == game.Routine || !filter.concerns(e.Team, e.Player, e.Other) || !InRoom(c.Machine(), room, e.Room) {
				continue
			}
			if text := inspect.Describe(c.Recording().Game(), e); filter.passes(e.Kind, e.Team, text) {
				entries = append(entries, Entry{Text: text, Tone: markTones[min(e.Mark, game.Milestone)], Player: e.Player, Team: e.Team})
			}
		}
		for _, note := range c.Step().Notes {
			player, who := playerOn(c, note.Conn), note.Team
			team := note.Team
			if player != game.Nobody {
				who, team = fmt.Sprint("#", player), c.Machine().Client(note.Conn).Team
			}
			if !t.Notable && !probe.IsData(note) && filter.concerns(team, player) && filter.passes(note.Kind, team, note.Text) {
				entries = append(entries, Entry{Text: strings.TrimSpace(who + " " + note.Kind + ": " + note.Text), Tone: Output, Player: player, Team: team})
			}
		}
		return entries
	}
}

// Show goes to an entry's step, and selects its player.
func (s *Session) Show(e Entry) {
	if s.Go(replay.AtStep(e.Step)); e.Player != game.Nobody {
		s.Select(board.PlayerPath(s.Board(), e.Player))
	}
}
