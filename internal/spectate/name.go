package spectate

import (
	"strings"
	"unicode/utf8"
)

// MaxName is the longest name of a player, in characters.
const MaxName = 32

// Name turns what a player typed into a name that is safe to send to others: at most
// MaxName characters, with no space at either end, and "?" for each control character,
// direction mark or byte that is not UTF-8. It uses no Unicode table, which would change
// between releases, so rules may call it.
func Name(typed string) string {
	var name []rune
	for _, r := range strings.Trim(typed, " \t\r\n") {
		if len(name) == MaxName {
			break
		}
		control := r < ' ' || r >= 0x7f && r <= 0xa0
		layout := r >= 0x2000 && r <= 0x200f || r >= 0x2028 && r <= 0x202f || r >= 0x205f && r <= 0x206f || r == 0xfeff
		if control || layout || r == utf8.RuneError {
			r = '?'
		}
		name = append(name, r)
	}
	return strings.TrimRight(string(name), " ")
}
