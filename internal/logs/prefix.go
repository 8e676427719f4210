package logs

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/record"
)

// maxPrefixBytes is how far into a line its message may begin.
const maxPrefixBytes = 200

const (
	// clockTime is a time of day, with the date before it if there is one.
	clockTime = `(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[T _]|(?:\pL{2,4}\.? +){1,2}\d\d? )?(\d\d?):(\d\d):(\d\d)`
	zone      = `(?: ?[AP]M\b)?(?:Z| ?[-+]\d\d:?\d\d\b)?`
	// leadingNumber is a count of seconds or lines at the start of a line.
	leadingNumber = `^[\[(+ \t]*(\d+)`
)

// stamps are the patterns of a time, in the order in which they are tried. The last group
// is the fraction of a second. A comma may begin a fraction, or the next column.
var stamps = []*regexp.Regexp{
	nil,
	regexp.MustCompile(clockTime + `(?:\.(\d{1,9}))?` + zone),
	regexp.MustCompile(clockTime + `[,:](\d{1,9})` + zone),
	regexp.MustCompile(leadingNumber + `(?:\.(\d{1,9}))?`),
	regexp.MustCompile(leadingNumber + `,(\d{1,9})`),
}

// A layout says what stands before the messages of a plain log: perhaps a time, and then
// a fixed label. Each side may have its own label.
type layout struct {
	game     game.Game
	stamp    *regexp.Regexp // The pattern of the time, or nil.
	labels   [2][]byte      // By side, without blanks at the ends.
	labelled bool           // The labels differ, so they say who sent a line.
	timed    bool           // The times are exact enough to be used.
	known    int            // The number of sample lines in which a message was recognized.
	mixed    [2]string      // Two labels of one side, if the log seems to hold several connections.
}

// bestLayout returns the layout that explains the most lines of a sample, or false if none
// explains enough of them.
func bestLayout(games game.Catalog, sample []record.Line) (best layout, ok bool) {
	for _, g := range games {
		for _, stamp := range stamps {
			l := layout{game: g, stamp: stamp}
			if l.learn(sample) && (l.known > best.known || l.known == best.known && best.mixed[0] != "") {
				best, ok = l, true
			}
		}
	}
	if ok {
		best.timed = best.hasExactTimes(sample)
	}
	return best, ok
}

// learn finds the labels, and reports whether the sample is a log of the game.
func (l *layout) learn(sample []record.Line) bool {
	if _, ok := l.game.(game.Recognizer); !ok {
		return false
	}
	counts := [2]map[string]int{{}, {}}
	distinct, greeted, lines := map[string]bool{}, false, len(sample)
	for _, line := range sample {
		text, _ := l.cutTime(line.Data)
		if at, from, ok := findMessage(l.game, text); ok {
			counts[from][string(bytes.TrimSpace(text[:at]))]++
			distinct[string(text[at:])] = true
			greeted = greeted || greets(l.game, text[at:])
		} else if resembles(l.game, game.FromServer, text[at:]) { // A line of free text counts neither for nor against.
			lines--
		}
	}
	server := byCount(counts[game.FromServer])
	if len(server) == 0 {
		return false
	}
	client := append(byCount(counts[game.FromClient]), server[0])
	l.labels = [2][]byte{game.FromClient: []byte(client[0]), game.FromServer: []byte(server[0])}
	l.labelled = client[0] != server[0]
	l.known = counts[game.FromServer][server[0]] + counts[game.FromClient][client[0]]
	if len(server) > 1 && !l.bare() && (counts[game.FromServer][server[1]] > l.known/10 || sameButForDigits(server[0], server[1])) {
		l.mixed = [2]string{strconv.Quote(server[0]), strconv.Quote(server[1])}
	}
	// Any program may print a word such as "ok" behind a label.
	const enoughMessages = 3
	convincing := greeted && len(distinct) > 1 || len(distinct) >= enoughMessages
	return (convincing || l.bare()) && (l.known >= max(1, (lines-1)/3) || greeted && l.known >= enoughMessages || l.mixed[0] != "")
}

