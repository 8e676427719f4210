package traffic

import "example.com/rewind/internal/games/zappy/wire"

// A weighing prices each way to read one reply.
type weighing struct {
	*search
	c           *Conn
	form        wire.ReplyKind
	now         Micros
	index       int64
	short, long float64 // The time units that may apply, in microseconds, or 0 if times say nothing.
	obvious     move
}

func (w *weighing) expand(g guess) {
	w.obvious, g.before = w.c.obvious(&g.Turn, w.form), g.Turn
	w.answer(g)
	w.ritual(g)
	if w.c.Said > g.Next+1 && len(g.Jumped) < maxJumped {
		w.jump(g)
	}
	switch {
	case w.c.Midway && g.Next == 0 && (w.c.Said == 0 || w.c.Heard < wire.QueueLimit+2):
		w.offer(g, costRare*min(w.c.Said, 1), move{kind: moveStray}) // Its command came before the log began.
	case w.form == wire.ReplyKO:
		w.offer(g, costStrayKO, move{kind: moveStray})
	default:
		w.offer(g, costStray, move{kind: moveStray})
	}
}

// offer adds a guess, unless a cheaper one has reached the same state.
func (w *weighing) offer(g guess, cost int, m move) {
	g.cost, g.last, g.unusual = g.cost+cost, m, m != w.obvious
	g.apply(m, w.form)
	for i := range w.fresh {
		if twin := &w.fresh[i]; twin.Next == g.Next && twin.Frozen == g.Frozen && len(twin.Jumped) == len(g.Jumped) {
			if g.cost < twin.cost {
				*twin, g = g, *twin
			}
			twin.absorb(&g, w.index)
			return
		}
	}
	w.fresh = append(w.fresh, g)
}

// answer tries the reply as the answer to the next command, or to a later one if those between got none.
func (w *weighing) answer(g guess) {
	const near = 3
	firm := g.Next // The first command that cannot have been dropped.
	for firm < w.c.Said && droppable(w.c, w.c.command(firm)) {
		firm++
	}
	lost := 0
	for serial := g.Next; serial < w.c.Said && serial <= firm+maxJumped && lost <= maxSpread; serial++ {
		if serial > g.Next+2*wire.QueueLimit && serial < firm-near {
			serial = firm - near
		}
		if serial > firm && g.open(serial-1) {
			lost += w.lossCost(serial-1, lost == 0)
		}
		if cmd, next := w.c.command(serial), g; g.open(serial) && (w.form != wire.ReplyLevel || cmd.Verb == wire.Incantation) {
			if next.free = w.now; w.form == wire.ReplyUnderway {
				next.frozenAt = w.now
			}
			w.offer(next, lost+w.formCost(cmd)+w.timeCost(&g, cmd), move{moveAnswer, int32(serial)})
		}
	}
}

// lossCost is the cost of a command getting no answer. Those of one burst are lost by one fault.
func (w *weighing) lossCost(serial int, first bool) int {
	switch cmd := w.c.command(serial); {
	case !first && cmd.Gap < 300*Millisecond:
		return serial % 2
	case !cmd.Runnable():
		return costRefusal
	}
	return costLost
}

func (w *weighing) formCost(cmd *Command) int {
	ahead := w.c.Heard - cmd.Heard
	switch fits := cmd.Fits(w.form); {
	case w.form == wire.ReplyKO && cmd.MayFail():
		return 0
	case w.form == wire.ReplyKO && ahead >= wire.QueueLimit:
		return costDialect
	case w.form == wire.ReplyKO, w.form == wire.ReplyOther, !cmd.Runnable() && (fits || cmd.Verb == wire.NoVerb):
		return costRefusal
	case fits && ahead > wire.QueueLimit:
		return costDialect
	case fits && ahead == wire.QueueLimit:
		return costRare
	case fits:
		return 0
	case w.form == wire.ReplyLevel:
		return costFault
	}
	return costMisfit
}

// timeCost weighs whether the reply comes at a likely time for that command.
func (w *weighing) timeCost(g *guess, cmd *Command) int {
	switch {
	case g.Frozen && w.form == wire.ReplyKO && w.long > 0 && !w.midRitual(g):
		return costFault
	case g.Frozen:
		return costDialect
	case w.long == 0:
		return 0
	}
	cost := float64(cmd.Cost())
	if w.form == wire.ReplyUnderway {
		cost = 0
	}
	if w.form != wire.ReplyKO && !cmd.Odd && w.now-cmd.Line.At < Micros(cost*w.short/2)-2*Millisecond {
		return costHasty
	}
	switch late := w.now - max(cmd.Line.At, g.free) - Micros(2*cost*w.long); {
	case late > Second:
		return costRefusal
	case late > 300*Millisecond:
		return costLate
	}
	return 0
}

// midRitual reports whether the player's ritual should still be running.
func (w *weighing) midRitual(g *guess) bool {
	return float64(w.now-g.frozenAt) < 0.9*w.short*wire.RitualUnits-float64(50*Millisecond)
}

// ritual tries the reply as news of a ritual.
func (w *weighing) ritual(g guess) {
	switch {
	case w.form == wire.ReplyUnderway:
		g.frozenAt = w.now
		w.offer(g, costRare, move{kind: moveBegin})
	case w.form == wire.ReplyKO && g.Frozen && w.midRitual(&g):
		g.free = w.now
		w.offer(g, costLate, move{kind: moveEnd})
	case w.form == wire.ReplyLevel, w.form == wire.ReplyKO && g.Frozen:
		g.free = w.now
		w.offer(g, 0, move{kind: moveEnd})
	}
}

// jump tries the reply as an answer out of turn. That is allowed for the ko of a bad
// command, or of one too many. Otherwise it is a fault.
func (w *weighing) jump(g guess) {
	cheapest, cost := -1, maxSpread
	for serial := g.Next + 1; serial < min(w.c.Said, g.Next+maxJumped+wire.QueueLimit) && cost > costDialect; serial++ {
		cmd, price := w.c.command(serial), cost
		switch {
		case !g.open(serial):
		case w.form == wire.ReplyKO && (!cmd.Plain() || w.crowded(&g, cmd)):
			price = costDialect
		case w.form == wire.ReplyKO && cmd.MayFail() && serial == w.c.Said-1:
			price = costFault
		case cmd.Fits(w.form) && w.form != wire.ReplyUnderway && len(g.Jumped) > 0:
			price = costFault
		case cmd.Fits(w.form) && w.form != wire.ReplyUnderway:
			price = costJump
		}
		if price < cost {
			cheapest, cost = serial, price
		}
	}
	if cheapest < 0 {
		return
	}
	if cost >= costFault {
		// After a long silence it is likelier that the commands ahead were lost.
		head := w.c.command(g.Next)
		longest := Micros(w.long * float64(2*max(head.Cost(), w.c.command(cheapest).Cost())))
		if w.long > 0 && !g.Frozen && w.now-max(g.free, head.Line.At) > longest+300*Millisecond {
			cost += costLost
		}
		g.free = w.now
	}
	w.offer(g, cost, move{moveJump, int32(cheapest)})
}

// crowded reports whether ten commands may have been waiting when that one was sent.
func (w *weighing) crowded(g *guess, cmd *Command) bool {
	waiting := cmd.Serial - g.Next + max(w.c.Heard-cmd.Heard-len(g.Jumped), 0)
	if g.Frozen {
		waiting++ // Some servers count the ritual.
	}
	return waiting >= wire.QueueLimit
}
