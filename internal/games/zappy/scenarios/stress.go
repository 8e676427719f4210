package scenarios

import (
	"strings"

	"example.com/rewind/internal/games/zappy/wire"
)

// The experiments of this file only ask whether the server goes on serving a healthy player.

func survives(name string) ruleCase { return ruleCase{"stays-up", name} }

// stressing says what a crash or a hang from now on is charged to.
func (t *trial) stressing(c ruleCase) { t.read(func() { t.stress = c }) }

// stillServes holds the case under stress if a player that did nothing wrong is still answered.
func (t *trial) stillServes(p *player) {
	var c ruleCase
	stalled := false
	t.read(func() { c, stalled = t.stress, t.mayStall })
	for i := 0; i < 2 && !stalled; i++ { // The second command gives the server the time to fall.
		if _, sent, last, ok := p.probe(wire.NoVerb); !ok {
			t.fatal(c, fault{what: "another player is no longer answered", detail: "after " + c.name, expected: "an answer to " + sent.quoted(), found: last.quoted()}, sent, last)
		}
		t.pass(wire.Right.Cost())
	}
	t.hold(c)
}

// ordeal makes an experiment of something that a client does beside a healthy player.
func ordeal(name, what string, act func(t *trial, healthy *player)) experiment {
	c := survives(what)
	return experiment{name: name, cases: of(c), needs: canPlay, after: knowsPlayers, setup: setup{speed: 2 * calmSpeed}, run: func(t *trial) {
		healthy := t.join(0)
		t.stressing(c)
		act(t, healthy)
		t.stillServes(healthy)
	}}
}

func garbageExperiments() []experiment {
	says := func(name, what string, texts ...string) experiment {
		return ordeal(name, what, func(t *trial, _ *player) {
			p := t.join(1)
			t.read(func() { p.hear = func(line) {} }) // Any answer will do.
			for _, text := range texts {
				p.send(text)
				t.pass(wire.Broadcast.Cost() + 1)
			}
		})
	}
	return []experiment{
		says("", "empty and blank lines", "", " ", "\t", "\r"),
		says("bytes", "NUL and other bytes", "Ri\x00ght", "\xff\xfe\x80\x1b[2J"),
		says("long", "a line of 5,000 bytes", strings.Repeat("x", 5000)),
		says("format", "a broadcast of %s and %n", "Broadcast %s%s%s%s%n"),
		says("words", "a broadcast of thirty words", "Broadcast"+strings.Repeat(" go", 30)),
		says("text", "a broadcast of 900 bytes", "Broadcast "+strings.Repeat("y", 900)),
	}
}

func disconnectExperiments() []experiment {
	leaves := ordeal("gui", "a GUI that hangs up", func(t *trial, healthy *player) {
		t.need(survivesGUI)
		t.watch().reset()
		t.gui = nil
		healthy.do("Forward")
		healthy.do("Set food")
	})
	leaves.after = and(leaves.after, survivesGUI)
	return []experiment{
		ordeal("", "a player that hangs up", func(t *trial, _ *player) { t.join(1).close() }),
		ordeal("early", "a client that hangs up before it names a team", func(t *trial, _ *player) {
			t.connect().close()
			c := t.connect()
			c.welcome()
			c.close()
		}),
		ordeal("stranger", "a player that hangs up while another client has not named a team", func(t *trial, _ *player) {
			p := t.join(1)
			t.connect().welcome()
			p.close()
		}),
		ordeal("busy", "a player that is killed during a command", func(t *trial, healthy *player) {
			p := t.join(1)
			p.send("Fork")
			t.pass(2)
			p.reset()
			healthy.do("Broadcast hello")
			t.pass(wire.Fork.Cost())
		}),
		leaves,
		{name: "ritual", cases: of(survivesDeserter), needs: of(startsAlone), after: knowsRituals, run: tryDeserter},
	}
}

var (
	survivesDeserter = survives("a player that hangs up during its ritual")
	survivesDeafGUI  = survives("a GUI that asks for megabytes and reads none")
)

func tryDeserter(t *trial) {
	p := t.gather(0)[0]
	t.furnish([]*player{p}, recipe(1).Stones)
	healthy := t.bystander()
	t.stressing(survivesDeserter)
	if t.faulty(noticeAlone) { // It may not say that the ritual begins, so we do not wait for that.
		p.send("Incantation")
		t.pass(wire.Right.Cost())
	} else if r := t.incant(p); !r.began() {
		t.giveUp(repeatSame, "The ritual did not begin.")
	}
	p.close()
	t.outlast(wire.RitualUnits + 20)
	t.stillServes(healthy)
}

func deafExperiments() []experiment {
	return []experiment{{cases: of(survivesDeafGUI), needs: and(canPlay, survivesGUI), after: of(asksMct), setup: setup{width: 30, height: 30, speed: calmSpeed}, run: tryDeafGUI}}
}

func tryDeafGUI(t *trial) {
	const megabytes, bytesPerTile = 6, 24
	if !t.known.asks[wire.Mct] {
		t.need(asksMct)
	}
	healthy, g := t.join(0), t.watch()
	t.stressing(survivesDeafGUI)
	g.stopReading()
	for range megabytes << 20 / (bytesPerTile * t.size.Area()) {
		g.send("mct")
		t.sleep(grace / 100)
	}
	t.stillServes(healthy)
}
