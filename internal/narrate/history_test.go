package narrate

import (
	"testing"

	"example.com/rewind/game"
)

func spans(l *Lane, track Track) (all []Span) {
	l.Spans(track, 1e9, func(s Span) { all = append(all, s) })
	return all
}

func TestAFullHistoryKeepsTheLivingTheirStagesAndTheBadges(t *testing.T) {
	var h History
	h.Join(0, "red")
	h.Begin(0, Span{Track: Stage, Text: "level 1"})
	h.Now++
	h.Begin(0, Span{Track: Stage, Text: "level 2"})
	h.Announce(News{Text: "level 2", Badge: "2"})
	early := h.Lanes()
	for donor := game.Player(1); donor <= 3*maxLanes; donor++ {
		h.Step++
		h.Join(donor, "red")
		h.Begin(0, Span{Track: Danger, Text: "hungry"})
		h.Announce(News{Text: "a death", Weight: 50})
		h.Now += 5
		h.Leave(donor, "left")
	}
	lanes := h.Lanes()
	if len(lanes) > maxLanes || len(lanes)+h.Dropped != 3*maxLanes+1 || lanes[0].Player != 0 || len(lanes[0].closed) > maxSpans {
		t.Errorf("%d lanes are kept and %d dropped, and the first has %d spans", len(lanes), h.Dropped, len(lanes[0].closed))
	}
	if stages := spans(&lanes[0], Stage); len(stages) != 2 || stages[0].To != 1 || stages[1].To != 1e9 {
		t.Errorf("the stages are %+v", stages)
	}
	if news := h.News(); len(news) > maxNews || news[0].Badge != "2" {
		t.Errorf("of %d news, the first is %+v", len(news), news[0])
	}
	if len(early) != 1 || len(spans(&early[0], Danger)) != 0 {
		t.Errorf("lanes that were handed out have changed: %+v", early)
	}
}
