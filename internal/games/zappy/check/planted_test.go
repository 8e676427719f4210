package check_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/check"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/record"
)

// once makes an edit only the nth time that it applies.
func once(n int, edit func(e *exchange) []string) func(*exchange) []string {
	return func(e *exchange) []string {
		texts := edit(e)
		if texts != nil {
			if n--; n == 0 {
				return texts
			}
		}
		return nil
	}
}

func replaced(old, text string) func(*exchange) []string {
	return func(e *exchange) []string {
		if !strings.Contains(e.text, old) {
			return nil
		}
		return []string{strings.Replace(e.text, old, text, 1)}
	}
}

func twice(e *exchange) []string { return []string{e.text, e.text} }

func flagged(flag, value string) func(log) log {
	return func(l log) log {
		l.args = slices.Clone(l.args)
		l.args[slices.Index(l.args, flag)+1] = value
		return l
	}
}

// afterEvent edits the first line of a kind that follows each event on the GUI.
func afterEvent(event, tag string, edit func(e *exchange, event exchange) []string) func(log) log {
	return func(l log) log {
		var last exchange
		return l.rewrite(func(e *exchange) []string {
			if e.is(event) {
				last = *e
			} else if cause := last; e.is(tag) && cause.text != "" && cause.Micros == e.Micros {
				last = exchange{}
				return edit(e, cause)
			}
			return nil
		})
	}
}

// moving edits the ppo of one move or one turn.
func moving(turn bool, edit func(e *exchange) []string) func(log) log {
	return func(l log) log {
		facings, edit := map[string]string{}, once(20, edit)
		return tagged("ppo", func(e *exchange) []string {
			before := facings[e.words[1]]
			if facings[e.words[1]] = e.words[4]; before == "" || (before != e.words[4]) != turn || e.words[1] == "#0" {
				return nil
			}
			return edit(e)
		})(l)
	}
}

// goDown ends the log when the first player hangs up, with what the server does then.
func goDown(then func(l *log, k game.Conn, at int64)) func(log) log {
	return func(l log) log {
		i := slices.IndexFunc(l.lines, func(line record.Line) bool { return line.Kind == game.Disconnect && line.Micros > 500*unit })
		l.lines = l.lines[:i+1]
		for _, k := range []game.Conn{gui, 2, 3, 7, 8} {
			then(&l, k, l.lines[i].Micros)
		}
		return l.sorted()
	}
}

func (l *log) add(at int64, k game.Conn, kind game.InputKind, text string) {
	l.lines = append(l.lines, record.Line{Input: game.Input{Kind: kind, Conn: k, Data: []byte(text)}, Micros: at})
}

// script replaces a game by one player's exchange: a time in units, > or <, and the line.
func script(exchanges ...string) func(log) log {
	return func(l log) log {
		l.lines = nil
		l.add(0, 2, game.Connect, "")
		for _, text := range slices.Concat([]string{"0 < WELCOME", "0 > red", "0 < 3", "0 < 10 10"}, exchanges) {
			words := strings.SplitN(text, " ", 3)
			var at float64
			_, _ = fmt.Sscan(words[0], &at)
			l.add(int64(at*unit), 2, map[string]game.InputKind{">": game.Message, "<": game.Reply}[words[1]], words[2])
		}
		return l.sorted()
	}
}

// watched is script with a GUI, whose lines are marked gui. The player is born on tile 0 0, facing east.
func watched(exchanges ...string) func(log) log {
	return func(l log) log {
		l = script(slices.DeleteFunc(slices.Clone(exchanges), func(text string) bool { return strings.Contains(text, " gui ") })...)(l)
		players := l.lines
		l.lines = nil
		l.add(0, gui, game.Reply, wire.Welcome)
		l.add(0, gui, game.Message, wire.Graphic)
		l.add(0, gui, game.Reply, "msz 10 10")
		l.lines = append(l.lines, players...)
		for _, text := range slices.Concat([]string{"0 gui pnw #0 0 0 2 1 red"}, exchanges, []string{"900 gui smg bye"}) {
			if units, line, found := strings.Cut(text, " gui "); found {
				at, _ := strconv.ParseInt(units, 10, 64)
				l.add(at*unit, gui, game.Reply, line)
			}
		}
		return l.sorted()
	}
}

