package match

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/server"
)

// How much of a long list the text shows; JSON has it all.
const (
	shownFailures = 8
	shownCrashes  = 3
	shownWords    = 8
	shownGames    = 10
)

var endWords = []struct {
	end   server.End
	words string
}{
	{server.Decided, "decided"},
	{server.OutOfTurns, "stopped at the limit"},
	{server.Deserted, "left with no player"},
	{server.Stalled, "stalled"},
	{server.Quit, "quit"},
	{server.Failed, "failed"},
}

// Print writes the report for people to read.
func (r *Report) Print(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	var ends []string
	for _, e := range endWords {
		if n := r.Ends[e.end]; n > 0 {
			ends = append(ends, report.Number(n)+" "+e.words)
		}
	}
	fmt.Fprintf(out, "%s of %s in %.1f s", report.Count(len(r.Games), "game"), r.Game, r.Seconds)
	drawn := r.Ends[server.Decided]
	for _, t := range r.Teams {
		drawn -= t.Wins
	}
	if drawn > 0 {
		ends[0] += fmt.Sprintf(" (%s won by no team)", report.Number(drawn))
	}
	if len(r.Games) == 0 {
		fmt.Fprintln(out)
		return out.Flush()
	}
	fmt.Fprintf(out, ": %s. Times are in %ss.\n", strings.Join(ends, ", "), r.turn)
	r.printWins(out)
	r.printMilestones(out)
	r.printFailures(out)
	r.printErrors(out)
	r.printKept(out)
	return out.Flush()
}

func (r *Report) printWins(out io.Writer) {
	fmt.Fprintln(out, "\nteam\twins\trate\t95% interval\tmedian win\tbest\tworst\tplayed by")
	for _, t := range r.Teams {
		times := "-\t-\t-"
		if t.Wins > 0 {
			times = report.Number(t.WinTime.Median) + "\t" + report.Number(t.WinTime.Best) + "\t" + report.Number(t.WinTime.Worst)
		}
		fmt.Fprintf(out, "%s\t%d\t%.1f%%\t%.1f%% to %.1f%%\t%s\t%s\n",
			t.Name, t.Wins, 100*t.WinRate, 100*t.Interval[0], 100*t.Interval[1], times, safetext.Clip(t.Who, 40))
	}
}

func (r *Report) printMilestones(out io.Writer) {
	names := r.milestoneNames()
	if len(names) == 0 {
		return
	}
	fmt.Fprint(out, "\nmedian time to")
	for _, t := range r.Teams {
		fmt.Fprint(out, "\t", t.Name)
	}
	for _, name := range names {
		fmt.Fprint(out, "\n", name)
		for _, t := range r.Teams {
			switch i := slices.IndexFunc(t.Milestones, func(m Milestone) bool { return m.Name == name }); {
			case i < 0:
				fmt.Fprint(out, "\tnever")
			case t.Milestones[i].Games == len(r.Games):
				fmt.Fprint(out, "\t", report.Number(t.Milestones[i].Median))
			default:
				fmt.Fprintf(out, "\t%s (in %s)", report.Number(t.Milestones[i].Median), report.Count(t.Milestones[i].Games, "game"))
			}
		}
	}
	fmt.Fprintln(out)
}

func (r *Report) printFailures(out io.Writer) {
	heading := "\nteam\tfailure\tcause\tcount\ta game\n"
	for _, t := range r.Teams {
		for _, f := range t.Failures[:min(len(t.Failures), shownFailures)] {
			fmt.Fprintf(out, "%s%s\t%s\t%s\t%s\t%.2f\n",
				heading, t.Name, f.Kind, f.Cause, report.Number(f.Count), float64(f.Count)/float64(len(r.Games)))
			heading = ""
		}
		if more := len(t.Failures) - shownFailures; more > 0 {
			fmt.Fprintf(out, "%s\t%d more, in --json\t\t\t\n", t.Name, more)
		}
	}
}

