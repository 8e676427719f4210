package rails_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/rails"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/record"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

// seeds is a few, or with REWIND_SOAK=1 the full number.
func seeds(few, full uint64) uint64 {
	if os.Getenv("REWIND_SOAK") != "" {
		return full
	}
	return few
}

// jitter reorders lines as a tap may see them: a request earlier, and a reply
// later, than what other connections did. It gives the lines times of their own.
func jitter(lines []record.Line, random *rand.Rand) []record.Line {
	lines = slices.Clone(lines)
	for range 6 * len(lines) {
		i := random.IntN(len(lines) - 1)
		if a, b := lines[i], lines[i+1]; a.Conn != b.Conn && (a.Kind == game.Reply || b.Kind == game.Message) &&
			a.Kind != game.Disconnect && b.Kind != game.Disconnect {
			lines[i].Input, lines[i+1].Input = b.Input, a.Input
		}
	}
	for i := range lines {
		lines[i].Micros += 20 * int64(i)
	}
	return lines
}

func only(lines []record.Line, conn game.Conn) []record.Line {
	return slices.DeleteFunc(slices.Clone(lines), func(l record.Line) bool { return l.Conn != conn })
}

// rabble is the journal of careless clients, who come and go, read the map
// when they please, and often let the timer run.
func rabble(t *testing.T, seed uint64, args []string) *replay.Recording {
	var file bytes.Buffer
	cfg := server.Config{Game: rails.Game{}, Settings: configure(t, args...), Seed: seed}
	cfg.Journal = record.NewWriter(&file, cfg.Header())
	engine, random, now := must(server.New(cfg)), rand.New(rand.NewPCG(seed, 1)), game.Time(0)
	send := func(kind game.InputKind, conn game.Conn, data []byte) {
		must(0, engine.Apply(now, game.Input{Kind: kind, Conn: conn, Data: data}))
	}
	var conns [3]game.Conn
	for next := game.Conn(1); now < 150_000; now += game.Time(random.IntN(3) * random.IntN(120)) {
		who := random.IntN(len(conns))
		if engine.Machine().Client(conns[who]).Role == game.Gone {
			conns[who], next = next, next+1
			send(game.Connect, conns[who], nil)
			send(game.Message, conns[who], wire.AppendLogin(nil, fmt.Sprint("p", who), fmt.Sprint("room", who/2), "key", 2-who/2, 0))
			send(game.Message, conns[who], wire.AppendMapRequest(nil, 0))
		}
		train := 3*(who%2) + 1 + random.IntN(4)
		switch roll, conn := random.IntN(400), conns[who]; {
		case roll == 0:
			send(game.Disconnect, conn, nil)
		case roll < 8:
			send(game.Message, conn, wire.Frame(nil, uint32(1+random.IntN(11)), []string{"", "{}", "[", `{"layer":"1"}`}[random.IntN(4)]))
		case roll < 24:
			send(game.Message, conn, wire.Frame(nil, uint32(wire.ActUpgrade), fmt.Sprintf(`{"train":[%d],"trains":[%[1]d]}`, train)))
		case roll < 70:
			send(game.Message, conn, wire.Frame(nil, uint32(wire.ActTurn), "{}"))
		case roll < 150:
			send(game.Message, conn, wire.AppendMapRequest(nil, 1))
		default:
			send(game.Message, conn, wire.AppendMove(nil, wire.Move{Train: train, Line: 1 + random.IntN(7), Speed: random.IntN(3) - 1}))
		}
	}
	must(0, engine.Close())
	return must(replay.New(bytes.NewReader(file.Bytes()), catalog))
}

func TestCheckAccusesNoCorrectServerSoak(t *testing.T) {
	for seed := range seeds(3, 200) {
		random := rand.New(rand.NewPCG(seed, 0))
		args := []string{"--dialect", dialects[seed%3], "--trains", "3", "--halt", []string{"at-once", "at-point"}[seed/3%2]}
		t.Run(fmt.Sprint("bots/", seed), func(t *testing.T) {
			journal := play(t, seed, bots(seed, "random", "planner"), append(args, "--map", "wheel", "--turns", "120")...)
			lines := traffic(journal)
			for view, rec := range map[string]*replay.Recording{
				"journal": journal, "jittered": capture(jitter(lines, random), args...), "one player": capture(only(lines, 1+game.Conn(seed%2)), args...),
			} {
				if ticks := expectClean(t, rec)["tick-order"]; t.Failed() || ticks < 110 {
					t.Fatalf("%s: %d of 120 ticks were confirmed", view, ticks)
				}
			}
		})
		t.Run(fmt.Sprint("rabble/", seed), func(t *testing.T) {
			journal := rabble(t, seed, append(args, "--map", "yard", "--tick", "1s"))
			if verdict := must(journal.Verify(context.Background())); verdict.Divergence != nil {
				t.Fatal(verdict.Divergence.Reason)
			}
			lines := traffic(journal)
			for view, rec := range map[string]*replay.Recording{
				"journal": journal, "jittered": capture(jitter(lines, random), args...), "one player": capture(only(lines, 1), args...),
			} {
				if expectClean(t, rec); t.Failed() {
					t.Fatal("in the view:", view)
				}
			}
		})
	}
}

