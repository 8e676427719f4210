package scenarios_test

// A fault is a mistake planted in a copy of our server: code that runs just before
// an anchor in the Zappy package's source. The grader and its checker are built
// without it.
type fault struct {
	name     string
	rule     string // The one that grade must name.
	scenario string // One that must show it.
	file     string // Below internal/games/zappy.
	anchor   string
	code     string
}

const (
	atTakeCheck   = "\tswitch {\n\tcase w.tileAt(p.at).stock[r] == 0:"
	atSetCheck    = "\tswitch {\n\tcase p.inventory[r] == 0:"
	atQueueCheck  = "\tif p.queued == wire.QueueLimit {"
	atRun         = "\tw.timers.set(&p.command, w.now+o.left"
	atSight       = "\t\t\tb = append(w.sight(b, t), ',')"
	atSound       = "\t\t\tb := append(append(w.out.Begin(p.conn), \"message \"...)"
	atPush        = "\t\tw.move(victim, to)"
	atConsume     = "\tfor stone, amount := range recipe.Stones {"
	atEndCheck    = "\tif reason := w.obstacle(r.at, r.level, len(present))"
	atStartCheck  = "\tif reason := w.obstacle(caller.at, caller.level, len(members))"
	atRequest     = "\tswitch request.ParseRequest(line); {"
	atSettings    = "\tsize := wire.Size{Width: settings.Width"
	atWire        = "\tif settings == nil {"
	atHatched     = "\tw.nextPlayer++\n\tw.players = append"
	atDeath       = "\tif reason != view.CutOff {"
	atRefusal     = "\tif refusal != view.NoReason {"
	atFork        = "\t\tif !w.lay(p.team, p.id, p.at) {"
	atForward     = "\tw.report(view.Move, p,"
	atWin         = "\tif !w.over && p.level == wire.MaxLevel"
	atHandled     = "\tif w.watched() {\n\t\tb := wire.AppendItemLine("
	atEjectReport = "\tw.report(view.Eject, p,"
)

