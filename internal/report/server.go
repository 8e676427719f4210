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
	inspect.Judgement
	// Output is the end of what the server program printed.
	Output []string `json:"output,omitempty"`
}

// Merge combines the judgements of several recordings of one server. Rules are listed
// in the order in which they first appear.
func Merge(parts ...inspect.Judgement) inspect.Judgement {
	var all inspect.Judgement
	index := map[string]int{}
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
		}
	}
	for i := range all.Rules {
		settle(&all.Rules[i])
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
		r.Verdict = inspect.Untested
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
			n := len(r.Findings)
			if r.Findings = slices.DeleteFunc(r.Findings, func(f inspect.Finding) bool { return f.Shared == id && id != "" }); len(r.Findings) < n {
				r.Checked -= int64(n - len(r.Findings))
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

// Broken reports whether any rule failed. If strict is true, the verdict "differs"
// also counts.
func (s Server) Broken(strict bool) bool {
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

// A group holds all the findings that repeat one fault.
type group []inspect.Finding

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
			all = append(all, nil)
		}
		all[i] = append(all[i], f)
	}
	return all
}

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
	rest := g[min(shown, len(g)):]
	if len(rest) == 0 {
		return ""
	}
	var places []string
	for _, f := range rest[:min(most, len(rest))] {
		at := place(f)
		if f.Recording != g[0].Recording && at != "" {
			at += " of " + strings.TrimPrefix(f.Recording, filepath.Dir(g[0].Recording)+"/")
		}
		if at != "" && !slices.Contains(places, at) {
			places = append(places, at)
		}
	}
	if len(places) == 0 {
		return fmt.Sprintf("%d more", len(rest))
	}
	if len(rest) > most {
		places = append(places, "…")
	}
	return fmt.Sprintf("%d more: %s", len(rest), strings.Join(places, ", "))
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
