package scenarios

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/check"
	"example.com/rewind/internal/report"
)

// result adds up a server's scenarios. Its last words are those of the first mishap that has any.
func (c *candidate) result() report.Server {
	server, outcomes := report.Server{Name: c.Name}, slices.Concat(c.outcomes...)
	parts := []inspect.Judgement{{Rules: check.Rules(), Remarks: incidents(outcomes)}}
	var jitter time.Duration
	for _, o := range outcomes {
		// Each run has a jitter of its own, which tells of our machine more than of the server.
		o.Dialect = slices.DeleteFunc(o.Dialect, func(text string) bool { return strings.Contains(text, "jitter") })
		parts, jitter = append(parts, o.Judgement, inspect.Judgement{Rules: o.own}), max(jitter, o.jitter)
		if len(server.Output) == 0 {
			server.Output = o.output
		}
	}
	server.Judgement = report.Merge(parts...)
	remark := func(format string, args ...any) {
		server.Remarks = append(server.Remarks, fmt.Sprintf(format, args...))
	}
	if c.spins.Load() {
		remark("The server keeps a processor busy while it waits, which no rule forbids.")
	}
	if jitter >= disturbed && c.spoke.Load() {
		remark("The machine was busy, so timing was judged with margins of up to %v.", jitter.Round(time.Millisecond))
	}
	for i := range server.Rules {
		rule := &server.Rules[i]
		at := slices.IndexFunc(outcomes, func(o outcome) bool { return slices.Contains(o.retracted, rule.ID) })
		if at >= 0 && rule.Verdict != inspect.Fail {
			rule.Verdict, rule.Checked = inspect.Untested, 0
			remark("%s is undecided: the machine's load could explain what was found. Try --only %s again.", rule.ID, outcomes[at].scenario)
		}
	}
	return server
}

// incidents tells what became of the program, each thing once with its scenarios.
func incidents(outcomes []outcome) (remarks []string) {
	var texts []string
	scenarios := map[string][]string{}
	for _, o := range outcomes {
		if o.incident != "" && scenarios[o.incident] == nil {
			texts = append(texts, o.incident)
		}
		scenarios[o.incident] = slices.Compact(append(scenarios[o.incident], o.scenario))
	}
	for _, text := range texts {
		remarks = append(remarks, fmt.Sprintf("In %s: %s.", strings.Join(scenarios[text], ", "), text))
	}
	return remarks
}
