package rails_test

import (
	"context"
	"io"
	"strconv"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/rails"
	"example.com/rewind/internal/games/rails/wire"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

const benchTicks = 500

var benchArgs = []string{"--dialect", "final", "--turns", strconv.Itoa(benchTicks), "--tick", "0"}

// A parrot says again what a bot once said, so that a benchmark measures the server and not the bot.
type parrot struct {
	script [][]byte
	owed   int
}

func (p *parrot) Start(link game.Link) { p.Hear(nil, link) }

// Hear sends, once all is answered, the requests up to the next LOGIN, MAP or TURN.
func (p *parrot) Hear(_ []byte, link game.Link) {
	if p.owed = max(p.owed-1, 0); p.owed > 0 {
		return
	}
	if len(p.script) == 0 {
		link.Close()
	}
	for len(p.script) > 0 {
		msg := p.script[0]
		link.Send(msg)
		if p.script, p.owed = p.script[1:], p.owed+1; msg[0] != byte(wire.ActMove) && msg[0] != byte(wire.ActUpgrade) {
			return
		}
	}
}

func parrots(lines []record.Line) []game.Bot {
	flock := []game.Bot{new(parrot), new(parrot), new(parrot), new(parrot)}
	for _, line := range lines {
		if line.Kind == game.Message {
			p := flock[line.Conn-1].(*parrot)
			p.script = append(p.script, line.Data)
		}
	}
	return flock
}

// BenchmarkTicks plays four players with eight trains each on the default map.
// Each reads layer 1 at every tick, and every game is recorded.
func BenchmarkTicks(b *testing.B) {
	planners := func() []game.Bot { return bots(1, "planner", "planner", "planner", "planner") }
	shared := append([]string{"--players", "4"}, benchArgs...)
	journal := play(b, 1, planners(), shared...)
	lines, settings := traffic(journal), configure(b, shared...)
	headless := func(players []game.Bot) {
		cfg := server.Config{Game: rails.Game{}, Settings: settings, Seed: 1}
		cfg.Journal = record.NewWriter(io.Discard, cfg.Header())
		if result := must(server.Play(context.Background(), cfg, players...)); result.Turn != benchTicks {
			b.Fatalf("the game stopped at tick %d", result.Turn)
		}
	}
	run := func(name string, play func(b *testing.B)) {
		b.Run(name, func(b *testing.B) {
			before := testkit.CPUTime()
			for b.Loop() {
				play(b)
			}
			b.ReportMetric(float64(b.N)*benchTicks/(testkit.CPUTime()-before).Seconds(), "ticks/cpu-s")
			b.ReportMetric(float64(b.N)*benchTicks/b.Elapsed().Seconds(), "ticks/s")
		})
	}
	run("headless", func(*testing.B) { headless(parrots(lines)) })
	run("headless-with-bots", func(*testing.B) { headless(planners()) })
	run("loopback", func(b *testing.B) {
		host, flock := serve(b, benchArgs...), parrots(lines)
		defer host.stop()
		for _, bot := range flock { // Take the seats in order; each parrot then rejoins its own.
			c := host.dial(b)
			must(c.Write(bot.(*parrot).script[0]))
			c.read()
		}
		runBots(b, host.address, flock)
	})
	run("replay", func(*testing.B) { must(journal.Verify(context.Background())) })
	run("check", func(*testing.B) { judge(journal) })
}
