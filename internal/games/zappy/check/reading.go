package check

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

type micros = traffic.Micros

const millisecond = traffic.Millisecond

// A reading is one pass over a log. It holds what every topic needs: the ledger, the time,
// and the margins by which times are trusted.
type reading struct {
	*input
	ledger
	reader *traffic.Reader
	// overflow takes the findings that are not kept. It is set only for the last reading.
	overflow func(rule string, f inspect.Finding)
	guis     map[game.Conn]bool

	now      micros
	spoke    micros // When the server last sent a line.
	over     micros // When the game was won, or Forever.
	slack    micros // The usual error of a time.
	lag      micros // The most that a line can be read after the server made it.
	patience micros // After this long, a line that has not come never will.

	cues    map[string][]cue
	waiting []string // The commands of the cues that no line has followed yet.
}

func newReading(in *input, known lessons) *reading {
	r := &reading{
		input: in, reader: traffic.NewReader(in.header, in.survey), over: traffic.Forever,
		guis: map[game.Conn]bool{}, cues: map[string][]cue{},
	}
	r.given, r.learned.northUp = known, known.northUp
	r.learned.strangers = map[game.Conn]bool{}
	maps.Copy(r.learned.strangers, known.strangers)
	r.court = court{contradictions: map[witness]int{}, involved: map[fault]int{}, agreements: map[witness]int{}}
	// TCP may hold a small write back for 40 ms. A journal is written by the server itself.
	network, wait := 50*millisecond, 500*millisecond
	if !in.header.Capture {
		network, wait = millisecond, 50*millisecond
	} else if !in.style.Timed {
		network = 20 * millisecond
	}
	r.slack = 3*millisecond + 2*in.style.Spread
	r.lag = network + max(in.style.Stall, in.style.Jitter, known.guiLag)*5/4
	r.patience = wait + 2*r.lag
	return r
}

// outdated reports whether the reading would have gone otherwise, had it known the faults and the lag that it learned.
func (r *reading) outdated() bool {
	for f, used := range r.consulted {
		if used && r.given.shown[f] != r.learned.shown[f] {
			return true
		}
	}
	return r.unfounded()
}

// unfounded reports whether the reading put lines together wrongly, so that its findings mean nothing.
func (r *reading) unfounded() bool {
	return r.learned.guiLag > r.lag || len(r.learned.strangers) > len(r.given.strangers)
}

func (r *reading) hear(e *traffic.Event) {
	r.now = r.reader.Time()
	if e.Kind == traffic.Typed {
		r.addCue(e)
		return
	}
	for _, command := range r.waiting {
		r.cues[command][len(r.cues[command])-1].to = r.now
	}
	if r.waiting = r.waiting[:0]; e.Line != nil && e.Line.Kind == game.Reply {
		r.spoke = r.now
	}
	switch {
	case e.Kind == traffic.Watching && len(r.guis) < maxPlayers:
		r.guis[e.Conn.ID] = true
	case e.Kind == traffic.Announced && e.Sign.Tag == wire.Seg,
		e.Kind == traffic.Ended && e.Reply.N == wire.MaxLevel && r.reader.Leading() == 0: // Without a GUI, this may be the win.
		r.over = min(r.over, r.now)
	}
}

// ran reports whether a reply says that its command was carried out.
func ran(e *traffic.Event) bool {
	return e.Reply.Kind != wire.ReplyKO && e.Reply.Kind != wire.ReplyOther
}

// foreignReply reports whether a player is sent a line that is of no known form.
func foreignReply(e *traffic.Event) bool {
	return (e.Kind == traffic.Stray || e.Kind == traffic.Answered) && e.Reply.Kind == wire.ReplyOther
}

// least returns the shortest time in which a fair server does so many units in a period.
// A global tick may save one unit. It returns 0 if the speed is not known.
func (r *reading) least(units int, from, to micros) micros {
	short, _ := r.style.Units(from, to)
	return max(micros(0.99*float64(units-1)*short)-r.slack, 0)
}