// A forgery changes one reply of a correct game.
type forgery struct {
	rule     string
	action   wire.Action
	code     uint32 // Of the reply to change.
	old, new string // A pattern in its body; "+1" adds one to the first group. Or new is another code.
	after    string // If set, the reply must be the first read of layer 1 after an event of this kind.
}

// plant applies a forgery to the first reply that it fits, after the opening.
func (f forgery) plant(journal *replay.Recording, lines []record.Line) (planted []record.Line, step int, ok bool) {
	from := int64(12)
	if f.action == wire.ActLogin || strings.Contains(f.rule, "layer-0") {
		from = 0
	}
	for step := range journal.Cursor().Steps() {
		if slices.ContainsFunc(step.Output.Events, func(e game.Event) bool { return e.Kind == f.after }) {
			from = step.Number
			break
		}
	}
	var asked []wire.Action
	for i, line := range lines {
		word, body, _ := wire.Cut(line.Data)
		if line.Kind == game.Message {
			asked = append(asked, wire.Action(word))
		}
		if line.Kind != game.Reply {
			continue
		}
		action, pattern := asked[0], regexp.MustCompile(f.old)
		at := pattern.FindSubmatchIndex(body)
		if asked = asked[1:]; line.Step < from || action != f.action || word != f.code || at == nil {
			continue
		}
		text := f.new
		switch n, err := strconv.Atoi(f.new); {
		case f.new == "+1":
			text, at = strconv.Itoa(must(strconv.Atoi(string(body[at[2]:at[3]])))+1), at[2:]
		case err == nil:
			word, text = uint32(n), ""
		}
		planted = slices.Clone(lines[:i+1])
		planted[i].Data = wire.Frame(nil, word, string(body[:at[0]])+text+string(body[at[1]:]))
		if f.action != wire.ActMap { // An order is judged at the next read.
			planted = append(planted, lines[i+1:]...)
		}
		return planted, i, true
	}
	return nil, 0, false
}

func TestCheckNamesEachPlantedFaultOnce(t *testing.T) {
	args := []string{"--dialect", "final", "--map", "yard", "--trains", "3", "--turns", "200", "--tick", "0"}
	journal := play(t, 1, bots(1, "random"), args...)
	lines := traffic(journal)
	const town = `"type":1,"point_idx":1,[^}]*?`
	for _, f := range []forgery{
		{rule: "wire-codes", action: wire.ActMove, code: 1, new: "77"},
		{rule: "wire-error-body", action: wire.ActMove, code: 1, old: `"error"`, new: `"message"`},
		{rule: "wire-no-body", action: wire.ActTurn, new: "{}"},
		{rule: "wire-order", action: wire.ActMap, old: `\{"idx":1,"player_idx"`, new: `{"idx":9,"player_idx"`},
		{rule: "json-layer-0", action: wire.ActMap, old: `"length":2`, new: `"length":"2"`},
		{rule: "json-player", action: wire.ActLogin, old: `"in_game":true,`},
		{rule: "json-town", action: wire.ActMap, old: `"train_cooldown"`, new: `"cooldown"`},
		{rule: "json-train", action: wire.ActMap, old: `"goods_type"`, new: `"post_type"`},
		{rule: "json-rating", action: wire.ActMap, old: `,"town":"Alder"`},
		{rule: "event-shapes", action: wire.ActMap, old: `"hijackers_power"`, new: `"power"`},
		{rule: "post-refill", action: wire.ActMap, old: `"point_idx":3,"product":(\d+)`, new: "+1"},
		{rule: "town-eat", action: wire.ActMap, old: town + `"product":(\d+)`, new: "+1"},
		{rule: "rating-formula", action: wire.ActMap, old: `"rating":(\d+)`, new: "+1"},
		{rule: "levels-train", action: wire.ActMap, old: `"goods_capacity":(\d+)`, new: "+1"},
		{rule: "fuel-inert", action: wire.ActMap, old: `"fuel":(\d+)`, new: "+1"},
		{rule: "move-advance", action: wire.ActMap, old: `"line_idx":5,"position":(1),"speed":1`, new: "+1"},
		{rule: "load", action: wire.ActMap, old: `"goods":([1-9]\d*)`, new: "+1", after: "load"},
		{rule: "crash-effect", action: wire.ActMap, old: `"cooldown":(2)`, new: "+1", after: "crash"},
		{rule: "event-bandits", action: wire.ActMap, old: town + `"armor":(\d+)`, new: "+1", after: "hijackers"},
		{rule: "event-parasites", action: wire.ActMap, old: town + `"product":(\d+)`, new: "+1", after: "parasites"},
		{rule: "event-refugees", action: wire.ActMap, old: town + `"population":(\d+)`, new: "+1", after: "refugees"},
		{rule: "event-clear", action: wire.ActMap, old: `"fuel_consumption":1,"events":\[\]`, new: `"fuel_consumption":1,"events":[{"type":1,"tick":0,"train":2}]`},
		{rule: "crash-cooldown", action: wire.ActMove, code: 1, old: "crashed", new: "3"},
		{rule: "upgrade-checks", action: wire.ActUpgrade, code: 1, new: "2"},
		{rule: "crash-cooldown", action: wire.ActMove, code: 1, old: "^.*crashed.*$", new: "0"},
		{rule: "wire-accept", action: wire.ActMap, old: `"trains".*`, new: "500"},
	} {
		planted, step, ok := f.plant(journal, lines)
		if !ok {
			t.Errorf("%s: no reply fits", f.rule)
			continue
		}
		var found []string
		for _, rule := range judge(capture(planted, args...)).Rules {
			for _, finding := range rule.Findings {
				found = append(found, fmt.Sprintf("%s at %d: %s", rule.ID, finding.Step, finding.Text))
			}
		}
		if want := fmt.Sprintf("%s at %d: ", f.rule, step); len(found) == 0 || !slices.ContainsFunc(found, func(s string) bool { return strings.HasPrefix(s, want) }) ||
			len(found) > 1 && f.rule != "wire-order" {
			t.Errorf("want only %s, got %q", want, found)
		}
	}
}

