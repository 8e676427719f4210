package rules

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/snap"
	"example.com/rewind/internal/spectate"
)

// maxPending is how many bytes a peer keeps of commands, and of notices.
const maxPending = 256 << 10

// A Peer is what a follower remembers about one connection.
type Peer struct {
	Seat    int
	Asked   []byte    // The commands that have no answer yet, each with its newline.
	Heard   []byte    // The notices and the position, until the line that completes them.
	Open    int       // The turn that the player was given and has not ended, or 0.
	Timeout game.Time // The time that it had for that turn.
}

// A follower rebuilds a world from the players' own lines. It knows what these
// players know together, and no more. Its world always has room for the most seats.
type follower struct {
	*World

	pooled [wire.MaxSeats + 1]bool // The seats whose position is known.
	fought [wire.Sectors]int       // The turn of the last battle, of which every side is told.
}

// NewFollower returns a follower that has seen nothing.
func NewFollower() spectate.Follower[Peer] {
	f := &follower{World: New(Settings{Seats: wire.MaxSeats, Turns: maxTurns})}
	f.settings.Seats, f.phase = 0, lobby
	return f
}

func (f *follower) State() game.Node {
	return sight{World: f.World, viewer: spectate.Public, pooled: &f.pooled}.tree()
}

// Scores has no teams unless the planets of every player are known.
func (f *follower) Scores() game.Scoreboard {
	if f.find(func(p *player) bool { return p.name != "" && !p.out && !f.pooled[p.id] }) != nil {
		return game.Scoreboard{}
	}
	return f.World.Scores()
}

func (*follower) Private(kind string) bool {
	return !slices.Contains([]string{EventJoin, EventLeave, EventStart, EventEnded, EventTimeout, EventOut, EventEnd}, kind)
}

func (f *follower) Follow(peer *Peer, in game.Input, out *game.Output) {
	s := step{World: f.World, out: out}
	switch l := wire.ParseLine(string(in.Data)); {
	case in.Kind == game.Disconnect || in.Kind == game.Hangup:
		s.leave(in.Conn)
	case len(l) == 0:
	case in.Kind == game.Message && l[0] != spectate.Request && l[0] != wire.Quit:
		peer.Asked = appendLine(peer.Asked, in.Data)
	case in.Kind != game.Reply || spectate.IsStream(in.Data):
	case l[0] == wire.Welcome:
		var chart wire.Chart
		chart.Hear(in.Data)
		f.settings.Seats, f.settings.Options = chart.Seats, chart.Options
	case l[0] == wire.Error:
		peer.answered()
	case l[0] == wire.You && l.Seat(1) != 0:
		if peer.Seat == 0 {
			peer.answered()
		}
		peer.Seat, peer.Open, f.players[l.Seat(1)-1].conn = l.Seat(1), 0, in.Conn
	case peer.Seat >= 1 && peer.Seat <= wire.MaxSeats:
		f.hear(s, &f.players[peer.Seat-1], peer, l, in.Data)
	}
}

func appendLine(lines, line []byte) []byte {
	if len(lines)+len(line) > maxPending {
		return lines
	}
	return append(append(lines, line...), '\n')
}

// answered removes and returns the oldest command that had no answer.
func (p *Peer) answered() wire.Line {
	command, rest, _ := bytes.Cut(p.Asked, []byte("\n"))
	p.Asked = rest
	return wire.ParseLine(string(command))
}

func (f *follower) hear(s step, p *player, peer *Peer, l wire.Line, text []byte) {
	switch l[0] {
	case wire.Player, wire.Left:
		if l.Seat(1) != 0 {
			f.roster(s, &f.players[l.Seat(1)-1], l)
		}
	case wire.Refused:
		s.announceRefusal(p, peer.answered(), &refusal{l.Word(1), l.Rest(2)})
	case wire.OK:
		f.accepted(s, p, peer, l.Rest(1))
	case wire.Turn, wire.Over:
		f.turnBegins(s, p, peer, l)
	case wire.Truth:
	default:
		peer.Heard = appendLine(peer.Heard, text)
	}
}

