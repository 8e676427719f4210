package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/phrase"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/record"
)

// words quotes a line, and says whose broadcast it is.
func (l *line) words() string {
	text := phrase.Quote(l.String())
	switch {
	case l.rival:
		text += " from the rival " + phrase.Player(l.from)
	case l.from != game.Nobody:
		text += " from " + phrase.Player(l.from)
	}
	return text
}

// words tells the last exchange: `after it sent "Fork" and was told "ok"`.
func (s *straw) words() string {
	told := s.answer.words()
	switch {
	case s.previous.happened() && s.paired:
		told = s.previous.words() + " and " + told + " at once"
	case s.previous.happened() && s.answer.class() == routine:
		told = s.previous.words() + ", then " + told
	}
	text := fmt.Sprintf("after it sent %s and was told %s", phrase.Quote(s.asked), told)
	if s.command != s.asked {
		text += "; its last command was " + phrase.Quote(s.command)
	}
	return text
}

// class returns the kind of line on which a player went quiet.
func (s *straw) class() class {
	switch c := s.answer.class(); {
	case c != routine:
		return c
	case s.previous.happened() && s.paired:
		return twoAtOnce
	case s.previous.happened():
		return s.previous.class()
	}
	return routine
}

// suspect returns the line that a client most likely hung up on. A client's code fails
// where it has not run before, so a recent line of a new kind comes first.
func (t *talk) suspect(end moment) *line {
	const reaction = 60
	last := choose(t.notice.after(t.answer.moment), &t.notice, &t.answer)
	switch {
	case last.class() != routine && last.kind != wire.ReplyMessage:
		return last
	case t.answer.class() != routine && t.answer.class() != takeKO && end.time-t.answer.time <= 1:
		return &t.answer
	case t.novel.happened() && end.time-t.novel.time <= reaction && t.novel.class() != handshake:
		return &t.novel
	case t.notice.after(t.sent):
		return &t.notice
	}
	return last
}

// A fate is how a player's part in the game ended.
type fate struct {
	player *player
	at     moment
	verb   string // What it did: "hung up".
	class  class  // What it had been told.
	detail string // What follows the verb when it is told alone.
	shared string // What follows the verb for every player with this fate.
}

func fateOf(p *player) fate {
	f, t := fate{player: p, at: p.ended, verb: "died"}, p.talk
	_, quiet := p.silence(p.ended)
	switch {
	case p.quitOnZero():
		f.verb, f.class = "hung up without a command", slotsZero
		f.detail = ", after it was told that 0 slots were left"
	case p.reason == view.HungUp && !quiet:
		f.verb = "hung up"
		f.hungUp()
	case quiet && !p.sped.happened() && (p.reason == view.Hunger || p.reason == view.HungUp):
		f.verb, f.at, f.class = "sent nothing more", t.answer.moment, t.class()
		end := choose(p.reason == view.Hunger, "starved", "hung up")
		f.detail = fmt.Sprintf(" %s; it %s at %d", t.words(), end, p.ended.time)
		f.shared = ", and " + end
	case p.reason == view.Hunger:
		f.verb = "starved"
		f.starved()
	case p.reason != view.NoReason:
		f.verb = p.reason.String()
	}
	return f
}

func (f *fate) hungUp() {
	p, t := f.player, f.player.talk
	if food := p.stock[wire.Food]; food != view.Unknown {
		f.detail = fmt.Sprintf(" with %d food", food)
	}
	l := t.suspect(p.ended)
	switch f.class = l.class(); {
	case !l.happened():
		return
	case l == &t.answer || l.moment == t.answer.moment && l.kind == t.answer.kind:
		f.detail, f.class = f.detail+", "+t.words(), t.class()
	default:
		f.detail += ", after it was told " + l.words()
		if l.to.verb != wire.NoVerb && !l.result {
			f.detail += " for " + phrase.Quote(l.to.String())
		}
		if l.time != p.ended.time {
			f.detail += fmt.Sprint(" at ", l.time)
		}
	}
	if l.novel && f.class != handshake {
		f.detail += "; it had never been told such a line before"
	}
}

