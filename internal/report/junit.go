package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
)

// The attributes are those that the schema of Jenkins' xUnit plugin allows.
type junitCounts struct {
	Tests    int       `xml:"tests,attr"`
	Failures int       `xml:"failures,attr"`
	Errors   int       `xml:"errors,attr"`
	Time     junitTime `xml:"time,attr"`
}

// A junitTime is a number of seconds. The schema allows no exponent.
type junitTime float64

func (t junitTime) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(t)), nil }

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
	Output  string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    junitTime     `xml:"time,attr"`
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
// strict is true. Rules are tested side by side, so each gets an equal share of its server's time.
func JUnit(out io.Writer, servers []Server, strict bool) error {
	var all junitSuites
	for _, s := range servers {
		notes := slices.Concat(s.Dialect, s.Remarks, s.Output)
		suite := junitSuite{Name: safetext.Line(s.Name), Output: safetext.Lines(strings.Join(notes, "\n"))}
		for _, r := range s.Rules {
			c := junitCase{Class: suite.Name, Name: r.ID, Time: junitTime(s.Seconds / float64(len(s.Rules)))}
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
				reason := safetext.Line(cmp.Or(whyUntested(r), "The traffic did not use this rule."))
				c.Skipped = &junitMessage{verdictOf(r) + ": " + reason, verdictOf(r), reason}
				suite.Skipped++
			}
			suite.Tests, suite.Cases = suite.Tests+1, append(suite.Cases, c)
		}
		suite.Time = junitTime(s.Seconds)
		all.Tests, all.Failures, all.Time = all.Tests+suite.Tests, all.Failures+suite.Failures, all.Time+suite.Time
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
		text.WriteString(findingText(g.first()))
		if more := g.elsewhere(1, shownPlaces); more != "" {
			text.WriteString("  " + safetext.Line(more) + "\n")
		}
	}
	if len(all) > pageGroups {
		fmt.Fprintf(&text, "%d more kinds of finding are in the JSON report.\n", len(all)-pageGroups)
	}
	return text.String()
}