// roster applies news of a seat, which every player is sent.
func (f *follower) roster(s step, p *player, l wire.Line) {
	switch absent := l[0] == wire.Left || l.Word(3) == "absent"; {
	case absent && p.conn == spectate.Elsewhere && f.phase != over:
		s.out.Emit(p.event(EventLeave, wire.Nowhere, "left"))
		if p.conn = 0; l[0] == wire.Left {
			p.name = ""
		}
	case l[0] == wire.Left:
	case p.name == "":
		if p.name = spectate.Name(l.Rest(4)); !absent {
			p.conn = cmp.Or(p.conn, spectate.Elsewhere)
		}
		s.out.Emit(p.event(EventJoin, wire.Nowhere, "joined"))
	case l.Word(3) == "present":
		p.conn = cmp.Or(p.conn, spectate.Elsewhere)
	}
	if symbol := l.Word(2); len(symbol) == 1 && symbol[0] > ' ' && symbol[0] <= '~' {
		p.symbol = symbol[0]
	}
}

// accepted carries out the command that the server has just accepted.
func (f *follower) accepted(s step, p *player, peer *Peer, done string) {
	switch l := peer.answered(); l.Word(0) {
	case wire.Move:
		kind, _ := wire.ParseKind(l.Word(6))
		if from, to, n := l.At(1), l.At(3), l.Int(5); from != wire.Nowhere && to != wire.Nowhere && n > 0 && n <= mostShips-p.sent[to][kind] {
			s.launch(p, from, to, kind, n)
		}
	case wire.End:
		p.ended, peer.Open = true, 0
		s.out.Emit(p.event(EventEnded, wire.Nowhere, "ended the turn"))
	case wire.Auto, wire.Build, wire.Produce:
		s.out.Emit(p.event(EventPlan, l.At(1), done))
	case wire.Look:
		f.readPosition(p, peer)
	}
}

// turnBegins applies the notices and the position that came before a turn or over line.
func (f *follower) turnBegins(s step, p *player, peer *Peer, l wire.Line) {
	if f.phase == lobby {
		s.start()
	}
	turn := min(max(l.Int(1), 0), maxTurns+1)
	if peer.Open != 0 && turn > peer.Open && peer.Timeout > 0 {
		s.announceTimeout(p, peer.Open, peer.Timeout)
	}
	if turn > f.turn {
		f.turn = turn
		f.forgetAbsent()
	}
	p.ended = false
	for _, notice := range f.readPosition(p, peer) {
		f.notice(s, p, notice, turn)
	}
	if peer.Open, peer.Timeout = turn, game.Time(l.Int(2)); p.out || l[0] == wire.Over {
		peer.Open = 0
	}
	if l[0] == wire.Over && f.phase != over {
		for i := 2; i < len(l); i++ {
			if seat := l.Seat(i); seat != 0 {
				f.players[seat-1].won = true
			}
		}
		s.finish()
	}
}

// forgetAbsent drops what only players who have left the capture knew, since it is out of date.
func (f *follower) forgetAbsent() {
	for i := range f.players {
		if p := &f.players[i]; p.conn == 0 || p.conn == spectate.Elsewhere {
			f.pooled[p.id], p.ended = false, false
			clear(p.knows[:])
		}
	}
}

// readPosition puts a player's position in the world, and returns the notices before it.
func (f *follower) readPosition(p *player, peer *Peer) (notices []wire.Line) {
	var chart wire.Chart
	whole := false
	for text := range bytes.Lines(peer.Heard) {
		l := chart.Hear(bytes.TrimSuffix(text, []byte("\n")))
		if whole = whole || l.Word(0) == wire.Position; !whole {
			notices = append(notices, l)
		}
	}
	if peer.Heard = nil; !whole {
		return notices
	}
	f.pooled[p.id] = true
	p.home, p.treasury, p.sent = chart.Home, min(max(chart.Treasury, 0), mostCredits), chart.Sent
	for at := range wire.Sector(wire.Sectors) {
		f.readSector(p, at, &chart.Holdings)
	}
	return notices
}

