package report

import (
	"math"
	"path"
	"slices"
	"strconv"
	"time"

	"example.com/rewind/inspect"
)

// StudentPage is the name of the page in each student's folder.
const StudentPage = "report.html"

// A Student holds the results of one submission.
type Student struct {
	Name   string
	Folder string // Its name inside the output folder.
	Parts  []Part
	Mark   *Mark // Nil without a course file.
}

// A Part holds the results of one of a submission's programs: its server, its AI or its GUI.
// The files that it names are relative to the student's folder.
type Part struct {
	Server
	// Part is the name that a course file gives it, and Title is its name in a sentence.
	Part  string `json:"part"`
	Title string `json:"title"`
	// Repeat gives, by a rule's id, the command that tests that rule again in the submission's folder.
	Repeat   map[string]string `json:"repeat,omitempty"`
	Sections []Section         `json:"sections,omitempty"`
	Pictures []PicturePair     `json:"pictures,omitempty"`
	Run      RunFacts          `json:"run"`
}

// A Section is a text for the student's page, such as the diagnosis of a game. Its lines are kept as they are.
type Section struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// A PicturePair names two PNG files that show the same moment: the student's window and our own picture.
type PicturePair struct {
	Caption string `json:"caption"`
	Theirs  string `json:"theirs,omitempty"`
	Ours    string `json:"ours,omitempty"`
}

// RunFacts say what was run, when and how, for a student who appeals.
type RunFacts struct {
	Date    time.Time `json:"date"`
	Version string    `json:"version"`
	Source  string    `json:"source"` // The submission's path or address.
	// SourceHash is the SHA-256 of the whole submission, and ProgramHash that of the program's file.
	SourceHash  string `json:"source_hash,omitempty"`
	ProgramHash string `json:"program_hash,omitempty"`
	Build       string `json:"build,omitempty"`
	Subject     int    `json:"subject,omitempty"`
	Sandbox     bool   `json:"sandbox"`
	// Key changes with everything that could change the verdicts.
	Key string `json:"key"`
}

// Points say what came of the points that a rule, a part or a course is worth.
// Earned, Lost and Undecided add up to Total.
type Points struct {
	Earned    float64 `json:"points"`
	Lost      float64 `json:"lost"`
	Undecided float64 `json:"undecided"`
	Total     float64 `json:"total"`
}

// Add adds other points to these.
func (p *Points) Add(q Points) {
	p.Earned, p.Lost, p.Undecided, p.Total = p.Earned+q.Earned, p.Lost+q.Lost, p.Undecided+q.Undecided, p.Total+q.Total
}

// A Mark is what a course file makes of a student's verdicts.
type Mark struct {
	Points
	Parts     []PartMark        `json:"parts"`
	Rules     map[string]Points `json:"rules"` // By id. Rules that are worth nothing are left out.
	Overrides []Override        `json:"overrides,omitempty"`
}

// A PartMark holds the points of one program.
type PartMark struct {
	Part string `json:"part"`
	// Graded is false if the program was not graded, and nothing else decided its points.
	Graded bool `json:"graded"`
	Points
}

// An Override is the grader's own decision about one student.
type Override struct {
	// Rule is the rule, group or part that earns Points. Without one, Points are added to the mark.
	Rule   string  `json:"rule,omitempty"`
	Points float64 `json:"points"`
	Reason string  `json:"reason"`
}

// Graded reports whether any point was decided.
func (m *Mark) Graded() bool {
	return len(m.Overrides) > 0 || slices.ContainsFunc(m.Parts, func(p PartMark) bool { return p.Graded })
}

func roundPoints(x float64) float64 { return math.Round(x*100)/100 + 0 } // Adding 0 turns -0 into 0.

func pointsText(x float64) string { return strconv.FormatFloat(roundPoints(x), 'f', -1, 64) }

// Combined returns the verdicts of all the student's programs as one row of the class's
// reports. The first part says whether it is graded. Recordings are named from the folder dir.
func (s Student) Combined(dir string) Server {
	all := s.Parts[0].Server
	all.Name, all.Mark, all.Judgement, all.Cases, all.Seconds = s.Name, s.Mark, inspect.Judgement{}, map[string][]RuleCase{}, 0
	all.Page = path.Join(s.Folder, StudentPage)
	for i, part := range s.Parts {
		all.Dialect, all.Remarks = union(all.Dialect, part.Dialect), union(all.Remarks, part.Remarks)
		if all.Seconds += part.Seconds; i > 0 && part.NotGraded != nil {
			all.Remarks = append(all.Remarks, part.NotGraded.Reason)
		}
		for _, r := range part.Rules {
			r.Findings = slices.Clone(r.Findings)
			for j, f := range r.Findings {
				r.Findings[j].Recording = inFolder(dir, f.Recording)
			}
			if all.Rules = append(all.Rules, r); part.Cases[r.ID] != nil {
				all.Cases[r.ID] = part.Cases[r.ID]
			}
		}
	}
	return all
}