// A server that plays by other rules is one of ours with other settings, or with its traffic edited.
func TestCheckFindsOtherRulesAndBrokenFraming(t *testing.T) {
	played := func(args ...string) []record.Line {
		return traffic(play(t, 2, bots(2, "random"), append(args, "--dialect", "contest", "--map", "yard", "--trains", "2", "--turns", "200")...))
	}
	lines, turn := played(), wire.Frame(nil, uint32(wire.ActTurn), "{}")
	at := slices.IndexFunc(lines[40:], func(l record.Line) bool { return bytes.Equal(l.Data, turn) }) + 40
	read := 1 + slices.IndexFunc(lines, func(l record.Line) bool { return bytes.Contains(l.Data, []byte(`"rating"`)) })
	sizeT := record.Line{Input: game.Input{Kind: game.ReplyPartial, Conn: 1, Data: []byte("\x00\x00\x00\x00{\"idx\":1}")}}
	for rule, edited := range map[string][]record.Line{
		"move-stop":    played("--halt", "at-point"),
		"turn-reply":   slices.Concat(lines[:read], lines[at:at+2], lines[read-2:read]),
		"turn-barrier": slices.Delete(slices.Clone(lines), at, at+2),
		"wire-reply":   append(slices.Clone(lines[:at+1]), sizeT),
	} {
		rules := judge(capture(edited, "--tick", "10s")).Rules
		if i := slices.IndexFunc(rules, func(r inspect.Rule) bool { return r.ID == rule }); rules[i].Verdict != inspect.Fail {
			t.Errorf("%s is %s", rule, rules[i].Verdict)
		}
	}
}

func TestAHangUpFailsUnlessTheServerMayHaveBeenStopped(t *testing.T) {
	played := traffic(play(t, 1, bots(1, "random"), "--map", "yard", "--turns", "2"))
	greeted := played[:1+slices.IndexFunc(played, func(l record.Line) bool { return l.Kind == game.Reply })]
	hangUp := func(seconds int64, conn game.Conn, request []byte) []record.Line {
		at := seconds * 1_000_000
		return []record.Line{
			{Micros: at, Input: game.Input{Kind: game.Message, Conn: conn, Data: request}},
			{Micros: at + 1000, Input: game.Input{Kind: game.Hangup, Conn: conn}},
		}
	}
	login, read := wire.AppendLogin(nil, "bob", "", "", 1, 0), wire.AppendMapRequest(nil, 0)
	for name, c := range map[string]struct {
		lines []record.Line
		fails bool
	}{
		"on its only LOGIN":                 {hangUp(1, 1, login), true},
		"on the last request":               {slices.Concat(greeted, hangUp(1, 1, read)), false},
		"on two clients at once":            {slices.Concat(greeted, hangUp(1, 1, read)[:1], hangUp(1, 2, login), hangUp(1, 1, read)[1:]), false},
		"and again on a much later arrival": {slices.Concat(greeted, hangUp(1, 1, read), hangUp(5, 2, login)), true},
	} {
		for _, rule := range judge(capture(c.lines)).Rules {
			if (rule.Verdict == inspect.Fail) != (c.fails && rule.ID == "wire-reply") {
				t.Errorf("a server hangs up %s, and %s is %s", name, rule.ID, rule.Verdict)
			}
		}
	}
}

