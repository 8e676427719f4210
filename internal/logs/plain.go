package logs

import (
	"bytes"
	"slices"
	"time"

	"example.com/rewind/game"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/record"
)

const (
	// The first lines of a plain log decide its game and its layout.
	sampleLines = 400
	sampleBytes = 4 << 20
	// maxHeld limits the lines that wait for the server's next message.
	maxHeld = 1000
	// maxTyped is the most characters that may be echoed in front of a server's line.
	maxTyped = 40
)

// A plainLog reads the lines of one connection after another, as a terminal or a program
// saved them.
type plainLog struct {
	*reader
	layout
	header record.Header
	notes  []record.Line // The comments at the top of the file.

	s        *session // Or nil before the first message of a session.
	sorter   Sorter   // Or nil if the game has none.
	clock    clock
	greeting []byte
	// held are the lines since the server's last message. If another message follows, they
	// are traffic. If not, the unknown ones are a header, a shell's prompt or the like.
	held    []entry
	waiting *entry // The sorter needs the line after this one.
	echo    bool   // The session shows what was typed.
	typed   []byte // The start of a line whose echo was interrupted by the server.

	skipped      int
	firstSkipped entry
}

// An entry is a line of a plain log without its time and label.
type entry struct {
	record.Line
	when time.Duration
	from game.Side // By its label.
}

func (r *reader) readPlain(t *record.Transcript) error {
	p := &plainLog{reader: r, header: t.Header}
	var sample []record.Line
	size := 0
	for l, err := range t.Lines() {
		if err != nil {
			return err
		}
		if l.Note != nil {
			p.notes = append(p.notes, l)
		}
		if l.Note != nil || l.Kind != game.Reply {
			continue
		}
		text, interrupted := visible(l.Data)
		l.Data, l.Cut = bytes.Clone(text), l.Cut || interrupted
		if p.game != nil {
			err = p.take(l)
		} else if sample, size = append(sample, l), size+len(text); len(sample) == sampleLines || size > sampleBytes {
			err = p.start(sample)
		}
		if err != nil {
			return err
		}
	}
	if p.game == nil {
		if err := p.start(sample); err != nil {
			return err
		}
	}
	return p.finish(sample[0].Data)
}

// start decides the game and the layout, and reads the sample.
func (p *plainLog) start(sample []record.Line) error {
	if bytes.Count(sample[0].Data, []byte{0}) > 1 { // A binary file may hold a game's lines among other bytes.
		return refusef("%w", safetext.ErrNotText)
	}
	var ok bool
	if p.layout, ok = bestLayout(p.games, sample); !ok {
		if _, knows := p.games[0].(game.Recognizer); knows || p.Game == "" {
			return refuseText(sample[0].Data)
		}
		p.game = p.games[0] // The user named a game that cannot recognize its own lines.
	}
	if p.mixed[0] != "" {
		return refuseMixture(p.mixed[0], p.mixed[1])
	}
	p.header.Untimed = !p.timed
	for _, l := range sample {
		if err := p.take(l); err != nil {
			return err
		}
	}
	return nil
}

func refuseMixture(a, b string) error {
	return refusef("it seems to be a program's own log, which mixes several connections or kinds of line: messages stand behind %s and behind %s",
		safetext.Clip(a, 50), safetext.Clip(b, 50))
}

func (p *plainLog) finish(first []byte) error {
	if p.endSession(); len(p.sessions) == 0 {
		return refuseText(first)
	}
	if e := p.firstSkipped; p.skipped == 1 {
		p.warnf("line %d is not part of the traffic, and was left out: %s", e.Number, safetext.Clip(e.Data, 50))
	} else if p.skipped > 1 {
		p.warnf("%d lines are not part of the traffic, and were left out; the first is line %d: %s", p.skipped, e.Number, safetext.Clip(e.Data, 50))
	}
	return nil
}

// take reads one line of the file.
func (p *plainLog) take(l record.Line) error {
	if len(bytes.TrimSpace(l.Data)) == 0 {
		return nil
	}
	if l.Data[0] == 'S' && scriptMark.Match(l.Data) {
		if n := len(p.held); n > 0 { // Script adds a newline before its last line.
			p.held[n-1].Cut = true
		}
		p.endSession()
		return nil
	}
	e := entry{Line: l}
	text, when := p.cutTime(l.Data)
	var ok bool
	if e.Data, e.from, ok = p.cutLabel(text); !ok {
		return p.takeUnlabelled(e)
	}
	e.when = when
	p.repairEcho(&e)
	if e.from == game.FromServer && p.isServers(e.Data) {
		return p.takeMessage(e)
	}
	if n := len(e.Data) - len(p.greeting); p.greeting != nil && bytes.HasSuffix(e.Data, p.greeting) && !p.isClients(e) {
		p.warnf("line %d is cut short by the start of the next session, so it was left out", e.Number)
		e.Data = e.Data[n:]
		return p.takeMessage(e)
	}
	if len(e.Data) > 0 {
		p.hold(e)
	}
	return nil
}

// takeUnlabelled leaves out a line that has neither label. It is the program's own remark,
// unless it ends in a message.
func (p *plainLog) takeUnlabelled(e entry) error {
	at, from, found := findMessage(p.game, e.Data)
	label, usual := string(bytes.TrimSpace(e.Data[:at])), string(p.labels[from])
	switch {
	case found && sameButForDigits(label, usual):
		return refuseMixture(`"`+usual+`"`, `"`+label+`"`)
	case found && p.s != nil:
		p.release()
		p.emit(nil)
		p.s.lose("line %d of the log, which holds a message behind an unknown prefix", e.Number)
	}
	p.skip(e)
	return nil
}

