package term

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/term/screen"
)

// The least size of the full screen, and the rows that are not news.
const (
	screenWidth, screenHeight = 80, 24
	fixedRows                 = wire.Size + 7
)

var (
	bold    = lipgloss.NewStyle().Bold(true)
	faint   = lipgloss.NewStyle().Faint(true)
	reverse = lipgloss.NewStyle().Reverse(true)
)

const rulesHelp = `You win when nobody else has a planet. After turn %d, most planets wins.
Each turn, a planet adds its income to its stock, and 1000 builds a ship.
A ship reaches any sector in one turn, and explores it. If there is a planet,
you take it. An empty sector gives a small bonus. You never see enemy ships.
In a battle the larger fleet wins, and keeps the difference. In a tie all ships
are destroyed. A planet stays yours when your ships leave, but then one enemy
ship can take it.`

const keysHelp = `arrows, Space     choose a sector, and send one ship there
PgUp, PgDn, Esc   scroll the news; go back, or quit

Type a command, and press Enter. A sector is (row,column).
t                 end the turn
m (2,3) (4,5) 2   move 2 ships from (2,3) to (4,5)%s
f, p              list your fleets; list your planets
c, q              show the whole galaxy, in a local game; quit`

func (s *fullScreen) View(f screen.Frame) string {
	if s.Me == 0 {
		return "Connecting…"
	}
	if s.since.IsZero() {
		s.since = f.Now
	}
	width := max(f.Width, screenWidth)
	lines := s.help()
	if !s.helping {
		lines = []string{s.headline(f)}
		panel := s.panel()
		for i, row := range s.mapRows() {
			lines = append(lines, row+"  "+panel[i])
		}
		lines = append(lines, s.underCursor())
		lines = append(lines, s.pane(width, max(f.Height, screenHeight)-fixedRows)...)
		lines = append(lines, s.reply, s.promptRow(), faint.Render(s.keys()))
	}
	return lipgloss.NewStyle().MaxWidth(width).Render(strings.Join(lines, "\n"))
}

func (s *fullScreen) help() []string {
	typeHint := ""
	if s.ShipTypes {
		typeHint = "; add the type"
	}
	lines := []string{bold.Render("How to play Gal4Xy"), fmt.Sprintf(rulesHelp, s.Turns), "", fmt.Sprintf(keysHelp, typeHint)}
	if s.ManualBuild {
		lines = append(lines, "a (2,3)           turn a planet's automatic building off or on", "b (2,3) 2         order 2 ships there"+typeHint)
	}
	if s.ShipTypes {
		lines = append(lines, "s (2,3) guard     choose what a planet builds; Tab chooses what Space sends",
			"A raider attacks with 5 and defends with 3, and a guard with 2 and 6. A scout",
			"sees 9 sectors. Only a settler can take a planet that has no owner.")
	}
	if s.Economy {
		lines = append(lines, "All income goes to your treasury. A ship also uses 1 ore of its planet.")
	}
	return append(lines, faint.Render("Press any key to go back."))
}

func (s *fullScreen) headline(f screen.Frame) string {
	line := bold.Render("Gal4Xy") + "   "
	if s.Turn == 0 {
		return line + fmt.Sprintf("The game starts when all %d seats are taken.", s.Seats)
	}
	planets, income := 0, 0
	for _, planet := range s.Planets {
		if planet != nil {
			planets, income = planets+1, income+planet.Income
		}
	}
	line += fmt.Sprintf("Turn %d of %d   planets %d  income %d  ships %d", s.Turn, s.Turns, planets, income, s.ships(&s.Fleets).Total()+s.ships(&s.Sent).Total())
	if s.Economy {
		line += fmt.Sprint("  credits ", s.Treasury)
	}
	if s.allowed > 0 {
		line += fmt.Sprintf("  %.0f s", math.Ceil(max(s.allowed-f.Now.Sub(s.since), 0).Seconds()))
	}
	return line
}

// mapRows draws the column numbers and the ten rows. A cell has the player's ships,
// what the sector holds, and a mark if ships are on the way.
func (s *fullScreen) mapRows() []string {
	rows := []string{"  "}
	for at := range wire.Sector(wire.Sectors) {
		if at.Row() == 0 {
			rows[0] += faint.Render(fmt.Sprintf("  %d ", at.Column()))
		}
		if at.Column() == 0 {
			rows = append(rows, faint.Render(fmt.Sprint(at.Row(), " ")))
		}
		ships, middle := "  ", s.middle(at)
		if n := s.Fleets[at].Total(); n > 0 {
			ships = fmt.Sprintf("%2d", min(n, 99))
		}
		if s.Map[at] == wire.Void {
			middle = "·"
		} else if middle == "?" && at != s.cursor {
			middle = faint.Render(middle)
		}
		for _, part := range []string{ships, middle, mark(s.Sent[at].Total() > 0, "!")} {
			if at == s.cursor {
				part = reverse.Render(part)
			}
			rows[len(rows)-1] += part
		}
	}
	return rows
}

