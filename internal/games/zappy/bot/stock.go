package bot

import "example.com/rewind/internal/games/zappy/wire"

// maxPile caps every count that comes from a server, so that sums cannot overflow.
const maxPile = 1 << 16

// recipe returns what players of that level need to rise; nothing at the top.
func recipe(level int) wire.Recipe {
	r, _ := wire.RecipeFrom(level, false)
	return r
}

// stonesFor adds up the stones of the rituals from one level to another, both included.
func stonesFor(first, last int) wire.Stock {
	var sum wire.Stock
	for level := first; level <= min(last, wire.MaxLevel-1); level++ {
		sum = plus(sum, recipe(level).Stones)
	}
	return sum
}

// stonesLeft returns the stones that take players of that level to the top.
func stonesLeft(level int) wire.Stock { return stonesFor(level, wire.MaxLevel) }

// stockedLevel returns the last of the rituals, from that level on, that the
// ground has the stones for.
func stockedLevel(ground wire.Stock, level int) int {
	for level < wire.MaxLevel && ground.Covers(recipe(level).Stones) {
		ground = minus(ground, recipe(level).Stones)
		level++
	}
	return level - 1
}

func plus(a, b wire.Stock) wire.Stock {
	for r := range a {
		a[r] += b[r]
	}
	return a
}

// minus returns what a has beyond b.
func minus(a, b wire.Stock) wire.Stock {
	for r := range a {
		a[r] = max(a[r]-b[r], 0)
	}
	return a
}

func least(a, b wire.Stock) wire.Stock {
	for r := range a {
		a[r] = min(a[r], b[r])
	}
	return a
}

func stones(s wire.Stock) wire.Stock {
	s[wire.Food] = 0
	return s
}

func meals(n int32) wire.Stock { return wire.Stock{wire.Food: max(n, 0)} }

func total(s wire.Stock) int32 {
	var sum int32
	for _, n := range s {
		sum += n
	}
	return sum
}

// mealsFor returns the food that is eaten in that time.
func mealsFor(d units) int32 { return int32((d + wire.FoodUnits - 1) / wire.FoodUnits) }
