package check_test

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"example.com/rewind/ai"
	"example.com/rewind/game"
	"example.com/rewind/inspect"
	"example.com/rewind/internal/games/zappy/check"
	"example.com/rewind/internal/games/zappy/wire"
	"example.com/rewind/internal/testkit/zappytest"
	"example.com/rewind/record"
	"example.com/rewind/server"
)

// A log is traffic and the flags of the server that made it. Connection 1 is a GUI.
type log struct {
	args  []string
	lines []record.Line
}

const gui game.Conn = 1

const unit = 10_000 // Microseconds, at the default speed.

func seeds(few, all int) int {
	if os.Getenv("REWIND_SOAK") != "" {
		return all
	}
	return few
}

func play(tb testing.TB, seed uint64, units int64, args []string, bots ...game.Bot) log {
	tb.Helper()
	rec := zappytest.Journal(tb, server.Config{Seed: seed, Limit: units}, args, func(e *server.Engine) {
		for i, bot := range bots {
			e.Join(bot)
			if err := e.Apply(game.Time(i+1)*11*wire.Unit, game.Input{}); err != nil {
				tb.Fatal(err)
			}
		}
		if _, err := e.Run(tb.Context()); err != nil {
			tb.Fatal(err)
		}
	})
	return log{args, zappytest.Lines(tb, rec)}
}

func hostileGame(tb testing.TB, seed uint64) log {
	tb.Helper()
	return log{zappytest.Flags, zappytest.Lines(tb, zappytest.Hostile(tb, seed, 2500))}
}

var strollFlags = strings.Fields("-x 10 -y 10 -n red blue -c 4 -f 100 --display-eggs true")

func strollers(seed uint64) []game.Bot {
	bots := []game.Bot{&poller{}}
	for i := range uint64(9) {
		team := [...]string{"red", "blue"}[i%2]
		bots = append(bots, &stroller{dice: game.SeededDice{Seed: seed<<8 + i}, team: team, fasting: i == 2 || i == 3, leaving: i == 4})
	}
	return append(bots, &stroller{team: "green"}, &stroller{team: "redx"})
}

// strollGame has every command, from clients that keep count of their answers.
func strollGame(tb testing.TB, seed uint64) log {
	tb.Helper()
	return play(tb, seed, 3000, strollFlags, strollers(seed)...)
}

// wonGame is our own bots climbing to the win.
func wonGame(tb testing.TB, seed uint64) log {
	tb.Helper()
	bots := []game.Bot{&poller{}}
	for i := range uint64(wire.Winners) {
		bot, err := ai.New("zappy", ai.Options{Name: "red", Seed: seed<<8 + i})
		if err != nil {
			tb.Fatal(err)
		}
		bots = append(bots, bot)
	}
	return play(tb, seed, 12_000, strings.Fields("-x 12 -y 11 -n red -c 6 -f 100 --display-eggs true"), bots...)
}

var samples sync.Map

// sample returns a copy of one game of a kind, which is played once.
func sample(tb testing.TB, kind string) log {
	tb.Helper()
	l, ok := samples.Load(kind)
	if !ok {
		l = map[string]func(testing.TB, uint64) log{"stroll": strollGame, "won": wonGame, "hostile": hostileGame}[kind](tb, 2)
		samples.Store(kind, l)
	}
	return log{l.(log).args, slices.Clone(l.(log).lines)}
}

// A poller is a GUI that makes each request in turn.
type poller struct {
	events, next int
	speed        string
}

var polls = []string{"mct", "ppo #0", "pin #1", "plv #0", "bct 1 2", "msz", "sgt", "tna", "foo", "bct 99 99", "pin #9999", "sst 100"}

func (*poller) Start(game.Link) {}

func (p *poller) Hear(msg []byte, link game.Link) {
	if string(msg) == wire.Welcome {
		link.Send([]byte(wire.Graphic))
	} else if speed, told := bytes.CutPrefix(msg, []byte("sgt ")); told {
		p.speed = string(speed)
	} else if bytes.HasPrefix(msg, []byte("pgt")) {
		if p.events++; p.events%4 == 0 {
			link.Send([]byte(strings.Replace(polls[p.next%len(polls)], "100", p.speed, 1)))
			p.next++
		}
	}
}

