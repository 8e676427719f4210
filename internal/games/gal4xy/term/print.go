package term

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"

	"example.com/rewind/internal/games/gal4xy/wire"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/spectate"
)

// A theme has the colour of a tie, and then those of the seats. Ordinary text keeps the terminal's own.
type theme []string

var themes = map[string]theme{
	"dark":  {"3", "2", "1", "3", "6", "5", "12", "15", "208"},
	"light": {"166", "28", "160", "130", "30", "127", "21", "238", "93"},
	"none":  nil,
}

func (t theme) paint(seat int, text string) string {
	if seat >= len(t) {
		return text
	}
	return lipgloss.NewStyle().Foreground(lipgloss.Color(t[seat])).Render(text)
}

func (c *console) symbol(seat int) string {
	symbol := c.Players[seat].Symbol
	if len(symbol) != 1 || safetext.Line(symbol) != symbol {
		symbol = fmt.Sprint(seat)
	}
	return c.theme.paint(seat, symbol)
}

func (c *console) title(seat int) string {
	return c.symbol(seat) + " " + safetext.Clip(c.Players[seat].Name, spectate.MaxName)
}

func mark(on bool, text string) string {
	if on {
		return text
	}
	return " "
}

const consoleLegend = `On the map, ? is unexplored, x is a tie, o is a planet with no owner, and a
player's symbol is their planet. A dot is your fleet, and ! is ships on the way.`

func (c *console) printMap() {
	if c.fullScreen {
		return
	}
	c.printf("\nTurn %d", c.Turn)
	if c.Turn == 1 {
		c.printf(". You are %s, and your home is %v.", c.symbol(c.Me), c.Home)
	}
	c.printf("\n%s", wire.Grid(3, func(at wire.Sector) string {
		return mark(c.Fleets[at].Total() > 0, ".") + c.middle(at) + mark(c.Sent[at].Total() > 0, "!")
	}))
}

// middle returns the character for what a sector holds.
func (c *console) middle(at wire.Sector) string {
	switch {
	case c.Owner(at) != 0:
		return c.symbol(c.Owner(at))
	case c.Map[at] == wire.Tied:
		return c.theme.paint(0, "x")
	case c.Map[at] == wire.Void:
		return " "
	case c.Map[at] == wire.Unowned:
		return "o"
	}
	return string(rune(wire.Unexplored))
}

func (c *console) key() string { return safetext.Clip(c.Key, 20) }

func (c *console) printFleets() {
	none := "You have no fleet in place.\n"
	for at, fleet := range &c.Fleets {
		if fleet.Total() > 0 {
			c.printf("Fleet at %v: %v\n", wire.Sector(at), fleet)
			none = ""
		}
	}
	c.printf("%s", none)
}

func (c *console) printPlanets() {
	if c.Economy {
		c.printf("Treasury: %d credits\n", c.Treasury)
	}
	if c.Home == wire.Nowhere {
		c.printf("You have no planet.\n")
	}
	for at, planet := range c.Planets {
		if planet != nil {
			c.printf("Planet at %v: %s\n", wire.Sector(at), strings.Join(c.facts(wire.Sector(at), planet), ", "))
		}
	}
}

func (c *console) facts(at wire.Sector, planet *wire.Planet) []string {
	facts := []string{fmt.Sprint("income ", planet.Income), fmt.Sprint("stock ", planet.Stock)}
	if c.Economy {
		temperature, gravity := planet.Climate()
		facts = append(facts[:1], fmt.Sprint("ore ", planet.Ore), temperature, gravity+" gravity")
	}
	if planet.Manual {
		facts = append(facts, "automatic building off")
	} else if c.ShipTypes {
		facts = append(facts, fmt.Sprintf("builds %vs", planet.Builds))
	}
	if planet.Queued.Total() > 0 {
		facts = append(facts, planet.Queued.String()+" ordered")
	}
	if at == c.Home {
		facts = append(facts, "home")
	}
	return facts
}

