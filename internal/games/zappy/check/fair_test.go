package check_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

// views are the ways in which one game may reach a grader.
func views(l log, seed uint64) map[string]log {
	dice := game.SeededDice{Seed: seed}
	from, to := dice.Draw("", len(l.lines)/2), len(l.lines)/2+dice.Draw("", len(l.lines)/2)
	late := l.jittered(seed, 1000+dice.Draw("", 60_000))
	return map[string]log{
		"whole":            l,
		"jittered":         late,
		"cut short":        {l.args, late.lines[:to]},
		"begun late":       {l.args, late.lines[from:]},
		"with no flags":    {nil, late.lines},
		"with no GUI":      late.without(func(line record.Line) bool { return line.Conn == gui }),
		"partly tapped":    late.without(func(line record.Line) bool { return line.Conn%3 == 0 }),
		"with a GUI alone": late.without(func(line record.Line) bool { return line.Conn != gui }),
	}
}

// silentRefills drops the steps of a journal that only send bct.
func silentRefills(l log) log {
	busy := map[int64]bool{}
	for _, line := range l.lines {
		busy[line.Step] = busy[line.Step] || line.Kind != game.Reply || !strings.HasPrefix(string(line.Data), "bct")
	}
	return l.without(func(line record.Line) bool { return !busy[line.Step] })
}

func TestOurServerIsNeverAccusedSoak(t *testing.T) {
	for seed := range uint64(seeds(3, 200)) {
		kind, playGame := "hostile", hostileGame
		if seed%3 == 1 {
			kind, playGame = "stroll", strollGame
		} else if seed%24 == 2 {
			kind, playGame = "won", wonGame
		}
		played := playGame(t, seed)
		if seed%4 < 2 {
			played = silentRefills(played)
		}
		for view, l := range views(played, seed) {
			l.innocent(t, fmt.Sprintf("%s game %d %s", kind, seed, view))
		}
	}
}

// On a small map at a high speed, players meet all the time and a GUI lags by many commands.
func TestCrowdedGamesAreNotAccusedSoak(t *testing.T) {
	// The first are seeds that once were accused.
	all := []uint64{2, 6, 23, 127, 129, 185}
	for seed := range uint64(seeds(0, 40)) {
		all = append(all, 1000+seed)
	}
	for _, seed := range all {
		for _, flags := range []string{"-x 3 -y 3 -f 100", "-x 4 -y 4 -f 1000", "-x 10 -y 10 -f 1000"} {
			bots := strollers(seed)
			if seed > 100 && seed%4 > 0 {
				bots = append(bots[:1], zappytest.Crowd(seed, 8, "red", "blue")[1:]...)
			}
			l := play(t, seed, 1500, strings.Fields(flags+" -n red blue -c 4"), bots...)
			l.jittered(seed, 40_000).innocent(t, fmt.Sprint("game ", seed, " with ", flags))
			views(l, seed)["begun late"].innocent(t, fmt.Sprint("game ", seed, " begun late with ", flags))
		}
	}
}

func TestJournalsAndPlainLogs(t *testing.T) {
	journal := zappytest.Hostile(t, 4, 2000)
	plain := zappytest.Text(t, zappytest.GUILog(sample(t, "won").lines, gui))
	for name, want := range map[string][]string{
		"journal":   {"look-content", "sound-direction", "eject-push", "ritual-notice", "food-life", "command-cost"},
		"plain log": {"gui-format", "gui-hash", "end-win", "resource-density"},
	} {
		rec := journal
		if name != "journal" {
			rec = plain
		}
		j, err := inspect.Check(t.Context(), rec, inspect.CheckOptions{})
		if text := describe(j, inspect.Fail); err != nil || text != "" {
			t.Fatalf("%s: %v%s", name, err, text)
		}
		for _, id := range want {
			if r := ruleOf(j, id); r.Verdict != inspect.Pass {
				t.Errorf("%s: %s is %s, want pass: %s", name, id, r.Verdict, r.Reason)
			}
		}
		if verdict := ruleOf(j, "look-order").Verdict; rec == plain && verdict != inspect.Untested {
			t.Errorf("a plain log has no Look, yet look-order is %s", verdict)
		}
	}
}

