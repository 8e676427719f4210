package scenarios

import (
	"fmt"
	"math"
	"slices"
	"syscall"
	"time"

	"example.com/rewind/internal/games/zappy/wire"
)

// slowSpeed is the f at which costs are measured. A unit then lasts longer than most delays of a machine.
const slowSpeed = 25

var (
	sleeps    = ruleCase{ruleSleeps, "an idle player and no commands"}
	oneThread = ruleCase{ruleOneThread, "while a player is connected"}
)

func timingExperiments() []experiment {
	slow := setup{speed: slowSpeed}
	return []experiment{
		{name: "pace", cases: of(keepsTime), needs: of(admits), after: of(sleeps), run: tryPace},
		{name: "idle", cases: of(sleeps, oneThread), needs: of(admits), setup: setup{speed: standardSpeed}, owned: true, run: tryIdling},
		{cases: of(turnCost, speedFlag), needs: canPlay, after: of(replyCase(wire.Right)), setup: slow, run: tryTurnCost},
		{name: "short", cases: of(shortCosts, leadingCost), needs: and(canPlay, turnCost), after: and(knowsPlayers, othersGoOn), setup: slow, run: tryShortCosts},
		{name: "long", cases: of(forkCost), needs: and(canPlay, turnCost, replyCase(wire.Fork)), after: of(othersGoOn), setup: setup{speed: calmSpeed}, run: tryForkCost},
		{name: "push", cases: of(ejectCost), needs: and(canPlay, turnCost), after: knowsMap, setup: setup{speed: 2 * slowSpeed}, run: tryEjectCost},
	}
}

// tryIdling measures what the server uses while nothing happens. The time for which it waits for
// a processor counts too, so a busy machine does not hide a loop.
func tryIdling(t *trial) {
	const watch, busy = 300 * time.Millisecond, 0.6
	p := t.join(0)
	t.sleep(watch / 6)
	start := time.Now()
	ran, waited := t.gauge.Processor()
	t.sleep(watch)
	ranNow, waitedNow := t.gauge.Processor()
	threads, used := t.gauge.Threads(), ranNow-ran
	if threads == 0 {
		t.giveUp(noRepeat, "This system does not tell how much of a processor a program uses.")
	}
	share := min(float64(used+waitedNow-waited)/float64(time.Since(start)), 1)
	// A server that wakes for each tick also waits on a busy machine, but hardly runs.
	spins := share > busy && used > (waitedNow-waited)/40 && used > watch/30
	t.learn(func(p *profile) { p.spins = spins })
	t.noteIdle(share, threads)
	t.judge(sleeps, !spins, fault{what: "the server keeps a processor busy while it has nothing to do", expected: "that it sleeps", found: fmt.Sprintf("%.0f%% of a processor", 100*share)})
	t.judge(oneThread, threads == 1, fault{what: "the server has several threads or processes", expected: "1", found: fmt.Sprint(threads)})
	if t.conclude(sleeps, oneThread); !t.repeated {
		t.pause(p)
	}
}

// pause stops the server in the middle of a Fork, to learn whether its clock goes on meanwhile.
func (t *trial) pause(p *player) {
	cost := t.units(wire.Fork.Cost())
	p.send("Right") // Some servers answer the first command at once.
	p.take(t.allow(wire.Right.Cost()))
	p.send("Fork")
	t.sleep(cost / 4)
	if t.program.Signal(syscall.SIGSTOP) != nil {
		return
	}
	t.sleep(cost)
	early := p.forget()
	keeps := t.program.Signal(syscall.SIGCONT) == nil && len(early) == 0 && p.take(cost/16).kind == "server"
	t.learn(func(p *profile) { p.keepsClock = keeps })
}

