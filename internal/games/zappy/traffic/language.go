package traffic

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// A Language is the set of words that a server uses.
type Language = wire.Language

// The languages.
const (
	English   = wire.English
	French    = wire.French
	LowerCase = wire.LowerCase
)

// translate returns a line in English. Every line of the traffic passes through it before
// it is parsed, so nothing else needs to know another language.
func (r *Reader) translate(kind game.InputKind, c *Conn, line []byte) []byte {
	language := r.style.Language
	switch {
	case kind == game.Message && c.Role == game.Joining && string(wire.Trim(line)) == "GRAPHICAL" && !slices.Contains(r.style.Flags.Teams, "GRAPHICAL"):
		return []byte(wire.Graphic)
	case kind == game.Message && c.Role == game.Playing:
		return language.Command(line)
	case kind != game.Reply:
		return line
	case c.Role == game.Spectating && c.Greeted && language != English:
		return wholeSpeed(line)
	}
	if r.learning() {
		r.voteByReply(line)
	}
	line, _ = r.style.Language.Reply(line)
	return line
}

// wholeSpeed rewrites a speed that is given as the length of a time unit, in seconds.
func wholeSpeed(line []byte) []byte {
	if text, found := bytes.CutPrefix(wire.Trim(line), []byte("sgt ")); found && bytes.ContainsRune(text, '.') {
		if unit, err := strconv.ParseFloat(string(text), 64); err == nil && unit*wire.MaxFrequency >= 1 {
			return fmt.Appendf(nil, "sgt %.0f", max(unit, 1/unit))
		}
	}
	return line
}

// learning reports whether it is this reader's job to find the language.
func (r *Reader) learning() bool { return r.searching || r.survey == nil }

// voteByReply counts a server's line for the languages that have its words.
func (r *Reader) voteByReply(line []byte) {
	const settled = 64 // The lead after which English lines are not tried in other languages.
	if r.votes[English] > settled+max(r.votes[French], r.votes[LowerCase]) {
		return
	}
	french, isFrench := French.Reply(line)
	lower, isLower := LowerCase.Reply(line)
	switch kind := wire.ParseReply(line).Kind; {
	case isFrench && !bytes.Equal(french, lower):
		r.vote(French, 1)
	case isLower && !isFrench, isLower && bytes.Contains(line, []byte("food")):
		r.vote(LowerCase, 1)
	case kind == wire.ReplyUnderway, kind == wire.ReplyLevel, kind == wire.ReplyLook, kind == wire.ReplyInventory:
		r.vote(English, 1)
	}
}

// voteByCommand counts a command that the server ran for the languages that have its verb.
// That says more than a reply does, because a faulty server may misspell its replies.
func (r *Reader) voteByCommand(cmd *Command) {
	const weight = 3
	if cmd.Verb != wire.NoVerb && r.style.Language == English {
		r.votes[English] += weight
		return
	}
	for l := range wire.Languages {
		if l.VerbOf([]byte(cmd.Line.Text)) != wire.NoVerb {
			r.votes[l] += weight
		}
	}
	r.vote(r.style.Language, 0)
}

func (r *Reader) vote(l Language, weight int) {
	r.votes[l] += weight
	for _, other := range [...]Language{English, LowerCase, French} { // A French server would have greeted in French.
		if r.votes[other] > r.votes[r.style.Language] {
			r.style.Language = other
		}
	}
}

// unpad removes the NUL bytes that a server sends by writing a whole C string, or its whole buffer.
func unpad(line []byte) (text []byte, padded bool) {
	if len(line) == 0 || line[0] != 0 && line[len(line)-1] != 0 {
		return line, false
	}
	return bytes.Trim(line, "\x00"), true
}

var misspellings = []struct {
	prefix string
	form   wire.ReplyKind
}{
	{"ok", wire.ReplyOK}, {"ko", wire.ReplyKO}, {"dead", wire.ReplyDead}, {"message", wire.ReplyMessage},
	{"eject", wire.ReplyEject}, {"elevation", wire.ReplyUnderway}, {"current", wire.ReplyLevel}, {"welcome", wire.ReplyWelcome},
}

// parseReply reads a line to a player. A misspelled line counts as what it seems to mean.
func parseReply(text []byte) (reply wire.Reply, garbled bool) {
	if reply = wire.ParseReply(text); reply.Kind != wire.ReplyOther {
		return reply, false
	}
	lower := bytes.ToLower(wire.Trim(text[:min(len(text), maxQuoted)]))
	for _, m := range misspellings {
		if bytes.HasPrefix(lower, []byte(m.prefix)) {
			return wire.Reply{Kind: m.form, N: Unreadable}, true
		}
	}
	switch {
	case bytes.Contains(lower, []byte("player")):
		return wire.Reply{Kind: wire.ReplyLook}, true
	case bytes.Contains(lower, []byte("linemate")) && bytes.ContainsAny(lower, "0123456789"):
		return wire.Reply{Kind: wire.ReplyInventory}, true
	}
	return reply, false
}

// seam returns where a second line to a GUI begins inside one that lost its newline, as
// in "pic 3 9 1 2ppo 5 9 7 4". If there is none, it returns the length of the line.
func seam(text []byte) int {
	const word, reach = 3, 400
	var part wire.GUILine
	for i := word; i+word <= min(len(text), reach); i++ {
		if text[i] < 'a' || i+word < len(text) && text[i+word] != ' ' {
			continue
		}
		if part.Parse(text[i : i+word]); part.Tag == wire.NoTag {
			continue
		}
		if part.Parse(text[:i]); part.Exact() {
			return i
		}
	}
	return len(text)
}

// mend reads what it can from a line to a GUI whose fields are wrong.
func mend(sign *wire.GUILine, text []byte) {
	if sign.Parse(text); sign.Tag == wire.Pic && sign.Broken {
		sign.Parse(bytes.ReplaceAll(text, []byte("#"), []byte(" #"))) // The members may lack their spaces.
	}
}
