package gui_test

import (
	"os"

	"example.com/rewind/gui"
)

// A program that ends by showing the recording that it made.
func ExampleMain() {
	os.Exit(gui.Main([]string{"game.rwd"}))
}
