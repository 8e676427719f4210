package term

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"example.com/rewind/internal/games/zerozeroseven/wire"
	"example.com/rewind/internal/term/screen"
)

const (
	nameWidth = 14
	minWidth  = 60
	// frameRows is how many rows are not those of opponents.
	frameRows = 9
	barWidth  = 20
)

var (
	bold  = lipgloss.NewStyle().Bold(true)
	faint = lipgloss.NewStyle().Faint(true)
	red   = lipgloss.NewStyle().Foreground(lipgloss.Red)
	blue  = lipgloss.NewStyle().Foreground(lipgloss.BrightBlue)
	green = lipgloss.NewStyle().Foreground(lipgloss.Green)
)

// View implements [screen.Screen]. The opponents come first, and oneself at the bottom.
func (s *Screen) View(f screen.Frame) string {
	me := s.Find(s.Me)
	if me == nil {
		return "Connecting…"
	}
	if s.since.IsZero() {
		s.since = f.Now
	}
	heading := columns("key", "player", "gun", "shields", "last round")
	if s.Stage == "" {
		heading = columns("", "player", "", "", "")
	}
	lines := []string{bold.Render("Zerozeroseven") + "   " + s.headline(f), "", faint.Render(heading)}
	lines = append(lines, s.opponentRows(max(f.Height-frameRows, 2))...)
	lines = append(lines, "", s.row(bold.Render("you"), me), "", s.standing(me), s.notice, faint.Render(s.keys(me)))
	width := max(f.Width, minWidth)
	return lipgloss.PlaceHorizontal(minWidth, lipgloss.Left, lipgloss.NewStyle().MaxWidth(width).Render(strings.Join(lines, "\n")))
}

func (s *Screen) headline(f screen.Frame) string {
	left := max(s.Length-f.Now.Sub(s.since), 0)
	switch s.Stage {
	case "":
		return "Lobby"
	case wire.Start:
		return fmt.Sprintf("Starting in %.0f", math.Ceil(left.Seconds()))
	case wire.Round:
		full := int(math.Ceil(barWidth * left.Seconds() / max(s.Length.Seconds(), 0.001)))
		return fmt.Sprintf("Round %d   zero zero… %s%s", s.Round, strings.Repeat("█", full), faint.Render(strings.Repeat("░", barWidth-full)))
	}
	return fmt.Sprintf("Round %d   %s", s.Round, bold.Render("seven!"))
}

// opponentRows lists the opponents. If there is no room for all, those who died earliest
// are left out first.
func (s *Screen) opponentRows(room int) []string {
	targets := s.Targets()
	shown := slices.DeleteFunc(slices.Clone(s.Players), func(r *wire.Rival) bool {
		return r.ID == s.Me || len(s.Players)-1 > room && r.Died != 0 && r.Died != s.Round
	})
	var rows []string
	for i, r := range shown {
		if i == room-1 && len(shown) > room {
			return append(rows, faint.Render(columns("", fmt.Sprintf("and %d more", len(shown)-i), "", "", "")))
		}
		key := ""
		if slot := slices.Index(targets, r); slot >= 0 && r.Died == 0 && s.Stage != "" {
			key = bold.Render(" " + wire.Keys[slot:slot+1])
		}
		rows = append(rows, s.row(key, r))
	}
	return rows
}

func columns(key, name, gun, shields, last string) string {
	pad := func(text string, width int) string {
		return text + strings.Repeat(" ", max(width-lipgloss.Width(text), 1))
	}
	return strings.TrimRight(pad(key, 5)+pad(name, nameWidth+1)+pad(gun, 8)+pad(shields, 9)+last, " ")
}

func (s *Screen) row(key string, r *wire.Rival) string {
	name := s.name(r.ID)
	switch {
	case s.Stage == "" && r.Ready:
		return columns(key, name, green.Render("ready"), "", "")
	case s.Stage == "":
		return columns(key, name, faint.Render("waiting"), "", "")
	case r.Died != 0 && r.Did.Action != wire.None:
		return columns(key, name, red.Bold(true).Render("dead"), "", s.describe(r.Did))
	case r.Died != 0:
		return faint.Render(columns(key, name, "dead", "", ""))
	}
	gun := faint.Render(wire.Empty)
	if r.Loaded {
		gun = bold.Render(wire.Loaded)
	}
	return columns(key, name, gun, blue.Render(strings.Repeat("▲", r.Shields))+faint.Render(strings.Repeat("·", wire.MaxShields-r.Shields)), s.describe(r.Did))
}

func (s *Screen) describe(c wire.Choice) string {
	switch c.Action {
	case wire.Fire:
		return red.Render("● fire") + " at " + s.name(c.Target)
	case wire.Shield:
		return blue.Render("▲ shield")
	case wire.Load:
		return green.Render("■ load")
	default:
		return ""
	}
}

func (s *Screen) standing(me *wire.Rival) string {
	switch {
	case s.Stage == "" && me.Ready:
		return "The game starts when everybody is ready."
	case s.Stage == "":
		return bold.Render("Press Enter when you are ready.")
	case me.Died != 0:
		return red.Render("You are dead, and watch the rest.")
	case s.Choice.Action != wire.None:
		return "Your choice: " + s.describe(s.Choice)
	case s.Stage == wire.Round:
		return "Your choice: " + s.describe(wire.Choice{Action: wire.Load}) + faint.Render(", unless you press a key")
	}
	return ""
}

// keys lists only what is allowed.
func (s *Screen) keys(me *wire.Rival) string {
	var keys []string
	if s.Stage == "" {
		keys = append(keys, "In a round: Space shields, a player's key fires")
	} else if me.Died == 0 {
		if me.Shields > 0 {
			keys = append(keys, fmt.Sprintf("Space shield (%d)", me.Shields))
		}
		if me.Loaded {
			keys = append(keys, "a player's key fire")
		}
		keys = append(keys, "L load")
	}
	return strings.Join(append(keys, "Esc leave"), " · ")
}
