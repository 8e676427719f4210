package match

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A comparison looks at its result after every seed, so an ordinary test would find
// differences that are not there. It uses tests by betting instead. An imaginary gambler
// bets on each seed that one version is ahead. If neither is, each bet is fair, and the chance
// that the gambler's money ever grows by a factor of 1/risk is at most risk (Ville's inequality).

// The risk of a false verdict from each of the two tests.
const (
	winRisk      = 0.01
	progressRisk = 0.03
)

// stakes are the shares of its money that the gambler bets. The money is divided between them,
// and between the two versions, since small differences need small stakes and large ones large stakes.
var stakes = [...]float64{0.06, 0.12, 0.2, 0.3, 0.45, 0.65, 0.9}

// A gambler holds the logarithm of the money for each stake: first those on a gain, then those on a loss.
type gambler [2 * len(stakes)]float64

// bet settles one result, from -1 to 1.
func (g *gambler) bet(result float64) {
	for i, stake := range stakes {
		g[i] += math.Log1p(stake * result)
		g[len(stakes)+i] += math.Log1p(-stake * result)
	}
}

// verdict is 1 if the results are surely above 0, -1 if they are surely below, and else 0.
func (g *gambler) verdict(risk float64) int {
	enough := math.Log(float64(len(g)) / risk)
	switch {
	case floats.LogSumExp(g[:len(stakes)]) >= enough:
		return 1
	case floats.LogSumExp(g[len(stakes):]) >= enough:
		return -1
	}
	return 0
}

// A rankTest bets on the sign of each difference, and more on one that is large beside the earlier
// ones. It is a sequential signed-rank test, so one extreme game cannot decide it.
type rankTest struct {
	gambler
	sizes []float64 // In order.
}

func (t *rankTest) add(difference float64) {
	if difference == 0 {
		return
	}
	size := math.Abs(difference)
	rank, _ := slices.BinarySearch(t.sizes, math.Nextafter(size, math.Inf(1)))
	t.sizes = slices.Insert(t.sizes, rank, size)
	t.bet(math.Copysign(float64(rank+1)/float64(len(t.sizes)), difference))
}

// evidence holds the differences, new minus old, of the seeds so far.
type evidence struct {
	wins, progress []float64
	netWins        float64
	winTest        gambler
	progressTest   rankTest
}

func (e *evidence) add(win, progress float64) {
	e.wins, e.progress, e.netWins = append(e.wins, win), append(e.progress, progress), e.netWins+win
	e.winTest.bet(win)
	e.progressTest.add(progress)
}

// verdict says which version is better, and by which measure. Progress cannot decide for the version
// that won less, nor before there are enough seeds for an interval.
func (e *evidence) verdict() (Verdict, Measure) {
	verdicts := map[int]Verdict{1: Better, -1: Worse}
	if side := e.winTest.verdict(winRisk); side != 0 {
		return verdicts[side], ByWins
	}
	if side := e.progressTest.verdict(progressRisk); side != 0 && float64(side)*e.netWins >= 0 && e.hasInterval() {
		return verdicts[side], ByProgress
	}
	return CannotTell, ""
}

// An Estimate is a difference, new minus old. The two intervals of a comparison both hold
// the truth with at least 95% confidence, whenever it stopped.
type Estimate struct {
	Difference float64 `json:"difference"`
	// Interval is null if there are too few games for one.
	Interval *[2]float64 `json:"interval"`
}

// winEstimate gives the difference between the win rates.
func (e *evidence) winEstimate() Estimate {
	if len(e.wins) == 0 {
		return Estimate{}
	}
	low, high := bounds(-1, 1, func(guess float64) int {
		var g gambler
		for _, win := range e.wins {
			g.bet((win - guess) / (1 + math.Abs(guess)))
		}
		return g.verdict(winRisk)
	})
	return Estimate{round(e.netWins / float64(len(e.wins))), &[2]float64{round(low), round(high)}}
}

// progressEstimate gives the typical difference in progress: the shift that makes the signed ranks balance.
func (e *evidence) progressEstimate() Estimate {
	if len(e.progress) == 0 {
		return Estimate{}
	}
	least, most := e.progressRange()
	from, to := bounds(least, most, func(guess float64) int {
		t := e.testAgainst(guess)
		return cmp.Compare(t.gambler[0], t.gambler[len(stakes)])
	})
	estimate := Estimate{Difference: round((from + to) / 2)}
	if e.hasInterval() {
		low, high := bounds(least, most, func(guess float64) int { return e.testAgainst(guess).verdict(progressRisk) })
		estimate.Interval = &[2]float64{round(low), round(high)}
	}
	return estimate
}

// testAgainst tests whether the differences in progress lie above or below a guess.
func (e *evidence) testAgainst(guess float64) *rankTest {
	var t rankTest
	for _, difference := range e.progress {
		t.add(difference - guess)
	}
	return &t
}

// progressRange returns two guesses that have all the differences between them.
func (e *evidence) progressRange() (least, most float64) {
	return floats.Min(e.progress) - 1, floats.Max(e.progress) + 1
}

func (e *evidence) hasInterval() bool {
	least, most := e.progressRange()
	return e.testAgainst(least).verdict(progressRisk) == 1 && e.testAgainst(most).verdict(progressRisk) == -1
}

// bounds returns the range of guesses that the test does not reject. It must give 1 for a
// guess that is too low, and -1 for one that is too high.
func bounds(least, most float64, test func(guess float64) int) (low, high float64) {
	edge := func(below func(guess float64) bool) float64 {
		from, to := least, most
		for range 40 {
			if middle := (from + to) / 2; below(middle) {
				from = middle
			} else {
				to = middle
			}
		}
		return from
	}
	return edge(func(guess float64) bool { return test(guess) > 0 }), edge(func(guess float64) bool { return test(guess) >= 0 })
}
