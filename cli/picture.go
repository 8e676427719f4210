package cli

import (
	"io"

	"github.com/spf13/cobra"

	"example.com/rewind/internal/viewer"
)

func init() {
	exporters[".png"] = func(e export, out io.Writer) error {
		return viewer.PNG(out, e.rec, *e.at, pictureOptions(e.cmd))
	}
	exporters[".gif"] = func(e export, out io.Writer) error {
		return viewer.GIF(e.cmd.Context(), out, e.rec, *e.span.from, *e.span.to, pictureOptions(e.cmd))
	}
	exportFlags = append(exportFlags, func(cmd *cobra.Command) {
		flags := cmd.Flags()
		flags.String("size", "", "a picture's `WIDTHxHEIGHT` (default 1280x800 for .png, 720x720 for .gif)")
		flags.String("theme", "dark", "a picture's colours: `dark|light`")
		flags.String("select", "", "outline this state `PATH` in a picture, such as players.7")
		flags.String("viewer", "", "draw only what this `PLAYER` knows, in a game with fog of war")
		flags.Float64("speed", 0, "play a .gif so many `TIMES` faster than normal (default: fast enough for 15 seconds)")
	})
}

func pictureOptions(cmd *cobra.Command) viewer.PictureOptions {
	text := func(name string) string { return cmd.Flag(name).Value.String() }
	speed, _ := cmd.Flags().GetFloat64("speed") // It is declared above.
	return viewer.PictureOptions{
		Size: text("size"), Theme: text("theme"), Room: text("room"), Viewer: text("viewer"), Select: text("select"), Speed: speed,
	}
}
