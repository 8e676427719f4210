package exam

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/rewind/inspect"
)

const (
	// shrunkPerRule is how many of a rule's failing scripts are shrunk. The others would mostly repeat those.
	shrunkPerRule = 3
	shownLines    = 12
)

// testScripts runs the scripts of one rule.
func (e *exam) testScripts(ctx context.Context, id string, scripts []script) {
	shrunk := 0
	for _, s := range scripts {
		if e.stopped(id) || shrunk == shrunkPerRule {
			return
		}
		e.rule(id).Checked++
		d := e.model.compare(s, e.run(ctx, s, e.usualLimits()))
		if d == nil {
			continue
		}
		shrunk++
		d = e.shrink(ctx, d)
		blamed, why := e.model.blame(d)
		if e.report(blamed, d, why); blamed != id {
			e.block(blamed, id)
		}
	}
}

// report adds a finding, and saves its script beside the reports.
func (e *exam) report(id string, d *difference, why string) {
	headline := map[differenceKind]string{
		wrongAnswer: fmt.Sprintf("The answer to line %d is wrong.", d.line+1), crash: "The program crashes.",
		tooSlow: "The program takes too long.", wrongExitCode: "The exit code is wrong.",
	}[d.kind]
	f := inspect.Finding{Expected: d.expected, Found: d.found, Group: number.ReplaceAllString(why, "N")}
	name := fmt.Sprintf("%s-%d.in", id, len(e.rule(id).Findings)+1)
	f.Text = fmt.Sprintf("%s %s The whole input is in %s.", headline, why, name)
	first := 0
	if len(d.script) > shownLines {
		first = len(d.script) - shownLines/3
	}
	for i := first; i < len(d.script); i++ {
		f.Evidence = append(f.Evidence, inspect.Exhibit{Line: i + 1, Kind: "input", Text: showLine(d.script[i])})
	}
	before := len(e.rule(id).Findings)
	if e.fail(id, f); len(e.rule(id).Findings) > before {
		e.err = cmp.Or(e.err, os.WriteFile(filepath.Join(e.job.Dir, name), []byte(d.script.text()), 0o600))
	}
}

// showLine quotes a line if its bytes would not be visible.
func showLine(line string) string {
	const longest = 80
	text, whole := strings.CutSuffix(line, "\n")
	if quoted := fmt.Sprintf("%.*q", longest, text); !whole || text == "" || quoted[1:len(quoted)-1] != strings.TrimSpace(text) {
		return fmt.Sprintf("%.*q", longest, line)
	}
	return text
}