func TestOurServerDiffersOnlyInPicAndRefills(t *testing.T) {
	passed := map[string]bool{}
	var musts, reasons []string
	for _, kind := range []string{"stroll", "won"} {
		j := sample(t, kind).innocent(t, kind)
		if slices.ContainsFunc(broken(j, inspect.Differs), func(id string) bool { return id != "ritual-notice-all" && id != "refill-silent" }) {
			t.Errorf("%s game differs:%s", kind, describe(j, inspect.Differs))
			sample(t, kind).save(t, kind)
		}
		musts = nil
		for _, r := range j.Rules {
			if passed[r.ID] = passed[r.ID] || r.Verdict == inspect.Pass; r.Authority == inspect.Must {
				musts = append(musts, r.ID)
				if r.Reason != "" {
					reasons = append(reasons, r.ID+": "+r.Reason)
				}
			}
		}
	}
	// A journal does not show how lines were cut. And strollers hold no ritual of two, while our bots spoil none.
	for _, id := range []string{"line-framing", "ritual-start", "ritual-end"} {
		if passed[id] {
			t.Errorf("%s passes, though some of its cases were never tried", id)
		}
		passed[id] = true
	}
	if untested := slices.DeleteFunc(musts, func(id string) bool { return passed[id] }); len(untested) > 0 {
		t.Errorf("never passed: %v, because %q", untested, reasons)
	}
}

func dropTags(tags ...string) func(log) log {
	return func(l log) log {
		l = l.without(func(line record.Line) bool {
			return line.Conn == gui && line.Kind == game.Message && string(line.Data) != wire.Graphic
		})
		return l.rewrite(func(e *exchange) []string {
			if slices.ContainsFunc(tags, e.is) && e.Micros > 0 || e.is("suc") || e.is("sbp") {
				return dropped
			}
			return nil
		})
	}
}

func each(edit func(e *exchange) []string) func(log) log {
	return func(l log) log { return l.rewrite(edit) }
}

func when(test func(e *exchange) bool, edit func(e *exchange) []string) func(log) log {
	return each(func(e *exchange) []string {
		if test(e) {
			return edit(e)
		}
		return nil
	})
}

func tagged(word string, edit func(e *exchange) []string) func(log) log {
	return when(func(e *exchange) bool { return e.is(word) }, edit)
}

func answering(command string, edit func(e *exchange) []string) func(log) log {
	return when(func(e *exchange) bool { return e.command != "" && strings.HasPrefix(e.command, command) }, edit)
}

func say(texts ...string) func(*exchange) []string {
	return func(*exchange) []string { return append([]string{}, texts...) }
}

func tiles(e *exchange) []string { return strings.Split(strings.Trim(e.text, "[]"), ",") }

func look(tiles []string) []string { return []string{"[" + strings.Join(tiles, ",") + "]"} }

func isLook(e *exchange) bool { return strings.HasPrefix(e.text, "[ player") }

// flipY gives the same game on a server whose north is y+1.
func flipY(l log) log {
	height := 0
	flip := func(words []string) {
		if i, ok := map[string]int{"bct": 2, "pic": 2, "pie": 2, "ppo": 3, "pin": 3, "pnw": 3, "enw": 4}[words[0]]; ok && i < len(words) {
			var y int
			_, _ = fmt.Sscan(words[i], &y)
			words[i] = fmt.Sprint(height - 1 - y)
		}
	}
	for i, line := range l.lines {
		if words := strings.Fields(string(line.Data)); line.Conn == gui && len(words) > 0 {
			if words[0] == "msz" && len(words) == 3 {
				_, _ = fmt.Sscan(words[2], &height)
			}
			flip(words)
			l.lines[i].Data = []byte(strings.Join(words, " "))
		}
	}
	return l
}

// addFood shows every player one more food, as where the one being eaten is counted.
func addFood(n int) func(log) log {
	return each(func(e *exchange) []string {
		switch {
		case e.is("pin"):
			return e.with(4, e.number(4)+n)
		case strings.HasPrefix(e.text, "[ food") && strings.HasSuffix(e.words[2], ","):
			return e.with(2, fmt.Sprint(e.number(2)+n, ","))
		}
		return nil
	})
}

// echo makes a sender hear itself.
func echo(l log) log {
	return answering("Broadcast ", func(e *exchange) []string {
		return []string{"message 0, " + strings.TrimPrefix(e.command, "Broadcast "), e.text}
	})(l)
}

// refuseOverflow answers the eleventh command and later ones with ko, at once.
func refuseOverflow(l log) log {
	var lines []record.Line
	run := 0
	for i, line := range l.lines {
		if run++; i == 0 || line.Kind != game.Message || l.lines[i-1].Kind != game.Message || l.lines[i-1].Conn != line.Conn {
			run = 1
		}
		if lines = append(lines, line); run > wire.QueueLimit {
			line.Kind, line.Data = game.Reply, []byte("ko")
			lines = append(lines, line)
		}
	}
	return log{l.args, lines}.sorted()
}

