// Package cast serves a recording to other people's GUIs as if it were a live game.
// Each GUI gets its own playback, so a slow GUI delays no other.
package cast

import (
	"context"
	"net"
	"sync"

	"example.com/rewind/replay"
)

const maxViewers = 64

// Castable is a game that can replay a recording in its own GUI protocol.
type Castable interface {
	CastInfo() Info
	// Cast replays a recording of this game to one GUI, until the GUI
	// disconnects or ctx ends. It closes conn. Several calls may run at once.
	Cast(ctx context.Context, rec *replay.Recording, conn net.Conn, opts Options)
}

// Info describes a game's GUI protocol, for help and error messages.
type Info struct {
	Title        string // The game's name as it is written in a sentence.
	SpeedRequest string // The request by which a GUI changes the speed.
	MaxSide      int    // The highest value of [Options.Side].
	MaxFrequency int    // The highest value of [Options.Frequency].
}

// Options choose what is shown.
type Options struct {
	From, To  int64 // Steps. The greeting shows the world after From.
	Frequency int   // Time units a second; 0 for the recording's own.

	// These make the playback harder for a GUI, in ways that a real server may.
	Split   bool // Lines arrive in pieces.
	Bunch   bool // Lines are held back, and arrive many at once.
	Unknown bool // Some lines are of kinds that the protocol does not have.
	HangUp  bool // The connection is closed after the last step.
	Side    int  // The map is made at least so wide and high, with empty tiles.

	// Pause, if not nil, is called after each of the steps in Pauses, and after the last one. The playback
	// waits until the channel that it returns is closed. It answers requests meanwhile.
	Pause  func(step int64) <-chan struct{}
	Pauses []int64
}

// Serve shows the recording to each GUI that connects, until ctx ends. It closes the listener.
func Serve(ctx context.Context, g Castable, rec *replay.Recording, listener net.Listener, opts Options) error {
	var viewers sync.WaitGroup
	defer viewers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { listener.Close() })
	slots := make(chan struct{}, maxViewers)
	for {
		conn, err := listener.Accept()
		if err != nil {
			if ctx.Err() != nil {
				return nil
			}
			return err
		}
		select {
		case slots <- struct{}{}:
			viewers.Go(func() {
				g.Cast(ctx, rec, conn, opts)
				<-slots
			})
		default:
			conn.Close()
		}
	}
}
