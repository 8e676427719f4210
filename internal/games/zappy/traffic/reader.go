package traffic

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/record"
)

// Kinds of note by which the maker of a capture tells what the lines cannot.
// In a transcript, the text of a note about a connection is its number.
const (
	NoteJitter     = "jitter"     // Gives, in microseconds, how late the busy machine was at worst.
	NoteSplit      = "split"      // The connection's next line was written in pieces.
	NoteMerged     = "merged"     // The connection's next line began a write of several.
	NoteDeaf       = "deaf"       // The connection is not read from here on.
	NoteSupervised = "supervised" // Nobody stopped the server while it was recorded.
	NoteFresh      = "fresh"      // Nobody had played on the server before it was recorded.
	NoteStaged     = "staged"     // Gives a command that was typed at the console.
)

// sameWrite is the time within which two lines in a row were written together.
const sameWrite Micros = 60

// A Reader says what each input means.
type Reader struct {
	state
	survey    *Survey // May be nil.
	searching bool    // It is the survey's own reader, which compares pairings.
	style     *Style
	votes     [wire.Languages]int // The evidence for each language, if there is no survey to follow.
	conns     map[game.Conn]*Conn
	events    []Event
	signs     []wire.GUILine
	base      Event // What all the events of the current input share.
}

// state is what a snapshot holds.
type state struct {
	Index  int64
	Now    Micros
	Leader game.Conn
	Echo   string      // The latest text that the console sent to the players.
	Gone   []game.Conn // The latest connections to close.
	Open   []*Conn     // Filled only while a snapshot is made.
}

// NewReader returns a reader for the traffic that has this header. Without a survey,
// it takes each reply for the answer to the first command that it fits.
func NewReader(h record.Header, survey *Survey) *Reader {
	r := &Reader{survey: survey, conns: map[game.Conn]*Conn{}}
	if survey != nil {
		r.style = &survey.style
	} else {
		r.style = &Style{Flags: ReadFlags(h), Timed: !h.Untimed}
	}
	return r
}

// Conn returns an open connection, or nil.
func (r *Reader) Conn(id game.Conn) *Conn { return r.conns[id] }

// Conns returns the open connections, by rising number.
func (r *Reader) Conns() []*Conn {
	return slices.SortedFunc(maps.Values(r.conns), func(a, b *Conn) int { return cmp.Compare(a.ID, b.ID) })
}

// Leading returns the oldest open GUI, or 0.
func (r *Reader) Leading() game.Conn { return r.Leader }

// Time returns the time of the latest input.
func (r *Reader) Time() Micros { return r.Now }

// Read returns the meaning of the next input, or of a note. The next call reuses the slice.
func (r *Reader) Read(in record.Line) []Event {
	r.events = r.events[:0]
	if in.Note != nil {
		r.note(in)
		return r.events
	}
	if r.Index++; !r.style.Timed {
		in.Micros = r.Index * int64(untimedGap)
	}
	r.Now = max(r.Now, min(Micros(in.Micros), Forever/2))
	r.base = Event{Line: r.line(in), Text: in.Data}
	if in.Kind == game.Console {
		r.typed()
	} else if c := r.connOf(in); c != nil && !in.Cut {
		r.dispatch(c, in)
	}
	return r.events
}

// Finish returns the events that only the end of the traffic settles.
func (r *Reader) Finish() []Event {
	r.events = r.events[:0]
	for _, c := range r.Conns() {
		r.base = Event{Conn: c}
		r.resolveAll(c)
	}
	return r.events
}

func (r *Reader) line(in record.Line) *Line {
	return &Line{
		Index: r.Index, Step: in.Step, Number: in.Number, At: r.Now, Conn: in.Conn, Kind: in.Kind,
		Text: string(in.Data[:min(len(in.Data), maxQuoted)]),
	}
}

// emit adds an event, which the caller may fill in until it adds the next.
func (r *Reader) emit(kind Kind) *Event {
	r.events = append(r.events, r.base)
	e := &r.events[len(r.events)-1]
	e.Kind = kind
	return e
}