// tryPace learns the highest speed at which the server keeps up.
func tryPace(t *trial) {
	const tries, tolerable = 6, 1.6
	p := t.join(0)
	var best, lost time.Duration
	for n := 0; n < tries && (n < 2 || best < patience/4); n++ {
		before := t.gauge.Lost()
		sent := p.send("Right")
		l := p.take(patience)
		if l.kind != "server" {
			t.noTurnEnds(sent)
			return
		}
		// The first try may end early, on a clock that counts in large steps.
		if took := l.at - sent.at; n < 2 || took < best {
			best, lost = took, t.gauge.Lost()-before
		}
		p.take(0) // A second answer is charged elsewhere.
	}
	if (best-time.Second).Abs() < time.Second/25 && t.known.fixedSpeed == 0 && !t.shared() {
		// A clock that counts whole seconds gives this at every f. At f = 10 its game is nearly in proportion.
		t.learn(func(p *profile) { p.fixedSpeed, p.wholeSeconds, p.keepsClock, p.stretch = 10, true, true, 10.0/7 })
		t.hold(keepsTime)
		return
	}
	stretch := max(t.inUnits(best)/float64(wire.Right.Cost()), 1)
	// A lower f does not help a server whose clock waits for a processor.
	stalls := t.known.spins && !t.known.keepsClock
	starved := stalls && t.inUnits(best-lost) < tolerable*float64(wire.Right.Cost())
	t.learn(func(p *profile) {
		if p.turnTime, p.stretch = best, stretch; starved {
			p.turnTime, p.stretch = 0, 1
		}
		if stalls {
			p.stretch *= stallStretch
		}
	})
	if speed := t.setup.speed; stretch > tolerable && !starved && speed > standardSpeed && t.known.fixedSpeed == 0 {
		t.learn(func(p *profile) { p.fastest = slower(speed) })
		t.postpone(keepsTime, repeatSlower, "The server does not keep up with its f.")
		return
	}
	t.hold(keepsTime)
}

// noTurnEnds tells a clock that stands still from a Right that is never answered.
func (t *trial) noTurnEnds(sent line) {
	other := t.join(1)
	free := other.send("Connect_nbr")
	answer := other.take(grace)
	other.send("Look")
	switch look := other.take(patience); {
	case look.kind == "server":
		t.hold(keepsTime)
	case answer.kind == "server":
		f := fault{what: "commands that take time hardly ever end", expected: "an answer after 7 time units", found: fmt.Sprintf("none after %v, though Connect_nbr is answered at once", patience)}
		t.late(keepsTime, f, patience, t.gauge.Lost(), sent, free, answer)
	default:
		t.fatal(answersPlay, fault{what: "no command is answered", expected: `"ok"`, found: "nothing"}, sent, free)
	}
}

func tryTurnCost(t *trial) {
	const tries = 4
	p := t.join(0)
	var m timing
	for range tries {
		m.time(p, "Right")
	}
	if len(m.tries) == tries {
		// The first may end early, on a clock that counts in large steps, or from the previous command.
		first := m.tries[0]
		m.tries, m.lost = m.tries[1:], m.lost[1:]
		if 2*first.took() < min(m.median().took(), t.units(wire.Right.Cost())) && !t.known.wholeSeconds {
			f := fault{what: "a player's first command takes too little time", expected: "7 time units", found: t.showTime(t.inUnits(first.took()))}
			t.fail(shortCosts, f, first.sent, first.line)
		}
		best := m.tries[m.best()]
		took, cost := t.inUnits(best.took()), wire.Right.Cost()
		same := 2*best.took() < 3*t.known.turnTime && best.took() > 3*time.Millisecond
		if t.known.fixedSpeed == 0 && !t.shared() && same && (took < shortest(cost) || took > longest(cost) && m.steady()) {
			t.speedIgnored(best)
		}
		// Load may have made it longer, and a ruler must never count too much.
		t.learn(func(p *profile) { p.turnUnits = min(t.inUnits(best.took()), float64(wire.Right.Cost())) })
	}
	t.judgeCost(turnCost, "Right", wire.Right.Cost(), &m, false)
	switch {
	case t.shared():
		t.skip(speedFlag, excuse{reason: "It needs a server that grade starts itself."})
	case t.known.refusesF:
		t.skip(speedFlag, blockedBy(starts.rule, "the server does not start with -f"))
	case t.known.wholeSeconds:
		t.skip(speedFlag, blockedBy(turnCost.rule, "Right takes a whole second at every f"))
	case t.known.fixedSpeed != 0:
		t.fail(speedFlag, fault{what: speedIgnored}, p.named)
	case len(m.tries) > 0 && t.inUnits(m.tries[m.best()].took()) > 1:
		t.hold(speedFlag)
	default:
		t.skip(speedFlag, blockedBy(turnCost.rule, "Right takes no time"))
	}
}

