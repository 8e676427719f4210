package replay_test

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/rwd"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// small has a keyframe in the middle, as well as at the end.
func small(t *testing.T) (*sample, *rwd.Index) {
	s := play(t, zappy.Game{}, 2, 100, 1)
	file, err := rwd.Open(bytes.NewReader(s.file))
	check(t, err)
	if index := file.Index(); len(index.Keyframes) < 2 || len(s.file) > 16<<10 {
		t.Fatalf("the sample has %d keyframes and %d bytes", len(index.Keyframes), len(s.file))
	}
	return s, file.Index()
}

// walk checks that every step that can be reached has its true state, and returns those that cannot.
func (s *sample) walk(t *testing.T, rec *replay.Recording) (lost []int64) {
	c := rec.Cursor()
	for next := int64(0); next < int64(len(s.states)); next++ {
		reached := int64(len(s.states))
		if c.Next() {
			s.expect(t, c)
			reached = c.At()
		}
		for check(t, c.Err()); next < reached; next++ {
			lost = append(lost, next)
		}
	}
	return lost
}

func TestAFileCutAtAnyLengthNeverMisleads(t *testing.T) {
	t.Parallel()
	s, _ := small(t)
	last := int64(-2)
	for size := range len(s.file) {
		rec, err := replay.New(bytes.NewReader(s.file[:size]), catalog)
		switch {
		case err != nil && last == -2: // No header yet.
		case err != nil || rec.Complete() || len(rec.Damage()) > 0 || rec.Last() < last:
			t.Fatalf("cut to %d bytes, it should open as incomplete and undamaged: %v", size, err)
		case rec.Last() > last:
			last = rec.Last()
			if lost := s.walk(t, rec); len(lost) > 0 && lost[0] != last+1 {
				t.Fatalf("cut to %d bytes, it lacks step %d but claims %d", size, lost[0], last)
			}
		}
	}
	if last != int64(len(s.states))-1 {
		t.Errorf("without its last byte, the file has %d of %d steps", last+1, len(s.states))
	}
}

func TestAnyFlippedByteIsNoticedAndCostsOnlyTheStepsUpToAKeyframe(t *testing.T) {
	t.Parallel()
	s, index := small(t)
	walked := map[string]bool{}
	for at := range s.file {
		file := bytes.Clone(s.file)
		file[at] ^= 1 << (at % 8)
		rec, err := replay.New(bytes.NewReader(file), catalog)
		if err != nil || rec.Complete() || len(rec.Damage()) == 0 {
			t.Fatalf("with byte %d flipped, it should open as damaged: %v", at, err)
		}
		if damage := strings.Join(rec.Damage(), "\n"); !walked[damage] {
			walked[damage] = true
			lost := s.walk(t, rec)
			if slices.ContainsFunc(index.Keyframes, func(k rwd.Frame) bool { return slices.Contains(lost, k.First-1) }) {
				t.Fatalf("with byte %d flipped, steps %v are lost, past a keyframe", at, lost)
			}
			s.crossDamage(t, rec, lost)
		}
	}
}

func (s *sample) crossDamage(t *testing.T, rec *replay.Recording, lost []int64) {
	if len(lost) == 0 {
		return
	}
	c := rec.Cursor()
	if err := c.SeekStep(lost[0]); !errors.Is(err, replay.ErrRange) {
		t.Fatalf("seeking the lost step %d: %v", lost[0], err)
	}
	check(t, c.SeekStep(lost[len(lost)-1]+1))
	if s.expect(t, c); !c.Step().Lost || c.Back() != (lost[0] > 0) || lost[0] > 0 && c.At() != lost[0]-1 {
		t.Fatalf("going back over the lost steps %v leads to step %d: %v", lost, c.At(), c.Err())
	}
}

