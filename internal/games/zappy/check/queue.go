package check

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

var (
	neverAnswered = breaks(ruleReplyFormat, "a command is never answered")
	wrongForm     = breaks(ruleReplyFormat, "a command gets an answer of the wrong form")
	cannotFail    = breaks(ruleReplyFormat, "a command that cannot fail is refused")
	strayReply    = breaks(ruleReplyFormat, "a player is sent a line that answers nothing")
	refusedTwice  = breaks(ruleReplyFormat, "a refused Incantation gets a second answer")
	misspelled    = breaks(ruleReplyFormat, "a reply is misspelled")
	nulInReply    = breaks(ruleReplyFormat, "the lines to a player come with NUL bytes")
	returnInReply = breaks(ruleReplyFormat, "a line ends in a carriage return")
	noNewline     = breaks(ruleReplyFormat, "a line has no newline")
	longLineTwice = shares(bugLongLine, ruleReplyFormat, "a line of over 4,096 bytes gets two answers")

	outOfTurn    = breaks(ruleQueueOrder, "a command is answered before one that was sent earlier")
	droppedEarly = breaks(ruleQueueLimit, "a command is dropped or refused though fewer than ten are waiting")

	badAccepted   = breaks(ruleUnknownCommand, "a bad command is not refused")
	badUnanswered = breaks(ruleUnknownCommand, "a bad command is never answered")
	nulUnanswered = breaks(ruleUnknownCommand, "a line with a NUL byte is not answered")
	nulJoinsLines = breaks(ruleUnknownCommand, "a line with a NUL byte and the line after it get one answer together")
	nulSilences   = shares(bugNul, ruleUnknownCommand, "a player that sent a NUL byte is never answered again")

	mergedLost  = breaks(ruleLineFraming, "commands that arrive together are lost or refused")
	splitLost   = breaks(ruleLineFraming, "a command that arrives in pieces is lost or refused")
	pieceTaken  = breaks(ruleLineFraming, "a piece of a line is answered as if it were a command")
	forkRefused = breaks(ruleForkEgg, "Fork is refused")

	broadcastRefused = breaks(ruleBroadcastDelivery, "a broadcast is refused")
	wordsRefused     = shares(bugBroadcastSpaces, ruleBroadcastDelivery, "a broadcast of several words is refused")

	emptyUnanswered = breaks(ruleUnknownCost, "an empty line is not answered")
	badBeforeTurn   = differs(ruleUnknownCost, anyErrorCost, "a bad command is refused before its turn")
	callBeforeTurn  = differs(ruleRitualRefusal, anyEffectTime, "an Incantation is refused before its turn")
	extraIgnored    = differs(ruleBadArguments, anyErrorCost, "extra words after a command are ignored")
	blanksRefused   = breaks(ruleLineWords, "extra blanks get a command refused")

	triedOK           = decides(ruleReplyFormat, "a command that is answered ok")
	triedList         = decides(ruleReplyFormat, "a command that is answered with a list")
	triedOneRefusal   = decides(ruleReplyFormat, "a refused Incantation, with 300 more time units of play after it")
	triedQueued       = decides(ruleQueueOrder, "a command that waits behind a slower one")
	triedUnknownWord  = decides(ruleUnknownCommand, "an unknown word")
	triedLongerVerb   = decides(ruleUnknownCommand, `a command with letters added, such as "Forwardx"`)
	triedLongerObject = decides(ruleUnknownCommand, `the same with an object, such as "Takex food"`)
	triedBadObject    = decides(ruleUnknownCommand, "an unknown object")
	triedMerged       = decides(ruleLineFraming, "several commands in one write")
	triedSplit        = decides(ruleLineFraming, "a command in several writes")

	runsMerged = newTrait()
	// runsBehind[n] means that a command ran which had n or more ahead of it.
	runsBehind = func() (traits [wire.QueueLimit]fault) {
		for i := range traits {
			traits[i] = newTrait()
		}
		return traits
	}()
)

