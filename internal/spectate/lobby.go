package spectate

import (
	"slices"

	"example.com/rewind/game"
)

// Arrive puts a new connection in the lobby. It is a guest there until it takes
// a seat ([Hub.Admit]), watches ([Hub.Join]) or goes ([Hub.Leave]).
func (h *Hub) Arrive(conn game.Conn) { h.guests = append(h.guests, conn) }

// Guests returns the connections in the lobby, oldest first. Do not change the list.
func (h *Hub) Guests() []game.Conn { return h.guests }

// IsGuest reports whether a connection is in the lobby.
func (h *Hub) IsGuest(conn game.Conn) bool { return slices.Contains(h.guests, conn) }

// Admit takes a connection out of the lobby. The game gives it a seat.
func (h *Hub) Admit(conn game.Conn) {
	h.guests = slices.DeleteFunc(h.guests, func(guest game.Conn) bool { return guest == conn })
}

// TurnAway closes the connection of a guest who cannot have a seat.
func (h *Hub) TurnAway(conn game.Conn, out *game.Output) {
	h.Leave(conn)
	out.Close(conn)
}

// Client is [game.Machine.Client] for a connection that has no seat.
func (h *Hub) Client(conn game.Conn) game.Client {
	client := game.Client{Player: game.Nobody}
	if _, watching := h.Viewer(conn); watching {
		client.Role = game.Spectating
	} else if h.IsGuest(conn) {
		client.Role = game.Joining
	}
	return client
}
