package explain

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

const broadcastsShown = 5

// A recollection is what a player has lately been told.
type recollection struct {
	reply  []byte // To its latest Look,
	look   look   // which was made like this.
	heard  []clue // The latest broadcasts.
	joined bool   // This goes back to its joining.
	death  *clue
}

// DescribePlayer describes a player as of a step: its state and queue, its last Look
// beside what those tiles hold now, and the broadcasts that it heard.
func DescribePlayer(ctx context.Context, rec *replay.Recording, step int64, id game.Player) (string, error) {
	c := rec.Cursor()
	if err := c.SeekStep(step); err != nil {
		return "", err
	}
	w, _ := c.Machine().(view.World)
	p, alive := w.Player(id)
	var r recollection
	// Look ever further back, since most players look all the time.
	for reach := int64(1 << 12); ; reach *= 16 {
		from := max(-1, step-reach)
		if err := r.gather(ctx, rec.Cursor(), from, step, id, p.Conn); err != nil {
			return "", err
		}
		if from < 0 || r.joined || r.death != nil || r.reply != nil && len(r.heard) == broadcastsShown {
			break
		}
	}
	timed := !rec.Header().Untimed
	switch {
	case !alive && r.death != nil:
		return fmt.Sprintf("%s (%s)\n", safetext.Line(r.death.text), r.death.when(timed)), nil
	case !alive:
		return "", fmt.Errorf("there is no player %d at step:%d", id, step)
	}
	var text strings.Builder
	tellState(&text, w, p)
	if p.Conn == 0 {
		text.WriteString("its connection is not in this recording, so its commands, Looks and what it heard are unknown\n")
	} else {
		tellQueue(&text, w, p)
		r.tellLook(&text, w, timed)
		r.tellHeard(&text, timed)
	}
	return safetext.Lines(text.String()), nil
}

func (m moment) when(timed bool) string {
	if !timed {
		return fmt.Sprint("step:", m.step())
	}
	return fmt.Sprintf("%d, step:%d", m.turn, m.step())
}

// gather reads the steps after from, up to to.
func (r *recollection) gather(ctx context.Context, c *replay.Cursor, from, to int64, id game.Player, conn game.Conn) error {
	*r = recollection{}
	if from >= 0 && c.SeekStep(from) != nil {
		return nil // That step is lost to damage; a longer reach will get past it.
	}
	for c.At() < to && c.Next() {
		if c.At()&0xfff == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		step := c.Step()
		now := moment{step.Number<<orderBits + 1, c.Turn()}
		for _, e := range step.Output.Events {
			switch {
			case e.Player != id:
			case e.Kind == view.Look:
				r.look = look{moment: now, at: e.Place, facing: wire.Facing(e.Args[0]), level: int(e.Args[1])}
			case e.Kind == view.Join:
				r.joined, r.death = true, nil
			case e.Kind == view.Starved || e.Kind == view.Death:
				r.death = &clue{now, view.Describe(e)}
			}
		}
		for send := range step.Output.Sends() {
			if send.To == conn && conn != 0 {
				r.hear(send.Wire, now)
			}
		}
	}
	return c.Err()
}

func (r *recollection) hear(lines []byte, now moment) {
	for line := range bytes.Lines(lines) {
		line = bytes.TrimSuffix(line, []byte("\n"))
		switch reply := wire.ParseReply(line); reply.Kind {
		case wire.ReplyLook:
			// In a capture the event may come later, once the GUI has caught up.
			if r.reply = append(r.reply[:0], line...); r.look.moment != now {
				r.look = look{moment: now}
			}
		case wire.ReplyMessage:
			text := fmt.Sprintf("from %s: %s", direction(reply.N), safetext.Clip(reply.Text, 60))
			r.heard = append(r.heard[max(0, len(r.heard)-broadcastsShown+1):], clue{now, text})
		default:
		}
	}
}

func direction(k int) string {
	sides := [...]string{"its own tile", "ahead", "ahead-left", "left", "behind-left", "behind", "behind-right", "right", "ahead-right"}
	if k < 0 || k >= len(sides) {
		return fmt.Sprint(k)
	}
	return fmt.Sprintf("%d (%s)", k, sides[k])
}

