package wire

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// A Defect is one way in which a reply does not have its shape.
type Defect struct {
	Rule string // The rule's id, such as "json-train".
	Text string
}

const maxDefects = 16

// A Decoder reads the bodies of replies. It reads all that it can, gives zero for the
// rest, and lists the defects. An unknown key is not a defect.
type Decoder struct {
	Dialect Dialect
	// Trusting skips the check that a body is valid JSON, for speed.
	Trusting bool
	// Defects are those of the last body read.
	Defects []Defect
	// Seen lists the rules that the last body was checked against.
	Seen []string

	stack object
	names map[string]string
}

// A shape is one object of a reply, and the rule that describes it.
type shape struct {
	object
	d          *Decoder
	rule, what string
}

func (d *Decoder) defect(rule, format string, args ...any) {
	if len(d.Defects) < maxDefects {
		d.Defects = append(d.Defects, Defect{rule, fmt.Sprintf(format, args...)})
	}
}

func (d *Decoder) root(body []byte, rule, what string) shape {
	d.Defects, d.Seen, d.stack = d.Defects[:0], d.Seen[:0], d.stack[:0]
	root, _ := next(body)
	if !d.Trusting {
		var err error
		if root, err = parseBody(body); err != nil {
			d.defect(rule, "%s: %v", what, err)
			return shape{d: new(Decoder)}
		}
	}
	return d.open(root, rule, what)
}

func (d *Decoder) open(v value, rule, what string) shape {
	if !slices.Contains(d.Seen, rule) {
		d.Seen = append(d.Seen, rule)
	}
	if !v.starts('{') {
		d.defect(rule, "%s should be an object, and is %s", what, excerpt(v))
		return shape{d: new(Decoder)} // Its keys are not missed one by one.
	}
	start := len(d.stack)
	d.stack = v.members(d.stack)
	return shape{d.stack[start:], d, rule, what}
}

func excerpt(v value) string {
	const limit = 40
	switch {
	case v == nil:
		return "missing"
	case len(v) > limit:
		return string(v[:limit]) + "…"
	}
	return string(v)
}

func (s shape) wrong(key, want string) {
	what := s.what
	if id, ok := s.get("idx").integer(); ok && key != "idx" && len(s.object) < len(s.d.stack) {
		what += " " + strconv.Itoa(id)
	}
	s.d.defect(s.rule, "%s: %q should be %s, and is %s", what, key, want, excerpt(s.get(key)))
}

func (s shape) int(key string) int {
	n, ok := s.get(key).integer()
	if !ok {
		s.wrong(key, "an integer")
	}
	return n
}

func (s shape) intOrNull(key string) int {
	v := s.get(key)
	n, ok := v.integer()
	if !ok && !v.starts('n') {
		s.wrong(key, "an integer or null")
	}
	return n
}

// text shares one copy of each name, since every layer 1 repeats them.
func (s shape) text(key string) string {
	v := s.get(key)
	if !v.starts('"') {
		s.wrong(key, "a string")
		return ""
	}
	raw := v.unquote()
	text, ok := s.d.names[string(raw)]
	if !ok {
		if s.d.names == nil || len(s.d.names) > 2*MaxPoints {
			s.d.names = map[string]string{}
		}
		text = string(raw[:min(len(raw), MaxName)])
		s.d.names[text] = text
	}
	return text
}

func (s shape) flag(key string) bool {
	v := s.get(key)
	if !v.starts('t') && !v.starts('f') {
		s.wrong(key, "true or false")
	}
	return v.starts('t')
}

func (s shape) list(key string) value {
	v := s.get(key)
	if !v.starts('[') {
		s.wrong(key, "a list")
	}
	return v
}

func (s shape) pair(key string) (a, b int) {
	count, ok := 0, true
	for item := range s.get(key).items() {
		n, isInt := item.integer()
		a, b, count, ok = b, n, count+1, ok && isInt
	}
	if !ok || count != 2 {
		s.wrong(key, "a list of two integers")
	}
	return a, b
}

// sorted puts a list in rising order of id, as it should have come.
func sorted[T any](d *Decoder, list []T, what string, id func(*T) int) {
	for i := 1; i < len(list); i++ {
		if before, after := id(&list[i-1]), id(&list[i]); after <= before && after != 0 {
			d.defect("wire-order", "%s %d is listed after %s %d", what, after, what, before)
			slices.SortStableFunc(list, func(a, b T) int { return cmp.Compare(id(&a), id(&b)) })
			break
		}
	}
	if len(list) > 1 && !slices.Contains(d.Seen, "wire-order") {
		d.Seen = append(d.Seen, "wire-order")
	}
}

