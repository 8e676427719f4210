package draw

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/observe"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

// Standings implements [board.Summarizer]. The score is the sum of a team's six
// best levels, so it reaches the goal exactly at the win.
func (*Board) Standings(m game.Machine) board.Standings {
	w := world(m)
	rows, colors := make([]board.Standing, len(w.Teams())), teamColors(w)
	heads := make([]int, len(rows))
	for team, name := range w.Teams() {
		rows[team] = board.Standing{Name: name, Color: colors[team], Bars: make([]int, wire.MaxLevel), Path: "teams." + strings.ReplaceAll(name, ".", "_")}
	}
	for player := range w.Players() {
		if player.Team >= 0 && player.Team < len(rows) {
			heads[player.Team]++
			if player.Level >= 1 && player.Level <= wire.MaxLevel {
				rows[player.Team].Bars[player.Level-1]++
			}
		}
	}
	for team := range rows {
		row, places := &rows[team], wire.Winners
		for i, n := range slices.Backward(row.Bars) {
			row.Score += int64(min(n, places) * (i + 1))
			row.Best = append(row.Best, slices.Repeat([]int{i + 1}, min(n, places))...)
			places -= min(n, places)
		}
		row.Task = task(w, team)
		row.Text = plural(heads[team], "player")
		if eggs := w.Slots(team); eggs > 0 {
			row.Text += ", " + plural(eggs, "egg")
		}
	}
	return board.Standings{Title: "Race to six at level 8", Goal: wire.Winners * wire.MaxLevel, Bars: "Players by level", Rows: rows, Places: wire.Winners}
}

