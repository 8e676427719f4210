package check

import (
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

// Limits on what the model keeps. Beyond them, it stops judging what it would need more for.
const (
	maxPlayers = 1 << 14
	maxEggs    = 1 << 16
	maxTeams   = 1 << 10
	maxTasks   = 1 << 18
)

// A stage is one step of the work on a line. Each runs a little later than the one before, so
// that it can rely on that one having seen everything that happened at about the same time.
type stage uint8

const (
	linking    stage = iota // Lines on different connections about one action are paired, and paths are followed.
	placing                 // Players and actions are put on their tiles.
	judging                 // Claims are compared.
	forgetting              // What was never paired is judged, and dropped.
	stages
)

type task struct {
	at  micros
	run func()
}

// A world is the model of the game, for as long as one GUI leads.
type world struct {
	*reading
	geometry traffic.Map
	delay    micros // Between two stages.
	tasks    [stages][]task
	judged   micros // The time of the latest line that was judged.

	gui        game.Conn
	from, end  micros // While the GUI listened.
	greeting   greeting
	untouched  bool // Nobody had played before the GUI came.
	rosterTold bool // The GUI was told of the players that were there before it.
	garbled    [wire.Tags]bool
	latest     *sign

	roster
	ground
	nursery
	air
	temple
	supply
	mirrors
	ejections []*ejection

	scratch                   []memory // For [world.compare].
	misfits                   misfits
	falsePins, tilePins       int // The pins that contradict the inventory, and those of them that are like the tile.
	earlyEffects, lateEffects int // The commands that were announced near their start, and near their end.
}

// worlds begins a new world whenever the leading GUI goes, since the next may have missed something.
type worlds struct{ *world }

func newWorld(r *reading) *world {
	w := &world{
		reading: r, geometry: traffic.Map{Size: r.style.Size, NorthUp: r.given.northUp}, judged: -traffic.Forever,
		from: traffic.Forever, end: traffic.Forever, roster: newRoster(), nursery: newNursery(), mirrors: mirrors{others: map[game.Conn]*mirror{}},
	}
	w.delay = r.patience + r.usual(8, -traffic.Forever, traffic.Forever)
	w.unplacedLook = -traffic.Forever
	w.tiles = make([]*tile, r.style.Size.Area())
	for _, c := range r.reader.Conns() {
		if c.Role == game.Playing {
			w.admit(c, nil)
		}
	}
	return w
}

func (ws *worlds) hear(e *traffic.Event) {
	if ws.gui != 0 && ws.reader.Leading() != ws.gui {
		ws.finish()
		ws.world = newWorld(ws.reading)
	}
	if waiting := len(ws.tasks[judging]) + len(ws.tasks[forgetting]); waiting > maxTasks {
		for _, r := range needGUI {
			ws.doubt(r, "The log has too many lines in too short a time, so a part of it was not judged.")
		}
		ws.world = newWorld(ws.reading)
	}
	ws.world.hear(e)
}

func (w *world) later(s stage, run func()) { w.tasks[s] = append(w.tasks[s], task{w.now, run}) }

func (w *world) run(until micros) {
	for s := range stages {
		tasks, n := w.tasks[s], 0
		for until -= w.delay; n < len(tasks) && tasks[n].at < until; n++ {
			if s == judging {
				w.judged = tasks[n].at
			}
			tasks[n].run()
			tasks[n].run = nil
		}
		w.tasks[s] = tasks[n:]
	}
}

func (w *world) hear(e *traffic.Event) {
	w.run(w.now)
	switch {
	case e.Kind == traffic.Typed:
		w.typed(e)
	case e.Conn == nil || e.Line == nil:
	case e.Conn.Role == game.Playing:
		w.hearPlayer(e)
	case e.Kind == traffic.Closed && e.Conn.Role == game.Joining:
		w.mayJoin(e.Conn)
	case e.Kind == traffic.Refused:
		w.refused(e)
	case e.Conn.Role != game.Spectating || w.geometry.Area() == 0:
	case e.Kind == traffic.Announced && e.Leading:
		w.hearGUI(e)
	case e.Kind == traffic.Resolved && e.Conn.ID == w.gui:
		w.answered(e.Request)
	case e.Conn.ID != w.gui:
		w.hearOtherGUI(e)
	}
}

func (w *world) finish() {
	w.end = w.spoke
	if c := w.reader.Conn(w.gui); c != nil && c.Deaf || c == nil && w.gui != 0 {
		w.end = min(w.end, w.latest.line.At+w.lag)
	}
	for _, c := range w.reader.Conns() {
		w.mayJoin(c)
		if p := w.byConn[c.ID]; p != nil {
			w.abandon(p)
			w.later(judging, func() { w.outlives(p, w.end) })
		}
	}
	for _, r := range w.open {
		if due, _ := w.due(r); r.pie == nil { // The log may end between its lines.
			at := &when{from: min(due-w.lag, w.end), to: traffic.Forever}
			w.add(&w.tile(r.pic.At).counter, change{at: at, delta: negated(mostStones), about: everything})
		}
	}
	w.run(2 * traffic.Forever)
	w.endRituals(w.end)
	w.endMirrors()
}

// told reports whether the GUI must have been told of anything that happened at that time.
func (w *world) told(t micros) bool {
	return t > w.from+w.slack && t+w.patience < w.end && t < w.over-w.lag
}

// watched reports whether the model knows of all that can have happened around a moment.
func (w *world) watched(at *when) bool {
	complete := w.ghosts == 0 && w.rosterKnown() && at.to <= w.end && at.to < w.over-w.lag
	return at.from > w.from && (w.told(at.to) || complete)
}

// rosterKnown reports whether the model knows of every living player.
func (w *world) rosterKnown() bool {
	return (w.untouched || w.rosterTold) && !w.garbled[wire.Pnw] && !w.known(joinUntold)
}

// A sign is a line to the leading GUI.
type sign struct {
	wire.GUILine
	text    string // In place of Text.
	line    *traffic.Line
	at      when
	certain bool // No command that only may have run fits it as well as its act.
	asked   bool // It answers a request.
	early   bool // It may be a part of the greeting.
	of      *player
	act     *act  // That it announces.
	serial  int   // Counts the GUI's lines.
	partner *sign // The ebo of a pnw, or the pnw of an ebo.
	egg     *egg  // Of an ebo, if it is known.
}

// statementFaults are those of a false statement that is sent unasked, and of a false answer.
var statementFaults = map[wire.Tag][2]fault{
	wire.Bct: {breaks(ruleGUIEvents, "an unasked bct is not what lies on the tile"), breaks(ruleGUIAnswers, "bct is not what lies on the tile")},
	wire.Pin: {breaks(ruleGUIEvents, "an unasked pin is not true of the player"), breaks(ruleGUIAnswers, "pin is not true of the player")},
	wire.Ppo: {breaks(ruleGUIEvents, "an unasked ppo is not where the player is"), breaks(ruleGUIAnswers, "ppo is not where the player is")},
	wire.Plv: {breaks(ruleGUIEvents, "an unasked plv is not the player's level"), breaks(ruleGUIAnswers, "plv is not the player's level")},
}

func (g *sign) claim(by witness, a amount) *claim {
	return &claim{amount: a, at: g.at, by: by, fault: statementFaults[g.Tag][count(g.asked)], line: g.line}
}

func (w *world) hearGUI(e *traffic.Event) {
	if w.gui == 0 {
		w.beginWatching(e)
	}
	g := &sign{GUILine: *e.Sign, text: string(e.Sign.Text), line: e.Line, early: w.greeting.lasts(e, w.lag)}
	g.Members, g.Text, g.Extra = append([]int(nil), g.Members...), nil, nil
	if w.latest != nil {
		g.serial = w.latest.serial + 1
	}
	_, stated := statementFaults[g.Tag]
	g.at = when{from: w.now - w.lag, to: w.now, shown: e.Line.Index, stated: stated}
	if w.list(g, e.Listed); g.Broken {
		w.latest = g
		w.misread(g)
		return
	}
	w.mirror(g)
	switch w.latest = g; g.Tag {
	case wire.Bct:
		w.later(judging, func() { w.judgeBct(g) })
	case wire.Pic:
		w.ritualAnnounced(g)
	case wire.Pie:
		w.endAnnounced(g)
	case wire.Enw, wire.Ebo, wire.Edi:
		w.eggAnnounced(g)
	case wire.Seg:
		w.later(judging, func() { w.judgeWin(g) })
	case wire.Pnw, wire.Ppo, wire.Pin, wire.Plv, wire.Pdi, wire.Pgt, wire.Pdr, wire.Pex, wire.Pbc, wire.Pfk:
		w.playerAnnounced(g)
	default:
	}
}

func (w *world) beginWatching(e *traffic.Event) {
	w.gui, w.from = e.Conn.ID, w.now
	if e.Conn.Hello != nil {
		w.from = min(w.now, e.Conn.Hello.At+w.lag)
	}
	if w.untouched = e.Line.Index == w.opening.first && w.opening.untouched(w.style); w.untouched {
		w.startSlots()
	}
}

// answered marks the latest line as an answer, and learns how late the GUI's lines can be.
func (w *world) answered(q *traffic.Request) {
	if w.latest != nil && w.latest.line == q.Answer {
		w.latest.asked = true
		w.lagged(q.Answer.At - q.Line.At)
	}
}

func (w *world) lagged(by micros) {
	if w.style.Timed {
		w.learned.guiLag = max(w.learned.guiLag, min(by, 10*traffic.Second))
	}
}

// misread allows for whatever a line that cannot be read may have announced.
func (w *world) misread(g *sign) {
	switch w.garbled[g.Tag] = true; g.Tag {
	case wire.Pgt:
		w.removeAnywhere(wire.Stock{1, 1, 1, 1, 1, 1, 1}, w.now)
	case wire.Pie:
		w.unseenRitual(g)
	case wire.Pex:
		w.unsettle(nil, g)
	case wire.Bct:
		w.later(judging, func() { w.judgeHugeBct(g) })
	default:
	}
}

// typed forgets what a console command may have changed.
func (w *world) typed(e *traffic.Event) {
	command, _, id := typed(e)
	if p := w.byID[id]; p != nil && command == cueTeleport {
		w.fog(p, &when{from: w.now - w.lag, to: w.now + w.patience})
	}
}
