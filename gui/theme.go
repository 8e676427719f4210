package gui

import (
	"bytes"
	"image"
	"image/color"
	"image/png"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"

	"example.com/rewind/board"
	"example.com/rewind/gui/internal/panels"
)

// A fyneTheme gives Fyne's widgets the colours and the font of the board.
type fyneTheme struct{ *board.Theme }

var (
	regularFont = fyne.NewStaticResource("goregular.ttf", goregular.TTF)
	boldFont    = fyne.NewStaticResource("gobold.ttf", gobold.TTF)
)

// Color implements [fyne.Theme].
func (s fyneTheme) Color(name fyne.ThemeColorName, _ fyne.ThemeVariant) color.Color {
	switch name {
	case theme.ColorNameBackground, theme.ColorNameMenuBackground, theme.ColorNameOverlayBackground, theme.ColorNameHeaderBackground:
		return color.NRGBA(s.Panel)
	case theme.ColorNameButton:
		return color.NRGBA(s.Panel.Mix(s.Line, 0.55))
	case theme.ColorNameInputBackground:
		return color.NRGBA(s.Background)
	case theme.ColorNameInputBorder, theme.ColorNameSeparator:
		return color.NRGBA(s.Line)
	case theme.ColorNameForeground:
		return color.NRGBA(s.Text)
	case theme.ColorNamePlaceHolder:
		return color.NRGBA(s.Muted)
	case theme.ColorNamePrimary, theme.ColorNameHyperlink:
		return color.NRGBA(s.Accent)
	case theme.ColorNameForegroundOnPrimary:
		return color.NRGBA(s.Accent.Ink())
	case theme.ColorNameFocus, theme.ColorNameSelection:
		return color.NRGBA(s.Accent.Alpha(0.25))
	case theme.ColorNameShadow:
		return color.NRGBA(board.RGB(0x060a12).Alpha(map[bool]float64{true: 0.5, false: 0.14}[s.Dark]))
	case theme.ColorNameError:
		return color.NRGBA(s.Bad)
	case theme.ColorNameWarning:
		return color.NRGBA(s.Changed)
	case theme.ColorNameSuccess:
		return color.NRGBA(s.Good)
	}
	if s.Dark {
		return theme.DefaultTheme().Color(name, theme.VariantDark)
	}
	return theme.DefaultTheme().Color(name, theme.VariantLight)
}

// Font implements [fyne.Theme].
func (fyneTheme) Font(style fyne.TextStyle) fyne.Resource {
	switch {
	case style.Monospace || style.Symbol:
		return theme.DefaultTheme().Font(style)
	case style.Bold:
		return boldFont
	}
	return regularFont
}

// Icon implements [fyne.Theme].
func (fyneTheme) Icon(name fyne.ThemeIconName) fyne.Resource { return theme.DefaultTheme().Icon(name) }

// Size implements [fyne.Theme].
func (fyneTheme) Size(name fyne.ThemeSizeName) float32 {
	switch name {
	case theme.SizeNameText:
		return 13
	case theme.SizeNameInputRadius:
		return 7
	}
	return theme.DefaultTheme().Size(name)
}

func icon() fyne.Resource {
	img := image.NewRGBA(image.Rect(0, 0, 128, 128))
	c := new(board.Renderer).Canvas(img, 1, board.Dark)
	c.Round(c.Visible().Inset(4), 26, board.Dark.Panel)
	panels.Logo(c, board.Pt(66, 64), 42, board.Dark)
	var file bytes.Buffer
	_ = png.Encode(&file, img) // Nothing can fail in writing to memory.
	return fyne.NewStaticResource("rewind.png", file.Bytes())
}

// glyph makes an icon in the text colour from an SVG path on a 24 by 24 square.
func glyph(name, path string) fyne.Resource {
	svg := `<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24" viewBox="0 0 24 24"><path fill="#000000" d="` + path + `"/></svg>`
	return theme.NewThemedResource(fyne.NewStaticResource(name+".svg", []byte(svg)))
}

var (
	playIcon        = glyph("play", "M7 4L20 12L7 20Z")
	reverseIcon     = glyph("reverse", "M17 4L4 12L17 20Z")
	pauseIcon       = glyph("pause", "M6 5H10V19H6ZM14 5H18V19H14Z")
	startIcon       = glyph("start", "M3 6H5V18H3ZM13 6L5 12L13 18ZM21 6L13 12L21 18Z")
	endIcon         = glyph("end", "M19 6H21V18H19ZM11 6L19 12L11 18ZM3 6L11 12L3 18Z")
	stepBackIcon    = glyph("step-back", "M15 7H18V17H15ZM13 7L6 12L13 17Z")
	stepIcon        = glyph("step", "M6 7H9V17H6ZM11 7L18 12L11 17Z")
	turnBackIcon    = glyph("turn-back", "M12 7L5 12L12 17ZM19 7L12 12L19 17Z")
	turnIcon        = glyph("turn", "M12 7L19 12L12 17ZM5 7L12 12L5 17Z")
	lastFailureIcon = glyph("last-failure", "M7 7L1 12L7 17ZM16 4L24 12L16 20L8 12ZM15 8V13H17V8ZM15 14.5V16.5H17V14.5Z")
	nextFailureIcon = glyph("next-failure", "M17 7L23 12L17 17ZM8 4L16 12L8 20L0 12ZM7 8V13H9V8ZM7 14.5V16.5H9V14.5Z")
	bookmarkIcon    = glyph("bookmark", "M7 4H17V20L12 16L7 20Z")
)
