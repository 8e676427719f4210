package wire

// A Tag is the first word of a line of the GUI protocol.
type Tag uint8

// The tags. The first nine are also requests.
const (
	NoTag Tag = iota // An unknown word, or none.
	Msz
	Bct
	Mct
	Tna
	Ppo
	Plv
	Pin
	Sgt
	Sst
	Pnw
	Pdi
	Pgt
	Pdr
	Pex
	Pbc
	Pfk
	Pic
	Pie
	Enw
	Ebo
	Edi
	Seg
	Smg
	Suc
	Sbp
	// Tags is their number.
	Tags
)

// The fields of each line and request: p a player, e an egg, x and y a tile, o
// a facing, l a level, q seven counts, n a number, r a resource, w one word, t
// the rest of the line, and m one or more players. A dash means that there is no such line.
var tags = [Tags]struct{ name, line, request string }{
	NoTag: {"", "-", "-"},
	Msz:   {"msz", "xy", ""},
	Bct:   {"bct", "xyq", "xy"},
	Mct:   {"mct", "-", ""},
	Tna:   {"tna", "t", ""},
	Ppo:   {"ppo", "pxyo", "p"},
	Plv:   {"plv", "pl", "p"},
	Pin:   {"pin", "pxyq", "p"},
	Sgt:   {"sgt", "n", ""},
	Sst:   {"sst", "n", "n"},
	Pnw:   {"pnw", "pxyolt", "-"},
	Pdi:   {"pdi", "p", "-"},
	Pgt:   {"pgt", "pr", "-"},
	Pdr:   {"pdr", "pr", "-"},
	Pex:   {"pex", "p", "-"},
	Pbc:   {"pbc", "pt", "-"},
	Pfk:   {"pfk", "p", "-"},
	Pic:   {"pic", "xylm", "-"},
	Pie:   {"pie", "xyw", "-"},
	Enw:   {"enw", "epxy", "-"},
	Ebo:   {"ebo", "e", "-"},
	Edi:   {"edi", "e", "-"},
	Seg:   {"seg", "t", "-"},
	Smg:   {"smg", "t", "-"},
	Suc:   {"suc", "", "-"},
	Sbp:   {"sbp", "", "-"},
}

// tagTable is a perfect hash of the tags' names; tagSlot gives the index.
var tagTable = func() (table [256]Tag) {
	for t := Msz; t < Tags; t++ {
		slot := tagSlot([]byte(tags[t].name))
		if table[slot] != NoTag {
			panic("wire: two tags share a slot")
		}
		table[slot] = t
	}
	return table
}()

func tagSlot(word []byte) byte { return word[0]*2 + word[1]*7 + word[2] }

// String returns the tag as it is sent, and "" for NoTag.
func (t Tag) String() string {
	if t < Tags {
		return tags[t].name
	}
	return ""
}

func parseTag(word []byte) Tag {
	if len(word) == 3 {
		if t := tagTable[tagSlot(word)]; tags[t].name == string(word) {
			return t
		}
	}
	return NoTag
}

// A GUILine is a line of the GUI protocol. Fields that its tag lacks are zero.
type GUILine struct {
	Tag      Tag
	Player   int // Also the parent in enw, where -1 is nobody.
	Egg      int
	At       Point // The width and height in msz.
	Facing   Facing
	Level    int
	Resource Resource
	Number   int // The f of sgt and sst.
	Stock    Stock
	Members  []int  // Of pic. The next parse reuses the slice.
	Text     []byte // A team, a message, or the result in pie.

	// Broken means that a field is missing or is no number, or that a facing or
	// a resource does not exist. The fields before that one are set.
	Broken bool
	// Extra is what follows the last field, such as a line that lost its newline.
	Extra []byte
	// Bare means that a player or an egg was written without its #.
	Bare bool
}

// Parse reads a server's line. A line of no known kind gets NoTag. Tiles and
// levels are not checked against a range.
func (g *GUILine) Parse(line []byte) {
	word, rest := Word(Trim(line))
	tag := parseTag(word)
	g.read(tag, tags[tag].line, rest)
}

// ParseRequest reads a GUI's line. A server answers suc to NoTag, and sbp to Broken or Extra.
func (g *GUILine) ParseRequest(line []byte) {
	word, rest := Word(Trim(line))
	tag := parseTag(word)
	g.read(tag, tags[tag].request, rest)
}

// Exact reports whether the line is of a known kind and has exactly its fields.
func (g *GUILine) Exact() bool { return g.Tag != NoTag && !g.Broken && len(g.Extra) == 0 }

func (g *GUILine) read(tag Tag, fields string, rest []byte) {
	*g = GUILine{Members: g.Members[:0]}
	if fields == "-" {
		return
	}
	g.Tag, g.Extra = tag, rest
	for i := 0; i < len(fields) && !g.Broken; i++ {
		g.field(fields[i])
	}
}

// field takes one field off the front of Extra.
func (g *GUILine) field(kind byte) {
	switch kind {
	case 'p':
		g.Player = g.id()
	case 'e':
		g.Egg = g.id()
	case 'x':
		g.At.X = g.number()
	case 'y':
		g.At.Y = g.number()
	case 'l':
		g.Level = g.number()
	case 'n':
		g.Number = g.number()
	case 'o':
		g.Facing = Facing(g.within(int(North), int(West)))
	case 'r':
		g.Resource = Resource(g.within(0, int(Resources)-1))
	case 'q':
		for r := range g.Stock {
			g.Stock[r] = int32(g.number())
		}
	case 'm':
		for first := true; first || len(g.Extra) > 0 && !g.Broken; first = false {
			if id := g.id(); !g.Broken {
				g.Members = append(g.Members, id)
			}
		}
	case 'w':
		g.Text, g.Extra = Word(g.Extra)
		g.Broken = len(g.Text) == 0
	case 't':
		g.Text, g.Extra = g.Extra, nil
		g.Broken = len(g.Text) == 0 && g.Tag != Smg && g.Tag != Pbc
	}
}

func (g *GUILine) number() int { return g.numberAfter(0) }

func (g *GUILine) numberAfter(skip int) int {
	if g.Broken {
		return 0
	}
	word, rest := Word(g.Extra[skip:])
	n, ok := Number(word)
	if g.Broken = !ok; ok {
		g.Extra = rest
	}
	return n
}

func (g *GUILine) within(low, high int) int {
	n := g.number()
	if n < low || n > high {
		g.Broken = true
		return 0
	}
	return n
}

func (g *GUILine) id() int {
	if len(g.Extra) > 0 && g.Extra[0] == '#' {
		return g.numberAfter(1)
	}
	n := g.number()
	g.Bare = g.Bare || !g.Broken
	return n
}
