package spectate

import (
	"math"
	"slices"

	"example.com/rewind/game"
	"example.com/rewind/internal/snap"
)

// A Source is the machine whose views a hub streams.
type Source interface {
	// View returns the root of all that the viewer, a player or Public, may
	// know. It must depend only on what the machine's snapshot holds.
	View(viewer game.Player) game.Node
	Status() game.Status
}

// A Hub keeps the lobby, and streams views to connections. A machine calls Begin first and
// Flush last in every step, and keeps the hub in its snapshot. While nobody watches, the
// hub reads nothing and allocates nothing. Otherwise each step reads every watched view
// once, except its bulk branches.
//
// What a step sends depends only on the views before and after it, so a
// restored machine sends the same bytes.
type Hub struct {
	source   Source
	bulk     []string
	watchers []watcher
	guests   []game.Conn // In the lobby: they have not yet said whether they play or watch.

	// feeds has one entry for each watched view. It is a cache that Begin fills.
	feeds   []*feed
	status  game.Status
	touched []touch
}

type watcher struct {
	conn   game.Conn
	viewer game.Player
	fresh  bool // Joined in this step, and is owed the whole view.
}

type feed struct {
	viewer game.Player
	root   shadow
	events []byte // The event lines of this step.
}

type touch struct{ branch, key string }

// NewHub returns a hub that nobody watches. Bulk names top-level branches too
// large to compare at every step: the machine reports their changes with
// [Hub.Touch]. A bulk branch must be the same in every view.
func NewHub(source Source, bulk ...string) *Hub {
	return &Hub{source: source, bulk: bulk}
}

// Watched reports whether any connection is being streamed to.
func (h *Hub) Watched() bool { return len(h.watchers) > 0 }

// Viewer returns whose view a connection is streamed, if any.
func (h *Hub) Viewer(conn game.Conn) (game.Player, bool) {
	for _, w := range h.watchers {
		if w.conn == conn {
			return w.viewer, true
		}
	}
	return Public, false
}

// Join streams a view to a connection, in place of any that it had. It is sent
// the whole view at the end of this step.
func (h *Hub) Join(conn game.Conn, viewer game.Player) {
	h.Leave(conn)
	h.watchers = append(h.watchers, watcher{conn: conn, viewer: viewer, fresh: true})
}

// Leave takes a connection out of the lobby, and stops its stream if it has one.
func (h *Hub) Leave(conn game.Conn) {
	h.Admit(conn)
	h.watchers = slices.DeleteFunc(h.watchers, func(w watcher) bool { return w.conn == conn })
}

// Touch reports that the leaf branch.key of a bulk branch changed in this step.
func (h *Hub) Touch(branch, key string) {
	if len(h.feeds) > 0 {
		h.touched = append(h.touched, touch{branch, key})
	}
}

// Announce emits an event that everybody may know, and streams it to every
// view. Unless the hub is unwatched, the event must not depend on out.Mute.
func (h *Hub) Announce(out *game.Output, e game.Event) {
	out.Emit(e)
	for _, f := range h.feeds {
		f.events = appendEvent(f.events, e)
	}
}

// AnnounceTo emits an event, and streams it to the views of these players only.
func (h *Hub) AnnounceTo(out *game.Output, e game.Event, players ...game.Player) {
	out.Emit(e)
	for _, f := range h.feeds {
		if f.viewer != Public && slices.Contains(players, f.viewer) {
			f.events = appendEvent(f.events, e)
		}
	}
}

// Begin notes the views as they are before a step changes anything.
func (h *Hub) Begin() {
	if len(h.watchers) == 0 {
		h.feeds = nil
		return
	}
	h.status = h.source.Status()
	h.feeds = slices.DeleteFunc(h.feeds, func(f *feed) bool {
		return !slices.ContainsFunc(h.watchers, func(w watcher) bool { return w.viewer == f.viewer })
	})
	for _, w := range h.watchers {
		if !slices.ContainsFunc(h.feeds, func(f *feed) bool { return f.viewer == w.viewer }) {
			f := &feed{viewer: w.viewer, root: shadow{node: h.source.View(w.viewer)}}
			f.root.update(nil, nil, h.bulk)
			h.feeds = append(h.feeds, f)
		}
	}
}

// Flush sends what the step changed. A view in which nothing changed is sent
// nothing, so its watchers cannot even tell that there was a step.
func (h *Hub) Flush(out *game.Output) {
	if len(h.watchers) == 0 {
		h.touched = h.touched[:0]
		return
	}
	status := h.source.Status()
	moved := status.Turn != h.status.Turn || status.Over != h.status.Over
	frames := make(map[game.Player][]byte, len(h.feeds))
	for _, f := range h.feeds {
		frame := append(h.appendTouched(f.root.update(nil, nil, h.bulk), f.root.node), f.events...)
		if f.events = f.events[:0]; len(frame) > 0 || moved {
			frames[f.viewer] = appendSync(frame, status)
		}
	}
	h.touched = h.touched[:0]
	for i, w := range h.watchers {
		if w.fresh {
			h.watchers[i].fresh = false
			whole := appendTree(appendOpening(out.Begin(w.conn), w.viewer), nil, h.source.View(w.viewer))
			out.End(appendSync(whole, status))
		} else if frame := frames[w.viewer]; frame != nil {
			out.End(append(out.Begin(w.conn), frame...))
		}
	}
}

func (h *Hub) appendTouched(dst []byte, root game.Node) []byte {
	for _, t := range h.touched {
		if node := game.Resolve(root, t.branch+"."+t.key); node != nil {
			dst = appendChange(dst, appendKey(appendKey(nil, t.branch), t.key), node.Value())
		}
	}
	return dst
}

// Snapshot appends the guests, and who watches which view.
func (h *Hub) Snapshot(dst []byte) []byte {
	dst = snap.Len(dst, len(h.guests))
	for _, conn := range h.guests {
		dst = snap.Int(dst, conn)
	}
	dst = snap.Len(dst, len(h.watchers))
	for _, w := range h.watchers {
		dst = snap.Int(snap.Int(dst, w.conn), w.viewer)
	}
	return dst
}

// Restore reads what Snapshot wrote. Viewers may be any number from Public up,
// so the source's View must not panic for a player who does not exist.
func (h *Hub) Restore(r *snap.Reader) {
	h.guests = nil
	for range r.Len() {
		h.Arrive(game.Conn(r.Int()))
	}
	h.feeds, h.touched = nil, nil
	h.watchers = make([]watcher, r.Len())
	for i := range h.watchers {
		h.watchers[i].conn = game.Conn(r.Range(1, math.MaxInt32))
		h.watchers[i].viewer = game.Player(r.Range(int(Public), math.MaxInt32))
	}
}
