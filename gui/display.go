package gui

import (
	"errors"
	"fmt"
	"image"
	"io"
	"log"
	"os"

	"github.com/go-gl/glfw/v3.3/glfw"

	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/version"
)

// titleBar is the room, in pixels, that a window's frame may need.
const titleBar = 40

// tryDisplay opens and closes a hidden window, because Fyne panics or hangs where it cannot have
// one. It returns the largest size that fits the screen. It must run on the main goroutine.
func tryDisplay() (room image.Point, err error) {
	defer log.SetOutput(log.Writer())
	log.SetOutput(io.Discard) // GLFW logs its errors.
	defer func() {
		if recover() != nil { // GLFW's binding reports a failed start only by a panic in the next call.
			err = errors.New("no X server answers")
		}
		if err != nil {
			err = fmt.Errorf("there is no display: %w at DISPLAY=%s; `%s export FILE -o x.png` draws the board without one",
				err, safetext.Clip(os.Getenv("DISPLAY"), 40), version.Program())
		}
	}()
	if err := glfw.Init(); err != nil {
		return room, err
	}
	// GLFW stays connected for Fyne: an X server may restart when its last client leaves.
	glfw.WindowHint(glfw.Visible, glfw.False)
	window, err := glfw.CreateWindow(1, 1, "", nil, nil)
	if err != nil || window == nil {
		return room, errors.New("OpenGL (GLX) does not work")
	}
	window.Destroy()
	room = image.Pt(1<<16, 1<<16)
	if monitor := glfw.GetPrimaryMonitor(); monitor != nil {
		if _, _, width, height := monitor.GetWorkarea(); min(width, height) > 10*titleBar {
			room = image.Pt(width, height-titleBar)
		}
	}
	return room, nil
}
