package ai

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
)

func TestZappyMeetsItsTargetsSoak(t *testing.T) {
	for _, target := range []struct {
		style         string
		side, started int
		median        int64
	}{
		{"colony", 10, 6, 2500}, {"colony", 20, 6, 2500}, {"colony", 42, 6, 2500}, {"colony", 20, 1, 2500},
		{"solo", 10, 6, 3600}, {"solo", 20, 6, 3600},
	} {
		t.Run(fmt.Sprint(target), func(t *testing.T) {
			var times []int64
			games := zappySeeds(7, 200)
			for seed := range games {
				a := newArena(t, seed, target.side)
				a.hire(target.started, "red", target.style)
				if result := a.play(); result.Winner == "red" {
					times = append(times, result.Turn)
				}
				if target.style == "solo" && a.counts[view.Fork] > 0 {
					t.Errorf("seed %d: a solo player forked", seed)
				}
				if a.counts[view.CommandDropped] > 0 {
					t.Errorf("seed %d: a player overfilled its queue", seed)
				}
			}
			if uint64(len(times))*100 < games*99 {
				t.Fatalf("%d wins in %d games", len(times), games)
			}
			slices.Sort(times)
			if median := times[len(times)/2]; median > target.median {
				t.Errorf("the median is %d time units, want at most %d", median, target.median)
			}
		})
	}
}

// A mishap befalls a team, which must still win in time.
type mishap struct {
	name   string
	styles []string
	by     int64
	stage  func(a *arena)
	proof  string // The kind of event that shows that it happened.
}

var both = []string{"colony", "solo"}

var mishaps = []mishap{
	{"stolen stones", both, 6000, func(a *arena) {
		a.inRitual(3, func(r view.Ritual) {
			a.console("/setTile sibur 0 %d %d", r.At.X, r.At.Y)
			// Once more at the last moment, since a keeper replaces them.
			a.at(int(r.End/wire.Unit)-8, func() {
				if err := a.engine.Apply(r.End-1, game.Input{Kind: game.Timer}); err != nil {
					a.t.Error(err)
				}
				a.console("/setTile sibur 0 %d %d", r.At.X, r.At.Y)
			})
		})
	}, view.RitualFailed},
	{"a member carried off", both, 7000, func(a *arena) {
		a.inRitual(6, func(r view.Ritual) { a.console("/tp %d %d %d", r.Members[1], (r.At.X+5)%20, r.At.Y) })
	}, view.RitualFailed},
	{"a missed ritual", both[:1], 6000, func(a *arena) {
		a.inRitual(4, func(r view.Ritual) { a.console("/tp %d %d %d", r.Members[1], r.At.X, (r.At.Y+3)%20) })
	}, view.RitualMissed},
	{"an ejection", both, 6000, func(a *arena) { a.inRitual(5, func(r view.Ritual) { barge(a, r.At, "Eject") }) }, view.Pushed},
	{"a bulldozer", both[:1], 7000, func(a *arena) {
		a.inRitual(3, func(r view.Ritual) { barge(a, r.At, slices.Repeat([]string{"Eject", "Forward"}, 40)...) })
	}, view.Pushed},
	{"an early death", both[:1], 5000, func(a *arena) {
		a.inRitual(2, func(r view.Ritual) { a.console("/kill %d", r.Members[0]) })
	}, view.Death},
	{"a late death", both[:1], 6000, func(a *arena) {
		a.inRitual(7, func(r view.Ritual) { a.console("/kill %d", r.Members[2]) })
	}, view.RitualFailed},
	{"the keeper's death", both[:1], 6000, func(a *arena) {
		a.inRitual(2, func(view.Ritual) {
			a.once(func(e game.Event) bool { return e.Kind == view.Fork }, func(e game.Event) { a.console("/kill %d", e.Player) })
		})
	}, view.Death},
	{"a death and a substitute", both[1:], 7000, func(a *arena) {
		a.at(700, func() {
			a.console("/kill %d", a.seed%6)
			a.console("/fork red 3 3")
			a.hire(1, "red", "solo")
		})
	}, view.Death},
	{"a raider", both[:1], 8000, func(a *arena) { a.hire(1, "blue", "raider") }, view.Join},
}

