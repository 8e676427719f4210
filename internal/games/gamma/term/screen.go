package term

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"charm.land/lipgloss/v2"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/gamma/engine"
	"example.com/rewind/internal/games/gamma/wire"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/spectate"
	"example.com/rewind/internal/term/screen"
)

// statusRows is how many rows lie under the board: the status, a notice and the keys.
const statusRows = 3

// palette gives each of nine players a colour that shows on dark and on light.
var palette = [...]string{"1", "4", "2", "5", "6", "3", "208", "99", "244"}

// A board is the interactive screen.
type board struct {
	wire.Position

	setup  screen.Setup
	plain  bool   // The board is always drawn as batch mode prints it.
	x, y   uint32 // The cursor.
	notice string
	quit   bool
	fits   bool // The last picture had the whole board.
	err    error
}

func (b *board) Start(link game.Link) {
	link.Send([]byte(wire.Join + " " + spectate.Name(b.setup.Name)))
	if b.setup.Remote && b.setup.Recording {
		link.Send([]byte(spectate.Request)) // A capture is read from the stream.
	}
}

func (b *board) Hear(msg []byte, link game.Link) {
	line := b.Position.Hear(msg)
	who := engine.Player(line.Args[0])
	switch {
	case b.Board == nil:
		b.err = fmt.Errorf("the server did not send Gamma's greeting: it says %.60q", msg)
		link.Close()
	case line.Word == wire.Error && b.Me == 0:
		b.err = fmt.Errorf("the server refused: %s", safetext.Clip(line.Rest, 200))
		link.Close()
	case line.Word == wire.Refused:
		_, reason, _ := strings.Cut(line.Rest, "refused: ")
		b.notice = "Refused: " + safetext.Line(reason)
	case line.Word == wire.Moved:
		b.notice = fmt.Sprintf("%s took (%d,%d)", b.title(who), line.Args[1], line.Args[2])
	case line.Word == wire.Took:
		b.notice = fmt.Sprintf("%s took (%d,%d) by a golden move", b.title(who), line.Args[1], line.Args[2])
	case line.Word == wire.Passed:
		b.notice = b.title(who) + " passed"
	case line.Word == wire.Left:
		b.notice = b.title(who) + " left"
	}
}

func (b *board) Err() error { return b.err }
func (b *board) Done() bool { return b.Over || b.quit }

func (b *board) Key(key string, link game.Link) {
	if key == "ctrl+d" {
		b.quit = true
		link.Send([]byte(wire.Quit))
	}
	if b.Board == nil {
		return
	}
	switch spec := b.Board.Spec(); key {
	case "up":
		b.y = min(b.y+1, spec.Height-1)
	case "down":
		b.y = max(b.y, 1) - 1
	case "right":
		b.x = min(b.x+1, spec.Width-1)
	case "left":
		b.x = max(b.x, 1) - 1
	case "space":
		link.Send(fmt.Appendf(nil, "%s %d %d", wire.Move, b.x, b.y))
	case "g", "G":
		link.Send(fmt.Appendf(nil, "%s %d %d", wire.Golden, b.x, b.y))
	case "c", "C":
		link.Send([]byte(wire.Pass))
	}
}

// title names a player. Those who share a keyboard have only their numbers.
func (b *board) title(p engine.Player) string {
	title := fmt.Sprint("Player ", p)
	if name := b.Names[p]; name != "" && (p != b.Me || b.setup.Remote) {
		title += " (" + safetext.Clip(name, spectate.MaxName) + ")"
	}
	return title
}

func (b *board) style(p engine.Player) lipgloss.Style {
	if p == 0 || !b.setup.Color || b.Board.Spec().Players > uint32(len(palette)) {
		return lipgloss.NewStyle()
	}
	return lipgloss.NewStyle().Foreground(lipgloss.Color(palette[(p-1)%engine.Player(len(palette))])).Bold(true)
}

const statusFormat = "Player %d  busy %d  free %d  golden %s"

// needed returns the columns and rows that a board and its status take up.
func needed(spec engine.Spec) (columns, rows int64) {
	status := len(fmt.Sprintf(statusFormat, spec.Players, spec.Fields(), spec.Fields(), "yes"))
	return max(int64(status), int64(spec.Width)*pitch(spec)-min(pitch(spec)-1, 1)), int64(spec.Height) + statusRows
}

// pitch returns the columns from one field to the next.
func pitch(spec engine.Spec) int64 {
	if width := spec.CellWidth(); width > 1 {
		return int64(width) + 1
	}
	return 1
}

