package check

import (
	"slices"
	"testing"

	"example.com/rewind/inspect"
)

func TestAFaultInOneLogExplainsFewerFindingsInOthers(t *testing.T) {
	rule := func(gist string, n int) inspect.Rule {
		return inspect.Rule{Authority: inspect.Must, Checked: 10, Findings: slices.Repeat([]inspect.Finding{{Group: gist}}, n)}
	}
	for effects, want := range map[int]inspect.Verdict{2: inspect.Pass, 4: inspect.Fail} {
		j := inspect.Judgement{Rules: []inspect.Rule{rule(gistOtherTiles, 3), rule(gistLess, effects)}}
		if Fold(j); j.Rules[0].Verdict != inspect.Fail || j.Rules[1].Verdict != want {
			t.Errorf("with %d effects of 3 causes, the verdicts are %s and %s", effects, j.Rules[0].Verdict, j.Rules[1].Verdict)
		}
	}
}