// longLine is the length in bytes from which a server may have its own limit.
const longLine = 1000

// queues judges what becomes of each command, and the form of each line to a player.
type queues struct {
	*reading
	byConn   map[game.Conn]*queue
	failedAt micros // When a GUI was last told that a ritual may have failed.
}

type queue struct {
	last     traffic.Command // The latest to be answered.
	answer   *traffic.Line
	refusal  *traffic.Line // Of an Incantation, while a second answer may still come.
	piece    *traffic.Line // A ko that may answer a part of a line that is not whole yet.
	garbled  bool          // A line was lost, so the server may join it to the next.
	rose     micros        // When the player was last told a new level.
	overflow *overflow
}

func newQueues(r *reading) *queues {
	return &queues{reading: r, byConn: map[game.Conn]*queue{}, failedAt: -traffic.Forever}
}

func (qs *queues) hear(e *traffic.Event) {
	if e.Kind == traffic.Announced && e.Sign.Tag == wire.Pie && qs.style.Succeeded(string(e.Sign.Text)) != traffic.Yes {
		qs.failedAt = qs.now
	}
	if e.Conn == nil || e.Conn.Role != game.Playing {
		return
	}
	q := qs.byConn[e.Conn.ID]
	if q == nil {
		q = &queue{rose: -traffic.Forever}
		qs.byConn[e.Conn.ID] = q
	}
	switch qs.watchOverflow(q, e); e.Kind {
	case traffic.Answered:
		qs.spelling(e)
		if e.Doubt != traffic.Adrift {
			qs.answered(q, e)
		}
		q.last, q.answer = *e.Command, e.Line
	case traffic.Ignored:
		if e.Doubt != traffic.Adrift {
			qs.lost(e.Conn, e.Command, true)
		}
		q.garbled = strings.ContainsRune(e.Command.Text, 0)
	case traffic.Stray:
		qs.stray(q, e)
	case traffic.Told, traffic.Began, traffic.Ended:
		if e.Command == nil {
			qs.spelling(e)
		}
		if e.Reply.Kind == wire.ReplyLevel {
			q.rose, q.answer = qs.now, e.Line
		}
	case traffic.Scrap:
		if e.Line.Kind == game.ReplyPartial && e.Padded && len(e.Text) == 0 {
			qs.spelling(e)
		} else if e.Line.Kind == game.ReplyPartial && wire.ParseReply(e.Text).Kind == wire.ReplyDead {
			qs.fail(noNewline, e.Line, "a newline", "")
		}
	case traffic.Closed:
		qs.noPiece(q)
		delete(qs.byConn, e.Conn.ID)
	default:
	}
}

func (qs *queues) finish() {
	for _, c := range qs.reader.Conns() {
		if q := qs.byConn[c.ID]; q != nil {
			qs.noPiece(q)
			qs.endOverflow(q)
		}
	}
}

// spelling judges the bytes of a line, whatever it means.
func (qs *queues) spelling(e *traffic.Event) {
	switch {
	case e.Padded:
		qs.fail(nulInReply, e.Line, "the text and a newline", "")
	case strings.HasSuffix(e.Line.Text, "\r") && e.Reply.Kind != wire.ReplyMessage:
		qs.fail(returnInReply, e.Line, "a newline alone", "")
	case e.Garbled && e.Reply.Kind != wire.ReplyLook && e.Reply.Kind != wire.ReplyInventory:
		qs.fail(misspelled, e.Line, spellings[e.Reply.Kind], "")
	}
}

var spellings = map[wire.ReplyKind]string{
	wire.ReplyOK: `"ok"`, wire.ReplyKO: `"ko"`, wire.ReplyDead: `"dead"`, wire.ReplyMessage: `"message K, text"`, wire.ReplyEject: `"eject: K"`,
	wire.ReplyUnderway: `"Elevation underway"`, wire.ReplyLevel: `"Current level: K"`, wire.ReplyWelcome: `"WELCOME"`,
}

