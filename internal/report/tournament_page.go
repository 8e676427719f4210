package report

import (
	_ "embed" // For the page's template.
	"fmt"
	"html/template"
	"io"
	"strings"
	"text/tabwriter"

	"example.com/rewind/internal/safetext"
)

//go:embed tournament.html
var tournamentSource string

var tournamentTemplate = template.Must(template.New("tournament").Funcs(template.FuncMap{
	"line":    safetext.Line[string],
	"number":  Number[int64],
	"percent": func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) },
	"rest":    func(share float64) float64 { return 1 - share },
	"next":    func(i int) int { return i + 1 },
}).Parse(tournamentSource))

// Summary describes the tournament in one line.
func (t *Tournament) Summary() string {
	games := Count(len(t.Games), "game")
	if !t.Complete() {
		games = fmt.Sprintf("only %s of %s", Number(len(t.Games)), Count(t.Planned, "game"))
	}
	return fmt.Sprintf("%s, %s, %s, %s for each pair with sides swapped: %s", Count(len(t.Standings), "team"),
		strings.Replace(strings.Replace(t.System, "-", " ", 1), "swiss", "Swiss", 1), Count(t.Rounds, "round"), Count(len(t.Seeds), "seed"), games)
}

// ProgressRange gives the interval of the progress as text.
func (s FinalStanding) ProgressRange() string {
	if s.ProgressInterval == nil {
		return "too few games"
	}
	return fmt.Sprintf("%.2f to %.2f", s.ProgressInterval[0], s.ProgressInterval[1])
}

// Print writes the standings as a table.
func (t *Tournament) Print(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintf(out, "A tournament of %s. %s.\n", t.Game, t.Summary())
	fmt.Fprintln(out, "\nrank\tteam\tgames\twins\tlosses\trate\t95% interval\tprogress\t95% interval\tcrashes")
	for _, s := range t.Standings {
		fmt.Fprintf(out, "%d\t%s\t%d\t%d\t%d\t%.1f%%\t%.1f%% to %.1f%%\t%.2f\t%s\t%d\n", s.Rank, safetext.Clip(s.Team, 40), s.Games, s.Wins, s.Losses,
			100*s.WinRate, 100*s.WinInterval[0], 100*s.WinInterval[1], s.Progress, s.ProgressRange(), s.Crashes)
	}
	if t.ScoreUnit != "" {
		fmt.Fprintf(out, "Progress is the score (%s), as a mean over the time of a game.\n", t.ScoreUnit)
	}
	forfeits, reasons := map[string]int{}, map[string]string{}
	for i, g := range t.Games {
		if g.Error != "" {
			fmt.Fprintf(out, "Game %d failed: %s\n", i+1, safetext.Clip(g.Error, 200))
		}
		if g.Forfeit != "" {
			forfeits[g.Loser()], reasons[g.Loser()] = forfeits[g.Loser()]+1, g.Forfeit
		}
	}
	for _, s := range t.Standings {
		if n := forfeits[s.Team]; n > 0 {
			fmt.Fprintf(out, "%s gave up %s: %s\n", safetext.Clip(s.Team, 40), Count(n, "game"), safetext.Clip(reasons[s.Team], 200))
		}
	}
	return out.Flush()
}

// Loser returns the team that did not win, or "" if none won.
func (g TournamentGame) Loser() string {
	switch g.Winner {
	case g.Teams[0]:
		return g.Teams[1]
	case g.Teams[1]:
		return g.Teams[0]
	}
	return ""
}

// WriteCSV writes one row for each team.
func (t *Tournament) WriteCSV(out io.Writer, style CSVStyle) error {
	w := NewCSVWriter(out, style)
	w.Text("rank", "team", "games", "wins", "losses", "crashes", "win_rate", "win_rate_low", "win_rate_high", "progress", "progress_low", "progress_high")
	for _, s := range t.Standings {
		if err := w.EndRow(); err != nil {
			return err
		}
		w.Int(int64(s.Rank))
		w.Text(s.Team)
		for _, n := range []int{s.Games, s.Wins, s.Losses, s.Crashes} {
			w.Int(int64(n))
		}
		for _, x := range []float64{s.WinRate, s.WinInterval[0], s.WinInterval[1], s.Progress} {
			w.Float(x)
		}
		if s.ProgressInterval == nil {
			w.Text("", "")
		} else {
			w.Float(s.ProgressInterval[0])
			w.Float(s.ProgressInterval[1])
		}
	}
	return w.EndRow()
}

// A meeting is how one team did against another.
type meeting struct{ Games, Wins, Losses int }

// WriteHTML writes a page that needs no other file and no script.
func (t *Tournament) WriteHTML(out io.Writer) error {
	place, grid := map[string]int{}, make([][]meeting, len(t.Standings))
	for i, s := range t.Standings {
		place[s.Team], grid[i] = i, make([]meeting, len(t.Standings))
	}
	for _, g := range t.Games {
		for side, team := range g.Teams {
			m := &grid[place[team]][place[g.Teams[1-side]]]
			if m.Games++; g.Winner == team {
				m.Wins++
			} else if g.Winner != "" {
				m.Losses++
			}
		}
	}
	return tournamentTemplate.Execute(out, struct {
		*Tournament
		Grid [][]meeting
	}{t, grid})
}
