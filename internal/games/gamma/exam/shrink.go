package exam

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/wire"
)

// One difference is shrunk in at most this many runs, of which only a few may hang.
const (
	shrinkRuns     = 1500
	shrinkTimeouts = 8
)

// A shrinker looks for a smaller script on which a program goes wrong in the same way.
type shrinker struct {
	best *difference
	try  func(script) *difference
}

// shrink returns a difference of the same kind whose script has no line that can be left out,
// and no number that can be made smaller.
func (e *exam) shrink(ctx context.Context, d *difference) *difference {
	runs, timeouts := 0, e.timeouts
	s := shrinker{best: d, try: func(candidate script) *difference {
		if runs++; runs > shrinkRuns || e.timeouts-timeouts >= shrinkTimeouts || e.err != nil {
			return nil
		}
		return e.model.compare(candidate, e.run(ctx, candidate, e.usualLimits()))
	}}
	s.accept(d.script[:d.line+1])
	for s.dropLines() || s.simplifyLines() || s.shrinkBoard() {
	}
	return s.best
}

// accept makes a script the best one if the program still goes wrong on it. A script with more
// invalid lines might show another fault, so it is not tried.
func (s *shrinker) accept(candidate script) bool {
	if invalidLines(candidate) > invalidLines(s.best.script) {
		return false
	}
	d := s.try(candidate)
	if d == nil || d.kind != s.best.kind {
		return false
	}
	s.best = d
	return true
}

func invalidLines(s script) int {
	answers, _ := model{}.answers(s)
	return len(slices.DeleteFunc(answers, func(a answer) bool { return a.errors == "" }))
}

// dropLines leaves out large parts first, and then smaller ones.
func (s *shrinker) dropLines() (dropped bool) {
	for size := max(len(s.best.script)/2, 1); size > 0; size /= 2 {
		for end := len(s.best.script); end >= size && len(s.best.script) > size; {
			if s.accept(slices.Concat(s.best.script[:end-size], s.best.script[end:])) {
				dropped = true
			}
			end -= size
		}
	}
	return dropped
}

var (
	number = regexp.MustCompile(`[0-9]+`)
	spaces = regexp.MustCompile(`[ \t\v\f\r]+`)
)

// simplifyLines writes lines plainly, and makes their numbers smaller.
func (s *shrinker) simplifyLines() (changed bool) {
	for i := range s.best.script {
		for _, simpler := range simplerLines(s.best.script[i]) {
			if candidate := slices.Clone(s.best.script); s.accept(slices.Replace(candidate, i, i+1, simpler)) {
				changed = true
				break
			}
		}
	}
	return changed
}

func simplerLines(line string) (simpler []string) {
	text := strings.TrimSuffix(line, "\n")
	simpler = append(simpler, text+"\n", strings.TrimSuffix(spaces.ReplaceAllString(text, " "), " ")+line[len(text):])
	c := wire.ParseCommand([]byte(text))
	if c.Letter != wire.Invalid && c.Letter != wire.Ignored {
		simpler = append(simpler, format(c))
	}
	for _, at := range number.FindAllStringIndex(line, len(c.Args)) {
		if n, err := strconv.ParseUint(line[at[0]:at[1]], 10, 32); err == nil && n > 0 && line[at[0]] != '0' {
			for _, smaller := range []uint64{1, n / 2, n - 1} {
				if smaller < n {
					simpler = append(simpler, line[:at[0]]+strconv.FormatUint(smaller, 10)+line[at[1]:])
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Compact(simpler), func(other string) bool { return other == line })
}

// format writes a valid command plainly.
func format(c wire.Command) string {
	line := string(c.Letter)
	for _, n := range c.Args[:wire.Arity(c.Letter)] {
		line += fmt.Sprint(" ", n)
	}
	return line + "\n"
}

// shrinkBoard moves all moves one field towards the corner, so that the board can become smaller.
func (s *shrinker) shrinkBoard() bool {
	for axis := 1; axis <= 2; axis++ {
		candidate, moved := slices.Clone(s.best.script), false
		for i, line := range candidate {
			if c := wire.ParseCommand([]byte(strings.TrimSuffix(line, "\n"))); (c.Letter == 'm' || c.Letter == 'g') && c.Args[axis] > 0 && c.Args[axis] < engine.DefaultMaxFields {
				c.Args[axis]--
				candidate[i], moved = format(c), true
			}
		}
		if moved && s.accept(candidate) {
			return true
		}
	}
	return false
}
