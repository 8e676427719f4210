package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
)

const (
	maxQuoted      = 160 // Characters of a line in a finding.
	maxDifferences = 100 // Findings for each way of differing from the reference.
	maxKinds       = 512 // Faults and traits.
)

// A fault is one way to break a rule. All findings of a fault are shown together.
type fault uint16

type faultKind struct {
	rule      rule
	text      string
	bug       bug       // The bug of the reference server that is just this fault.
	allowance allowance // Set if the fault is a dialect that a grader accepts.
}

var faultKinds []faultKind

func declare(kind faultKind) fault {
	if faultKinds = append(faultKinds, kind); len(faultKinds) > maxKinds {
		panic("check: too many kinds of fault")
	}
	return fault(len(faultKinds) - 1)
}

func breaks(r rule, text string) fault { return declare(faultKind{rule: r, text: text}) }

func shares(b bug, r rule, text string) fault { return declare(faultKind{rule: r, text: text, bug: b}) }

func differs(r rule, a allowance, text string) fault {
	return declare(faultKind{rule: r, text: text, allowance: a})
}

// newTrait declares something harmless that a server may do. It is learned like a fault.
func newTrait() fault { return declare(faultKind{rule: noRule}) }

// A trial is one of the cases that decide a rule. The rule passes only if all were tried.
type trial uint8

type trialKind struct {
	rule rule
	text string
}

var trialKinds []trialKind

func decides(r rule, text string) trial {
	trialKinds = append(trialKinds, trialKind{r, text})
	return trial(len(trialKinds) - 1)
}

// Lessons are what one reading of a log hands to the next.
type lessons struct {
	shown   [maxKinds]bool // The faults and traits.
	guiLag  traffic.Micros // The most that a GUI was told later than the player.
	northUp bool
	// culprits are the witnesses that explain the contradictions, the likeliest first.
	culprits []witness
	involved map[fault]int // See [court].
	// strangers are the connections that are not the players that the survey took them for.
	strangers map[game.Conn]bool
}

// A ledger collects the outcome of one reading.
type ledger struct {
	given, learned lessons
	consulted      [maxKinds]bool

	tallies   [ruleCount]tally
	tried     [maxKinds]bool
	found     [maxKinds]findings
	suspects  [maxKinds]suspicions
	court     court
	convicted witness // Those that other findings show to be false.
	omitted   bool    // Some findings were only counted.
	dialect   []string
	remarks   []string
}

type tally struct {
	checked int64
	doubt   string // Why the rule cannot pass, whatever else was tried.
	blocker *fault // A fault that kept some case from being judged.
}

type findings struct {
	count int
	kept  []inspect.Finding
}

// known reports whether an earlier reading has shown one of these faults or traits.
func (l *ledger) known(faults ...fault) bool { return l.firstKnown(faults) >= 0 }

func (l *ledger) firstKnown(faults []fault) int {
	for i, f := range faults {
		if l.consulted[f] = true; l.given.shown[f] {
			return i
		}
	}
	return -1
}

// learn notes a trait for the next reading.
func (l *ledger) learn(trait fault) { l.learned.shown[trait] = true }

// hindered reports whether a known fault spoils the evidence for a case of a rule.
func (l *ledger) hindered(r rule, causes ...fault) bool {
	i := l.firstKnown(causes)
	if t := &l.tallies[r]; i >= 0 && t.blocker == nil && faultKinds[causes[i]].rule != r {
		t.blocker = new(causes[i])
	}
	return i >= 0
}

// follows reports whether the finding at hand is explained by a known fault. It is then set
// aside, and its rule cannot pass.
func (l *ledger) follows(f fault, causes ...fault) bool {
	i := l.firstKnown(causes)
	if t := &l.tallies[faultKinds[f].rule]; i >= 0 && t.doubt == "" {
		t.blocker = new(causes[i])
		t.doubt = "A line seems to break this rule, but another fault explains it: " + faultKinds[causes[i]].text + "."
	}
	return i >= 0
}

// doubt keeps a rule from passing.
func (l *ledger) doubt(r rule, reason string) {
	l.tallies[r].doubt = cmp.Or(l.tallies[r].doubt, reason)
}

// pass counts a case in which the rule could have been broken, and was not.
func (l *ledger) pass(r rule) { l.tallies[r].checked++ }

// earn is pass, for a case that is one or more of those that decide the rule.
func (l *ledger) earn(t trial, more ...trial) {
	l.pass(trialKinds[t].rule)
	l.tried[t] = true
	for _, t := range more {
		l.tried[t] = true
	}
}

func (l *ledger) infer(a allowance, words string) {
	if entry := words + " (" + string(a) + ")"; !slices.Contains(l.dialect, entry) {
		l.dialect = append(l.dialect, entry)
	}
}

func (l *ledger) remark(text string) {
	const most = 20
	if len(l.remarks) < most && !slices.Contains(l.remarks, text) {
		l.remarks = append(l.remarks, text)
	}
}

