package logs

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

const pcapngMagic = "\x0a\x0d\x0d\x0a"

var pcapMagics = []string{"\xd4\xc3\xb2\xa1", "\xa1\xb2\xc3\xd4", "\x4d\x3c\xb2\xa1", "\xa1\xb2\x3c\x4d"}

func isPacketCapture(head []byte) bool {
	if len(head) >= 12 && string(head[:4]) == pcapngMagic { // Blank lines of a text can look like this too.
		order := string(head[8:12])
		return order == "\x4d\x3c\x2b\x1a" || order == "\x1a\x2b\x3c\x4d"
	}
	return len(head) >= 4 && slices.Contains(pcapMagics, string(head[:4]))
}

// A segment is a TCP packet.
type segment struct {
	when                time.Time
	from, to            netip.AddrPort
	seq, ack            uint32
	syn, fin, rst, acks bool // The flags.
	data                []byte
	length              int // Of the data that was sent. The capture may have kept less.
}

// A packetFile is a pcap or pcapng file.
type packetFile struct {
	source gopacket.PacketDataSource
	link   layers.LinkType // In a pcap file. Each packet of a pcapng file has its own.
}

func openPackets(file *bufio.Reader) (f packetFile, err error) {
	defer recoverDamage(&err)
	if magic, _ := file.Peek(4); string(magic) == pcapngMagic {
		f.source, err = pcapgo.NewNgReader(file, pcapgo.NgReaderOptions{WantMixedLinkType: true, SkipUnknownVersion: true})
		return f, err
	}
	old, err := pcapgo.NewReader(file)
	if err != nil {
		return f, err
	}
	return packetFile{old, old.LinkType()}, nil
}

// recoverDamage turns a panic of the library, which some damaged files cause, into an error.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("a block is damaged: %v", cause)
	}
}

// next reads a packet. It returns nil if the packet is not TCP.
func (f packetFile) next() (_ *segment, err error) {
	defer recoverDamage(&err)
	data, info, err := f.source.ReadPacketData()
	if err != nil {
		return nil, err
	}
	link := f.link
	if len(info.AncillaryData) > 0 {
		link, _ = info.AncillaryData[0].(layers.LinkType)
	}
	var first gopacket.Decoder = link
	if link == layers.LinkTypeIPv4 || link == layers.LinkTypeIPv6 {
		first = layers.LinkTypeRaw
	}
	packet := gopacket.NewPacket(data, first, gopacket.DecodeOptions{Lazy: true, NoCopy: true})
	tcp, ok := packet.TransportLayer().(*layers.TCP)
	if !ok || packet.NetworkLayer() == nil || len(tcp.Contents) == 0 {
		return nil, nil
	}
	from, to := packet.NetworkLayer().NetworkFlow().Endpoints()
	s := &segment{
		when: info.Timestamp, from: address(from, tcp.SrcPort), to: address(to, tcp.DstPort), seq: tcp.Seq, ack: tcp.Ack,
		syn: tcp.SYN, fin: tcp.FIN, rst: tcp.RST, acks: tcp.ACK, data: tcp.Payload, length: len(tcp.Payload),
	}
	if packet.Metadata().Truncated {
		s.length += max(0, info.Length-info.CaptureLength)
	}
	return s, nil
}

func address(host gopacket.Endpoint, port layers.TCPPort) netip.AddrPort {
	addr, _ := netip.AddrFromSlice(host.Raw())
	return netip.AddrPortFrom(addr, uint16(port))
}

// readPackets reads a pcap or pcapng file.
func (r *reader) readPackets(file *bufio.Reader) error {
	packets, err := openPackets(file)
	if err != nil {
		return refusef("it is a packet capture whose header is damaged: %w", err)
	}
	servers := newServers(r)
	tcp := newAssembler(servers)
	count := 0
	for ; servers.err == nil; count++ {
		var s *segment
		if s, err = packets.next(); err != nil {
			break
		}
		if s != nil {
			tcp.add(s)
		}
	}
	tcp.flush()
	switch {
	case servers.err != nil:
		return servers.err
	case len(r.sessions) == 0:
		return servers.refuse(count)
	case !errors.Is(err, io.EOF):
		if errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("the file is cut short")
		}
		for _, s := range r.sessions {
			if !s.closed {
				s.lose("the packets from number %d on: %v", count+1, err)
			}
		}
	}
	return nil
}
