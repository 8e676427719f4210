// Package term is Zerozeroseven's screen in a terminal.
package term

import (
	"fmt"
	"io"
	"strings"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zerozeroseven/wire"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/spectate"
	"example.com/rewind/internal/term/screen"
)

// A Screen is one person's client.
type Screen struct {
	wire.Table

	setup  screen.Setup
	since  time.Time // When the stage was first drawn.
	notice string
	quit   bool
	err    error
}

// New returns a screen that has not joined yet.
func New(setup screen.Setup) *Screen { return &Screen{setup: setup} }

// Start implements [game.Bot].
func (s *Screen) Start(link game.Link) {
	link.Send([]byte(wire.Join + " " + spectate.Name(s.setup.Name)))
	if s.setup.Remote && s.setup.Recording {
		link.Send([]byte(spectate.Request)) // A capture is read from the stream.
	}
}

// Hear implements [game.Bot].
func (s *Screen) Hear(msg []byte, link game.Link) {
	switch word, rest := s.Table.Hear(msg); {
	case !s.Greeted:
		s.err = fmt.Errorf("the server did not send Zerozeroseven's greeting: it says %.60q", msg)
		link.Close()
	case word == wire.Error && s.Me == 0:
		s.err = fmt.Errorf("the server refused: %s", safetext.Clip(rest, 200))
		link.Close()
	case word == wire.Error:
		s.notice = safetext.Line(rest)
	case word == wire.Start || word == wire.Round || word == wire.Seven:
		s.since, s.notice = time.Time{}, ""
	}
}

// Err says why the server refused the player.
func (s *Screen) Err() error { return s.err }

// Done implements [screen.Screen].
func (s *Screen) Done() bool { return s.quit || s.Stage == wire.Over }

// Key implements [screen.Screen]. It sends only choices that are allowed.
func (s *Screen) Key(key string, link game.Link) {
	me, others := s.Find(s.Me), s.Targets()
	slot := strings.Index(wire.Keys, strings.ToLower(key))
	switch s.notice = ""; {
	case key == "esc" || key == "ctrl+d":
		s.quit = true
	case me == nil || me.Died != 0:
	case s.Stage == "":
		if key == "enter" {
			link.Send([]byte(wire.Ready))
		}
	case key == "space":
		s.choose(me, wire.Choice{Action: wire.Shield}, "You have no shield left.", link)
	case key == "l" || key == "L" || key == "backspace":
		s.choose(me, wire.Choice{Action: wire.Load}, "", link)
	case len(key) != 1 || slot < 0 || slot >= len(others):
	case others[slot].Died != 0:
		s.notice = s.name(others[slot].ID) + " is already dead."
	default:
		s.choose(me, wire.Choice{Action: wire.Fire, Target: others[slot].ID}, "Your gun is empty.", link)
	}
}

func (s *Screen) choose(me *wire.Rival, c wire.Choice, otherwise string, link game.Link) {
	if me.Allows(c.Action) {
		link.Send([]byte(c.String()))
	} else {
		s.notice = otherwise
	}
}

func (s *Screen) name(id game.Player) string {
	if r := s.Find(id); r != nil {
		return safetext.Clip(r.Name, nameWidth-1)
	}
	return fmt.Sprint("#", id)
}

// Farewell implements [screen.Screen].
func (s *Screen) Farewell(w io.Writer) {
	if s.Round == 0 {
		return
	}
	living := 0
	for _, r := range s.Players {
		if r.Died > 0 {
			fmt.Fprintf(w, "%s died in round %d.\n", s.name(r.ID), r.Died)
		} else if r.Died == 0 {
			living++
		}
	}
	switch {
	case s.Stage != wire.Over:
		fmt.Fprintf(w, "You left in round %d.\n", s.Round)
	case s.Winner == s.Me:
		fmt.Fprintf(w, "You win, after round %d.\n", s.Round)
	case s.Winner != 0:
		fmt.Fprintf(w, "%s wins, after round %d.\n", s.name(s.Winner), s.Round)
	case living == 0:
		fmt.Fprintln(w, "Nobody wins.")
	default:
		fmt.Fprintf(w, "The %d survivors draw, after round %d.\n", living, s.Round)
	}
}
