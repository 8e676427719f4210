package report

import (
	"context"
	"fmt"
	"io"

	"example.com/rewind/inspect"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/replay"
)

// A Verification is the result of verifying a recording.
type Verification struct {
	OK         bool        `json:"ok"` // The file is complete and undamaged, and it replayed exactly to a normal end.
	Complete   bool        `json:"complete"`
	Steps      int64       `json:"steps"` // The number of steps that were replayed and matched.
	Draws      int64       `json:"draws"`
	Keyframes  int64       `json:"keyframes"`
	Damage     []string    `json:"damage,omitempty"`
	Panic      string      `json:"panic,omitempty"` // The input on which the rules panicked.
	Divergence *Divergence `json:"divergence,omitempty"`

	capture bool
}

// A Divergence is the place where a replay differs from its journal.
type Divergence struct {
	From     int64  `json:"from"`
	To       int64  `json:"to"`
	Reason   string `json:"reason"`
	Keyframe *int64 `json:"keyframe,omitempty"`
	// Changes are the differences from the keyframe's state to the replayed state.
	Changes []inspect.Change `json:"changes,omitempty"`
}

// Verify checks that a recording is complete and replays exactly.
func Verify(ctx context.Context, rec *replay.Recording) (Verification, error) {
	v, err := rec.Verify(ctx)
	if err != nil {
		return Verification{}, err
	}
	p := Verification{
		Complete: rec.Complete(), Steps: v.Steps, Draws: v.Draws, Keyframes: v.Keyframes,
		Damage: rec.Damage(), capture: rec.Header().Capture,
	}
	if d := v.Divergence; d != nil {
		p.Divergence = &Divergence{From: d.From, To: d.To, Reason: d.Reason}
		if d.Recorded != nil {
			p.Divergence.Keyframe = &d.Keyframe
			p.Divergence.Changes = inspect.Diff("", inspect.Copy(d.Recorded.State()), inspect.Copy(d.Replayed.State()))
		}
	}
	if end := rec.End(); end != nil && end.Panic {
		p.Panic = safetext.Clip(end.Reason, 300)
		if c := rec.Cursor(); c.Go(replay.End()) == nil {
			p.Panic = fmt.Sprintf("at step:%d %s; %s", c.At(), inspect.Trigger(c), p.Panic)
		}
	}
	p.OK = p.Complete && p.Divergence == nil && p.Panic == ""
	return p, nil
}

// Print writes the result as text.
func (p Verification) Print(out io.Writer) {
	done := fmt.Sprintf("the replay matches: %s, %s, %s", Count(p.Steps, "step"), Count(p.Draws, "draw"), Count(p.Keyframes, "keyframe"))
	if p.capture {
		done = fmt.Sprintf("%s of the capture can be read", Count(p.Steps, "step"))
	}
	switch {
	case p.Divergence != nil:
		p.Divergence.print(out)
	case p.OK && p.capture:
		fmt.Fprintf(out, "ok: the capture is whole: %s\n", Count(p.Steps, "step"))
	case p.OK:
		fmt.Fprintln(out, "ok:", done)
	case len(p.Damage) > 0:
		fmt.Fprintln(out, "damaged: in what is left,", done)
	case !p.Complete:
		fmt.Fprintln(out, "incomplete: the recording has no end record; as far as it goes,", done)
	}
	for _, damage := range p.Damage[:min(len(p.Damage), 40)] {
		fmt.Fprintf(out, "    %s\n", damage)
	}
	if p.Panic != "" {
		fmt.Fprintln(out, "panic: the game ended in a panic of the rules:", p.Panic)
	}
}

func (d *Divergence) print(out io.Writer) {
	fmt.Fprintf(out, "diverged: the replay parts from the journal in steps %d to %d\n    %s\n", d.From, d.To, safetext.Line(d.Reason))
	switch {
	case d.Keyframe == nil:
		fmt.Fprintln(out, "no keyframe follows, so the fields that differ cannot be named")
	case len(d.Changes) == 0:
		fmt.Fprintf(out, "at the next keyframe, step:%d, no field of the state tree differs\n", *d.Keyframe)
	default:
		fmt.Fprintf(out, "at the next keyframe, step:%d, these fields differ (recorded → replayed)\n", *d.Keyframe)
		Changes(out, "    ", d.Changes, 40)
	}
}
