package viewer

import (
	"regexp"
	"strconv"

	"example.com/rewind/board"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/replay"
)

const maxJumps = 100

// A visit is what the user was looking at before a jump.
type visit struct {
	step     int64
	now      float64
	live     bool
	selected string
	failure  *Failure
	clue     inspect.Clue
	camera   board.Camera
}

// rememberVisit is called before a jump.
func (s *Session) rememberVisit() {
	v := visit{s.Step(), s.Now(), s.Live(), s.selected, s.failure, s.clue, s.camera}
	if n := len(s.visits); n == 0 || s.visits[n-1] != v {
		s.visits = append(s.visits[max(0, n+1-maxJumps):], v)
	}
}

// CanGoBack reports whether there is a jump to return from.
func (s *Session) CanGoBack() bool { return len(s.visits) > 0 }

// Back returns to the moment, the selection and the camera from before the last jump.
func (s *Session) Back() {
	if !s.CanGoBack() {
		s.notice = "There is no jump to go back from."
		return
	}
	v := s.visits[len(s.visits)-1]
	s.visits = s.visits[:len(s.visits)-1]
	if v.live {
		s.goLive()
	} else if s.pauseAt(replay.AtStep(v.step)); v.now >= s.Now()+1 && s.check(s.playhead.Seek(v.now)) {
		s.Pause() // Nothing happened in that turn.
	}
	s.selected, s.failure, s.clue, s.camera, s.reveal = v.selected, v.failure, v.clue, v.camera, ""
}

var playerInText = regexp.MustCompile(`#(\d{1,9})\b`)

// ShowFinding goes to a clue of the diagnosis, and selects the first player that it names, or
// else the first of the players given.
func (s *Session) ShowFinding(clue inspect.Clue, players []game.Player) {
	s.Go(replay.AtStep(clue.Step))
	s.failure, s.clue = nil, clue
	if named := playerInText.FindStringSubmatch(clue.Text); named != nil {
		n, _ := strconv.Atoi(named[1]) // It has at most nine digits.
		players = []game.Player{game.Player(n)}
	}
	if len(players) > 0 {
		s.Select(board.PlayerPath(s.Board(), players[0]))
	}
}

// Finding returns the text of the clue that was chosen last, while its step is shown; else "".
func (s *Session) Finding() string {
	if s.clue.Step != s.Step() {
		return ""
	}
	return s.clue.Text
}

// IsOpen reports whether a part of a list is unfolded. The key names the part.
func (s *Session) IsOpen(key string, byDefault bool) bool {
	if open, chosen := s.folds[key]; chosen {
		return open
	}
	return byDefault
}

// SetOpen unfolds or folds a part of a list.
func (s *Session) SetOpen(key string, open bool) { s.folds[key] = open }
