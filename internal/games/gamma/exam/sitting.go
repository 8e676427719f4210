package exam

import (
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/internal/games/gamma/engine"
)

const (
	boardWidth, boardHeight = 7, 5
	manyAreas               = 30

	up, down, right, left = "\x1b[A", "\x1b[B", "\x1b[C", "\x1b[D"
	ctrlD                 = "\x04"
)

var keyNames = strings.NewReplacer(up, "Up", down, "Down", right, "Right", left, "Left", ctrlD, "Ctrl-D", " ", "Space")

// A sitting is an interactive game of two players. It plays each key on our engine too. The course
// does not say where the cursor starts, nor what it does at an edge. So a sitting finds the cursor
// by a first move, and never goes over an edge.
type sitting struct {
	*terminal

	board   *engine.Board
	cursor  field
	current engine.Player
	typed   []string
}

func newSitting(t *terminal, areas uint32) *sitting {
	return &sitting{terminal: t, board: newBoard(areas), current: 1}
}

func newBoard(areas uint32) *engine.Board {
	board, _ := engine.New(engine.Spec{Width: boardWidth, Height: boardHeight, Players: 2, Areas: areas}, engine.DefaultMaxFields) // It is valid.
	return board
}

func (s *sitting) shows(board *engine.Board) bool { return look{board, 1}.on(s.lines()) }

func (s *sitting) hasEnded() bool {
	select {
	case <-s.program.Done():
		return true
	default:
		return false
	}
}

func (s *sitting) try(t trial) verdict {
	if !s.await(func() bool { return s.shows(s.board) }) {
		if s.hasEnded() {
			return verdict{rule: screenBoard, text: "The program ended instead of showing the board.", expected: "the board", found: s.program.Wait().String()}
		}
		return verdict{cannotTell: true, text: "No grid of dots was found on the screen, so the board cannot be read."}
	}
	if t.run == nil {
		return verdict{}
	}
	if v := s.findCursor(); v != (verdict{}) {
		return v
	}
	return t.run(s)
}

// findCursor makes the first move, and looks where it appears.
func (s *sitting) findCursor() verdict {
	s.send(" ")
	found := func() bool {
		screen := s.lines()
		for i := range uint32(boardWidth * boardHeight) {
			at, board := field{i % boardWidth, i / boardWidth}, newBoard(s.board.Spec().Areas)
			if board.Move(1, at.x, at.y); (look{board, 0}).on(screen) {
				s.board, s.cursor, s.current = board, at, 2
				return true
			}
		}
		return false
	}
	switch {
	case s.await(found):
		return verdict{}
	case s.hasEnded():
		return s.fault(keyMove, "the program has ended, with "+s.program.Wait().String())
	case look{s.board, 0}.on(s.lines()):
		return s.fault(keyMove, "the board is still empty")
	}
	return verdict{cannotTell: true, text: "After the first move, the board cannot be read on the screen. The cursor may hide the field."}
}

func (s *sitting) send(keys ...string) {
	s.typed = append(s.typed, keys...)
	s.press(keys...)
}

func (s *sitting) fault(rule, what string) verdict {
	var names []string
	for _, key := range s.typed {
		names = append(names, keyNames.Replace(key))
	}
	return verdict{rule: rule, text: fmt.Sprintf("After the keys %s, %s.", strings.Join(names, " "), what)}
}

// expect waits until the screen shows our board.
func (s *sitting) expect(rule string) verdict {
	if s.await(func() bool { return s.shows(s.board) }) {
		return verdict{}
	}
	v := s.fault(rule, "the board is wrong")
	if v.expected, v.found = boardText(s.board), "the screen below"; s.hasEnded() {
		v.found = s.program.Wait().String()
	}
	return v
}

func (s *sitting) goTo(to field) {
	for ; s.cursor.x < to.x; s.cursor.x++ {
		s.send(right)
	}
	for ; s.cursor.x > to.x; s.cursor.x-- {
		s.send(left)
	}
	for ; s.cursor.y < to.y; s.cursor.y++ {
		s.send(up)
	}
	for ; s.cursor.y > to.y; s.cursor.y-- {
		s.send(down)
	}
}

// play presses a key on a field, and plays it on our board.
func (s *sitting) play(key string, at field) {
	s.goTo(at)
	s.send(key)
	switch key = strings.ToLower(key); {
	case key == "c":
	case key == " " && s.board.Move(s.current, at.x, at.y) == engine.Legal:
	case key == "g" && s.board.Golden(s.current, at.x, at.y) == engine.Legal:
	default:
		return
	}
	if other := 3 - s.current; s.board.CanMove(other) {
		s.current = other
	}
}

// nearest returns the nearest field on which a move is legal for the current player. There must be one.
func (s *sitting) nearest(check func(engine.Player, uint32, uint32) engine.Verdict) (best field) {
	found := false
	distance := func(f field) uint32 {
		return max(f.x, s.cursor.x) - min(f.x, s.cursor.x) + max(f.y, s.cursor.y) - min(f.y, s.cursor.y)
	}
	for i := range uint32(boardWidth * boardHeight) {
		if f := (field{i % boardWidth, i / boardWidth}); check(s.current, f.x, f.y) == engine.Legal && (!found || distance(f) < distance(best)) {
			best, found = f, true
		}
	}
	return best
}

