package game

import "math/bits"

// Dice are a machine's only source of chance.
type Dice interface {
	// Draw returns a number from 0 to bound-1, where bound is from 1 to 2^31-1.
	// The purpose is a short constant, such as "refill-tile".
	Draw(purpose string, bound int) int
}

// SeededDice are dice whose draw number n is a fixed function of the seed and
// n: the high 64 bits of the product of the bound and output n of SplitMix64.
type SeededDice struct {
	Seed uint64
	Next int64 // The number of the next draw, from 0.
}

// Draw implements [Dice].
func (d *SeededDice) Draw(_ string, bound int) int {
	if bound < 1 {
		panic("game: a draw needs a bound of at least 1")
	}
	d.Next++
	z := d.Seed + uint64(d.Next)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	value, _ := bits.Mul64(z^z>>31, uint64(bound))
	return int(value)
}
