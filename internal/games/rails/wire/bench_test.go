package wire_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"testing"

	"example.com/rewind/internal/games/rails/wire"
)

// layer1 is the reply to MAP for layer 1, as encoding/json would hold it.
type layer1 struct {
	ID    int `json:"idx"`
	Posts []struct {
		ID         int        `json:"idx"`
		Name       string     `json:"name"`
		Kind       int        `json:"type"`
		Point      int        `json:"point_idx"`
		Product    int        `json:"product"`
		ProductCap int        `json:"product_capacity"`
		Refill     int        `json:"replenishment"`
		Events     []struct{} `json:"events"`
	} `json:"posts"`
	Ratings struct{} `json:"ratings"`
	Trains  []struct {
		ID       int        `json:"idx"`
		Owner    string     `json:"player_idx"`
		Line     int        `json:"line_idx"`
		Position int        `json:"position"`
		Speed    int        `json:"speed"`
		Level    int        `json:"level"`
		Price    *int       `json:"next_level_price"`
		Goods    int        `json:"goods"`
		GoodsCap int        `json:"goods_capacity"`
		Cargo    *int       `json:"goods_type"`
		Cooldown int        `json:"cooldown"`
		Fuel     int        `json:"fuel"`
		FuelCap  int        `json:"fuel_capacity"`
		FuelUse  int        `json:"fuel_consumption"`
		Events   []struct{} `json:"events"`
	} `json:"trains"`
}

func repeat[T any](n int, item func(id int) T) func(func(*T) bool) {
	items := make([]T, n)
	for i := range items {
		items[i] = item(i + 1)
	}
	return func(yield func(*T) bool) {
		for i := 0; i < n && yield(&items[i]); {
			i++
		}
	}
}

// BenchmarkJSON compares json.go with encoding/json on the reply that every
// player reads at every tick: layer 1, here with 12 posts and 32 trains.
func BenchmarkJSON(b *testing.B) {
	posts := repeat(12, func(id int) wire.Post {
		return wire.Post{ID: id, Point: id, Name: fmt.Sprint("market-", id), Kind: wire.Market, Product: 120, ProductCap: 500, Refill: 10}
	})
	trains := repeat(32, func(id int) wire.Train {
		return wire.Train{ID: id, Owner: "a33dc107-04ab-4039-9578-1dccd00867d1", Line: 3 * id, Position: 2, Speed: 1, Level: 1, Price: 40, GoodsCap: 40, Fuel: 400, FuelCap: 400}
	})
	reply := wire.Final.AppendSituation(nil, 1, posts, trains, nil)
	body := bytes.Clone(reply[wire.HeaderSize:])
	var standard layer1
	if err := json.Unmarshal(body, &standard); err != nil {
		b.Fatal(err)
	}
	if again, err := json.Marshal(standard); err != nil || !bytes.Equal(again, body) {
		b.Fatalf("the two sides do not write the same reply (%v):\n%s\n%s", err, body, again)
	}
	var situation wire.Situation
	var buffer bytes.Buffer
	checking, trusting := wire.Decoder{Dialect: wire.Final}, wire.Decoder{Dialect: wire.Final, Trusting: true}
	encoder := json.NewEncoder(&buffer)
	run := func(name string, work func() error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := work(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("write/ours", func() error { reply = wire.Final.AppendSituation(reply[:0], 1, posts, trains, nil); return nil })
	run("write/standard", func() error { buffer.Reset(); return encoder.Encode(&standard) })
	run("read/ours-trusting", func() error { trusting.Situation(body, &situation); return nil })
	run("read/ours-checking", func() error { checking.Situation(body, &situation); return nil })
	run("read/standard", func() error { return json.Unmarshal(body, &standard) })
	// To name a key that is missing or has the wrong type, a checker must read the reply without a struct.
	run("read/standard-checking", func() error { return json.Unmarshal(body, new(map[string]any)) })
}
