package traffic

import (
	"slices"
	"sort"

	"example.com/rewind/internal/games/zappy/wire"
)

// A Clock is a server's speed over time, and how punctual it was.
type Clock struct {
	Tempos []Tempo // In order. The first is the speed at the start.
	Jitter Micros  // See [NoteJitter].
	Spread Micros  // Nine replies in ten are within this of the usual time for their command.
	Stall  Micros  // The most that a reply was later than the usual time for its command.
	Delay  Micros  // The most that a reply took beyond the cost of its command.
	Drift  float64 // How many times their cost the commands took in all, and at least 1.
}

// A Tempo is the server's speed from some moment on.
type Tempo struct {
	From, By  Micros // The change came between these times.
	Frequency int    // 0 if it is not known.
	Told      int    // What the flags or the server said.
	Line      *Line  // Where the server said so, or nil.
	Cause     *Line  // The server's line or the console's that made the change, or nil if none was seen.
	Measured  int    // What the replies suggest, or 0.
	Ignored   bool   // The replies kept the pace of the speed before.
}

// Unit returns the length of a time unit at a frequency, in microseconds.
func Unit(frequency int) float64 { return float64(Second) / float64(frequency) }

// Units returns the shortest and the longest time unit that may have been in force in a
// period, in microseconds. Both are 0 if the speed is not known for all of it.
func (c *Clock) Units(from, to Micros) (short, long float64) {
	first := max(sort.Search(len(c.Tempos), func(i int) bool { return c.Tempos[i].By >= from })-1, 0)
	for i, t := range c.Tempos[first:] {
		if i > 0 && t.From > to {
			break
		}
		if t.Frequency == 0 {
			return 0, 0
		}
		if long = max(long, Unit(t.Frequency)); i == 0 || Unit(t.Frequency) < short {
			short = Unit(t.Frequency)
		}
	}
	return short, long
}

// A stopwatch gathers what a [Clock] is made of.
type stopwatch struct {
	timed, paused bool
	flagged       int
	tempos        []tempo
	asked         map[*Request]int // The tempo that each open sst would begin.
	confirmed     Micros           // When a GUI was last told the speed.
	lates         [wire.Verbs][]Micros
	latest        [wire.Verbs]Micros
	took, cost    float64
	offPace       [wire.Verbs]int // The replies in a row that were far too early or too late.
	onPace        int
	unsteady      Micros // When several kinds of command were last off their pace together.
}

type tempo struct {
	Tempo
	refused bool
	offered bool     // Nobody in the log asked for it, so it may have begun at any time.
	lengths []Micros // Of some commands that cost seven units.
}

func newStopwatch(timed bool, frequency int) stopwatch {
	first := tempo{Tempo: Tempo{From: -Forever, By: -Forever, Frequency: frequency, Told: frequency}}
	return stopwatch{timed: timed, flagged: frequency, tempos: []tempo{first}, asked: map[*Request]int{}, confirmed: -1}
}

func (w *stopwatch) current() *tempo {
	i := len(w.tempos) - 1
	for w.tempos[i].refused {
		i--
	}
	return &w.tempos[i]
}

// recentUnits returns the time units that a command which ends now may have had, or zeros.
func (w *stopwatch) recentUnits() (short, long float64) {
	for i, t := range w.tempos[max(0, len(w.tempos)-3):] {
		if !w.timed || w.paused || t.Frequency == 0 {
			return 0, 0
		}
		if long = max(long, Unit(t.Frequency)); i == 0 || Unit(t.Frequency) < short {
			short = Unit(t.Frequency)
		}
	}
	return short, long
}

func (w *stopwatch) change(t Tempo) *tempo {
	if len(w.tempos) >= maxTempos || t.Frequency < 0 || t.Frequency > wire.MaxFrequency {
		t.Frequency = 0
	}
	if len(w.tempos) <= maxTempos {
		w.tempos = append(w.tempos, tempo{Tempo: t})
	}
	return &w.tempos[len(w.tempos)-1]
}

// requested notes an sst. Until it is answered, the speed may be either.
func (w *stopwatch) requested(q *Request) {
	if q.Tag == wire.Sst && len(w.tempos) < maxTempos {
		w.asked[q] = len(w.tempos)
	}
	if q.Tag == wire.Sst {
		w.change(Tempo{From: q.Line.At, By: q.Line.At + Second, Frequency: q.Number, Told: q.Number})
	}
}

func (w *stopwatch) resolved(q *Request) {
	i, ok := w.asked[q]
	if !ok {
		return
	}
	delete(w.asked, q)
	switch t := &w.tempos[i]; {
	case q.Refusal():
		t.refused = true
	case q.Answer == nil:
		t.Frequency = 0
	default:
		t.By, t.Line, t.Told, t.Frequency = q.Answer.At, q.Answer, q.Value, min(max(q.Value, 0), wire.MaxFrequency)
		t.Cause = q.Answer
	}
}