func (r *Reader) note(in record.Line) {
	if in.Note.Kind == NoteStaged {
		in.Kind, in.Data = game.Console, []byte(in.Note.Text)
		r.base = Event{Line: r.line(in), Text: in.Data}
		r.typed()
		return
	}
	about := in.Note.Conn
	if n, err := strconv.ParseInt(in.Note.Text[strings.LastIndexByte(in.Note.Text, ' ')+1:], 10, 32); about == 0 && err == nil {
		about = game.Conn(n)
	}
	switch c := r.conns[about]; {
	case c == nil:
	case in.Note.Kind == NoteSplit:
		c.NextSplit = true
	case in.Note.Kind == NoteMerged:
		c.NextMerged = 2
	case in.Note.Kind == NoteDeaf:
		c.Deaf = true
		r.elect()
	}
}

func (r *Reader) typed() {
	if text, sent := strings.CutPrefix(r.emit(Typed).Line.Text, "/send_ais "); sent {
		r.Echo = text
	}
}

// connOf finds or opens the connection of an input. Lines on a connection that never
// opened belong to a log that begins mid-game, unless they trail its close.
func (r *Reader) connOf(in record.Line) *Conn {
	c := r.conns[in.Conn]
	if c != nil && in.Kind == game.Connect {
		r.base.Conn = c
		r.close(c, ClosedByClient)
	} else if c != nil {
		return c
	}
	speaks := in.Kind == game.Message || in.Kind == game.Reply
	switch {
	case in.Conn <= 0 || len(r.conns) >= maxConns:
		return nil
	case in.Kind == game.Connect:
		r.Gone = slices.DeleteFunc(r.Gone, func(id game.Conn) bool { return id == in.Conn })
	case !speaks || slices.Contains(r.Gone, in.Conn):
		return nil
	}
	c = &Conn{ID: in.Conn, Role: game.Joining, Midway: speaks, SpokeAt: -1}
	r.conns[c.ID], r.base.Conn = c, c
	r.emit(Opened)
	return c
}

func (r *Reader) dispatch(c *Conn, in record.Line) {
	r.base.Conn = c
	if in.Kind == game.Reply || in.Kind == game.ReplyPartial {
		r.base.Text, r.base.Padded = unpad(in.Data)
	}
	r.base.Text = r.translate(in.Kind, c, r.base.Text)
	switch in.Kind {
	case game.Message:
		r.fromClient(c)
	case game.Reply:
		r.fromServer(c)
	case game.Partial, game.ReplyPartial:
		r.emit(Scrap)
	case game.Disconnect:
		if len(in.Data) > 0 {
			c.end(ClosedByServer)
		}
		r.close(c, ClosedByClient)
	case game.Hangup:
		r.close(c, ClosedByServer)
	case game.Takeover:
		r.skipTo(c, c.Said, Adrift)
		c.search.restart(c)
	default:
	}
}

func (r *Reader) close(c *Conn, how Ending) {
	const remembered = 256
	c.end(how)
	r.resolveAll(c)
	delete(r.conns, c.ID)
	r.Gone = append(r.Gone[max(0, len(r.Gone)-remembered):], c.ID)
	r.emit(Closed).Doubt = r.doubt(c)
	if c.ID == r.Leader {
		r.elect()
	}
}

// elect makes the oldest GUI that reads its lines the leader.
func (r *Reader) elect() {
	if c := r.conns[r.Leader]; c != nil && !c.Deaf {
		return
	}
	r.Leader = 0
	for id, c := range r.conns {
		if c.Role == game.Spectating && !c.Deaf && (r.Leader == 0 || id < r.Leader) {
			r.Leader = id
		}
	}
}

func (r *Reader) fromClient(c *Conn) {
	text, line := r.base.Text, r.base.Line
	cmd := Command{Line: line, Text: line.Text, Gap: Forever, Split: c.NextSplit}
	if string(text) != line.Text {
		cmd.Text = string(text[:min(len(text), wire.MaxClientLine)])
	}
	if c.SpokeAt >= 0 {
		cmd.Gap = r.Now - c.SpokeAt
	}
	cmd.Merged = c.NextMerged == 1 || cmd.Gap <= sameWrite
	c.SpokeAt, c.NextSplit, c.NextMerged = r.Now, false, max(c.NextMerged-1, 0)
	r.parse(&cmd, text)
	if c.Role == game.Joining && c.Midway {
		r.guessRole(c, &cmd)
	}
	switch c.Role {
	case game.Spectating:
		r.request(c, &cmd)
	case game.Playing:
		r.send(c, cmd)
	default:
		r.name(c, cmd)
	}
}