// fail records a finding at a line. If found is empty, it quotes that line.
func (r *reading) fail(f fault, at *traffic.Line, expected, found string, context ...*traffic.Line) {
	kind, all := &faultKinds[f], &r.found[f]
	if r.foreign(kind.rule) {
		return
	}
	if r.pass(kind.rule); all.count == 0 && kind.allowance != "" {
		r.infer(kind.allowance, kind.text)
	}
	if r.learn(f); catalog[kind.rule].authority == reference && all.count == maxDifferences {
		return
	}
	switch all.count++; {
	case r.options.Most == 0 || len(all.kept) < r.options.Most:
		all.kept = append(all.kept, r.publish(kind, at, expected, found, context))
	case r.overflow == nil:
		r.omitted = true
	default:
		r.overflow(catalog[kind.rule].id, r.publish(kind, at, expected, found, context))
	}
}

// expect records a finding unless ok, and a passed case if it is.
func (r *reading) expect(ok bool, f fault, at *traffic.Line, expected string, context ...*traffic.Line) {
	if ok {
		r.pass(faultKinds[f].rule)
	} else {
		r.fail(f, at, expected, "", context...)
	}
}

func (r *reading) publish(kind *faultKind, at *traffic.Line, expected, found string, context []*traffic.Line) inspect.Finding {
	if found == "" {
		found = quoted(at.Text)
	}
	out := inspect.Finding{
		Step: at.Step, Line: at.Number, Expected: expected, Found: found, Group: kind.text, Shared: string(kind.bug),
		Text: r.who(at.Conn) + ": " + kind.text + ": expected " + expected + ", found " + found,
	}
	lines := slices.DeleteFunc(append([]*traffic.Line{at}, context...), func(l *traffic.Line) bool { return l == nil })
	slices.SortFunc(lines, func(a, b *traffic.Line) int { return cmp.Compare(a.Index, b.Index) })
	for _, l := range slices.Compact(lines) {
		exhibit := inspect.Exhibit{
			Step: l.Step, Line: l.Number, Conn: l.Conn, Text: safetext.Clip(l.Text, 2*maxQuoted),
			Kind: record.Line{Input: game.Input{Kind: l.Kind}}.KindName(false),
		}
		if r.style.Timed {
			exhibit.Micros = int64(l.At)
		}
		out.Evidence = append(out.Evidence, exhibit)
	}
	return out
}

func (r *reading) who(conn game.Conn) string {
	switch seat := r.survey.Seat(conn); {
	case seat.Sure:
		return fmt.Sprintf("player #%d on connection %d", seat.Player, conn)
	case r.guis[conn]:
		return fmt.Sprintf("GUI on connection %d", conn)
	}
	return fmt.Sprintf("connection %d", conn)
}

// Some faults look exactly like luck, such as a refill that falls on the right tile. They
// are findings only if that excuse would be needed too often to believe.
type suspicions struct {
	// There are two counts: [0] allows for any refill, and [1] for those that only top up.
	trials, lucky [2]int
	logChance     [2]float64
}

// A chance is the most that the probability of an excuse can be, for each count of [suspicions].
type chance [2]float64

func always(p float64) chance { return chance{p, p} }

// suspect counts a case in which a fault could show. If it seemed to, suspect reports whether
// an earlier reading has ruled luck out, so that the caller records the finding.
func (l *ledger) suspect(f fault, seems bool, excuse chance) bool {
	const likely, least = 0.5, 1e-7
	s := &l.suspects[f]
	for i, p := range excuse {
		if p < likely {
			if s.trials[i]++; seems {
				s.lucky[i], s.logChance[i] = s.lucky[i]+1, s.logChance[i]+math.Log(max(p, least))
			}
		}
	}
	return seems && min(excuse[0], excuse[1]) < likely && l.known(f)
}

// weighSuspicions decides which of the suspected faults luck cannot explain.
func (l *ledger) weighSuspicions() {
	const incredible = 1e-5
	logFactorial := func(n int) float64 { v, _ := math.Lgamma(float64(n + 1)); return v }
	i := count(l.learned.shown[topsUp])
	for f, s := range l.suspects {
		if n, k := s.trials[i], s.lucky[i]; s.trials != [2]int{} {
			ways := logFactorial(n) - logFactorial(k) - logFactorial(n-k)
			l.learned.shown[f] = k > 0 && 4*k >= n && ways+s.logChance[i] < math.Log(incredible)
			if !l.learned.shown[f] && k >= 2 && 2*k > n {
				l.doubt(faultKinds[f].rule, "It seems that "+faultKinds[f].text+", but there are too few cases to rule out chance.")
			}
		}
	}
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func quoted[T ~string | ~[]byte](text T) string { return `"` + safetext.Clip(text, maxQuoted) + `"` }

// between words a range of counts.
func between[T ~int | ~int32](low, high T) string {
	if low = max(low, 0); low >= high {
		return strconv.Itoa(int(low))
	}
	return fmt.Sprintf("%d to %d", low, high)
}

// listed words a stock: "2 food, 1 sibur".
func listed(s wire.Stock) string {
	var parts []string
	for r, n := range s {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, wire.Resource(r)))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing")
}

func tileText(at wire.Point) string { return fmt.Sprintf("tile %d %d", at.X, at.Y) }

// place names a line for a reader.
func place(l *traffic.Line) string {
	if l.Number > 0 {
		return fmt.Sprintf("line %d", l.Number)
	}
	return fmt.Sprintf("step %d", l.Step)
}
