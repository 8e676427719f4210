package feed

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/rewind/internal/probe"
	"example.com/rewind/internal/report"
	"example.com/rewind/internal/safetext"
)

// ChooseTeam returns the team that the user's program plays. If the user named none, it is the
// only team, or the only one that was played by a program that Rewind started.
func ChooseTeam(seats []report.Seat, past *probe.Past, named string) (string, error) {
	var all, started []string
	for _, seat := range seats {
		all = append(all, seat.Team)
		if past != nil && past.Conns[seat.Conn] != nil {
			started = append(started, seat.Team)
		}
	}
	slices.Sort(all)
	slices.Sort(started)
	all, started = slices.Compact(all), slices.Compact(started)
	teams := safetext.Clip(strings.Join(all, ", "), 200)
	switch {
	case len(all) == 0:
		return "", errors.New("the recording holds no player's own connection")
	case named != "" && !slices.Contains(all, named):
		return "", fmt.Errorf("there is no team %q; the teams are %s", safetext.Clip(named, 60), teams)
	case named != "":
		return named, nil
	case len(started) == 1:
		return started[0], nil
	case len(all) == 1:
		return all[0], nil
	}
	return "", fmt.Errorf("say whom the program plays, with --player N or --team NAME; the teams are %s", teams)
}