// A stroller forages, calls, forks, pushes and holds rituals, one batch of commands at a time.
type stroller struct {
	dice             game.SeededDice
	team             string
	fasting, leaving bool
	joined, frozen   bool
	awaited          []string
	batches          int
	sights           []wire.Sight
}

func (*stroller) Start(game.Link) {}

func (s *stroller) Hear(msg []byte, link game.Link) {
	switch reply := wire.ParseReply(msg); {
	case reply.Kind == wire.ReplyWelcome:
		link.Send([]byte(s.team))
	case !s.joined:
		if s.joined = reply.Kind == wire.ReplySize; reply.Kind == wire.ReplyKO {
			link.Close()
		}
	case reply.Kind == wire.ReplyMessage || reply.Kind == wire.ReplyEject || reply.Kind == wire.ReplyDead:
		return
	case reply.Kind == wire.ReplyUnderway:
		if s.frozen = true; len(s.awaited) > 0 && s.awaited[0] == "Incantation" {
			s.awaited = s.awaited[1:]
		}
	case s.frozen:
		s.frozen = false
	case len(s.awaited) > 0:
		if s.awaited = s.awaited[1:]; reply.Kind == wire.ReplyLook {
			s.sights, _ = wire.ParseLook(s.sights[:0], msg)
		}
	}
	if s.batches++; s.leaving && s.batches == 150 {
		link.Close()
	} else if s.joined && !s.frozen && len(s.awaited) == 0 {
		batch := s.choose(link)
		s.awaited = batch[:min(len(batch), wire.QueueLimit)]
		for _, line := range batch {
			link.Send([]byte(line))
		}
	}
}

func (s *stroller) choose(link game.Link) []string {
	roll := func(n int) int { return s.dice.Draw("", n) }
	var here wire.Sight
	if len(s.sights) > 0 {
		here, s.sights = s.sights[0], nil
	}
	item := wire.Resource(1 + roll(6)).String()
	switch n := roll(100); {
	case here.Stock[wire.Food] > 0 && !s.fasting:
		return []string{"Take food"}
	case (here.Players > 1 || here.Eggs > 0) && n < 60:
		return []string{"Eject"}
	case here.Stock[wire.Linemate] > 0 && n < 25:
		return []string{"Incantation", "Right", "Look"}
	case here.Stock[wire.Linemate] > 0 && n < 70:
		return []string{"Take linemate", "Inventory"}
	case n < 45:
		return []string{"Forward", "Look"}
	case n < 60:
		return []string{[...]string{"Left", "Right"}[n%2], "Look"}
	case n < 70:
		return []string{"Look", "Take " + item}
	case n < 76:
		return []string{"Set " + [...]string{item, "linemate"}[n%2], "Inventory"}
	case n < 84:
		return []string{fmt.Sprintf("Broadcast call number %d", roll(1000))}
	case n < 87:
		return []string{[...]string{"Dance", "Take gold", "Look up", "Forwardx", "Takex food"}[roll(5)]}
	case n < 89:
		return []string{"Fork", "Connect_nbr"}
	case n < 90:
		return slices.Repeat([]string{"Inventory"}, 14)
	case n < 91:
		link.Spawn(&stroller{dice: game.SeededDice{Seed: uint64(roll(1 << 30))}, team: s.team})
	}
	return []string{"Connect_nbr", "Inventory"}
}

func (l log) judge(options inspect.CheckOptions) inspect.Judgement {
	return check.Check(record.Header{Capture: true, Args: l.args}, slices.Values(l.lines), options)
}

