package match

import (
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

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
	fmt.Fprintf(out, "%s of %s in %.1f s", report.Count(r.Count(), "game"), r.Game, r.Seconds)
	drawn := r.Ends[server.Decided]
	for _, t := range r.Teams {
		drawn -= t.Wins
	}
	if drawn > 0 {
		ends[0] += fmt.Sprintf(" (%s won by no team)", report.Number(drawn))
	}
	if r.Count() == 0 {
		fmt.Fprintln(out)
		r.printKept(out)
		return out.Flush()
	}
	turn := r.opts.Game.Info().Turn
	fmt.Fprintf(out, ": %s. Times are in %ss.\n", strings.Join(ends, ", "), turn)
	r.printWins(out)
	r.printScores(out)
	printMilestones(out, "median time to", r.Teams, r.Count(), firstMilestones)
	r.printDiagnoses(out)
	r.printFailures(out)
	printClocks(out, r.Teams, turn)
	for _, t := range r.Teams {
		printCrashes(out, t, t.Name, r.Games())
	}
	printFailedGames(out, r.Games())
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

func printMilestones(out io.Writer, heading string, teams []TeamReport, games int, of func(TeamReport) []Milestone) {
	names := milestoneNames(teams, of)
	if len(names) == 0 {
		return
	}
	fmt.Fprint(out, "\n", heading)
	for _, t := range teams {
		fmt.Fprint(out, "\t", t.Name)
	}
	for _, name := range names {
		fmt.Fprint(out, "\n", name)
		for _, t := range teams {
			switch i := slices.IndexFunc(of(t), func(m Milestone) bool { return m.Name == name }); {
			case i < 0:
				fmt.Fprint(out, "\tnever")
			case of(t)[i].Games == games:
				fmt.Fprint(out, "\t", report.Number(of(t)[i].Median))
			default:
				fmt.Fprintf(out, "\t%s (in %s)", report.Number(of(t)[i].Median), report.Count(of(t)[i].Games, "game"))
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
				heading, t.Name, f.Kind, f.Cause, report.Number(f.Count), float64(f.Count)/float64(r.Count()))
			heading = ""
		}
		if more := len(t.Failures) - shownFailures; more > 0 {
			fmt.Fprintf(out, "%s\t%d more, in --json\t\t\t\n", t.Name, more)
		}
	}
}

// printCrashes shows a team's crashes that differ in how they ended. In the games, the team has that name.
func printCrashes(out io.Writer, t TeamReport, name string, games iter.Seq[*Outcome]) {
	if t.Crashes == 0 {
		return
	}
	fmt.Fprintf(out, "\n%s crashed %s\n", t.Name, report.Count(t.Crashes, "time"))
	var seen []string
	for g := range games {
		for _, crash := range g.Crashes {
			words := crash.LastWords[max(len(crash.LastWords)-shownWords, 0):]
			kind := fmt.Sprint(crash.Exit, words[max(len(words)-1, 0):])
			if crash.Team != name || len(seen) == shownCrashes || slices.Contains(seen, kind) {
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

func printFailedGames(out io.Writer, games iter.Seq[*Outcome]) {
	shown := 0
	for g := range games {
		if g.Error != "" && shown < shownCrashes {
			shown++
			first, _, _ := strings.Cut(g.Error, "\n")
			fmt.Fprintf(out, "\nseed %d failed: %s\n", g.Seed, safetext.Line(first))
		}
	}
}

func (r *Report) printKept(out io.Writer) {
	if r.kept.count > 0 {
		fmt.Fprintf(out, "\nKept %s, the worst first:\n", report.Count(r.kept.count, "recording"))
	}
	for _, g := range r.kept.worst[:min(len(r.kept.worst), shownGames)] {
		fmt.Fprintf(out, "  %s\t%s at %s\n", safetext.Line(*g.Recording), g.result(), report.Number(g.Duration))
	}
	if more := r.kept.count - shownGames; more > 0 {
		fmt.Fprintf(out, "  and %s more\n", report.Number(more))
	}
	printInterrupted(out, r.Interrupted)
}

func printInterrupted(out io.Writer, games []*Outcome) {
	heading := "\nStill being played, and not counted:\n"
	for _, g := range games {
		name := fmt.Sprint("seed ", g.Seed)
		if g.Recording != nil {
			name = safetext.Line(*g.Recording)
		}
		fmt.Fprintf(out, "%s  %s\tinterrupted at %s\n", heading, name, report.Number(g.Duration))
		heading = ""
	}
}

func (r *Report) printScores(out io.Writer) {
	heading := "\n" + r.ScoreUnit + "\tmedian\tbest\tworst\n"
	for _, t := range r.Teams {
		if s := t.Score; s != nil {
			fmt.Fprintf(out, "%s%s\t%s\t%s\t%s\n", heading, t.Name, report.Number(s.Median), report.Number(s.Best), report.Number(s.Worst))
			heading = ""
		}
	}
}

// printClocks shows the slowest move of each team of programs, and the players that stopped playing.
func printClocks(out io.Writer, teams []TeamReport, turn string) {
	heading, lost := "\nteam\tslowest move\tmade by\t"+turn+"s lost\tmost by one player\n", false
	for _, t := range teams {
		if c := t.Clock; c != nil {
			took := time.Duration(c.Slowest.Slowest * float64(time.Second)).Round(100 * time.Microsecond)
			fmt.Fprintf(out, "%s%s\t%v\t#%d at %s, seed %d\t%s\t%s\n", heading, t.Name, took,
				c.Slowest.Player, report.Number(c.Slowest.SlowestAt), c.Seed, report.Number(c.Lost), report.Number(c.MostLost))
			heading, lost = "", lost || c.Lost > 0
		}
	}
	if lost {
		fmt.Fprintln(out, "A player loses time when the clock goes on before it has moved. A --patience above its slowest move prevents that.")
	}
	heading = "\n"
	for _, t := range teams {
		for _, a := range t.Absences {
			how := "left before the end"
			if a.How == Quiet {
				how = "went quiet and never moved again"
			}
			fmt.Fprintf(out, "%s%s: %s %s (the first was #%d at %s, seed %d)\n",
				heading, t.Name, report.Count(a.Count, "player"), how, a.Player, report.Number(a.Time), a.Seed)
			heading = ""
		}
	}
}
