// Package gui is the window, and the only importer of Fyne. It holds widgets
// and their wiring; what they show and do is in its internal packages.
package gui

import (
	"context"
	"errors"
	"fmt"
	"os"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/app"

	"example.com/rewind/games"
	"example.com/rewind/gui/internal/args"
	_ "example.com/rewind/gui/internal/locale" // It must run before Fyne does.
	"example.com/rewind/gui/internal/prefs"
	"example.com/rewind/gui/internal/session"
	"example.com/rewind/internal/process"
	"example.com/rewind/internal/safetext"
	"example.com/rewind/internal/version"
)

// Main runs rewind-gui with these arguments, and returns its exit code. It must
// be called on the main goroutine.
func Main(arguments []string) int {
	return program{name: "rewind-gui", usage: args.Usage, parse: args.Parse, failure: 2}.run(arguments)
}

// ZappyMain is [Main] for zappy_gui, which has Epitech's flags and exit code.
func ZappyMain(arguments []string) int {
	return program{name: "zappy_gui", usage: args.ZappyUsage, parse: args.ParseZappy, failure: 84, strict: true}.run(arguments)
}

type program struct {
	name, usage string
	parse       func([]string) (args.Request, error)
	failure     int
	strict      bool // A server that cannot be reached ends the program, as scripts expect.
}

func (p program) run(arguments []string) int {
	request, err := p.parse(arguments)
	switch {
	case errors.Is(err, args.ErrHelp):
		fmt.Print(p.usage)
		return 0
	case errors.Is(err, args.ErrVersion):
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

func (p program) show(request args.Request) error {
	if err := process.CheckDisplay(); err != nil {
		return err
	}
	var joined *session.Source
	if p.strict {
		var err error
		if joined, err = session.Connect(context.Background(), request.Seat, games.Catalog()); err != nil {
			return err
		}
	}
	if request.Scale != 0 { // Fyne takes it from nowhere else. The size stays one in pixels.
		if err := os.Setenv("FYNE_SCALE", fmt.Sprint(request.Scale)); err != nil {
			return err
		}
		request.Width, request.Height = int(float64(request.Width)/request.Scale), int(float64(request.Height)/request.Scale)
	}
	w := newWindow(newApp(), prefs.UserStore(), request)
	w.complain = func(err error) { fmt.Fprintf(os.Stderr, "%s: %s\n", p.name, safetext.Line(err.Error())) }
	if joined != nil {
		w.show(joined, args.Request{})
	} else {
		w.obey(request)
	}
	go w.pump()
	go w.doze()
	w.win.ShowAndRun() // Fyne ends it on SIGINT and SIGTERM too.
	return w.close()
}

// newApp returns an app whose ID comes late. Fyne then keeps no preferences file,
// which we do not use, and which it would now and then read while writing it.
func newApp() fyne.App {
	metadata := fyne.AppMetadata{Name: "Rewind", Migrations: map[string]bool{"fyneDo": true}}
	app.SetMetadata(metadata)
	made := app.New()
	metadata.ID = "com.example.rewind"
	app.SetMetadata(metadata)
	return made
}
