package report

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"example.com/rewind/internal/safetext"
)

const notGraded = "not graded"

func markColumns(m *Mark) []string {
	names := []string{"points", "lost", "undecided", "total"}
	for _, part := range m.Parts {
		names = append(names, part.Part+"_points")
	}
	return append(names, "overrides")
}

func writeMark(w *CSVWriter, m *Mark) {
	cell := func(graded bool, x float64) {
		if graded {
			w.Float(roundPoints(x))
		} else {
			w.Text(notGraded)
		}
	}
	cell(m.Graded(), m.Earned)
	for _, x := range []float64{m.Lost, m.Undecided, m.Total} {
		cell(true, x)
	}
	for _, part := range m.Parts {
		cell(part.Graded, part.Earned)
	}
	var reasons []string
	for _, o := range m.Overrides {
		reasons = append(reasons, o.Reason)
	}
	w.Text(strings.Join(reasons, " / "))
}

// Marks prints why programs were not graded, and then one row of points for each student.
// Every student must have a Mark from the same course file.
func Marks(out io.Writer, students []Student) error {
	if len(students) == 0 {
		return nil
	}
	for _, s := range students {
		for _, part := range s.Parts {
			if lines := part.whyNotGraded(); lines != nil {
				for i := range lines {
					lines[i] = safetext.Clip(lines[i], 2*pageWidth)
				}
				fmt.Fprintf(out, "%s: the %s was not graded\n%s\n", safetext.Line(s.Name), part.Title, indent(strings.Join(lines, "\n"), "  "))
			}
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "NAME\tPOINTS/%s\tUNDECIDED", pointsText(students[0].Mark.Total))
	for _, part := range students[0].Mark.Parts {
		fmt.Fprintf(table, "\t%s/%s", strings.ToUpper(part.Part), pointsText(part.Total))
	}
	fmt.Fprintln(table, "\tMOST COSTLY FAULTS")
	cell := func(graded bool, x float64) string {
		if graded {
			return pointsText(x)
		}
		return notGraded
	}
	for _, s := range students {
		fmt.Fprintf(table, "%s\t%s\t%s", safetext.Line(s.Name), cell(s.Mark.Graded(), s.Mark.Earned), pointsText(s.Mark.Undecided))
		for _, part := range s.Mark.Parts {
			fmt.Fprintf(table, "\t%s", cell(part.Graded, part.Earned))
		}
		var ids []string
		faults := s.faults()
		for _, f := range faults[:min(len(faults), 3)] {
			ids = append(ids, f.ID)
		}
		if more := len(faults) - len(ids); more > 0 {
			ids = append(ids, fmt.Sprintf("(+%d)", more))
		}
		fmt.Fprintf(table, "\t%s\n", safetext.Line(strings.Join(ids, " ")))
	}
	return table.Flush()
}

// Outcome sums a result up in a few words, for a line of progress.
func (s Server) Outcome() string {
	if s.NotGraded != nil {
		return notGraded
	}
	return s.totals().String()
}
