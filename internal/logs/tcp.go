package logs

import (
	"cmp"
	"container/heap"
	"math"
	"net/netip"
	"slices"
	"sort"
	"time"
)

const (
	// The assembler looks this far ahead for segments that come late.
	lookAhead        = 30 * time.Second
	lookAheadBytes   = 64 << 20
	lookAheadPackets = 200_000
	// maxFlows limits the connections that are remembered.
	maxFlows = 1 << 16
	// startBytes is how much of each direction is used to recognize a connection.
	startBytes = 64 << 10
)

// An assembler puts the bytes of TCP connections in order.
//
// Each packet waits in a queue, which is sorted by time. When it leaves the queue, it proves
// that some bytes had been sent by then: its own, all before them, and all that it acknowledges.
// Those bytes are delivered at that time, even if their packets come later in the queue. So
// a reply never comes before its command, and a loss is noticed at the time when it happened.
// The reassembly package of gopacket orders each direction alone, and cannot promise this.
type assembler struct {
	servers *servers
	flows   map[[2]netip.AddrPort]*flow
	queue   packetQueue
	bytes   int // In the queue.
	count   int64
}

// A flow is a TCP connection.
type flow struct {
	ends    [2]netip.AddrPort
	streams [2]stream // What each end sends.
	opener  int       // The end that connected, or -1 if that was before the capture began.
	link
}

// A stream is one direction of a flow. Positions are sequence numbers that do not wrap.
type stream struct {
	seen    bool
	latest  int64 // The position that was mentioned last.
	next    int64 // The position of the first byte that has not been delivered.
	started bool  // Next can no longer move back.
	syn     bool  // Its SYN was seen, and first is set.
	first   uint32
	pieces  []piece // Sorted by position.
	ended   bool
	busy    bool // It is being delivered.
}

// A piece is some bytes of a stream, or its end.
type piece struct {
	at    int64
	data  []byte
	fin   bool
	acked int64 // The position in the other stream that its sender had reached.
}

// A queued packet keeps only what it proves.
type queued struct {
	when  time.Time
	order int64
	flow  *flow
	end   int
	sent  int64 // The position after its last byte.
	acked int64 // The position that it acknowledges, or the lowest number.
	rst   bool
	size  int
}

func newAssembler(s *servers) *assembler {
	return &assembler{servers: s, flows: map[[2]netip.AddrPort]*flow{}}
}

func (a *assembler) add(s *segment) {
	f, end := a.flowOf(s)
	if f == nil || f.ignored {
		return
	}
	a.count++
	q := queued{when: s.when, order: a.count, flow: f, end: end, acked: math.MinInt64, rst: s.rst, size: len(s.data)}
	if !s.rst { // The numbers in a reset may be anything.
		if s.acks {
			q.acked = f.streams[1-end].position(s.ack)
		}
		q.sent = f.streams[end].add(s, q.acked)
	}
	heap.Push(&a.queue, q)
	for a.bytes += q.size; len(a.queue) > lookAheadPackets || a.bytes > lookAheadBytes || s.when.Sub(a.queue[0].when) > lookAhead; {
		if a.pop(); len(a.queue) == 0 {
			break
		}
	}
}

func (a *assembler) flush() {
	for len(a.queue) > 0 {
		a.pop()
	}
}

// flowOf returns the connection of a segment, and the end that sent it.
func (a *assembler) flowOf(s *segment) (f *flow, end int) {
	if port := a.servers.Port; port != 0 && s.from.Port() != port && s.to.Port() != port {
		return nil, 0
	}
	key := [2]netip.AddrPort{s.from, s.to}
	if s.from.Compare(s.to) > 0 {
		key, end = [2]netip.AddrPort{s.to, s.from}, 1
	}
	f = a.flows[key]
	if f == nil || s.syn && !s.acks && f.streams[end].isOtherThan(s.seq) {
		if len(a.flows) >= maxFlows {
			a.forget()
		}
		f = &flow{ends: key, opener: -1}
		a.flows[key] = f
	}
	if s.syn {
		if f.opener = end; s.acks {
			f.opener = 1 - end
		}
	}
	return f, end
}