func tellState(text *strings.Builder, w view.World, p view.Player) {
	text.WriteString(name(p.ID))
	if p.Team != view.Unknown {
		fmt.Fprintf(text, " of team %s", safetext.Clip(w.Teams()[p.Team], 32))
	}
	fmt.Fprintf(text, ", level %s", figure(p.Level))
	if p.At != view.Nowhere {
		fmt.Fprintf(text, ",%s facing %s", at(view.PlaceOf(p.At)), p.Facing)
	}
	if life := p.Life(w.Now()); life != view.Unknown {
		fmt.Fprintf(text, ", %s to live", count(int(life/wire.Unit), "time unit"))
	}
	fmt.Fprintf(text, "\ncarries: %s\n", contents(wire.Sight{Stock: p.Inventory}))
	if r, found := view.FindRitual(w, p.Ritual); found && p.Frozen {
		fmt.Fprintf(text, "frozen in ritual%s%s", levels(r.Level), at(view.PlaceOf(r.At)))
		if r.End != view.Unknown {
			fmt.Fprintf(text, " until %d", r.End/wire.Unit)
		}
		text.WriteByte('\n')
	}
}

func tellQueue(text *strings.Builder, w view.World, p view.Player) {
	if p.Queued == 0 {
		text.WriteString("queue: empty\n")
		return
	}
	fmt.Fprintf(text, "queue: %s", safetext.Line(queue(w, p.ID)))
	for order := range w.Queue(p.ID) {
		if order.Ends != view.Unknown {
			fmt.Fprintf(text, " (the first ends at %d)", order.Ends/wire.Unit)
		}
	}
	text.WriteByte('\n')
}

func figure[T int | int32](n T) string {
	if n == view.Unknown {
		return "unknown"
	}
	return fmt.Sprint(n)
}

// contents lists what is on a tile or in an inventory.
func contents(s wire.Sight) string {
	if s.Stock == view.UnknownStock {
		return "unknown"
	}
	var parts []string
	if s.Players > 0 {
		parts = append(parts, count(int(s.Players), "player"))
	}
	for r, n := range s.Stock {
		if n != 0 {
			parts = append(parts, figure(n)+" "+wire.Resource(r).String())
		}
	}
	if len(parts) == 0 {
		return "nothing"
	}
	return strings.Join(parts, ", ")
}

func (r *recollection) tellLook(text *strings.Builder, w view.World, timed bool) {
	sights, ok := wire.ParseLook(nil, r.reply)
	if !ok {
		text.WriteString("last Look: none\n")
		return
	}
	tiles := cone(nil, w, view.PointOf(r.look.at), r.look.facing, r.look.level)
	fmt.Fprintf(text, "last Look (%s)", r.look.when(timed))
	if len(tiles) > 0 {
		fmt.Fprintf(text, ",%s facing %s", at(r.look.at), r.look.facing)
	}
	text.WriteString(":\n")
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "  tile\t\tit saw\tthere now")
	for i, sight := range sights[:min(len(sights), wire.ConeTiles(wire.MaxLevel))] {
		where, saw, now := "", contents(sight), "unknown"
		if i < len(tiles) {
			t := w.Tile(tiles[i])
			where = fmt.Sprintf("(%d,%d)", tiles[i].X, tiles[i].Y)
			if now = contents(wire.Sight{Stock: t.Stock, Players: int32(t.Players)}); now == saw {
				now = "the same"
			}
		}
		if saw != "nothing" || now != "the same" {
			fmt.Fprintf(table, "  %d\t%s\t%s\t%s\n", i, where, saw, now)
		}
	}
	_ = table.Flush() // A strings.Builder does not fail.
}

func (r *recollection) tellHeard(text *strings.Builder, timed bool) {
	if len(r.heard) == 0 {
		text.WriteString("broadcasts heard: none\n")
		return
	}
	text.WriteString("broadcasts heard last:\n")
	for _, c := range r.heard {
		fmt.Fprintf(text, "  %s (%s)\n", c.text, c.when(timed))
	}
}