// most returns the longest time that a fair server may need for so many units in a period,
// or Forever if the speed is not known. A server that counts ticks runs a little slow, and
// a busy machine can delay each of its ticks.
func (r *reading) most(units int, from, to micros) micros {
	_, long := r.style.Units(from, to)
	if long == 0 || r.cued(from, to, cuePause) {
		return traffic.Forever
	}
	return micros(float64(units+1)*(long*1.15*r.style.Drift+float64(r.style.Jitter))) + r.lag
}

// usual returns about how long so many units take on this server, at the slowest speed of a period.
func (r *reading) usual(units int, from, to micros) micros {
	_, long := r.style.Units(from, to)
	if long == 0 && r.style.Timed {
		long = traffic.Unit(max(r.style.Tempos[0].Measured, r.style.Tempos[0].Told, 10))
	}
	return micros(float64(units) * long * r.style.Drift)
}

// busy is the reason why lateness proves nothing.
func (r *reading) busy() string {
	return "The server was late, but so was the machine, by up to " + r.style.Jitter.String() + ". That can slow a server that counts ticks."
}

// The console commands that change the world outside the rules.
const (
	cueTeleport  = "/tp"
	cueLevel     = "/setLevel"
	cueInventory = "/setInventory"
	cueTile      = "/setTile"
	cueKill      = "/kill"
	cueFork      = "/fork"
	cueRitual    = "/incantate"
	cueSound     = "/broadcast"
	cueTell      = "/send_ais"
	cuePause     = "/pause"
	cueNoFood    = "/noFood"
	cueNoRefill  = "/noRefill"
	cueQuit      = "/quit"
)

var cueCommands = []string{
	cueTeleport, cueLevel, cueInventory, cueTile, cueKill, cueFork, cueRitual, cueSound, cueTell, cuePause, cueNoFood, cueNoRefill, cueQuit,
}

// A cue is the period in which such a command was typed. A note in a transcript has no time
// of its own, so the period ends with the next line.
type cue struct {
	from, to micros
	index    int64
	on       bool // Its argument was "true".
}

// typed splits a console command into its word and its first argument.
func typed(e *traffic.Event) (command, argument string, number int) {
	words := append(strings.Fields(e.Line.Text), "", "")
	number, err := strconv.Atoi(strings.TrimPrefix(words[1], "#"))
	if err != nil {
		number = -1
	}
	return words[0], words[1], number
}

func (r *reading) addCue(e *traffic.Event) {
	const most = 256
	command, argument, _ := typed(e)
	if !slices.Contains(cueCommands, command) {
		return
	}
	cues := r.cues[command]
	if slices.Contains(r.waiting, command) {
		cues[len(cues)-1].on = argument == "true"
		return
	}
	if len(cues) == most {
		cues[1].from, cues = cues[0].from, cues[1:]
	}
	r.cues[command] = append(cues, cue{r.now, traffic.Forever, e.Line.Index, argument == "true"})
	r.waiting = append(r.waiting, command)
}

// cued reports whether one of these commands may have had its effect in a period.
func (r *reading) cued(from, to micros, commands ...string) bool {
	for i := 0; i < len(commands) && len(r.cues) > 0; i++ {
		if slices.ContainsFunc(r.cues[commands[i]], func(q cue) bool { return q.from <= to && q.to+r.lag >= from }) {
			return true
		}
	}
	return false
}

// cuedAfter reports whether a command was typed after a line, and by a time.
func (r *reading) cuedAfter(line *traffic.Line, by micros, command string) bool {
	return len(r.cues) > 0 && slices.ContainsFunc(r.cues[command], func(q cue) bool { return (line == nil || q.index >= line.Index) && q.from <= by })
}

// everCued reports whether one of these commands has been typed so far.
func (r *reading) everCued(commands ...string) bool {
	return r.cued(-traffic.Forever, traffic.Forever, commands...)
}
