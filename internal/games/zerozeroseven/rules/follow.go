package rules

import (
	"bytes"
	"slices"
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zerozeroseven/wire"
	"example.com/rewind/internal/spectate"
)

// A Peer is what a follower remembers about one connection.
type Peer struct {
	Spoken   bool              // The server has sent something, so the wire is known.
	Original *wire.Translation // Nil on our wire.
	Me       game.Player
	Report   int // The round whose report is arriving.
}

// A follower rebuilds a world from the players' own messages, on either wire. Every
// player is told every action, and the first to be told moves the world on.
type follower struct{ *World }

// NewFollower returns a follower that has seen nothing.
func NewFollower() spectate.Follower[Peer] {
	return follower{New(Settings{Players: wire.MaxPlayers, Rounds: maxRounds})}
}

func (follower) Private(kind string) bool { return kind == EventChoose || kind == EventLapse }

func (f follower) Follow(peer *Peer, in game.Input, out *game.Output) {
	switch p := f.playerOn(in.Conn); {
	case in.Kind == game.Reply:
		if !peer.Spoken && !bytes.HasPrefix(in.Data, []byte(wire.Welcome)) {
			peer.Original = new(wire.Translation)
		}
		if peer.Spoken = true; peer.Original == nil {
			f.hear(peer, in.Conn, in.Data, out)
			return
		}
		for _, line := range peer.Original.Hear(in.Data) {
			f.hear(peer, in.Conn, []byte(line), out)
		}
	case p == nil:
	case in.Kind == game.Disconnect || in.Kind == game.Hangup:
		f.leave(in.Conn, out)
	case in.Kind != game.Message || len(in.Data) == 0:
	case peer.Original != nil:
		if peer.Original.Stage != "" {
			f.choose(p, order{choice: peer.Original.Choice(in.Data)}, out)
		}
	default:
		if o := f.protocol.order(f.World, p, in.Data); o.choice.Action != wire.None {
			f.choose(p, o, out)
		}
	}
}

func (f follower) hear(peer *Peer, conn game.Conn, line []byte, out *game.Output) {
	words := append(wire.Words(line), "", "")
	n, _ := strconv.ParseUint(words[1], 10, 16) // Anything else is 0, which is no player and no round.
	p := f.player(game.Player(n))
	switch word := words[0]; {
	case word == wire.You:
		peer.Me = game.Player(n)
	case word == wire.Error && peer.Original != nil:
		out.Emit(notice("malformed", game.Routine, "%s", line[len(word)+1:]))
	case word == wire.Seat && f.phase == lobby:
		f.seated(peer, conn, line, out)
	case word == wire.Left && f.phase == lobby && p != nil && p.conn == spectate.Elsewhere:
		f.players = slices.DeleteFunc(f.players, func(other *player) bool { return other == p })
		out.Emit(p.event(EventLeave, "hung up"))
	case word == wire.Start && f.phase == lobby:
		f.phase = pausing
		f.advance(0, nil, out)
	case f.phase >= ending:
	case word == wire.Round && int(n) > f.round && n <= maxRounds:
		f.phase, f.round = choosing, int(n)-1
		f.openWindow(nil, out)
	case word == wire.Seven:
		peer.Report = int(n)
	case word == wire.Over && f.phase != lobby:
		f.phase = ending
		f.finish(out)
	case peer.Report != f.round || f.phase != choosing:
	case word == wire.Did && p != nil:
		if did, ok := wire.ParseChoice(words[2 : len(words)-2]); ok {
			f.correct(p, did, peer.Original != nil)
		}
	case word == wire.Alive:
		f.phase = showing
		f.resolve(out)
	}
}

func (f follower) seated(peer *Peer, conn game.Conn, line []byte, out *game.Output) {
	var table wire.Table
	if table.Hear(line); len(table.Players) == 0 {
		return
	}
	told := table.Players[0]
	p := f.player(told.ID)
	if p == nil {
		p = &player{Rival: wire.Rival{ID: told.ID, Name: spectate.Name(told.Name), Hand: wire.Fresh}, conn: spectate.Elsewhere}
		f.players = append(f.players, p)
		out.Emit(p.event(EventJoin, "joined"))
	}
	if p.ID == peer.Me {
		p.conn = conn
	}
	if told.Ready && !p.Ready {
		p.Ready = true
		out.Emit(p.event(EventReady, "is ready"))
	}
}

// correct makes a player's choice agree with the report. The choice that the capture
// shows stays if it explains the report, as an illegal shot explains a load. On the
// original's wire, sending nothing is the only way to choose a load.
func (f follower) correct(p *player, did wire.Choice, original bool) {
	unseen := p.conn == spectate.Elsewhere || original && p.choice.Action == wire.None
	if unseen || f.settle(p, &game.Output{Mute: true}) != did {
		p.choice = did
	}
}