func answerText(cmd *traffic.Command) string {
	switch {
	case !cmd.Runnable():
		return `"ko"`
	case cmd.Verb == wire.Look:
		return "a list of tiles"
	case cmd.Verb == wire.Inventory:
		return "a list of counts"
	case cmd.Verb == wire.ConnectNbr:
		return "a number"
	case cmd.Verb == wire.Incantation:
		return `"Elevation underway" or "ko"`
	case cmd.Fallible():
		return `"ok" or "ko"`
	}
	return `"ok"`
}

func (qs *queues) answered(q *queue, e *traffic.Event) {
	cmd, piece, garbled := e.Command, q.piece, q.garbled
	if e.Reply.Kind != wire.ReplyKO || cmd.MayFail() {
		qs.noPiece(q)
	}
	q.piece, q.garbled = nil, false
	if q.refusal != nil && qs.now-q.refusal.At > qs.usual(wire.RitualUnits+20, q.refusal.At, qs.now) {
		qs.earn(triedOneRefusal)
		q.refusal = nil
	}
	switch form := e.Reply.Kind; {
	case form == wire.ReplyKO && garbled: // The server read the two lines as one.
	case form == wire.ReplyKO && cmd.Plain() && (piece != nil || cmd.Split) && !cmd.MayFail():
		qs.fail(splitLost, e.Line, answerText(cmd), "", cmd.Line, piece)
	case form == wire.ReplyKO:
		qs.refused(q, e)
	case !cmd.Runnable():
		qs.fail(badAccepted, e.Line, `"ko"`, "", cmd.Line)
	case e.OutOfTurn:
		qs.fail(outOfTurn, e.Line, "the answers in the order of the commands", "", cmd.Line)
	case form == wire.ReplyLevel:
		qs.fail(callerUntold, e.Line, `"Elevation underway" first`, "", cmd.Line)
	case !cmd.Fits(form) && form == wire.ReplyLook && cmd.Verb == wire.Inventory:
		qs.fail(inventoryUnreadable, e.Line, answerText(cmd), "", cmd.Line)
	case !cmd.Fits(form) && form == wire.ReplyInventory && cmd.Verb == wire.Look:
		qs.fail(lookUnreadable, e.Line, answerText(cmd), "", cmd.Line)
	case !cmd.Fits(form):
		qs.fail(wrongForm, e.Line, answerText(cmd), "", cmd.Line)
	case cmd.Flaw == wire.ExtraWord:
		qs.fail(extraIgnored, e.Line, `"ko"`, "", cmd.Line)
	case strings.HasSuffix(cmd.Text, "\r") && cmd.Verb != wire.Broadcast:
		qs.fail(returnIsIgnored, e.Line, `"ko"`, "", cmd.Line)
	default:
		qs.obeyed(q, e)
	}
}

func (qs *queues) obeyed(q *queue, e *traffic.Event) {
	cmd := e.Command
	switch e.Reply.Kind {
	case wire.ReplyOK:
		qs.earn(triedOK)
	case wire.ReplyLook, wire.ReplyInventory:
		qs.earn(triedList)
	default:
		qs.pass(ruleReplyFormat)
	}
	if cmd.Odd && cmd.Verb != wire.Broadcast {
		qs.pass(ruleLineWords)
	}
	if cmd.Ahead > 0 && q.last.Cost() > cmd.Cost() {
		qs.earn(triedQueued)
	}
	for _, trait := range runsBehind[:min(cmd.Ahead+1, wire.QueueLimit)] {
		if q.last.Serial == cmd.Serial-1 || cmd.Ahead == 0 { // Otherwise the commands ahead were lost.
			qs.learn(trait)
		}
	}
	// In a journal every line of one instant has the same time, however it travelled.
	if cmd.Merged && qs.header.Capture && qs.style.Timed && q.last.Serial == cmd.Serial-1 {
		qs.earn(triedMerged)
		qs.learn(runsMerged)
	}
	if cmd.Split && e.Doubt == traffic.Sure {
		qs.earn(triedSplit)
	}
}

