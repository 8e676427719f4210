package host

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"syscall"
	"time"
)

// Loopback is the address of this machine alone.
const Loopback = "127.0.0.1"

// portTries is how many free IPv4 ports are tried, to find one that is free in IPv6 too.
const portTries = 20

// Listen opens a TCP port, and returns the address to show for it. For [Loopback] and
// "localhost", it listens on ::1 too, where the machine has it: a client that dials
// localhost may get either address.
func Listen(bind string, port int) (listener net.Listener, address string, err error) {
	if port < 0 || port > 65535 {
		return nil, "", fmt.Errorf("the port must be from 0 to 65535, not %d", port)
	}
	address = net.JoinHostPort(bind, strconv.Itoa(port))
	if bind == Loopback || bind == "localhost" {
		listener, err = listenOnLoopbacks(port)
	} else {
		listener, err = net.Listen("tcp", address)
	}
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, "", fmt.Errorf("port %d is in use: stop the program that has it, or choose another with -p", port)
	} else if op, ok := errors.AsType[*net.OpError](err); ok {
		return nil, "", fmt.Errorf("cannot listen on %s: %w", address, op.Err)
	} else if err != nil {
		return nil, "", err
	}
	_, given, err := net.SplitHostPort(listener.Addr().String())
	return listener, net.JoinHostPort(bind, given), err
}

func listenOnLoopbacks(port int) (net.Listener, error) {
	for try := 1; ; try++ {
		v4, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.ParseIP(Loopback), Port: port})
		if err != nil {
			return nil, err
		}
		given, _ := v4.Addr().(*net.TCPAddr)
		v6, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv6loopback, Port: given.Port})
		if err == nil {
			return &pair{both: [2]*net.TCPListener{v4, v6}}, nil
		}
		if !errors.Is(err, syscall.EADDRINUSE) { // The machine has no IPv6.
			return v4, nil
		}
		if v4.Close(); port != 0 || try == portTries {
			return nil, err
		}
	}
}

// A pair is two listeners that act as one. It accepts only during Accept, so the server
// can take over its sockets afterwards.
type pair struct {
	both [2]*net.TCPListener

	mu    sync.Mutex
	spare net.Conn // It arrived at the same time as the connection that Accept returned last.
}

// Listeners lets the server wait on both sockets itself.
func (p *pair) Listeners() []net.Listener {
	p.dropSpare()
	return []net.Listener{p.both[0], p.both[1]}
}

func (p *pair) Addr() net.Addr { return p.both[0].Addr() }

func (p *pair) Accept() (net.Conn, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if conn := p.spare; conn != nil {
		p.spare = nil
		return conn, nil
	}
	type accepted struct {
		conn net.Conn
		err  error
	}
	results := make(chan accepted, len(p.both))
	for _, listener := range p.both {
		go func() {
			conn, err := listener.Accept()
			results <- accepted{conn, err}
		}()
	}
	first := <-results
	p.setDeadline(time.Unix(1, 0)) // This ends the other wait.
	p.spare = (<-results).conn
	p.setDeadline(time.Time{})
	return first.conn, first.err
}

func (p *pair) setDeadline(t time.Time) {
	for _, listener := range p.both {
		_ = listener.SetDeadline(t) // It fails only on a closed listener.
	}
}

func (p *pair) Close() error {
	defer p.dropSpare()
	return errors.Join(p.both[0].Close(), p.both[1].Close())
}

func (p *pair) dropSpare() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.spare != nil {
		p.spare.Close()
		p.spare = nil
	}
}
