package match

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"text/tabwriter"

	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
)

// Print writes the comparison for people to read.
func (c *Comparison) Print(w io.Writer) error {
	out, turn := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0), c.opts.Game.Info().Turn
	fmt.Fprintf(out, "%s\n%s of %s, each played twice, in %.1f s. Times are in %ss.\n", c.headline(), report.Count(len(c.Seeds), "seed"), c.Game, c.Seconds, turn)
	if len(c.Seeds) > 0 {
		c.printMeasures(out, turn)
		teams := []TeamReport{c.Old, c.New}
		printMilestones(out, "median time for the first player to", teams, len(c.Seeds), firstMilestones)
		printMilestones(out, fmt.Sprintf("median time for %d players to", c.opts.scoreboard().Needed), teams, len(c.Seeds),
			func(t TeamReport) []Milestone { return t.GroupMilestones })
		c.printHabits(out)
		printClocks(out, teams, turn)
		c.printErrors(out)
		c.printExtreme(out)
	}
	printInterrupted(out, c.Interrupted)
	return out.Flush()
}

func (c *Comparison) headline() string {
	reasons := map[Verdict]map[Measure]string{
		Better: {ByWins: "it wins more games", ByProgress: "it gets further, or sooner"},
		Worse:  {ByWins: "it wins fewer games", ByProgress: "it gets less far, or later"},
	}
	switch {
	case c.Verdict != CannotTell:
		return fmt.Sprintf("The new version is %s: %s.", c.Verdict, reasons[c.Verdict][c.DecidedBy])
	case len(c.Seeds) < c.most:
		return "Cannot tell: the comparison was stopped early."
	case c.DiffersMost == nil:
		return "Cannot tell: both versions had the same result on every seed."
	case c.evidence.progressTest.verdict(progressRisk) != 0 && c.Progress.Interval != nil:
		return "Cannot tell: one version makes more progress, but the other won more games. Try more --games."
	}
	return "Cannot tell: the difference could be chance. The intervals say how large it may be; more --games narrow them."
}

func (c *Comparison) printMeasures(out io.Writer, turn string) {
	fmt.Fprintln(out, "\nmeasure\told\tnew\tchange\t95% interval")
	percent := func(x float64) string { return fmt.Sprintf("%+.1f%%", 100*x) }
	fmt.Fprintf(out, "wins\t%d\t%d\t%s\n", c.Old.Wins, c.New.Wins, c.WinRate.text(percent))
	if c.Old.Score == nil || c.New.Score == nil {
		return
	}
	var older, newer []float64
	for _, p := range c.Seeds {
		older, newer = append(older, p.Old.Teams[0].MeanScore), append(newer, p.New.Teams[0].MeanScore)
	}
	signed := func(x float64) string { return fmt.Sprintf("%+.3f", x) }
	fmt.Fprintf(out, "%s, mean over time\t%.3f\t%.3f\t%s\n", c.ScoreUnit, median(older), median(newer), c.Progress.text(signed))
	fmt.Fprintf(out, "%s at the end\t%s\t%s\n", c.ScoreUnit, report.Number(c.Old.Score.Median), report.Number(c.New.Score.Median))
	if score := c.Old.Score.Median; c.DecidedBy == ByProgress && c.opts.scoreboard().KeepsBest && score == c.New.Score.Median && score > 0 {
		when := map[Verdict]string{Better: "sooner", Worse: "later"}[c.Verdict]
		shift := math.Abs(c.Progress.Difference) * float64(c.opts.Limit) / float64(score)
		fmt.Fprintf(out, "That is the same progress, about %s %s.\n", report.Count(int(math.Round(shift)), turn), when)
	}
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (e Estimate) text(format func(float64) string) string {
	if e.Interval == nil {
		return format(e.Difference) + "\ttoo few seeds"
	}
	return format(e.Difference) + "\t" + format(e.Interval[0]) + " to " + format(e.Interval[1])
}

func (c *Comparison) printErrors(out io.Writer) {
	for version, t := range []TeamReport{c.Old, c.New} {
		games := func(yield func(*Outcome) bool) {
			for _, p := range c.Seeds {
				if !yield([]*Outcome{p.Old, p.New}[version]) {
					return
				}
			}
		}
		printCrashes(out, t, c.opts.Teams[0].Name, games)
		printFailedGames(out, games)
	}
}

func (c *Comparison) printExtreme(out io.Writer) {
	if c.DiffersMost == nil {
		return
	}
	p := c.extremes[0]
	fmt.Fprintf(out, "\nSeed %d differs most:\n", p.Seed)
	for version, g := range []*Outcome{p.Old, p.New} {
		fmt.Fprintf(out, "  %s\t%s at %s\t%s %s", versionNames[version], g.result(), report.Number(g.Duration), c.ScoreUnit, report.Number(g.Teams[0].score()))
		if g.Recording != nil {
			fmt.Fprint(out, "\t", safetext.Line(*g.Recording))
		}
		fmt.Fprintln(out)
	}
}

// WriteJSON writes the comparison as one document.
func (c *Comparison) WriteJSON(out io.Writer) error { return newEncoder(out).Encode(c) }

// WriteCSV writes one row for each seed.
func (c *Comparison) WriteCSV(out io.Writer, style report.CSVStyle) error {
	w := report.NewCSVWriter(out, style)
	w.Text("seed")
	for _, version := range versionNames {
		for _, column := range []string{"won", "end", "duration", "score", "mean score", "crashes"} {
			w.Text(version + " " + column)
		}
	}
	for _, p := range c.Seeds {
		if err := w.EndRow(); err != nil {
			return err
		}
		w.Text(strconv.FormatUint(p.Seed, 10))
		for _, g := range []*Outcome{p.Old, p.New} {
			t := &g.Teams[0]
			w.Text(strconv.FormatBool(g.wonBy(t.Name)), string(g.End))
			w.Int(g.Duration)
			w.Int(t.score())
			w.Float(t.MeanScore)
			w.Int(int64(g.crashesOf(t.Name)))
		}
	}
	return w.EndRow()
}
