package probe

import (
	"context"
	"regexp"
	"strconv"

	"example.com/rewind/game"
	"example.com/rewind/replay"
)

// A Past is what the notes of a recording say about its programs.
type Past struct {
	Conns map[game.Conn]*PastConn
	files map[string][]byte // What a probe finds under each key in a rerun.
}

// A PastConn is one connection of a program that Rewind started.
type PastConn struct {
	Link
	Opened int64 // The step.
	// Read gives, for each command in order, how many bytes the program had read before it, or -1.
	Read []int64
	Cuts []int64 // The counts of bytes at which its reads ended.
}

// A key becomes part of a file's name, and may come from somebody else's recording.
var validKey = regexp.MustCompile(`^[0-9A-Za-z]{1,64}$`)

// ReadPast reads the probe's notes up to a step. It also lists the connections that open later.
func ReadPast(ctx context.Context, rec *replay.Recording, last int64) (*Past, error) {
	p := &Past{Conns: map[game.Conn]*PastConn{}, files: map[string][]byte{}}
	opened := map[game.Conn]int64{}
	c := rec.Cursor()
	c.Mute(true)
	for step := range c.Steps() {
		if step.Number&0xfff == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if step.Input.Kind == game.Connect {
			opened[step.Input.Conn] = step.Number
		}
		for _, n := range step.Notes {
			switch n.Kind {
			case noteLink:
				if link := decode[Link](n); link != nil && p.Conns[n.Conn] == nil {
					p.Conns[n.Conn] = &PastConn{Link: *link, Opened: opened[n.Conn]}
				}
			case noteKeep:
				if k := decode[kept](n); k != nil && step.Number <= last && validKey.MatchString(k.Key) {
					p.files[k.Key] = append(append(p.files[k.Key], k.Text...), '\n')
				}
			}
		}
		if conn := p.Conns[step.Input.Conn]; conn != nil && step.Input.Kind == game.Message && step.Number <= last {
			p.addCommand(conn, Of(step))
		}
	}
	return p, c.Err()
}

func (p *Past) addCommand(conn *PastConn, source *Source) {
	if source == nil || source.Read == nil || !validKey.MatchString(conn.Key) {
		conn.Read = append(conn.Read, -1)
		return
	}
	conn.Read = append(conn.Read, *source.Read)
	for _, cut := range source.Cuts {
		if len(conn.Cuts) == 0 || cut > conn.Cuts[len(conn.Cuts)-1] {
			conn.Cuts = append(conn.Cuts, cut)
			p.files[conn.Key] = append(strconv.AppendInt(p.files[conn.Key], cut, 10), '\n')
		}
	}
}

// Probed reports whether a probe was loaded into the program on that connection.
func (p *Past) Probed(conn game.Conn) bool { return p.Conns[conn] != nil && p.Conns[conn].Key != "" }
