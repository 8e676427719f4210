package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"example.com/rewind/internal/testkit"
)

// A longCommand is a row of the table in TestEveryLongCommandStopsCleanly. In its
// words, GAME is a recording, SERVER and SERVERPORT are a running Zappy server, and PORT
// is a free port.
type longCommand struct {
	name string
	// endless runs until it is stopped, and ready says when it is under way.
	endless string
	ready   func(*run) bool
	input   string // It is written to standard input, which then stays open.
	stopped int    // The exit code after a signal.
	// short ends by itself, with shortInput as its whole input. Without it, the endless
	// form is run and is stopped by SIGTERM.
	short, shortInput string
	silent            bool // It prints nothing on standard output.
	// The recording must be complete in the end, and the short form must write its result.
	recording, result string
	children          bool // It runs the script "parent", which leaves processes behind.
}

const zappyFlags = " zappy -x 10 -y 10 -c 6"

func longCommands(t *testing.T) []longCommand {
	t.Helper()
	recorded := func(r *run) bool { return r.exists("out.rwd") }
	hasChildren := func(r *run) bool { return len(r.children()) >= 2 }
	rows := []longCommand{
		{name: "serve", endless: "serve" + zappyFlags + " -n red -p 0 --record out.rwd", ready: recorded, recording: "out.rwd"},
		{name: "tap", endless: "tap --server SERVER -p PORT -o out.rwd", ready: (*run).greets, recording: "out.rwd"},
		{name: "branch", endless: "branch GAME --at 100 -p PORT -o out.rwd", ready: (*run).greets, recording: "out.rwd"},
		{name: "cast", endless: "cast GAME -p PORT", ready: (*run).greets},
		{name: "feed", endless: "feed GAME --player 0 -p PORT", ready: says("waiting on"), stopped: 2},
		{name: "bot", endless: "bot zappy -n nobody -p SERVERPORT", ready: says("trying again"), silent: true},
		{
			name: "play", endless: "play gal4xy --record out.rwd", ready: recorded, stopped: 2, recording: "out.rwd",
			short: "play gamma --record out.rwd", shortInput: "B 3 3 2 2\nm 1 0 0\np\n",
		},
		{
			name: "match", ready: hasChildren, stopped: 2, children: true, result: "out.csv",
			endless: "match" + zappyFlags + " --team red=./parent --processes 1 --games 1 --csv out.csv",
			short:   "match" + zappyFlags + " --team red=builtin --games 2 --limit 50 --keep 0 --csv out.csv",
		},
		{
			name: "compare", ready: hasChildren, stopped: 2, children: true, result: "out.csv",
			endless: "compare" + zappyFlags + " --old ./parent --new builtin --processes 1 --games 1 --csv out.csv",
			short:   "compare" + zappyFlags + " --old builtin --new builtin --games 2 --limit 50 --keep 0 --csv out.csv",
		},
		{
			name: "tournament", ready: hasChildren, stopped: 2, children: true, result: "out.csv",
			endless: "tournament" + zappyFlags + " --team a=./parent --team b=builtin --processes 1 --seeds 1 -o cup --csv out.csv",
			short:   "tournament" + zappyFlags + " --team a=builtin --team b=builtin --seeds 1 --limit 50 -o cup --csv out.csv",
		},
		{
			name: "grade", endless: "grade ./parent --only walk -o marks", ready: hasChildren, stopped: 2, children: true,
			short: "grade ./quitter --only walk -o marks", result: "marks/marks.csv",
		},
		{name: "demo", short: "demo gamma --seed 1 --no-gui -o out.rwd", recording: "out.rwd"},
		{name: "debug", endless: "debug GAME", input: "nonsense\n", ready: says("no command"), stopped: 2, short: "debug GAME --at 10", shortInput: "step\nwhere\n"},
		{name: "log to a reader that has stopped", endless: "log GAME", ready: (*run).prints, stopped: 2},
		{
			name: "import", endless: "import - -o out.rwd", input: strings.Repeat("msz 2 2\n", 30_000), ready: recorded,
			short: "import - -o out.rwd", shortInput: "msz 2 2\nsgt 100\n", recording: "out.rwd",
		},
	}
	// A command that reads a recording can be stopped while it waits for the rest of it.
	for _, words := range []string{
		"info FILE", "show FILE", "log FILE", "why FILE", "verify FILE", "blame FILE players.0.level", "diff FILE GAME",
		"export FILE", "profile FILE", "check FILE -o out.json",
	} {
		row := longCommand{
			name: strings.Fields(words)[0], endless: strings.Replace(words, "FILE", "/dev/stdin", 1), short: strings.Replace(words, "FILE", "GAME", 1),
			input: strings.Repeat("smg more than a pipe holds\n", 10_000), ready: (*run).hasRead, stopped: 2,
		}
		if row.name == "check" {
			row.result = "out.json"
		}
		rows = append(rows, row)
	}
	return rows
}

func sampleGame(t *testing.T) string {
	t.Helper()
	return filepath.Join(testkit.Root(t), "fixtures", "zappy.rwd")
}

// scripts are the programs that the rows run. The parent leaves one child in its process
// group, and on Linux one daemon. FOLDER is the test's folder.
var scripts = map[string]string{
	"quitter": "#!/bin/sh\nexit 84\n",
	"parent": `#!/bin/sh
child='echo $$ >>"$0"/children; exec sleep 600'
folder='FOLDER'
sh -c "$child" "$folder" &
($(command -v setsid) sh -c "$child" "$folder" &)
wait
`,
}
