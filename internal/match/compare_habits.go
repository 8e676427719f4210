package match

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// habitRisk is the chance, for each habit, of reporting a change where there is none.
const habitRisk = 0.05

// A HabitChange says in how many games each version had one habit.
type HabitChange struct {
	Kind     string `json:"kind"`
	OldGames int    `json:"old_games"`
	NewGames int    `json:"new_games"`
	// Change is "came", "went", "more-often", "less-often", or "" if the difference could be chance.
	Change string `json:"change"`
}

// habitChanges compares each habit by a sign test on the seeds in which only one version had it.
func habitChanges(seeds []SeedPair) []HabitChange {
	type counts struct{ both, onlyOld, onlyNew int }
	all := map[string]counts{}
	for _, p := range seeds {
		older, newer := p.Old.Teams[0].habitKinds(), p.New.Teams[0].habitKinds()
		for _, kind := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(older, newer)))) {
			n := all[kind]
			switch {
			case !slices.Contains(older, kind):
				n.onlyNew++
			case !slices.Contains(newer, kind):
				n.onlyOld++
			default:
				n.both++
			}
			all[kind] = n
		}
	}
	changes := []HabitChange{}
	for _, kind := range slices.Sorted(maps.Keys(all)) {
		n := all[kind]
		h := HabitChange{Kind: kind, OldGames: n.both + n.onlyOld, NewGames: n.both + n.onlyNew}
		switch coin := (distuv.Binomial{N: float64(n.onlyOld + n.onlyNew), P: 0.5}); {
		case 2*coin.CDF(float64(min(n.onlyOld, n.onlyNew))) > habitRisk:
		case h.OldGames == 0:
			h.Change = "came"
		case h.NewGames == 0:
			h.Change = "went"
		case h.NewGames > h.OldGames:
			h.Change = "more-often"
		default:
			h.Change = "less-often"
		}
		changes = append(changes, h)
	}
	return changes
}

func (t *TeamOutcome) habitKinds() (kinds []string) {
	for _, habit := range t.Habits {
		kinds = append(kinds, habit.Kind)
	}
	return kinds
}

func (c *Comparison) printHabits(out io.Writer) {
	words := map[string]string{"came": "it came", "went": "it went", "more-often": "more often", "less-often": "less often", "": "could be chance"}
	heading := "\ngames with the habit\told\tnew\tchange\tfor example\n"
	for _, h := range c.Habits {
		examples, change := c.New.Habits, words[h.Change]
		if h.OldGames > h.NewGames {
			examples = c.Old.Habits
		} else if h.OldGames == h.NewGames {
			change = "none"
		}
		example := examples[slices.IndexFunc(examples, func(f FindingCount) bool { return f.Kind == h.Kind })]
		fmt.Fprintf(out, "%s%s\t%d\t%d\t%s\tseed %d: %s\n", heading, h.Kind, h.OldGames, h.NewGames, change, example.Seed, example.First.Text)
		heading = ""
	}
}
