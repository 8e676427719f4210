package rails_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/rails/rules"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// A reciter is a client that gives fixed orders, and reads layer 1 after each tick.
type reciter struct {
	name   string
	orders map[int][][]byte // By the tick that they follow.
	tick   int
	owed   int
	turned bool
}

func (r *reciter) Start(link game.Link) {
	r.ask(link, wire.AppendLogin(nil, r.name, "", "", 1, 0), wire.AppendMapRequest(nil, 0), wire.AppendMapRequest(nil, 1))
}

func (r *reciter) ask(link game.Link, msgs ...[]byte) {
	for _, msg := range msgs {
		link.Send(msg)
	}
	r.owed = len(msgs)
}

func (r *reciter) Hear(msg []byte, link game.Link) {
	switch r.owed--; {
	case r.owed > 0:
	case r.turned && msg[0] != 0:
		link.Close()
	case r.turned:
		r.tick, r.turned = r.tick+1, false
		r.ask(link, wire.AppendMapRequest(nil, 1))
	default:
		r.turned = true
		r.ask(link, append(slices.Clone(r.orders[r.tick]), wire.Frame(nil, uint32(wire.ActTurn), ""))...)
	}
}

func move(train, line, speed int) []byte {
	return wire.AppendMove(nil, wire.Move{Train: train, Line: line, Speed: speed})
}

func upgrade(posts, trains []int) []byte {
	return wire.Contest.AppendUpgrade(nil, wire.Upgrade{Posts: posts, Trains: trains})
}

// why tells each failure in one string, without the steps, in which journals and
// captures differ. It leaves out the last tick, which no client has read.
func why(rec *replay.Recording) (told []string) {
	end := rec.Cursor()
	must(0, end.Go(replay.End()))
	must(inspect.Why(context.Background(), rec, func(f inspect.Failure, tell func() inspect.Story) {
		if f.Time == end.Turn() {
			return
		}
		story := tell()
		text := fmt.Sprintf("%d %s/%s %v: %s", f.Time, f.Kind, f.Cause, f.Culprits, story.Text)
		for _, clue := range story.Clues {
			text += fmt.Sprintf("\n%d %s", clue.Time, clue.Text)
		}
		told = append(told, text)
	}))
	return told
}

func TestWhy(t *testing.T) {
	type orders = map[int][][]byte
	for name, c := range map[string]struct {
		args     string
		ada, bob orders // With trains 1 and 2, and 3 and 4.
		want     []string
	}{
		"a crash is the fault of the train that moved, not of the last to be ordered": {
			args: "--turns 6",
			ada:  orders{0: {move(1, 1, 1)}, 2: {move(1, 6, 1)}, 4: {move(1, 6, 0)}},
			bob:  orders{3: {move(3, 4, -1)}, 4: {move(3, 5, 1)}, 5: {move(3, 4, -1)}},
			want: []string{
				"4 move-refused/not-connected [2]: bob's MOVE refused with NO_PATH: train 3 is heading for point 5, but line 5 joins points 1 and 4\n" +
					"3 bob's train 3 was ordered to line 4, speed -1: it sets off",
				"5 crash/same-point [2]: trains 1 and 3 crashed at point 5\n" +
					"3 bob's train 3 was ordered to line 4, speed -1: it sets off\n" +
					"4 *\n4 *",
				"5 move-refused/cooldown [2]: bob's MOVE refused with BAD_COMMAND: train 3 crashed, and its cooldown is still 2\n" +
					"5 trains 1 and 3 crashed at point 5",
			},
		},
		"armor that was spent is missed by an upgrade and against hijackers": {
			args: "--turns 3 --event hijackers=100,21,2",
			ada:  orders{0: {upgrade(nil, []int{1, 2})}, 1: {upgrade([]int{1}, nil)}},
			want: []string{
				"1 upgrade-refused/too-little-armor [1]: ada's UPGRADE refused with BAD_COMMAND: the price is 100 armor, and the town has 20\n" +
					"0 ada's train 2 rose to level 2 for 40 armor",
				"2 population-fell/hijackers [1]: ada's town had only 20 armor: hijackers killed 1, population now 1\n" +
					"0 ada's train 2 rose to level 2 for 40 armor\n" +
					"2 ada's town met hijackers of power 21, armor now 0",
			},
		},
		"a famine follows the crash that lost the food": {
			args: "--turns 9 --event parasites=100,190,7",
			ada:  orders{0: {move(1, 1, 1), move(1, 2, 1)}, 4: {move(1, 7, 1)}},
			bob:  orders{5: {move(3, 7, -1)}},
			want: []string{
				"6 crash/same-position [2]: trains 1 and 3 crashed at position 2 of line 7; train 1 lost 40 product\n4 *\n5 *",
				"8 population-fell/food-lost [2]: ada's town starved: 0 product for a population of 2, now 1\n6 *\n7 *\n" +
					"8 no product has been delivered yet; no train is carrying product",
				"8 population-fell/famine []: bob's town starved: 0 product for a population of 2, now 1\n7 *\n8 *",
			},
		},
	} {
		args := strings.Fields("--dialect contest --map yard --players 2 --trains 2 --event hijackers=0 --event parasites=0 --event refugees=0 " + c.args)
		journal := play(t, 1, []game.Bot{&reciter{name: "ada", orders: c.ada}, &reciter{name: "bob", orders: c.bob}}, args...)
		lines := cmp.Transformer("lines", func(told []string) [][]string {
			var split [][]string
			for _, text := range told {
				split = append(split, strings.Split(text, "\n"))
			}
			return split
		})
		starred := cmp.Comparer(func(a, b string) bool {
			return a == b || strings.HasSuffix(a, "*") && strings.HasPrefix(b, a[:len(a)-1]) || strings.HasSuffix(b, "*") && strings.HasPrefix(a, b[:len(b)-1])
		})
		for view, rec := range map[string]*replay.Recording{"journal": journal, "capture": capture(traffic(journal), args...)} {
			if diff := cmp.Diff(c.want, why(rec), cmp.FilterPath(func(p cmp.Path) bool { return len(p) == 1 }, lines), starred); diff != "" {
				t.Errorf("%s, in the %s:\n%s", name, view, diff)
			}
		}
	}
}

