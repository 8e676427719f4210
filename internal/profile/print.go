package profile

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
)

// Print writes each team's tables, with at most that many rows in each.
func (p *Profile) Print(out io.Writer, rows int) {
	for i, team := range p.Teams() {
		if i > 0 {
			fmt.Fprintln(out)
		}
		team.print(out, p.Turn, rows)
	}
	if len(p.Players) == 0 {
		fmt.Fprintln(out, "No player played in that part of the game.")
	} else if !p.Probed {
		fmt.Fprintln(out, "\nThe recording does not say which function sent each command. For that, record a Python program with 'rewind match'. A script that starts it must add to PYTHONPATH, and not replace it.")
	}
}

// headline says in one sentence where the most time went.
func (s *Summary) headline(turn string) string {
	players := int64(len(s.Players))
	text := fmt.Sprintf("Team %s, %s", safetext.Clip(s.Team, 40), report.Count(len(s.Players), "player"))
	if s.Time == 0 {
		return text + ": its commands took no game time."
	}
	top := s.Aims[0]
	what := "on " + top.Name
	switch {
	case top.Name == idle:
		what = "with no command under way"
	case top.Name == aimless:
		what = "moving and looking, with nothing done afterwards"
	case len(top.Parts) > 1:
		what += ", with the moves and looks that led to it"
	}
	if text += ": the average player"; players == 1 {
		text = strings.TrimSuffix(text, "the average player") + "it"
	}
	return fmt.Sprintf("%s spent %s of its %s %ss (%s) %s.",
		text, report.Number(top.Time/players), report.Number(s.Time/players), turn, s.share(top.Time), what)
}

func (s *Summary) share(turns int64) string {
	return fmt.Sprintf("%.0f%%", 100*float64(turns)/float64(max(s.Time, 1)))
}

func (s *Summary) print(out io.Writer, turn string, limit int) {
	fmt.Fprintln(out, s.headline(turn))
	for _, habit := range s.Habits {
		fmt.Fprintln(out, habit)
	}
	if len(s.Functions) > 0 {
		s.printRows(out, "function, with those that it calls\tmostly for", s.Functions, limit, func(r *Row) string {
			return probe.Frame(fmt.Sprintf("%s:%d %s", r.File, r.Line, r.Name)).String() + "\t" + mostly(r, 2)
		})
	}
	if len(s.Aims) != len(s.Commands) || len(s.Aims) > 0 && len(s.Aims[0].Parts) > 1 {
		s.printRows(out, "aim\tmade of", s.Aims, limit, func(r *Row) string {
			if len(r.Parts) == 1 && r.Parts[0].Name == r.Name {
				return r.Name + "\t-"
			}
			return r.Name + "\t" + mostly(r, 3)
		})
	}
	s.printRows(out, "command", s.Commands, limit, func(r *Row) string { return r.Name })
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\nplayer\ttime\tidle\tcommands\tthinking\tslowest\tCPU")
	for _, p := range s.Players[:min(len(s.Players), limit)] {
		real := func(micros int64) string {
			if !p.Probed {
				return "-"
			}
			return (time.Duration(micros) * time.Microsecond).Round(100 * time.Microsecond).String()
		}
		fmt.Fprintf(table, "#%d\t%s\t%s\t%s\t%s\t%s\t%s\n", p.Player, report.Number(p.Time), report.Number(p.Idle),
			report.Number(p.Commands), real(p.ThinkMicros), real(p.SlowestMicros), real(p.CPUMicros))
	}
	table.Flush()
	printRest(out, len(s.Players)-limit)
}

func (s *Summary) printRows(out io.Writer, heading string, rows []*Row, limit int, name func(*Row) string) {
	table := tabwriter.NewWriter(out, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "\nshare\ttime\tcommands\t"+heading)
	for _, r := range rows[:min(len(rows), limit)] {
		fmt.Fprintf(table, "%4s\t%s\t%s\t%s\n", s.share(r.Time), report.Number(r.Time), report.Number(r.Commands), name(r))
	}
	table.Flush()
	printRest(out, len(rows)-limit)
}

func printRest(out io.Writer, rest int) {
	if rest > 0 {
		fmt.Fprintf(out, "… and %d more; -n shows more rows\n", rest)
	}
}

// mostly lists the largest parts of a row, with their shares of it.
func mostly(r *Row, most int) string {
	var parts []string
	for _, part := range r.Parts[:min(len(r.Parts), most)] {
		if percent := 100 * float64(part.Time) / float64(max(r.Time, 1)); percent >= 5 {
			parts = append(parts, fmt.Sprintf("%s %.0f%%", part.Name, percent))
		}
	}
	return strings.Join(parts, ", ")
}
