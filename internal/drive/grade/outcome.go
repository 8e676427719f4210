package grade

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/games/zappy/check"
	"example.com/rewind/internal/report"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// disturbed is the jitter from which a run's timing is in doubt.
const disturbed = 30 * time.Millisecond

// doubts gives the rules that a delay alone could make a good server seem to
// break, each with the least jitter that could do so.
var doubts = map[string]time.Duration{
	"queue-order": disturbed, "queue-limit": disturbed, "command-cost": disturbed, "line-framing": disturbed,
	"refill-period": disturbed, "food-life": disturbed, "ritual-frozen": disturbed,
	"cli-flags": linger, "stays-up": linger, "welcome": linger, "reply-format": linger, "death": linger,
}

// An outcome is what one run of one scenario showed.
type outcome struct {
	inspect.Judgement                // The checker's.
	own               []inspect.Rule // The grader's, with only their ids, counts and findings.

	scenario  string
	recording string   // Or "".
	incident  string   // What became of the program, if it should not have.
	output    []string // Its last lines then.
	jitter    time.Duration
	traffic   int64 // Bytes from the server.
	won       bool  // A GUI was told seg.
	suspect   bool  // The margins for load may hide a fault.
	ended     bool  // The program ended by itself.
	answers   bool  // At the end, the server still spoke to a newcomer.
}

// hangs reports whether a server that once spoke has fallen silent. After a win it may.
func (o *outcome) hangs() bool { return !o.answers && !o.won && o.traffic > 0 }

// judge records one case of a rule that traffic cannot show.
func (o *outcome) judge(id string, holds bool, finding inspect.Finding) {
	rule := inspect.Rule{ID: id, Checked: 1}
	if !holds {
		rule.Findings = []inspect.Finding{finding}
	}
	o.own = append(o.own, rule)
}

// mishap records that the program broke a rule by what became of it.
func (o *outcome) mishap(id, text string, output []string) {
	o.incident, o.output = text, output
	finding := inspect.Finding{Text: fmt.Sprintf("in scenario %s, %s", o.scenario, text), Group: text}
	for _, line := range slices.Backward(output) {
		if strings.TrimSpace(line) != "" {
			finding.Text += fmt.Sprintf("; its last output was %.200q", line)
			break
		}
	}
	o.judge(id, false, finding)
}

// check has the checker judge the recording, and points all findings at it.
func (o *outcome) check(ctx context.Context) error {
	if o.recording == "" {
		return nil
	}
	recording, err := replay.Open(o.recording, game.Catalog{zappy.Game{}})
	if err != nil {
		return err
	}
	defer recording.Close()
	remarks := o.Remarks
	if o.Judgement, err = inspect.Check(ctx, recording, inspect.CheckOptions{}); err != nil {
		return err
	}
	o.Remarks, o.suspect = append(remarks, o.Remarks...), o.suspects(recording)
	for _, own := range o.own {
		for i := range own.Findings {
			own.Findings[i].Step = max(0, recording.Last())
			// One fault gives one finding, and ours has the exit status.
			if seen := o.find(own.ID); seen != nil && own.ID == "stays-up" && len(seen.Findings) > 0 {
				own.Findings[i].Step, own.Findings[i].Evidence = seen.Findings[0].Step, seen.Findings[0].Evidence
				seen.Findings = nil
			}
		}
	}
	report.Locate(inspect.Judgement{Rules: slices.Concat(o.Rules, o.own)}, o.recording)
	return nil
}

func (o *outcome) find(id string) *inspect.Rule {
	if i := slices.IndexFunc(o.Rules, func(r inspect.Rule) bool { return r.ID == id }); i >= 0 {
		return &o.Rules[i]
	}
	return nil
}

// retract takes back the findings that the run's delays could explain, and reports whether there were any.
func (o *outcome) retract() (some bool) {
	for _, rules := range [][]inspect.Rule{o.Rules, o.own} {
		for i := range rules {
			if least, timed := doubts[rules[i].ID]; timed && o.jitter >= least && len(rules[i].Findings) > 0 {
				rules[i].Findings, rules[i].Checked, some = nil, 0, true
			}
		}
	}
	if o.jitter >= linger {
		o.incident, o.output = "", nil
	}
	return some
}

// suspects reports whether a rule would fail but for the margins that load has earned the server.
func (o *outcome) suspects(recording *replay.Recording) bool {
	unexcused := check.Check(recording.Header(), func(yield func(record.Line) bool) {
		for line, err := range recording.Traffic() {
			if err != nil || (line.Note == nil || line.Note.Kind != check.NoteJitter) && !yield(line) {
				return
			}
		}
	}, inspect.CheckOptions{})
	return slices.ContainsFunc(unexcused.Rules, func(r inspect.Rule) bool {
		excused := o.find(r.ID)
		return r.Verdict == inspect.Fail && excused != nil && excused.Verdict != inspect.Fail
	})
}

// result adds up a server's scenarios. What became of the program is told in
// remarks, and its last words are those of the first mishap that has any.
func (c *candidate) result() report.Server {
	parts := []inspect.Judgement{{Rules: check.Rules()}}
	var output, incidents []string
	var jitter time.Duration
	scenarios := map[string][]string{} // By incident.
	for _, o := range slices.Concat(c.outcomes...) {
		// Each run has a jitter of its own, which tells of our machine more than of the server.
		o.Dialect = slices.DeleteFunc(o.Dialect, func(text string) bool { return strings.Contains(text, "jitter") })
		jitter = max(jitter, o.jitter)
		parts = append(parts, o.Judgement, inspect.Judgement{Rules: o.own})
		if len(output) == 0 {
			output = o.output
		}
		if o.incident != "" && scenarios[o.incident] == nil {
			incidents = append(incidents, o.incident)
		}
		scenarios[o.incident] = slices.Compact(append(scenarios[o.incident], o.scenario))
	}
	for _, text := range incidents {
		parts[0].Remarks = append(parts[0].Remarks, fmt.Sprintf("In %s: %s.", strings.Join(scenarios[text], ", "), text))
	}
	if jitter >= disturbed {
		parts[0].Remarks = append(parts[0].Remarks,
			fmt.Sprintf("The machine was busy, so timing was judged with margins of up to %v.", jitter.Round(time.Millisecond)))
	}
	if c.spins.Load() {
		parts[0].Remarks = append(parts[0].Remarks, "The server keeps a processor busy while it waits, which no rule forbids.")
	}
	return report.Server{Name: c.Name, Judgement: report.Merge(parts...), Output: output}
}