func (c *console) printNotice(l wire.Line) {
	at := l.At(1)
	switch l.Word(0) {
	case wire.You:
		if c.setup.Remote {
			c.printf("You have seat %d of %d. Should you lose the connection, return with --key %s.\n", c.Me, c.Seats, c.key())
		}
	case wire.Player:
		if seat := l.Seat(1); seat != c.Me {
			c.printf("%s is %s.\n", c.title(seat), safetext.Clip(l.Word(3), 20))
		}
	case wire.Left:
		c.printf("Seat %d is free again.\n", l.Seat(1))
	case wire.Built:
		kind, _ := wire.ParseKind(l.Word(4))
		c.printf("You built %s at %v.\n", kind.Count(l.Int(3)), at)
	case wire.Gained:
		c.printf("You gained the planet at %v, with income %d.\n", at, l.Int(3))
	case wire.Lost:
		c.printf("You lost the planet at %v.\n", at)
	case wire.Bonus:
		c.printf("You found %d at %v for %s.\n", l.Int(3), at, c.credited(l.At(4)))
	case wire.Battle:
		c.printBattle(l)
	case wire.Out:
		c.printf("%s has no planet left, and is out.\n", c.title(l.Seat(1)))
	}
}

func (c *console) credited(planet wire.Sector) string {
	switch {
	case planet == wire.Nowhere:
		return "the treasury"
	case c.Economy:
		return fmt.Sprint("the treasury, and 1 ore for ", planet)
	}
	return fmt.Sprint("your planet at ", planet)
}

func (c *console) printBattle(l wire.Line) {
	var sides []string
	for i := 4; i+1 < len(l); i += 2 {
		sides = append(sides, fmt.Sprintf("%s with %d", c.title(l.Seat(i)), l.Int(i+1)))
	}
	outcome := "It is a tie"
	if winner := l.Seat(3); winner != 0 {
		outcome = c.title(winner) + " wins"
	}
	c.printf("Battle at %v: %s. %s.\n", l.At(1), strings.Join(sides, ", "), outcome)
}

func (c *console) printOutcome() {
	c.printMap()
	titles, verb := make([]string, len(c.Winners)), "wins"
	for i, seat := range c.Winners {
		titles[i] = c.title(seat)
	}
	if len(titles) > 1 {
		verb = "share the win"
	}
	c.printf("%s %s in turn %d.\n", strings.Join(titles, " and "), verb, c.Turn)
}

// printTruth prints the cheat view. On the map only colour shows who owns a fleet, so the
// fleets are listed too.
func (c *console) printTruth() {
	var cells [wire.Sectors][2 + wire.MaxSeats]string
	var fleets [wire.MaxSeats + 1][]string
	c.printf("\nTurn %d, with nothing hidden\n", c.Turn)
	for _, fact := range c.truth {
		at, seat := fact.At(2), fact.Seat(4)
		switch what := fact.Word(1); {
		case at == wire.Nowhere:
		case what == wire.Owned && seat == 0:
			cells[at][1] = "?"
		case seat == 0:
		case what == wire.Owned:
			cells[at][1] = c.symbol(seat)
		case what == wire.Home:
			c.printf("The home of %s is %v.\n", c.title(seat), at)
		case what == wire.Stays:
			cells[at][0], fleets[seat] = c.theme.paint(seat, "."), append(fleets[seat], fmt.Sprintf("%d at %v", fact.Int(5), at))
		case what == wire.Sent:
			cells[at][1+seat] = c.theme.paint(seat, "!")
		}
	}
	c.printf("%s", wire.Grid(2+c.Seats, func(at wire.Sector) (cell string) {
		for _, place := range cells[at][:2+c.Seats] {
			cell += mark(place != "", place)
		}
		return cell
	}))
	for seat, list := range fleets {
		if list != nil {
			c.printf("Ships of %s: %s\n", c.title(seat), strings.Join(list, ", "))
		}
	}
}
