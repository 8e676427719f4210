package check

import (
	"fmt"
	"sort"

	"example.com/rewind/internal/games/zappy/wire"
)

// A headline is what makes two GUIs' lines the same event.
type headline struct {
	tag         wire.Tag
	id, n, x, y int32
}

func (g *sign) headline() headline { return headline{g.tag, g.id, g.n, g.x, g.y} }

// news lists a GUI's events, without those that a greeting may repeat.
func (s *screen) news() []*sign {
	var news []*sign
	for i := s.greeting; i < len(s.signs); i++ {
		if g := &s.signs[i]; event(g.tag) && !g.doubted {
			news = append(news, g)
		}
	}
	return news
}

// judgeMirrors checks that every other GUI was told the main one's story.
func (c *checker) judgeMirrors() {
	if len(c.screens) < 2 || c.gui == nil {
		return
	}
	main := c.gui.news()
	for _, s := range c.screens {
		if s != c.gui && len(s.signs) > 0 {
			other := s.news()
			c.judgeMirror(c.gui, main, s, other)
			c.judgeMirror(s, other, c.gui, main)
		}
	}
}

// judgeMirror finds the events that one GUI was told more often than another that was surely listening.
func (c *checker) judgeMirror(from *screen, told []*sign, to *screen, heard []*sign) {
	counts := map[headline]int{}
	for i := range to.signs {
		if g := &to.signs[i]; event(g.tag) {
			counts[g.headline()]++
		}
	}
	start, end := c.at(to.signs[0].ref)+c.patience, c.caughtUp(to, told, heard)-c.patience
	if to.early && from.early {
		start = c.at(to.signs[0].ref) + c.slack + c.lag
	}
	for _, g := range told {
		at := c.at(g.ref)
		later := at >= start || from == c.gui && c.soonest[c.signAt(g.ref)] > c.at(to.signs[0].ref)+c.haste
		if !later || at > end || to.garbled[g.tag] {
			continue
		}
		if counts[g.headline()]--; counts[g.headline()] < 0 {
			c.fault(ruleGUIEvents, g.ref, "the GUIs are not told the same events", fmt.Sprintf("it as often on connection %d", to.id), "")
		} else {
			c.pass(ruleGUIEvents)
		}
	}
}

// caughtUp returns the time, on the other GUI, up to which this one has had every event that it will get.
func (c *checker) caughtUp(s *screen, told, heard []*sign) micros {
	last := c.at(s.signs[len(s.signs)-1].ref)
	end := min(c.horizon, c.at(s.closed))
	unread := len(s.requests) > 0 && s.requests[len(s.requests)-1].answer < 0
	if !s.deaf && !unread && !c.cutOff(s.conn) && last+c.patience < end && len(told) < len(heard)+1000 {
		return end
	}
	// It may be reading slowly, so go by the last event that reached it.
	if len(heard) == 0 || len(told) == 0 {
		return -forever
	}
	final := heard[len(heard)-1].headline()
	n := count(heard, func(g *sign) bool { return g.headline() == final })
	for _, g := range told {
		if g.headline() == final {
			if n--; n == 0 {
				return min(c.at(g.ref), last)
			}
		}
	}
	return min(c.at(told[len(told)-1].ref), last)
}

// signAt returns the index of one of the main GUI's lines.
func (c *checker) signAt(r ref) int {
	return sort.Search(len(c.signs), func(i int) bool { return c.signs[i].ref >= r })
}
