package zappy

import (
	"bytes"
	"regexp"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/logs"
)

// Recognize implements [game.Recognizer]. A line that ends in free text or in a
// list is never sure to be whole.
func (Game) Recognize(from game.Side, msg []byte) bool {
	msg = inEnglish(from, msg)
	var line wire.GUILine
	if from == game.FromClient {
		cmd, _ := wire.ParseCommand(msg)
		line.ParseRequest(msg)
		return cmd.Flaw == wire.NoFlaw && cmd.Verb != wire.Broadcast || line.Exact()
	}
	if line.Parse(msg); line.Tag != wire.NoTag {
		return line.Exact() && line.Tag != wire.Pic && line.Tag != wire.Pbc && line.Tag != wire.Smg
	}
	switch wire.ParseReply(msg).Kind {
	case wire.ReplyOther, wire.ReplyMessage, wire.ReplyNumber:
		return false
	case wire.ReplyLook, wire.ReplyInventory:
		text := wire.Trim(msg)
		return text[len(text)-1] == ']'
	default:
		return true
	}
}

// Greets implements [logs.Greeter].
func (Game) Greets(line []byte) bool {
	return wire.ParseReply(wire.AnyReply(line)).Kind == wire.ReplyWelcome
}

// inEnglish translates a line that one side sent in any dialect.
func inEnglish(from game.Side, line []byte) []byte {
	if from == game.FromClient {
		return wire.AnyCommand(line)
	}
	return wire.AnyReply(line)
}

// Resembles implements [logs.Talker].
func (g Game) Resembles(from game.Side, text []byte) bool {
	text = inEnglish(from, text)
	if from == game.FromClient {
		cmd, _ := wire.ParseCommand(text)
		return cmd.Flaw == wire.NoFlaw || string(wire.Trim(text)) == wire.Graphic || g.Recognize(from, text)
	}
	var line wire.GUILine
	if line.Parse(text); line.Tag != wire.NoTag {
		return line.Exact()
	}
	switch wire.ParseReply(text).Kind {
	case wire.ReplyLook: // Many programs put their own words in brackets.
		tiles, ok := wire.ParseLook(nil, text)
		return ok && tiles[0].Strange == 0
	case wire.ReplyInventory:
		_, ok := wire.ParseInventory(text)
		return ok
	case wire.ReplyOther:
		return false
	default:
		return true
	}
}

// Sorter implements [logs.Talker].
func (Game) Sorter() logs.Sorter { return new(sorter) }

// A sorter follows one connection whose log does not say who sent each line.
type sorter struct {
	joined   bool // The handshake is over.
	gui      bool
	typed    bool // The log shows the client's lines too.
	waiting  bool // The line before was the client's.
	askedSst bool // The reply to sst looks the same as the request.
	line     wire.GUILine
}

// From implements [logs.Sorter].
func (s *sorter) From(text, next []byte) (from game.Side, sent bool) {
	// Commands stay as they are, since a program's own sentence may begin with "take" or "see".
	text, next = wire.AnyReply(text), wire.AnyReply(next)
	switch {
	case isRemark(text) && !s.refuses(next):
		return 0, false
	case s.fromClient(text, next):
		s.typed, s.waiting = true, true
		return game.FromClient, true
	}
	s.waiting = false
	return game.FromServer, true
}

var (
	// sentence matches what programs print for people: three words, or a label and its value.
	sentence = regexp.MustCompile(`\S+\s+\S+\s+\S|\pL[:\]=] ?\S|\.\.\.$`)
	// faultyLine matches the start of a server's line that is wrong in some way, but still its own.
	faultyLine = regexp.MustCompile(`^([a-z]{3}\b|[-\d\s]+$|(?i:message|eject|current|elevation)\b|[\[{]\s*(?i:player|food|,))`)
)

// isRemark reports whether a line is a sentence that has nothing in common with the protocol.
func isRemark(text []byte) bool {
	if (Game{}).Resembles(game.FromServer, text) {
		return false
	}
	cmd, _ := wire.ParseCommand(text)
	return cmd.Verb == wire.NoVerb && sentence.Match(text) && !faultyLine.Match(wire.Trim(text))
}

// refuses reports whether a line is the server's answer to something that it did not understand.
func (s *sorter) refuses(text []byte) bool {
	s.line.Parse(text)
	return s.line.Tag == wire.Suc || s.line.Tag == wire.Sbp || s.typed && !s.waiting && wire.ParseReply(text).Kind == wire.ReplyKO
}

func (s *sorter) fromClient(text, next []byte) bool {
	s.line.Parse(text)
	reply := wire.ParseReply(text)
	switch {
	case string(wire.Trim(text)) == wire.Graphic:
		s.joined, s.gui = true, true
		return true
	case reply.Kind == wire.ReplyWelcome:
		return false
	case s.line.Exact():
		s.joined, s.gui = true, true
		if s.line.Tag == wire.Sst && s.typed {
			s.askedSst = !s.askedSst
			return s.askedSst
		}
		return false
	case Game{}.Resembles(game.FromClient, text):
		return true
	case s.gui:
		return s.badRequest(text, next)
	case !s.joined && namesTeam(reply, next):
		return true
	case reply.Kind != wire.ReplyOther:
		s.joined = s.joined || reply.Kind != wire.ReplyKO
		return false
	}
	return s.typed // People mistype commands more often than servers invent replies.
}

// badRequest reports whether a line that is not valid in either direction was typed by a GUI's user.
func (s *sorter) badRequest(text, next []byte) bool {
	if s.refuses(next) {
		return true
	}
	const longestRequest = 3 // In words.
	if s.line.ParseRequest(text); s.line.Tag != wire.NoTag {
		return s.typed && len(bytes.Fields(text)) <= longestRequest
	}
	s.line.Parse(text)
	return s.typed && s.line.Tag == wire.NoTag
}

// namesTeam reports whether a line before the end of the handshake is a team's name. A
// name can be any text, even a number, so the line after it decides.
func namesTeam(line wire.Reply, next []byte) bool {
	switch answer := wire.ParseReply(next).Kind; line.Kind {
	case wire.ReplyNumber:
		return answer == wire.ReplyNumber
	case wire.ReplyOther:
		return answer == wire.ReplyNumber || answer == wire.ReplyKO || answer == wire.ReplyWelcome || Game{}.Resembles(game.FromClient, next)
	default:
		return false
	}
}

// NameDialect names the language of a line that only French, or only lower-case English, has.
func (Game) NameDialect(from game.Side, line []byte) string {
	if from == game.FromClient {
		if len(line) == 0 || line[0] < 'a' { // Our own commands begin with a capital letter.
			return ""
		}
		return onlyOne(wire.French.VerbOf(line) != wire.NoVerb, wire.LowerCase.VerbOf(line) != wire.NoVerb)
	}
	french, isFrench := wire.French.Reply(line)
	lower, isLower := wire.LowerCase.Reply(line)
	if bytes.HasPrefix(line, []byte("{")) { // Both write their lists in braces.
		isFrench = !bytes.Equal(french, lower)
		isLower = !isFrench && (bytes.Contains(line, []byte("food")) || bytes.Contains(line, []byte("player")))
	}
	return onlyOne(isFrench, isLower)
}

func onlyOne(french, lower bool) string {
	switch {
	case french == lower:
		return ""
	case french:
		return wire.French.String()
	}
	return wire.LowerCase.String()
}
