package match

import "slices"

// A pairing is two teams that meet, by their index.
type pairing [2]int

func (p pairing) sorted() pairing { return pairing{min(p[0], p[1]), max(p[0], p[1])} }

// roundRobinRounds returns how many rounds it takes for every team to meet every other.
func roundRobinRounds(teams int) int { return teams - 1 + teams%2 }

// roundRobin pairs one round, from 0, by the circle method. With an odd number of teams, one rests.
func roundRobin(teams, round int) (pairs []pairing) {
	circle := roundRobinRounds(teams)
	if teams%2 == 0 {
		pairs = append(pairs, pairing{round, teams - 1})
	}
	for i := 1; i <= circle/2; i++ {
		pairs = append(pairs, pairing{(round + i) % circle, (round + circle - i) % circle})
	}
	return pairs
}

// maxPairingSteps bounds the search for a Swiss round in which no two teams meet again.
const maxPairingSteps = 100_000

// swiss pairs each team with the nearest one in the ranking that it has not met. With an odd number of
// teams, the lowest of those that have played most rests. Teams meet again only if no other way is found.
func swiss(ranking []int, games func(team int) int, met map[pairing]bool) []pairing {
	if ranking = slices.Clone(ranking); len(ranking)%2 == 1 {
		rests := 0
		for i, team := range ranking {
			if games(team) >= games(ranking[rests]) {
				rests = i
			}
		}
		ranking = slices.Delete(ranking, rests, rests+1)
	}
	steps := 0
	var search func(left []int) ([]pairing, bool)
	search = func(left []int) ([]pairing, bool) {
		for i := 1; i < len(left) && steps < maxPairingSteps; i++ {
			if pair := (pairing{left[0], left[i]}); !met[pair.sorted()] {
				steps++
				if rest, ok := search(slices.Concat(left[1:i], left[i+1:])); ok {
					return append([]pairing{pair}, rest...), true
				}
			}
		}
		return nil, len(left) == 0
	}
	pairs, ok := search(ranking)
	if !ok {
		for two := range slices.Chunk(ranking, 2) {
			pairs = append(pairs, pairing(two))
		}
	}
	return pairs
}
