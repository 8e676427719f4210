package draw

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/narrate"
)

// SearchWords implements [narrate.Searchable].
func (*Board) SearchWords(kind string) string {
	switch kind {
	case view.CommandRefused, view.RitualRefused, view.RitualFailed, view.RitualMissed:
		return "ko"
	case view.Starved, view.Death:
		return "dead"
	case view.RitualStart, view.RitualEnd:
		return "incantation elevation"
	}
	return ""
}

// RosterColumns implements [narrate.RosterChooser].
func (*Board) RosterColumns() []string { return []string{"level", wire.Food.String(), "doing"} }

// SpeedWarning implements [narrate.SpeedWarner].
func (*Board) SpeedWarning() string {
	return "On Epitech's server and on many others, a higher speed can kill players. A ritual under way keeps its length " +
		"in seconds, so it lasts more time units, and its members can starve. Rewind's own server is safe, " +
		"unless it runs with --quirks reference. A spectator cannot tell which server this is."
}

// word is a value without the quotes of a text.
func word(t inspect.Tree, key string) string {
	v := narrate.Child(t, key).Value
	if v.Kind == game.Text {
		return v.Text
	}
	return v.String()
}

func placeIn(t inspect.Tree) string { return "(" + word(t, "x") + "," + word(t, "y") + ")" }

// DescribeChanges implements [narrate.ChangeDescriber].
func (*Board) DescribeChanges(path string, before, after inspect.Tree, changes []inspect.Change) (string, []narrate.Line, bool) {
	branch, key, _ := strings.Cut(path, ".")
	d, there := difference{path, before, after}, after
	if after.Value.Kind == game.Absent {
		there = before
	}
	switch branch {
	case "players":
		lines, whole := d.cameOrWent("joined", "died or left", "at "+placeIn(there)+", level "+word(there, "level"))
		if !whole {
			lines = d.player(changes)
		}
		return "#" + key, lines, true
	case "tiles":
		return "Tile (" + key + ")", d.counts(changes), true
	case "teams":
		return "Team " + key, d.counts(changes), true
	case "eggs":
		lines, ok := d.cameOrWent("laid", "hatched or destroyed", "at "+placeIn(there))
		return "Egg " + key, lines, ok
	case "rituals":
		var members []string
		for _, member := range narrate.Child(there, "members").Children {
			members = append(members, "#"+member.Value.String())
		}
		lines, ok := d.cameOrWent("began", "ended", "with "+strings.Join(members, " "))
		return fmt.Sprintf("Ritual %s at %s", rise(int(narrate.Child(there, "level").Value.Int)), placeIn(there)), lines, ok
	}
	return "", nil, false
}

// A difference is one thing in two states.
type difference struct {
	path          string
	before, after inspect.Tree
}

// cameOrWent describes a thing that is in only one of the states.
func (d difference) cameOrWent(came, went, detail string) ([]narrate.Line, bool) {
	switch {
	case d.before.Value.Kind == game.Absent:
		return []narrate.Line{{Label: came, Value: detail, Path: d.path + ".x"}}, true
	case d.after.Value.Kind == game.Absent:
		return []narrate.Line{{Label: went, Value: detail, Path: d.path + ".x"}}, true
	}
	return nil, false
}

func (d difference) counts(changes []inspect.Change) (lines []narrate.Line) {
	labels := strings.NewReplacer(d.path+".levels.", "players at level ", d.path+".slots", "eggs", d.path+".", "")
	for _, c := range changes {
		lines = append(lines, narrate.Plain(labels.Replace(c.Path), c))
	}
	return lines
}

// playerKeys are the keys of a player, with what matters most first.
var playerKeys = []string{"level", "frozen", "x", "y", "facing", "inventory", "queue", "next_meal"}

func (d difference) player(changes []inspect.Change) (lines []narrate.Line) {
	keyOf := func(c inspect.Change) string {
		key, _, _ := strings.Cut(c.Path[len(d.path)+1:], ".")
		return key
	}
	order := func(c inspect.Change) int {
		return (slices.Index(playerKeys, keyOf(c)) + len(playerKeys) + 1) % (len(playerKeys) + 1) // Others come last.
	}
	for _, c := range slices.SortedStableFunc(slices.Values(changes), func(a, b inspect.Change) int { return order(a) - order(b) }) {
		line := narrate.Plain(c.Path[strings.LastIndexByte(c.Path, '.')+1:], c)
		switch keyOf(c) {
		case "x", "y":
			line.Label, line.Value = "moved", placeIn(d.before)+" → "+placeIn(d.after)
		case "facing":
			line.Label, line.Value = "turned", word(d.before, "facing")+" → "+word(d.after, "facing")
		case "frozen":
			line.Label, line.Value = "ritual", map[bool]string{true: "joined", false: "over"}[c.New == game.Bool(true)]
		case "ritual":
			if c.Old.Kind == game.Absent || c.New.Kind == game.Absent {
				continue // The line for frozen says it.
			}
			line.Value = "is in another one"
		case "queue":
			line = narrate.Line{Label: "commands", Value: queueIn(d.before) + " → " + queueIn(d.after), Path: d.path + ".queue"}
		case "next_meal":
			line.Label = "next meal at"
		}
		if len(lines) == 0 || lines[len(lines)-1].Label != line.Label {
			lines = append(lines, line)
		}
	}
	return lines
}

// queueIn names a player's running command, and counts those that wait.
func queueIn(player inspect.Tree) string {
	queue := narrate.Child(player, "queue").Children
	switch len(queue) {
	case 0:
		return "none"
	case 1:
		return queue[0].Value.Text
	}
	return fmt.Sprintf("%s and %d more", queue[0].Value.Text, len(queue)-1)
}
