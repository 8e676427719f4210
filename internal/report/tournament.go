package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// The files of a tournament's folder, besides its recordings. docs/tournament.md describes them.
const (
	TournamentFile = "tournament.json"
	TournamentPage = "tournament.html"
)

// TournamentVersion rises if a later file would mislead an older reader.
const TournamentVersion = 1

const maxTournamentBytes = 256 << 20

// A Tournament is the content of tournament.json. Names and commands in it are other people's text.
type Tournament struct {
	Version   int      `json:"version"`
	Game      string   `json:"game"`
	Args      []string `json:"args"`   // The user's flags for the game.
	System    string   `json:"system"` // "round-robin" or "swiss".
	Rounds    int      `json:"rounds"`
	Seeds     []uint64 `json:"seeds"`
	ScoreUnit string   `json:"score_unit"`
	// Planned is the number of games that it has once it is complete.
	Planned   int              `json:"planned"`
	Standings []FinalStanding  `json:"standings"` // After the last game, the best first.
	Games     []TournamentGame `json:"games"`     // In order.
}

// A TournamentGame is one game between two teams.
type TournamentGame struct {
	Round  int       `json:"round"` // From 1.
	Seed   uint64    `json:"seed"`
	Teams  [2]string `json:"teams"`
	Scores [2]int64  `json:"scores"`
	Winner string    `json:"winner"` // "" if there is none.
	// Forfeit says why the winner won without finishing the game, and Error why the game failed.
	Forfeit  string `json:"forfeit,omitempty"`
	Error    string `json:"error,omitempty"`
	End      string `json:"end"`
	Duration int64  `json:"duration"` // In turns.
	// Recording is a file in the tournament's folder, or "" if the game never began.
	Recording string     `json:"recording"`
	Standings []Standing `json:"standings"` // After this game, the best first.
}

// A Standing is one team's place.
type Standing struct {
	Rank  int    `json:"rank"` // From 1. Equal teams share a rank.
	Team  string `json:"team"`
	Games int    `json:"games"`
	Wins  int    `json:"wins"`
	// Progress is the team's mean score over time, averaged over its games.
	Progress float64 `json:"progress"`
}

// A FinalStanding adds what only the last standings show. Its intervals have 95% confidence.
type FinalStanding struct {
	Standing
	Who         string     `json:"who"`
	Losses      int        `json:"losses"`
	Crashes     int        `json:"crashes"`
	WinRate     float64    `json:"win_rate"`
	WinInterval [2]float64 `json:"win_rate_interval"`
	// ProgressInterval is null if the team has played too few games for one.
	ProgressInterval *[2]float64 `json:"progress_interval"`
}

// TournamentFolder returns the folder that a path means, if it is a folder or a tournament's own file.
func TournamentFolder(path string) (string, bool) {
	if filepath.Base(path) == TournamentFile {
		return filepath.Dir(path), true
	}
	info, err := os.Stat(path)
	return path, err == nil && info.IsDir()
}

// ReadTournament reads the tournament in a folder. Join the folder and a game's Recording to open that game.
func ReadTournament(folder string) (*Tournament, error) {
	path := filepath.Join(folder, TournamentFile)
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%s is not the folder of a tournament: it has no %s", folder, TournamentFile)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	t, err := decodeTournament(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

func decodeTournament(in io.Reader) (*Tournament, error) {
	t, limited := new(Tournament), &io.LimitedReader{R: in, N: maxTournamentBytes}
	switch err := json.NewDecoder(limited).Decode(t); {
	case err != nil && limited.N == 0:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxTournamentBytes>>20)
	case err != nil:
		return nil, fmt.Errorf("it is not a tournament: %w", err)
	case t.Version < 1:
		return nil, errors.New("it is not a tournament: it has no version")
	case t.Version > TournamentVersion:
		return nil, fmt.Errorf("it has version %d, and this program reads version %d", t.Version, TournamentVersion)
	}
	for i, g := range t.Games {
		if g.Recording != "" && !filepath.IsLocal(g.Recording) {
			return nil, fmt.Errorf("the recording of game %d, %.80q, is not in the tournament's folder", i+1, g.Recording)
		}
	}
	return t, nil
}

// Complete reports whether all the planned games were played.
func (t *Tournament) Complete() bool { return len(t.Games) >= t.Planned }
