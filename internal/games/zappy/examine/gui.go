package examine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/cast"
	"example.com/rewind/internal/course"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/report"
	"example.com/rewind/replay"
)

const (
	guiHandshake = "viewer-handshake"
	guiRequests  = "viewer-requests"
	guiStaysUp   = "viewer-stays-up"
	guiKeepsUp   = "viewer-keeps-up"
	guiExit      = "viewer-exit"

	// gameUnits is the length of the game that a GUI is shown. It has eggs, broadcasts and rituals.
	gameUnits = 900
	// guiSpeed is the f at which it is shown.
	guiSpeed = 200
	// bigSide is the largest side of a map that the reference server accepts.
	bigSide = 42
)

// hardships are the showings after the plain one. The GUI must only stay alive and connected.
var hardships = []struct {
	name, text string
	options    cast.Options
}{
	{"split", "The GUI goes on when lines arrive in pieces.", cast.Options{Split: true}},
	{"bunched", "The GUI goes on when many lines arrive at once.", cast.Options{Bunch: true}},
	{"unknown", "The GUI goes on after a line of a kind that it does not know.", cast.Options{Unknown: true}},
	{"big-map", "The GUI goes on with a map of 42 by 42 tiles.", cast.Options{Side: bigSide}},
}

func guiSheet() sheet {
	s := sheet{
		must(guiHandshake, "The GUI sends GRAPHIC, as a line of its own."),
		must(guiRequests, "The GUI sends only the protocol's requests, with the right parameters."),
		must(guiStaysUp, "The GUI stays alive and connected through a game."),
		must(guiKeepsUp, "The GUI reads the server's lines about as fast as they come."),
		must(guiExit, "When the server goes away, the GUI ends or goes on, but it is not killed by a signal."),
	}
	for _, h := range hardships {
		s = append(s, must("viewer-"+h.name, h.text))
	}
	return s
}

// GUI returns the part of a course that tests the GUI. The argument is Zappy's game.
func GUI(zappy game.Game) course.Part {
	var hard []string
	for _, h := range hardships {
		hard = append(hard, "viewer-"+h.name)
	}
	return course.Part{
		Name: "gui", Title: "GUI", Build: "make zappy_gui", Command: "./zappy_gui -p {port} -h {host}", Alone: true,
		Groups: []course.Group{
			{Name: "viewer-protocol", Points: 6, Rules: []string{guiHandshake, guiRequests}},
			{Name: "viewer-basics", Points: 8, Rules: []string{guiStaysUp, guiKeepsUp, guiExit}},
			{Name: "viewer-hard-lines", Points: 6, Rules: hard},
		},
		Rules: func(int) ([]inspect.Rule, error) { return guiSheet().judgement().Rules, nil },
		Examine: func(ctx context.Context, p course.Program) (report.Part, error) {
			return (&guiExam{Program: p, zappy: zappy, sheet: guiSheet()}).run(ctx)
		},
	}
}

// A guiExam shows one game to a student's GUI, several times.
type guiExam struct {
	course.Program
	sheet
	zappy    game.Game
	game     *replay.Recording
	place    *course.Place
	screen   *screen
	pictures []report.PicturePair
}

func (e *guiExam) run(ctx context.Context) (part report.Part, err error) {
	if e.game, err = e.recordGame(ctx); err != nil {
		return part, err
	}
	defer e.game.Close()
	if e.place, err = e.Open(ctx); err != nil {
		return part, err
	}
	defer e.place.Close()
	if e.screen, err = openScreen(ctx, e.place); err != nil {
		return part, err
	}
	defer e.screen.Stop(drawTime)
	blocker, err := e.judgePlain(ctx)
	for _, h := range hardships {
		if id := "viewer-" + h.name; blocker != "" {
			e.excuse(id, "The GUI does not get through a plain game.", blocker)
		} else if err == nil {
			err = e.judgeHardship(ctx, id, h.name, h.options)
		}
	}
	part.Judgement, part.Pictures, part.CommandLine = e.judgement(), e.pictures, strings.Join(e.Command, " ")
	return part, err
}

// recordGame has our bots play the game that the GUI is shown. It is the same for every student.
func (e *guiExam) recordGame(ctx context.Context) (*replay.Recording, error) {
	m := course.Match{
		Game: e.zappy, Flags: strings.Fields("-x 12 -y 10 -c 6"), Teams: []course.Team{{Name: "red"}, {Name: "blue", Style: "solo"}},
		Seed: 1, Limit: gameUnits, Longest: longestGame, Path: filepath.Join(e.Dir, "gui-game.rwd"),
	}
	if _, err := e.Tools.Play(ctx, m); err != nil {
		return nil, err
	}
	return open(e.zappy, m.Path)
}

func (e *guiExam) cannotStart(why error, output []string) error {
	failure := grade.StartError{Err: why, CommandLine: strings.Join(e.Command, " "), Output: output}
	if len(output) > 0 {
		failure.FirstError = output[len(output)-1]
	}
	return failure
}

