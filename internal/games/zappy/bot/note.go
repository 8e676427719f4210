package bot

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"hash"

	"example.com/rewind/internal/games/zappy/wire"
)

// A playerID is the random name that a player gives itself. Zero is nobody.
type playerID uint32

const maxID = 1<<24 - 1

// A role is a player's job in its team.
type role uint8

const (
	seeker  role = iota // Looks for a chief.
	keeper              // A chief that stays on the nest and forks.
	captain             // A chief that climbs.
	climber
	fetcher
	donor
	roles
)

func (r role) leads() bool  { return r == keeper || r == captain }
func (r role) climbs() bool { return r == climber || r == captain }

// flags are the yes-or-no part of a note.
type flags uint16

const (
	ready      flags = 1 << iota // On the nest, with food for a ritual.
	fed                          // Has food for the whole climb.
	lost                         // Wants to hear where the nest is.
	rally                        // Climbers belong on the nest.
	beacon                       // This comes from the nest.
	clearing                     // The keeper is stepping off, to stay out of a ritual.
	hatched                      // The sender may be told to leave.
	neverForks                   // The sender never forks.
	resigned                     // The sender is a chief no more.
	war                          // A rival has pushed the team off its nest.
)

// A note is one broadcast: a seeker's hello, a chief's call or a member's report.
type note struct {
	from  playerID
	stamp uint64 // Higher than any stamp that the sender has sent or trusted.
	role  role
	level int
	flags flags
	// stock is the stones that the sender holds. A chief adds those on the nest,
	// and the food that lies there.
	stock wire.Stock

	// Only in a hello or a call.
	rank uint8 // Of two would-be chiefs, the higher stays.

	// Only in a call.
	site    uint8 // Changes when the nest moves.
	aim     int   // The level of the next ritual, or of the one under way.
	stocked int   // The last ritual that the nest has the stones for.
	orders  []order
}

func (n *note) has(f flags) bool { return n.flags&f != 0 }

// An order admits a player to the team, or gives it another role.
type order struct {
	to    playerID
	role  role
	breed bool // Fork once first.
}

const (
	maxOrders = 8
	maxTold   = 15 // Of one stone; a note says no more.
	macBytes  = 4
	maxWord   = 96 // Characters; no note is longer.
)

// A signer turns notes into signed words and back.
//
// A report is also signed with the name of the chief that it is for, so it
// means nothing in another game. What makes an echo harmless is in trust.go.
type signer struct {
	mac   hash.Hash
	plain []byte
	word  []byte
	sum   []byte
}

func newSigner(key, team string) signer {
	secret := sha256.Sum256([]byte(team + "\n" + key))
	return signer{mac: hmac.New(sha256.New, secret[:])}
}

func (s *signer) sign(plain []byte, sender role, chief playerID) []byte {
	if sender == seeker || sender.leads() {
		chief = 0
	}
	s.mac.Reset()
	s.sum = appendID(s.sum[:0], chief)
	s.mac.Write(s.sum)
	s.mac.Write(plain)
	s.sum = s.mac.Sum(s.sum[:0])
	return s.sum[:macBytes]
}

func appendID(dst []byte, id playerID) []byte {
	return append(dst, byte(id), byte(id>>8), byte(id>>16))
}

func nibbles(low, high int32) byte { return byte(min(low, maxTold) | min(high, maxTold)<<4) }

// write returns the note as one word, which is valid until the next call.
func (s *signer) write(n *note, chief playerID) []byte {
	p := append(s.plain[:0], nibbles(int32(n.role), int32(n.level)))
	p = appendID(p, n.from)
	p = binary.AppendUvarint(p, uint64(n.flags))
	for r := wire.Linemate; r < wire.Resources; r += 2 {
		p = append(p, nibbles(n.stock[r], n.stock[r+1]))
	}
	if n.role == seeker || n.role.leads() {
		p = append(p, n.rank)
	}
	if n.role.leads() {
		p = append(p, n.site, nibbles(int32(n.aim), int32(n.stocked)), byte(min(n.stock[wire.Food], 255)))
	}
	p = binary.AppendUvarint(p, n.stamp)
	for _, o := range n.orders {
		var breed int32
		if o.breed {
			breed = 1
		}
		p = append(appendID(p, o.to), nibbles(int32(o.role), breed))
	}
	s.plain = append(p, s.sign(p, n.role, chief)...)
	s.word = base64.RawURLEncoding.AppendEncode(s.word[:0], s.plain)
	return s.word
}

// read returns the note in a word, if the team's key signed it.
func (s *signer) read(word []byte, chief playerID) (note, bool) {
	if len(word) > maxWord {
		return note{}, false
	}
	var err error
	s.plain, err = base64.RawURLEncoding.AppendDecode(s.plain[:0], word)
	if err != nil || len(s.plain) <= macBytes {
		return note{}, false
	}
	p, mac := s.plain[:len(s.plain)-macBytes], s.plain[len(s.plain)-macBytes:]
	if !hmac.Equal(mac, s.sign(p, role(p[0]&15), chief)) {
		return note{}, false
	}
	return parseNote(p)
}

func parseNote(plain []byte) (note, bool) {
	var n note
	in := reader{rest: plain}
	kind, level := in.nibbles()
	n.role, n.level, n.from, n.flags = role(kind), int(level), in.id(), flags(in.number())
	for r := wire.Linemate; r < wire.Resources; r += 2 {
		n.stock[r], n.stock[r+1] = in.nibbles()
	}
	if n.role == seeker || n.role.leads() {
		n.rank = in.byte()
	}
	valid := n.role < roles && n.level >= 1 && n.level <= wire.MaxLevel && n.from != 0
	if n.role.leads() {
		n.site = in.byte()
		aim, stocked := in.nibbles()
		n.aim, n.stocked, n.stock[wire.Food] = int(aim), int(stocked), int32(in.byte())
		valid = valid && n.aim >= 1 && n.aim <= wire.MaxLevel
	}
	n.stamp = in.number()
	for len(in.rest) > 0 {
		to := in.id()
		job, breed := in.nibbles()
		valid = valid && role(job) >= climber && role(job) < roles
		n.orders = append(n.orders, order{to: to, role: role(job), breed: breed != 0})
	}
	return n, valid && !in.short
}

// A reader yields zeros once it has run out, and remembers that it did.
type reader struct {
	rest  []byte
	short bool
}

func (r *reader) byte() byte {
	if len(r.rest) == 0 {
		r.short = true
		return 0
	}
	b := r.rest[0]
	r.rest = r.rest[1:]
	return b
}

func (r *reader) nibbles() (low, high int32) {
	b := r.byte()
	return int32(b & 15), int32(b >> 4)
}

func (r *reader) id() playerID {
	return playerID(r.byte()) | playerID(r.byte())<<8 | playerID(r.byte())<<16
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.rest)
	if size <= 0 {
		r.rest, r.short = nil, true
		return 0
	}
	r.rest = r.rest[size:]
	return n
}
