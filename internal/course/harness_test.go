package course_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/course"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/report"
)

// words is a game whose programs pass a rule by printing its id, and fail it by printing anything else about it.
type words struct{ game.Game }

func (words) Info() game.Info { return game.Info{Name: "words"} }

func rulesOf(ids ...string) func(int) ([]inspect.Rule, error) {
	return func(year int) (rules []inspect.Rule, err error) {
		if year != 0 && year != 2025 {
			return nil, errors.New("that year is not known")
		}
		for _, id := range ids {
			r := inspect.Rule{ID: id, Authority: inspect.Must, Text: "It prints " + id + "."}
			if id == "style" {
				r.Authority = inspect.Reference
			}
			rules = append(rules, r)
		}
		return rules, nil
	}
}

var serverRules, guiRules = rulesOf("starts", "one", "two", "three", "style"), rulesOf("draws")

func judgeLines(lines []string, rules []inspect.Rule) report.Server {
	for i := range rules {
		r := &rules[i]
		at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, r.ID) })
		if r.Checked = 1; at < 0 {
			r.Checked, r.Reason, r.BlockedBy = 0, "It said nothing about this.", "two"
		} else if lines[at] != r.ID {
			r.Findings = []inspect.Finding{{Text: "it printed " + lines[at], Evidence: []inspect.Exhibit{{Text: lines[at]}}}}
		}
		r.Settle()
	}
	return report.Server{Judgement: inspect.Judgement{Rules: rules}, Output: lines}
}

func (words) GradingSuite() grade.Suite {
	return grade.Suite{
		Title: "Words", ProgramName: "server", StartRule: "starts", Rules: serverRules,
		Scenarios: []grade.Scenario{{Name: "counting", Rules: []string{"one", "two", "three"}}},
		Grade: func(ctx context.Context, job *grade.Job) (report.Server, error) {
			p, err := job.Launch(ctx, nil, job.Flags...)
			if err != nil {
				return report.Server{}, err
			}
			defer p.Kill()
			select {
			case <-p.Done():
			case <-ctx.Done():
			}
			rules, _ := serverRules(0)
			result := judgeLines(p.FirstWords(), rules)
			result.CommandLine, result.Remarks = p.CommandLine, []string{"It ended with " + p.Kill().String() + "."}
			return result, nil
		},
	}
}

func (words) CoursePlan() course.Plan {
	return course.Plan{
		Subjects: []int{2025},
		Main: course.Part{Name: "server", Title: "server", Build: "make server", Groups: []course.Group{
			{Name: "basics", Points: 2, Rules: []string{"starts"}}, {Name: "numbers", Points: 6, Rules: []string{"one", "two", "three"}},
		}},
		Others: []course.Part{{Name: "gui", Title: "GUI", Command: "./gui", Rules: guiRules, Examine: examineGUI}},
	}
}

func examineGUI(ctx context.Context, program course.Program) (report.Part, error) {
	place, err := program.Open(ctx)
	if err != nil {
		return report.Part{}, err
	}
	defer place.Close()
	p, err := place.Start(place.Command(), process.Options{})
	if err != nil {
		return report.Part{}, err
	}
	defer p.Stop(0)
	p.Wait()
	rules, _ := guiRules(0)
	return report.Part{Server: judgeLines(p.LastWords(), rules), Sections: []report.Section{{Title: "Output", Text: strings.Join(p.LastWords(), "\n")}}}, nil
}

// A class is a temporary folder with submissions, a course file and an output folder.
type class struct {
	*testing.T
	dir     string
	options course.Options
	log     bytes.Buffer
}

const sound = "#!/bin/sh\nprintf 'starts\\none\\ntwo\\nthree\\nstyle\\n'\n"

func newClass(t *testing.T, files map[string]string) *class {
	c := &class{T: t, dir: t.TempDir()}
	c.options.Dir, c.options.Log = c.path("marks"), &c.log
	for name, text := range files {
		c.write(name, text)
	}
	return c
}

func (c *class) path(name string) string { return filepath.Join(c.dir, name) }

func (c *class) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *class) write(name, text string) {
	c.must(os.MkdirAll(filepath.Dir(c.path(name)), 0o755))
	c.must(os.WriteFile(c.path(name), []byte(text), 0o755))
}

func (c *class) read(name string) string {
	text, err := os.ReadFile(c.path(name))
	c.must(err)
	return string(text)
}

func (c *class) course(text string) (*course.Course, error) {
	c.write("course.toml", text)
	file, err := course.ReadFile(c.path("course.toml"))
	if err != nil {
		return nil, err
	}
	return course.New(file, course.Games(game.Catalog{words{}}))
}

func (c *class) targets() (targets []grade.Target, folders []string) {
	paths, _ := filepath.Glob(c.path("class/*"))
	targets, err := grade.Targets("server", paths, nil)
	c.must(err)
	for _, target := range targets {
		folders = append(folders, target.Folder)
	}
	return targets, folders
}

// mark tests the class, writes its reports, and returns the students by name.
func (c *class) mark(text string) map[string]report.Student {
	c.Helper()
	rules, err := c.course(text)
	c.must(err)
	targets, folders := c.targets()
	c.log.Reset()
	if err = rules.Test(c.Context(), targets, c.options); errors.Is(err, process.ErrNoSandbox) {
		c.Skip(err)
	}
	c.must(err)
	students, lacking, err := rules.Results(c.options.Dir, folders)
	if c.must(err); len(lacking) > 0 {
		c.Fatalf("%v have no result", lacking)
	}
	c.must(rules.WriteReports(c.options.Dir, students, report.MarkedCSV, false))
	byName := map[string]report.Student{}
	for _, s := range students {
		byName[s.Name] = s
	}
	return byName
}

func (c *class) expectPoints(s report.Student, want report.Points) {
	c.Helper()
	if s.Mark.Points != want {
		c.Errorf("%s has %+v, want %+v; the results are %+v", s.Name, s.Mark.Points, want, s.Parts)
	}
}

func (c *class) expectText(text string, wanted ...string) {
	c.Helper()
	for _, want := range wanted {
		if unwanted, not := strings.CutPrefix(want, "!"); strings.Contains(text, unwanted) == not {
			c.Errorf("want %q in:\n%s", want, text)
		}
	}
}
