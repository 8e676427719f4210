package viewer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/replay"
)

// A Session is one source that is open in the window. Only one goroutine may use it. Slow work
// runs in the background, and calls [SessionOptions.Wake] when it is done.
type Session struct {
	*Source

	Theme  *board.Theme
	Viewer game.Player
	// Projector is set while the tournament view is shown.
	Projector bool
	Filter    Filter
	// Cause, unless it is the zero value, limits the list to failures with that cause.
	Cause Cause
	// Comparing highlights changed values, which costs a comparison at each step.
	Comparing bool
	// ShowConversation shows a selected player's conversation instead of its state, and
	// AllCauses every cause of failure instead of the worst few.
	ShowConversation, AllCauses bool

	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup
	wake    func()
	store   Store
	notice  string

	room     string
	playhead *Playhead
	indexer  *indexer
	outline  *Outline
	work     *work

	motion    motion
	speed     int       // An index into speeds.
	ticked    time.Time // Zero if the last tick was not part of this motion.
	grew      time.Time // When the outline last reached a later moment.
	scrubbing bool

	camera    board.Camera
	lens      board.Lens
	size      board.Point // Of the last picture.
	renderer  board.Renderer
	selected  string
	following bool
	reveal    string // A path to bring into view in the next picture.
	blamed    string // The path whose last change was found last.
	failure   *Failure
	awaited   func(*Failure) // What to do with a failure of the first step shown, once it is found.
	pins      []Pinned
	bookmarks []Bookmark

	opening      bool // The end is to be shown once it is known, unless the user moves first,
	openingCause bool // and from there the cause of the worst failure.
	visits       []visit
	clue         inspect.Clue // The finding or the command that the user went to last.
	stepping     commandStep
	folds        map[string]bool
	withParent   bool
	director     director
	savedUpTo    int64 // The last step that was saved, or -1.
}

// work holds the background queries of one room. Each has its own cursor.
type work struct {
	events, talk, commands log
	call                   caller
	diff                   differ
	blame                  blamer
}

// SessionOptions say how a session starts.
type SessionOptions struct {
	At string // A moment; "" is the result of a finished game, and the live end of another.
	// Cause jumps from the failure at that moment to its cause. Without At, it takes the worst failure.
	Cause bool
	Room  string
	Theme *board.Theme
	Store Store
	// Wake is called, on any goroutine, when there are new results for Tick to show.
	Wake func()
}