func TestVerifyNamesTheStepsAndTheFields(t *testing.T) {
	const from = 300 * 64
	for name, c := range map[string]struct {
		alter  func(m game.Machine, now game.Time, dice game.Dice, out *game.Output)
		reason string
		field  string
	}{
		"another answer": {func(_ game.Machine, _ game.Time, _ game.Dice, out *game.Output) { out.Send(1, "smg hi\n") }, "digest", ""},
		"another draw":   {func(_ game.Machine, _ game.Time, dice game.Dice, _ *game.Output) { dice.Draw("whim", 2) }, `"whim"`, ""},
		"another state": {func(m game.Machine, now game.Time, dice game.Dice, _ *game.Output) {
			m.Step(now, game.Input{Kind: game.Console, Data: []byte("/setTile thystame 9 1 1")}, dice, new(game.Output))
		}, "", "tiles.1,1.thystame"},
	} {
		t.Run(name, func(t *testing.T) {
			s := play(t, zappy.Game{}, 6, 900, 20)
			rules := altered{step: func(m game.Machine, now game.Time, in game.Input, dice game.Dice, out *game.Output) {
				if m.Step(now, in, dice, out); now >= from {
					c.alter(m, now, dice, out)
				}
			}}
			rec, err := replay.New(bytes.NewReader(s.file), game.Catalog{rules})
			check(t, err)
			verdict, err := rec.Verify(t.Context())
			check(t, err)
			first, _ := slices.BinarySearch(s.turns, 300)
			d := verdict.Divergence
			if d == nil || d.To < int64(first) || c.field == "" && (d.From > int64(first) || d.To-d.From >= 20) || !strings.Contains(d.Reason, c.reason) {
				t.Fatalf("the rules change in step %d, and verify gives %+v", first, d)
			}
			changes := inspect.Diff("", inspect.Copy(d.Recorded.State()), inspect.Copy(d.Replayed.State()))
			if c.field != "" && !slices.ContainsFunc(changes, func(ch inspect.Change) bool { return ch.Path == c.field }) {
				t.Errorf("the fields that differ are %v, without %s", changes, c.field)
			}
		})
	}
}

func TestVerifyChecksDrawsAgainstTheSeed(t *testing.T) {
	rec := open(t, play(t, zappy.Game{}, 2, 50, 1000).file)
	h := rec.Header()
	h.Seed++
	var forged bytes.Buffer
	w, c := record.NewWriter(&forged, h), rec.Cursor()
	for s := range c.Steps() {
		w.Input(s.Time, s.Input)
		for _, d := range s.Draws {
			w.Draw(d.Purpose, d.Bound, d.Value)
		}
		w.Stepped(&s.Output, c.Machine())
	}
	check(t, w.Close(c.Machine(), ""))
	verdict, err := open(t, forged.Bytes()).Verify(t.Context())
	if check(t, err); verdict.Divergence == nil || !strings.Contains(verdict.Divergence.Reason, "the seed gives") {
		t.Errorf("with another seed, verify gives %+v", verdict.Divergence)
	}
}

func TestAPanicInTheRulesKeepsTheInputThatCausedIt(t *testing.T) {
	rules := altered{step: func(m game.Machine, now game.Time, in game.Input, dice game.Dice, out *game.Output) {
		if now > 50*64 && string(in.Data) == "Forward" {
			panic("tripped")
		}
		m.Step(now, in, dice, out)
	}}
	rec, err := replay.New(bytes.NewReader(play(t, rules, 6, 900, 20).file), game.Catalog{rules})
	check(t, err)
	c := rec.Cursor()
	check(t, c.Go(replay.End()))
	if s := c.Step(); !rec.End().Panic || s.Panic != "tripped" || string(s.Input.Data) != "Forward" {
		t.Errorf("the recording ends with %+v, in a step with the input %q and the panic %q", rec.End(), s.Input.Data, s.Panic)
	}
}

func TestNewerRulesAreNamedAsSuch(t *testing.T) {
	h := open(t, play(t, zappy.Game{}, 1, 1, 1).file).Header()
	h.Revision++
	var file bytes.Buffer
	check(t, record.NewWriter(&file, h).Close(nil, ""))
	if _, err := replay.New(bytes.NewReader(file.Bytes()), catalog); !errors.Is(err, record.ErrNewer) {
		t.Errorf("opening it gives %v", err)
	}
}