func (f *follower) readSector(p *player, at wire.Sector, h *wire.Holdings) {
	here := &f.sectors[at]
	if h.Fleets[at].Total() > 0 {
		here.holder, here.ships = p.id, h.Fleets[at]
	} else if here.holder == p.id {
		here.holder, here.ships = 0, wire.Fleet{}
	}
	switch p.knows[at] = explored; h.Map[at] {
	case wire.Unexplored:
		p.knows[at] = unexplored
	case wire.Tied:
		p.knows[at] = tied
	case wire.Void:
	default:
		if planet := h.Planets[at]; planet != nil {
			here.Planet = *planet
			here.Stock, here.Ore = min(max(here.Stock, 0), mostCredits), min(max(here.Ore, 0), mostShips)
		}
		// Any income marks a planet. It is shown only if the owner's position is known.
		here.owner, here.Income = game.Player(h.Owner(at)), min(max(here.Income, 1), mostIncome)
	}
}

// notice turns a notice into the event that the rules emitted.
func (f *follower) notice(s step, p *player, l wire.Line, turn int) {
	switch at := l.At(1); {
	case l.Word(0) == wire.Out && l.Seat(1) != 0:
		// A player in the capture is put out by their own notice, which follows their losses.
		if gone := &f.players[l.Seat(1)-1]; !gone.out && (gone == p || !f.pooled[gone.id]) {
			s.putOut(gone)
		}
	case at == wire.Nowhere:
	case l[0] == wire.Built:
		kind, _ := wire.ParseKind(l.Word(4))
		s.announceBuild(p, at, kind, l.Int(3))
	case l[0] == wire.Gained:
		s.announceGain(p, at, l.Int(3))
	case l[0] == wire.Lost && f.sectors[at].owner != 0:
		s.announceLoss(p, f.player(f.sectors[at].owner), at)
	case l[0] == wire.Bonus:
		s.out.Emit(p.event(EventBonus, at, fmt.Sprintf("found %d at %v", l.Int(3), at)))
	case l[0] == wire.Battle && f.fought[at] != turn:
		f.fought[at] = turn
		f.battle(s, at, l)
	}
}

func (f *follower) battle(s step, at wire.Sector, l wire.Line) {
	var sides []*side
	var winner *side
	for i := 4; i+1 < len(l) && l.Seat(i) != 0 && len(sides) < wire.MaxSeats; i += 2 {
		fighter := f.players[l.Seat(i)-1] // A copy: the positions tell what each player learns.
		if sides = append(sides, &side{player: &fighter, brought: l.Int(i + 1)}); l.Seat(i) == l.Seat(3) {
			winner = sides[len(sides)-1]
		}
	}
	s.report(at, sides, winner)
}

func (f *follower) Snapshot(dst []byte) []byte {
	dst = snap.Int(dst, f.settings.Seats)
	for _, on := range f.settings.Each() {
		dst = snap.Bool(dst, *on)
	}
	for _, on := range f.pooled {
		dst = snap.Bool(dst, on)
	}
	for _, turn := range f.fought {
		dst = snap.Int(dst, turn)
	}
	return f.World.Snapshot(dst)
}

func (f *follower) Restore(snapshot []byte) error {
	r := snap.NewReader(snapshot)
	f.settings.Seats = r.Range(0, wire.MaxSeats)
	for _, on := range f.settings.Each() {
		*on = r.Bool()
	}
	for seat := range f.pooled {
		f.pooled[seat] = r.Bool()
	}
	for at := range f.fought {
		f.fought[at] = r.Int()
	}
	f.read(r)
	if err := r.Done(); err != nil {
		return fmt.Errorf("restoring a captured game of Gal4Xy: %w", err)
	}
	return nil
}
