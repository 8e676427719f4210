package report_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
)

const nasty = "=1+1;@x</pre><script>alert(1)</script>\x1b[2J\x00\n]]>"

func judged(rules ...inspect.Rule) inspect.Judgement {
	return report.Merge(inspect.Judgement{Rules: rules})
}

func class() []report.Server {
	fault := inspect.Finding{
		Step: 7, Line: 9, Text: nasty, Expected: nasty, Found: nasty, Group: "g", Recording: nasty,
		Evidence: []inspect.Exhibit{{Line: 9, Kind: "server", Text: nasty}},
	}
	bad := report.Server{Name: nasty, Output: []string{nasty}, Judgement: judged(
		inspect.Rule{ID: "take", Authority: inspect.Must, Checked: 9, Findings: slices.Repeat([]inspect.Finding{fault}, 5)},
		inspect.Rule{ID: "ids", Authority: inspect.Reference, Findings: []inspect.Finding{{Text: "odd numbers"}}},
		inspect.Rule{ID: "set", Authority: inspect.Must},
	)}
	bad.Dialect, bad.Remarks = []string{nasty}, []string{nasty}
	return []report.Server{bad, {Name: "good", Judgement: judged(inspect.Rule{ID: "take", Authority: inspect.Must, Checked: 3})}}
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out bytes.Buffer
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	if bytes.ContainsAny(out.Bytes(), "\x1b\x00") {
		t.Errorf("a control character got through:\n%q", out.String())
	}
	return out.String()
}

func TestTerminalGroupsRepeats(t *testing.T) {
	text := written(t, func(w io.Writer) error { return report.Terminal(w, class(), report.TerminalOptions{}) })
	for _, want := range []string{"1 fail, 1 differ, 0 pass, 1 untested", "FAIL take (must, 5 of 9 cases)", "4 more: line 9", "differs   ids: odd numbers\n", "--at step:7"} {
		if strings.Count(text, want) != 1 {
			t.Errorf("want %q once in:\n%s", want, text)
		}
	}
}

func TestMarkSheetHoldsNoFormula(t *testing.T) {
	text := written(t, func(w io.Writer) error { return report.CSV(w, class(), report.MarkedCSV) })
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(rows[1][0], "'=1+1;'@x") {
		t.Errorf("the name is %q", rows[1][0])
	}
	if got := strings.Join(rows[1][1:], " ") + "; " + strings.Join(rows[2], " "); got != "0 2 1 1 0 1 0 fail differs untested; good 1 1 0 0 1 0 0 pass untested untested" {
		t.Errorf("the marks are %q", got)
	}
}

func TestJUnitAndJSONParse(t *testing.T) {
	for strict, failures := range map[bool]int{false: 1, true: 2} {
		var got struct {
			Tests    int `xml:"tests,attr"`
			Failures int `xml:"failures,attr"`
			Skipped  []struct {
				Message string `xml:"message,attr"`
			} `xml:"testsuite>testcase>skipped"`
		}
		err := xml.Unmarshal([]byte(written(t, func(w io.Writer) error { return report.JUnit(w, class(), strict) })), &got)
		if err != nil || got.Tests != 4 || got.Failures != failures || len(got.Skipped) != 1 || got.Skipped[0].Message != "untested: The traffic did not use this rule." {
			t.Errorf("strict %v: got %+v, %v", strict, got, err)
		}
	}
	var got struct{ Servers []report.Server }
	err := json.Unmarshal([]byte(written(t, func(w io.Writer) error { return report.JSON(w, class()) })), &got)
	if err != nil || got.Servers[0].Name != nasty || len(got.Servers[0].Rules[0].Findings) != 5 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestJUnitHasOnlyWhatJenkinsAllows(t *testing.T) {
	// These are the attributes that we write, of those that the schema of the xUnit plugin allows.
	allowed := map[string]string{
		"testsuites": "tests failures errors time", "testsuite": "name tests failures errors time skipped",
		"testcase": "classname name time", "failure": "message type", "skipped": "message type", "system-out": "",
	}
	servers := class()
	servers[0].Seconds = 3e-7
	decoder := xml.NewDecoder(strings.NewReader(written(t, func(w io.Writer) error { return report.JUnit(w, servers, true) })))
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		element, ok := token.(xml.StartElement)
		var names []string
		for _, a := range element.Attr {
			if names = append(names, a.Name.Local); a.Name.Local == "time" && !regexp.MustCompile(`^\d+\.\d{3}$`).MatchString(a.Value) {
				t.Errorf("a time is %q", a.Value)
			}
		}
		if want, known := allowed[element.Name.Local]; ok && (!known || strings.Join(names, " ") != want) {
			t.Errorf("<%s> has the attributes %v, want %s", element.Name.Local, names, want)
		}
	}
}

func TestEveryCellOfThePageOpens(t *testing.T) {
	page := written(t, func(w io.Writer) error { return report.HTML(w, nasty, class()) })
	if strings.Contains(page, "<script") || regexp.MustCompile(`src=|href="[^#]`).MatchString(page) {
		t.Error("the page has a script, or needs another file")
	}
	cells := regexp.MustCompile(`class="mark [a-z ]+" href="#([^"]+)"`).FindAllStringSubmatch(page, -1)
	if len(cells) != 6 {
		t.Errorf("the grid has %d cells, want 2 servers by 3 rules", len(cells))
	}
	for _, cell := range cells {
		if strings.Count(page, `<section id="`+cell[1]+`"`) != 1 {
			t.Errorf("%s opens nothing", cell[1])
		}
	}
}

func TestMergeAndWaive(t *testing.T) {
	shared := inspect.Finding{Text: "as the reference", Shared: "bug-nul"}
	j := report.Merge(class()[1].Judgement, class()[0].Judgement,
		judged(inspect.Rule{ID: "set", Authority: inspect.Must, Checked: 2, Findings: []inspect.Finding{shared}}))
	if take := j.Rules[0]; take.Verdict != inspect.Fail || take.Checked != 12 {
		t.Errorf("merged: %s in %d cases", take.Verdict, take.Checked)
	}
	unknown := report.Waive(&j, []string{"take", "bug-nul", "nope", "bug-nope"}, []string{"bug-nul"})
	s := report.Server{Judgement: j}
	if !slices.Equal(unknown, []string{"nope", "bug-nope"}) || s.Broken(false) || !s.Broken(true) || j.Rules[2].Verdict != inspect.Pass || !j.Rules[0].Waived {
		t.Errorf("after waiving: unknown %q, rules %+v", unknown, j.Rules)
	}
}
