package inspect

import (
	"context"
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// An Authority says who laid a rule down.
type Authority string

// The authorities.
const (
	Must      Authority = "must"      // The specification. Breaking it is a fault.
	Reference Authority = "reference" // Only the reference server. Others may differ.
)

// A Verdict is the judgement on one rule.
type Verdict string

// The verdicts.
const (
	Pass     Verdict = "pass"
	Fail     Verdict = "fail"     // A Must was broken.
	Differs  Verdict = "differs"  // A Reference rule was not followed.
	Untested Verdict = "untested" // The traffic never exercised it, or cannot decide.
)

// A Rule is one rule of a protocol, with what the traffic showed of it.
type Rule struct {
	ID        string    `json:"id"`
	Authority Authority `json:"authority"`
	Text      string    `json:"text"` // The rule in words.
	Verdict   Verdict   `json:"verdict"`
	Checked   int64     `json:"checked"` // The cases that were really judged.
	Findings  []Finding `json:"findings"`
	Waived    bool      `json:"waived,omitempty"` // Set aside by the grader.
}

// Settle derives the verdict from the findings and the number of cases.
func (r *Rule) Settle() {
	switch {
	case len(r.Findings) > 0 && r.Authority == Must:
		r.Verdict = Fail
	case len(r.Findings) > 0:
		r.Verdict = Differs
	case r.Checked > 0:
		r.Verdict = Pass
	default:
		r.Verdict = Untested
	}
	if r.Findings == nil {
		r.Findings = []Finding{}
	}
}

// A Finding is the evidence of one departure from a rule. Its texts may quote
// the traffic, unescaped.
type Finding struct {
	Step     int64  `json:"step"`
	Line     int    `json:"line,omitempty"` // In the text file, if the input was one.
	Text     string `json:"text"`
	Expected string `json:"expected,omitempty"`
	Found    string `json:"found,omitempty"`
	// Group is equal for repeats of one fault, which reports show together.
	Group string `json:"group,omitempty"`
	// Shared names the bug of the reference server that has the same effect.
	Shared string `json:"shared_with_reference,omitempty"`
	// Recording is the file that Step is in, where a judgement spans several.
	Recording string `json:"recording,omitempty"`
	// Evidence is the lines that make the case, in order.
	Evidence []Exhibit `json:"evidence,omitempty"`
}

// An Exhibit is one line of traffic, quoted in a finding.
type Exhibit struct {
	Step   int64     `json:"step"`
	Line   int       `json:"line,omitempty"`
	Micros int64     `json:"micros"`
	Conn   game.Conn `json:"connection"`
	Kind   string    `json:"kind"` // As in a transcript: "client", "server", "server-close".
	Text   string    `json:"text"`
}

// A Judgement is all that a check found.
type Judgement struct {
	Dialect []string `json:"dialect,omitempty"` // The accepted variations that were inferred, in words.
	Remarks []string `json:"remarks,omitempty"` // What limited the check.
	Rules   []Rule   `json:"rules"`
}

// CheckOptions choose what is judged.
type CheckOptions struct {
	Clients bool // Judge the clients instead of the server.
}

// A Checker is a game that can judge traffic against its protocol.
type Checker interface {
	// Check judges the traffic of the recording that has this header. It may
	// range over the traffic more than once. With no traffic it lists its rules, untested.
	Check(h record.Header, traffic func(yield func(record.Line) bool), options CheckOptions) (Judgement, error)
}

// Check judges a recording. It stops at damage, since a gap would look like a fault.
func Check(ctx context.Context, rec *replay.Recording, options CheckOptions) (Judgement, error) {
	checker, ok := rec.Game().(Checker)
	if !ok {
		return Judgement{}, fmt.Errorf("%s has no compliance rules", rec.Header().Game)
	}
	var failure error
	var lost *record.Note
	judgement, err := checker.Check(rec.Header(), func(yield func(record.Line) bool) {
		for line, err := range rec.Traffic() {
			if err == nil && line.Step&0xfff == 0 {
				err = ctx.Err()
			}
			if line.Note != nil && line.Note.Kind == replay.NoteLost {
				lost = line.Note
				return
			}
			if failure = err; err != nil || !yield(line) {
				return
			}
		}
	}, options)
	if failure != nil {
		return Judgement{}, failure
	}
	if lost != nil {
		judgement.Remarks = append(judgement.Remarks, "Judged only up to the loss of "+lost.Text+".")
	}
	return judgement, err
}
