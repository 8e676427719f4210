package check_test

import (
	"strings"
	"testing"

	"example.com/rewind/internal/testkit/zappytest"
)

// A server of School 42 counts food in time units, and leaves the viewer out of a Look. It takes
// a ritual's stone at the start, and makes a move when the command starts.
const school42 = `
0 1 open|<BIENVENUE|>GRAPHIC|<msz 5 5|<sgt 100|<bct 0 0 0 1 0 0 0 0 0|<tna red
10 2 open|<BIENVENUE|>red|<1|<5 5
10 1 <pnw #4 0 0 2 1 red
20 3 open|<BIENVENUE|>red|<0|<5 5
20 1 <pnw #5 2 0 4 1 red
100 2 >inventaire
110 2 <{nourriture 1249, linemate 0, deraumere 0, sibur 0, mendiane 0, phiras 0, thystame 0}
120 3 >avance
120 1 <ppo #5 1 0 4
190 3 <ok
200 2 >broadcast ici
240 3 >avance
240 1 <ppo #5 0 0 4
270 3 <message 0,ici
270 2 <ok
310 3 <ok|>avance
310 1 <ppo #5 4 0 4
380 3 <ok
400 2 >voir
470 2 <{linemate, , , }|>incantation|<elevation en cours
470 1 <pic 0 0 1 #4|<bct 0 0 0 0 0 0 0 0 0|<pin #4 0 0 1213 0 0 0 0 0 0
3470 2 <niveau actuel : 2
3470 1 <pie 0 0 1|<plv #4 2
6000 1 <sgt 100`

func TestTheWaysOfAFrenchServerAreNoFaults(t *testing.T) {
	l := log{lines: zappytest.Lines(t, zappytest.Text(t, zappytest.Transcript(school42)))}
	if dialect := strings.Join(l.innocent(t, "a French server").Dialect, "\n"); !strings.Contains(dialect, "French") {
		t.Errorf("the dialect is %q", dialect)
	}
}