// barge sends a blue player to a tile, where it runs these commands one by one.
func barge(a *arena, at wire.Point, commands ...string) {
	a.once(func(e game.Event) bool { return e.Kind == view.Join && e.Team == "blue" },
		func(e game.Event) { a.console("/tp %d %d %d", e.Player, at.X, at.Y) })
	a.engine.Join(&puppet{team: "blue", react: func(reply wire.Reply) []string {
		if reply.Kind == wire.ReplyMessage || reply.Kind == wire.ReplyEject || len(commands) == 0 {
			return nil
		}
		next := commands[:1]
		commands = commands[1:]
		return next
	}})
}

func TestZappyRecoversSoak(t *testing.T) {
	for _, m := range mishaps {
		for _, style := range m.styles {
			t.Run(m.name+"/"+style, func(t *testing.T) {
				for seed := range zappySeeds(2, 40) {
					a := newArena(t, seed, 20)
					happened := false
					a.once(func(e game.Event) bool { return e.Kind == m.proof }, func(game.Event) { happened = true })
					a.hire(6, "red", style)
					m.stage(a)
					a.mustWinBy(m.by)
					if !happened {
						t.Errorf("seed %d: there was no %s event", seed, m.proof)
					}
				}
			})
		}
	}
}

func TestZappyKeeperPushesEjectedClimbersBack(t *testing.T) {
	a := newArena(t, 1, 20)
	a.hire(6, "red", "colony")
	a.inRitual(5, func(r view.Ritual) { barge(a, r.At, "Eject") })
	a.mustWinBy(2600)
	if a.counts[view.Eject] == 0 || a.counts[view.RitualFailed] > 0 {
		t.Errorf("red ejected %d times and failed %d rituals", a.counts[view.Eject], a.counts[view.RitualFailed])
	}
}

func TestZappyProcessesMayStartOneByOneSoak(t *testing.T) {
	for _, styles := range [][]string{{"colony"}, {"solo"}, {"solo", "colony"}} {
		for _, gap := range []int{3, 10, 200} {
			t.Run(fmt.Sprint(styles, gap), func(t *testing.T) {
				for seed := range zappySeeds(1, 20) {
					a := newArena(t, seed, 15)
					a.hire(1, "red", styles[0])
					for i := 1; i < 6; i++ {
						a.at(i*gap, func() { a.hire(1, "red", styles[i%len(styles)]) })
					}
					a.mustWinBy(5500)
				}
			})
		}
	}
}

func TestZappyColonyGivesBackTheSlotsThatItFilled(t *testing.T) {
	a := newArena(t, 1, 20)
	a.hire(1, "red", "colony")
	a.mustWinBy(2600)
	if got := a.world().Slots(0); got != 5 {
		t.Errorf("red ends with %d free slots, want the 5 that it found", got)
	}
}

func TestZappyColonyMakesRoomForLatecomers(t *testing.T) {
	a := newArena(t, 1, 20)
	a.hire(1, "red", "colony")
	seated, last := 0, game.Time(0)
	a.hooks = append(a.hooks, func(e game.Event) {
		if e.Kind != view.EggLaid {
			return
		}
		// The keeper connects to its own eggs at once, so one that is free a little later is a spare.
		a.at(int(a.engine.Now()/wire.Unit)+2, func() {
			if seated < 5 && a.world().Slots(0) > 0 && a.engine.Now() > 100*wire.Unit {
				seated, last = seated+1, a.engine.Now()
				a.hire(1, "red", "colony")
			}
		})
	})
	a.mustWinBy(3000)
	if seated < 5 || last > 650*wire.Unit {
		t.Errorf("%d latecomers were seated, the last at %d; want 5 by 650", seated, last/wire.Unit)
	}
}

