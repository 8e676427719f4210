package wire

import (
	"bytes"
	"slices"
)

// A Language is the set of words that a server and its players use. The parsers of this
// package know only English, so a line of another language is translated first.
type Language uint8

// The languages.
const (
	English   Language = iota // The current subject.
	French                    // Epitech until 2016, and School 42.
	LowerCase                 // The French subject, as School 42 gives it in English.
	// Languages is their number.
	Languages
)

// String names the language.
func (l Language) String() string {
	return [Languages]string{"English", "French", "lower-case English"}[l%Languages]
}

var verbWords = [Languages][Verbs]string{
	English: verbNames,
	French: {
		"", "avance", "droite", "gauche", "voir", "inventaire", "broadcast",
		"connect_nbr", "fork", "expulse", "prend", "pose", "incantation",
	},
	LowerCase: {
		"", "advance", "right", "left", "see", "inventory", "broadcast",
		"connect_nbr", "fork", "kick", "take", "put", "incantation",
	},
}

// Verb returns the language's word for a verb.
func (l Language) Verb(v Verb) string { return verbWords[l][v] }

// VerbOf returns the verb that a player's line begins with in this language, or NoVerb.
func (l Language) VerbOf(line []byte) Verb {
	word, _ := Word(Trim(line))
	return Verb(max(0, slices.Index(verbWords[l][:], string(word))))
}

// Command returns a player's line in English. A line that is not of this language is
// returned as it is. Blanks are kept, so that an oddly written line stays odd.
func (l Language) Command(line []byte) []byte {
	if l == English {
		return line
	}
	verb := l.VerbOf(line)
	if verb == NoVerb {
		return line
	}
	line = bytes.Replace(line, []byte(l.Verb(verb)), []byte(verb.String()), 1)
	if l == French && (verb == Take || verb == Set) {
		line = bytes.Replace(line, []byte("nourriture"), []byte("food"), 1)
	}
	return line
}

// A notice is a server's line that is a few fixed words, and perhaps a number.
type notice struct {
	words    [Languages]string
	numbered bool
}

var notices = []notice{
	{words: [Languages]string{Welcome, "BIENVENUE", Welcome}},
	{words: [Languages]string{"dead", "mort", "death"}},
	{words: [Languages]string{Underway, "elevation en cours", "elevation in progress"}},
	{words: [Languages]string{"Current level:", "niveau actuel", "current level"}, numbered: true},
	{words: [Languages]string{"eject:", "deplacement", "moving"}, numbered: true},
}

var listWords = [][2]string{{"{", "["}, {"}", "]"}, {"nourriture", "food"}, {"joueur", "player"}, {"oeuf", "egg"}}

// Reply returns a server's line to a player in English, and reports whether that changed it.
func (l Language) Reply(line []byte) (english []byte, changed bool) {
	text := Trim(line)
	if l == English || len(text) <= len("ok") && !bytes.HasPrefix(text, []byte("{")) {
		return line, false
	}
	if text[0] == '{' || text[0] == '[' {
		english = line
		for _, words := range listWords {
			if l == French || len(words[0]) == 1 {
				english = bytes.ReplaceAll(english, []byte(words[0]), []byte(words[1]))
			}
		}
		return english, !bytes.Equal(english, line)
	}
	for _, n := range notices {
		rest, found := bytes.CutPrefix(text, []byte(n.words[l]))
		if !found || n.words[l] == n.words[English] {
			continue
		}
		number := bytes.TrimLeft(rest, " :")
		if _, ok := Number(number); ok && n.numbered {
			return append([]byte(n.words[English]+" "), number...), true
		} else if len(rest) == 0 && !n.numbered {
			return []byte(n.words[English]), true
		}
	}
	return line, false
}

// CommandLanguage returns the first language that knows the verb of a player's line. It
// returns English if none does.
func CommandLanguage(line []byte) Language {
	for l := range Languages {
		if l.VerbOf(line) != NoVerb {
			return l
		}
	}
	return English
}

// AnyCommand returns a player's line of any language in English. It is for showing a line.
// Whether the server understood the line depends on the server's language.
func AnyCommand(line []byte) []byte { return CommandLanguage(line).Command(line) }

// AnyReply returns a server's line of any language in English.
func AnyReply(line []byte) []byte {
	if len(line) == 0 || line[0] == '[' && !bytes.Contains(line, []byte("ur")) { // It has no French word.
		return line
	}
	if english, changed := French.Reply(line); changed {
		return english
	}
	english, _ := LowerCase.Reply(line)
	return english
}
