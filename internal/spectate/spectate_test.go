package spectate

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"example.com/rewind/game"
	"example.com/rewind/internal/snap"
)

// A toy is a source with a public part, a bulk branch and a secret for each player.
type toy struct {
	Notes map[string]string
	List  []int
	Cells map[string]int

	secrets [2]int
	status  game.Status
	hub     *Hub
}

func newToy() *toy {
	t := &toy{Notes: map[string]string{}, Cells: map[string]int{}}
	t.hub = NewHub(t, "cells")
	return t
}

func (t *toy) Status() game.Status { return t.status }

func (t *toy) View(viewer game.Player) game.Node {
	type view struct {
		Notes  map[string]string `state:"notes"`
		List   []int             `state:"list"`
		Cells  map[string]int    `state:"cells"`
		Secret *int              `state:"secret"`
	}
	return game.Tree(func() view {
		v := view{Notes: t.Notes, List: t.List, Cells: t.Cells}
		if viewer != Public {
			v.Secret = &t.secrets[viewer]
		}
		return v
	})
}

// step runs one change, and returns what each connection was sent.
func (t *toy) step(change func(out *game.Output)) map[game.Conn]string {
	out := game.Output{Mute: true}
	t.hub.Begin()
	change(&out)
	t.hub.Flush(&out)
	sent := map[game.Conn]string{}
	for send := range out.Sends() {
		sent[send.To] += string(send.Wire)
	}
	return sent
}

func flatten(node game.Node) map[string]game.Value {
	flat := map[string]game.Value{}
	for _, key := range node.Keys() {
		flat[key] = node.Child(key).Value()
		for path, value := range flatten(node.Child(key)) {
			flat[key+"."+path] = value
		}
	}
	return flat
}

func TestEachViewIsSentOnlyItsOwnChanges(t *testing.T) {
	world := newToy()
	secret := game.Event{Kind: "hid", Player: 0, Other: game.Nobody, Text: "psst"}
	story := []struct {
		change func(*game.Output)
		want   map[game.Conn]string
	}{
		{func(*game.Output) { world.hub.Join(1, Public); world.hub.Join(2, 0) }, map[game.Conn]string{
			1: "view public\nset notes {}\nset list {}\nset cells {}\nsync 0\n",
			2: "view 0\nset notes {}\nset list {}\nset cells {}\nset secret 0\nsync 0\n",
		}},
		{func(*game.Output) { world.secrets[1] = 5 }, map[game.Conn]string{}},
		{func(out *game.Output) { world.secrets[0] = 7; world.hub.AnnounceTo(out, secret, 0, Public) }, map[game.Conn]string{
			2: "set secret 7\n" + `event {"kind":"hid","player":0,"other":-1,"text":"psst"}` + "\nsync 0\n",
		}},
		{func(*game.Output) { world.hub.Leave(2); world.Notes["a b"] = "x\ny" }, map[game.Conn]string{
			1: `set notes.a%20b "x\ny"` + "\nsync 0\n",
		}},
		{func(*game.Output) { world.Cells["1,1"] = 4 }, map[game.Conn]string{}},
		{func(*game.Output) { world.hub.Touch("cells", "1,1"); clear(world.Notes) }, map[game.Conn]string{
			1: "del notes.a%20b\nset cells.1,1 4\nsync 0\n",
		}},
		{func(*game.Output) { world.status = game.Status{Turn: 3, Over: true, Winner: "ada"} }, map[game.Conn]string{
			1: "sync 3 over \"ada\"\n",
		}},
	}
	for i, scene := range story {
		if diff := cmp.Diff(scene.want, world.step(scene.change)); diff != "" {
			t.Errorf("step %d (-want +got):\n%s", i, diff)
		}
	}
}

func TestAnUnwatchedHubIsFree(t *testing.T) {
	hub := NewHub(nil) // Reading the source would panic.
	out := game.Output{Mute: true}
	allocs := testing.AllocsPerRun(10, func() {
		hub.Begin()
		hub.Touch("cells", "0,0")
		hub.Announce(&out, game.Event{Kind: "move"})
		hub.Flush(&out)
	})
	if allocs != 0 || len(out.Encoded()) != 0 {
		t.Errorf("got %v allocations and %d bytes", allocs, len(out.Encoded()))
	}
}

