package logs_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"example.com/rewind/game"
	"example.com/rewind/games"
	"example.com/rewind/internal/logs"
	"example.com/rewind/record"
	"example.com/rewind/replay"
)

var (
	catalog = games.Catalog()
	epoch   = time.Date(2026, 3, 1, 23, 59, 59, 0, time.UTC) // Midnight comes during each game.
)

const serverPort = 7777

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// read returns the sessions of a log.
func read(log []byte, o logs.Options) (sessions []*replay.Recording, err error) {
	var files []*bytes.Buffer
	o.Catalog, o.Create = catalog, func(h record.Header) (*record.Writer, error) {
		files = append(files, new(bytes.Buffer))
		return record.NewWriter(files[len(files)-1], h), nil
	}
	if _, err = logs.Read(bytes.NewReader(log), o); err != nil {
		return nil, err
	}
	for _, file := range files {
		rec, err := replay.New(bytes.NewReader(file.Bytes()), catalog)
		if err != nil {
			return nil, fmt.Errorf("the capture cannot be opened: %w", err)
		}
		sessions = append(sessions, rec)
	}
	return sessions, nil
}

// traffic returns the connections and whole messages of a recording.
func traffic(tb testing.TB, rec *replay.Recording) (lines []record.Line) {
	tb.Helper()
	for l, err := range rec.Traffic() {
		must(tb, err)
		if l.Note == nil && (l.Kind == game.Connect || l.Kind == game.Message || l.Kind == game.Reply) {
			l.Data = bytes.Clone(l.Data)
			lines = append(lines, l)
		}
	}
	return lines
}

// fixture returns the traffic of one of our own games.
func fixture(tb testing.TB, name string) ([]record.Line, game.Wire) {
	tb.Helper()
	rec, err := replay.Open("../../fixtures/"+name+".rwd", catalog)
	must(tb, err)
	defer rec.Close()
	lines := traffic(tb, rec)
	return lines[:min(len(lines), 1500)], rec.Wire()
}

// talks returns each connection's messages, in the order in which the connections opened.
// A client's messages begin with ">".
func talks(lines []record.Line) (all [][]string) {
	index := map[game.Conn]int{}
	for _, l := range lines {
		if _, ok := index[l.Conn]; !ok {
			index[l.Conn], all = len(all), append(all, nil)
		}
		if mark, ok := map[game.InputKind]string{game.Message: ">", game.Reply: ""}[l.Kind]; ok {
			all[index[l.Conn]] = append(all[index[l.Conn]], mark+string(l.Data))
		}
	}
	return all
}

// story returns the sessions of a log in one line: "|" parts messages, "/" connections, and "//" sessions.
func story(tb testing.TB, sessions []*replay.Recording) string {
	var all []string
	for _, rec := range sessions {
		var conns []string
		for _, talk := range talks(traffic(tb, rec)) {
			conns = append(conns, strings.Join(talk, "|"))
		}
		if !rec.Complete() {
			conns = append(conns, "LOST")
		}
		all = append(all, strings.Join(conns, " / "))
	}
	return strings.Join(all, " // ")
}

// script is the opposite of story, for one connection.
func script(conn game.Conn, talk string) []record.Line {
	lines := []record.Line{{Input: game.Input{Kind: game.Connect, Conn: conn}}}
	for i, text := range strings.Split(talk, "|") {
		l := record.Line{Input: game.Input{Kind: game.Reply, Conn: conn, Data: []byte(text)}, Micros: int64(i+1) * 1000}
		if text[0] == '>' {
			l.Kind, l.Data = game.Message, l.Data[1:]
		}
		lines = append(lines, l)
	}
	return lines
}

func sideOf(l record.Line) game.Side {
	if l.Kind == game.Reply {
		return game.FromServer
	}
	return game.FromClient
}

// cut parts bytes at random places, or not at all if there are no dice.
func cut(data []byte, dice *rand.Rand) (parts [][]byte) {
	for dice != nil && len(data) > 1 && (dice.IntN(3) == 0 || len(data) > 1400) {
		n := 1 + dice.IntN(min(len(data)-1, 1400))
		parts, data = append(parts, data[:n]), data[n:]
	}
	return append(parts, data)
}

type packet struct {
	layers.TCP
	micros int64
	data   []byte
}