// parse reads the text of a command, which is in English by now.
func (r *Reader) parse(cmd *Command, text []byte) {
	cmd.Command, _ = wire.ParseCommand(text)
	cmd.Foreign = r.style.Language != English && English.VerbOf([]byte(cmd.Line.Text)) != wire.NoVerb
	cmd.Odd = cmd.Foreign || oddlyWritten(cmd.Command, text)
}

func oddlyWritten(cmd wire.Command, text []byte) bool {
	switch {
	case len(text) == 0:
		return false
	case text[0] == ' ' || text[0] == '\t' || text[len(text)-1] == '\r':
		return true
	case cmd.Flaw != wire.NoFlaw:
		return false
	case cmd.Verb == wire.Broadcast:
		return text[len("Broadcast")] != ' '
	}
	return string(text) != cmd.String()
}

func (r *Reader) fromServer(c *Conn) {
	if c.Role != game.Spectating {
		r.base.Reply, r.base.Garbled = parseReply(r.base.Text)
	}
	if c.Role != game.Joining || !r.handshake(c) {
		if c.Role == game.Spectating {
			r.toGUI(c)
		} else {
			r.toPlayer(c)
		}
	}
	c.Greeted = true
}

func (r *Reader) toGUI(c *Conn) {
	const maxPieces = 4096
	text := r.base.Text
	r.base.Leading, r.base.Garbled, r.signs = c.ID == r.Leader, false, r.signs[:0]
	sign := r.nextSign()
	switch sign.Parse(text); {
	case sign.Tag == wire.NoTag:
		if r.base.Reply = wire.ParseReply(text); r.base.Reply.Kind == wire.ReplyWelcome && !c.Greeted {
			r.emit(Welcomed)
			return
		}
		r.emit(Unknown)
		r.resolve(c, sign)
	case sign.Exact():
		r.announce(c, sign)
	default:
		r.base.Garbled = true
		for r.signs = r.signs[:0]; len(text) > 0 && len(r.signs) < maxPieces; {
			end := seam(text)
			r.base.Text, text, sign = text[:end], text[end:], r.nextSign()
			mend(sign, r.base.Text)
			r.announce(c, sign)
		}
	}
}

func (r *Reader) nextSign() *wire.GUILine {
	r.signs = slices.Grow(r.signs, 1)[:len(r.signs)+1]
	return &r.signs[len(r.signs)-1]
}

func (r *Reader) announce(c *Conn, sign *wire.GUILine) {
	at, last := sign.At, c.PreviousTile
	follows := at.X == last.X && at.Y == last.Y+1 || at.Y == last.Y && at.X == last.X+1 ||
		at.X == last.X+1 && at.Y == 0 || at.Y == last.Y+1 && at.X == 0
	c.Listing, c.PreviousTile = sign.Tag == wire.Bct && (at == wire.Point{} || c.Listing && follows), at
	if c.Listing && r.style.Swapped && !r.searching {
		sign.At = wire.Point{X: at.Y, Y: at.X}
	}
	e := r.emit(Announced)
	e.Sign, e.Listed = sign, c.Listing
	r.resolve(c, sign)
}

// Snapshot appends the reader's state. Its form is no promise.
func (r *Reader) Snapshot(dst []byte) []byte {
	saved, out := r.state, bytes.NewBuffer(dst)
	saved.Open = r.Conns()
	if err := gob.NewEncoder(out).Encode(saved); err != nil {
		panic(err) // The state is plain data.
	}
	return out.Bytes()
}

// Restore replaces the reader's state by a snapshot.
func (r *Reader) Restore(snapshot []byte) error {
	var saved state
	if err := gob.NewDecoder(bytes.NewReader(snapshot)).Decode(&saved); err != nil {
		return err
	}
	conns := map[game.Conn]*Conn{}
	for _, c := range saved.Open {
		lacksLine := func(cmd Command) bool { return cmd.Line == nil }
		if c.Turn.Next > c.Said || c.Turn.Next < c.Said-len(c.Commands) || slices.ContainsFunc(c.Commands, lacksLine) ||
			slices.ContainsFunc(c.Names, lacksLine) || slices.ContainsFunc(c.Requests, func(q *Request) bool { return q.Line == nil }) ||
			slices.ContainsFunc(c.Complaints, func(k Complaint) bool { return k.Line == nil }) {
			return errors.New("a connection's queue is damaged")
		}
		conns[c.ID] = c
	}
	saved.Open = nil
	r.state, r.conns = saved, conns
	return nil
}
