package profile

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"example.com/rewind/internal/report"
)

//go:embed flame.html
var flamePage string

// A box is one function or command of the flame graph, under one chain of callers.
type box struct {
	Name, File string
	Cost
	Children []*box

	// These are set by finish.
	Width float64 // As a percentage of its parent's.
	Title string
}

func (b *box) child(name, file string) *box {
	i := slices.IndexFunc(b.Children, func(c *box) bool { return c.Name == name && c.File == file })
	if i < 0 {
		i, b.Children = len(b.Children), append(b.Children, &box{Name: name, File: file})
	}
	return b.Children[i]
}

// finish puts the widest boxes first, and drops those that are too narrow to see.
func (b *box) finish(team *Summary, turn string) {
	const narrowest = 5000
	b.Title = fmt.Sprintf("%s: %s of the time, %s %ss, %s commands", b.Name, team.share(b.Time), report.Number(b.Time), turn, report.Number(b.Commands))
	if b.File != "" {
		b.Title += ", in " + b.File
	}
	b.Children = slices.DeleteFunc(b.Children, func(c *box) bool { return c.Time <= team.Time/narrowest })
	slices.SortStableFunc(b.Children, func(x, y *box) int { return cmp.Compare(y.Time, x.Time) })
	for _, c := range b.Children {
		c.Width = 100 * float64(c.Time) / float64(b.Time)
		c.finish(team, turn)
	}
}

// WriteFlameGraph writes one HTML page that needs no other file.
func (p *Profile) WriteFlameGraph(out io.Writer) error {
	type graph struct {
		Headline string
		Root     *box
	}
	var graphs []graph
	for _, team := range p.Teams() {
		root := &box{Name: "team " + team.Team, Cost: team.Cost, Width: 100}
		for _, s := range p.Samples {
			if s.Player.Team != team.Team {
				continue
			}
			at := root
			for _, frame := range s.path() {
				file, _, name := partsOf(frame)
				at = at.child(name, file)
				at.add(s.Cost)
			}
		}
		root.finish(&team, p.Turn)
		graphs = append(graphs, graph{team.headline(p.Turn), root})
	}
	page, err := template.New("flame").Parse(flamePage)
	if err != nil {
		return err
	}
	return page.Execute(out, graphs)
}