// drawChange picks a change that can be applied to any toy.
func drawChange(t *rapid.T) func(*toy, *game.Output) {
	key := rapid.SampledFrom([]string{"a", "b c", "%", "é"}).Draw(t, "key")
	text, n := rapid.String().Draw(t, "text"), rapid.IntRange(0, 3).Draw(t, "n")
	changes := []func(*toy, *game.Output){
		func(w *toy, _ *game.Output) { w.Notes[key] = text },
		func(w *toy, _ *game.Output) { delete(w.Notes, key) },
		func(w *toy, _ *game.Output) { w.List = make([]int, n) },
		func(w *toy, _ *game.Output) { w.Cells[key] = n; w.hub.Touch("cells", key) },
		func(w *toy, _ *game.Output) { delete(w.Cells, key); w.hub.Touch("cells", key) },
		func(w *toy, _ *game.Output) { w.secrets[n%2]++; w.status.Turn++ },
		func(w *toy, _ *game.Output) { w.hub.Join(game.Conn(n+1), game.Player(n%3-1)) },
		func(w *toy, _ *game.Output) { w.hub.Leave(game.Conn(n + 1)) },
		func(w *toy, out *game.Output) { w.hub.Announce(out, game.Event{Kind: key, Text: text}) },
	}
	return changes[rapid.IntRange(0, len(changes)-1).Draw(t, "change")]
}

func TestMirrorsFollowAndRestoredHubsSendTheSame(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		live, restored := newToy(), newToy()
		mirrors := []*Mirror{1: NewMirror(), NewMirror(), NewMirror(), NewMirror()}
		for range 30 {
			change := drawChange(t)
			restored.hub.Restore(snap.NewReader(restored.hub.Snapshot(nil)))
			sent := live.step(func(out *game.Output) { change(live, out) })
			if diff := cmp.Diff(sent, restored.step(func(out *game.Output) { change(restored, out) })); diff != "" {
				t.Fatalf("a restored hub differs:\n%s", diff)
			}
			for conn := game.Conn(1); conn <= 4; conn++ {
				for line := range strings.SplitSeq(sent[conn], "\n") {
					if frame, _ := mirrors[conn].Hear([]byte(line)); frame.Faults != nil {
						t.Fatal(frame.Faults)
					}
				}
				if viewer, ok := live.hub.Viewer(conn); ok {
					if diff := cmp.Diff(flatten(live.View(viewer)), flatten(mirrors[conn].Root())); diff != "" {
						t.Fatalf("connection %d:\n%s", conn, diff)
					}
				}
			}
		}
	})
}

func observe(m game.Machine, conn game.Conn, lines string) []game.Event {
	var out game.Output
	for line := range strings.SplitSeq(lines, "\n") {
		m.Step(0, game.Input{Kind: game.Reply, Conn: conn, Data: []byte(line)}, nil, &out)
	}
	return out.Events
}

func TestObserverPrefersThePublicStreamAndShowsWholeFrames(t *testing.T) {
	m := newObserver()
	a := Reader{m.State()}.At("a")
	var seen []string
	for _, part := range []struct {
		conn  game.Conn
		lines string
	}{
		{1, "id 3\nview 3\nset a 1\nsync 1"},
		{1, "set a 2"},
		{2, "view public\r\nset a 3\r\nsync 2\r"},
		{1, "set a 4\nsync 9"},
		{2, "set a nonsense\n" + `event {"kind":"won","at":[1,2]}` + "\nsync 3 over \"bo\""},
	} {
		events := observe(m, part.conn, part.lines)
		if err := m.Restore(m.Snapshot(nil)); err != nil {
			t.Fatal(err)
		}
		line := fmt.Sprint(a.Int(""), " ", m.Status().Turn, m.Status().Winner)
		for _, e := range events {
			line += fmt.Sprint(" ", e.Kind, e.Place)
		}
		seen = append(seen, line)
	}
	want := []string{"1 1", "1 1", "3 2", "3 2", "3 3bo won{1 2 true} malformed{0 0 false}"}
	if diff := cmp.Diff(want, seen); diff != "" {
		t.Error(diff)
	}
	if got := m.Client(1); got.Role != game.Playing || got.Player != 3 {
		t.Errorf("connection 1 is %+v", got)
	}
}

func FuzzObserver(f *testing.F) {
	f.Add("view 1\nset a.b \"x\"\nset a 3\ndel a\nset c.%41 {}\nevent {\"kind\":\"k\"}\nsync 4 over \"w\"\nset d true")
	f.Fuzz(func(t *testing.T, lines string) {
		m, again := newObserver(), newObserver()
		_ = again.Restore([]byte(lines)) // It may fail, but not panic.
		observe(m, 1, lines)
		snapshot := m.Snapshot(nil)
		if err := again.Restore(snapshot); err != nil || !bytes.Equal(snapshot, again.Snapshot(nil)) {
			t.Fatalf("the snapshot does not restore: %v", err)
		}
	})
}
