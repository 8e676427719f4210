package observe

import (
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// The kinds of event that only an observer emits. Each is worded in its Text.
const (
	// OddLine is a server's line that was left out, wholly or in part: [connection, [Oddity]].
	OddLine = "odd-line"
	// Sighted is a player who was there before the GUI, or whose tile was unknown
	// until now. It changes who is on a tile, as Join does.
	Sighted = "sighted"
)

// Belated in Args[3] of a Refill says that the items had landed unannounced
// before the latest Take, Set or Consume on that tile.
const Belated = 1

// Outrun is the index in a Look's Args of a set of resources, one bit each: those
// that the Look showed underfoot, and whose removal the GUI has announced since.
const Outrun = 3

// Odd counts the lines that made no sense.
type Odd struct {
	Lines [oddities]int64 // By Oddity.
	Last  string          // The start of the latest, as it was sent.
}

// Total adds up the counts.
func (o Odd) Total() int64 {
	return o.Lines[UnknownLine] + o.Lines[MalformedLine] + o.Lines[UnexpectedLine]
}

// An Observer is a machine that rebuilds a game from its traffic. It is a [view.World].
type Observer struct {
	reader *traffic.Reader // Nil in the survey's own scout.
	clock
	world
	step     int64 // The number of the input being read.
	talks    map[game.Conn]*talk
	gui      game.Conn // The oldest open GUI, which orders the world; or 0.
	paced    int       // The changes of speed so far.
	paceTold bool      // The server, or its flags, gave the present f.
	eggsTold bool      // A GUI's greeting listed the eggs.
	oddLines Odd
	greeting greeting
	backlog  []item
	shove    shove
	lastPie  wire.Point  // The tile of a pie that the GUI has just sent, or Nowhere.
	handled  wire.Point  // The tile of a Take, a Set or a ritual whose bct is due, or Nowhere.
	doomed   game.Player // Whom the console has just killed.

	// The rest is no part of the state.
	survey  *Survey // Nil in the scout.
	dialect *findings
	out     *game.Output
	raw     []byte     // The line being read.
	scrap   game.Event // Stands for each event while the output is mute.
	sights  []wire.Sight
	cone    []wire.Point
}

func newObserver(survey *Survey, d *findings) *Observer {
	o := &Observer{
		clock: clock{timed: d.Timed, frequency: d.pace()}, step: -1, talks: map[game.Conn]*talk{}, paceTold: d.Frequency > 0,
		lastPie: view.Nowhere, handled: view.Nowhere, doomed: game.Nobody, shove: shove{by: game.Nobody},
		survey: survey, dialect: d,
	}
	if survey != nil {
		o.reader = traffic.NewReader(survey.header, survey.traffic)
	}
	if o.sizeTold = d.Size.Area() > 0; o.sizeTold {
		o.resize(d.Size)
	} else {
		o.resize(d.Extent)
	}
	return o
}

// Step implements [game.Machine].
func (o *Observer) Step(now game.Time, in game.Input, _ game.Dice, out *game.Output) {
	o.survey.mu.Lock()
	defer o.survey.mu.Unlock()
	o.out, o.raw = out, in.Data
	o.step++
	o.advance(now)
	o.read(o.reader.Read(lineOf(o.step, now, in)))
	for paces := o.dialect.paces; o.paced < len(paces) && paces[o.paced].step <= o.step; o.paced++ {
		o.changePace(paces[o.paced])
	}
	if len(o.backlog) > 0 {
		// Nothing more will come after the last line, so nothing waits beyond it.
		o.drain(o.step == o.dialect.last)
	}
	o.out, o.raw = nil, nil
}

func (o *Observer) changePace(p pace) {
	before, told := o.frequency, o.paceTold
	o.setPace(p.frequency, o.paused)
	if o.paceTold = true; before != p.frequency && (told || p.conn == 0) {
		o.emit(view.Speed, nil, p.frequency, before, int(p.conn))
	}
}

// Due implements [game.Machine]. An observer has no timers.
func (*Observer) Due() game.Time { return game.Never }

// Status implements [game.Machine].
func (o *Observer) Status() game.Status {
	status := game.Status{Turn: int64(o.now / wire.Unit), Over: o.over, Winner: o.winner}
	if o.timed {
		status.Rate = second
	}
	return status
}

// Client implements [game.Machine].
func (o *Observer) Client(conn game.Conn) game.Client {
	t := o.talks[conn]
	if t == nil {
		return game.Client{Player: game.Nobody}
	}
	client := game.Client{Role: t.Role, Player: game.Nobody, Waiting: t.Turn.Frozen || len(t.Names) > 0 || t.first() != nil}
	if t.Role == game.Playing {
		client.Player, client.Team = t.seat.Player, o.teamOf(t)
	}
	return client
}

// Dialect returns what the survey had settled when the observer was made.
func (o *Observer) Dialect() Dialect { return o.dialect.Dialect }

// Odd counts the lines so far that made no sense.
func (o *Observer) Odd() Odd { return o.oddLines }

// typed takes a line of the server's console, which may change what no GUI is told of.
func (o *Observer) typed(line []byte) {
	o.emit(view.Console, nil, 0).Text = string(line)
	switch command, n := consoleCommand(line); command {
	case "/kill":
		o.doomed = game.Player(n)
	case "/pause":
		o.setPace(o.frequency, !o.paused)
	}
}

// consoleCommand returns the command of a console's line, and its first number or -1.
func consoleCommand(line []byte) (command string, n int) {
	word, rest := wire.Word(wire.Trim(line))
	first, _ := wire.Word(rest)
	if n, ok := wire.Number(first); ok {
		return string(word), n
	}
	return string(word), -1
}

// link joins a connection to its player, once both have been seen.
func (o *Observer) link(t *talk) {
	if p := o.player(t.seat.Player); p != nil && (p.since == t.seat.Since-1 || p.since < 0) {
		p.Conn = t.ID
	}
}

func (o *Observer) talkOf(p *player) *talk {
	if p == nil || p.Conn == 0 {
		return nil
	}
	if t := o.talks[p.Conn]; t != nil && t.Role == game.Playing {
		return t
	}
	return nil
}

func (o *Observer) playerOf(t *talk) *player {
	if p := o.player(t.seat.Player); p != nil && p.Conn == t.ID {
		return p
	}
	return nil
}

func (o *Observer) teamOf(t *talk) string {
	if p := o.playerOf(t); p != nil && p.Team != view.Unknown {
		return o.teams[p.Team]
	}
	return t.Team
}

// emit reports what a player did, or nobody if p is nil. The event may be
// amended until the next is emitted.
func (o *Observer) emit(kind string, p *player, args ...int) *game.Event {
	if o.out.Mute {
		return &o.scrap
	}
	e := game.Event{Kind: kind, Player: game.Nobody, Other: game.Nobody, Mark: view.MarkOf(kind)}
	if p != nil {
		e.Player, e.Team, e.Place = p.ID, o.teamName(p.Team), view.PlaceOf(p.At)
	}
	for i, arg := range args {
		e.Args[i] = int32(arg)
	}
	o.out.Emit(e)
	return &o.out.Events[len(o.out.Events)-1]
}

func (o *Observer) sighted(p *player) {
	if e := o.emit(Sighted, p); !o.out.Mute {
		e.Text = fmt.Sprintf("#%d at (%d,%d)", p.ID, p.At.X, p.At.Y)
	}
}

func (o *Observer) odd(t *talk, how Oddity, line []byte) {
	const longest = 200
	o.oddLines.Lines[how]++
	o.oddLines.Last = string(line[:min(len(line), longest)])
	e := o.emit(OddLine, nil, int(t.ID), int(how))
	if e.Text = how.String() + ": " + o.oddLines.Last; t.Role == game.Playing {
		e.Player, e.Team = t.seat.Player, o.teamOf(t)
	}
}

// State implements [game.Machine]. It is the tree of [view.Tree], and
//
//	observer.{unknown_lines, malformed_lines, unexpected_lines, last_odd_line}
//	observer.dialect.{language, north_up, no_sibur, announces_refills, ...}
func (o *Observer) State() game.Node {
	return &root{Node: view.Tree(o), o: o, extra: game.Tree(o.remarks)}
}

type remarks struct {
	Unknown    int64   `state:"unknown_lines"`
	Malformed  int64   `state:"malformed_lines"`
	Unexpected int64   `state:"unexpected_lines"`
	Last       *string `state:"last_odd_line"`
	Dialect    struct {
		Language    string `state:"language"`
		NorthUp     Told   `state:"north_up"`
		NoSibur     Told   `state:"no_sibur"`
		PicNewLevel Told   `state:"pic_gives_new_level"`
		CallerFirst Told   `state:"pic_names_caller_first"`
		Moves       Told   `state:"announces_moves"`
		Takes       Told   `state:"announces_takes"`
		Pushes      Told   `state:"announces_pushes"`
		Meals       Told   `state:"announces_meals"`
		Refills     Told   `state:"announces_refills"`
	} `state:"dialect"`
}

// StateValue shows the answer in a state tree.
func (t Told) StateValue() game.Value {
	if t == Untold {
		return game.Value{Kind: game.Unknown}
	}
	return game.Bool(t == Yes)
}

func (o *Observer) remarks() *remarks {
	lines, d := o.oddLines.Lines, o.dialect
	r := &remarks{Unknown: lines[UnknownLine], Malformed: lines[MalformedLine], Unexpected: lines[UnexpectedLine]}
	if o.oddLines.Total() > 0 {
		r.Last = &o.oddLines.Last
	}
	to := &r.Dialect
	to.Language = d.Language.String()
	to.NorthUp, to.NoSibur, to.PicNewLevel, to.CallerFirst = d.NorthUp, d.NoSibur, d.PicNewLevel, d.CallerFirst
	to.Moves, to.Takes, to.Pushes, to.Meals, to.Refills = d.Moves, d.Takes, d.Pushes, d.Meals, d.Refills
	return r
}

// root adds the observer's own branch to the world's tree.
type root struct {
	game.Node
	o     *Observer
	extra game.Node
}

func (r *root) Keys() []string { return append(slices.Clip(r.Node.Keys()), "observer") }

func (r *root) Child(key string) game.Node {
	switch key {
	case "observer":
		return r.extra
	case "width", "height":
		return game.Tree(func() game.Value {
			if !r.o.sizeTold {
				return game.Value{Kind: game.Unknown}
			}
			return r.Node.Child(key).Value()
		})
	}
	return r.Node.Child(key)
}
