package gui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/storage"
	"fyne.io/fyne/v2/widget"

	"example.com/rewind/ai"
	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/gui/internal/launch"
	"example.com/rewind/gui/internal/panels"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/match"
	"example.com/rewind/internal/testkit/zappytest"
)

// serveTeam serves a game in which one bot plays for a team.
func serveTeam(t *testing.T, team, address string) (listening string, stop func()) {
	e := zappytest.Engine(t, "", "-x", "6", "-y", "6", "-n", team, "-c", "1")
	bot, err := ai.New("zappy", ai.Options{Name: team, Style: "solo"})
	must(t, err)
	e.Join(bot)
	return zappytest.Serve(t, e, address)
}

func (u *user) awaitState(want string, teams ...string) {
	u.t.Helper()
	u.await(want, func() bool {
		if u.view == nil {
			return false
		}
		got, _ := panels.State(u.view.s)
		return got == want && u.view.s.HasPlayers() && slices.Equal(u.view.s.Outline().Teams(), teams)
	})
}

func TestTheNextGameIsJoinedAsANewOneAndTheLastIsKept(t *testing.T) {
	address, stop := serveTeam(t, "red", "127.0.0.1:0")
	u := newUser(t, launch.Request{})
	u.tap("Connect")
	u.write(address)
	u.key(fyne.KeyReturn)
	u.awaitState("LIVE", "red")
	u.await("the speed", func() bool { return u.view.bars.controller.Text == "Server: 100/s" })
	u.key(fyne.KeyF5)
	stop()
	u.awaitState("DISCONNECTED", "red")
	paint(u.view.stage)

	_, stop = serveTeam(t, "blue", address)
	if u.awaitState("LIVE", "blue"); !u.view.s.Projector {
		t.Error("the new game is not in the tournament view")
	}
	kept := u.store.Load().Recent[0]

	u.key(fyne.KeyEscape, fyne.KeyHome)
	stop()
	serveTeam(t, "green", address)
	u.await("the offer", func() bool { return u.view.bars.reconnect.Visible() })
	u.awaitState("DISCONNECTED", "blue") // The user is looking at the past.
	u.tap("Watch the next game")
	u.awaitState("LIVE", "green")

	u.open(launch.Request{File: kept})
	u.awaitState("CAPTURE", "red")
}

func TestAnUnsavedGameIsNotLeftWithoutAsking(t *testing.T) {
	address, stop := serveTeam(t, "red", "127.0.0.1:0")
	u := newUser(t, launch.Request{Seat: launch.Seat{Address: address}})
	u.awaitState("LIVE", "red")
	u.askQuit()
	u.tap("Cancel")
	u.tap("Back to the start screen")
	if u.tap("Cancel"); u.view == nil {
		t.Fatal("the game was closed")
	}
	stop()
	u.await("the last line", func() bool { return u.view.s.Link.Err() != nil && u.view.s.Outline().Last == u.view.s.Rec.Last() })

	saved := storage.NewFileURI(filepath.Join(t.TempDir(), "seen.rwd"))
	file, err := storage.Writer(saved)
	must(t, err)
	u.save(u.view.s, file, u.showStart)
	u.await("saving", func() bool { return u.view == nil })
	u.open(launch.Request{File: saved.Path()})
	u.awaitState("CAPTURE", "red")
	if got := u.view.s.Cursor().Machine().State().Child("width").Value(); got != game.Int(6) {
		t.Errorf("its map is %v wide", got)
	}
	if u.tap("Back to the start screen"); u.view != nil {
		t.Error("the window asked about a game that is in a file")
	}
}