func TestZappyWinsWithAnyNumberOfSlots(t *testing.T) {
	for slots, by := range map[string]int64{"1": 3000, "30": 3000, "200": 4200} {
		a := newArena(t, 1, 20, "-c", slots)
		a.hire(1, "red", "colony")
		a.mustWinBy(by)
	}
}

// A successor is a new bot on a connection that is already in the game.
type successor struct{ game.Bot }

func (s successor) Start(link game.Link) {
	s.Hear([]byte(wire.Welcome), muted{link})
	s.Hear([]byte("0"), link)
	s.Hear([]byte("20 20"), link)
}

type muted struct{ game.Link }

func (muted) Send([]byte) {}

func TestZappyTakesOverInMidGameSoak(t *testing.T) {
	for _, first := range both {
		for _, then := range both {
			t.Run(first+" to "+then, func(t *testing.T) {
				for seed := range zappySeeds(2, 30) {
					a := newArena(t, seed, 20)
					a.hire(6, "red", first)
					a.at(600+int(seed*547%1700), func() {
						for _, p := range slices.Collect(a.world().Players()) {
							a.apply(game.Input{Kind: game.Takeover, Conn: p.Conn})
							a.engine.Adopt(p.Conn, successor{a.bot("red", then)})
						}
					})
					a.mustWinBy(7000)
				}
			})
		}
	}
}

// shout plays a game in which blue broadcasts all the time, and returns a digest of what red did.
func shout(t *testing.T, style string, digest *maphash.Hash, word func(heard []string, n int) string) uint64 {
	a := newArena(t, 3, 12)
	a.hire(6, "red", style)
	digest.Reset()
	a.hooks = append(a.hooks, func(e game.Event) {
		if e.Team == "red" && e.Kind == view.CommandReceived {
			fmt.Fprintln(digest, a.engine.Now(), e.Player, e.Text)
		}
	})
	heard, n := []string{"hello"}, 0
	a.engine.Join(&puppet{team: "blue", react: func(reply wire.Reply) []string {
		switch reply.Kind {
		case wire.ReplyMessage:
			heard = append(heard, string(reply.Text))
		case wire.ReplyOK, wire.ReplySize:
			n++
			return []string{"Broadcast " + word(heard, n)}
		default:
		}
		return nil
	}})
	a.console("/noFood true")
	a.mustWinBy(4500)
	return digest.Sum64()
}

func TestZappyIgnoresEchoesAndForgeries(t *testing.T) {
	var digest maphash.Hash
	for _, style := range both {
		want := shout(t, style, &digest, func([]string, int) string { return "noise" })
		for name, word := range map[string]func([]string, int) string{
			"echo":   func(heard []string, _ int) string { return heard[len(heard)-1] },
			"replay": func(heard []string, n int) string { return heard[n*7%len(heard)] },
			"forgery": func(heard []string, n int) string {
				word := []byte(heard[len(heard)-1])
				word[n%(len(word)-1)] ^= 1
				return string(word)
			},
		} {
			if shout(t, style, &digest, word) != want {
				t.Errorf("%s: a rival's %s changed what the team did", style, name)
			}
		}
	}
}

func TestZappyBroadcastsAreFewShortWords(t *testing.T) {
	a := newArena(t, 1, 20)
	a.hire(6, "red", "colony")
	a.hooks = append(a.hooks, func(e game.Event) {
		if e.Kind == view.Broadcast && (len(e.Text) > 72 || strings.ContainsAny(e.Text, " \t\"")) {
			t.Errorf("broadcast %q", e.Text)
		}
	})
	a.mustWinBy(2600)
	if said, sent := a.counts[view.Broadcast], a.counts[view.CommandReceived]; said*20 > sent {
		t.Errorf("%d of %d commands are broadcasts", said, sent)
	}
}

func BenchmarkZappyGame(b *testing.B) {
	for _, style := range both {
		b.Run(style, func(b *testing.B) {
			for seed := uint64(0); b.Loop(); seed++ {
				a := newArena(b, seed, 20)
				a.hire(6, "red", style)
				a.play()
			}
		})
	}
}
