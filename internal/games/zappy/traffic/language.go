package traffic

import (
	"bytes"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// A Language is the set of words that a server uses.
type Language uint8

// The languages.
const (
	English Language = iota // The words of the current subject.
)

// String names the language.
func (Language) String() string { return "English" }

// translate returns a line in English. Every line of the traffic passes through it before
// it is parsed, so nothing else needs to know another language.
func (Language) translate(_ game.InputKind, _ game.Role, line []byte) []byte { return line }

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
