package client

import (
	"net"
	"syscall"
)

// Acknowledge tells the server at once that its last bytes arrived. Linux would
// wait 40 ms for something to send with that, and a server that leaves Nagle's
// algorithm on, as most do, holds back its next reply meanwhile.
func Acknowledge(conn net.Conn) {
	socket, ok := conn.(syscall.Conn)
	if !ok {
		return
	}
	// A failure only costs that wait.
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1)
		})
	}
}
