package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
)

const (
	pageWidth   = 100
	shownPlaces = 8
)

// TerminalOptions say how much is printed.
type TerminalOptions struct {
	Strict bool // Also show the evidence for rules with the verdict "differs".
	All    bool // Show every finding, and every rule with its count.
	Color  bool
}

type terminal struct {
	*bufio.Writer
	TerminalOptions
}

// Terminal prints each server's verdicts and, if there are several, a table of them all.
func Terminal(out io.Writer, servers []Server, options TerminalOptions) error {
	t := terminal{bufio.NewWriter(out), options}
	for i, s := range servers {
		if i > 0 {
			fmt.Fprintln(t)
		}
		t.server(s)
	}
	if len(servers) > 1 {
		fmt.Fprintln(t)
		if err := Summary(t, servers); err != nil {
			return err
		}
	}
	return t.Flush()
}

// Summary prints one row for each server.
func Summary(out io.Writer, servers []Server) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tFAIL\tDIFFER\tPASS\tUNTESTED\tFAILED RULES")
	for _, s := range servers {
		if s.NotGraded != nil {
			fmt.Fprintf(table, "%s\t-\t-\t-\t-\tnot graded\n", safetext.Line(s.Name))
			continue
		}
		t := s.totals()
		failed := s.ids(func(r inspect.Rule) bool { return r.Verdict == inspect.Fail })
		if len(failed) == 0 {
			failed = []string{"none"}
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%s\n", safetext.Line(s.Name), t.Fail, t.Differs, t.Pass, t.Untested, safetext.Clip(strings.Join(failed, " "), 70))
	}
	return table.Flush()
}

func (s Server) ids(test func(inspect.Rule) bool) []string {
	var ids []string
	for _, r := range s.Rules {
		if test(r) {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

var colors = map[string]string{"fail": "1;31", "differs": "33", "pass": "32", "name": "1"}

func (t terminal) paint(kind, text string) string {
	if code, ok := colors[kind]; ok && t.Color {
		return "\x1b[" + code + "m" + text + "\x1b[0m"
	}
	return text
}

func (t terminal) server(s Server) {
	if s.NotGraded != nil {
		fmt.Fprintf(t, "%s: %s\n", t.paint("name", safetext.Line(s.Name)), t.paint("fail", "not graded"))
		for _, line := range s.whyNotGraded() {
			fmt.Fprintf(t, "  %s\n", safetext.Line(line))
		}
		return
	}
	fmt.Fprintf(t, "%s: %s\n", t.paint("name", safetext.Line(s.Name)), s.totals())
	for _, verdict := range []inspect.Verdict{inspect.Fail, inspect.Differs} {
		brief := verdict == inspect.Differs && !t.Strict && !t.All
		first := true
		for _, r := range s.Rules {
			switch {
			case r.Verdict != verdict:
			case brief:
				if first {
					fmt.Fprintln(t)
				}
				first = false
				t.briefly(r)
			default:
				t.rule(r)
			}
		}
	}
	fmt.Fprintln(t)
	t.verdicts(s)
	t.list("because", t.reasons(s))
	t.list("dialect", s.Dialect)
	t.list("note", s.Remarks)
	t.list("output", s.Output)
}

func (t terminal) briefly(r inspect.Rule) {
	for _, g := range groups(r) {
		gist := g.first().Group
		if gist == "" {
			gist = headline(g.first())
		}
		if at := place(g.first()); at != "" {
			gist += " (" + at + ")"
		}
		fmt.Fprintf(t, "%s  %s: %s\n", t.paint("differs", "differs "), r.ID, safetext.Line(gist))
	}
}

func (t terminal) rule(r inspect.Rule) {
	label := t.paint(string(r.Verdict), strings.ToUpper(string(r.Verdict)))
	fmt.Fprintf(t, "\n%s %s (%s, %d of %d cases)\n", label, t.paint("name", r.ID), r.Authority, findingCount(r), max(r.Checked, int64(findingCount(r))))
	t.wrap("  ", "  ", strings.Fields(safetext.Line(r.Text)))
	all := groups(r)
	for i, g := range all {
		if i == pageGroups && !t.All {
			fmt.Fprintf(t, "\n  %d more kinds of finding are shown by --all.\n", len(all)-i)
			break
		}
		shown := 1
		if t.All {
			shown = len(g.findings)
		}
		for _, f := range g.findings[:shown] {
			fmt.Fprintln(t)
			fmt.Fprint(t, indent(findingText(f), "  "))
		}
		if more := g.elsewhere(shown, shownPlaces); more != "" {
			fmt.Fprintf(t, "    %s\n", safetext.Line(more))
		}
	}
}

// findingText writes one finding in full.
func findingText(f inspect.Finding) string {
	lines := []string{headline(f)}
	if at := place(f); at != "" {
		lines[0] = at + ": " + lines[0]
	}
	if f.Expected != "" || f.Found != "" {
		lines = append(lines, "  expected  "+f.Expected, "  found     "+f.Found)
	}
	if f.Shared != "" {
		lines = append(lines, "  The reference server shares this fault: "+f.Shared)
	}
	for _, e := range f.Evidence {
		lines = append(lines, "  | "+safetext.Clip(exhibitText(e), 2*pageWidth))
	}
	if command := viewCommand(f); command != "" {
		lines = append(lines, "  "+command)
	}
	for i, line := range lines {
		lines[i] = safetext.Line(line)
	}
	return strings.Join(lines, "\n") + "\n"
}

func indent(text, margin string) string {
	return margin + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+margin) + "\n"
}

func (t terminal) verdicts(s Server) {
	for _, verdict := range []string{"pass", "untested", "waived"} {
		var words []string
		others := 0
		for _, r := range s.Rules {
			switch {
			case verdictOf(r) != verdict:
			case t.All && verdict == "pass":
				words = append(words, fmt.Sprintf("%s(%d)", r.ID, r.Checked))
			case t.All || t.Strict || r.Authority == inspect.Must || r.Waived:
				words = append(words, r.ID)
			default:
				others++
			}
		}
		if others > 0 {
			words = append(words, fmt.Sprintf("(+%d reference)", others))
		}
		if len(words) > 0 {
			t.wrap(t.paint(verdict, fmt.Sprintf("%-10s", verdict)), strings.Repeat(" ", 10), words)
		}
	}
}

// reasons says why rules are untested. Rules with the same reason share a line.
func (t terminal) reasons(s Server) (lines []string) {
	var order []string
	ids := map[string][]string{}
	for _, r := range s.Rules {
		if why := whyUntested(r); why != "" && verdictOf(r) == "untested" && (t.All || r.Authority == inspect.Must) {
			order, ids[why] = union(order, []string{why}), append(ids[why], r.ID)
		}
	}
	for _, why := range order {
		lines = append(lines, strings.Join(ids[why], ", ")+": "+why)
	}
	return lines
}

func (t terminal) list(label string, texts []string) {
	for _, text := range slices.DeleteFunc(slices.Clone(texts), func(s string) bool { return s == "" }) {
		fmt.Fprintf(t, "%-10s%s\n", label, safetext.Line(text))
		label = ""
	}
}

func (t terminal) wrap(first, margin string, words []string) {
	fmt.Fprint(t, first)
	column := len(margin)
	for i, word := range words {
		switch {
		case i == 0:
		case column+1+len(word) > pageWidth:
			fmt.Fprint(t, "\n"+margin)
			column = len(margin)
		default:
			fmt.Fprint(t, " ")
			column++
		}
		fmt.Fprint(t, word)
		column += len(word)
	}
	fmt.Fprintln(t)
}
