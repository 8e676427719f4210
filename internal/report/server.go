// Package report formats results for people and programs: logs, states, the causes of
// failures, and the verdicts on servers. It writes terminal text, JSON, JUnit, CSV and
// HTML. Names and traffic are untrusted input, so they are escaped in every format.
package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/version"
)

// A Server holds the verdicts for one server, or for one log.
type Server struct {
	Name string `json:"name"`
	// Graded is false if the server could not be tested at all. NotGraded then says why.
	Graded    bool       `json:"graded"`
	NotGraded *NotGraded `json:"not_graded,omitempty"`
	inspect.Judgement
	// Cases are the tests that decide each rule, by the rule's id. Only grading has them.
	Cases map[string][]RuleCase `json:"cases,omitempty"`
	// CommandLine is how the server program was started, from its own folder.
	CommandLine string `json:"command_line,omitempty"`
	// Idle is what the program used while its clients sent nothing, if that could be measured.
	Idle *IdleUse `json:"idle,omitempty"`
	// Seconds is how long the grading took.
	Seconds float64 `json:"seconds,omitempty"`
	// Mark holds the points that a course file gives.
	Mark *Mark `json:"mark,omitempty"`
	// Page is the student's own page, as a path from the output folder.
	Page string `json:"page,omitempty"`
	// Output is the end of what the server program printed.
	Output []string `json:"output,omitempty"`
}

// IdleUse is what a server uses while its clients send nothing.
type IdleUse struct {
	// Processor is the share of the time in which it ran or waited for a processor, from 0 to 1.
	Processor float64 `json:"processor"`
	// Threads counts the threads of all its processes.
	Threads int `json:"threads"`
}

// NotGraded says why a program could not be tested. Its command line is in the [Server].
type NotGraded struct {
	Reason string `json:"reason"`
	// Error is the first error that the program printed.
	Error string `json:"error,omitempty"`
	// Rule is the rule that asks for a program that starts. Waiving it makes this no failure.
	Rule string `json:"rule,omitempty"`
}

// A RuleCase is one of the tests that decide a rule. The rule passes only if all of them do.
type RuleCase struct {
	Name    string          `json:"name"`
	Verdict inspect.Verdict `json:"verdict"`
	// Reason and BlockedBy are as in [inspect.Rule].
	Reason    string `json:"reason,omitempty"`
	BlockedBy string `json:"blocked_by,omitempty"`
}

// Merge combines the judgements of several recordings of one server. Rules are listed
// in the order in which they first appear. A rule that passes in one recording passes,
// unless it fails in another, or a fault kept it from being tested there.
func Merge(parts ...inspect.Judgement) inspect.Judgement {
	var all inspect.Judgement
	index, passed := map[string]int{}, map[string]bool{}
	for _, part := range parts {
		all.Dialect, all.Remarks = union(all.Dialect, part.Dialect), union(all.Remarks, part.Remarks)
		for _, r := range part.Rules {
			i, known := index[r.ID]
			if !known {
				i, index[r.ID] = len(all.Rules), len(all.Rules)
				all.Rules = append(all.Rules, inspect.Rule{ID: r.ID, Authority: r.Authority, Text: r.Text})
			}
			sum := &all.Rules[i]
			sum.Checked, sum.Findings, sum.Waived = sum.Checked+r.Checked, append(sum.Findings, r.Findings...), sum.Waived || r.Waived
			sum.Omitted = append(sum.Omitted, r.Omitted...)
			if r.Reason != "" && (sum.Reason == "" || sum.BlockedBy == "" && r.BlockedBy != "") {
				sum.Reason, sum.BlockedBy = r.Reason, r.BlockedBy
			}
			passed[r.ID] = passed[r.ID] || r.Checked > 0 && r.Reason == ""
		}
	}
	for i := range all.Rules {
		r := &all.Rules[i]
		if passed[r.ID] && r.BlockedBy == "" {
			r.Reason = ""
		}
		settle(r)
	}
	return all
}

func union(to, from []string) []string {
	for _, text := range from {
		if !slices.Contains(to, text) {
			to = append(to, text)
		}
	}
	return to
}

// settle computes the rule's verdict. A waived rule keeps its findings, but counts as
// untested.
func settle(r *inspect.Rule) {
	if r.Settle(); r.Waived {
		r.Verdict, r.Reason, r.BlockedBy = inspect.Untested, "The rule was waived.", ""
	}
}

