package observe

import (
	"cmp"
	"slices"
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// evidence is what the survey has counted towards the parts of a dialect that concern the world.
type evidence struct {
	players   bool
	extent    wire.Size
	startFood int
	newcomer  game.Player // Has just joined, and has shown no inventory.
	// The most food in the first inventories that players showed, and how many those were.
	mostFood, inventories int32

	noSibur, picNewLevel vote
	rising, falling      bool // Some pic had a member after one of a lower number; of a higher.
	moves, takes         tally
	pushes               vote
	meals                int64
	lived                game.Time // The longest that the GUI has watched one player.
	born                 game.Time // When the first player that it is watching joined.
	elder                game.Player
	unasked, corrected   int64 // Lines of bct that raised a count, alone and after a Take or Set.

	results      map[string]*vote // For each result of a pie, whether players rose.
	rises, level int64            // Rituals in which they did, and those whose result was the new level.
	last         outcome
}

// A tally compares what players were told with what the GUI was.
type tally struct{ replied, shown int64 }

func (t tally) told() Told {
	const enough = 3
	switch {
	case t.shown > 0 && 2*t.shown >= t.replied:
		return Yes
	case t.replied >= enough && 4*t.shown < t.replied:
		return No
	}
	return Untold
}

// An outcome is the latest pie, for as long as the lines after it may speak of it.
type outcome struct {
	lines  int
	ritual view.Ritual
	result string
	rose   bool
	sibur  int32 // On its tile before it.
}

func newEvidence() evidence {
	return evidence{newcomer: game.Nobody, elder: game.Nobody, results: map[string]*vote{}}
}

func validSize(size wire.Size) bool { return onMap(wire.Point{X: size.Width - 1, Y: size.Height - 1}) }

func (e *evidence) dialect(style *traffic.Style) Dialect {
	start := style.Tempos[0]
	d := Dialect{
		Language: style.Language, Frequency: cmp.Or(start.Frequency, start.Told), Measured: start.Measured,
		NorthUp: Told(style.NorthUp), Extent: e.extent, StartFood: e.startFood,
		FoodInUnits: style.Language != wire.English && e.mostFood > 2*wire.FoodUnits,
		NoSibur:     e.noSibur.told(), PicNewLevel: e.picNewLevel.told(),
		Moves: e.moves.told(), Takes: e.takes.told(), Pushes: e.pushes.told(),
		Timed: style.Timed, GUI: style.GUI, Players: style.Players,
	}
	if !validFrequency(d.Frequency) {
		d.Frequency = 0
	}
	if validSize(style.Size) {
		d.Size, d.Extent = style.Size, style.Size
	}
	if e.rising && e.falling { // Then it is no order of numbers.
		d.CallerFirst = Yes
	}
	switch {
	case e.meals > 0:
		d.Meals = Yes
	case !d.GUI && d.Players || e.lived > 3*wire.FoodUnits*wire.Unit:
		d.Meals = No
	}
	switch {
	case e.corrected > 0 && 20*e.corrected > e.unasked:
		d.Refills = No
	case e.unasked > 0 && e.takes.shown > 0:
		d.Refills = Yes
	}
	d.Success, d.LevelResult = e.success()
	return d
}

// success returns the one result of a pie with which players rose, or that
// results are levels.
func (e *evidence) success() (result string, levels bool) {
	if e.rises > 0 && e.level == e.rises {
		return "", true
	}
	for word, rose := range e.results {
		if rose.told() == Yes {
			if result != "" {
				return "", false
			}
			result = word
		}
	}
	return result, false
}

func (e *evidence) carried(stock wire.Stock) {
	const early = 4 // So early in a game, nobody has gathered much.
	if e.inventories < early {
		e.mostFood, e.inventories = max(e.mostFood, stock[wire.Food]), e.inventories+1
	}
}

func (e *evidence) answered(answer *traffic.Event, watched bool) {
	if answer.Reply.Kind == wire.ReplyInventory && e.inventories == 0 {
		stock, _ := wire.ParseInventory(answer.Text)
		e.carried(stock)
	}
	if answer.Reply.Kind != wire.ReplyOK || !watched {
		return
	}
	switch answer.Command.Verb {
	case wire.Forward, wire.Left, wire.Right:
		e.moves.replied++
	case wire.Take, wire.Set:
		e.takes.replied++
	default:
	}
}

// before weighs a line of the leading GUI against the world that it is about to change.
func (e *evidence) before(w *Observer, t *talk, line *wire.GUILine) {
	p := w.player(game.Player(line.Player))
	if e.last.lines > 0 {
		e.follow(line)
	}
	switch line.Tag {
	case wire.Pin:
		e.carried(line.Stock)
		if p != nil && p.ID == e.newcomer && e.startFood == 0 && line.Stock[wire.Food] <= wire.StartingFood+1 {
			e.startFood = max(0, int(line.Stock[wire.Food]))
		}
	case wire.Bct:
		e.refills(w, t, line)
	case wire.Pex:
		if p != nil && p.At != view.Nowhere {
			if _, moved := w.victims(p); moved > 0 || w.tile(p.At).players > 1 {
				e.pushes.cast(moved > 0)
			}
		}
	case wire.Pic:
		e.picked(w, line)
	case wire.Pie:
		e.ended(w, line)
	default:
	}
}

// after weighs what a line turned out to mean.
func (e *evidence) after(w *Observer, line *wire.GUILine, events []game.Event) {
	e.extent, e.newcomer = w.size, game.Nobody
	for i := range events {
		switch event := &events[i]; event.Kind {
		case view.Move, view.Turn:
			e.moves.shown++
		case view.Take, view.Set:
			e.takes.shown++
		case view.Meal:
			e.meals++
		case view.Pushed:
			if line.Tag == wire.Ppo { // It followed its pex, which counted against.
				e.pushes.yes, e.pushes.no = e.pushes.yes+1, max(0, e.pushes.no-1)
			}
		case view.Join:
			if e.newcomer = event.Player; w.player(e.elder) == nil {
				e.elder, e.born = event.Player, w.now
			}
		}
	}
	if e.meals == 0 && w.player(e.elder) != nil {
		e.lived = max(e.lived, w.now-e.born)
	}
}

func (e *evidence) refills(w *Observer, t *talk, line *wire.GUILine) {
	known := w.tile(line.At)
	if known == nil || known.stock[0] == view.Unknown || w.greeting.open || known.stock.Covers(line.Stock) {
		return
	}
	if line.At == w.handled {
		e.corrected++
	} else if t.polled == 0 || w.micros-t.polled > lag {
		e.unasked++
	}
}

func (e *evidence) picked(w *Observer, line *wire.GUILine) {
	for i, id := range line.Members[1:] {
		e.rising, e.falling = e.rising || id > line.Members[i], e.falling || id < line.Members[i]
	}
	if p := w.player(game.Player(line.Members[0])); p != nil && p.Level != view.Unknown {
		if offset := line.Level - p.Level; offset == 0 || offset == 1 {
			e.picNewLevel.cast(offset == 1)
		}
	}
}

func (e *evidence) ended(w *Observer, line *wire.GUILine) {
	const mostResults, longestResult, afterwards = 32, 16, 4
	i := w.ending(line.At)
	if i < 0 || len(line.Text) > longestResult || len(e.results) >= mostResults {
		return
	}
	r := w.rituals[i]
	w.dialect.Success, w.dialect.LevelResult = e.success()
	e.last = outcome{lines: afterwards + 2*len(r.Members), ritual: r, result: string(line.Text), sibur: view.Unknown}
	if t := w.tile(r.At); t != nil && r.Level == 2 && w.dialect.Succeeded(line.Text, r.Level) {
		e.last.sibur = t.stock[wire.Sibur]
	}
	if e.results[e.last.result] == nil {
		e.results[e.last.result] = new(vote)
	}
	e.results[e.last.result].no++
	if slices.ContainsFunc(r.Members, func(id game.Player) bool { p := w.player(id); return p != nil && p.risen }) {
		e.rose()
	}
}

// follow reads a line that comes soon after a pie.
func (e *evidence) follow(line *wire.GUILine) {
	last := &e.last
	last.lines--
	switch {
	case line.Tag == wire.Pic && slices.Contains(last.ritual.Members, game.Player(line.Members[0])):
		last.lines = 0
	case line.Tag == wire.Plv && line.Level == last.ritual.Level+1 && slices.Contains(last.ritual.Members, game.Player(line.Player)):
		e.rose()
	case line.Tag == wire.Bct && line.At == last.ritual.At && last.sibur != view.Unknown:
		if left := line.Stock[wire.Sibur]; left <= last.sibur {
			e.noSibur.cast(left == last.sibur)
		}
		last.sibur = view.Unknown
	}
}

func (e *evidence) rose() {
	if e.last.rose {
		return
	}
	votes := e.results[e.last.result]
	e.last.rose, votes.yes, votes.no = true, votes.yes+1, votes.no-1
	if e.rises++; e.last.result == strconv.Itoa(e.last.ritual.Level+1) {
		e.level++
	}
}
