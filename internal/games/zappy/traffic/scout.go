package traffic

import (
	"slices"

	"example.com/rewind/internal/games/zappy/wire"
)

// maxModelled is the longest side of a map whose size is believed.
const maxModelled = 500

// A scout follows the leading GUI just far enough to learn the server's habits.
type scout struct {
	players map[int]*scouted

	shaken, stated sizeVote  // By handshakes and by msz.
	tiled, extent  wire.Size // Of the first whole list of tiles, and of the one that is being sent.
	listed         int
	tiles          map[wire.Point]wire.Stock // As the lists gave them.

	northUp       vote
	replied       int // The moves that players were told ok to, while a GUI watched.
	steps, jumps  int // The ppo lines that moved a player by one tile, and by more.
	polled        map[int]bool
	looks         int
	resemblance   [2][2]int // The tiles of Looks that match the lists, by north up and by swapped.
	sights        []wire.Sight
	results       map[string]*vote // For each result of a pie, whether players rose.
	result        *vote            // Of the latest pie, while nobody has risen with it.
	pieAt, riseAt Micros
}

type scouted struct {
	pose  Pose
	level int
}

// A sizeVote finds the size that most lines give, if there is one.
type sizeVote struct {
	size wire.Size
	lead int
}

func (v *sizeVote) add(size wire.Size) {
	switch {
	case v.lead == 0:
		v.size, v.lead = size, 1
	case v.size == size:
		v.lead++
	default:
		v.lead--
	}
}

func (v *sizeVote) winner() wire.Size {
	if v.lead == 0 {
		return wire.Size{}
	}
	return v.size
}

func newScout() scout {
	return scout{
		players: map[int]*scouted{}, polled: map[int]bool{}, tiles: map[wire.Point]wire.Stock{},
		results: map[string]*vote{}, riseAt: -Forever,
	}
}

func modelled(s wire.Size) bool {
	return s.Width > 0 && s.Height > 0 && s.Width <= maxModelled && s.Height <= maxModelled
}

func (s *scout) size(flags *Flags) (size wire.Size) {
	votes, most := []wire.Size{s.tiled, flags.Size(), s.stated.winner(), s.shaken.winner()}, 0
	if turned := (wire.Size{Width: s.tiled.Height, Height: s.tiled.Width}); slices.Contains(votes[1:], turned) && !slices.Contains(votes[1:], s.tiled) {
		votes[0] = turned
	}
	for _, candidate := range votes {
		others := slices.DeleteFunc(slices.Clone(votes), func(v wire.Size) bool { return v != candidate })
		if len(others) > most && modelled(candidate) {
			size, most = candidate, len(others)
		}
	}
	return size
}

func (s *scout) read(style *Style) {
	const leastArea = 64 // On a smaller map, Looks match the wrong tiles by chance.
	style.Size, style.NorthUp = s.size(&style.Flags), s.northUp.answer()
	scores, up := s.resemblance[0], s.resemblance[1]
	if style.NorthUp == Yes || style.NorthUp == Untold && max(up[0], up[1]) > max(scores[0], scores[1]) {
		scores = up
	}
	turned := s.tiled != style.Size && s.tiled == wire.Size{Width: style.Size.Height, Height: style.Size.Width}
	style.Swapped = turned || style.Size.Area() >= leastArea && scores[1] >= 4 && scores[1] > 3*scores[0]+1
	switch {
	case s.steps > 0 && 20*s.jumps <= s.steps && 2*s.steps >= s.replied:
		style.Moves = Yes
	case s.replied > 2 || s.jumps > 0:
		style.Moves = No
	default:
		style.Moves = Untold
	}
	style.Rose = map[string]bool{}
	for result, v := range s.results {
		// That nobody was seen to rise means something only if a rise is ever seen.
		if v.answer() == Yes || v.yes == 0 && s.riseAt > -Forever {
			style.Rose[result] = v.yes > 0
		}
	}
}

func (s *scout) requested(e *Event) {
	if e.Request.Tag == wire.Ppo && len(s.polled) < maxPlayers {
		s.polled[e.Request.Player] = true
	}
}