// tellCallerOnly keeps a ritual's notices from the members who did not call it.
func tellCallerOnly(l log) log {
	silent := map[game.Conn]bool{}
	return l.rewrite(func(e *exchange) []string {
		if e.Conn != gui && e.command == "" && (e.text == wire.Underway || silent[e.Conn] && (e.text == "ko" || e.is("Current"))) {
			silent[e.Conn] = e.text == wire.Underway
			return dropped
		}
		return nil
	})
}

// bctFirst sends a Take's or a Set's bct and pin before its pgt or pdr.
func bctFirst(l log) log {
	var seen []int
	for i, line := range l.lines {
		if line.Conn != gui || line.Kind != game.Reply {
			continue
		}
		if seen = append(seen, i); len(seen) >= 3 {
			first := &l.lines[seen[len(seen)-3]]
			if tag := string(first.Data[:3]); (tag == "pgt" || tag == "pdr") && strings.HasPrefix(string(line.Data), "bct") {
				first.Data, l.lines[i].Data, seen = line.Data, first.Data, nil
			}
		}
	}
	return l
}

// actAtStart announces broadcasts when they start.
func actAtStart(l log) log {
	return dropTags()(l).rewrite(func(e *exchange) []string {
		if e.is("pbc") {
			e.Micros -= 6 * unit
		}
		return nil
	})
}

var spaces = regexp.MustCompile(` ?([][,]) ?`)

var dialects = []struct {
	name, allowance string
	rewrite         func(log) log
}{
	{"tight lists", "any-spacing", each(func(e *exchange) []string {
		if !strings.HasPrefix(e.text, "[") {
			return nil
		}
		return []string{spaces.ReplaceAllString(e.text, "$1")}
	})},
	{"words reversed, eggs hidden", "any-spacing", when(isLook, func(e *exchange) []string {
		all := tiles(e)
		for i, tile := range all {
			words := strings.Fields(strings.ReplaceAll(tile, "egg", ""))
			slices.Reverse(words)
			all[i] = " " + strings.Join(words, " ") + " "
		}
		return look(all)
	})},
	{"pairs reversed", "any-spacing", answering("Inventory", func(e *exchange) []string {
		pairs := tiles(e)
		slices.Reverse(pairs)
		return look(pairs)
	})},
	{"ten food", "any-food-count", addFood(1)},
	{"own egg counted", "any-join-count", when(func(e *exchange) bool { return (e.command == "red" || e.command == "blue") && e.text != "ko" },
		func(e *exchange) []string { return e.with(0, e.number(0)+1) })},
	{"north is y+1", "any-axes", flipY},
	{"echo", "any-sound", echo},
	{"overflow refused", "any-overflow", refuseOverflow},
	{"Eject always ok", "", answering("Eject", say("ok"))},
	{"caller alone is told", "", tellCallerOnly},
	{"pic gives the new level", "any-ritual", tagged("pic", func(e *exchange) []string { return e.with(3, e.number(3)+1) })},
	{"pie in words", "any-ritual", tagged("pie", func(e *exchange) []string { return e.with(3, map[int]string{0: "ko", 1: "ok"}[e.number(3)]) })},
	{"pie inverted", "any-ritual", tagged("pie", func(e *exchange) []string { return e.with(3, 1-e.number(3)) })},
	{"events at the start", "", actAtStart},
	{"silent refills", "", silentRefills},
	{"no ppo", "any-gui-extras", dropTags("ppo")},
	{"no pin, plv or bct", "", dropTags("pin", "plv", "bct")},
	{"only events", "any-gui-extras", dropTags("ppo", "pin", "plv", "bct")},
	{"no greeting", "any-gui-extras", func(l log) log {
		return l.without(func(line record.Line) bool {
			return line.Conn == gui && line.Kind == game.Reply && line.Micros < unit && string(line.Data) != wire.Welcome
		})
	}},
	{"statements twice", "", when(func(e *exchange) bool { return e.is("ppo") || e.is("pin") || e.is("plv") },
		func(e *exchange) []string { return []string{e.text, e.text} })},
	{"statements first", "", bctFirst},
	{"added lines", "any-gui-extras", tagged("pgt", func(e *exchange) []string { return []string{e.text, "eht #3", "smg hello"} })},
}

