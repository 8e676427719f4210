package diagnose_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/view"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/replay"
)

// checkClaims checks every time, count and quoted line of a diagnosis against its journal.
// Each rule checks one form of words and removes it. A number or a quotation that is left
// over fails the test, so a new wording needs a new rule.
func checkClaims(t *testing.T, rec *replay.Recording, d inspect.Diagnosis) (checked int) {
	t.Helper()
	f := readFacts(t, rec)
	check := func(team string, clues ...inspect.Clue) {
		for _, clue := range clues {
			if problem := f.check(team, clue); problem != "" {
				t.Errorf("%s\n  in: %d step:%d %s", problem, clue.Time, clue.Step, clue.Text)
			}
			checked++
		}
	}
	for _, team := range d.Teams {
		if b := team.Blocker; b != nil && len(team.Stretches) > 0 {
			check(team.Name, inspect.Clue{Time: b.Since, Step: b.Step, Text: b.Text})
			check(team.Name, slices.Concat(b.Clues, b.Meanwhile)...)
		}
		var total int64
		for _, share := range team.Budget {
			total += share.Time
		}
		if n := len(team.Stretches); n > 0 && (team.Stretches[n-1].To != f.end() || total != f.end()-team.Stretches[0].From) {
			t.Errorf("%s's budget is %d, its stretches run from %d to %d, and the game ends at %d",
				team.Name, total, team.Stretches[0].From, team.Stretches[n-1].To, f.end())
		}
	}
	for _, h := range d.Habits {
		check(h.Team, inspect.Clue{Time: h.Time, Step: h.Step, Text: h.Text})
		check(h.Team, h.Clues...)
	}
	return checked
}

// A claim is one clue while it is being checked.
type claim struct {
	*facts
	inspect.Clue
	team     string
	subjects []game.Player // The players that the clue begins with.
	until    int64         // The end of the period that it speaks of.
}

const (
	playersForm = `(#\d+(?:(?:, | and )(?:#\d+|\d+ more))*)`
	quoteForm   = `("(?:[^"\\]|\\.)*")`
	countForm   = `(at least )?(\d[\d,]*)`
	tileForm    = `\((\d+),(\d+)\)`
)

var (
	subjectsForm = regexp.MustCompile(`^` + playersForm)
	playerForm   = regexp.MustCompile(`#(\d+)`)
	untilForm    = regexp.MustCompile(`until (\d+)`)
	harmless     = regexp.MustCompile(playersForm + `|ritual \d→\d|needs 6|fewer than 6|a count of 0 free slots`)
	unchecked    = regexp.MustCompile(`[\d"]`)
)

func (f *facts) check(team string, clue inspect.Clue) (problem string) {
	if f.times[clue.Step] != clue.Time {
		return fmt.Sprint("that step is at time ", f.times[clue.Step])
	}
	c := &claim{facts: f, Clue: clue, team: team, subjects: players(subjectsForm.FindString(clue.Text)), until: f.end()}
	if m := untilForm.FindStringSubmatch(clue.Text); m != nil {
		c.until = number(m[1])
	}
	rest := clue.Text
	for _, r := range rules {
		rest = r.form.ReplaceAllStringFunc(rest, func(words string) string {
			if !r.holds(c, r.form.FindStringSubmatch(words)[1:]) {
				problem = fmt.Sprintf("the recording contradicts %q", words)
			}
			return "~"
		})
	}
	if rest = harmless.ReplaceAllString(rest, ""); problem == "" && unchecked.MatchString(rest) {
		return fmt.Sprintf("no rule checks %q", rest)
	}
	return problem
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(strings.ReplaceAll(text, ",", ""), 10, 64)
	return n
}

func players(text string) (ids []game.Player) {
	for _, m := range playerForm.FindAllStringSubmatch(text, -1) {
		ids = append(ids, game.Player(number(m[1])))
	}
	return ids
}

func place(x, y string) game.Place { return game.At(int(number(x)), int(number(y))) }

func unquote(text string) string {
	line, _ := strconv.Unquote(text)
	return line
}

func (c *claim) each(holds func(l *life) bool) bool {
	return len(c.subjects) > 0 && !slices.ContainsFunc(c.subjects, func(id game.Player) bool { return !holds(c.lives[id]) })
}

func (c *claim) subject() *life { return c.lives[c.subjects[0]] }

