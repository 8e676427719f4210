package rules

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zerozeroseven/wire"
)

func (w *World) openWindow(dice game.Dice, out *game.Output) {
	w.round++
	w.tell(out, w.protocol.options)
	w.hub.Announce(out, notice(EventRound, game.Routine, "round %d opens", w.round))
	for _, p := range w.players {
		if p.bot && p.alive() {
			others := slices.DeleteFunc(w.living(), func(id game.Player) bool { return id == p.ID })
			w.choose(p, order{choice: p.Random(others, dice), final: true}, out)
		}
	}
}

// choose notes a choice, legal or not. Between windows it counts for the next.
func (w *World) choose(p *player, o order, out *game.Output) {
	switch {
	case !p.alive() || w.phase >= ending:
	case w.phase < counting:
		w.protocol.complain(p.conn, "the game has not started", out)
	case p.final:
		w.protocol.complain(p.conn, "your choice was final", out)
	default:
		p.choice, p.final = o.choice, o.final
		e := p.event(EventChoose, "chose to "+w.phrase(o.choice))
		if w.phase != choosing {
			e.Args[0], e.Text = 1, e.Text+", between windows, so for the next round"
		}
		w.protocol.confirm(p, out)
		w.hub.AnnounceTo(out, e, p.ID)
	}
}

func (w *World) phrase(c wire.Choice) string {
	if c.Action != wire.Fire {
		return c.Action.String()
	}
	if target := w.player(c.Target); target != nil {
		return "fire at " + target.label()
	}
	return fmt.Sprint("fire at #", c.Target)
}

// resolve makes all actions happen together, and removes the dead afterwards.
func (w *World) resolve(out *game.Output) {
	for _, p := range w.players {
		if p.Did = (wire.Choice{}); p.alive() {
			p.Did = w.settle(p, out)
			p.Hand = p.After(p.Did.Action)
		}
		p.choice, p.final = wire.Choice{}, false
	}
	killers := map[*player][]*player{}
	for _, p := range w.players {
		switch p.Did.Action {
		case wire.Load:
			w.hub.Announce(out, p.event(EventLoad, "loaded"))
		case wire.Shield:
			w.hub.Announce(out, p.event(EventShield, fmt.Sprintf("shielded, with %d left", p.Shields)))
		case wire.Fire:
			if target := w.player(p.Did.Target); w.shoot(p, target, out) == Killed {
				killers[target] = append(killers[target], p)
			}
		case wire.None:
		}
	}
	for _, p := range w.players {
		if killers[p] != nil {
			w.kill(p, killers[p], out)
		}
	}
	w.tell(out, w.protocol.report)
}

// settle returns what a player does: their choice if it is legal, else a load.
// Only they learn that it was not their choice.
func (w *World) settle(p *player, out *game.Output) wire.Choice {
	c := p.choice
	var reason Lapse
	switch target := w.player(c.Target); {
	case c.Action == wire.None && p.conn == 0:
		reason = Absent
	case c.Action == wire.None:
		reason = Silent
	case c.Action == wire.Shield && !p.Allows(wire.Shield):
		reason = NoShields
	case c.Action != wire.Fire:
		return c
	case !p.Allows(wire.Fire):
		reason = EmptyGun
	case target == nil || target == p:
		reason = BadTarget
	case !target.alive():
		reason = DeadTarget
	default:
		return c
	}
	e := p.event(EventLapse, lapses[reason].words+", which counts as a load")
	if e.Args[0] = int32(reason); c.Action != wire.None {
		e.Mark, e.Text = game.Setback, fmt.Sprintf("%s chose to %s, which became a load: %s", p.label(), w.phrase(c), lapses[reason].words)
	}
	if reason == DeadTarget {
		e.Other = c.Target
	}
	w.hub.AnnounceTo(out, e, p.ID)
	return wire.Choice{Action: wire.Load}
}

// shoot judges one shot on its own.
func (w *World) shoot(p, target *player, out *game.Output) Outcome {
	outcome, words := Killed, "and hit"
	switch target.Did {
	case wire.Choice{Action: wire.Shield}:
		outcome, words = Blocked, "who shielded"
	case wire.Choice{Action: wire.Fire, Target: p.ID}:
		outcome, words = Mutual, "who fired back"
	}
	e := p.event(EventFire, fmt.Sprintf("fired at %s, %s", target.label(), words))
	e.Other, e.Args[0] = target.ID, int32(outcome)
	w.hub.Announce(out, e)
	return outcome
}

func (w *World) kill(p *player, killers []*player, out *game.Output) {
	p.Died = w.round
	labels := make([]string, len(killers))
	for i, killer := range killers {
		labels[i] = killer.label()
	}
	doing := "loading"
	if p.Did.Action == wire.Fire {
		doing = "firing at " + w.player(p.Did.Target).label()
	}
	e := p.event(EventDeath, fmt.Sprintf("was shot by %s while %s", strings.Join(labels, " and "), doing))
	e.Other, e.Mark, e.Args[0] = killers[0].ID, game.Setback, int32(p.Did.Action)
	w.hub.Announce(out, e)
}

func (w *World) finish(out *game.Output) {
	e := notice(EventEnd, game.Notable, "nobody wins: the last players shot each other")
	if p := w.winner(); p != nil {
		e = p.event(EventEnd, "wins")
		e.Mark = game.Notable
	} else if left := len(w.living()); left > 0 {
		e.Text = fmt.Sprintf("the %d survivors draw after round %d", left, w.round)
	}
	for _, p := range w.players {
		p.choice, p.final = wire.Choice{}, false
	}
	w.tell(out, w.protocol.end)
	w.hub.Announce(out, e)
}
