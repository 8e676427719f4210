package traffic

import (
	"slices"
	"strings"

	"example.com/rewind/game"
	"example.com/rewind/internal/games/zappy/wire"
)

// Name returns the line as the name of a team.
func (c *Command) Name() string { return string(wire.Trim([]byte(c.Text))) }

// guessRole takes a line from a client whose handshake is not in the log.
func (r *Reader) guessRole(c *Conn, cmd *Command) {
	var request wire.GUILine
	translated, _ := wire.ParseCommand(wire.AnyCommand(r.base.Text))
	switch request.ParseRequest(r.base.Text); {
	case cmd.Name() == wire.Graphic || slices.Contains(r.style.Flags.Teams, cmd.Name()):
		c.Midway, c.Greeted = false, true // The log begins just after WELCOME.
	case request.Exact():
		r.spectate(c)
	case translated.Flaw == wire.NoFlaw:
		r.admit(c)
		r.asCommand(cmd)
	}
}

// asCommand translates a line that was read before its connection was known to be a player's.
func (r *Reader) asCommand(cmd *Command) {
	if r.style.Language != English {
		text := r.style.Language.Command([]byte(cmd.Text))
		cmd.Text = string(text)
		r.parse(cmd, text)
	}
}

// name takes a line from a client that is not in the game yet. The lines behind the
// first wait, because they are commands if the first gets the client in.
func (r *Reader) name(c *Conn, cmd Command) {
	if len(c.Names) < maxOpen {
		if c.Names = append(c.Names, cmd); len(c.Names) == 1 {
			r.tryName(c)
		}
	}
}

func (r *Reader) tryName(c *Conn) {
	if len(c.Names) == 0 {
		return
	}
	if r.emit(Named).Command = &c.Names[0]; c.Names[0].Name() == wire.Graphic {
		along := c.Names[1:]
		c.Hello = c.Names[0].Line
		r.spectate(c)
		for i := range along {
			r.request(c, &along[i])
		}
	}
}

func (r *Reader) spectate(c *Conn) {
	c.Role, c.Names, c.Midway = game.Spectating, nil, c.Hello == nil
	r.elect()
	r.emit(Watching).Leading = c.ID == r.Leader
}

// admit makes a player of a connection. The commands that came along with its name join its queue.
func (r *Reader) admit(c *Conn) {
	along := c.Names
	c.Role, c.Names, c.Midway = game.Playing, nil, c.Midway || len(along) == 0
	if e := r.emit(Admitted); !c.Midway {
		e.Command, c.Team, c.Hello, along = &along[0], along[0].Name(), along[0].Line, along[1:]
	}
	if r.searching {
		c.search = newSearch(c, r.Index)
	}
	for _, cmd := range along {
		r.asCommand(&cmd)
		r.send(c, cmd)
	}
}

// handshake reads a line to a connection that has no role yet, and reports whether that
// is all there is to do. If not, the line has given the role away.
func (r *Reader) handshake(c *Conn) (done bool) {
	var sign wire.GUILine
	if sign.Parse(r.base.Text); sign.Exact() {
		r.spectate(c)
		return false
	}
	named := len(c.Names) > 0
	switch form := r.base.Reply.Kind; {
	case form == wire.ReplyWelcome:
		c.Midway = false
		r.emit(Welcomed)
	case c.Midway && form != wire.ReplyOther:
		r.admit(c)
		return false
	case c.Midway || string(wire.Trim(r.base.Text)) == wire.Graphic: // A log copied from a terminal holds what was typed.
	case !c.Greeted && (!named || form == wire.ReplyOther):
		r.emit(Welcomed)
	case form == wire.ReplyKO && named:
		r.emit(Refused).Command = &c.Names[0]
		c.Names = c.Names[1:]
		r.tryName(c)
	case form == wire.ReplyNumber, form == wire.ReplySize, named && form == wire.ReplyOther && strings.ContainsAny(r.base.Line.Text, "0123456789"):
		r.admit(c)
		c.WantSize = true
	default:
		r.emit(Stray)
	}
	return true
}

// size reads a line where the size of the map is due, and reports whether that is all that it is.
func (r *Reader) size(c *Conn) (done bool) {
	c.WantSize = false
	r.emit(Sized)
	form := r.base.Reply.Kind
	return form == wire.ReplySize || form == wire.ReplyOther || c.Said == 0 && form == wire.ReplyNumber
}
