package check

import (
	"fmt"
	"strings"

	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

var (
	requestIgnored  = breaks(ruleGUIAnswers, "a request is not answered")
	requestRefused  = breaks(ruleGUIAnswers, "a request is refused, though written as the protocol shows it")
	otherSubjectIn  = breaks(ruleGUIAnswers, "a request is answered about another player or tile")
	badIgnored      = breaks(ruleGUIAnswers, "a bad request is not answered")
	wrongComplaint  = breaks(ruleGUIAnswers, "a bad request is refused with the wrong word")
	badServed       = breaks(ruleGUIAnswers, "a request with a bad parameter is answered")
	wordsReadAsZero = shares(bugGUINumbers, ruleGUIAnswers, "a parameter that is no number is read as 0")
	sstGetsSgt      = shares(bugSstReply, ruleGUIAnswers, "sst is answered with sgt")
	sstOtherSpeed   = breaks(ruleGUIAnswers, "sst sets another speed than it was given")
	sgtFalse        = breaks(ruleGUIAnswers, "sgt is not the server's speed")
	mapIncomplete   = breaks(ruleGUIAnswers, "mct does not list every tile")
	requestMangled  = breaks(ruleLineFraming, "a request that arrives in pieces, or with others, is lost or refused")
	unlikeReference = breaks(ruleGUIRequests, "a request that the protocol leaves open is answered in another way")

	requestTrials = map[wire.Tag]trial{
		wire.Msz: decides(ruleGUIAnswers, "msz"), wire.Bct: decides(ruleGUIAnswers, `bct for a tile such as "bct 1 2"`),
		wire.Mct: decides(ruleGUIAnswers, "mct"), wire.Tna: decides(ruleGUIAnswers, "tna"), wire.Ppo: decides(ruleGUIAnswers, "ppo"),
		wire.Plv: decides(ruleGUIAnswers, "plv"), wire.Pin: decides(ruleGUIAnswers, "pin"), wire.Sgt: decides(ruleGUIAnswers, "sgt"),
		wire.Sst: decides(ruleGUIAnswers, "sst"), wire.Suc: decides(ruleGUIAnswers, "an unknown request"),
		wire.Sbp: decides(ruleGUIAnswers, "a bad parameter"),
	}
)

// A life says when the GUIs were told that a player came and went.
type life struct{ born, died micros }

// follow notes what later requests are judged by.
func (ss *screens) follow(s *screen, e *traffic.Event) {
	switch sign := e.Sign; {
	case sign.Broken && sign.Tag == wire.Bct:
		s.mct = nil
	case sign.Broken:
	case sign.Tag == wire.Bct && s.tiles != nil && ss.style.Size.Contains(sign.At):
		s.tiles[ss.style.Size.Index(sign.At)], s.lastBct = e.Line.Index, ss.now
	case sign.Tag == wire.Pnw && e.Leading:
		if len(ss.lives) >= maxPlayers {
			clear(ss.lives)
		}
		ss.lives[sign.Player] = life{ss.now, traffic.Forever}
	case sign.Tag == wire.Pdi:
		if l, known := ss.lives[sign.Player]; known {
			ss.lives[sign.Player] = life{l.born, min(l.died, ss.now)}
		}
	}
}

func (ss *screens) requested(s *screen, q *traffic.Request) {
	const mostGUIs = 16
	if q.Due != wire.Mct || ss.style.Size.Area() == 0 || s.tiles == nil && len(ss.byConn) > mostGUIs {
		return
	}
	if s.tiles == nil {
		s.tiles = make([]int64, ss.style.Size.Area())
	}
	if ss.endMap(s); s.mct == nil {
		s.mct = q
	}
}

// endMap judges whether every tile has been listed since the oldest open mct. Lines about
// refills may come among those of the list, so it does not ask for one unbroken run.
func (ss *screens) endMap(s *screen) {
	if s.mct == nil {
		return
	}
	listed := 0
	for _, index := range s.tiles {
		listed += count(index > s.mct.Line.Index)
	}
	switch {
	case listed == len(s.tiles):
		ss.earn(requestTrials[wire.Mct])
	case ss.now < max(s.lastBct, s.mct.Line.At)+ss.patience:
		return
	case listed > 0 && s.mct.Got == wire.Bct:
		ss.fail(mapIncomplete, s.mct.Line, fmt.Sprintf("%d different tiles", len(s.tiles)), fmt.Sprint(listed), s.mct.Answer)
	}
	s.mct = nil
}

// due says what a request should get. Strict means that the specification says so, and not
// just the reference server. It returns NoTag if any answer will do.
func (ss *screens) due(q *traffic.Request) (tag wire.Tag, strict bool) {
	const referenceMaxSpeed, improbable = 10_000, 999
	text := q.Line.Text
	words := len(strings.Fields(text))
	switch {
	case len(wire.Trim([]byte(text))) != len(text) && words > 0, len(text) > maxQuoted:
		return wire.NoTag, false
	case q.Tag == wire.NoTag:
		return wire.Suc, words > 0
	case !q.Exact:
		return wire.Sbp, words == len(strings.Fields(requestLayouts[q.Tag]))
	case q.Tag == wire.Bct && ss.style.Size.Area() == 0, q.Tag == wire.Sst && ss.style.Flags.LockSpeed:
		return wire.NoTag, false
	case q.Tag == wire.Sst && q.Number > referenceMaxSpeed:
		return wire.Sbp, false
	case q.Tag != wire.Ppo && q.Tag != wire.Plv && q.Tag != wire.Pin:
		return q.Due, true
	}
	end := ss.now
	if q.Answer != nil {
		end = q.Answer.At
	}
	switch l, known := ss.lives[q.Player]; {
	case !known && (q.Player < 0 || q.Player >= improbable && q.Got != q.Tag):
		return wire.Sbp, !q.Bare
	case known && l.died < q.Line.At:
		return wire.Sbp, false
	case !known || l.born > q.Line.At || l.died <= end+ss.lag || end >= ss.over:
		return wire.NoTag, false
	}
	return q.Tag, !q.Bare
}

var requestLayouts = [wire.Tags]string{
	wire.Msz: "msz", wire.Bct: "bct X Y", wire.Mct: "mct", wire.Tna: "tna", wire.Ppo: "ppo #n", wire.Plv: "plv #n", wire.Pin: "pin #n",
	wire.Sgt: "sgt", wire.Sst: "sst T",
}

// resolved judges the kind of an answer. What it says about the world is judged with the world.
func (ss *screens) resolved(c *traffic.Conn, q *traffic.Request) {
	due, strict := ss.due(q)
	if due == wire.NoTag || q.Doubtful || c.Deaf {
		return
	}
	answer := q.Answer
	if answer == nil && q.Instead != nil && q.Instead.At < q.Line.At+ss.lag {
		answer = q.Instead
	}
	f, wrong := ss.wrongAnswer(q, due, answer)
	switch {
	case answer == nil && !q.Overtaken && (!ss.style.Timed || ss.spoke < q.Line.At+ss.patience || ss.everCued(cuePause)):
	case !wrong && !strict:
		ss.pass(ruleGUIRequests)
	case !wrong && due != wire.Mct && (due != wire.Bct || q.At.X != q.At.Y):
		ss.earn(requestTrials[due])
	case !wrong:
	case !strict:
		ss.fail(unlikeReference, q.Line, quoted(layouts[due]), answerFound(q, answer), answer)
	case (q.Split || (q.Merged || q.Gap <= ss.style.Jitter) && !ss.known(runsMerged) && answer == nil) && due == q.Tag:
		ss.fail(requestMangled, q.Line, quoted(layouts[due]), answerFound(q, answer), answer)
	case answer == nil:
		ss.fail(f, q.Line, quoted(layouts[due]), answerFound(q, answer))
	default:
		ss.fail(f, answer, quoted(layouts[due]), "", q.Line)
	}
}

func answerFound(q *traffic.Request, answer *traffic.Line) string {
	if answer == nil {
		return "no answer to " + quoted(q.Line.Text)
	}
	return quoted(answer.Text)
}

func (ss *screens) wrongAnswer(q *traffic.Request, due wire.Tag, answer *traffic.Line) (f fault, wrong bool) {
	bad := due == wire.Suc || due == wire.Sbp
	switch {
	case answer == nil && bad:
		return badIgnored, true
	case answer == nil:
		return requestIgnored, true
	case bad && q.Refusal():
		return wrongComplaint, q.Got != due
	case bad && !q.Exact && readAsZero(q, answer):
		return wordsReadAsZero, true
	case bad:
		return badServed, true
	case q.Refusal():
		return requestRefused, true
	case q.Tag == wire.Sst && (q.Answer == nil || q.Value != q.Number):
		return sstOtherSpeed, len(ss.byConn) == 1
	case q.Answer == nil:
		return otherSubjectIn, true
	case q.Tag == wire.Sst:
		return sstGetsSgt, q.Got == wire.Sgt
	}
	return sgtFalse, q.Tag == wire.Sgt && q.Value < 1
}

// readAsZero reports whether the answer has a 0 for each word of the request that is no number.
func readAsZero(q *traffic.Request, answer *traffic.Line) bool {
	asked, told := strings.Fields(q.Line.Text), strings.Fields(answer.Text)
	for i := 1; i < len(asked); i++ {
		if i >= len(told) || told[i] != asked[i] && strings.TrimPrefix(told[i], "#") != "0" {
			return false
		}
	}
	return true
}