// counts checks a count of each subject's commands in the clue's period.
func (c *claim) counts(atLeast, n string, matches func(command string) bool) bool {
	from, to := c.Time, c.until
	if strings.Contains(c.Text, "starved") {
		from, to = c.subject().last("Take food"), c.Time
	} else if atLeast != "" {
		from, to = 0, c.end()
	}
	return c.each(func(l *life) bool {
		inside, included := l.count(from, to, matches)
		return number(n) <= included && (atLeast != "" || number(n) >= inside)
	})
}

// teamCount counts the team's events between two times.
func (c *claim) teamCount(from, to int64, matches func(e fact) bool) (n int64) {
	for _, e := range c.events {
		if e.Team == c.team && e.time >= from && e.time <= to && matches(e) {
			n++
		}
	}
	return n
}

func (c *claim) members(w view.World, keep func(view.Player) bool) (found []view.Player) {
	for p := range w.Players() {
		if w.Teams()[p.Team] == c.team && keep(p) {
			found = append(found, p)
		}
	}
	return found
}

// last returns a player as it was at the clue's step, or just before its death.
func (c *claim) last(id game.Player) view.Player {
	step := c.Step
	if death, dead := c.lives[id].death(); dead {
		step = min(step, death.step-1)
	}
	p, _ := c.world(step).Player(id)
	return p
}

func kind(kind string) func(fact) bool { return func(e fact) bool { return e.Kind == kind } }

func isCommand(start string) func(string) bool {
	return func(command string) bool { return strings.HasPrefix(command, start) }
}

type rule struct {
	form  *regexp.Regexp
	holds func(c *claim, m []string) bool
}

func when(form string, holds func(c *claim, m []string) bool) rule {
	return rule{regexp.MustCompile(form), holds}
}

var rules = slices.Concat(lineRules, teamRules, playerRules, timeRules)

// lineRules check what was sent and told.
var lineRules = []rule{
	when(`told `+quoteForm+`(?: from (?:the rival )?#\d+)?(?: for `+quoteForm+`)? at (\d+)`, func(c *claim, m []string) bool {
		then := slices.DeleteFunc(slices.Clone(c.subject().told), func(l fact) bool { return l.time != number(m[2]) })
		return hasLine(then, unquote(m[0]), c.end()) && (m[1] == "" || hasLine(c.subject().sent, unquote(m[1]), number(m[2])))
	}),
	when(`(?:told|, then| and) `+quoteForm+`(?: from (?:the rival )?#(\d+))?`, func(c *claim, m []string) bool {
		_, text, _ := strings.Cut(unquote(m[0]), ", ")
		return hasLine(c.subject().told, unquote(m[0]), c.Time) && (m[1] == "" || hasLine(c.lives[game.Player(number(m[1]))].sent, "Broadcast "+text, c.Time))
	}),
	when(`(?:sent|was|for|answer to|'s) `+quoteForm, func(c *claim, m []string) bool { return hasLine(c.subject().sent, unquote(m[0]), c.Time) }),
	when(`told that 0 slots`, func(c *claim, _ []string) bool { return c.subject().told[0].Text == "0" }),
	when(`heard #(\d+) from side (\d)`, func(c *claim, m []string) bool {
		return slices.ContainsFunc(c.subject().told, func(l fact) bool { return l.step == c.Step && strings.HasPrefix(l.Text, "message "+m[1]) }) &&
			slices.ContainsFunc(c.lives[game.Player(number(m[0]))].events, func(e fact) bool { return e.step == c.Step && e.Kind == view.Broadcast })
	}),
	when(`Look showed (\w+) on tile (\d+)`, func(c *claim, m []string) bool {
		return slices.ContainsFunc(c.subject().told, func(l fact) bool {
			tiles := strings.Split(l.Text, ",")
			return l.step == c.Step && int(number(m[1])) < len(tiles) && strings.Contains(tiles[number(m[1])], m[0])
		})
	}),
	when(`was refused on tile (\d+)`, func(c *claim, m []string) bool {
		var look fact
		for _, e := range c.subject().events {
			if look = choose(e.Kind == view.Look, e, look); e.step == c.Step && e.Kind == view.CommandRefused {
				cone := c.world(c.Step).Size().Cone(nil, view.PointOf(look.Place), wire.Facing(look.Args[0]), wire.MaxLevel+1)
				return cone[number(m[0])] == view.PointOf(e.Place)
			}
		}
		return false
	}),
	when(`saw food in `+countForm+` Looks?`, func(c *claim, m []string) bool {
		var inside, included int64
		for _, l := range c.subject().told {
			if fed := c.subject().last("Take food"); wire.ParseReply([]byte(l.Text)).Kind == wire.ReplyLook && strings.Contains(l.Text, "food") && l.time >= fed {
				included, inside = included+1, inside+choose[int64](l.time > fed, 1, 0)
			}
		}
		return inside <= number(m[1]) && number(m[1]) <= included
	}),
}