func TestEveryDialectIsAccepted(t *testing.T) {
	for _, d := range dialects {
		var named []string
		for _, kind := range []string{"stroll", "won"} {
			l := d.rewrite(sample(t, kind))
			named = append(named, l.innocent(t, kind+" game with "+d.name).Dialect...)
			if kind == "stroll" {
				l.jittered(1, 30_000).innocent(t, "jittered game with "+d.name)
			}
		}
		if !strings.Contains(strings.Join(named, "\n"), d.allowance) {
			t.Errorf("%s: the dialect is %q, which does not name %s", d.name, named, d.allowance)
		}
	}
}

// meddle plays a stroll, with something typed or requested every so often.
func meddle(t *testing.T, seed uint64, args []string, inputs ...game.Input) log {
	t.Helper()
	rec := zappytest.Journal(t, server.Config{Seed: seed}, args, func(e *server.Engine) {
		for _, bot := range strollers(seed) {
			e.Join(bot)
		}
		for i := range 16 {
			in := game.Input{}
			if i < 2*len(inputs) && i%2 == 1 {
				in = inputs[i/2]
			}
			if err := e.Apply(game.Time(i+1)*97*wire.Unit+game.Time(seed), in); err != nil {
				t.Fatal(err)
			}
		}
	})
	return log{args, zappytest.Lines(t, rec)}
}

func TestOddGamesAreNotAccused(t *testing.T) {
	request := func(text string) game.Input { return game.Input{Kind: game.Message, Conn: gui, Data: []byte(text)} }
	typed := func(lines ...string) (inputs []game.Input) {
		for _, line := range lines {
			inputs = append(inputs, game.Input{Kind: game.Console, Data: []byte(line)})
		}
		return inputs
	}
	for seed := range uint64(seeds(2, 12)) {
		for name, inputs := range map[string][]game.Input{
			"speed changes": {request("sst 20"), request("sst 1000"), request("sst 100"), request("sst 7")},
			"staging":       typed("/tp 0 3 3", "/setLevel 1 4", "/setTile food 0 3 3", "/setInventory 0 sibur 5", "/kill 5", "/fork red 1 1", "/broadcast hi 2 2"),
			"switches":      typed("/noRefill true", "/noFood true", "/send_ais hello", "/noRefill false", "/noFood false", "/setFreq 50", "/incantate 1 3 3"),
		} {
			meddle(t, seed, strollFlags, inputs...).innocent(t, fmt.Sprint(name, " ", seed))
		}
		for _, size := range []string{"-x 1 -y 1", "-x 2 -y 3", "-x 42 -y 11 -f 10000", "-x 7 -y 7 -f 2"} {
			meddle(t, seed, strings.Fields(size+" -n red blue -c 4")).innocent(t, fmt.Sprint("map ", size, " ", seed))
		}
	}
}

// onTicks has the server answer only on whole units, as one with a global tick does.
func onTicks(l log) log {
	for i := range l.lines {
		l.lines[i].Micros = l.lines[i].Micros / unit * unit
	}
	return l
}

func TestAGlobalTickIsAccepted(t *testing.T) {
	onTicks(hostileGame(t, 1)).innocent(t, "global tick")
}

// A squatter sets down its food and, unless it stays, hangs up.
type squatter struct {
	team  string
	stays bool
	heard int
}

func (*squatter) Start(game.Link) {}

func (s *squatter) Hear(_ []byte, link game.Link) {
	switch s.heard++; {
	case s.heard == 1:
		link.Send([]byte(s.team))
	case s.heard >= 3 && s.heard < 6:
		link.Send([]byte("Set food"))
	case s.heard == 6 && !s.stays:
		link.Close()
	}
}