// announced takes a line of the leading GUI, and returns the command that it shows, if any.
func (s *scout) announced(e *Event, style *Style) wire.Verb {
	sign := e.Sign
	if s.listed > 0 && (!e.Listed || sign.At == wire.Point{}) {
		if s.tiled.Area() == 0 && s.listed >= 25 && s.listed == s.extent.Area() {
			s.tiled = s.extent
			style.Size = s.size(&style.Flags)
		}
		s.listed, s.extent = 0, wire.Size{}
	}
	switch sign.Tag {
	case wire.Msz:
		s.stated.add(wire.Size{Width: sign.At.X, Height: sign.At.Y})
		style.Size = s.size(&style.Flags)
	case wire.Bct:
		if e.Listed && sign.At.X < maxModelled && sign.At.Y < maxModelled {
			s.listed, s.extent = s.listed+1, wire.Size{Width: max(s.extent.Width, sign.At.X+1), Height: max(s.extent.Height, sign.At.Y+1)}
			if s.looks < maxLooks {
				s.tiles[sign.At] = sign.Stock
			}
		}
	case wire.Pnw:
		if len(s.players) < maxPlayers {
			s.players[sign.Player] = &scouted{Pose{sign.At, sign.Facing}, sign.Level}
		}
	case wire.Ppo:
		return s.moved(sign, style.Size)
	case wire.Plv:
		if p := s.players[sign.Player]; p != nil {
			if p.level > 0 && sign.Level == p.level+1 {
				s.rose(e.Line.At)
			}
			p.level = sign.Level
		}
	case wire.Pie:
		s.ended(string(sign.Text), e.Line.At)
	case wire.Pdi:
		delete(s.players, sign.Player)
	default:
	}
	return wire.NoVerb
}

func (s *scout) moved(sign *wire.GUILine, size wire.Size) wire.Verb {
	p, now, asked := s.players[sign.Player], Pose{sign.At, sign.Facing}, s.polled[sign.Player]
	if delete(s.polled, sign.Player); p == nil {
		if len(s.players) < maxPlayers {
			s.players[sign.Player] = &scouted{pose: now}
		}
		return wire.NoVerb
	}
	before := p.pose
	switch p.pose = now; {
	case before == now || size.Area() == 0:
		return wire.NoVerb
	case before.Point == now.Point && now.Facing == before.Facing.Left():
		return wire.Left
	case before.Point == now.Point:
		return wire.Right
	case size.Distance(before.Point, now.Point) > 1:
		s.jumps++
		return wire.NoVerb
	case !asked:
		s.steps++
	}
	down, up := Map{size, false}.Ahead(before, 1, 0), Map{size, true}.Ahead(before, 1, 0)
	if before.Facing == now.Facing && down != up && (now.Point == down || now.Point == up) {
		s.northUp.cast(now.Point == up)
	}
	return wire.Forward
}

// together is the time within which the lines about one ritual's end are read.
const together = 250 * Millisecond

func (s *scout) ended(result string, now Micros) {
	const mostResults, longest = 32, 32
	if s.result = s.results[result]; s.result == nil && len(s.results) < mostResults && len(result) <= longest {
		s.result = &vote{}
		s.results[result] = s.result
	}
	if s.result != nil {
		s.result.no++
	}
	if s.pieAt = now; now-s.riseAt < together {
		s.rose(now)
		s.riseAt = -Forever + 1 // That rise is used up.
	}
}

func (s *scout) rose(now Micros) {
	if s.riseAt = now; now-s.pieAt < together && s.pieAt > 0 {
		s.riseAt = -Forever + 1
		if s.result != nil {
			s.result.yes, s.result.no, s.result = s.result.yes+1, s.result.no-1, nil
		}
	}
}

const maxLooks = 64 // The Looks that are compared with the lists of tiles.

func (s *scout) answered(e *Event, watched bool, size wire.Size) {
	const mostPlayers = 32
	switch {
	case !watched:
	case e.Command.Verb == wire.Forward:
		s.replied++
	case e.Command.Verb == wire.Look && s.looks < maxLooks && len(s.players) <= mostPlayers && len(s.tiles) > 0 && size.Area() > 0:
		s.looks++
		s.sights, _ = wire.ParseLook(s.sights[:0], e.Text)
		for up := range 2 {
			for swapped := range 2 {
				s.resemblance[up][swapped] += s.resemble(Map{size, up == 1}, swapped == 1)
			}
		}
	}
}

// resemble counts the tiles of the latest Look that the lists show just so, for the player that fits best.
func (s *scout) resemble(m Map, swapped bool) (best int) {
	for _, p := range s.players {
		same := 0
		for i, sight := range s.sights[:min(len(s.sights), wire.ConeTiles(wire.MaxLevel))] {
			at := m.Seen(p.pose, i)
			if swapped {
				at.X, at.Y = at.Y, at.X
			}
			if sight.Stock != (wire.Stock{}) && sight.Stock == s.tiles[at] {
				same++
			}
		}
		if same > 1 { // One tile may match by chance.
			best = max(best, same)
		}
	}
	return best
}
