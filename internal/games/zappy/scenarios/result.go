package scenarios

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/report"
	"example.com/rewind/replay"
)

// mostDifferences is how many findings of one kind are kept for a reference rule.
const mostDifferences = 3

// casesByRule lists the cases that decide each rule.
func casesByRule(experiments []*experiment) map[string][]ruleCase {
	cases := map[string][]ruleCase{}
	for _, e := range experiments {
		for _, rc := range e.cases {
			if !slices.Contains(cases[rc.rule], rc) {
				cases[rc.rule] = append(cases[rc.rule], rc)
			}
		}
	}
	return cases
}

// result gives each rule the verdict of its cases, or else that of package check.
func (c *candidate) result() (report.Server, error) {
	rules, err := rulesOf(c.Subject)
	if err != nil {
		return report.Server{}, err
	}
	server := report.Server{NotGraded: c.notGraded, CommandLine: c.commandLine, Output: c.output, Idle: c.idle, Cases: map[string][]report.RuleCase{}}
	cases := casesByRule(c.experiments)
	for i := range rules {
		rule := &rules[i]
		rule.Reason, rule.BlockedBy = "", ""
		switch seen := c.checked[rule.ID]; {
		case c.notGraded != nil:
			rule.Reason, rule.BlockedBy = "The server was not graded.", c.notGraded.Rule
		case cases[rule.ID] != nil:
			server.Cases[rule.ID] = c.decide(rule, cases[rule.ID])
		case seen != nil && (seen.Checked > 0 || len(seen.Findings) > 0):
			rule.Checked, rule.Findings = seen.Checked, seen.Findings
		case seen != nil && seen.Reason != "":
			rule.Reason = seen.Reason
		default:
			rule.Reason = "No experiment that ran shows this rule."
		}
		rule.Settle()
	}
	for i := range rules {
		// A fault that was not confirmed has no rule to point at.
		blocker := slices.IndexFunc(rules, func(r inspect.Rule) bool { return r.ID == rules[i].BlockedBy })
		if c.notGraded == nil && blocker >= 0 && rules[blocker].Verdict != inspect.Fail {
			rules[i].BlockedBy = ""
		}
	}
	slices.Sort(c.dialect)
	slices.Sort(c.remarks)
	server.Judgement = inspect.Judgement{Rules: rules, Dialect: c.dialect, Remarks: c.remarks}
	return server, nil
}

// decide fills in a rule from its cases, and returns their verdicts.
func (c *candidate) decide(rule *inspect.Rule, cases []ruleCase) (verdicts []report.RuleCase) {
	for _, rc := range cases {
		verdict, why := c.ledger.verdict(rc)
		switch {
		case verdict != inspect.Untested:
			rule.Checked++
		case rule.Reason == "" || rule.BlockedBy == "" && why.blockedBy != "":
			rule.Reason, rule.BlockedBy = fmt.Sprintf("The case %q was not decided. %s", rc.name, why.reason), why.blockedBy
		}
		if verdict == inspect.Fail && rule.Authority != inspect.Must {
			verdict = inspect.Differs
		}
		verdicts = append(verdicts, report.RuleCase{Name: rc.name, Verdict: verdict, Reason: why.reason, BlockedBy: why.blockedBy})
		rule.Findings = append(rule.Findings, c.findings(rc, rule.Findings)...)
	}
	return verdicts
}

// findings returns one finding for each confirmed fault of a case that is not listed yet.
// Of all the trials that show a fault, it takes the one that comes to it soonest.
func (c *candidate) findings(rc ruleCase, listed []inspect.Finding) (findings []inspect.Finding) {
	sightings := slices.Clone(c.ledger.sightings)
	slices.SortStableFunc(sightings, func(a, b sighting) int { return cmp.Compare(a.finding.Step, b.finding.Step) })
	for _, s := range sightings {
		same := func(f inspect.Finding) bool { return f.Group == s.finding.Group && f.Shared == s.shared }
		if s.ruleCase == rc && c.ledger.confirmed(s) && !slices.ContainsFunc(listed, same) && !slices.ContainsFunc(findings, same) {
			findings = append(findings, s.finding)
		}
	}
	return findings
}

// checkRecording has package check judge the reference rules on the recording of a trial.
func (c *candidate) checkRecording(ctx context.Context, path string) error {
	recording, err := replay.Open(path, game.Catalog{c.game})
	if err != nil {
		return err
	}
	defer recording.Close()
	judgement, err := inspect.Check(ctx, recording, inspect.CheckOptions{Subject: c.Subject, Most: mostDifferences})
	if err != nil {
		return err
	}
	report.Locate(judgement, path)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, text := range judgement.Dialect {
		// The jitter of a trial tells of our machine more than of the server.
		if !strings.Contains(text, "jitter") && !slices.Contains(c.dialect, text) {
			c.dialect = append(c.dialect, text)
		}
	}
	for _, rule := range judgement.Rules {
		if rule.Authority != inspect.Must && (!c.shared() || !slices.Contains(openingRules, rule.ID)) {
			c.addChecked(rule)
		}
	}
	return nil
}

func (c *candidate) addChecked(rule inspect.Rule) {
	sum := c.checked[rule.ID]
	if sum == nil {
		sum = new(inspect.Rule)
		c.checked[rule.ID] = sum
	}
	if sum.Reason = cmp.Or(sum.Reason, rule.Reason); rule.Verdict != inspect.Untested {
		sum.Checked += rule.Checked
	}
	kept := map[string]int{}
	for _, f := range sum.Findings {
		kept[f.Group]++
	}
	for _, f := range rule.Findings {
		if kept[f.Group]++; kept[f.Group] <= mostDifferences {
			sum.Findings = append(sum.Findings, f)
		}
	}
}
