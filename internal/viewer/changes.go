package viewer

import (
	"cmp"
	"slices"
	"strings"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/narrate"
)

// A Group is the changes of one thing, such as a player or a tile.
type Group struct {
	Path    string // "players.7"; "" for the values at the root of the state.
	Section string // "players".
	Title   string
	Player  game.Player
	Team    string
	Lines   []narrate.Line
}

// Summary tells the changes in one line.
func (g Group) Summary() string {
	parts := make([]string, len(g.Lines))
	for i, line := range g.Lines {
		parts[i] = line.Label + " " + line.Value
	}
	return strings.Join(parts, ", ")
}

// thingOf returns the first two keys of a path that has more, else the first of two, else "".
func thingOf(path string) string {
	keys := strings.SplitN(path, ".", 3)
	return strings.Join(keys[:len(keys)-1], ".")
}

// group folds changes, which are in order of path, by the thing that they belong to. Players come first.
func group(b board.Board, before, after inspect.Tree, changes []inspect.Change) (groups []Group) {
	var things []string
	byThing := map[string][]inspect.Change{}
	for _, change := range changes {
		thing := thingOf(change.Path)
		if byThing[thing] == nil {
			things = append(things, thing)
		}
		byThing[thing] = append(byThing[thing], change)
	}
	old, fresh := indexThings(before, byThing), indexThings(after, byThing)
	describer, _ := b.(narrate.ChangeDescriber)
	for _, thing := range things {
		g := Group{Path: thing, Player: board.PlayerOf(b, thing), Team: cmp.Or(narrate.Child(fresh[thing], "team").Value.Text, narrate.Child(old[thing], "team").Value.Text)}
		section, key, _ := strings.Cut(thing, ".")
		described := false
		if g.Section = cmp.Or(section, "game"); describer != nil && key != "" {
			g.Title, g.Lines, described = describer.DescribeChanges(thing, old[thing], fresh[thing], byThing[thing])
		}
		if !described {
			g.Title, g.Lines = cmp.Or(strings.Replace(thing, ".", " ", 1), "The game"), nil
			for _, change := range byThing[thing] {
				g.Lines = append(g.Lines, narrate.Plain(strings.TrimPrefix(change.Path, thing+"."), change))
			}
		}
		groups = append(groups, g)
	}
	notPlayer := func(g Group) int { return map[bool]int{true: 1}[g.Player == game.Nobody] }
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Or(notPlayer(a)-notPlayer(b), cmp.Compare(a.Section, b.Section)) })
	return groups
}

// indexThings finds the parts of a state that have changes.
func indexThings(state inspect.Tree, changed map[string][]inspect.Change) map[string]inspect.Tree {
	things := map[string]inspect.Tree{}
	for _, section := range state.Children {
		for _, thing := range section.Children {
			if path := section.Key + "." + thing.Key; changed[path] != nil {
				things[path] = thing
			}
		}
	}
	return things
}

// Groups returns the changes of the selection, if it has any, and those of the other things. Both
// pass the filter. If its words are in only some of a thing's lines, the other lines are left out.
func (s *Session) Groups(diff Diff) (selected *Group, others []Group) {
	filter := s.Filter.parse(s.Board())
	for _, g := range diff.Groups {
		if g.Team == "" {
			g.Team = s.outline.TeamOf(g.Player)
		}
		if !filter.concerns(g.Team, g.Player) {
			continue
		}
		if len(filter.want)+len(filter.shun) > 0 {
			g.Lines = slices.DeleteFunc(slices.Clone(g.Lines), func(line narrate.Line) bool {
				return !filter.passes(g.Section, g.Team, g.Title+" "+line.Label+" "+line.Value)
			})
		}
		switch {
		case len(g.Lines) == 0:
		case g.Path != "" && strings.HasPrefix(s.selected+".", g.Path+"."):
			selected = &g
		default:
			others = append(others, g)
		}
	}
	return selected, others
}
