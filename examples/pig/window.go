//go:build cgo

package main

// This import adds the window, which "pig view" and "pig demo" open. It needs a C
// compiler. With CGO_ENABLED=0 this file is left out, and everything else still works.
import _ "example.com/rewind/gui"
