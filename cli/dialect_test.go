package cli_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// listen starts a command that listens, and returns a connection to it and its warnings.
func listen(t *testing.T, command string) (net.Conn, *bufio.Scanner) {
	t.Helper()
	cmd := exec.Command("rewind", strings.Fields(command)...)
	cmd.Dir = t.TempDir()
	out, err := cmd.StdoutPipe()
	must(t, err)
	warnings, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		_ = cmd.Wait()
	})
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if address, found := strings.CutPrefix(lines.Text(), "listening on "); found {
			conn, err := net.Dial("tcp", address)
			must(t, err)
			t.Cleanup(func() { conn.Close() })
			return conn, bufio.NewScanner(warnings)
		}
	}
	t.Fatalf("%s never listened", command)
	return nil, nil
}

func TestOurServerSaysThatAPlayerSpeaksFrench(t *testing.T) {
	conn, warnings := listen(t, "serve zappy -p 0 -x 5 -y 5 -n see -c 1 --no-record")
	fmt.Fprint(conn, "see\navance\n") // The team's name is no command.
	if warnings.Scan(); !strings.Contains(warnings.Text(), `player #0 sent "avance", which is the French dialect`) {
		t.Errorf("the warning is %q", warnings.Text())
	}
}

func TestTheTapSaysThatAServerSpeaksFrench(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer server.Close()
	go func() {
		if conn, err := server.Accept(); err == nil {
			defer conn.Close()
			fmt.Fprintln(conn, "BIENVENUE")
			_, _ = io.Copy(io.Discard, conn)
		}
	}()
	_, warnings := listen(t, "tap --no-spectator --server "+server.Addr().String())
	if warnings.Scan(); !strings.Contains(warnings.Text(), "the server speaks the French dialect") {
		t.Errorf("the warning is %q", warnings.Text())
	}
}