// Locate sets the name of the recording in each finding of a judgement.
func Locate(j inspect.Judgement, recording string) {
	for _, r := range j.Rules {
		for i := range r.Findings {
			r.Findings[i].Recording = recording
		}
	}
}

// AllBugs is the id that makes [Waive] drop every finding that matches a bug of the
// reference server.
const AllBugs = "reference-bugs"

// Waive excludes rules from the judgement. If an id names a rule, that rule is waived.
// If it names a bug of the reference server, the findings marked with that bug are
// dropped. Waive returns the ids that name neither.
func Waive(j *inspect.Judgement, ids, bugs []string) (unknown []string) {
	if slices.Contains(ids, AllBugs) {
		ids = slices.Concat(ids, bugs)
	}
	for _, id := range ids {
		known := id == AllBugs || slices.Contains(bugs, id)
		for i := range j.Rules {
			r := &j.Rules[i]
			if r.ID == id {
				r.Waived, known = true, true
			}
			n := findingCount(*r)
			r.Findings = slices.DeleteFunc(r.Findings, func(f inspect.Finding) bool { return f.Shared == id && id != "" })
			r.Omitted = slices.DeleteFunc(r.Omitted, func(o inspect.Omitted) bool { return o.Shared == id && id != "" })
			if dropped := n - findingCount(*r); dropped > 0 {
				r.Reason = r.Unearned
				if r.Checked = max(0, r.Checked-int64(dropped)); r.Checked == 0 {
					r.Reason = "Its only cases show " + id + ", which was waived."
				}
				j.Remarks = union(j.Remarks, []string{"Findings marked " + id + " were waived."})
			}
			settle(r)
		}
		if !known {
			unknown = append(unknown, id)
		}
	}
	return unknown
}

// Waive is [Waive] for a graded server. A rule whose findings are all waived passes only
// if its other cases passed.
func (s *Server) Waive(ids, bugs []string) {
	Waive(&s.Judgement, ids, bugs)
	for i := range s.Rules {
		r := &s.Rules[i]
		if at := slices.IndexFunc(s.Cases[r.ID], func(c RuleCase) bool { return c.Verdict == inspect.Untested }); at >= 0 && r.Verdict == inspect.Pass {
			r.Reason, r.BlockedBy = s.Cases[r.ID][at].Reason, s.Cases[r.ID][at].BlockedBy
			settle(r)
		}
	}
}

// Broken reports whether any rule failed, or the server could not be graded. If strict is
// true, the verdict "differs" also counts.
func (s Server) Broken(strict bool) bool {
	if s.NotGraded != nil {
		return !s.rule(inspect.Rule{ID: s.NotGraded.Rule}).Waived
	}
	t := s.totals()
	return t.Fail > 0 || strict && t.Differs > 0
}

type totals struct {
	Pass, Fail, Differs, Untested, Waived int
	MustPass, Musts                       int // Waived rules are not counted.
}

func (s Server) totals() totals {
	var t totals
	for _, r := range s.Rules {
		switch {
		case r.Waived:
			t.Waived++
			continue
		case r.Verdict == inspect.Pass:
			t.Pass++
		case r.Verdict == inspect.Fail:
			t.Fail++
		case r.Verdict == inspect.Differs:
			t.Differs++
		default:
			t.Untested++
		}
		if r.Authority == inspect.Must {
			if t.Musts++; r.Verdict == inspect.Pass {
				t.MustPass++
			}
		}
	}
	return t
}

func (t totals) String() string {
	text := fmt.Sprintf("%d fail, %d differ, %d pass, %d untested", t.Fail, t.Differs, t.Pass, t.Untested)
	if t.Waived > 0 {
		text += fmt.Sprintf(", %d waived", t.Waived)
	}
	return text
}

func verdictOf(r inspect.Rule) string {
	if r.Waived {
		return "waived"
	}
	return string(r.Verdict)
}

// whyNotGraded returns the lines that explain why a server was not graded.
func (s Server) whyNotGraded() []string {
	if s.NotGraded == nil {
		return nil
	}
	lines := []string{s.NotGraded.Reason}
	if s.CommandLine != "" {
		lines = append(lines, "Command line: "+s.CommandLine)
	}
	if s.NotGraded.Error != "" {
		lines = append(lines, "First error: "+s.NotGraded.Error)
	}
	return lines
}

