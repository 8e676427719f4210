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
	s := Summary{Team: team}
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
	s.Aims, s.Commands, s.Functions = aims.sorted(), commands.sorted(), functions.sorted()
	s.Players = slices.DeleteFunc(slices.Clone(p.Players), func(p *Player) bool { return p.Team != team })
	return s
}

type function struct{ name, file string }

func functionOf(frame probe.Frame) (f function, line int) {
	f.file, line, f.name = frame.Parts()
	return f, line
}

// findPlumbing finds the functions that say nothing about where the time went: those that are
// on the stack of nearly every command, unless that is true of all functions.
func findPlumbing(samples []*Sample) map[function]bool {
	const nearlyAll = 0.995
	var total int64
	under := map[function]int64{}
	for _, s := range samples {
		seen := map[function]bool{}
		for _, frame := range s.Stack {
			if f, _ := functionOf(frame); !seen[f] {
				seen[f], under[f] = true, under[f]+s.Commands
			}
		}
		if len(s.Stack) > 0 {
			total += s.Commands
		}
	}
	plumbing := map[function]bool{}
	for f, commands := range under {
		if float64(commands) >= nearlyAll*float64(total) {
			plumbing[f] = true
		}
	}
	if len(plumbing) == len(under) {
		return nil
	}
	return plumbing
}
