package play

import (
	"errors"
	"fmt"
	"time"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"

	"example.com/rewind/internal/term/screen"
)

func (h *runner) Show(t screen.Table, s screen.Screen) error {
	if !h.setup.Keyboard {
		return screen.ErrNoTerminal
	}
	if err := h.output.flush(); err != nil {
		return err
	}
	link, err := h.join(t, s)
	if err != nil {
		return err
	}
	m := &model{host: h, link: link, screen: s}
	m.width, m.height = h.Size()
	program := tea.NewProgram(m, tea.WithInput(h.options.In), tea.WithOutput(h.options.Out),
		tea.WithWindowSize(m.width, m.height), tea.WithoutSignalHandler())
	if m.updateGame() == nil { // A game that is over at once never takes the screen.
		_, err = program.Run()
	}
	err = errors.Join(err, m.err, link.Leave())
	s.Farewell(h.setup.Out)
	return err
}

// A model is a screen as Bubble Tea sees it.
type model struct {
	host          *runner
	link          gameLink
	screen        screen.Screen
	width, height int
	over          bool
	err           error
}

type tick struct{}

func nextTick() tea.Cmd { return tea.Tick(updateEvery, func(time.Time) tea.Msg { return tick{} }) }

func (m *model) Init() tea.Cmd { return nextTick() }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if m.over {
		return m, nil
	}
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		if msg.Width > 0 && msg.Height > 0 {
			m.width, m.height = msg.Width, msg.Height
		}
	case tea.KeyPressMsg:
		if m.over = msg.String() == "ctrl+c"; m.over {
			return m, tea.Quit
		}
		m.screen.Key(msg.String(), m.link)
		return m, m.updateGame()
	case tick:
		if m.over = terminal(m.host.options.In) < 0; m.over { // The terminal was closed, so no key will ever come.
			return m, tea.Quit
		}
		if quit := m.updateGame(); quit != nil {
			return m, quit
		}
		return m, nextTick()
	}
	return m, nil
}

// updateGame updates the link, and returns the command to quit once play is over.
func (m *model) updateGame() tea.Cmd {
	open, err := m.link.Update()
	switch {
	case err != nil || m.screen.Done():
		m.err = err
	case !open:
		m.err = closedEarly(m.screen)
	case m.host.ctx.Err() != nil:
		m.err = m.host.ctx.Err()
	default:
		return nil
	}
	m.over = true
	return tea.Quit
}

func (m *model) View() tea.View {
	picture := m.screen.View(screen.Frame{Width: m.width, Height: m.height, Now: time.Now()})
	if width, height := lipgloss.Size(picture); width > m.width || height > m.height {
		picture = lipgloss.Wrap(fmt.Sprintf("The terminal is too small: it is %dx%d, and the game needs %dx%d. Enlarge it, or press Ctrl-C.",
			m.width, m.height, width, height), m.width, "")
	}
	view := tea.NewView(picture)
	view.AltScreen, view.DisableBracketedPasteMode = true, true
	return view
}