// task returns the highest ritual that has a member of the team.
func task(w view.World, team int) (t board.Task) {
	level := view.Unknown - 1
	for _, ritual := range w.Rituals() {
		ours := func(id game.Player) bool {
			p, alive := w.Player(id)
			return alive && p.Team == team
		}
		if ritual.Level <= level || !slices.ContainsFunc(ritual.Members, ours) {
			continue
		}
		level, t = ritual.Level, board.Task{Text: rise(ritual.Level), Path: tilePath(ritual.At)}
		if ritual.Start != view.Unknown {
			passed := min(int((w.Now()-ritual.Start)/wire.Unit), wire.RitualUnits)
			t.Text, t.Progress = t.Text+", "+plural(wire.RitualUnits-passed, "unit")+" left", float64(passed)/wire.RitualUnits
		}
		if lack := lacking(w, ritual); lack != "" {
			t.Text, t.Failing = rise(ritual.Level)+" "+lack, true
		}
	}
	return t
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func number[T ~int | ~int32](n T) string {
	if n == view.Unknown {
		return "unknown"
	}
	return strconv.Itoa(int(n))
}

// Caption implements [board.Summarizer].
func (*Board) Caption(s *board.Scene) string {
	w, players := world(s.Machine), 0
	if w.Size().Area() == 0 {
		return ""
	}
	for range w.Players() {
		players++
	}
	text := fmt.Sprintf("%d×%d · %s", w.Size().Width, w.Size().Height, plural(players, "player"))
	if f := w.Setup().Frequency; f > 0 {
		text += " · f = " + strconv.Itoa(f)
	}
	if o, ok := s.Machine.(*observe.Observer); ok && o.Dialect().Language != wire.English {
		text += fmt.Sprintf(" · %s dialect", o.Dialect().Language)
	}
	if w.Setup().Paused {
		text += " · paused by the server"
	}
	return text
}

// Details implements [board.SelectionDescriber].
func (b *Board) Details(s *board.Scene, path string) []board.Section {
	w := world(s.Machine)
	if player, alive := w.Player(board.PlayerOf(b, path)); alive {
		return playerDetails(w, player)
	}
	if key, ok := strings.CutPrefix(path, "tiles."); ok && w.Size().Contains(parseTile(key)) {
		return tileDetails(w, parseTile(key))
	}
	return nil
}

func teamName(w view.World, team int) string {
	if team < 0 || team >= len(w.Teams()) {
		return "unknown"
	}
	return w.Teams()[team]
}

func playerDetails(w view.World, p view.Player) []board.Section {
	path := playerPath(p.ID)
	place := board.Fact{Label: "tile", Value: "unknown"}
	if w.Size().Contains(p.At) {
		place = board.Fact{Label: "tile", Value: fmt.Sprintf("(%d,%d), facing %s", p.At.X, p.At.Y, p.Facing), Path: tilePath(p.At)}
	}
	life := board.Fact{Label: "life left", Value: "unknown"}
	if left := p.Life(w.Now()); left != view.Unknown {
		units := int(left / wire.Unit)
		life = board.Fact{Label: "life left", Value: plural(units, "unit"), Gauge: max(float64(units)/1260, 0.01), Alarm: units < 2*wire.FoodUnits}
	}
	sections := []board.Section{{
		Title: fmt.Sprintf("Player #%d · team %s", p.ID, teamName(w, p.Team)),
		Facts: []board.Fact{{Label: "level", Value: number(p.Level), Path: path + ".level"}, place, life},
	}}
	if ritual, ok := view.FindRitual(w, p.Ritual); ok && p.Frozen {
		sections = append(sections, ritualDetails(w, ritual))
	}
	queue := board.Section{Title: fmt.Sprintf("Command queue · %d of %d", max(p.Queued, 0), wire.QueueLimit)}
	for order := range w.Queue(p.ID) {
		fact := board.Fact{Label: order.Line, Value: "waiting", Alarm: order.Command.Flaw != wire.NoFlaw}
		if order.Ends != view.Unknown {
			fact.Value = "ends at " + strconv.FormatInt(int64(order.Ends/wire.Unit), 10)
		}
		queue.Facts = append(queue.Facts, fact)
	}
	if p.Conn == 0 {
		queue = board.Section{Title: "Command queue", Facts: []board.Fact{{Label: "unknown", Value: "its connection was not seen"}}}
	}
	return append(sections, board.Section{Title: "Inventory", Facts: stockFacts(p.Inventory, path+".inventory")}, queue, viewDetails(w, p))
}

func stockFacts(stock wire.Stock, path string) []board.Fact {
	facts := make([]board.Fact, len(stock))
	for r := range wire.Resources {
		facts[r] = board.Fact{Label: r.String(), Value: number(stock[r]), Path: path + "." + r.String()}
	}
	return facts
}

// viewDetails lists what a Look would show now, without its bare tiles.
func viewDetails(w view.World, p view.Player) board.Section {
	cone := sight(w, p)
	section := board.Section{Title: "Field of view · " + plural(len(cone), "tile")}
	for i, at := range cone {
		tile := w.Tile(at)
		var things []string
		if tile.Players > 0 {
			things = append(things, plural(tile.Players, "player"))
		}
		for r := range wire.Resources {
			if tile.Stock[r] > 0 {
				things = append(things, number(tile.Stock[r])+" "+r.String())
			}
		}
		if tile.Eggs > 0 {
			things = append(things, plural(tile.Eggs, "egg"))
		}
		if len(things) > 0 {
			label := fmt.Sprintf("%d: (%d,%d)", i, at.X, at.Y)
			section.Facts = append(section.Facts, board.Fact{Label: label, Value: strings.Join(things, ", "), Path: tilePath(at)})
		}
	}
	return section
}

func ritualDetails(w view.World, ritual view.Ritual) board.Section {
	section := board.Section{Title: fmt.Sprintf("Ritual %d→%d at (%d,%d)", ritual.Level, ritual.Level+1, ritual.At.X, ritual.At.Y)}
	if ritual.Start != view.Unknown {
		section.Facts = append(section.Facts, board.Fact{
			Label: "ends at", Value: strconv.FormatInt(int64(ritual.Start/wire.Unit)+wire.RitualUnits, 10),
			Gauge: max(float64(w.Now()-ritual.Start)/float64(wire.RitualUnits*wire.Unit), 0.01),
		})
	}
	members := make([]string, len(ritual.Members))
	for i, id := range ritual.Members {
		members[i] = "#" + number(id)
	}
	section.Facts = append(section.Facts, board.Fact{Label: "members", Value: strings.Join(members, " "), Alarm: lacking(w, ritual) == "lacks a player"})
	recipe, _ := wire.RecipeFrom(ritual.Level, w.Setup().NoSibur)
	for r := range wire.Resources {
		if have, need := w.Tile(ritual.At).Stock[r], recipe.Stones[r]; need > 0 {
			section.Facts = append(section.Facts, board.Fact{
				Label: r.String(), Value: fmt.Sprintf("%s of %d needed", number(have), need),
				Path: tilePath(ritual.At) + "." + r.String(), Alarm: have != view.Unknown && have < need,
			})
		}
	}
	return section
}

func tileDetails(w view.World, at wire.Point) []board.Section {
	tile, path := w.Tile(at), tilePath(at)
	ground := board.Section{Title: fmt.Sprintf("Tile (%d,%d)", at.X, at.Y), Facts: stockFacts(tile.Stock, path)}
	ground.Facts = append(ground.Facts, board.Fact{Label: "eggs", Value: number(tile.Eggs), Path: path + ".eggs"})
	if tile.Stale {
		ground.Title += " · as last told"
	}
	sections := []board.Section{ground}
	for _, ritual := range w.Rituals() {
		if ritual.At == at {
			sections = append(sections, ritualDetails(w, ritual))
		}
	}
	players := board.Section{Title: "Players here"}
	for p := range w.PlayersAt(at) {
		players.Facts = append(players.Facts, board.Fact{
			Label: "#" + number(p.ID), Value: "level " + number(p.Level) + ", team " + teamName(w, p.Team), Path: playerPath(p.ID),
		})
	}
	if len(players.Facts) > 0 {
		sections = append(sections, players)
	}
	return sections
}
