package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/phrase"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// A span is the time between two moments.
type span struct{ from, to moment }

func (s span) length() int64 { return s.to.time - s.from.time }

func (s span) overlap(from, to moment) int64 {
	return min(s.to.time, to.time) - max(s.from.time, from.time)
}

// A doing is what one player mainly did in a span.
type doing struct {
	player *player
	period
	loop *loop
	gist string // Players with the same gist share a line.
}

// doingOf folds a player's life in a span into one period. It is the longest one on a
// single tile if that fills much of the span, and otherwise all of them together.
func doingOf(p *player, within span, now moment) (d doing, ok bool) {
	d.player = p
	var all, longest period
	for _, part := range p.life(now) {
		overlap := within.overlap(part.from, part.to)
		if overlap <= 0 || overlap*4 < part.length() && overlap*8 < within.length() {
			continue
		}
		if !all.from.happened() {
			all.from = part.from
		}
		all.to = part.to
		all.add(&part.tally)
		if part.manner != roaming && (!longest.from.happened() || overlap > within.overlap(longest.from, longest.to)) {
			longest = part
		}
	}
	if d.period = all; !all.from.happened() {
		return d, false
	}
	if longest.from.happened() && 3*within.overlap(longest.from, longest.to) >= within.overlap(all.from, all.to) {
		d.period = longest
	}
	for _, l := range []*loop{&p.longest, &p.loop} {
		inside := l.size > 0 && d.manner != silent && !d.from.after(l.from) && !l.to.after(d.to)
		if inside && (2*(l.to.time-l.from.time) >= d.length() || l.actions > 1000 && l.size == 1) {
			d.loop = l
		}
	}
	d.gist = d.summary()
	return d, d.length() >= longStay
}

// summary names what kind of thing the player did.
func (d *doing) summary() string {
	turns := int64(d.tried[wire.Left] + d.tried[wire.Right])
	switch p := d.player; {
	case d.manner == silent:
		return "sent nothing"
	case d.manner == staying && turns >= 8 && turns*30 >= d.length():
		return "turned on the spot"
	case d.manner == staying && d.tried[wire.Broadcast] >= 5 && int64(d.tried[wire.Broadcast])*callPeriod >= d.length():
		return "stood and called"
	case d.manner == staying:
		return "waited"
	case p.blindSteps >= 30 && p.talk.conn != 0 && !p.lastLook.after(d.to) && 2*(d.to.time-p.lastLook.time) > d.length():
		return "walked blind"
	}
	return "walked about"
}

// meanwhile tells what the players did in a span, one line for all who did the same.
func meanwhile(players []*player, within span, now moment) (lines []inspect.Clue) {
	const mostLines = 5
	var doings []doing
	for _, p := range players {
		if d, ok := doingOf(p, within, now); ok && !p.donor() {
			doings = append(doings, d)
		}
	}
	slices.SortStableFunc(doings, func(a, b doing) int {
		return cmp.Or(cmp.Compare(b.player.level, a.player.level), cmp.Compare(a.player.id, b.player.id))
	})
	type key struct {
		gist       string
		refused    bool
		quiet, top bool // Whether it stopped broadcasting, and is at the team's highest level.
		at         game.Place
	}
	crowd := map[game.Place]int{}
	for _, d := range doings {
		crowd[d.at]++
	}
	groups := groupBy(doings, func(d doing) key {
		k := key{gist: d.gist, refused: d.refused*2 > d.actions()}
		if d.manner == roaming {
			k.quiet, k.top = d.stoppedCalling(), d.player.level == doings[0].player.level
		}
		if crowd[d.at] > 1 && d.manner != roaming {
			k.at = d.at
		}
		return k
	})
	for i := 0; i < len(groups) && i < mostLines; i++ {
		together, others := simultaneous(groups[i])
		if len(others) > 0 {
			groups = append(groups, others)
		}
		lines = append(lines, tellDoings(together, now))
	}
	return lines
}

// simultaneous splits off the doings that do not share a time with the longest.
func simultaneous(group []doing) (together, others []doing) {
	slices.SortStableFunc(group, func(a, b doing) int { return cmp.Compare(b.length(), a.length()) })
	shared := span{group[0].from, group[0].to}
	for _, d := range group {
		if 2*shared.overlap(d.from, d.to) < shared.length() {
			others = append(others, d)
			continue
		}
		together = append(together, d)
		shared = shared.within(d.from, d.to)
	}
	return together, others
}

// within returns the part of a span that lies between two moments.
func (s span) within(from, to moment) span {
	return span{choose(from.after(s.from), from, s.from), choose(s.to.after(to), to, s.to)}
}

func (t *tally) actions() (n int32) {
	for _, tried := range t.tried {
		n += tried
	}
	return n
}

// tellDoings tells one kind of doing. Its times are those in which all the players did it,
// and its counts are the least that any of them reached in all.
func tellDoings(group []doing, now moment) inspect.Clue {
	slices.SortFunc(group, func(a, b doing) int { return cmp.Compare(a.player.id, b.player.id) })
	first := group[0]
	whole, least := span{first.from, first.to}, first.tally
	var ids []game.Player
	var tiles []string
	for _, d := range group {
		ids = append(ids, d.player.id)
		whole = whole.within(d.from, d.to)
		for verb, n := range d.tried {
			least.tried[verb] = min(least.tried[verb], n)
		}
		least.food, least.stones, least.refused = min(least.food, d.food), min(least.stones, d.stones), min(least.refused, d.refused)
		if name := tileName(d.at); d.at.Known && d.manner != roaming && !slices.Contains(tiles, name) {
			tiles = append(tiles, name)
		}
	}
	text := phrase.Players(ids) + " " + first.gist
	if len(tiles) > 0 {
		text += " on " + phrase.List(tiles)
	}
	if whole.to == now && !slices.ContainsFunc(group, func(d doing) bool { return d.player.ended == now && d.player.reason == view.Hunger }) {
		text += " to the end"
	} else {
		text += fmt.Sprint(" until ", whole.to.time)
	}
	if details := details(group, &least); details != "" {
		text += choose(len(group) == 1, "; it ", choose(first.manner == silent, "; each ", "; in all, each ")) + details
	}
	return newClue(whole.from, "%s", text)
}