// Graph reads layer 0.
func (d *Decoder) Graph(body []byte) *Map {
	k := &spellings[d.Dialect]
	root := d.root(body, "json-layer-0", "layer 0")
	m := &Map{ID: root.int("idx"), Name: root.text("name")}
	for item := range root.list(k.points).items() {
		s := d.open(item, "json-layer-0", "point")
		m.Points = append(m.Points, Point{ID: s.int("idx"), Post: s.intOrNull(k.postID)})
	}
	for item := range root.list(k.lines).items() {
		s := d.open(item, "json-layer-0", "line")
		l := Line{ID: s.int("idx"), Length: s.int("length")}
		l.From, l.To = s.pair(k.points)
		m.Lines = append(m.Lines, l)
	}
	sorted(d, m.Points, "point", func(p *Point) int { return p.ID })
	sorted(d, m.Lines, "line", func(l *Line) int { return l.ID })
	return m
}

// Coordinates reads layer 10, as a map that has only a size and points.
func (d *Decoder) Coordinates(body []byte) *Map {
	root := d.root(body, "json-layer-10", "layer 10")
	m := &Map{ID: root.int("idx")}
	m.Width, m.Height = root.pair("size")
	for item := range root.list(spellings[d.Dialect].coordinates).items() {
		s := d.open(item, "json-layer-10", "coordinate")
		m.Points = append(m.Points, Point{ID: s.int("idx"), X: s.int("x"), Y: s.int("y")})
	}
	slices.SortStableFunc(m.Points, func(a, b Point) int { return cmp.Compare(a.ID, b.ID) })
	return m
}

// Situation reads layer 1 into dst, whose lists of posts, trains and ratings it reuses.
func (d *Decoder) Situation(body []byte, dst *Situation) {
	k := &spellings[d.Dialect]
	root := d.root(body, "json-layer-1", "layer 1")
	dst.MapID, dst.Posts = root.int("idx"), dst.Posts[:0]
	for item := range root.list(k.posts).items() {
		dst.Posts = append(dst.Posts, d.post(item))
	}
	sorted(d, dst.Posts, "post", func(p *Post) int { return p.ID })
	dst.Trains = d.trains(root.list(k.trains), dst.Trains[:0])
	if dst.Ratings = dst.Ratings[:0]; root.d == d {
		dst.Ratings = d.ratings(root.get(k.ratings), dst.Ratings)
	}
}

// Player reads the reply to LOGIN or PLAYER.
func (d *Decoder) Player(body []byte) Player {
	k := &spellings[d.Dialect]
	root := d.root(body, "json-player", "the player")
	if root.d != d {
		return Player{}
	}
	p := Player{ID: root.text("idx"), Name: root.text("name"), Town: d.post(root.get("town"))}
	home := d.open(root.get("home"), "json-player", "home")
	if point, post := home.int("idx"), home.int(k.postID); len(d.Defects) == 0 && (point != p.Town.Point || post != p.Town.ID) {
		d.defect("json-player", "home is post %d at point %d, but the town is post %d at point %d", post, point, p.Town.ID, p.Town.Point)
	}
	p.Trains = d.trains(root.list(k.trains), nil)
	if d.Dialect != Classic {
		root.flag("in_game")
	}
	switch d.Dialect {
	case Contest:
		p.Ready = root.flag("turn_done")
	case Final:
		p.Rating = root.int("rating")
	default:
	}
	return p
}

// Games reads the reply to GAMES.
func (d *Decoder) Games(body []byte) []Listing {
	var games []Listing
	for item := range d.root(body, "games-list", "the reply").list("games").items() {
		s := d.open(item, "games-list", "a game")
		g := Listing{s.text("name"), s.int("num_players"), s.int("num_turns"), Phase(s.int("state"))}
		if g.Phase != Waiting && g.Phase != Running {
			s.wrong("state", "1 or 2")
		}
		games = append(games, g)
	}
	return games
}

// PastGames reads the reply to OBSERVER.
func (d *Decoder) PastGames(body []byte) []PastGame {
	var games []PastGame
	for item := range d.root(body, "observer-list", "the reply").list("games").items() {
		s := d.open(item, "observer-list", "game")
		g := PastGame{
			ID: s.int("idx"), MapID: s.int("map_idx"), Length: s.int("length"), Players: s.int("num_players"),
			Name: s.text("name"), Created: s.text("created_at"),
		}
		if data := s.get("data"); !data.starts('n') {
			g.Ratings = d.ratings(data, []Rating{})
		}
		games = append(games, g)
	}
	return games
}