// packets returns the TCP packets of some traffic. Sequence numbers wrap soon after the start.
func packets(lines []record.Line, wire game.Wire, dice *rand.Rand) (all []packet) {
	next := map[game.Conn]*[2]uint32{}
	send := func(l record.Line, from game.Side, syn bool, data []byte) {
		seqs, ports := next[l.Conn], [2]layers.TCPPort{40000 + layers.TCPPort(l.Conn), serverPort}
		all = append(all, packet{layers.TCP{
			SrcPort: ports[from], DstPort: ports[1-from], Seq: seqs[from], Ack: seqs[1-from],
			SYN: syn, ACK: !syn || from == game.FromServer,
		}, l.Micros + int64(len(all)), data})
		if seqs[from] += uint32(len(data)); syn {
			seqs[from]++
		}
	}
	for _, l := range lines {
		if l.Kind == game.Connect {
			next[l.Conn] = &[2]uint32{1<<32 - 20, 1<<32 - 300}
			send(l, game.FromClient, true, nil)
			send(l, game.FromServer, true, nil)
			continue
		}
		for _, part := range cut(game.Frame(wire, nil, l.Data), dice) {
			send(l, sideOf(l), false, part)
		}
	}
	return all
}

// disturb repeats and swaps packets, and makes some come much later, as if they were lost
// and sent again. The times stay in the order of the file.
func disturb(all []packet, dice *rand.Rand) []packet {
	for i := 0; i < len(all); i++ {
		switch j := min(len(all)-1, i+1+dice.IntN(30)); dice.IntN(12) {
		case 0:
			again := all[i]
			again.micros = all[j].micros
			all = slices.Insert(all, j+1, again)
		case 1:
			if !all[i].SYN && all[j].micros-all[i].micros < 1e6 {
				all[i], all[j] = all[j], all[i]
				all[i].micros, all[j].micros = all[j].micros, all[i].micros
			}
		}
	}
	return all
}

// A medium is a way to save packets.
type medium struct {
	link     layers.LinkType
	ipv6, ng bool
}

func (m medium) save(tb testing.TB, all []packet) []byte {
	var file bytes.Buffer
	write, flush := pcapgo.NewWriter(&file).WritePacket, func() error { return nil }
	if m.ng {
		w, err := pcapgo.NewNgWriter(&file, m.link)
		must(tb, err)
		write, flush = w.WritePacket, w.Flush
	} else {
		must(tb, pcapgo.NewWriter(&file).WriteFileHeader(1<<16, m.link))
	}
	for _, p := range all {
		data := m.encode(tb, p)
		must(tb, write(gopacket.CaptureInfo{Timestamp: epoch.Add(time.Duration(p.micros) * time.Microsecond), CaptureLength: len(data), Length: len(data)}, data))
	}
	must(tb, flush())
	return file.Bytes()
}

func (m medium) encode(tb testing.TB, p packet) []byte {
	home := net.IPv4(127, 0, 0, 1)
	var ip gopacket.SerializableLayer = &layers.IPv4{Version: 4, Protocol: layers.IPProtocolTCP, SrcIP: home, DstIP: home}
	protocol, family := "\x08\x00", "\x02"
	if m.ipv6 {
		ip = &layers.IPv6{Version: 6, NextHeader: layers.IPProtocolTCP, SrcIP: net.IPv6loopback, DstIP: net.IPv6loopback}
		protocol, family = "\x86\xdd", "\x1e"
	}
	buf := gopacket.NewSerializeBuffer()
	must(tb, gopacket.SerializeLayers(buf, gopacket.SerializeOptions{FixLengths: true}, ip, &p.TCP, gopacket.Payload(p.data)))
	zeros := func(n int) string { return strings.Repeat("\x00", n) }
	header := map[layers.LinkType]string{
		layers.LinkTypeEthernet: zeros(12) + protocol, layers.LinkTypeNull: family + zeros(3),
		layers.LinkTypeLinuxSLL: zeros(14) + protocol, layers.LinkTypeLinuxSLL2: protocol + zeros(18),
	}[m.link]
	return append([]byte(header), buf.Bytes()...)
}

// socat returns what "socat -v" prints for some traffic.
func socat(lines []record.Line, dice *rand.Rand) []byte {
	var log []byte
	offsets := map[game.Conn]*[2]int{}
	for _, l := range lines {
		if l.Kind == game.Connect {
			offsets[l.Conn] = new([2]int)
			continue
		}
		when, from := epoch.Add(time.Duration(l.Micros)*time.Microsecond), sideOf(l)
		for _, part := range cut(append(bytes.Clone(l.Data), '\n'), dice) {
			at := &offsets[l.Conn][from]
			log = fmt.Appendf(log, "%c %s.%09d  length=%d from=%d to=%d\n%s", "><"[from], when.Format("2006/01/02 15:04:05"),
				when.Nanosecond()/1000, len(part), *at, *at+len(part)-1, strings.NewReplacer(`\`, `\\`, "\r", `\r`).Replace(string(part)))
			*at += len(part)
		}
	}
	return log
}

func transcript(tb testing.TB, lines []record.Line) []byte {
	var file bytes.Buffer
	must(tb, record.WriteTranscript(&file, record.Header{Game: "zappy"}, false, func(yield func(record.Line, error) bool) {
		for _, l := range lines {
			yield(l, nil)
		}
	}))
	return file.Bytes()
}
