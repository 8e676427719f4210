package profile

import (
	"cmp"
	"maps"
	"slices"

	"example.com/rewind/internal/probe"
)

// A Summary is the profile of one team, as tables.
type Summary struct {
	Team string `json:"team"`
	Cost
	// Aims are the commands that have an aim, each with those that prepared it.
	Aims     []*Row `json:"aims"`
	Commands []*Row `json:"commands"`
	// Functions count each function together with those that it called. Those that are on
	// nearly every stack, such as main, are left out.
	Functions []*Row    `json:"functions"`
	Players   []*Player `json:"players"`
	// Habits are the bugs that 'why' finds in the team's traffic, each in a sentence.
	Habits []string `json:"habits"`
}

// A Row is the cost of one command or function.
type Row struct {
	Name string `json:"name"`
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"` // The function's line that cost the most.
	Cost
	// Parts are the commands of an aim, or the aims of a function, the most costly first.
	Parts []*Row `json:"parts,omitempty"`

	parts table
	lines map[int]int64
}

type table map[[2]string]*Row

func (t table) add(name, file string, cost Cost) *Row {
	row := t[[2]string{name, file}]
	if row == nil {
		row = &Row{Name: name, File: file, parts: table{}, lines: map[int]int64{}}
		t[[2]string{name, file}] = row
	}
	row.add(cost)
	return row
}

func (t table) sorted() []*Row {
	rows := slices.AppendSeq([]*Row{}, maps.Values(t))
	for _, row := range rows {
		row.Parts = row.parts.sorted()
		for _, line := range slices.Sorted(maps.Keys(row.lines)) {
			if row.Line == 0 || row.lines[line] > row.lines[row.Line] {
				row.Line = line
			}
		}
	}
	slices.SortFunc(rows, func(a, b *Row) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(b.Commands, a.Commands), cmp.Compare(a.Name, b.Name), cmp.Compare(a.File, b.File))
	})
	return rows
}

// Teams sums the profile up for each team. Those that have a probe come first.
func (p *Profile) Teams() []Summary {
	var names []string
	for _, probed := range []bool{true, false} {
		for _, player := range p.Players {
			if player.Probed == probed && !slices.Contains(names, player.Team) {
				names = append(names, player.Team)
			}
		}
	}
	teams := []Summary{}
	for _, name := range names {
		teams = append(teams, p.summarize(name))
	}
	return teams
}

func (p *Profile) summarize(team string) Summary {
	s := Summary{Team: team, Habits: append([]string{}, p.habits[team]...)}
	aims, commands, functions := table{}, table{}, table{}
	samples := slices.DeleteFunc(slices.Clone(p.Samples), func(s *Sample) bool { return s.Player.Team != team })
	plumbing := findPlumbing(samples)
	for _, sample := range samples {
		s.add(sample.Cost)
		aims.add(sample.Aim, "", sample.Cost).parts.add(sample.Command, "", sample.Cost)
		commands.add(sample.Command, "", sample.Cost)
		var seen []function
		for _, frame := range sample.Stack {
			if f, line := functionOf(frame); !slices.Contains(seen, f) && !plumbing[f] {
				seen = append(seen, f)
				row := functions.add(f.name, f.file, sample.Cost)
				row.parts.add(sample.Aim, "", sample.Cost)
				row.lines[line] += sample.Time
			}
		}
	}
	s.Aims, s.Commands, s.Functions = aims.sorted(), commands.sorted(), dropWrappers(functions.sorted(), samples)
	s.Players = slices.DeleteFunc(slices.Clone(p.Players), func(p *Player) bool { return p.Team != team })
	return s
}

type function struct{ name, file string }

func functionOf(frame probe.Frame) (f function, line int) {
	f.file, line, f.name = frame.Parts()
	return f, line
}

// findPlumbing finds the functions that say nothing about where the time went: those that are on
// nearly every stack of the threads that run them. Threads are told apart by their outermost function.
func findPlumbing(samples []*Sample) map[function]bool {
	const nearlyAll = 0.99
	totals, under := map[function]int64{}, map[function]map[function]int64{}
	for _, s := range samples {
		if len(s.Stack) == 0 {
			continue
		}
		root, _ := functionOf(s.Stack[len(s.Stack)-1])
		totals[root] += s.Commands
		seen := map[function]bool{}
		for _, frame := range s.Stack {
			if f, _ := functionOf(frame); !seen[f] {
				if seen[f] = true; under[f] == nil {
					under[f] = map[function]int64{}
				}
				under[f][root] += s.Commands
			}
		}
	}
	plumbing := map[function]bool{}
	for f, byRoot := range under {
		var own, all int64
		for root, commands := range byRoot {
			own, all = own+commands, all+totals[root]
		}
		plumbing[f] = float64(own) >= nearlyAll*float64(all)
	}
	// A command that has no other function keeps the innermost, unless that one does little itself.
	alone := map[function]int64{}
	for _, s := range samples {
		if len(s.Stack) > 0 && !slices.ContainsFunc(s.Stack, func(frame probe.Frame) bool { f, _ := functionOf(frame); return !plumbing[f] }) {
			f, _ := functionOf(s.Stack[0])
			alone[f] += s.Commands
		}
	}
	for f, commands := range alone {
		var own int64
		for _, n := range under[f] {
			own += n
		}
		plumbing[f] = 2*commands < own
	}
	return plumbing
}

// dropWrappers drops each function that only calls another in the list, and so has the same cost.
func dropWrappers(rows []*Row, samples []*Sample) []*Row {
	byFunction := map[function]*Row{}
	for _, row := range rows {
		byFunction[function{row.Name, row.File}] = row
	}
	wrappers := map[*Row]bool{}
	for _, s := range samples {
		for i := 1; i < len(s.Stack); i++ {
			inner, _ := functionOf(s.Stack[i-1])
			outer, _ := functionOf(s.Stack[i])
			if a, b := byFunction[inner], byFunction[outer]; a != nil && b != nil && a != b && a.Cost == b.Cost {
				wrappers[b] = true
			}
		}
	}
	return slices.DeleteFunc(rows, func(r *Row) bool { return wrappers[r] })
}