// bare reports whether the server's lines have nothing before them.
func (l *layout) bare() bool { return l.stamp == nil && len(l.labels[game.FromServer]) == 0 }

// byCount returns the labels, the most frequent first.
func byCount(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], len(a)-len(b), cmp.Compare(a, b))
	})
}

var digits = regexp.MustCompile(`\d+`)

func sameButForDigits(a, b string) bool {
	return digits.ReplaceAllString(a, "0") == digits.ReplaceAllString(b, "0")
}

// findMessage returns the first place in a line from which the rest is surely a message.
func findMessage(g game.Game, text []byte) (at int, from game.Side, ok bool) {
	for at := range min(len(text), maxPrefixBytes) {
		if text[at] == ' ' || text[at] == '\t' || at > 0 && isWordByte(text[at-1]) {
			continue
		}
		for _, from := range []game.Side{game.FromServer, game.FromClient} {
			if rest := text[at:]; resembles(g, from, rest) {
				// What looks like a message but may be none must not be searched for another one.
				return at, from, (recognizes(g, from, rest) || spectates(g, rest)) && (at == 0 || !isDigit(rest[0]))
			}
		}
	}
	return 0, 0, false
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isWordByte(b byte) bool { return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'z' || b == '_' }

// cutTime removes the time from a line. The time is negative unless it has at least milliseconds.
func (l *layout) cutTime(line []byte) (rest []byte, when time.Duration) {
	if l.stamp == nil {
		return line, -1
	}
	at := l.stamp.FindSubmatchIndex(line[:min(len(line), maxPrefixBytes)])
	if at == nil {
		return line, -1
	}
	fraction := len(at) - 2
	for i := 2; i < fraction; i += 2 {
		n, _ := strconv.ParseUint(string(line[at[i]:at[i+1]]), 10, 32) // A larger number counts as the largest.
		when = when*60 + time.Duration(n)*time.Second
	}
	if at[fraction+1]-at[fraction] < len("000") {
		when = -1
	} else {
		nanos, _ := strconv.Atoi((string(line[at[fraction]:at[fraction+1]]) + "000000")[:9])
		when += time.Duration(nanos)
	}
	return slices.Concat(line[:at[0]], line[at[1]:]), when
}

// hasExactTimes reports whether the times of a sample have milliseconds, and never go back.
func (l *layout) hasExactTimes(sample []record.Line) bool {
	var c clock
	var last time.Duration
	for _, line := range sample {
		text, when := l.cutTime(line.Data)
		if _, _, ok := findMessage(l.game, text); !ok {
			continue
		}
		now := c.read(when)
		if when < 0 || now < last {
			return false
		}
		last = now
	}
	return last > 0
}

// cutLabel returns the message of a line without its time, and the side whose label it has.
func (l *layout) cutLabel(text []byte) (msg []byte, from game.Side, ok bool) {
	if l.bare() && !l.labelled {
		return text, game.FromServer, true
	}
	sides := []game.Side{game.FromServer, game.FromClient}
	if len(l.labels[game.FromClient]) > len(l.labels[game.FromServer]) { // One label may begin with the other.
		slices.Reverse(sides)
	}
	for _, from := range sides {
		if msg, ok := bytes.CutPrefix(bytes.TrimLeft(text, " \t"), l.labels[from]); ok {
			return bytes.TrimLeft(msg, " \t"), from, true
		}
	}
	return text, 0, false
}

// A clock turns times of day into times since the first one.
type clock struct {
	started     bool
	start, last time.Duration
}

func (c *clock) read(when time.Duration) time.Duration {
	if when >= 0 {
		if !c.started {
			c.started, c.start = true, when
		} else if when < c.last-23*time.Hour { // Midnight has passed.
			c.start -= 24 * time.Hour
		}
		c.last = when
	}
	return c.last - c.start
}