// teamRules check what is said of a whole team.
var teamRules = []rule{
	when(`(?:its (\d+) players were all gone by|its only player was gone at) (\d+)`, func(c *claim, m []string) bool {
		return c.teamCount(0, c.end(), kind(view.Join)) == max(1, number(m[0])) && number(m[1]) == c.Time &&
			len(c.members(c.world(c.Step), func(view.Player) bool { return true })) == 0
	}),
	when(`(\d+) eggs? (?:unused|that no client took)`, func(c *claim, m []string) bool {
		w := c.world(int64(len(c.times) - 1))
		return int64(w.Slots(slices.Index(w.Teams(), c.team))) == number(m[0])
	}),
	when(`never had more than (\d+) players?`, func(c *claim, m []string) bool {
		return !c.ever(0, func(w view.World) bool {
			return int64(len(c.members(w, func(view.Player) bool { return true }))) > number(m[0])
		})
	}),
	when(`had (5|fewer than 6) players from (\d+) on`, func(c *claim, m []string) bool {
		return number(m[1]) == c.Time && !c.ever(c.Step+1, func(w view.World) bool {
			n := len(c.members(w, func(view.Player) bool { return true }))
			return int64(w.Now()/wire.Unit) > c.Time && (n > 5 || m[0] == "5" && n != 5 && int64(w.Now()/wire.Unit) < c.end()-20)
		})
	}),
	when(`had (\d+) players? at level (\d), and ritual \d→\d needs (\d)`, func(c *claim, m []string) bool {
		recipe, _ := wire.RecipeFrom(int(number(m[1])), false)
		return int64(recipe.Players) == number(m[2]) && c.ever(c.Step, func(w view.World) bool {
			return int64(len(c.members(w, func(p view.Player) bool { return int64(p.Level) == number(m[1]) }))) == number(m[0])
		})
	}),
	when(`(\d+) of (\d+) ([a-z]+)`, func(c *claim, m []string) bool {
		r, _ := wire.ParseResource(m[2])
		return number(m[0]) < number(m[1]) && c.ever(c.Step, func(w view.World) bool {
			var carried int64
			for _, p := range c.members(w, func(view.Player) bool { return true }) {
				carried += int64(p.Inventory[r])
			}
			for i := range w.Size().Area() { // One tile's stones count too.
				if carried+int64(w.Tile(w.Size().Point(i)).Stock[r]) == number(m[0]) {
					return true
				}
			}
			return false
		})
	}),
	when(`ritual (\d)→\d, but not (\d) players`, func(_ *claim, m []string) bool {
		recipe, _ := wire.RecipeFrom(int(number(m[0])), false)
		return int64(recipe.Players) == number(m[1])
	}),
	when(`(\d+) players stood on `+tileForm+` with the stones for ritual (\d)→\d`, func(c *claim, m []string) bool {
		return c.ever(c.Step, func(w view.World) bool {
			there := c.members(w, func(p view.Player) bool {
				return view.PlaceOf(p.At) == place(m[1], m[2]) && int64(p.Level) == number(m[3])
			})
			return int64(len(there)) == number(m[0])
		})
	}),
	when(`in place for ritual (\d)→\d on `+tileForm, func(c *claim, m []string) bool {
		recipe, _ := wire.RecipeFrom(int(number(m[0])), false)
		at := view.PointOf(place(m[1], m[2]))
		return c.ever(c.Step, func(w view.World) bool {
			return w.Tile(at).Players >= recipe.Players && w.Tile(at).Stock.Covers(recipe.Stones)
		})
	}),
	when(`still rising, at level (\d)`, func(c *claim, m []string) bool {
		return c.ever(c.Step, func(w view.World) bool {
			return len(c.members(w, func(p view.Player) bool { return int64(p.Level) == number(m[0]) })) > 0
		})
	}),
	when(`^`+countForm+` Incantations? (?:was|were) refused(?:, until \d+)?(?:; `+countForm+` times?, (too few|the caller|stones))?`, func(c *claim, m []string) bool {
		reason := choose(m[4] == "too few", view.FewPlayers, view.FewStones)
		some := c.teamCount(c.Time, c.until, func(e fact) bool { return e.Kind == view.RitualRefused && view.ReasonOf(e.Event) == reason })
		all := c.teamCount(c.Time, c.until, func(e fact) bool { return e.Kind == view.RitualRefused && e.step >= c.Step })
		return all == number(m[1]) && some >= number(m[3])
	}),
	when(`\((\d[\d,]*) times in all\)`, func(c *claim, m []string) bool {
		return c.teamCount(c.Time, c.end(), func(e fact) bool { return strings.HasSuffix(e.command(), "(ko)") }) >= number(m[0])
	}),
	when(`nobody (?:ever )?sent (\w+)(?: or (\w+))?`, func(c *claim, m []string) bool {
		return c.teamCount(0, c.end(), func(e fact) bool {
			verb, _, _ := strings.Cut(e.command(), " ")
			return verb != "" && slices.Contains(m, verb)
		}) == 0
	}),
	when(`the rivals? `+playersForm+` took (\d+) (\w+) from its pile on `+tileForm+`, until \d+`, func(c *claim, m []string) bool {
		var n int64
		for _, e := range c.events {
			if e.command() == "Take "+m[2] && e.Place == place(m[3], m[4]) && e.Team != c.team && e.step >= c.Step && e.time <= c.until {
				n++
			}
		}
		return n == number(m[1])
	}),
	when(`(\d+) rituals had used stones of its pile on `+tileForm, func(c *claim, m []string) bool {
		var n int64
		for _, e := range c.events {
			n += choose[int64](e.Kind == view.RitualEnd && e.Place == place(m[1], m[2]) && e.step <= c.Step, 1, 0)
		}
		return n >= number(m[0])
	}),
	when(`ritual \d→\d on `+tileForm+` raised (\d+) players?(?: and (\d+) rivals?)? without `+playersForm+`(?:, which was on `+tileForm+`)?; \w+ stayed at level (\d)`,
		func(c *claim, m []string) bool {
			rose := slices.ContainsFunc(c.events, func(e fact) bool {
				return e.step == c.Step && e.Kind == view.RitualEnd && e.Place == place(m[0], m[1]) && int64(e.Args[2]) == number(m[2])+number(m[3])
			})
			return rose && !slices.ContainsFunc(players(m[4]), func(id game.Player) bool {
				p := c.last(id)
				return int64(p.Level) != number(m[7]) || m[5] != "" && view.PlaceOf(p.At) != place(m[5], m[6])
			})
		}),
	when(`^ritual (\d)→\d on `+tileForm+` failed`, func(c *claim, m []string) bool {
		return slices.ContainsFunc(c.events, func(e fact) bool {
			return e.step == c.Step && e.Kind == view.RitualFailed && e.Place == place(m[1], m[2]) && int64(e.Args[1]) == number(m[0])
		})
	}),
}

