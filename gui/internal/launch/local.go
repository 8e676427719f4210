package launch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/google/shlex"

	"example.com/rewind/game"
	"example.com/rewind/internal/demo"
	"example.com/rewind/internal/host"
	"example.com/rewind/internal/viewer"
	"example.com/rewind/replay"
)

// A LocalGame is a game against bots, as the user typed it.
type LocalGame struct {
	Game, Player, Bots, Style, Flags, Record string
}

// PlayLocal hosts a game in this process, and joins it.
func PlayLocal(ctx context.Context, catalog game.Catalog, l LocalGame) (*viewer.Source, error) {
	g, err := catalog.Find(l.Game)
	if err != nil {
		return nil, err
	}
	o := host.LocalOptions{Player: strings.TrimSpace(l.Player), Style: l.Style, Record: strings.TrimSpace(l.Record)}
	if o.Player == "" {
		return nil, errors.New("type your name")
	}
	if o.Bots, err = strconv.Atoi(strings.TrimSpace(l.Bots)); err != nil {
		return nil, fmt.Errorf("%q is not a number of bots", l.Bots)
	}
	if o.Flags, err = shlex.Split(l.Flags); err != nil {
		return nil, fmt.Errorf("the game's flags: %w", err)
	}
	table, err := host.Host(g, o)
	if err != nil {
		return nil, err
	}
	src, err := Connect(ctx, Seat{Address: table.Address, Game: l.Game, Player: o.Player}, catalog)
	if err != nil {
		return nil, errors.Join(err, table.Close())
	}
	src.Name, src.Release, src.Recorded = o.Player+" against the bots", table.Close, o.Record != ""
	return src, nil
}

// Demo has bots play the catalog's default game in memory.
func Demo(ctx context.Context, catalog game.Catalog) (*viewer.Source, error) {
	g, err := catalog.Find(catalog.Default())
	if err != nil {
		return nil, err
	}
	take, err := demo.Play(ctx, g, rand.Uint64())
	if err != nil {
		return nil, err
	}
	rec, err := replay.New(bytes.NewReader(take.Journal), catalog)
	return &viewer.Source{Name: "Demo", Rec: rec}, err
}
