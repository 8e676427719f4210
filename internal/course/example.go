package course

import (
	_ "embed" // For the template.
	"io"
	"slices"
	"strings"
	"text/template"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/version"
)

//go:embed example.toml.tmpl
var exampleSource string

var exampleTemplate = template.Must(template.New("course").Funcs(template.FuncMap{"join": strings.Join}).Parse(exampleSource))

type example struct {
	Program, Game, Title string
	Subject              int
	Subjects             []int
	Parts                []examplePart
	Rule                 string // A required rule, for the examples.
	Limits               limits
}

type examplePart struct {
	Part
	Required, Others []string // Rules that are in no group.
}

// WriteExample writes a course file for the course's game, with every setting and its meaning.
func (c *Course) WriteExample(out io.Writer) error {
	e := example{
		Program: version.Program(), Game: c.Game.Info().Name, Title: c.Game.Suite.Title, Subject: c.file.Subject, Subjects: c.Game.subjects,
		Limits: limits{defaultMemoryMB, defaultDiskMB, defaultProcesses, defaultBuildMinutes, defaultRunMinutes, nil},
	}
	if e.Subject == 0 && len(e.Subjects) > 0 {
		e.Subject = e.Subjects[len(e.Subjects)-1]
	}
	for _, part := range c.Game.parts {
		rules, err := part.Rules(e.Subject)
		if err != nil {
			return err
		}
		shown := examplePart{Part: part}
		for _, r := range rules {
			if e.Rule == "" && r.Authority == inspect.Must && r.ID != c.Game.Suite.StartRule {
				e.Rule = r.ID
			}
			switch {
			case slices.ContainsFunc(part.Groups, func(g Group) bool { return slices.Contains(g.Rules, r.ID) }):
			case r.Authority == inspect.Must && part.Groups == nil:
				shown.Required = append(shown.Required, r.ID)
			default:
				shown.Others = append(shown.Others, r.ID)
			}
		}
		e.Parts = append(e.Parts, shown)
	}
	return exampleTemplate.Execute(out, e)
}

// Lines gives the other rules a few at a time, so that the comment's lines stay short.
func (p examplePart) Lines() [][]string { return slices.Collect(slices.Chunk(p.Others, 6)) }
