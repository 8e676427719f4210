package report

import (
	_ "embed" // For the page's template.
	"fmt"
	"html/template"
	"io"
	"slices"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
)

// These limit the evidence in one cell, so that the page for a whole class of students
// stays small.
const (
	pageGroups   = 20
	pageExamples = 3
	pagePlaces   = 20
)

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Funcs(pageFuncs).Parse(pageSource))

// pageFuncs are for the class's page and for each student's.
var pageFuncs = template.FuncMap{
	"findings": findingCount,
	"line":     safetext.Line[string],
	"lines":    safetext.Lines,
	"points":   pointsText,
	"verdict":  verdictOf,
	"headline": headline,
	"place":    place,
	"view":     viewCommand,
	"exhibit":  exhibitText,
	"why":      whyUntested,
	"mark":     func(v inspect.Verdict) string { return marks[string(v)] },
}

type page struct {
	Title   string
	Columns []pageColumn
	Musts   int
	Others  int
	Marked  bool // Whether a course file gave points.
	Rows    []pageRow
}

type pageColumn struct {
	inspect.Rule
	Failing int
	Divides bool // Whether this is the first reference rule, which has a dividing line before it.
}

type pageRow struct {
	Server
	Anchor string
	Totals totals
	WhyNot []string // Why the server was not graded.
	Cells  []pageCell
}

type pageCell struct {
	inspect.Rule
	Anchor, Class, Mark string
	Divides             bool
	Groups              []pageGroup
	Hidden              int // The number of groups that are not shown.
}

type pageGroup struct {
	Examples []inspect.Finding
	More     string
}

var marks = map[string]string{"pass": "✓", "fail": "✕", "differs": "≠", "untested": "·", "waived": "–"}

// HTML writes a web page that needs no other file and no script. It has a grid of
// servers and rules. Clicking a cell shows its evidence.
func HTML(out io.Writer, title string, servers []Server) error {
	p := page{Title: title}
	rules := columns(servers)
	for _, authority := range []inspect.Authority{inspect.Must, inspect.Reference} {
		for _, r := range rules {
			if (r.Authority == inspect.Must) == (authority == inspect.Must) {
				p.Columns = append(p.Columns, pageColumn{Rule: r, Divides: authority != inspect.Must && len(p.Columns) == p.Musts})
			}
		}
		if authority == inspect.Must {
			p.Musts = len(p.Columns)
		}
	}
	p.Others = len(p.Columns) - p.Musts
	for i, s := range servers {
		row := pageRow{Server: s, Anchor: fmt.Sprintf("s%d", i+1), Totals: s.totals(), WhyNot: s.whyNotGraded()}
		for j := range p.Columns {
			column := &p.Columns[j]
			cell := cellOf(s.rule(column.Rule))
			cell.Anchor, cell.Divides = fmt.Sprintf("%s-%s", row.Anchor, column.ID), column.Divides
			if cell.Verdict == inspect.Fail || cell.Verdict == inspect.Differs {
				column.Failing++
			}
			row.Cells = append(row.Cells, cell)
		}
		p.Rows, p.Marked = append(p.Rows, row), s.Mark != nil
	}
	return pageTemplate.Execute(out, p)
}

func cellOf(r inspect.Rule) pageCell {
	cell := pageCell{Rule: r, Class: verdictOf(r), Mark: marks[verdictOf(r)]}
	if r.Verdict == inspect.Fail && !slices.ContainsFunc(r.Findings, func(f inspect.Finding) bool { return f.Shared == "" }) {
		cell.Class, cell.Mark = "fail shared", "R"
	}
	all := groups(r)
	cell.Hidden = max(len(all)-pageGroups, 0)
	for _, g := range all[:len(all)-cell.Hidden] {
		examples := pageExamples
		if r.Authority != inspect.Must {
			examples = 1
		}
		cell.Groups = append(cell.Groups, pageGroup{g.findings[:min(len(g.findings), examples)], g.elsewhere(examples, pagePlaces)})
	}
	return cell
}
