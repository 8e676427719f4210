package scenarios

import (
	"fmt"

	"example.com/rewind/internal/games/zappy/wire"
)

func forkExperiments() []experiment {
	counted, slots := and(canPlay, replyCase(wire.ConnectNbr)), and(knowsPlayers, fullTeam, slotsFlag)
	return []experiment{
		{cases: of(forkAdds), needs: and(canPlay, fullTeam, slotsFlag), after: knowsPlayers, setup: setup{slots: 1, speed: 2 * calmSpeed}, owned: true, run: tryFork},
		{name: "hatching", cases: of(hatches), needs: and(canPlay, forkAdds), after: knowsMap, setup: setup{slots: 1}, owned: true, run: tryHatching},
		{name: "joins", cases: of(countsJoins), needs: counted, after: slots, setup: setup{speed: calmSpeed}, owned: true, run: tryCountJoins},
		{name: "count", cases: of(countsForks), needs: counted, after: and(slots, forkAdds), setup: setup{slots: 3, speed: 2 * calmSpeed}, owned: true, run: tryCountForks},
	}
}

// hatchUnits is how long an egg takes to hatch in the subjects before 2023.
const hatchUnits = 600

func tryFork(t *trial) {
	p := t.join(0)
	t.doomed(p) // It may starve while we wait for its egg.
	for range 2 {
		a := p.do("Fork")
		if a.ko() {
			t.fatal(forkAdds, fault{what: "Fork is refused", expected: `"ok"`, found: a.quoted()}, a.sent, a.line)
		}
		t.pass(2)
		child, in := t.knock(p.team)
		if !in {
			t.outlast(hatchUnits + 20)
			if child, in = t.knock(p.team); in {
				t.learn(func(p *profile) { p.slowEggs = true })
				t.remark("An egg can be used only about 600 time units after its Fork, as in older subjects.")
			}
		}
		if !in {
			t.fatal(forkAdds, fault{what: "Fork gives its team no slot", expected: "that one more player can join", found: child.slots.quoted()}, a.sent, a.line, child.named, child.slots)
		}
		if extra, in := t.knock(p.team); in {
			t.fatal(forkAdds, fault{what: "Fork gives its team more than one slot", expected: "that the team is full again", found: extra.slots.quoted()}, a.sent, a.line, child.slots, extra.named, extra.slots)
		}
		if t.hold(forkAdds); t.known.slowEggs {
			return
		}
	}
}

func tryHatching(t *trial) {
	p := t.gather(0)[0]
	t.needGUI(p)
	nest := p.at
	fork := t.lay(p)
	p.move("Forward") // So that the egg's tile is not the parent's.
	child := t.join(0)
	t.needGUI(child)
	f := fault{what: "a player is not born on its egg", expected: show(nest), found: child.born.quoted()}
	t.judge(hatches, child.at == nest, f, p.born, fork.sent, fork.line, child.named, child.born)
}

// judgeCounts asks for the free slots before each join, until the team is full. Only then is the
// true count known: it is the number of players that could still join.
func (t *trial) judgeCounts(c ruleCase, p *player, due int) {
	var counts []answer
	full := false
	for len(counts) <= due+3 && !full {
		counts = append(counts, p.slotsLeft())
		_, in := t.knock(p.team)
		full = !in
	}
	if full {
		// A team that lets in one player too many is charged elsewhere.
		if t.sound(fullTeam) {
			due = len(counts) - 1
		}
	} else if t.sound(fullTeam) {
		t.need(forkAdds)
	}
	for i, a := range counts[:min(len(counts), due+1)] {
		f := fault{what: "Connect_nbr is not the number of free slots", expected: fmt.Sprintf(`"%d"`, due-i), found: a.quoted()}
		if a.N != due-i && !t.sound(fullTeam) && full && a.N == len(counts)-1-i {
			continue
		}
		if !t.judge(c, a.N == due-i, f, a.sent, a.line) {
			return
		}
	}
}

func tryCountJoins(t *trial) {
	p := t.join(0)
	t.join(1)
	t.judgeCounts(countsJoins, p, t.setup.slots-1)
}

func tryCountForks(t *trial) {
	const forks = 2
	if t.known.slowEggs {
		t.giveUp(noRepeat, "The server's eggs take too long to hatch.")
	}
	p := t.join(0)
	for range forks {
		if p.do("Fork").ko() {
			t.stop(blockedBy(forkAdds.rule, "Fork is refused"), noRepeat)
		}
	}
	t.pass(2)
	t.judgeCounts(countsForks, p, t.setup.slots-1+forks)
}