// NewSession starts to show a source. The session closes the source, even after an error.
func NewSession(src *Source, o SessionOptions) (*Session, error) {
	s := &Session{Source: src, Theme: o.Theme, Viewer: game.Nobody, Filter: Filter{Notable: true}, wake: o.Wake, store: o.Store, speed: normalSpeed}
	s.folds, s.savedUpTo = map[string]bool{}, -1
	s.bookmarks = o.Store.Load().Bookmarks[src.identity()]
	at := replay.Start()
	err := s.enter(o.Room)
	if err == nil && o.At != "" {
		at, err = replay.ParseMoment(o.At)
	}
	if err == nil {
		err = s.playhead.Go(at)
	}
	if err == nil && o.Room != "" {
		err = checkRoom(src.Rec, o.Room)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	if o.At != "" {
		s.awaited = func(f *Failure) { s.ShowClue(f, f.Step) }
	}
	if o.Cause && o.At != "" {
		s.awaited = s.Inspect
	}
	if o.At == "" && src.alive() {
		s.motion = followingEnd
	}
	s.opening, s.openingCause = o.At == "" && s.motion == paused, o.Cause
	if damage := append(src.Rec.Damage(), src.Rec.Warnings()...); len(damage) > 0 {
		s.notice = damage[0]
	}
	return s, nil
}

// checkRoom refuses a room that a finished recording does not have.
func checkRoom(rec *replay.Recording, room string) error {
	c := rec.Cursor()
	if _, ok := c.Machine().(game.House); !ok {
		return fmt.Errorf("%s has no rooms", rec.Header().Game)
	}
	if err := c.Go(replay.End()); err != nil || rec.End() == nil {
		return err
	}
	house, _ := c.Machine().(game.House)
	if slices.Contains(house.Rooms(), room) {
		return nil
	}
	return fmt.Errorf("there is no room %q: the rooms are %q", room, house.Rooms())
}

// enter resets the session to show a room.
func (s *Session) enter(room string) error {
	s.Rec.Focus(room)
	r, err := NewPlayhead(s.Rec, room)
	if err != nil {
		return err
	}
	s.leave()
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.room, s.playhead, s.indexer = room, r, startIndexer(s.Source, room, s.wake)
	s.outline, s.work = s.indexer.published.Load(), &work{}
	s.work.events.cursor, s.work.talk.cursor = s.Rec.Cursor(), s.Rec.Cursor()
	s.work.commands.cursor, s.work.call.cursor = s.Rec.Cursor(), s.Rec.Cursor()
	s.work.diff.cursor, s.work.blame.cursor = s.Rec.Cursor(), s.Rec.Cursor()
	s.work.diff.board = BoardOf(s.Rec.Game())
	r.Hint = func(moment float64) (int64, bool) { return s.outline.hint(moment) }
	return nil
}

func (s *Session) leave() {
	if s.indexer != nil {
		s.cancel()
		s.indexer.close()
		s.workers.Wait()
		if parent := s.work.diff.parent; parent != nil {
			_ = parent.Recording().Close() // It was only read.
		}
	}
}

// Close stops the session's work and closes its source.
func (s *Session) Close() error {
	s.leave()
	return s.Source.Close()
}

// Room returns the room shown, in a game that has rooms.
func (s *Session) Room() string {
	if s.room == "" && len(s.outline.Rooms) > 0 {
		return s.outline.Rooms[0]
	}
	return s.room
}

// SetRoom shows another room, at the same step.
func (s *Session) SetRoom(room string) {
	if step := s.Step(); room != s.Room() && s.check(s.enter(room)) {
		s.selected, s.failure, s.camera, s.visits, s.Filter.Team = "", nil, board.Camera{}, nil, ""
		s.check(s.playhead.Go(replay.AtStep(step)))
	}
}

// Outline returns what is known of the whole recording, as of the last tick.
func (s *Session) Outline() *Outline { return s.outline }

// Board returns the game's board.
func (s *Session) Board() board.Board { return s.playhead.Board() }

// Cursor returns the cursor on the step shown, to be read and not moved.
func (s *Session) Cursor() *replay.Cursor { return s.playhead.Cursor() }

// Step returns the number of the step shown.
func (s *Session) Step() int64 { return s.playhead.Cursor().At() }

// Now returns the moment shown, which is never beyond the last step's.
func (s *Session) Now() float64 {
	if s.outline.Over && s.Moving() {
		return min(s.playhead.Now(), s.outline.End)
	}
	if s.playhead.AtEnd() {
		return min(s.playhead.Now(), Moment(s.Cursor()))
	}
	return s.playhead.Now()
}

// End returns the last moment known.
func (s *Session) End() float64 { return max(s.outline.End, s.Now()) }

// atEnd reports whether the last step so far is shown, or the game shown is decided.
func (s *Session) atEnd() bool {
	return s.playhead.AtEnd() || s.outline.Over && s.Step() >= s.outline.EndStep
}

// end returns the moment of the result, or else the last one.
func (s *Session) end() replay.Moment {
	if s.outline.Over {
		return replay.AtStep(s.outline.EndStep)
	}
	return replay.End()
}

// Unit returns what one unit of the timeline is called.
func (s *Session) Unit() string {
	if s.Rec.Header().Untimed {
		return "step"
	}
	return s.Rec.Game().Info().Turn
}

// Notice returns what the user should be told of the last command, or "".
func (s *Session) Notice() string { return s.notice }

// Notify shows a notice until the next move.
func (s *Session) Notify(text string) { s.notice = text }

// Unsaved reports whether closing the session would lose a game that somebody played in.
func (s *Session) Unsaved() bool {
	return s.Link != nil && !s.Recorded && s.outline.EndStep > s.savedUpTo && s.HasPlayers()
}

// HasPlayers reports whether anybody has played in the game.
func (s *Session) HasPlayers() bool { return len(s.outline.Lanes)+len(s.outline.playerTeams) > 0 }

// Saved shows a notice that the steps up to last were saved, and adds the file to the recent ones.
func (s *Session) Saved(path string, last int64) {
	s.notice, s.savedUpTo = "Saved as "+path, last
	_ = s.store.Update(func(p *Prefs) { p.Opened(path) }) // The notice already shows the path.
}

// Dismiss forgets the notice and the failure being looked at, or else the selection.
func (s *Session) Dismiss() {
	if s.notice == "" && s.failure == nil && s.Finding() == "" {
		s.selected, s.following = "", false
	}
	s.notice, s.failure, s.clue = "", nil, inspect.Clue{}
}

// check pauses and shows a notice if err is not nil. It reports whether err is nil.
func (s *Session) check(err error) bool {
	if err != nil {
		s.notice, s.motion = err.Error(), paused
	}
	return err == nil
}
