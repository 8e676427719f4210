package viewer

import (
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/rewind/board"
	"example.com/rewind/replay"
)

type motion int8

const (
	backwards motion = iota - 1
	paused
	forwards
	chasing // Keeping to the end of a growing recording.
)

var speeds = [...]float64{0.25, 0.5, 1, 2, 4, 8, 16, 32, 64}

const (
	normalSpeed = 2
	// longestTick keeps a stall from skipping a part of the game.
	longestTick = 250 * time.Millisecond
	// A live picture trails the last step by about this long, so that it can
	// move evenly between deliveries, which come less often from a file.
	socketLag = 60 * time.Millisecond
	fileLag   = 250 * time.Millisecond
	// turnEnd is the last fraction of a turn.
	turnEnd = 1 - 1.0/(1<<12)
)

// Tick takes in what was found since the last one and moves time on. It reports
// whether the picture is moving, and so wants another tick at the next frame.
func (s *Session) Tick(now time.Time) bool {
	if o := s.indexer.published.Load(); o != s.outline {
		if o.End > s.outline.End {
			s.grew = now
		}
		if o.Err != nil && s.outline.Err == nil {
			s.notice = o.Err.Error()
		}
		s.outline = o
	}
	s.collectBlame()
	s.collectFailure()
	elapsed := time.Duration(0)
	if !s.ticked.IsZero() {
		elapsed = min(now.Sub(s.ticked), longestTick)
	}
	moving := false
	switch {
	case s.scrubbing:
	case s.motion == chasing:
		moving = s.chase(now, elapsed)
	case s.motion != paused:
		moving = s.advance(float64(s.motion) * elapsed.Seconds() * s.Pace())
	}
	if s.ticked = now; !moving {
		s.ticked = time.Time{}
	}
	return moving
}

func (s *Session) advance(turns float64) bool {
	switch next, o := s.playhead.Now()+turns, s.outline; {
	case next < 0:
		s.Go(replay.Start())
	case next <= o.End+turnEnd || turns < 0:
		return s.check(s.playhead.Seek(next))
	case o.Caught && s.Growing():
		s.motion = chasing
		return true
	case o.Last >= s.Rec.Last():
		s.Go(replay.End())
	default:
		return true // The outline is on its way.
	}
	return false
}

// chase keeps to the end. While no step comes, it lets effects run their course.
func (s *Session) chase(now time.Time, elapsed time.Duration) bool {
	o, at := s.outline, s.playhead.Now()
	switch {
	case !s.Growing():
		// A lost connection's last lines may be on their way, and it may come back.
		if s.check(s.playhead.Go(replay.End())) && s.Link == nil {
			s.motion = paused
		}
		return false
	case !o.Caught || o.Last < 0:
		return false
	}
	idle, clocked := now.Sub(s.grew).Seconds(), s.Rec.Game().Info().Resolution > 0 && s.playhead.Played() > 0
	if !clocked {
		within := min(idle*s.playhead.Pace(), turnEnd)
		return s.check(s.playhead.Seek(o.End+within)) && within < turnEnd
	}
	lag := socketLag
	if s.Link == nil {
		lag = fileLag
	}
	pace, memory := s.playhead.Played(), s.Board().Traits().Memory
	target := o.End + min(idle*pace, memory)
	next := at + (target-at)*board.Clamp(elapsed.Seconds()/lag.Seconds(), 0, 1)
	next = max(next, target-max(2*lag.Seconds()*pace, 1), at)
	if resting := idle*pace >= memory; resting && target-next < 1 {
		s.check(s.playhead.Seek(max(target, at)))
		return false
	}
	return s.check(s.playhead.Seek(next))
}

// Moving reports whether the game is playing, either way or live.
func (s *Session) Moving() bool { return s.motion != paused && (s.motion != chasing || s.Growing()) }

// Reversing reports whether it is playing backwards.
func (s *Session) Reversing() bool { return s.motion == backwards }

// Live reports whether the picture keeps to the end of a growing recording.
func (s *Session) Live() bool { return s.motion == chasing && s.Growing() }

// Growing reports whether the recording may still get more steps.
func (s *Session) Growing() bool {
	return s.Rec.End() == nil && !s.outline.Done && (s.Link == nil || s.Link.Err() == nil)
}