func (qs *queues) refused(q *queue, e *traffic.Event) {
	switch cmd := e.Command; {
	case cmd.Flaw != wire.NoFlaw:
		if qs.badRefused(cmd); cmd.Verb == wire.NoVerb {
			qs.expect(!e.OutOfTurn, badBeforeTurn, e.Line, "the earlier answers first", cmd.Line)
		}
	case cmd.Foreign:
	case strings.HasSuffix(cmd.Text, "\r"):
		qs.pass(ruleLineCR)
	case cmd.Odd && !cmd.Fallible() && cmd.Verb != wire.Broadcast:
		qs.fail(blanksRefused, e.Line, answerText(cmd), "", cmd.Line)
	case cmd.Ahead >= wire.QueueLimit, len(cmd.Text) > longLine:
	case e.OutOfTurn && cmd.Verb == wire.Incantation:
		qs.fail(callBeforeTurn, e.Line, "the earlier answers first", "", cmd.Line)
	case e.OutOfTurn && cmd.Plain() && cmd.Fallible() && cmd.Ahead < wire.QueueLimit-1:
		qs.fail(outOfTurn, e.Line, "the answers in the order of the commands", "", cmd.Line)
	case cmd.MayFail():
		if qs.pass(ruleReplyFormat); cmd.Verb == wire.Incantation && q.refusal == nil {
			q.refusal = e.Line
		}
	default:
		qs.wronglyRefused(e)
	}
}

func (qs *queues) badRefused(cmd *traffic.Command) {
	word, object, _ := strings.Cut(cmd.Text, " ")
	longer := func(verbs ...wire.Verb) bool {
		return slices.ContainsFunc(verbs, func(v wire.Verb) bool { return strings.HasPrefix(word, v.String()) })
	}
	_, isObject := wire.ParseResource(object)
	switch {
	case cmd.Flaw == wire.UnknownObject:
		qs.earn(triedBadObject)
	case cmd.Flaw != wire.UnknownWord:
		qs.pass(ruleUnknownCommand)
	case isObject && longer(wire.Take, wire.Set):
		qs.earn(triedLongerObject)
	case object == "" && longer(wire.Forward, wire.Right, wire.Left, wire.Look, wire.Inventory, wire.Fork, wire.ConnectNbr):
		qs.earn(triedLongerVerb)
	default:
		qs.earn(triedUnknownWord)
	}
}

func (qs *queues) wronglyRefused(e *traffic.Event) {
	cmd, f := e.Command, cannotFail
	_, text := wire.ParseCommand([]byte(cmd.Text))
	switch cause, explained := qs.crowding(e.Conn, cmd); {
	case cmd.Verb == wire.Broadcast && strings.ContainsAny(string(text), " \t\"") && !qs.known(broadcastRefused):
		f = wordsRefused
	case explained && cause == nil:
		return
	case explained:
		f = *cause
	case cmd.Verb == wire.Broadcast:
		f = broadcastRefused
	case cmd.Verb == wire.Fork:
		f = forkRefused
	}
	qs.fail(f, e.Line, answerText(cmd), "", cmd.Line)
}