func TestACaptureGivesTheJournalsCauses(t *testing.T) {
	for i, dialect := range dialects {
		args := []string{"--dialect", dialect, "--map", "yard", "--trains", "3", "--turns", "150", "--players", "2"}
		journal := play(t, uint64(i), bots(uint64(i), "random", "random"), args...)
		causes := func(rec *replay.Recording) (all []string) {
			for _, text := range why(rec) {
				all = append(all, text[:strings.IndexByte(text, ':')])
			}
			return slices.Sorted(slices.Values(all))
		}
		want := causes(journal)
		if diff := cmp.Diff(want, causes(capture(traffic(journal), args...))); diff != "" || len(want) < 30 {
			t.Errorf("%s, %d failures:\n%s", dialect, len(want), diff)
		}
	}
}

// An owner's read may clear a crash's event, and yet reach the tap after a rival's that lacks it.
func TestRacingReadsTellACrashOnce(t *testing.T) {
	crashes := func(rec *replay.Recording) (pairs []string) {
		c := rec.Cursor()
		for step := range c.Steps() {
			for _, e := range step.Output.Events {
				if e.Kind == rules.EventCrash && c.Turn() < 100 { // No client reads the last tick.
					pairs = append(pairs, fmt.Sprint(c.Turn(), e.Args[:2]))
				}
			}
		}
		slices.Sort(pairs)
		return pairs
	}
	isLayer1 := func(l record.Line) bool { return l.Kind == game.Reply && strings.Contains(string(l.Data), `"rating`) }
	for seed := range uint64(3) {
		args := []string{"--dialect", dialects[seed], "--trains", "6"}
		journal := play(t, seed, bots(seed, "random", "planner"), append(args, "--turns", "100")...)
		lines := traffic(journal)
		for i := 0; i+2 < len(lines); i++ { // Of two reads in a row, let the second be answered first.
			if l := lines[i : i+3]; l[0].Conn != l[2].Conn && l[1].Conn == l[2].Conn && isLayer1(l[0]) && isLayer1(l[2]) {
				l[0].Input, l[1].Input, l[2].Input = l[1].Input, l[2].Input, l[0].Input
				i += 2
			}
		}
		tapped := capture(lines, args...)
		if diff := cmp.Diff(crashes(journal), crashes(tapped)); diff != "" {
			t.Errorf("seed %d: %s", seed, diff)
		}
	}
}

func TestAnUnseenRivalsCrashHasNoCulprit(t *testing.T) {
	args := strings.Fields("--dialect contest --map yard --players 2 --trains 1 --turns 6")
	ada := &reciter{name: "ada", orders: map[int][][]byte{0: {move(1, 1, 1), move(1, 6, 1)}}}
	bob := &reciter{name: "bob", orders: map[int][][]byte{3: {move(2, 4, -1)}}}
	told := why(capture(only(traffic(play(t, 1, []game.Bot{ada, bob}, args...)), 1)))
	if len(told) != 1 || !strings.HasPrefix(told[0], "5 crash/unknown []") || !strings.Contains(told[0], "no order for train 2 was seen") {
		t.Errorf("got %q", told)
	}
}
