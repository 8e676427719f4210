package diagnose

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/phrase"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// A habit is a kind of bug that shows in a client's traffic.
type habit uint8

const (
	hungUp habit = iota
	quitOnZero
	fellSilent
	noNewline
	repliesShifted
	repeatsRefused
	lookMisread
	soundMisread
	callsIgnored
	allCalling
	wrongRecipe
	neverCalls
	hoarding
	harmsTeammate
	otherDialect
	habitKinds
)

// habitWords has each habit's name, what follows the players' names, and the advice.
var habitWords = [habitKinds]struct{ id, text, advice string }{
	hungUp: {"hung-up", "hung up in the middle of the game, with food left",
		"Look for an exception or an exit in the code that handles the last line that it was told."},
	quitOnZero: {"quit-on-zero-slots", "was let in, read a count of 0 free slots, and left without a command",
		"The count is the slots that are left after this player. A refusal is \"ko\", so 0 is no reason to exit."},
	fellSilent: {"fell-silent", "stopped sending commands",
		"Look for a read that waits for a line that never comes, or for one that an earlier read has already got."},
	noNewline: {"no-newline", "sent bytes with no newline after them, so the server never saw that line",
		"End every line with \\n, and check that the whole buffer is written."},
	repliesShifted: {"replies-shifted", "took a notice for the answer to a command, and read the wrong answers from then on",
		"\"message\", \"eject\", \"Elevation underway\" and \"Current level\" can come at any time. Handle them, then go on waiting for the answer."},
	repeatsRefused: {"repeats-refused", "sent a refused command again and again, with nothing changed",
		"Look for a loop that retries after \"ko\" without finding out what is missing."},
	lookMisread: {"look-misread", "walked to other tiles than the Look showed",
		"Check how an index becomes a path: tile 0 is the player's own, and each row runs from left to right. Drop the path after a turn or a new Look."},
	soundMisread: {"sound-misread", "turned away from the calls of a teammate",
		"Check the table of sides: 1 is ahead, and the numbers go anticlockwise, so 3 is left, 5 is behind and 7 is right."},
	callsIgnored: {"calls-ignored", "called for a partner, and the teammates of that level did not come",
		"Look at how a listener reads the message, and at the condition under which it follows."},
	allCalling: {"all-calling", "all called from their own tiles, and nobody came",
		"Choose one caller, for example by a number in the message, and make the others stop calling and follow."},
	wrongRecipe: {"wrong-recipe", "set the stones of another level's ritual",
		"Check the index into the table of rituals, and when the player's level is updated."},
	neverCalls: {"never-calls", "could have risen for a long time, and nobody ever sent Incantation",
		"Look at the condition that leads to Incantation. At level 1 it needs only one player, and one linemate on the ground."},
	hoarding: {"hoarding", "went on gathering far more than the rest of the game can use",
		"Look at the target that ends the gathering. All seven rituals last as long as 17 food, and use at most 10 of any stone."},
	harmsTeammate: {"harms-teammate", "broke a teammate's ritual",
		"Do not take stones or send Eject on a tile where a teammate stands still."},
	otherDialect: {"other-dialect", "spoke another dialect than the server",
		"Use the commands of the server's own subject. Ours are in English, with a capital letter: Forward, Look, Take food."},
}

const (
	maxNamed    = 32 // Players named in one habit or clue.
	maxEvidence = 3  // Occurrences of one habit that get clues.
)

// A finding is the occurrences of one habit in one team.
type finding struct {
	count   int64
	first   moment
	players []game.Player
	clues
}

type habits [habitKinds]finding

// note counts an occurrence. It returns the finding if the caller should add its evidence.
func (h *habits) note(kind habit, id game.Player, at moment) *finding {
	f := &h[kind]
	if f.count++; !f.first.happened() || f.first.after(at) {
		f.first = at
	}
	if id == game.Nobody {
		return choose(f.count == 1, f, nil)
	}
	if slices.Contains(f.players, id) || len(f.players) == maxNamed {
		return nil
	}
	if f.players = append(f.players, id); len(f.players) > maxEvidence || len(f.clues) >= 2*maxEvidence-2 {
		return nil
	}
	return f
}

