package scenarios

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"example.com/rewind/internal/games/zappy/wire"
)

// openingRules can be judged only in a game that nobody has played in: earlier
// players leave eggs behind, and items beyond the map's share.
var openingRules = []string{"ids", "gui-start-eggs", "resource-density", "resource-rounding"}

var errUntold = errors.New("the server does not tell a GUI its map, teams and speed")

// attemptShared plays the scenario on a server that is already running, at a
// speed of our choice if the server allows it.
func (c *candidate) attemptShared(ctx context.Context, sc scenario, o *outcome) error {
	first, err := c.Dial(ctx, c.Address)
	if err != nil {
		if c.silent.Add(1); !c.spoke.Load() {
			return err
		}
		o.mishap("stays-up", "the server no longer takes connections", nil)
		return nil
	}
	c.spoke.Store(true)
	s := &session{game: c.game, reach: c.Dial, address: c.Address, first: first, gauge: c.NewGauge(ctx), shared: true}
	s.frequency.Store(int64(sc.setup.frequency)) // Until the server has told its own.
	defer s.gauge.Stop()
	err = c.perform(ctx, s, nil, o, nil, func(s *session) { o.Remarks = append(o.Remarks, c.join(s, sc)...) })
	if o.hangs() {
		c.silent.Add(1)
		o.mishap("stays-up", "the server no longer welcomes a new connection", nil)
	}
	return err
}

// join plays a scenario in a game that it must first learn, and returns what kept it from that.
func (c *candidate) join(s *session, sc scenario) (remarks []string) {
	const haste = 2 // Scenarios cannot run side by side here.
	gui := s.spectate()
	if err := gui.survey(); err != nil {
		return []string{fmt.Sprintf("Scenarios were skipped: %v.", err)}
	}
	c.ownSpeed = cmp.Or(c.ownSpeed, gui.speed())
	gui.setSpeed(haste * sc.setup.frequency)
	if s.units(sc.units) > longestScenario {
		return []string{fmt.Sprintf("Scenario %s was skipped: it would take too long at f = %d, and sst changes nothing.", sc.Name, gui.speed())}
	}
	sc.play(s)
	return nil
}

// restoreSpeed gives a shared server back the f that it had, if it still listens.
func (c *candidate) restoreSpeed(ctx context.Context) {
	if c.ownSpeed == 0 {
		return
	}
	conn, err := c.Dial(context.WithoutCancel(ctx), c.Address)
	if err != nil {
		return
	}
	defer conn.Close()
	// Each line goes alone, after a pause in which all that comes is read. No failure here can be mended.
	for _, text := range []string{"", wire.Graphic + "\n", fmt.Sprintf("sst %d\n", c.ownSpeed)} {
		_ = conn.SetDeadline(time.Now().Add(linger / 2))
		_, _ = io.WriteString(conn, text)
		_, _ = io.Copy(io.Discard, conn)
	}
}
