package scenarios

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/internal/games/zappy/wire"
)

// plainVerbs are the commands that a new player can send anywhere.
var plainVerbs = []wire.Verb{
	wire.Forward, wire.Right, wire.Left, wire.Look, wire.Inventory, wire.Broadcast, wire.ConnectNbr, wire.Fork, wire.Eject, wire.Take, wire.Set,
}

func replyCase(verb wire.Verb) ruleCase {
	return ruleCase{"reply-format", "one answer to " + verb.String()}
}

func replyCases() (cases []ruleCase) {
	for _, verb := range plainVerbs {
		cases = append(cases, replyCase(verb))
	}
	return cases
}

// sample returns a line for a verb. A new player's Set succeeds, and so does a Take after it.
func sample(verb wire.Verb) string {
	switch verb {
	case wire.Take, wire.Set:
		return verb.String() + " food"
	case wire.Broadcast:
		return "Broadcast hello"
	}
	return verb.String()
}

// replyExperiments tries each command on a process of its own, since any of them may crash the server.
func replyExperiments() (all []experiment) {
	for _, verb := range plainVerbs {
		e := experiment{name: strings.ToLower(verb.String()), cases: of(replyCase(verb)), needs: canPlay, setup: setup{speed: 2 * calmSpeed}}
		if e.run = func(t *trial) { tryReply(t, verb) }; verb == wire.Inventory {
			e.cases = append(e.cases, inventoryForm, cleanLines, answersPlay, survivesPlay)
		} else {
			e.after = of(replyCase(wire.Inventory))
		}
		all = append(all, e)
	}
	return all
}

func tryReply(t *trial, verb wire.Verb) {
	p, c := t.join(0), replyCase(verb)
	a := p.try(sample(verb))
	extras := slices.Concat(a.extras, p.fence(verb))
	if f, wrong := malformed(verb, a); wrong {
		t.fail(c, f, a.sent, a.line)
	} else if len(extras) > 0 {
		t.fail(c, fault{what: verb.String() + " gets more than one answer", expected: "one line", found: a.quoted() + " and " + extras[0].quoted()}, a.sent, a.line, extras[0])
	}
	t.learn(func(p *profile) { p.mute[verb], p.echoes[verb] = !a.exists(), a.exists() && len(extras) > 0 })
	if t.hold(c); verb != wire.Inventory {
		return
	}
	t.hold(cleanLines, answersPlay, survivesPlay)
	if !a.exists() || a.ko() {
		t.skip(inventoryForm, blockedBy(c.rule, "Inventory gets no list"))
		return
	}
	_, readable := wire.ParseInventory([]byte(a.text))
	t.judge(inventoryForm, readable && strings.Contains(a.text, "food"), unreadableInventory(a), a.sent, a.line)
}

// badCommands are lines that every reading of the subject refuses.
var badCommands = []struct{ name, text string }{
	{"", "Dance"}, {"suffix", "Forwardx"}, {"suffix-object", "Takex food"}, {"no-object", "Take"}, {"no-object-set", "Set"},
	{"unknown-object", "Take gold"}, {"unknown-object-set", "Set gold"},
}

func badCommandExperiments() (all []experiment) {
	for _, bad := range badCommands {
		quoted := strconv.Quote(bad.text)
		refused, lasts := ruleCase{"unknown-command", quoted}, survives("the command "+quoted)
		all = append(all, experiment{
			name: bad.name, cases: of(refused, lasts), needs: canPlay, after: knowsPlayers, setup: setup{speed: 2 * calmSpeed},
			run: func(t *trial) { tryBadCommand(t, bad.text, refused, lasts) },
		})
	}
	return all
}

func tryBadCommand(t *trial, text string, refused, lasts ruleCase) {
	p := t.join(0)
	if strings.HasSuffix(text, " food") {
		p.do("Set food") // Otherwise a server that reads the line as Take would say ko too.
	}
	t.stressing(lasts)
	p.forget()
	sent := p.send(text)
	a := answer{sent: sent}
	if p.collect(&a, wire.NoVerb, t.allow(wire.Take.Cost())); !a.exists() {
		lines, _, last, served := p.probe(wire.NoVerb)
		if len(lines) > 0 {
			a.line = lines[0]
		} else if !served {
			a.line = last
		}
	}
	what := fmt.Sprintf("%q is not answered ko", text)
	t.judge(refused, parse(a.line).Kind == wire.ReplyKO, fault{what: what, expected: `"ko"`, found: a.quoted()}, sent, a.line)
	t.hold(lasts)
}
