package scenarios

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/report"
)

func flagExperiments() []experiment {
	return []experiment{
		{cases: of(starts), manual: true, run: findStart},
		{name: "map", cases: of(oblongMap), needs: of(admits), after: of(asksMsz, joinLines), setup: setup{width: 14, height: 11, speed: calmSpeed}, owned: true, run: tryOblongMap},
		{name: "teams", cases: of(threeTeams), needs: of(admits), setup: setup{teams: []string{"ants", "bees", "crows"}, speed: calmSpeed}, owned: true, run: tryThreeTeams},
		{name: "slots", cases: of(slotsFlag, fullTeam, joinLines), needs: of(admits), setup: setup{slots: 3, speed: calmSpeed}, owned: true, run: trySlots},
		{name: "default-f", cases: of(defaultSpeed), needs: canPlay, after: of(turnCost), setup: setup{implied: true, speed: standardSpeed}, owned: true, manual: true, run: tryDefaultSpeed},
	}
}

// findStart looks for flags and an environment with which the program listens.
func findStart(t *trial) {
	if t.shared() {
		t.skip(starts, excuse{reason: "It needs a server that grade starts itself."})
		return
	}
	t.setup.speed = standardSpeed
	why := t.launch()
	if why != "" && slices.ContainsFunc(t.program.LastWords(), missingLibrary.MatchString) {
		t.learn(func(p *profile) { p.env = []string{"LD_LIBRARY_PATH=."} })
		if why = t.launch(); why == "" {
			t.remark("The server needs a library from its own folder, so it was started with LD_LIBRARY_PATH=. in its environment.")
		}
	}
	if why != "" {
		failed := t.program
		if t.setup.implied = true; t.launch() != "" {
			t.refuseToGrade(failed.CommandLine, "The server cannot be started: "+why+".", slices.Concat(failed.FirstWords(), failed.LastWords()), failed.LastWords())
		}
		t.learn(func(p *profile) { p.refusesF, p.fixedSpeed = true, standardSpeed })
		t.fail(starts, fault{what: "the server does not start with -f", detail: why})
	}
	t.mu.Lock()
	t.commandLine = t.program.CommandLine
	t.mu.Unlock()
	t.hold(starts)
	t.findFastest()
}

var missingLibrary = regexp.MustCompile(`error while loading shared libraries|Library not loaded`)

// findFastest learns the highest of our speeds that the program accepts.
func (t *trial) findFastest() {
	for speed := topSpeed; speed > standardSpeed && !t.known.refusesF; speed = slower(speed) {
		fast := t.setup
		fast.speed = speed
		port, err := t.FreePort(t.ctx)
		t.must(err)
		program, err := t.Launch(t.ctx, t.known.env, slices.Concat([]string{"-p", port}, fast.flags(), t.Flags)...)
		t.must(err)
		socket := program.Connect(t.ctx, grade.Loopback(port))
		if program.Kill(); socket != nil {
			_ = socket.Close() // Nothing was written to it.
			return
		}
		t.remark(fmt.Sprintf("The server does not start with -f %d, so the experiments ran more slowly.", speed))
		t.learn(func(p *profile) { p.fastest = slower(speed) })
	}
}

var errorWords = regexp.MustCompile(`(?i)error|invalid|cannot|can't|fail|missing|not found|no such|must|wrong`)

// refuseToGrade ends the trial, and says why no other will run.
func (t *trial) refuseToGrade(commandLine, reason string, said, output []string) {
	said = slices.DeleteFunc(readable(said), func(line string) bool { return strings.TrimSpace(line) == "" })
	why := &report.NotGraded{Reason: reason, Rule: starts.rule}
	if len(said) > 0 {
		why.Error = said[max(slices.IndexFunc(said, errorWords.MatchString), 0)]
	}
	t.mu.Lock()
	t.notGraded, t.commandLine, t.output = why, commandLine, readable(output)
	t.mu.Unlock()
	t.stop(excuse{}, noRepeat)
}

func tryOblongMap(t *trial) {
	p := t.join(0)
	want := fmt.Sprintf("%d %d", t.size.Width, t.size.Height)
	told, msz := strings.Join(strings.Fields(p.size.text), " "), event{}
	if t.known.asks[wire.Msz] {
		_, msz = t.watch().ask(wire.Msz, nil, "msz")
	}
	stated := fmt.Sprintf("%d %d", msz.number(0), msz.number(1))
	switch {
	case told == want || stated == want:
		t.hold(oblongMap)
		if told != want {
			t.fail(joinLines, wrongSize(want, p), p.named, p.slots, p.size)
		} else if msz.tag == wire.Msz && stated != want {
			t.fail(asksMsz, fault{what: "msz is not the size of the map", expected: `"msz ` + want + `"`, found: msz.quoted()}, msz.line, p.size)
		}
	case t.relies(oblongMap, joinLines):
		t.fail(oblongMap, fault{what: "the map is not the size that -x and -y ask for", expected: strconv.Quote(want), found: p.size.quoted()}, p.size, msz.line)
	}
}

func wrongSize(want string, p *player) fault {
	return fault{what: "the second line of the handshake is not the size of the map", expected: strconv.Quote(want), found: p.size.quoted()}
}

func tryThreeTeams(t *trial) {
	for _, team := range t.setup.teams {
		p, in := t.knock(team)
		t.judge(threeTeams, in, fault{what: "a team that -n names cannot be joined", expected: "a slot count", found: p.slots.quoted()}, p.named, p.slots)
	}
}