// panel returns a line for each row of the map: the goal, the legend and the players.
func (s *fullScreen) panel() []string {
	lines := []string{
		bold.Render("Goal:") + " take every enemy planet.",
		"",
		"?  unexplored    ·  empty",
		"o  free planet   x  a tie was here",
		"2  your ships    !  ships on the way",
		"",
		"Planets belong to:",
	}
	players := make([]string, wire.Size+1-len(lines))
	width := 36
	if s.Seats > len(players) {
		width /= 2
	}
	for seat := 1; seat <= s.Seats; seat++ {
		players[(seat-1)%len(players)] += s.playerLabel(seat, width)
	}
	return append(lines, players...)
}

func (s *fullScreen) playerLabel(seat, width int) string {
	note := ""
	switch p := s.Players[seat]; {
	case p.Name == "":
		note = "(free seat)"
	case p.Out:
		note = " (out)"
	case seat == s.Me:
		note = " (you)"
	case p.Absent:
		note = " (absent)"
	}
	return lipgloss.PlaceHorizontal(width, lipgloss.Left, lipgloss.NewStyle().MaxWidth(width-1-len(note)).Render(s.title(seat))+note)
}

func (s *fullScreen) underCursor() string {
	at := s.cursor
	if at == wire.Nowhere {
		return ""
	}
	var facts []string
	switch {
	case s.Planets[at] != nil:
		facts = append([]string{"your planet"}, s.facts(at, s.Planets[at])...)
	case s.Owner(at) != 0:
		facts = []string{"a planet of " + s.title(s.Owner(at))}
	case s.Map[at] == wire.Unowned:
		facts = []string{"a planet with no owner"}
	case s.Map[at] == wire.Void:
		facts = []string{"empty"}
	default:
		facts = []string{"unexplored"}
	}
	if s.Fleets[at].Total() > 0 {
		facts = append(facts, s.Fleets[at].String()+" here")
	}
	if s.Sent[at].Total() > 0 {
		facts = append(facts, s.Sent[at].String()+" on the way")
	}
	return bold.Render(at.String()) + " " + strings.Join(facts, ", ")
}

func (s *fullScreen) newsLines() (lines []string) {
	for _, item := range s.news {
		lines = append(lines, item.text)
	}
	return lines
}

// pane returns a heading and that many rows of the news, or of a long answer.
func (s *fullScreen) pane(width, rows int) []string {
	title, lines := "News", s.newsLines()
	switch {
	case s.page != nil:
		title, lines = "Answer (Esc shows the news again)", s.page
	case s.Turn == 1:
		lines = append(lines, fmt.Sprintf("You are %s, and your home is %v.", s.symbol(s.Me), s.Home),
			"Explore to find more planets: move the cursor to a ?, and press Space.",
			"Then type t and press Enter to end the turn. Planets build ships by themselves.")
	case s.Turn == 0:
		lines = []string{"Your key is " + s.key() + ". If you lose the connection, return with --key."}
	case lines == nil:
		lines = []string{"Nothing happened in the last turn."}
	}
	lines = strings.Split(lipgloss.Wrap(strings.Join(lines, "\n"), width, ""), "\n")
	s.room, s.scroll = rows, max(min(s.scroll, len(lines)-rows), 0)
	if len(lines) > rows {
		title += fmt.Sprintf(", lines %d to %d of %d (PgUp, PgDn)", s.scroll+1, s.scroll+rows, len(lines))
	}
	heading := faint.Render("── ") + bold.Render(title) + faint.Render(" "+strings.Repeat("─", max(width-len(title)-4, 0)))
	return slices.Concat([]string{heading}, lines[s.scroll:], make([]string, rows))[:rows+1]
}

func (s *fullScreen) promptRow() string {
	if s.awaiting == nextTurn {
		return "Please wait. " + s.typed
	}
	return s.question() + s.typed + reverse.Render(" ")
}

func (s *fullScreen) keys() string {
	if s.ShipTypes {
		return fmt.Sprintf("Space send a %v · Tab other type · t Enter end turn · ? help · Esc quit", s.sending())
	}
	return "arrows choose · Space send a ship there · t Enter end turn · ? help · Esc quit"
}
