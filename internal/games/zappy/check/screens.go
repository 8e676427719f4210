package check

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/traffic"
	"example.com/rewind/internal/games/zappy/wire"
)

var (
	wrongFields = breaks(ruleGUIFormat, "a line to a GUI does not have the fields of its kind")
	runsOn      = breaks(ruleGUIFormat, "a line to a GUI lacks its newline, and runs into the next one")
	nulToGUI    = breaks(ruleGUIFormat, "the lines to a GUI come with NUL bytes")
	noHash      = breaks(ruleGUIHash, "a number is written without its #")

	wrongMsz    = breaks(ruleGUIAnswers, "msz is not the size of the map")
	strangeTeam = breaks(ruleGUIAnswers, "tna names a team that is not in the game")
	missingTeam = breaks(ruleCLIFlags, "a team that -n asks for is missing from tna")
	swappedMap  = breaks(ruleGUIAnswers, "the list of the tiles has X and Y swapped")

	otherGreeting  = differs(ruleGUIGreeting, anyGUIExtras, "a new GUI is greeted in another way")
	tilesByRow     = differs(ruleGUIOrder, anyGUIExtras, "tiles are not listed column by column")
	teamsInOrder   = differs(ruleGUIOrder, anyGUIExtras, "teams are not listed in the reverse of their order in -n")
	guiHearsPlayer = breaks(ruleGUIJoin, "a GUI is sent a player's notice")

	triedTeams = decides(ruleCLIFlags, "the list of the teams")
	// formatTrials holds the kinds of line that have a layout of their own.
	formatTrials = map[wire.Tag]trial{
		wire.Bct: decides(ruleGUIFormat, "a bct"), wire.Pnw: decides(ruleGUIFormat, "a pnw"), wire.Ppo: decides(ruleGUIFormat, "a ppo"),
		wire.Pin: decides(ruleGUIFormat, "a pin"), wire.Pic: decides(ruleGUIFormat, "a pic"), wire.Pie: decides(ruleGUIFormat, "a pie"),
	}
)

var layouts = [wire.Tags]string{
	wire.Msz: "msz X Y", wire.Bct: "bct X Y q0 q1 q2 q3 q4 q5 q6", wire.Mct: "bct X Y q0 q1 q2 q3 q4 q5 q6", wire.Tna: "tna N",
	wire.Ppo: "ppo #n X Y O", wire.Plv: "plv #n L", wire.Pin: "pin #n X Y q0 q1 q2 q3 q4 q5 q6", wire.Sgt: "sgt T", wire.Sst: "sst T",
	wire.Pnw: "pnw #n X Y O L N", wire.Pdi: "pdi #n", wire.Pgt: "pgt #n i", wire.Pdr: "pdr #n i", wire.Pex: "pex #n", wire.Pbc: "pbc #n M",
	wire.Pfk: "pfk #n", wire.Pic: "pic X Y L #n ...", wire.Pie: "pie X Y R", wire.Enw: "enw #e #n X Y", wire.Ebo: "ebo #e",
	wire.Edi: "edi #e", wire.Seg: "seg N", wire.Smg: "smg M", wire.Suc: "suc", wire.Sbp: "sbp",
}

// screens judges the form of the lines to each GUI, and the answers to its requests.
type screens struct {
	*reading
	byConn map[game.Conn]*screen
	lives  map[int]life // Of the players that the GUIs were told of.
}

type screen struct {
	greeting []wire.Tag // The kinds of line so far, while it lasts.
	greeted  bool
	teams    []string // Of the list that is being sent.
	firstTna *traffic.Line
	listed   int // The lines so far of a list of tiles.
	lastBct  micros
	tiles    []int64          // The index of the latest bct of each tile, once the GUI has sent mct.
	mct      *traffic.Request // The oldest whose answer may not be whole yet.
}

func newScreens(r *reading) *screens {
	return &screens{reading: r, byConn: map[game.Conn]*screen{}, lives: map[int]life{}}
}

func (ss *screens) hear(e *traffic.Event) {
	if e.Conn == nil || e.Conn.Role != game.Spectating {
		return
	}
	s := ss.byConn[e.Conn.ID]
	if s == nil {
		s = &screen{greeted: e.Conn.Midway}
		ss.byConn[e.Conn.ID] = s
	}
	switch e.Kind {
	case traffic.Announced:
		ss.format(e)
		ss.greeting(s, e)
		ss.lists(s, e)
		ss.follow(s, e)
	case traffic.Unknown:
		switch e.Reply.Kind {
		case wire.ReplyMessage, wire.ReplyEject:
			ss.fail(guiHearsPlayer, e.Line, "only the lines of the GUI protocol", "")
		case wire.ReplyOther:
			ss.infer(anyGUIExtras, "GUIs are sent lines of added kinds")
		}
	case traffic.Requested:
		ss.requested(s, e.Request)
	case traffic.Resolved:
		ss.resolved(e.Conn, e.Request)
	case traffic.Closed:
		ss.endMap(s)
		delete(ss.byConn, e.Conn.ID)
	default:
	}
}

