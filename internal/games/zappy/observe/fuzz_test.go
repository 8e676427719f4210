package observe_test

import (
	"bytes"
	"slices"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/observe"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/record"
)

func walk(node game.Node, depth int) {
	if node.Value().Kind == game.Branch && depth > 0 {
		keys := node.Keys()
		for _, key := range keys[:min(len(keys), 12)] {
			walk(node.Child(key), depth-1)
		}
	}
}

// follow runs both passes, and checks that the last state survives a snapshot.
func follow(t *testing.T, lines []record.Line, timed bool) {
	survey := observe.NewSurvey(nil, timed)
	for _, l := range lines {
		survey.See(game.Time(l.Micros), l.Input)
	}
	m, out := survey.Observer(), &game.Output{}
	for _, l := range lines {
		before := m.Status().Turn
		out.Reset()
		if m.Step(game.Time(l.Micros), l.Input, nil, out); m.Status().Turn < before {
			t.Fatal("the turn fell")
		}
	}
	walk(m.State(), 4)
	state, twin := m.Snapshot(nil), survey.Observer()
	if err := twin.Restore(state); err != nil || !bytes.Equal(twin.Snapshot(nil), state) {
		t.Fatalf("the state does not survive a snapshot: %v", err)
	}
}

func parse(text string) (lines []record.Line) {
	t, err := record.ReadTranscript(bytes.NewReader([]byte(text)))
	if err != nil {
		return nil
	}
	for l, err := range t.Lines() {
		if err == nil && l.Note == nil {
			l.Data = bytes.Clone(l.Data)
			lines = append(lines, l)
		}
	}
	return lines
}

func FuzzObserver(f *testing.F) {
	for _, d := range dialects {
		f.Add(zappytest.Transcript(opening+d.lines), true)
	}
	f.Add("ppo #7 3 4 2\npic 3 4 2 #7 #8\npex #8\npie 3 4 1\npdi #7\nmsz 2 2\n", false)
	f.Fuzz(func(t *testing.T, text string, timed bool) { follow(t, parse(text), timed) })
}

func FuzzRestore(f *testing.F) {
	lines := parse(zappytest.Transcript(opening + "600 2 >Forward|>Incantation|>Look|<ok|<Elevation underway\n600 1 <pic 1 1 1 #0"))
	survey := observe.NewSurvey(nil, true)
	for _, l := range lines {
		survey.See(game.Time(l.Micros), l.Input)
	}
	m := survey.Observer()
	for _, l := range lines {
		m.Step(game.Time(l.Micros), l.Input, nil, &game.Output{})
		f.Add(m.Snapshot(nil))
	}
	f.Fuzz(func(_ *testing.T, state []byte) {
		m := survey.Observer()
		if m.Restore(state) != nil {
			return
		}
		walk(m.State(), 4)
		for _, l := range lines {
			m.Step(game.Time(l.Micros), l.Input, nil, &game.Output{})
		}
	})
}

func TestManglingNeverPanicsSoak(t *testing.T) {
	lines := zappytest.Lines(t, zappytest.Hostile(t, 1, 1000))
	for seed := range seeds(20, 1000) {
		follow(t, zappytest.Mangle(slices.Clone(lines), seed), seed%4 != 0)
	}
}
