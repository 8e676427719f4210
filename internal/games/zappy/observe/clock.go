package observe

import (
	"math/bits"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

const (
	second           = 1_000_000 // In a capture's time.
	defaultFrequency = 100
	endOfTime        = game.Time(1) << 60
)

// A clock turns a capture's microseconds into game time, through changes of f.
type clock struct {
	timed     bool
	paused    bool
	frequency int
	micros    game.Time // Of the last step.
	now       game.Time // The same, in game time.
	// The two times at the last change of pace.
	baseMicros, base game.Time
}

func (c *clock) advance(micros game.Time) {
	if !c.timed || micros <= c.micros {
		return
	}
	c.micros = min(micros, endOfTime)
	if c.paused {
		return
	}
	// A time read as n stands for anything short of n+1. Taking the latest puts a
	// line that was written on a time unit's boundary in that unit.
	high, low := bits.Mul64(uint64(c.micros-c.baseMicros+1), uint64(c.frequency)*uint64(wire.Unit))
	if high >= second/16 {
		c.now = endOfTime
		return
	}
	elapsed, rest := bits.Div64(high, low, second)
	if rest == 0 {
		elapsed--
	}
	c.now = max(c.now, min(c.base+game.Time(elapsed), endOfTime))
}

func (c *clock) setPace(frequency int, paused bool) {
	if frequency != c.frequency || paused != c.paused {
		c.frequency, c.paused, c.baseMicros, c.base = frequency, paused, c.micros, c.now
	}
}

// after returns the time so many units from now, which an untimed log cannot tell.
func (c *clock) after(units int) game.Time {
	if !c.timed {
		return view.Unknown
	}
	return c.now + game.Time(units)*wire.Unit
}

// span returns the game time that passes in so many microseconds.
func (c *clock) span(micros game.Time) game.Time {
	return micros * game.Time(c.frequency) * wire.Unit / second
}

func validFrequency(f int) bool { return f >= 1 && f <= wire.MaxFrequency }
