package spectate

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/snap"
)

func newObserver() *observer {
	return &observer{mirror: NewMirror(), clients: map[game.Conn]game.Client{}}
}

// An observer follows the first stream of a capture. It turns to a stream that
// begins later if the first has ended, or is a player's and the later is public.
type observer struct {
	mirror   *Mirror
	followed game.Conn // Or 0.
	synced   bool      // A whole view has arrived.
	clients  map[game.Conn]game.Client
}

func (o *observer) Step(_ game.Time, in game.Input, _ game.Dice, out *game.Output) {
	switch in.Kind {
	case game.Connect:
		o.clients[in.Conn] = game.Client{Role: game.Joining, Player: game.Nobody}
	case game.Message:
		if client := o.clients[in.Conn]; client.Role == game.Joining {
			client.Role = game.Playing
			if string(bytes.TrimSpace(in.Data)) == Greeting {
				client.Role = game.Spectating
			}
			o.clients[in.Conn] = client
		}
	case game.Reply:
		o.hear(in.Conn, bytes.TrimSuffix(in.Data, []byte("\r")), out)
	case game.Disconnect, game.Hangup:
		delete(o.clients, in.Conn)
	default:
	}
}

func (o *observer) hear(conn game.Conn, line []byte, out *game.Output) {
	if name, ok := bytes.CutPrefix(line, []byte("view ")); ok {
		if viewer, ok := parseViewer(string(name)); ok {
			o.open(conn, viewer)
		}
	}
	if conn != o.followed {
		return
	}
	frame, whole := o.mirror.Hear(line)
	o.synced = o.synced || whole
	for _, e := range frame.Events {
		out.Emit(e)
	}
	for _, fault := range frame.Faults {
		out.Emit(game.Event{Kind: "malformed", Player: game.Nobody, Other: game.Nobody, Text: fault.Error()})
	}
}

func (o *observer) open(conn game.Conn, viewer game.Player) {
	if current, alive := o.clients[o.followed]; !alive || current.Role == game.Playing && viewer == Public {
		o.followed, o.mirror.pending = conn, nil
	}
	client := game.Client{Role: game.Playing, Player: viewer}
	if viewer == Public {
		client.Role = game.Spectating
	}
	o.clients[conn] = client
}

func (o *observer) Due() game.Time      { return game.Never }
func (o *observer) Status() game.Status { return o.mirror.Status() }
func (o *observer) State() game.Node    { return o.mirror.Root() }

func (o *observer) Client(conn game.Conn) game.Client {
	if client, ok := o.clients[conn]; ok {
		return client
	}
	return game.Client{Player: game.Nobody}
}

func (o *observer) Snapshot(dst []byte) []byte {
	dst = snap.Len(snap.Bool(snap.Int(dst, o.followed), o.synced), len(o.clients))
	for _, conn := range slices.Sorted(maps.Keys(o.clients)) {
		dst = snap.Int(snap.Int(snap.Int(dst, conn), o.clients[conn].Role), o.clients[conn].Player)
	}
	return o.mirror.snapshot(dst)
}

func (o *observer) Restore(snapshot []byte) error {
	r := snap.NewReader(snapshot)
	followed, synced, clients, mirror := game.Conn(r.Int()), r.Bool(), map[game.Conn]game.Client{}, NewMirror()
	for range r.Len() {
		conn, role := game.Conn(r.Int()), game.Role(r.Range(int(game.Joining), int(game.Spectating)))
		clients[conn] = game.Client{Role: role, Player: game.Player(r.Range(int(game.Nobody), math.MaxInt32))}
	}
	mirror.restore(r)
	if err := r.Done(); err != nil {
		return fmt.Errorf("restoring a streamed view: %w", err)
	}
	o.followed, o.synced, o.clients, *o.mirror = followed, synced, clients, *mirror
	return nil
}
