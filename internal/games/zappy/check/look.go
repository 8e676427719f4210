package check

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

var (
	lookUnreadable  = breaks(ruleLookContent, "a Look is not a list of tiles between brackets")
	lookStrangeWord = breaks(ruleLookContent, "a Look has a word that names nothing")
	lookFalse       = breaks(ruleLookContent, "a Look does not show what lies on a tile")
	lookLacksViewer = breaks(ruleLookContent, "a Look does not show its viewer")
	lookMiscounts   = breaks(ruleLookContent, "a Look shows the wrong number of players on a tile")
	looksElsewhere  = breaks(ruleLookOrder, "a Look shows other tiles than those of its order")
	lookWrongSize   = breaks(ruleLookOrder, "a Look has the wrong number of tiles")
	lookEndsInComma = breaks(ruleLookOrder, "a Look ends in a comma, which makes one tile too many")
	lookSpaced      = differs(ruleLookFormat, anySpacing, "Look is spaced or ordered in another way")

	triedSides   = decides(ruleLookOrder, "a Look whose left and right tiles differ")
	triedFarRow  = decides(ruleLookOrder, "a Look from level 2 or higher")
	triedItems   = decides(ruleLookContent, "a Look at a known pile of two or more")
	triedOthers  = decides(ruleLookContent, "a Look at another player")
	keepsOrder   = newTrait()
	showsEggs    = newTrait()
	shufflesLook = newTrait() // The wrong Looks show the right things in the wrong places.
)

// misfits counts the Looks that contradict the tiles. One alone seldom tells whether its order
// or its content is wrong.
type misfits struct{ all, shuffled, own int }

func (w *world) looked(a *act, e *traffic.Event) {
	if e.Reply.Kind != wire.ReplyLook {
		return
	}
	sights, ok := wire.ParseLook(nil, e.Text)
	switch {
	case !ok || len(sights) == 1:
		w.fail(lookUnreadable, a.reply, "[ and ], and commas between the tiles", "", a.sent)
	case slices.ContainsFunc(sights, func(s wire.Sight) bool { return s.Strange > 0 }):
		w.fail(lookStrangeWord, a.reply, "player, egg and the seven resources, with spaces between them", "", a.sent)
	default:
		if w.found[lookSpaced].count < maxDifferences {
			w.expect(referenceLook(sights) == string(e.Text), lookSpaced, a.reply, "a space before each word, and before the last bracket")
		}
		w.later(judging, func() { w.judgeLook(a, sights) })
	}
}

// referenceLook writes a Look as the reference server does.
func referenceLook(sights []wire.Sight) string {
	var b strings.Builder
	for i, s := range sights {
		b.WriteByte("[,"[min(i, 1)])
		for range s.Players {
			b.WriteString(" player")
		}
		for r, n := range s.Stock {
			for range n {
				b.WriteByte(' ')
				b.WriteString(wire.Resource(r).String())
			}
		}
		for range s.Eggs {
			b.WriteString(" egg")
		}
	}
	return b.String() + " ]"
}

// lookLevel judges the number of tiles, and returns the level that it stands for, or 0.
func (w *world) lookLevel(a *act, sights []wire.Sight) int {
	n, level := len(sights), 0
	for wire.ConeTiles(level+1) <= n {
		level++
	}
	switch {
	case level == 0 || level > wire.MaxLevel || n > wire.ConeTiles(level)+1 || n > wire.ConeTiles(level) && sights[n-1] != wire.Sight{}:
		w.fail(lookWrongSize, a.reply, "4 tiles at level 1, 9 at level 2, and so on", fmt.Sprintf("%d in %s", n, quoted(a.reply.Text)), a.sent)
		return 0
	case n > wire.ConeTiles(level):
		w.fail(lookEndsInComma, a.reply, fmt.Sprint(n-1, " tiles"), fmt.Sprintf("%d in %s", n, quoted(a.reply.Text)), a.sent)
	}
	w.judgeLevel(a.by, &claim{amount: single(level, level), at: a.at, by: inLookSize, fault: lookWrongSize, line: a.reply, cause: a.sent})
	return level
}

func (w *world) judgeLook(a *act, sights []wire.Sight) {
	level := w.lookLevel(a, sights)
	if level == 0 {
		return
	}
	if sights = sights[:wire.ConeTiles(level)]; slices.ContainsFunc(sights, func(s wire.Sight) bool { return s.Eggs > 0 }) {
		w.learn(showsEggs)
		w.eggsInLook(true)
	}
	viewer := a.first
	if a.first != a.last || !viewer.known() || !w.watched(&a.at) || w.cued(a.at.from, a.at.to, cueTeleport) {
		w.unplacedLook = a.at.to
		w.hindered(ruleLookContent, forwardAstray, turnAstray)
		w.hindered(ruleLookOrder, forwardAstray, turnAstray)
		return
	}
	tiles := make([]*tile, len(sights))
	for i := range sights {
		tiles[i] = w.tile(w.geometry.Seen(viewer.Pose, i))
	}
	w.classify(a, tiles, sights)
	w.judgeSights(a, tiles, sights)
}

