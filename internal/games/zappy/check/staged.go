package check

import (
	"slices"
	"sort"
	"strconv"
	"strings"
)

// The console commands that change the world outside the rules.
const (
	cueTeleport  = "/tp"
	cueLevel     = "/setLevel"
	cueInventory = "/setInventory"
	cueTile      = "/setTile"
	cueKill      = "/kill"
	cueFork      = "/fork"
	cueRitual    = "/incantate"
	cueSound     = "/broadcast"
	cueTell      = "/send_ais"
	cuePause     = "/pause"
	cueRate      = "/setFreq"
	cueNoFood    = "/noFood"
	cueNoRefill  = "/noRefill"
	cueQuit      = "/quit"
	cueTakeover  = "takeover" // In a branch. Its id is a connection's index.
)

// A cue is one such command.
type cue struct {
	at   micros
	ref  ref // The line that follows it.
	verb string
	id   int  // Its first argument, if that is a number.
	on   bool // Whether its first argument is "true".
}

func (t *traffic) stage(command string, now micros) {
	words := append(strings.Fields(command), "", "")
	if !strings.HasPrefix(words[0], "/") {
		return
	}
	id, err := strconv.Atoi(strings.TrimPrefix(words[1], "#"))
	if err != nil {
		id = -1
	}
	t.cues = append(t.cues, cue{at: now, ref: ref(len(t.lines)), verb: words[0], id: id, on: words[1] == "true"})
}

// staged reports whether one of these commands was ever typed.
func (t *traffic) staged(verbs ...string) bool {
	return slices.ContainsFunc(t.cues, func(q cue) bool { return slices.Contains(verbs, q.verb) })
}

// cued reports whether one of these commands could explain a line seen at that time.
func (c *checker) cued(at micros, verbs ...string) bool {
	return c.cuedBetween(at, at, verbs...)
}

func (c *checker) cuedBetween(from, to micros, verbs ...string) bool {
	return c.typed(from-c.patience, to+c.slack, verbs...)
}

// typed reports whether one of these commands was typed in a period.
func (c *checker) typed(from, to micros, verbs ...string) bool {
	// A transcript's note has the time of the line before it, so go by the line after it too.
	i := sort.Search(len(c.cues), func(i int) bool { return c.cueLatest(c.cues[i]) > from || c.cues[i].at >= from })
	for _, q := range c.cues[i:] {
		if q.at > to {
			break
		}
		if slices.Contains(verbs, q.verb) {
			return true
		}
	}
	return false
}

func (c *checker) cueLatest(q cue) micros {
	if int(q.ref) < len(c.lines) {
		return c.at(q.ref)
	}
	return forever
}

// refillsStopped reports whether the console kept refills off for all of that time.
func (c *checker) refillsStopped(from, to micros) bool {
	stopped := false
	for _, q := range c.cues {
		switch {
		case q.verb != cueNoRefill:
		case c.cueLatest(q) <= from:
			stopped = q.on
		case q.at <= to && !q.on:
			return false
		}
	}
	return stopped
}
