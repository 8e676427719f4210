package draw

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/narrate"
	"example.com/rewind/internal/safetext"
)

const (
	hungryBelow = 2   // Food in the inventory.
	silentAfter = 100 // Time units with no command waiting.
	// surveyEvery is the time units between two looks at all players, for what no event tells.
	surveyEvery = 25
	// maxCountedTiles is the largest map whose ground is charted.
	maxCountedTiles = 10_000
)

// A follower writes the lanes of the players, and the news.
type follower struct {
	h        *narrate.History
	w        view.World
	timed    bool
	players  map[game.Player]*followed
	best     map[string]int // The highest level that each team has had.
	surveyed float64
}

// followed is what a lane shows of a living player.
type followed struct {
	level                  int
	hungry, silent, frozen bool
	busy                   float64 // When it last had a command waiting,
	busyStep               int64   // and in which step.
}

// Follow implements [narrate.Narrator].
func (*Board) Follow(h *narrate.History, timed bool) narrate.Follower {
	return &follower{h: h, timed: timed, players: map[game.Player]*followed{}, best: map[string]int{}}
}

// TrackNames implements [narrate.Narrator].
func (*Board) TrackNames() [narrate.Tracks]string {
	return [...]string{narrate.Stage: "level", narrate.Task: "ritual", narrate.Danger: "hungry", narrate.Silence: "silent"}
}

// See implements [narrate.Follower].
func (f *follower) See(m game.Machine, events []game.Event) {
	if len(events) == 0 && f.h.Now-f.surveyed < surveyEvery {
		return
	}
	f.w = world(m)
	for i := range events {
		f.event(&events[i])
	}
	if f.h.Now-f.surveyed >= surveyEvery && !f.w.Setup().Over {
		f.survey()
	}
}

func (f *follower) event(e *game.Event) {
	switch e.Kind {
	case view.CommandReceived:
		if p := f.players[e.Player]; p != nil {
			f.checkSilence(e.Player, p)
			f.busy(e.Player, p)
		}
	case view.Take, view.Set, view.InventorySet:
		if wire.Resource(e.Args[0]) == wire.Food {
			f.refresh(e.Player)
		}
	case view.Join, view.Meal, view.RitualMember:
		f.refresh(e.Player)
	case view.Level:
		f.announceLevel(e)
		f.refresh(e.Player)
	case view.RitualMissed:
		f.h.End(e.Player, narrate.Task, true)
		f.refresh(e.Player)
	case view.Starved, view.Death:
		f.h.Leave(e.Player, view.Describe(*e))
		delete(f.players, e.Player)
		f.announceDeath(e)
	case view.RitualStart:
		if level := int(e.Args[1]); level == wire.MaxLevel-1 {
			f.announce(e, 75, fmt.Sprintf("begins the last ritual, %d→%d", level, level+1))
		}
	case view.RitualFailed:
		if level := int(e.Args[1]); level > 1 && level >= f.best[e.Team] {
			f.announce(e, 10*level+8, fmt.Sprintf("fails its ritual %d→%d: %s", level, level+1, view.ReasonOf(*e)))
		}
	case view.Win:
		if e.Team == "" {
			f.h.Announce(narrate.News{Text: "The game is over, and nobody won", Weight: 100})
		} else {
			f.announce(e, 100, "wins")
		}
	}
}

// announce adds news whose text follows the name of the event's team.
func (f *follower) announce(e *game.Event, weight int, text string) {
	f.h.Announce(newsOf(e, weight, text))
}

func newsOf(e *game.Event, weight int, text string) narrate.News {
	return narrate.News{
		Team: e.Team, Text: cmp.Or(safetext.Clip(e.Team, 24), "A team") + " " + text, Place: e.Place, Weight: weight,
		Bad: e.Kind == view.RitualFailed || e.Kind == view.Starved || e.Kind == view.Death,
	}
}

func (f *follower) announceLevel(e *game.Event) {
	level := int(e.Args[0])
	if e.Team == "" || level <= max(f.best[e.Team], 1) {
		return
	}
	news := newsOf(e, 10*level, "reaches level "+strconv.Itoa(level))
	if len(f.best) > 1 && level > slices.Max(slices.Collect(maps.Values(f.best))) {
		news = newsOf(e, 10*level+5, "is the first to reach level "+strconv.Itoa(level))
	}
	news.Badge = strconv.Itoa(level)
	f.h.Announce(news)
}

func (f *follower) announceDeath(e *game.Event) {
	team, level := slices.Index(f.w.Teams(), e.Team), int(e.Args[0])
	switch {
	case team < 0 || f.w.Setup().Over:
	case f.w.Heads(team)[0] == 0:
		f.announce(e, 60, "has no player left")
	case level > 2 && level >= f.best[e.Team]:
		f.announce(e, 10*level, "loses a player of level "+strconv.Itoa(level))
	}
}