func (h *habits) clone() *habits {
	c := *h
	for i := range c {
		c[i].players, c[i].clues = slices.Clone(c[i].players), slices.Clone(c[i].clues)
	}
	return &c
}

// judgeEnd looks at how a player's life ended.
func (h *habits) judgeEnd(p *player) {
	h.judgeShift(p)
	kind := hungUp
	switch {
	case p.donor():
		return
	case p.quitOnZero():
		kind = quitOnZero
	case p.reason == view.Hunger && p.hangs(p.ended):
		kind = fellSilent
	case p.reason != view.HungUp || p.stock[wire.Food] == 0:
		return
	}
	at := choose(kind == fellSilent, p.talk.answer.moment, p.ended)
	if found := h.note(kind, p.id, at); found != nil {
		found.clues = append(found.clues, fateOf(p).alone())
	}
}

func (p *player) quitOnZero() bool {
	return p.reason == view.HungUp && p.talk.slots == 0 && p.talk.commands == 0 && p.ended.time-p.born.time < longStay
}

// hangs reports whether the player has been silent for long, and does not seem to wait on purpose.
func (p *player) hangs(now moment) bool {
	t := p.talk
	if _, quiet := p.silence(now); !quiet || t.unfinished || p.sped.happened() {
		return false
	}
	if t.answer.kind == wire.ReplyKO && t.answer.to.verb == wire.Incantation {
		return true
	}
	const lastSteps = 50 // It may hear its caller just before it stops.
	follows := t.drawnIn || t.summoned.happened() && t.summoned.time >= p.arrived.time-lastSteps
	company := choose(p.ended.happened(), p.company, p.accompanied())
	return !follows || !company && p.at.Known
}

// judgeLiving looks at a player who lives at the end of a game that its team has not won.
func (h *habits) judgeLiving(p *player, now moment) {
	const longSilence = 1000
	alone := !p.accompanied()
	if p.hangs(now) && !p.donor() && now.time-p.talk.answer.time >= longSilence && (alone && p.at.Known || p.talk.answer.class() == incantationKO) {
		if found := h.note(fellSilent, p.id, p.talk.answer.moment); found != nil {
			found.clue(p.talk.answer.moment, "%s sent nothing more %s", phrase.Player(p.id), p.talk.words())
		}
	}
}

// unfinished takes a client's last bytes, which made no line.
func (s *Study) unfinished(t *talk, data []byte) {
	if len(bytes.Trim(data, " \t\r\x00")) == 0 || t.spectator || bytes.HasPrefix(data, []byte(wire.Graphic)) {
		return
	}
	text := string(data[:min(len(data), phrase.Quoted+1)])
	id, who, owner := game.Nobody, "a client", s.teamNamedIn(text)
	if t.unfinished = true; t.player != nil {
		id, who, owner = t.player.id, phrase.Player(t.player.id), t.player.team
	} else {
		s.strayed(text, view.NoReason)
	}
	if owner == nil {
		return
	}
	if found := owner.habits.note(noNewline, id, s.now); found != nil {
		found.clue(s.now, "%s had sent %s with no newline", who, phrase.Quote(text))
	}
}

// teamNamedIn returns the team whose name a text starts with, or the only team, or nil.
func (s *Study) teamNamedIn(text string) *team {
	names, best := s.world.Teams(), ""
	for _, name := range names {
		if (strings.HasPrefix(text, name) || len(names) == 1) && len(name) > len(best) {
			best = name
		}
	}
	if best == "" {
		return nil
	}
	return s.team(best)
}

// foreignVerbs are the commands of the French subject, and of the one in lower-case English.
var foreignVerbs = []string{
	"avance", "droite", "gauche", "voir", "inventaire", "prend", "pose", "expulse",
	"advance", "right", "left", "see", "inventory", "take", "put", "kick",
	"broadcast", "incantation", "fork", "connect_nbr",
}

