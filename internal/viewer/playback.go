package viewer

import (
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/rewind/board"
	"example.com/rewind/internal/narrate"
	"example.com/rewind/replay"
)

type motion int8

const (
	backwards motion = iota - 1
	paused
	forwards
	followingEnd // Keeping to the end of a growing recording.
)

var speeds = [...]float64{0.25, 0.5, 1, 2, 4, 8, 16, 32, 64}

const (
	normalSpeed = 2
	// longestTick limits the time of one tick, so that a slow frame does not skip part of the
	// game.
	longestTick = 250 * time.Millisecond
	// A live picture is about this far behind the last step, so that it can move smoothly between
	// updates. A file is updated less often than a connection.
	socketLag = 60 * time.Millisecond
	fileLag   = 250 * time.Millisecond
	// turnEnd is the last fraction of a turn.
	turnEnd = 1 - 1.0/(1<<12)
)

// Tick collects the results of background work and advances the playback. It reports whether the
// picture is moving, and so needs another tick at the next frame.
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
	if s.opening && s.outline.CaughtUp {
		s.opening = false
		s.check(s.playhead.Go(s.end()))
		if worst := s.WorstFailures(); s.openingCause && len(worst) > 0 {
			s.Inspect(worst[0])
		}
	}
	s.collectCommand()
	s.collectBlame()
	s.collectFailure()
	elapsed := time.Duration(0)
	if !s.ticked.IsZero() {
		elapsed = min(now.Sub(s.ticked), longestTick)
	}
	moving := false
	switch {
	case s.scrubbing:
	case s.motion == followingEnd:
		moving = s.followEnd(now, elapsed)
	case s.motion != paused:
		moving = s.advance(float64(s.motion) * elapsed.Seconds() * s.Pace())
	}
	if s.ticked = now; !moving {
		s.ticked = time.Time{}
	}
	return s.moveCamera(now) || moving
}

func (s *Session) advance(turns float64) bool {
	switch next, o := s.playhead.Now()+turns, s.outline; {
	case next < 0:
		s.pauseAt(replay.Start())
	case next <= o.End+turnEnd || turns < 0:
		return s.check(s.playhead.Seek(next))
	case o.CaughtUp && s.Growing():
		s.motion = followingEnd
		return true
	case o.Last >= s.Rec.Last():
		s.pauseAt(s.end())
	default:
		return true // The outline is on its way.
	}
	return false
}

// followEnd shows the end of a growing recording. While no step arrives, it lets animations
// finish.
func (s *Session) followEnd(now time.Time, elapsed time.Duration) bool {
	o, at := s.outline, s.playhead.Now()
	switch {
	case !s.Growing():
		// A lost connection's last lines may be on their way, and it may come back.
		if s.check(s.playhead.Go(s.end())) && s.Link == nil {
			s.motion = paused
		}
		return false
	case !o.CaughtUp || o.Last < 0:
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
func (s *Session) Moving() bool {
	return s.motion != paused && (s.motion != followingEnd || s.Growing())
}

// Reversing reports whether it is playing backwards.
func (s *Session) Reversing() bool { return s.motion == backwards }

// Live reports whether the picture follows the end of a growing recording.
func (s *Session) Live() bool { return s.motion == followingEnd && s.Growing() }

// Growing reports whether the recording may still get more steps.
func (s *Session) Growing() bool {
	return s.Rec.End() == nil && !s.outline.Done && (s.Link == nil || s.Link.Err() == nil)
}

func (s *Session) move(m motion) {
	s.motion, s.ticked, s.notice, s.awaited, s.opening, s.stepping.by = m, time.Time{}, "", nil, false, 0
}

// AtPresent reports whether the picture keeps to the end of the recording, even if that has stopped growing.
func (s *Session) AtPresent() bool { return s.motion == followingEnd }

// ServerPaused reports whether the recording says that the game's clock stands still at the step shown.
func (s *Session) ServerPaused() bool {
	status := s.Cursor().Machine().Status()
	return s.Rec.Header().Resolution > 0 && !s.Rec.Header().Capture && status.Rate == 0 && !status.Over
}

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
	if s.atEnd() && (!s.Growing() || s.outline.Over) {
		s.pauseAt(replay.Start())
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

// GoLive goes to the end, and follows it if the recording is growing.
func (s *Session) GoLive() {
	s.rememberVisit()
	s.goLive()
}

func (s *Session) goLive() {
	if s.pauseAt(s.end()); s.Growing() || s.Spectating() {
		s.failure = nil
		s.move(followingEnd)
	}
}

// Go jumps to a moment, and pauses there. [Session.Back] returns.
func (s *Session) Go(m replay.Moment) {
	s.rememberVisit()
	s.pauseAt(m)
}

func (s *Session) pauseAt(m replay.Moment) {
	s.move(paused)
	s.check(s.playhead.Go(m))
}

// GoTo pauses on a moment as the user typed it.
func (s *Session) GoTo(text string) error {
	m, err := replay.ParseMoment(text)
	if err != nil {
		return err
	}
	s.rememberVisit()
	s.move(paused)
	return s.playhead.Go(m)
}

// StepBy pauses one step forward or back.
func (s *Session) StepBy(forward bool) {
	s.move(paused)
	_, err := s.playhead.Step(forward)
	s.check(err)
}

// TurnBy pauses at the end of the turn that lies that many forward or back.
func (s *Session) TurnBy(turns int) {
	target := math.Floor(s.Now()) + float64(turns)
	if target < 0 {
		s.pauseAt(replay.Start())
	} else if s.check(s.playhead.Seek(target + turnEnd)) {
		s.Pause()
	}
}

// Scrub shows a moment while the user drags the timeline.
func (s *Session) Scrub(moment float64) {
	if !s.scrubbing {
		s.rememberVisit()
	}
	s.scrubbing, s.notice, s.awaited, s.opening = true, "", nil, false
	if s.motion == followingEnd {
		s.motion = paused
	}
	s.check(s.playhead.Seek(board.Clamp(moment, 0, s.End()+turnEnd)))
}

// Drop ends a drag of the timeline. At the end of a growing recording, the session goes live.
func (s *Session) Drop() {
	switch s.scrubbing = false; {
	case s.playhead.Now() >= s.outline.End && s.Growing():
		s.goLive()
	case s.motion == paused:
		s.check(s.playhead.Freeze())
	}
}

// Faster doubles the speed that many times, or halves it, within 0.25x and 64x.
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

// CanSetServerSpeed reports whether the server's own speed can be set.
func (s *Session) CanSetServerSpeed() bool {
	_, ok := s.Board().(board.ServerController)
	return ok && s.Link != nil && s.Link.Err() == nil
}

// ServerSpeed returns the speed that the server reported, in turns per second, or 0.
func (s *Session) ServerSpeed() int { return int(s.playhead.Played()) }

// SpeedWarning says what harm a change of the server's speed can do, or is "".
func (s *Session) SpeedWarning() string {
	if warner, ok := s.Board().(narrate.SpeedWarner); ok {
		return warner.SpeedWarning()
	}
	return ""
}

// SetServerSpeed asks the server to run at that many turns a second.
func (s *Session) SetServerSpeed(turns int) error {
	controller, ok := s.Board().(board.ServerController)
	switch {
	case !ok || !s.CanSetServerSpeed():
		return fmt.Errorf("%s is not a live server whose speed can be set", s.Name)
	case turns < 1:
		return fmt.Errorf("the speed must be a whole number of %ss a second, from 1", s.Unit())
	}
	s.Link.Send(controller.SetSpeed(turns))
	return nil
}
