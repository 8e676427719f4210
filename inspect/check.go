package inspect

import (
	"context"
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// An Authority says where a rule comes from.
type Authority string

// The authorities.
const (
	Must      Authority = "must"      // The rule is in the specification, so breaking it is a fault.
	Reference Authority = "reference" // The rule is only what the reference server does. Other servers may differ.
)

// A Verdict is the judgement on one rule.
type Verdict string

// The verdicts.
const (
	Pass     Verdict = "pass"
	Fail     Verdict = "fail"     // A Must was broken.
	Differs  Verdict = "differs"  // A Reference rule was not followed.
	Untested Verdict = "untested" // The traffic never used the rule, or is not enough to decide.
)

// A Rule is one rule of a protocol, together with the result of checking it.
type Rule struct {
	ID        string    `json:"id"`
	Authority Authority `json:"authority"`
	Text      string    `json:"text"` // The rule in words.
	Verdict   Verdict   `json:"verdict"`
	Checked   int64     `json:"checked"` // The number of cases that were checked.
	Findings  []Finding `json:"findings"`
	Waived    bool      `json:"waived,omitempty"` // The grader chose to ignore this rule.
	// Reason says, in a sentence, why the rule is untested.
	Reason string `json:"reason,omitempty"`
	// BlockedBy is the id of the broken rule that kept this one from being tested.
	BlockedBy string `json:"blocked_by,omitempty"`
	// Unearned says why the rule would be untested if it had no findings. A waiver of its
	// findings must not make such a rule pass.
	Unearned string `json:"-"`
	// Omitted counts the findings that [CheckOptions.Most] kept out of Findings.
	Omitted []Omitted `json:"-"`
}

// Omitted counts the findings of one fault that a [Rule] does not hold.
type Omitted struct {
	Group, Shared string // As in [Finding].
	Count         int
}

// Settle computes the verdict from the findings and the number of checked cases. A rule
// that has a Reason and no findings is untested, even if some of its cases were checked.
// A rule with findings loses its Reason.
func (r *Rule) Settle() {
	if len(r.Findings) > 0 {
		r.Reason, r.BlockedBy = "", ""
	}
	switch {
	case len(r.Findings) > 0 && r.Authority == Must:
		r.Verdict = Fail
	case len(r.Findings) > 0:
		r.Verdict = Differs
	case r.Checked > 0 && r.Reason == "":
		r.Verdict = Pass
	default:
		r.Verdict = Untested
	}
	if r.Findings == nil {
		r.Findings = []Finding{}
	}
}

// A Finding describes one case in which a rule was not followed. Its texts may quote
// the traffic without escaping it.
type Finding struct {
	Step     int64  `json:"step"`
	Line     int    `json:"line,omitempty"` // The line number, if the input was a text file.
	Text     string `json:"text"`
	Expected string `json:"expected,omitempty"`
	Found    string `json:"found,omitempty"`
	// Group has the same value in all findings that repeat one fault. Reports show them
	// together.
	Group string `json:"group,omitempty"`
	// Shared names the bug of the reference server that has the same effect.
	Shared string `json:"shared_with_reference,omitempty"`
	// Recording is the file that contains Step, if the judgement covers several files.
	Recording string `json:"recording,omitempty"`
	// Evidence holds the lines of traffic that show the fault, in order.
	Evidence []Exhibit `json:"evidence,omitempty"`
}

// An Exhibit is one line of traffic, quoted in a finding.
type Exhibit struct {
	Step   int64     `json:"step"`
	Line   int       `json:"line,omitempty"`
	Micros int64     `json:"micros"`
	Conn   game.Conn `json:"connection"`
	Kind   string    `json:"kind"` // As in a transcript: "client", "server", "server-close". A program without a network has "input" and "screen".
	Text   string    `json:"text"`
}

// A Judgement is the complete result of a check.
type Judgement struct {
	Dialect []string `json:"dialect,omitempty"` // Descriptions of the allowed variations that the server uses.
	Remarks []string `json:"remarks,omitempty"` // Notes about what could not be checked.
	Rules   []Rule   `json:"rules"`
}

// CheckOptions choose what is judged.
type CheckOptions struct {
	Clients bool // Judge the clients instead of the server.
	Subject int  // The year of the specification to judge by. 0 means the newest.
	// Most is how many findings of each fault a rule needs to hold. 0 means all of them.
	Most int
	// Overflow is given the other findings, with the id of their rule. It may be nil.
	Overflow func(rule string, f Finding)
}

// A Checker is a game that can judge traffic against its protocol.
type Checker interface {
	// Check judges the traffic of the recording that has this header. It may iterate over
	// the traffic more than once. If there is no traffic, it returns all its rules as
	// untested.
	Check(h record.Header, traffic func(yield func(record.Line) bool), options CheckOptions) (Judgement, error)
}

// Check judges a recording. It stops where the file is damaged, because missing
// messages would look like a fault of the server.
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