func takesForEver() []string {
	const bct = " gui bct 0 0 0 0 0 0 0 0 1"
	exchanges := []string{"1" + bct}
	for at := 10; at < 150; at += 20 {
		exchanges = append(exchanges, fmt.Sprint(at, " > Take thystame"), fmt.Sprint(at+7, " < ok"), fmt.Sprint(at+7, " gui pgt #0 6"), fmt.Sprint(at+7, bct))
	}
	return exchanges
}

func burst(sent, answered int) func(log) log {
	var exchanges []string
	for i := range sent {
		exchanges = append(exchanges, "1 > Right")
		if i < answered {
			exchanges = append(exchanges, fmt.Sprint(8+7*i, " < ok"))
		}
	}
	return script(append(exchanges, "500 > Connect_nbr", "500 < 3")...)
}

func shiftLevel(by int) func(e *exchange) []string {
	return func(e *exchange) []string { return e.with(2, e.number(2)+by) }
}

type plant struct {
	rule, name, game string
	single           bool // It must give exactly one finding.
	plant            func(log) log
}

// plants makes the faults anew, since some count the lines that they have seen.
func plants() []plant {
	return []plant{
		{"cli-flags", "another width", "stroll", true, flagged("-x", "12")},
		{"cli-flags", "another speed", "stroll", true, flagged("-f", "50")},
		{"cli-flags", "other slots", "stroll", false, flagged("-c", "5")},
		{"stays-up", "a crash when a client leaves", "stroll", true, goDown(func(l *log, k game.Conn, at int64) { l.add(at+500, k, game.Hangup, "") })},
		{"stays-up", "a hang", "stroll", true, goDown(func(l *log, k game.Conn, at int64) { l.add(at+900*unit, k, game.Disconnect, "") })},
		{"welcome", "in lower case", "stroll", false, tagged("WELCOME", say("Welcome"))},
		{"welcome", "left out", "stroll", true, tagged("WELCOME", once(3, say()))},
		{"join-reply", "the wrong size", "stroll", false, when(func(e *exchange) bool { return e.text == "10 10" }, say("3 4"))},
		{"join-reply", "the wrong count", "stroll", true, answering("red", once(2, say("9")))},
		{"join-spawn", "born at level 2", "stroll", true, tagged("pnw", once(2, func(e *exchange) []string { return e.with(5, 2) }))},
		{"join-spawn", "born off the egg", "stroll", false, tagged("enw", func(e *exchange) []string {
			if e.words[2] != "#-1" {
				return nil
			}
			return e.with(3, (e.number(3)+1)%10)
		})},
		{"queue-order", "commands run side by side", "", false, script("1 > Right", "1 > Left", "1 > Right", "8 < ok", "8 < ok", "8 < ok")},
		{"queue-order", "the cheap one first", "", true, script("1 > Fork", "1 > Connect_nbr", "1 < 3", "43 < ok")},
		{"queue-limit", "no limit", "", true, burst(14, 14)},
		{"queue-limit", "a limit of five", "", false, burst(10, 5)},
		{"reply-format", "OK in capitals", "stroll", false, answering("Right", say("OK"))},
		{"reply-format", "an answer twice", "stroll", true, answering("Forward", once(30, twice))},
		{"reply-format", "an answer lost", "stroll", true, answering("Look", once(50, say()))},
		{"command-cost", "an instant Fork", "", true, script("1 > Fork", "1.1 < ok")},
		{"command-cost", "a slow Forward", "", true, script("1 > Right", "8 < ok", "10 > Right", "17 < ok", "20 > Forward", "34 < ok", "40 > Forward", "54 < ok", "60 > Forward", "74 < ok",
			"80 > Forward", "94 < ok", "100 > Forward", "114 < ok", "120 > Right", "127 < ok")},
		{"command-cost", "a short ritual", "", true, script("1 > Incantation", "1 < Elevation underway", "151 < Current level: 2")},
		{"unknown-command", "nonsense gets ok", "stroll", false, answering("Dance", say("ok"))},
		{"unknown-command", "nonsense gets nothing", "stroll", false, answering("Dance", say())},
		{"line-framing", "two commands in one write", "", true, script("1 > Right", "1 > Left", "8 < ok", "200 > Connect_nbr", "200 < 3")},
		{"line-framing", "a line in two pieces", "", true, script("1 < ko", "9 > Inventory", "9 < ko")},
		{"gui-events", "one ppo a step aside", "stroll", true, moving(false, func(e *exchange) []string { return e.with(2, (e.number(2)+5)%10) })},
		{"gui-events", "one ppo turned the other way", "stroll", true, moving(true, func(e *exchange) []string { return e.with(4, (e.number(4)+1)%4+1) })},
		{"gui-events", "the bct after a Take still shows the item", "stroll", false, afterEvent("pgt", "bct", func(e *exchange, event exchange) []string {
			return e.with(3+event.number(2), e.number(3+event.number(2))+1)
		})},
		{"move-forward", "strides of two tiles", "", false, watched(
			"1 > Forward", "8 < ok", "8 gui ppo #0 2 0 2", "20 > Forward", "27 < ok", "27 gui ppo #0 4 0 2", "40 > Right", "47 < ok", "47 gui ppo #0 4 0 3")},
		{"move-turn", "Right turns left", "", false, watched(
			"1 > Right", "8 < ok", "8 gui ppo #0 0 0 1", "20 > Right", "27 < ok", "27 gui ppo #0 0 0 4", "40 > Forward", "47 < ok", "47 gui ppo #0 9 0 4",
			"60 > Right", "67 < ok", "67 gui ppo #0 9 0 3", "80 > Forward", "87 < ok", "87 gui ppo #0 9 1 3")},
		{"take", "the whole pile goes", "", true, watched("1 gui bct 0 0 3 0 0 0 0 0 0", "20 > Take food", "27 < ok", "27 gui pgt #0 0", "27 gui bct 0 0 0 0 0 0 0 0 0")},
		{"take", "the item stays", "", false, watched(takesForEver()...)},
		{"take", "Take of nothing succeeds", "", false, script("1 > Take sibur", "8 < ok", "9 > Inventory", "10 < [food 9, sibur 0]")},
		{"set", "Set of nothing succeeds", "stroll", false, answering("Set thystame", say("ok"))},
		{"set", "the item is lost", "", true, watched("1 gui bct 0 0 0 0 0 0 0 0 0", "20 > Set food", "27 < ok", "27 gui pdr #0 0", "27 gui bct 0 0 0 0 0 0 0 0 0")},
		{"resource-density", "a map of another density", "stroll", true, func(l log) log {
			l.lines = l.lines[:slices.IndexFunc(l.lines, func(line record.Line) bool { return line.Conn != gui })]
			return tagged("bct", func(e *exchange) []string { return e.with(4, 0) })(l)
		}},
		{"refill-period", "no refills", "", true, neverRefilled},
		{"look-order", "left and right swapped", "stroll", false, when(isLook, func(e *exchange) []string {
			all := tiles(e)
			for row := 1; wire.ConeTiles(row) <= len(all); row++ {
				slices.Reverse(all[row*row : wire.ConeTiles(row)])
			}
			return look(all)
		})},
		{"look-order", "shifted from the second row on", "stroll", false, when(isLook, func(e *exchange) []string {
			if all := tiles(e); len(all) > 4 {
				return look(slices.Concat(all[:4], all[5:], []string{""}))
			}
			return nil
		})},
		{"look-order", "a comma too many", "stroll", false, when(isLook, replaced(" ]", ", ]"))},
		{"look-content", "no sibur", "stroll", false, when(isLook, replaced(" sibur", ""))},
		{"look-content", "no viewer", "stroll", false, when(isLook, replaced(" player", ""))},
		{"look-content", "one word for a heap", "stroll", false, when(isLook, replaced(" food food", " food"))},
		{"look-content", "one item missed", "stroll", true, when(isLook, once(5, replaced(" linemate", "")))},
		{"inventory-content", "a stone too many", "stroll", true, answering("Inventory", once(40, replaced("thystame 0", "thystame 1")))},
		{"inventory-content", "no commas", "stroll", false, answering("Inventory", func(e *exchange) []string { return []string{strings.ReplaceAll(e.text, ",", "")} })},
		{"food-life", "too much food", "stroll", false, addFood(5)},
		{"food-life", "an early death", "", true, script("600 < dead")},
		{"food-life", "no hunger", "", true, script("900 > Inventory", "901 < [food 9]")},
		{"death", "no dead", "stroll", false, tagged("dead", say())},
		{"death", "no pdi", "stroll", false, tagged("pdi", say())},
		{"broadcast-delivery", "one player misses one", "stroll", true, tagged("message", once(40, say()))},
		{"broadcast-delivery", "cut at the first space", "stroll", false, tagged("message", func(e *exchange) []string { return []string{strings.Join(e.words[:3], " ")} })},
		{"broadcast-delivery", "heard twice", "stroll", true, tagged("message", once(40, twice))},
		{"sound-direction", "clockwise", "stroll", false, tagged("message", func(e *exchange) []string {
			return e.with(1, fmt.Sprint([]int{0, 1, 8, 7, 6, 5, 4, 3, 2}[e.number(1)], ","))
		})},
		{"sound-direction", "one from behind", "stroll", true, tagged("message", once(11, replaced("message 1,", "message 5,")))},
		{"eject-push", "the victim is not told", "stroll", false, tagged("eject:", say())},
		{"eject-direction", "the side that it goes to", "stroll", false, tagged("eject:", func(e *exchange) []string { return e.with(1, (e.number(1)+3)%8+1) })},
		{"eject-eggs", "no edi", "stroll", false, tagged("edi", say())},
		{"fork-egg", "an egg on another tile", "stroll", false, func(l log) log {
			l.lines = l.lines[:slices.IndexFunc(l.lines, func(line record.Line) bool { return string(line.Data[:min(7, len(line.Data))]) == "enw #8 " })+2]
			return when(func(e *exchange) bool { return e.is("enw") && e.words[1] == "#8" }, func(e *exchange) []string { return e.with(3, (e.number(3)+5)%10) })(l)
		}},
		{"connect-nbr", "one too many", "stroll", true, answering("Connect_nbr", once(3, func(e *exchange) []string { return e.with(0, e.number(0)+3) }))},
		{"ritual-start", "too few players", "", true, watched(
			"1 > Incantation", "1 < Elevation underway", "1 gui pic 0 0 1 #0", "301 < Current level: 2", "301 gui pie 0 0 1",
			"320 > Incantation", "320 < Elevation underway", "320 gui pic 0 0 2 #0", "620 < Current level: 3", "620 gui pie 0 0 1")},
		{"ritual-notice", "no pic", "stroll", false, tagged("pic", say())},
		{"ritual-notice", "no Elevation underway", "stroll", false, tagged("Elevation", say())},
		{"ritual-frozen", "the caller moves on", "", true, script("1 > Incantation", "1 < Elevation underway", "5 > Forward", "12 < ok", "301 < Current level: 2")},
		{"ritual-end", "a member is not told", "won", true, tagged("Current", once(20, say()))},
		{"ritual-end", "two levels at once", "stroll", false, tagged("Current", shiftLevel(1))},
		{"ritual-end", "no pie", "stroll", false, tagged("pie", say())},
		{"end-win", "no seg", "won", true, func(l log) log {
			l.add(l.lines[len(l.lines)-1].Micros+100*unit, gui, game.Reply, "smg still here")
			return tagged("seg", say())(l)
		}},
		{"end-win", "the wrong team", "won", true, tagged("seg", say("seg blue"))},
		{"end-win", "too soon", "stroll", true, func(l log) log {
			l.add(l.lines[len(l.lines)-1].Micros, gui, game.Reply, "seg red")
			return l
		}},
		{"gui-format", "a field is missing", "stroll", false, tagged("pin", func(e *exchange) []string { return []string{strings.Join(e.words[:10], " ")} })},
		{"gui-format", "a field too many", "stroll", false, tagged("pgt", func(e *exchange) []string { return []string{e.text + " 1"} })},
		{"gui-hash", "no hashes", "stroll", false, each(func(e *exchange) []string { return []string{strings.ReplaceAll(e.text, "#", "")} })},
		{"gui-answers", "sbp for suc", "stroll", false, tagged("suc", say("sbp"))},
		{"gui-answers", "a false level", "stroll", false, tagged("plv", func(e *exchange) []string {
			if e.number(2) != 1 {
				return nil
			}
			return e.with(2, 5)
		})},
		{"gui-answers", "a false speed", "stroll", false, tagged("sgt", once(2, say("sgt 0")))},
		{"gui-events", "one pgt is lost", "stroll", true, tagged("pgt", once(20, say()))},
		{"gui-events", "no pgt", "stroll", false, tagged("pgt", say())},
		{"gui-events", "a pdr twice", "stroll", true, tagged("pdr", once(2, twice))},
		{"gui-events", "no pbc", "stroll", false, tagged("pbc", say())},
		{"gui-events", "no pex", "stroll", false, tagged("pex", say())},
		{"gui-events", "no ebo", "stroll", false, tagged("ebo", say())},
		{"gui-events", "no pnw", "stroll", false, tagged("pnw", say())},
		{"gui-events", "no pfk", "stroll", false, tagged("pfk", say())},
		{"gui-events", "the wrong resource", "stroll", true, tagged("pgt", once(20, func(e *exchange) []string { return e.with(2, (e.number(2)+1)%7) }))},
	}
}