// printErrors shows failed games, and crashes that differ in how they ended.
func (r *Report) printErrors(out io.Writer) {
	for _, t := range r.Teams {
		if t.Crashes > 0 {
			fmt.Fprintf(out, "\n%s crashed %s\n", t.Name, report.Count(t.Crashes, "time"))
		}
		var seen []string
		for _, g := range r.Games {
			for _, crash := range g.Crashes {
				words := crash.LastWords[max(len(crash.LastWords)-shownWords, 0):]
				kind := fmt.Sprint(crash.Exit, words[max(len(words)-1, 0):])
				if crash.Team != t.Name || len(seen) == shownCrashes || slices.Contains(seen, kind) {
					continue
				}
				seen = append(seen, kind)
				fmt.Fprintf(out, "  seed %d, at %d: %s\n", g.Seed, crash.Time, crash.Exit)
				for _, line := range words {
					fmt.Fprintln(out, "    |", safetext.Clip(strings.ReplaceAll(line, "\t", "    "), 200))
				}
			}
		}
	}
	shown := 0
	for _, g := range r.Games {
		if g.Error != "" && shown < shownCrashes {
			shown++
			first, _, _ := strings.Cut(g.Error, "\n")
			fmt.Fprintf(out, "\nseed %d failed: %s\n", g.Seed, safetext.Line(first))
		}
	}
}

func (r *Report) printKept(out io.Writer) {
	if len(r.worst) == 0 {
		return
	}
	fmt.Fprintf(out, "\nKept %s, the worst first:\n", report.Count(len(r.worst), "recording"))
	for _, g := range r.worst[:min(len(r.worst), shownGames)] {
		how := "no winner (" + string(g.End) + ")"
		if g.Winner != nil {
			how = *g.Winner + " won"
		}
		fmt.Fprintf(out, "  %s\t%s at %s\n", safetext.Line(*g.Recording), how, report.Number(g.Duration))
	}
	if more := len(r.worst) - shownGames; more > 0 {
		fmt.Fprintf(out, "  and %s more\n", report.Number(more))
	}
}

// WriteCSV writes one row for each game. After the game's own columns, each
// team has its crashes, the turn of each milestone, and each failure's count.
func (r *Report) WriteCSV(w io.Writer) error {
	heading := []string{"seed", "winner", "duration", "commands", "recording", "end"}
	milestones := r.milestoneNames()
	for _, t := range r.Teams {
		heading = append(heading, escapeFormula(t.Name+" crashes"))
		for _, name := range milestones {
			heading = append(heading, escapeFormula(t.Name+" "+name))
		}
		for _, f := range t.Failures {
			heading = append(heading, escapeFormula(t.Name+" "+f.Kind+" "+f.Cause))
		}
	}
	rows := [][]string{heading}
	for _, g := range r.Games {
		rows = append(rows, r.row(g, milestones))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func (r *Report) row(g *Outcome, milestones []string) []string {
	text := func(s *string) string {
		if s == nil {
			return ""
		}
		return escapeFormula(*s)
	}
	row := []string{
		fmt.Sprint(g.Seed), text(g.Winner), fmt.Sprint(g.Duration), fmt.Sprint(g.Commands), text(g.Recording), string(g.End),
	}
	for i, t := range r.Teams {
		row = append(row, strconv.Itoa(g.crashesOf(t.Name)))
		for _, name := range milestones {
			if turn, reached := g.Teams[i].Milestones[name]; reached {
				row = append(row, fmt.Sprint(turn))
			} else {
				row = append(row, "")
			}
		}
		for _, f := range t.Failures {
			count := 0
			if j := indexFailure(g.Teams[i].Failures, f); j >= 0 {
				count = g.Teams[i].Failures[j].Count
			}
			row = append(row, strconv.Itoa(count))
		}
	}
	return row
}

// escapeFormula keeps a spreadsheet from taking text for a formula.
func escapeFormula(text string) string {
	if text = safetext.Line(text); text != "" && strings.ContainsRune("=+-@", rune(text[0])) {
		return "'" + text
	}
	return text
}