var faults = []fault{
	{"ignores-height", "cli-flags", "flags", "rules/world.go", atSettings, "settings.Height = settings.Width"},
	{"ignores-slots", "cli-flags", "flags", "rules/world.go", atSettings, "settings.Slots = 6"},
	{"crash-when-a-client-leaves", "stays-up", "disconnects", "rules/client.go", "\tswitch {\n\tcase c == nil:\n\tcase c.player != nil && len", "crash()"},
	{"crash-when-a-member-leaves", "stays-up", "disconnects", "rules/player.go", atDeath, "if p.ritual != nil { crash() }"},
	{"crash-on-a-long-line", "stays-up", "garbage", "rules/queue.go", atQueueCheck, "if len(line) > 4096 { crash() }"},
	{"hang-once-a-gui-has-joined", "stays-up", "late-gui", "rules/gui.go", "\tw.addGUI(c)\n", "hang()"},
	{"spin-on-an-unknown-request", "stays-up", "gui-requests", "rules/gui.go", "\t\tw.out.Send(conn, \"suc\\n\")", "for {}"},
	{"says-hello", "welcome", "handshake", "rules/client.go", "\t\tw.out.Send(conn, wire.Welcome+\"\\n\")\n\t}\n}", `w.out.Send(conn, "Welcome\n"); return`},
	{
		"position-in-the-handshake", "join-reply", "flags", "rules/player.go", "\tw.out.End(append(wire.AppendField(wire.AppendInt(b, w.size.Width)",
		"size := w.size; w.size = wire.Size{Width: p.at.X, Height: p.at.Y}; defer func() { w.size = size }()",
	},
	{"any-team-will-do", "join-reply", "handshake", "rules/client.go", "\tvar refusal view.Reason", "team = max(team, 0)"},
	{"hatches-off-its-egg", "join-spawn", "fork", "rules/player.go", atHatched, "p.at = w.size.Move(p.at, 3, 2)"},
	{"born-with-a-stone", "join-spawn", "handshake", "rules/player.go", atHatched, "p.inventory[wire.Sibur] = 1"},
	{
		"commands-run-at-once", "queue-order", "queue", "rules/queue.go", "\tif !p.started {\n\t\tw.advance(p)",
		"if p.started && cmd.Verb == wire.Inventory { p.queued--; w.perform(p, o) }",
	},
	{
		"a-fork-holds-everybody", "queue-order", "queue", "rules/queue.go", atRun,
		"for _, q := range w.players { if q != p && q.command.armed() && q.order(0).Verb == wire.Fork { o.left += q.command.due - w.now; break } }",
	},
	{"queue-of-five", "queue-limit", "queue", "rules/queue.go", atQueueCheck, "if p.queued == 5 { return }"},
	{
		"queue-without-limit", "queue-limit", "queue", "rules/queue.go", "\tcmd, text := wire.ParseCommand(line)",
		"if p.queued == wire.QueueLimit { overflow[p] = append(overflow[p], string(line)); return }",
	},
	{"joins-stall-once-a-gui-is-on", "join-reply", "handshake", "rules/client.go", "\tvar refusal view.Reason", "if w.watched() { return }"},
	{"answers-twice", "reply-format", "timing", "rules/actions.go", "\tw.report(view.Turn, p,", "w.ok(p)"},
	{"says-OK", "reply-format", "timing", "rules/actions.go", "\t\tw.ok(p)\n\tdefault:", `w.out.Send(p.conn, "OK\n"); return view.NoReason`},
	{"look-is-free", "command-cost", "timing", "rules/queue.go", atRun, "if o.Verb == wire.Look { o.left = wire.Unit }"},
	{"slow-fork", "command-cost", "timing", "rules/queue.go", atRun, "if o.Verb == wire.Fork { o.left *= 2 }"},
	{"short-ritual", "command-cost", "rituals", "rules/ritual.go", "\tw.timers.set(&r.end,", "length /= 2"},
	{
		// A server that mostly sleeps uses little processor time, so such a clock runs far too slowly.
		"clock-counts-processor-time", "command-cost", "timing", "rules/queue.go", atRun, "o.left *= game.Time(idleFactor())",
	},
	{"nonsense-is-ok", "unknown-command", "bad-commands", "rules/actions.go", atRefusal, "if o.Verb == wire.NoVerb { w.ok(p); return }"},
	{"nonsense-is-ignored", "unknown-command", "bad-commands", "rules/actions.go", atRefusal, "if o.Verb == wire.NoVerb { return }"},
	{"two-commands-in-one-packet", "line-framing", "framing", "game.go", atWire, "return onePerRead{}, nil"},
	{"one-command-in-two-packets", "line-framing", "framing", "game.go", atWire, "return readIsLine{}, nil"},
	{"walls-at-the-edge", "move-forward", "walk", "rules/actions.go", atForward, "if from.X-p.at.X > 1 { w.move(p, from) }"},
	{"long-strides", "move-forward", "walk", "rules/actions.go", atForward, "w.move(p, w.size.Forward(p.at, p.facing))"},
	{"left-turns-right", "move-turn", "walk", "rules/actions.go", "\tp.facing = to\n", "to = p.facing.Right()"},
	{"take-leaves-the-item", "take", "objects", "rules/actions.go", "\tp.inventory[r]++\n", "w.change(p.at, r, 1)"},
	{"take-of-nothing", "take", "objects", "rules/actions.go", atTakeCheck, "if w.tileAt(p.at).stock[r] == 0 { w.change(p.at, r, 1) }"},
	{"set-of-nothing", "set", "objects", "rules/actions.go", atSetCheck, "p.inventory[r] = max(1, p.inventory[r])"},
	{"set-loses-the-item", "set", "objects", "rules/actions.go", "\tw.handled(p, wire.Pdr, r)", "w.change(p.at, r, -1)"},
	{"too-much-thystame", "resource-density", "objects", "rules/world.go", "\tw.clear()\n\treturn w, nil", "w.share[wire.Thystame] *= 4"},
	{"never-refills", "refill-period", "objects", "rules/world.go", "\tif seconds := w.settings.Duration", "w.noRefill = true"},
	{
		"look-shifts-from-the-second-row", "look-order", "rituals", "rules/lines.go", atSight,
		"if ahead > 1 { t = w.tileAt(w.size.Move(p.at, ahead*fx-(right+1)*fy, ahead*fy+(right+1)*fx)) }",
	},
	{"look-is-mirrored", "look-order", "walk", "rules/lines.go", atSight, "t = w.tileAt(w.size.Move(p.at, ahead*fx+right*fy, ahead*fy-right*fx))"},
	{"look-omits-the-viewer", "look-content", "walk", "rules/lines.go", atSight, "if ahead == 0 { alone := *t; alone.players--; t = &alone }"},
	{"look-shows-one-of-each", "look-content", "walk", "rules/lines.go", atSight, "thin := *t; for r := range thin.stock { thin.stock[r] = min(thin.stock[r], 1) }; t = &thin"},
	{
		"inventory-swaps-two-stones", "inventory-content", "objects", "rules/lines.go", "\tb = wire.AppendInt(append(b, \"[ food \"...)",
		"turned := *s; turned[1], turned[2], turned[3], turned[4], turned[5], turned[6] = s[2], s[3], s[4], s[5], s[6], s[1]; s = &turned",
	},
	{"meals-come-early", "food-life", "starvation", "rules/player.go", "\tp.inventory[wire.Food]--\n", "w.timers.cancel(&p.meal); w.timers.set(&p.meal, w.now+mealTime*2/3, noLane)"},
	{"nobody-eats", "food-life", "starvation", "rules/player.go", "\tp.inventory[wire.Food]--\n", "return"},
	{"dies-unsaid", "death", "starvation", "rules/player.go", atDeath, "w.out.Close(p.conn); reason = view.CutOff"},
	{"only-the-team-hears", "broadcast-delivery", "sound", "rules/actions.go", atSound, "if p.team != sender.team { continue }"},
	{"text-cut-at-a-space", "broadcast-delivery", "sound", "rules/actions.go", atSound, "text, _ = wire.Word(text)"},
	{"sound-ignores-facing", "sound-direction", "sound", "rules/actions.go", atSound, "k = w.size.Sound(p.at, wire.North, sender.at)"},
	{"sound-goes-clockwise", "sound-direction", "sound", "rules/actions.go", atSound, "if k > 1 { k = 10 - k }"},
	{"victims-go-their-own-way", "eject-push", "eject", "rules/actions.go", atPush, "to = w.size.Forward(p.at, victim.facing)"},
	{"only-one-is-pushed", "eject-push", "eject", "rules/actions.go", atEjectReport, "w.group = w.group[:min(1, len(w.group))]"},
	{"pushed-from-the-wrong-side", "eject-direction", "eject", "rules/actions.go", atPush, "k = (k+3)%8 + 1"},
	{"eggs-survive", "eject-eggs", "eject", "rules/ground.go", "\tw.tiles[index].eggs = 0\n", "return nil"},
	{"fork-lays-nothing", "fork-egg", "fork", "rules/actions.go", atFork, "w.ok(p); return view.NoReason"},
	{
		"connect-nbr-is-constant", "connect-nbr", "fork", "rules/actions.go", "\t\tw.out.End(append(wire.AppendInt(w.out.Begin(p.conn), len(w.nests[p.team]))",
		`w.out.End(notice(w.out.Begin(p.conn), "", w.settings.Slots+2)); return view.NoReason`,
	},
	{"ritual-without-stones", "ritual-start", "rituals", "rules/ritual.go", atStartCheck, "if caller.level == 1 { w.startRitual(caller.id, members, length); return }"},
	{"ritual-without-partners", "ritual-start", "rituals", "rules/ritual.go", "\tswitch recipe, exists := wire.RecipeFrom", "players += 9"},
	{"ritual-begins-unsaid", "ritual-notice", "rituals", "rules/ritual.go", "\t\tw.out.Send(p.conn, wire.Underway", "continue"},
	{"pic-names-the-wrong-tile", "ritual-notice", "rituals", "rules/lines.go", "\treturn wire.AppendPic(", "moved := *r; moved.at = w.size.Move(r.at, 2, 1); r = &moved"},
	{"members-keep-moving", "ritual-frozen", "rituals", "rules/queue.go", "\tfor p.queued > 0 && !p.started && p.ritual == nil", "if r := p.ritual; r != nil { p.ritual = nil; defer func() { p.ritual = r }() }"},
	{
		"only-the-caller-rises", "ritual-end", "rituals", "rules/ritual.go", "\t\tw.elevate(r, present)",
		"present = slices.DeleteFunc(present, func(p *player) bool { return p.id != r.caller })",
	},
	{"no-second-check", "ritual-end", "robbed", "rules/ritual.go", atEndCheck, "if w.tileAt(r.at).stock[wire.Linemate] == 0 { w.change(r.at, wire.Linemate, 1) }"},
	{"stones-stay", "ritual-end", "rituals", "rules/ritual.go", atConsume, "recipe.Stones = wire.Stock{}"},
	{
		"wrong-level's-stones-are-removed", "ritual-end", "climb", "rules/ritual.go", atConsume,
		"recipe, _ = wire.RecipeFrom(r.level+1, false); for i, n := range w.tileAt(r.at).stock { recipe.Stones[i] = min(recipe.Stones[i], n) }",
	},
	{
		"stones-are-removed-on-failure", "ritual-stones", "pushed", "rules/ritual.go", "\t\tif present = nil; w.watched() {",
		"w.change(r.at, wire.Linemate, -min(1, w.tileAt(r.at).stock[wire.Linemate]))",
	},
	{"nobody-wins", "end-win", "climb", "rules/player.go", atWin, "return"},
	{"five-are-enough", "end-win", "summit", "rules/player.go", atWin, "if !w.over && w.heads(p.team)[0] == 5 { w.end(w.settings.Teams[p.team], view.SixAtTop) }"},
	{"ppo-lacks-the-facing", "gui-format", "late-gui", "wire/write.go", "\treturn append(appendPoint(AppendInt(append(b, \"ppo #\"...)", `return append(appendPoint(AppendInt(append(b, "ppo #"...), int(id)), at), '\n')`},
	{"pfk-lacks-the-hash", "gui-hash", "late-gui", "rules/actions.go", "\t\tw.announced(wire.AppendIDLine(w.announce(), wire.Pfk", `w.announced(notice(w.announce(), "pfk ", int(p.id))); return`},
	{"ppo-with-hash-is-refused", "gui-answers", "gui-requests", "rules/gui.go", atRequest, `if slices.Contains(line, '#') { w.out.Send(conn, "sbp\n"); return }`},
	{"bct-swaps-x-and-y", "gui-answers", "gui-requests", "rules/gui.go", "\t\treturn w.bct(b, request.At)", "request.At = w.size.Move(wire.Point{}, request.At.Y, request.At.X)"},
	{"sst-sets-f-to-0", "gui-answers", "speed", "rules/gui.go", "\t\tw.setFrequency(request.Number, conn)", `w.frequency = 0; w.tellGUIs("sst 0\n"); return`},
	{"sst-changes-nothing", "gui-answers", "speed", "rules/gui.go", "\t\tw.setFrequency(request.Number, conn)", `claimed = request.Number; w.out.End(notice(w.out.Begin(conn), "sst ", claimed)); return`},
	{"takes-are-not-announced", "gui-events", "late-gui", "rules/actions.go", atHandled, "w.ok(p); return"},
	{"only-one-gui-hears", "gui-events", "late-gui", "rules/gui.go", "\tfor _, gui := range w.guis[1:] {", "return"},
}

