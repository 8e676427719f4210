package replay

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"example.com/rewind/game"
	"example.com/rewind/internal/rwd"
	"example.com/rewind/internal/rwd/frame"
)

// A Verdict is the result of [Recording.Verify].
type Verdict struct {
	Steps, Draws, Blocks, Keyframes int64       // How many of each were replayed and matched.
	Divergence                      *Divergence // The first divergence, or nil.
}

// A Divergence is the place where a replay differs from its journal.
type Divergence struct {
	From, To int64 // The range of steps in which the difference happened.
	Reason   string
	// Keyframe is the step of the first keyframe at or after To. Replayed is the state
	// that the current rules compute for that step, and Recorded is the state in the file.
	// Both are nil if there is no such keyframe.
	Keyframe           int64
	Replayed, Recorded game.Machine
}

// Verify replays every step of a journal that can be reached. It checks what each
// block sent against the block's digest, each draw against the seed, and each keyframe
// against the state. For a capture, it only reads every block.
func (r *Recording) Verify(ctx context.Context) (Verdict, error) {
	v := verifier{Cursor: r.Cursor(), matched: -1}
	v.Mute(true)
	for v.Divergence == nil && v.Next() {
		if v.step.Lost {
			v.matched = v.At()
			continue
		}
		v.digest.Add(&v.step.Output)
		if v.left > 0 {
			continue
		}
		if err := errors.Join(ctx.Err(), v.endBlock()); err != nil {
			return v.Verdict, err
		}
	}
	if errors.Is(v.err, ErrDiverged) {
		v.diverge(v.block.First, v.err.Error())
	} else if v.err != nil {
		return v.Verdict, v.err
	}
	if v.Divergence != nil {
		return v.Verdict, v.compareStates()
	}
	return v.Verdict, nil
}

type verifier struct {
	*Cursor
	Verdict
	digest   frame.Digest
	matched  int64 // The step of the last keyframe that matched.
	snapshot []byte
}

func (v *verifier) diverge(from int64, reason string) {
	v.Divergence = &Divergence{From: from, To: v.block.First + v.block.Steps - 1, Reason: reason}
}

func (v *verifier) endBlock() error {
	b := &v.block
	if sum := v.digest.Take(); sum != b.Digest && v.rec.survey == nil {
		v.diverge(b.First, fmt.Sprintf("what was sent has digest %016x, but the journal has %016x", sum, b.Digest))
		return nil
	}
	dice := game.SeededDice{Seed: v.rec.Header().Seed, Next: b.FirstDraw}
	for _, d := range b.Draws {
		if want := dice.Draw(d.Purpose, d.Bound); want != d.Value {
			v.diverge(b.First, fmt.Sprintf("draw %d (%q) is %d, but the seed gives %d", dice.Next-1, d.Purpose, d.Value, want))
			return nil
		}
	}
	if i := v.layout.keyframeAt(v.At()); i >= 0 && v.layout.Keyframes[i].First == v.At()+1 {
		k, err := v.rec.file.Keyframe(v.layout.Keyframes[i])
		if err != nil {
			return err
		}
		if v.snapshot = v.machine.Snapshot(v.snapshot[:0]); !bytes.Equal(v.snapshot, k.Snapshot) || k.Time != v.step.Time {
			v.diverge(v.matched+1, "what was sent matches, but the state differs from the keyframe")
			return nil
		}
		v.matched = v.At()
		v.Keyframes++
	}
	v.Verdict.Steps += b.Steps
	v.Draws += int64(len(b.Draws))
	v.Blocks++
	return nil
}

// compareStates fills in the two states at the keyframe after the divergence.
func (v *verifier) compareStates() error {
	l, d := v.layout, v.Divergence
	i := l.keyframeAt(d.To-1) + 1
	if i == len(l.Keyframes) || l.spanAt(l.Keyframes[i].First-1) != l.spanAt(d.To) {
		return nil
	}
	step := l.Keyframes[i].First - 1
	recorded, replayed := v.rec.Cursor(), v.rec.Cursor()
	if err := errors.Join(recorded.approach(step), replayed.approach(v.matched)); err != nil {
		return err
	}
	free := freeRun{machine: replayed.machine, now: replayed.step.Time, dice: game.SeededDice{Seed: v.rec.Header().Seed}}
	var block rwd.Block
	for j, first := l.blockAt(v.matched+1), true; j < len(l.Blocks) && l.Blocks[j].First <= step; j, first = j+1, false {
		if err := v.rec.read(l.Blocks[j], &block); err != nil {
			return err
		}
		if first {
			free.dice.Next = block.FirstDraw
		}
		free.run(&block)
	}
	free.timers += 1024
	free.fireUntil(recorded.step.Time)
	d.Keyframe, d.Replayed, d.Recorded = step, replayed.machine, recorded.machine
	return nil
}

// A freeRun gives a journal's inputs to a machine, and lets the machine's timers fire
// even if they differ from the recorded ones.
type freeRun struct {
	machine game.Machine
	now     game.Time
	dice    game.SeededDice
	out     game.Output
	timers  int64 // How many more timers may fire.
}

func (f *freeRun) run(block *rwd.Block) {
	f.timers += 2 * block.Steps
	for _, e := range block.Entries {
		f.fireUntil(e.Time)
		f.step(e.Time, block.Input(&e))
	}
}

func (f *freeRun) fireUntil(limit game.Time) {
	for ; f.timers > 0 && f.machine.Due() <= limit; f.timers-- {
		f.step(f.machine.Due(), game.Input{})
	}
}

func (f *freeRun) step(now game.Time, in game.Input) {
	defer func() { _ = recover() }() // The state that a panic leaves is still worth comparing.
	f.now = max(f.now, now)
	f.out.Reset()
	f.machine.Step(f.now, in, &f.dice, &f.out)
}