func (s *Session) move(m motion) { s.motion, s.ticked, s.notice, s.awaited = m, time.Time{}, "", nil }

// Pause stops on the step shown.
func (s *Session) Pause() {
	s.move(paused)
	s.check(s.playhead.Freeze())
}

// Toggle pauses or plays. At the end of a finished game it plays from the start.
func (s *Session) Toggle() {
	if s.Moving() {
		s.Pause()
		return
	}
	if s.playhead.AtEnd() && !s.Growing() {
		s.Go(replay.Start())
	}
	s.move(forwards)
}

// Reverse plays backwards, or pauses if it does so already.
func (s *Session) Reverse() {
	if s.Reversing() {
		s.Pause()
	} else if s.check(s.playhead.Seek(s.Now())) {
		s.move(backwards)
	}
}

// GoLive goes to the end, and keeps to it if the recording is growing.
func (s *Session) GoLive() {
	if s.Go(replay.End()); s.Growing() {
		s.failure = nil
		s.move(chasing)
	}
}

// Go pauses on a moment.
func (s *Session) Go(m replay.Moment) {
	s.move(paused)
	s.check(s.playhead.Go(m))
}

// GoTo pauses on a moment as the user typed it.
func (s *Session) GoTo(text string) error {
	m, err := replay.ParseMoment(text)
	if err != nil {
		return err
	}
	s.move(paused)
	return s.playhead.Go(m)
}

// StepBy pauses one step forward or back.
func (s *Session) StepBy(forward bool) {
	s.move(paused)
	_, err := s.playhead.Step(forward)
	s.check(err)
}

// TurnBy pauses at the end of the turn that lies so many forward or back.
func (s *Session) TurnBy(turns int) {
	target := math.Floor(s.Now()) + float64(turns)
	if target < 0 {
		s.Go(replay.Start())
	} else if s.check(s.playhead.Seek(target + turnEnd)) {
		s.Pause()
	}
}

// Scrub shows a moment while the timeline is held.
func (s *Session) Scrub(moment float64) {
	s.scrubbing, s.notice, s.awaited = true, "", nil
	if s.motion == chasing {
		s.motion = paused
	}
	s.check(s.playhead.Seek(board.Clamp(moment, 0, s.End()+turnEnd)))
}

// Drop lets go of the timeline. At the end of a growing recording, that is live.
func (s *Session) Drop() {
	switch s.scrubbing = false; {
	case s.playhead.Now() >= s.outline.End && s.Growing():
		s.GoLive()
	case s.motion == paused:
		s.check(s.playhead.Freeze())
	}
}

// Faster doubles the speed so many times, or halves it, within 0.25x and 64x.
func (s *Session) Faster(times int) { s.speed = min(max(s.speed+times, 0), len(speeds)-1) }

// Speeds lists the speeds, as multiples of the normal one.
func Speeds() []float64 { return slices.Clone(speeds[:]) }

// SetSpeed chooses one of the [Speeds].
func (s *Session) SetSpeed(speed float64) {
	if i := slices.Index(speeds[:], speed); i >= 0 {
		s.speed = i
	}
}

// Speed returns the speed as a multiple of the normal one.
func (s *Session) Speed() float64 { return speeds[s.speed] }

// Pace returns the turns that are played in a second.
func (s *Session) Pace() float64 { return s.Speed() * s.playhead.Pace() }

// CanThrottle reports whether the server's own speed can be set.
func (s *Session) CanThrottle() bool {
	_, ok := s.Board().(board.ServerController)
	return ok && s.Link != nil && s.Link.Err() == nil
}

// ServerSpeed returns the turns a second that the server told, or 0.
func (s *Session) ServerSpeed() int { return int(s.playhead.Played()) }

// SetServerSpeed asks the server to run at so many turns a second.
func (s *Session) SetServerSpeed(turns int) error {
	controller, ok := s.Board().(board.ServerController)
	switch {
	case !ok || !s.CanThrottle():
		return fmt.Errorf("%s is not a live server whose speed can be set", s.Name)
	case turns < 1:
		return fmt.Errorf("the speed must be a whole number of %ss a second, from 1", s.Unit())
	}
	s.Link.Send(controller.SetSpeed(turns))
	return nil
}
