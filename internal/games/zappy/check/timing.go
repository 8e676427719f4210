package check

import (
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

// No delay can make a reply early, so one early reply is a finding. Load makes any reply
// late, so lateness is a finding only where a command is always late, by more than the
// machine's jitter explains.

var (
	tooSoon       = breaks(ruleCommandCost, "a command is answered too soon")
	ritualTooSoon = breaks(ruleCommandCost, "a ritual ends too soon")
	alwaysLate    = breaks(ruleCommandCost, "a command always takes too long")
	blankIsFree   = shares(bugFreeAction, ruleCommandCost, "a command that starts with a blank takes no time")
	overlaps      = breaks(ruleQueueOrder, "a command runs while the one before it is still running")
	waitsForOther = breaks(ruleQueueOrder, "a player waits for another's command")
	thaws         = breaks(ruleRitualFrozen, "a member's command runs during the ritual")
	wrongSpeed    = breaks(ruleCLIFlags, "the speed is not the one that -f asks for")
	speedUntrue   = breaks(ruleGUIAnswers, "the server does not run at the speed that it tells")

	unknownCosts   = differs(ruleUnknownCost, anyErrorCost, "an unknown command takes time to be refused")
	badIsFree      = differs(ruleBadArguments, anyErrorCost, "a command with bad arguments is refused at once")
	refusalCosts   = differs(ruleRitualRefusal, anyEffectTime, "an Incantation takes time to be refused")
	failureIsFree  = differs(ruleCommandClock, anyErrorCost, "a command that fails is answered at once")
	runsOnInRitual = differs(ruleRitualSuspend, anyRitual, "a member's running or free command is answered during the ritual")
	delaysRescaled = breaks(ruleGUISst, "a running command follows the new speed")

	triedSeven      = decides(ruleCommandCost, "a command of 7 time units")
	triedInventory  = decides(ruleCommandCost, "an Inventory")
	triedFork       = decides(ruleCommandCost, "a Fork")
	triedRitual     = decides(ruleCommandCost, "a ritual that succeeds")
	triedSideBySide = decides(ruleQueueOrder, "a command that is sent during another player's Fork")
	triedSpeed      = decides(ruleCLIFlags, "the speed")
	triedFrozen     = decides(ruleRitualFrozen, "a command that waits for the end of a ritual")
)

// stopwatch judges when replies come.
type stopwatch struct {
	*reading
	byConn  map[game.Conn]*timer
	samples []*samples
	echoes  []micros // How long the lines that cost nothing took.
	fork    struct { // The latest Fork that had nothing to wait for.
		sent, answer *traffic.Line
		due          micros
	}
	free, held int // The commands that were sent during it.
	ritualAt   micros
}

type timer struct {
	opened    *traffic.Line
	due       micros        // The soonest that the latest command can have ended.
	freed     *traffic.Line // The answer or the end of a ritual after which the next command starts.
	began     *traffic.Line // The start of the ritual that it is in.
	call      *traffic.Line // Its Incantation.
	disturbed bool          // A ritual has held up the next command.
	thawed    [][2]*traffic.Line
}

// samples say how late one kind of command was, at one speed.
type samples struct {
	verb        wire.Verb
	unit        float64
	lates       []micros
	from, reply *traffic.Line // Of the first.
}

const maxSamples = 512

func newStopwatch(r *reading) *stopwatch {
	w := &stopwatch{reading: r, byConn: map[game.Conn]*timer{}, ritualAt: -traffic.Forever}
	w.fork.due = -traffic.Forever
	return w
}

func (w *stopwatch) hear(e *traffic.Event) {
	if !w.style.Timed || e.Conn == nil {
		return
	}
	switch e.Kind {
	case traffic.Opened:
		w.byConn[e.Conn.ID] = &timer{opened: e.Line}
	case traffic.Closed:
		delete(w.byConn, e.Conn.ID)
	case traffic.Welcomed:
		if opened := w.byConn[e.Conn.ID].opened; opened.Kind == game.Connect && !w.style.Flags.Held {
			w.echo(w.now - opened.At)
		}
	case traffic.Resolved:
		if q := e.Request; q.Answer != nil && !q.Doubtful {
			w.echo(q.Answer.At - q.Line.At)
		}
	case traffic.Announced:
		if e.Sign.Tag == wire.Pie {
			w.ritualAt = w.now
		}
	case traffic.Sent:
		if e.Command.Verb == wire.Fork && e.Command.Ahead == 0 && e.Command.Plain() && !e.Conn.Turn.Frozen && w.now > w.fork.due+w.lag {
			w.fork.sent, w.fork.answer, w.fork.due = e.Line, nil, w.now+w.least(wire.Fork.Cost(), w.now, w.now)
		}
	case traffic.Answered:
		w.answered(w.byConn[e.Conn.ID], e)
	case traffic.Began:
		t := w.byConn[e.Conn.ID]
		if t.began, t.call, t.thawed = e.Line, nil, nil; e.Command != nil && e.Doubt == traffic.Sure {
			t.call = e.Command.Line
		}
	case traffic.Ended:
		w.ended(w.byConn[e.Conn.ID], e)
	default:
	}
}

func (w *stopwatch) echo(took micros) {
	if len(w.echoes) < maxSamples {
		w.echoes = append(w.echoes, took)
	}
}

func unitsText(d micros, unit float64) string {
	return fmt.Sprintf("%.1f time units (%s)", float64(d)/unit, d)
}

func costText(verb wire.Verb, unit float64) string {
	return fmt.Sprintf("%s for %s", unitsText(micros(float64(verb.Cost())*unit), unit), verb)
}

func (w *stopwatch) answered(t *timer, e *traffic.Event) {
	cmd, freed, disturbed := e.Command, t.freed, t.disturbed
	if cmd.Line == w.fork.sent {
		w.fork.answer = e.Line
	}
	if !e.OutOfTurn {
		t.freed, t.disturbed = e.Line, e.Doubt != traffic.Sure
	}
	short, long := w.style.Units(cmd.Line.At, w.now)
	switch {
	case e.Doubt != traffic.Sure || e.OutOfTurn || short == 0:
		t.due = min(t.due, w.now)
	case e.Reply.Kind == wire.ReplyKO:
		w.refusalCost(e, short, disturbed || t.began != nil)
	case cmd.Verb == wire.Incantation || !cmd.Fits(e.Reply.Kind):
	case w.early(t, e, freed, short):
	case t.began != nil:
		if len(t.thawed) < wire.QueueLimit {
			t.thawed = append(t.thawed, [2]*traffic.Line{cmd.Line, e.Line})
		}
	case disturbed || !cmd.Plain():
	default:
		from := cmd.Line
		if freed != nil && freed.At > from.At {
			from = freed
		}
		if w.ritualAt >= from.At-w.lag || w.heldUp(e) { // A ritual holds up its members, who need not be told of it.
		} else if short == long {
			w.sample(cmd.Verb, short, from, e.Line)
		} else if cmd.Ahead == 0 {
			w.straddles(e)
		}
	}
}

// early reports whether a reply came too soon, after its command or after the one before it.
func (w *stopwatch) early(t *timer, e *traffic.Event, freed *traffic.Line, unit float64) bool {
	cmd := e.Command
	least, took := w.least(cmd.Cost(), cmd.Line.At, w.now), w.now-cmd.Line.At
	due := max(t.due, cmd.Line.At) + least
	if t.due = min(due, w.now); w.now >= due {
		return false
	}
	switch {
	case took < least && (cmd.Text[0] == ' ' || cmd.Text[0] == '\t') && !w.known(tooSoon):
		w.fail(blankIsFree, e.Line, costText(cmd.Verb, unit), unitsText(took, unit), cmd.Line)
	case took < least:
		w.fail(tooSoon, e.Line, costText(cmd.Verb, unit), unitsText(took, unit), cmd.Line)
	case !w.follows(overlaps, tooSoon, blankIsFree):
		w.fail(overlaps, e.Line, costText(cmd.Verb, unit)+" after the earlier answer", unitsText(w.now-freed.At, unit), cmd.Line, freed)
	}
	return true
}

// refusalCost notes how long a ko takes, which every server may choose.
func (w *stopwatch) refusalCost(e *traffic.Event, unit float64, disturbed bool) {
	cmd, took := e.Command, w.now-e.Command.Line.At
	if disturbed || cmd.Odd || cmd.Ahead > 0 || w.least(7, cmd.Line.At, w.now) < 2*w.slack || w.ritualAt >= cmd.Line.At-w.lag {
		return
	}
	early, slow := took < w.least(cmd.Cost(), cmd.Line.At, w.now), took > micros(5*unit)+w.lag
	switch {
	case cmd.Verb == wire.NoVerb:
		w.expect(!slow, unknownCosts, e.Line, "ko at once", cmd.Line)
	case cmd.Flaw != wire.NoFlaw:
		w.expect(!early, badIsFree, e.Line, "ko after its usual time", cmd.Line)
	case cmd.Verb == wire.Incantation:
		w.expect(!slow, refusalCosts, e.Line, "ko at once", cmd.Line)
	case cmd.Fallible():
		w.expect(!early, failureIsFree, e.Line, "ko after 7 time units", cmd.Line)
	}
}

// straddles notes what a change of speed does to a command that is running.
func (w *stopwatch) straddles(e *traffic.Event) {
	sent, tempos := e.Command.Line.At, w.style.Tempos
	n := slices.IndexFunc(tempos, func(t traffic.Tempo) bool { return t.By >= sent-w.slack })
	if n <= 0 || n+1 < len(tempos) && tempos[n+1].From <= w.now {
		return
	}
	change, before, after := tempos[n], traffic.Unit(tempos[n-1].Frequency), traffic.Unit(tempos[n].Frequency)
	kept := sent + micros(float64(e.Command.Cost())*before)
	scaled := change.From + micros(float64(kept-change.From)*after/before)
	margin := w.slack + w.style.Stall + change.By - change.From + micros(max(before, after))
	switch {
	case change.From <= sent+w.slack || change.By >= kept || abs(scaled-kept) <= 2*margin:
	case abs(w.now-kept) <= margin:
		w.pass(ruleGUISst)
	case abs(w.now-scaled) <= margin:
		w.fail(delaysRescaled, e.Line, (kept - sent).String(), (w.now - sent).String(), e.Command.Line)
	}
}

func abs[T ~int | ~int64 | ~float64](n T) T { return max(n, -n) }

// heldUp reports whether a command waited for another player's Fork, which is long enough
// to tell waiting from jitter.
func (w *stopwatch) heldUp(e *traffic.Event) bool {
	cmd, fork := e.Command, &w.fork
	due, margin := cmd.Line.At+w.usual(cmd.Cost(), w.now, w.now)/micros(max(w.style.Drift, 1)), w.least(14, w.now, w.now)
	switch {
	case fork.sent == nil || fork.sent.Conn == e.Conn.ID || cmd.Ahead > 0 || cmd.Line.At < fork.sent.At || due+margin > fork.due || margin == 0:
	case fork.answer == nil && w.now < fork.due-margin/2:
		w.free++
		w.earn(triedSideBySide)
	case fork.answer != nil && w.now-due > max(w.style.Jitter, 100*millisecond):
		if w.held++; w.known(waitsForOther) {
			w.fail(waitsForOther, e.Line, "an answer in its own time", "one only when another player's Fork had ended", cmd.Line, fork.sent, fork.answer)
		}
		return true
	}
	return false
}

func (w *stopwatch) ended(t *timer, e *traffic.Event) {
	began, call, thawed := t.began, t.call, t.thawed
	t.began, t.call, t.thawed, t.freed, t.disturbed, w.ritualAt = nil, nil, nil, e.Line, true, w.now
	if began == nil || e.Doubt == traffic.Adrift {
		return
	}
	short, long := w.style.Units(began.At, w.now)
	if e.Reply.Kind == wire.ReplyLevel && short > 0 {
		if took := w.now - began.At; took < w.least(wire.RitualUnits, began.At, w.now)-2*w.lag {
			w.fail(ritualTooSoon, e.Line, costText(wire.Incantation, short), unitsText(took, short), call, began)
		} else if short == long {
			w.sample(wire.Incantation, short, began, e.Line)
		}
	}
	if e.Doubt != traffic.Sure {
		return
	}
	for i, exchange := range thawed {
		// The command that was running when the ritual began may finish.
		command, _ := wire.ParseCommand([]byte(exchange[0].Text))
		switch {
		case w.now-exchange[1].At < w.slack+micros(long): // Its answer was sent just ahead of the ritual's result.
			return
		case i == 0 && call == nil && exchange[0].At < began.At+w.lag || command.Cost() == 0:
			w.fail(runsOnInRitual, exchange[1], "it to wait", "", exchange[0], began)
		default:
			w.fail(thaws, exchange[1], "no answer until the ritual ends", "", exchange[0], began, e.Line)
		}
	}
	if waiting := e.Conn.Waiting(); len(thawed) == 0 && len(waiting) > 0 && w.now-waiting[0].Line.At > w.usual(50, w.now, w.now)+w.lag {
		w.earn(triedFrozen)
		w.pass(ruleRitualSuspend)
	}
}

func (w *stopwatch) sample(verb wire.Verb, unit float64, from, reply *traffic.Line) {
	const mostKinds = 128
	i := slices.IndexFunc(w.samples, func(s *samples) bool { return s.verb == verb && s.unit == unit })
	if i < 0 && len(w.samples) < mostKinds {
		i, w.samples = len(w.samples), append(w.samples, &samples{verb: verb, unit: unit, from: from, reply: reply})
	}
	if w.pass(ruleCommandCost); i >= 0 && len(w.samples[i].lates) < maxSamples {
		w.samples[i].lates = append(w.samples[i].lates, reply.At-from.At-micros(float64(verb.Cost())*unit))
	}
}

func quantile(values []micros, share float64) micros {
	slices.Sort(values)
	return values[int(share*float64(len(values)-1))]
}

func (w *stopwatch) finish() {
	w.speeds()
	// Unless the load was measured, a stall may end with a Fork by chance.
	if w.held >= 4-2*count(w.style.Supervised) && w.free <= w.held/4 {
		w.learn(waitsForOther)
	}
	// Any reply may have the delay that the promptest kinds of line usually show.
	latency := traffic.Forever
	for _, s := range w.samples {
		if len(s.lates) >= 2 {
			latency = min(latency, max(quantile(s.lates, 0.5), 0))
		}
	}
	if len(w.echoes) >= 2 {
		latency = min(latency, 2*quantile(w.echoes, 0.75)+50*millisecond)
	} else if latency == traffic.Forever {
		latency = 0
	}
	for _, s := range w.samples {
		w.lateness(s, latency)
	}
}

func (w *stopwatch) lateness(s *samples, latency micros) {
	cost, least := float64(s.verb.Cost())*s.unit, quantile(s.lates, 0.1)
	// A server that sleeps through each tick runs a little slow. A small write may wait 40 ms
	// for TCP's delayed acknowledgement, every time.
	allowed := micros(1.1*s.unit+0.1*cost) + latency + 2*w.slack
	unsure := micros(0)
	switch n := len(s.lates); {
	case n == 1:
		unsure = w.patience
	case n < 5:
		unsure = w.lag
	case abs(least-42*millisecond) < 6*millisecond+latency:
		unsure = 45 * millisecond
	}
	switch {
	case least <= allowed:
		if t, ok := costTrials[s.verb.Cost()]; ok {
			w.tried[t] = true
		}
		if len(s.lates) >= 20 && abs(float64(quantile(s.lates, 0.5)-latency)) > s.unit/3+float64(w.slack) {
			w.infer(anyTiming, "replies are off by a part of a time unit, as on a global tick")
		}
	case w.style.Jitter > 0 && least <= allowed+unsure+micros(s.verb.Cost()+1)*w.style.Jitter:
		w.doubt(ruleCommandCost, w.busy())
	case least <= allowed+unsure:
		w.doubt(ruleCommandCost, s.verb.String()+" was late, but there are too few cases to rule out a delay of the network.")
	case !w.follows(alwaysLate, waitsForOther):
		found := fmt.Sprintf("%s or more, in nine of ten of its %d cases", unitsText(least+micros(cost), s.unit), len(s.lates))
		if len(s.lates) <= 10 {
			found = fmt.Sprintf("%s or more, in %d of %[2]d cases", unitsText(least+micros(cost), s.unit), len(s.lates))
		}
		w.fail(alwaysLate, s.reply, costText(s.verb, s.unit), found, s.from)
	}
}

var costTrials = map[int]trial{1: triedInventory, 7: triedSeven, 42: triedFork, wire.RitualUnits: triedRitual}

// speeds compares each speed that the server told with the flags, and with the pace of its replies.
func (w *stopwatch) speeds() {
	asked := w.style.Flags.Frequency
	for i, t := range w.style.Tempos {
		switch {
		case t.Ignored && t.Line != nil && (w.style.Jitter == 0 || t.Measured > t.Told):
			w.fail(speedUntrue, t.Line, fmt.Sprintf("%d time units a second", t.Told), fmt.Sprintf("replies at the pace of %d", t.Measured))
		case i > 0 || asked == 0:
		case t.Line != nil && t.Told != asked && (w.style.Supervised || w.style.Fresh || t.Line.At < w.patience):
			w.fail(wrongSpeed, t.Line, fmt.Sprintf(`"sgt %d"`, asked), "")
		case t.Line != nil && t.Told == asked, t.Measured == asked:
			w.earn(triedSpeed)
		}
	}
}
