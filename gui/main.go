// Package gui is the window, and the only package that imports Fyne. It creates
// the widgets and connects them to internal/viewer, which decides what they show.
//
// A program that imports this package contains its own window: the view and demo
// commands of cli.Main then open that window, with the program's own games.
//
//	import _ "example.com/rewind/gui"
package gui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"example.com/rewind/game"
	"example.com/rewind/gui/internal/launch"
	_ "example.com/rewind/gui/internal/locale" // It must run before Fyne does.
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/version"
	"example.com/rewind/internal/viewer"
)

func init() { process.RegisterWindow(Run) }

// Run opens the window for the games of the catalog, and returns the exit code
// once the window is closed. The arguments are those of rewind-gui: a file or a
// server's address, and flags. Run must be called on the main goroutine.
func Run(catalog game.Catalog, args []string) int {
	return newProgram(version.Program(), catalog).run(args)
}

func newProgram(name string, catalog game.Catalog) program {
	return program{catalog: catalog, name: name, usage: launch.Usage(name, catalog), parse: launch.Parse, failure: 2}
}

// A program is one command that opens the window.
type program struct {
	catalog     game.Catalog
	name, usage string
	parse       func([]string) (launch.Request, error)
	failure     int  // The exit code after an error.
	strict      bool // A server that cannot be reached ends the program, as scripts expect.
}

func (p program) run(arguments []string) int {
	request, err := p.parse(arguments)
	switch {
	case errors.Is(err, launch.ErrHelp):
		fmt.Print(p.usage)
		return 0
	case errors.Is(err, launch.ErrVersion):
		fmt.Println(p.name, version.String())
		return 0
	case err != nil:
		fmt.Fprintf(os.Stderr, "%s: %s\n%s", p.name, safetext.Line(err.Error()), p.usage)
		return p.failure
	}
	if err := p.show(request); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %s\n", p.name, safetext.Line(err.Error()))
		return p.failure
	}
	return 0
}

func (p program) show(request launch.Request) error {
	screen, err := tryDisplay()
	if err != nil {
		return cmp.Or(process.CheckDisplay(), err)
	}
	if !request.SizeGiven {
		request.Width, request.Height = min(request.Width, screen.X), min(request.Height, screen.Y)
	}
	var joined *viewer.Source
	if p.strict {
		if joined, err = launch.Connect(context.Background(), request.Seat, p.catalog); err != nil {
			return err
		}
	}
	if request.Scale != 0 { // Fyne reads the scale only from this variable. The size is still in pixels.
		if err := os.Setenv("FYNE_SCALE", fmt.Sprint(request.Scale)); err != nil {
			return err
		}
		request.Width, request.Height = int(float64(request.Width)/request.Scale), int(float64(request.Height)/request.Scale)
	}
	w := newWindow(p.catalog, newApp(), viewer.UserStore(), request)
	w.logError = func(err error) { fmt.Fprintf(os.Stderr, "%s: %s\n", p.name, safetext.Line(err.Error())) }
	if joined != nil {
		w.show(joined, launch.Request{})
	} else {
		w.open(request)
	}
	go w.postFrames()
	go w.waitWhileIdle()
	w.win.ShowAndRun() // Fyne ends it on SIGINT and SIGTERM too.
	return w.close()
}

// newApp sets the app's ID only after creating the app, so that Fyne keeps no
// preferences file. We do not use that file, and Fyne sometimes reads it while writing it.
func newApp() fyne.App {
	metadata := fyne.AppMetadata{Name: "Rewind", Migrations: map[string]bool{"fyneDo": true}}
	app.SetMetadata(metadata)
	made := app.New()
	metadata.ID = "com.example.rewind"
	app.SetMetadata(metadata)
	return made
}
