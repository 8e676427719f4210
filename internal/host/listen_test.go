package host_test

import (
	"bufio"
	"context"
	"net"
	"strings"
	"testing"

	"example.com/rewind/internal/host"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/server"
)

func TestBothLoopbacksReachTheServer(t *testing.T) {
	other, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skip("this machine has no IPv6 loopback")
	}
	defer other.Close()
	taken, _ := other.Addr().(*net.TCPAddr)
	if _, _, err := host.Listen(host.Loopback, taken.Port); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("a port that another program has on ::1 gave the error %v", err)
	}

	listener, address, err := host.Listen(host.Loopback, 0)
	zappytest.Must(t, err)
	defer listener.Close()
	addresses := []string{address, strings.Replace(address, host.Loopback, "[::1]", 1)}
	dial := func(address string) net.Conn {
		conn, err := net.Dial("tcp", address)
		zappytest.Must(t, err)
		t.Cleanup(func() { conn.Close() })
		return conn
	}
	dial(addresses[0])
	dial(addresses[1])
	for range addresses { // First as feed does, and then as branch goes on.
		conn, err := listener.Accept()
		zappytest.Must(t, err)
		conn.Close()
	}
	engine := zappytest.Engine(t, t.TempDir()+"/game.rwd", strings.Fields("-x 10 -y 10 -n red -c 2")...)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		_, err := engine.Serve(ctx, listener, server.ServeOptions{})
		done <- err
	}()
	for _, address := range addresses {
		if line, err := bufio.NewReader(dial(address)).ReadString('\n'); line != "WELCOME\n" {
			t.Errorf("%s answered %q, %v", address, line, err)
		}
	}
	stop()
	zappytest.Must(t, <-done)
	zappytest.Must(t, engine.Close())
}
