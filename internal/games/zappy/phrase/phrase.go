// Package phrase holds the pieces from which Zappy's explanations are written.
package phrase

import (
	"fmt"
	"strconv"
	"strings"

	"example.com/rewind/game"
)

// Player returns "#3".
func Player(id game.Player) string {
	if id == game.Nobody {
		return "somebody"
	}
	return "#" + strconv.Itoa(int(id))
}

// Players returns "#0, #1 and #3".
func Players(ids []game.Player) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = Player(id)
	}
	return List(names)
}

// List joins words as a sentence does.
func List(words []string) string {
	const most = 12
	if len(words) > most {
		words = append(words[:most-1:most-1], fmt.Sprint(len(words)-most+1, " more"))
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}

// Clip shortens a text to so many bytes, and marks the cut.
func Clip(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "") + "…"
}

// Quoted is the most bytes of a line that [Quote] shows.
const Quoted = 48

// Quote returns the start of a line in quotation marks.
func Quote(line string) string { return strconv.Quote(Clip(line, Quoted)) }
