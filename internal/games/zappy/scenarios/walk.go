package scenarios

import (
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

func walkExperiments() []experiment {
	needs := and(canPlay, survivesGUI)
	return []experiment{
		{name: "turns", cases: of(turnsRight, turnsLeft), needs: needs, after: knowsGUI, setup: setup{speed: 2 * calmSpeed}, run: tryTurns},
		{cases: of(stepsAhead), needs: needs, after: and(knowsGUI, turnsRight), setup: setup{speed: 2 * calmSpeed}, run: trySteps},
		{name: "edges", cases: of(wraps), needs: of(stepsAhead), setup: setup{width: 12, height: 10}, run: tryEdges},
	}
}

// moveAndFind runs a move, and returns the line that says where the player is then.
func (t *trial) moveAndFind(p *player, command string) (answer, event) {
	a := p.move(command)
	e := t.locate(p, a.sent)
	if !e.exists() {
		t.need(asksPpo)
		t.giveUp(repeatSame, "The GUI was not told where a player is.")
	} else if len(e.numbers) < 4 {
		t.stop(blockedBy(formOfAnswers.rule, "ppo lacks fields"), noRepeat)
	}
	return a, e
}

func tryTurns(t *trial) {
	p := t.gather(0)[0]
	t.needGUI(p)
	type turn struct {
		c        ruleCase
		a        answer
		from, to event
	}
	var turns []turn
	_, last := t.moveAndFind(p, "Right")
	for _, command := range []string{"Right", "Left"} {
		for range facings {
			a, e := t.moveAndFind(p, command)
			turns, last = append(turns, turn{map[string]ruleCase{"Right": turnsRight, "Left": turnsLeft}[command], a, last, e}), e
		}
	}
	// A server that numbers the facings from 0 has one fault, in the form of its lines.
	if slices.ContainsFunc(turns, func(u turn) bool { return u.to.number(3) == 0 }) {
		t.learn(func(p *profile) { p.facingShift = 1 })
	}
	for _, u := range turns {
		from, to := t.poseIn(u.from), t.poseIn(u.to)
		want := pose{from.at, from.facing.Right()}
		if u.c == turnsLeft {
			want.facing = from.facing.Left()
		}
		f := fault{what: u.a.sent.text + " does not turn a quarter that way", expected: want.String(), found: u.to.quoted()}
		t.judge(u.c, to == want, f, u.from.line, u.a.sent, u.a.line, u.to.line)
	}
}

// inland returns a player that can step each way without crossing an edge.
func (t *trial) inland() *player {
	const most = 6
	inside := func(p *player) bool {
		return p.at.X > 0 && p.at.Y > 0 && p.at.X < t.size.Width-1 && p.at.Y < t.size.Height-1
	}
	teams := []int{0}
	if t.known.guiLast || !t.sound(tellsJoin) {
		teams = []int{0, 0, 0, 1, 1, 1}
	}
	players := t.gather(teams...)
	for n := len(players); ; n++ {
		t.needGUI(players...)
		if i := slices.IndexFunc(players, inside); i >= 0 {
			return players[i]
		} else if n >= most {
			t.giveUp(repeatSame, "Every player was born at the edge of the map.")
		}
		players = append(players, t.join(n%2))
	}
}

func trySteps(t *trial) {
	if !t.sound(turnsRight) && !t.sound(turnsLeft) {
		t.need(turnsRight)
	}
	p := t.inland()
	for _, facing := range []wire.Facing{wire.East, wire.West, wire.North, wire.South} {
		p.turn(facing)
		from := p.pose
		a, e := t.moveAndFind(p, "Forward")
		to := t.poseIn(e)
		if facing == wire.North && to.at == t.size.Move(from.at, 0, 1) {
			t.learn(func(p *profile) { p.northIsUp = true })
		}
		want := pose{t.ahead(from), facing}
		if !t.judge(stepsAhead, to == want, fault{what: "Forward does not lead to the tile ahead", detail: "from " + from.String(), expected: want.String(), found: e.quoted()}, a.sent, a.line, e.line) {
			return
		}
		p.pose = to
	}
}

func tryEdges(t *trial) {
	players := t.gather(0, 0, 1, 1)
	t.needGUI(players...)
	t.together(players, func(i int, p *player) { p.stand(t.edge(facings[i])) })
	for _, p := range players {
		from := p.pose
		a, e := t.moveAndFind(p, "Forward")
		want := pose{t.ahead(from), from.facing}
		t.judge(wraps, t.poseIn(e) == want, fault{what: "Forward does not wrap at the edge of the map", detail: "from " + from.String(), expected: want.String(), found: e.quoted()}, a.sent, a.line, e.line)
	}
}