// part returns the first field to show, chosen so that the cursor is visible.
func part(cursor, size uint32, room int64) (first, count uint32) {
	count = uint32(min(int64(size), max(room, 1)))
	return min(max(cursor, count/2)-count/2, size-count), count
}

// View shows what fits of the board, since a server's may be of any size.
func (b *board) View(f screen.Frame) string {
	if b.Board == nil {
		return "Connecting…"
	}
	spec := b.Board.Spec()
	left, columns := part(b.x, spec.Width, (int64(f.Width)+min(pitch(spec)-1, 1))/pitch(spec))
	bottom, rows := part(b.y, spec.Height, int64(f.Height)-statusRows)
	var view strings.Builder
	wide := b.widePitch(f)
	for y := bottom + rows; y > bottom && wide == 0; y-- {
		view.WriteString(b.row(y-1, left, columns, true))
	}
	if wide > 0 {
		view.WriteString(b.wideBoard(wide, f.Width))
	}
	keys := "arrows, Space move, G golden, C pass, Ctrl-D quit"
	if b.fits = columns == spec.Width && rows == spec.Height; !b.fits {
		keys = fmt.Sprintf("at (%d,%d) of %dx%d; %s", b.x, b.y, spec.Width, spec.Height, keys)
	}
	clip := lipgloss.NewStyle().MaxWidth(f.Width)
	view.WriteString(b.status(f.Width) + "\n")
	if !b.plain && int(rows)+statusRows < f.Height {
		view.WriteString(clip.Render(b.scores()) + "\n")
	}
	if wide > 0 {
		keys = "arrows, Space take, G golden (take a rival's field, once), C pass, Ctrl-D quit"
	}
	return view.String() + clip.Render(b.notice) + "\n" + clip.Faint(true).Render(keys)
}

func (b *board) row(y, left, columns uint32, cursor bool) string {
	var row strings.Builder
	width := b.Board.Spec().CellWidth()
	for x := left; x < left+columns; x++ {
		if width > 1 && x > left {
			row.WriteByte(' ')
		}
		owner := b.Board.Owner(x, y)
		text := string(engine.AppendCell(nil, owner, width))
		if at := cursor && x == b.x && y == b.y; at || owner != 0 {
			text = b.style(owner).Reverse(at).Render(text)
		}
		row.WriteString(text)
	}
	return row.String() + "\n"
}

func (b *board) status(width int) string {
	p, golden := b.Current, "no"
	if p == 0 {
		return fmt.Sprintf("Waiting for players: %d of %d", len(b.Names), b.Board.Spec().Players)
	}
	if b.Golden {
		golden = "yes"
	}
	status := fmt.Sprintf(statusFormat, p, b.Board.Busy(p), b.Board.Free(p), golden)
	more := fmt.Sprintf("  areas %d/%d", b.Board.Areas(p), b.Board.Spec().Areas)
	if b.setup.Remote && p == b.Me {
		more += "  your turn"
	} else if b.setup.Remote {
		more += "  waiting for " + safetext.Clip(b.Names[p], spectate.MaxName)
	}
	return lipgloss.NewStyle().MaxWidth(max(width, len(status))).Render(b.style(p).Render(status) + more)
}

// Farewell writes the final board, every player's fields, and the winner. It leaves out a
// server's board that does not fit.
func (b *board) Farewell(out io.Writer) {
	if b.Board == nil || b.Me == 0 {
		return
	}
	w, spec := bufio.NewWriter(out), b.Board.Spec()
	defer w.Flush()
	const mostListed = 1000
	for y := spec.Height; y > 0 && (!b.setup.Remote || b.fits); y-- {
		fmt.Fprint(w, b.row(y-1, 0, spec.Width, false))
	}
	players := b.Board.Movers()
	for p := range min(spec.Players, mostListed) {
		players = append(players, engine.Player(p+1))
	}
	slices.Sort(players)
	players = slices.Compact(players)
	for _, p := range players {
		fmt.Fprintf(w, "%s: %d\n", b.style(p).Render(b.title(p)), b.Board.Busy(p))
	}
	if rest := int64(spec.Players) - int64(len(players)); rest > 0 {
		fmt.Fprintf(w, "Each of the other %d players: 0\n", rest)
	}
	fmt.Fprintln(w, b.outcome())
}

func (b *board) outcome() string {
	switch {
	case !b.Over:
		return "You left before the end."
	case len(b.Winners) == 0:
		return "Nobody wins."
	case len(b.Winners) == 1:
		return b.title(b.Winners[0]) + " wins."
	}
	numbers := make([]string, len(b.Winners))
	for i, p := range b.Winners {
		numbers[i] = strconv.FormatUint(uint64(p), 10)
	}
	return "Players " + strings.Join(numbers, ", ") + " share the win."
}
