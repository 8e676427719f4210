package rules

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// An order is a command in a player's queue.
type order struct {
	wire.Command
	left game.Time // The time that it still needs; 0 while its timer runs.
	text []byte    // A broadcast's text, or a flawed line. The buffer is reused.
}

// line returns the command as events and the state tree show it.
func (o *order) line() string {
	switch {
	case o.Flaw != wire.NoFlaw:
		return string(o.text)
	case o.Verb == wire.Broadcast:
		return "Broadcast " + string(o.text)
	}
	return o.String()
}

// clip keeps as much of a refused line as is worth showing.
func clip(line []byte) []byte { return line[:min(len(line), 200)] }

// order returns the player's order number i, from 0.
func (p *player) order(i int) *order {
	if i += p.head; i >= wire.QueueLimit {
		i -= wire.QueueLimit
	}
	return &p.orders[i]
}

// pop removes the first order, which stays readable until the next is received.
func (p *player) pop() *order {
	o := &p.orders[p.head]
	if p.head++; p.head == wire.QueueLimit {
		p.head = 0
	}
	p.queued--
	p.started = false
	return o
}

// receive queues a player's line, or ignores it if ten await an answer.
func (w *World) receive(p *player, line []byte) {
	cmd, text := wire.ParseCommand(line)
	if cmd.Flaw != wire.NoFlaw {
		text = clip(line)
	}
	if p.queued == wire.QueueLimit {
		if !w.out.Mute {
			w.reportOrder(view.CommandDropped, p, &order{Command: cmd, text: text}, view.QueueFull)
		}
		return
	}
	o := p.order(p.queued)
	p.queued++
	if o.Command, o.left, o.text = cmd, game.Time(cmd.Cost())*wire.Unit, o.text[:0]; len(text) > 0 {
		o.text = append(o.text, text...)
	}
	if !w.out.Mute {
		w.reportOrder(view.CommandReceived, p, o, view.NoReason)
	}
	if !p.started {
		w.advance(p)
	}
}

// advance starts a player's next command, after those that take no time.
func (w *World) advance(p *player) {
	for p.queued > 0 && !p.started && p.ritual == nil && !w.paused {
		o := p.order(0)
		if !w.out.Mute {
			w.reportOrder(view.CommandStarted, p, o, view.NoReason)
		}
		switch {
		case o.left == 0:
			w.finish(p)
		case o.Verb == wire.Incantation:
			w.incant(p, p.pop().left)
		default:
			if o.Verb == wire.Fork {
				w.beginFork(p)
			}
			p.started = true
			w.run(p)
		}
	}
}

var lanes = [wire.Verbs]lane{wire.Inventory: shortLane, wire.Fork: forkLane}

// run sets the timer of a command that has started.
func (w *World) run(p *player) {
	o := p.order(0)
	w.timers.set(&p.command, w.now+o.left, lanes[o.Verb])
	o.left = 0
}

// freeze makes a player a member of a ritual, and pauses its running command.
func (w *World) freeze(p *player, r *ritual) {
	p.ritual = r
	if p.started {
		p.order(0).left = max(0, p.command.due-w.now)
		w.timers.cancel(&p.command)
	}
}

// thaw resumes the paused command with the time that it had left.
func (w *World) thaw(p *player) {
	p.ritual = nil
	if p.started {
		w.run(p)
	}
}

// dropQueue forgets the commands that await an answer.
func (w *World) dropQueue(p *player) {
	w.timers.cancel(&p.command)
	for p.queued > 0 {
		w.reportOrder(view.CommandDropped, p, p.pop(), view.TakenOver)
	}
}

func (w *World) reportOrder(kind string, p *player, o *order, reason view.Reason) {
	e := w.event(kind, p, view.CommandArgs(o.Command, reason))
	e.Text = o.line()
	w.emit(e)
}