func (f *fate) starved() {
	p := f.player
	last := p.life(p.ended)
	switch final := last[len(last)-1]; {
	case p.sped.happened():
		f.shared = " in a ritual that a change of speed (sst) had made longer"
		f.detail = fmt.Sprintf("%s at %d", f.shared, p.sped.time)
	case p.diedIn.happened():
		f.shared = " in a ritual"
		f.detail = fmt.Sprintf(" at level %d, in a ritual that began at %d", p.level, p.diedIn.time)
	case final.manner == staying && final.length() >= longStay:
		f.shared = " without leaving the tile to eat"
		f.detail = fmt.Sprintf(" at level %d, without leaving its tile since %d", p.level, final.from.time)
	case !p.lastFood.happened():
		f.shared = ", and never took any food"
		f.detail = f.shared + p.foraging()
	default:
		f.detail = fmt.Sprintf(" at level %d; it last took food at %d%s", p.level, p.lastFood.time, p.foraging())
	}
	if p.gave > 0 {
		f.shared = " after setting food down"
		f.detail = fmt.Sprintf(" at level %d,%s", p.level, f.shared)
	}
}

// foraging tells what a player did instead of eating, since it last took food.
func (p *player) foraging() string {
	var parts []string
	if commands := p.unfed.commands(""); commands != "" {
		parts = append(parts, commands)
	}
	if p.talk.conn != 0 && p.foodSeen > 0 {
		parts = append(parts, "saw food in "+count(p.foodSeen, "Look"))
	}
	if p.foodMissed > 0 {
		parts = append(parts, "had Take food refused "+count(p.foodMissed, "time"))
	} else if p.talk.conn != 0 {
		parts = append(parts, "never tried to take any")
	}
	if len(parts) == 0 {
		return ""
	}
	return choose(p.lastFood.happened(), ". After that it ", ". It ") + strings.Join(parts, ", ")
}

// alone tells one player's fate.
func (f fate) alone() inspect.Clue {
	return newClue(f.at, "%s %s%s", phrase.Player(f.player.id), f.verb, f.detail)
}

// tellFates tells how players ended. Those who ended in the same way, on the same kind of
// line, share a clue after the first of them.
func (a *account) tellFates(players []*player) {
	const mostGroups = 4
	fates := make([]fate, len(players))
	for i, p := range players {
		fates[i] = fateOf(p)
	}
	type key struct {
		verb, shared string
		class        class
	}
	groups := groupBy(fates, func(f fate) key { return key{f.verb, f.shared, f.class} })
	for _, group := range groups[:min(len(groups), mostGroups)] {
		slices.SortStableFunc(group, func(a, b fate) int { return cmp.Compare(a.at.order, b.at.order) })
		first, rest := group[0], group[1:]
		for _, f := range group {
			if f.at != f.player.ended {
				a.silent = append(a.silent, f.player)
			}
		}
		a.clues = append(a.clues, first.alone())
		if a.tellComplaint(first); len(rest) == 0 {
			continue
		}
		var ids []game.Player
		for _, f := range rest {
			ids = append(ids, f.player.id)
		}
		text := phrase.Players(ids) + " also " + first.verb
		if first.class != routine {
			text += " on the same kind of line, " + classNames[first.class]
		}
		if text += first.shared; len(rest) > 1 {
			text += fmt.Sprintf(" (the last at %d)", rest[len(rest)-1].at.time)
		}
		a.clue(rest[0].at, "%s", text)
	}
}

// errorWords mark the line in which a program says what it died of.
var errorWords = regexp.MustCompile(`Error\b|Exception\b|^panic:|panicked at|what\(\):|Segmentation fault`)

// printed takes a note. A program's error may be read just before its connection closes, or just after.
func (s *Study) printed(note *record.Note) {
	const longest = 120
	if note.Kind != record.NoteOutput || note.Conn == 0 || !errorWords.MatchString(note.Text) {
		return
	}
	t := s.talks.open[note.Conn]
	if i := slices.IndexFunc(s.exodus.players, func(p *player) bool { return p.talk.conn == note.Conn }); i >= 0 {
		t = s.exodus.players[i].talk
	}
	if t != nil {
		t.complaint, t.complained = phrase.Clip(strings.TrimSpace(note.Text), longest), s.now
	}
}

// tellComplaint adds the error that a player's program printed as it hung up or went quiet.
func (c *clues) tellComplaint(f fate) {
	if t := f.player.talk; !t.sent.after(t.complained) && (f.player.reason == view.HungUp || f.player.ended.time-t.complained.time >= longStay) {
		c.clue(t.complained, "%s's program printed %q", phrase.Player(f.player.id), t.complaint)
	}
}
