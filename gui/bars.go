package gui

import (
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"example.com/rewind/game"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/viewer"
	"example.com/rewind/replay"
)

// bars are the rows of buttons above the board and above the timeline.
type bars struct {
	sv             *sessionView
	top, transport *fyne.Container

	play, reverse, speed, live, follow, back *button
	odd, room, viewer, controller, reconnect *button
}

// A button says what it does, beside the clock, while the pointer is on it.
type button struct {
	widget.Button

	sv   *sessionView
	hint string
}

func (b *bars) button(label string, icon fyne.Resource, hint string, do func()) *button {
	return newButton(b.sv, label, icon, hint, do)
}

func newButton(sv *sessionView, label string, icon fyne.Resource, hint string, do func()) *button {
	made := &button{sv: sv, hint: hint}
	made.Text, made.Icon, made.OnTapped, made.Importance = label, icon, sv.w.act(do), widget.LowImportance
	made.ExtendBaseWidget(made)
	return made
}

// MouseIn implements [desktop.Hoverable].
func (b *button) MouseIn(e *desktop.MouseEvent) {
	b.Button.MouseIn(e)
	b.sv.hint = b.hint
	b.sv.clock.Refresh()
}

// MouseOut implements [desktop.Hoverable].
func (b *button) MouseOut() {
	b.Button.MouseOut()
	b.sv.hint = ""
	b.sv.clock.Refresh()
}

// set changes a button, and reports whether that may change its size. It does nothing if nothing changes.
func (b *button) set(shown bool, label string, icon fyne.Resource, importance widget.Importance) bool {
	resized := shown != b.Visible() || shown && label != b.Text
	if resized || shown && (icon != b.Icon || importance != b.Importance) {
		if !shown && b.sv.hint == b.hint { // The pointer will never be seen to leave it.
			b.sv.hint = ""
			b.sv.clock.Refresh()
		}
		b.Hidden, b.Text, b.Icon, b.Importance = !shown, label, icon, importance
		b.Refresh()
	}
	return resized
}

func newBars(sv *sessionView) *bars {
	b := &bars{sv: sv}
	b.makeTop(sv.w, sv.s)
	b.makeTransport(sv.w, sv.s)
	return b
}

func (b *bars) makeTop(w *window, s *viewer.Session) {
	b.odd = b.button("", nil, "Lines from the server that were unknown or malformed", w.showBadLines)
	b.room = b.button("", nil, "Choose the room to look at", b.chooseRoom)
	b.viewer = b.button("", nil, "Show only what one player knows (V)", b.chooseViewer)
	b.controller = b.button("", nil, "Set the server's speed (S)", w.askServerSpeed)
	b.reconnect = b.button("", nil, "Join the server again", w.reconnect)
	save := b.button("Save", theme.DocumentSaveIcon(), "Save what was watched as a recording (Ctrl+S)", func() { w.askSave(func() {}) })
	save.Hidden = s.Link == nil
	buttons := container.NewHBox(b.odd, b.room, b.viewer, b.controller, b.reconnect, save,
		b.button("Share", theme.MailSendIcon(), "Save this moment as a page or a picture (Ctrl+E)", w.askShare),
		b.button("", theme.ViewFullScreenIcon(), "The tournament view, for a projector (F5)", w.toggleProjector),
		b.button("", theme.FolderOpenIcon(), "Open a recording (Ctrl+O)", w.askFile),
		b.button("", theme.ComputerIcon(), "Watch or join a server (Ctrl+K)", w.askServer),
		b.button("", theme.HomeIcon(), "Back to the start screen (Ctrl+W)", w.askStart),
		b.button("", theme.ColorPaletteIcon(), "Light or dark (T)", w.toggleTheme),
		b.button("", theme.HelpIcon(), "The keys, and what the symbols mean (?)", w.showHelp))
	b.top = container.NewBorder(nil, nil, nil, container.New(layout.NewCustomPaddedLayout(4, 4, 0, 8), buttons), b.sv.title)
}