// told notes a line that gives the speed.
func (w *stopwatch) told(line *Line, sign *wire.GUILine) {
	now := w.current()
	switch {
	case sign.Number < 1 || sign.Number > wire.MaxFrequency || len(w.asked) > 0:
	case w.confirmed < 0 && len(w.tempos) == 1 && sign.Tag == wire.Sgt:
		now.Told, now.Frequency, now.Line = sign.Number, sign.Number, line
	case sign.Number != now.Told || now.Frequency == 0:
		t := w.change(Tempo{From: line.At - Second, By: line.At, Frequency: sign.Number, Told: sign.Number, Line: line, Cause: line})
		t.offered = sign.Tag == wire.Sgt
	}
	w.confirmed = line.At
}

// answered notes how long a command took, when nothing else can have held it up.
func (w *stopwatch) answered(cmd *Command, began, now Micros) {
	const samples, lengths, short = 2048, 101, 7
	t := w.current()
	if !w.timed || began < t.By {
		return
	}
	if cmd.Cost() == short && len(t.lengths) < lengths && cmd.Ahead == 0 {
		t.lengths = append(t.lengths, now-began)
	}
	unit := Unit(max(t.Frequency, 1))
	if t.Frequency == 0 {
		if len(t.lengths) == 0 {
			return
		}
		unit = float64(slices.Min(t.lengths)) / short
	}
	cost := unit * float64(cmd.Cost())
	late := now - began - Micros(cost)
	if w.latest[cmd.Verb] = max(w.latest[cmd.Verb], late); len(w.lates[cmd.Verb]) < samples {
		w.lates[cmd.Verb] = append(w.lates[cmd.Verb], late)
	}
	if cmd.Cost() >= short {
		w.took, w.cost = w.took+float64(now-began), w.cost+cost
	}
	if cmd.Cost() == short && cmd.Ahead == 0 {
		w.pace(cmd.Verb, float64(now-began)/cost, now)
	}
}

func (w *stopwatch) pace(verb wire.Verb, ratio float64, now Micros) {
	const enough = 4
	if ratio > 0.8 && ratio < 1.25 {
		w.offPace, w.onPace = [wire.Verbs]int{}, w.onPace+1
		return
	}
	w.offPace[verb]++
	for other, n := range w.offPace {
		if wire.Verb(other) != verb && min(n, w.offPace[verb]) >= enough {
			w.unsteady = now
		}
	}
}

func quantile(values []Micros, share float64) Micros {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return values[int(share*float64(len(values)-1))]
}

func near(measured, frequency int) bool {
	return measured > 0 && frequency > 0 && max(Unit(measured)-Unit(frequency), Unit(frequency)-Unit(measured)) <= Unit(frequency)/4+float64(Millisecond)/7
}

// read fills in a clock. If watched is false, a GUI that is not in the log may have changed the speed.
func (w *stopwatch) read(c *Clock, supervised, watched bool) {
	c.Tempos = c.Tempos[:0]
	for _, t := range w.tempos {
		if length := quantile(t.lengths, 0.3); len(t.lengths) >= 3 && length > 0 {
			t.Measured = roundFigure(int(min(max(7*Second/length, 1), wire.MaxFrequency)))
		}
		if !t.refused {
			c.add(t, w.flagged)
		}
	}
	unseen := !supervised && w.unsteady > max(w.confirmed, 0) && (w.onPace > 0 || !watched)
	for i := range c.Tempos {
		if !w.timed || w.paused || unseen {
			c.Tempos[i].Frequency = 0
		}
	}
	var spread []Micros
	c.Stall, c.Delay, c.Drift = 0, 0, max(1, w.took/max(w.cost, 1))
	for verb, lates := range w.lates {
		usual := quantile(lates, 0.5)
		for _, late := range lates {
			spread = append(spread, max(late-usual, usual-late))
		}
		c.Stall, c.Delay = max(c.Stall, w.latest[verb]-max(usual, 0)), max(c.Delay, w.latest[verb])
	}
	c.Spread = quantile(spread, 0.9)
}

// add appends a tempo. Where the replies contradict what the server said, it believes the replies.
func (c *Clock) add(t tempo, flagged int) {
	if len(c.Tempos) == 0 {
		if near(t.Measured, flagged) && !near(t.Measured, t.Told) {
			t.Frequency, t.Ignored = flagged, true
		}
		c.Tempos = append(c.Tempos, t.Tempo)
		return
	}
	before := c.Tempos[len(c.Tempos)-1]
	if t.Ignored = near(t.Measured, before.Frequency) && !near(t.Measured, t.Told); t.Ignored {
		t.Frequency = before.Frequency
	} else if t.offered {
		t.From = before.By
	}
	t.By = max(t.By, before.By)
	c.Tempos = append(c.Tempos, t.Tempo)
}

// roundFigure returns the roundest number near a measured frequency, since people choose round ones.
func roundFigure(f int) int {
	const tolerance = 12 // One part in so many.
	for unit := wire.MaxFrequency; ; unit /= 10 {
		if round := (f + unit/2) / unit * unit; max(round-f, f-round) <= f/tolerance {
			return round
		}
	}
}
