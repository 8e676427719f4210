package match

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/rewind/internal/report"
)

// An entrant is one team of a tournament, with its results so far.
type entrant struct {
	Team
	games, wins, losses, crashes int
	progress                     float64 // The sum over its games that count for progress,
	scored                       int     // and their number.
	// bySeed holds its progress for each opponent and seed. The two games of a seed are alike, so they count as one sample.
	bySeed map[sample][]float64
}

type sample struct {
	round int
	seed  uint64
}

func (e *entrant) winRate() float64      { return round(float64(e.wins) / float64(max(e.games, 1))) }
func (e *entrant) meanProgress() float64 { return round(e.progress / float64(max(e.scored, 1))) }

// compareEntrants puts the better first. It goes by the share of wins, since a team that rested has played fewer games.
func compareEntrants(a, b *entrant) int {
	return cmp.Or(cmp.Compare(b.winRate(), a.winRate()), cmp.Compare(b.meanProgress(), a.meanProgress()))
}

// ranking lists the entrants' indexes, the best first.
func ranking(entrants []entrant) []int {
	order := make([]int, len(entrants))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return compareEntrants(&entrants[a], &entrants[b]) })
	return order
}

func standings(entrants []entrant) []report.Standing {
	order, rows := ranking(entrants), make([]report.Standing, len(entrants))
	for i, index := range order {
		e := &entrants[index]
		rows[i] = report.Standing{Rank: i + 1, Team: e.Name, Games: e.games, Wins: e.wins, Progress: e.meanProgress()}
		if i > 0 && compareEntrants(e, &entrants[order[i-1]]) == 0 {
			rows[i].Rank = rows[i-1].Rank
		}
	}
	return rows
}

func finalStandings(entrants []entrant) []report.FinalStanding {
	rows, final := standings(entrants), []report.FinalStanding{}
	for i, index := range ranking(entrants) {
		e := &entrants[index]
		final = append(final, report.FinalStanding{
			Standing: rows[i], Who: e.Who(), Losses: e.losses, Crashes: e.crashes,
			WinRate: e.winRate(), WinInterval: wilson(e.wins, e.games), ProgressInterval: e.progressInterval(),
		})
	}
	return final
}

// progressInterval is Student's 95% interval, or nil for fewer than two samples.
func (e *entrant) progressInterval() *[2]float64 {
	var samples []float64
	for _, games := range e.bySeed {
		samples = append(samples, stat.Mean(games, nil))
	}
	n := float64(len(samples))
	if n < 2 {
		return nil
	}
	slices.Sort(samples) // So that rounding does not depend on the map's order.
	spread := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * stat.StdDev(samples, nil) / math.Sqrt(n)
	low := e.meanProgress() - spread
	if samples[0] >= 0 {
		low = max(low, 0)
	}
	return &[2]float64{round(low), round(e.meanProgress() + spread)}
}