func (p *plainLog) isServers(text []byte) bool {
	_, knows := p.game.(game.Recognizer)
	return !knows || resembles(p.game, game.FromServer, text)
}

func (p *plainLog) isClients(e entry) bool {
	return p.labelled && e.from == game.FromClient && len(p.labels[e.from]) > 0 || resembles(p.game, game.FromClient, e.Data)
}

// repairEcho separates a server's line from the characters that the user was typing when it
// arrived, and puts those characters back in front of the rest of the typed line.
func (p *plainLog) repairEcho(e *entry) {
	if !p.echo || p.labelled {
		return
	}
	if len(p.typed) > 0 {
		whole := entry{Line: e.Line, when: e.when}
		if whole.Data = slices.Concat(p.typed, e.Data); p.isClients(whole) && !p.isServers(whole.Data) && len(e.Data) <= maxTyped {
			e.Data, p.typed = whole.Data, nil
			return
		}
	}
	if p.isServers(e.Data) || p.isClients(*e) {
		return
	}
	const shortest = 6 // A mistyped command may end in a short reply by chance.
	for at := 1; at <= min(maxTyped, len(e.Data)-shortest); at++ {
		if rest := e.Data[at:]; !isDigit(rest[0]) && rest[0] != ' ' && p.isServers(rest) && !greets(p.game, rest) {
			p.typed, e.Data = append(p.typed[max(0, len(p.typed)-maxTyped):], e.Data[:at]...), rest
			return
		}
	}
	e.Data, p.typed = slices.Concat(p.typed, e.Data), nil
}

func (p *plainLog) hold(e entry) {
	p.echo = p.echo || !e.Cut && p.isClients(e)
	if len(p.held) == maxHeld && p.s != nil {
		p.release()
	} else if len(p.held) == maxHeld {
		p.skip(p.held[0])
		p.held = p.held[1:]
	}
	p.held = append(p.held, e)
}

// takeMessage reads a line that the server sent. A greeting begins a new session.
func (p *plainLog) takeMessage(e entry) error {
	greeting := greets(p.game, e.Data)
	if greeting {
		p.greeting = e.Data
	}
	if greeting || p.s == nil {
		early := p.cutEarly()
		p.endSession()
		if err := p.beginSession(e.Number); err != nil {
			return err
		}
		p.held, p.echo = early, len(early) > 0
	}
	p.release()
	p.emit(&e)
	return nil
}

// cutEarly takes from the held lines those that the client sent before it was greeted. A
// shell's prompt may stand among them.
func (p *plainLog) cutEarly() (early []entry) {
	start := slices.IndexFunc(p.held, func(e entry) bool { return spectates(p.game, e.Data) })
	if start < 0 {
		// After another session, commands are the last ones of that session.
		if start = slices.IndexFunc(p.held, p.isClients); start < 0 || p.s != nil {
			return nil
		}
		if start > 0 && !bytes.ContainsAny(bytes.TrimSpace(p.held[start-1].Data), " \t") {
			start-- // A player's name comes before its commands.
		}
	}
	for i, e := range p.held[start:] {
		if i == 0 || p.isClients(e) {
			early = append(early, e)
		} else {
			p.skip(e)
		}
	}
	p.held = p.held[:start]
	return early
}

func (p *plainLog) beginSession(number int) (err error) {
	if p.s, err = p.begin(p.game, p.header); err != nil {
		return err
	}
	if talker, ok := p.game.(Talker); ok {
		p.sorter = talker.Sorter()
	}
	for _, note := range p.notes {
		p.write(p.s, note)
	}
	p.write(p.s, record.Line{Input: game.Input{Kind: game.Connect, Conn: 1}, Number: number})
	p.notes, p.clock = nil, clock{}
	return nil
}

func (p *plainLog) endSession() {
	for i, e := range p.held {
		labelled := e.from == game.FromServer && len(p.labels[e.from]) > 0 && p.labelled
		if p.s != nil && (p.isClients(e) || labelled || e.Cut && i == 0) {
			p.emit(&e)
		} else {
			p.skip(e)
		}
	}
	if p.s != nil {
		p.emit(nil)
		p.s.close()
	}
	p.s, p.held, p.echo, p.typed = nil, nil, false, nil
}

// release writes the held lines as traffic.
func (p *plainLog) release() {
	for _, e := range p.held {
		p.emit(&e)
	}
	p.held = p.held[:0]
}

// emit writes the waiting line, now that the next one is known. Next is nil at the end.
func (p *plainLog) emit(next *entry) {
	e := p.waiting
	if p.waiting = next; e == nil {
		return
	}
	// The start of a server's line can look like a whole request.
	if !p.labelled && p.sorter != nil && (p.echo || !e.Cut) {
		var after []byte
		if next != nil {
			after = next.Data
		}
		var sent bool
		if e.from, sent = p.sorter.From(e.Data, after); !sent {
			p.skip(*e)
			return
		}
	}
	if e.from == game.FromClient {
		e.Kind, p.echo = game.Message, true
	}
	if p.timed {
		e.Micros = p.clock.read(e.when).Microseconds()
	}
	p.write(p.s, e.Line)
}

func (p *plainLog) skip(e entry) {
	if p.skipped++; p.skipped == 1 || e.Number < p.firstSkipped.Number {
		p.firstSkipped = e
	}
}