// accomplices are the second halves of faults that need two places changed.
var accomplices = []fault{
	{
		name: "queue-without-limit", file: "rules/world.go", anchor: "\t\tw.advance(t.player)",
		code: "for p := t.player; len(overflow[p]) > 0 && p.queued < wire.QueueLimit; overflow[p] = overflow[p][1:] { w.receive(p, []byte(overflow[p][0])) }",
	},
	{name: "sst-changes-nothing", file: "rules/gui.go", anchor: "\t\treturn wire.AppendFrequencyLine(b, wire.Sgt, w.frequency)", code: `if claimed > 0 { return notice(b, "sgt ", claimed) }`},
}

// allInTheMiddle is no fault. It is the unlucky draw that puts every player where the rituals are held.
var allInTheMiddle = fault{
	name: "all-in-the-middle", file: "rules/ground.go", anchor: "\te := egg{id: w.nextEgg,",
	code: "if parent == game.Nobody { at = wire.Point{X: w.size.Width / 2, Y: w.size.Height / 2} }",
}

// plantedSource turns on the faults that the program's name lists, with "+" between them.
const plantedSource = `
var planted = map[string]bool{}

func init() { for _, name := range strings.Split(filepath.Base(os.Args[0]), "+") { planted[name] = true } }
`

// toolboxes are the files that the faults' code relies on.
var toolboxes = map[string]string{
	"rules/planted.go": `package rules

import ("os"; "strings"; "path/filepath"; "syscall"; "time")

` + plantedSource + `

var overflow, claimed = map[*player][]string{}, 0

var started = time.Now()

// idleFactor returns how much faster the real clock has run than the processor time of this process, from 4 to 12.
func idleFactor() int64 {
	var used syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &used)
	return min(12, max(4, int64(time.Since(started))/(1+used.Utime.Nano())))
}

func hang() { time.Sleep(time.Hour) }

func crash() { os.Stderr.WriteString("<b>oops</b>\n"); syscall.Kill(os.Getpid(), syscall.SIGKILL); hang() }
`,
	"wire/planted.go": `package wire

import ("os"; "strings"; "path/filepath")

` + plantedSource,
	"planted.go": `package zappy

import ("bytes"; "os"; "strings"; "path/filepath"; "example.com/rewind/game")

` + plantedSource + `

type onePerRead struct{ game.Lines }

func (onePerRead) Split(_ game.Side, buf []byte) ([]byte, int, error) {
	line, _, _ := bytes.Cut(buf, []byte("\n"))
	return line, bytes.LastIndexByte(buf, '\n') + 1, nil
}

type readIsLine struct{ game.Lines }

func (readIsLine) Split(_ game.Side, buf []byte) ([]byte, int, error) {
	line, rest, _ := bytes.Cut(buf, []byte("\n"))
	return line, len(buf) - len(rest), nil
}
`,
}
