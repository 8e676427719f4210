package scenarios

import (
	"slices"
	"strings"

	"example.com/rewind/internal/games/zappy/wire"
)

// These scenarios try the protocol's edges: handshakes, lines, the queue and GUIs.
// Where they use Fork it comes last, as it is the likeliest command to crash a server.

func playFlags(s *session) {
	gui := s.spectate()
	for _, request := range []string{"msz", "tna", "sgt", "mct"} {
		gui.ask("%s", request)
	}
	var last *player
	for team := range s.teams {
		s.join(team).do("Connect_nbr")
		last = s.join(team)
		last.do("Connect_nbr")
		s.join(team).close() // One too many.
	}
	last.do("Forward", "Forward", "Forward", "Fork", "Fork")
}

func playHandshake(s *session) {
	s.spectate()
	s.join(0).do("Inventory", "Connect_nbr")

	// Two wait, and the later one answers first.
	early, late := s.connect(), s.connect()
	for _, p := range []*player{late, early} {
		if p.enter(func() { p.send(s.team(1)) }) {
			p.do("Inventory", "Look")
			p.show()
		}
	}
	retry := s.connect()
	if !retry.enter(func() { retry.send("no-such-team") }) && retry.enter(func() { retry.send(s.team(0)) }) {
		retry.do("Connect_nbr")
	}
	// Servers that ignore such names would each cost the whole of our patience.
	for _, name := range []string{strings.ToUpper(s.team(0)), s.team(0) + "x", "graphic", s.team(0) + " extra", ""} {
		if !slices.Contains(s.teams, name) {
			p := s.connect()
			p.send(name)
			p.expect(1, 0)
		}
	}
}

func playLateGUI(s *session) {
	ada := s.join(0)
	ada.do("Forward", "Right", "Set food", "Look")
	s.settle()
	s.spectate().ask("mct")
	bob := s.join(1)
	s.settle()
	s.spectate().ask("msz")
	s.settle()
	bob.do("Forward", "Set food", "Take food", "Broadcast hello")
	ada.do("Take food", "Left", "Inventory")
	s.join(0).close()
	bob.show()
	bob.do("Fork")
	s.settle()
	s.spectate()
}

func playFraming(s *session) {
	gui := s.spectate()
	whole := s.join(0)
	whole.do("Right", "Inventory", "Look", "Connect_nbr") // So that a command's own fault is not laid to framing.

	// Each trial has a connection of its own and nothing after it, so that if a
	// line is lost there is no doubt which.
	for i, pieces := range [][]string{{"Ri", "ght\n"}, {"Inventory", "\n"}, {"L", "o", "o", "k\n"}} {
		p := s.join(i % 2)
		p.sendSplit(pieces...)
		p.expect(1, 7)
	}
	for i, lines := range [][]string{{"Right", "Look"}, {"Right", "Left", "Right", "Look"}} {
		p := s.join(i % 2)
		p.sendMerged(lines...)
		p.expect(len(lines), 7)
	}
	name := s.connect()
	name.enter(func() { name.sendSplit(s.team(1)[:1], s.team(1)[1:]+"\n") })

	merged := s.spectate()
	merged.sendMerged("sgt", "msz")
	merged.quiet()
	gui.sendSplit("ms", "z\n")
	gui.quiet()
}

func playQueue(s *session) {
	s.spectate()
	// Each burst has a player of its own and nothing after it, so that its replies can be counted.
	burst := func(first wire.Verb, rest ...string) func() {
		p := s.join(0)
		return func() {
			p.send(first.String())
			p.send(rest...)
			p.expect(1, first.Cost())
			p.expect(len(rest), 7)
		}
	}
	turns := func(n int) []string { return slices.Repeat([]string{"Right"}, n) }
	together(burst(wire.Forward, turns(15)...), burst(wire.Forward, "Inventory", "Look", "Connect_nbr"))

	ada, bob := s.join(1), s.join(1)
	for range 2 {
		together(func() { ada.do("Fork") }, func() { s.pass(2); bob.do("Inventory", "Right", "Inventory", "Left") })
	}
	together(
		burst(wire.Fork, turns(wire.QueueLimit-1)...),
		burst(wire.Fork, turns(15)...),
		burst(wire.Fork, "Inventory", "Look", "Connect_nbr"),
	)
}

func playTiming(s *session) {
	s.spectate()
	ada, bob, cy := s.join(0), s.join(0), s.join(1)
	thrice := func(p *player, commands ...string) func() {
		return func() { p.do(slices.Repeat(commands, 3)...) }
	}
	together(
		thrice(ada, "Forward", "Right", "Left", "Look", " Left"),
		thrice(bob, "Set food", "Take food", "Take thystame", "Set phiras"),
		thrice(cy, "Inventory", "Connect_nbr", "Eject", "Broadcast tick", "Dance"),
	)
	together(func() { ada.do("Fork", "Fork") }, func() { bob.do("Fork") })
}

