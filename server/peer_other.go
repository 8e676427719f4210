//go:build unix && !linux

package server

// Only Linux tells what the other end of a connection has read.
type (
	peers struct{}
	peer  struct{}
)

func (*peers) unread(int, *peer, *program) (unread int, known bool) { return 0, false }

func (*peers) close() {}

func acknowledge(int) {}
