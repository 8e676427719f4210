package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

// Info is the summary of a recording.
type Info struct {
	Game     string         `json:"game"`
	Kind     string         `json:"kind"` // "journal" or "capture".
	Complete bool           `json:"complete"`
	Steps    int64          `json:"steps"`
	Commands int64          `json:"commands"`
	Draws    int64          `json:"draws"`
	Duration int64          `json:"duration"` // In turns.
	Over     bool           `json:"over"`
	Winner   string         `json:"winner"` // "" if nobody won.
	Ended    string         `json:"ended,omitempty"`
	Damage   []string       `json:"damage,omitempty"`
	Rooms    []string       `json:"rooms,omitempty"`
	Seed     *uint64        `json:"seed,omitempty"`
	Revision int            `json:"revision,omitempty"`
	Settings game.Settings  `json:"settings,omitempty"`
	Args     []string       `json:"args,omitempty"`
	Parent   *record.Parent `json:"parent,omitempty"`
	Format   int            `json:"format"`
	Created  time.Time      `json:"created,omitzero"`
	Bytes    int64          `json:"bytes"`

	turn    string
	summary string // The settings in words, if the game has them.
	untimed bool
}

// Summarize reads what Info needs from the recording that was opened from path.
func Summarize(rec *replay.Recording, path string) (Info, error) {
	totals, err := rec.Totals()
	if err != nil {
		return Info{}, err
	}
	c := rec.Cursor()
	if err := c.Retreat(rec.Last()); err != nil {
		return Info{}, err
	}
	c.Mute(true)
	for c.Next() {
	}
	if c.Err() != nil {
		return Info{}, c.Err()
	}
	h, status := rec.Header(), c.Machine().Status()
	info := Info{
		Game: h.Game, Kind: "journal", Complete: rec.Complete(),
		Steps: totals.Steps, Commands: totals.Commands, Draws: totals.Draws,
		Duration: status.Turn, Over: status.Over, Winner: status.Winner, Damage: rec.Damage(),
		Seed: &h.Seed, Revision: h.Revision, Settings: h.Settings, Args: h.Args, Parent: h.Parent,
		Format: h.Format, Created: h.Created, turn: rec.Game().Info().Turn, untimed: h.Untimed,
	}
	if scorer, ok := rec.Game().(game.Scorer); ok {
		info.Duration = cmp.Or(scorer.Scores(c.Machine()).Played, info.Duration)
	}
	if h.Capture {
		info.Kind, info.Seed = "capture", nil
	} else {
		info.summary = strings.Join(strings.Fields(game.DescribeSettings(rec.Game(), h.Settings).Summary), " ")
	}
	if rec.Imported() {
		info.Created = time.Time{}
	} else if end := rec.End(); end != nil {
		info.Ended = end.Reason
	}
	if house, ok := c.Machine().(game.House); ok {
		info.Rooms = house.Rooms()
	}
	if stat, err := os.Stat(path); err == nil {
		info.Bytes = stat.Size()
	}
	return info, nil
}

// Print writes the summary as a table.
func (i Info) Print(out io.Writer) {
	row := func(name, value string) {
		if value != "" {
			fmt.Fprintf(out, "%-10s%s\n", name, safetext.Clip(value, 300))
		}
	}
	row("game", i.Game)
	row("kind", i.Kind)
	switch {
	case i.Complete:
		row("complete", "yes")
	case len(i.Damage) > 0:
		row("complete", "no: the file is damaged")
	default:
		row("complete", "no: it is still being written, or was cut short")
	}
	for _, damage := range i.Damage[:min(len(i.Damage), 10)] {
		row("damage", damage)
	}
	var settings bytes.Buffer
	if len(i.Args) > 0 {
		row("flags", strings.Join(i.Args, " "))
	} else if i.summary != "" {
		row("settings", i.summary)
	} else if json.Compact(&settings, i.Settings) == nil {
		row("settings", settings.String())
	}
	if i.Seed != nil {
		row("seed", strconv.FormatUint(*i.Seed, 10))
	}
	if i.Parent != nil {
		row("parent", fmt.Sprintf("%s, until step:%d", i.Parent.File, i.Parent.FirstStep-1))
	}
	row("rooms", strings.Join(i.Rooms, ", "))
	row("steps", Number(i.Steps))
	row("commands", Number(i.Commands))
	if i.Seed != nil {
		row("draws", Number(i.Draws))
	}
	if i.untimed {
		row("duration", "unknown: the log has no times")
	} else {
		row("duration", Count(i.Duration, i.turn))
	}
	row("winner", Outcome(game.Status{Over: i.Over, Winner: i.Winner}))
	row("ended", i.Ended)
	if !i.Created.IsZero() {
		row("recorded", i.Created.Local().Format("2006-01-02 15:04:05 MST"))
	}
	row("size", Count(i.Bytes, "byte"))
}

// Outcome names the winner, or says why there is none.
func Outcome(s game.Status) string {
	switch {
	case s.Winner != "":
		return safetext.Line(s.Winner)
	case s.Over:
		return "nobody"
	}
	return "none yet"
}

// Number writes n with commas between the thousands.
func Number[T ~int | ~int64](n T) string {
	digits := strconv.FormatInt(int64(n), 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count writes a number and its noun: "1 step", "2,400 steps".
func Count[T ~int | ~int64](n T, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}
