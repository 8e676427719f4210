// Package check judges a Zappy server, or its clients, by their traffic.
//
// It shares tables and geometry with our server, and never the machine. It
// reads the whole log and then works in passes, each resting on the last:
//
//  1. each connection alone: its handshake, its grammar, and which reply answers which command;
//  2. the clock, and how much the times jitter;
//  3. the story that one GUI tells, and which connection is which of its players;
//  4. a model of the world in that story's order: paths, levels, tiles, eggs;
//  5. every reply, against all the states that the world can have had while its command ran.
//
// No finding rests on a guess. Whatever could have happened unseen widens what
// is accepted, and a test that nothing could have failed is not counted. After
// a finding the model takes the server's word or forgets, so that one fault
// does not become many.
package check

import (
	"fmt"
	"maps"
	"slices"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/record"
)

// Check judges traffic. With none, it lists the rules as untested.
func Check(h record.Header, traffic func(yield func(record.Line) bool), options inspect.CheckOptions) inspect.Judgement {
	c := &checker{header: h, flags: readFlags(h), slack: leastSlack, haste: leastSlack, patience: leastPatience}
	c.repeats = map[string]int{}
	if traffic != nil {
		c.load(traffic)
	}
	if c.truncated {
		c.remark("Only the first %d lines were judged.", len(c.lines))
	}
	strays := c.readConnections(options.Clients)
	if options.Clients {
		c.judgeClients()
		c.dialect = nil
		return c.judgement(firstClientRule, ruleCount)
	}
	c.judgeServer(strays)
	return c.judgement(0, firstClientRule)
}

// Rules lists every rule for servers, untested.
func Rules() []inspect.Rule { return Check(record.Header{}, nil, inspect.CheckOptions{}).Rules }

// RulesOf lists every rule for servers as the subject of that year states it, untested.
// The year 0 means the newest subject. It returns an error for a year that it does not know.
func RulesOf(year int) ([]inspect.Rule, error) {
	if year != 0 && (year < FirstSubject || year > LastSubject) {
		return nil, fmt.Errorf("the subject of %d is not known; the known years are %d to %d", year, FirstSubject, LastSubject)
	}
	rules := Rules()
	if !HashEverywhere(year) {
		rules[ruleGUIHash].Text = "The player's number in pnw is written with #."
	}
	return rules, nil
}

// The years whose subjects are known.
const (
	FirstSubject = 2023
	LastSubject  = 2026
)

// HashEverywhere reports whether the subject of that year writes # before every number of
// a player or an egg. In the server's lines, the subject of 2023 writes it only in pnw.
func HashEverywhere(year int) bool { return year != 2023 }

type checker struct {
	traffic
	ledger
	header record.Header
	flags  flags

	// What the connections show.
	size                         wire.Size
	playing                      []*conn
	screens                      []*screen
	gui                          *screen // The one that orders the world, if any.
	refusals, declined, hopefuls []refusal
	waits                        []wait

	// Time.
	timed      bool
	frequency  int
	clock      clock
	slowest    float64  // The least pace that the server's clock may have.
	echoes     []micros // How long the lines that cost nothing took.
	slack      micros   // The usual jitter, by which every window is widened.
	haste      micros   // By how much a line may seem to come before its cause.
	stall      micros   // The worst delay seen in a reply.
	lag        micros   // The worst delay seen between a reply and its event.
	patience   micros   // After this long, a line that has not come never will.
	horizon    micros   // The server's last sign of life.
	over       micros   // When the game was won or the server went down, or forever.
	won        bool
	victory    ref // The first seg.
	shutdown   ref
	ritualEnds []ref

	// The world.
	story
	ground
	refills
	rosterKnown  bool // No player can be there that the GUI does not know of.
	actsLate     bool // Moves take effect when they reply.
	pushTold     int  // Whether a push gets a ppo: 1 or -1, and 0 until that is worked out.
	tilesTold    int  // Likewise, whether a Take gets a bct.
	crowd        *crowd
	ejections    []*ejection
	ejectionsEnd []micros // The latest end among the ejections up to each.
	eggs         []*egg
	eggCrowd     *crowd
	eggsKnown    bool // The greeting listed the eggs.
	laid         int  // The number that the next egg should have.
	slotsReturn  bool
	rituals      []*ritual
	lifespans    []lifespan
}

// players returns the connections that were let in.
func (c *checker) players() []*conn { return c.playing }

// readConnections makes the passes that need no world, and returns the lines that answer nothing.
func (c *checker) readConnections(clients bool) map[*conn][]ref {
	c.timed = !c.header.Untimed
	for _, k := range c.conns {
		if clients {
			c.judgeClientHandshake(k)
		}
		if c.greet(k); k.role == playing {
			c.playing = append(c.playing, k)
		}
	}
	c.readScreens()
	c.settleSize()
	for _, s := range c.screens {
		c.findCensuses(s)
		c.pairRequests(s)
	}
	c.settleClock()
	answers, strays := map[*conn][]ref{}, map[*conn][]ref{}
	for _, k := range c.players() {
		answers[k] = c.readOrders(k)
	}
	pairAll := func() {
		for _, k := range c.players() {
			strays[k] = c.apply(k, answers[k], c.pair(k, answers[k]))
		}
	}
	if pairAll(); c.judgeSpeed() {
		pairAll()
	}
	c.findRitualEnds()
	c.findEnd()
	return strays
}