// whyUntested returns the reason of an untested rule, with the fault that was in the way.
func whyUntested(r inspect.Rule) string {
	if r.BlockedBy != "" && !strings.Contains(r.Reason, r.BlockedBy) {
		return r.Reason + " See " + r.BlockedBy + "."
	}
	return r.Reason
}

// findingCount counts a rule's findings, with those that it does not hold.
func findingCount(r inspect.Rule) int {
	n := len(r.Findings)
	for _, o := range r.Omitted {
		n += o.Count
	}
	return n
}

// A group holds the findings that repeat one fault.
type group struct {
	findings []inspect.Finding
	omitted  int // Further ones, which were only counted.
}

func groups(r inspect.Rule) []group {
	var all []group
	index := map[[2]string]int{}
	for _, f := range r.Findings {
		key := [2]string{f.Group, f.Shared}
		if f.Group == "" {
			key[0] = f.Text
		}
		i, known := index[key]
		if !known {
			i, index[key] = len(all), len(all)
			all = append(all, group{})
		}
		all[i].findings = append(all[i].findings, f)
	}
	for _, o := range r.Omitted {
		if i, known := index[[2]string{o.Group, o.Shared}]; known {
			all[i].omitted += o.Count
		}
	}
	return all
}

func (g group) first() inspect.Finding { return g.findings[0] }

// headline returns a finding's text without the expected and found values, which are
// shown separately.
func headline(f inspect.Finding) string {
	text, _ := strings.CutSuffix(f.Text, ": expected "+f.Expected+", found "+f.Found)
	return text
}

// place returns the position of a finding in its file, or "" if the finding is not
// about traffic.
func place(f inspect.Finding) string {
	switch {
	case f.Line > 0:
		return fmt.Sprintf("line %d", f.Line)
	case f.Step == 0 && f.Recording == "":
		return ""
	}
	return fmt.Sprintf("step %d", f.Step)
}

// elsewhere lists the positions of the findings that are not shown in full.
func (g group) elsewhere(shown, most int) string {
	rest := g.findings[min(shown, len(g.findings)):]
	count := len(rest) + g.omitted
	if count == 0 {
		return ""
	}
	var places []string
	for _, f := range rest[:min(most, len(rest))] {
		at := place(f)
		if f.Recording != g.first().Recording && at != "" {
			at += " of " + strings.TrimPrefix(f.Recording, filepath.Dir(g.first().Recording)+"/")
		}
		if at != "" && !slices.Contains(places, at) {
			places = append(places, at)
		}
	}
	if len(places) == 0 {
		return fmt.Sprintf("%d more", count)
	}
	if count > most {
		places = append(places, "…")
	}
	return fmt.Sprintf("%d more: %s", count, strings.Join(places, ", "))
}

// viewCommand returns the shell command that opens a finding's moment in the window.
func viewCommand(f inspect.Finding) string {
	if f.Recording == "" {
		return ""
	}
	path := f.Recording
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return fmt.Sprintf("%s view %s --at step:%d", version.Program(), safetext.Word(path), f.Step)
}

// exhibitText writes one line of evidence: where it is, when, and who said what.
func exhibitText(e inspect.Exhibit) string {
	at := fmt.Sprintf("step %d", e.Step)
	if e.Line > 0 {
		at = fmt.Sprintf("line %d", e.Line)
	}
	if e.Kind == "input" || e.Kind == "screen" { // It is not traffic, so it has no time and no connection.
		return fmt.Sprintf("%s %-9s %s", e.Kind, at, e.Text)
	}
	return strings.TrimRight(fmt.Sprintf("%-11s %9.3f s  %3d %-6s  %s", at, float64(e.Micros)/1e6, e.Conn, e.Kind, e.Text), " ")
}

// columns lists, in order, every rule that appears for at least one server.
func columns(servers []Server) []inspect.Rule {
	var rules []inspect.Rule
	seen := map[string]bool{}
	for _, s := range servers {
		for _, r := range s.Rules {
			if !seen[r.ID] {
				seen[r.ID], rules = true, append(rules, r)
			}
		}
	}
	return rules
}

// rule returns the server's result for one rule. If the server has none, the rule is
// untested.
func (s Server) rule(like inspect.Rule) inspect.Rule {
	if i := slices.IndexFunc(s.Rules, func(r inspect.Rule) bool { return r.ID == like.ID }); i >= 0 {
		return s.Rules[i]
	}
	return inspect.Rule{ID: like.ID, Authority: like.Authority, Text: like.Text, Verdict: inspect.Untested}
}