func (w *world) judgeSights(a *act, tiles []*tile, sights []wire.Sight) {
	shuffles := w.known(shufflesLook)
	f, fits, confirmed := lookFalse, true, 0
	if shuffles {
		f = looksElsewhere
		w.hindered(ruleLookContent, looksElsewhere)
	}
	claims := make([]claim, len(sights))
	for i := 0; i < len(tiles) && fits; i++ {
		claims[i] = claim{amount: exactly(sights[i].Stock), at: a.at, by: inLook, fault: f, line: a.reply, cause: a.sent, passing: shuffles}
		fits = w.judgeTile(tiles[i], &claims[i], func(m *memory, r wire.Resource) {
			if m.low[r] > 0 && m.claim.by != inLook {
				if confirmed++; m.low[r] > 1 && !shuffles {
					w.tried[triedItems] = true
				}
			}
		}) || !w.blamed(inLook)
	}
	for i := 0; i < len(tiles) && fits; i++ {
		fits = w.judgePeople(a, i, tiles[i], &sights[i], shuffles)
	}
	if !fits || shuffles {
		return
	}
	w.pass(ruleLookContent)
	if w.pass(ruleLookOrder); confirmed > 0 && !w.floor(tiles[1], &a.at).Covers(sights[3].Stock) || !sights[1].Stock.Covers(w.floor(tiles[3], &a.at)) {
		w.tried[triedSides] = true
		w.learn(keepsOrder)
	}
	w.tried[triedFarRow] = w.tried[triedFarRow] || confirmed > 0 && len(tiles) > wire.ConeTiles(1)
}

func (w *world) judgePeople(a *act, i int, t *tile, s *wire.Sight, shuffles bool) bool {
	least, most := w.crowd(t, &a.at)
	if s.Eggs == 0 && len(t.eggs) > 0 && w.eggsKnown() && w.sureEgg(t, &a.at) != nil {
		w.eggsInLook(false)
	}
	f := lookMiscounts
	switch {
	case shuffles:
		f = looksElsewhere
	case i == 0 && s.Players == 0:
		f, least = lookLacksViewer, max(least, 1)
	}
	switch {
	case s.Players >= least && (s.Players <= most || !w.rosterKnown()):
		w.tried[triedOthers] = w.tried[triedOthers] || !shuffles && least > int32(count(i == 0))
		return true
	case f != lookLacksViewer && !w.told(a.at.to) && w.ejectionNear(nil, &a.at):
	case f == lookMiscounts && i > 0 && !w.known(keepsOrder):
		const reason = "A Look shows players on other tiles than they are on. The log does not tell whether its order or its content is wrong."
		w.doubt(ruleLookOrder, reason)
		w.doubt(ruleLookContent, reason)
	case f != lookLacksViewer && w.follows(f, pushUntold, pushAstray, notPushed, falseDeath, starvesUntold, starvesUnseen, forwardAstray):
	default:
		expected := fmt.Sprintf("%s on %s, which is tile %d from %s", between(least, max(least, most)), tileText(t.at), i, w.spotText(a.first.spot))
		w.fail(f, a.reply, expected, fmt.Sprintf("%d in %s", s.Players, quoted(a.reply.Text)), a.sent)
	}
	return false
}

// classify counts a Look that contradicts the tiles, by whether it shows the right things in the wrong places.
func (w *world) classify(a *act, tiles []*tile, sights []wire.Sight) {
	floors := make([]wire.Stock, len(tiles))
	wrong, shuffled := 0, false
	for i, t := range tiles {
		floors[i] = w.statedFloor(t, &a.at)
		w.court.sameTiles += count(floors[i] == sights[i].Stock && floors[i] != wire.Stock{})
		wrong += count(!sights[i].Stock.Covers(floors[i]))
	}
	for i := 0; i < len(tiles) && wrong > 0 && !shuffled; i++ {
		// It shows things that its own tile lacks, and is just like some other tile near the viewer.
		shown := sights[i].Stock
		shuffled = !floors[i].Covers(shown) && (!shown.Covers(floors[i]) || floors[i] == wire.Stock{}) && w.liesNear(a, shown, len(tiles))
	}
	if wrong > 0 {
		m := &w.misfits
		m.all, m.shuffled, m.own = m.all+1, m.shuffled+count(shuffled), m.own+count(!sights[0].Stock.Covers(floors[0]))
		w.learned.shown[shufflesLook] = 3*m.shuffled >= m.all && m.shuffled > 1 && (2*m.own < m.shuffled || 2*m.shuffled > m.all)
	}
}

// statedFloor returns what a tile surely held at a moment, by the GUI's word alone.
func (w *world) statedFloor(t *tile, at *when) wire.Stock {
	for m := range t.earlier(at) {
		if m.claim.by == inBct {
			w.allowElsewhere(m, at)
			for r, n := range m.low {
				m.low[r] = max(n, 0)
			}
			return m.low
		}
	}
	return wire.Stock{}
}

func (w *world) liesNear(a *act, items wire.Stock, seen int) bool {
	reach := 1
	for wire.ConeTiles(reach-1) < seen {
		reach++
	}
	for dx := -reach; dx <= reach; dx++ {
		for dy := -reach; dy <= reach; dy++ {
			if w.statedFloor(w.tile(w.geometry.Move(a.first.Point, dx, dy)), &a.at) == items {
				return true
			}
		}
	}
	return false
}

// eggsInLook notes that a Look showed an egg, or left one out.
func (w *world) eggsInLook(shown bool) {
	switch {
	case w.style.Flags.Width == 0:
	case shown == w.style.Flags.DisplayEggs:
		w.pass(ruleCLIDisplayEggs)
	case shown:
		w.infer(anySpacing, "Look shows eggs")
	default:
		w.infer(anySpacing, "Look hides eggs")
	}
}
