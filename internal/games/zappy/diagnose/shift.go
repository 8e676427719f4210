package diagnose

import (
	"example.com/rewind/internal/games/zappy/phrase"
	"example.com/rewind/internal/games/zappy/wire"
)

// shift finds a client that waits for each answer until it takes a notice for one. From
// then on it still sends one command for each line that it reads, but too early.
type shift struct {
	batches bool // It sends several commands at once on purpose.
	patient int  // The commands in a row that it sent with none waiting.
	// What it was told since its last command.
	lines    int
	answered wire.Verb
	// The latest notice, and how many commands it had sent by then. A ritual's or an
	// Eject's notice is rarer than a broadcast, and so more likely to be the one.
	notice   line
	noticeAt int64

	began   moment
	cause   line
	waiting wire.Verb // The command whose answer it did not wait for.
	since   int       // The commands since then,
	early   int       // those of them that followed a line while another was waiting,
	onReply int       // and those of these that followed the answer to another kind of command.
}

func (h *shift) told(t *talk, l *line, answers bool) {
	h.lines++
	switch {
	case answers:
		h.answered = l.to.verb
	case h.batches || h.began.happened() || t.commands == 0:
	case l.kind != wire.ReplyMessage || h.notice.kind == wire.ReplyMessage || t.commands > h.noticeAt+1:
		h.notice, h.noticeAt = *l, t.commands
	}
}

func (h *shift) sent(t *talk, verb wire.Verb, now moment) {
	const recovered = 8 // So many patient commands end a shift that was shorter than that.
	lines, answered := h.lines, h.answered
	h.lines, h.answered = 0, wire.NoVerb
	if len(t.queue) == 0 && !t.calling {
		// A client that thinks slowly seems patient even while it is shifted.
		switch h.patient++; {
		case h.patient < recovered:
			h.since++
		case h.early < recovered:
			h.began = moment{}
		}
		return
	}
	h.since++
	if !h.began.happened() && !h.batches {
		if h.batches = h.patient < 2 || !h.notice.happened() || t.commands > h.noticeAt+1; h.batches {
			return
		}
		h.began, h.cause, h.waiting, h.since, h.early, h.onReply = now, h.notice, wire.Incantation, 1, 0, 0
		if len(t.queue) > 0 {
			h.waiting = t.queue[0].verb
		}
	}
	if h.patient = 0; lines > 0 {
		if h.early++; answered != wire.NoVerb && answered != verb {
			h.onReply++
		}
	}
}

func (h *habits) judgeShift(p *player) {
	sh := &p.talk.shift
	const long = 40 // So many early commands are a habit even if the client recovers.
	if !sh.began.happened() || sh.early < choose(sh.patient > 2, long, 4) || sh.onReply < 3 || 2*sh.early < sh.since || 8*sh.onReply < sh.since {
		return
	}
	if found := h.note(repliesShifted, p.id, sh.began); found != nil {
		found.clue(sh.cause.moment, "%s was told %s, which answers none of its commands", phrase.Player(p.id), phrase.Quote(sh.cause.String()))
		found.clue(sh.began, "%s did not wait for the answer to %s, and stayed ahead of its answers from then on",
			phrase.Player(p.id), phrase.Quote(sh.waiting.String()))
	}
}