// forget makes room for new connections. It keeps those that are being recorded.
func (a *assembler) forget() {
	a.flush()
	for key, f := range a.flows {
		if f.out == nil || f.closed {
			delete(a.flows, key)
		}
	}
	if len(a.flows) > maxFlows/2 {
		a.servers.err = cmp.Or(a.servers.err, errTooManyFlows)
	}
}

// isOtherThan reports whether a SYN begins a new connection between the same two ports.
func (s *stream) isOtherThan(syn uint32) bool {
	const near = 1 << 20
	if s.syn {
		return s.first != syn
	}
	return s.seen && (s.started || uint32(s.next)-syn > near)
}

// position returns the position of a sequence number. A stream begins at the lowest one.
func (s *stream) position(seq uint32) int64 {
	if !s.seen {
		s.seen, s.latest, s.next = true, int64(seq), int64(seq)
	}
	s.latest += int64(int32(seq - uint32(s.latest)))
	if !s.started {
		s.next = min(s.next, s.latest)
	}
	return s.latest
}

// add keeps the content of a segment, and returns the position after it.
func (s *stream) add(seg *segment, acked int64) int64 {
	seq := seg.seq
	if seg.syn {
		s.syn, s.first = true, seq
		seq++
	}
	at := s.position(seq)
	if seg.syn && !s.started {
		s.started, s.next = true, at
	}
	if len(seg.data) > 0 {
		s.insert(piece{at: at, data: seg.data, acked: acked})
	}
	if at += int64(seg.length); seg.fin {
		s.insert(piece{at: at, fin: true, acked: acked})
		at++
	}
	return at
}

func (s *stream) insert(p piece) {
	if !s.ended && p.at+int64(len(p.data)) >= s.next {
		s.pieces = slices.Insert(s.pieces, sort.Search(len(s.pieces), func(i int) bool { return s.pieces[i].at > p.at }), p)
	}
}

// start returns the first bytes that have not been delivered.
func (s *stream) start() (data []byte) {
	for _, p := range s.pieces[:min(len(s.pieces), 256)] {
		skip := s.next + int64(len(data)) - p.at
		if skip < 0 || len(data) >= startBytes {
			break
		}
		data = append(data, p.data[min(skip, int64(len(p.data))):]...)
	}
	return data
}

// pop takes the earliest packet from the queue, and delivers the bytes that it proves.
func (a *assembler) pop() {
	q, _ := heap.Pop(&a.queue).(queued)
	a.bytes -= q.size
	f := q.flow
	if !a.servers.admit(f, q) {
		return
	}
	if q.rst {
		a.servers.end(f, q.end, q.when)
		f.ignore()
	} else {
		a.deliver(f, 1-q.end, q.acked, q.when)
		a.deliver(f, q.end, q.sent, q.when)
	}
}

// deliver passes on what one end sent before a position. Each piece comes after the bytes
// that it acknowledges.
func (a *assembler) deliver(f *flow, end int, until int64, when time.Time) {
	s := &f.streams[end]
	if s.busy || !s.seen {
		return
	}
	s.busy = true
	defer func() { s.busy = false }()
	for s.started = true; s.next < until && !s.ended && !f.ignored; {
		if len(s.pieces) == 0 || s.pieces[0].at > s.next {
			a.servers.lose(f, end, when)
			return
		}
		p := s.pieces[0]
		if a.deliver(f, 1-end, p.acked, when); f.ignored {
			return
		}
		if p.fin {
			s.ended, s.pieces = true, nil
			a.servers.end(f, end, when)
			return
		}
		size := int64(len(p.data))
		data := p.data[min(s.next-p.at, size):min(until-p.at, size)]
		if s.next += int64(len(data)); s.next >= p.at+size {
			s.pieces[0], s.pieces = piece{}, s.pieces[1:]
		}
		a.servers.data(f, end, when, data)
	}
}

// ignore drops all that a connection still sends.
func (f *flow) ignore() {
	f.ignored, f.streams[0].pieces, f.streams[1].pieces = true, nil, nil
}

// A packetQueue is a heap with the earliest packet first.
type packetQueue []queued

func (q packetQueue) Len() int      { return len(q) }
func (q packetQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *packetQueue) Push(x any)   { *q = append(*q, x.(queued)) }

func (q packetQueue) Less(i, j int) bool {
	return cmp.Or(q[i].when.Compare(q[j].when), cmp.Compare(q[i].order, q[j].order)) < 0
}

func (q *packetQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