// move makes a normal move nearby. There must be one.
func (s *sitting) move() {
	s.play(" ", s.nearest(s.board.CheckMove))
}

func (s *sitting) tryArrows() verdict {
	for _, at := range []field{{1, 1}, {4, 1}, {4, 3}, {2, 3}, {2, 1}} {
		if s.board.Owner(at.x, at.y) == 0 {
			s.play(" ", at)
		}
		if v := s.expect(keyArrows); v != (verdict{}) {
			return v
		}
	}
	return verdict{}
}

func (s *sitting) tryPassing() verdict {
	for _, key := range []string{"c", "C"} {
		s.play(key, s.cursor)
		s.move()
	}
	return s.expect(keyPass)
}

func (s *sitting) tryGolden() verdict {
	s.move()
	for _, key := range []string{"g", "G"} {
		s.play(key, s.nearest(s.board.CheckGolden))
		if v := s.expect(keyGolden); v != (verdict{}) {
			return v
		}
	}
	return verdict{}
}

func (s *sitting) tryOtherKeys() verdict {
	for _, key := range []string{"x", "7", "A", "[", " "} {
		s.play(key, s.cursor)
		s.move()
	}
	s.play("g", s.nearest(s.board.CheckMove))
	s.move()
	return s.expect(keyOther)
}

func (s *sitting) tryStatus() verdict {
	s.move()
	if free := s.board.Free(s.current); !s.await(func() bool { return hasNumber(s.lines(), free) }) {
		return s.fault(screenStatus, fmt.Sprintf("player %d can move on %d fields, but that number is not on the screen", s.current, free))
	}
	return verdict{}
}

func (s *sitting) tryQuitting() verdict {
	if s.send(ctrlD); !s.ends() {
		return s.fault(keyQuit, "the program does not end")
	} else if exit := s.program.Wait(); exit.Code != 0 {
		return s.fault(keyQuit, "the program ends with "+exit.String())
	}
	return verdict{}
}

func (s *sitting) tryRestoring() verdict {
	if v := s.tryQuitting(); v != (verdict{}) {
		return v
	}
	s.mu.Lock()
	hidden := s.screen.CursorHidden()
	s.mu.Unlock()
	switch {
	case !s.device.IsCooked():
		return s.fault(terminalRestored, "the program has ended, but the terminal's echo or line mode is still off")
	case hidden:
		return s.fault(terminalRestored, "the program has ended, but the cursor is still hidden")
	}
	return verdict{}
}

func (s *sitting) tryEndScreen() verdict {
	const fields = 6 // No other number of the game is this one.
	for range fields - 1 {
		s.play("c", s.cursor)
		s.move()
	}
	s.send(ctrlD)
	complete := func() bool { return s.shows(s.board) && hasNumber(s.lines(), fields) && hasNumber(s.lines(), 0) }
	if !s.await(complete) && (!s.ends() || !complete()) {
		return s.fault(screenEnd, fmt.Sprintf("the screen lacks the board, or the %d fields of player 1 and the 0 of player 2", fields))
	}
	return verdict{}
}

// trySkipping shuts player 2 into a corner, with its golden move used up. Player 1 then moves twice in a row.
func (s *sitting) trySkipping() verdict {
	start := s.cursor
	corner, beside, above := field{boardWidth - 1, boardHeight - 1}, field{boardWidth - 2, boardHeight - 1}, field{boardWidth - 1, boardHeight - 2}
	if start.x >= boardWidth-2 && start.y >= boardHeight-2 {
		return verdict{cannotTell: true, text: "The cursor starts in the corner that this test needs."}
	}
	var path []field
	for at := start; at != (field{beside.x, above.y}); path = append(path, at) {
		if at.x != beside.x {
			at.x = step(at.x, beside.x)
		} else {
			at.y = step(at.y, above.y)
		}
	}
	for _, at := range slices.Concat(path, []field{{beside.x, above.y}, beside, above, corner}) {
		if s.board.Owner(at.x, at.y) == 0 {
			s.play("c", s.cursor)
			s.play(" ", at)
		}
	}
	s.play("g", corner)
	for range 2 {
		s.move()
	}
	return s.expect(turnOrder)
}

func step(from, to uint32) uint32 {
	if from < to {
		return from + 1
	}
	return from - 1
}

// tryEnding lets player 1 fill the board, and then take player 2's only field.
func (s *sitting) tryEnding() verdict {
	if v := s.trySkipping(); v != (verdict{}) {
		return v
	}
	for range s.board.Spec().Fields() - uint64(s.board.Taken()) {
		s.move()
	}
	if v := s.expect(turnOrder); v != (verdict{}) {
		return v
	}
	s.play("g", field{boardWidth - 1, boardHeight - 1})
	if s.program.Await(s.ctx, screenPatience) {
		return verdict{}
	}
	// A program may wait for one more key, or go on reading lines, after the game.
	if s.await(s.device.IsCooked) {
		return verdict{}
	}
	if s.press("\n"); s.program.Await(s.ctx, screenPatience) {
		return verdict{}
	}
	return s.fault(endNoMoves, "nobody can move, but the game goes on")
}
