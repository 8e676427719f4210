package term

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gal4xy/wire"
)

// Limits on what the screen keeps.
const (
	maxTyped = 60
	maxNews  = 1000
)

// A fullScreen shows the map, the news and the keys together. It gives typed commands
// to a console, and shows what that prints.
type fullScreen struct {
	*console

	printed strings.Builder
	cursor  wire.Sector
	kind    wire.Kind // What Space sends.
	typed   string
	reply   string // The answer to the last command, if it is one line.
	helping bool

	coming, news []newsItem // Of the turn that is being resolved, and of the last one.
	page         []string   // A longer answer, shown in place of the news.
	scroll, room int        // The first line shown of either, and how many fit.

	allowed time.Duration // For this turn, or 0.
	since   time.Time     // When the turn was first drawn.
}

// A newsItem is a notice: its first word, and what the console printed for it.
type newsItem struct{ word, text string }

// newsOrder lists the notices, the most important first.
var newsOrder = []string{wire.You, wire.Out, wire.Lost, wire.Gained, wire.Battle, wire.Bonus, wire.Built}

func newFullScreen(c *console) *fullScreen {
	s := &fullScreen{console: c, cursor: wire.Nowhere}
	c.out, c.fullScreen = &s.printed, true
	return s
}

// take returns what the console has printed since the last call.
func (s *fullScreen) take() string {
	defer s.printed.Reset()
	return strings.Trim(s.printed.String(), "\n")
}

func (s *fullScreen) showAnswer() {
	if answer := s.take(); strings.Contains(answer, "\n") || len(answer) > screenWidth {
		s.page, s.scroll = strings.Split(answer, "\n"), 0
	} else if answer != "" {
		s.reply = answer
	}
}

func (s *fullScreen) Hear(msg []byte, link game.Link) {
	s.console.Hear(msg, link)
	switch l := wire.ParseLine(string(msg)); {
	case slices.Contains(newsOrder, l.Word(0)):
		if text := s.take(); text != "" && len(s.coming) < maxNews {
			s.coming = append(s.coming, newsItem{l[0], text})
		}
	case l.Word(0) == wire.Turn || l.Word(0) == wire.Over:
		slices.SortStableFunc(s.coming, func(a, b newsItem) int { return slices.Index(newsOrder, a.word) - slices.Index(newsOrder, b.word) })
		s.news, s.coming, s.page, s.scroll, s.reply = s.coming, nil, nil, 0, s.take()
		s.allowed, s.since = time.Duration(l.Int(2))*time.Millisecond, time.Time{}
		if s.cursor == wire.Nowhere {
			s.cursor = max(s.Home, 0)
		}
	default:
		s.showAnswer()
	}
}

func (s *fullScreen) Key(key string, link game.Link) {
	switch {
	case key == "esc" || key == "ctrl+d":
		s.escape(key == "ctrl+d", link)
	case s.helping:
		s.helping = false
	case key == "?" || key == "f1":
		s.helping = true
	case key == "pgdown":
		s.scroll += s.room
	case key == "pgup":
		s.scroll = max(s.scroll-s.room, 0)
	case s.awaiting == yesOrNo:
		s.Line(strings.Replace(key, "enter", "n", 1), link)
	case key == "tab":
		s.kind = s.nextKind()
	case key == "enter":
		s.enter(link)
	case key == "space" && s.typed == "":
		s.sendOne(link)
	case key == "backspace":
		_, size := utf8.DecodeLastRuneInString(s.typed)
		s.typed = s.typed[:len(s.typed)-size]
	case (key == "space" || len(key) == 1) && len(s.typed) < maxTyped:
		s.typed += strings.Replace(key, "space", " ", 1)
	default:
		s.moveCursor(key)
	}
	s.showAnswer()
}

// escape closes what is open. If nothing is, it asks whether to quit.
func (s *fullScreen) escape(now bool, link game.Link) {
	switch {
	case now || s.Turn == 0:
		s.quit(link)
	case s.helping || s.typed != "" || s.page != nil:
		s.helping, s.typed, s.page, s.scroll = false, "", nil, 0
	case s.awaiting == command:
		s.awaiting = yesOrNo
	case s.awaiting != nextTurn:
		s.awaiting = command
	}
}

func (s *fullScreen) moveCursor(key string) {
	step := map[string][2]int{"up": {-1, 0}, "down": {1, 0}, "left": {0, -1}, "right": {0, 1}}[key]
	if to := wire.At(s.cursor.Row()+step[0], s.cursor.Column()+step[1]); to != wire.Nowhere && s.cursor != wire.Nowhere {
		s.cursor = to
	}
}

func (s *fullScreen) enter(link game.Link) {
	switch line := strings.ToLower(strings.TrimSpace(s.typed)); {
	case strings.HasPrefix(line, "h"):
		s.typed, s.helping = "", true
	case strings.HasPrefix(line, "q") && s.awaiting == nextTurn:
		s.quit(link)
	case line == "":
		s.reply = "To end the turn, type t and press Enter."
	case s.Ready():
		s.typed, s.reply, s.page, s.scroll = "", "", nil, 0
		s.Line(line, link)
	}
}

// sending returns the type of ship that Space sends: the chosen one, or else one that the player has.
func (s *fullScreen) sending() wire.Kind {
	if s.ships(&s.Fleets)[s.kind] > 0 {
		return s.kind
	}
	return s.kindAfter(s.kind)
}

func (s *fullScreen) nextKind() wire.Kind { return s.kindAfter(s.sending()) }

func (s *fullScreen) kindAfter(kind wire.Kind) wire.Kind {
	have := s.ships(&s.Fleets)
	for range wire.Kinds {
		if kind = (kind + 1) % wire.Kinds; have[kind] > 0 {
			return kind
		}
	}
	return s.Standard()
}

func (*fullScreen) ships(fleets *[wire.Sectors]wire.Fleet) (all wire.Fleet) {
	for _, fleet := range fleets {
		all = all.Plus(fleet)
	}
	return all
}

// sendOne sends one ship to the cursor. Distance does not matter, so it takes a ship
// that guards nothing, or else one from the largest fleet.
func (s *fullScreen) sendOne(link game.Link) {
	if !s.Ready() || s.awaiting != command {
		return
	}
	kind, from, best := s.sending(), wire.Nowhere, 0
	for at := range wire.Sector(wire.Sectors) {
		rank := s.Fleets[at][kind]
		if rank > 0 && s.Planets[at] == nil {
			rank += 1 << 24
		}
		if rank > best && at != s.cursor {
			from, best = at, rank
		}
	}
	switch {
	case from != wire.Nowhere:
		s.Line(fmt.Sprintf("m %v %v 1 %v", from, s.cursor, kind), link)
	case s.Fleets[s.cursor][kind] > 0:
		s.reply = "Your ships are already here. Move the cursor to another sector with the arrows."
	default:
		s.reply = "You have no more ships to send. To end the turn, type t and press Enter."
	}
}

// Farewell leaves the last news, the map and the outcome on the terminal.
func (s *fullScreen) Farewell(w io.Writer) {
	switch {
	case s.Over:
		s.cursor = wire.Nowhere
		fmt.Fprintln(w, strings.Join(slices.Concat(s.newsLines(), s.mapRows(), []string{s.reply}), "\n"))
	case s.Turn > 0 && s.setup.Remote:
		fmt.Fprintf(w, "You left in turn %d. To return, add --key %s.\n", s.Turn, s.key())
	case s.Turn > 0:
		fmt.Fprintf(w, "You left in turn %d.\n", s.Turn)
	}
}
