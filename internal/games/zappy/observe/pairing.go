package observe

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/replay"
)

// A Pairing matches one connection's replies with its commands, in a journal or
// a capture. It implements inspect.Pairing.
type Pairing struct {
	deaf
	traffic
	player  game.Player
	command int64 // The step of the command that the present line answers, or -1.
	call    int64 // That of the Incantation whose ritual is under way, or -1.
	events  []game.Event
}

// NewPairing begins to follow a connection.
func NewPairing() *Pairing {
	return &Pairing{traffic: newTraffic(false, defaultFrequency), player: game.Nobody, call: -1}
}

const pairedConn = 1

// Asked is told of a client's line.
func (p *Pairing) Asked(msg []byte, step *replay.Step) {
	p.step = step.Number
	for _, e := range step.Output.Events {
		if e.Kind == view.CommandReceived || e.Kind == view.Join {
			p.player = e.Player
		}
	}
	p.read(game.Input{Kind: game.Message, Conn: pairedConn, Data: msg}, p)
}

// Told is told of a server's line, and returns the step of the command that it answers.
func (p *Pairing) Told(msg []byte, step *replay.Step) (command int64, ok bool) {
	p.command, p.events = -1, step.Output.Events
	if t := p.talks[pairedConn]; t != nil && t.role == game.Joining && len(t.queue) > 0 && string(msg) != wire.Welcome {
		p.command = t.queue[0].step
	}
	p.read(game.Input{Kind: game.Reply, Conn: pairedConn, Data: msg}, p)
	return p.command, p.command >= 0
}

func (p *Pairing) answered(_ *talk, o *order, _ wire.Reply, _ []byte) { p.command = o.step }

func (p *Pairing) told(t *talk, reply wire.Reply) {
	switch reply.Kind {
	case wire.ReplySize:
		p.command = t.named
	case wire.ReplyUnderway:
		if p.call = -1; len(t.queue) > 0 && t.queue[0].called {
			// A journal's step says whose ritual it is.
			t.queue[0].kept = slices.ContainsFunc(p.events, func(e game.Event) bool {
				return e.Kind == view.RitualMember && e.Player == p.player && e.Other != p.player
			})
			if !t.queue[0].kept {
				p.call = t.queue[0].step
			}
			if slices.ContainsFunc(p.events, func(e game.Event) bool { return e.Kind == view.RitualStart && e.Player == p.player }) {
				t.queue = slices.Delete(t.queue, 0, 1)
			}
		}
		p.command = p.call
	case wire.ReplyLevel, wire.ReplyKO:
		p.command, p.call = p.call, -1
	default:
	}
}
