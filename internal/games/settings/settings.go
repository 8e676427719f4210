// Package settings reads and writes the settings of the small games, which are stored as JSON.
package settings

import (
	"encoding/json"
	"fmt"

	"example.com/rewind/game"
)

// Parse reads the stored settings of the game with that title, and checks them.
func Parse[S any](title string, stored game.Settings, check func(S) error) (S, error) {
	var s S
	if err := json.Unmarshal(stored, &s); err != nil {
		return s, fmt.Errorf("reading %s's settings: %w", title, err)
	}
	return s, check(s)
}

// Encode checks settings, and returns them in the form in which they are stored.
func Encode[S any](s S, check func(S) error) (game.Settings, error) {
	if err := check(s); err != nil {
		return nil, err
	}
	return json.Marshal(s)
}