func (b *bars) makeTransport(w *window, s *viewer.Session) {
	b.reverse = b.button("", reverseIcon, "Play backwards (R)", s.Reverse)
	b.play = b.button("", playIcon, "Play or pause (Space)", s.Toggle)
	b.speed = b.button("", nil, "Playback speed (Up, Down)", b.chooseSpeed)
	b.live = b.button("", nil, "Follow the game as it is played (L)", s.GoLive)
	b.follow = b.button("Follow", nil, "Keep the selection in the middle (F)", s.ToggleFollow)
	left := container.NewHBox(
		b.button("", startIcon, "To the start (Home)", func() { s.Go(replay.Start()) }),
		b.button("", turnBackIcon, "One "+s.Unit()+" back (Shift+Left)", func() { s.TurnBy(-1) }),
		b.button("", stepBackIcon, "One step back (Left)", func() { s.StepBy(false) }),
		b.reverse, b.play,
		b.button("", stepIcon, "One step forward (Right)", func() { s.StepBy(true) }),
		b.button("", turnIcon, "One "+s.Unit()+" forward (Shift+Right)", func() { s.TurnBy(1) }),
		b.button("", endIcon, "To the end (End)", s.GoLive),
		b.speed, b.live)
	b.back = b.button("", theme.ContentUndoIcon(), "Back from the last jump (Backspace)", s.Back)
	right := container.NewHBox(b.back,
		b.button("", lastFailureIcon, "Previous failure (P)", func() { s.NextFailure(false) }),
		b.button("", nextFailureIcon, "Next failure (N)", func() { s.NextFailure(true) }),
		b.button("", bookmarkIcon, "Bookmark this step (B)", s.ToggleBookmark),
		b.button("Go to", nil, "Go to a moment (G)", w.askMoment))
	camera := container.NewHBox(
		widget.NewSeparator(),
		b.button("", theme.ZoomOutIcon(), "Zoom out (-)", func() { s.ZoomCentered(1 / keyZoom) }),
		b.button("", theme.ZoomInIcon(), "Zoom in (+)", func() { s.ZoomCentered(keyZoom) }),
		b.button("Fit", nil, "Show the whole board (0)", s.Fit),
		b.follow)
	b.transport = container.New(layout.NewCustomPaddedLayout(5, 0, 10, 10), container.New(row{}, left, b.sv.clock, right, camera))
}

func importance(high bool) widget.Importance {
	if high {
		return widget.HighImportance
	}
	return widget.LowImportance
}

// refresh makes the buttons agree with the session.
func (b *bars) refresh() {
	s, menu := b.sv.s, theme.MenuDropDownIcon()
	play, reverse := playIcon, reverseIcon
	if s.Reversing() {
		reverse = pauseIcon
	} else if s.Moving() {
		play = pauseIcon
	}
	b.play.set(true, "", play, widget.HighImportance)
	b.reverse.set(true, "", reverse, importance(s.Reversing()))
	b.follow.set(true, "Follow", nil, importance(s.Following()))
	if s.CanGoBack() == b.back.Disabled() {
		if b.back.Enable(); !s.CanGoBack() {
			b.back.Disable()
		}
	}
	if speed, live := b.speed.set(!s.Live(), speedText(s.Speed()), nil, widget.MediumImportance),
		b.live.set(s.Growing() && !s.Live(), "Back to live", nil, widget.SuccessImportance); speed || live {
		b.transport.Refresh()
	}
	viewer, viewers := "everything", s.Viewers()
	for _, v := range viewers {
		if v.Player == s.Viewer {
			viewer = safetext.Clip(v.Name, 16)
		}
	}
	resized, rejoin := false, ""
	if b.sv.next.found() {
		rejoin = "Watch the next game"
	} else if s.Controls != nil && s.Link.Err() != nil && s.Release == nil {
		rejoin = "Reconnect"
	}
	for _, changed := range []bool{
		b.odd.set(s.Outline().BadLineCount > 0, report.Count(s.Outline().BadLineCount, "odd line"), nil, widget.WarningImportance),
		b.room.set(len(s.Outline().Rooms) > 1, "Room: "+safetext.Clip(s.Room(), 16), menu, widget.MediumImportance),
		b.viewer.set(len(viewers) > 0, "View: "+viewer, menu, widget.MediumImportance),
		b.controller.set(s.CanSetServerSpeed(), fmt.Sprintf("Server: %d/s", s.ServerSpeed()), nil, widget.MediumImportance),
		b.reconnect.set(rejoin != "", rejoin, theme.ViewRefreshIcon(), widget.HighImportance),
	} {
		resized = resized || changed
	}
	if resized {
		b.top.Refresh()
	}
}

func (b *bars) item(label string, checked bool, do func()) *fyne.MenuItem {
	return &fyne.MenuItem{Label: label, Checked: checked, Action: b.sv.w.act(do)}
}

func (b *bars) popUp(under *button, items []*fyne.MenuItem) {
	widget.ShowPopUpMenuAtRelativePosition(fyne.NewMenu("", items...), b.sv.w.win.Canvas(), fyne.NewPos(0, under.Size().Height), under)
}

func (b *bars) chooseSpeed() {
	var items []*fyne.MenuItem
	for _, speed := range viewer.Speeds() {
		items = append(items, b.item(speedText(speed), speed == b.sv.s.Speed(), func() { b.sv.s.SetSpeed(speed) }))
	}
	b.popUp(b.speed, items)
}

func (b *bars) chooseRoom() {
	var items []*fyne.MenuItem
	for _, room := range b.sv.s.Outline().Rooms {
		items = append(items, b.item(safetext.Clip(room, 60), room == b.sv.s.Room(), func() { b.sv.s.SetRoom(room) }))
	}
	b.popUp(b.room, items)
}

func (b *bars) chooseViewer() {
	s := b.sv.s
	items := []*fyne.MenuItem{b.item("Everything", s.Viewer == game.Nobody, func() { s.Viewer = game.Nobody })}
	for _, v := range s.Viewers() {
		items = append(items, b.item(safetext.Clip(v.Name, 60), s.Viewer == v.Player, func() { s.Viewer = v.Player }))
	}
	b.popUp(b.viewer, items)
}