func playBadCommands(s *session) {
	s.spectate()
	ada, bob, cy := s.join(0), s.join(0), s.join(1)
	try := func(p *player, lines ...string) func() {
		return func() {
			for _, line := range lines {
				p.try(line)
			}
			p.show()
		}
	}
	together(
		try(ada, "Dance", "forward", "LOOK", "Forwardx", "Forw", "msz", "", " ", "Take gold", "Set gold", "Take player"),
		try(bob, "Take", "Set", "Broadcast", "Right now", "Look x", "Inventory x", "Connect_nbr x", "Set food food", "Fork x"),
		try(cy, "Right ", "Set  food", "Take\tfood", "Left\r", " Right"),
	)
}

func playGarbage(s *session) {
	s.spectate()
	healthy := s.join(0)
	for _, line := range []string{
		"Ri\x00ght",
		"Broadcast %s%s%s%s%n",
		"\xff\xfe\x01\x1b[2J",
		"Broadcast " + strings.Repeat("a", 900),
		strings.Repeat("x", 5000),
	} {
		p := s.join(1)
		p.send(line)
		p.expect(1, 7)
		p.send("Inventory")
		p.expect(1, 1)
		healthy.do("Inventory")
	}
	for _, text := range []string{strings.Repeat("y", 5000) + "\n", strings.Repeat("z", 100_000)} {
		stranger := s.connect()
		stranger.write(text)
		stranger.expect(1, 0)
		healthy.do("Right")
		stranger.close()
	}
	healthy.do("Look")
}

func playDisconnects(s *session) {
	s.spectate()
	healthy := s.join(0)
	leavers := []func(){
		func() { s.open(nil).close() },
		func() { s.connect().close() },
		func() { p := s.connect(); p.write(s.team(1)[:1]); p.close() },
		func() { s.join(1).close() },
		func() { s.join(1).closeWrite() },
		func() { p := s.join(1); p.write("Forw"); p.close() },
		func() { p := s.join(1); p.send("Forward", "Look", "Inventory", "Right"); p.reset() },
		func() { p := s.join(1); p.send("Fork"); s.pass(7); p.close(); s.pass(wire.Fork.Cost()) },
		func() { g := s.openGUI(); g.send(wire.Graphic); g.reset() },
		func() { s.spectate().close() },
		func() {
			p := s.join(0)
			begun := p.seek(hasLinemate) && p.begin()
			if p.reset(); begun {
				s.pass(wire.RitualUnits)
			}
		},
	}
	for _, leave := range leavers {
		if healthy.lost {
			return
		}
		leave()
		// A broadcast and a dropped item make the server write to every client that it still believes in.
		healthy.do("Broadcast anyone", "Set food", "Take food", "Connect_nbr")
	}
}

func playDeafGUI(s *session) {
	const (
		kernelBuffers = 6 << 20 // More than the kernel holds for one connection.
		bytesPerTile  = 22
	)
	healthy := s.join(0)
	healthy.do("Inventory")
	deaf := s.spectate()
	deaf.ask("mct")
	deaf.ask("sgt") // So its greeting has been read whole.
	deaf.stopReading()
	for range min(kernelBuffers/(bytesPerTile*s.size.Area())+1, 600) {
		deaf.send("mct")
	}
	// A slow server may still be working through them, and that is no hang.
	healthy.do("Inventory")
	healthy.do("Set food", "Take food")
}

func playRequests(s *session) {
	gui := s.spectate()
	ada, bob := s.join(0), s.join(1)
	bob.do("Forward", "Right", "Set food")
	far := wire.Point{X: s.size.Width - 1, Y: s.size.Height - 1}
	for _, request := range []string{"msz", "sgt", "tna", "mct", "bct 0 0"} {
		gui.ask("%s", request)
	}
	gui.ask("bct %d %d", far.X, far.Y)
	gui.ask("bct %d 0", far.X)
	for _, id := range []int{ada.id, bob.id} {
		for _, form := range []string{"ppo #%d", "plv #%d", "pin #%d", "ppo %d"} {
			if id != unknown {
				gui.ask(form, id)
			}
		}
	}
	bob.do("Inventory", "Look")
	gui.ask("bct %d 0", far.X+1)
	gui.ask("bct 0 %d", far.Y+1)
	for _, request := range []string{
		"foo", "MSZ", "Forward", "ppo #9999", "plv #9999", "pin #9999", "bct -1 0", "bct a b", "bct 1", "bct",
		"ppo #x", "ppo", "plv", "pin", "msz 1", "", "sst x", "sst -5", "sst 0", "sst",
	} {
		gui.probe(request)
	}
	gui.ask("sgt")
	ada.do("Forward")
}

func playSpeed(s *session) {
	gui := s.spectate()
	ada, bob := s.join(0), s.join(1)
	ada.do("Right", "Right", "Right")
	// Slower first: a reply that comes early shows on the busiest machine.
	f := int(s.frequency.Load())
	gui.setSpeed(max(f/5, 1))
	together(func() { ada.do("Forward", "Forward", "Forward") }, func() { bob.do("Look", "Look", "Look") })
	gui.setSpeed(min(2*f, 10_000))
	ada.do(slices.Repeat([]string{"Left"}, 6)...)
	together(func() { ada.do("Fork", "Fork") }, func() { bob.do("Fork") })
	// A delay that has begun.
	bob.send("Fork")
	s.pass(7)
	gui.setSpeed(f)
	bob.answer(wire.Fork.Cost())
}
