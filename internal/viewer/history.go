package viewer

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/narrate"
	"example.com/rewind/replay"
)

const (
	// judgeEvery is the shortest time between two diagnoses of a game that is still being read.
	judgeEvery = 250 * time.Millisecond
	// maxPlayers bounds the players whose team is remembered.
	maxPlayers = 1 << 16
)

// A historian works out the story of a game for the indexer: the diagnosis, the lanes and the news.
type historian struct {
	study    inspect.Study    // Nil if the game cannot be diagnosed.
	follower narrate.Follower // Nil if its board is no narrator.
	history  narrate.History
	teams    playerTeams
	stale    bool // Steps were seen since the last judgement.
	judgeAt  time.Time
}

func newHistorian(rec *replay.Recording, b board.Board) *historian {
	h := &historian{study: inspect.NewStudy(rec)}
	if narrator, ok := b.(narrate.Narrator); ok {
		h.follower = narrator.Follow(&h.history, !rec.Header().Untimed)
	}
	return h
}

func (h *historian) see(c *replay.Cursor, moment float64) {
	events := c.Step().Output.Events
	for i := range events {
		if e := &events[i]; e.Player >= 0 && e.Player < maxPlayers && e.Team != "" {
			if missing := int(e.Player) + 1 - len(h.teams); missing > 0 {
				h.teams = append(h.teams, make([]string, missing)...)
			}
			h.teams[e.Player] = e.Team
		}
	}
	h.history.Step, h.history.Now, h.stale = c.At(), moment, true
	if h.study != nil {
		h.study.See(c)
	}
	if h.follower != nil {
		h.follower.See(c.Machine(), events)
	}
}

// marked makes news of a marker, for a game that writes none itself.
func (h *historian) marked(g game.Game, m Marker) {
	if h.follower == nil && m.Pin > board.Note {
		h.history.Announce(narrate.News{Team: m.Event.Team, Text: inspect.Describe(g, m.Event), Weight: 20, Bad: m.Pin != board.Success})
	}
}

// playerTeams has the team of each player, by the player's number.
type playerTeams []string

func (t playerTeams) of(player game.Player) string {
	if player < 0 || int(player) >= len(t) {
		return ""
	}
	return t[player]
}

func (h *historian) due() bool { return h.stale && time.Now().After(h.judgeAt) }

// judge brings the outline up to date. Unless it must, it spends at most a twentieth of the time on that.
func (h *historian) judge(o *Outline, must bool) {
	if o.News = h.history.News(); !must && !h.due() {
		return
	}
	began := time.Now()
	if h.study != nil {
		o.Diagnosis = h.study.Diagnosis()
	}
	o.Lanes, o.DroppedLanes = map[string][]narrate.Lane{}, h.history.Dropped
	for _, lane := range h.history.Lanes() {
		o.Lanes[lane.Team] = append(o.Lanes[lane.Team], lane)
	}
	o.playerTeams = slices.Clone(h.teams)
	h.stale, h.judgeAt = false, began.Add(max(judgeEvery, 20*time.Since(began)))
}

// noteColors remembers the colour of each team. A board may write a player's number before its name.
func (o *Outline) noteColors(rows []board.Standing) {
	for _, row := range rows[:min(len(rows), maxRows)] {
		name := TeamName(row.Name)
		if color, known := o.colors[name]; known && color != row.Color || !known && len(o.colors) < 4*maxRows {
			o.colors = maps.Collect(maps.All(o.colors)) // The old map may have been published.
			o.colors[name] = row.Color
		}
	}
}

// TeamName returns the name that events use for a row of the standings: "ada" for "#1 ada".
func TeamName(row string) string {
	if number, name, found := strings.Cut(row, " "); found && len(number) > 1 && strings.TrimRight(number, "0123456789") == "#" {
		return name
	}
	return row
}

// Teams lists the names of the teams, in alphabetical order.
func (o *Outline) Teams() []string { return slices.Sorted(maps.Keys(o.colors)) }

// TeamOf returns the team of a player, or "".
func (o *Outline) TeamOf(player game.Player) string { return o.playerTeams.of(player) }

// Standing returns the diagnosis of a team. It is empty if there is none.
func (o *Outline) Standing(team string) inspect.Standing {
	if i := slices.IndexFunc(o.Diagnosis.Teams, func(t inspect.Standing) bool { return TeamName(t.Name) == team }); i >= 0 {
		return o.Diagnosis.Teams[i]
	}
	return inspect.Standing{Name: team}
}

// TeamColor returns the colour of a team, or grey for a name that is none.
func (s *Session) TeamColor(team string) board.Color {
	if color, ok := s.outline.colors[TeamName(team)]; ok {
		return s.Theme.Team(color)
	}
	return s.Theme.Muted
}

// CauseColor returns the colour of a cause in the diagnosis.
func (s *Session) CauseColor(cause string) board.Color {
	if narrator, ok := s.Board().(narrate.Narrator); ok {
		return narrator.CauseColor(cause, s.Theme)
	}
	return cmp.Or(map[string]board.Color{"ahead": s.Theme.Good, "behind": s.Theme.Bad}[cause], s.Theme.Muted)
}
