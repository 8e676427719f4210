package scenarios

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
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
	"queue-order": disturbed, "queue-limit": disturbed, "command-cost": disturbed,
	"refill-period": disturbed, "food-life": disturbed, "ritual-frozen": disturbed,
	"cli-flags": linger, "stays-up": linger, "welcome": linger, "reply-format": linger, "death": linger, "line-framing": linger,
}

// An outcome is what one run of one scenario showed.
type outcome struct {
	inspect.Judgement                // The checker's.
	own               []inspect.Rule // The grader's, with only their ids, counts and findings.

	suspected []string // Rules that only the margins for load keep from failing.
	retracted []string // Rules whose findings load could explain, with no second run to tell.

	scenario  string
	recording string   // Or "".
	incident  string   // What became of the program, if it should not have.
	output    []string // Its last lines then.
	jitter    time.Duration
	traffic   int64 // Bytes from the server.
	won       bool  // A GUI was told seg.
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
	o.incident, o.output = text, readable(output)
	finding := inspect.Finding{Text: fmt.Sprintf("in scenario %s, %s", o.scenario, text), Group: text}
	for _, line := range slices.Backward(o.output) {
		if strings.TrimSpace(line) != "" {
			finding.Text += fmt.Sprintf("; its last output was %.200q", line)
			break
		}
	}
	o.judge(id, false, finding)
}

var colorCodes = regexp.MustCompile("\x1b\\[[0-9;]*m")

// readable takes the colours out of a program's output, and counts lines that repeat.
func readable(output []string) (lines []string) {
	for len(output) > 0 {
		n := 1
		for n < len(output) && output[n] == output[0] {
			n++
		}
		line := colorCodes.ReplaceAllString(output[0], "")
		if n > 1 && strings.TrimSpace(line) != "" {
			line += fmt.Sprintf(" (%d times)", n)
		}
		lines, output = append(lines, line), output[n:]
	}
	return lines
}

// check has the checker judge the recording, and points all findings at it.
func (o *outcome) check(ctx context.Context, g game.Game) error {
	if o.recording == "" {
		return nil
	}
	recording, err := replay.Open(o.recording, game.Catalog{g})
	if err != nil {
		return err
	}
	defer recording.Close()
	remarks := o.Remarks
	if o.Judgement, err = inspect.Check(ctx, recording, inspect.CheckOptions{}); err != nil {
		return err
	}
	o.Remarks, o.suspected = append(remarks, o.Remarks...), o.suspects(recording)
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

// retract takes back the findings that the run's delays could explain, unless
// an earlier run confirms their rule. It returns the rules concerned.
func (o *outcome) retract(confirmed []string) (ids []string) {
	for _, rules := range [][]inspect.Rule{o.Rules, o.own} {
		for i := range rules {
			rule := &rules[i]
			if least, timed := doubts[rule.ID]; timed && !o.ended && o.jitter >= least && len(rule.Findings) > 0 && !slices.Contains(confirmed, rule.ID) {
				rule.Findings, rule.Checked, ids = nil, 0, append(ids, rule.ID)
			}
		}
	}
	if !slices.ContainsFunc(o.own, func(r inspect.Rule) bool { return len(r.Findings) > 0 }) {
		o.incident, o.output = "", nil
	}
	return ids
}

// distrust sets most verdicts of a crowded run aside if the server garbled its
// replies or its events there. Who did what is then a guess, and the scripted
// scenarios judge those rules on firmer ground.
func (o *outcome) distrust() {
	garbled := func(r inspect.Rule) bool { return r.ID == "reply-format" || r.ID == "gui-events" }
	if slices.ContainsFunc(o.Rules, func(r inspect.Rule) bool { return garbled(r) && r.Verdict == inspect.Fail }) {
		firm := []string{"stays-up", "ritual-end", "end-win", "gui-format", "gui-hash"}
		o.Rules = slices.DeleteFunc(o.Rules, func(r inspect.Rule) bool { return !garbled(r) && !slices.Contains(firm, r.ID) })
		o.suspected = nil
	}
}

// suspects returns the rules that would fail but for the margins that load has earned the server.
func (o *outcome) suspects(recording *replay.Recording) (ids []string) {
	if o.jitter < 5*time.Millisecond {
		return nil
	}
	unexcused := check.Check(recording.Header(), func(yield func(record.Line) bool) {
		for line, err := range recording.Traffic() {
			if err != nil || (line.Note == nil || line.Note.Kind != "jitter") && !yield(line) {
				return
			}
		}
	}, inspect.CheckOptions{})
	for _, rule := range unexcused.Rules {
		if excused := o.find(rule.ID); rule.Verdict == inspect.Fail && excused != nil && excused.Verdict != inspect.Fail {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}