func (s *Study) refused(p *player, e *game.Event) {
	cmd := view.CommandOf(*e)
	if verb, _, _ := strings.Cut(strings.TrimSpace(e.Text), " "); s.french && cmd.Flaw == wire.NoFlaw && cmd.Verb < wire.Eject ||
		!s.french && cmd.Flaw == wire.UnknownWord && slices.Contains(foreignVerbs, verb) && p.understood() == 0 {
		if found := p.team.habits.note(otherDialect, p.id, s.now); found != nil {
			found.clue(s.now, "%s's %s was refused", phrase.Player(p.id), phrase.Quote(e.Text))
		}
		p.did(s.now, action{verb: cmd.Verb, refused: true})
		return
	}
	s.repeated(p, action{verb: cmd.Verb, object: cmd.Object, refused: true}, e.Text)
}

// understood returns how many moves and Looks the player has made.
func (p *player) understood() int32 { return p.total.tried[wire.Forward] + p.total.tried[wire.Look] }

// repeated takes a refused command, and counts how often in a row it was refused.
func (s *Study) repeated(p *player, a action, text string) {
	const often = 20
	p.did(s.now, a)
	i := slices.IndexFunc(p.refusals[:], func(r repetition) bool { return r.count > 0 && r.action == a })
	if i < 0 {
		// The command that was refused least often makes room.
		least := slices.MinFunc(p.refusals[:], func(a, b repetition) int { return a.count - b.count })
		i = slices.Index(p.refusals[:], least)
		p.refusals[i] = repetition{action: a, since: s.now}
	}
	r := &p.refusals[i]
	if r.count++; r.count < often {
		return
	}
	h := &p.team.habits
	if r.count == often {
		h[repeatsRefused].count += often - 1
	}
	if found := h.note(repeatsRefused, p.id, r.since); found != nil {
		found.clue(r.since, "%s's %s was refused for the first of many times in a row%s", phrase.Player(p.id), phrase.Quote(text), on(p.at))
	}
}

// judgeNeverCalls looks for a team that had what a ritual needs for long, and never tried.
func (s *Study) judgeNeverCalls(h *habits, t *team, waited *[causes]int64) {
	// A team that a rival beats early may only have been preparing.
	long := choose[int64](s.winner == "", 1500, 3000)
	if t.sent[wire.Incantation] > 0 || t.rises > 0 || waited[stonesNotSet]+waited[notCalled] < long || h[otherDialect].count > 0 {
		return
	}
	i := slices.IndexFunc(t.stretches, func(st stretch) bool { return st.cause == stonesNotSet || st.cause == notCalled })
	for _, p := range slices.Concat(t.living, t.gone) {
		if i >= 0 && p.talk.commands > 0 || i >= 0 && p.talk.conn == 0 {
			h.note(neverCalls, p.id, t.stretches[i].from)
		}
	}
	h[neverCalls].count = min(1, h[neverCalls].count)
}

// list returns the habits that were found.
func (h *habits) list(t *team) (found []inspect.Habit) {
	for _, p := range slices.Concat(t.gone, t.living) {
		if f := &h[hoarding]; p.peak.happened() && len(f.clues) < maxEvidence-1 {
			f.clue(p.peak.moment, "%s carried %d %s", phrase.Player(p.id), p.peak.count, p.peak.of)
		}
	}
	for kind, f := range h {
		if f.count == 0 {
			continue
		}
		slices.Sort(f.players)
		words, who := habitWords[kind], phrase.Players(f.players)
		switch {
		case len(f.players) == 0:
			who = "a client"
		case len(f.players) > 1:
			words.text = strings.Replace(words.text, "was let in", "were let in", 1)
		}
		if habit(kind) == repeatsRefused {
			words.text += fmt.Sprintf(" (%s in all)", count(f.count, "time"))
		}
		found = append(found, inspect.Habit{
			Kind: words.id, Team: t.name, Players: f.players, Time: f.first.time, Step: f.first.step(), Count: f.count,
			Text: who + " " + words.text, Clues: f.sorted(), Advice: words.advice,
		})
	}
	return found
}
