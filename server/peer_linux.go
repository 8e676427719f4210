package server

import (
	"encoding/binary"
	"os"

	"golang.org/x/sys/unix"
)

// The layout of a sock_diag request and of its answer; see sock_diag(7) and linux/inet_diag.h.
const (
	diagID      = unix.SizeofNlMsghdr + 8 // After the family, the protocol and the states.
	diagRequest = diagID + 48
	diagState   = unix.SizeofNlMsghdr + 1
	diagUnread  = unix.SizeofNlMsghdr + 56
	tcpListen   = 10
)

// peers asks the kernel about the other end of our own connections, where that end is on this machine.
type peers struct {
	fd     int // 0 until it is needed, and -1 if the kernel does not answer.
	answer [512]byte
}

// A peer is the request that names the other end of one connection.
type peer struct {
	request []byte
	unknown bool
}

// unread returns how many of the bytes written to fd its client has not read yet.
func (p *peers) unread(fd int, other *peer, owner *program) (unread int, known bool) {
	diag := p.diagFor(owner)
	if diag < 0 || other.unknown {
		return 0, false
	}
	if other.request == nil {
		other.request = diagRequestFor(fd)
	}
	n := 0
	if _, err := unix.Write(diag, other.request); err == nil && other.request != nil {
		n, _, _ = unix.Recvfrom(diag, p.answer[:], unix.MSG_DONTWAIT) // The kernel answers during the write.
	}
	if n < diagUnread+4 || binary.NativeEndian.Uint16(p.answer[4:]) != unix.SOCK_DIAG_BY_FAMILY || p.answer[diagState] == tcpListen {
		other.unknown = true
		return 0, false
	}
	return int(binary.NativeEndian.Uint32(p.answer[diagUnread:])), true
}

// diagFor returns the socket that tells of the network in which a program is, or -1. The program may be nil.
func (p *peers) diagFor(owner *program) int {
	if owner != nil {
		if apart, ok := owner.Program.(interface{ SocketDiag() *os.File }); ok && apart.SocketDiag() != nil {
			return int(apart.SocketDiag().Fd())
		}
	}
	if p.fd == 0 {
		var err error
		if p.fd, err = unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG); err != nil {
			p.fd = -1
		}
	}
	return p.fd
}

// diagRequestFor returns nil for a socket that is not TCP.
func diagRequestFor(fd int) []byte {
	request := make([]byte, diagRequest)
	binary.NativeEndian.PutUint32(request, diagRequest)
	binary.NativeEndian.PutUint16(request[4:], unix.SOCK_DIAG_BY_FAMILY)
	binary.NativeEndian.PutUint16(request[6:], unix.NLM_F_REQUEST)
	body, id := request[unix.SizeofNlMsghdr:], request[diagID:]
	body[1] = unix.IPPROTO_TCP
	binary.NativeEndian.PutUint32(body[4:], ^uint32(0)) // In any state.
	binary.NativeEndian.PutUint64(id[40:], ^uint64(0))  // With any cookie.
	for i, name := range []func(int) (unix.Sockaddr, error){unix.Getpeername, unix.Getsockname} {
		switch address, _ := name(fd); a := address.(type) {
		case *unix.SockaddrInet4:
			body[0] = unix.AF_INET
			binary.BigEndian.PutUint16(id[2*i:], uint16(a.Port))
			copy(id[4+16*i:], a.Addr[:])
		case *unix.SockaddrInet6:
			body[0] = unix.AF_INET6
			binary.BigEndian.PutUint16(id[2*i:], uint16(a.Port))
			copy(id[4+16*i:], a.Addr[:])
		default:
			return nil
		}
	}
	return request
}

func (p *peers) close() {
	if p.fd > 0 {
		unix.Close(p.fd)
	}
}

// acknowledge tells a client at once that its bytes have come. Until then, its system
// may keep back the rest of a message that it wrote in two parts.
func acknowledge(fd int) { _ = unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_QUICKACK, 1) }