// judgePlain shows the game with no hardship. It returns the rule that keeps the GUI from getting through it, or "".
func (e *guiExam) judgePlain(ctx context.Context) (blocker string, err error) {
	opts := cast.Options{Frequency: guiSpeed, Pauses: []int64{e.game.Last() / 3}}
	var shotErr error
	shoot := func(step int64) { shotErr = errors.Join(shotErr, e.takePictures(ctx, step)) }
	s, err := e.show(ctx, "plain", opts, shoot)
	if err == nil && s.connected && (!s.complete || s.killed() || s.unread > 0) { // A fault must show twice.
		e.pictures = nil
		s, err = e.show(ctx, "plain", opts, shoot)
	}
	switch {
	case err != nil || shotErr != nil:
		return "", errors.Join(err, shotErr)
	case !s.connected && s.exit.Stopped:
		return "", e.cannotStart(fmt.Errorf("it did not connect within %v; it may be waiting for a click", startTime), s.output)
	case !s.connected:
		return "", e.cannotStart(fmt.Errorf("it ended with %v before it connected; it may need something that this machine lacks", s.exit), s.output)
	case !s.complete && !s.exit.Stopped && slices.ContainsFunc(s.output, machineLacks.MatchString):
		return "", e.cannotStart(fmt.Errorf("it ended with %v, and seems to need something that this machine lacks", s.exit), s.output)
	}
	if err := e.judgeWire(ctx, s); err != nil {
		return "", err
	}
	if !s.greeted {
		blocker = guiHandshake
	} else if e.judge(guiStaysUp, s.breakdown()...); !s.complete {
		blocker = guiStaysUp
	} else {
		e.judgeEnd(s)
		return "", nil
	}
	for _, id := range []string{guiRequests, guiStaysUp, guiKeepsUp, guiExit} {
		e.excuse(id, "The GUI does not get through a plain game.", blocker)
	}
	return blocker, nil
}

// judgeWire judges what the GUI has sent.
func (e *guiExam) judgeWire(ctx context.Context, s showing) error {
	rec, err := open(e.zappy, filepath.Join(e.Dir, s.file))
	if err != nil {
		return err
	}
	defer rec.Close()
	clients, err := checkClients(ctx, rec, s.file, e.Subject)
	if err != nil {
		return err
	}
	// It need not wait for WELCOME, since Epitech's own GUI does not.
	if s.greeted {
		e.judge(guiHandshake)
	} else {
		e.judge(guiHandshake, s.finding("the GUI connects, but does not send GRAPHIC and a newline"))
	}
	e.judge(guiRequests, clients.rule("client-request").Findings...)
	return nil
}

func (e *guiExam) judgeEnd(s showing) {
	switch {
	case s.unread < 0:
		e.excuse(guiKeepsUp, "This system does not tell how much a program has read.", "")
	case s.unread == 0:
		e.judge(guiKeepsUp)
	case s.busy:
		e.excuse(guiKeepsUp, "The GUI fell behind, but it was busy drawing, and this machine has no graphics card.", "")
	default:
		e.judge(guiKeepsUp, s.finding(fmt.Sprintf("%v after the last line, the GUI had not read %d bytes, though it was mostly idle", catchUp, s.unread)))
	}
	if s.killed() {
		e.judge(guiExit, s.finding("after the server went away, the GUI ended with "+s.exit.String()))
	} else {
		e.judge(guiExit)
	}
}

func (e *guiExam) judgeHardship(ctx context.Context, id, name string, opts cast.Options) error {
	opts.Frequency = 2 * guiSpeed
	var s showing
	for try := 0; try < 2 && !s.complete; try++ { // A fault must show twice.
		var err error
		if s, err = e.show(ctx, name, opts, nil); err != nil {
			return err
		}
	}
	if !s.connected || !s.complete && s.exit.Stopped && s.busy {
		e.excuse(id, "The GUI was too slow on this machine to get through the game.", "")
	} else {
		e.judge(id, s.breakdown()...)
	}
	return nil
}

// takePictures saves the student's screen, and our own picture of the same step.
func (e *guiExam) takePictures(ctx context.Context, step int64) error {
	c := e.game.Cursor()
	if err := c.SeekStep(step); err != nil {
		return err
	}
	stem := fmt.Sprint("gui-", c.Turn())
	pair := report.PicturePair{Caption: fmt.Sprint("At time ", c.Turn()), Ours: stem + "-ours.png"}
	var ours, theirs bytes.Buffer
	if err := e.Tools.Picture(&ours, e.game, step); err != nil {
		return err
	}
	e.screen.tidy(ctx)
	// A screen that cannot be read leaves the grader with our picture alone.
	if shot, err := e.screen.shoot(ctx); err == nil && png.Encode(&theirs, shot) == nil {
		pair.Theirs = stem + ".png"
		if err := os.WriteFile(filepath.Join(e.Dir, pair.Theirs), theirs.Bytes(), 0o666); err != nil {
			return err
		}
	}
	e.pictures = append(e.pictures, pair)
	return os.WriteFile(filepath.Join(e.Dir, pair.Ours), ours.Bytes(), 0o666)
}
