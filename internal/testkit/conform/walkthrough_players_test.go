package conform

import (
	"context"
	"flag"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/rewind/ai"
	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/testkit"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

var remake = flag.Bool("remake", false, "play fixtures/zappy-robbed.rwd again")

// A player looks, and then does one thing about what is underfoot. It leaves once
// its ritual is over, or when its time is up.
type player struct {
	team   string
	looks  int
	choose func([]wire.Sight) string
}

func (*player) Start(game.Link) {}

func (p *player) Hear(msg []byte, link game.Link) {
	switch wire.ParseReply(msg).Kind {
	case wire.ReplyWelcome:
		link.Send([]byte(p.team))
	case wire.ReplyLook:
		sights, _ := wire.ParseLook(nil, msg)
		link.Send([]byte(p.choose(sights)))
	case wire.ReplyUnderway:
		p.looks = 0
	case wire.ReplySize, wire.ReplyOK, wire.ReplyKO, wire.ReplyLevel:
		if p.looks--; p.looks < 0 {
			link.Close()
		} else {
			link.Send([]byte("Look"))
		}
	default:
	}
}

// novice is the page's my_ai: it calls a ritual on the first linemate that it finds.
// Once it is fixed, it carries the stone to where it sees nobody.
func novice(fixed bool) *player {
	carrying := false
	return &player{team: "red", looks: 10, choose: func(sights []wire.Sight) string {
		company := fixed && slices.ContainsFunc(sights[1:], func(s wire.Sight) bool { return s.Players > 0 })
		switch stone := sights[0].Stock[wire.Linemate] > 0; {
		case stone && !company:
			return "Incantation"
		case stone && !carrying:
			carrying = true
			return "Take linemate"
		case carrying && !company:
			carrying = false
			return "Set linemate"
		}
		return "Forward"
	}}
}

// rival takes all that it finds, the stones before the food.
func rival() *player {
	return &player{team: "blue", looks: 8, choose: func(sights []wire.Sight) string {
		for r := wire.Thystame; r < wire.Resources; r-- { // It wraps below food.
			if sights[0].Stock[r] > 0 {
				return "Take " + r.String()
			}
		}
		return "Forward"
	}}
}

// myAI is the main function of my_ai and my_fixed_ai.
func myAI(fixed bool) {
	port := flag.String("p", "", "the port")
	flag.String("n", "", "the team")
	flag.Parse()
	lines, _ := zappy.Game{}.Wire(nil)
	if err := ai.Run(context.Background(), net.JoinHostPort("127.0.0.1", *port), lines, novice(fixed)); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

func fixture(t *testing.T) string {
	return filepath.Join(testkit.Root(t), "fixtures", "zappy-robbed.rwd")
}

// remakeFixture plays the page's game.
func remakeFixture(t *testing.T) {
	const seed = 55
	if err := os.RemoveAll(fixture(t)); err != nil {
		t.Fatal(err)
	}
	settings, err := game.Configure(zappy.Game{}, "-x", "5", "-y", "5", "-n", "red", "blue", "-c", "1")
	if err != nil {
		t.Fatal(err)
	}
	cfg := server.Config{Game: zappy.Game{}, Settings: settings, Seed: seed}
	if cfg.Journal, err = record.Create(fixture(t), cfg.Header()); err != nil {
		t.Fatal(err)
	}
	if _, err := server.Play(t.Context(), cfg, novice(false), rival()); err != nil {
		t.Fatal(err)
	}
}