// details tells the commands of a doing and their effect.
func details(group []doing, least *tally) string {
	first, several := group[0], len(group) > 1
	atLeast := choose(several, "at least ", "")
	var parts []string
	switch {
	case first.manner == silent && !several:
		return "stopped " + first.straw.words()
	case first.manner == silent:
		c := first.straw.class()
		if c == routine || slices.ContainsFunc(group, func(d doing) bool { return d.straw.class() != c }) {
			return ""
		}
		return "went quiet on " + classNames[c]
	case first.loop != nil && !slices.ContainsFunc(group, func(d doing) bool { return d.loop == nil || !d.loop.same(first.loop) }):
		parts = append(parts, tellLoops(group))
	case first.manner == staying:
		parts = append(parts, least.commands(atLeast))
	case first.player.level > 1 && !slices.ContainsFunc(group, func(d doing) bool { return !d.stoppedCalling() }):
		last := latest(group, func(d doing) moment { return d.player.lastCall })
		parts = append(parts, choose(last.happened(), fmt.Sprint("sent no Broadcast after ", last.time), "never sent Broadcast"))
	case least.tried[wire.Broadcast] >= 10:
		parts = append(parts, fmt.Sprintf("sent Broadcast %s%s", atLeast, count(least.tried[wire.Broadcast], "time")))
	}
	if first.manner == roaming && least.refused >= 20 && 5*least.refused >= first.actions() {
		parts = append(parts, fmt.Sprintf("had %s%s refused", atLeast, count(least.refused, "command")))
	}
	if first.gist == "walked blind" {
		last := latest(group, func(d doing) moment { return d.player.lastLook })
		parts = append(parts, choose(last.happened(), fmt.Sprint("never looked again after ", last.time), "never looked"))
	}
	if took := least.took(group, atLeast); took != "" && (first.manner == roaming || least.food+least.stones > 0) {
		parts = append(parts, took)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// stoppedCalling reports whether the player sent no Broadcast in the later half of the doing, nor since.
func (d *doing) stoppedCalling() bool { return 2*(d.to.time-d.player.lastCall.time) > d.length() }

// latest returns the latest moment that any of the items has.
func latest[T any](items []T, of func(T) moment) (last moment) {
	for _, item := range items {
		last = choose(of(item).after(last), of(item), last)
	}
	return last
}

// commands names the commands that were sent most.
func (t *tally) commands(atLeast string) string {
	var verbs []wire.Verb
	for verb := wire.Forward; verb < wire.Verbs; verb++ {
		if n := t.tried[verb]; n >= 5 && (n*10 >= t.actions() || verb == wire.Broadcast || verb == wire.Incantation) {
			verbs = append(verbs, verb)
		}
	}
	slices.SortStableFunc(verbs, func(a, b wire.Verb) int { return cmp.Compare(t.tried[b], t.tried[a]) })
	var parts []string
	for _, verb := range verbs[:min(len(verbs), 3)] {
		parts = append(parts, fmt.Sprintf("%s %s%s", verb, atLeast, count(t.tried[verb], "time")))
	}
	if len(parts) == 0 {
		return ""
	}
	return "sent " + phrase.List(parts) + choose(t.refused*2 > t.actions(), ", mostly refused", "")
}

func (t *tally) took(group []doing, atLeast string) string {
	var parts []string
	if t.food > 0 {
		parts = append(parts, atLeast+number(t.food)+" food")
	} else if !slices.ContainsFunc(group, func(d doing) bool { return d.food > 0 }) {
		parts = append(parts, "no food")
	}
	if t.stones > 0 {
		parts = append(parts, atLeast+count(t.stones, "stone"))
	} else if !slices.ContainsFunc(group, func(d doing) bool { return d.stones > 0 }) {
		parts = append(parts, "no stones")
	}
	if len(parts) == 0 {
		return ""
	}
	return "took " + phrase.List(parts)
}

// same reports whether two loops have the same pattern, wherever each began it.
func (l *loop) same(other *loop) bool {
	for shift := range l.size {
		if slices.Equal(slices.Concat(l.pattern[shift:l.size], l.pattern[:shift]), other.pattern[:other.size]) {
			return true
		}
	}
	return false
}

func tellLoops(group []doing) string {
	l := group[0].loop
	var words []string
	for i := 0; i < l.size; {
		a, run := l.pattern[i], 1
		for i++; i < l.size && l.pattern[i] == a; i++ {
			run++
		}
		words = append(words, a.String()+choose(a.refused, " (ko)", "")+choose(run > 1, fmt.Sprint(" ×", run), ""))
	}
	rounds, trigger := l.actions/l.size, l.trigger.class()
	for _, d := range group {
		if rounds = min(rounds, d.loop.actions/l.size); d.loop.trigger.class() != trigger {
			trigger = routine
		}
	}
	text := fmt.Sprintf("repeated [%s] %s%s", strings.Join(words, ", "), choose(len(group) > 1, "at least ", ""), count(rounds, "time"))
	switch {
	case trigger != routine && len(group) > 1:
		text += ", beginning on " + classNames[trigger]
	case trigger != routine:
		text += fmt.Sprintf(", beginning when it was told %s at %d", l.trigger.words(), l.trigger.time)
	}
	return text
}
