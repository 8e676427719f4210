package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/record"
)

const (
	defaultFrequency = 100
	maxSide          = 1000 // Of a map that is modelled.
)

// flags are what the server was asked for. What is not known is zero.
type flags struct {
	Width       int      `json:"width"`
	Height      int      `json:"height"`
	Teams       []string `json:"teams"`
	Slots       int      `json:"slots"`
	Frequency   int      `json:"frequency"`
	Held        bool     `json:"held"`
	DisplayEggs bool     `json:"display_eggs"`
	Duration    int      `json:"duration"`
	LockSpeed   bool     `json:"lock_speed"`
}

// readFlags takes what it can from a header. Other people's servers have flags
// of their own, so it skips what it does not know.
func readFlags(h record.Header) flags {
	var f flags
	if len(h.Settings) > 0 && json.Unmarshal(h.Settings, &f) == nil {
		return f
	}
	f = flags{}
	numbers := map[string]*int{"x": &f.Width, "y": &f.Height, "c": &f.Slots, "f": &f.Frequency, "match_duration": &f.Duration}
	name := ""
	for _, arg := range h.Args {
		if strings.HasPrefix(arg, "-") {
			var given bool
			name, arg, given = strings.Cut(strings.TrimLeft(arg, "-"), "=")
			if f.LockSpeed = f.LockSpeed || name == "lock-speed"; !given {
				continue
			}
		}
		switch name {
		case "n":
			f.Teams = append(f.Teams, arg)
		case "auto-start":
			f.Held = arg == "off"
		case "display-eggs":
			f.DisplayEggs = arg == "true"
		default:
			if n, err := strconv.ParseInt(arg, 10, 32); err == nil && n > 0 && numbers[name] != nil {
				*numbers[name] = int(n)
			}
		}
	}
	if f.Frequency == 0 && f.Width > 0 && f.Height > 0 && f.Slots > 0 && len(f.Teams) > 0 {
		f.Frequency = defaultFrequency // The flags are all there, and leave it out.
	}
	return f
}

func (f flags) size() wire.Size { return wire.Size{Width: f.Width, Height: f.Height} }

func modelled(s wire.Size) bool {
	return s.Width > 0 && s.Height > 0 && s.Width <= maxSide && s.Height <= maxSide
}

func sizeText(s wire.Size) string { return fmt.Sprintf(`"%d %d"`, s.Width, s.Height) }

// A sizeClaim is a line that gives the size of the map.
type sizeClaim struct {
	at   ref
	size wire.Size
	gui  bool
}

// settleSize decides how large the map is, and finds the lines that say otherwise.
// The flags, the handshakes, msz and a whole list of tiles have a vote each.
func (c *checker) settleSize() {
	claims := c.sizeClaims()
	var votes []wire.Size
	if tiled := c.tiledSize(); modelled(tiled) {
		votes = append(votes, tiled)
	}
	if modelled(c.flags.size()) {
		votes = append(votes, c.flags.size())
	}
	votes = append(votes, commonSize(claims, true)...)
	votes = append(votes, commonSize(claims, false)...)
	best := 0
	for _, vote := range votes {
		if n := count(votes, func(s wire.Size) bool { return s == vote }); n > best && modelled(vote) {
			c.size, best = vote, n
		}
	}
	if !modelled(c.size) || len(claims) == 0 {
		return
	}
	if asked := c.flags.size(); modelled(asked) {
		c.expect(ruleCLIFlags, asked == c.size, claims[0].at, "the map is not the size that -x and -y ask for", sizeText(asked))
	}
	for _, claim := range claims {
		switch {
		case claim.size == c.size:
		case claim.gui:
			c.fault(ruleGUIAnswers, claim.at, "msz is not the size of the map", sizeText(c.size), "")
		default:
			c.fault(ruleJoinReply, claim.at, "the second line of a handshake is not the size of the map", sizeText(c.size), "")
		}
	}
}

func (c *checker) sizeClaims() []sizeClaim {
	var claims []sizeClaim
	for _, k := range c.players() {
		if k.sized != none {
			reply := wire.ParseReply(c.text(k.sized))
			claims = append(claims, sizeClaim{k.sized, wire.Size{Width: reply.N, Height: reply.M}, false})
		}
	}
	for _, s := range c.screens {
		for i := range s.signs {
			if g := &s.signs[i]; g.tag == wire.Msz {
				claims = append(claims, sizeClaim{g.ref, wire.Size{Width: int(g.x), Height: int(g.y)}, true})
			}
		}
	}
	return claims
}

// commonSize returns the size that most GUIs, or most players, were told, if there is one.
func commonSize(claims []sizeClaim, gui bool) []wire.Size {
	tally, all := map[wire.Size]int{}, 0
	for _, claim := range claims {
		if claim.gui == gui {
			tally[claim.size]++
			all++
		}
	}
	for _, claim := range claims {
		if claim.gui == gui && 2*tally[claim.size] > all {
			return []wire.Size{claim.size}
		}
	}
	return nil
}

// tiledSize returns the rectangle that the first long run of bct fills exactly, if it does.
func (c *checker) tiledSize() wire.Size {
	if c.gui == nil {
		return wire.Size{}
	}
	var size wire.Size
	run := 0
	for _, g := range c.gui.signs {
		if g.tag == wire.Bct && g.x < maxSide && g.y < maxSide {
			size = wire.Size{Width: max(size.Width, int(g.x)+1), Height: max(size.Height, int(g.y)+1)}
			run++
			continue
		}
		if run >= 25 && run == size.Area() {
			return size
		}
		size, run = wire.Size{}, 0
	}
	return wire.Size{}
}

// judgeTeams compares the teams that a GUI was told with the flags.
func (c *checker) judgeTeams(signs []sign, whole bool) {
	if len(c.flags.Teams) == 0 || len(signs) == 0 {
		return
	}
	var told []string
	for _, g := range signs {
		told = append(told, string(c.slice(g.text)))
	}
	expected := "the teams " + quoted(strings.Join(c.flags.Teams, " "))
	for i, name := range told {
		c.expect(ruleGUIAnswers, slices.Contains(c.flags.Teams, name), signs[i].ref, "tna names a team that is not in the game", expected)
	}
	for _, name := range c.flags.Teams {
		if whole && !slices.Contains(told, name) {
			broken := ruleCLIFlags
			if slices.ContainsFunc(c.players(), func(k *conn) bool { return k.team == name }) {
				broken = ruleGUIAnswers
			}
			c.fault(broken, signs[0].ref, "a team is missing from tna", expected, quoted(strings.Join(told, " ")))
			return
		}
	}
	if whole && len(told) > 1 && len(told) == len(c.flags.Teams) {
		slices.Reverse(told)
		c.prefer(ruleGUIOrder, slices.Equal(told, c.flags.Teams), signs[0].ref, anyGUIExtras,
			"teams are not listed in the reverse order of -n", "the last team first")
	}
}

func count[T any](values []T, test func(T) bool) int {
	n := 0
	for _, v := range values {
		if test(v) {
			n++
		}
	}
	return n
}