// playerRules check what is said of the players that a clue names.
var playerRules = []rule{
	when(`with (\d+) food`, func(c *claim, m []string) bool {
		return int64(c.last(c.subjects[0]).Inventory[wire.Food]) == number(m[0])
	}),
	when(`carried (\d+) (\w+)`, func(c *claim, m []string) bool {
		r, _ := wire.ParseResource(m[1])
		return int64(c.last(c.subjects[0]).Inventory[r]) == number(m[0])
	}),
	when(`set (.*) until \d+: the stones of ritual (\d)→\d\. At level (\d) it needs .*`, func(c *claim, m []string) bool {
		recipe, _ := wire.RecipeFrom(int(number(m[1])), false)
		_, set := c.subject().count(c.Time, c.until, func(command string) bool { return isCommand("Set")(command) && !strings.HasSuffix(command, "(ko)") })
		return set >= int64(recipe.Stones.Sum()) && int64(c.last(c.subjects[0]).Level) == number(m[2])
	}),
	when(playersForm+`(?: starved|,)? (?:at|of) level (\d)`, func(c *claim, m []string) bool {
		return !slices.ContainsFunc(players(m[0]), func(id game.Player) bool { return int64(c.last(id).Level) != number(m[1]) })
	}),
	when(`repeated \[(.*)\] `+countForm+` times?`, func(c *claim, m []string) bool {
		var round string
		for word := range strings.SplitSeq(m[0], ", ") {
			command, times, _ := strings.Cut(word, " ×")
			round += strings.Repeat(command+";", int(max(1, number(times))))
		}
		return c.each(func(l *life) bool {
			var all strings.Builder
			for _, e := range l.events {
				all.WriteString(choose(e.command() == "", "", e.command()+";"))
			}
			// Players who share a line may have begun the round at different commands.
			return strings.Contains(all.String(), strings.Repeat(round, int(number(m[2]))-choose(m[1] == "", 0, 1)))
		})
	}),
	when(`Take food refused `+countForm+` times?`, func(c *claim, m []string) bool { return c.counts(m[0], m[1], isCommand("Take food (ko)")) }),
	when(`([A-Z][a-z_]+) `+countForm+` times?`, func(c *claim, m []string) bool { return c.counts(m[1], m[2], isCommand(m[0])) }),
	when(countForm+` commands? refused`, func(c *claim, m []string) bool {
		return c.counts(m[0], m[1], func(command string) bool { return strings.HasSuffix(command, "(ko)") })
	}),
	when(countForm+` food`, func(c *claim, m []string) bool {
		return c.counts(m[0], m[1], func(command string) bool { return command == "Take food" })
	}),
	when(countForm+` stones?`, func(c *claim, m []string) bool {
		return c.counts(m[0], m[1], func(command string) bool {
			return strings.Count(command, " ") == 1 && isCommand("Take")(command) && command != "Take food"
		})
	}),
	when(`last took food at (\d+)`, func(c *claim, m []string) bool { return c.subject().last("Take food") == number(m[0]) }),
	when(`never took any food`, func(c *claim, _ []string) bool { return c.each(func(l *life) bool { return l.last("Take food") < 0 }) }),
	when(`(looked again|no Broadcast) after (\d+)`, func(c *claim, m []string) bool {
		return c.each(func(l *life) bool { return l.last(choose(m[0] == "looked again", "Look", "Broadcast")) <= number(m[1]) })
	}),
	when(`without leaving its tile since (\d+)`, func(c *claim, m []string) bool { return c.subject().last("Forward") <= number(m[0]) }),
	when(`it (?:starved|hung up) at (\d+)`, func(c *claim, m []string) bool {
		death, dead := c.subject().death()
		return dead && death.time == number(m[0])
	}),
	when(`sent nothing`, func(c *claim, _ []string) bool {
		return strings.Contains(c.Text, " also ") || c.each(func(l *life) bool {
			return !slices.ContainsFunc(l.sent, func(e fact) bool { return e.Text != "" && e.time > c.Time && e.time < c.until })
		})
	}),
	when(`(?:waited|spot|stood and called) on .*? (?:until \d+|to the end)`, func(c *claim, _ []string) bool {
		return c.each(func(l *life) bool {
			moves, _ := l.count(c.Time, c.until, func(command string) bool { return command == "Forward" })
			return moves == 0
		}) && c.standOnTheirTiles()
	}),
	when(tileForm, func(c *claim, m []string) bool {
		return slices.ContainsFunc(c.subjects, func(id game.Player) bool {
			return slices.ContainsFunc(c.lives[id].events, func(e fact) bool { return e.Place == place(m[0], m[1]) })
		})
	}),
}

func (c *claim) standOnTheirTiles() bool {
	return !slices.ContainsFunc(c.subjects, func(id game.Player) bool {
		at := c.last(id).At
		return !strings.Contains(c.Text, fmt.Sprintf("(%d,%d)", at.X, at.Y)) && !strings.Contains(c.Text, " more")
	})
}

// timeRules check the times that are left: something must have happened then.
var timeRules = []rule{
	when(`(?:won|ended) at (\d+)`, func(c *claim, m []string) bool { return number(m[0]) == c.end() }),
	when(`the last at (\d+)`, func(c *claim, m []string) bool {
		return slices.ContainsFunc(players(c.Text), func(id game.Player) bool {
			at := func(e fact) bool { return e.time == number(m[0]) }
			return slices.ContainsFunc(c.lives[id].events, at) || slices.ContainsFunc(c.lives[id].told, at)
		}) || strings.Contains(c.Text, " more")
	}),
	when(`(?:at|from|until) (\d+)`, func(c *claim, m []string) bool { return slices.Contains(c.times, number(m[0])) }),
}
