package traffic

import (
	"encoding/json"
	"strconv"
	"strings"

	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/record"
)

// A Style is how a server reads what the rules leave open, and which quirks it has.
// What the traffic does not show is zero.
type Style struct {
	Flags      Flags
	Language   Language
	Timed      bool // The log has times.
	Supervised bool // See [NoteSupervised].
	Fresh      bool // See [NoteFresh].
	GUI        bool // The log has a GUI's connection,
	Players    bool // and a player's.

	Size    wire.Size // By the majority of the flags, the handshakes, msz and a list of the tiles.
	NorthUp Answer    // North is towards y+1.
	Moves   Answer    // GUIs are told of each move without asking.
	Padded  bool      // Lines have NUL bytes around them. A reader removes those.
	Bare    bool      // Numbers lack their #. A reader takes both forms.
	Swapped bool      // A list of the whole map has X and Y swapped. A reader swaps them back.

	// Rose tells, for each result that a pie has given, whether players rose with it.
	Rose map[string]bool

	Clock
}

// Succeeded reads the result of a pie.
func (s *Style) Succeeded(result string) Answer {
	if rose, known := s.Rose[result]; known {
		return answer(rose)
	}
	switch strings.ToLower(result) {
	case "0", "ko", "false":
		return No
	case "ok", "true":
		return Yes
	case "1": // Some servers give the level, and then 1 is a failure.
		if !s.Rose["2"] {
			return Yes
		}
	}
	return Untold
}

// An Answer is a yes or a no that the traffic may leave open.
type Answer uint8

// The answers.
const (
	Untold Answer = iota
	Yes
	No
)

func answer(yes bool) Answer {
	if yes {
		return Yes
	}
	return No
}

// A vote counts the evidence for and against.
type vote struct{ yes, no int }

func (v *vote) cast(yes bool) {
	if yes {
		v.yes++
	} else {
		v.no++
	}
}

func (v vote) answer() Answer {
	if v.yes == v.no {
		return Untold
	}
	return answer(v.yes > v.no)
}

// Flags are what the server was asked for. What is not known is zero.
type Flags struct {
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

// Size returns the size that the flags ask for.
func (f *Flags) Size() wire.Size { return wire.Size{Width: f.Width, Height: f.Height} }

// ReadFlags takes what it can from a header. Other people's servers have flags of their
// own, so it skips what it does not know.
func ReadFlags(h record.Header) Flags {
	const defaultFrequency = 100
	var f Flags
	if len(h.Settings) > 0 && json.Unmarshal(h.Settings, &f) == nil {
		return f
	}
	f = Flags{}
	numbers := map[string]*int{"x": &f.Width, "y": &f.Height, "c": &f.Slots, "f": &f.Frequency, "t": &f.Frequency, "match_duration": &f.Duration}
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

// A Pose is where a player stands and which way it faces.
type Pose struct {
	wire.Point
	Facing wire.Facing
}

// A Map is the geometry of one server.
type Map struct {
	wire.Size
	NorthUp bool
}

// Ahead returns the tile that lies so far ahead of a pose, and so far to its right.
func (m Map) Ahead(p Pose, ahead, right int) wire.Point {
	dx, dy := p.Facing.Absolute(ahead, right)
	if m.NorthUp {
		dy = -dy
	}
	return m.Move(p.Point, dx, dy)
}

// Seen returns the tile that has that place in a Look.
func (m Map) Seen(p Pose, i int) wire.Point {
	ahead, right := wire.ConeOffset(i)
	return m.Ahead(p, ahead, right)
}

// Plain returns a tile as it would be numbered if north were towards y-1.
func (m Map) Plain(p wire.Point) wire.Point {
	if m.NorthUp {
		return m.Mirror(p)
	}
	return p
}
