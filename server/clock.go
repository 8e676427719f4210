//go:build unix

package server

import (
	"time"

	"example.com/rewind/game"
)

// A clock converts between wall time and machine time, at a steady rate from
// one instant at which both are known. At rate 0 it stands still.
type clock struct {
	wall time.Duration
	time game.Time
	rate int64 // Machine time in one second.
}

const second = int64(time.Second)

func (c *clock) set(wall time.Duration, now game.Time, rate int64) { *c = clock{wall, now, rate} }

// floor returns the machine time that has been reached by then.
func (c *clock) floor(wall time.Duration) game.Time { return c.convert(wall, 0) }

// ceil returns the first machine time that is not before then.
func (c *clock) ceil(wall time.Duration) game.Time { return c.convert(wall, second-1) }

func (c *clock) convert(wall time.Duration, rounding int64) game.Time {
	passed := int64(max(wall-c.wall, 0))
	return c.time + game.Time(passed/second*c.rate+(passed%second*c.rate+rounding)/second)
}

// when returns the wall time at which t is reached, or never.
func (c *clock) when(t game.Time) time.Duration {
	ahead := int64(max(t-c.time, 0))
	if c.rate == 0 || t == game.Never || ahead/c.rate > int64(never)/second/2 {
		return never
	}
	return c.wall + time.Duration(ahead/c.rate*second+(ahead%c.rate*second+c.rate-1)/c.rate)
}
