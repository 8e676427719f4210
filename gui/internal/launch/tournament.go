package launch

import (
	"path/filepath"

	"example.com/rewind/internal/report"
	"example.com/rewind/internal/viewer"
)

// ReadResults reads the folder of a tournament.
func ReadResults(folder string) (viewer.Results, error) {
	t, err := report.ReadTournament(folder)
	if err != nil {
		return viewer.Results{}, err
	}
	results := viewer.Results{Title: "A tournament of " + t.Game, Planned: max(t.Planned, len(t.Games))}
	for _, g := range t.Games {
		result := viewer.Result{Teams: g.Teams, Duration: g.Duration, Outcome: outcome(g)}
		if g.Recording != "" {
			result.Path = filepath.Join(folder, g.Recording)
		}
		for _, s := range g.Standings {
			result.Table = append(result.Table, viewer.Rank{Place: s.Rank, Team: s.Team, Games: s.Games, Wins: s.Wins, Progress: s.Progress})
		}
		results.Games = append(results.Games, result)
	}
	return results, nil
}

func outcome(g report.TournamentGame) string {
	switch {
	case g.Error != "":
		return "the game failed: " + g.Error
	case g.Forfeit != "":
		return g.Winner + " won, because the other team gave up (" + g.Forfeit + ")"
	case g.Winner != "":
		return g.Winner + " won"
	}
	return "nobody won; the scores were " + report.Number(g.Scores[0]) + " and " + report.Number(g.Scores[1])
}
