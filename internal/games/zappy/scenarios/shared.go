package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"example.com/rewind/internal/games/zappy/wire"
)

// This file is about a server that was already running, whose game outlives the experiments.

// openingRules can be judged only in a game that nobody has played in: earlier
// players leave eggs behind, and items beyond the map's share.
var openingRules = []string{"ids", "gui-start-eggs", "resource-rounding"}

// disturbable are the rules whose experiments another player can spoil, by taking an item or by standing in the way.
var disturbable = []string{
	"move-forward", "move-turn", "take", "set", "refill-period", "look-order", "look-content", "broadcast-delivery", "sound-direction",
	"eject-push", "eject-direction", "ritual-start", "ritual-notice", "ritual-frozen", "ritual-end", "end-win", "gui-events", "gui-answers",
	"command-cost", "reply-format",
}

// attach connects to the server as a GUI, to learn its game and to set the speed.
func (t *trial) attach() {
	t.gauge = t.NewGauge(t.ctx)
	first, err := t.Dial(t.ctx, t.Address)
	if err != nil && t.number == 1 {
		t.refuseToGrade("", "The server cannot be reached: "+err.Error()+".", nil, nil)
	} else if err != nil {
		t.stop(blockedBy(survivesPlay.rule, "the server no longer takes connections"), noRepeat)
	}
	t.record(t.Address, first, nil)
	g := t.watch()
	defer func() { t.gui = nil }() // The experiment connects its own.
	if t.known.teams == nil {
		t.surveyGame(g)
	}
	t.setup = t.setup.filled(t.known)
	t.size = t.known.size
	crowded := len(g.since(g.named, wire.Pnw)) > 0
	t.read(func() { t.crowded = crowded })
	if t.known.fixedSpeed == 0 {
		g.send(fmt.Sprint("sst ", t.setup.speed))
		g.quiet()
		if _, sgt := g.ask(wire.Sgt, nil, "sgt"); sgt.number(0) != t.setup.speed {
			t.setup.speed = t.ownSpeed
			t.learn(func(p *profile) { p.fixedSpeed = t.ownSpeed })
			t.remark(fmt.Sprintf("sst does not change the server's speed, so the experiments ran at f = %d.", t.ownSpeed))
		}
	}
}

func (t *trial) surveyGame(g *gui) {
	_, msz := g.ask(wire.Msz, nil, "msz")
	_, sgt := g.ask(wire.Sgt, nil, "sgt")
	sent, _ := g.ask(wire.Tna, nil, "tna")
	g.quiet()
	var teams []string
	for _, e := range g.since(sent, wire.Tna) {
		teams = append(teams, e.rest)
	}
	size := wire.Size{Width: msz.number(0), Height: msz.number(1)}
	if len(teams) == 0 || sgt.number(0) < 1 || min(size.Width, size.Height) < 1 || max(size.Width, size.Height) > wire.MaxSide {
		t.refuseToGrade("", "The server does not tell a GUI its map, teams and speed.", nil, nil)
	} else if least := 8; min(size.Width, size.Height) < least {
		t.refuseToGrade("", fmt.Sprintf("The experiments need a map of at least %d by %[1]d tiles.", least), nil, nil)
	}
	t.ownSpeed = cmp.Or(t.ownSpeed, sgt.number(0))
	t.learn(func(p *profile) { p.size, p.teams = size, teams })
}

const spareSlots = 2

// keepSpareSlots has a new player lay an egg when its team is nearly full, since every experiment uses up some slots.
func (t *trial) keepSpareSlots(p *player) {
	if told := parse(p.slots); t.shared() && p.size.exists() && told.Kind == wire.ReplyNumber {
		for range spareSlots - min(told.N, spareSlots) {
			p.try("Fork")
		}
	}
}

// replaceEggs lays eggs in place of those that an Eject may have destroyed.
func (t *trial) replaceEggs() {
	var served []string
	for _, p := range t.players {
		gone := false
		if t.read(func() { gone = p.closed || p.mortal || p.hangup.exists() }); gone || !t.ejected.Load() || slices.Contains(served, p.team) {
			continue
		}
		served = append(served, p.team)
		for range spareSlots {
			p.try("Fork")
		}
	}
}

// restoreSpeed gives the server back the f that it had, if it still listens.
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
		_ = conn.SetDeadline(time.Now().Add(grace / 4))
		_, _ = io.WriteString(conn, text)
		_, _ = io.Copy(io.Discard, conn)
	}
}