// Refusal reads the body of a failed request, and returns its text.
func (d *Decoder) Refusal(body []byte) string {
	if d.Dialect != Classic {
		return d.root(body, "wire-error-body", "the refusal").text("error")
	}
	if d.root(nil, "wire-error-body", ""); len(body) > 0 {
		d.defect("wire-error-body", "a refusal should have no body, and has %s", excerpt(body))
	}
	return ""
}

func (d *Decoder) post(v value) Post {
	k := &spellings[d.Dialect]
	s := d.open(v, "json-post", "post")
	p := Post{ID: s.int("idx"), Name: s.text("name"), Kind: Kind(s.int("type")), Point: s.int(k.pointID)}
	p.Events = d.events(s.list(k.events))
	if p.Kind < Town || p.Kind > Storage {
		s.wrong("type", "1, 2 or 3")
		p.Kind = NoCargo
		return p
	}
	if s.rule = [...]string{Town: "json-town", Market: "json-market", Storage: "json-storage"}[p.Kind]; !slices.Contains(d.Seen, s.rule) {
		d.Seen = append(d.Seen, s.rule)
	}
	if p.Kind != Storage {
		p.Product, p.ProductCap = s.int("product"), s.int("product_capacity")
	}
	if p.Kind != Market {
		p.Armor, p.ArmorCap = s.int("armor"), s.int("armor_capacity")
	}
	if p.Kind != Town {
		p.Refill = s.int("replenishment")
		return p
	}
	p.Population, p.PopulationCap = s.int("population"), s.int("population_capacity")
	p.Level, p.Price, p.Penalty = s.level(), s.intOrNull("next_level_price"), s.int(k.penalty)
	if !s.get(k.playerID).starts('n') {
		p.Owner = s.text(k.playerID)
	}
	return p
}

// level is always one that the tables have.
func (s shape) level() int {
	level, _ := s.get("level").integer()
	if level < 1 || level > MaxLevel {
		s.wrong("level", "1, 2 or 3")
		return 1
	}
	return level
}

func (d *Decoder) trains(list value, dst []Train) []Train {
	k := &spellings[d.Dialect]
	for item := range list.items() {
		s := d.open(item, "json-train", "train")
		t := Train{
			ID: s.int("idx"), Owner: s.text(k.playerID),
			Line: s.int("line_idx"), Position: s.int("position"), Speed: s.int("speed"),
			Level: s.level(), Price: s.intOrNull("next_level_price"),
			Goods: s.int("goods"), GoodsCap: s.int("goods_capacity"), Cargo: Kind(s.intOrNull(k.cargo)),
			Cooldown: s.int("cooldown"), Events: d.events(s.list(k.events)),
		}
		if t.Cargo != NoCargo && t.Cargo != Market && t.Cargo != Storage {
			s.wrong(k.cargo, "null, 2 or 3")
			t.Cargo = NoCargo
		}
		if d.Dialect != Classic {
			t.Fuel, t.FuelCap = s.int("fuel"), s.int("fuel_capacity")
			s.int("fuel_consumption")
		}
		dst = append(dst, t)
	}
	sorted(d, dst, "train", func(t *Train) int { return t.ID })
	return dst
}

func (d *Decoder) events(list value) []Event {
	var events []Event
	for item := range list.items() {
		s := d.open(item, "event-shapes", "an event")
		code, known := s.int("type"), false
		for topic, t := range topics {
			if t.code == code && s.get(t.field) != nil {
				events, known = append(events, Event{Topic(topic), s.int("tick"), s.int(t.field)}), true
				break
			}
		}
		if !known {
			d.defect("event-shapes", "no event has the type and field of %s", excerpt(item))
		}
	}
	return events
}

func (d *Decoder) ratings(table value, dst []Rating) []Rating {
	rows := d.open(table, "json-rating", "the rating table")
	for _, row := range rows.object {
		key := string(row.key)
		if d.Dialect == Classic {
			dst = append(dst, Rating{Name: key, Value: rows.int(key)})
			continue
		}
		s := d.open(row.value, "json-rating", "a rating")
		r := Rating{ID: s.text("idx"), Name: s.text("name"), Value: s.int("rating")}
		if r.ID != key && r.ID != "" {
			s.wrong("idx", "its key "+strconv.Quote(key))
		}
		if d.Dialect == Final {
			r.Town = s.text("town")
		}
		dst = append(dst, r)
	}
	return dst
}

// Sniff tells the dialect from the body of the reply to an accepted LOGIN.
func Sniff(body []byte) (d Dialect, sure bool) {
	root, _ := next(body)
	switch members := root.members(nil); {
	case members.get(spellings[Final].trains) != nil:
		return Final, true
	case members.get(spellings[Classic].trains) == nil:
		return Classic, false
	case members.get("in_game") != nil || members.get("turn_done") != nil:
		return Contest, true
	}
	return Classic, true
}
