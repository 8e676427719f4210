package check

import (
	"fmt"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

var guisDiffer = breaks(ruleGUIEvents, "the GUIs are not told the same events")

// mirrors compares what each other GUI is told with what the leading one is.
type mirrors struct{ others map[game.Conn]*mirror }

type mirror struct {
	conn  game.Conn
	since micros // When it was first sent a line.
	heard bool   // It has been told of some event.
	spoke micros
	owed  []*sign // The leader's events that it has not been told of yet.
}

// news reports whether a line is an event that no greeting repeats.
func news(g *wire.GUILine) bool {
	switch g.Tag {
	case wire.Pdi, wire.Pgt, wire.Pdr, wire.Pex, wire.Pbc, wire.Pfk, wire.Pic, wire.Pie, wire.Ebo, wire.Edi:
		return !g.Broken
	default:
		return false
	}
}

func sameNews(a, b *wire.GUILine) bool {
	return a.Tag == b.Tag && a.Player == b.Player && a.Egg == b.Egg && a.At == b.At && a.Resource == b.Resource
}

func (w *world) mirror(g *sign) {
	const mostOwed = 1 << 12
	for conn, m := range w.others {
		if len(m.owed) == mostOwed { // It does not read, or is far behind.
			w.others[conn] = &mirror{conn: conn, since: traffic.Forever}
		} else if news(&g.GUILine) && m.since < traffic.Forever {
			m.owed = append(m.owed, g)
		}
	}
}

func (w *world) hearOtherGUI(e *traffic.Event) {
	const mostGUIs = 16
	m := w.others[e.Conn.ID]
	switch {
	case e.Kind == traffic.Closed && m != nil:
		w.later(linking, func() { w.endMirror(m) })
		delete(w.others, m.conn)
	case e.Kind != traffic.Announced || w.gui == 0:
	case m == nil && len(w.others) < mostGUIs:
		w.others[e.Conn.ID] = &mirror{conn: e.Conn.ID, since: w.now}
	case m != nil:
		if m.spoke = w.now; news(e.Sign) && w.now > m.since+w.patience {
			told, line := *e.Sign, e.Line
			w.later(linking, func() { w.compareNews(m, &told, line) })
		}
	}
}

// compareNews finds an event among the leader's. Both GUIs get them in the same order, so the earlier ones were skipped.
func (w *world) compareNews(m *mirror, told *wire.GUILine, line *traffic.Line) {
	i := slices.IndexFunc(m.owed, func(g *sign) bool { return sameNews(&g.GUILine, told) })
	if i < 0 {
		if w.told(line.At) && m.heard && !w.garbled[told.Tag] {
			w.fail(guisDiffer, line, fmt.Sprintf("it on connection %d too", w.gui), "")
		}
		return
	}
	for _, skipped := range m.owed[:i] {
		if m.heard && skipped.line.At > m.since+2*w.patience {
			w.fail(guisDiffer, skipped.line, fmt.Sprintf("it on connection %d too", m.conn), "")
		}
	}
	m.owed, m.heard = m.owed[i+1:], true
	w.pass(ruleGUIEvents)
}

// endMirror reports a GUI that got its answers and no event at all.
func (w *world) endMirror(m *mirror) {
	for _, g := range m.owed {
		if !m.heard && g.line.At > m.since+2*w.patience && g.line.At+w.patience < m.spoke {
			w.fail(guisDiffer, g.line, fmt.Sprintf("it on connection %d too", m.conn), "")
		}
	}
}

func (w *world) endMirrors() {
	for _, c := range w.reader.Conns() {
		if m := w.others[c.ID]; m != nil {
			w.endMirror(m)
		}
	}
}