// tappedLate is what a tap sees of a game in which one bot has played before it began.
func tappedLate(t *testing.T, seed uint64, args []string, earlier game.Bot, later ...game.Bot) log {
	t.Helper()
	rec := zappytest.Journal(t, server.Config{Seed: seed, Limit: 700}, args, func(e *server.Engine) {
		for i, bot := range slices.Concat([]game.Bot{earlier}, later) {
			e.Join(bot)
			if err := e.Apply(game.Time(100+11*i)*wire.Unit, game.Input{}); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := e.Run(t.Context()); err != nil {
			t.Fatal(err)
		}
	})
	l := log{args, zappytest.Lines(t, rec)}.without(func(line record.Line) bool { return line.Conn == 1 })
	for i := range l.lines {
		l.lines[i].Conn--
	}
	return l
}

func TestATapThatBeginsMidGameAccusesNobody(t *testing.T) {
	for seed := range uint64(seeds(4, 40)) {
		// With two eggs, the one that is left looks like a start half the time.
		for _, flags := range []string{"-n red -c 2", "-n red -c 1", "-n red blue -c 4"} {
			for name, earlier := range map[string]game.Bot{
				"one that left":     &squatter{team: "red"},
				"one that stays":    &squatter{team: "red", stays: true},
				"one that plays on": &stroller{dice: game.SeededDice{Seed: seed}, team: "red"},
			} {
				l := tappedLate(t, seed, strings.Fields("-x 10 -y 10 "+flags), earlier, strollers(seed)[:1+seed%2*4]...)
				for _, seen := range []log{l, {nil, l.lines}} {
					title := fmt.Sprintf("seed %d after %s with %q", seed, name, seen.args)
					j := seen.innocent(t, title)
					for _, id := range []string{"ids", "gui-start-eggs", "resource-rounding", "refill-top-up"} {
						if r := ruleOf(j, id); r.Verdict == inspect.Differs {
							t.Errorf("%s differs in %s: %s", title, id, r.Findings[0].Text)
						}
					}
				}
			}
		}
	}
}

func TestDensitiesAreJudgedWhereTheGameIsKnownToBegin(t *testing.T) {
	const greeting = "msz 2 1\nbct 0 0 5 1 1 1 1 1 1\nbct 1 0 4 0 0 0 0 0 0\nenw #0 #-1 0 0\nenw #1 #-1 0 0\n"
	for text, want := range map[string]inspect.Verdict{
		greeting:                                inspect.Untested,
		greeting + "pnw #1 0 0 1 1 a\nebo #0\n": inspect.Untested,
		"# args: -n a -c 3\n" + greeting:        inspect.Untested,
		greeting + "pnw #0 0 0 1 1 a\nebo #0\n": inspect.Fail,
		"# args: -n a -c 2\n" + greeting:        inspect.Fail,
		"# fresh: yes\n" + greeting:             inspect.Fail,
	} {
		var l log
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if args, ok := strings.CutPrefix(line, "# args: "); ok {
				l.args = strings.Fields(args)
			} else if line == "# fresh: yes" {
				l.lines = append(l.lines, record.Line{Note: &record.Note{Kind: traffic.NoteFresh}})
			} else {
				l.add(0, gui, game.Reply, line)
			}
		}
		if got := ruleOf(l.judge(inspect.CheckOptions{}), "resource-density").Verdict; got != want {
			t.Errorf("resource-density is %s, want %s, in:\n%s", got, want, text)
		}
	}
}

func TestAnAnswerJustAfterTheGreetingCounts(t *testing.T) {
	var l log
	l.add(0, gui, game.Reply, wire.Welcome)
	l.add(0, gui, game.Message, wire.Graphic)
	for _, text := range []string{"msz 10 10", "sgt 100"} {
		l.add(1000, gui, game.Reply, text)
	}
	for i, exchange := range [][2]string{{"sst 400", "sgt 400"}, {"msz", "msz 10 10"}} {
		l.add(int64(i+1)*20_000, gui, game.Message, exchange[0])
		l.add(int64(i+1)*20_000+100, gui, game.Reply, exchange[1])
	}
	if got := faults(l.judge(inspect.CheckOptions{})); !slices.Equal(got, []string{"bug-sst-reply"}) {
		t.Errorf("the faults are marked %q, want the reference's way of answering sst alone", got)
	}
}

func TestACommandThatStraddlesAChangeOfSpeed(t *testing.T) {
	const player = 2
	// A Fork of 420 ms has 320 left when the speed is halved.
	for took, want := range map[int64]inspect.Verdict{420_000: inspect.Pass, 740_000: inspect.Differs, 580_000: inspect.Untested} {
		l := log{args: strings.Fields("-x 10 -y 10 -n red -c 2 -f 100")}
		l.add(0, gui, game.Reply, wire.Welcome)
		l.add(0, gui, game.Message, wire.Graphic)
		l.add(0, player, game.Reply, wire.Welcome)
		l.add(0, player, game.Message, "red")
		l.add(0, player, game.Reply, "1")
		l.add(0, player, game.Reply, "10 10")
		l.add(100_000, player, game.Message, "Fork")
		l.add(200_000, gui, game.Message, "sst 50")
		l.add(200_100, gui, game.Reply, "sst 50")
		l.add(100_000+took, player, game.Reply, "ok")
		if got := ruleOf(l.judge(inspect.CheckOptions{}), "gui-sst").Verdict; got != want {
			t.Errorf("a Fork of %d µs: gui-sst is %s, want %s", took, got, want)
		}
	}
}