func TestATournamentsFolderIsPlayedGameByGame(t *testing.T) {
	g, err := games.Catalog().Find("gamma")
	must(t, err)
	folder := t.TempDir()
	cup, err := match.NewTournament(match.Options{
		Setup: host.Setup{Game: g}, Clock: host.Clock{Kind: host.Lockstep}, Teams: []match.Team{{Name: "ada"}, {Name: "bob", Style: "random"}},
		Games: 1, Limit: 60, Folder: folder,
	}, match.Format{})
	must(t, err)
	must(t, cup.Play(t.Context(), nil, nil))

	u := newUser(t, launch.Request{})
	u.dropped([]fyne.URI{storage.NewFileURI(folder)})
	u.await("the standings", func() bool { return u.tournament != nil })
	var names []string
	for range 2 {
		paint(u.tournament.standings)
		if u.write("n"); u.view == nil || !u.view.s.Projector || !u.view.s.Moving() {
			t.Fatalf("no game is playing; the problem is %q", u.tournament.Problem)
		}
		paint(u.view.stage)
		names = append(names, u.view.s.Name)
		u.write("n")
	}
	if !slices.Equal(names, []string{"game-0001.rwd", "game-0002.rwd"}) || !u.tournament.Finished() || u.win.Content() != u.tournament.standings {
		t.Errorf("it showed %q, and is now before game %d", names, u.tournament.Next+1)
	}
	u.open(launch.Request{File: t.TempDir()})
	if u.await("the error", func() bool { return len(u.errors) > 0 }); !strings.Contains(u.errors[0], "not the folder of a tournament") {
		t.Errorf("the error is %q", u.errors[0])
	}
}

func TestAMomentIsSharedAsAPageAndAsAPicture(t *testing.T) {
	u := newUser(t, launch.Request{File: zappytest.Robbery(t), Cause: true})
	paint(u.view.board)
	share := func() []byte {
		u.view.s.Notify("")
		u.tap("Save")
		u.await("the file", func() bool { return strings.HasPrefix(u.view.s.Notice(), "Saved as ") })
		data, err := os.ReadFile(strings.TrimPrefix(u.view.s.Notice(), "Saved as "))
		must(t, err)
		return data
	}
	if u.tap("Share"); !strings.Contains(string(share()), "#1 (team red) took") {
		t.Error("the page does not tell the failure's story")
	}
	u.tap("Share")
	if find[*widget.RadioGroup](u)[0].SetSelected("A picture"); !strings.HasPrefix(string(share()), "\x89PNG") {
		t.Error("the picture is no PNG")
	}
}

func TestTheCommandsThatRunAnAIAgainAreCopied(t *testing.T) {
	path := zappytest.Robbery(t)
	u := newUser(t, launch.Request{File: path, At: "step:12"})
	u.view.s.Select("players.1")
	u.write("3")
	u.clickRow(u.view.side.lists[selectionTab], "Debug my AI here")
	u.write("python3 'my ai.py' -p {port}")
	u.tap("Copy")
	const program = " -- python3 'my ai.py' -p '{port}'"
	if got := u.app.Clipboard().Content(); got != "rewind feed "+path+" --player 1 --at step:12 --pdb"+program {
		t.Errorf("it copied %s", got)
	}
	u.clickRow(u.view.side.lists[selectionTab], "Branch from here")
	u.tap("Copy")
	if got := u.app.Clipboard().Content(); !strings.HasPrefix(got, "rewind branch "+path+" --at step:12 ") || !strings.HasSuffix(got, "--player 1"+program) {
		t.Errorf("it copied %s", got)
	}
}

func TestTheFileDialogListsNoPipe(t *testing.T) {
	path := zappytest.Robbery(t)
	must(t, syscall.Mkfifo(filepath.Join(filepath.Dir(path), "pipe"), 0o600))
	u := newUser(t, launch.Request{File: path})
	u.askFile()
	var listed []string
	for _, icon := range find[*widget.FileIcon](u) {
		listed = append(listed, icon.URI.Name())
	}
	if !slices.Contains(listed, "robbery.rwd") || slices.Contains(listed, "pipe") {
		t.Errorf("it lists %q", listed)
	}
}