func (c *checker) judgeServer(strays map[*conn][]ref) {
	for _, s := range c.screens {
		c.echoes = append(c.echoes, c.roundTrips(s)...)
	}
	c.measureJitter()
	c.measureDrift()
	c.judgeRefusals()
	c.judgeQueues(strays)
	for _, k := range c.players() {
		c.judgeNoticeNumbers(k)
	}
	if c.gui != nil && modelled(c.size) {
		c.judgeStory()
	} else {
		c.judgeBlind()
	}
	for _, s := range c.screens {
		c.judgeGreeting(s)
		c.judgeRequests(s)
	}
	for _, k := range c.players() {
		c.judgeFreezes(k)
		c.judgeOwnLevels(k)
	}
	c.judgePockets()
	c.judgeAftermath()
	c.judgeSurvival()
	c.foldConsequences()
	c.remarkOnLimits()
}

// judgeBlind does what can be done with no map.
func (c *checker) judgeBlind() {
	c.gui = nil
	c.judgeTiming()
	c.judgeLooks()
	c.judgeSounds()
}

func (c *checker) judgeStory() {
	c.readStory()
	c.link()
	loose := c.matchEvents()
	c.judgeTiming()
	c.timeStory()
	c.judgeEvents(&loose)
	c.timeStory()
	c.judgeArrivals()
	c.judgeMirrors()
	c.settleLives()
	c.rosterKnown = c.gui.greeted && !c.gui.garbled[wire.Pnw] && ((c.untouched || c.gui.early && len(c.gui.greetedEggs()) > 0) && !slices.ContainsFunc(c.cast, func(p *player) bool { return p.born < 0 }) ||
		slices.ContainsFunc(c.signs[:c.gui.greeting], func(g sign) bool { return g.tag == wire.Pnw }))
	c.pexes = c.arrivals(wire.Pex)
	sure := c.surveyMoves()
	if sure {
		c.judgeWorld()
	} else {
		c.judgeBothWays()
	}
	if c.northUp {
		c.prefer(ruleMoveAxes, false, c.signs[0].ref, anyAxes, "north is y+1", "north to be y-1")
		c.findings[len(c.findings)-1].found = "moves, Looks and sounds that fit only y+1"
	} else if sure {
		c.pass(ruleMoveAxes)
	}
}

// judgeBothWays tries north as y-1 and as y+1, and keeps the one that explains more.
func (c *checker) judgeBothWays() {
	saved, signs := c.clone(), slices.Clone(c.signs)
	attempt := func(northUp bool) int {
		c.ledger, c.northUp = saved.clone(), northUp
		copy(c.signs, signs)
		c.judgeWorld()
		return count(c.findings, func(f *finding) bool { return catalog[f.rule].authority == must })
	}
	before := count(saved.findings, func(f *finding) bool { return catalog[f.rule].authority == must })
	first := c.northUp
	if faults := attempt(first); faults > before && 2*(attempt(!first)-before) >= faults-before {
		attempt(first)
	}
}

func (l *ledger) clone() ledger {
	twin := *l
	twin.findings, twin.dialect, twin.remarks = slices.Clone(l.findings), slices.Clone(l.dialect), slices.Clone(l.remarks)
	twin.repeats = maps.Clone(l.repeats)
	return twin
}

// judgeWorld builds the model and judges by it. It may be run again.
func (c *checker) judgeWorld() {
	c.refills, c.laid, c.slotsReturn = refills{dockets: map[string]*docket{}}, 0, false
	c.tracePaths()
	c.judgeEggs()
	c.judgeEjections()
	c.listRituals()
	c.traceLevels()
	c.layGround()
	c.surveyGrowth()
	c.judgeLooks()
	c.judgeTakes()
	c.judgeRituals()
	c.weighSuspicions()
	c.judgeSounds()
	c.judgeSlots()
	c.judgeSupply()
}

func (c *checker) remarkOnLimits() {
	switch {
	case len(c.lines) == 0:
	case c.gui == nil && len(c.screens) > 0:
		c.remark("No line gives the size of the map, so the world was not modelled.")
	case c.gui == nil:
		c.remark("No GUI was connected, so the map was not modelled. Connect one to have Looks, moves, sounds and rituals judged.")
	case len(c.players()) == 0:
		c.remark("The log holds no player's connection, so only what GUIs were told was judged.")
	}
	if c.staged(cueTeleport, cueLevel, cueInventory, cueTile, cueKill, cueFork, cueRitual, cueSound, cueTell, cuePause, cueNoFood, cueNoRefill) {
		c.remark("The console changed the world, so the game was judged only in part.")
	}
	if c.timed && c.stall > 20*millisecond {
		c.infer(anyTiming, "replies jitter by up to "+c.stall.String())
	}
}

// nearRitualEnd reports whether any ritual ended at about that time.
func (c *checker) nearRitualEnd(t micros) bool {
	return c.ritualEndsWithin(t-c.patience/4, t+c.patience/4) && (c.gui == nil || slices.ContainsFunc(c.gui.signs, func(g sign) bool {
		return g.tag == wire.Pie && abs(c.at(g.ref)-t) <= c.patience/4 && !slices.Equal(c.slice(g.text), []byte("1"))
	}))
}
