// Package report shows what the inspections found: the causes of failures, and
// the verdicts on servers, for a terminal, as JSON, as JUnit, as a mark sheet
// and as a web page. Names and traffic are other people's text, and stay text
// in all of them.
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

// A Server is the verdicts on one server, or on one log.
type Server struct {
	Name string `json:"name"`
	inspect.Judgement
	// Output is the last that the program printed.
	Output []string `json:"output,omitempty"`
}

// Merge joins the judgements of several recordings of one server. Rules keep
// the order in which they first come.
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

// settle derives the verdict. A waived rule keeps its findings, but was not put to the test.
func settle(r *inspect.Rule) {
	if r.Settle(); r.Waived {
		r.Verdict = inspect.Untested
	}
}

// Locate names the recording that a judgement's findings are in.
func Locate(j inspect.Judgement, recording string) {
	for _, r := range j.Rules {
		for i := range r.Findings {
			r.Findings[i].Recording = recording
		}
	}
}

// AllBugs is the id by which [Waive] drops every finding that the reference server shares.
const AllBugs = "reference-bugs"

// Waive sets rules aside. An id is a rule's, or one of the reference server's
// bugs, which drops the findings marked with it. It returns the ids that are neither.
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

// Broken reports whether a rule failed or, if strict, differs.
func (s Server) Broken(strict bool) bool {
	t := s.totals()
	return t.Fail > 0 || strict && t.Differs > 0
}

type totals struct {
	Pass, Fail, Differs, Untested, Waived int
	MustPass, Musts                       int // Of the rules that are not waived.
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

// A group is the repeats of one fault.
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

// headline is a finding's text, less what is shown beside it as expected and found.
func headline(f inspect.Finding) string {
	text, _ := strings.CutSuffix(f.Text, ": expected "+f.Expected+", found "+f.Found)
	return text
}

// place says where a finding is in its file, or "" if it is about no traffic.
func place(f inspect.Finding) string {
	switch {
	case f.Line > 0:
		return fmt.Sprintf("line %d", f.Line)
	case f.Step == 0 && f.Recording == "":
		return ""
	}
	return fmt.Sprintf("step %d", f.Step)
}

// elsewhere lists where the repeats after the first few are.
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

// columns lists every rule that any server has, in order.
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

// rule returns a server's verdict on one rule, which is untested if it has none.
func (s Server) rule(like inspect.Rule) inspect.Rule {
	if i := slices.IndexFunc(s.Rules, func(r inspect.Rule) bool { return r.ID == like.ID }); i >= 0 {
		return s.Rules[i]
	}
	return inspect.Rule{ID: like.ID, Authority: like.Authority, Text: like.Text, Verdict: inspect.Untested}
}