// neverRefilled has a player take one food from a full map, which still lacks it long after.
func neverRefilled(l log) log {
	l = script("2 > Take food", "9 < ok")(l)
	size := wire.Size{Width: 10, Height: 10}
	show := func(at int64, taken int32) {
		for i := range size.Area() {
			p := size.Point(i)
			text := fmt.Sprint("bct ", p.X, " ", p.Y)
			for r, share := range size.Share() {
				n := int32(0)
				if int32((i*37+r*11)%100) < share {
					n = 1
				}
				if i == 0 && r == 0 {
					n -= taken
				}
				text += fmt.Sprint(" ", n)
			}
			l.add(at, gui, game.Reply, text)
		}
	}
	players := l.lines
	l.lines = nil
	l.add(0, gui, game.Connect, "")
	l.add(0, gui, game.Reply, wire.Welcome)
	l.add(0, gui, game.Message, wire.Graphic)
	l.add(0, gui, game.Reply, "msz 10 10")
	show(0, 0)
	l.lines = append(l.lines, players...)
	l.add(0, gui, game.Reply, "pnw #0 0 0 1 1 red")
	l.add(0, gui, game.Reply, "ebo #0")
	l.add(9*unit, gui, game.Reply, "pgt #0 0")
	l.add(200*unit, gui, game.Message, "mct")
	show(200*unit, 1)
	return l.sorted()
}

