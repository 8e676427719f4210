package check

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
)

const (
	maxQuoted      = 160 // Characters of a line in a finding.
	maxDifferences = 100 // Findings kept for each way of differing from the reference.
	maxFaults      = 100_000
)

// A finding is one departure from a rule.
type finding struct {
	rule     rule
	at       ref
	gist     string // What is wrong, in words that its repeats share.
	expected string
	found    string // Empty for the line itself.
	bug      bug
	context  []ref // The lines that make the case.
}

// A ledger collects the outcome of every test.
type ledger struct {
	checked  [ruleCount]int64
	findings []*finding
	repeats  map[string]int // By gist.
	failed   [ruleCount]bool
	dialect  []string
	remarks  []string
}

func (l *ledger) pass(r rule) { l.checked[r]++ }

// fault records a finding, and returns it for its caller to add to.
func (l *ledger) fault(r rule, at ref, gist, expected, found string, context ...ref) *finding {
	return l.file(&finding{rule: r, at: at, gist: gist, expected: expected, found: found, context: context})
}

func (l *ledger) file(f *finding) *finding {
	l.checked[f.rule]++
	l.failed[f.rule] = true
	limit := maxFaults
	if catalog[f.rule].authority == reference {
		limit = maxDifferences
	}
	if l.repeats[f.gist]++; l.repeats[f.gist] <= limit {
		l.findings = append(l.findings, f)
	}
	return f
}

// expect tests one line, and reports whether it was right.
func (l *ledger) expect(r rule, ok bool, at ref, gist, expected string) bool {
	if ok {
		l.pass(r)
	} else {
		l.fault(r, at, gist, expected, "")
	}
	return ok
}

// prefer tests a habit of the reference server. The other way is a dialect that a grader accepts.
func (l *ledger) prefer(r rule, same bool, at ref, a allowance, gist, expected string) {
	if !l.expect(r, same, at, gist, expected) && l.repeats[gist] == 1 {
		l.infer(a, gist)
	}
}

// infer names a dialect of this server.
func (l *ledger) infer(a allowance, words string) {
	if entry := words + " (" + string(a) + ")"; !slices.Contains(l.dialect, entry) {
		l.dialect = append(l.dialect, entry)
	}
}

func (l *ledger) remark(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(l.remarks, text) {
		l.remarks = append(l.remarks, text)
	}
}

// retract drops findings that turn out to follow from another.
func (l *ledger) retract(follows func(*finding) bool) {
	l.findings = slices.DeleteFunc(l.findings, func(f *finding) bool {
		if !follows(f) {
			return false
		}
		l.checked[f.rule]--
		return true
	})
}

// judgement lists the rules from first to just before limit.
func (c *checker) judgement(first, limit rule) inspect.Judgement {
	rules := make([]inspect.Rule, limit-first)
	slices.SortStableFunc(c.findings, func(a, b *finding) int { return cmp.Compare(a.at, b.at) })
	for _, f := range c.findings {
		if f.rule >= first && f.rule < limit {
			rules[f.rule-first].Findings = append(rules[f.rule-first].Findings, c.publish(f))
		}
	}
	for i := range rules {
		r, entry := &rules[i], catalog[first+rule(i)]
		r.ID, r.Authority, r.Text = entry.id, entry.authority, entry.text
		r.Checked = max(c.checked[first+rule(i)], int64(len(r.Findings)))
		r.Settle()
	}
	slices.Sort(c.dialect)
	return inspect.Judgement{Dialect: c.dialect, Remarks: c.remarks, Rules: rules}
}

func (c *checker) publish(f *finding) inspect.Finding {
	l := c.lines[f.at]
	found := f.found
	if found == "" {
		found = c.quote(f.at)
	}
	out := inspect.Finding{
		Step: l.step, Line: int(l.number), Expected: f.expected, Found: found, Group: f.gist, Shared: string(f.bug),
		Text: fmt.Sprintf("%s: %s: expected %s, found %s", c.who(c.conns[l.conn]), f.gist, f.expected, found),
	}
	refs := append(slices.DeleteFunc(slices.Clone(f.context), func(r ref) bool { return r == none || r == afterAll }), f.at)
	slices.Sort(refs)
	for _, r := range slices.Compact(refs) {
		l := c.lines[r]
		kind := record.Line{}
		kind.Kind = l.kind
		out.Evidence = append(out.Evidence, inspect.Exhibit{
			Step: l.step, Line: int(l.number), Micros: int64(l.at), Conn: c.conns[l.conn].id,
			Kind: kind.KindName(false), Text: safetext.Clip(c.text(r), 2*maxQuoted),
		})
	}
	return out
}

func (c *checker) who(k *conn) string {
	switch {
	case k.player != nil:
		return fmt.Sprintf("player #%d on connection %d", k.player.id, k.id)
	case k.role == watching:
		return fmt.Sprintf("GUI on connection %d", k.id)
	}
	return fmt.Sprintf("connection %d", k.id)
}

func (c *checker) quote(r ref) string { return quoted(c.text(r)) }

func quoted[T ~string | ~[]byte](text T) string { return `"` + safetext.Clip(text, maxQuoted) + `"` }

// between words a range of counts.
func between[T ~int | ~int32](low, high T) string {
	if low >= high {
		return strconv.Itoa(int(low))
	}
	return fmt.Sprintf("%d to %d", low, high)
}

// listed words a stock: "2 food, 1 sibur".
func listed(s wire.Stock) string {
	var parts []string
	for r, n := range s {
		if n != 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, wire.Resource(r)))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing")
}