// fill joins a team until it refuses, or until it has plainly too many. Refused is nil in that case.
func (t *trial) fill(team, most int) (joined []*player, refused *player) {
	for range most {
		p, in := t.tryJoin(team)
		if !in {
			return joined, p
		}
		joined = append(joined, p)
	}
	return joined, nil
}

func trySlots(t *trial) {
	const most = 12
	joined, refused := t.fill(0, most)
	n, asked := len(joined), t.setup.slots
	if n == 0 {
		t.fatal(fullTeam, fault{what: "a team that has a free slot refuses a player", expected: "a slot count", found: refused.slots.quoted()}, refused.named, refused.slots)
	}
	last, found := joined[n-1], fmt.Sprintf("%d players", n)
	switch {
	case refused == nil:
		t.fail(fullTeam, fault{what: "a full team still lets players in", expected: fmt.Sprintf("%d players", asked), found: "at least " + found}, last.named, last.slots, last.size)
		t.skip(slotsFlag, blockedBy(fullTeam.rule, "a full team still lets players in"))
		n = asked
	case n == asked+1 || n == asked-1:
		t.fail(fullTeam, fault{what: "a team lets in one player too many or too few", expected: fmt.Sprintf("%d players", asked), found: found}, last.named, last.slots, refused.slots)
		t.hold(slotsFlag)
		n = asked
	default:
		t.hold(fullTeam)
		t.judge(slotsFlag, n == asked, fault{what: "a team does not have the slots that -c asks for", expected: fmt.Sprintf("%d players", asked), found: found}, last.named, last.slots, refused.slots)
	}
	want := fmt.Sprintf("%d %d", t.size.Width, t.size.Height)
	for i, p := range joined[:min(len(joined), n)] {
		// The count may be from before or after the newcomer took its own slot.
		told := parse(p.slots)
		f := fault{what: "the first line of the handshake is not the number of free slots", expected: fmt.Sprintf(`"%d" or "%d"`, n-i-1, n-i), found: p.slots.quoted()}
		t.judge(joinLines, told.Kind == wire.ReplyNumber && (told.N == n-i-1 || told.N == n-i), f, p.named, p.slots)
		t.judge(joinLines, strings.Join(strings.Fields(p.size.text), " ") == want, wrongSize(want, p), p.named, p.slots, p.size)
	}
}

func tryDefaultSpeed(t *trial) {
	if t.setup.speed = standardSpeed; !t.known.refusesF && t.known.fixedSpeed != 0 {
		t.need(speedFlag)
	}
	if why := t.launch(); why != "" {
		t.fatal(defaultSpeed, fault{what: "the server does not start without -f", detail: why})
	}
	p := t.warmedUp()
	var m timing
	for range 5 {
		m.time(p, "Right")
	}
	if t.relies(defaultSpeed, turnCost) {
		t.judgeCost(defaultSpeed, "without -f, Right", wire.Right.Cost(), &m, false)
	}
}

// refusalCode is the exit status by which Epitech's programs report an error.
const refusalCode = 84

func usageExperiments() []experiment {
	return []experiment{
		{cases: of(badFlags), after: of(sleeps), owned: true, manual: true, run: tryBadFlags},
		{name: "interrupt", cases: of(interrupted), owned: true, setup: setup{speed: calmSpeed}, run: tryInterrupt},
	}
}

func tryBadFlags(t *trial) {
	port, err := t.FreePort(t.ctx)
	t.must(err)
	t.setup.speed = standardSpeed
	standard := func(port string) string { return "-p " + port + " " + strings.Join(t.setup.flags(), " ") }
	good := standard(port)
	wrongs := [][2]string{
		{"no flags", ""}, {"--help", "--help"}, {"an unknown flag", good + " -z 1"}, {"no -n", strings.Replace(good, "-n red blue", "", 1)},
		{"-x 10x", strings.Replace(good, "-x 10", "-x 10x", 1)}, {"-c 0", strings.Replace(good, "-c 4", "-c 0", 1)},
		{"two teams of one name", strings.Replace(good, "blue", "red", 1)},
	}
	if grade.ExclusivePorts {
		busy, busyPort, err := t.ReservePort(t.ctx)
		t.must(err)
		defer busy.Close()
		wrongs = append(wrongs, [2]string{"a port in use", standard(busyPort)})
	}
	for _, wrong := range wrongs {
		t.start(strings.Fields(wrong[1]))
		exit, ended := t.exit(grace)
		found := ""
		switch {
		case !ended:
			found = "that it keeps running"
		case exit.Code != refusalCode:
			found = exit.String()
		case len(t.program.LastWords()) == 0:
			found = "that it prints nothing"
		}
		t.judge(badFlags, found == "", fault{what: "bad flags are not refused: " + wrong[0], expected: "a message and exit status 84", found: found})
	}
}

func tryInterrupt(t *trial) {
	t.connect().welcome()
	t.sleep(grace / 4) // A program may listen before it has set its handlers.
	t.read(func() { t.mayEnd = true })
	if t.program.Signal(syscall.SIGINT) != nil {
		t.giveUp(repeatSame, "The server had ended before the signal.")
	}
	found := "that it keeps running"
	if exit, ended := t.exit(patience); ended {
		found = exit.String()
	}
	const want = "exit status 0"
	t.judge(interrupted, found == want, fault{what: "SIGINT does not end the server cleanly", expected: want, found: found})
}