func TestPlantedFaultsAreNamed(t *testing.T) {
	planted := map[string]bool{}
	for _, p := range plants() {
		l := log{args: strollFlags}
		if p.game != "" {
			l = sample(t, p.game)
		}
		l = p.plant(l)
		j := l.judge(inspect.CheckOptions{})
		planted[p.rule] = true
		if got := broken(j, inspect.Fail); !slices.Equal(got, []string{p.rule}) || p.single && len(ruleOf(j, p.rule).Findings) != 1 {
			t.Errorf("%s: want only %s to fail (once: %v), got:%s", p.name, p.rule, p.single, describe(j, inspect.Fail))
			l.save(t, p.name)
		}
	}
	for _, r := range check.Rules() {
		if r.Authority == inspect.Must && !planted[r.ID] {
			t.Errorf("no fault is planted for %s", r.ID)
		}
	}
}

func TestClients(t *testing.T) {
	j := sample(t, "stroll").judge(inspect.CheckOptions{Clients: true})
	for id, want := range map[string]string{
		"client-handshake": `"green"`, "client-command": `"Take gold"`, "client-queue": "10 unanswered", "client-request": `"foo"`,
	} {
		if !slices.ContainsFunc(ruleOf(j, id).Findings, func(f inspect.Finding) bool { return strings.Contains(f.Found, want) }) {
			t.Errorf("%s has no finding on %s", id, want)
		}
	}
	ours := sample(t, "won").without(func(line record.Line) bool { return line.Conn == gui })
	if text := describe(ours.judge(inspect.CheckOptions{Clients: true}), inspect.Fail); text != "" {
		t.Errorf("our bots are accused:%s", text)
	}
}

func TestAPlayerHeldUpByAnother(t *testing.T) {
	for wait, want := range map[int64][]string{7: nil, 41: {"queue-order"}} {
		l := script()(log{args: strollFlags})
		for _, line := range slices.Clone(l.lines) {
			l.add(0, 3, line.Kind, string(line.Data))
		}
		for round := range int64(4) {
			at := (1 + 100*round) * unit
			l.add(at, 2, game.Message, "Fork")
			l.add(at+unit, 3, game.Message, "Right")
			l.add(at+42*unit, 2, game.Reply, "ok")
			l.add(at+(1+wait)*unit, 3, game.Reply, "ok")
		}
		if j := l.sorted().judge(inspect.CheckOptions{}); !slices.Equal(broken(j, inspect.Fail), want) {
			t.Errorf("after %d units: want %q, got:%s", wait, want, describe(j, inspect.Fail))
		}
	}
}
