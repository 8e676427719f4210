package observe

import (
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// A Pairing matches one connection's replies with its commands, in a journal or
// a capture. It implements inspect.Pairing. It hides from the reader of traffic the
// lines that would mislead it, where the events of their step say what they are.
type Pairing struct {
	survey  *traffic.Survey
	player  game.Player
	call    int64 // The step of the Incantation whose ritual is under way, or -1.
	drawnIn bool  // The player is in another's ritual.
}

// NewPairing begins to follow a connection.
func NewPairing() *Pairing {
	return &Pairing{survey: traffic.NewSurvey(record.Header{Untimed: true}), player: game.Nobody, call: -1}
}

func (p *Pairing) see(kind game.InputKind, msg []byte, step *replay.Step) []traffic.Event {
	return p.survey.See(lineOf(step.Number, 0, game.Input{Kind: kind, Conn: 1, Data: msg}))
}

// Asked is told of a client's line.
func (p *Pairing) Asked(msg []byte, step *replay.Step) {
	for _, e := range step.Output.Events {
		switch e.Kind {
		case view.CommandReceived, view.Join:
			p.player = e.Player
		case view.CommandDropped:
			if view.ReasonOf(e) == view.QueueFull {
				return
			}
		}
	}
	p.see(game.Message, msg, step)
}

// Told is told of a server's line, and returns the step of the command that it answers.
func (p *Pairing) Told(msg []byte, step *replay.Step) (command int64, ok bool) {
	switch form := wire.ParseReply(msg).Kind; {
	case p.drawnIn && (form == wire.ReplyKO || form == wire.ReplyLevel):
		p.drawnIn = false
		return -1, false
	case form == wire.ReplyUnderway && slices.ContainsFunc(step.Output.Events, func(e game.Event) bool {
		return e.Kind == view.RitualMember && e.Player == p.player && e.Other != p.player
	}):
		p.drawnIn = true
		return -1, false
	}
	command = -1
	for _, e := range p.see(game.Reply, msg, step) {
		switch {
		case e.Kind == traffic.Sized && e.Conn.Hello != nil:
			command = e.Conn.Hello.Step
		case e.Kind == traffic.Began:
			p.call = command
		case e.Kind == traffic.Ended:
			command, p.call = max(command, p.call), -1
		case e.Command != nil && (e.Kind == traffic.Answered || e.Kind == traffic.Admitted || e.Kind == traffic.Refused):
			command = e.Command.Line.Step
		}
	}
	return command, command >= 0
}
