package observe

import (
	"iter"
	"slices"
	"sort"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// world is what the lines have told of the game so far.
type world struct {
	size     wire.Size
	sizeTold bool // If not, size only covers the tiles mentioned.
	tiles    []tile
	teams    []string
	players  []*player  // In rising number.
	eggs     []view.Egg // In rising number.
	rituals  []view.Ritual
	begun    int // Rituals so far.
	over     bool
	winner   string
	departed []game.Player // The latest to die.

	guesses [256]uint16 // Where in players a number was last found; no part of the state.
}

type tile struct {
	stock         wire.Stock
	players, eggs int32
	changed       int64     // The last step in which the GUI spoke of it.
	seen          game.Time // When its whole stock was last shown.
}

type player struct {
	view.Player
	since int64 // The step in which a GUI first mentioned it, or -1.
	// unheard counts, by topic, the GUI's lines whose replies have yet to be read.
	unheard [topics]int
	// poses are where the player was before each such move, oldest first.
	poses   []wire.Point
	missing bool // A new GUI's greeting has yet to mention it.
	risen   bool // The GUI has given its new level before its ritual's result.
}

func onMap(at wire.Point) bool {
	return at.X >= 0 && at.Y >= 0 && at.X < wire.MaxSide && at.Y < wire.MaxSide
}

// admits reports whether a tile exists, and widens a map of unknown size to hold it.
func (w *world) admits(at wire.Point) bool {
	if !w.sizeTold && onMap(at) && !w.size.Contains(at) {
		w.resize(wire.Size{Width: max(w.size.Width, at.X+1), Height: max(w.size.Height, at.Y+1)})
	}
	return w.size.Contains(at)
}

func (w *world) resize(size wire.Size) {
	if size == w.size {
		return
	}
	tiles := make([]tile, size.Area())
	for i := range tiles {
		if old := w.tile(size.Point(i)); old != nil {
			tiles[i] = *old
		} else {
			tiles[i].stock = view.UnknownStock
		}
	}
	w.size, w.tiles = size, tiles
	w.recount()
}

// recount counts the players and eggs of each tile. Those off the map are nowhere.
func (w *world) recount() {
	for i := range w.tiles {
		w.tiles[i].players, w.tiles[i].eggs = 0, 0
	}
	for _, p := range w.players {
		at := p.At
		p.At = view.Nowhere
		w.place(p, at)
	}
	for i := range w.eggs {
		if t := w.tile(w.eggs[i].At); t != nil {
			t.eggs++
		} else {
			w.eggs[i].At = view.Nowhere
		}
	}
}

func (w *world) tile(at wire.Point) *tile {
	if !w.size.Contains(at) {
		return nil
	}
	return &w.tiles[w.size.Index(at)]
}

func (w *world) place(p *player, at wire.Point) {
	if t := w.tile(p.At); t != nil {
		t.players--
	}
	p.At = view.Nowhere
	if t := w.tile(at); t != nil {
		t.players++
		p.At = at
	}
}

func (w *world) playerIndex(id game.Player) (int, bool) {
	low, high := 0, len(w.players)
	for low < high {
		if mid := (low + high) / 2; w.players[mid].ID < id {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low, low < len(w.players) && w.players[low].ID == id
}

func (w *world) player(id game.Player) *player {
	guess := &w.guesses[uint8(id)]
	if i := int(*guess); i < len(w.players) && w.players[i].ID == id {
		return w.players[i]
	}
	if i, found := w.playerIndex(id); found {
		*guess = uint16(i)
		return w.players[i]
	}
	return nil
}

// add makes a player of whom nothing is known, or returns nil if there are too many.
func (w *world) add(id game.Player) *player {
	if id < 0 || len(w.players) >= maxPlayers {
		return nil
	}
	p := &player{since: -1, Player: view.Player{
		ID: id, Team: view.Unknown, Level: view.Unknown, At: view.Nowhere,
		Inventory: view.UnknownStock, Born: view.Unknown, NextMeal: view.Unknown,
	}}
	i, _ := w.playerIndex(id)
	w.players = slices.Insert(w.players, i, p)
	w.departed = slices.DeleteFunc(w.departed, func(dead game.Player) bool { return dead == id })
	return p
}

func (w *world) remove(p *player) {
	const remembered = 256
	w.place(p, view.Nowhere)
	i, _ := w.playerIndex(p.ID)
	w.players = slices.Delete(w.players, i, i+1)
	if len(w.departed) >= remembered {
		w.departed = slices.Delete(w.departed, 0, remembered/2)
	}
	w.departed = append(w.departed, p.ID)
}

// team returns the index of a team, which it adds if it is new.
func (w *world) team(name []byte) int {
	for i, team := range w.teams {
		if team == string(name) {
			return i
		}
	}
	if len(name) == 0 || len(name) > wire.MaxClientLine || len(w.teams) >= maxTeams {
		return view.Unknown
	}
	w.teams = append(w.teams, string(name))
	return len(w.teams) - 1
}

func (w *world) teamName(team int) string {
	if team == view.Unknown {
		return ""
	}
	return w.teams[team]
}

func (w *world) eggIndex(id int) (int, bool) {
	i := sort.Search(len(w.eggs), func(i int) bool { return w.eggs[i].ID >= id })
	return i, i < len(w.eggs) && w.eggs[i].ID == id
}

func (w *world) removeEgg(id int) (view.Egg, bool) {
	i, found := w.eggIndex(id)
	if !found {
		return view.Egg{}, false
	}
	egg := w.eggs[i]
	if t := w.tile(egg.At); t != nil {
		t.eggs--
	}
	w.eggs = slices.Delete(w.eggs, i, i+1)
	return egg, true
}

func (w *world) ritualIndex(id int) int {
	return slices.IndexFunc(w.rituals, func(r view.Ritual) bool { return r.ID == id })
}

// Size implements [view.World]. Where the server never gave it, it covers the tiles mentioned.
func (o *Observer) Size() wire.Size { return o.size }

// Now implements [view.World].
func (o *Observer) Now() game.Time { return o.now }

// Setup implements [view.World].
func (o *Observer) Setup() view.Setup {
	setup := view.Setup{
		Over: o.over, Winner: o.winner, Paused: o.paused,
		NoSibur: o.dialect.NoSibur == Yes, NorthUp: o.dialect.NorthUp == Yes,
	}
	if o.paceTold {
		setup.Frequency = o.frequency
	}
	return setup
}

// Teams implements [view.World].
func (o *Observer) Teams() []string { return o.teams }

// Slots implements [view.World]. Nothing tells a GUI the team of a starting egg.
func (o *Observer) Slots(team int) (slots int) {
	if !o.eggsTold {
		return view.Unknown
	}
	for i := range o.eggs {
		switch o.eggs[i].Team {
		case view.Unknown:
			return view.Unknown
		case team:
			slots++
		}
	}
	return slots
}

// Tile implements [view.World].
func (o *Observer) Tile(at wire.Point) view.Tile {
	t := o.tile(at)
	if t == nil {
		return view.Tile{Stock: view.UnknownStock}
	}
	stale := o.dialect.Refills != Yes && (!o.timed || o.now-t.seen >= wire.RefillUnits*wire.Unit)
	return view.Tile{Stock: t.stock, Players: int(t.players), Eggs: int(t.eggs), Stale: stale}
}

// Items implements [view.World].
func (o *Observer) Items(sums []int32) {
	for i := range o.tiles {
		sums[i] = o.tiles[i].stock.Sum()
	}
}

func (o *Observer) show(p *player) view.Player {
	shown := p.Player
	if t := o.talkOf(p); t != nil {
		shown.Queued = t.waiting()
	}
	return shown
}

// Players implements [view.World].
func (o *Observer) Players() iter.Seq[view.Player] {
	return func(yield func(view.Player) bool) {
		for _, p := range o.players {
			if !yield(o.show(p)) {
				return
			}
		}
	}
}

// PlayersAt implements [view.World].
func (o *Observer) PlayersAt(at wire.Point) iter.Seq[view.Player] {
	return func(yield func(view.Player) bool) {
		if t := o.tile(at); t == nil || t.players == 0 {
			return
		}
		for _, p := range o.players {
			if p.At == at && !yield(o.show(p)) {
				return
			}
		}
	}
}

// Player implements [view.World].
func (o *Observer) Player(id game.Player) (view.Player, bool) {
	if p := o.player(id); p != nil {
		return o.show(p), true
	}
	return view.Player{}, false
}

// Queue implements [view.World].
func (o *Observer) Queue(id game.Player) iter.Seq[view.Order] {
	return func(yield func(view.Order) bool) {
		t := o.talkOf(o.player(id))
		if t == nil {
			return
		}
		running := o.timed && !t.Turn.Frozen
		for cmd := range t.queue() {
			shown := view.Order{Command: cmd.Command, Line: orderOf(cmd).line, Ends: view.Unknown}
			if running {
				shown.Ends, running = t.since+game.Time(cmd.Cost())*wire.Unit, false
			}
			if !yield(shown) {
				return
			}
		}
	}
}

// Eggs implements [view.World].
func (o *Observer) Eggs() iter.Seq[view.Egg] { return slices.Values(o.eggs) }

// Egg implements [view.World].
func (o *Observer) Egg(id int) (view.Egg, bool) {
	if i, found := o.eggIndex(id); found {
		return o.eggs[i], true
	}
	return view.Egg{}, false
}

// Rituals implements [view.World].
func (o *Observer) Rituals() []view.Ritual { return o.rituals }