func (f *follower) survey() {
	f.surveyed = f.h.Now
	alive := 0
	for player := range f.w.Players() {
		f.update(player)
		alive++
	}
	if alive == len(f.players) {
		return
	}
	for id := range f.players {
		if _, ok := f.w.Player(id); !ok {
			f.h.Leave(id, "#"+number(id)+" is gone")
			delete(f.players, id)
		}
	}
}

func (f *follower) refresh(id game.Player) {
	if player, alive := f.w.Player(id); alive {
		f.update(player)
	}
}

// update makes a player's lane agree with its state.
func (f *follower) update(player view.Player) {
	id, p := player.ID, f.players[player.ID]
	if p == nil {
		if player.Team == view.Unknown {
			return
		}
		p = &followed{busy: f.h.Now, busyStep: f.h.Step}
		f.players[id] = p
		f.h.Join(id, teamName(f.w, player.Team))
	}
	if player.Level != p.level {
		span := narrate.Span{Track: narrate.Stage, Label: "?", Text: "level " + number(player.Level)}
		if p.level = player.Level; p.level > 0 {
			span.Label, span.Rank = strconv.Itoa(p.level), float64(p.level)/wire.MaxLevel
		}
		f.h.Begin(id, span)
		team := teamName(f.w, player.Team)
		f.best[team] = max(f.best[team], p.level)
	}
	if player.Frozen != p.frozen {
		if p.frozen = player.Frozen; p.frozen {
			f.h.Begin(id, narrate.Span{Track: narrate.Task, Label: rise(p.level), Text: "ritual " + rise(p.level)})
		} else {
			f.h.End(id, narrate.Task, false)
			f.busy(id, p)
		}
	}
	food := player.Inventory[wire.Food]
	if hungry := food != view.Unknown && food < hungryBelow; hungry != p.hungry {
		if p.hungry = hungry; hungry {
			f.h.Begin(id, narrate.Span{Track: narrate.Danger, Text: "hungry, with less than " + strconv.Itoa(hungryBelow) + " food"})
		} else {
			f.h.End(id, narrate.Danger, false)
		}
	}
	// Without its connection, we do not see all that a player sends.
	if player.Conn == 0 || player.Queued != 0 || player.Frozen {
		f.busy(id, p)
	} else {
		f.checkSilence(id, p)
	}
}

// rise names the ritual from a level.
func rise(level int) string {
	if level < 1 {
		return "?"
	}
	return fmt.Sprintf("%d→%d", level, level+1)
}

func (f *follower) checkSilence(id game.Player, p *followed) {
	if f.timed && !p.silent && f.h.Now-p.busy >= silentAfter {
		p.silent = true
		f.h.BeginEarlier(id, narrate.Span{Track: narrate.Silence, From: p.busy, Step: p.busyStep, Text: "silent: it sent no command"})
	}
}

func (f *follower) busy(id game.Player, p *followed) {
	if p.silent {
		f.h.End(id, narrate.Silence, false)
	}
	p.silent, p.busy, p.busyStep = false, f.h.Now, f.h.Step
}

// Charts implements [narrate.Narrator]. It counts the food and the stones that each team carries,
// and those on the ground.
func (*Board) Charts(m game.Machine) []narrate.Reading {
	w := world(m)
	food := narrate.Reading{Title: "Food", Teams: map[string]int64{}, Where: "on the ground"}
	stones := narrate.Reading{Title: "Stones", Teams: map[string]int64{}, Where: "on the ground"}
	for p := range w.Players() {
		meals, rest := countStock(p.Inventory)
		food.Teams[teamName(w, p.Team)] += meals
		stones.Teams[teamName(w, p.Team)] += rest
	}
	if area := w.Size().Area(); area == 0 || area > maxCountedTiles {
		food.Unowned, stones.Unowned = -1, -1
		return []narrate.Reading{food, stones}
	}
	for i := range w.Size().Area() {
		meals, rest := countStock(w.Tile(w.Size().Point(i)).Stock)
		food.Unowned, stones.Unowned = food.Unowned+meals, stones.Unowned+rest
	}
	return []narrate.Reading{food, stones}
}

// countStock leaves out what is unknown.
func countStock(stock wire.Stock) (food, stones int64) {
	for _, n := range stock[wire.Food+1:] {
		stones += int64(max(n, 0))
	}
	return int64(max(stock[wire.Food], 0)), stones
}

var causeColors = map[string]uint32{
	"nobody-left": 0x6b7280, "too-few-players": 0xe2725b, "stones-lacking": 0x4f8fc0, "apart": 0xd9a441,
	"stones-not-set": 0x4fb3a5, "not-called": 0xd77fb3, "rituals-failing": 0xe5384f, "rituals": 0x9b7be8,
}

// CauseColor implements [narrate.Narrator].
func (*Board) CauseColor(cause string, theme *board.Theme) board.Color {
	if hex, ok := causeColors[cause]; ok {
		return board.RGB(hex)
	}
	return theme.Muted
}
