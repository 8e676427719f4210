package replay

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"example.com/rewind/internal/safetext"
)

// A Moment is a point in a recording, in the form in which a user writes it. The zero
// value is the start.
type Moment struct {
	kind momentKind
	n    int64
}

type momentKind uint8

const (
	atStart momentKind = iota
	atEnd
	atStep
	atTurn
)

// Start is the first step.
func Start() Moment { return Moment{kind: atStart} }

// End is the last step.
func End() Moment { return Moment{kind: atEnd} }

// AtStep is the step of that number.
func AtStep(step int64) Moment { return Moment{atStep, step} }

// AtTurn is the last step of that turn. If the turn has no steps, it is the last step
// before the turn.
func AtTurn(turn int64) Moment { return Moment{atTurn, turn} }

// ParseMoment reads "4312" (a turn), "step:90210", "start" or "end".
func ParseMoment(text string) (Moment, error) {
	word := strings.ToLower(strings.TrimSpace(text))
	switch word {
	case "start":
		return Start(), nil
	case "end":
		return End(), nil
	}
	digits, isStep := strings.CutPrefix(word, "step:")
	n, err := strconv.ParseUint(digits, 10, 63)
	switch {
	case err != nil:
		return Moment{}, fmt.Errorf("%q is not a moment: write a time such as 4312, step:90210, start or end", safetext.Clip(text, 40))
	case isStep:
		return AtStep(int64(n)), nil
	}
	return AtTurn(int64(n)), nil
}

// String writes the moment as ParseMoment reads it.
func (m Moment) String() string {
	switch m.kind {
	case atStart:
		return "start"
	case atEnd:
		return "end"
	case atStep:
		return "step:" + strconv.FormatInt(m.n, 10)
	default:
		return strconv.FormatInt(m.n, 10)
	}
}

// Turn returns the moment's turn, if it was given as one.
func (m Moment) Turn() (turn int64, ok bool) { return m.n, m.kind == atTurn }

// Go moves to a moment. For a turn beyond the end it goes to the end, and returns [ErrRange].
func (c *Cursor) Go(m Moment) error {
	switch m.kind {
	case atStart:
		return c.SeekStep(min(0, c.rec.Last()))
	case atEnd:
		return c.SeekStep(c.rec.Last())
	case atStep:
		return c.SeekStep(m.n)
	default:
		if c.rec.file.Header.Untimed {
			return errors.New("this log has no times, only steps: write step:" + m.String())
		}
		c.err = c.seekTurn(m.n)
		return c.err
	}
}
