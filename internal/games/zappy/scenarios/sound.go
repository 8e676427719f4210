package scenarios

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/internal/games/zappy/wire"
)

func soundExperiments() []experiment {
	calm, steered := setup{speed: 2 * calmSpeed}, of(stepsAhead)
	text := func(c ruleCase, text string) func(*trial) { return func(t *trial) { tryDelivery(t, c, text) } }
	return []experiment{
		{name: "word", cases: of(oneWord), needs: canPlay, after: knowsPlayers, setup: calm, run: text(oneWord, "hello")},
		{name: "words", cases: of(manyWords), needs: canPlay, after: of(oneWord), setup: calm, run: text(manyWords, "hello there, big world")},
		{cases: of(soundNear), needs: steered, after: and(knowsMap, oneWord), setup: setup{slots: 5}, run: tryNearSounds},
		{name: "edges", cases: of(soundAcross), needs: and(steered, soundNear), setup: setup{width: 12, height: 10, slots: 5}, run: trySoundsAcross},
	}
}

// sameText allows for quotes that a server adds or takes off.
func sameText(heard, sent string) bool { return strings.Trim(heard, `" `) == sent }

// shout broadcasts, and returns what each listener has heard once it has had the time.
func (t *trial) shout(sender *player, text string, listeners []*player) (answer, [][]line) {
	var a answer
	if strings.Contains(text, " ") {
		a = sender.try("Broadcast " + text) // A server that drops it has one fault, of its delivery.
	} else {
		a = sender.do("Broadcast %s", text)
	}
	heard := make([][]line, len(listeners))
	for i, p := range listeners {
		if !a.ko() {
			heard[i] = p.notices(&p.messages, a.sent, grace)
		}
	}
	return a, heard
}

func tryDelivery(t *trial, c ruleCase, text string) {
	sender, listeners := t.join(0), []*player{t.join(0), t.join(1)}
	a, _ := t.shout(sender, text, listeners)
	if a.ko() {
		f := fault{what: "a broadcast is refused", expected: `"ok"`, found: a.quoted()}
		if c == manyWords && t.sound(oneWord) {
			f.what, f.shared = "a broadcast of several words is refused", "bug-broadcast-spaces"
		}
		t.fatal(c, f, a.sent, a.line)
	}
	for _, p := range listeners {
		p.fence(wire.Broadcast)
		heard := p.notices(&p.messages, a.sent, 0)
		f := fault{expected: strconv.Quote("message K, " + text), found: quoteAll(heard)}
		switch {
		case len(heard) == 0:
			f.what, f.found = "a player does not hear a broadcast", "nothing, for a player of the team "+p.team
		case len(heard) > 1:
			f.what = "a player hears a broadcast more than once"
		case parse(heard[0]).Kind != wire.ReplyMessage:
			f.what, f.found = "a broadcast does not arrive in the form of the subject", heard[0].quoted()
		case !sameText(string(parse(heard[0]).Text), text):
			f.what, f.found = "a broadcast's text is changed", heard[0].quoted()
		}
		t.judge(c, f.what == "", f, append(heard, a.sent, a.line)...)
	}
}

// direction reads K from a message or an eject, even if the line is malformed.
func direction(l line) (int, bool) {
	digits := strings.TrimLeft(l.text, "abcdefghijklmnopqrstuvwxyz: ")
	n := len(digits) - len(strings.TrimLeft(digits, "-0123456789"))
	k, err := strconv.Atoi(digits[:n])
	return k, err == nil
}

// judgeSounds broadcasts from each tile, to four listeners that face all ways.
func (t *trial) judgeSounds(c ruleCase, at wire.Point, offsets ...[2]int) {
	// Everybody is of one team, in case only the sender's team hears.
	players := t.gather(0, 0, 0, 0, 0)
	sender, listeners := players[0], players[1:]
	t.needGUI(players...)
	t.together(players, func(i int, p *player) { p.stand(pose{at, facings[i%len(facings)]}) })
	for _, offset := range offsets {
		sender.walk(t.size.Move(at, offset[0], offset[1]))
		a, heard := t.shout(sender, "here", listeners)
		for i, p := range listeners {
			if len(heard[i]) == 0 {
				t.need(oneWord)
				t.giveUp(repeatSame, "A player did not hear a broadcast.")
			}
			k, readable := direction(heard[i][0])
			if !readable {
				t.need(oneWord)
			}
			fair := t.size.FairSounds(t.upright(p.at), p.facing, t.upright(sender.at)) | 1<<t.size.Sound(t.upright(p.at), p.facing, t.upright(sender.at))
			f := fault{what: "K is not the side that the sound comes from", detail: fmt.Sprintf("from %s, heard on %v", show(sender.at), p.pose), expected: sides(fair), found: heard[i][0].quoted()}
			if c == soundAcross {
				f.what = "sound does not take the shortest way round the map"
			}
			if !t.judge(c, fair.Has(k), f, a.sent, heard[i][0]) {
				return
			}
		}
	}
}

func sides(set wire.Sounds) string {
	all := slices.DeleteFunc([]int{0, 1, 2, 3, 4, 5, 6, 7, 8}, func(k int) bool { return !set.Has(k) })
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(all), "[]"), " ", " or ")
}

func tryNearSounds(t *trial) {
	t.judgeSounds(soundNear, t.middle(), [2]int{0, 0}, [2]int{0, -1}, [2]int{1, -1}, [2]int{1, 0}, [2]int{3, 0}, [2]int{3, 1}, [2]int{2, 2},
		[2]int{0, 2}, [2]int{-1, 1}, [2]int{-1, 0}, [2]int{-1, -1}, [2]int{-1, -3})
}

func trySoundsAcross(t *trial) {
	t.judgeSounds(soundAcross, wire.Point{}, [2]int{-1, 0}, [2]int{-1, -1}, [2]int{0, -1}, [2]int{0, -4})
}