func broken(j inspect.Judgement, verdict inspect.Verdict) []string {
	var ids []string
	for _, r := range j.Rules {
		if r.Verdict == verdict {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func ruleOf(j inspect.Judgement, id string) inspect.Rule {
	return j.Rules[slices.IndexFunc(j.Rules, func(r inspect.Rule) bool { return r.ID == id })]
}

// describe gives the first findings of each rule with that verdict.
func describe(j inspect.Judgement, verdict inspect.Verdict) string {
	var text strings.Builder
	for _, id := range broken(j, verdict) {
		findings := ruleOf(j, id).Findings
		fmt.Fprintf(&text, "\n%s (%d): step %d: %.300s", id, len(findings), findings[0].Step, findings[0].Text)
	}
	return text.String()
}

// innocent fails the test if the log is found at fault.
func (l log) innocent(t *testing.T, name string) inspect.Judgement {
	t.Helper()
	j := l.judge(inspect.CheckOptions{})
	if text := describe(j, inspect.Fail); text != "" {
		t.Errorf("%s is accused:%s", name, text)
		l.save(t, name)
	}
	return j
}

// save writes a transcript for a failure to be studied, if the test keeps its artifacts.
func (l log) save(t *testing.T, name string) {
	t.Helper()
	var text bytes.Buffer
	err := record.WriteTranscript(&text, record.Header{Game: "zappy", Args: l.args}, false, func(yield func(record.Line, error) bool) {
		for _, line := range l.lines {
			if !yield(line, nil) {
				return
			}
		}
	})
	if err = cmp.Or(err, os.WriteFile(t.ArtifactDir()+"/"+strings.ReplaceAll(name, " ", "-")+".tsv", text.Bytes(), 0o600)); err != nil {
		t.Log(err)
	}
}

// An exchange is one of the server's lines, with what a rewriting proxy could know about it.
type exchange struct {
	record.Line
	text    string
	words   []string
	command string // That it answers, where no ritual or overflow has confused the count.
}

func (e exchange) is(word string) bool { return len(e.words) > 0 && e.words[0] == word }

func (e exchange) number(i int) int {
	n, _ := strconv.Atoi(strings.Trim(e.words[i], "#,"))
	return n
}

// with returns the line with one word changed.
func (e exchange) with(i int, word any) []string {
	words := slices.Clone(e.words)
	words[i] = fmt.Sprint(word)
	return []string{strings.Join(words, " ")}
}

// rewrite replaces each of the server's lines for which edit does not return nil.
func (l log) rewrite(edit func(e *exchange) []string) log {
	var lines []record.Line
	queues, frozen := map[game.Conn][]string{}, map[game.Conn]bool{}
	for _, line := range l.lines {
		if line.Kind == game.Message && len(queues[line.Conn]) < wire.QueueLimit {
			queues[line.Conn] = append(queues[line.Conn], string(line.Data))
		}
		if line.Kind != game.Reply {
			lines = append(lines, line)
			continue
		}
		e := exchange{Line: line, text: string(line.Data), words: strings.Fields(string(line.Data))}
		queue := queues[line.Conn]
		switch kind := wire.ParseReply(line.Data).Kind; {
		case line.Conn == gui || kind == wire.ReplyMessage || kind == wire.ReplyEject || kind == wire.ReplyDead || kind == wire.ReplySize:
		case frozen[line.Conn]:
			frozen[line.Conn] = false
		case kind == wire.ReplyUnderway && (len(queue) == 0 || queue[0] != "Incantation"):
			frozen[line.Conn] = true
		case len(queue) > 0:
			e.command, queues[line.Conn], frozen[line.Conn] = queue[0], queue[1:], kind == wire.ReplyUnderway
		}
		texts := edit(&e)
		if texts == nil {
			texts = []string{e.text}
		}
		for _, text := range texts {
			e.Data = []byte(text)
			lines = append(lines, e.Line)
		}
	}
	return log{l.args, lines}.sorted()
}

func (l log) sorted() log {
	slices.SortStableFunc(l.lines, func(a, b record.Line) int { return cmp.Compare(a.Micros, b.Micros) })
	for i := range l.lines {
		l.lines[i].Step = int64(i)
	}
	return l
}

func (l log) without(drop func(record.Line) bool) log {
	return log{l.args, slices.DeleteFunc(slices.Clone(l.lines), drop)}.sorted()
}

func (l log) jittered(seed uint64, most int) log {
	return log{l.args, zappytest.Jitter(l.lines, seed, most)}.sorted()
}

// dropped stands for no lines at all.
var dropped = []string{}