func (ss *screens) finish() {
	for _, c := range ss.reader.Conns() {
		if s := ss.byConn[c.ID]; s != nil {
			if ss.endMap(s); s.firstTna != nil && s.firstTna.At+ss.lag < ss.now {
				ss.endTeams(s)
			}
		}
	}
}

func (ss *screens) format(e *traffic.Event) {
	sign := e.Sign
	switch {
	case e.Padded:
		if !ss.follows(nulToGUI, nulInReply) {
			ss.fail(nulToGUI, e.Line, "the text and a newline", "")
		}
	case !e.Garbled:
		if ss.pass(ruleGUIFormat); sign.Tag <= wire.Pie {
			if t, ok := formatTrials[sign.Tag]; ok {
				ss.tried[t] = true
			}
		}
	case !strings.HasPrefix(strings.TrimLeft(e.Line.Text, " \x00"), string(e.Text[:min(len(e.Text), maxQuoted)])): // It is the line that was swallowed.
	case len(e.Text) < len(e.Line.Text) && len(e.Line.Text) > len(e.Text)+2:
		ss.fail(runsOn, e.Line, quoted(layouts[sign.Tag])+" and a newline", "")
	case sign.Tag == wire.Bct && strings.Count(e.Line.Text, " ") == 2+int(wire.Resources) && ss.follows(wrongFields, wrongStonesSpent, takeSpoilsTile):
	default:
		ss.fail(wrongFields, e.Line, quoted(layouts[sign.Tag]), "")
	}
	numbered := strings.Contains(layouts[sign.Tag], "#") && (HashEverywhere(ss.options.Subject) || sign.Tag == wire.Pnw)
	switch {
	case !numbered || sign.Broken && !sign.Bare:
	case sign.Bare && (sign.Tag != wire.Enw || sign.Player != -1 || !strings.Contains(e.Line.Text, "#")): // The subject does not say how to write "nobody".
		ss.fail(noHash, e.Line, layoutQuotes[sign.Tag], "")
	default:
		ss.pass(ruleGUIHash)
	}
}

var layoutQuotes = func() (quotes [wire.Tags]string) {
	for tag, layout := range layouts {
		quotes[tag] = quoted(layout)
	}
	return quotes
}()

// greeting compares the first kinds of line to a new GUI with the reference's.
func (ss *screens) greeting(s *screen, e *traffic.Event) {
	want := []wire.Tag{wire.Msz, wire.Sgt, wire.Bct, wire.Tna}
	if n := len(s.greeting); s.greeted || n > 0 && s.greeting[n-1] == e.Sign.Tag {
		return
	}
	s.greeting = append(s.greeting, e.Sign.Tag)
	if same := slices.Equal(s.greeting, want[:len(s.greeting)]); !same || len(s.greeting) == len(want) {
		s.greeted = true
		ss.expect(same, otherGreeting, e.Line, "msz, sgt, every bct and every tna, unasked")
	}
}

// lists judges the size of the map, and the lists of tiles and of teams.
func (ss *screens) lists(s *screen, e *traffic.Event) {
	sign, size, teams := e.Sign, ss.style.Size, ss.style.Flags.Teams
	if sign.Tag != wire.Tna || slices.Contains(s.teams, string(sign.Text)) {
		ss.endTeams(s)
	}
	if s.listed++; !e.Listed || sign.At == (wire.Point{}) {
		s.listed = 1
	}
	switch {
	case sign.Broken:
	case sign.Tag == wire.Msz && size.Area() > 0 && (wire.Size{Width: sign.At.X, Height: sign.At.Y}) != size:
		ss.fail(wrongMsz, e.Line, fmt.Sprintf(`"msz %d %d"`, size.Width, size.Height), "")
	case sign.Tag == wire.Bct && e.Listed && s.listed == size.Area() && ss.style.Swapped:
		ss.fail(swappedMap, e.Line, "each tile's own items", "those of tile Y X in the line for tile X Y, as the players' Looks show")
	case sign.Tag == wire.Bct && e.Listed && s.listed == size.Area()-1 && min(size.Width, size.Height) > 1 && !ss.style.Swapped:
		ss.expect(sign.At.X == size.Width-1, tilesByRow, e.Line, "x as the outer loop")
	case sign.Tag == wire.Tna && len(teams) > 0 && len(s.teams) < maxPlayers:
		if s.teams = append(s.teams, string(sign.Text)); s.firstTna == nil {
			s.firstTna = e.Line
		}
		ss.expect(slices.Contains(teams, string(sign.Text)), strangeTeam, e.Line, "one of "+quoted(strings.Join(teams, " ")))
	}
}

func (ss *screens) endTeams(s *screen) {
	told, first, teams := s.teams, s.firstTna, ss.style.Flags.Teams
	if s.teams, s.firstTna = nil, nil; first == nil || first.Index == 1 {
		return
	}
	if slices.ContainsFunc(teams, func(team string) bool { return !slices.Contains(told, team) }) {
		ss.fail(missingTeam, first, quoted(strings.Join(teams, " ")), quoted(strings.Join(told, " ")))
		return
	}
	ss.earn(triedTeams)
	if slices.Reverse(told); len(told) == len(teams) && len(teams) > 1 {
		ss.expect(slices.Equal(told, teams), teamsInOrder, first, "the last team first")
	}
}
