package diagnose

import (
	"math"

	"example.com/rewind/internal/games/zappy/phrase"
	"example.com/rewind/internal/games/zappy/wire"
)

// shift finds a client that sends one command for each line that it reads, and so gets
// ahead of its replies for good when a line is a notice.
type shift struct {
	batches bool // It sends several commands at once on purpose.
	credit  int  // The lines that it may still answer with a command.
	replied bool // The latest line answered a command.
	ahead   int  // The commands in a row that it sent while another was waiting,
	onReply int  // and those of them that followed a reply.
	notice  line // The notice that began this.
	began   moment
	command wire.Verb // The one that was waiting then.
}

func (h *shift) told(l *line, answers bool) {
	if l.kind != wire.ReplyUnderway || !answers {
		h.credit, h.replied = h.credit+1, answers
	}
}

func (h *shift) sent(t *talk, now moment) {
	const mostLines = 3 // That a client can have left unread by chance.
	if len(t.queue) == 0 && !t.calling {
		if h.ahead >= longShift {
			t.player.team.habits.judgeShift(t.player)
		}
		h.ahead, h.onReply, h.credit = 0, 0, 0
		if t.notice.after(t.sent) && t.commands > 0 {
			h.credit = 1
		}
		return
	}
	if h.credit = min(h.credit, mostLines) - 1; h.credit < 0 || t.notice.kind == wire.ReplyNumber {
		h.batches = true
	}
	if h.ahead++; h.ahead == 1 {
		h.notice, h.began, h.command = t.notice, now, wire.Incantation
		if len(t.queue) > 0 {
			h.command = t.queue[0].verb
		}
	} else if h.replied {
		h.onReply++
	}
}

// longShift is so many commands that it is a habit even if the client recovers.
const longShift = 40

func (h *habits) judgeShift(p *player) {
	sh := &p.talk.shift
	if sh.batches || sh.ahead < 5 || sh.onReply < 3 {
		return
	}
	if found := h.note(repliesShifted, p.id, sh.began); found != nil {
		found.clue(sh.notice.moment, "%s was told %s, which answers none of its commands", phrase.Player(p.id), phrase.Quote(sh.notice.String()))
		found.clue(sh.began, "%s stopped waiting for the answer to %s, and stayed ahead of its answers from then on",
			phrase.Player(p.id), phrase.Quote(sh.command.String()))
	}
}

// sight follows where a player walks after its latest Looks. It needs no map.
type sight struct {
	looks [2]look // The latest first.
	// The player's pose, from where it started.
	x, y   int
	facing wire.Facing
	walked bool // It has moved since its last Look or Take.
}

type look struct {
	moment
	text   []byte
	x, y   int
	facing wire.Facing
}

func (s *sight) lose() { s.looks[0].moment, s.looks[1].moment = moment{}, moment{} }

func (s *sight) answered(p *player, l *line, text []byte) {
	const longest = 4096
	if !s.facing.Valid() {
		s.facing = wire.North
	}
	switch verb := l.to.verb; {
	case l.kind == wire.ReplyLook && len(text) > longest:
		s.lose()
	case l.kind == wire.ReplyLook:
		last := &s.looks[0]
		if last.x != s.x || last.y != s.y || last.facing != s.facing {
			s.looks[0], s.looks[1] = s.looks[1], s.looks[0]
		}
		*last, s.walked = look{l.moment, append(last.text[:0], text...), s.x, s.y, s.facing}, false
	case verb == wire.Take:
		if s.walked && l.kind == wire.ReplyKO && s.looks[0].happened() {
			s.missed(p, l)
		}
		s.walked = false
	case l.kind != wire.ReplyOK:
	case verb == wire.Forward:
		dx, dy := s.facing.Vector()
		s.x, s.y, s.walked = s.x+dx, s.y+dy, true
	case verb == wire.Right:
		s.facing = s.facing.Right()
	case verb == wire.Left:
		s.facing = s.facing.Left()
	}
}

// A misreading is a way to get the wrong tile from a Look.
type misreading uint8

const (
	mirrored misreading = iota
	oneFurther
	oneBefore
	olderLook
	misreadings
)

var misreadingWords = [misreadings]string{
	mirrored:   "the mirror image of that tile",
	oneFurther: "the tile after it in the list",
	oneBefore:  "the tile before it in the list",
	olderLook:  "where that tile would be if it had not moved or turned since that Look",
}

// An aim weighs the ways in which a team's vain walks to one resource can be explained.
type aim struct {
	// evidence is the logarithm of the odds for each misreading, against a player who
	// takes blindly and hits by chance.
	evidence [misreadings]float64
	hits     [misreadings]int
}

// lookIndex is the inverse of [wire.ConeOffset], or -1 for a tile that no Look shows.
func lookIndex(ahead, right int) int {
	if ahead < 0 || ahead > wire.MaxLevel+1 || right < -ahead || right > ahead {
		return -1
	}
	return ahead*ahead + ahead + right
}

// missed takes a Take that was refused after a walk.
func (s *sight) missed(p *player, l *line) {
	const (
		faithful = 0.8 // How often a client with the bug misses in just that way.
		certain  = 5.5 // The evidence that makes a habit: odds of about 250 to 1.
	)
	r, last := l.to.object, &s.looks[0]
	var room [2][16]wire.Sight
	sights, _ := wire.ParseLook(room[0][:0], last.text)
	shows := func(sights []wire.Sight, i int) bool { return i >= 0 && i < len(sights) && sights[i].Stock[r] > 0 }
	ahead, right := last.facing.Relative(s.x-last.x, s.y-last.y)
	index := lookIndex(ahead, right)
	if shows(sights, index) {
		return // Somebody else was quicker.
	}
	var older []wire.Sight
	if s.looks[1].happened() {
		older, _ = wire.ParseLook(room[1][:0], s.looks[1].text)
	}
	sources := [misreadings]int{mirrored: lookIndex(ahead, -right), oneFurther: index - 1, oneBefore: index + 1, olderLook: index}
	chance := 1 - math.Exp(-float64(r.Density())/100)
	a := &p.team.aims[r]
	for m := range misreadings {
		source, seen := choose(m == olderLook, &s.looks[1], last), choose(m == olderLook, older, sights)
		if index < 0 || !shows(seen, sources[m]) {
			// Evidence against is bounded, since a client may take blindly in one state and aim in another.
			a.evidence[m] = max(-certain, a.evidence[m]+math.Log((1-faithful)/(1-chance)))
			a.hits[m] = max(0, a.hits[m]-1)
			continue
		}
		a.evidence[m], a.hits[m] = a.evidence[m]+math.Log(faithful/chance), a.hits[m]+1
		if a.evidence[m] < certain || a.hits[m] < 3 {
			continue
		}
		if found := p.team.habits.note(lookMisread, p.id, source.moment); found != nil {
			found.clue(source.moment, "%s's Look showed %s on tile %d of its list", phrase.Player(p.id), r, sources[m])
			found.clue(l.moment, "%s's %s was refused on tile %d, which is %s",
				phrase.Player(p.id), phrase.Quote("Take "+r.String()), index, misreadingWords[m])
		}
		return
	}
}