// steady reports whether the tries took so nearly the same time that load does not explain it.
func (m *timing) steady() bool {
	slowest := slices.MaxFunc(m.tries, func(a, b answer) int { return int(a.took() - b.took()) })
	return m.lost[m.best()] < m.tries[m.best()].took()/4 || slowest.took()-m.median().took() < slowest.took()/10
}

const speedIgnored = "-f does not change the speed"

// speedIgnored learns the speed of a server whose Right takes as long as at a much higher f, and ends the trial.
func (t *trial) speedIgnored(turn answer) {
	speeds := []int{5, 10, 20, 50, 100, 200, 500, 1000}
	measured := float64(wire.Right.Cost()) / turn.took().Seconds()
	speed := slices.MinFunc(speeds, func(a, b int) int {
		return int(1000 * (math.Abs(math.Log(float64(a)/measured)) - math.Abs(math.Log(float64(b)/measured))))
	})
	t.learn(func(p *profile) { p.fixedSpeed, p.stretch = speed, min(p.stretch, stallStretch) })
	t.fail(speedFlag, fault{what: speedIgnored, expected: "7 time units for Right", found: t.showTime(t.inUnits(turn.took()))}, turn.sent, turn.line)
	t.giveUp(repeatSame, "The server does not run at the speed of -f.")
}

// timeCommands times each list of verbs on a player of its own, beside a ruler.
func (t *trial) timeCommands(c ruleCase, tries int, lists ...[]wire.Verb) {
	var r *ruler
	if t.sound(othersGoOn) {
		r = t.newRuler(t.join(1))
	} else {
		lists = [][]wire.Verb{slices.Concat(lists...)}
	}
	var players []*player
	for range lists {
		players = append(players, t.join(0))
	}
	t.together(players, func(i int, p *player) {
		timings := make([]timing, len(lists[i]))
		start := t.now()
		for range tries {
			for n, verb := range lists[i] {
				if !t.known.mute[verb] { // Its missing answer is charged elsewhere.
					timings[n].time(p, sample(verb))
				}
			}
		}
		steady := r != nil && r.steady(start, t.now()-t.units(wire.Right.Cost()))
		if r != nil && t.known.spins && !t.known.keepsClock {
			r.catchUp()
			for n := range timings {
				timings[n].ruler = r
			}
		}
		for n, verb := range lists[i] {
			// A command that fails may take any time.
			if m := &timings[n]; len(m.tries) > 0 && !slices.ContainsFunc(m.tries, answer.ko) {
				t.judgeCost(c, verb.String(), verb.Cost(), m, steady)
			}
		}
	})
}

func tryShortCosts(t *trial) {
	t.timeCommands(shortCosts, 3, []wire.Verb{wire.Forward, wire.Left, wire.Inventory}, []wire.Verb{wire.Look, wire.Broadcast, wire.ConnectNbr}, []wire.Verb{wire.Set, wire.Take})
	a := t.players[len(t.players)-1].try(" Right")
	f := fault{what: "a command that starts with a space takes no time", expected: `7 time units, or "ko"`, found: t.showTime(t.inUnits(a.took())), shared: "bug-free-action"}
	t.judge(leadingCost, !a.ok() || t.inUnits(a.took()) >= shortest(wire.Right.Cost()), f, a.sent, a.line)
}

func tryForkCost(t *trial) { t.timeCommands(forkCost, 3, []wire.Verb{wire.Fork}) }

// tryEjectCost times an Eject that pushes somebody, unless one that pushes nobody already takes its cost.
func tryEjectCost(t *trial) {
	const tries = 3
	t.avoid(replyCase(wire.Eject))
	players := t.gather(0, 1)
	ejector, victim := players[0], players[1]
	var m timing
	if a := m.time(ejector, "Eject"); a.ok() || t.inUnits(a.took()) >= shortest(wire.Eject.Cost()) {
		for range tries - 1 {
			m.time(ejector, "Eject")
		}
	} else {
		m = timing{}
		ejector.walk(victim.at)
		for range tries {
			if m.time(ejector, "Eject").ko() {
				t.stop(blockedBy(pushesAll.rule, "Eject pushes nobody"), noRepeat)
			}
			ejector.move("Forward")
		}
	}
	t.judgeCost(ejectCost, "Eject", wire.Eject.Cost(), &m, false)
}
