package report

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
)

// JSON writes {"servers": [...]}.
func JSON(out io.Writer, servers []Server) error {
	enc := json.NewEncoder(out)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(struct {
		Servers []Server `json:"servers"`
	}{append([]Server{}, servers...)})
}

// CSV writes a spreadsheet of grades. Each server has a row, with its totals and then
// a column for each rule. A server that was not graded has those words in place of its mark.
func CSV(out io.Writer, servers []Server) error {
	w, rules := NewCSVWriter(out, MarkedCSV), columns(servers)
	w.Text("server", "must_passed", "must_total", "fail", "differs", "pass", "untested", "waived")
	for _, r := range rules {
		w.Text(r.ID)
	}
	for _, s := range servers {
		if err := w.EndRow(); err != nil {
			return err
		}
		t := s.totals()
		w.Text(s.Name)
		counts := []int{t.MustPass, t.Musts, t.Fail, t.Differs, t.Pass, t.Untested, t.Waived}
		if s.NotGraded != nil {
			w.Text("not graded", "")
			counts = counts[2:]
		}
		for _, n := range counts {
			w.Int(int64(n))
		}
		for _, r := range rules {
			w.Text(verdictOf(s.rule(r)))
		}
	}
	return w.EndRow()
}

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases  []junitCase `xml:"testcase"`
	Output string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit writes a test suite for each server and a test case for each rule. An untested
// or waived rule is marked as skipped. A rule with the verdict "differs" fails only if
// strict is true.
func JUnit(out io.Writer, servers []Server, strict bool) error {
	var all junitSuites
	for _, s := range servers {
		notes := slices.Concat(s.Dialect, s.Remarks, s.Output)
		suite := junitSuite{Name: safetext.Line(s.Name), Output: safetext.Lines(strings.Join(notes, "\n"))}
		for _, r := range s.Rules {
			c := junitCase{Class: suite.Name, Name: r.ID}
			switch {
			case s.NotGraded != nil && s.NotGraded.Rule == r.ID && !r.Waived:
				c.Failure = &junitMessage{"not graded", string(r.Authority), safetext.Lines(strings.Join(s.whyNotGraded(), "\n"))}
				suite.Failures++
			case r.Verdict == inspect.Fail || r.Verdict == inspect.Differs && strict:
				c.Failure = &junitMessage{safetext.Line(r.Text), string(r.Authority), evidenceText(r)}
				suite.Failures++
			case r.Verdict == inspect.Differs:
				c.Output = evidenceText(r)
			case r.Verdict == inspect.Untested:
				c.Skipped = &junitMessage{Message: verdictOf(r), Text: safetext.Line(whyUntested(r))}
				suite.Skipped++
			}
			suite.Tests, suite.Cases = suite.Tests+1, append(suite.Cases, c)
		}
		all.Tests, all.Failures, all.Skipped = all.Tests+suite.Tests, all.Failures+suite.Failures, all.Skipped+suite.Skipped
		all.Suites = append(all.Suites, suite)
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, text)
	}
	return err
}

func evidenceText(r inspect.Rule) string {
	var text strings.Builder
	all := groups(r)
	for _, g := range all[:min(len(all), pageGroups)] {
		text.WriteString(findingText(g[0]))
		if more := g.elsewhere(1, shownPlaces); more != "" {
			text.WriteString("  " + safetext.Line(more) + "\n")
		}
	}
	if len(all) > pageGroups {
		fmt.Fprintf(&text, "%d more kinds of finding are in the JSON report.\n", len(all)-pageGroups)
	}
	return text.String()
}
