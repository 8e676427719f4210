package cast_test

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/cast"
	"example.com/rewind/internal/games/zappy"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/replay"
	"example.com/rewind/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// watch connects a GUI, and returns its connection and the lines up to the closing message.
func watch(t *testing.T, rec *replay.Recording, opts cast.Options) (net.Conn, *bufio.Scanner, string) {
	opts.To, opts.Frequency = rec.Last(), 1_000_000
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() {
		served <- cast.Serve(ctx, zappy.Game{}, rec, listener, opts)
	}()
	conn, err := net.Dial("tcp", listener.Addr().String())
	check(t, err)
	t.Cleanup(func() {
		stop()
		check(t, <-served)
		conn.Close()
	})
	fmt.Fprint(conn, "GRAPHIC\r\n")
	var log strings.Builder
	lines := bufio.NewScanner(conn)
	for lines.Scan() && lines.Text() != "smg goodbye" {
		log.WriteString(lines.Text() + "\n")
	}
	return conn, lines, log.String()
}

func recorded(t *testing.T) *replay.Recording {
	return zappytest.Journal(t, server.Config{Seed: 2, Limit: 900}, zappytest.Flags, func(e *server.Engine) {
		for _, bot := range zappytest.Crowd(2, 10, "red", "blue") {
			e.Join(bot)
		}
		_, err := e.Run(t.Context())
		check(t, err)
		check(t, e.Apply(e.Now(), game.Input{Kind: game.Console, Data: []byte("/send_guis goodbye")}))
	})
}

// known lists what a GUI can know of the world at the end of a recording.
func known(t *testing.T, rec *replay.Recording) (facts []string) {
	c := rec.Cursor()
	check(t, c.Go(replay.End()))
	inspect.Copy(c.Machine().State()).Leaves("", func(path string, v game.Value) {
		keys := strings.Split(path, ".")
		if keys[0] == "tiles" || keys[0] == "players" && slices.Contains([]string{"x", "y", "facing", "level", "team", "inventory"}, keys[2]) {
			facts = append(facts, fmt.Sprint(path, " ", v))
		}
	})
	return facts
}

func TestAGUIEndsUpWithTheRecordedWorld(t *testing.T) {
	journal := recorded(t)
	want := known(t, journal)
	for name, rec := range map[string]*replay.Recording{"journal": journal, "capture": zappytest.Capture(t, zappytest.Lines(t, journal))} {
		for _, from := range []int64{0, rec.Last() / 2} {
			_, _, log := watch(t, rec, cast.Options{From: from, Split: from > 0, Bunch: from > 0})
			if got := known(t, zappytest.Text(t, log)); !slices.Equal(got, want) {
				t.Errorf("%s from step %d: the GUI lacks %q", name, from,
					slices.DeleteFunc(slices.Clone(want), func(fact string) bool { return slices.Contains(got, fact) }))
			}
		}
	}
}

func TestRequestsAreAnswered(t *testing.T) {
	conn, lines, _ := watch(t, recorded(t), cast.Options{})
	for _, exchange := range [][2]string{{"msz", "msz 5 4"}, {"sst 50", "sst 50"}, {"sgt", "sgt 50"}, {"ppo #999", "sbp"}, {"bct 5 0", "sbp"}, {"hm", "suc"}} {
		if fmt.Fprintln(conn, exchange[0]); !lines.Scan() || lines.Text() != exchange[1] {
			t.Errorf("%s gets %q, want %s", exchange[0], lines.Text(), exchange[1])
		}
	}
}

func TestARoughPlayback(t *testing.T) {
	_, lines, log := watch(t, recorded(t), cast.Options{Unknown: true, Side: 12, HangUp: true})
	for _, want := range []string{"\nmsz 12 12\n", "\nbct 11 11 0 0 0 0 0 0 0\n"} {
		if !strings.Contains(log, want) {
			t.Errorf("the GUI was not sent %q", want)
		}
	}
	for lines.Scan() { // It ends only if the server hangs up.
		log += lines.Text() + "\n"
	}
	if !strings.Contains(log, "\nwth rain 3\n") {
		t.Error("the GUI was sent no unknown line")
	}
}