// crowding reports whether the commands around one explain why it did not run. If so, it
// returns the fault, or nil if the log cannot tell which of two it is.
func (r *reading) crowding(c *traffic.Conn, cmd *traffic.Command) (cause *fault, explained bool) {
	gap, merged := cmd.Gap, cmd.Merged
	if i := slices.IndexFunc(c.Commands, func(next traffic.Command) bool { return next.Serial == cmd.Serial+1 }); i >= 0 {
		gap, merged = min(gap, c.Commands[i].Gap), merged || c.Commands[i].Merged
	}
	// Lines that are sent closer together than the machine's jitter may arrive in one read.
	together := (merged || gap <= max(r.style.Jitter, r.slack)) && !r.known(runsMerged)
	deeper := cmd.Ahead > 0 && cmd.Ahead < wire.QueueLimit && !r.known(runsBehind[cmd.Ahead])
	switch {
	case together && (merged || !deeper || cmd.Ahead == 1 || r.known(mergedLost)):
		return &mergedLost, true
	case together:
		const reason = "Some commands were lost. They were sent so close together that the cause may be a short queue, or lines that arrived in one read."
		r.doubt(ruleQueueLimit, reason)
		r.doubt(ruleLineFraming, reason)
		return nil, true
	case deeper && cmd.Runnable():
		return &droppedEarly, true
	}
	return nil, false
}

// lost judges a command that got no answer. Overtaken says whether a later one got its own.
func (r *reading) lost(c *traffic.Conn, cmd *traffic.Command, overtaken bool) {
	f, found := neverAnswered, "no answer to "+quoted(cmd.Line.Text)
	switch nul := strings.ContainsRune(cmd.Text, 0); {
	case cmd.Ahead >= wire.QueueLimit || c.Deaf:
		return
	case cmd.AfterNUL && c.Heard > cmd.Heard:
		f = nulJoinsLines
	case nul && overtaken:
		f = nulUnanswered
	case nul:
		f = nulSilences
	case cmd.Flaw == wire.EmptyLine:
		f = emptyUnanswered
	case cmd.Split && cmd.Plain():
		f = splitLost
	case len(cmd.Text) > longLine:
		return
	default:
		cause, explained := r.crowding(c, cmd)
		if explained && cause == nil {
			return
		} else if explained {
			f, found = *cause, fmt.Sprintf("%s, with %d ahead of it", found, cmd.Ahead)
		} else if !cmd.Runnable() {
			f = badUnanswered
		} else if cmd.Verb == wire.Incantation && r.follows(f, callerUntold) {
			return
		}
	}
	r.fail(f, cmd.Line, answerText(cmd), found)
}

func (qs *queues) stray(q *queue, e *traffic.Event) {
	ko := e.Reply.Kind == wire.ReplyKO
	switch {
	case e.Doubt == traffic.Adrift, qs.cued(qs.now, qs.now, cueTell), qs.now >= qs.over-qs.lag:
	case e.Conn.NextSplit:
		qs.fail(pieceTaken, e.Line, "nothing before the newline", "")
	case q.last.Split:
		qs.fail(pieceTaken, e.Line, "one answer", "", q.last.Line, q.answer)
	case ko && len(q.last.Text) > 4096:
		qs.fail(longLineTwice, e.Line, "one answer", "", q.last.Line, q.answer)
	case ko && q.refusal != nil:
		qs.fail(refusedTwice, e.Line, "nothing more", "", q.refusal)
		q.refusal = nil
	case ko && qs.now-q.rose < qs.lag:
		qs.fail(succeedsAndFails, e.Line, `nothing after "Current level"`, "", q.answer)
	case ko && qs.now-qs.failedAt < qs.lag, ko && qs.known(membersUntold):
		// A member that was never told of a ritual's start may hear of its failure.
	case ko && e.Conn.Said == e.Conn.Turn.Next && qs.header.Capture && q.piece == nil:
		// A log shows a line only when it is whole, so this may answer the first piece of the next one.
		q.piece = e.Line
	default:
		qs.fail(strayReply, e.Line, "nothing", "", q.last.Line, q.answer)
	}
}

// noPiece judges a ko that has turned out not to answer a piece of the next line.
func (qs *queues) noPiece(q *queue) {
	if q.piece != nil {
		qs.fail(strayReply, q.piece, "nothing", "", q.last.Line, q.answer)
		q.piece = nil
	}
}
