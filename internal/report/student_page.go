package report

import (
	"cmp"
	_ "embed" // For the page's template.
	"encoding/base64"
	"html/template"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"example.com/rewind/inspect"
)

// These keep the evidence on a student's page short.
const (
	studentGroups       = 3
	studentEvidence     = 12
	studentPictureBytes = 4 << 20
)

//go:embed student.html
var studentSource string

var studentTemplate = template.Must(template.New("student").Funcs(pageFuncs).Parse(studentSource))

type studentPage struct {
	Student
	Course string
	Faults []fault
	Parts  []studentPart
}

type studentPart struct {
	Part
	Points   *PartMark
	Totals   totals
	WhyNot   []string
	Pictures []shownPair
}

type shownPair struct {
	Caption      string
	Theirs, Ours template.URL
}

// A fault is a broken rule, with the rules that could not be tested because of it.
type fault struct {
	inspect.Rule
	Part     string
	Lost     float64
	Blocked  []string
	Cost     float64 // The points that it lost, and those that it left undecided.
	Examples []inspect.Finding
	More     int // Findings that are not shown.
	Repeat   string
}

// StudentHTML writes a page with the results of one student and of nobody else. It needs no
// other file and no script. The pictures are read from the student's folder.
func StudentHTML(out io.Writer, course string, s Student, folder fs.FS) error {
	p := studentPage{Student: s, Course: course, Faults: s.faults()}
	for i, part := range s.Parts {
		shown := studentPart{Part: part, Totals: part.totals(), WhyNot: part.whyNotGraded()}
		if s.Mark != nil {
			shown.Points = &s.Mark.Parts[i]
		}
		for _, pair := range part.Pictures {
			shown.Pictures = append(shown.Pictures, shownPair{pair.Caption, embedPicture(folder, pair.Theirs), embedPicture(folder, pair.Ours)})
		}
		p.Parts = append(p.Parts, shown)
	}
	return studentTemplate.Execute(out, p)
}

// faults returns the broken rules of all the student's programs, the most costly first.
func (s Student) faults() (all []fault) {
	for _, part := range s.Parts {
		all = append(all, faultsOf(part, s.Mark)...)
	}
	slices.SortStableFunc(all, func(a, b fault) int {
		return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(len(b.Blocked), len(a.Blocked)))
	})
	return all
}

func faultsOf(part Part, mark *Mark) (faults []fault) {
	var points map[string]Points
	if mark != nil {
		points = mark.Rules
	}
	for _, r := range part.Rules {
		if r.Verdict != inspect.Fail && (r.Verdict != inspect.Differs || points[r.ID].Total == 0) {
			continue
		}
		f := fault{Rule: r, Part: part.Title, Lost: points[r.ID].Lost, Cost: points[r.ID].Lost, Repeat: part.Repeat[r.ID]}
		for _, other := range part.Rules {
			if other.BlockedBy == r.ID {
				f.Blocked, f.Cost = append(f.Blocked, other.ID), f.Cost+points[other.ID].Lost+points[other.ID].Undecided
			}
		}
		all := groups(r)
		for _, g := range all[:min(len(all), studentGroups)] {
			example := g.first()
			example.Evidence = example.Evidence[max(0, len(example.Evidence)-studentEvidence):]
			f.Examples = append(f.Examples, example)
		}
		f.More = findingCount(r) - len(f.Examples)
		faults = append(faults, f)
	}
	return faults
}

// embedPicture returns a PNG file as an address that holds the picture itself. It
// returns "" for a picture that is missing or too large, and the page then says so.
func embedPicture(folder fs.FS, name string) template.URL {
	if info, err := fs.Stat(folder, name); err != nil || info.Size() > studentPictureBytes {
		return ""
	}
	data, err := fs.ReadFile(folder, name)
	if err != nil {
		return ""
	}
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(data))
}

func inFolder(dir, name string) string {
	if name == "" {
		return ""
	}
	return filepath.Join(dir, name)
}
