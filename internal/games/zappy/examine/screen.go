package examine

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"os"
	"os/exec"
	"strconv"
	"time"

	"example.com/rewind/internal/client"
	"example.com/rewind/internal/course"
	"example.com/rewind/internal/grade"
	"example.com/rewind/internal/process"
)

const (
	screenWidth, screenHeight = 1920, 1080
	// screenFile is where Xvfb keeps the screen, in the folder of the submission's copy.
	screenFile = "Xvfb_screen0"
)

// A screen is an X server that has no monitor. It runs in the same place as the student's GUI.
type screen struct {
	*process.Process
	place   *course.Place
	display string
}

func openScreen(ctx context.Context, place *course.Place) (*screen, error) {
	if _, err := exec.LookPath("Xvfb"); err != nil {
		return nil, grade.StartError{Err: errors.New("this machine has no Xvfb; the package is xvfb on Debian, and xorg-x11-server-Xvfb on Fedora")}
	}
	number := make(chan string, 1)
	command := []string{"Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-fbdir", ".", "-screen", "0", fmt.Sprintf("%dx%dx24", screenWidth, screenHeight)}
	server, err := place.Start(command, process.Options{OnLine: func(line string) {
		if _, err := strconv.Atoi(line); err == nil && len(number) == 0 {
			number <- line
		}
	}})
	if err != nil {
		return nil, err
	}
	select {
	case n := <-number:
		return &screen{server, place, ":" + n}, nil
	case <-server.Done():
	case <-ctx.Done():
	case <-time.After(time.Minute):
	}
	server.Stop(0)
	return nil, grade.StartError{Err: errors.New("Xvfb does not start on this machine"), Output: server.LastWords()} //nolint:staticcheck // It is a name.
}

// tidy moves the windows to the corner of the screen, where all of them can be seen. It needs xdotool.
func (s *screen) tidy(ctx context.Context) {
	command := []string{"xdotool", "search", "--onlyvisible", "--name", ".", "windowmove", "%@", "0", "0"}
	if mover, err := s.place.Start(command, process.Options{Env: []string{"DISPLAY=" + s.display}}); err == nil {
		client.Sleep(ctx, drawTime)
		mover.Stop(0)
	}
}

// shoot returns what the screen shows.
func (s *screen) shoot(ctx context.Context) (picture image.Image, err error) {
	var root *os.Root
	if s.place.Sandbox != nil {
		root, err = s.place.Sandbox.Folder(ctx)
	} else {
		root, err = os.OpenRoot(s.place.Dir)
	}
	if err != nil {
		return nil, err
	}
	defer root.Close()
	// The student's program can write in this folder, and could have put a pipe there.
	if info, err := root.Lstat(screenFile); err != nil || !info.Mode().IsRegular() {
		return nil, errNoPicture
	}
	file, err := root.Open(screenFile)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	dump, err := io.ReadAll(io.LimitReader(file, 8*screenWidth*screenHeight))
	if err != nil {
		return nil, err
	}
	return decodeScreen(dump)
}

var errNoPicture = errors.New("the screen's file holds no picture")

// decodeScreen reads an XWD file with four bytes for each pixel, as Xvfb writes it.
func decodeScreen(dump []byte) (image.Image, error) {
	var h struct {
		Size, _, _, _, Width, Height, _, ByteOrder, _, _, _, BitsPerPixel, BytesPerLine, _, _, _, _, _, _, Colors uint32
	}
	if _, err := binary.Decode(dump, binary.BigEndian, &h); err != nil {
		return nil, errNoPicture
	}
	const colorBytes, pixelBytes = 12, 4
	start, line := int64(h.Size)+colorBytes*int64(h.Colors), int64(h.BytesPerLine)
	if h.BitsPerPixel != 8*pixelBytes || h.Width > screenWidth || h.Height > screenHeight ||
		line < pixelBytes*int64(h.Width) || start+line*int64(h.Height) > int64(len(dump)) {
		return nil, errNoPicture
	}
	var order binary.ByteOrder = binary.LittleEndian
	if h.ByteOrder != 0 {
		order = binary.BigEndian
	}
	picture := image.NewRGBA(image.Rect(0, 0, int(h.Width), int(h.Height)))
	for y := range int(h.Height) {
		row := dump[start+line*int64(y):]
		for x := range int(h.Width) {
			pixel := order.Uint32(row[pixelBytes*x:])
			picture.SetRGBA(x, y, color.RGBA{R: uint8(pixel >> 16 & 255), G: uint8(pixel >> 8 & 255), B: uint8(pixel & 255), A: 255})
		}
	}
	return picture, nil
}
