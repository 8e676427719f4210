package viewer

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"
	"time"

	"example.com/rewind/board"
	"example.com/rewind/internal/narrate"
)

const (
	// captionSeconds is how long news stays on the screen, unless bigger news replaces it.
	captionSeconds = 4
	// cameraLag is the time in which the camera goes two thirds of its way.
	cameraLag = 450 * time.Millisecond
	// actionSpan is how many things of its size fit across the picture of a place of action.
	actionSpan = 9
	// actionHold is how long the camera stays after the action has ended.
	actionHold = 1500 * time.Millisecond
)

// Ranking returns the standings of the step shown, the best team first. Equal teams are in order of name.
func (s *Session) Ranking() (standings board.Standings) {
	if scorer, ok := s.Board().(board.Summarizer); ok {
		standings = scorer.Standings(s.Cursor().Machine())
	}
	status := s.Cursor().Machine().Status()
	lost := func(t board.Standing) int {
		return map[bool]int{false: 1}[status.Over && TeamName(t.Name) == status.Winner]
	}
	slices.SortStableFunc(standings.Rows, func(a, b board.Standing) int {
		return cmp.Or(lost(a)-lost(b), cmp.Compare(b.Score, a.Score), strings.Compare(a.Name, b.Name))
	})
	return standings
}

// Caption returns the biggest news of the last few seconds, as the game is being played.
func (s *Session) Caption() (news narrate.News, ok bool) {
	all, pace := s.outline.News, s.Pace()
	if played := s.playhead.Played(); s.motion == followingEnd && played > 0 {
		pace = played
	}
	seen := sort.Search(len(all), func(i int) bool { return all[i].Step > s.Step() })
	for _, n := range slices.Backward(all[:seen]) {
		if s.playhead.Now()-n.Moment > captionSeconds*pace && n.Weight < 100 {
			break
		}
		if !ok || n.Weight > news.Weight {
			news, ok = n, true
		}
	}
	return news, ok
}

// A director moves the camera to where the best team is doing something.
type director struct {
	on    bool
	path  string // Of the place that it shows, or "".
	until time.Time
	moved time.Time
}

// Directing reports whether the camera follows the action.
func (s *Session) Directing() bool { return s.director.on }

// Direct starts or stops following the action with the camera.
func (s *Session) Direct(on bool) {
	s.Fit()
	s.director = director{on: on}
}

// chooseAction stays with a task until it has ended, and then takes that of the best team that has one.
func (s *Session) chooseAction(now time.Time) {
	d, rows := &s.director, s.Ranking().Rows
	switch {
	case s.Cursor().Machine().Status().Over:
		d.path = ""
	case d.path != "" && slices.ContainsFunc(rows, func(t board.Standing) bool { return t.Task.Path == d.path }):
		d.until = now.Add(actionHold)
	case now.After(d.until):
		d.path = ""
		if i := slices.IndexFunc(rows, func(t board.Standing) bool { return t.Task.Path != "" }); i >= 0 {
			d.path, d.until = rows[i].Task.Path, now.Add(actionHold)
		}
	}
}

// moveCamera takes the camera a part of its way, and reports whether it has further to go.
func (s *Session) moveCamera(now time.Time) bool {
	d := &s.director
	if !d.on {
		return false
	}
	s.chooseAction(now)
	share := 1 - math.Exp(-float64(min(now.Sub(d.moved), longestTick))/float64(cameraLag))
	d.moved = now
	scene := s.Scene()
	if s.lens.Zoom == 0 || s.size == (board.Point{}) {
		return false
	}
	target, zoom := s.Board().Bounds(scene).Center(), 1.0
	if place, ok := board.Find(s.Board(), scene, d.path); ok {
		points := min(s.size.X, s.size.Y) / actionSpan / max(place.Size().X, place.Size().Y)
		target, zoom = place.Center(), max(1, s.lens.Zoom*points/scene.Zoom)
	}
	from, to := s.lens.Camera, s.lens.Centered(target)
	way := shortestWay(to.Pan.Sub(from.Pan), s.period(scene))
	if way.Len()*scene.Zoom < 0.5 && math.Abs(zoom/from.Zoom-1) < 0.002 {
		s.camera = board.Camera{Pan: to.Pan, Zoom: zoom}
		return false
	}
	s.camera = board.Camera{Pan: from.Pan.Add(way.Mul(share)), Zoom: from.Zoom * math.Pow(zoom/from.Zoom, share)}
	return true
}