func TestCheckJudgesClients(t *testing.T) {
	host := serve(t)
	c := host.dial(t)
	c.ask(wire.ActMap, `{"layer":1}`, 5)
	c.ask(wire.ActLogin, `{"name":"ada"}`, 0)
	c.ask(wire.ActMove, `{"train_idx":1}`, 1)
	c.ask(wire.ActTurn, `{}`, 0)
	var got []string
	for _, r := range must(inspect.Check(context.Background(), host.recording(t), inspect.CheckOptions{Clients: true})).Rules {
		got = append(got, fmt.Sprint(r.ID, " ", len(r.Findings), "/", r.Checked))
	}
	if want := []string{"client-framing 0/4", "client-request 1/4", "client-login 1/2"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// FuzzObserver edits one reply of a real game, and demands that the observer
// survives it and can be restored at any step.
func FuzzObserver(f *testing.F) {
	lines := traffic(play(f, 1, bots(1, "random", "random"), "--dialect", "final", "--map", "yard", "--trains", "2", "--turns", "6"))
	for i, line := range lines[:30] {
		f.Add(uint8(i), line.Data)
	}
	f.Fuzz(func(t *testing.T, at uint8, data []byte) {
		survey := rails.Game{}.Survey([]string{"--dialect", "final"}, true)
		observer, twin := survey.Observer(), survey.Observer()
		for i, line := range lines {
			if word, body, _ := wire.Cut(data); i == int(at) {
				line.Data = wire.Frame(nil, word, string(body))
			}
			if err := twin.Restore(observer.Snapshot(nil)); err != nil {
				t.Fatal(err)
			}
			observer.Step(game.Time(i), line.Input, nil, new(game.Output))
			twin.Step(game.Time(i), line.Input, nil, new(game.Output))
			if !bytes.Equal(observer.Snapshot(nil), twin.Snapshot(nil)) {
				t.Fatalf("a restored observer parts from the original at line %d", i)
			}
			rails.Game{}.TextMap(observer, game.Place{})
		}
	})
}

func TestASwitchLostToARefusalOnlyDiffers(t *testing.T) {
	// The server was told to keep its course, which drops the switch; the capture shows a refusal in its place.
	ada := &reciter{name: "ada", orders: map[int][][]byte{0: {move(1, 5, 1), move(1, 3, 1)}, 1: {move(1, 5, 1)}}}
	lines := traffic(play(t, 1, []game.Bot{ada}, "--map", "yard", "--turns", "6"))
	at := len(lines) - 1
	for !bytes.Equal(lines[at].Data, move(1, 5, 1)) {
		at--
	}
	lines[at].Data, lines[at+1].Data = move(1, 7, 1), wire.Classic.AppendRefusal(nil, wire.NoPath, "")
	for _, rule := range judge(capture(lines)).Rules {
		if (rule.ID == "wire-refusal-pure") != (rule.Verdict == inspect.Differs) || rule.Verdict == inspect.Fail {
			t.Errorf("%s is %s: %v", rule.ID, rule.Verdict, rule.Findings)
		}
	}
}

// Doubt must not swallow faults: with players who race, most are still found.
func TestCheckFindsFaultsAmongRacingPlayers(t *testing.T) {
	lines := traffic(play(t, 1, bots(1, "planner", "random", "planner"), "--dialect", "final", "--trains", "3", "--turns", "200"))
	lines = jitter(lines, rand.New(rand.NewPCG(1, 1)))
	stock, reads, planted := regexp.MustCompile(`("idx":8,"name":"Emmer"[^}]*?"product":)400`), 0, 0
	for i, line := range lines {
		if line.Kind == game.Reply && stock.Match(line.Data) {
			if reads++; reads%37 == 0 {
				lines[i].Data, planted = stock.ReplaceAll(line.Data, []byte("${1}399")), planted+1
			}
		}
	}
	found := 0
	for _, rule := range judge(capture(lines)).Rules {
		for _, finding := range rule.Findings {
			if strings.Contains(finding.Text, "is 399, not 400") {
				found++
			}
		}
	}
	if planted < 15 || 4*found < 3*planted {
		t.Errorf("%d of %d faults were found", found, planted)
	}
}
